"""The gamma function and its relatives, and sinc, which reflects them. docs/accuracy.md has their errors."""
