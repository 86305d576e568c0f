"""The elementary functions of real numbers. docs/accuracy.md has their measured errors."""
