"""The few widgets and types offered to workspace plugins."""

from explorer.core.project import Section
from explorer.core.runner import Lane
from explorer.ui.widgets.colours import colours
from explorer.ui.widgets.exports import as_picture, as_table
from explorer.ui.widgets.history import History
from explorer.ui.widgets.panels import Panel, Verdict
from explorer.ui.widgets.workspace import Host, Workspace

__all__ = [
    "History",
    "Host",
    "Lane",
    "Panel",
    "Section",
    "Verdict",
    "Workspace",
    "as_picture",
    "as_table",
    "colours",
]
