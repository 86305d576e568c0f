"""Ops that count values in bins. docs/internals/sorting-kernels.md has the methods."""
