"""Each function's keywords. `python -m tests.keywords` writes this file: do not edit it.

A field's annotation holds its default, or ... where that depends on another argument.
"""

from collections.abc import Iterable
from typing import Annotated, Literal, TypedDict


class PebbleKeywords(TypedDict, total=False):
    rule: Annotated[Literal["sliding", "plain"], "sliding"]
    """Sliding lets a pebble move from an argument onto the node that uses it. Default:
    'sliding'.
    """
    one_shot: Annotated[bool, False]
    """Pebble no node twice: never recompute. Default: False."""
    goal: Annotated[Literal["all", "each"], "all"]
    """Whether to hold all outputs at the end, or to reach each at some time. Default: 'all'."""
    timeout: Annotated[float, 10]
    """Seconds to search, after which the best schedule so far is given. Default: 10."""


class InfluenceKeywords(TypedDict, total=False):
    c: Annotated[float, 2]
    """How much a node's function can magnify a change of argument. Default: 2."""


class TokenKeywords(TypedDict, total=False):
    c: Annotated[float, 2]
    """How much a node's function can magnify a change of argument. Default: 2."""
    top_k: Annotated[int, 4]
    """How many tokens each node attends to. Default: 4."""


class GroupKeywords(TypedDict, total=False):
    timeout: Annotated[float, 30]
    """Seconds of search for each file, after which open questions stay undecided. Default: 30."""
    count_up_to: Annotated[int, 64]
    """The largest order of G for which subgroups and direct factors are counted. Default: 64."""


class EncoderKeywords(TypedDict, total=False):
    tolerance: Annotated[float, 0.05]
    """The relative error, and the share of variance in interactions, that pass. Default: 0.05."""


class EquivarianceKeywords(TypedDict, total=False):
    samples: Annotated[int, 160]
    """The most images to use. They are drawn at random. Default: 160."""
    size: Annotated[int, 0]
    """The side of the images, which is rounded down to whole patches and shifts. With 0 it is
    about 64, and a plain module gets them at their own size. Default: 0.
    """
    elements: Annotated[int, 64]
    """The most elements of G to run on each image. A larger group is sampled. Default: 64."""
    twin: Annotated[bool, True]
    """Measure the same architecture with random weights too. It doubles the time. Default: True."""
    seed: Annotated[int, 0]
    """For the images, the sample of G and the twin. Default: 0."""


class ComposeKeywords(TypedDict, total=False):
    penalty: Annotated[float, 0.1]
    """λ: one more call is worth it only if it saves more errors than this. Default: 0.1."""
    most_calls: Annotated[int, 12]
    """The most function calls in an expression. Default: 12."""
    timeout: Annotated[float, 30]
    """Seconds to search, after which the best so far is given. Default: 30."""
    noisy: Annotated[bool, False]
    """Accept examples that contradict one another. Default: False."""


class GrowthKeywords(TypedDict, total=False):
    timeout: Annotated[float, 5]
    """Seconds for each search of each task. Default: 5."""
    most_functions: Annotated[int, 6]
    """The most functions to add. Each slows the search. Default: 6."""


