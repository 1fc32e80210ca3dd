"""Device choice and the one training loop."""
