"""Sorts, partitions, order statistics and searches. docs/order.md describes them."""
