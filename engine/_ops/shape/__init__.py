"""Ops that join arrays or copy their parts. docs/internals/sorting-kernels.md has the methods."""
