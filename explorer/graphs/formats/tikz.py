"""A drawing as a LaTeX document that holds one TikZ picture, or a pebbling as a picture a step."""

import re
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np

from explorer.core.atomic import write_text
from explorer.core.dag import Drawing
from explorer.graphs.outline import Outline, outline_of
from explorer.graphs.pebbling.schedule import Schedule
from explorer.graphs.pebbling.slides import slides
from explorer.graphs.routing import edge_bows, unit

_PIXELS_PER_CM = 48
_LONGEST_SIDE = 280  # cm; TeX has no length above 575, and TikZ adds coordinates
_PREAMBLE = r"""\documentclass[tikz, border=4pt]{standalone}
\usetikzlibrary{backgrounds}
\tikzset{
  vertex/.style={draw, fill=white, rounded corners=%.3fmm, minimum size=%.3fmm,
    inner xsep=%.3fmm, inner ysep=0mm, font=\small},
  source/.style={rounded corners=%.3fmm, fill=blue!8},
  output/.style={double, double distance=1pt},
  edge/.style={-stealth, black!60, shorten >=1pt},
  group/.style={draw=black!30, rounded corners=1mm},
  pebble/.style={circle, fill=black, text=white, minimum size=%.3fmm, inner sep=0mm, font=\tiny},
}"""
_SIGNS = {
    **{sign: rf"\{sign}" for sign in "#$%&_{}"},
    **{sign: rf"\texttt{{\char{ord(sign)}}}" for sign in '\\^~"`'},
    **{sign: f"{sign}{{}}" for sign in "-'"},  # which would join into dashes and quotation marks
    **{sign: f"${sign}$" for sign in "<>|"},
    **{sub: f"$_{digit}$" for digit, sub in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{
        sign: rf"$\{name}$"
        for sign, name in re.findall(
            r"(\S)(\w+)", "∘circ ⊗otimes ⊕oplus ∑sum ∇nabla ∂partial ∧wedge ∨vee ≤le ≥ge ≠ne ∞infty"
        )
    },
    "−": "$-$",
}
_GREEK = re.compile(r"GREEK (SMALL|CAPITAL) LETTER ([A-Z]+)")
_CAPITALS = ("Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega")


def _as_text(sign: str) -> str:
    if sign in _SIGNS:
        return _SIGNS[sign]
    if greek := _GREEK.fullmatch(unicodedata.name(sign, "")):
        name = greek[2].lower().replace("lamda", "lambda")
        if greek[1] == "SMALL" and name != "omicron":
            return rf"$\{name}$"
        if name.title() in _CAPITALS:
            return rf"$\{name.title()}$"
    return sign if sign.isprintable() else ""


def _line(text: str) -> str:
    return "".join(map(_as_text, " ".join(text[:200].split())))


def write(drawing: Drawing, path: Path) -> None:
    """Write a drawing that is laid out. What is in view is named v0, v1, … in its order."""
    styles, body = _picture(drawing, outline_of(drawing.dag, drawing.folded))
    lines = [styles, r"\begin{document}", r"\begin{tikzpicture}", *body, r"\end{tikzpicture}"]
    write_text(path, "\n".join([*lines, r"\end{document}", ""]))


def write_slides(drawing: Drawing, schedule: Schedule, path: Path) -> None:
    """Write a picture for each step, with its pebbles. Each becomes a page of the same size."""
    seen = outline_of(drawing.dag, drawing.folded)
    styles, body = _picture(drawing, seen)
    lines = [styles, r"\newcommand{\pebbledgraph}{", *body]
    lines += [r"  \useasboundingbox ([shift={(-3, -1)}]current bounding box.south west)"]
    lines += [r"    rectangle ([shift={(3, 0.4)}]current bounding box.north east);", "}"]
    lines += [r"\begin{document}"]
    for caption, held in slides(drawing.dag, schedule):
        lines += [r"\begin{tikzpicture}", r"  \pebbledgraph"]
        for item, count in Counter(seen.index[name] for name in held).items():
            text = count if seen.items[item].group else ""
            lines.append(rf"  \node[pebble] at (v{item}.north east) {{{text}}};")
        lines.append(
            rf"  \node[above, font=\small] at (current bounding box.south) {{{_line(caption)}}};"
        )
        lines.append(r"\end{tikzpicture}")
    write_text(path, "\n".join([*lines, r"\end{document}", ""]))


def _picture(drawing: Drawing, seen: Outline) -> tuple[str, list[str]]:
    """Return the preamble, and the commands that draw the graph."""
    xy = seen.centres(drawing.positions)
    xy -= xy.min(axis=0) if len(xy) else 0
    shrink = min(1, _LONGEST_SIDE * _PIXELS_PER_CM / xy.max(initial=1))

    def place(point: np.ndarray) -> str:
        x, y = point * shrink / _PIXELS_PER_CM
        return f"({x:.3f}, {0 - y:.3f})"

    def scaled(text: str) -> str:
        # Not with TikZ's `scale`, whose inverse would again be too large for TeX.
        return rf"\scalebox{{{shrink:.4f}}}{{{_line(text)}}}" if shrink < 1 else _line(text)

    lines = []
    for group, box in seen.frames(xy):
        corner, opposite = map(place, np.reshape(box, (2, 2)))
        lines.append(rf"  \draw[group] {corner} rectangle {opposite};")
        lines.append(
            rf"  \node[below right, inner sep=2pt, font=\tiny] at {corner} {{{scaled(group[-1])}}};"
        )
    for number, (item, at) in enumerate(zip(seen.items, xy, strict=True)):
        look = (
            ", source" * item.source
            + ", output" * item.output
            + ", fill=black!8" * bool(item.group)
        )
        lines.append(rf"  \node[vertex{look}] (v{number}) at {place(at)} {{{scaled(item.text)}}};")
    ends = np.array(seen.ends, np.intp).reshape(-1, 2)
    lines.append(r"  \begin{scope}[on background layer]")
    for (source, target), bow in zip(ends, edge_bows(xy, seen.half, ends), strict=True):
        way = "--"
        if bow:  # the canvas's parabola, as a cubic
            start, end = xy[source], xy[target]
            pull = start + end + 4 * bow * unit((end - start)[None])[0, ::-1] * (1, -1)
            way = f".. controls {place((start + pull) / 3)} and {place((end + pull) / 3)} .."
        lines.append(rf"    \draw[edge] (v{source}) {way} (v{target});")
    return _PREAMBLE % tuple(shrink * mm for mm in (3.4, 7, 0.7, 1.2, 3.4)), [
        *lines,
        r"  \end{scope}",
    ]
