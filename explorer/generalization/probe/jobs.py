"""Probing: fit a head for each factor on a frozen layer, and score it on both sides of a split."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from explorer.core.codes import Codes, Matrix
from explorer.core.errors import InputError
from explorer.core.jobs import Job, Progress, quietly, within
from explorer.core.text import counted
from explorer.generalization.data.dataset import DataSet
from explorer.generalization.data.source import Source
from explorer.generalization.evaluation.codes_file import factors_of
from explorer.generalization.evaluation.readouts import Target, predictions
from explorer.generalization.evaluation.results import Head
from explorer.generalization.evaluation.samples import ended, one_hot
from explorer.generalization.probe.noisy_control import DRAWS, noisy_code
from explorer.generalization.probe.results import Findings, LayerScores, Probe, ProbeSettings
from explorer.generalization.probe.sides import Sides, data_of, sides_of
from explorer.generalization.provenance import fingerprint
from explorer.generalization.splits import region_text, units_of
from explorer.models.image_codes import OUTPUT, batch_size, image_codes
from explorer.models.model import Model
from explorer.training.batches import Rows

_PREVIEW = 100, 60  # labelled images, and scored ones on each side
_PIXELS = 32  # the side of the raw pixels, and of the thumbnails


class _Heads:
    """The same labelled and scored images, for whatever codes they are given."""

    def __init__(
        self, data: DataSet, sides: Sides, settings: ProbeSettings, most: tuple[int, int]
    ) -> None:
        self.data, self.sides, self.settings = data, sides, settings
        parts = sides.fitted[: most[0]], sides.seen[: most[1]], sides.unseen[: most[1]]
        self.rows, self.counts = (
            np.concatenate(parts),
            (len(parts[0]), len(parts[1]), len(parts[2])),
        )
        self.factors = factors_of(data.factor_names, data.factor_kinds)
        self.scored, values = self.rows[self.counts[0] :], data.targets(self.rows).T
        self.sources = units_of(data)[self.scored]
        self.targets = [
            Target.of(factor, *np.split(its, self.counts[:1]))
            for factor, its in zip(self.factors, values, strict=True)
        ]

    def scores(self, name: str, said: Sequence[Matrix | None]) -> LayerScores:
        pairs = zip(self.targets, said, strict=True)
        losses = [None if it is None else target.losses(it) for target, it in pairs]
        sides = slice(self.counts[1]), slice(self.counts[1], None)
        seen, unseen = (
            tuple(None if it is None else 1 - float(it[side].mean()) for it in losses)
            for side in sides
        )
        errors = tuple(
            None if it is None else math.hypot(*(_error(it[at], self.sources[at]) for at in sides))
            for it in losses
        )
        return LayerScores(layer=name, seen=seen, unseen=unseen, gap_errors=errors)

    def fit(self, codes: Matrix) -> Job[list[Matrix | None]]:
        head: Head = "boosted" if self.settings.heads == "boosted" else "linear"
        labelled, scored = np.split(codes.reshape(len(codes), -1), self.counts[:1])
        return quietly(predictions(labelled, scored, self.targets, head, self.settings.seed))

    def begin(self, subject: str) -> Probe:
        """Make a probe with no layer yet."""
        data, sides = self.data, self.sides
        guesses = [None if it.constant else it.guess() for it in self.targets]
        findings = Findings(
            subject=subject,
            data=data.name,
            factors=self.factors,
            values=tuple(factor.labels for factor in data.factors),
            region=dict(sides.region),
            withheld=region_text(data.factors, sides.region),
            counts=self.counts,
            sources=None if data.units is None else len(set(self.sources[: self.counts[1]])),
            chance=self.scores("chance", guesses),
            notes=tuple(self._notes()),
        )
        shape = 0, len(self.scored), len(self.factors)
        nothing = np.zeros(shape, np.float16), np.zeros(shape, np.int32)
        return Probe(findings, data.indices[self.scored], *nothing)

    def _notes(self) -> Iterator[str]:
        for factor, target in zip(self.factors, self.targets, strict=True):
            if target.categorical and not np.isin(target.test, target.train).all():
                yield f"Some values of {factor.name} have no label, so no head can give them."
        if len(self.settings.counts) > 1 or self.settings.heads == "both":
            yield "A probe fits one head on one number of labels: linear by default, and the most."
        if self.data.units is not None:
            count = counted(len(set(self.sources)), "source")
            yield f"The scores rest on {count}, which gave no labels."
        yield from filter(None, [self.data.note])

    def add(self, probe: Probe, name: str, codes: Matrix) -> Job[Probe]:
        said = yield from self.fit(codes)
        errors, guesses = np.zeros((2, 1, *probe.indices.shape))
        for at, (target, it) in enumerate(zip(self.targets, said, strict=True)):
            if it is not None:
                errors[0, :, at] = np.sqrt(target.losses(it)).clip(max=1e4)
                guesses[0, :, at] = _nearest(target, it, self.data.indices[self.rows, at])
        layer = yield from self._beside_noise(self.scores(name, said))
        return replace(
            _with(probe, layers=(*probe.findings.layers, layer)),
            errors=np.concatenate([probe.errors, errors.astype(np.float16)]),
            guesses=np.concatenate([probe.guesses, guesses.astype(np.int32)]),
        )

    def _beside_noise(self, layer: LayerScores) -> Job[LayerScores]:
        said = yield from self.fit(noisy_code(self.targets, layer.seen, self.settings.seed))
        lost: list[float] = []
        for target, its in zip(self.targets, said, strict=True):
            if its is None:
                lost.append(0)
                continue
            losses = np.mean([target.losses(draw) for draw in np.split(its, DRAWS)], axis=0)
            seen, unseen = np.split(losses, self.counts[1:2])
            lost.append(max(unseen.mean() - seen.mean(), 0))
        return layer.model_copy(update={"noise_gaps": tuple(map(float, lost))})


def _error(losses: Matrix, sources: Rows) -> float:
    """Return the standard error of the mean loss, where the rows of one source go together."""
    return float(np.linalg.norm(np.bincount(sources, losses - losses.mean()))) / len(losses)


def _nearest(target: Target, said: Matrix, indices: Rows) -> Rows:
    """Find the value, of those that occur, that is nearest to each prediction."""
    values, first = np.unique(indices, return_index=True)
    coded = np.concatenate([target.train, target.test])[first].reshape(len(first), -1)
    rows = said.reshape(len(said), -1)
    return np.asarray(values[[((coded - row) ** 2).sum(axis=1).argmin() for row in rows]])


def _with(probe: Probe, **changes: object) -> Probe:
    return replace(probe, findings=probe.findings.model_copy(update=changes))


def probe_model(
    model: Model,
    source: Source = Source("coloured-shapes"),  # noqa: B008 (it is frozen)
    layers: Sequence[str] | None = None,
    settings: ProbeSettings = ProbeSettings(),  # noqa: B008
) -> Job[Probe]:
    """Probe each layer and the output, beside the pixels and the untrained twin.

    It answers from a few images first, and yields the probe so far after every layer.
    """
    model.pixels([np.zeros((32, 32, 3), np.uint8)])  # refuses a model that reads no images
    data = yield from source.open()
    digest = (yield from fingerprint(data)).digest if source.path else ""
    sides, fetch = sides_of(data, settings), _fetcher(model, data, settings.size)
    if layers is None:
        image_codes(model, fetch(sides.fitted[:1]), [])  # a plain module learns its layers' order
    layers = list(dict.fromkeys(model.layers if layers is None else layers))
    names = [*(f"{it} (module)" if it == OUTPUT else it for it in layers), OUTPUT]
    whole = _Heads(data, sides, settings, (settings.counts[-1], settings.test_items))
    few = _Heads(data, sides, settings, (min(whole.counts[0], _PREVIEW[0]), _PREVIEW[1]))
    stages = [few, whole] if 2 * len(few.rows) < len(whole.rows) else [whole]
    known: dict[int, list[Matrix]] = {}
    for heads, span in zip(stages, [(0, 0.1), (0.1, 0.55)][-len(stages) :], strict=True):
        codes = yield from within(*span, _encode(model, fetch, heads.rows, layers, known))
        pixels = data.images(heads.rows, _PIXELS)
        baseline = heads.scores("pixels", (yield from heads.fit(pixels)))
        probe = _with(heads.begin(model.name), pixels=baseline, is_preview=heads is not whole)
        probe = replace(_with(probe, digest=digest), thumbnails=pixels[heads.counts[0] :])
        for name, its in zip(names, codes, strict=True):
            probe = yield from heads.add(probe, name, its)
            yield Progress(f"Reading out {name}", partial=probe)
    if not (settings.twin and "twin" in model.can):
        return probe
    try:
        with model.untrained(settings.seed) as twin:
            codes = yield from within(0.55, 1, _encode(twin, fetch, whole.rows, layers, {}))
    except InputError as error:  # a control that fails must not cost the model's own results
        return _with(probe, notes=(*probe.findings.notes, f"There is no twin: {error}."))
    found = []
    for name, its in zip(names, codes, strict=True):
        yield Progress("Reading out the untrained twin")
        found.append(whole.scores(name, (yield from whole.fit(its))))
    return _with(probe, twin=tuple(found))


def _fetcher(model: Model, data: DataSet, side: int) -> Callable[[Rows], Matrix]:
    """Give a plain module images of its example's size or their own, and others whole patches."""
    shape: Sequence[int] = getattr(model.example, "shape", ())
    if model.kind != "vision" and not side:
        side = shape[-1] if len(shape) == 4 else 0
    else:
        side = side or max(min(data.images([0]).shape[1:3]), _PIXELS)
        side = max(1, round(side / model.patch_size)) * model.patch_size
    return lambda rows: data.images(rows, side)


