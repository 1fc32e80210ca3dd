"""A probe's verdicts, its chart and its record."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core.charts import ChartData, Series, SeriesStyle
from explorer.core.statement import Statement
from explorer.generalization.evaluation.results import overall
from explorer.generalization.probe.results import Findings, LayerScores, Probe, Scores
from explorer.generalization.statements import figure
from explorer.models.model import short_names

_FEWEST = 30  # scored images on each side
_READ, _ALIKE, _FAILS, _CLEAR_LEAD = 0.3, 0.1, 0.3, 0.05
_TWINS_DIFFER = 0.15  # by up to so much, for two draws of a small network's random weights


def best_layer(found: Findings) -> LayerScores:
    """Choose the layer that does best on seen combinations, which tells nothing of the others."""
    return max(found.layers, key=lambda layer: layer.means[0])


def layer_named(found: Findings, name: str) -> LayerScores:
    return next((it for it in found.layers if it.layer == name), None) or best_layer(found)


def gaps(found: Findings, layer: LayerScores, errors: float = 3) -> dict[int, float]:
    """Return how much each factor loses on withheld combinations, if it is read out on seen ones.

    That takes three tenths of the way from chance to 1, and so many standard errors.
    """
    margin, lost = errors * 0.5 / math.sqrt(found.sources or found.counts[1]), {}
    for at, (seen, unseen) in enumerate(zip(layer.seen, layer.unseen, strict=True)):
        chance = max(found.chance.seen[at] or 0, 0)
        if (
            seen is not None
            and unseen is not None
            and seen - chance > max(_READ * (1 - chance), margin)
        ):
            lost[at] = seen - max(unseen, 0)
    return lost


def _items(found: Findings) -> str:
    return "images" if found.pixels else "rows"


def _called(layer: LayerScores) -> str:
    return f"layer {layer.layer}" if layer.layer[:1].isdecimal() else layer.layer


def _judge(found: Findings, layer: LayerScores) -> tuple[bool | None, str, str]:
    """Return whether a layer holds, a headline, and what the mean scores do not show."""
    too_few, lost = f"Too few {_items(found)} to tell", gaps(found, layer)
    if (fewest := min(found.counts[1:])) < _FEWEST:
        side = "seen" if fewest == found.counts[1] else "withheld"
        return None, too_few, f"It takes {_FEWEST} on each side, and the {side} one has {fewest}."
    if not lost and gaps(found, layer, errors=0):
        headline = "Too few sources to tell" if found.sources else too_few
        return None, headline, "So few may score that by chance."
    if not lost:
        return False, "The factors are not read out", ""
    unread = [it.name for at, it in enumerate(found.factors) if at not in lost]
    rest = f"Hardly read out even on seen ones: {', '.join(unread)}." if unread else ""
    if falling := [at for at in lost if lost[at] > _ALIKE]:
        seen, unseen, errors, noise = (
            np.array(it or [0] * len(layer.seen), float)
            for it in (layer.seen, layer.unseen, layer.gap_errors, layer.noise_gaps)
        )
        beyond = seen - unseen - noise
        clear = [at for at in falling if beyond[at] > max(_ALIKE, 3 * errors[at])]
        worst = max(clear or falling, key=lambda at: beyond[at])
        falls = (
            f"The score for {found.factors[worst].name} falls from {figure(seen[worst])} to "
            f"{figure(unseen[worst])}. An equally noisy code that keeps its factors apart "
            f"loses {figure(noise[worst])}."
        )
        if beyond[worst] <= _ALIKE:
            return None, "Loses what its noise explains", f"{falls} {rest}"
        if not clear:
            return None, too_few, f"{falls} The rest may be chance."
        holds, how = (False, "Fails") if beyond[worst] > _FAILS else (None, "Slips")
        return holds, f"{how} on withheld combinations", f"{falls} {rest}"
    # A code that lacks a factor of the combinations cannot tell withheld ones from seen ones.
    if found.region.keys() - lost or (unread and len(lost) < 2 and not found.region):
        return None, "Too little is read out to tell", rest
    return True, "Holds on withheld combinations", rest


def verdict(found: Findings, name: str = "") -> Statement:
    """Judge one layer, by default the best."""
    layer = layer_named(found, name)
    (seen, unseen), (holds, headline, reason) = layer.means, _judge(found, layer)
    where = f"with {found.withheld}" if found.withheld else "of random combinations"
    sentence = (
        f"At {_called(layer)}, heads score {figure(seen)} on seen combinations, and "
        f"{figure(unseen)} on withheld {_items(found)} {where}. {reason}"
    ).strip()
    twin = next((it for it in found.twin if it.layer == layer.layer), None)
    controls = {"pixels": found.pixels, "the untrained twin": twin, "chance": found.chance}
    beside = (
        f"{k} {figure(it.means[0])} and {figure(it.means[1])}" for k, it in controls.items() if it
    )
    control = f"Seen and withheld: {'; '.join(beside)}."
    return Statement(holds, headline, sentence, layer.layer, sum(found.counts[1:]), control)


def statements(found: Findings, name: str = "") -> list[Statement]:
    layer, said = layer_named(found, name), [verdict(found, name)]
    twin = next((it for it in found.twin if it.layer == layer.layer), None)
    rivals = {
        k: it.means[1] for k, it in (("raw pixels", found.pixels), ("random weights", twin)) if it
    }
    if rivals and min(found.counts[1:]) >= _FEWEST and gaps(found, layer):
        ours = layer.means[1]
        lead = ours - max(rivals.values())
        scores = " and ".join(f"{figure(score)} for {name}" for name, score in rivals.items())
        sentence = f"On withheld images it scores {figure(ours)}, against {scores}."
        lucky = twin is not None and 0 < ours - twin.means[1] <= _TWINS_DIFFER
        sentence += " Two draws of random weights can differ by that much." * (lucky and lead > 0)
        basis = sentence, layer.layer, found.counts[2]
        if lead > _CLEAR_LEAD and not lucky:
            said.append(Statement(True, "Ahead of the baselines", *basis))
        elif lead > 0:
            said.append(Statement(None, "Barely ahead of a baseline", *basis))
        else:
            said.append(Statement(False, "No better than a baseline", *basis))
    holds, headline, reason = _judge(found, last := found.layers[-1])
    if said[0].holds and holds is False:
        sentence = f"{headline} at {_called(last)}. {reason}".strip()
        said.append(Statement(None, "Not so at the last layer", sentence, last.layer))
    return said


def chart(found: Findings, factor: int | None = None) -> ChartData:
    """Chart one factor's score, or the mean, by layer. The controls are on withheld images."""

    def value(scores: Scores) -> float:
        return max((overall(scores) if factor is None else scores[factor]) or 0, 0)

    def line(name: str, scores: Sequence[Scores], look: SeriesStyle) -> Series:
        look = "points" if len(scores) == 1 and look != "guide" else look
        return Series.through(name, dict(enumerate(map(value, scores))), look)

    series = [
        line("Seen", [it.seen for it in found.layers], "line"),
        line("Withheld", [it.unseen for it in found.layers], "line"),
        line("Twin, withheld", [it.unseen for it in found.twin], "dashed"),
    ]
    for name, flat in (("Pixels, withheld", found.pixels), ("Chance", found.chance)):
        series += [line(name, [flat.unseen] * max(len(found.layers), 2), "guide")] if flat else []
    return ChartData(
        x_title="layer",
        y_title="mean score" if factor is None else found.factors[factor].name,
        y_range=(0, 1),
        categories=short_names([it.layer for it in found.layers]),
        series=tuple(each for each in series if each.x),
    )


