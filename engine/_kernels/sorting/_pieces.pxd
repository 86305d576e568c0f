"""Share the sort or the partition of one long row among threads. `_ops/sorting/pieces.py` drives these kernels.

A piece of the row is split in place, in three steps: `choose_limit` samples it, `split_blocks` splits each block by
itself, and `exchange_strays` swaps the elements that are then on the wrong side. No step's result depends on how it is
shared. The first three arrays are the contiguous piece; its source, unless the elements are in the piece already; and
int64 tallies: the limit, and for each block the number of keys below it.
"""
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from engine._kernels.sorting._quicksort cimport aim, arrange, key_at, split
from engine._kernels.sorting._ranks cimport sample_position
from engine._kernels.sorting.parameters cimport BLOCK, Options
from engine._kernels.task cimport STAGE_BYTES, Task, View, load_run


cdef struct Strays:  # a place among the elements that lie on the wrong side
    Py_ssize_t block, at, stop  # `stop` ends this block's strays
    bint are_low


cdef inline int choose_limit(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Choose the key at which to split: near the ranks in a fourth array, or else at the place `rank` of the sample."""
    cdef const Options* options = <const Options*>task.parameters
    cdef const View* source = &task.arrays[1 if task.arrays[1].data else 0]
    cdef const View* ranks = &task.arrays[3]
    cdef int dtype = task.arrays[0].dtype, size = task.arrays[0].itemsize
    cdef Py_ssize_t n = source.shape[0], count = options.sample, wanted = options.rank, first = 0, after = 0, i
    for i in range(count):
        load_run(
            task, source, source.data + sample_position(i, n // count) * source.strides[0], 0, scratch + i * size,
            dtype, 1,
        )
    arrange(scratch, scratch, count, dtype, NULL, 0, options.patience)
    if ranks.data:
        wanted = <Py_ssize_t>(count * aim(<const int64_t*>ranks.data, ranks.shape[0], n, count))
    cdef int64_t key = key_at(scratch, wanted, dtype)
    for i in range(count):
        first, after = first + (key_at(scratch, i, dtype) < key), after + (key_at(scratch, i, dtype) <= key)
    # The key's ties go to the side that leaves the sizes nearer to those wanted, unless that leaves a side empty.
    (<int64_t*>task.arrays[2].data)[0] = key + (after < count and (not first or after - wanted < wanted - first))
    return 0


cdef inline int split_blocks(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Split each block at the limit."""
    cdef const View* piece = &task.arrays[0]
    cdef const View* source = &task.arrays[1]
    cdef int64_t* tallies = <int64_t*>task.arrays[2].data
    cdef Py_ssize_t block, count, step = BLOCK
    cdef char* data
    for block in range(begin, end):
        data, count = piece.data + block * step * piece.itemsize, min(step, piece.shape[0] - block * step)
        if source.data:
            load_run(
                task, source, source.data + block * step * source.strides[0], source.strides[0], data, piece.dtype,
                count,
            )
        tallies[1 + block] = split(data, count, piece.dtype, tallies[0])
    return 0


cdef inline void skip_strays(Strays* strays, Py_ssize_t count, const int64_t* below, Py_ssize_t border) noexcept nogil:
    """Move on by `count` strays, to one that must exist. The low keys belong before `border`."""
    cdef Py_ssize_t start, cut, first
    strays.at += count
    while strays.at >= strays.stop:
        strays.block += 1
        start = strays.block * <Py_ssize_t>BLOCK
        cut = start + below[strays.block]
        first = max(start, border) if strays.are_low else cut
        strays.at += first - strays.stop
        strays.stop = max(first, cut if strays.are_low else min(start + <Py_ssize_t>BLOCK, border))


cdef inline int exchange_strays(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Swap the n-th high key before the border with the n-th low key after it. A work item is such a pair."""
    cdef char stage[STAGE_BYTES]
    cdef char* data = task.arrays[0].data
    cdef const int64_t* below = <const int64_t*>task.arrays[2].data + 1
    cdef Py_ssize_t size = task.arrays[0].itemsize, border = (<const Options*>task.parameters).rank, count = begin
    cdef Strays highs = Strays(-1, 0, 0, False), lows = Strays(-1, 0, 0, True)
    while begin < end:
        skip_strays(&highs, count, below, border)
        skip_strays(&lows, count, below, border)
        count = min(end - begin, highs.stop - highs.at, lows.stop - lows.at, <Py_ssize_t>STAGE_BYTES // size)
        memcpy(stage, data + highs.at * size, count * size)
        memcpy(data + highs.at * size, data + lows.at * size, count * size)
        memcpy(data + lows.at * size, stage, count * size)
        begin += count
    return 0


cdef inline int arrange_pieces(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Finish pieces in place. Arrays: the contiguous row; a table of the pieces; and ranks, unless it is a sort.

    A piece has a start, a length, and the index and number of its ranks, which count from its start.
    """
    cdef const View* row = &task.arrays[0]
    cdef const int64_t* ranks = <const int64_t*>task.arrays[2].data
    cdef const int64_t* piece
    cdef char* data
    cdef Py_ssize_t i
    for i in range(begin, end):
        piece = <const int64_t*>task.arrays[1].data + 4 * i
        data = row.data + piece[0] * row.itemsize
        arrange(
            data, data, piece[1], row.dtype, ranks + piece[2] if ranks else NULL, piece[3],
            (<const Options*>task.parameters).patience,
        )
    return 0
