"""The gamma function and its relatives, and sinc, which reflects them. docs/reference/accuracy.md has their errors."""
