"""The panels about the models: how to train them, and how good they are."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout

from explorer.core.errors import InputError
from explorer.roles.models import Pair
from explorer.training.settings import TrainingSettings
from explorer.ui.widgets.controls import button, label, tip
from explorer.ui.widgets.form import SettingsForm
from explorer.ui.widgets.notice import Notice
from explorer.ui.widgets.panels import Panel

S = TypeVar("S", bound=TrainingSettings)

_MODES = {
    "continuous": "With ROLE's soft attention over the roles.",
    "snapped": "With each word's likeliest role. Surgery uses this.",
    "discrete": "With those roles, and the vectors fitted afresh.",
}


class TrainingPanel(Panel, Generic[S]):
    """A form, whose rarer fields are folded away, and the button that starts the run."""

    changed = Signal(TrainingSettings)

    def __init__(
        self,
        title: str,
        help_text: str,
        settings: S,
        usual: Sequence[str],
        action: str,
        start: Callable[[], object],
    ) -> None:
        rare = [name for name in type(settings).model_fields if name not in usual]
        self.forms = SettingsForm(settings, usual), SettingsForm(settings, rare)
        self.refusal = Notice()
        self.more = button("More settings", self._unfold)
        self.more.setFlat(True)
        self.start_button = button(action, start, icon="play")
        super().__init__(title, help_text, *self.forms, self.more, self.refusal, self.start_button)
        self._shown = settings
        self.forms[1].hide()
        for form in self.forms:
            form.edited.connect(self.accept)
        self._usual = usual

    def show_settings(self, settings: S) -> None:
        """What is half typed stays, unless the settings themselves have changed."""
        if settings != self._shown:
            self._shown = settings
            self.refusal.hide()
            for form in self.forms:
                form.set_value(settings)

    def accept(self) -> bool:
        """Announce what the forms hold, or say what is wrong with it."""
        try:
            usual, rare = (form.value() for form in self.forms)
        except InputError as error:
            self.refusal.report(error)
            return False
        self.refusal.hide()
        settings = rare.but(usual.model_dump(include=set(self._usual)))
        if settings != self._shown:
            self.changed.emit(settings)
        return True

    def _unfold(self) -> None:
        folded = self.forms[1].isHidden()
        self.forms[1].setVisible(folded)
        self.more.setText("Fewer settings" if folded else "More settings")


class ScoresPanel(Panel):
    def __init__(self) -> None:
        table = QGridLayout()
        table.setVerticalSpacing(3)
        table.setColumnStretch(0, 1)
        table.setHorizontalSpacing(14)
        super().__init__(
            "Held-out scores",
            "Accuracy is how often the whole output is right, on commands kept out of training. "
            "For ROLE, the decoder gets the sum of the bindings in place of the real encoding. "
            "R² is the share of the encodings' variance that this sum explains.",
            table,
        )
        right = Qt.AlignmentFlag.AlignRight
        table.addWidget(label("Accuracy", "muted", wrap=False), 0, 1, right)
        table.addWidget(label("R²", "muted", wrap=False), 0, 2, right)
        self.figures = {}
        for line, name in enumerate(("network", *_MODES), 1):
            title = label(f"ROLE, {name}" if name in _MODES else "Network", wrap=False)
            title.setToolTip(tip(_MODES.get(name, "With its own encodings.")))
            table.addWidget(title, line, 0)
            self.figures[name] = label(look="strong", wrap=False), label(wrap=False)
            for place, figure in enumerate(self.figures[name], 1):
                table.addWidget(figure, line, place, right)

    def show_pair(self, pair: Pair) -> None:
        self.figures["network"][0].setText(f"{pair.network.record.accuracy:.2%}")
        scores = dict(pair.roles.record.scores) if pair.roles else {}
        for mode in _MODES:
            accuracy, r2 = self.figures[mode]
            matched = scores[mode].substitution_accuracy if scores else None
            accuracy.setText("–" if matched is None else f"{matched:.2%}")
            r2.setText(f"{scores[mode].r2:.3f}" if scores else "–")
