from PySide6.QtCore import Qt

from explorer.ui.widgets.tables import Listing


def test_a_line_is_chosen_once_by_enter_or_a_click(qtbot):
    qtbot.addWidget(listing := Listing("Words"))
    listing.show_lines(["a", "b"], current=1)
    listing.show()
    chosen = []
    listing.chosen.connect(chosen.append)
    qtbot.keyClick(listing, Qt.Key.Key_Return)
    at = listing.visualItemRect(listing.item(0)).center()
    qtbot.mouseClick(listing.viewport(), Qt.MouseButton.LeftButton, pos=at)
    listing.itemActivated.emit(listing.item(0))  # as where a single click activates
    assert chosen == [1, 0]
