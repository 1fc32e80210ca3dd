"""The Graphs workspace's document: the open graphs, each with its rules and a game in progress."""

import zlib
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from pydantic import Field

from explorer.core.dag import Dag, Drawing
from explorer.core.settings import Record
from explorer.graphs.architectures import ArchitectureSizes
from explorer.graphs.formats import node_link
from explorer.graphs.measurements import Measurement, TokenInfluence
from explorer.graphs.pebbling.game import Game, PebbleMove, PebbleSettings
from explorer.graphs.settings import EXAMPLE_TEXT, Origin, TokenSettings


class TokenQuestion(NamedTuple):
    """All that a `TokenInfluence` depends on."""

    model: str
    text: str
    position: int
    top_k: int


class SavedResults(Record):
    """What a project keeps of the results that need a model, each with its inputs."""

    measure: tuple[tuple[str, Measurement], ...] = ()
    tokens: tuple[tuple[TokenQuestion, TokenInfluence], ...] = ()


def fingerprint(drawing: Drawing) -> str:
    """Name what a measurement depends on: the model, the trace's settings, and the operators."""
    operators = [(name, it.arguments, int(it.size)) for name, it in drawing.dag.nodes.items()]
    origin = drawing.origin and Origin.checked(drawing.origin)
    traced = origin and (origin.source.identity, origin.settings.but({"timed": False}))
    return f"{zlib.crc32(ascii((traced, operators)).encode()):08x}"


@dataclass(frozen=True)
class OpenGraph:
    drawing: Drawing = field(default_factory=lambda: Drawing(Dag({})))
    rules: PebbleSettings = field(default_factory=PebbleSettings)
    moves: tuple[PebbleMove, ...] = ()

    @property
    def memory_rules(self) -> PebbleSettings:
        """The rules for planning memory: operators cannot slide, and may be run again."""
        goal = "all" if self.drawing.dag.is_training_step else self.rules.goal  # to keep gradients
        return self.rules.but({"rule": "plain", "one_shot": False, "goal": goal})

    def with_drawing(self, drawing: Drawing) -> "OpenGraph":
        """Replace the drawing. The game in progress is kept only if the wiring is the same."""
        same = not self.moves or drawing.dag.wired_like(self.drawing.dag)
        return OpenGraph(drawing, self.rules, self.moves if same else ())

    def with_rules(self, rules: PebbleSettings) -> "OpenGraph":
        same = rules == self.rules.but({"timeout": rules.timeout})
        return OpenGraph(self.drawing, rules, self.moves if same else ())


class InfluenceChoices(Record):
    c: float = Field(default=2, gt=0, le=5)
    shapes: ArchitectureSizes = ArchitectureSizes()
    text: str = EXAMPLE_TEXT
    tokens: TokenSettings = TokenSettings()


@dataclass(frozen=True)
class GraphsDocument:
    graphs: tuple[OpenGraph, ...] = (OpenGraph(),)
    current: int = 0
    influence: InfluenceChoices = field(default_factory=InfluenceChoices)

    @property
    def graph(self) -> OpenGraph:
        return self.graphs[self.current]

    def with_graph(self, graph: OpenGraph) -> "GraphsDocument":
        before, after = self.graphs[: self.current], self.graphs[self.current + 1 :]
        return replace(self, graphs=(*before, graph, *after))

    def opening(self, graph: OpenGraph) -> "GraphsDocument":
        """Add a graph and make it the current one. It replaces a current graph that is empty."""
        if graph.drawing.dag.nodes and not self.graph.drawing.dag.nodes:
            return self.with_graph(graph)
        return replace(self, graphs=(*self.graphs, graph), current=len(self.graphs))

    def closing(self, index: int) -> "GraphsDocument":
        rest = self.graphs[:index] + self.graphs[index + 1 :] or (OpenGraph(),)
        current = min(self.current - (index < self.current), len(rest) - 1)
        return replace(self, graphs=rest, current=current)

    def data(self) -> dict[str, Any]:
        graphs = [
            {
                "graph": node_link.to_data(graph.drawing),
                "rules": graph.rules.model_dump(),
                "moves": graph.moves,
                "origin": graph.drawing.origin,
            }
            for graph in self.graphs
        ]
        return {"graphs": graphs, "current": self.current, "influence": self.influence.model_dump()}

    @classmethod
    def from_data(cls, data: object) -> "GraphsDocument":
        saved = _SavedDocument.checked(data)
        graphs = []
        for each in saved.graphs:
            origin = each.origin.model_dump() if each.origin else None
            drawing = replace(node_link.from_data(each.graph), origin=origin)
            graphs.append(OpenGraph(drawing, each.rules, each.moves))
            Game(graphs[-1].drawing.dag, each.rules, each.moves)  # refuses illegal moves
        return cls(tuple(graphs), min(saved.current, len(graphs) - 1), saved.influence)


class _SavedGraph(Record):
    graph: dict[str, Any]
    rules: PebbleSettings = PebbleSettings()
    moves: tuple[PebbleMove, ...] = ()
    origin: Origin | None = None


class _SavedDocument(Record):
    graphs: list[_SavedGraph] = Field(min_length=1)
    current: int = Field(default=0, ge=0)
    influence: InfluenceChoices = InfluenceChoices()
