"""Binary search, bins, and moving data by index or by mask. `_ops/order/` drives them."""

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from engine._kernels.abi cimport FLOAT32, FLOAT64, INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32
from engine._kernels.order._rows cimport FAILED
from engine._kernels.task cimport Task, View, item_at, load_run, store_run
from engine._kernels.vec.compress cimport prefetch, read_int64, store_nonzero_positions

ctypedef fused scalar:
    int8_t
    uint8_t
    int16_t
    uint16_t
    int32_t
    uint32_t
    int64_t
    uint64_t
    float
    double

cdef enum:
    BATCH = 64  # searches that advance in step, so that their cache misses overlap
    RUN = 2048  # items that pass through the first-level cache together
    AHEAD = 32  # how many indices ahead a gather prefetches

cdef enum:  # how a value finds its bin; counting.py has the same order
    ITSELF, SCALED, EVEN_EDGES, ANY_EDGES

cdef enum:  # what a gather does with an index outside the axis; the order of MODES in indexing.py
    RAISE, WRAP, CLIP

cdef struct Haystack:
    const char* data
    const char* sorter  # int64 positions, or null
    Py_ssize_t n, stride, sorter_stride
    bint right


cdef inline bint is_nan(scalar x) noexcept nogil:
    if scalar is float or scalar is double:
        return x != x
    else:
        return False


cdef inline int64_t goes_after(scalar needle, scalar item, bint right) noexcept nogil:
    """NaN is the greatest value."""
    if right:
        return (item <= needle) | is_nan(needle)
    return (item < needle) | is_nan(needle) & (not is_nan(item))


cdef int search_batch(Haystack hay, const scalar* needles, int64_t* found, Py_ssize_t count) noexcept nogil:
    """Fails on a position in the sorter that is out of range."""
    cdef Py_ssize_t left = hay.n, half, i, at
    cdef bint plain = not hay.sorter
    cdef const char* middle
    for i in range(count):
        found[i] = 0
        plain &= not is_nan(needles[i])
    while left:
        half = (left + 1) // 2  # the answer is from found[i] to found[i] + left
        middle = hay.data + (half - 1) * hay.stride
        if plain and hay.right:
            for i in range(count):
                found[i] += half & -<int64_t>((<const scalar*>(middle + found[i] * hay.stride))[0] <= needles[i])
        elif plain:
            for i in range(count):
                found[i] += half & -<int64_t>((<const scalar*>(middle + found[i] * hay.stride))[0] < needles[i])
        else:
            for i in range(count):
                at = found[i] + half - 1
                if hay.sorter:
                    at = read_int64(hay.sorter + at * hay.sorter_stride)
                    if <size_t>at >= <size_t>hay.n:
                        return FAILED
                found[i] += half & -goes_after(needles[i], (<const scalar*>(hay.data + at * hay.stride))[0], hay.right)
        left -= half
    return 0


cdef int search_typed(Haystack hay, int dtype, const void* needles, int64_t* found, Py_ssize_t count) noexcept nogil:
    if dtype == FLOAT64:
        return search_batch(hay, <const double*>needles, found, count)
    if dtype == FLOAT32:
        return search_batch(hay, <const float*>needles, found, count)
    if dtype == INT64:
        return search_batch(hay, <const int64_t*>needles, found, count)
    if dtype == INT32:
        return search_batch(hay, <const int32_t*>needles, found, count)
    if dtype == INT16:
        return search_batch(hay, <const int16_t*>needles, found, count)
    if dtype == INT8:
        return search_batch(hay, <const int8_t*>needles, found, count)
    if dtype == UINT32:
        return search_batch(hay, <const uint32_t*>needles, found, count)
    if dtype == UINT16:
        return search_batch(hay, <const uint16_t*>needles, found, count)
    if dtype == UINT8:
        return search_batch(hay, <const uint8_t*>needles, found, count)
    return search_batch(hay, <const uint64_t*>needles, found, count)


