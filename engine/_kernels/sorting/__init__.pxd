"""The sorting kernels are in `_sort`, `_select`, `_ties`, `_quantiles`, `_search` and `_interpolate`.

`_rows` feeds them rows, `_keys` turns every real dtype into int64 keys, and `_ranks` sorts and selects among the keys.
"""
