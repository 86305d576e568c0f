"""The integers of the kernel of _tiles.pxd. `Plan` in engine/_ops/linalg/multiplying.py describes them."""
from engine._kernels.abi cimport ITEMSIZES


cdef enum:
    BLAS, ROWS, DOTS, STRIPS  # the methods

cdef struct Plan:
    Py_ssize_t dtype, method, tile_rows, tile_cols, tiles_across, tiles, depth, parts, conjugate, symmetric
    Py_ssize_t gemm, gemv, syrk


cdef inline Py_ssize_t scratch_bytes(const Plan* plan) noexcept nogil:
    """For a tile, a block of each factor and the strips, each from the start of a line of the cache."""
    cdef Py_ssize_t size = ITEMSIZES[plan.dtype], rows = plan.tile_rows, cols = plan.tile_cols
    cdef Py_ssize_t strips = (cols * size + 64) * plan.depth if plan.method == STRIPS else 0
    return (rows * cols + (rows + cols) * plan.depth) * size + strips + 3 * 64
