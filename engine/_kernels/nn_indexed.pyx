"""Kernels that follow indices: pads and nearest neighbours, pooling's positions, and bags of embeddings.

The callers have checked every index.
"""

from cython cimport floating
from libc.stdint cimport int64_t
from libc.string cimport memset

from engine._kernels.abi cimport FLOAT32, INT64
from engine._kernels.nn._items cimport WIDEST, ceiling, copy_bytes, dtype_of
from engine._kernels.task cimport Task, View, load_run, store_run, swap_items
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport load_first, load_like, store_to


cdef extern from * nogil:
    """
    // Without the asm, GCC finds that a function which only prefetches has no effect, and drops its calls.
    #define ENGINE_PREFETCH(address) do { __builtin_prefetch(address); asm volatile(""); } while (0)
    """
    void prefetch "ENGINE_PREFETCH"(const void*)

cdef enum:
    ADD, PLACE, FETCH  # what `follow` does

cdef enum:
    SUM, MEAN, MAX  # how a bag is reduced, by ATen's numbers

cdef enum:
    LOOK_AHEAD = 16  # rows of a table that are on their way from memory while one is added
    PREFETCHED_BYTES = 512  # of each such row; the CPU follows a longer one by itself

# The `count` entries of an index map from `first` on are consecutive from `origin` on. Its picks list all others.
cdef struct Run:
    Py_ssize_t first, count, origin


cdef inline void pick_units(
    char* target, const char* row, Py_ssize_t stride, const Py_ssize_t* picks, Py_ssize_t n, const char* filler,
    Py_ssize_t unit,
) noexcept nogil:
    cdef Py_ssize_t index
    cdef const char* source
    for index in range(n):
        source = filler
        if picks[index] >= 0:
            source = row + picks[index] * stride
        copy_bytes(target + index * unit, source, unit)


cdef inline void pick(
    char* target, const char* row, Py_ssize_t stride, const Py_ssize_t* picks, Py_ssize_t n, const char* filler,
    Py_ssize_t unit,
) noexcept nogil:
    if unit == 4:
        pick_units(target, row, stride, picks, n, filler, 4)
    elif unit == 8:
        pick_units(target, row, stride, picks, n, filler, 8)
    elif unit == 1:
        pick_units(target, row, stride, picks, n, filler, 1)
    else:
        pick_units(target, row, stride, picks, n, filler, unit)


cdef inline const char* mapped(const Task* task, const char* start, int axis, Py_ssize_t index) noexcept nogil:
    """Where entry `index` of an output axis comes from, or null for the filler."""
    cdef const Py_ssize_t* picks = <const Py_ssize_t*>task.arrays[3 + axis].data
    cdef Run run = (<const Run*>(task.integers + 2))[axis]
    if index < run.first:
        index = picks[index]
    else:
        index = run.origin + index - run.first if index < run.first + run.count else picks[index - run.count]
    if start == NULL or index < 0:
        return NULL
    return start + index * task.arrays[1].strides[axis]


