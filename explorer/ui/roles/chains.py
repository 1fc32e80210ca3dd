"""What both pages of surgery share: the chain's history, and the slider that applies an edit."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from explorer.roles.chain import Chain, ChainStep
from explorer.roles.document import RolesDocument
from explorer.ui.widgets.controls import Slider, box, label, narrow_choice, row
from explorer.ui.widgets.icons import icon
from explorer.ui.widgets.panels import MARKS, Panel
from explorer.ui.widgets.pictures import screen_only
from explorer.ui.widgets.tables import Listing
from explorer.ui.workspace.context import Context
from explorer.ui.workspace.page import Page


class ChainPage(Page[RolesDocument]):
    """A chain of edits, the step of it that is in view, and how much of that is applied."""

    def __init__(self, context: Context[RolesDocument]) -> None:
        super().__init__(context)
        self.step = 0
        """How many of the chain's steps are applied in the picture."""
        self._followed: Chain | None = None
        self.steps = Listing("The chain of edits")
        self.steps.setFixedHeight(200)
        self.steps.currentRowChanged.connect(self._go_to)
        self.earlier = narrow_choice("Earlier chains")
        self.earlier.setPlaceholderText("Earlier chains")
        self.earlier.activated.connect(lambda at: self.take_up("Recall Chain", self.chains[at + 1]))
        self.history = Panel(
            "History",
            "Each edit builds on the one before, and shows what the model then gives. Choose a "
            "step to see it, or to go on from it. A new original starts a new chain; the earlier "
            "ones are kept, and saved with the project.",
            self.steps,
            self.earlier,
        )
        self.share, self._applied = Slider(), label(look="muted", wrap=False)
        self.share.setRange(0, 100)
        self.share.setValue(100)
        self.share.setSingleStep(5)
        self.share.setAccessibleName("How much of the edit is applied")
        self.share.setFixedWidth(150)
        self.share.valueChanged.connect(self.redraw)
        self.share_control: QWidget = box(row(self._applied, self.share))
        screen_only(self.share)

    @property
    def chains(self) -> Sequence[Chain]:
        """The current chain, and then the earlier ones."""
        raise NotImplementedError

    def take_up(self, text: str, chain: Chain, keep: bool = True) -> None:
        """Commit another chain. With `keep`, the present one joins the earlier ones."""
        raise NotImplementedError

    @property
    def chain(self) -> Chain:
        return self.chains[0]

    def clear_edits(self) -> None:
        self.take_up("Clear Edits", self.chain._replace(steps=()), keep=False)

    def start_over(self, text: str, step: ChainStep) -> None:
        self.take_up(text, self.chain.then(step, 0))

    def extend(self, text: str, step: ChainStep) -> None:
        if step.pin or step.words != self.chain.sequences[self.step]:
            branches = self.step < len(self.chain.steps)  # which must not lose the later steps
            self.take_up(text, self.chain.then(step, self.step), keep=branches)

    def follow_chain(self) -> None:
        """Call this first in `draw`. A chain that has changed is shown whole, at its end."""
        chain, *earlier = self.chains
        if self._followed is None or chain[:2] != self._followed[:2]:
            self.step = len(chain.steps)
            self.share.blockSignals(True)
            self.share.setValue(100)
            self.share.blockSignals(False)
        self._followed = chain
        self._applied.setText(f"Apply {self.share.value():>3}%".replace("  ", " \u2007"))
        self.earlier.clear()
        self.earlier.addItems([" → ".join(map(" ".join, it.edit)) for it in earlier])
        self.earlier.setVisible(bool(earlier))

    def show_history(self, lines: Sequence[str], works: Sequence[bool | None]) -> None:
        self.steps.show_lines(lines, self.step)
        for number, outcome in enumerate(works):
            self.steps.item(number).setIcon(icon(*MARKS[outcome]))
        self.steps.doItemsLayout()
        self.steps.scrollToItem(self.steps.currentItem())

    def _go_to(self, step: int) -> None:
        self.step = min(max(step, 0), len(self.chain.steps))  # the list may be of an undone chain
        self.redraw()
