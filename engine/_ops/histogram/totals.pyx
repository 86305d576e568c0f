"""Add up values by bin. This is compiled since it runs at every call: the number of bins may depend on the values."""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from engine._core.allocator cimport new_array
from engine._dispatch.launch cimport launch_now
from engine._kernels.histogram.parameters cimport ITSELF, Binning

from engine._dispatch.launch import kernel

cnp.import_array()

cdef enum:
    MIN_BLOCK = 32768  # values. The blocks do not depend on the threads, so no sum does.
    VALUES_PER_BIN = 8  # the least in a block, so that adding up the blocks costs little
    MAX_BLOCKS = 64

cdef size_t COUNT_BINS = kernel("order", "count_bins"), FIND_GREATEST = kernel("order", "find_greatest")


cpdef fill(str op, cnp.ndarray out, cnp.ndarray x, cnp.ndarray weights, int method, cnp.ndarray edges):
    """Fill a contiguous `out`, of float64 with weights and else of int64, with the totals of the 1-D `x` by bin."""
    cdef Py_ssize_t n = x.shape[0], bins = out.shape[0], block, i
    cdef Py_ssize_t blocks = max(1, min(n // max(<int>MIN_BLOCK, VALUES_PER_BIN * bins), <int>MAX_BLOCKS))
    cdef Binning binning = Binning(method, (n - 1) // blocks + 1, 0)
    cdef cnp.ndarray totals = out  # one block of bin numbers has no strays, so it needs no bin for them
    cdef char* more
    if blocks > 1 or method != ITSELF:
        totals = new_array(out.descr, 2, [blocks, bins + 1], NULL, 8 * blocks * (bins + 1))
    launch_now(op, COUNT_BINS, blocks, MIN_BLOCK // (binning.block + bins), (totals, x, weights, edges), &binning)
    if totals is not out:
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
    cdef Binning binning = Binning(ITSELF, 0, <size_t>&greatest)
    launch_now("bincount", FIND_GREATEST, x.shape[0], 4 * MIN_BLOCK, (x,), &binning)
    if <int64_t>greatest < 0:
        raise ValueError(f"bincount: x must have no negative elements, but holds {<int64_t>greatest}")
    if greatest >> 59:
        raise ValueError(f"bincount: {greatest + 1} bins are too many")
    cdef Py_ssize_t bins = max(<Py_ssize_t>greatest + (x.shape[0] > 0), minlength)
    out = new_array(dtype, 1, &bins, NULL, 8 * bins)
    if bins:
        fill("bincount", out, x, weights, ITSELF, None)
    return (out,)