cdef inline void copy_units(
    const Task* task, char* target, const char* row, Py_ssize_t stride, Py_ssize_t n, Py_ssize_t unit
) noexcept nogil:
    cdef int size = task.arrays[0].itemsize
    if stride == unit:
        copy_bytes(target, row, n * unit)
    elif unit == size:
        task.transfer.copy_2d(target, size, 0, row, stride, 0, n, 1, size)
    else:
        task.transfer.copy_2d(target, size, unit, row, size, stride, unit // size, n, size)


cdef int remap(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """out[i, j, ...] = source[map0(i), map1(j), ...], where -1 stands for the filler.

    The arrays are the dense output, the source, one unit of filler, and each map's picks; the integers are `last`,
    `unit` and each map's Run. An item is a row along axis `last`, which is not the first. The `unit` bytes under
    that axis move together.
    """
    cdef const View* out = &task.arrays[0]
    cdef const View* source = &task.arrays[1]
    cdef const char* filler = task.arrays[2].data
    cdef int last = task.integers[0], axis
    cdef Run run = (<const Run*>(task.integers + 2))[last]
    cdef Py_ssize_t unit = task.integers[1], width = out.shape[last], stride = source.strides[last]
    cdef Py_ssize_t height = out.shape[last - 1], line = begin % height, item, rest, after = run.first + run.count
    cdef const Py_ssize_t* picks = <const Py_ssize_t*>task.arrays[3 + last].data
    cdef const char* plane = NULL
    cdef const char* row
    cdef const char* previous = NULL
    cdef char* target
    for item in range(begin, end):
        if item == begin or line == 0:
            plane, rest = source.data, item // height
            for axis in range(last - 2, -1, -1):
                plane = mapped(task, plane, axis, rest % out.shape[axis])
                rest //= out.shape[axis]
        row, target = mapped(task, plane, last - 1, line), out.data + item * width * unit
        line = line + 1 if line + 1 < height else 0
        if item > begin and row == previous:
            copy_bytes(target, target - width * unit, width * unit)
            continue
        previous = row
        if row == NULL:
            copy_units(task, target, filler, 0, width, unit)
        else:
            pick(target, row, stride, picks, run.first, filler, unit)
            copy_units(task, target + run.first * unit, row + run.origin * stride, stride, run.count, unit)
            pick(target + after * unit, row, stride, picks + run.first, width - after, filler, unit)
        if source.swapped:
            swap_items(task, source, target, width * unit // source.itemsize)
    return 0


cdef inline void follow_line(
    floating* out, Py_ssize_t out_step, const floating* values, Py_ssize_t values_step, const int64_t* indices,
    Py_ssize_t indices_step, Py_ssize_t n, Py_ssize_t far, int mode,
) noexcept nogil:
    """Steps are in items. An index moves `far` items in the array that it points into."""
    cdef Py_ssize_t i, index
    for i in range(n):
        index = indices[i * indices_step]
        if index < 0:
            continue
        if mode == ADD:
            out[i * out_step + index * far] += values[i * values_step]
        elif mode == PLACE:
            out[i * out_step + index * far] = values[i * values_step]
        else:
            out[i * out_step] = values[i * values_step + index * far]


cdef inline void follow_item(floating* out, const floating* values, const Task* task, Py_ssize_t item) noexcept nogil:
    cdef int mode = task.integers[0], axis
    cdef const Py_ssize_t* shape = task.arrays[0].shape
    cdef Py_ssize_t size = sizeof(floating), block = task.integers[1], blocks = ceiling(shape[1], block), i
    cdef Py_ssize_t n = item // blocks, first = item % blocks * block, count = min(block, shape[1] - first)
    cdef Py_ssize_t length = task.arrays[2].shape[2]
    cdef Py_ssize_t to[3]
    cdef Py_ssize_t of[3]
    cdef Py_ssize_t by[3]
    for axis in range(3):
        to[axis], of[axis] = task.arrays[0].strides[axis] // size, task.arrays[1].strides[axis] // size
        by[axis] = task.arrays[2].strides[axis] // 8
    cdef const int64_t* indices = <const int64_t*>task.arrays[2].data + n * by[0] + first * by[1]
    cdef Py_ssize_t far = of[2] if mode == FETCH else to[2]
    cdef Py_ssize_t out_step = to[2] if mode == FETCH else 0, values_step = 0 if mode == FETCH else of[2]
    out += n * to[0] + first * to[1]
    values += n * of[0] + first * of[1]
    if to[2] == count:
        memset(out, 0, shape[2] * count * size)
    else:
        for i in range(shape[2]):
            memset(out + i * to[2], 0, count * size)
    if count == 1:
        follow_line(out, out_step, values, values_step, indices, by[2], length, far, mode)
        return
    for i in range(length):
        follow_line(
            out + i * out_step, to[1], values + i * values_step, of[1], indices + i * by[2], by[1], count, far, mode
        )


cdef int follow(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Add or place values[n, c, i] at out[n, c, indices[n, c, i]], or fetch out[n, c, i] from there in the values.

    An item is one channel of an image or, where they are dense, a block of them. No index leads out of its plane, so
    items never meet. A negative index is skipped. The arrays are aligned, and the first two of one dtype.
    """
    cdef Py_ssize_t item
    for item in range(begin, end):
        if task.arrays[0].dtype == FLOAT32:
            follow_item(<float*>task.arrays[0].data, <const float*>task.arrays[1].data, task, item)
        else:
            follow_item(<double*>task.arrays[0].data, <const double*>task.arrays[1].data, task, item)
    return 0


cdef inline void look_ahead(const Task* task, Py_ssize_t entry, Py_ssize_t start, Py_ssize_t n) noexcept nogil:
    """Ask for n bytes, from `start` on, of the row that comes LOOK_AHEAD entries later."""
    cdef const char* row = task.arrays[3].data + start
    cdef Py_ssize_t at = 0
    if entry + LOOK_AHEAD < task.arrays[4].shape[0]:
        row += (<const int64_t*>task.arrays[4].data)[entry + LOOK_AHEAD] * task.arrays[3].strides[0]
        while at < n:
            prefetch(row + at)
            at += 64
        prefetch(row + n - 1)


cdef inline Py_ssize_t add_rows(
    real like, const Task* task, Py_ssize_t begin, Py_ssize_t end, char* sums
) noexcept nogil:
    """The sum of a bag whose rows need no copy, four vectors at a time in registers. It returns their number."""
    cdef const char* table = task.arrays[3].data
    cdef const int64_t* indices = <const int64_t*>task.arrays[4].data
    cdef const double* weights = <const double*>task.arrays[6].data
    cdef Py_ssize_t skipped = task.integers[1], pitch = task.arrays[3].strides[0], n = task.arrays[3].shape[1]
    cdef Py_ssize_t lanes = lane_count(like), step = sizeof(like), at = 0, entry, count = 0
    cdef const char* row
    cdef real a, b, c, d, weight, zero = full_like(like, 0.)
    while n > 0:
        a, b, c, d, count = zero, zero, zero, zero, 0
        for entry in range(begin, end):
            look_ahead(task, entry, at, min(n, 4 * lanes) * (step // lanes))
            if indices[entry] == skipped:
                continue
            row, weight = table + indices[entry] * pitch + at, full_like(like, weights[entry] if weights else 1.)
            a = fma(load_first(zero, row, n), weight, a)
            if n > lanes:
                b = fma(load_first(zero, row + step, n - lanes), weight, b)
            if n > 2 * lanes:
                c = fma(load_first(zero, row + 2 * step, n - 2 * lanes), weight, c)
            if n > 3 * lanes:
                d = fma(load_first(zero, row + 3 * step, n - 3 * lanes), weight, d)
            count += 1
        store_to(a, sums + at)
        store_to(b, sums + at + step)
        store_to(c, sums + at + 2 * step)
        store_to(d, sums + at + 3 * step)
        at += 4 * step
        n -= 4 * lanes
    return count


cdef inline Py_ssize_t merge_rows(
    real like, const Task* task, Py_ssize_t begin, Py_ssize_t end, char* totals, char* marks, char* spare
) noexcept nogil:
    """Any other bag, a row at a time through `spare`. The rows of the maxima go to `marks`, as floats."""
    cdef const View* table = &task.arrays[3]
    cdef const int64_t* indices = <const int64_t*>task.arrays[4].data
    cdef const double* weights = <const double*>task.arrays[6].data
    cdef Py_ssize_t width = table.shape[1], entry, count = 0, at, n
    cdef bint is_max = task.integers[0] == MAX
    cdef real x, total, weight, zero = full_like(like, 0.)
    cdef Mask wins
    memset(totals, 0, spare - totals)
    for entry in range(begin, end):
        look_ahead(task, entry, 0, min(width * table.itemsize, <Py_ssize_t>PREFETCHED_BYTES))
        if indices[entry] == task.integers[1]:
            continue
        load_run(
            task, table, table.data + indices[entry] * table.strides[0], table.strides[1], spare, dtype_of(like), width
        )
        weight = full_like(like, <double>indices[entry] if is_max else weights[entry] if weights else 1.)
        at, n = 0, width
        while n > 0:
            x, total = load_first(zero, spare + at, n), load_like(like, totals + at)
            if is_max:
                wins = (x > total) | (x != x) if count else ~no_lanes()
                store_to(select(wins, x, total), totals + at)
                store_to(select(wins, weight, load_like(like, marks + at)), marks + at)
            else:
                store_to(fma(x, weight, total), totals + at)
            at += sizeof(like)
            n -= lane_count(like)
        count += 1
    return count


cdef void reduce_bags(real like, const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    cdef const View* out = &task.arrays[0]
    cdef int64_t* sizes = <int64_t*>task.arrays[1].data
    cdef int64_t* winners = <int64_t*>task.arrays[2].data
    cdef const View* table = &task.arrays[3]
    cdef const int64_t* starts = <const int64_t*>task.arrays[5].data
    cdef int mode = task.integers[0]
    cdef Py_ssize_t size = bit_width(like) // 8, width = table.shape[1], bag, count, at
    cdef bint direct = table.dtype == dtype_of(like) and not table.swapped and table.strides[1] == size
    cdef char* marks = scratch + width * size + WIDEST
    for bag in range(begin, end):
        if direct and width and mode != MAX:
            count = add_rows(like, task, starts[bag], starts[bag + 1], scratch)
        else:
            count = merge_rows(like, task, starts[bag], starts[bag + 1], scratch, marks, marks + (marks - scratch))
        at = 0
        while mode == MEAN and count and at < width * size:
            store_to(load_like(like, scratch + at) / <double>count, scratch + at)
            at += sizeof(like)
        store_run(task, out, out.data + bag * width * out.itemsize, out.itemsize, scratch, dtype_of(like), width)
        if sizes:
            sizes[bag] = count
        if winners:
            task.transfer.cast[dtype_of(like)][<int>INT64](<char*>(winners + bag * width), marks, width)


cdef int bags(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """An item is a bag: the table's rows indices[starts[bag]:starts[bag + 1]], but for the row `skipped`."""
    cdef f32 single
    cdef f64 wide
    if task.integers[2] == FLOAT32:
        reduce_bags(single, task, begin, end, scratch)
    else:
        reduce_bags(wide, task, begin, end, scratch)
    return 0


addresses = {"remap": <size_t>&remap, "follow": <size_t>&follow, "bags": <size_t>&bags}
