"""Autosave. Unsaved work is kept in a slot of the data folder, which its window holds locked.

A slot whose lock is free was left by a window that did not close properly.
"""

import contextlib
import json
import secrets
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from explorer.core.atomic import write_text
from explorer.core.errors import ExplorerError, InputError, explain
from explorer.core.folders import data_folder
from explorer.core.project import SUFFIX, Packed, write_packed
from explorer.core.text import read_json
from explorer.ui.shell.snapshot import Origin, Snapshot, listed

_SOONEST = 2.0  # seconds after a change
_REST = 20  # times the last autosave's duration, so that a huge project is not always being written


def _folder() -> Path:
    return data_folder() / "recovery"


class Slot:
    def __init__(self, file: Path | None = None) -> None:
        self.file = file or _folder() / f"{secrets.token_hex(8)}{SUFFIX}"
        self._note = self.file.with_suffix(".json")
        self._lock = QLockFile(str(self.file.with_suffix(".lock")))
        # The system keeps a living window's lock from being broken. Going by the owner's host and
        # process id alone would hide the work for ever once these change, as in a container.
        self._lock.setStaleLockTime(1)

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    @property
    def origin(self) -> Origin:
        with contextlib.suppress(InputError):
            match read_json(self._note):
                case {"path": str(path), "stamp": str(stamp), "lossy": bool(lossy)}:
                    return Origin(Path(path), stamp, lossy)
        return Origin()

    @property
    def when(self) -> datetime:
        return datetime.fromtimestamp(self.file.stat().st_mtime)

    def write(self, origin: Origin, parts: Mapping[str, Packed]) -> None:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.claim()
        path = origin.path and str(origin.path.absolute())
        write_text(self._note, json.dumps({**vars(origin), "path": path}))
        write_packed(self.file, parts)

    def clear(self) -> None:
        for file in (self.file, self._note):
            with contextlib.suppress(OSError):
                file.unlink()
        self.release()


def abandoned() -> list[Slot]:
    """The latest first."""
    found = []
    for slot in map(Slot, _folder().glob(f"*{SUFFIX}")):
        if slot.claim():
            with contextlib.suppress(OSError):
                found.append((slot.when, slot))
            slot.release()
    return [slot for _, slot in sorted(found, key=lambda pair: pair[0], reverse=True)]


class Autosave(QObject):
    """Writes on a thread of its own, in order, so that a save's `clear` has the last word."""

    failed = Signal(str)

    def __init__(self, parent: QObject, work: Callable[[], Snapshot]) -> None:
        super().__init__(parent)
        self._work = work
        self._slot = Slot()
        self._thread = ThreadPoolExecutor(1, "autosave")
        self._writing: Future[None] | None = None
        self._seconds = 0.0
        self._sound = True
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._when_due)

    def soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start(round(1000 * max(_SOONEST, _REST * self._seconds)))

    def _when_due(self) -> None:
        if self._writing and not self._writing.done():
            self.soon()
        else:
            self.now()

    def now(self) -> None:
        self._timer.stop()
        started = time.monotonic()
        self._writing = self._thread.submit(self._write, self._slot, self._work(), started)

    def _write(self, slot: Slot, work: Snapshot, started: float) -> None:
        try:
            parts, faults = work.packed()
            slot.write(work.origin, parts)
            if faults:
                raise ExplorerError(f"It lacks the changes to {listed(faults)}.")
        except Exception as error:
            if self._sound:  # once, not after every edit
                self.failed.emit(f"Autosave failed, so save your work yourself. {explain(error)}")
            self._sound = False
        else:
            self._sound = True
        self._seconds = time.monotonic() - started

    def clear(self) -> None:
        self._timer.stop()
        if self._writing:
            self._thread.submit(self._slot.clear)
            self._writing, self._seconds = None, 0.0

    def adopt(self, slot: Slot) -> None:
        """Go on in a recovered slot, which thus stays until its work is saved or discarded."""
        self.clear()
        self._slot, self._writing = slot, self._thread.submit(lambda: None)

    def close(self) -> None:
        self._timer.stop()
        self._thread.shutdown()
        self._slot.release()
