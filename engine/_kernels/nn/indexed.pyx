"""Kernels that follow indices: pads and nearest neighbours, pooling's positions, and bags of embeddings.

Index maps and the starts of bags are the op's own arrays. Other indices are a caller's, and read by `index_below`.
"""

from cython cimport floating
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from engine._kernels.abi cimport FLOAT32, INT64
from engine._kernels.nn._items cimport (
    LINE, WIDEST, ceiling, copy_bytes, copy_vectors, dtype_of, index_below, one_copy, prefetch
)
from engine._kernels.task cimport Task, View, load_run, store_run, swap_items
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport load_first, load_like, spread_like, store_first, store_to


cdef enum:
    ADD, PLACE, FETCH  # what `follow` does

cdef enum:
    SUM, MEAN, MAX  # how a bag is reduced, by ATen's numbers

# nn.EmbeddingBag in the benchmarks measures these.
cdef enum:
    LOOK_AHEAD = 16  # rows of a table that are on their way from memory while one is added
    PREFETCHED_BYTES = 512  # of each such row; the CPU follows a longer one by itself

# The `count` entries from `first` on are consecutive from `origin` on. The picks list all others, -1 for the filler.
cdef struct IndexMap:
    const Py_ssize_t* picks
    Py_ssize_t first, count, origin
    Py_ssize_t length, stride  # of the output's axis, and of the source's

# Kernels take this by value: they store through char pointers, after which a Task's fields would be read again.
cdef struct Bag:
    const char* table
    Py_ssize_t pitch, rows, skipped
    const int64_t* indices
    Py_ssize_t begin, end, entries  # the bag's part of the indices, and the number of them all
    const char* weights
    Py_ssize_t weight_step


cdef inline IndexMap map_of(const Task* task, int axis) noexcept nogil:
    cdef const Py_ssize_t* run = task.integers + 2 + 3 * axis
    return IndexMap(
        <const Py_ssize_t*>task.arrays[3 + axis].data, run[0], run[1], run[2], task.arrays[0].shape[axis],
        task.arrays[1].strides[axis],
    )


cdef inline const char* mapped(IndexMap axis, const char* start, Py_ssize_t index) noexcept nogil:
    """Where entry `index` of an output axis comes from, or null for the filler."""
    if index < axis.first:
        index = axis.picks[index]
    elif index < axis.first + axis.count:
        index += axis.origin - axis.first
    else:
        index = axis.picks[index - axis.count]
    if start == NULL or index < 0:
        return NULL
    return start + index * axis.stride


cdef inline void pick(
    char* target, const char* row, Py_ssize_t stride, const Py_ssize_t* picks, Py_ssize_t n, const char* filler,
    Py_ssize_t unit,
) noexcept nogil:
    cdef Py_ssize_t index
    cdef const char* source
    for index in range(n):
        source = filler
        if picks[index] >= 0:
            source = row + picks[index] * stride
        if unit == 4 or unit == 8:
            memcpy(target + index * unit, source, unit)
        else:
            copy_bytes(target + index * unit, source, unit)


