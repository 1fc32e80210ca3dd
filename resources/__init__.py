"""Icons and trained models that ship with the application."""
