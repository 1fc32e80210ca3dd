"""Giving a drawing its positions, with whichever layout suits it."""

from dataclasses import replace

from explorer.core.dag import Dag, Drawing
from explorer.graphs.layout import layout
from explorer.graphs.nested_layout import arranged, overview


def laid_out(drawing: Drawing) -> Drawing:
    """Lay it out. One with groups that has never been laid out gets its first folds too."""
    if not drawing.dag.groups:
        return replace(drawing, positions=layout(drawing.dag), arranged=False)
    if not (drawing.positions or drawing.folded or drawing.arranged):
        drawing = replace(drawing, folded=overview(drawing.dag))
    return arranged(drawing)


def with_positions(drawing: Drawing) -> Drawing:
    """Lay it out, unless every node has a position already."""
    return drawing if drawing.placed else laid_out(drawing)


def needs_layout(drawing: Drawing) -> bool:
    """Whether positions are missing, or are another program's on a scale where nodes pile up."""
    if not drawing.placed:
        return True
    cells = {(x // 12, y // 12) for x, y in drawing.positions.values()}
    return not drawing.arranged and 2 * len(cells) <= len(drawing.dag) and len(drawing.dag) > 0


def is_quick(dag: Dag) -> bool:
    """Whether laying it out takes less than a frame."""
    return len(dag) <= 60 and dag.edge_count <= 130
