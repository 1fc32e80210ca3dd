"""What the workspace's views share: the document."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

from explorer.roles.document import Document
from explorer.ui.roles.training import ScoresPanel
from explorer.ui.widgets import pages
from explorer.ui.widgets.history import History
from explorer.ui.widgets.report import Part
from explorer.ui.widgets.workspace import Host


class Desk(pages.Deck["Page"]):
    """The workspace, as its pages know it."""

    scores: ScoresPanel
    """It stands beside one page, and goes into every report."""

    def __init__(self, host: Host, tabs: Mapping[str, tuple[str, str]]) -> None:
        super().__init__(host, tabs)
        self.history = History(self.undo_stack, Document(), self.redraw)

    @property
    def document(self) -> Document:
        return self.history.value

    def commit(self, text: str, **changes: Any) -> None:
        self.adopt(text, replace(self.document, **changes))

    def adopt(self, text: str, document: Document) -> None:
        if document != self.document:
            self.history.commit(text, document)

    def without_roles(self) -> str:
        if self.running("training"):
            return "Training is under way. This view fills in when ROLE has learned the roles."
        return "This model has no roles yet. Press “Learn roles only”."


class Page(pages.Page[Desk]):
    reads: ClassVar[tuple[str, ...]] = ("pair",)
    """The fields of the document that its results depend on."""

    def parts(self) -> list[Part]:
        """Its results, for the report."""
        raise NotImplementedError
