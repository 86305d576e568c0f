"""Move tiles of the matrix that has a column per position of a sliding kernel and a row per channel and tap.

It is the im2col matrix of an (N, C, D, H, W) array. With a kernel of one tap it is the array itself, so the same
code takes results back.
"""
from engine._kernels.nn._elements cimport Extent, ceiling, move_block
from engine._kernels.nn.parameters cimport LINE, WIDEST, Grid
from engine._kernels.task cimport Task, View


cdef struct Tile:
    char* data
    int dtype
    bint interleaved  # rows run over taps and then channels, and are contiguous in memory; else the reverse of both
    Py_ssize_t channel, channels  # those of the array that the whole matrix covers
    Py_ssize_t row, rows, position, positions  # the tile's part of the matrix
    Py_ssize_t row_bytes, position_bytes


cdef inline Py_ssize_t taps_of(const Grid* grid) noexcept nogil:
    return grid.kernel[0] * grid.kernel[1] * grid.kernel[2]


cdef inline Tile new_tile(
    char* data, int dtype, Py_ssize_t size, bint interleaved, Py_ssize_t channel, Py_ssize_t channels, Py_ssize_t row,
    Py_ssize_t rows, Py_ssize_t position, Py_ssize_t positions,
) noexcept nogil:
    return Tile(
        data, dtype, interleaved, channel, channels, row, rows, position, positions,
        size if interleaved else positions * size, rows * size if interleaved else size,
    )


cdef inline Tile spaced(Tile tile) noexcept nogil:
    """Give the lines room for whole vectors, and an odd number of cache lines to spread them over the cache."""
    if tile.interleaved:
        tile.position_bytes = ceiling(tile.position_bytes, WIDEST) * WIDEST + LINE
    else:
        tile.row_bytes = ceiling(tile.row_bytes, WIDEST) * WIDEST + LINE
    return tile


cdef inline Py_ssize_t bytes_of(const Tile* tile) noexcept nogil:
    return tile.positions * tile.position_bytes if tile.interleaved else tile.rows * tile.row_bytes


cdef inline void move_tap(
    const Task* task, const View* view, const Grid* grid, const Tile* tile, const Py_ssize_t* start,
    const Py_ssize_t* shift, char* array, char* buffer, Extent channels, bint store,
) noexcept nogil:
    """Move one tap's rows, in rectangles: a part of a line of positions, or some whole lines."""
    cdef Py_ssize_t low[3]
    cdef Py_ssize_t high[3]
    cdef Py_ssize_t n = start[0], d = start[1], h = start[2], w = start[3], left = tile.positions
    cdef Py_ssize_t width = grid.extent[2], lines, length, top, first
    cdef Extent down, across
    cdef char* corner
    cdef char* place
    cdef int axis
    for axis in range(3):
        low[axis] = ceiling(-shift[axis], grid.stride[axis])
        high[axis] = ceiling(view.shape[2 + axis] - shift[axis], grid.stride[axis])
        array += shift[axis] * view.strides[2 + axis]
    down = Extent(0, grid.stride[1] * view.strides[3], width * tile.position_bytes)
    across = Extent(0, grid.stride[2] * view.strides[4], tile.position_bytes)
    while left and n < view.shape[0]:
        length = min(width - w, left)
        lines = grid.extent[1] - h if length == width else 1
        if lines * length > left:
            lines = left // length
        top, first = max(h, low[1]), max(w, low[2])
        down.count, across.count = min(h + lines, high[1]) - top, min(w + length, high[2]) - first
        if low[0] <= d < high[0] and down.count > 0 and across.count > 0:
            corner = array + n * view.strides[0] + d * grid.stride[0] * view.strides[2]
            corner += top * down.in_array + first * across.in_array
            place = buffer + (top - h) * down.in_buffer + (first - w) * across.in_buffer
            move_block(
                task, view, corner, place, tile.dtype, down if tile.interleaved else channels,
                across if tile.interleaved else down, channels if tile.interleaved else across, store,
            )
        buffer += lines * length * tile.position_bytes
        left -= lines * length
        w, h = 0, h + lines
        if h == grid.extent[1]:
            h, d = 0, d + 1
            if d == grid.extent[0]:
                d, n = 0, n + 1


cdef inline void move_tile(
    const Task* task, const View* view, const Grid* grid, const Tile* tile, bint store
) noexcept nogil:
    """Fill a tile from the array, or the array from it. Entries that lie outside the array are left alone."""
    cdef Py_ssize_t taps = taps_of(grid), rest = tile.position, tap, first, last
    cdef Py_ssize_t per_channel = 1 if tile.interleaved else taps, per_tap = tile.channels if tile.interleaved else 1
    cdef Py_ssize_t start[4]
    cdef Py_ssize_t shift[3]
    cdef int axis
    for axis in range(2, -1, -1):
        start[axis + 1] = rest % grid.extent[axis]
        rest //= grid.extent[axis]
    start[0] = rest
    for tap in range(taps):
        first = max(ceiling(tile.row - tap * per_tap, per_channel), 0)
        last = min(ceiling(tile.row + tile.rows - tap * per_tap, per_channel), tile.channels)
        if first >= last:
            continue
        rest = tap
        for axis in range(2, -1, -1):
            shift[axis] = rest % grid.kernel[axis] * grid.dilation[axis] - grid.padding[axis]
            rest //= grid.kernel[axis]
        move_tap(
            task, view, grid, tile, start, shift, view.data + (tile.channel + first) * view.strides[1],
            tile.data + (first * per_channel + tap * per_tap - tile.row) * tile.row_bytes,
            Extent(last - first, view.strides[1], per_channel * tile.row_bytes), store,
        )
