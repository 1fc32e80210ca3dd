"""Images of known factors: where they come from, and how they are read."""
