"""These take lists, change shapes or depend on values, so tests/test_order_*.py have them in place of records."""

TESTED_APART = {
    "sort", "argsort", "aten.sort", "msort", "partition", "argpartition", "topk", "kthvalue", "mode", "aten.median",
    "aten.nanmedian", "median", "nanmedian", "quantile", "nanquantile", "percentile", "nanpercentile", "aten.quantile",
    "aten.nanquantile", "searchsorted", "aten.searchsorted", "bucketize", "digitize", "bincount", "histogram", "histc",
    "take", "aten.take", "index_select", "take_along_axis", "aten.take_along_dim", "gather", "nonzero", "flatnonzero",
    "argwhere", "aten.nonzero", "masked_select", "concatenate", "stack", "hstack", "vstack", "dstack", "column_stack",
    "aten.cat", "aten.stack", "aten.hstack", "aten.vstack", "aten.dstack", "aten.column_stack", "tril", "triu",
    "aten.tril", "aten.triu", "diag", "_diag", "narrow_copy",
}  # fmt: skip
