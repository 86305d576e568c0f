"""Publish the kernels and row functions of two families, in one module since each takes seconds to build."""

from engine._kernels.histogram._bins cimport check_edges, count_bins, even_edges, find_greatest
from engine._kernels.sorting._quantiles cimport (
    check_fractions, choose_brackets, conclude, quantile_row, sift, weighted_row,
)
from engine._kernels.sorting._rows cimport for_rows
from engine._kernels.sorting._search cimport find_direction, search
from engine._kernels.sorting._select cimport argpartition_row, mode_row, rank_row, topk_row
from engine._kernels.sorting._sort cimport (
    argsort_row, order_keys, pack_words, sign_zeros, sort_pieces, sort_row, spans, split, unpack_words,
)

addresses = {
    "argpartition_row": <size_t>argpartition_row, "argsort_row": <size_t>argsort_row,
    "check_edges": <size_t>check_edges, "check_fractions": <size_t>check_fractions,
    "choose_brackets": <size_t>choose_brackets, "conclude": <size_t>conclude, "count_bins": <size_t>count_bins,
    "even_edges": <size_t>even_edges, "find_direction": <size_t>find_direction, "find_greatest": <size_t>find_greatest,
    "for_rows": <size_t>for_rows, "mode_row": <size_t>mode_row, "order_keys": <size_t>order_keys,
    "pack_words": <size_t>pack_words, "quantile_row": <size_t>quantile_row, "rank_row": <size_t>rank_row,
    "search": <size_t>search, "sift": <size_t>sift, "sign_zeros": <size_t>sign_zeros,
    "sort_pieces": <size_t>sort_pieces, "sort_row": <size_t>sort_row, "spans": <size_t>spans, "split": <size_t>split,
    "topk_row": <size_t>topk_row, "unpack_words": <size_t>unpack_words, "weighted_row": <size_t>weighted_row,
}
