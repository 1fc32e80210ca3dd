"""Scenes: an object, the moves that act on it, and the permutations that they come to."""
