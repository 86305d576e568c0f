"""The call paths, from Python's arguments to a running kernel."""
