"""The error functions, the normal and logistic distributions, and entropy.

docs/reference/accuracy.md has their errors."""
