"""The pages of the Graphs workspace. The first four draw on one shared canvas."""
