"""Compute a convolution and the gradient of its weights on tiles of the im2col matrix, and that matrix itself.

The gradient of the input is a convolution too; see `_ops/nn/correlation.py`. Arrays are (N, C, D, H, W).
"""

from libc.string cimport memset

from engine._kernels.abi cimport FLOAT32, ITEMSIZES
from engine._kernels.nn._depthwise cimport STEP, Ahead, ahead_in, dot_taps, sum_taps
from engine._kernels.nn._elements cimport ceiling, copy_bytes, dtype_of, one_copy, spread
from engine._kernels.nn._tiles cimport Tile, bytes_of, move_tile, new_tile, spaced, taps_of
from engine._kernels.nn.parameters cimport LINE, WIDEST, Convolution, Grid, Unfold
from engine._kernels.task cimport Task, View, load_run, store_run
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport load_first, load_like, store_to
from engine._kernels.vec.gemm cimport Product, multiply_listed_strip, strip_width


# RESULT is the convolution's result or the gradient of it, and WEIGHTS the weights or partial sums of theirs.
cdef enum:
    RESULT, SOURCE, WEIGHTS, BIAS, OFFSETS

# Steps are in bytes.
cdef struct Matrix:
    char* data
    Py_ssize_t row_step, column_step

# A matrix whose entry (i, j) lies rows[i] * row_step + columns[j] bytes on. Without `rows`, that of i is i.
cdef struct Scattered:
    const char* data
    const Py_ssize_t* rows
    Py_ssize_t row_step
    const Py_ssize_t* columns


cdef void gather(const Task* task, int array, const Grid* grid, const Tile* tile) noexcept nogil:
    memset(tile.data, 0, bytes_of(tile))
    move(task, array, grid, tile, False)


cdef one_copy move(const Task* task, int array, const Grid* grid, const Tile* tile, bint store) noexcept nogil:
    move_tile(task, &task.arrays[array], grid, tile, store)


cdef inline Scattered scattered(Matrix a, Py_ssize_t n, Py_ssize_t* columns) noexcept nogil:
    """Describe `a` as a Scattered, with the offsets of its n columns stored in `columns`."""
    cdef Py_ssize_t column
    for column in range(n):
        columns[column] = column * a.column_step
    return Scattered(a.data, NULL, a.row_step, columns)


cdef inline void add_product(real like, Product p) noexcept nogil:
    """Add a b to c. Tiles are laid out for this, so nothing is packed: each strip of b stays while all of a passes."""
    cdef Py_ssize_t left = p.n, size = bit_width(like) // 8
    cdef real one = full_like(like, 1.)
    p.beta = <const char*>&one
    while left:
        p.n = strip_width(like, left)
        multiply_listed_strip(like, &p)
        p.b, p.c, left = p.b + p.n * size, p.c + p.n * size, left - p.n


cdef one_copy multiply(
    int dtype, Matrix c, Scattered a, Matrix b, Py_ssize_t m, Py_ssize_t n, Py_ssize_t k
) noexcept nogil:
    cdef f32 single
    cdef f64 wide
    cdef Product p = Product(
        c.data, a.data, b.data, c.row_step, a.row_step, 0, b.row_step, m, n, k, NULL, NULL, a.rows, a.columns
    )
    if dtype == FLOAT32:
        add_product(single, p)
    else:
        add_product(wide, p)


cdef inline Matrix as_matrix(const Tile* tile) noexcept nogil:
    return Matrix(tile.data, tile.row_bytes, tile.position_bytes)


cdef inline Matrix transposed(const Tile* tile) noexcept nogil:
    return Matrix(tile.data, tile.position_bytes, tile.row_bytes)


cdef inline char* after_tables(const Convolution* conv, char* scratch) noexcept nogil:
    """Return the scratch space that follows an index for each position of a tile and each row of a block."""
    return scratch + ceiling((conv.tile + conv.row_block) * sizeof(Py_ssize_t), LINE) * LINE


cdef inline Tile result_tile(
    const Convolution* conv, char* data, bint interleaved, Py_ssize_t group, Py_ssize_t first, Py_ssize_t tile
) noexcept nogil:
    return spaced(new_tile(
        data, conv.dtype, ITEMSIZES[conv.dtype], interleaved, group * conv.filters, conv.filters, first,
        min(conv.filter_block, conv.filters - first), tile * conv.tile,
        min(conv.tile, conv.positions - tile * conv.tile),
    ))


