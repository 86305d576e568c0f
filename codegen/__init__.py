"""Turns ops.yaml into the sources that the build compiles.

dtypes.py    the dtype groups and presets that entries name
schema.py    reads and validates the entries
loops.py     expands an entry's loops to one per dtype, and finds their formulas
emit.py      renders the templates
"""
