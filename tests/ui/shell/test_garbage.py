import gc
import weakref

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from explorer.ui.shell import garbage


def test_a_closed_project_is_freed_although_it_was_frozen(qapp, window, press, settle):
    collector = qapp.findChild(garbage.Collector)
    groups = window.show_page("groups")
    settle()
    collector.collect()
    gc.freeze()
    history = weakref.ref(groups.history)
    del groups
    press("Ctrl+N")
    settle()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    for _ in range(garbage._SHORTEST_REST + 1):
        collector.collect()
    assert history() is None
