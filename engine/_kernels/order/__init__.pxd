"""What the `order_*.pyx` kernels share: `_rows` feeds them rows, `_keys` makes every real dtype int64, and `_ranks`
sorts and selects among those keys."""
