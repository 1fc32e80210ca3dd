"""The few questions that the window has to ask."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from explorer import __version__

Button = QMessageBox.StandardButton
Kinds = Mapping[str, Sequence[str]]
"""Suffixes by the name of the kind of file."""


def _filters(kinds: Kinds) -> list[str]:
    return [f"{name} ({' '.join(f'*{each}' for each in its)})" for name, its in kinds.items()]


def file_to_open(parent: QWidget, folder: Path, kinds: Kinds) -> Path | None:
    every = list(dict.fromkeys(suffix for suffixes in kinds.values() for suffix in suffixes))
    filters = _filters({"Known files": every, **kinds, "All files": [""]})
    name, _ = QFileDialog.getOpenFileName(parent, "Open", str(folder), ";;".join(filters))
    return Path(name) if name else None


def file_to_save(parent: QWidget, suggestion: Path, kinds: Kinds) -> Path | None:
    dialog = QFileDialog(parent, "Save", str(suggestion))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    suffixes = dict(zip(_filters(kinds), (its[0] for its in kinds.values()), strict=True))
    dialog.setNameFilters(list(suffixes))
    # As a default, the suffix is added before the dialog asks about overwriting.
    dialog.setDefaultSuffix(next(iter(suffixes.values())))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return chosen


def ask_to_save(parent: QWidget, name: str) -> Button:
    """Save, Discard or Cancel."""
    question = QMessageBox(parent)
    question.setWindowTitle("Unsaved Changes")
    question.setTextFormat(Qt.TextFormat.PlainText)
    question.setText(f"Save the changes to {name}?")
    question.setInformativeText("They are lost otherwise.")
    question.setStandardButtons(Button.Save | Button.Discard | Button.Cancel)
    question.setDefaultButton(Button.Save)
    answer = Button(question.exec())
    question.deleteLater()
    return answer


def about(parent: QWidget) -> None:
    QMessageBox.about(
        parent,
        "About",
        f"Compositionality Explorer {__version__}\n\n"
        "A workbench for asking whether a model is compositional.",
    )