class ExperimentKeywords(TypedDict, total=False):
    noise: Annotated[float, 0]
    """For learners: The share of drawn examples, from 0 to 1, whose y is some wrong value.
    Default: 0.
    """
    seed: Annotated[int, 0]
    """For learners: Decides which examples are drawn. Default: 0.
    For sensitivity: Decides g, the inputs and the perturbations. Default: 0.
    For parse, systematicity: Decides the data and the first weights. Default: 0.
    """
    seeds: Annotated[int, ...]
    """For learners: How many tasks to draw, each with its own functions. Default: 5.
    For systematicity: How many runs to make, each with its own true function g. Default: 3.
    """
    most_examples: Annotated[int, 64]
    """For learners: The largest number of examples to learn from. Default: 64."""
    starts: Annotated[int, 4]
    """For learners: The gradient learner keeps the best of so many starts. Default: 4."""
    steps: Annotated[int, 150]
    """For learners: Steps of gradient descent. Default: 150."""
    device: Annotated[str, "auto"]
    """For learners, parse, systematicity: One of auto, cpu, cuda, cuda:N and mps. Auto takes a
    GPU that works. Default: 'auto'.
    """
    dag: Annotated[
        Literal[
            "Unidirectional",
            "Bidirectional",
            "Balanced tree",
            "Convolution",
            "Fully connected",
            "Banded attention",
            "The chosen graph",
        ],
        "Unidirectional",
    ]
    """For sensitivity: The graph: an architecture over seven tokens, or the chosen one. Default:
    'Unidirectional'.
    """
    c: Annotated[float, ...]
    """For sensitivity: How much g, each node's function, can magnify a change in one argument.
    Default: 2.
    For systematicity: How much g, each node's function, can magnify a change in one argument.
    Default: 1.5.
    """
    trials: Annotated[int, 64]
    """For sensitivity: Random inputs for each token. Default: 64."""
    operands: Annotated[int, 6]
    """For parse: The number of operands in the longest expression. Default: 6."""
    examples: Annotated[int, 8000]
    """For parse: Expressions to train on. Default: 8000."""
    epochs: Annotated[int, ...]
    """For parse: Passes over the training data. Default: 8.
    For systematicity: Passes over the training data. Default: 20.
    """


class CodesKeywords(TypedDict, total=False):
    labels: Annotated[str | float | Iterable[str | float], "100, 500, 1000"]
    """How many labelled items the heads are fitted on. Default: '100, 500, 1000'."""
    heads: Annotated[Literal["both", "linear", "boosted"], "both"]
    """Ridge or logistic regression, gradient-boosted trees, or both. Default: 'both'."""
    test_items: Annotated[int, 2000]
    """Heads are scored on at most so many items. Default: 2000."""
    seed: Annotated[int, 0]
    """Chooses the samples. Default: 0."""
    rows: Annotated[int, 10000]
    """DCI and discrete SAP fit classifiers on at most so many rows. Published scores use 10,000,
    which takes minutes; fewer tend to score lower. Default: 10000.
    """
    trees: Annotated[int, 100]
    """Rounds of boosting for DCI; 100 is standard. Default: 100."""
    pairs: Annotated[int, 500000]
    """Topographic similarity compares a sample of at most so many pairs. Default: 500000."""
    keep_zeros: Annotated[bool, False]
    """Take 0 as a symbol like any other, and not as a message's end. Default: False."""


class RunKeywords(TypedDict, total=False):
    model: Annotated[str, "vae"]
    """One of vae, tcvae and language, which are a β-VAE, a β-TCVAE, and a speaker with a
    listener, or the name of your own autoencoder. Default: 'vae'.
    """
    preset: Annotated[Literal["quick", "paper"], "quick"]
    """Quick takes a minute or two on a CPU. Paper is the full size, for a GPU, and has its own
    vocabulary, steps, rate and batch size. Default: 'quick'.
    """
    beta: Annotated[float, 1]
    """The weight of the KL term, or in a TCVAE of the total correlation. Default: 1."""
    latents: Annotated[int, 10]
    """Dimensions of a VAE's code. Default: 10."""
    message_length: Annotated[int, 10]
    """The most tokens in a message. Default: 10."""
    vocabulary: Annotated[int, 16]
    """How many tokens there are. Token 0 ends a message. Default: 16."""
    fixed_length: Annotated[bool, False]
    """Make every message use all its tokens. Default: False."""
    steps: Annotated[int, 3000]
    """How many batches to train on. Default: 3000."""
    learning_rate: Annotated[float, 0.001]
    """Adam's learning rate. For a quick language it is the peak of one cycle, and beyond 16,000
    steps it is lowered in proportion. Default: 0.001.
    """
    batch_size: Annotated[int, 32]
    """Examples in each step. Default: 32."""
    seed: Annotated[int, 0]
    """Decides the first weights, the batches and noise. Default: 0."""
    device: Annotated[str, "auto"]
    """One of auto, cpu, cuda, cuda:N and mps. Auto takes a GPU that works. Default: 'auto'."""
    threads: Annotated[int, 1]
    """CPU threads. Small models gain little from more than one. Default: 1."""
    split: Annotated[Literal["random", "region", "extrapolation"], "random"]
    """Test on random unseen combinations, on a withheld region of combinations, or on the
    withheld end of one factor's range. Default: 'random'.
    """
    training_fraction: Annotated[float, 0.1]
    """The share of the images to train on, of those that are not withheld. Default: 0.1."""
    withhold: Annotated[str, ""]
    """For example “shape=heart, x=33..42”. A name alone means the last third of its values. If
    empty, factors are chosen for you. Default: ''.
    """
    split_seed: Annotated[int, 0]
    """Decides which images are trained on. Default: 0."""
    labels: Annotated[str | float | Iterable[str | float], "100, 500, 1000"]
    """How many labelled items the heads are fitted on. Default: '100, 500, 1000'."""
    heads: Annotated[Literal["both", "linear", "boosted"], "both"]
    """Ridge or logistic regression, gradient-boosted trees, or both. Default: 'both'."""
    test_items: Annotated[int, 2000]
    """Heads are scored on at most so many items. Default: 2000."""
    rows: Annotated[int, 1000]
    """DCI and discrete SAP fit classifiers on at most so many rows. Published scores use 10,000,
    which takes minutes; fewer tend to score lower. Default: 1000.
    """
    trees: Annotated[int, 100]
    """Rounds of boosting for DCI; 100 is standard. Default: 100."""
    pairs: Annotated[int, 500000]
    """Topographic similarity compares a sample of at most so many pairs. Default: 500000."""


