"""A result's picture as SVG, drawn without Qt. Its text takes the colour of the notebook's."""

import math
from collections.abc import Callable, Iterator, Sequence
from html import escape

from explorer.core.charts import ChartData, Series
from explorer.core.dag import Dag
from explorer.core.text import clipped
from explorer.graphs.layout import layout, node_width
from explorer.graphs.placing import is_quick

_COLOURS = ("#2b8cce", "#d9940b", "#12a077", "#c4689b", "#e0661a", "#8a7fd6", "#9a8f1c")
_MARKS = "●■▲◆▼✚★"
_LEFT, _TOP, _WIDTH, _HEIGHT, _LEGEND, _LINE = 64, 28, 420, 200, 220, 18
_MOST_MARKED = 40  # points of a line
_NAMES = 210  # the room for the names of bars

Scale = Callable[[float], float]


def svg_of(picture: ChartData | Dag) -> str:
    if isinstance(picture, Dag):
        return _graph(picture) if is_quick(picture) else ""
    series = [it for it in picture.series if _points(picture, it)]
    if not series:
        return ""
    has_bars = picture.categories and any(it.look == "bars" for it in series)
    return _bars(picture, series) if has_bars else _plot(picture, series)


def _svg(title: str, box: Sequence[float], parts: Sequence[str]) -> str:
    view = " ".join(f"{each:.0f}" for each in box)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{escape(title)}" '
        f'viewBox="{view}" width="{box[2]:.0f}" style="max-width:100%;height:auto" '
        f'font-family="sans-serif" font-size="12" fill="currentColor">{"".join(parts)}</svg>'
    )


def _text(x: float, y: float, text: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}" {more}>{escape(text)}</text>'


def _line(points: Sequence[tuple[float, float]], colour: str, more: str = "") -> str:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{path}" fill="none" stroke="{colour}" {more}/>'


def _points(chart: ChartData, series: Series) -> list[tuple[float, float, float, float]]:
    """Return (x, y, low, high) for the points that the axes can show."""
    points = zip(series.x, series.y, series.low or series.y, series.high or series.y, strict=True)
    return [
        it
        for it in points
        if (it[0] > 0 or not chart.log_x) and (min(it[1:]) > 0 or not chart.log_y)
    ]


def _axis(
    values: Sequence[float], log: bool, start: float, length: float
) -> tuple[Scale, list[float]]:
    """Return the function from a value to its place, and the values that get a tick."""
    warp: Scale = math.log10 if log else float
    low, high = warp(min(values)), warp(max(values))
    margin = (high - low or abs(high) or 1) / 25
    low, high = low - margin, high + margin
    unit = 10 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * it for it in (1, 2, 5, 10) if (high - low) / (unit * it) <= 6)
    if log or all(it == int(it) for it in values):
        step = max(step, 1)
    ticks = [step * it for it in range(math.ceil(low / step), math.floor(high / step) + 1)]
    ticks = [10**it for it in ticks] if log else ticks
    ticks = ticks if len(ticks) > 1 else sorted({min(values), max(values)})
    return lambda value: start + length * (warp(value) - low) / (high - low), ticks


def _legend(series: Sequence[Series], left: float) -> Iterator[str]:
    for index, each in enumerate(series if len(series) > 1 else ()):
        y, ink = _TOP + 6 + index * _LINE, f'fill="{_COLOURS[index % len(_COLOURS)]}"'
        yield _text(left, y, _MARKS[index % len(_MARKS)], more=ink)
        yield _text(left + 12, y, clipped(each.name, 28), "start")


