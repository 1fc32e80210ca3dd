"""All the views of one operation, linked: what is pointed at in one lights up in the others."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from explorer.roles.findings import Findings, Link
from explorer.roles.task import Edit
from explorer.roles.tpr import bind
from explorer.ui.roles.chips import ChipRow
from explorer.ui.roles.command import CommandView
from explorer.ui.roles.views import EncodingView, PathView, TokenView
from explorer.ui.widgets.controls import box, column, label, row
from explorer.ui.widgets.panels import Panel, Verdict, scrolling


class Operation(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.findings: Findings | None = None
        self.link = Link()
        self._pinned = Link()
        self.original = CommandView("Original", "The command that the network encodes.", "removed")
        self.edited = CommandView(
            "Edited", "The command that the encoding is turned into. It is never encoded.", "added"
        )
        self.encodings, self.tokens, self.paths = EncodingView(), TokenView(), PathView()
        self.removed, self.added = ChipRow("removed", tall=False), ChipRow("added", tall=False)
        self.verdict = Verdict()
        self.summary = label(look="muted")
        self.placeholder = label(look="muted")
        self.placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.bindings = Panel(
            "Bindings changed",
            "A binding is a filler (a word) in a role. Surgery subtracts the old bindings' vectors "
            "from the encoding and adds the new ones. ROLE picks a word's role from the whole "
            "command, so one swap can move other words to new roles.",
            self.removed,
            self.added,
            self.summary,
        )

        actions = row(self.tokens, self.paths, spacing=10)
        actions.setStretch(0, 2)
        actions.setStretch(1, 1)
        results = column(
            label("Encoding", "heading"), self.encodings, label("Actions", "heading"), actions
        )
        results.setStretch(1, 2)
        results.setStretch(3, 4)
        self._results = QStackedWidget()
        self._results.addWidget(self.placeholder)
        self._results.addWidget(box(results))
        whole = column(self.original, self.edited, self._results, spacing=9, margin=12)
        whole.setStretch(2, 1)
        self.picture = scrolling(whole)
        for ground in (self.picture.viewport(), self.picture.widget()):
            if ground:
                ground.setAutoFillBackground(False)

        for source, link in (
            (self.original.row, Findings.link_old),
            (self.removed, Findings.link_old),
            (self.edited.row, Findings.link_new),
            (self.added, Findings.link_new),
            (self.tokens, Findings.link_action),
            (self.paths, Findings.link_action),
        ):
            source.pointed.connect(partial(self._point, link))
            source.left.connect(lambda: self._light(self._pinned))
        self.verdict.clicked.connect(self._toggle_witness)

    def show_waiting(self, edit: Edit, message: str) -> None:
        """The commands' words, without roles, and why there is no more."""
        self.findings = None
        for view, words in zip((self.original, self.edited), edit, strict=True):
            view.row.show_bindings(bind(words, "?" * len(words)), ())
        self.placeholder.setText(message)
        self._refresh()

    def show_findings(self, findings: Findings) -> None:
        self.findings, surgery = None, findings.surgery  # chips that move may report the pointer
        for chips in (self.original.row, self.removed):
            chips.show_bindings(surgery.old, surgery.removed)
        for chips in (self.edited.row, self.added):
            chips.show_bindings(surgery.new, surgery.added)
        self.findings = findings
        self.verdict.set_verdict(*findings.verdict())
        self.summary.setText(
            f"The encoding moves by {surgery.relative_change:.0%} of its length."
            if surgery.removed or surgery.added
            else "None."
        )
        self.removed.setVisible(bool(surgery.removed))
        self.added.setVisible(bool(surgery.added))
        self.paths.setVisible(bool(findings.expected_path))
        self._refresh()

    def _refresh(self) -> None:
        self._results.setCurrentIndex(self.findings is not None)
        for panel in (self.verdict, self.bindings):
            panel.setVisible(self.findings is not None)
        for first, second in pairwise([*self.original.tab_stops(), *self.edited.tab_stops()]):
            QWidget.setTabOrder(first, second)
        self._pin(Link())

    def _point(self, link: Callable[[Findings, int], Link], position: int) -> None:
        if self.findings:
            self._light(link(self.findings, position))

    def _toggle_witness(self) -> None:
        if self.findings:
            self._pin(self.findings.link_witness() if self._pinned == Link() else Link())

    def _pin(self, link: Link) -> None:
        self._pinned = link
        self.verdict.set_selected(link != Link())
        self._light(link)

    def _light(self, link: Link) -> None:
        self.link = link
        for chips in (self.original.row, self.removed):
            chips.light(link.old)
        for chips in (self.edited.row, self.added):
            chips.light(link.new)
        for view in (self.encodings, self.tokens, self.paths):
            view.show_findings(self.findings, link)