class ProbeKeywords(TypedDict, total=False):
    split: Annotated[Literal["random", "region", "extrapolation"], "region"]
    """Withhold a region of combinations, the end of one factor's range, or a random fifth of the
    combinations. Default: 'region'.
    """
    training_fraction: Annotated[float, 0.6]
    """The share of the images outside the region from which the labels are drawn. Default: 0.6."""
    withhold: Annotated[str, ""]
    """For example “shape=heart, x=33..42”. A name alone means the last third of its values. If
    empty, factors are chosen for you. Default: ''.
    """
    split_seed: Annotated[int, 0]
    """Decides which images are trained on. Default: 0."""
    labels: Annotated[str | float | Iterable[str | float], "500"]
    """How many labelled images the heads are fitted on. Default: '500'."""
    heads: Annotated[Literal["both", "linear", "boosted"], "linear"]
    """Ridge or logistic regression, or gradient-boosted trees. Default: 'linear'."""
    test_items: Annotated[int, 300]
    """The most images to score on, on each side. Default: 300."""
    seed: Annotated[int, 0]
    """Chooses the labelled items. Default: 0."""
    size: Annotated[int, 0]
    """The side of the images, in whole patches. With 0 it is about their own. Default: 0."""
    twin: Annotated[bool, True]
    """Probe the same architecture with random weights too. It doubles the time. Default: True."""


