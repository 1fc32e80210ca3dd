"""The start page's examples and their pictures, and the graphs that are always on offer."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from explorer.core.dag import Dag, Drawing
from explorer.graphs import families
from explorer.graphs.expression import parse
from explorer.graphs.placing import laid_out
from explorer.learning import composition, figures
from explorer.learning.builtin import registered
from explorer.ui.learning.marks import Marks, paint_figure, scene_of
from explorer.ui.widgets.colours import colours
from explorer.ui.widgets.scene_painting import ScenePainter, paint_fitted

GRAPHS: Mapping[str, Callable[[], Dag]] = {
    "Tree of 7 nodes": partial(families.tree, 2),
    "Tree of 15 nodes": partial(families.tree, 3),
    "Tree of 31 nodes": partial(families.tree, 4),
    "Fold of 4 inputs": partial(parse, "f(f(f(x1, x2), x3), x4)"),
    "Pyramid of 10 nodes": partial(families.pyramid, 3),
    "Chain of 3 calls": partial(families.path, 4),
}


class TaskExample(NamedTuple):
    graph: str
    library: str
    page: str
    drawn: int


_PUZZLE_RULE = "xor(f(a,b),flip(c))"
EXAMPLES = {
    "puzzle": TaskExample("", "Figures", "puzzle", 2),
    "figures": TaskExample("Tree of 7 nodes", "Figures", "evaluate", 0),
    "hidden-functions": TaskExample("Tree of 7 nodes", "Latin squares", "functions", 3),
    "hidden-structure": TaskExample("Fold of 4 inputs", "Latin squares", "structure", 12),
}


def built_in(graph: str) -> Drawing:
    """Lay out a built-in graph. Its calls are labelled n1, n2, …, unlike any function."""
    dag = GRAPHS[graph]()
    calls = enumerate(composition.calls(dag), 1)
    named = {name: dag.nodes[name]._replace(label=f"n{number}") for number, name in calls}
    return laid_out(Drawing(Dag({**dag.nodes, **named}), name=graph))


@cache
def drawing_of(name: str) -> Drawing:
    if name == "puzzle":
        return laid_out(Drawing(composition.parse(_PUZZLE_RULE, "abc"), name="Puzzle"))
    drawing, library = built_in(EXAMPLES[name].graph), registered(EXAMPLES[name].library)
    return replace(
        drawing, dag=composition.shuffled(drawing.dag, library, np.random.default_rng(1))
    )


def _paint_row(rule: Dag, painter: QPainter, area: QRectF) -> None:
    """Paint a row of figures whose last is missing."""
    theme, pitch = colours(), min(area.width() / 4.4, 54)
    for number in range(len(rule.sources) + 1):
        left = area.center().x() + (number - 2 + 0.2 * (number == 3) - 0.04) * pitch
        frame = QRectF(left, area.center().y() - 0.44 * pitch, 0.88 * pitch, 0.88 * pitch)
        painter.setPen(theme.line if number < 3 else theme.accent)
        painter.setBrush(theme.surface)
        painter.drawRoundedRect(frame, 4, 4)
        if number < 3:
            paint_figure(painter, frame.adjusted(3, 3, -3, -3), figures.sample(number), theme.text)
        else:
            painter.drawText(frame, Qt.AlignmentFlag.AlignCenter, "?")


def paint(name: str, painter: QPainter, area: QRectF) -> None:
    drawing = drawing_of(name)
    dag, marks = drawing.dag, Marks()
    texts = {node: its.function or node for node, its in dag.nodes.items()}
    if name == "puzzle":
        _paint_row(dag, painter, area)
        return
    if name == "figures":
        inputs = {node: figures.sample(number) for number, node in enumerate(dag.sources)}
        marks = Marks(values=composition.evaluate(dag, registered("Figures"), inputs), figures=True)
        texts = dict.fromkeys(texts, "")
    elif name == "hidden-functions":
        left = dict(zip(composition.calls(dag), (texts["f1"], "BEG", "ACFH"), strict=True))
        texts |= {node: "?" for node, its in left.items() if len(its) > 1}
        marks = Marks(
            candidates={k: [(f, f in its) for f in "ABCDEFGH"] for k, its in left.items()}
        )
    scene = scene_of(drawing, texts, marks)
    places = [(1.4 * x, (0.62 if marks.figures else 0.5) * y) for x, y in scene.xy.tolist()]
    if name == "hidden-structure":  # on its side, to suit a wide card
        row = [dag.sources[0], *composition.calls(dag)]
        at = {node: (90 * number, 64) for number, node in enumerate(row)}
        at |= {node: (90 * number + 70, 0) for number, node in enumerate(dag.sources[1:])}
        places = [at[node] for node in scene.ids]
    scene = scene.at(places)
    view = paint_fitted(painter, scene, area, 0.8)
    with ScenePainter(painter, scene, view) as painting:
        marks.paint(painting, np.arange(len(scene.ids)))