def gap_matrix(found: Findings) -> NDArray[np.float64]:
    """Return the unseen less the seen score, by factor and layer. A negative score counts as 0."""
    seen, unseen = (
        np.array([(it.seen, it.unseen) for it in found.layers], float).clip(0).swapaxes(0, 1)
    )
    return np.asarray((unseen - seen).T)


def about_image(probe: Probe, layer: int, image: int) -> str:
    """Give a scored image's factors, with what the heads said where that differs."""
    found, parts = probe.findings, []
    for at, (factor, names) in enumerate(zip(found.factors, found.values, strict=True)):
        true, said = names[probe.indices[image, at]], names[probe.guesses[layer, image, at]]
        parts.append(f"{factor.name} {true}" + f" (read as {said})" * (said != true))
    return f"{'Seen' if image < found.counts[1] else 'Withheld'}: {', '.join(parts)}."


def record(found: Findings) -> dict[str, Any]:
    def of(layer: LayerScores) -> dict[str, Any]:
        names = [factor.name for factor in found.factors]
        sides = {"seen": layer.seen, "unseen": layer.unseen}
        return {"layer": layer.layer} | {
            k: dict(zip(names, it, strict=True)) for k, it in sides.items()
        }

    return {
        "layers": [*map(of, found.layers)],
        "pixels": found.pixels and of(found.pixels),
        "twin": [*map(of, found.twin)],
        "chance": of(found.chance),
        "withhold": found.withheld,
        "images": dict(zip(("labelled", "seen", "unseen"), found.counts, strict=True)),
        "verdict": verdict(found).text,
    }