class SweepKeywords(TypedDict, total=False):
    models: Annotated[str | float | Iterable[str | float], "vae, language"]
    """Which models to train: any of vae, tcvae, language and your own. Default: 'vae, language'."""
    betas: Annotated[str | float | Iterable[str | float], "0, 4"]
    """The values of β, for vae and tcvae. Default: '0, 4'."""
    message_lengths: Annotated[str | float | Iterable[str | float], ""]
    """The message lengths for language, such as 4, 10. Default: ''."""
    vocabularies: Annotated[str | float | Iterable[str | float], ""]
    """The vocabulary sizes for language, such as 8, 64. Default: ''."""
    training_fractions: Annotated[str | float | Iterable[str | float], ""]
    """The shares of the images to train on, such as 0.05, 0.1. Default: ''."""
    seeds: Annotated[str | float | Iterable[str | float], "0, 1, 2"]
    """Each seed decides a split and a training run. Default: '0, 1, 2'."""
    model: Annotated[str, "vae"]
    """One of vae, tcvae and language, which are a β-VAE, a β-TCVAE, and a speaker with a
    listener, or the name of your own autoencoder. Default: 'vae'.
    """
    preset: Annotated[Literal["quick", "paper"], "quick"]
    """Quick takes a minute or two on a CPU. Paper is the full size, for a GPU, and has its own
    vocabulary, steps, rate and batch size. Default: 'quick'.
    """
    beta: Annotated[float, 1]
    """The weight of the KL term, or in a TCVAE of the total correlation. Default: 1."""
    latents: Annotated[int, 10]
    """Dimensions of a VAE's code. Default: 10."""
    message_length: Annotated[int, 10]
    """The most tokens in a message. Default: 10."""
    vocabulary: Annotated[int, 16]
    """How many tokens there are. Token 0 ends a message. Default: 16."""
    fixed_length: Annotated[bool, False]
    """Make every message use all its tokens. Default: False."""
    steps: Annotated[int, 3000]
    """How many batches to train on. Default: 3000."""
    learning_rate: Annotated[float, 0.001]
    """Adam's learning rate. For a quick language it is the peak of one cycle, and beyond 16,000
    steps it is lowered in proportion. Default: 0.001.
    """
    batch_size: Annotated[int, 32]
    """Examples in each step. Default: 32."""
    seed: Annotated[int, 0]
    """Decides the first weights, the batches and noise. Default: 0."""
    device: Annotated[str, "auto"]
    """One of auto, cpu, cuda, cuda:N and mps. Auto takes a GPU that works. Default: 'auto'."""
    threads: Annotated[int, 1]
    """CPU threads. Small models gain little from more than one. Default: 1."""
    split: Annotated[Literal["random", "region", "extrapolation"], "random"]
    """Test on random unseen combinations, on a withheld region of combinations, or on the
    withheld end of one factor's range. Default: 'random'.
    """
    training_fraction: Annotated[float, 0.1]
    """The share of the images to train on, of those that are not withheld. Default: 0.1."""
    withhold: Annotated[str, ""]
    """For example “shape=heart, x=33..42”. A name alone means the last third of its values. If
    empty, factors are chosen for you. Default: ''.
    """
    split_seed: Annotated[int, 0]
    """Decides which images are trained on. Default: 0."""
    labels: Annotated[str | float | Iterable[str | float], "100, 500, 1000"]
    """How many labelled items the heads are fitted on. Default: '100, 500, 1000'."""
    heads: Annotated[Literal["both", "linear", "boosted"], "both"]
    """Ridge or logistic regression, gradient-boosted trees, or both. Default: 'both'."""
    test_items: Annotated[int, 2000]
    """Heads are scored on at most so many items. Default: 2000."""
    rows: Annotated[int, 1000]
    """DCI and discrete SAP fit classifiers on at most so many rows. Published scores use 10,000,
    which takes minutes; fewer tend to score lower. Default: 1000.
    """
    trees: Annotated[int, 100]
    """Rounds of boosting for DCI; 100 is standard. Default: 100."""
    pairs: Annotated[int, 500000]
    """Topographic similarity compares a sample of at most so many pairs. Default: 500000."""


class NetworkKeywords(TypedDict, total=False):
    epochs: Annotated[int, 20]
    """Passes over the training data. Default: 20."""
    learning_rate: Annotated[float, 0.01]
    """The learning rate at the peak of its one-cycle schedule. Default: 0.01."""
    batch_size: Annotated[int, 128]
    """Examples in each step. Default: 128."""
    seed: Annotated[int, 0]
    """Decides the first weights and the order of the batches. Default: 0."""
    device: Annotated[str, "auto"]
    """One of auto, cpu, cuda, cuda:N and mps. Auto takes a GPU that works. Default: 'auto'."""
    threads: Annotated[int, 1]
    """CPU threads. Small models gain little from more than one. Default: 1."""
    architecture: Annotated[Literal["gru", "lstm", "transformer"], "gru"]
    """The kind of encoder to train. Default: 'gru'."""
    decoder: Annotated[Literal["tokens", "length"], "tokens"]
    """What the decoder gets beside the encoding: its own last token, or only the output's
    length. Default: 'tokens'.
    """
    hidden_size: Annotated[int, 100]
    """The width of the encoding. Default: 100."""
    embedding_size: Annotated[int, 32]
    """The width of a word's vector. Default: 32."""
    noise: Annotated[float, 0.2]
    """The standard deviation of the noise on the encoding while training. It teaches the decoder
    to bear small errors. Default: 0.2.
    """
    split_seed: Annotated[int, 0]
    """Decides which sequences are held out. Default: 0."""


