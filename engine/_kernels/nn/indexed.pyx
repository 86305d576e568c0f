"""Check and follow indices, for pads and nearest neighbours, pooling's positions, and bags of embeddings.

Index maps and the starts of bags are the op's own arrays. Other indices are a caller's, and read by `index_below`.
"""

from cython cimport floating
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from engine._kernels.abi cimport FLOAT32, FLOAT64, INT64
from engine._kernels.nn._elements cimport ceiling, copy_bytes, copy_vectors, dtype_of, index_below, one_copy, prefetch
from engine._kernels.nn.parameters cimport (
    ADD, BAG_MAX, BAG_MEAN, FETCH, LINE, PLACE, WIDEST, Bags, Follow, IndexRange, Remap
)
from engine._kernels.task cimport Task, View, load_run, store_run, swap_items
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport (
    first_lanes, load_first, load_like, spread_like, store_first, store_to, sum_of_lanes
)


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
    const double* weights
    Py_ssize_t weight_step


cdef int check_range(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Return 1 if one of the contiguous int64 indices is out of range and not exempt. An item is an index."""
    cdef IndexRange bounds = (<const IndexRange*>task.parameters)[0]
    cdef i64 x, start = spread_like(x, &bounds.start), stop = spread_like(x, &bounds.stop)
    cdef i64 exempt = spread_like(x, &bounds.exempt)
    cdef Mask wrong = no_lanes(), always = no_lanes() if bounds.has_exempt else ~no_lanes()
    while begin < end:
        x = load_first(start, task.arrays[0].data + 8 * begin, end - begin)
        wrong = wrong | (((x < start) | (x >= stop)) & ((x != exempt) | always) & first_lanes(x, end - begin))
        begin += lane_count(x)
    return any_lane(wrong)


cdef inline IndexMap map_of(const Task* task, int axis) noexcept nogil:
    cdef const Remap* given = <const Remap*>task.parameters
    return IndexMap(
        <const Py_ssize_t*>task.arrays[3 + axis].data, given.first[axis], given.count[axis], given.origin[axis],
        task.arrays[0].shape[axis], task.arrays[1].strides[axis],
    )


cdef inline const char* mapped(IndexMap axis, const char* start, Py_ssize_t index) noexcept nogil:
    """Return where entry `index` of an output axis comes from, or null for the filler."""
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
    """Fill some rows of one plane, of which the first goes to `target`."""
    cdef int last = (<const Remap*>task.parameters).last
    cdef IndexMap down = map_of(task, last - 1), across = map_of(task, last)
    cdef const char* filler = task.arrays[2].data
    cdef Py_ssize_t pitch = across.length * unit, after = across.first + across.count, line
    cdef bint is_contiguous = across.stride == unit and across.count * unit >= <Py_ssize_t>sizeof(f32)
    cdef const char* row
    cdef const char* previous = NULL
    for line in range(begin, end):
        row = mapped(down, plane, line)
        if line > begin and row == previous:
            copy_units(task, target, target - pitch, unit, across.length, unit)
        elif row == NULL:
            copy_units(task, target, filler, 0, across.length, unit)
        else:
            if is_contiguous:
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
    """Set out[i, j, ...] to source[map0(i), map1(j), ...], for a row along axis `last` per item.

    The arrays are the contiguous output, the source, one unit of filler, and each map's picks.
    """
    cdef const View* out = &task.arrays[0]
    cdef const Remap* given = <const Remap*>task.parameters
    cdef int last = given.last, axis
    cdef Py_ssize_t unit = given.unit, height = out.shape[last - 1], pitch = out.shape[last] * unit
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
    """Follow n indices. Steps count elements, and an index moves by `far` in its plane, which has `pixels`."""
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
    cdef const Follow* given = <const Follow*>task.parameters
    cdef int mode = given.mode, axis
    cdef const Py_ssize_t* shape = task.arrays[0].shape
    cdef Py_ssize_t size = sizeof(floating), block = given.block, blocks = ceiling(shape[1], block), i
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

    An item is one channel of an image or, where they are contiguous, a block of them. No index leads out of its
    plane, so items never meet. A negative index is skipped. The arrays are aligned, the first two of one dtype.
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
    """Sum `before` vectors and n more columns of the bag's rows, in registers. Return the number of rows."""
    cdef Py_ssize_t step = sizeof(like), entry, index, count = 0
    cdef const char* row
    cdef real weight, zero = full_like(like, 0.), a = zero, b = zero, c = zero, last = zero
    for entry in range(bag.begin, bag.end):
        look_ahead(bag, entry, (before + 1) * step)
        index = index_below(bag.indices + entry, bag.rows)
        if index < 0 or index == bag.skipped:
            continue
        row, weight = bag.table + index * bag.pitch, full_like(like, bag.weights[entry * bag.weight_step])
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
    """Sum a bag whose rows need no copy, four vectors at a time. Return the number of rows."""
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
    """Reduce any other bag, a row at a time through `spare`. The rows of the maxima go to `marks`, as floats."""
    cdef const View* table = &task.arrays[3]
    cdef Py_ssize_t width = table.shape[1], entry, index, count = 0, at, n
    cdef bint is_max = (<const Bags*>task.parameters).mode == BAG_MAX
    cdef real x, total, weight, zero = full_like(like, 0.)
    cdef Mask wins
    memset(totals, 0, spare - totals)
    for entry in range(bag.begin, bag.end):
        look_ahead(bag, entry, min(width * table.itemsize, <Py_ssize_t>PREFETCHED_BYTES))
        index = index_below(bag.indices + entry, bag.rows)
        if index < 0 or index == bag.skipped:
            continue
        load_run(task, table, bag.table + index * bag.pitch, table.strides[1], spare, dtype_of(like), width)
        weight = full_like(like, <double>index if is_max else bag.weights[entry * bag.weight_step])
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


cdef inline void reduce_bag(real like, const Task* task, Bag bag, Py_ssize_t item, char* scratch) noexcept nogil:
    cdef const View* out = &task.arrays[0]
    cdef int64_t* sizes = <int64_t*>task.arrays[1].data
    cdef int64_t* winners = <int64_t*>task.arrays[2].data
    cdef const View* table = &task.arrays[3]
    cdef int mode = (<const Bags*>task.parameters).mode
    cdef Py_ssize_t size = bit_width(like) // 8, width = table.shape[1], count, at = 0
    cdef bint direct = table.dtype == dtype_of(like) and not table.swapped and table.strides[1] == size
    cdef bint in_place = out.dtype == dtype_of(like)
    cdef char* marks = scratch + width * size + WIDEST
    cdef char* target = out.data + item * width * out.itemsize
    cdef real total
    if direct and width and mode != BAG_MAX:
        count = add_rows(like, bag, width, scratch)
    else:
        count = merge_rows(like, task, bag, scratch, marks, marks + (marks - scratch))
    while at < width:
        total = load_like(like, scratch + at * size)
        if mode == BAG_MEAN and count:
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
    """Reduce a bag per item: the table's rows indices[starts[bag]:starts[bag + 1]], but for the row `skipped`.

    The arrays are the result, the sizes and the rows of the maxima if wanted, the table, the indices, the starts, any
    float64 weights, and each index's bag if wanted.
    """
    cdef const Bags* given = <const Bags*>task.parameters
    cdef const View* table = &task.arrays[3]
    cdef const int64_t* starts = <const int64_t*>task.arrays[5].data
    cdef int64_t* bag_of = <int64_t*>task.arrays[7].data
    cdef Py_ssize_t item, entry
    cdef double one = 1
    cdef f32 single
    cdef f64 wide
    cdef Bag bag = Bag(
        table.data, table.strides[0], table.shape[0], given.skipped, <const int64_t*>task.arrays[4].data, 0, 0,
        task.arrays[4].shape[0], &one, 0,
    )
    if task.arrays[6].data:
        bag.weights, bag.weight_step = <const double*>task.arrays[6].data, 1
    for item in range(begin, end):
        bag.begin, bag.end = starts[item], starts[item + 1]
        if bag.end - bag.begin <= given.narrow_entries:
            reduce_bag(single, task, bag, item, scratch)
        else:
            reduce_bag(wide, task, bag, item, scratch)
        for entry in range(bag.begin, bag.end if bag_of else 0):
            bag_of[entry] = item
    return 0


cdef int invert_bags(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """List the bags that use each row of the table, and the scale of each use, by a counting sort in one item.

    It fills the starts (rows + 2), the bags and the scales, from the indices, their bags, the bags' sizes and any
    weights. The indices are read once, into the scratch space.
    """
    cdef const Bags* given = <const Bags*>task.parameters
    cdef int64_t* starts = <int64_t*>task.arrays[0].data
    cdef double* scales = <double*>task.arrays[2].data
    cdef const int64_t* bag_of = <const int64_t*>task.arrays[4].data
    cdef const int64_t* sizes = <const int64_t*>task.arrays[5].data
    cdef const double* weights = <const double*>task.arrays[6].data
    cdef Py_ssize_t* keys = <Py_ssize_t*>scratch
    cdef Py_ssize_t rows = task.arrays[0].shape[0] - 2, entries = task.arrays[3].shape[0], entry, row, bag, place
    memset(starts, 0, 8 * (rows + 2))
    for entry in range(entries):
        row = index_below(<const int64_t*>task.arrays[3].data + entry, rows)
        keys[entry] = -1 if row == given.skipped or bag_of[entry] < 0 else row
        starts[keys[entry] + 2] += keys[entry] >= 0
    for row in range(rows):
        starts[row + 2] += starts[row + 1]
    for entry in range(entries):
        if keys[entry] >= 0:
            place, bag = starts[keys[entry] + 1], index_below(bag_of + entry, task.arrays[5].shape[0])
            starts[keys[entry] + 1] += 1
            (<int64_t*>task.arrays[1].data)[place], scales[place] = bag, weights[entry] if weights else 1.
            if given.mode == BAG_MEAN and bag >= 0:
                scales[place] /= max(sizes[bag], 1)
    for row in range(rows if given.by_frequency else 0):
        for place in range(starts[row], starts[row + 1]):
            scales[place] /= starts[row + 1] - starts[row]
    return 0


cdef int bag_dots(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Set out[i] to the dot product of gradient[bags[i]] and table[indices[i]], given in that order, for item i."""
    cdef const View* gradient = &task.arrays[1]
    cdef const View* table = &task.arrays[3]
    cdef Py_ssize_t width = table.shape[1], entry, bag, row, at
    cdef char* second = scratch + 8 * width
    cdef f64 total, zero = full_like(total, 0.)
    for entry in range(begin, end):
        bag = index_below(<const int64_t*>task.arrays[2].data + entry, gradient.shape[0])
        row, total, at = index_below(<const int64_t*>task.arrays[4].data + entry, table.shape[0]), zero, 0
        if bag >= 0 and row >= 0 and row != (<const Bags*>task.parameters).skipped:
            load_run(
                task, gradient, gradient.data + bag * gradient.strides[0], gradient.strides[1], scratch, FLOAT64, width
            )
            load_run(task, table, table.data + row * table.strides[0], table.strides[1], second, FLOAT64, width)
            while at < width:
                total = fma(
                    load_first(zero, scratch + 8 * at, width - at), load_first(zero, second + 8 * at, width - at), total
                )
                at += lane_count(total)
        (<double*>task.arrays[0].data)[entry] = lane(sum_of_lanes(total), 0)
    return 0


addresses = {
    "check_range": <size_t>&check_range, "remap": <size_t>&remap, "follow": <size_t>&follow, "bags": <size_t>&bags,
    "invert_bags": <size_t>&invert_bags, "bag_dots": <size_t>&bag_dots,
}
