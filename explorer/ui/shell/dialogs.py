"""The few questions that the window has to ask."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from explorer import __version__
from explorer.core.project import SUFFIX
from explorer.core.registry import FileFormat

Button = QMessageBox.StandardButton


def file_to_open(
    parent: QWidget, folder: Path, formats: Sequence[FileFormat], *, projects: bool
) -> Path | None:
    kinds = {"Projects": (SUFFIX,)} if projects else {}
    filters = {**kinds, **{entry.name: entry.suffixes for entry in formats}}
    every = dict.fromkeys(suffix for suffixes in filters.values() for suffix in suffixes)
    listed = [
        f"{name} ({' '.join(f'*{suffix}' for suffix in suffixes)})"
        for name, suffixes in {"Known files": every, **filters, "All files": ("",)}.items()
    ]
    name, _ = QFileDialog.getOpenFileName(parent, "Open", str(folder), ";;".join(listed))
    return Path(name) if name else None


def project_to_save(parent: QWidget, suggestion: Path) -> Path | None:
    dialog = QFileDialog(parent, "Save Project", str(suggestion), f"Projects (*{SUFFIX})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(SUFFIX)  # added before the dialog asks about overwriting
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
