"""A study's verdicts in plain sentences, its record for commands and scripts, and its charts."""

from collections.abc import Sequence
from typing import Any

from explorer.core.charts import ChartData, Series, SeriesStyle
from explorer.core.statement import Statement
from explorer.core.text import as_sentence, counted
from explorer.groups.notation import component, listed
from explorer.groups.step_maps import FEWEST_IMAGES, NEARLY_ALL
from explorer.groups.vision.measures import Estimate, Measures
from explorer.groups.vision.study import Findings
from explorer.models.image_codes import OUTPUT
from explorer.models.model import short_names

MEASURES = {
    "hit": "How often a move's map lands nearest to the right member of the orbit",
    "equivariance": "1 − the map's error ÷ that of the best map to a random other member",
    "invariant": "The share of the variance that is left after averaging each orbit",
    "mixed": "Of the variance within orbits, the share that no single subgroup accounts for",
    "unseen": "The hits of composed maps, on images that several subgroups have moved",
}
_HEADLINES = {
    "invariant": "invariant",
    "equivariant": "equivariant",
    "partly": "partly equivariant",
    "none": "neither invariant nor equivariant",
    "undecided": "undecided",
}
_HOLDS = {"invariant": True, "equivariant": True, "none": False}


def statements(found: Findings, layer: str = "") -> list[Statement]:
    """State the verdict on one layer, by default the last, and then on all of them."""
    at = next((it for it in found.layers if it.layer == layer), found.layers[-1])
    said = [_verdict(found, at)]
    if at.verdict != "undecided":
        said += [*_apart(found, at), *_inexact(found, at), *_across_layers(found)]
    return said


def _called(at: Measures) -> str:
    """Name a layer for a sentence, in which a bare number would read as a measure."""
    if at.layer == OUTPUT:
        return "the output"
    return f"layer {at.layer}" if at.layer.isdecimal() else at.layer


def _twin(found: Findings, at: Measures) -> Measures | None:
    return next((it for it in found.twin if it.layer == at.layer), None)


def _beside(found: Findings, at: Measures, measure: str) -> str:
    """Say what the pixels and the twin give for the same measure."""
    controls = {"pixels": found.pixels, "the untrained twin": _twin(found, at)}
    values = {name: getattr(it, measure, None) for name, it in controls.items()}
    return ", ".join(f"{name} {it.value:.0%}" for name, it in values.items() if it)


def _verdict(found: Findings, at: Measures) -> Statement:
    verdict, name = at.verdict, _called(at)
    name = name if name == at.layer else name.capitalize()
    headline = f"{name} is {_HEADLINES[verdict]}"
    sentence = f"Averaging each orbit leaves {at.invariant.value:.0%} of the variance."
    control = f"Invariant: {_beside(found, at, 'invariant')}."
    if at.images < FEWEST_IMAGES:
        sentence, control = f"A verdict needs at least {FEWEST_IMAGES} different images.", ""
    elif at.constant:
        sentence, control = "It is the same for every image, so it shows nothing.", ""
    elif not found.generators:
        headline = f"{name} is {'' if verdict == 'invariant' else 'not '}invariant"
        sentence = "No move is exact, so equivariance is not measured."
    elif verdict != "invariant" and at.hit and at.equivariance:
        sentence += (
            f" A linear map finds the moved image {at.hit.value:.0%} of the time on held-out "
            f"images, with an equivariance of {at.equivariance.value:z.2f}."
        )
        sentence += " More images may raise both." * (verdict != "equivariant")
        control = f"Hits: chance {at.chance:.0%}, {_beside(found, at, 'hit')}."
    return Statement(_HOLDS.get(verdict), headline, sentence, at.layer, at.images, control)


