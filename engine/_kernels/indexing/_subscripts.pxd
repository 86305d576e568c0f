"""Read and write the elements that an advanced index selects.

Note [Subscripts]
The index arrays broadcast to a grid of *positions*, or a mask picks some positions from its own grid. Each position is
an offset into the indexed array, and the axes that are sliced span the same *slice* from each offset. The *values* are
the other side of the move: the result of reading, or what is assigned. Positions are cut into blocks, whose offsets
fit the first-level cache, and the slice into tiles. A work item moves one tile of one block.

Where index arrays may repeat a position and the values differ, the last write must win. A work item then takes one
tile through all blocks in order. If tiles are few, the indexed array is cut into *parts* too, and an item skips the
positions outside its own part.
"""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy
from libcpp cimport bool as cbool

from engine._kernels.abi cimport INT64
from engine._kernels.indexing._moves cimport AHEAD, Piece, Sixteen, copy_piece, element, list_selected
from engine._kernels.indexing.parameters cimport CHECK, GATHER, MAX_POSITIONS, SliceAxis, Subscript
from engine._kernels.sorting.parameters cimport FAILED
from engine._kernels.task cimport Task, View, swap_items
from engine._kernels.vec.compress cimport prefetch, read_int64

# Moves what some bytes of a mask select. It returns false, within bounds, unless there are `count` of them.
ctypedef cbool (*MaskedMover)(char* array, char* values, const char* mask, Py_ssize_t, Py_ssize_t count) noexcept nogil

cdef extern from "engine/_kernels/indexing/masked.h" nogil:  # each is null if the target has none for the width
    MaskedMover compressor "vec::masked_mover<vec::COMPRESS>"(Py_ssize_t width)
    MaskedMover expander "vec::masked_mover<vec::EXPAND>"(Py_ssize_t width)
    MaskedMover filler "vec::masked_mover<vec::FILL>"(Py_ssize_t width)  # with one value, and no count

cdef enum:
    LONG_TILE = 32  # pieces, from which a call of the vectorised copy pays
    SPARSE = 16  # if a mask selects less than one position in so many, listing them beats masked moves

cdef struct Block:
    Py_ssize_t first, n  # among the positions that move
    Py_ssize_t offsets[<int>MAX_POSITIONS + <int>AHEAD]


cdef inline const char* load_indices(
    const Task* task, const View* view, const char* source, Py_ssize_t across, Py_ssize_t down, Py_ssize_t columns,
    Py_ssize_t rows, char* loaded,
) noexcept nogil:
    """Return a rectangle of an index array as contiguous int64, which is `loaded` unless the array is that already."""
    cdef int64_t stage[MAX_POSITIONS]
    cdef int size = view.itemsize
    cdef char* packed = loaded if size == 8 else <char*>stage
    if view.swapped or across != size or (rows > 1 and down != columns * size):
        task.transfer.copy_2d(packed, size, columns * size, source, across, down, columns, rows, size)
        swap_items(task, view, packed, rows * columns)
        source = packed
    if size == 8:
        return source
    task.transfer.cast[view.dtype][<int>INT64](loaded, source, rows * columns)
    return loaded


cdef inline bint find_indexed(const Task* task, Py_ssize_t number, Block* block) noexcept nogil:
    """Fill a block from the index arrays, and return whether each index is within its axis."""
    cdef const Subscript* plan = <const Subscript*>task.parameters
    cdef int64_t loaded[MAX_POSITIONS]
    cdef Py_ssize_t width = plan.axes[0].length, height = plan.axes[1].length, k, i, dim, rest, n, stride, index, count
    cdef Py_ssize_t across = (width + plan.columns - 1) // plan.columns, down = (height + plan.rows - 1) // plan.rows
    cdef Py_ssize_t column = number % across * plan.columns, row = number // across % down * plan.rows
    cdef Py_ssize_t columns = min(plan.columns, width - column), rows = min(plan.rows, height - row)
    cdef Py_ssize_t plane = number // across // down, signs = 0, kept
    cdef Py_ssize_t* offsets = block.offsets
    cdef const char* source
    block.first, count = (plane * height + row) * width + column, rows * columns
    block.n = count
    for k in range(plan.count):
        source = task.arrays[2 + k].data + column * plan.axes[0].strides[k] + row * plan.axes[1].strides[k]
        rest, n, stride, kept = plane, plan.indexed[k].n, plan.indexed[k].stride, -1 if k else 0
        for dim in range(2, plan.ndim):
            source += rest % plan.axes[dim].length * plan.axes[dim].strides[k]
            rest //= plan.axes[dim].length
        source = load_indices(
            task, &task.arrays[2 + k], source, plan.axes[0].strides[k], plan.axes[1].strides[k], columns, rows,
            <char*>loaded,
        )
        for i in range(count):
            index = read_int64(source + 8 * i)
            index += n if index < 0 else 0
            signs |= index | (n - 1 - index)
            offsets[i] = (offsets[i] & kept) + index * stride
    return signs >= 0


