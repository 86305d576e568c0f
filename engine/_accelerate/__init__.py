"""Hooks into NumPy, and `Tensor`."""
