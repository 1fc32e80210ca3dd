"""A tensor product representation, one binding at a time."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QComboBox

from explorer.core.runner import Lane
from explorer.core.text import counted
from explorer.roles.chain import Chain
from explorer.roles.construction import Construction, construct
from explorer.roles.document import RolesDocument
from explorer.roles.schemes import compare
from explorer.roles.schemes.choice import LEARNED, scheme_names
from explorer.roles.statements import about_unbinding
from explorer.roles.task import Tokens
from explorer.roles.vocabulary import Vectors
from explorer.ui.roles.chips import ChipRow
from explorer.ui.roles.command import SequenceView
from explorer.ui.roles.drawing import GUTTER
from explorer.ui.roles.training import Training
from explorer.ui.widgets.colours import colours
from explorer.ui.widgets.controls import LEFT, Slider, column, label, resized, row, set_items
from explorer.ui.widgets.exports import as_picture
from explorer.ui.widgets.painted import Bar, Bars, Painted, paint_heat
from explorer.ui.widgets.panels import Panel, Verdict
from explorer.ui.widgets.report import Part
from explorer.ui.workspace.context import Context
from explorer.ui.workspace.page import Page

_STRIP, _TITLE = 16, 24


class Stages(Painted):
    """The four stages, top to bottom: bind, add, project, unbind."""

    def __init__(self) -> None:
        super().__init__("The stages of a tensor product representation", 260)
        self.built: Construction | None = None
        self.position = 0

    def draw(self, painter: QPainter) -> None:
        if (built := self.built) is None:
            return
        at, count, binding = self.position, self.position + 1, built.bindings[self.position]
        fillers, roles = built.vectors
        tall = max(20, (self.height() - 4 * _TITLE - 5 * (_STRIP + 4) - 40) / 2)
        wide, inset = self.width() - GUTTER - 1, _STRIP + 5
        peak = float(abs(built.total(len(built.bindings))).max())
        self._top = 0.0

        def title(text: str) -> None:
            painter.setFont(resized(self.font(), 0.92, bold=True))
            painter.setPen(colours().muted)
            painter.drawText(QRectF(0, self._top, self.width(), _TITLE), LEFT, text)
            self._top += _TITLE

        def block(
            name: str, values: Vectors, height: float, peak: float = 0, inset: int = 0
        ) -> None:
            painter.setFont(resized(self.font(), 0.9))
            painter.setPen(colours().text)
            name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, GUTTER - 4)
            painter.drawText(QRectF(0, self._top, GUTTER, height), LEFT, name)
            paint_heat(
                painter, QRectF(GUTTER + inset, self._top, wide - inset, height), values, peak
            )
            self._top += height + 4

        title("1  Bind: the filler's vector (down) times the role's (across), each entry by each")
        block(f"role {binding.role_name}", roles[at], _STRIP, inset=inset)
        paint_heat(painter, QRectF(GUTTER, self._top, _STRIP, tall), fillers[at][:, None])
        block(binding.filler, built.product(at), tall, inset=inset)
        self._top += 10
        title(f"2  Add: the sum of {count} of {counted(len(built.bindings), 'such product')}")
        block("Sum", built.total(count), tall, peak, inset)
        self._top += 10
        title(f"3  Project: it misses the real encoding by {built.miss(count):.0%} of its length")
        reach = float(abs(built.real).max())
        block("Projected", built.projected(count), _STRIP, reach)
        block("Real", built.real, _STRIP, reach)
        self._top += 10
        title(f"4  Unbind: the whole sum times the dual of role {binding.role_name}")
        reach = float(abs(fillers[at]).max())
        block("Unbound", built.unbind(at).vector, _STRIP, reach)
        block(binding.filler, fillers[at], _STRIP, reach)


class ConstructionPage(Page[RolesDocument]):
    reads = ("pair", "chain", "schemes", "fit_settings")
    needs = ("model",)

    def __init__(self, context: Context[RolesDocument], training: Training) -> None:
        super().__init__(context)
        self.training = training
        self._chain: Chain | None = None
        self._words: Tokens = ()
        self.sequence = SequenceView("Sequence", "The sequence to build.", encoded=True)
        self.sequence.typed.connect(self._build)
        self.chips = ChipRow("added", tall=True, hint="Click to see it bound and unbound.")
        as_picture(self.chips, "Bindings", self.chips.rows)
        self.sequence.grid.addWidget(self.chips, 2, 1)
        self.slider = Slider()
        self.slider.setPageStep(1)
        self.slider.setAccessibleName("Bindings added")
        self.slider.valueChanged.connect(self._show_step)
        self.chips.clicked.connect(self.slider.setValue)
        self.stages = Stages()
        step = label("Step", "muted", wrap=False)
        step.setFixedWidth(GUTTER)
        area = self.area.holding(column(row(step, self.slider, spacing=0), self.stages))
        whole = column(self.sequence, area, margin=12)
        whole.setStretch(1, 1)

        self.verdict = Verdict()
        self.verdict.clicked.connect(self.slider.setFocus)
        self.nearest = Bars("The fillers nearest to the unbound vector")
        self.nearest.setFixedHeight(90)
        self.scheme = QComboBox()
        self.scheme.setAccessibleName("Role scheme")
        self.scheme.activated.connect(self.redraw)
        nearest = Panel(
            "Nearest fillers",
            "A role's dual vector is orthogonal to the sequence's other roles, so multiplying the "
            "sum by it leaves that role's filler. These are the fillers closest to it, by cosine.",
            self.nearest,
        )
        scheme = Panel(
            "Scheme",
            "ROLE has its own vectors. For any other scheme, a factorised encoder is trained "
            "first, with the settings under Compare. Blue is above zero, and orange below.",
            self.scheme,
        )
        self.arrange(whole, inputs=[scheme], findings=[self.verdict, nearest])

    def draw(self) -> None:
        document = self.document
        names, chosen = scheme_names(document.pair, document.schemes), self.scheme.currentText()
        set_items(self.scheme, names)
        self.scheme.setCurrentText(chosen if chosen in names else LEARNED)
        studied, name, own = document.pair, self.scheme.currentText(), document.schemes
        known = set(self._words) <= set(studied.network.task.words) and studied.network.knows(
            self._words
        )
        if document.chain is not self._chain or not known:
            self._chain, self._words = document.chain, document.chain.original
        self.sequence.show_words(studied, self._words)
        factors = None
        if name == LEARNED:
            self.training.require_roles()
        else:
            plain = {"encoder": "factorised", "withheld_pairs": False, "standardise": False}
            settings = document.fit_settings.but(plain)
            arguments, title = (studied, name, own, settings), f"Fitting {name}"
            fit = self.context.ask("fit", compare.fit, *arguments, title=title, lane=Lane.TRAINING)
            factors = fit.factors
        given = studied, self._words, name, own
        inputs = *given, document.fit_settings
        self._show(self.context.ask("construction", construct, *given, factors, inputs=inputs))
        self.chips.show()

    def clear(self) -> None:
        self.chips.hide()

    def parts(self) -> list[Part]:
        scheme = {"Scheme": self.scheme.currentText()}
        return [scheme, self.verdict, self.chips, self.stages, self.nearest]

    def _build(self, words: Tokens) -> None:
        self._words = words
        self.redraw()

    def _show(self, built: Construction) -> None:
        self.stages.built = None
        self.slider.setRange(0, len(built.bindings) - 1)
        self.stages.built = built
        self.chips.show_bindings(built.bindings, ())
        self._show_step()

    def _show_step(self) -> None:
        if (built := self.stages.built) is not None:
            self.stages.position = position = self.slider.value()
            self.stages.update()
            self.chips.light([position])
            self.verdict.state(about_unbinding(built, position))
            nearest = built.unbind(position).nearest
            self.nearest.show_bars([Bar(word, it, f"{it:.3f}") for word, it in nearest])
