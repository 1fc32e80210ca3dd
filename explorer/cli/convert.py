"""`convert`: a graph, or a traced model, into another format or a picture."""

import os
import sys
from pathlib import Path

import click

from explorer.cli.flags import settings_flags
from explorer.cli.graph_files import Reader, graph_reader
from explorer.core.dag import Drawing, Node
from explorer.core.formats import format_of, write_file
from explorer.core.jobs import finish
from explorer.core.progress import with_progress
from explorer.graphs.formats import tikz
from explorer.graphs.model_graph import trace_named
from explorer.graphs.placing import laid_out, needs_layout
from explorer.graphs.settings import TraceSettings


@click.command()
@click.argument("source", metavar="IN")
@click.argument("target", metavar="OUT", type=click.Path(path_type=Path))
@click.option("--trace", is_flag=True, help="IN is a model, such as module:callable, which is run.")
@settings_flags(TraceSettings)
@graph_reader
def command(source: str, target: Path, trace: bool, settings: TraceSettings, read: Reader) -> None:
    """Write a graph in OUT's format, or draw it as SVG, PDF, PNG or TikZ."""
    if settings.model_fields_set and not trace:
        raise click.UsageError("--backward, --input-shape and the like go with --trace.")
    drawing = with_progress(trace_named(source, settings)) if trace else read(Path(source))
    if target.suffix.lower() in (".svg", ".pdf", ".png", ".tex"):
        _draw(laid_out(drawing) if needs_layout(drawing) else drawing, target)
    else:
        finish(write_file(drawing, target, "graphs"))
        weighted = any(node[1:] != Node()[1:] for node in drawing.dag.nodes.values())
        if weighted and format_of(target, "graphs").name == "Edge list":
            click.echo(f"{target}: an edge list keeps no labels, marks, sizes or costs", err=True)


def _draw(drawing: Drawing, target: Path) -> None:
    if target.suffix.lower() == ".tex":
        tikz.write(drawing, target)
        return
    if sys.platform == "linux":  # elsewhere the platform's own plugin is the one with the fonts
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from explorer.ui.shell.application import application
    from explorer.ui.shell.theme import apply_theme
    from explorer.ui.widgets.pictures import Picture
    from explorer.ui.widgets.scene import Scene

    application()
    apply_theme("light")
    Picture.of_scene(Scene.of(drawing)).save(target)
