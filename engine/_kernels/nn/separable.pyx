"""Compute every pool and resampler: each output combines the inputs that a table per axis lists for it.

The source is seen as (batch, plane, D, H, W, lane); the channels are the planes or, if they come last, the lanes.
An item is a block of output rows, or a tile of that along W:

1. For each output row, whole source rows are combined, which does D and H.
2. The block is transposed, so that an element's values in all rows lie side by side.
3. Those runs are combined in the same way, which does W, and the block is transposed back.

Every step works on contiguous vectors whatever the tables hold, and each output is written once. Small windows
that slide along a contiguous W by one or two need no transposition: `slide` takes them straight from the source.
"""

from engine._kernels.abi cimport FLOAT32, UINT8
from engine._kernels.nn._elements cimport (
    Extent, ceiling, dtype_of, load_halves, move_block, one_copy, store_halves, transpose_block
)
from engine._kernels.nn._runs cimport Runs, combine_runs, greater, greatest, locate, weigh, weigh_pair
from engine._kernels.nn.parameters cimport BATCH, GREATEST, LOCATED, MEAN, WEIGHTED, Separable
from engine._kernels.task cimport Task, View
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport load_like, spread_like, store_first, store_to


cdef enum:
    OUT, POSITIONS, SOURCE, SPANS, TABLES  # the arrays; each axis has four

# An output takes the inputs base + sources[t], with weights[t], for t in [begin, end).
cdef struct Entry:
    Py_ssize_t begin, end, base

cdef struct Axis:
    const Entry* entries
    const Py_ssize_t* sources
    const double* weights
    const double* divisors

# The taps of a window of a pool, in bytes from its first. A pool's entries all begin at 0, so their ends say which.
cdef struct Window:
    Py_ssize_t depth, height, width, taps
    Py_ssize_t offsets[BATCH]


cdef one_copy move_rows(
    const Task* task, const View* view, char* array, char* buffer, Extent rows, Extent row, bint store
) noexcept nogil:
    cdef int dtype = (<const Separable*>task.parameters).dtype
    move_block(task, view, array, buffer, dtype, Extent(1, 0, 0), rows, row, store)


cdef inline bint is_contiguous(const View* source) noexcept nogil:
    """Return whether the source's rows are contiguous and in native byte order."""
    cdef Py_ssize_t lanes = source.shape[5], size = source.itemsize
    return source.strides[4] == lanes * size and (lanes == 1 or source.strides[5] == size) and not source.swapped


cdef one_copy combine_rows(
    real like, const Task* task, const Axis* axes, const char* corner, Py_ssize_t d, Py_ssize_t h, Py_ssize_t span,
    char* target, char* spare,
) noexcept nogil:
    """Do step 1 for entries d and h of the tables. Rows that need a cast or a copy come singly through `spare`."""
    cdef const Separable* given = <const Separable*>task.parameters
    cdef const View* source = &task.arrays[SOURCE]
    cdef Py_ssize_t size = bit_width(like) // 8, lanes = source.shape[5], z, y
    cdef Entry deep = axes[0].entries[d], down = axes[1].entries[h]
    cdef Py_ssize_t i = deep.begin if down.begin < down.end else deep.end, j = down.begin
    cdef Py_ssize_t offsets[BATCH]
    cdef double weights[BATCH]
    cdef bint of_bytes = source.dtype == UINT8 and size == 4 and given.mode <= MEAN and is_contiguous(source)
    of_bytes = of_bytes and span * lanes >= 2 * lane_count(like)
    cdef bint direct = of_bytes or (source.dtype == dtype_of(like) and is_contiguous(source))
    cdef bint resume = False
    cdef Runs runs = Runs(spare, &offsets[0], &weights[0], 1, 0, 0, 0, of_bytes)
    if direct:
        runs.base = corner
    while True:
        runs.count = 0
        while i < deep.end and runs.count < (BATCH if direct else 1):
            z, y = deep.base + axes[0].sources[i], down.base + axes[1].sources[j]
            offsets[runs.count] = z * source.strides[2] + y * source.strides[3]
            if given.mode == LOCATED:
                weights[runs.count] = (z * source.shape[3] + y) * source.shape[4]
            else:
                weights[runs.count] = axes[0].weights[i] * axes[1].weights[j]
            runs.count += 1
            j += 1
            if j == down.end:
                i, j = i + 1, down.begin
        if runs.count and not direct:
            move_rows(
                task, source, <char*>corner + offsets[0], spare, Extent(span, source.strides[4], lanes * size),
                Extent(lanes, source.strides[5 if lanes > 1 else 4], size), False,
            )
            offsets[0] = 0
        combine_runs(like, given.mode, runs, target, given.buffer_bytes, span * lanes, resume)
        resume = True
        if i >= deep.end:
            return


