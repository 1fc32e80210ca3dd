"""A model and a template together, and the patches that edit a prompt's states.

An edit is the real state − fit(original) + fit(edited), and the model runs on from there. It reads
the tokens of the original alone. The edited sentence is run only to learn the right output.
"""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import takewhile
from typing import NamedTuple, TypeVar

import numpy as np

from explorer.core import limits
from explorer.core.errors import InputError
from explorer.core.jobs import Job, Progress, quietly, relayed
from explorer.models.model import Model, Written, input_layers
from explorer.roles.language.fit import Terms, TokenFit
from explorer.roles.language.layout import Layout, lay_out
from explorer.roles.language.reader import Candidates, Prompt, Reader, Retriever, States
from explorer.roles.language.template import Sentence, Template
from explorer.roles.schemes.choice import OwnSchemes, roles_of, scheme_named
from explorer.roles.settings import PatchSettings

T = TypeVar("T")

SLOTS, ALL = "slots", "all"
STRENGTHS = (1.0, 1.5, 2.0, 3.0)
_VALIDATED, _FEWEST, _FITTED_TRIALS = 32, 20, 8
_ALL_LAYERS_BYTES = 600_000_000  # up to this, one pass over the sentences serves every layer


class Trial(NamedTuple):
    """A held-out sentence, with two of its edits if it has them."""

    original: Sentence
    replaced: Sentence | None
    pair: tuple[str, str] | None

    @property
    def swapped(self) -> Sentence | None:
        return self.pair and self.original.swapped(*self.pair)


class Split(NamedTuple):
    train: list[Sentence]
    validation: list[Trial]
    test: list[Trial]
    held_out: bool = True
    """False if there are too few sentences to spare any, so that the trials are fitted too."""


