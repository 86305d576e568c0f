"""Elementwise formulas. Each folder here becomes one module per target."""
