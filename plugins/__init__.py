"""Bundled plugins: each module here has a `register(registry)`."""
