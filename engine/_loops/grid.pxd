"""Lay out a reduction or a scan: choose the dimension that is vectorised, and cut the work.

The dimensions are either kept or reduced. A tile spans part of one of each kind, and one step of all the others. Where
a loop computes the elements and nothing is kept, short rows are stacked: a tile's one row is made of several of them.
The tiles that feed the same states make a group. Where groups are few, each is cut into blocks, whose states are
merged in order. All of this follows from shapes and strides, so the thread count cannot change a bit of a result.
"""
cimport numpy as cnp

from engine._kernels.abi cimport ITEMSIZES, Loop
from engine._kernels.reducer cimport Reducer
from engine._loops.for_each cimport BlockLoop, run_as_block
from engine._loops.operands cimport MAX_DIMS, Iter, Operand, magnitude
from engine._loops.strides cimport stride_along

# asv_bench/benchmarks/reductions.py measures both sides of these.
cdef enum:
    SHORT_REDUCED = 32  # below it, transposing the tile costs less than merging each row's lanes
    SHORT_KEPT = 8  # below it, most lanes of a vector across the states would idle
    TILE_BYTES = 32768  # of elements: a buffer stays in the L1 or L2 cache
    STREAMED_TILES = 8  # in one, where rows need no buffer
    MAX_STREAMED_TILES = 32  # in one, for large arrays, since the stream from memory stalls between tiles,
    WANTED_TILES = 32  # as long as so many are left to share
    STREAMED_STRIPS = 4  # of ROWS_ACROSS rows in a tile that needs none
    MIN_FOLDED_COLUMNS = 64  # of the rows that a loop folds; a whole vector of any dtype
    MAX_COLUMNS = 1024  # of states that are updated side by side; a scan has half, as it is never cut across
    ROWS_ACROSS = 8
    BLOCK_ELEMENTS = 32768
    WANTED_BLOCKS = 128  # over all groups
    PARTIAL_BYTES = 1 << 19  # for the states of all blocks
    VECTOR_ROOM = 128  # past the last state

cdef struct Grid:
    Iter it  # the outputs, some of which may be absent, and the inputs
    const Reducer* reducer
    double parameter
    # The elements are the one input's or, if there is a loop, what it makes of the inputs, as the operand `mapped`.
    Loop loop
    void* context
    Operand mapped
    bint ordered  # the reduced dimension is walked forwards and in one piece

    bint reduced[MAX_DIMS]
    Py_ssize_t weights[MAX_DIMS]  # what a step adds to an element's index
    Py_ssize_t box[MAX_DIMS]
    int kept, axis  # the two dimensions of a tile
    bint along  # a tile's rows run along `axis`
    bint direct  # the kernel reads the elements where they lie
    bint stacks  # a tile spans dimensions 0 and 1, which are both reduced
    int strip  # the rows that the loop may fold into one before the kernel sees them, or 0
    Py_ssize_t count  # elements per result
    Py_ssize_t groups, tiles, blocks  # the last two per group
    Py_ssize_t pitch, state_bytes, buffer_bytes


cdef inline Py_ssize_t pieces(Py_ssize_t length, Py_ssize_t piece) noexcept nogil:
    return (length - 1) // piece + 1


cdef inline size_t reach(const Iter* it, int axis, int ndim) noexcept:
    """Return the inputs' longest step along an axis. An axis along which none moves counts as the outermost."""
    cdef Py_ssize_t longest = 0
    cdef int index
    for index in range(it.outputs, it.count):
        longest = max(longest, magnitude(stride_along(<cnp.PyArrayObject*>it.operands[index].array, axis, ndim)))
    return <size_t>longest - 1


cdef inline void append_dimension(Grid* grid, Py_ssize_t length, bint reduced, Py_ssize_t weight) noexcept:
    """Take in the dimension whose strides stand after the last one's: turned forwards, and merged if it can be."""
    cdef Iter* it = &grid.it
    cdef int index, dim = it.ndim
    cdef bint backwards = not (reduced and (grid.ordered or grid.reducer.indexed))
    cdef bint continues = dim > 0 and grid.reduced[dim - 1] == reduced
    for index in range(it.outputs, it.count):
        backwards &= it.strides[dim][index] <= 0
    for index in range(it.count):
        if backwards and it.strides[dim][index]:
            it.operands[index].data += (length - 1) * it.strides[dim][index]
            it.strides[dim][index] = -it.strides[dim][index]
        continues = continues and it.strides[dim - 1][index] * it.shape[dim - 1] == it.strides[dim][index]
    if continues and (not grid.reducer.indexed or grid.weights[dim - 1] * it.shape[dim - 1] == weight):
        it.shape[dim - 1] *= length
    else:
        it.shape[dim], grid.reduced[dim], grid.weights[dim] = length, reduced, weight
        it.ndim += 1


