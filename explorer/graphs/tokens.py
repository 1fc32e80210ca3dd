"""The influence of a text's tokens: by the structure of attention, and as it is measured.

The talk "How compositional is a model?" gives a transformer a DAG that depends on its input, with
a node for each token and layer. Here a node's arguments are the K tokens that it attends to most,
averaged over the heads, and itself in the layer before, which is the residual stream. The measured
influence is the norm of the output's gradient at each token's embedding.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from explorer.core import limits
from explorer.core.charts import ChartData, Series
from explorer.core.dag import Dag, Node
from explorer.core.errors import InputError
from explorer.core.jobs import Job, Progress
from explorer.core.statement import Statement
from explorer.graphs.influence import Influence, for_json, influence
from explorer.graphs.measurements import TokenInfluence
from explorer.graphs.settings import EXAMPLE_TEXT, TokenSettings
from explorer.models.model import Array, Model, Token

_FEWEST = 6  # tokens, below which even a perfect ranking is too likely by chance
_SHUFFLES = 2_000


@dataclass(frozen=True)
class TokenAnalysis:
    found: TokenInfluence
    c: float = 2

    @cached_property
    def words(self) -> list[str]:
        """The tokens as they are shown, with those of white space spelled out."""
        return [it.strip() or repr(it) for it in self.found.tokens]

    @cached_property
    def dag(self) -> Dag:
        """Token i is the source e{i+1}, and its node in layer m is h{m}.{i+1}."""
        found = self.found
        before = [f"e{place}" for place in range(1, len(found.tokens) + 1)]
        nodes = {k: Node(label=word) for k, word in zip(before, self.words, strict=True)}
        for depth, layer in enumerate(found.parents, 1):
            names = [f"h{depth}.{place}" for place in range(1, len(layer) + 1)]
            for name, parents in zip(names, layer, strict=True):
                nodes[name] = Node(tuple(before[it] for it in parents), function="attend")
            before = names
        nodes[before[found.position]] = nodes[before[found.position]]._replace(output=True)
        return Dag(nodes)

    @cached_property
    def influence(self) -> Influence:
        return influence(self.dag, self.c)

    @property
    def structural(self) -> list[float]:
        return list(self.influence.relative.values())

    @cached_property
    def _agreement(self) -> tuple[float, float] | None:
        """Return Spearman's correlation, and the one that a twentieth of all shuffles exceed."""
        seen = self.found.visible
        one, other = (_ranks(it[:seen]) for it in (self.structural, self.found.measured))
        if seen < _FEWEST or not (one.any() and other.any()):
            return None
        shuffled = np.random.default_rng(0).permuted(np.tile(other, (_SHUFFLES, 1)), axis=1)
        return float(one @ other), float(np.quantile(shuffled @ one, 0.95, method="higher"))

    @property
    def statements(self) -> list[Statement]:
        found, seen = self.found, self.found.visible
        by_paths, by_gradient = (int(np.argmax(it)) for it in (self.structural, found.measured))
        if self._agreement is None:
            why = f"The output sees only {seen} of the {_FEWEST} tokens that a comparison needs."
            if seen >= _FEWEST:
                why = "One of the two gives every token the same share, so there is no ranking."
            return [Statement(None, "Too little to compare", why, samples=seen)]
        agreement, chance = self._agreement
        holds = agreement > chance + 1e-9
        headline = f"The paths {'agree' if holds else 'show no clear agreement'} with the gradient"
        other = f", and “{self.words[by_gradient]}”" if by_gradient != by_paths else " and"
        sentence = (
            f"Their rankings of the tokens correlate at {agreement:z.2f}. "
            f"“{self.words[by_paths]}” has the most paths{other} the largest gradient."
        )
        control = f"Shuffled tokens reach {chance:.2f} once in twenty times."
        return [Statement(holds, headline, sentence, samples=seen, control=control)]

    @property
    def record(self) -> dict[str, Any]:
        agreement, chance = self._agreement or (None, None)
        return {
            "tokens": list(self.found.tokens),
            "position": self.found.position,
            "measured": list(self.found.measured),
            "structural": self.structural,
            "absolute": [*map(for_json, self.influence.absolute.values())],
            "agreement": agreement,
            "chance": chance,
        }

    @property
    def chart(self) -> ChartData:
        shares = {"measured": self.found.measured, "structural β": self.structural}
        return ChartData(
            x_title="",
            y_title="share of the influence",
            categories=tuple(self.words),
            series=tuple(
                Series.through(k, dict(enumerate(it)), "bars") for k, it in shares.items()
            ),
        )


