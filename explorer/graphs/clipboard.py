"""Part of a drawing as text, to be copied and pasted."""

import json

from explorer.core.dag import Drawing
from explorer.core.errors import InputError
from explorer.core.text import parse_json
from explorer.graphs import expression
from explorer.graphs.formats import node_link
from explorer.graphs.placing import with_positions


def write(piece: Drawing) -> str:
    return json.dumps(node_link.to_data(piece))


def read(text: str) -> Drawing:
    """Read a drawing from node-link JSON, as `write` gives it, or from an expression."""
    try:
        if text.lstrip().startswith("{"):
            piece = node_link.from_data(parse_json(text))
        else:
            piece = Drawing(expression.parse(text))
        if not piece.dag.nodes:
            raise InputError("it is empty")
    except InputError as error:
        raise InputError(f"The clipboard holds no graph: {error}") from error
    return piece


def read_placed(text: str) -> Drawing:
    return with_positions(read(text))