cdef inline void order_dimensions(Grid* grid, int ndim, const Py_ssize_t* shape, unsigned long long axes) noexcept:
    """Fill in the iterator's dimensions, in the inputs' order in memory. Bit i of `axes` says that axis i is reduced.

    An output has either all the axes or only the kept ones. No length is 0.
    """
    cdef Iter* it = &grid.it
    cdef int order[MAX_DIMS]
    cdef int kept_before[MAX_DIMS]
    cdef size_t reaches[MAX_DIMS]
    cdef Py_ssize_t weights[MAX_DIMS]
    cdef cnp.PyArrayObject* array
    cdef int axis, place, index, sorted_count = 0, kept = 0
    cdef bint reduced
    grid.count = 1
    for axis in range(ndim):
        kept_before[axis] = kept
        kept += not (axes >> axis & 1)
    for axis in range(ndim - 1, -1, -1):
        weights[axis] = grid.count if axes >> axis & 1 else 0
        grid.count *= shape[axis] if axes >> axis & 1 else 1
        if shape[axis] == 1:
            continue
        reaches[axis], place = reach(it, axis, ndim), sorted_count
        while place and reaches[order[place - 1]] > reaches[axis]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = axis
        sorted_count += 1

    it.ndim = 0
    for place in range(sorted_count):
        axis = order[place]
        reduced = axes >> axis & 1
        for index in range(it.count):
            array = <cnp.PyArrayObject*>it.operands[index].array
            if index >= it.outputs or array == NULL or cnp.PyArray_NDIM(<cnp.ndarray>array) == ndim:
                it.strides[it.ndim][index] = stride_along(array, axis, ndim)
            else:
                it.strides[it.ndim][index] = 0 if reduced else stride_along(array, kept_before[axis], kept)
        append_dimension(grid, shape[axis], reduced, weights[axis])


cdef inline int tile_dimension(Grid* grid, bint reduced, Py_ssize_t short) noexcept nogil:
    """Return the innermost dimension of a kind that is not short, or else the longest, or else add one of length 1."""
    cdef Iter* it = &grid.it
    cdef int dim, index, chosen = -1
    for dim in range(it.ndim):
        if grid.reduced[dim] == reduced and (chosen < 0 or it.shape[chosen] < min(short, it.shape[dim])):
            chosen = dim
    if chosen < 0:
        chosen = it.ndim
        it.ndim += 1
        it.shape[chosen], grid.reduced[chosen], grid.weights[chosen] = 1, reduced, reduced
        for index in range(it.count):
            it.strides[chosen][index] = 0
    return chosen