def token_influence(
    model: Model,
    text: str = EXAMPLE_TEXT,
    settings: TokenSettings = TokenSettings(),  # noqa: B008
) -> Job[TokenAnalysis]:
    """Analyse one text. Of an encoder-decoder, this looks at the encoder."""
    return TokenAnalysis((yield from attend_and_measure(model, text, settings)), settings.c)


def attend_and_measure(model: Model, text: str, settings: TokenSettings) -> Job[TokenInfluence]:
    yield Progress("Reading the attention")
    if not text.strip():
        raise InputError("type a text")
    tokens = readable(text, model.tokens(text))
    limits.TOKENS.check(count := len(tokens))
    if not -count <= settings.position < count:
        raise InputError(f"there is no position {settings.position}: the text has {count} tokens")
    position = settings.position % count
    maps = {
        path: its[0].mean(0)
        for path, its in model.attention([text]).items()
        if its.shape[-2:] == (count, count)
        and not (model.kind == "encoder-decoder" and "decoder" in path)
    }
    if not maps:
        raise InputError(f"{model.name} shows no attention between the tokens of this text")
    yield Progress("Measuring the gradient")
    norms, target = _gradient_norms(model, text, position)
    if not np.isfinite(norms).all():
        raise InputError(f"the gradient of {model.name} overflows. Open it in float32")
    return TokenInfluence(
        tokens=tuple(tokens),
        position=position,
        parents=tuple(_parents(its, settings.top_k) for its in maps.values()),
        measured=(norms / (norms.sum() or 1)).tolist(),
        visible=position + 1 if model.kind == "causal" else count,
        target=target,
    )


def readable(text: str, tokens: Sequence[Token]) -> list[str]:
    """Return each token's text. Those that split a character show it, as in "本…" and "…本"."""
    joined = [False, *(other.end > 0 and other.start < one.end for one, other in pairwise(tokens))]
    words = []
    for token, before, after in zip(tokens, joined, [*joined[1:], False], strict=False):
        typed = text[token.start : token.end].strip()
        is_part = (before or after) and not typed.isascii()
        words.append("…" * before + typed + "…" * after if is_part else token.text)
    return words


def _parents(attention: Array, top_k: int) -> tuple[tuple[int, ...], ...]:
    strongest = np.argsort(-attention, axis=1, kind="stable")[:, :top_k].tolist()
    return tuple(
        tuple(sorted({query, *(key for key in keys if attention[query, key] > 0)}))
        for query, keys in enumerate(strongest)
    )


def _gradient_norms(model: Model, text: str, position: int) -> tuple[Array, str]:
    import torch

    embedded: list[torch.Tensor] = []

    def keep(module: object, arguments: object, output: torch.Tensor) -> torch.Tensor:
        embedded.append(output.detach().requires_grad_())
        return embedded[-1].clone()  # some models add the positions in place

    with model.borrow([text]) as (whole, inputs, keywords):
        module: Any = whole
        if model.kind != "causal":
            module = module.get_encoder() if model.kind == "encoder-decoder" else module.base_model
            keywords = {k: it for k, it in keywords.items() if not k.startswith("decoder_")}
        with module.get_input_embeddings().register_forward_hook(keep):
            output = module(*inputs, **keywords)
        if model.kind == "causal":
            value, token = output["logits"][0, position].max(0)
            target = (
                f"the logit of “{model.decode([int(token)])[0].strip()}”, the likeliest next token"
            )
        elif "last_hidden_state" in output:
            state = output["last_hidden_state"][0, position]
            direction = torch.randn(len(state), generator=torch.Generator().manual_seed(0))
            value, target = (
                state @ direction.to(state),
                "a fixed random projection of its last state",
            )
        else:
            raise InputError(f"{model.name} gives no state for each token")
        (gradient,) = torch.autograd.grad(value, embedded[0])
    return gradient.float().norm(dim=-1).flatten().numpy(force=True).astype(float), target


def _ranks(values: Any) -> Array:
    """Rank the values, with ties sharing their mean rank, then centre and scale to length 1."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2)[inverse]
    centred: Array = ranks - ranks.mean()
    return centred / (float(np.linalg.norm(centred)) or 1)
