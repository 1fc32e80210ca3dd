"""What every subject builds on: errors, jobs, the registry, and files."""
