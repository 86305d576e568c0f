"""Publish the kernels of the indexing and shape families."""

from engine._kernels.indexing._moves cimport check_indices, compress, count_selected, gather
from engine._kernels.indexing._subscripts cimport move_subscript
from engine._kernels.shape._copies cimport band, join
from engine._kernels.shape._fills cimport arange, linspace, repeat

addresses = {
    "arange": <size_t>arange, "band": <size_t>band, "check_indices": <size_t>check_indices,
    "compress": <size_t>compress, "count_selected": <size_t>count_selected, "gather": <size_t>gather,
    "join": <size_t>join, "linspace": <size_t>linspace, "move_subscript": <size_t>move_subscript,
    "repeat": <size_t>repeat,
}
