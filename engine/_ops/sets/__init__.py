"""Distinct values, membership and the operations on sets. docs/internals/sorting-kernels.md has the methods."""
