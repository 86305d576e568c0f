"""Publish the kernels of the set ops, of `lexsort` and of `interp`, which share the code for keys."""

from engine._kernels.sets._distinct cimport collect, estimate_distinct, mark_runs, merge_tables, renumber, scatter_ranks
from engine._kernels.sets._members cimport find_members, make_set
from engine._kernels.sorting._interpolate cimport interpolate
from engine._kernels.sorting._ties cimport break_ties, lexsort_rows

addresses = {
    "break_ties": <size_t>break_ties, "collect": <size_t>collect, "estimate_distinct": <size_t>estimate_distinct,
    "find_members": <size_t>find_members, "interpolate": <size_t>interpolate, "lexsort_rows": <size_t>lexsort_rows,
    "make_set": <size_t>make_set, "mark_runs": <size_t>mark_runs, "merge_tables": <size_t>merge_tables,
    "renumber": <size_t>renumber, "scatter_ranks": <size_t>scatter_ranks,
}
