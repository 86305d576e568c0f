"""Ops that count values in bins. docs/order.md describes them."""
