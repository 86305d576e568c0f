"""Ops that join arrays or copy their parts. docs/order.md describes them."""
