"""Sorts, partitions, order statistics and searches. docs/internals/sorting-kernels.md has the methods."""
