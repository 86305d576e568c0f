"""Sorting, selecting, searching, counting and moving data. docs/order.md describes them."""

UNPLANNED = True
