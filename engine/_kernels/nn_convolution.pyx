"""Convolution and the gradient of its weights, on tiles of the im2col matrix; and that matrix itself.

The gradient of the input is a convolution too; see `_ops/nn/correlation.py`. Arrays are (N, C, D, H, W).
"""

from libc.string cimport memset

from engine._kernels.abi cimport FLOAT32, ITEMSIZES
from engine._kernels.nn._items cimport WIDEST, ceiling, copy_bytes, dtype_of
from engine._kernels.nn._product cimport Matrix, add_product
from engine._kernels.nn._tiles cimport Grid, Tile, move_tile, new_tile
from engine._kernels.task cimport Task, View, load_run, store_run
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport load_first, load_like, store_to


# RESULT is the convolution's result or the gradient of it, and WEIGHTS the weights or partial sums of theirs.
cdef enum:
    RESULT, SOURCE, WEIGHTS, BIAS, OFFSETS

cdef struct Plan:
    Grid window  # how positions meet the source
    Grid plain  # how they meet the result
    Py_ssize_t dtype, positions, tile
    Py_ssize_t interleaved  # whether the tiles of the source are
    Py_ssize_t row_block, filter_block, rows, filters  # for GEMM; the last two are those of a group
    Py_ssize_t reach  # for the direct kernels: how many positions past its own an output reads


cdef inline Py_ssize_t bytes_of(const Tile* tile) noexcept nogil:
    return tile.positions * tile.position_bytes if tile.interleaved else tile.rows * tile.row_bytes


cdef void gather(const Task* task, int array, const Grid* grid, const Tile* tile, int filler) noexcept nogil:
    memset(tile.data, filler, bytes_of(tile))
    move(task, array, grid, tile, False)


cdef void move(const Task* task, int array, const Grid* grid, const Tile* tile, bint store) noexcept nogil:
    move_tile(task, &task.arrays[array], grid, tile, store)


cdef void multiply(int dtype, Matrix c, Matrix a, Matrix b, Py_ssize_t m, Py_ssize_t n, Py_ssize_t k) noexcept nogil:
    cdef f32 single
    cdef f64 wide
    if dtype == FLOAT32:
        add_product(single, c, a, b, m, n, k)
    else:
        add_product(wide, c, a, b, m, n, k)


cdef inline Matrix as_matrix(const Tile* tile) noexcept nogil:
    return Matrix(tile.data, tile.row_bytes, tile.position_bytes)


cdef inline Matrix transposed(const Tile* tile) noexcept nogil:
    return Matrix(tile.data, tile.position_bytes, tile.row_bytes)


cdef inline Tile spaced(Tile tile) noexcept nogil:
    """Lines get room for whole vectors, and an odd number of cache lines so that they spread over the cache's sets."""
    if tile.interleaved:
        tile.position_bytes = ceiling(tile.position_bytes, WIDEST) * WIDEST + 64
    else:
        tile.row_bytes = ceiling(tile.row_bytes, WIDEST) * WIDEST + 64
    return tile


