"""c = alpha a b + beta c for large real blocks, at the speed of the multiply-adds.

A part of b is packed into strips one vector wide, and stays in the second-level cache. A band of a few rows of a is
packed into the first-level one, and passes every strip. BLAS would pack all of a as well, once for every tile; here
tiles can be narrow at no cost, so that a slow core takes fewer of them.

Rows and lanes past the end repeat a real one, and so raise no floating-point flag of their own.
"""
from libc.string cimport memcpy

from engine._kernels.matrices._blocks cimport Block
from engine._kernels.matrices._rows cimport finish, load_some
from engine._kernels.task cimport Task
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport *


cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void*)

cdef enum:
    BAND = 6  # rows. With two registers each, they leave four of sixteen for the operands.
    DEEPEST = 256
    BAND_PITCH = DEEPEST * 8 + 64  # so that they fall into different sets of the cache
    PACKING_AHEAD = 4  # rows of b that are fetched before they are packed


cdef inline void pack_strips(real* strips, const Task* task, Block b) noexcept nogil:
    """b has dense rows or dense columns."""
    cdef Py_ssize_t lanes = lane_count(strips[0]), size = sizeof(real) // lanes, count = (b.cols - 1) // lanes + 1
    cdef Py_ssize_t k, strip, n
    cdef char* place
    if b.right == size:
        for k in range(b.rows):
            for strip in range(count):
                place = b.data + k * b.down + strip * sizeof(real)
                prefetch(place + PACKING_AHEAD * b.down)
                strips[strip * b.rows + k] = load_some(strips[0], place, b.cols - strip * lanes)
        return
    for strip in range(count):
        n, place = min(lanes, b.cols - strip * lanes), <char*>(strips + strip * b.rows)
        task.transfer.copy_2d(
            place, size, sizeof(real), b.data + strip * lanes * b.right, b.right, b.down, n, b.rows, size
        )
        for k in range(b.rows if n < lanes else 0):
            strips[strip * b.rows + k] = load_some(strips[0], place + k * sizeof(real), n)


cdef inline void multiply_band(
    real* strip, Block c, const char* band, Py_ssize_t depth, const char* coming, const char* alpha,
    const char* beta
) noexcept nogil:
    """c is one vector wide at most. Meanwhile it fetches c, and a row of a that is `coming`."""
    cdef real sums[BAND]
    cdef real x
    cdef Py_ssize_t size = bit_width(x) // 8, k
    cdef int row
    for row in range(BAND):
        sums[row] = full_like(x, 0.)
        prefetch(c.data + row * c.down)
    for k in range(depth):  # unrolled, it would have GCC keep a sum in memory
        prefetch(coming + k * size)
        x = strip[k]
        for row in range(BAND):
            sums[row] = fma(spread_like(x, band + row * BAND_PITCH + k * size), x, sums[row])
    for row in range(BAND):
        if row < c.rows:
            finish(sums[row], c.data + row * c.down, c.cols, alpha, beta)


cdef inline void multiply_strips(
    real* strips, const Task* task, Block c, Block a, Block b, const char* alpha, const char* beta
) noexcept nogil:
    """`strips` is room for b. The rows of a and c are dense, and a has DEEPEST columns at most."""
    cdef char band[BAND * BAND_PITCH]
    cdef Py_ssize_t lanes = lane_count(strips[0]), size = sizeof(real) // lanes, number, top, row, strip, col
    pack_strips(strips, task, b)
    for number in range((c.rows - 1) // BAND + 1):
        top = number * BAND
        for row in range(BAND):
            memcpy(band + row * BAND_PITCH, a.data + min(top + row, c.rows - 1) * a.down, a.cols * size)
        for strip in range((c.cols - 1) // lanes + 1):
            col = strip * lanes
            multiply_band(
                strips + strip * b.rows,
                Block(c.data + top * c.down + col * size, c.rows - top, c.cols - col, c.down, size), band, a.cols,
                a.data + (top + BAND + min(strip, <Py_ssize_t>BAND - 1)) * a.down, alpha, beta,
            )
