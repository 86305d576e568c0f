"""Kernels that follow indices: pads and nearest neighbours, pooling's positions, and bags of embeddings.

The callers have checked every index.
"""

from libc.stdint cimport int64_t
from libc.string cimport memset

from engine._kernels.abi cimport FLOAT32, INT64
from engine._kernels.nn._items cimport WIDEST, ceiling, copy_bytes, dtype_of, read_item, write_item
from engine._kernels.task cimport Task, View, load_run, store_run, swap_items
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport load_first, load_like, store_to


cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void*)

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


cdef int follow(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Add or place values[n, c, i] at out[n, c, indices[n, c, i]], or fetch out[n, c, i] from there in the values.

    An item is a block of channels of one image, and no index leads out of its plane, so items never meet. A negative
    index is skipped.
    """
    cdef View out = task.arrays[0], values = task.arrays[1], indices = task.arrays[2]
    cdef int mode = task.integers[0]
    cdef Py_ssize_t block = task.integers[1], blocks = ceiling(out.shape[1], block), item, n, first, count, i, c, index
    cdef Py_ssize_t out_c = out.strides[1], out_i = out.strides[2], values_c = values.strides[1]
    cdef Py_ssize_t values_i = values.strides[2], indices_c = indices.strides[1], indices_i = indices.strides[2]
    cdef char* planes
    cdef char* target
    cdef const char* source
    cdef const char* picks
    cdef double value
    for item in range(begin, end):
        n, first = item // blocks, item % blocks * block
        count = min(block, out.shape[1] - first)
        planes = out.data + n * out.strides[0] + first * out_c
        source = values.data + n * values.strides[0] + first * values_c
        picks = indices.data + n * indices.strides[0] + first * indices_c
        if count == 1 and out_i == out.itemsize:
            memset(planes, 0, out.shape[2] * out.itemsize)
        else:  # the channels are dense
            for i in range(out.shape[2]):
                memset(planes + i * out_i, 0, count * out.itemsize)
        for i in range(indices.shape[2]):
            for c in range(count):
                index = (<const int64_t*>(picks + c * indices_c + i * indices_i))[0]
                if index < 0:
                    continue
                value = read_item(task, &values, source + c * values_c + (index if mode == FETCH else i) * values_i)
                target = planes + c * out_c + (i if mode == FETCH else index) * out_i
                write_item(task, &out, target, value + read_item(task, &out, target) if mode == ADD else value)
    return 0


cdef void reduce_bags(real like, const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    cdef const View* out = &task.arrays[0]
    cdef int64_t* sizes = <int64_t*>task.arrays[1].data
    cdef int64_t* winners = <int64_t*>task.arrays[2].data
    cdef const View* table = &task.arrays[3]
    cdef const int64_t* indices = <const int64_t*>task.arrays[4].data
    cdef const int64_t* starts = <const int64_t*>task.arrays[5].data
    cdef const double* weights = <const double*>task.arrays[6].data
    cdef int mode = task.integers[0]
    cdef Py_ssize_t skipped = task.integers[1], size = bit_width(like) // 8, width = table.shape[1]
    cdef Py_ssize_t pitch = table.strides[0], padded = width * size + WIDEST, bag, entry, count, at, n
    cdef bint direct = table.dtype == dtype_of(like) and not table.swapped and table.strides[1] == size
    cdef char* marks = scratch + padded
    cdef char* spare = marks + padded
    cdef const char* row
    cdef real x, total, weight, zero = full_like(like, 0.)
    cdef Mask wins
    for bag in range(begin, end):
        memset(scratch, 0, 2 * padded if mode == MAX else padded)
        count = 0
        for entry in range(starts[bag], starts[bag + 1]):
            if entry + LOOK_AHEAD < starts[end]:
                row = table.data + indices[entry + LOOK_AHEAD] * pitch
                for at in range(0, min(width * table.itemsize, <Py_ssize_t>PREFETCHED_BYTES) + 63, 64):
                    prefetch(row + at)
            if indices[entry] == skipped:
                continue
            row = table.data + indices[entry] * pitch
            if not direct:
                load_run(task, table, row, table.strides[1], spare, dtype_of(like), width)
                row = spare
            weight = full_like(like, <double>indices[entry] if mode == MAX else weights[entry] if weights else 1.)
            at, n = 0, width
            while n > 0:
                x, total = load_first(zero, row + at, n), load_like(like, scratch + at)
                if mode == MAX:
                    wins = (x > total) | (x != x) if count else ~no_lanes()
                    store_to(select(wins, x, total), scratch + at)
                    store_to(select(wins, weight, load_like(like, marks + at)), marks + at)
                else:
                    store_to(fma(x, weight, total), scratch + at)
                at += sizeof(like)
                n -= lane_count(like)
            count += 1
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