def _apart(found: Findings, at: Measures) -> list[Statement]:
    if len({each.subgroup for each in found.generators}) < 2 or at.verdict == "invariant":
        return []
    unseen = (
        f" Composed maps find {at.unseen.value:.0%} of unseen combinations." if at.unseen else ""
    )
    if not at.mixed:
        sentence = about_variance(found) + unseen
        return [Statement(None, "Mixing is not measured", sentence, "variance")]
    sentence = f"{at.mixed.value:.0%} of the variance within orbits is mixed.{unseen}"
    moving = 1 - at.invariant.value
    # A subgroup that does less than may be mixed would pass, however much of it is mixed.
    allowed = 1 - NEARLY_ALL
    least = moving * min(allowed, max(at.mixed.value / allowed, 1e-3))
    still = {it: own for it, own in zip(subgroups(found), at.own, strict=True) if own < least}
    holds: bool | None = at.mixed.value <= allowed
    headline = "The subgroups stay apart" if holds else "The subgroups mix"
    if holds and still:
        how = "ignores" if max(still.values()) < moving / 1000 else "nearly ignores"
        holds, headline = None, f"It {how} {listed(list(map(component, still)))}"
        moves = [it.name for it in found.generators if it.subgroup in still]
        sentence = f"The code hardly changes under {listed(moves)}. {sentence}"
    control = f"Mixed: {_beside(found, at, 'mixed')}."
    return [Statement(holds, headline, sentence, "variance", at.images, control)]


def _inexact(found: Findings, at: Measures) -> list[Statement]:
    return [
        Statement(
            share >= NEARLY_ALL,
            f"{'Invariant' if share >= NEARLY_ALL else 'Not invariant'} to {name}",
            f"{share:z.0%} of the variance stays. This move cannot be exact on pixels, so it is "
            "measured for invariance only.",
            "inexact",
            at.images,
            f"Pixels {pixels:z.0%}, noise 0%.",
        )
        for name, share, pixels in zip(found.inexact, at.inexact, found.pixels.inexact, strict=True)
    ]


def _across_layers(found: Findings) -> list[Statement]:
    layers = [it for it in found.layers if not it.constant]
    if len(layers) < 2:
        return []
    most = max(layers, key=lambda it: it.invariant.value)
    sentence, witness = f"Invariance peaks at {_called(most)}, at {most.invariant.value:.0%}.", most
    if mapped := [(it.equivariance.value, it) for it in layers if it.equivariance]:
        value, witness = max(mapped, key=lambda it: it[0])
        sentence = f"Equivariance peaks at {_called(witness)}, at {value:z.2f}. {sentence}"
    return [Statement(None, "Across the layers", sentence, witness.layer)]


def subgroups(found: Findings) -> list[int]:
    """List the indices of the subgroups that have an exact move."""
    return list(dict.fromkeys(each.subgroup for each in found.generators))


def remarks(found: Findings) -> list[str]:
    """Say what was run, and whatever was left out."""
    size = " × ".join(map(str, found.size))
    under = f", under a group of {found.order:,}" * bool(found.generators)
    said = [f"{counted(found.layers[-1].images, 'image')} of {size} pixels{under}."]
    if found.is_sampled:
        said.append(f"G is sampled: {len(found.members)} of its elements are run.")
    if found.inexact:
        said.append(f"Not exact, and measured for invariance only: {listed(list(found.inexact))}.")
    if found.repeats:
        said.append(f"Left out as copies of others: {counted(found.repeats, 'image')}.")
    if fewer := [it.mapped for it in found.layers if 0 < it.mapped < it.images]:
        said.append(f"To bound the memory, the maps of wide layers use {min(fewer):,} images.")
    if found.no_twin:
        said.append(f"There is no twin. {as_sentence(found.no_twin)}")
    return said


def record(found: Findings) -> dict[str, Any]:
    def line(at: Measures) -> dict[str, Any]:
        estimates: dict[str, Estimate | None] = {name: getattr(at, name) for name in MEASURES}
        return {
            "layer": at.layer,
            "verdict": at.verdict,
            **{name: it and it.value for name, it in estimates.items()},
            "chance": at.chance,
            "spread": {name: it and it.spread for name, it in estimates.items()},
            "own": list(at.own),
            "hits": list(at.hits),
            "inexact": list(at.inexact),
            "width": at.width,
            "images": at.images,
        }

    return {
        "layers": [line(its[-1]) | {"curve": list(map(line, its))} for its in found.curves],
        "pixels": line(found.pixels),
        "twin": list(map(line, found.twin)),
        "order": found.order,
        "sampled": found.is_sampled,
        "direct": found.is_direct,
        "moves": [each.name for each in found.generators],
        "inexact": list(found.inexact),
        "images": found.images,
        "size": list(found.size),
    }


