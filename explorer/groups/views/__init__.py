"""What the Groups workspace draws, worked out without Qt."""
