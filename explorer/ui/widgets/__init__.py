"""Widgets that the shell and the workspaces share."""
