"""Surgery on many held-out prompts, against its controls."""

from explorer.examine.findings import Finding
from explorer.roles.document import RolesDocument
from explorer.roles.language.document import chain_through
from explorer.roles.language.statements import about_table
from explorer.roles.language.table import CONTROLS, EDITS, PatchTable, score_edits
from explorer.ui.roles.drawing import MARK_SIGNS, one_line
from explorer.ui.roles.language.session import Session
from explorer.ui.widgets.controls import column, label
from explorer.ui.widgets.painted import Bar, Bars
from explorer.ui.widgets.panels import Panel, Verdicts
from explorer.ui.widgets.tables import Listing
from explorer.ui.workspace.context import Context
from explorer.ui.workspace.page import Page

_OFFER = "Score every kind of edit on held-out sentences. A small model takes a minute.", "Score"


class ScoresPage(Page[RolesDocument]):
    reads = ("language", "schemes")

    def __init__(self, context: Context[RolesDocument], session: Session) -> None:
        super().__init__(context)
        self.session = session
        self.table: PatchTable | None = None
        self.edits = Bars("Edits that work, and their controls")
        self.examples, self.left_out = Listing("Some swaps"), label(look="muted")
        self.examples.chosen.connect(self._open)
        content = column(
            label("Exactly the right output: five tests, then five controls", "heading"),
            self.edits,
            self.left_out,
            label("Sentences read, and the output after a swap. Click one to open it", "heading"),
            self.examples,
            margin=12,
        )
        for index, share in ((1, 4), (4, 3)):
            content.setStretch(index, share)
        self.verdicts = Verdicts()
        self.verdicts.chosen.connect(self._light)
        self.form = context.form("language.settings", "sentences", "tested", "seed")
        self.form.more.hide()  # the layer and the scheme are chosen above
        settings = Panel(
            "Sentences",
            "Substitution replaces the states by their fitted sum. Withheld pairs does so with a "
            "filler in a slot in which the fit never saw it. Roles alone swaps two roles and no "
            "word's vector. The bag of words is the same fit with one role for all.",
            self.form,
        )
        self.arrange(content, inputs=[settings], findings=[self.verdicts])

    def draw(self) -> None:
        session, title = self.session, "Scoring edits"
        table = session.ask(
            "patch table", score_edits, layer=session.layer, title=title, offer=_OFFER
        )
        if table is self.table:
            return
        self.table = table
        shares = {title: table.share(name) for name, title in (EDITS | CONTROLS).items()}
        self.edits.show_bars(
            [Bar(title, it, "–" if it is None else f"{it:.0%}") for title, it in shares.items()]
        )
        self.left_out.setText(table.left_out)
        self.left_out.setVisible(bool(table.left_out))
        line = table.template.line
        self.examples.show_lines(
            [
                f"{MARK_SIGNS[it.output == it.expected]}{line(it.original)}  →  "
                + one_line(table.template.abridged(it.output, it.expected))
                for it in table.examples
            ]
        )
        self.verdicts.state(about_table(table))

    def open_finding(self, finding: Finding) -> None:
        self.session.open_finding("patch table", finding)

    def _light(self, name: str) -> None:
        if name in EDITS:
            self.edits.show_bars(self.edits.bars, list(EDITS).index(name))
        else:
            self.context.show_page("template")

    def _open(self, index: int) -> None:
        assert self.table
        it = self.table.examples[index]
        self.session.take_up(
            "Open Swap", chain_through(self.table.template, it.original, it.edited)
        )
        self.context.show_page("prompt")
