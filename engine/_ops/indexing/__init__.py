"""Ops that move data by index or by mask. docs/order.md describes them."""
