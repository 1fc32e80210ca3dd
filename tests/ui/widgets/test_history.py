from PySide6.QtGui import QUndoStack

from explorer.ui.widgets.history import History


def test_a_redraw_may_commit_after_an_edit_but_not_after_undo_or_redo(qapp):
    """As a field does when it loses the focus."""
    stack, pending, drawn = QUndoStack(), [], []

    def redraw():
        drawn.append(history.value)
        if pending:
            history.commit("Type", pending.pop())

    history = History(stack, "", redraw)
    for value in "abcd":
        history.commit("Edit", value)
    for index, value in ((0, ""), (3, "c")):
        pending.append("stale")
        stack.setIndex(index)
        assert (stack.index(), stack.count(), history.value) == (index, 4, value)
    pending.append("typed")
    history.commit("Edit", "e")
    stack.undo()
    assert drawn == [*"abcd", "", "c", "e", "typed", "e"]
