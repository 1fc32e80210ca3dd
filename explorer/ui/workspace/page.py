"""One view of a workspace's document."""

from collections.abc import Sequence
from operator import attrgetter
from typing import ClassVar, Generic, TypeVar

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QLayout, QWidget

from explorer.core.errors import InputError
from explorer.core.text import as_sentence
from explorer.ui.widgets.controls import box, column
from explorer.ui.widgets.report import Part
from explorer.ui.widgets.result_area import ResultArea
from explorer.ui.workspace.context import Context, NoResult
from explorer.ui.workspace.results import same

D = TypeVar("D")

# For so many milliseconds an old result stays while its successor is computed, so that a quick
# job does not make the view flicker. A job that is listed is known to be slow.
_GRACE, _GRACE_IF_LISTED = 800, 150


class Page(QObject, Generic[D]):
    """Build the widgets in `__init__`, hand them to `arrange`, and fill them in `draw`."""

    reads: ClassVar[Sequence[str]] = ()
    """The fields of the document that it depends on. If none is named, it depends on all."""
    needs: Sequence[str] | None = None
    """The workspace's input panels that are open beside it. The others fold; None opens all."""

    def __init__(self, context: Context[D]) -> None:
        super().__init__(context)
        self.context = context
        self.area = ResultArea()
        self.in_view = False
        self._drawn_from: object = None
        self._missing: NoResult | None = NoResult("")
        self._grace = QTimer(self, singleShot=True)
        self._grace.timeout.connect(self._show_state)

    def arrange(
        self,
        picture: QWidget | QLayout | None,
        *,
        inputs: Sequence[QWidget] = (),
        findings: Sequence[QWidget] = (),
        controls: Sequence[QWidget] = (),
        timeline: QWidget | None = None,
    ) -> None:
        """Put `inputs` on the left, `findings` and then `controls` on the right, and time below.

        While there is no result, the findings and the timeline are hidden, and a sentence takes
        the place of the picture. To keep a part of the picture in view even then, put the rest
        of it into `self.area.holding(...)`. A page with no picture draws on its workspace's.
        """
        self.findings = box(column(*findings, spacing=14))
        self.picture = box(picture) if isinstance(picture, QLayout) else picture
        first: QWidget = self.findings
        if self.picture is None:
            first = self.area.holding(self.findings)
        elif not self.picture.isAncestorOf(self.area):
            self.picture = self.area.holding(self.picture)
        self.left = box(column(*inputs, spacing=14)) if inputs else None
        self.right = box(column(first, *controls, spacing=14))
        self.timeline, self.below = timeline, timeline and box(column(timeline))
        self._has_findings = bool(findings)

    @property
    def document(self) -> D:
        return self.context.document

    # Override these

    def draw(self) -> None:
        """Show the document. Get results from `context.ask`, and raise `NoResult` to say why not.

        It is called again whenever the document or a result changes, so it should be quick.
        """
        raise NotImplementedError

    def clear(self) -> None:
        """Empty whatever shows a result outside `area` and the findings, as there is none."""

    def leave(self) -> None:
        """Take this page's marks off whatever it shares with the others."""

    def parts(self) -> Sequence[Part]:
        """Return its parts of the report. It is asked only while its result is current."""
        return [it for it in (self.findings, self.picture, self.left) if it]

    # The state

    def _inputs(self) -> object:
        return attrgetter(*self.reads)(self.document) if self.reads else self.document

    @property
    def is_drawn(self) -> bool:
        """Whether it was last drawn from the document as it is now."""
        return self._drawn_from is not None and same(self._drawn_from, (self._inputs(),))

    @property
    def is_current(self) -> bool:
        """Whether it shows a result, and that of the document as it is now."""
        return self._missing is None and self.is_drawn

    @property
    def is_stale(self) -> bool:
        """Whether it still shows the result of other inputs."""
        return self.area.revealed and not self.is_current

    def redraw(self) -> None:
        """Draw it again. Connect the page's own controls to this."""
        awaited = self._missing and self._missing.awaited
        self._drawn_from, self._missing = (self._inputs(),), NoResult("This view failed to draw.")
        try:
            with self.context.drawing():
                self.draw()
            self._missing = None
        except NoResult as missing:
            self._missing = missing.with_traceback(None)
        except InputError as error:
            self._missing = NoResult(as_sentence(str(error)))
        finally:
            coming = self._missing and self._missing.awaited
            if not (coming and self.area.revealed and self.area.isVisible()):
                self._show_state()
            elif coming is not awaited:
                self._grace.start(_GRACE_IF_LISTED if coming.listed else _GRACE)

    def _redraw_in_view(self) -> None:
        """Connect a signal that comes from outside the workspace to this, and not to `redraw`."""
        if self.in_view:
            self.redraw()

    def _show_state(self) -> None:
        self._grace.stop()
        with self.context.drawing():
            if missing := self._missing:
                self.area.say(missing.message, missing.action, missing.act)
                self.clear()
            else:
                self.area.reveal()
            if self.picture:
                self.findings.setVisible(self._has_findings and not missing)
            if self.below:
                self.below.setVisible(self.in_view and not missing)
