"""Surgery on many held-out sentences, against its controls.

An edit is right when the model's greedy output is exactly that for the truly edited prompt.
"""

import random
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from explorer.core.charts import ChartData
from explorer.core.jobs import Job, Progress, quietly
from explorer.core.settings import Record
from explorer.models.model import Model
from explorer.roles.language.ability import Ability, check_ability, is_answer
from explorer.roles.language.fit import TokenFit
from explorer.roles.language.reader import Prompt
from explorer.roles.language.study import Study, Trial
from explorer.roles.language.template import Sentence, Template, usual_template
from explorer.roles.scores import Rate
from explorer.roles.settings import PatchSettings

EDITS = {
    "substitution": "Substitution",
    "replace": "Replace",
    "swap": "Swap",
    "withheld": "Withheld pairs",
    "role_only": "Roles alone",
}
CONTROLS = {
    "no_edit": "No edit",
    "random": "Random change",
    "bow_substitution": "Bag of words: substitution",
    "bow_replace": "Bag of words: replace",
    "bow_swap": "Bag of words: swap",
}
_EXAMPLES, _FOLDS = 20, 4


class SwapExample(Record):
    original: Sentence
    edited: Sentence
    output: str
    expected: str


class PatchTable(Record):
    template: Template
    layer: str
    scheme: str
    tested: int
    """How many sentences were held out. With none, the examples are of fitted sentences."""
    ability: Ability
    rates: dict[str, Rate]
    """For each of `EDITS` and `CONTROLS`."""
    telling: dict[str, Rate]
    """The same, on only those edits for which the true output changes."""
    strength: float
    """By how many times the difference of two roles a role alone was moved."""
    other_length: int
    """Edits that were left out because they change the number of tokens."""
    answered_wrongly: int
    """Sentences and edits that were left out because the model itself gets them wrong."""
    examples: tuple[SwapExample, ...]
    pooled_next: bool = False
    """Whether the patched states are an encoder's last, which only pooling reads."""

    def share(self, name: str) -> float | None:
        return self.rates[name].share if self.rates[name].tried else None

    @property
    def left_out(self) -> str:
        """Say what the figures leave out, if anything."""
        causes = {
            "edits that change the number of tokens": self.other_length,
            "cases that the model itself gets wrong": self.answered_wrongly,
        }
        said = [f"{cause} ({count})" for cause, count in causes.items() if count]
        return f"Left out: {' and '.join(said)}." if said else ""

    def record(self) -> dict[str, Any]:
        """What `roles patch --json` prints."""
        prompt = self.template.prompt
        return {
            "layer": self.layer,
            "scheme": self.scheme,
            "tested": self.tested,
            **{name: self.share(name) for name in EDITS},
            "controls": {name: self.share(name) for name in CONTROLS},
            "accuracy": self.ability.rate.share if self.ability.frames else None,
            "counts": {name: rate.tried for name, rate in self.rates.items()},
            "left_out": {"other_length": self.other_length, "wrong": self.answered_wrongly},
            "strength": self.strength,
            "examples": [
                {
                    "original": self.template.fill(prompt, it.original),
                    "edited": self.template.fill(prompt, it.edited),
                    "output": it.output,
                    "expected": it.expected,
                }
                for it in self.examples
            ],
        }

    def chart(self) -> ChartData:
        shares = {title: self.share(name) for name, title in (EDITS | CONTROLS).items()}
        return ChartData.of_bars("share exactly right, held out", shares, 1)


def patch_roles(
    model: Model, template: Template | None = None, settings: PatchSettings | None = None
) -> Job[PatchTable]:
    """Score surgery on a model, by default with the shipped template that suits its kind."""
    yield Progress("Reading the template")
    study = Study(model, template or usual_template(model.kind), settings or PatchSettings())
    return (yield from score_edits(study))


