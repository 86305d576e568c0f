"""The error functions, the normal and logistic distributions, and entropy. docs/accuracy.md has their errors."""
