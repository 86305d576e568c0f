"""Compute c = alpha a b + beta c for real and integer blocks, on the kernel of vec/gemm.h.

A band of a few rows of a passes every strip of b. Where many bands do so, b is first packed strip by strip, and stays
in the second-level cache. A BLAS on one thread would also copy all of a and clear c first, for every tile.
"""
from engine._kernels.linalg._blocks cimport Block, whole_lines
from engine._kernels.linalg._dots cimport prefetch, summand
from engine._kernels.linalg.parameters cimport FEW_ROWS
from engine._kernels.task cimport Task
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport load_like, store_to
from engine._kernels.vec.gemm cimport BAND, Product, multiply_strip, strip_width

cdef enum:
    UNPACKED_BYTES = 1 << 15  # a block of b that spans no more stays in the cache as it lies
    PACKING_AHEAD = 4  # rows of b that are fetched before they are packed


cdef inline Py_ssize_t strip_pitch(summand like, Py_ssize_t width) noexcept nogil:
    """Return the bytes of a row of a packed strip, which are whole registers."""
    return (width * (bit_width(like) // 8) + sizeof(like) // 2 - 1) & -(sizeof(like) // 2)


cdef inline void pack_strips(summand like, const Task* task, char* strips, Block b) noexcept nogil:
    """Copy b, which has contiguous rows or columns, so that the strip from column j on starts j columns in."""
    cdef Py_ssize_t size = bit_width(like) // 8, widest = strip_width(like, 1 << 20), col = 0, row, strip, part, width
    cdef const char* source
    cdef char* target
    if b.right == size:  # the strips of full width are packed side by side, so that b is read row by row
        while col < b.cols and strip_width(like, b.cols - col) == widest:
            col += widest
        for row in range(b.rows):
            for strip in range(col // widest):
                source = b.data + row * b.down + strip * widest * size
                target = strips + (strip * b.rows + row) * widest * size
                for part in range(widest // lane_count(like)):
                    prefetch(source + part * sizeof(like) + PACKING_AHEAD * b.down)
                    prefetch(source + part * sizeof(like) + PACKING_AHEAD * b.down + sizeof(like) // 2)
                    store_to(load_like(like, source + part * sizeof(like)), target + part * sizeof(like))
    while col < b.cols:
        width = strip_width(like, b.cols - col)
        task.transfer.copy_2d(
            strips + col * b.rows * size, size, strip_pitch(like, width), b.data + col * b.right, b.right, b.down,
            width, b.rows, size,
        )
        col += width


cdef inline void multiply_strips(
    summand like, const Task* task, char* strips, Block c, Block a, Block b, const char* alpha, const char* beta
) noexcept nogil:
    """Multiply, with `strips` as room for b. The rows of c are contiguous, and the rows or the columns of b."""
    cdef Py_ssize_t size = bit_width(like) // 8, top = 0, col, ahead, line
    cdef Py_ssize_t height = c.rows if strip_width(like, c.cols) == c.cols else <Py_ssize_t>BAND
    cdef bint is_spread = b.rows * b.down > UNPACKED_BYTES and b.down > strip_width(like, 1 << 20) * size
    cdef bint packs = (b.cols > 1 and b.right != size) or (is_spread and c.rows > FEW_ROWS)
    cdef Product p = Product(NULL, NULL, NULL, c.down, a.down, a.right, b.down, 0, 0, a.cols, alpha, beta, NULL, NULL)
    if packs:
        pack_strips(like, task, strips, b)
    while top < c.rows:
        p.a, p.m, col, ahead = a.data + top * a.down, min(height, c.rows - top), 0, 0
        while col < c.cols:
            p.c, p.b, p.n = c.data + top * c.down + col * size, b.data + col * size, strip_width(like, c.cols - col)
            if packs:
                p.b, p.b_down = strips + col * b.rows * size, strip_pitch(like, p.n)
            while packs and a.right == size and ahead < BAND and ahead * c.cols < BAND * (col + p.n):
                for line in range(whole_lines(a.cols * size) // 64):  # a row of the next band
                    prefetch(p.a + (BAND + ahead) * a.down + 64 * line)
                ahead += 1
            multiply_strip(like, &p)
            col += p.n
        top += height