def score_edits(study: Study) -> Job[PatchTable]:
    test, layers = study.split.test, study.layers
    ability = yield from quietly(check_ability(study))
    fit, bag = (yield from study.fit(layers)), (yield from study.fit(layers, "bow"))
    strength = yield from study.strength(layers)
    yield Progress("Running the held-out sentences", 0.2)
    judge = _Judge(study)
    yield from quietly(judge.prepare(test, bool(ability.able)))
    whole, replacements, swaps = judge.whole, judge.replacements, judge.swaps
    real, shown = judge.real, swaps[:_EXAMPLES]

    def substituted(fit: TokenFit, sentences: Sequence[Sentence]) -> list[Prompt]:
        layouts = map(study.layout, sentences)
        return [Prompt(it.ids, fit.states(it, layers)) for it in layouts]

    def edited(fit: TokenFit, edits: Sequence[_Edit]) -> list[Prompt]:
        return [study.edited(fit, old, real[old], new, layers) for old, new in edits]

    def moved_at_random(edit: _Edit) -> Prompt:
        """Move each token as far as the edit does, in a random direction."""
        ((ids, states),), before = edited(fit, [edit]), real[edit[0]]
        patch = {}
        for layer, after in states.items():
            direction = noise.standard_normal(after.shape, np.float32)
            far = np.linalg.norm(after - before[layer], axis=1) / np.linalg.norm(direction, axis=1)
            patch[layer] = before[layer] + direction * far[:, None]
        return Prompt(ids, patch)

    def roles_alone() -> list[Prompt]:
        trials = (judge.trials[old] for old, _ in swaps)
        return [study.roles_swapped(fit, it, real[it.original], layers, strength) for it in trials]

    noise, main = np.random.default_rng(study.settings.seed), swaps or replacements
    same = [(it, it) for it in whole]
    conditions: dict[str, tuple[list[_Edit], Callable[[], list[Prompt]]]] = {
        "substitution": (same, lambda: substituted(fit, whole)),
        "replace": (replacements, lambda: edited(fit, replacements)),
        "swap": (swaps, lambda: edited(fit, swaps)),
        "role_only": (swaps, roles_alone),
        "random": (main, lambda: list(map(moved_at_random, main))),
        "bow_substitution": (same, lambda: substituted(bag, whole)),
        "bow_replace": (replacements, lambda: edited(bag, replacements)),
        "bow_swap": (swaps, lambda: edited(bag, swaps)),
    }
    for number, (name, (edits, prompts)) in enumerate(conditions.items()):
        yield Progress(f"Scoring: {(EDITS | CONTROLS)[name].lower()}", 0.45 + 0.055 * number)
        yield from quietly(judge.score(name, edits, prompts()))
    judge.note("no_edit", main, [judge.truth[old] == judge.truth[new] for old, new in main])
    yield Progress("Scoring: withheld pairs", 0.9)
    unseen, prompts_of_unseen = [], []
    for train, sentences in _withholding(study, whole):
        without = yield from quietly(study.fit_on(train, layers, study.settings.scheme))
        unseen += [(it, it) for it in sentences]
        prompts_of_unseen += substituted(without, sentences)
    yield from quietly(judge.score("withheld", unseen, prompts_of_unseen))
    outputs = yield from quietly(study.reader.outputs(edited(fit, shown), judge.among))
    held_out, unscored = study.split.held_out, dict.fromkeys(judge.rates, Rate(0, 0))
    return PatchTable(
        template=study.template,
        layer=study.layer,
        scheme=study.settings.scheme,
        tested=len(test) * held_out,
        ability=ability,
        rates=judge.rates if held_out else unscored,
        telling=judge.telling if held_out else unscored,
        strength=strength,
        other_length=judge.other_length,
        answered_wrongly=judge.answered_wrongly,
        pooled_next=not study.generates and layers == study.every_layer,
        examples=tuple(
            SwapExample(original=old, edited=new, output=it.text, expected=judge.truth[new].text)
            for (old, new), it in zip(shown, outputs, strict=True)
        ),
    )


_Edit = tuple[Sentence, Sentence]


class _Judge:
    """Knows which edits count and what each should give, and keeps the scores."""

    def __init__(self, study: Study) -> None:
        self._study, self.among = study, study.candidates()
        self.rates: dict[str, Rate] = {}
        self.telling: dict[str, Rate] = {}

    def prepare(self, test: Sequence[Trial], only_answered: bool) -> Job[None]:
        study, originals = self._study, [it.original for it in test]
        self.trials = dict(zip(originals, test, strict=True))
        kinds = (
            [(it, it) for it in originals],
            [(it.original, it.replaced) for it in test if it.replaced],
            [(it.original, it.swapped) for it in test if it.swapped],
        )
        equal = [[it for it in edits if study.keeps_length(*it)] for edits in kinds]
        targets = [new for edits in equal for _, new in edits]
        self.truth = dict(
            zip(targets, (yield from study.outputs(targets, self.among)), strict=True)
        )
        states = yield from study.states(originals, study.layers)
        self.real = dict(zip(originals, states, strict=True))
        right = {
            it: not only_answered or is_answer(study.template, it, output.text)
            for it, output in self.truth.items()
        }
        same, self.replacements, self.swaps = ([it for it in its if right[it[1]]] for its in equal)
        self.whole = [it for it, _ in same]
        self.other_length = sum(map(len, kinds)) - len(targets)
        self.answered_wrongly = sum(not right[it] for it in targets)

    def score(self, name: str, edits: Sequence[_Edit], prompts: Sequence[Prompt]) -> Job[None]:
        wanted = [self.truth[new] for _, new in edits]
        self.note(name, edits, (yield from self._study.reader.gives(prompts, wanted, self.among)))

    def note(self, name: str, edits: Sequence[_Edit], outcomes: Sequence[bool]) -> None:
        changes = [self.truth[old] != self.truth[new] for old, new in edits]
        self.rates[name] = Rate.of(outcomes)
        self.telling[name] = Rate.of(
            it for it, tells in zip(outcomes, changes, strict=True) if tells
        )


def _withholding(
    study: Study, sentences: Sequence[Sentence]
) -> list[tuple[list[Sentence], list[Sentence]]]:
    """Make folds, each with its training sentences and the sentences to test.

    A fold withholds some fillers, each from one of the slots that share it. It tests sentences
    that have exactly one such pair.
    """
    template, draw = study.template, random.Random(study.settings.seed)
    slots: dict[str, list[str]] = {}
    for slot, fillers in sorted(template.fillers.items()):
        for filler in fillers:
            slots.setdefault(filler, []).append(slot)
    shared = [filler for filler, its in slots.items() if len(its) > 1]
    draw.shuffle(shared)
    left, folds = list(sentences), []
    for fold in range(_FOLDS):
        some = shared[fold::_FOLDS]
        withheld = {(slots[it][at % len(slots[it])], it) for at, it in enumerate(some)}
        train = [it for it in study.split.train if withheld.isdisjoint(it.fillers)]
        tested = [it for it in left if len(withheld.intersection(it.fillers)) == 1]
        left = [it for it in left if it not in tested]
        folds += [(train, tested)] * bool(train and tested)
    return folds
