"""Copy small arrays, bands of matrices, and pieces to be joined."""

from libc.string cimport memset

from engine._kernels.shape.parameters cimport Band, Join, Placement
from engine._kernels.task cimport Task, View, item_at, swap_items


cdef inline int band(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Copy some diagonals and clear the rest, by rows. Arrays: the contiguous output and the source, or it again."""
    cdef const Band* kept = <const Band*>task.parameters
    cdef const View* out = &task.arrays[0]
    cdef int outer = out.ndim - 2, size = out.itemsize
    cdef Py_ssize_t height = out.shape[outer], width = out.shape[outer + 1], line = begin % height, row, first, stop
    cdef const char* matrix = item_at(&task.arrays[1], begin // height, outer)
    cdef char* target
    for row in range(begin, end):
        if line == height:
            matrix, line = item_at(&task.arrays[1], row // height, outer), 0
        target, first = out.data + row * width * size, max(0, min(line + kept.first, width))
        stop = max(first, min(line + kept.last + 1, width))
        if first:
            memset(target, 0, first * size)
        if stop < width:
            memset(target + stop * size, 0, (width - stop) * size)
        if task.arrays[1].data != out.data:
            task.transfer.copy_2d(
                target + first * size, size, 0, matrix + line * kept.row_stride + first * kept.column_stride,
                kept.column_stride, 0, stop - first, 1, size,
            )
        line += 1
    return 0


cdef inline int join(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Copy pieces side by side, a tile of one at a time. Arrays: a contiguous matrix, the placements, the pieces."""
    cdef const View* out = &task.arrays[0]
    cdef const Placement* place
    cdef Py_ssize_t count = task.arrays[1].shape[0], tile = (<const Join*>task.parameters).tile
    cdef Py_ssize_t piece = begin % count, row = begin // count * tile, pitch = out.shape[1] * out.itemsize
    for _ in range(begin, end):
        place = <const Placement*>task.arrays[1].data + piece
        task.transfer.copy_2d(
            out.data + row * pitch + place.offset * out.itemsize, out.itemsize, pitch,
            task.arrays[2 + piece].data + row * place.row_stride, place.column_stride, place.row_stride, place.columns,
            min(tile, out.shape[0] - row), out.itemsize,
        )
        piece += 1
        if piece == count:
            piece, row = 0, row + tile
    return 0
