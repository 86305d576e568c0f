"""Ops that move data by index or by mask. docs/reference/order.md describes them."""
