"""Formulas of a few instructions: arithmetic, comparisons, bits, and the parts of a float."""
