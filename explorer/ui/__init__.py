"""The window. Importing this package, or a workspace's `register`, loads no Qt."""
