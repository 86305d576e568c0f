"""Development commands: `python -m tools.fit` and `python -m tools.accuracy`."""
