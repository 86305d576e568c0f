"""Add up values by bin. This is compiled since it runs at every call: the number of bins may depend on the values."""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from engine._core.allocator cimport new_array
from engine._dispatch.launch cimport launch_now
from engine._kernels.histogram.parameters cimport EDGES, ITSELF, Binning
from engine._parallel.pool cimport thread_count

from engine._dispatch.launch import kernel

cnp.import_array()

cdef enum:
    MIN_BLOCK = 32768  # values. With weights, the blocks do not depend on the threads, so no sum does.
    VALUES_PER_BIN = 8  # the least in a block, so that adding up the blocks costs little
    MAX_BLOCKS = 64
    SEARCHED_BINS = 1024  # among so many edges a search is slow enough to pay for more totals,
    SEARCHED_BLOCKS = 4  # of up to so many blocks

cdef size_t COUNT_BINS = kernel("order", "count_bins"), FIND_GREATEST = kernel("order", "find_greatest")


cdef Py_ssize_t count_blocks(Py_ssize_t n, Py_ssize_t bins, bint has_weights, bint may_search) noexcept:
    """Return how many blocks n values are cut into. Counts are exact, so they need only enough for the threads."""
    cdef Py_ssize_t blocks = max(1, min(n // max(<int>MIN_BLOCK, VALUES_PER_BIN * bins), <int>MAX_BLOCKS))
    if may_search and bins >= SEARCHED_BINS:
        blocks = max(blocks, min(n // max(MIN_BLOCK // 2, bins) & -2, <int>SEARCHED_BLOCKS))
    return blocks if has_weights or blocks <= 2 else min(blocks, 2 * thread_count())


cpdef fill(str op, cnp.ndarray out, cnp.ndarray weights, int method, tuple axes):
    """Fill a contiguous `out`, of float64 with weights and else of int64, with totals by bin.

    `axes` has 1-D values and then their edges, for each axis of `out` in turn.
    """
    cdef Py_ssize_t n = len(axes[0]), bins = cnp.PyArray_SIZE(out), block, i
    cdef Py_ssize_t blocks = count_blocks(n, bins, weights is not None, method == EDGES and len(axes) == 2)
    cdef Binning binning = Binning(method, len(axes) // 2, (n - 1) // blocks + 1, 0)
    cdef cnp.ndarray totals = new_array(out.descr, 2, [blocks, bins + 1], NULL, 8 * blocks * (bins + 1))
    cdef char* more
    launch_now(op, COUNT_BINS, blocks, MIN_BLOCK // (binning.block + bins), (totals, weights) + axes, &binning)
    memcpy(out.data, totals.data, 8 * bins)
    for block in range(1, blocks):
        more = totals.data + 8 * block * (bins + 1)
        for i in range(bins):
            if weights is None:
                (<int64_t*>out.data)[i] += (<int64_t*>more)[i]
            else:
                (<double*>out.data)[i] += (<double*>more)[i]


def bincount(cnp.ndarray x, cnp.ndarray weights, Py_ssize_t minlength, cnp.dtype dtype):
    """Return the totals of `bincount`, in a tuple of one."""
    cdef uint64_t greatest = 0
    cdef Binning binning = Binning(ITSELF, 1, x.shape[0], <size_t>&greatest)
    launch_now("bincount", FIND_GREATEST, x.shape[0], 4 * MIN_BLOCK, (x,), &binning)
    if <int64_t>greatest < 0:
        raise ValueError(f"bincount: x must have no negative elements, but holds {<int64_t>greatest}")
    if greatest >> 59:
        raise ValueError(f"bincount: {greatest + 1} bins are too many")
    cdef Py_ssize_t bins = max(<Py_ssize_t>greatest + (x.shape[0] > 0), minlength)
    out = new_array(dtype, 1, &bins, NULL, 8 * bins)
    if count_blocks(x.shape[0], bins, weights is not None, False) > 1:
        fill("bincount", out, weights, ITSELF, (x, None))
    elif bins:  # bin numbers have no strays, so one block needs no totals apart from the result
        launch_now("bincount", COUNT_BINS, 1, MIN_BLOCK // (x.shape[0] + bins), (out, weights, x, None), &binning)
    return (out,)