cdef one_copy combine_columns(
    real like, int mode, Axis axis, Py_ssize_t first, Py_ssize_t count, const char* base, char* target,
    Py_ssize_t marks, Py_ssize_t n, const char* divisors,
) noexcept nogil:
    """Do step 3 on runs of n elements, in whole vectors. `base` is where the run of source column 0 would be."""
    cdef Py_ssize_t step = n * (bit_width(like) // 8), whole = lane_count(like), w, at
    cdef Entry entry
    cdef Runs runs
    cdef real value, where, second
    for w in range(first, first + count):
        entry, at = axis.entries[w], 0
        runs = Runs(
            base + entry.base * step, axis.sources + entry.begin, axis.weights + entry.begin, step,
            entry.end - entry.begin, marks, entry.base, False,
        )
        while mode == WEIGHTED and at + <Py_ssize_t>sizeof(like) < step:
            value, second = full_like(like, 0.), full_like(like, 0.)
            weigh_pair(&value, &second, &runs, at)
            store_to(value, target + at)
            store_to(second, target + at + sizeof(like))
            at += 2 * sizeof(like)
        while at < step:
            if mode == WEIGHTED:
                value = weigh(full_like(like, 0.), &runs, at, whole)
            elif mode == MEAN:
                value = load_like(like, divisors + at) * axis.divisors[w]
                value = weigh(full_like(like, 0.), &runs, at, whole) / value
            elif mode == GREATEST:
                value = greatest(full_like(like, -INF), &runs, at, whole)
            else:
                where = full_like(like, INF)
                value = locate(full_like(like, -INF), &where, &runs, True, at, whole)
                store_to(where, target + marks + at)
            store_to(value, target + at)
            at += sizeof(like)
        target += step


cdef inline void write_block(
    real like, const Task* task, const View* view, char* corner, Py_ssize_t pitch, char* block, char* spare,
    Py_ssize_t rows, Py_ssize_t n,
) noexcept nogil:
    """Transpose n runs of `rows` elements into rows of the output, which are `pitch` elements apart."""
    cdef Py_ssize_t size = bit_width(like) // 8, at = 0
    if view.dtype == dtype_of(like) and rows > 1:
        transpose_block(corner, pitch * size, block, rows * size, n, rows, size)
        return
    while view.dtype == UINT8 and at < n * rows * size:  # an image is rounded, and saturates
        store_to(rint(smaller(larger(load_like(like, block + at), 0.), 255.)), block + at)
        at += sizeof(like)
    if rows > 1:
        transpose_block(spare, n * size, block, rows * size, n, rows, size)
    move_rows(
        task, view, corner, spare if rows > 1 else block, Extent(rows, pitch * view.itemsize, n * size),
        Extent(n, view.itemsize, size), True,
    )


cdef inline real load_tap(real like, const char* start, Py_ssize_t gap, Py_ssize_t stride) noexcept nogil:
    return load_halves(like, start, gap, stride) if stride else spread_like(like, start)


cdef inline real fold_taps(
    real like, bint is_mean, const char* start, const Window* window, Py_ssize_t gap, Py_ssize_t stride
) noexcept nogil:
    """Return the sums or maxima of windows that are `stride` elements apart; with 0, of one window in every lane.

    A window that holds a NaN has NaN as its sum, so only then do the maxima need the slower comparison.
    """
    cdef real x, total = full_like(like, 0.), best = full_like(like, -INF)
    cdef Py_ssize_t t
    for t in range(window.taps):
        x = load_tap(like, start + window.offsets[t], gap, stride)
        total = total + x
        if not is_mean:
            best = larger(best, x)
    if not is_mean and any_lane(total != total):
        for t in range(window.taps):
            best = greater(best, load_tap(like, start + window.offsets[t], gap, stride))
    return total if is_mean else best


cdef inline void slide_run(
    real like, bint is_mean, const char* start, const Window* window, Py_ssize_t stride,
    double divisor, char* target, Py_ssize_t n,
) noexcept nogil:
    """Store n bytes of results, which fill half a vector at least. The last half overlaps the one before."""
    cdef Py_ssize_t at = 0, half = sizeof(like) // 2, gap
    cdef real value
    while at < n:
        at = min(at, n - half)
        gap = min(half, n - half - at)
        value = fold_taps(like, is_mean, start + at * stride, window, gap, stride)
        store_halves(value / divisor if is_mean else value, target + at, gap)
        at += sizeof(like)


cdef inline void list_taps(
    Window* window, const View* source, const Axis* axes, Entry deep, Entry down, Entry across
) noexcept nogil:
    """List the taps of a window, unless they are those of the last one."""
    cdef Py_ssize_t i, j, t, line
    if window.depth == deep.end and window.height == down.end and window.width == across.end:
        return
    window.depth, window.height, window.width, window.taps = deep.end, down.end, across.end, 0
    for i in range(deep.begin, deep.end):
        for j in range(down.begin, down.end):
            line = axes[0].sources[i] * source.strides[2] + axes[1].sources[j] * source.strides[3]
            for t in range(across.begin, across.end):
                window.offsets[window.taps] = line + axes[2].sources[t] * source.strides[4]
                window.taps += 1


cdef one_copy slide(
    real like, const Task* task, const Axis* axes, Window* regular, Window* edge, const char* plane, Py_ssize_t d,
    Py_ssize_t h, char* row, Py_ssize_t w, Py_ssize_t stop,
) noexcept nogil:
    """Compute outputs w to `stop` of a row of means or maxima. The two windows are kept from row to row."""
    cdef const Separable* given = <const Separable*>task.parameters
    cdef const View* source = &task.arrays[SOURCE]
    cdef Entry deep = axes[0].entries[d], down = axes[1].entries[h], across
    cdef Py_ssize_t size = bit_width(like) // 8, n
    cdef bint is_mean = given.mode == MEAN
    cdef double divisor
    cdef const char* start
    cdef real value
    plane += deep.base * source.strides[2] + down.base * source.strides[3]
    while w < stop:
        across, n = axes[2].entries[w], 1
        start = plane + across.base * size
        divisor = axes[0].divisors[d] * axes[1].divisors[h] * axes[2].divisors[w] if is_mean else 1.
        if given.regular_begin <= w < given.regular_end:
            list_taps(regular, source, axes, deep, down, across)
            n = min(given.regular_end, stop) - w
            if given.stride == 2:
                slide_run(like, is_mean, start, regular, 2, divisor, row + w * size, n * size)
            else:
                slide_run(like, is_mean, start, regular, 1, divisor, row + w * size, n * size)
        else:
            list_taps(edge, source, axes, deep, down, across)
            value = fold_taps(like, is_mean, start, edge, 0, 0)
            store_first(value / divisor if is_mean else value, row + w * size, 1)
        w += n


cdef void do_item(real like, const Task* task, const Axis* axes, Py_ssize_t item, char* scratch) noexcept nogil:
    cdef const Separable* given = <const Separable*>task.parameters
    cdef const View* source = &task.arrays[SOURCE]
    cdef const View* out = &task.arrays[OUT]
    cdef Py_ssize_t size = bit_width(like) // 8, lanes = source.shape[5], tiles = task.arrays[SPANS].shape[0]
    cdef Py_ssize_t per_plane = given.extent[0] * given.extent[1]
    cdef Py_ssize_t group = per_plane if given.per_plane else per_plane * source.shape[0] * source.shape[1]
    cdef Py_ssize_t blocks = ceiling(group, given.block), within = item // tiles % blocks * given.block
    cdef Py_ssize_t row = item // tiles // blocks * group + within, rows = min(given.block, group - within)
    cdef Py_ssize_t column = item % tiles * given.tile, columns = min(given.tile, given.extent[2] - column)
    cdef const Py_ssize_t* bounds = <const Py_ssize_t*>task.arrays[SPANS].data + item % tiles * 2
    cdef Py_ssize_t span = bounds[1] - bounds[0], width = span * lanes, run = rows * lanes, r, lane, k
    cdef Py_ssize_t plane = row // per_plane, d = row % per_plane // given.extent[1], h = row % given.extent[1]
    cdef Py_ssize_t own = plane if given.per_plane else 0, n = plane // source.shape[1], p = plane % source.shape[1]
    cdef Py_ssize_t pitch = given.extent[2] * lanes
    cdef double divisor
    cdef bint in_place
    cdef Py_ssize_t regular_run = min(given.regular_end, column + columns) - max(given.regular_begin, column)
    cdef bint slides = 2 * regular_run >= lane_count(like)
    cdef const char* corner
    # Each of the two buffers is followed by one for its positions.
    cdef char* first = scratch
    cdef char* second = scratch + 2 * given.buffer_bytes
    cdef char* divisors = scratch + 4 * given.buffer_bytes
    cdef Window regular, edge
    regular.depth = edge.depth = -1
    for r in range(rows):
        corner = source.data + n * source.strides[0] + p * source.strides[1]
        if slides:
            slide(
                like, task, axes, &regular, &edge, corner, d, h, out.data + (row + r) * pitch * size, column,
                column + columns,
            )
        else:
            combine_rows(
                like, task, axes, corner + bounds[0] * source.strides[4], own * given.extent[0] + d,
                own * given.extent[1] + h, span, first + r * width * size, second,
            )
        if given.mode == MEAN and not slides:
            divisor = axes[0].divisors[d] * axes[1].divisors[h]
            for lane in range(lanes):
                if size == 4:
                    (<float*>divisors)[lane * rows + r] = divisor
                else:
                    (<double*>divisors)[lane * rows + r] = divisor
        h += 1
        if h == given.extent[1]:
            h, d = 0, d + 1
            if d == given.extent[0]:
                d, p = 0, p + 1
                if p == source.shape[1]:
                    p, n = 0, n + 1
    if slides:
        return
    store_to(full_like(like, 1.), divisors + run * size)
    if rows > 1:
        for k in range(1 + (given.mode == LOCATED)):
            transpose_block(
                second + k * given.buffer_bytes, rows * size, first + k * given.buffer_bytes, width * size, rows, width,
                size,
            )
        first, second = second, first
    # One row of whole vectors needs neither a transposition nor a copy.
    in_place = rows == 1 and lanes % lane_count(like) == 0 and out.dtype == dtype_of(like) and given.mode != LOCATED
    if in_place:
        second = out.data + (row * pitch + column * lanes) * size
    combine_columns(
        like, given.mode, axes[2], own * given.extent[2] + column, columns, first - bounds[0] * run * size, second,
        given.buffer_bytes, run, divisors,
    )
    for k in range(0 if in_place else 1 + (given.mode == LOCATED)):
        out = &task.arrays[OUT + k]
        write_block(
            like, task, out, out.data + (row * pitch + column * lanes) * out.itemsize, pitch,
            second + k * given.buffer_bytes, first, rows, columns * lanes,
        )


cdef int separable(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    cdef Axis axes[3]
    cdef const View* tables
    cdef f32 single
    cdef f64 wide
    cdef Py_ssize_t index
    for index in range(3):
        tables = &task.arrays[TABLES + 4 * index]
        axes[index] = Axis(
            <Entry*>tables[0].data, <Py_ssize_t*>tables[1].data, <double*>tables[2].data, <double*>tables[3].data
        )
    for index in range(begin, end):
        if (<const Separable*>task.parameters).dtype == FLOAT32:
            do_item(single, task, axes, index, scratch)
        else:
            do_item(wide, task, axes, index, scratch)
    return 0


addresses = {"separable": <size_t>&separable}
