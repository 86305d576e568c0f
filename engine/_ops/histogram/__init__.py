"""Ops that count values in bins. docs/reference/order.md describes them."""