cdef inline Tile load_columns(const Task* task, const Tile* result, Py_ssize_t group, Py_ssize_t row) noexcept nogil:
    """Load the tile of the im2col matrix that goes with a tile of the result, behind it in the scratch space."""
    cdef const Convolution* conv = <const Convolution*>task.parameters
    cdef Py_ssize_t channels = conv.rows // taps_of(&conv.window)
    cdef Tile columns = spaced(new_tile(
        result.data + bytes_of(result), conv.dtype, ITEMSIZES[conv.dtype], conv.interleaved, group * channels, channels,
        row, min(conv.row_block, conv.rows - row), result.position, result.positions,
    ))
    gather(task, SOURCE, &conv.window, &columns)
    return columns


cdef inline Tile item_tile(const Task* task, char* data, bint interleaved, Py_ssize_t item) noexcept nogil:
    """Return an item's results, set to the bias. An item is a tile of positions, a group and a block of filters."""
    cdef const Convolution* conv = <const Convolution*>task.parameters
    cdef Py_ssize_t groups = task.arrays[WEIGHTS].shape[0], blocks = ceiling(conv.filters, conv.filter_block)
    cdef Py_ssize_t size = ITEMSIZES[conv.dtype], index
    cdef Tile result = result_tile(
        conv, data, interleaved, item // blocks % groups, item % blocks * conv.filter_block, item // blocks // groups
    )
    cdef const char* bias = task.arrays[BIAS].data + (result.channel + result.row) * size
    if interleaved:
        for index in range(result.positions):
            copy_bytes(data + index * result.position_bytes, bias, result.rows * size)
    else:
        for index in range(result.rows):
            spread(data + index * result.row_bytes, bias + index * size, size, result.row_bytes // size)
    return result


cdef inline Matrix weights_at(const Task* task, Py_ssize_t group, Py_ssize_t row, Py_ssize_t column) noexcept nogil:
    cdef const Py_ssize_t* strides = task.arrays[WEIGHTS].strides
    return Matrix(
        task.arrays[WEIGHTS].data + group * strides[0] + row * strides[1] + column * strides[2], strides[1], strides[2]
    )


cdef int by_positions(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Convolve by a GEMM whose vectors run along the positions. WEIGHTS is (groups, filters, rows)."""
    cdef const Convolution* conv = <const Convolution*>task.parameters
    cdef Py_ssize_t item, group, block
    cdef Tile result, columns
    for item in range(begin, end):
        result = item_tile(task, after_tables(conv, scratch), False, item)
        group = result.channel // conv.filters
        for block in range(ceiling(conv.rows, conv.row_block)):
            columns = load_columns(task, &result, group, block * conv.row_block)
            multiply(
                conv.dtype, as_matrix(&result),
                scattered(weights_at(task, group, result.row, columns.row), columns.rows, <Py_ssize_t*>scratch),
                as_matrix(&columns), result.rows, result.positions, columns.rows,
            )
        move(task, RESULT, &conv.plain, &result, True)
    return 0


cdef inline Py_ssize_t list_places(const Convolution* conv, const Tile* result, Py_ssize_t* places) noexcept nogil:
    """Return the first output's position in the window's grid, and store how far each output lies from that."""
    cdef const Py_ssize_t* lengths = &conv.plain.extent[0]
    cdef const Py_ssize_t* extent = &conv.window.extent[0]
    cdef Py_ssize_t w = result.position % lengths[2], line = result.position // lengths[2], first = 0, place = 0
    cdef Py_ssize_t index, plane
    for index in range(result.positions):
        if index == 0 or w == 0:
            plane = line // lengths[1]
            place = plane // lengths[0] * extent[0] + plane % lengths[0] * conv.steps[0]
            place = (place * extent[1] + line % lengths[1] * conv.steps[1]) * extent[2] + w * conv.steps[2]
            first = first if index else place
        places[index] = place - first
        place += conv.steps[2]
        w += 1
        if w == lengths[2]:
            w, line = 0, line + 1
    return first


cdef int by_filters(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Convolve by a GEMM whose vectors run along the filters. WEIGHTS is (groups, rows, filters and some room).

    It reads the im2col matrix by elements, so the matrix need not exist. Along some axes the window has one tap
    and covers the padded source, and the kernel's taps are offsets in it. OFFSETS has, for each tap of the kernel, its
    tap of the window and its offset in positions. A block of rows is whole channels.
    """
    cdef const Convolution* conv = <const Convolution*>task.parameters
    cdef const Py_ssize_t* table = <const Py_ssize_t*>task.arrays[OFFSETS].data
    cdef Py_ssize_t taps = task.arrays[OFFSETS].shape[0], copies = taps_of(&conv.window), channels = conv.rows // taps
    cdef Py_ssize_t most = conv.row_block // taps, item, group, first, block, count, tap, channel, row
    cdef Py_ssize_t* places = <Py_ssize_t*>scratch
    cdef Py_ssize_t* offsets = places + conv.tile
    cdef Tile result, source
    for item in range(begin, end):
        result = item_tile(task, after_tables(conv, scratch), True, item)
        group, first = result.channel // conv.filters, list_places(conv, &result, places)
        for block in range(ceiling(channels, most)):
            count = min(most, channels - block * most)
            source = spaced(new_tile(
                result.data + bytes_of(&result), conv.dtype, ITEMSIZES[conv.dtype], conv.interleaved,
                group * channels + block * most, count, 0, count * copies, first,
                places[result.positions - 1] + conv.reach + 1,
            ))
            gather(task, SOURCE, &conv.window, &source)
            for channel in range(count):
                for tap in range(taps):
                    row = table[2 * tap] * count + channel if conv.interleaved else channel * copies + table[2 * tap]
                    offsets[channel * taps + tap] = row * source.row_bytes + table[2 * tap + 1] * source.position_bytes
            multiply(
                conv.dtype, transposed(&result), Scattered(source.data, places, source.position_bytes, offsets),
                weights_at(task, group, block * conv.row_block, result.row), result.positions, result.rows,
                count * taps,
            )
        move(task, RESULT, &conv.plain, &result, True)
    return 0


cdef int weights_by_gemm(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Add a part of the positions per item to a block of WEIGHTS, which is (parts, groups, rows, filters and room).

    A block of filters is whole vectors, so that no two items write to one.
    """
    cdef const Convolution* conv = <const Convolution*>task.parameters
    cdef const View* sums = &task.arrays[WEIGHTS]
    cdef Py_ssize_t parts = sums.shape[0], groups = sums.shape[1], tiles = ceiling(conv.positions, conv.tile)
    cdef Py_ssize_t filter_blocks = ceiling(conv.filters, conv.filter_block)
    cdef Py_ssize_t row_blocks = ceiling(conv.rows, conv.row_block), item, row, first, group, part, tile
    cdef Tile result, columns
    cdef Matrix target = Matrix(NULL, sums.strides[2], sums.itemsize)
    for item in range(begin, end):
        row, first = item % row_blocks * conv.row_block, item // row_blocks % filter_blocks * conv.filter_block
        group, part = item // row_blocks // filter_blocks % groups, item // row_blocks // filter_blocks // groups
        target.data = sums.data + part * sums.strides[0] + group * sums.strides[1]
        target.data += row * target.row_step + first * target.column_step
        for tile in range(tiles * part // parts, tiles * (part + 1) // parts):
            result = result_tile(conv, after_tables(conv, scratch), True, group, first, tile)
            gather(task, RESULT, &conv.plain, &result)
            columns = load_columns(task, &result, group, row)
            multiply(
                conv.dtype, target, scattered(as_matrix(&columns), result.positions, <Py_ssize_t*>scratch),
                transposed(&result), columns.rows, result.rows, result.positions,
            )
    return 0


cdef inline Tile channel_tile(
    const Task* task, char* data, Py_ssize_t block, Py_ssize_t tile, Py_ssize_t positions
) noexcept nogil:
    cdef const Convolution* conv = <const Convolution*>task.parameters
    cdef Py_ssize_t size = ITEMSIZES[conv.dtype], lanes = WIDEST // size if conv.interleaved else 1
    cdef Tile result = new_tile(
        data, conv.dtype, size, conv.interleaved, block * lanes,
        min(lanes, task.arrays[SOURCE].shape[1] - block * lanes), 0, lanes, tile * conv.tile, positions,
    )
    result.rows = result.channels
    return result


cdef char* load_phases(const Task* task, char* data, Py_ssize_t block, Py_ssize_t tile, bint clear) noexcept nogil:
    """Fill a buffer per phase, and return their end. Another block of the same tile finds the padding cleared."""
    cdef const Convolution* conv = <const Convolution*>task.parameters
    cdef Tile phase = channel_tile(task, data, block, tile, conv.tile + conv.reach)
    cdef Py_ssize_t index
    if clear:
        memset(data, 0, taps_of(&conv.window) * bytes_of(&phase))
    for index in range(taps_of(&conv.window)):
        phase.row = index * phase.channels
        move(task, SOURCE, &conv.window, &phase, False)
        phase.data += bytes_of(&phase)
    return phase.data


cdef inline Ahead ahead_of(const Task* task, int array, Py_ssize_t item, Py_ssize_t steps) noexcept nogil:
    cdef const Convolution* conv = <const Convolution*>task.parameters
    cdef const View* weights = &task.arrays[WEIGHTS]
    cdef double images = <double>conv.tile / (conv.plain.extent[0] * conv.plain.extent[1] * conv.plain.extent[2])
    return ahead_in(
        &task.arrays[array], item % weights.shape[0] * weights.shape[2], conv.interleaved,
        item // weights.shape[0] * images, images / steps,
    )


cdef int depthwise(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Convolve a tile and a block of channels per item. WEIGHTS is (blocks, taps and bias, channels in a block)."""
    cdef const Convolution* conv = <const Convolution*>task.parameters
    cdef const View* given = &task.arrays[WEIGHTS]
    cdef Py_ssize_t blocks = given.shape[0], size = given.itemsize, steps = conv.tile * given.shape[2] * size // STEP
    cdef Py_ssize_t item, block, tap
    cdef char* phases = scratch + given.shape[1] * WIDEST
    cdef char* target
    cdef const char* weights
    cdef Tile result
    cdef Ahead next_source, own_result
    cdef f32 single
    cdef f64 wide
    for item in range(begin, end):
        block = item % blocks
        weights = given.data + block * given.shape[1] * given.shape[2] * size
        if not conv.interleaved:
            for tap in range(given.shape[1]):
                spread(scratch + tap * WIDEST, weights + tap * size, size, WIDEST // size)
            weights = scratch
        target = load_phases(task, phases, block, item // blocks, item == begin or block == 0)
        next_source, own_result = ahead_of(task, SOURCE, item + 1, steps), ahead_of(task, RESULT, item, steps)
        if size == 4:
            sum_taps(single, &task.arrays[OFFSETS], phases, weights, target, steps, next_source, own_result)
        else:
            sum_taps(wide, &task.arrays[OFFSETS], phases, weights, target, steps, next_source, own_result)
        result = channel_tile(task, target, block, item // blocks, conv.tile)
        move(task, RESULT, &conv.plain, &result, True)
    return 0


cdef int weights_depthwise(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Add a part of the positions per item to a block of WEIGHTS, which is (parts, blocks, taps, WIDEST bytes)."""
    cdef const Convolution* conv = <const Convolution*>task.parameters
    cdef const View* sums = &task.arrays[WEIGHTS]
    cdef Py_ssize_t parts = sums.shape[0], blocks = sums.shape[1], tiles = ceiling(conv.positions, conv.tile)
    cdef Py_ssize_t item, tile
    cdef Tile result
    cdef char* gradient
    cdef char* target
    cdef f32 single
    cdef f64 wide
    for item in range(begin, end):
        target = sums.data + item * sums.shape[2] * WIDEST
        for tile in range(tiles * (item // blocks) // parts, tiles * (item // blocks + 1) // parts):
            gradient = load_phases(task, scratch, item % blocks, tile, True)
            result = channel_tile(task, gradient, item % blocks, tile, conv.tile)
            gather(task, RESULT, &conv.plain, &result)
            if sums.itemsize == 4:
                dot_taps(single, &task.arrays[OFFSETS], scratch, gradient, target, bytes_of(&result) // STEP)
            else:
                dot_taps(wide, &task.arrays[OFFSETS], scratch, gradient, target, bytes_of(&result) // STEP)
    return 0


cdef int unfold(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Unfold a channel of an image per item. RESULT is contiguous (N, C, taps, positions), of the source's dtype."""
    cdef const Unfold* given = <const Unfold*>task.parameters
    cdef const View* out = &task.arrays[RESULT]
    cdef Py_ssize_t channels = out.shape[1], taps = out.shape[2], positions = out.shape[3], item = begin, count
    cdef Tile tile
    while item < end:
        count = min(end - item, channels - item % channels, given.planes)
        tile = new_tile(
            out.data + item * taps * positions * out.itemsize, out.dtype, out.itemsize, False, item % channels, count,
            0, count * taps, item // channels * positions, positions,
        )
        gather(task, SOURCE, &given.grid, &tile)
        item += count
    return 0


cdef void fold_row(real like, const Task* task, Py_ssize_t item, char* scratch) noexcept nogil:
    """Add the taps to one buffer per phase of the stride, where they are contiguous, and interleave the phases."""
    cdef const Grid* grid = <const Grid*>task.parameters
    cdef const View* out = &task.arrays[RESULT]
    cdef const View* source = &task.arrays[SOURCE]
    cdef Py_ssize_t size = bit_width(like) // 8, width = out.shape[3], stride = grid.stride[2]
    cdef Py_ssize_t y = item % out.shape[2], plane = item // out.shape[2], phases = min(stride, width)
    cdef Py_ssize_t pitch = ceiling(width, stride) * size + WIDEST, i, j, line, shift, first, n, at
    cdef char* spare = scratch + phases * pitch
    cdef const char* corner = source.data + plane // out.shape[1] * source.strides[0]
    cdef const char* run
    cdef char* target
    cdef real zero = full_like(like, 0.)
    corner += plane % out.shape[1] * source.strides[1]
    memset(scratch, 0, phases * pitch)
    for i in range(grid.kernel[1]):
        line = y + grid.padding[1] - i * grid.dilation[1]
        if line < 0 or line % grid.stride[1] or line // grid.stride[1] >= grid.extent[1]:
            continue
        for j in range(grid.kernel[2]):
            shift = j * grid.dilation[2] - grid.padding[2]
            first = max(ceiling(-shift, stride), 0)
            n = min(ceiling(width - shift, stride), grid.extent[2]) - first
            if n <= 0:
                continue
            run = corner + (i * grid.kernel[2] + j) * source.strides[2]
            run += (line // grid.stride[1] * grid.extent[2] + first) * source.strides[3]
            if source.dtype != dtype_of(like) or source.swapped or source.strides[3] != size:
                load_run(task, source, run, source.strides[3], spare, dtype_of(like), n)
                run = spare
            shift += first * stride
            target, at = scratch + shift % stride * pitch + shift // stride * size, 0
            while n > 0:
                store_to(load_like(like, target + at) + load_first(zero, run + at, n), target + at)
                at += sizeof(like)
                n -= lane_count(like)
    for j in range(phases):
        store_run(
            task, out, out.data + (item * width + j) * out.itemsize, stride * out.itemsize, scratch + j * pitch,
            dtype_of(like), ceiling(width - j, stride),
        )


cdef int fold(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Fill a row per item of RESULT, which is contiguous (N, C, H, W). SOURCE is (N, C, taps, positions)."""
    cdef f32 single
    cdef f64 wide
    cdef Py_ssize_t item
    for item in range(begin, end):
        if task.arrays[RESULT].itemsize <= 4:
            fold_row(single, task, item, scratch)
        else:
            fold_row(wide, task, item, scratch)
    return 0


addresses = {
    "by_positions": <size_t>&by_positions,
    "by_filters": <size_t>&by_filters,
    "weights_by_gemm": <size_t>&weights_by_gemm,
    "depthwise": <size_t>&depthwise,
    "weights_depthwise": <size_t>&weights_depthwise,
    "unfold": <size_t>&unfold,
    "fold": <size_t>&fold,
}
