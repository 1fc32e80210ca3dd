"""How well each role scheme explains a model's encodings, on held-out sequences."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from explorer.core.errors import InputError
from explorer.core.jobs import Job, Progress, relayed
from explorer.roles.baselines import (
    Baselines,
    baselines,
    order_erased,
    order_r2,
    same_words,
    standardised,
)
from explorer.roles.models import ModelAndRoles, Network
from explorer.roles.own.model import OwnModel
from explorer.roles.schemes.choice import (
    LEARNED,
    OwnSchemes,
    bindings_of,
    own_schemes,
    scheme_names,
)
from explorer.roles.schemes.fixed import UnsuitedError
from explorer.roles.schemes.published import PUBLISHED
from explorer.roles.schemes.trees import TreeScheme, in_words, within
from explorer.roles.scores import FEWEST_TESTED, Parts, Score, score
from explorer.roles.settings import FitSettings
from explorer.roles.task import Tokens
from explorer.roles.tpr import Binding, Bindings, Bound, Factors, fit_tables, flat
from explorer.roles.vocabulary import Vectors, in_chunks
from explorer.training.device import load_torch

T = TypeVar("T")

PENDING = "…"
"""The note of a scheme whose turn is yet to come."""

_WITHHELD = 8  # bindings, at the most


class SchemeFit(NamedTuple):
    scheme: str
    score: Score | None = None
    control: float | None = None
    """The closed form's R² on the same model before training."""
    unseen: float | None = None
    """The share of the scored sequences that have a binding which the fit knows nothing of."""
    published: float | None = None
    withheld: Bindings = ()
    factors: Factors | None = None
    note: str = ""
    """Why there is no score."""
    only: tuple[int, ...] = ()
    """The lengths of the only sequences that it was fitted and scored on, if it left some out."""
    order_r2: float | None = None
    """R² on the part of the encodings that word order decides."""
    erased_r2: float | None = None
    """The closed form's R² on the same encodings with all order erased."""

    @property
    def scope(self) -> str:
        return in_words(self.only) if self.only else ""

    @property
    def title(self) -> str:
        return f"{self.scope} only: {self.scheme}" if self.scope else self.scheme

    @property
    def merit(self) -> tuple[float, float]:
        assert self.score is not None
        accuracy, order = self.score.substitution_accuracy, self.order_r2
        return (order or 0) if accuracy is None else accuracy, self.score.r2


@dataclass(frozen=True)
class SchemeComparison:
    fits: list[SchemeFit]
    settings: FitSettings
    baselines: Baselines

    @property
    def best(self) -> SchemeFit | None:
        """The best fit among the schemes that were scored on all the sequences."""
        whole = (fit for fit in self.fits if fit.score and not fit.scope)
        return max(whole, key=lambda it: it.merit, default=None)


def compare(
    pair: ModelAndRoles, own: OwnSchemes, settings: FitSettings, known: Sequence[SchemeFit] = ()
) -> Job[SchemeComparison]:
    """Fit every scheme that is not yet `known`. One that is unsuited or fails gets a note."""
    names, kept = scheme_names(pair, own), {fit.scheme: fit for fit in known}
    fits = [kept.get(name, SchemeFit(name, note=PENDING)) for name in names]
    plain = yield from baselines_of(pair, settings)
    for index, name in enumerate(names):
        if name in kept:
            continue
        so_far = SchemeComparison([*fits], settings, plain)
        yield Progress(f"Fitting {name}", index / len(names), partial=so_far)
        try:
            fits[index] = yield from _part(fit(pair, name, own, settings), index, len(names))
        except UnsuitedError as error:
            fits[index] = SchemeFit(name, note=str(error))
        except InputError as error:
            if f"the scheme {name} " not in str(error):
                raise
            fits[index] = SchemeFit(name, note=str(error))
    return SchemeComparison(fits, settings, plain)


def compare_one(
    pair: ModelAndRoles, name: str, own: OwnSchemes, settings: FitSettings
) -> Job[SchemeComparison]:
    fitted = yield from fit(pair, name, own, settings)
    return SchemeComparison([fitted], settings, (yield from baselines_of(pair, settings)))


def baselines_of(pair: ModelAndRoles, settings: FitSettings) -> Job[Baselines]:
    if isinstance(pair.network, Network):
        yield from load_torch()
    parts = yield from pair.network.parts()
    return baselines(standardised(parts)[0] if settings.standardise else parts)


def across_layers(
    pair: ModelAndRoles, own: OwnSchemes, settings: FitSettings
) -> Job[dict[str, dict[int, float]]]:
    """For each fixed scheme, its R² at each layer."""
    model = pair.network
    assert isinstance(model, OwnModel)
    names = [name for name in scheme_names(pair, own) if name != LEARNED]
    tasks = [(name, layer) for name in names for layer in model.layers]
    found: dict[str, dict[int, float]] = {}
    for index, (name, layer) in enumerate(tasks):
        yield Progress(f"Fitting {name} to layer {layer}", index / len(tasks))
        parts = yield from model.parts(str(layer))
        try:
            job = _fit(pair, name, own, settings, parts, {})
            result = yield from _part(job, index, len(tasks))
        except InputError:  # the comparison's row says why; or a layer's encodings are all alike
            continue
        if result.score:
            found.setdefault(result.title, {})[layer] = result.score.r2
    return found