class RoleKeywords(TypedDict, total=False):
    epochs: Annotated[int, 16]
    """Passes over the training data. Default: 16."""
    learning_rate: Annotated[float, 0.02]
    """The learning rate at the peak of its one-cycle schedule. Default: 0.02."""
    batch_size: Annotated[int, 128]
    """Examples in each step. Default: 128."""
    seed: Annotated[int, 0]
    """Decides the first weights and the order of the batches. Default: 0."""
    device: Annotated[str, "auto"]
    """One of auto, cpu, cuda, cuda:N and mps. Auto takes a GPU that works. Default: 'auto'."""
    threads: Annotated[int, 1]
    """CPU threads. Small models gain little from more than one. Default: 1."""
    roles: Annotated[int, 50]
    """How many roles ROLE may use. Default: 50."""
    role_size: Annotated[int, 50]
    """The width of a role's vector. Default: 50."""
    filler_size: Annotated[int, 14]
    """The width of a filler's vector. Default: 14."""
    hidden_size: Annotated[int, 32]
    """The width of the LSTM that assigns roles. Default: 32."""
    penalty: Annotated[float, 0.008]
    """λ: how hard each word is pushed towards a single role. Default: 0.008."""
    noise: Annotated[float, 0.3]
    """The standard deviation of the noise on the LSTM's states while training. It keeps ROLE
    from choosing roles by fine distinctions, so fewer rules explain them. Default: 0.3.
    """
    snap_from: Annotated[float, 0.5]
    """The share of the training after which each word gets a single role. With 1, attention
    stays soft, as in the paper. Default: 0.5.
    """
    unique_roles: Annotated[bool, False]
    """Also penalise a role that is used twice in a sequence (R3). Default: False."""


class FitKeywords(TypedDict, total=False):
    epochs: Annotated[int, 8]
    """Passes over the training data. Default: 8."""
    learning_rate: Annotated[float, 0.02]
    """The learning rate at the peak of its one-cycle schedule. Default: 0.02."""
    batch_size: Annotated[int, 128]
    """Examples in each step. Default: 128."""
    seed: Annotated[int, 0]
    """Decides the first weights and the order of the batches. Default: 0."""
    device: Annotated[str, "auto"]
    """One of auto, cpu, cuda, cuda:N and mps. Auto takes a GPU that works. Default: 'auto'."""
    threads: Annotated[int, 1]
    """CPU threads. Small models gain little from more than one. Default: 1."""
    encoder: Annotated[Literal["closed-form", "factorised"], "closed-form"]
    """One free vector for each binding, solved at once; or a vector for each filler and each
    role, trained. The settings below are for the second. Default: 'closed-form'.
    """
    withheld_pairs: Annotated[bool, False]
    """Keep some bindings out of the fit, and score the sequences that have them. Default: False."""
    standardise: Annotated[bool, False]
    """Give every dimension the same variance, so that a few large ones do not decide R².
    Default: False.
    """
    filler_size: Annotated[int, 20]
    """The width of a filler. Default: 20."""
    role_size: Annotated[int, 20]
    """The width of a role. Default: 20."""
    penalty: Annotated[float, 0.001]
    """A penalty on the embeddings' column norms. It favours few dimensions, which helps with
    bindings that it never saw. Default: 0.001.
    """


class PatchKeywords(TypedDict, total=False):
    layer: Annotated[str, ""]
    """A module's path, or all. By default the encoder's output, or in a causal model every
    block. Default: ''.
    """
    scheme: Annotated[str, "slots"]
    """The template's slots as roles, or a scheme such as ltr. Default: 'slots'."""
    sentences: Annotated[int, 600]
    """How many sentences to fit on. Default: 600."""
    tested: Annotated[int, 100]
    """How many held-out sentences to edit. Default: 100."""
    seed: Annotated[int, 0]
    """Decides which sentences and edits are drawn. Default: 0."""


class SurgerySweepKeywords(TypedDict, total=False):
    sequences: Annotated[int, 500]
    """How many held-out sequences to edit. Default: 500."""
    most_edits: Annotated[int, 8]
    """The most words to swap in one sequence, one after another. Default: 8."""
    seed: Annotated[int, 0]
    """Decides which words are swapped. Default: 0."""