cdef one_copy copy_units(
    const Task* task, char* target, const char* row, Py_ssize_t stride, Py_ssize_t n, Py_ssize_t unit
) noexcept nogil:
    cdef int size = task.arrays[0].itemsize
    if stride == unit:
        copy_bytes(target, row, n * unit)
    elif unit == size:
        task.transfer.copy_2d(target, size, 0, row, stride, 0, n, 1, size)
    else:
        task.transfer.copy_2d(target, size, unit, row, size, stride, unit // size, n, size)


cdef inline void remap_rows(
    const Task* task, char* target, const char* plane, Py_ssize_t begin, Py_ssize_t end, Py_ssize_t unit
) noexcept nogil:
    """Some rows of one plane. `target` is where the first goes."""
    cdef IndexMap down = map_of(task, task.integers[0] - 1), across = map_of(task, task.integers[0])
    cdef const char* filler = task.arrays[2].data
    cdef Py_ssize_t pitch = across.length * unit, after = across.first + across.count, line
    cdef bint is_dense = across.stride == unit and across.count * unit >= <Py_ssize_t>sizeof(f32)
    cdef const char* row
    cdef const char* previous = NULL
    for line in range(begin, end):
        row = mapped(down, plane, line)
        if line > begin and row == previous:
            copy_units(task, target, target - pitch, unit, across.length, unit)
        elif row == NULL:
            copy_units(task, target, filler, 0, across.length, unit)
        else:
            if is_dense:
                copy_vectors(target + across.first * unit, row + across.origin * unit, across.count * unit)
            elif across.count:
                copy_units(
                    task, target + across.first * unit, row + across.origin * across.stride, across.stride,
                    across.count, unit,
                )
            pick(target, row, across.stride, across.picks, across.first, filler, unit)
            pick(
                target + after * unit, row, across.stride, across.picks + across.first, across.length - after, filler,
                unit,
            )
        previous = row
        target += pitch


cdef int remap(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """out[i, j, ...] = source[map0(i), map1(j), ...].

    The arrays are the dense output, the source, one unit of filler, and each map's picks; the integers are `last`,
    `unit` and each map's run. An item is a row along axis `last`, which is not the first. The `unit` bytes under
    that axis move together.
    """
    cdef const View* out = &task.arrays[0]
    cdef int last = task.integers[0], axis
    cdef Py_ssize_t unit = task.integers[1], height = out.shape[last - 1], pitch = out.shape[last] * unit
    cdef Py_ssize_t rest, line, stop
    cdef const char* plane
    cdef char* target
    while begin < end:
        plane, target, rest, line = task.arrays[1].data, out.data + begin * pitch, begin // height, begin % height
        stop = min(height, line + end - begin)
        for axis in range(last - 2, -1, -1):
            plane = mapped(map_of(task, axis), plane, rest % out.shape[axis])
            rest //= out.shape[axis]
        if unit == 4:
            remap_rows(task, target, plane, line, stop, 4)
        elif unit == 8:
            remap_rows(task, target, plane, line, stop, 8)
        elif unit == 1:
            remap_rows(task, target, plane, line, stop, 1)
        else:
            remap_rows(task, target, plane, line, stop, unit)
        swap_items(task, &task.arrays[1], target, (stop - line) * pitch // out.itemsize)
        begin += stop - line
    return 0


cdef inline void follow_line(
    floating* out, Py_ssize_t out_step, const floating* values, Py_ssize_t values_step, const int64_t* indices,
    Py_ssize_t indices_step, Py_ssize_t n, Py_ssize_t far, Py_ssize_t pixels, int mode,
) noexcept nogil:
    """Steps are in items. An index moves `far` items in the plane that it points into, which has `pixels`."""
    cdef Py_ssize_t i, index
    for i in range(n):
        index = index_below(indices + i * indices_step, pixels)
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
    cdef Py_ssize_t length = task.arrays[2].shape[2], pixels = task.arrays[1 if mode == FETCH else 0].shape[2]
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
        follow_line(out, out_step, values, values_step, indices, by[2], length, far, pixels, mode)
        return
    for i in range(length):
        follow_line(
            out + i * out_step, to[1], values + i * values_step, of[1], indices + i * by[2], by[1], count, far,
            pixels, mode,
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


cdef inline void look_ahead(Bag bag, Py_ssize_t entry, Py_ssize_t n) noexcept nogil:
    """Ask for n bytes of the row that comes LOOK_AHEAD entries later. No address is wrong for a prefetch."""
    cdef const char* row = bag.table + bag.indices[min(entry + LOOK_AHEAD, bag.entries - 1)] * bag.pitch
    cdef Py_ssize_t line
    for line in range((n + LINE - 1) // LINE):
        prefetch(row + line * LINE)
    prefetch(row + n - 1)


cdef inline Py_ssize_t add_columns(real like, Bag bag, int before, Py_ssize_t n, char* sums) noexcept nogil:
    """Sum `before` vectors and n more columns of the bag's rows, in registers. It returns the number of rows."""
    cdef Py_ssize_t step = sizeof(like), entry, index, count = 0
    cdef const char* row
    cdef real weight, zero = full_like(like, 0.), a = zero, b = zero, c = zero, last = zero
    for entry in range(bag.begin, bag.end):
        look_ahead(bag, entry, (before + 1) * step)
        index = index_below(bag.indices + entry, bag.rows)
        if index < 0 or index == bag.skipped:
            continue
        row, weight = bag.table + index * bag.pitch, spread_like(like, bag.weights + entry * bag.weight_step)
        if before > 0:
            a = fma(load_like(like, row), weight, a)
        if before > 1:
            b = fma(load_like(like, row + step), weight, b)
        if before > 2:
            c = fma(load_like(like, row + 2 * step), weight, c)
        last = fma(load_first(zero, row + before * step, n), weight, last)
        count += 1
    store_to(a, sums)
    store_to(b, sums + step)
    store_to(c, sums + 2 * step)
    store_to(last, sums + before * step)
    return count


cdef inline Py_ssize_t add_rows(real like, Bag bag, Py_ssize_t width, char* sums) noexcept nogil:
    """The sum of a bag whose rows need no copy, four vectors at a time."""
    cdef Py_ssize_t lanes = lane_count(like), count = 0
    while width > 0:
        if width > 3 * lanes:
            count = add_columns(like, bag, 3, width - 3 * lanes, sums)
        elif width > 2 * lanes:
            count = add_columns(like, bag, 2, width - 2 * lanes, sums)
        elif width > lanes:
            count = add_columns(like, bag, 1, width - lanes, sums)
        else:
            count = add_columns(like, bag, 0, width, sums)
        bag.table += 4 * sizeof(like)
        sums += 4 * sizeof(like)
        width -= 4 * lanes
    return count


cdef inline Py_ssize_t merge_rows(
    real like, const Task* task, Bag bag, char* totals, char* marks, char* spare
) noexcept nogil:
    """Any other bag, a row at a time through `spare`. The rows of the maxima go to `marks`, as floats."""
    cdef const View* table = &task.arrays[3]
    cdef Py_ssize_t width = table.shape[1], entry, index, count = 0, at, n
    cdef bint is_max = task.integers[0] == MAX
    cdef real x, total, weight, zero = full_like(like, 0.)
    cdef Mask wins
    memset(totals, 0, spare - totals)
    for entry in range(bag.begin, bag.end):
        look_ahead(bag, entry, min(width * table.itemsize, <Py_ssize_t>PREFETCHED_BYTES))
        index = index_below(bag.indices + entry, bag.rows)
        if index < 0 or index == bag.skipped:
            continue
        load_run(task, table, bag.table + index * bag.pitch, table.strides[1], spare, dtype_of(like), width)
        weight = full_like(like, <double>index) if is_max else spread_like(like, bag.weights + entry * bag.weight_step)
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
    cdef Py_ssize_t size = bit_width(like) // 8, width = table.shape[1], item, count, at
    cdef bint direct = table.dtype == dtype_of(like) and not table.swapped and table.strides[1] == size
    cdef bint in_place = out.dtype == dtype_of(like)
    cdef char* marks = scratch + width * size + WIDEST
    cdef char* target
    cdef real total, one = full_like(like, 1.)
    cdef Bag bag = Bag(
        table.data, table.strides[0], table.shape[0], task.integers[1], <const int64_t*>task.arrays[4].data, 0, 0,
        task.arrays[4].shape[0], task.arrays[6].data, size,
    )
    if not bag.weights:
        bag.weights, bag.weight_step = <const char*>&one, 0
    for item in range(begin, end):
        bag.begin, bag.end, target = starts[item], starts[item + 1], out.data + item * width * out.itemsize
        if direct and width and mode != MAX:
            count = add_rows(like, bag, width, scratch)
        else:
            count = merge_rows(like, task, bag, scratch, marks, marks + (marks - scratch))
        at = 0
        while at < width:
            total = load_like(like, scratch + at * size)
            if mode == MEAN and count:
                total = total / <double>count
            store_first(total, (target if in_place else scratch) + at * size, width - at)
            at += lane_count(like)
        if not in_place:
            store_run(task, out, target, out.itemsize, scratch, dtype_of(like), width)
        if sizes:
            sizes[item] = count
        if winners:
            task.transfer.cast[dtype_of(like)][<int>INT64](<char*>(winners + item * width), marks, width)


cdef int bags(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """An item is a bag: the table's rows indices[starts[bag]:starts[bag + 1]], but for the row `skipped`.

    The arrays are the result, the sizes and the rows of the maxima if wanted, the table, the indices, the starts, and
    any weights; the integers are the mode, `skipped`, and the dtype of the sums and the weights.
    """
    cdef f32 single
    cdef f64 wide
    if task.integers[2] == FLOAT32:
        reduce_bags(single, task, begin, end, scratch)
    else:
        reduce_bags(wide, task, begin, end, scratch)
    return 0


addresses = {"remap": <size_t>&remap, "follow": <size_t>&follow, "bags": <size_t>&bags}
