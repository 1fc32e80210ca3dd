"""What is remembered between runs."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from explorer.core.folders import settings_folder

_MOST_RECENT = 8


class Preferences:
    def __init__(self, file: Path | None = None) -> None:
        file = file or settings_folder() / "settings.ini"
        self._store = QSettings(str(file), QSettings.Format.IniFormat)

    @property
    def theme(self) -> str:
        return str(self._store.value("theme", "system"))

    @theme.setter
    def theme(self, name: str) -> None:
        self._store.setValue("theme", name)
        self._store.sync()

    @property
    def recent(self) -> list[Path]:
        """Files opened or saved, the latest first."""
        return [Path(line) for line in str(self._store.value("recent", "")).split("\n") if line]

    def remember(self, path: Path) -> None:
        latest = dict.fromkeys([path.resolve(), *self.recent])
        self._store.setValue("recent", "\n".join(map(str, list(latest)[:_MOST_RECENT])))
        self._store.sync()

    @property
    def folder(self) -> Path:
        """Where a file dialog should start."""
        return next((path.parent for path in self.recent), Path.cwd())

    def layout(self, part: str) -> QByteArray:
        state = self._store.value(f"layout/{part}")
        return state if isinstance(state, QByteArray) else QByteArray()

    def keep_layout(self, part: str, state: QByteArray) -> None:
        self._store.setValue(f"layout/{part}", state)

    def forget_layout(self) -> None:
        self._store.remove("layout")

    def flush(self) -> None:
        self._store.sync()
