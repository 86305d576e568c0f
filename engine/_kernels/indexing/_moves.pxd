"""Move data by index and by mask."""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from engine._kernels.indexing.parameters cimport CLIP, Bounds, Gather, Selection, Step
from engine._kernels.sorting.parameters cimport FAILED
from engine._kernels.task cimport Task, View
from engine._kernels.vec.compress cimport prefetch, read_int64, store_nonzero_positions, unlikely


cdef struct Sixteen:
    uint64_t halves[2]

cdef struct Piece:
    char first

ctypedef fused element:  # only its size matters, and a Piece has any size
    uint8_t
    uint16_t
    uint32_t
    uint64_t
    Sixteen
    Piece

cdef enum:
    RUN = 2048  # elements that pass through the first-level cache together
    AHEAD = 32  # how many indices ahead a gather prefetches,
    CACHED_BYTES = 1 << 19  # if the indexed axis reaches further than this
    SHORT_ROW = 8  # a gather with shorter rows goes down their columns,
    BAND = 64  # so many rows at a time


cdef inline void copy_piece(element* unused, char* target, const char* source, Py_ssize_t width) noexcept nogil:
    """Copy a piece. One of an odd, short width moves as two that overlap, which saves a call of `memcpy`."""
    if element is not Piece:
        memcpy(target, source, sizeof(element))
    elif width > 64:
        memcpy(target, source, width)
    elif width >= 32:
        memcpy(target, source, 32)
        memcpy(target + width - 32, source + width - 32, 32)
    elif width >= 16:
        memcpy(target, source, 16)
        memcpy(target + width - 16, source + width - 16, 16)
    elif width >= 8:
        memcpy(target, source, 8)
        memcpy(target + width - 8, source + width - 8, 8)
    elif width >= 4:
        memcpy(target, source, 4)
        memcpy(target + width - 4, source + width - 4, 4)
    else:
        memcpy(target, source, 2)
        target[2] = source[2]


