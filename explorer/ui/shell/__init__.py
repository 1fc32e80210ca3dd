"""What surrounds the workspaces: main window, start page, jobs dock and theme."""
