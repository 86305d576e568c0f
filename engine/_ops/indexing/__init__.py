"""Ops that move data by index or by mask. docs/internals/sorting-kernels.md has the methods."""
