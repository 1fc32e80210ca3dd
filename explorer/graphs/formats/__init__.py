"""Graph files. Each module has `read(path) -> Drawing`, and most `write(drawing, path)`."""
