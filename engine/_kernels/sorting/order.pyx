"""Publishes the kernels in `order/`. One module holds them all, since each module costs seconds to build."""

from engine._kernels.sorting._lookup cimport count_bins, search
from engine._kernels.sorting._moves cimport check_indices, compress, count_selected, gather, join, triangle
from engine._kernels.sorting._quantiles cimport choose_brackets, conclude, quantile_rows, sift, weighted_rows
from engine._kernels.sorting._select cimport argpartition_rows, mode_rows, rank_rows, topk_rows
from engine._kernels.sorting._sort cimport (
    argsort_rows, order_keys, pack_words, sign_zeros, sort_pieces, sort_rows, spans, split, unpack_words,
)

addresses = {
    "count_bins": <size_t>count_bins, "search": <size_t>search, "check_indices": <size_t>check_indices,
    "compress": <size_t>compress, "count_selected": <size_t>count_selected, "gather": <size_t>gather,
    "join": <size_t>join, "triangle": <size_t>triangle, "argpartition_rows": <size_t>argpartition_rows,
    "choose_brackets": <size_t>choose_brackets, "conclude": <size_t>conclude, "mode_rows": <size_t>mode_rows,
    "quantile_rows": <size_t>quantile_rows, "rank_rows": <size_t>rank_rows, "sift": <size_t>sift,
    "topk_rows": <size_t>topk_rows, "weighted_rows": <size_t>weighted_rows, "argsort_rows": <size_t>argsort_rows,
    "pack_words": <size_t>pack_words, "sign_zeros": <size_t>sign_zeros, "sort_pieces": <size_t>sort_pieces,
    "sort_rows": <size_t>sort_rows, "spans": <size_t>spans, "split": <size_t>split,
    "unpack_words": <size_t>unpack_words, "order_keys": <size_t>order_keys,
}
