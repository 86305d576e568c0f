"""Publish the kernels and row functions of two families, in one module since each takes seconds to build."""

from engine._kernels.histogram._bins cimport check_edges, count_bins, even_edges, find_greatest
from engine._kernels.sorting._pieces cimport arrange_pieces, choose_limit, exchange_strays, split_blocks
from engine._kernels.sorting._quantiles cimport (
    check_fractions, choose_brackets, conclude, quantile_row, sift, weighted_row,
)
from engine._kernels.sorting._quicksort cimport arrange
from engine._kernels.sorting._radix cimport count_digits, deal_keys, order_buckets
from engine._kernels.sorting._ranges cimport count_up_to_limits, place_by_range
from engine._kernels.sorting._rows cimport for_rows
from engine._kernels.sorting._search cimport find_direction, search
from engine._kernels.sorting._select cimport argpartition_row, mode_row, rank_row, topk_pieces, topk_row
from engine._kernels.sorting._sort cimport (
    argsort_row, number_positions, order_keys, order_ties, pack_words, partition_row, sort_row, spans, unpack_words,
)

addresses = {
    "argpartition_row": <size_t>argpartition_row, "argsort_row": <size_t>argsort_row, "arrange": <size_t>arrange,
    "arrange_pieces": <size_t>arrange_pieces, "check_edges": <size_t>check_edges,
    "check_fractions": <size_t>check_fractions, "choose_brackets": <size_t>choose_brackets,
    "choose_limit": <size_t>choose_limit, "conclude": <size_t>conclude, "count_bins": <size_t>count_bins,
    "count_digits": <size_t>count_digits, "count_up_to_limits": <size_t>count_up_to_limits,
    "deal_keys": <size_t>deal_keys, "even_edges": <size_t>even_edges, "exchange_strays": <size_t>exchange_strays,
    "find_direction": <size_t>find_direction, "find_greatest": <size_t>find_greatest, "for_rows": <size_t>for_rows,
    "mode_row": <size_t>mode_row, "number_positions": <size_t>number_positions, "order_buckets": <size_t>order_buckets,
    "order_keys": <size_t>order_keys, "order_ties": <size_t>order_ties, "pack_words": <size_t>pack_words,
    "partition_row": <size_t>partition_row, "place_by_range": <size_t>place_by_range,
    "quantile_row": <size_t>quantile_row, "rank_row": <size_t>rank_row, "search": <size_t>search, "sift": <size_t>sift,
    "sort_row": <size_t>sort_row, "spans": <size_t>spans, "split_blocks": <size_t>split_blocks,
    "topk_pieces": <size_t>topk_pieces, "topk_row": <size_t>topk_row, "unpack_words": <size_t>unpack_words,
    "weighted_row": <size_t>weighted_row,
}