def _plot(chart: ChartData, series: Sequence[Series]) -> str:
    points = [point for each in series for point in _points(chart, each)]
    bottom, right = _TOP + _HEIGHT, _LEFT + _WIDTH
    across, xs = _axis([it[0] for it in points], chart.log_x, _LEFT, _WIDTH)
    heights = [*(y for it in points for y in it[1:]), *(chart.y_range or ())]
    up, ys = _axis(heights, chart.log_y, bottom, -_HEIGHT)
    ticks = {x: f"{x:.4g}" for x in xs}
    if names := chart.categories:
        ticks = {x: clipped(names[x], 8) for x in range(len(names))[:: -(len(names) // 8 + 1)]}
    parts = [_text(across(x), bottom + 12, name) for x, name in ticks.items()]
    for y in ys:
        parts.append(_line([(_LEFT, up(y)), (right, up(y))], "currentColor", 'opacity=".15"'))
        parts.append(_text(_LEFT - 6, up(y), f"{y:.4g}", "end"))
    parts.append(_text(_LEFT + _WIDTH / 2, bottom + 32, chart.x_title))
    parts.append(_text(_LEFT, 8, chart.y_title, "start", 'opacity=".7"'))
    for index, each in enumerate(series):
        colour, its = _COLOURS[index % len(_COLOURS)], _points(chart, each)
        if each.look != "points":
            dashes = "" if each.look == "line" else 'stroke-dasharray="5 4"'
            line = [(across(x), up(y)) for x, y, *_ in its]
            parts.append(_line(line, colour, f'stroke-width="1.7" {dashes}'))
        for x, y, low, high in its if each.look == "points" or len(its) <= _MOST_MARKED else ():
            parts.append(_line([(across(x), up(low)), (across(x), up(high))], colour))
            parts.append(
                _text(across(x), up(y), _MARKS[index % len(_MARKS)], more=f'fill="{colour}"')
            )
    box = (
        0,
        0,
        right + (_LEGEND if series[1:] else 16),
        max(bottom + 44, _TOP + _LINE * len(series)),
    )
    return _svg(
        f"{chart.y_title} against {chart.x_title}", box, [*parts, *_legend(series, right + 20)]
    )


def _bars(chart: ChartData, series: Sequence[Series]) -> str:
    """Draw the bars lying down, so that their names can be read."""
    longest = max(0.0, *(chart.y_range or ()), *(y for it in series for y in it.y)) or 1
    parts, top = [_text(_NAMES, 8, chart.y_title, "start", 'opacity=".7"')], _TOP
    for place, name in enumerate(chart.categories):
        parts.append(_text(_NAMES - 8, top, clipped(name, 28), "end"))
        for index, each in enumerate(series):
            for y in (y for x, y in zip(each.x, each.y, strict=True) if x == place):
                end = _NAMES + max(1, 300 * y / longest)
                colour = _COLOURS[index % len(_COLOURS)]
                parts.append(_line([(_NAMES, top), (end, top)], colour, 'stroke-width="13"'))
                named = f" {clipped(each.name, 24)}" * (len(series) > 1)
                parts.append(_text(end + 6, top, f"{y:.3g}{named}", "start"))
                top += _LINE
        top += 4
    return _svg(chart.y_title, (0, 0, _NAMES + 300 + _LEGEND, top), parts)


def _graph(dag: Dag) -> str:
    places, parts = layout(dag), []
    for name, node in dag.nodes.items():
        (x, y), text = places[name], clipped(node.function or dag.name(name), 16)
        for argument in node.arguments:
            start = places[argument][0], places[argument][1] + 14
            parts.append(_line([start, (x, y - 14)], "currentColor", 'opacity=".5"'))
        width, corner = node_width(text), 14 if node.arguments else 4
        parts.append(
            f'<rect x="{x - width / 2:.1f}" y="{y - 14:.1f}" width="{width:.1f}" height="28" '
            f'rx="{corner}" fill="{_COLOURS[0]}" fill-opacity=".2" stroke="{_COLOURS[0]}"/>'
        )
        parts.append(_text(x, y, text))
    xs, ys = zip(*places.values(), strict=True)
    box = min(xs) - 70, min(ys) - 20, max(xs) - min(xs) + 140, max(ys) - min(ys) + 40
    return _svg("The graph, with its inputs on top", box, parts)
