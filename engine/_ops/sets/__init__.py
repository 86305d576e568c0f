"""Distinct values, membership and the operations on sets. docs/reference/sets.md describes them."""
