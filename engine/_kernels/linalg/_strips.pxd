"""Compute c = alpha a b + beta c for large real blocks, at the speed of the multiply-adds.

A part of b is packed into strips one vector wide, and stays in the second-level cache. A band of a few rows of a is
packed into the first-level one, and passes every strip. A BLAS on one thread would also copy all of a and clear c
first, for every tile.

Rows and lanes past the end repeat a real one, and so raise no floating-point flag of their own.
"""
from libc.string cimport memcpy

from engine._kernels.linalg._blocks cimport Block, part_of
from engine._kernels.linalg._rows cimport finish, load_some
from engine._kernels.linalg.parameters cimport BLOCK_DEPTH
from engine._kernels.task cimport Task
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport *


cdef extern from "engine/_kernels/vec/band.h" namespace "vec" nogil:
    enum:
        BAND
    void sum_band[T](Vec[T]* sums, const char* band, Py_ssize_t pitch, Vec[T]* strip, Py_ssize_t depth)

cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void*)

cdef enum:
    BAND_PITCH = BLOCK_DEPTH * 8 + 64  # so that a band's rows fall into different sets of the cache
    PACKING_AHEAD = 4  # rows of b that are fetched before they are packed


cdef inline void pack_strips(real* strips, const Task* task, Block b) noexcept nogil:
    """Copy b, which has contiguous rows or columns, into strips one vector wide."""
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
    real* strip, Block c, const char* band, Py_ssize_t depth, const char* alpha, const char* beta
) noexcept nogil:
    """Fill the first vector of the first rows of c."""
    cdef real sums[BAND]
    cdef int row
    for row in range(BAND):
        prefetch(c.data + row * c.down)
    sum_band(sums, band, BAND_PITCH, strip, depth)
    if c.rows >= BAND and c.cols >= lane_count(strip[0]) and not alpha:  # the usual case, with its tests made once
        for row in range(BAND):
            finish(sums[row], c.data + row * c.down, lane_count(strip[0]), NULL, beta)
        return
    for row in range(BAND):
        if row < c.rows:
            finish(sums[row], c.data + row * c.down, c.cols, alpha, beta)


cdef inline void multiply_strips(
    real* strips, const Task* task, Block c, Block a, Block b, const char* alpha, const char* beta
) noexcept nogil:
    """Multiply, with `strips` as room for b. The rows of a and c are contiguous, and at most BLOCK_DEPTH long in a."""
    cdef char band[BAND * BAND_PITCH]
    cdef Py_ssize_t lanes = lane_count(strips[0]), size = sizeof(real) // lanes, number, top, row, strip, line
    cdef Block rest
    pack_strips(strips, task, b)
    for number in range((c.rows - 1) // BAND + 1):
        top = number * BAND
        for row in range(BAND):
            memcpy(band + row * BAND_PITCH, a.data + min(top + row, c.rows - 1) * a.down, a.cols * size)
        for strip in range((c.cols - 1) // lanes + 1):
            for line in range(a.cols * size // 64 + 1 if strip < BAND else 0):  # a row of the next band
                prefetch(a.data + (top + BAND + strip) * a.down + 64 * line)
            rest = part_of(c, top, strip * lanes, c.rows - top, c.cols - strip * lanes)
            multiply_band(strips + strip * b.rows, rest, band, a.cols, alpha, beta)