cdef inline void spread(char* target, const char* item, Py_ssize_t size, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t index
    cdef float single
    cdef double wide
    if size == 4:
        single = (<const float*>item)[0]
        for index in range(n):
            (<float*>target)[index] = single
    else:
        wide = (<const double*>item)[0]
        for index in range(n):
            (<double*>target)[index] = wide


cdef inline Tile result_tile(
    const Plan* plan, char* data, bint interleaved, Py_ssize_t group, Py_ssize_t first, Py_ssize_t tile
) noexcept nogil:
    return spaced(new_tile(
        data, plan.dtype, ITEMSIZES[plan.dtype], interleaved, group * plan.filters, plan.filters, first,
        min(plan.filter_block, plan.filters - first), tile * plan.tile,
        min(plan.tile, plan.positions - tile * plan.tile),
    ))


cdef inline Tile load_columns(const Task* task, const Tile* result, Py_ssize_t group, Py_ssize_t row) noexcept nogil:
    """The tile of the im2col matrix that goes with a tile of the result, and follows it in the scratch space."""
    cdef const Plan* plan = <const Plan*>task.integers
    cdef Py_ssize_t channels = plan.rows // (plan.window.kernel[0] * plan.window.kernel[1] * plan.window.kernel[2])
    cdef Tile columns = spaced(new_tile(
        result.data + bytes_of(result), plan.dtype, ITEMSIZES[plan.dtype], plan.interleaved, group * channels, channels,
        row, min(plan.row_block, plan.rows - row), result.position, result.positions,
    ))
    gather(task, SOURCE, &plan.window, &columns, 0)
    return columns


cdef int by_gemm(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """An item is a tile of positions, a group and a block of filters.

    Vectors run along the positions, and WEIGHTS is (groups, filters, rows); or, with interleaved tiles, along the
    filters, and WEIGHTS is (groups, rows, filters and room for whole vectors).
    """
    cdef const Plan* plan = <const Plan*>task.integers
    cdef const View* given = &task.arrays[WEIGHTS]
    cdef Py_ssize_t groups = given.shape[0], size = given.itemsize, blocks = ceiling(plan.filters, plan.filter_block)
    cdef Py_ssize_t item, group, index
    cdef Tile result, columns
    cdef Matrix weights = Matrix(NULL, given.strides[1], given.strides[2])
    cdef const char* bias
    for item in range(begin, end):
        group = item // blocks % groups
        result = result_tile(
            plan, scratch, plan.interleaved, group, item % blocks * plan.filter_block, item // blocks // groups
        )
        bias = task.arrays[BIAS].data + (result.channel + result.row) * size
        if plan.interleaved:
            memset(scratch, 0, bytes_of(&result))
            for index in range(result.positions):
                copy_bytes(scratch + index * result.position_bytes, bias, result.rows * size)
        else:
            for index in range(result.rows):
                spread(scratch + index * result.row_bytes, bias + index * size, size, result.row_bytes // size)
        for index in range(ceiling(plan.rows, plan.row_block)):
            columns = load_columns(task, &result, group, index * plan.row_block)
            weights.data = given.data + group * given.strides[0]
            if plan.interleaved:
                weights.data += columns.row * weights.row_step + result.row * weights.column_step
                multiply(
                    plan.dtype, transposed(&result), transposed(&columns), weights, result.positions, result.rows,
                    columns.rows,
                )
            else:
                weights.data += result.row * weights.row_step + columns.row * weights.column_step
                multiply(
                    plan.dtype, as_matrix(&result), weights, as_matrix(&columns), result.rows, result.positions,
                    columns.rows,
                )
        move(task, RESULT, &plan.plain, &result, True)
    return 0


cdef int weights_by_gemm(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """An item adds a part of the positions to a block of WEIGHTS, which is (parts, groups, rows, filters and room).

    A block of filters is whole vectors, so that no two items write to one.
    """
    cdef const Plan* plan = <const Plan*>task.integers
    cdef const View* sums = &task.arrays[WEIGHTS]
    cdef Py_ssize_t parts = sums.shape[0], groups = sums.shape[1], tiles = ceiling(plan.positions, plan.tile)
    cdef Py_ssize_t filter_blocks = ceiling(plan.filters, plan.filter_block)
    cdef Py_ssize_t row_blocks = ceiling(plan.rows, plan.row_block), item, row, first, group, part, tile
    cdef Tile result, columns
    cdef Matrix target = Matrix(NULL, sums.strides[2], sums.itemsize)
    for item in range(begin, end):
        row, first = item % row_blocks * plan.row_block, item // row_blocks % filter_blocks * plan.filter_block
        group, part = item // row_blocks // filter_blocks % groups, item // row_blocks // filter_blocks // groups
        target.data = sums.data + part * sums.strides[0] + group * sums.strides[1]
        target.data += row * target.row_step + first * target.column_step
        for tile in range(tiles * part // parts, tiles * (part + 1) // parts):
            result = result_tile(plan, scratch, True, group, first, tile)
            gather(task, RESULT, &plan.plain, &result, 0)
            columns = load_columns(task, &result, group, row)
            multiply(
                plan.dtype, target, as_matrix(&columns), transposed(&result), columns.rows, result.rows,
                result.positions,
            )
    return 0


# Note [Depthwise]
# The source is split into the phases of the stride, on a grid that is larger than the result by the kernel's reach.
# Each tap is then a constant offset in one flat buffer, and the outputs in the margin are computed and dropped. A
# buffer holds one channel or, interleaved, WIDEST bytes of channels, so either way weights repeat every WIDEST bytes.

cdef inline Tile channel_tile(
    const Task* task, char* data, Py_ssize_t block, Py_ssize_t tile, Py_ssize_t positions
) noexcept nogil:
    cdef const Plan* plan = <const Plan*>task.integers
    cdef Py_ssize_t size = ITEMSIZES[plan.dtype], lanes = WIDEST // size if plan.interleaved else 1
    cdef Tile result = new_tile(
        data, plan.dtype, size, plan.interleaved, block * lanes,
        min(lanes, task.arrays[SOURCE].shape[1] - block * lanes), 0, lanes, tile * plan.tile, positions,
    )
    result.rows = result.channels
    return result


cdef char* load_phases(const Task* task, char* data, Py_ssize_t block, Py_ssize_t tile) noexcept nogil:
    """Fill a buffer per phase, and return their end."""
    cdef const Plan* plan = <const Plan*>task.integers
    cdef Tile phase = channel_tile(task, data, block, tile, plan.tile + plan.reach)
    cdef Py_ssize_t index
    for index in range(plan.window.kernel[0] * plan.window.kernel[1] * plan.window.kernel[2]):
        phase.row = index * phase.channels
        gather(task, SOURCE, &plan.window, &phase, 0)
        phase.data += bytes_of(&phase)
    return phase.data


cdef void sum_taps(
    real like, const Task* task, const char* phases, const char* weights, char* target, Py_ssize_t n
) noexcept nogil:
    """n bytes of results, a multiple of 4 WIDEST. `weights` has WIDEST bytes per tap, and then for the bias."""
    cdef const Py_ssize_t* offsets = <const Py_ssize_t*>task.arrays[OFFSETS].data
    cdef Py_ssize_t taps = task.arrays[OFFSETS].shape[0], step, part, at, tap
    cdef const char* source
    cdef real a, b, c, d, weight
    for step in range(n // (4 * WIDEST)):
        for part in range(WIDEST // sizeof(like)):
            at = step * 4 * WIDEST + part * sizeof(like)
            a = load_like(like, weights + taps * WIDEST + part * sizeof(like))
            b, c, d = a, a, a
            for tap in range(taps):
                source = phases + offsets[tap] + at
                weight = load_like(like, weights + tap * WIDEST + part * sizeof(like))
                a = fma(load_like(like, source), weight, a)
                b = fma(load_like(like, source + WIDEST), weight, b)
                c = fma(load_like(like, source + 2 * WIDEST), weight, c)
                d = fma(load_like(like, source + 3 * WIDEST), weight, d)
            store_to(a, target + at)
            store_to(b, target + at + WIDEST)
            store_to(c, target + at + 2 * WIDEST)
            store_to(d, target + at + 3 * WIDEST)


cdef int depthwise(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """An item is a tile and a block of channels. WEIGHTS is (blocks, taps and bias, channels in a block)."""
    cdef const Plan* plan = <const Plan*>task.integers
    cdef const View* given = &task.arrays[WEIGHTS]
    cdef Py_ssize_t blocks = given.shape[0], size = given.itemsize, item, tap
    cdef char* phases = scratch + given.shape[1] * WIDEST
    cdef const char* weights
    cdef Tile result
    cdef f32 single
    cdef f64 wide
    for item in range(begin, end):
        weights = given.data + item % blocks * given.shape[1] * given.shape[2] * size
        if not plan.interleaved:
            for tap in range(given.shape[1]):
                spread(scratch + tap * WIDEST, weights + tap * size, size, WIDEST // size)
            weights = scratch
        result = channel_tile(
            task, load_phases(task, phases, item % blocks, item // blocks), item % blocks, item // blocks, plan.tile
        )
        if size == 4:
            sum_taps(single, task, phases, weights, result.data, plan.tile * result.position_bytes)
        else:
            sum_taps(wide, task, phases, weights, result.data, plan.tile * result.position_bytes)
        move(task, RESULT, &plan.plain, &result, True)
    return 0


cdef inline real add_inside(real total, const char* gradient, const char* source) noexcept nogil:
    """The gradient's margin has all bits set. Zeros would not do there, since the source may be infinite."""
    cdef real g = load_like(total, gradient)
    return total + keep(unsigned_bits(g) != -1., g * load_like(total, source))


cdef void dot_taps(
    real like, const Task* task, const char* phases, const char* gradient, char* sums, Py_ssize_t n
) noexcept nogil:
    cdef const Py_ssize_t* offsets = <const Py_ssize_t*>task.arrays[OFFSETS].data
    cdef Py_ssize_t step, part, at, tap
    cdef char* target
    cdef real even, odd
    for tap in range(task.arrays[OFFSETS].shape[0]):
        for part in range(WIDEST // sizeof(like)):
            even, odd = full_like(like, 0.), full_like(like, 0.)
            for step in range(n // (2 * WIDEST)):
                at = step * 2 * WIDEST + part * sizeof(like)
                even = add_inside(even, gradient + at, phases + offsets[tap] + at)
                odd = add_inside(odd, gradient + at + WIDEST, phases + offsets[tap] + at + WIDEST)
            target = sums + tap * WIDEST + part * sizeof(like)
            store_to(load_like(like, target) + (even + odd), target)


cdef int weights_depthwise(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """An item adds a part of the positions to a block of WEIGHTS, which is (parts, blocks, taps, WIDEST bytes)."""
    cdef const Plan* plan = <const Plan*>task.integers
    cdef const View* sums = &task.arrays[WEIGHTS]
    cdef Py_ssize_t parts = sums.shape[0], blocks = sums.shape[1], tiles = ceiling(plan.positions, plan.tile)
    cdef Py_ssize_t item, tile
    cdef Tile result
    cdef char* target
    cdef f32 single
    cdef f64 wide
    for item in range(begin, end):
        target = sums.data + item * sums.shape[2] * WIDEST
        for tile in range(tiles * (item // blocks) // parts, tiles * (item // blocks + 1) // parts):
            result = channel_tile(task, load_phases(task, scratch, item % blocks, tile), item % blocks, tile, plan.tile)
            gather(task, RESULT, &plan.plain, &result, 0xFF)
            if sums.itemsize == 4:
                dot_taps(single, task, scratch, result.data, target, plan.tile * result.position_bytes)
            else:
                dot_taps(wide, task, scratch, result.data, target, plan.tile * result.position_bytes)
    return 0


cdef int unfold(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """An item is one channel of one image. RESULT is dense (N, C, taps, positions), of the source's dtype."""
    cdef const View* out = &task.arrays[RESULT]
    cdef Py_ssize_t channels = out.shape[1], taps = out.shape[2], positions = out.shape[3], item = begin, count
    cdef Tile tile
    while item < end:
        count = min(end - item, channels - item % channels, task.integers[sizeof(Grid) // sizeof(Py_ssize_t)])
        tile = new_tile(
            out.data + item * taps * positions * out.itemsize, out.dtype, out.itemsize, False, item % channels, count,
            0, count * taps, item // channels * positions, positions,
        )
        gather(task, SOURCE, <const Grid*>task.integers, &tile, 0)
        item += count
    return 0


cdef void fold_row(real like, const Task* task, Py_ssize_t item, char* scratch) noexcept nogil:
    """Taps are added to one buffer per phase of the stride, where they are dense, and the phases then interleaved."""
    cdef const Grid* grid = <const Grid*>task.integers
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
    """An item is a row of RESULT, which is dense (N, C, H, W). SOURCE is (N, C, taps, positions)."""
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
    "by_gemm": <size_t>&by_gemm,
    "weights_by_gemm": <size_t>&weights_by_gemm,
    "depthwise": <size_t>&depthwise,
    "weights_depthwise": <size_t>&weights_depthwise,
    "unfold": <size_t>&unfold,
    "fold": <size_t>&fold,
}