cdef inline bint find_masked(const Task* task, Py_ssize_t number, Block* block) noexcept nogil:
    """Fill a block from the mask, and return whether it selects as many positions as were counted."""
    cdef const Subscript* plan = <const Subscript*>task.parameters
    cdef const int64_t* totals = <const int64_t*>plan.totals
    cdef int picks[MAX_POSITIONS]
    cdef Py_ssize_t first = number * plan.columns, width = plan.axes[0].length, stride = plan.axes[0].strides[0]
    cdef Py_ssize_t n = list_selected(task.arrays[2].data + first, min(plan.columns, plan.size - first), picks)
    cdef Py_ssize_t i, dim, rest, stop = 0, base = 0
    cdef Py_ssize_t* offsets = block.offsets
    block.first, block.n = totals[number] if totals else 0, n
    if width == plan.size:
        for i in range(n):
            offsets[i] = (first + picks[i]) * stride
    else:
        for i in range(n):
            if first + picks[i] >= stop:  # only a new row takes divisions
                rest = (first + picks[i]) // width
                base, stop = -rest * width * stride, (rest + 1) * width
                for dim in range(1, plan.ndim - 1):
                    base += rest % plan.axes[dim].length * plan.axes[dim].strides[0]
                    rest //= plan.axes[dim].length
                base += rest * plan.axes[plan.ndim - 1].strides[0]
            offsets[i] = base + (first + picks[i]) * stride
    return totals == NULL or n == totals[number + 1] - totals[number]


cdef inline void move_pieces(
    element* unused, const Task* task, Block* block, char* array, char* values, Py_ssize_t length, Py_ssize_t low
) noexcept nogil:
    """Move `length` pieces at each position of a block. With parts, only offsets in the one from `low` on count."""
    cdef const Subscript* plan = <const Subscript*>task.parameters
    cdef const Py_ssize_t* offsets = block.offsets
    cdef Py_ssize_t width = plan.width, pitch = plan.pitch, n = block.n, i, j, to_step, from_step
    cdef size_t share = plan.share
    cdef SliceAxis inner = plan.slices[0]
    cdef bint reads = plan.mode == GATHER, far = plan.far, shared = plan.parts > 1
    cdef char* target
    cdef char* source
    if length == 1 and reads:
        for i in range(n):
            if far:
                prefetch(array + offsets[i + <int>AHEAD])
            copy_piece(unused, values + i * pitch, array + offsets[i], width)
    elif length == 1 and not shared:
        for i in range(n):
            if far:
                prefetch(array + offsets[i + <int>AHEAD])
            copy_piece(unused, array + offsets[i], values + i * pitch, width)
    elif length == 1:
        move_owned(unused, plan, block, array, values, low)
    else:
        to_step, from_step = (inner.values, inner.array) if reads else (inner.array, inner.values)
        for i in range(n):
            if shared and <size_t>(offsets[i] - low) >= share:
                continue
            target = values + i * pitch if reads else array + offsets[i]
            source = array + offsets[i] if reads else values + i * pitch
            if element is not Piece and length >= <int>LONG_TILE:
                task.transfer.copy_2d(target, to_step, 0, source, from_step, 0, length, 1, width)
            else:
                for j in range(length):
                    copy_piece(unused, target + j * to_step, source + j * from_step, width)


cdef inline void move_owned(
    element* unused, const Subscript* plan, Block* block, char* array, const char* values, Py_ssize_t low
) noexcept nogil:
    """Write one piece at each position in a part. They are listed first, as a branch on each would be mispredicted."""
    cdef int picks[<int>MAX_POSITIONS + <int>AHEAD]
    cdef const Py_ssize_t* offsets = block.offsets
    cdef Py_ssize_t width = plan.width, pitch = plan.pitch, n = 0, i
    cdef size_t share = plan.share
    for i in range(block.n):
        picks[n] = i
        n += <size_t>(offsets[i] - low) < share
    for i in range(<int>AHEAD):
        picks[n + i] = 0
    for i in range(n):
        prefetch(array + offsets[picks[i + <int>AHEAD]])
        copy_piece(unused, array + offsets[picks[i]], values + picks[i] * pitch, width)


