"""The elementary functions of real numbers. docs/reference/accuracy.md has their measured errors."""
