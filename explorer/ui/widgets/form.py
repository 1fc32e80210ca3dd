"""The form of a settings class."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QLineEdit,
    QSizePolicy,
    QSpinBox,
    QWidget,
)

from explorer.core.settings import Option, Settings
from explorer.ui.widgets.controls import label, leave_undo_to_window, tip

S = TypeVar("S", bound=Settings)

_WIDEST_INTEGER = 2**31 - 1


class _Field(NamedTuple):
    editor: QWidget
    get: Callable[[], Any]
    put: Callable[[Any], object]


class SettingsForm(QWidget, Generic[S]):
    """One row for each field, or for those in `only`. `edited` fires for the user's changes."""

    edited = Signal()

    def __init__(self, settings: S, only: Sequence[str] = ()) -> None:
        super().__init__()
        self._settings = settings
        self._fields: dict[str, _Field] = {}
        layout = QFormLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setVerticalSpacing(5)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        options = {option.name: option for option in settings.options()}
        for option in (options[name] for name in only or options):
            field = self._fields[option.name] = self._field(option)
            field.editor.setToolTip(tip(option.help))
            field.editor.setMinimumWidth(60)
            leave_undo_to_window(field.editor)
            if option.kind is bool:
                layout.addRow(field.editor)
            else:
                title = label(option.title, wrap=False)
                title.setBuddy(field.editor)
                title.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
                layout.addRow(title, field.editor)
        self.set_value(settings)

    def editor(self, name: str) -> QWidget:
        return self._fields[name].editor

    def value(self) -> S:
        """The settings as entered. Raises `InputError`, naming the field, if they are invalid."""
        return self._settings.but({name: field.get() for name, field in self._fields.items()})

    def entries(self) -> dict[str, Any]:
        """What each row holds, by its title."""
        shown = (option for option in self._settings.options() if option.name in self._fields)
        return {option.title: self._fields[option.name].get() for option in shown}

    def set_value(self, settings: S) -> None:
        self._settings = settings
        for name, field in self._fields.items():
            field.editor.blockSignals(True)
            field.put(getattr(settings, name))
            field.editor.blockSignals(False)

    def _field(self, option: Option) -> _Field:
        if option.choices:
            choice = QComboBox()
            choice.addItems(option.choices)
            choice.currentIndexChanged.connect(self.edited)
            return _Field(choice, choice.currentText, choice.setCurrentText)
        if option.kind is bool:
            switch = QCheckBox(option.title)
            switch.toggled.connect(self.edited)
            return _Field(switch, switch.isChecked, switch.setChecked)
        if option.kind is int:
            number = QSpinBox()
            least = -_WIDEST_INTEGER if option.least is None else option.least
            most = _WIDEST_INTEGER if option.most is None else min(option.most, _WIDEST_INTEGER)
            number.setRange(int(least), int(most))
            number.setKeyboardTracking(False)
            number.valueChanged.connect(self.edited)
            return _Field(number, number.value, number.setValue)
        line = QLineEdit()  # for floats too: a spin box cannot take 1e-4
        line.editingFinished.connect(self.edited)
        whole = ".0" if option.kind is float else ""
        return _Field(line, line.text, lambda value: line.setText(str(value).removesuffix(whole)))
