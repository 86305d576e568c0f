"""Ops that join arrays or copy their parts. docs/reference/order.md describes them."""
