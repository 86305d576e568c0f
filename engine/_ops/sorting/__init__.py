"""Sorts, partitions, order statistics and searches. docs/reference/order.md describes them."""