cdef inline int check_indices(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Fail unless each element of a contiguous int64 array is within the bounds."""
    cdef const char* indices = task.arrays[0].data
    cdef int64_t low = (<const Bounds*>task.parameters).low, high = (<const Bounds*>task.parameters).high, signs = 0
    cdef Py_ssize_t i
    for i in range(begin, end):
        signs |= (read_int64(indices + 8 * i) - low) | (high - read_int64(indices + 8 * i))
    return FAILED if signs < 0 else 0


cdef inline Py_ssize_t within(int64_t index, Py_ssize_t n, bint clip) noexcept nogil:
    """Clip or wrap an index. One that is to raise was checked before, so only another thread can have spoilt it."""
    if clip:
        return max(0, min(index, n - 1))
    if not -n <= index < n:
        index %= n
    return index + n if index < 0 else index


cdef inline void gather_run(
    element* unused, char* out, Py_ssize_t width, const char* source, const char* indices, Step step, Py_ssize_t first,
    Py_ssize_t stop, Py_ssize_t n, Py_ssize_t stride, bint clip, bint ahead, Py_ssize_t out_step,
) noexcept nogil:
    cdef Py_ssize_t index
    source, indices = source + first * step.source, indices + first * step.indices
    for _ in range(first, stop):
        if ahead:
            prefetch(source + <int>AHEAD * step.source + read_int64(indices + <int>AHEAD * step.indices) * stride)
        index = read_int64(indices)
        if unlikely(<size_t>index >= <size_t>n):
            index = within(index, n, clip)
        copy_piece(unused, out, source + index * stride, width)
        out, source, indices = out + out_step, source + step.source, indices + step.indices


cdef inline void gather_pieces(element* unused, const Task* task, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    cdef const Gather* plan = <const Gather*>task.parameters
    cdef Step inner = plan.steps[0], step
    cdef Py_ssize_t width = plan.width if element is Piece else sizeof(element), n = plan.n, stride = plan.stride
    cdef Py_ssize_t first = begin % inner.length, rest = begin // inner.length, stop, early, dim, rows, column
    cdef Py_ssize_t at[64]
    cdef bint clip = plan.mode == CLIP, far = n * max(stride, -stride) > CACHED_BYTES
    cdef char* out = task.arrays[0].data + begin * width
    cdef const char* source = task.arrays[1].data
    cdef const char* indices = task.arrays[2].data
    for dim in range(1, plan.ndim):
        step = plan.steps[dim]
        at[dim], rest = rest % step.length, rest // step.length
        source, indices = source + at[dim] * step.source, indices + at[dim] * step.indices
    while begin < end:
        rows, step = 0, plan.steps[plan.ndim > 1]
        if inner.length < SHORT_ROW and inner.length < step.length and not first:
            rows = min((end - begin) // inner.length, step.length - at[1], <Py_ssize_t>BAND)
        if rows > inner.length:
            for column in range(inner.length):
                gather_run(
                    unused, out + column * width, width, source + column * inner.source,
                    indices + column * inner.indices, step, 0, rows, n, stride, clip, False, inner.length * width,
                )
            out, begin = out + rows * inner.length * width, begin + rows * inner.length
            at[1] += rows - 1  # the last step may carry, below
            source, indices = source + (rows - 1) * step.source, indices + (rows - 1) * step.indices
        else:
            stop = min(first + end - begin, inner.length)
            early = max(first, stop - <int>AHEAD) if far else first
            gather_run(unused, out, width, source, indices, inner, first, early, n, stride, clip, True, width)
            out += (early - first) * width
            gather_run(unused, out, width, source, indices, inner, early, stop, n, stride, clip, False, width)
            out, begin, first = out + (stop - early) * width, begin + stop - first, 0
        for dim in range(1, plan.ndim):
            step = plan.steps[dim]
            at[dim], source, indices = at[dim] + 1, source + step.source, indices + step.indices
            if at[dim] < step.length:
                break
            at[dim], source, indices = 0, source - step.length * step.source, indices - step.length * step.indices


cdef inline int gather(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Copy pieces of the source by index. Arrays: the contiguous output, the source and int64 indices."""
    cdef Py_ssize_t width = (<const Gather*>task.parameters).width
    if width == 8:
        gather_pieces(<uint64_t*>NULL, task, begin, end)
    elif width == 4:
        gather_pieces(<uint32_t*>NULL, task, begin, end)
    elif width == 2:
        gather_pieces(<uint16_t*>NULL, task, begin, end)
    elif width == 1:
        gather_pieces(<uint8_t*>NULL, task, begin, end)
    elif width == 16:
        gather_pieces(<Sixteen*>NULL, task, begin, end)
    else:
        gather_pieces(<Piece*>NULL, task, begin, end)
    return 0


cdef inline int count_selected(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Count the bytes that are not zero in each block of a contiguous mask."""
    cdef const Selection* selection = <const Selection*>task.parameters
    cdef const char* mask = task.arrays[0].data
    cdef Py_ssize_t block, done, stop, i, total, step = selection.block
    cdef uint16_t count
    for block in range(begin, end):
        done, stop, total = block * step, min(selection.size, (block + 1) * step), 0
        while done < stop:
            count = 0
            for i in range(done, min(done + <int>RUN, stop)):
                count += mask[i] != 0
            total, done = total + count, done + <int>RUN
        (<int64_t*>selection.totals)[block] = total
    return 0


cdef inline Py_ssize_t list_selected(const char* mask, int n, int* picks) noexcept nogil:
    cdef Py_ssize_t count = 0
    cdef int done = 0, i
    cdef const char* at
    while done + 32 <= n:
        at = mask + done
        if read_int64(at) | read_int64(at + 8) | read_int64(at + 16) | read_int64(at + 24):
            for i in range(4):
                count += store_nonzero_positions(read_int64(at + 8 * i), done + 8 * i, picks + count)
        done += 32
    for i in range(done, n):
        picks[count] = i
        count += mask[i] != 0
    return count


cdef inline void put_indices(
    const Task* task, Py_ssize_t at, Py_ssize_t first, const int* picks, Py_ssize_t n
) noexcept nogil:
    """Write indices an axis at a time. One changes only at the end of a slab, so few need a division."""
    cdef const Selection* selection = <const Selection*>task.parameters
    cdef const View* matrix = &task.arrays[1] if task.arrays[1].ndim == 2 else NULL
    cdef Py_ssize_t ndim = selection.ndim, dim, i, slab = 1, length, stride, stop, position
    cdef int64_t index = 0
    cdef char* out
    for dim in range(ndim - 1, -1, -1):
        length, stride, stop = selection.shape[dim], task.arrays[1].strides[0], 0
        out = (matrix.data + dim * matrix.strides[1] if matrix else task.arrays[1 + dim].data) + at * stride
        if ndim == 1 and stride == 8:
            for i in range(n):
                (<int64_t*>out)[i] = first + picks[i]
        elif slab == 1:
            for i in range(n):
                position = first + picks[i]
                if position >= stop:
                    stop = position - position % length + length
                (<int64_t*>(out + i * stride))[0] = position + length - stop
        else:
            for i in range(n):
                position = first + picks[i]
                if position >= stop:
                    index, stop = position // slab % length, position - position % slab + slab
                (<int64_t*>(out + i * stride))[0] = index
        slab *= length


cdef inline int compress(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Write what a contiguous mask selects, given the running totals of `count_selected`, from 0.

    Arrays: the mask, and then an int64 array per dimension, or one with a column per dimension, or a contiguous array
    of values and their 1-D source.
    """
    cdef const Selection* selection = <const Selection*>task.parameters
    cdef const int64_t* totals = <const int64_t*>selection.totals
    cdef Py_ssize_t block, done, stop, at, count, step = selection.block
    cdef const View* source = &task.arrays[2]
    cdef Py_ssize_t offsets[RUN]
    cdef int picks[RUN]
    for at in range(0 if selection.ndim else min(selection.size, <Py_ssize_t>RUN)):
        offsets[at] = at * source.strides[0]
    for block in range(begin, end):
        done, stop, at = block * step, min(selection.size, (block + 1) * step), totals[block]
        while done < stop and at < totals[block + 1]:
            count = list_selected(task.arrays[0].data + done, min(stop - done, <Py_ssize_t>RUN), picks)
            count = min(count, totals[block + 1] - at)  # another thread may have changed the mask
            if selection.ndim:
                put_indices(task, at, done, picks, count)
            else:
                task.transfer.gather(
                    task.arrays[1].data + at * source.itemsize, source.data + done * source.strides[0], offsets, picks,
                    count, source.itemsize,
                )
            at, done = at + count, done + <int>RUN
        if at < totals[block + 1]:
            return FAILED
    return 0