def fit(pair: ModelAndRoles, name: str, own: OwnSchemes, settings: FitSettings) -> Job[SchemeFit]:
    model = pair.network
    if isinstance(model, Network) or name == LEARNED or settings.encoder == "factorised":
        if name == LEARNED and pair.roles is None:
            raise UnsuitedError("no roles are learned yet")
        yield from load_torch()
    if name == LEARNED and settings.withheld_pairs:
        raise UnsuitedError("ROLE was trained on every binding, so none can be withheld from it")
    parts, controls = (yield from model.parts()), {}
    if untrained := (yield from model.control()):
        controls["control"] = untrained
    if not model.decode and sum(map(len, same_words(parts.test.sequences))) >= FEWEST_TESTED:
        controls["erased_r2"] = order_erased(parts)
    result = yield from _fit(pair, name, own, settings, parts, controls)
    if isinstance(model, Network) and not model.record.pairs and not settings.withheld_pairs:
        return result._replace(published=PUBLISHED.get(model.record.task, {}).get(name))
    return result


def _fit(
    pair: ModelAndRoles,
    name: str,
    own: OwnSchemes,
    settings: FitSettings,
    parts: Parts,
    controls: Mapping[str, Parts],
) -> Job[SchemeFit]:
    """`controls` are other encodings of the same sequences, by the field that gets their R²."""
    every, scale = [parts, *controls.values()], np.ones(1, np.float32)
    if settings.standardise:
        scaled = list(map(standardised, every))
        every, scale = [it for it, _ in scaled], scaled[0][1]
    targets = [(each.train, each.test) for each in every]
    only: tuple[int, ...] = ()
    if isinstance(scheme := own_schemes(own).get(name), TreeScheme):
        targets = [(within(scheme, train), within(scheme, test)) for train, test in targets]
        only = scheme.lengths if len(targets[0][1].sequences) < len(parts.test.sequences) else ()
    seen = yield from bindings_of(pair, name, own, targets[0][0])
    tested = yield from bindings_of(pair, name, own, targets[0][1])
    withheld = _withhold(seen, tested, settings.seed) if settings.withheld_pairs else set()
    if withheld:
        kept = [row for row, bindings in enumerate(seen) if withheld.isdisjoint(bindings)]
        hard = [row for row, bindings in enumerate(tested) if not withheld.isdisjoint(bindings)]
        seen, tested = [seen[row] for row in kept], [tested[row] for row in hard]
        targets = [(train.take(kept), test.take(hard)) for train, test in targets]
    (train, test), factors = targets[0], None
    closed = name != LEARNED and settings.encoder == "closed-form"
    solved = [each.vectors for each, _ in targets[not closed :]]
    tables = (yield from fit_tables(seen, solved)) if solved else []
    known = set(tables[0].rows if closed else flat(seen))
    if closed:
        sums = tables.pop(0).encode(tested)
    elif name == LEARNED:
        role = pair.learned().model
        chunks = yield from in_chunks(lambda rows: role.encode(tested[rows]), len(tested))
        sums = np.concatenate(chunks) / scale
    else:
        from explorer.roles.schemes.factorised import fit_factors

        factors = yield from fit_factors(seen, train.vectors, settings)
        sums = factors.encode(tested)
    decode = pair.network.decode

    def unscaled(vectors: Vectors, lengths: Sequence[int]) -> list[Tokens]:
        return decode(vectors * scale, lengths) if decode else []

    others: dict[str, Any] = {}
    for field, table, (_, truth) in zip(controls, tables, targets[1:], strict=True):
        others[field] = (yield from score(table.encode(tested), truth, None)).r2
    return SchemeFit(
        name,
        (yield from score(sums, test, unscaled if decode else None)),
        unseen=_unseen(tested, known),
        withheld=tuple(sorted(withheld, key=str)),
        factors=factors,
        only=only,
        order_r2=order_r2(sums, test),
        **others,
    )


def _unseen(tested: Bound, known: set[Binding]) -> float:
    return 1 - sum(known.issuperset(each) for each in tested) / len(tested)


def _withhold(seen: Bound, tested: Bound, seed: int) -> set[Binding]:
    """Choose bindings to hold out, such that their fillers and roles are still trained on."""
    candidates = list(dict.fromkeys(flat(tested)))
    random.Random(seed).shuffle(candidates)
    withheld: list[Binding] = []
    left = seen
    for candidate in candidates[: 4 * _WITHHELD]:
        rest = [bindings for bindings in left if candidate not in bindings]
        if len(withheld) < _WITHHELD and len(seen) / 2 <= len(rest) < len(left):
            fillers, roles = map(set, zip(*set(flat(rest)), strict=True))
            if all(f in fillers and r in roles for f, r in (*withheld, candidate)):
                withheld, left = [*withheld, candidate], rest
    if not withheld:
        raise UnsuitedError("no binding can be withheld without losing its filler or its role")
    return set(withheld)


def _part(job: Job[T], index: int, count: int) -> Job[T]:
    """Run one of `count` similar jobs, and report its progress as a share of the whole."""

    def as_share(news: Progress) -> Progress:
        done = None if news.fraction is None else (index + news.fraction) / count
        curves = news.curves if done is not None else {}
        return replace(news, message="", fraction=done, step=(done or 0) * count, curves=curves)

    return relayed(job, as_share)
