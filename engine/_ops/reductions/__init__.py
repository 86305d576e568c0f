"""Reductions and scans. `items.py` holds what they share; the other files are families of ops."""