def split(template: Template, settings: PatchSettings) -> Split:
    """Draw the sentences. The fit sees no held-out sentence, and no edit of one.

    A small template is fitted whole. Its sentences can be edited, but nothing can be scored.
    """
    pool = template.sample(
        2 * settings.sentences + 12 * (settings.tested + _VALIDATED), settings.seed
    )
    tested = min(settings.tested, len(pool) // 6)
    held = tested + min(_VALIDATED, len(pool) // 12)
    kept_out = set(map(_unordered, pool[:held]))
    train = [it for it in pool[held:] if _unordered(it) not in kept_out][: settings.sentences]
    small = len(pool) < _FEWEST or not train
    draw, fitted, trials = random.Random(settings.seed), set(() if small else train), []
    if small:
        train, held = pool[: settings.sentences], _FITTED_TRIALS
    for it in pool[:held]:
        slots = template.slots(it.frame)
        others = (it.with_fillers({s: new}) for s in slots for new in template.replacements(it, s))
        replaced, pairs = [each for each in others if each not in fitted], template.swaps(it)
        trials.append(Trial(it, draw.choice(replaced or [None]), draw.choice(pairs or [None])))
    if small:
        return Split(train, trials, trials, held_out=False)
    return Split(train, trials[tested:], trials[:tested])


def _unordered(sentence: Sentence) -> tuple[int, frozenset[str]]:
    return sentence.frame, frozenset(dict(sentence.fillers).values())


def _counting(job: Job[T], message: str) -> Job[T]:
    """Run a part of a larger job, and say in words how far it is."""

    def in_words(news: Progress) -> Progress:
        done = news.fraction
        return Progress(f"{message}: {done:.0%}" if done and done < 1 else message)

    return relayed(job, in_words)


class Study:
    """Keeps what has been computed, so that a further edit costs one run of the model."""

    def __init__(
        self, model: Model, template: Template, settings: PatchSettings, own: OwnSchemes = ()
    ) -> None:
        if "text" not in model.can:
            raise InputError(f"{model.name} reads no text, so it cannot be given a template")
        self.model, self.template, self.settings, self.own = model, template, settings, own
        self.generates = "generate" in model.can
        first = lay_out(model, template, template.sample(1, 0)[0])
        # The last of the opening tokens is left out, since a filler may change how it is cut.
        opening = takewhile(lambda it: it.stretch <= 0 and it.word is None, first.places[1:])
        prompts = model.prompts(first.ids[: len(list(opening))])
        self.start, self._prefix = prompts.start, first.ids[: prompts.start]
        self.reader = (
            Reader(model, prompts, template.tokens) if self.generates else Retriever(model, prompts)
        )
        self._layouts: dict[Sentence, Layout] = {}
        self._states: dict[Sentence, dict[str, np.ndarray]] = {}
        self._outputs: dict[Sentence, Written] = {}
        self._fits: dict[object, TokenFit] = {}
        self._strengths: dict[object, float] = {}
        self.edits: dict[object, Written] = {}
        """The outputs of the edits that the window has shown."""

    @cached_property
    def split(self) -> Split:
        return split(self.template, self.settings)

    @property
    def blocks(self) -> list[str]:
        """The blocks that read the prompt."""
        return input_layers(self.model.kind, self.model.layers)

    @property
    def layer(self) -> str:
        """The layer of the settings, with the default filled in."""
        usual = ALL if self.model.kind == "causal" else self.model.encoder_output()
        return self.settings.layer or usual

    @property
    def layers(self) -> list[str]:
        """What is patched."""
        return self.every_layer if self.layer == ALL else [self.layer]

    @property
    def every_layer(self) -> list[str]:
        """To replace all of an encoder's states is to replace its last ones."""
        return self.blocks if self.model.kind == "causal" else [self.model.encoder_output()]

    def serves(self, template: Template, settings: PatchSettings) -> bool:
        """Tell whether it has drawn the sentences that these would. Layer and scheme may differ."""
        own = settings.but({"layer": self.settings.layer, "scheme": self.settings.scheme})
        return (template, own) == (self.template, self.settings)

    def layout(self, sentence: Sentence) -> Layout:
        if sentence not in self._layouts:
            layout = lay_out(self.model, self.template, sentence)
            if layout.ids[: self.start] != self._prefix:
                raise InputError(
                    "a filler changes the tokens before it. Put a space before its slot"
                )
            self._layouts[sentence] = layout
        return self._layouts[sentence]

    def prompt(self, sentence: Sentence) -> Prompt:
        return Prompt(self.layout(sentence).ids)

    def keeps_length(self, original: Sentence, edited: Sentence) -> bool:
        return not any(new for _, new in self.layout(edited).sources(self.layout(original)))

    # What the model does by itself

    def states(self, sentences: Sequence[Sentence], layers: Sequence[str]) -> Job[list[States]]:
        new = [it for it in dict.fromkeys(sentences) if set(layers) - set(self._states.get(it, ()))]
        if new:
            (probe,) = yield from self.reader.states([self.prompt(new[0])], layers)
            size = len(self.split.train) * max(it.nbytes for it in probe.values())
            limits.ARRAY_BYTES.check(size * len(layers))
            if size * len(self.blocks) < _ALL_LAYERS_BYTES and len(new) > 1:
                layers = list(dict.fromkeys([*layers, *self.blocks, self.model.encoder_output()]))
            found = [probe]
            if len(new) > 1:
                found = yield from self.reader.states(list(map(self.prompt, new)), layers)
            for sentence, states in zip(new, found, strict=True):
                self._states.setdefault(sentence, {}).update(states)
        return [self._states[it] for it in sentences]

    def outputs(self, sentences: Sequence[Sentence], among: Candidates) -> Job[list[Written]]:
        if not self.generates:
            return (yield from self.reader.outputs(list(map(self.prompt, sentences)), among))
        new = [it for it in dict.fromkeys(sentences) if it not in self._outputs]
        found = yield from self.reader.outputs(list(map(self.prompt, new)), among)
        self._outputs.update(zip(new, found, strict=True))
        return [self._outputs[it] for it in sentences]

    def candidates(self, more: Iterable[Sentence] = ()) -> Candidates:
        """For an encoder: the held-out sentences, their edits, `more`, and every swap of these."""
        if self.generates:
            return {}
        trials, template = self.split.validation + self.split.test, self.template
        found = [*filter(None, (it for trial in trials for it in trial[:2])), *more]
        found += [it.swapped(*pair) for it in found for pair in template.swaps(it)]
        return {template.line(it): self.prompt(it) for it in found}

    # Fits

    def fit(self, layers: Sequence[str], scheme: str = "") -> Job[TokenFit]:
        """Return the fit on all training sentences, by default with the scheme of the settings."""
        scheme = scheme or self.settings.scheme
        if (key := (scheme, tuple(self.own))) not in self._fits:
            self._fits[key] = yield from self.fit_on(self.split.train, layers, scheme)
        yield from self._learn(self._fits[key], self.split.train, layers)
        return self._fits[key]

    def fit_on(
        self, train: Sequence[Sentence], layers: Sequence[str], scheme: str
    ) -> Job[TokenFit]:
        assign = None
        if scheme != SLOTS:
            assign = partial(roles_of, scheme, scheme_named(scheme, self.own))
            assign(self.template.sequence(train[0]))  # refuse an unsuited one before any work
        yield Progress("Fitting the bindings")
        terms = Terms(self.template, assign, self.model.kind == "causal", self.start)
        fit = TokenFit(terms, list(map(self.layout, train)))
        yield from self._learn(fit, train, layers)
        return fit

    def _learn(self, fit: TokenFit, train: Sequence[Sentence], layers: Sequence[str]) -> Job[None]:
        if new := [layer for layer in layers if not fit.knows(layer)]:
            reading = f"Reading {len(train):,} sentences to fit"
            states = yield from _counting(self.states(train, new), reading)
            yield Progress("Fitting the bindings")
            for layer in new:
                fit.learn(layer, [it[layer] for it in states])
                yield Progress()

    # Patches

    def edited(
        self,
        fit: TokenFit,
        original: Sentence,
        real: States,
        edited: Sentence,
        layers: Sequence[str],
    ) -> Prompt:
        """Turn the original's states into those of `edited`. A new token gets the fit alone."""
        old, new = self.layout(original), self.layout(edited)
        sources, is_new = np.array(new.sources(old)).T
        before, after = fit.states(old, layers), fit.states(new, layers)
        rows, fitted = sources[self.start :] - self.start, is_new[self.start :, None]
        patch = {
            it: np.where(fitted, after[it], real[it][rows] + (after[it] - before[it][rows]))
            for it in layers
        }
        return Prompt(tuple(old.ids[source] for source in sources), patch)

    def role_change(
        self, fit: TokenFit, sentence: Sentence, moves: Mapping[str, str], layer: str
    ) -> np.ndarray:
        """Give the tokens of each slot in `moves` the role of another. No word's vector moves."""
        layout = self.layout(sentence)
        places = layout.places[self.start :]
        role = {  # that of the last token of a filler, where the word is complete
            place.slot: fit.role(layer, layout, at) for at, place in enumerate(places) if place.slot
        }
        nothing = 0 * next(iter(role.values()))
        return np.stack(
            [role[moves[it.slot]] - role[it.slot] if it.slot in moves else nothing for it in places]
        )

    def roles_swapped(
        self, fit: TokenFit, trial: Trial, real: States, layers: Sequence[str], strength: float
    ) -> Prompt:
        assert trial.pair
        moves = dict([trial.pair, trial.pair[::-1]])
        change = partial(self.role_change, fit, trial.original, moves)
        patch = {it: real[it] + strength * change(it) for it in layers}
        return Prompt(self.layout(trial.original).ids, patch)

    def strength(self, layers: Sequence[str]) -> Job[float]:
        """Choose on the validation sentences how far a role alone is moved."""
        if (key := (self.settings.scheme, tuple(self.own), *layers)) not in self._strengths:
            fit, among = (yield from self.fit(layers)), self.candidates()
            yield Progress("Choosing how far to move a role")
            trials = [it for it in self.split.validation if it.pair]
            real = yield from quietly(self.states([it.original for it in trials], layers))
            swapped = [it.swapped for it in trials if it.swapped]
            wanted, right = (yield from quietly(self.outputs(swapped, among))), {}
            for strength in STRENGTHS:
                prompts = [
                    self.roles_swapped(fit, *both, layers, strength)
                    for both in zip(trials, real, strict=True)
                ]
                right[strength] = sum(
                    (yield from quietly(self.reader.gives(prompts, wanted, among)))
                )
            # Of equally good strengths, a moderate one wins.
            self._strengths[key] = max(right, key=lambda it: (right[it], -abs(it - 1.6)))
        return self._strengths[key]


def in_kept_study(
    model: Model,
    job: Callable[..., Job[T]],
    template: Template,
    settings: PatchSettings,
    own: OwnSchemes,
    *arguments: object,
) -> Job[T]:
    """Run `job(study, *arguments)`. The model holds its last study, so both are freed together."""
    study: Study | None = vars(model).get("_roles_study")
    if not (study and study.model is model and study.serves(template, settings)):
        study = vars(model)["_roles_study"] = Study(model, template, settings)
    study.settings, study.own = settings, own
    return (yield from job(study, *arguments))
