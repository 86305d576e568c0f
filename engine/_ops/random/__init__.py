"""Random draws."""

UNPLANNED = True
