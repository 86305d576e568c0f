"""The kernels of the order family are in `_sort`, `_select`, `_quantiles`, `_lookup` and `_moves`.

`_rows` feeds them rows, `_keys` makes every real dtype int64, and `_ranks` sorts and selects among those keys.
`_codes` has what they share with their callers.
"""