def variance_shares(found: Findings) -> tuple[list[str], dict[str, list[float]]]:
    """Name the parts of the variance, and give their shares for the pixels and for each layer."""
    symbols = {
        index: ", ".join(it.symbol for it in found.generators if it.subgroup == index)
        for index in subgroups(found)[: len(found.pixels.own)]
    }
    own = [f"{component(index)} = ⟨{its}⟩" for index, its in symbols.items()]
    twin = [
        it.model_copy(update={"layer": "untrained output"})
        for it in found.twin
        if it.layer == OUTPUT
    ]
    shares = {}
    for at in (found.pixels, *found.layers, *twin):
        invariant = max(at.invariant.value, 0)
        shares[at.layer] = [invariant, *at.own, max(1 - invariant - sum(at.own), 0)]
    return ["invariant", *own, "mixed" if own else "moves"], shares


def about_variance(found: Findings) -> str:
    if found.pixels.own:
        return (
            "What no move changes, what each subgroup accounts for alone, and what needs several."
        )
    if not found.generators:
        return "What stays under the move that changes the code most, and what does not."
    why = "G is sampled" if found.is_direct else "G is not the subgroups' direct product"
    return f"{why}, so the variance that moves is not split among them."


def _series(
    name: str, x: Sequence[float], rows: Sequence[Measures], measure: str, look: SeriesStyle
) -> Series:
    """Make a line with a band of one standard deviation over the images."""
    points = [(at, it) for at, row in zip(x, rows, strict=False) if (it := getattr(row, measure))]
    return Series(
        name=name,
        x=tuple(at for at, _ in points),
        y=tuple(it.value for _, it in points),
        low=tuple(max(it.value - it.spread, min(it.value, 0)) for _, it in points),
        high=tuple(min(it.value + it.spread, 1) for _, it in points),
        look=look,
    )


def chance_of(found: Findings, measure: str) -> float | None:
    """Return what a measure is for codes of noise."""
    sizes = found.subgroup_orders
    apart = (sum(sizes) - len(sizes)) / max(found.order - 1, 1)
    hit, invariant = found.pixels.chance, 1 / found.order if found.generators else 0
    chances = {"invariant": invariant, "mixed": 1 - apart, "equivariance": 0}
    return chances.get(measure, hit)


def _guides(found: Findings, measure: str, ends: tuple[float, float]) -> list[Series]:
    pixels = getattr(found.pixels, measure)
    levels = {"pixels": pixels.value, "chance": chance_of(found, measure)} if pixels else {}
    return [Series(name=name, x=ends, y=(it, it), look="guide") for name, it in levels.items()]


def profile(found: Findings, measure: str = "") -> ChartData:
    """Chart a measure by layer: by default `hit`, or `invariant` where there is none."""
    measure, x = measure or ("hit" if found.pixels.hit else "invariant"), range(len(found.layers))
    lines = [_series(found.model, x, found.layers, measure, "line")]
    lines += [_series("untrained twin", x, found.twin, measure, "dashed")] * bool(found.twin)
    return ChartData(
        x_title="layer",
        y_title=measure,
        y_range=(min((0, *(y for it in lines for y in it.y))), 1),
        categories=short_names([it.layer for it in found.layers]),
        series=(*lines, *_guides(found, measure, (-0.2, len(x) - 0.8))),
    )


def curve(found: Findings, layer: str) -> ChartData:
    """Chart one layer's measures against the number of images."""
    rows = next((it for it in found.curves if it[0].layer == layer), found.curves[-1])
    x = [it.images for it in rows]
    lines = [it for name in MEASURES if (it := _series(name, x, rows, name, "line")).x]
    if (chance := rows[-1].chance) is not None:
        lines.append(Series(name="chance hit", x=(0, x[-1]), y=(chance, chance), look="guide"))
    least = min(0, *(y for it in lines for y in it.y))
    return ChartData(
        x_title="images", y_title=rows[0].layer, y_range=(least, 1), series=tuple(lines)
    )