def _encode(
    model: Model,
    fetch: Callable[[Rows], Matrix],
    rows: Rows,
    layers: Sequence[str],
    known: dict[int, list[Matrix]],
) -> Job[list[Matrix]]:
    """Return each layer's codes for these rows, running only the images that are not `known`."""
    new = np.array([row for row in rows.tolist() if row not in known], np.int64)
    step = batch_size(*fetch(rows[:1]).shape[1:3]) // 2 + 1
    for start in range(0, len(new), step):
        yield Progress(f"Running {len(rows):,} images", start / len(new))
        codes = image_codes(model, fetch(batch := new[start : start + step]), layers)
        for name, its in zip([*layers, OUTPUT], codes, strict=True):
            if not np.isfinite(its).all():
                raise InputError(f"{name} of {model.name} is not finite on these images")
        known |= {row: [its[at] for its in codes] for at, row in enumerate(batch.tolist())}
    return [np.stack(its) for its in zip(*(known[row] for row in rows.tolist()), strict=True)]


def probe_codes(name: str, codes: Codes, settings: ProbeSettings) -> Job[Probe]:
    """Probe the layers of a codes file, which has no pixels and no twin to stand beside."""
    data = data_of(name, codes)
    heads = _Heads(
        data, sides_of(data, settings), settings, (settings.counts[-1], settings.test_items)
    )
    layers: Mapping[str, Matrix | None] = codes.layers or {"codes": codes.codes}
    arrays = {layer: its[heads.rows] for layer, its in layers.items() if its is not None}
    if codes.messages is not None:
        tokens = np.split(ended(codes.messages[heads.rows]), heads.counts[:1])
        arrays["messages"] = np.concatenate(one_hot(*tokens))
    probe = heads.begin(name)
    for done, (layer, its) in enumerate(arrays.items(), 1):
        probe = yield from heads.add(probe, layer, its)
        yield Progress(f"Reading out {layer}", done / len(arrays), partial=probe)
    return probe