cdef int search(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Arrays, with the same leading axes: the output, the needles, the aligned native haystacks, and perhaps sorters.

    An item is a needle. Integers: whether ties go right, and whether to count from the end.
    """
    cdef const View* out = &task.arrays[0]
    cdef const View* needles = &task.arrays[1]
    cdef const View* stacks = &task.arrays[2]
    cdef const View* sorters = &task.arrays[3]
    cdef int last = out.ndim - 1
    cdef Py_ssize_t row, column, count, i
    cdef int64_t found[BATCH]
    cdef int64_t batch[BATCH]
    cdef Haystack hay = Haystack(NULL, NULL, stacks.shape[last], stacks.strides[last], 0, task.integers[0])
    while begin < end:
        row, column = begin // out.shape[last], begin % out.shape[last]
        count = min(end - begin, out.shape[last] - column, <Py_ssize_t>BATCH)
        hay.data = item_at(stacks, row, last)
        if sorters.data:
            hay.sorter, hay.sorter_stride = item_at(sorters, row, last), sorters.strides[last]
        load_run(
            task, needles, item_at(needles, row, last) + column * needles.strides[last], needles.strides[last],
            <char*>batch, stacks.dtype, count,
        )
        if search_typed(hay, stacks.dtype, batch, found, count):
            return FAILED
        if task.integers[1]:
            for i in range(count):
                found[i] = hay.n - found[i]
        store_run(
            task, out, item_at(out, row, last) + column * out.strides[last], out.strides[last], <char*>found, INT64,
            count,
        )
        begin += count
    return 0


cdef void find_bins(const Task* task, const double* x, int64_t* found, Py_ssize_t n) noexcept nogil:
    """The last bin includes its right edge. Values outside, and NaN, get the number after the last bin's."""
    cdef const double* edges = <const double*>task.arrays[3].data
    cdef Py_ssize_t bins = task.arrays[0].shape[1] - 1, i, at
    cdef double low = task.reals[0], high = task.reals[1], scale = bins / (high - low), last = bins - 1, guess
    if task.integers[0] == ANY_EDGES:
        search_batch(Haystack(<const char*>(edges + 1), NULL, bins - 1, 8, 0, True), x, found, n)
    elif task.integers[0] == SCALED:
        for i in range(n):
            guess = (x[i] - low) * bins / (high - low)
            found[i] = <int64_t>(min(guess, last) if guess > 0 else 0.)
    else:
        for i in range(n):
            guess = (x[i] - low) * scale
            at = <int64_t>(min(guess, last) if guess > 0 else 0.)
            while x[i] < edges[at] and at > 0:
                at -= 1
            while x[i] >= edges[at + 1] and at < bins - 1:
                at += 1
            found[i] = at
    for i in range(n):
        found[i] = found[i] if (x[i] >= low) & (x[i] <= high) else bins


cdef int count_bins(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Arrays: a row of totals per block, with a last one for strays; 1-D values; weights or none; edges or none.

    Integers: the binning and the block size. Reals: the outer edges. Totals are float64 with weights, else int64.
    """
    cdef const View* x = &task.arrays[1]
    cdef const View* weights = &task.arrays[2]
    cdef double* values = <double*>scratch
    cdef int64_t* found = <int64_t*>scratch + <int>RUN
    cdef Py_ssize_t block, done, stop, count, i, step = task.integers[1]
    cdef uint64_t bins = task.arrays[0].shape[1] - 1
    cdef char* totals
    for block in range(begin, end):
        totals, done, stop = item_at(&task.arrays[0], block, 1), block * step, min(x.shape[0], (block + 1) * step)
        memset(totals, 0, 8 * (bins + 1))
        while done < stop:
            count = min(stop - done, <Py_ssize_t>RUN // 4)
            if task.integers[0] == ITSELF:
                load_run(task, x, x.data + done * x.strides[0], x.strides[0], <char*>found, INT64, count)
            else:
                load_run(task, x, x.data + done * x.strides[0], x.strides[0], scratch, FLOAT64, count)
                find_bins(task, values, found, count)
            if weights.data:
                load_run(
                    task, weights, weights.data + done * weights.strides[0], weights.strides[0], scratch, FLOAT64, count
                )
                for i in range(count):
                    (<double*>totals)[min(<uint64_t>found[i], bins)] += values[i]
            else:
                for i in range(count):
                    (<int64_t*>totals)[min(<uint64_t>found[i], bins)] += 1
            done += count
    return 0


cdef struct Lookup:  # one run of a gather
    const char* source
    const char* indices
    Py_ssize_t source_step, index_step, n, stride
    int mode


cdef inline Py_ssize_t within(int64_t index, Py_ssize_t n, int mode) noexcept nogil:
    """Indices that are to raise were checked before, so wrapping them only guards against another thread's writes."""
    if mode == CLIP:
        return max(0, min(index, n - 1))
    index += n & index >> 63
    if <size_t>index >= <size_t>n:
        index %= n
        index += n & index >> 63
    return index


cdef inline void gather_run(char* out, Lookup run, Py_ssize_t count, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t i, early = count - <int>AHEAD if run.n * max(run.stride, -run.stride) > 1 << 19 else 0
    for i in range(count):
        if i < early:
            prefetch(
                run.source + (i + <int>AHEAD) * run.source_step
                + read_int64(run.indices + (i + <int>AHEAD) * run.index_step) * run.stride
            )
        memcpy(
            out + i * width,
            run.source + i * run.source_step
            + within(read_int64(run.indices + i * run.index_step), run.n, run.mode) * run.stride,
            width,
        )


cdef int gather(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Arrays: the dense output, the source and int64 indices. An item is a piece of the output of `width` bytes.

    Integers: the width, the mode, the length and stride of the indexed axis, the number of dimensions, and for each of
    these, from the innermost on, its length and its strides in the source and in the indices.
    """
    cdef Py_ssize_t width = task.integers[0], ndim = task.integers[4], rest = begin, count, dim
    cdef const Py_ssize_t* dims = task.integers + 5
    cdef Py_ssize_t at[129]
    cdef char* out
    cdef Lookup run = Lookup(
        task.arrays[1].data, task.arrays[2].data, dims[1], dims[2], task.integers[2], task.integers[3], task.integers[1]
    )
    for dim in range(ndim):
        at[dim], rest = rest % dims[3 * dim], rest // dims[3 * dim]
        run.source += at[dim] * dims[3 * dim + 1]
        run.indices += at[dim] * dims[3 * dim + 2]
    while begin < end:
        count, out = min(end - begin, dims[0] - at[0]), task.arrays[0].data + begin * width
        if width == 8:
            gather_run(out, run, count, 8)
        elif width == 4:
            gather_run(out, run, count, 4)
        elif width == 2:
            gather_run(out, run, count, 2)
        elif width == 1:
            gather_run(out, run, count, 1)
        elif width == 16:
            gather_run(out, run, count, 16)
        else:
            gather_run(out, run, count, width)
        begin += count
        for dim in range(ndim):  # back to the start of each finished dimension, and one step along the next
            count = 1 if dim and at[dim] + 1 < dims[3 * dim] else -at[dim]
            at[dim] += count
            run.source += count * dims[3 * dim + 1]
            run.indices += count * dims[3 * dim + 2]
            if count == 1:
                break
    return 0


cdef int count_selected(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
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


cdef void put_values(const Task* task, Py_ssize_t at, Py_ssize_t first, const int* picks, Py_ssize_t n) noexcept nogil:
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


cdef void put_indices(const Task* task, Py_ssize_t at, Py_ssize_t first, const int* picks, Py_ssize_t n) noexcept nogil:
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


cdef int compress(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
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


cdef int triangle(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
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


addresses = {
    "search": <size_t>search, "count_bins": <size_t>count_bins, "gather": <size_t>gather,
    "count_selected": <size_t>count_selected, "compress": <size_t>compress, "triangle": <size_t>triangle,
}
