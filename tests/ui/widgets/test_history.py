from PySide6.QtGui import QUndoStack

from explorer.ui.widgets.history import History


def test_a_redraw_may_commit_while_steps_are_redone(qapp):
    """As a field does when it loses the focus. From within a step, that crashed."""
    stack, pending, drawn = QUndoStack(), [], []

    def redraw():
        drawn.append(history.value)
        if pending:
            history.commit("Type", pending.pop())

    history = History(stack, "", redraw)
    for value in "abcd":
        history.commit("Edit", value)
    stack.setIndex(0)
    pending.append("typed")
    stack.setIndex(3)
    assert (stack.index(), stack.count(), history.value) == (4, 4, "typed")
    stack.undo()
    assert drawn == [*"abcd", "", "c", "typed", "c"]