cdef inline bint stack_rows(Grid* grid, Py_ssize_t room) noexcept nogil:
    """Make tiles of several whole rows, for about `room` elements, if that applies. Return whether it does."""
    cdef const Iter* it = &grid.it
    if grid.loop == NULL or grid.ordered or grid.reducer.indexed or not grid.along:
        return False
    if it.shape[grid.kept] > 1 or grid.kept < 2 or grid.axis > 1 or 2 * it.shape[0] > room:
        return False
    if it.shape[0] < MIN_FOLDED_COLUMNS:
        grid.strip = 0
    grid.axis, grid.box[0] = 0, it.shape[0]
    grid.box[1] = min(pieces(room // it.shape[0], grid.strip or 1) * (grid.strip or 1), it.shape[1])
    return True


cdef inline void shape_tiles(Grid* grid, Py_ssize_t min_states) noexcept nogil:
    cdef const Iter* it = &grid.it
    cdef const Operand* source = &it.operands[it.outputs]
    cdef const Reducer* reducer = grid.reducer
    cdef int dim, cols, rows, widest = ITEMSIZES[reducer.input]
    grid.axis = tile_dimension(grid, True, SHORT_REDUCED)
    grid.strip = 0
    if grid.loop == run_as_block and grid.mapped.stored == grid.mapped.nominal == grid.mapped.compute:
        grid.strip = (<const BlockLoop*>grid.context).strip
    # Computing a tile has a cost of its own, so it pays to make tiles large where no layout is lost by that.
    grid.kept = tile_dimension(grid, False, <int>MIN_FOLDED_COLUMNS if grid.loop and grid.axis == 0 else SHORT_KEPT)
    cdef Py_ssize_t length = it.shape[grid.axis], width = it.shape[grid.kept]
    if grid.axis < grid.kept:
        # A scan takes a row's elements one by one however it is done, so it gains nothing from transposing.
        grid.along = length >= (SHORT_KEPT if reducer.scans else SHORT_REDUCED) or length >= width
    else:
        grid.along = width < SHORT_KEPT and length > width
    # A fold that takes a row's elements in turn is slower than one that transposes enough rows to fill vectors.
    grid.along &= reducer.along != NULL and (reducer.loop_at == NULL or width < SHORT_KEPT)
    cols, rows = (grid.axis, grid.kept) if grid.along else (grid.kept, grid.axis)
    grid.direct = (
        grid.loop == NULL and not source.swapped and source.stored == source.nominal == reducer.input
        and (it.strides[cols][it.outputs] == source.itemsize or it.shape[cols] == 1)
    )
    if grid.loop == NULL:
        widest = max(widest, source.itemsize, ITEMSIZES[source.nominal])
    if reducer.scans:
        widest = max(widest, 8, it.operands[0].itemsize)

    cdef Py_ssize_t room = TILE_BYTES // widest, columns = MAX_COLUMNS >> reducer.scans
    cdef bint streams = grid.direct and not (reducer.scans or reducer.decides)
    for dim in range(it.ndim):
        grid.box[dim] = 1
    if rows < cols:  # the rows are few, and interleaved in memory
        grid.box[rows] = min(it.shape[rows], <Py_ssize_t>SHORT_REDUCED if it.shape[cols] > 1 else MAX_COLUMNS)
        columns = min(room // grid.box[rows], room if grid.along else columns)
    elif grid.along:
        if streams:
            room *= max(<int>STREAMED_TILES, min(length * width // (room * WANTED_TILES), <int>MAX_STREAMED_TILES))
        columns = room if streams else room * (grid.strip or 1)
    else:
        columns = columns if not grid.direct else max(columns, columns * (8 if streams else 4) // widest)
        room = max(room, columns * ROWS_ACROSS) * (STREAMED_STRIPS if streams else 1)
    # Pieces of about equal length, which start on a vector.
    grid.box[cols] = min(it.shape[cols], (pieces(it.shape[cols], pieces(it.shape[cols], columns)) + 63) & -64)
    if rows > cols:
        grid.box[rows] = max(1, room // grid.box[cols])
        if not grid.along:
            grid.box[rows] = pieces(grid.box[rows], ROWS_ACROSS) * ROWS_ACROSS
        grid.box[rows] = min(grid.box[rows], it.shape[rows], <Py_ssize_t>MAX_COLUMNS)
    grid.stacks = stack_rows(grid, room)

    cdef Py_ssize_t states = max(grid.box[grid.kept], min_states)
    room = <int>VECTOR_ROOM * (8 if reducer.indexed else 1)  # a search has an index for each lane, even of bytes
    grid.pitch = (states * max(8, ITEMSIZES[reducer.results[0]]) + room + 63) & -64
    grid.state_bytes = grid.pitch * reducer.fields
    room = 0 if grid.direct and not reducer.scans else grid.box[cols] * grid.box[rows] * widest
    if grid.stacks:
        room = grid.box[0] * pieces(grid.box[1], grid.strip or 1) * widest
    elif grid.strip and grid.along and grid.box[rows] == 1:  # the row is folded, but for a short rest
        room = min(room, room // grid.strip + grid.strip * MIN_FOLDED_COLUMNS * widest * 4)
    grid.buffer_bytes = (max(room, states * 16) + 63) & -64


cdef inline void cut_work(Grid* grid) noexcept nogil:
    cdef const Iter* it = &grid.it
    cdef int dim
    grid.groups = grid.tiles = grid.blocks = 1
    for dim in range(it.ndim):
        if grid.reduced[dim]:
            grid.tiles *= pieces(it.shape[dim], grid.box[dim])
        else:
            grid.groups *= pieces(it.shape[dim], grid.box[dim])
    if grid.tiles == 1 or grid.groups >= WANTED_BLOCKS // 4:
        return
    # A scan reads its elements twice if it is cut, which pays only where there is nothing else to share.
    if grid.reducer.totals and grid.groups == 1 and grid.along or not grid.ordered:
        grid.blocks = max(1, min(
            grid.tiles, WANTED_BLOCKS // grid.groups, grid.count * grid.box[grid.kept] // BLOCK_ELEMENTS,
            PARTIAL_BYTES // (grid.state_bytes * grid.groups),
        ))
