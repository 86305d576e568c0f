"""Moving data by index, by mask and by position. `_ops/sorting/drivers.pyx` drives these."""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from engine._kernels.sorting._codes cimport CLIP
from engine._kernels.sorting._rows cimport FAILED
from engine._kernels.task cimport Task, View, item_at
from engine._kernels.vec.compress cimport prefetch, read_int64, store_nonzero_positions, unlikely


cdef struct Sixteen:
    uint64_t halves[2]

cdef struct Piece:
    char first

ctypedef fused item:  # only its size matters, and a Piece has any size
    uint8_t
    uint16_t
    uint32_t
    uint64_t
    Sixteen
    Piece

cdef enum:
    RUN = 2048  # items that pass through the first-level cache together
    AHEAD = 32  # how many indices ahead a gather prefetches,
    CACHED_BYTES = 1 << 19  # if the indexed axis reaches further than this


cdef inline int check_indices(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Arrays: dense int64 indices. Fails unless each is from the first integer, 0 or less, to the second."""
    cdef const char* indices = task.arrays[0].data
    cdef int64_t low = task.integers[0], high = task.integers[1], signs = 0
    cdef Py_ssize_t i
    for i in range(begin, end):
        signs |= (read_int64(indices + 8 * i) - low) | (high - read_int64(indices + 8 * i))
    return FAILED if signs < 0 else 0


cdef inline Py_ssize_t within(int64_t index, Py_ssize_t n, bint clip) noexcept nogil:
    """Indices that are to raise were checked before, so wrapping them only guards against another thread's writes."""
    if clip:
        return max(0, min(index, n - 1))
    if not -n <= index < n:
        index %= n
    return index + n if index < 0 else index


cdef inline void gather_run(
    item* unused, char* out, Py_ssize_t width, const char* source, Py_ssize_t step, const char* indices,
    Py_ssize_t index_step, Py_ssize_t count, Py_ssize_t n, Py_ssize_t stride, bint clip, bint ahead,
) noexcept nogil:
    cdef int64_t index
    for _ in range(count):
        if ahead:
            prefetch(source + <int>AHEAD * step + read_int64(indices + <int>AHEAD * index_step) * stride)
        index = read_int64(indices)
        if unlikely(<size_t>index >= <size_t>n):
            index = within(index, n, clip)
        memcpy(out, source + index * stride, width if item is Piece else sizeof(item))
        out, source, indices = out + (width if item is Piece else sizeof(item)), source + step, indices + index_step


cdef inline void gather_items(item* unused, const Task* task, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    cdef const Py_ssize_t* dims = task.integers + 5
    cdef Py_ssize_t width = task.integers[0] if item is Piece else sizeof(item)
    cdef Py_ssize_t n = task.integers[2], stride = task.integers[3], ndim = task.integers[4]
    cdef Py_ssize_t length = dims[0], step = dims[1], index_step = dims[2], rest, first, stop, early, dim
    cdef Py_ssize_t at[64]
    cdef bint clip = task.integers[1] == CLIP, far = n * max(stride, -stride) > CACHED_BYTES
    cdef char* out = task.arrays[0].data + begin * width
    cdef const char* source = task.arrays[1].data
    cdef const char* indices = task.arrays[2].data
    first, rest = begin % length, begin // length
    for dim in range(1, ndim):
        at[dim], rest = rest % dims[3 * dim], rest // dims[3 * dim]
        source += at[dim] * dims[3 * dim + 1]
        indices += at[dim] * dims[3 * dim + 2]
    while begin < end:
        stop = min(first + end - begin, length)
        early = max(first, stop - <int>AHEAD) if far else first
        gather_run(
            unused, out, width, source + first * step, step, indices + first * index_step, index_step, early - first, n,
            stride, clip, True,
        )
        gather_run(
            unused, out + (early - first) * width, width, source + early * step, step, indices + early * index_step,
            index_step, stop - early, n, stride, clip, False,
        )
        out += (stop - first) * width
        begin, first = begin + stop - first, 0
        for dim in range(1, ndim):
            at[dim] += 1
            source += dims[3 * dim + 1]
            indices += dims[3 * dim + 2]
            if at[dim] < dims[3 * dim]:
                break
            source -= at[dim] * dims[3 * dim + 1]
            indices -= at[dim] * dims[3 * dim + 2]
            at[dim] = 0


cdef inline int gather(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Arrays: the dense output, the source and int64 indices. An item is a piece of the output of `width` bytes.

    Integers: the width, the mode, the length and stride of the indexed axis, the number of dimensions, and for each of
    these, from the innermost on, its length and its strides in the source and in the indices.
    """
    cdef Py_ssize_t width = task.integers[0]
    if width == 8:
        gather_items(<uint64_t*>NULL, task, begin, end)
    elif width == 4:
        gather_items(<uint32_t*>NULL, task, begin, end)
    elif width == 2:
        gather_items(<uint16_t*>NULL, task, begin, end)
    elif width == 1:
        gather_items(<uint8_t*>NULL, task, begin, end)
    elif width == 16:
        gather_items(<Sixteen*>NULL, task, begin, end)
    else:
        gather_items(<Piece*>NULL, task, begin, end)
    return 0


cdef inline int count_selected(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Arrays: a count per block, and a dense mask of bytes. Integers: the block size."""
    cdef const char* mask = task.arrays[1].data
    cdef Py_ssize_t block, done, stop, i, total, step = task.integers[0]
    cdef uint16_t count
    for block in range(begin, end):
        done, stop, total = block * step, min(task.arrays[1].shape[0], (block + 1) * step), 0
        while done < stop:
            count = 0
            for i in range(done, min(done + <int>RUN, stop)):
                count += mask[i] != 0
            total, done = total + count, done + <int>RUN
        (<int64_t*>task.arrays[0].data)[block] = total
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


cdef inline void pick_items(
    char* out, const char* source, Py_ssize_t stride, const int* picks, Py_ssize_t count, int width
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        memcpy(out + i * width, source + picks[i] * stride, width)


cdef inline void put_values(
    const Task* task, Py_ssize_t at, Py_ssize_t first, const int* picks, Py_ssize_t n
) noexcept nogil:
    cdef int width = task.arrays[2].itemsize
    cdef Py_ssize_t stride = task.arrays[3].strides[0]
    cdef char* out = task.arrays[2].data + at * width
    cdef const char* source = task.arrays[3].data + first * stride
    if width == 8:
        pick_items(out, source, stride, picks, n, 8)
    elif width == 4:
        pick_items(out, source, stride, picks, n, 4)
    elif width == 2:
        pick_items(out, source, stride, picks, n, 2)
    elif width == 1:
        pick_items(out, source, stride, picks, n, 1)
    else:
        pick_items(out, source, stride, picks, n, 16)


cdef inline void put_indices(
    const Task* task, Py_ssize_t at, Py_ssize_t first, const int* picks, Py_ssize_t n
) noexcept nogil:
    """An axis at a time: its index changes only when the position passes the end of a slab, so few need a division."""
    cdef Py_ssize_t ndim = task.integers[1], dim, i, slab = 1, length, stride, stop, position
    cdef int64_t index = 0
    cdef char* out
    for dim in range(ndim - 1, -1, -1):
        length, stride, stop = task.integers[2 + dim], task.arrays[2 + dim].strides[0], 0
        out = task.arrays[2 + dim].data + at * stride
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
    """Arrays: the running total of `count_selected`, from 0; the mask; and the outputs.

    Integers: the block size, the number of dimensions, and the shape. The outputs are an aligned int64 array per
    dimension; with no dimensions, they are a dense array of values, followed by their 1-D source.
    """
    cdef const int64_t* totals = <const int64_t*>task.arrays[0].data
    cdef Py_ssize_t block, done, stop, at, count, step = task.integers[0]
    cdef int picks[RUN]
    for block in range(begin, end):
        done, stop, at = block * step, min(task.arrays[1].shape[0], (block + 1) * step), totals[block]
        while done < stop and at < totals[block + 1]:
            count = list_selected(task.arrays[1].data + done, min(stop - done, <Py_ssize_t>RUN), picks)
            count = min(count, totals[block + 1] - at)  # another thread may have changed the mask
            if task.integers[1]:
                put_indices(task, at, done, picks, count)
            else:
                put_values(task, at, done, picks, count)
            at, done = at + count, done + <int>RUN
        if at < totals[block + 1]:
            return FAILED
    return 0


cdef inline int triangle(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Arrays: the dense output and the source, which may be the same. An item is a row.

    Integers: the diagonal, and whether the top stays.
    """
    cdef const View* source = &task.arrays[1]
    cdef int last = source.ndim - 1, size = source.itemsize
    cdef Py_ssize_t width = source.shape[last], height = source.shape[last - 1], step = source.strides[last]
    cdef Py_ssize_t row, edge, first, stop, line = begin % height, upper = task.integers[1]
    cdef const char* matrix = item_at(source, begin // height, last - 1)
    cdef char* out
    for row in range(begin, end):
        if line == height:
            matrix, line = item_at(source, row // height, last - 1), 0
        edge, out = max(0, min(line + task.integers[0] + 1 - upper, width)), task.arrays[0].data + row * width * size
        first, stop = edge if upper else 0, width if upper else edge
        memset(out + (0 if upper else edge * size), 0, (width - stop + first) * size)
        if source.data != task.arrays[0].data:
            task.transfer.copy_2d(
                out + first * size, size, 0, matrix + line * source.strides[last - 1] + first * step, step, 0,
                stop - first, 1, size,
            )
        line += 1
    return 0


cdef inline int join(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Arrays: the dense output and its pieces, all seen as matrices side by side. An item is a tile of rows of a piece.

    Integers: the number of pieces, of rows, and of rows in a tile; the bytes of a row of the output; and for each
    piece its offset in that row, its number of columns, and its strides from column to column and from row to row.
    """
    cdef Py_ssize_t count = task.integers[0], tile = task.integers[2], pitch = task.integers[3]
    cdef Py_ssize_t piece = begin % count, row = begin // count * tile
    cdef const Py_ssize_t* layout
    cdef int size = task.arrays[0].itemsize
    for _ in range(begin, end):
        layout = task.integers + 4 + 4 * piece
        task.transfer.copy_2d(
            task.arrays[0].data + row * pitch + layout[0], size, pitch, task.arrays[1 + piece].data + row * layout[3],
            layout[2], layout[3], layout[1], min(tile, task.integers[1] - row), size,
        )
        piece += 1
        if piece == count:
            piece, row = 0, row + tile
    return 0