cdef inline void move_tile(const Task* task, Block* block, Py_ssize_t tile, Py_ssize_t part) noexcept nogil:
    cdef const Subscript* plan = <const Subscript*>task.parameters
    cdef SliceAxis axis = plan.slices[0]
    cdef Py_ssize_t across = (axis.length + plan.tile - 1) // plan.tile, at = tile % across * plan.tile, dim
    cdef Py_ssize_t length = min(plan.tile, axis.length - at), rest = tile // across, low = plan.low + part * plan.share
    cdef char* array = task.arrays[0].data + plan.start + at * axis.array
    cdef char* values = task.arrays[1].data + block.first * plan.pitch + at * axis.values
    for dim in range(1, plan.slice_ndim):
        axis = plan.slices[dim]
        at, rest = rest % axis.length, rest // axis.length
        array, values = array + at * axis.array, values + at * axis.values
    if plan.width == 8:
        move_pieces(<uint64_t*>NULL, task, block, array, values, length, low)
    elif plan.width == 4:
        move_pieces(<uint32_t*>NULL, task, block, array, values, length, low)
    elif plan.width == 2:
        move_pieces(<uint16_t*>NULL, task, block, array, values, length, low)
    elif plan.width == 1:
        move_pieces(<uint8_t*>NULL, task, block, array, values, length, low)
    elif plan.width == 16:
        move_pieces(<Sixteen*>NULL, task, block, array, values, length, low)
    else:
        move_pieces(<Piece*>NULL, task, block, array, values, length, low)


cdef inline bint move_block(
    const Task* task, Py_ssize_t number, Py_ssize_t begin, Py_ssize_t end, Block* block
) noexcept nogil:
    """Move some tiles of a block, or with parts some pairs of a tile and a part. Return false if an index is bad."""
    cdef const Subscript* plan = <const Subscript*>task.parameters
    cdef Py_ssize_t i, parts = max(plan.parts, 1)
    if not (find_indexed(task, number, block) if plan.count else find_masked(task, number, block)):
        return False
    if block.n and plan.mode != CHECK:
        for i in range(<int>AHEAD):
            block.offsets[block.n + i] = block.offsets[0]
        for i in range(begin, end):
            move_tile(task, block, i // parts, i % parts)
    return True


cdef inline bint move_contiguous(const Task* task, Py_ssize_t number, MaskedMover mover, Block* block) noexcept nogil:
    """Move a block of a mask over contiguous pieces, by the method that suits the count."""
    cdef const Subscript* plan = <const Subscript*>task.parameters
    cdef const int64_t* totals = <const int64_t*>plan.totals
    cdef Py_ssize_t first = number * plan.columns, n = min(plan.columns, plan.size - first), count = 0
    cdef char* array = task.arrays[0].data + plan.start + first * plan.width
    cdef char* values = task.arrays[1].data
    if totals:
        count, values = totals[number + 1] - totals[number], values + totals[number] * plan.pitch
        if count == n:
            memcpy(values if plan.mode == GATHER else array, array if plan.mode == GATHER else values, n * plan.width)
        if count == n or count == 0:
            return True
    if mover == NULL or (totals and count * <int>SPARSE < n):
        return move_block(task, number, 0, 1, block)
    return mover(array, values, task.arrays[2].data + first, n, count)


cdef inline int move_subscript(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Check, gather or scatter. Arrays: the indexed one, the values, and the index arrays or one contiguous mask.

    It fails on an index that is out of bounds, and on a mask that another thread has changed since it was counted.
    """
    cdef const Subscript* plan = <const Subscript*>task.parameters
    cdef Block block
    cdef Py_ssize_t number, width = plan.width, tiles = plan.tiles
    cdef MaskedMover mover
    cdef bint is_flat = not plan.count and plan.axes[0].length == plan.size and plan.slices[0].length == 1
    if is_flat and plan.axes[0].strides[0] == width and plan.pitch == (width if plan.totals else 0):
        mover = compressor(width) if plan.mode == GATHER else expander(width) if plan.pitch else filler(width)
        for number in range(begin, end):
            if not move_contiguous(task, number, mover, &block):
                return FAILED
    elif plan.parts:
        for number in range(plan.blocks):
            if not move_block(task, number, begin, end, &block):
                return FAILED
    else:
        for number in range(begin // tiles, (end + tiles - 1) // tiles):
            if not move_block(task, number, max(begin - number * tiles, 0), min(end - number * tiles, tiles), &block):
                return FAILED
    return 0
