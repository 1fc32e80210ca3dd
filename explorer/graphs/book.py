"""The Graphs workspace's document: the open graphs, each with its rules and a game in progress."""

from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import Field

from explorer.core.settings import Record
from explorer.graphs.dag import Dag, Drawing
from explorer.graphs.formats import node_link
from explorer.graphs.pebbling.game import Game, Move, PebbleSettings


@dataclass(frozen=True)
class Sheet:
    drawing: Drawing = field(default_factory=lambda: Drawing(Dag({})))
    rules: PebbleSettings = field(default_factory=PebbleSettings)
    moves: tuple[Move, ...] = ()

    def with_drawing(self, drawing: Drawing) -> "Sheet":
        """A game survives only while its graph is wired the same."""
        same = not self.moves or drawing.dag.wired_like(self.drawing.dag)
        return Sheet(drawing, self.rules, self.moves if same else ())

    def with_rules(self, rules: PebbleSettings) -> "Sheet":
        same = rules == self.rules.but({"timeout": rules.timeout})
        return Sheet(self.drawing, rules, self.moves if same else ())


@dataclass(frozen=True)
class Book:
    sheets: tuple[Sheet, ...] = (Sheet(),)
    current: int = 0

    @property
    def sheet(self) -> Sheet:
        return self.sheets[self.current]

    def with_sheet(self, sheet: Sheet) -> "Book":
        before, after = self.sheets[: self.current], self.sheets[self.current + 1 :]
        return replace(self, sheets=(*before, sheet, *after))

    def opening(self, sheet: Sheet) -> "Book":
        """With one more graph, which takes the place of an empty one."""
        if sheet.drawing.dag.nodes and not self.sheet.drawing.dag.nodes:
            return self.with_sheet(sheet)
        return Book((*self.sheets, sheet), len(self.sheets))

    def closing(self, index: int) -> "Book":
        rest = self.sheets[:index] + self.sheets[index + 1 :] or (Sheet(),)
        return Book(rest, min(self.current - (index < self.current), len(rest) - 1))

    def data(self) -> dict[str, Any]:
        graphs = [
            {
                "graph": node_link.to_data(sheet.drawing),
                "rules": sheet.rules.model_dump(),
                "moves": sheet.moves,
            }
            for sheet in self.sheets
        ]
        return {"graphs": graphs, "current": self.current}

    @classmethod
    def from_data(cls, data: object) -> "Book":
        saved = _SavedBook.checked(data)
        sheets = []
        for each in saved.graphs:
            sheets.append(Sheet(node_link.from_data(each.graph), each.rules, each.moves))
            Game(sheets[-1].drawing.dag, each.rules, each.moves)  # refuses illegal moves
        return cls(tuple(sheets), min(saved.current, len(sheets) - 1))


class _SavedSheet(Record):
    graph: dict[str, Any]
    rules: PebbleSettings = PebbleSettings()
    moves: tuple[Move, ...] = ()


class _SavedBook(Record):
    graphs: list[_SavedSheet] = Field(min_length=1)
    current: int = Field(default=0, ge=0)
