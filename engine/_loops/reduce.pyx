"""Drive every reduction and scan: feed tiles to a Reducer, merge blocks, and store the results."""

from libc.stdlib cimport free
from libc.string cimport memcpy

from engine._core.allocator cimport allocate_scratch
from engine._core.fenv cimport feraiseexcept, fetestexcept, take_flags
from engine._kernels.abi cimport COMPLEX32, COMPLEX128, ITEMSIZES
from engine._kernels.reducer cimport DECIDED, Reducer, Tile
from engine._loops.buffering cimport LINE
from engine._loops.for_each cimport NO_MEMORY, for_each_again
from engine._loops.grid cimport MIN_FOLDED_COLUMNS, SHORT_REDUCED, cut_work, pieces, shape_tiles
from engine._loops.operands cimport MAX_DIMS, MAX_OPERANDS, Iter, Operand
from engine._parallel.pool cimport parallel_for


cdef extern from * nogil:
    enum:
        RANGE_FLAGS "(FE_OVERFLOW | FE_UNDERFLOW)"
        RELAXED "__ATOMIC_RELAXED"
    bint holds_gil "PyGILState_Check"()
    Py_ssize_t atomic_load "__atomic_load_n"(const Py_ssize_t*, int)
    void atomic_store "__atomic_store_n"(Py_ssize_t*, Py_ssize_t, int)
    bint compare_exchange "__atomic_compare_exchange_n"(Py_ssize_t*, Py_ssize_t*, Py_ssize_t, bint, int, int)

cdef enum:
    OUT_OF_RANGE = -4  # the status of a pass that has stopped to leave the work to the scaled kernel
    STACK_BYTES = 8192
    SPREAD_BYTES = 2048  # shorter pieces of a row fall into different cache sets anyway
    NO_THREADS = 1 << 30  # a grain

# What the threads share.
cdef struct Run:
    const Grid* grid
    const Reducer* reducer
    const Segments* segments
    char* partials  # the states of every block, if there are several
    Py_ssize_t last_block  # that can still matter: one that found DECIDED makes those after it needless
    Py_ssize_t too_few

# What one thread keeps.
cdef struct Walk:
    Run* run
    char* memory  # from the heap, or null if `stack` is large enough
    char stack[STACK_BYTES]
    char* states
    char* buffers[4]  # two for elements on their way in and results on their way out; two for what a scan emits
    char* corner[MAX_OPERANDS]  # of the group
    Py_ssize_t width, length  # the group's states, and the elements along the axis
    Py_ssize_t stacked  # the rows that make the tile, where the grid stacks them
    Iter* mapping  # of one tile, where a loop makes the elements
    void* kept[2]  # by `for_each_again`, for plain and for folded tiles


cdef bint start_walk(Walk* walk, Run* run) noexcept nogil:
    cdef const Grid* grid = run.grid
    cdef int index, buffers = 4 if grid.reducer.scans else 2
    cdef Py_ssize_t size = LINE + grid.state_bytes + buffers * grid.buffer_bytes + (sizeof(Iter) if grid.loop else 0)
    cdef char* memory = allocate_scratch(size) if size > STACK_BYTES else &walk.stack[0]
    walk.run, walk.length, walk.memory = run, grid.it.shape[grid.axis], memory if size > STACK_BYTES else <char*>NULL
    walk.kept[0] = walk.kept[1] = <void*>NULL
    walk.states = memory + (-<size_t>memory & (LINE - 1))
    for index in range(buffers):
        walk.buffers[index] = walk.states + grid.state_bytes + index * grid.buffer_bytes
    if grid.loop and memory:
        walk.mapping = <Iter*>(walk.states + grid.state_bytes + buffers * grid.buffer_bytes)
        walk.mapping.outputs, walk.mapping.count = 1, 1 + grid.it.count - grid.it.outputs
        walk.mapping.masked = walk.mapping.serial = False
        walk.mapping.transfer, walk.mapping.operands[0] = grid.it.transfer, grid.mapped
        for index in range(1, walk.mapping.count):
            walk.mapping.operands[index] = grid.it.operands[grid.it.outputs + index - 1]
    return memory != NULL


cdef void end_walk(Walk* walk) noexcept nogil:
    free(walk.memory)
    free(walk.kept[0])
    free(walk.kept[1])


cdef void enter_group(Walk* walk, Py_ssize_t group) noexcept nogil:
    cdef const Grid* grid = walk.run.grid
    cdef const Iter* it = &grid.it
    cdef Py_ssize_t along, position
    cdef int dim, index
    for index in range(it.count):
        walk.corner[index] = it.operands[index].data
    walk.width = grid.box[grid.kept]
    for dim in range(it.ndim if group else 0):
        if not grid.reduced[dim]:
            along = pieces(it.shape[dim], grid.box[dim])
            position = group % along * grid.box[dim]
            group //= along
            if dim == grid.kept:
                walk.width = min(walk.width, it.shape[dim] - position)
            for index in range(it.count):
                walk.corner[index] += position * it.strides[dim][index]


cdef void load_items(Walk* walk, Tile* tile, const char* data, Py_ssize_t col, Py_ssize_t row) noexcept nogil:
    """Copy, swap and cast the input's tile, whose strides are `col` and `row`, into a buffer."""
    cdef const Iter* it = &walk.run.grid.it
    cdef const Operand* source = &it.operands[it.outputs]
    cdef int step, size = source.itemsize, turn = 0, parts = 2 if COMPLEX32 <= source.stored <= COMPLEX128 else 1
    cdef Py_ssize_t line, cols = tile.cols
    cdef int chain[3]
    chain[:] = [source.stored, source.nominal, walk.run.reducer.input]
    if col != size or source.swapped or (cols < SHORT_REDUCED and row != cols * size):
        it.transfer.copy_2d(walk.buffers[0], size, cols * size, data, col, row, cols, tile.rows, size)
        if source.swapped:
            it.transfer.swap_bytes(walk.buffers[0], cols * tile.rows * parts, size // parts)
        data, row, turn = walk.buffers[0], cols * size, 1
    for step in range(2):
        if chain[step] == chain[step + 1]:
            continue
        size = ITEMSIZES[chain[step + 1]]
        if row == cols * ITEMSIZES[chain[step]]:
            it.transfer.cast[chain[step]][chain[step + 1]](walk.buffers[turn], data, cols * tile.rows)
        else:
            for line in range(tile.rows):
                it.transfer.cast[chain[step]][chain[step + 1]](
                    walk.buffers[turn] + line * cols * size, data + line * row, cols
                )
        data, row, turn = walk.buffers[turn], cols * size, 1 - turn
    tile.items, tile.row_stride = data, row


cdef inline void set_dimension(
    Walk* walk, int dim, Py_ssize_t length, Py_ssize_t buffer_stride, int source, Py_ssize_t step=1
) noexcept nogil:
    """Give the mapping a dimension that takes `step` steps at a time along the grid's dimension `source`."""
    cdef const Iter* it = &walk.run.grid.it
    cdef int index
    walk.mapping.shape[dim], walk.mapping.strides[dim][0] = length, buffer_stride
    for index in range(1, walk.mapping.count):
        walk.mapping.strides[dim][index] = step * it.strides[source][it.outputs + index - 1]


cdef inline int run_mapping(
    Walk* walk, int ndim, char* buffer, char* const* data, Py_ssize_t first, bint folds
) noexcept nogil:
    """Compute the elements that start `first` steps along the reduced axis."""
    cdef const Grid* grid = walk.run.grid
    cdef Iter* mapping = walk.mapping
    cdef int index, source
    mapping.ndim, mapping.size, mapping.operands[0].data = ndim, 1, buffer
    for index in range(ndim):
        mapping.size *= mapping.shape[index]
    for index in range(1, mapping.count):
        source = grid.it.outputs + index - 1
        mapping.operands[index].data = data[source] + first * grid.it.strides[grid.axis][source]
    return for_each_again(&walk.kept[folds], mapping, grid.loop, grid.context, folds)


cdef int map_columns(
    Walk* walk, const Tile* tile, char* const* data, Py_ssize_t count, Py_ssize_t first
) noexcept nogil:
    """Compute the tile's last `count` columns. The inputs are walked in their own order, even where that transposes."""
    cdef const Grid* grid = walk.run.grid
    cdef Iter* mapping = walk.mapping
    cdef int cols = grid.axis if grid.along else grid.kept, rows = grid.axis + grid.kept - cols
    cdef int index, size = grid.mapped.itemsize, across = cols > rows and tile.rows > 1
    cdef bint continues = not across
    set_dimension(walk, across, count, size, cols)
    set_dimension(walk, 1 - across, tile.rows, tile.row_stride, rows)
    for index in range(mapping.count):
        continues &= mapping.strides[0][index] * count == mapping.strides[1][index]
    if continues:
        mapping.shape[0] *= tile.rows
    cdef char* buffer = walk.buffers[0] + (tile.cols - count) * size
    return run_mapping(walk, 1 if continues or tile.rows == 1 else 2, buffer, data, first, False)


cdef int map_items(Walk* walk, Tile* tile, char* const* data) noexcept nogil:
    """Compute the tile into a buffer. A loop that folds leaves a smaller tile with the same reduction.

    Across or stacked, it folds strips of rows. Along, each row is read as a strip of pieces and a short rest.
    """
    cdef const Grid* grid = walk.run.grid
    cdef int status, strip = grid.strip, size = grid.mapped.itemsize
    cdef Py_ssize_t piece, rest
    tile.items, tile.row_stride = walk.buffers[0], tile.cols * size
    if grid.stacks:
        set_dimension(walk, 0, tile.cols, size, 0)
        set_dimension(walk, 1, walk.stacked, tile.row_stride, 1)
        tile.cols *= pieces(walk.stacked, strip or 1)
        return run_mapping(walk, 2, walk.buffers[0], data, 0, strip > 0)
    if not strip or (tile.cols // strip if grid.along else tile.cols * (tile.rows > 1)) < MIN_FOLDED_COLUMNS:
        return map_columns(walk, tile, data, tile.cols, 0)
    if not grid.along:
        set_dimension(walk, 0, tile.cols, size, grid.kept)
        set_dimension(walk, 1, tile.rows, tile.row_stride, grid.axis)
        tile.rows = pieces(tile.rows, strip)
        return run_mapping(walk, 2, walk.buffers[0], data, 0, True)
    piece = tile.cols // strip
    if piece * size >= SPREAD_BYTES:  # an odd number of lines, so that the pieces meet in no cache set
        piece = ((piece * size // LINE - 1) | 1) * LINE // size
    rest = tile.cols - strip * piece
    tile.cols, tile.row_stride = piece + rest, (piece + rest) * size
    set_dimension(walk, 0, piece, size, grid.axis)
    set_dimension(walk, 1, strip, 0, grid.axis, piece)
    set_dimension(walk, 2, tile.rows, tile.row_stride, grid.kept)
    status = run_mapping(walk, 3, walk.buffers[0], data, 0, True)
    return status or (map_columns(walk, tile, data, rest, strip * piece) if rest else 0)


cdef void store_results(
    Walk* walk, int index, char* data, const char* results, Py_ssize_t cols, Py_ssize_t rows, Py_ssize_t col,
    Py_ssize_t row,
) noexcept nogil:
    """Store contiguous rows of the reducer's dtype into an output whose strides are `col` and `row`."""
    cdef const Iter* it = &walk.run.grid.it
    cdef int source = walk.run.reducer.results[min(index, 1)]  # any further results are like the second
    cdef int size = it.operands[index].itemsize
    if source != it.operands[index].stored:
        it.transfer.cast[source][it.operands[index].stored](walk.buffers[1], results, cols * rows)
        results = walk.buffers[1]
    it.transfer.copy_2d(data, col, row, results, size, cols * size, cols, rows, size)


cdef int feed_tile(Walk* walk, Tile* tile, char* const* data) noexcept nogil:
    cdef const Grid* grid = walk.run.grid
    cdef const Iter* it = &grid.it
    cdef const Reducer* reducer = walk.run.reducer
    cdef int index, status = 0, cols = grid.axis if grid.along else grid.kept, rows = grid.axis + grid.kept - cols
    cdef const Operand* output
    cdef int emitting = it.outputs if reducer.scans else 0
    if grid.direct:
        tile.items, tile.row_stride = data[it.outputs], it.strides[rows][it.outputs]
    elif grid.loop:
        status = map_items(walk, tile, data)
    else:
        load_items(walk, tile, data[it.outputs], it.strides[cols][it.outputs], it.strides[rows][it.outputs])
    tile.emitted[1] = NULL
    for index in range(emitting):
        output = &it.operands[index]
        if output.stored == reducer.results[index] and it.strides[cols][index] == output.itemsize:
            tile.emitted[index], tile.emitted_strides[index] = data[index], it.strides[rows][index]
        else:
            tile.emitted[index] = walk.buffers[2 + index]
            tile.emitted_strides[index] = tile.cols * ITEMSIZES[reducer.results[index]]
    status = status or (reducer.along(reducer, tile) if grid.along else reducer.across(reducer, tile))
    for index in range(0 if status else emitting):
        if tile.emitted[index] != data[index]:
            store_results(
                walk, index, data[index], tile.emitted[index], tile.cols, tile.rows, it.strides[cols][index],
                it.strides[rows][index],
            )
    return status


cdef int feed_tiles(Walk* walk, char* states, bint fresh, Py_ssize_t first, Py_ssize_t last) noexcept nogil:
    """Take the group's tiles [first, last) into `states`."""
    cdef const Grid* grid = walk.run.grid
    cdef const Iter* it = &grid.it
    cdef char* data[MAX_OPERANDS]
    cdef Py_ssize_t position[MAX_DIMS]
    cdef Py_ssize_t _tile, along, length, rest = first
    cdef int dim, index, status
    cdef Tile tile
    tile.states, tile.pitch, tile.fresh, tile.step = states, grid.pitch, fresh, grid.weights[grid.axis]
    tile.spans = NULL
    for dim in range(it.ndim):
        position[dim] = 0
        if rest and grid.reduced[dim]:
            along = pieces(it.shape[dim], grid.box[dim])
            position[dim] = rest % along * grid.box[dim]
            rest //= along
    for _tile in range(first, last):
        tile.first = 0
        for index in range(it.count):
            data[index] = walk.corner[index]
        for dim in range(it.ndim):
            if position[dim]:
                tile.first += position[dim] * grid.weights[dim]
                for index in range(it.count):
                    data[index] += position[dim] * it.strides[dim][index]
        length = min(grid.box[grid.axis], walk.length - position[grid.axis])
        tile.cols, tile.rows = (length, walk.width) if grid.along else (walk.width, length)
        walk.stacked = min(grid.box[1], it.shape[1] - position[1]) if grid.stacks else 1
        status = feed_tile(walk, &tile, data)
        if status and (status != DECIDED or can_stop_early(walk)):
            return status
        if walk.run.reducer.scaled and fetestexcept(RANGE_FLAGS):
            return OUT_OF_RANGE
        tile.fresh = False
        for dim in range(it.ndim):
            if grid.reduced[dim]:
                position[dim] += grid.box[dim]
                if position[dim] < it.shape[dim]:
                    break
                position[dim] = 0
    return 0


cdef inline bint can_stop_early(const Walk* walk) noexcept nogil:
    """Return whether one decided tile settles the group. A search needs its tiles in the order of their indices."""
    cdef const Grid* grid = walk.run.grid
    return walk.width == 1 and (not grid.reducer.indexed or grid.count == grid.it.shape[grid.axis])


cdef void finish_group(Walk* walk, char* states, Py_ssize_t segment_stride=0) noexcept nogil:
    cdef const Grid* grid = walk.run.grid
    cdef const Reducer* reducer = grid.reducer
    cdef int index
    if reducer.finish and reducer.finish(states, grid.pitch, walk.width, grid.count, grid.parameter):
        atomic_store(&walk.run.too_few, 1, RELAXED)
    for index in range(0 if reducer.scans else grid.it.outputs):
        if grid.it.operands[index].data:
            store_results(
                walk, index, walk.corner[index], states + index * grid.pitch, walk.width, 1,
                segment_stride or grid.it.strides[grid.kept][index], 0,
            )


cdef inline Py_ssize_t first_tile(const Grid* grid, Py_ssize_t block) noexcept nogil:
    return grid.tiles // grid.blocks * block + min(block, grid.tiles % grid.blocks)


cdef int do_group(Walk* walk, Py_ssize_t group) noexcept nogil:
    cdef int status
    enter_group(walk, group)
    status = feed_tiles(walk, walk.states, True, 0, walk.run.grid.tiles)
    if status and status != DECIDED:
        return status
    finish_group(walk, walk.states)
    return 0


cdef int do_block(Walk* walk, Py_ssize_t item) noexcept nogil:
    """Reduce one block to its states, or scan it from the states that the blocks before it left."""
    cdef Run* run = walk.run
    cdef const Grid* grid = run.grid
    cdef Py_ssize_t last, block = item // grid.groups
    cdef int status
    if block > atomic_load(&run.last_block, RELAXED):
        return 0
    enter_group(walk, item % grid.groups)
    if run.reducer.scans and block:
        memcpy(walk.states, run.partials + (item - 1) * grid.state_bytes, grid.state_bytes)
    status = feed_tiles(
        walk, walk.states, not (run.reducer.scans and block), first_tile(grid, block), first_tile(grid, block + 1)
    )
    if not run.reducer.scans:
        memcpy(run.partials + item * grid.state_bytes, walk.states, grid.state_bytes)
    if status == DECIDED and grid.groups == 1:
        last = atomic_load(&run.last_block, RELAXED)
        while block < last and not compare_exchange(&run.last_block, &last, block, False, RELAXED, RELAXED):
            pass
    return 0 if status == DECIDED else status


cdef int do_segments(Walk* walk, Py_ssize_t item) noexcept nogil:
    """Reduce a batch of segments. Where each has one result, they are finished and stored together."""
    cdef const Grid* grid = walk.run.grid
    cdef const Segments* segments = walk.run.segments
    cdef Py_ssize_t segment, start, stop, batch = segments_per_item(grid), first = item // grid.groups * batch
    cdef Py_ssize_t last = min(first + batch, segments.count), piece = grid.box[grid.axis]
    cdef Py_ssize_t size = ITEMSIZES[grid.reducer.results[0]], stride = grid.it.strides[grid.axis][1]
    cdef Py_ssize_t spans[2 * <int>SEGMENTS_AT_ONCE]
    cdef bint is_whole = batch > 1 and (grid.direct or (piece == grid.count and not grid.loop))  # in one tile
    cdef bint at_once = is_whole and grid.reducer.along == grid.reducer.along_spans
    cdef Tile tile
    cdef int status
    enter_group(walk, item % grid.groups)
    cdef char* items = walk.corner[1]
    tile.rows, tile.row_stride, tile.pitch, tile.fresh = 1, 0, grid.pitch, True
    tile.spans = NULL
    if is_whole and not grid.direct:
        tile.cols = piece
        load_items(walk, &tile, items, stride, 0)
        items, stride = <char*>tile.items, ITEMSIZES[grid.reducer.input]
    for segment in range(first, last):
        start = segments.starts[segment]
        stop = segments.starts[segment + 1] if segment + 1 < segments.count else grid.count
        if at_once:
            spans[2 * (segment - first)], spans[2 * (segment - first) + 1] = start * stride, max(stop - start, 1)
            continue
        walk.corner[1], walk.length = items + start * stride, max(stop - start, 1)
        tile.items, tile.cols, tile.states = walk.corner[1], walk.length, walk.states + (segment - first) * size
        if is_whole:
            status = grid.reducer.along(grid.reducer, &tile)
        else:
            status = feed_tiles(walk, tile.states, True, 0, pieces(walk.length, piece))
        if status and status != DECIDED:
            return status
    if at_once:
        tile.items, tile.rows, tile.states, tile.spans = items, last - first, walk.states, spans
        grid.reducer.along(grid.reducer, &tile)
    walk.corner[0] += first * segments.output_stride
    if batch > 1:
        walk.width = last - first
    finish_group(walk, walk.states, segments.output_stride if batch > 1 else 0)
    return 0


cdef inline Py_ssize_t segments_per_item(const Grid* grid) noexcept nogil:
    return SEGMENTS_AT_ONCE if grid.along and grid.it.shape[grid.kept] == 1 else 1


cdef int do_items(void* context, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    cdef Run* run = <Run*>context
    cdef Walk walk
    cdef Py_ssize_t item
    cdef int status = 0
    if not start_walk(&walk, run):
        return NO_MEMORY
    for item in range(begin, end):
        if run.segments:
            status = do_segments(&walk, item)
        else:
            status = do_block(&walk, item) if run.partials else do_group(&walk, item)
        if status:
            break
    end_walk(&walk)
    return status


cdef int merge_blocks(Run* run) noexcept nogil:
    """Merge into each block's states those of all before it, so that the last block has the whole group's."""
    cdef const Grid* grid = run.grid
    cdef Py_ssize_t group, _block, step = grid.groups * grid.state_bytes
    cdef char* states
    cdef Walk walk
    cdef int status = 0
    if not start_walk(&walk, run):
        return NO_MEMORY
    for group in range(grid.groups):
        enter_group(&walk, group)
        states = run.partials + group * grid.state_bytes
        for _block in range(run.last_block):
            status = status or run.reducer.merge(run.reducer, states + step, states, grid.pitch, walk.width)
            states += step
        if not grid.reducer.scans and not status:
            finish_group(&walk, states)
    end_walk(&walk)
    return status


cdef inline int share(Run* run, Py_ssize_t items, Py_ssize_t size, Py_ssize_t grain) noexcept nogil:
    """Do `items` pieces of work of about `size` elements each."""
    if items == 1:
        return do_items(run, 0, 1)
    return parallel_for(0, items, max(1, grain // max(size, 1)), do_items, run)


cdef int run_once(const Grid* grid, Py_ssize_t grain, const Segments* segments) noexcept nogil:
    cdef Run run = Run(grid, grid.reducer, segments, NULL, grid.blocks - 1, 0)
    cdef Py_ssize_t size = grid.count * grid.box[grid.kept], first = grid.reducer.decides and grid.groups == 1
    cdef int status
    if segments:
        size = (grid.count // segments.count + SHORT_REDUCED) * grid.box[grid.kept] * segments_per_item(grid)
        return share(&run, grid.groups * pieces(segments.count, segments_per_item(grid)), size, grain)
    if grid.blocks == 1:
        return share(&run, grid.groups, size, grain) or (TOO_FEW if run.too_few else 0)
    run.partials = allocate_scratch(grid.groups * grid.blocks * grid.state_bytes)
    if run.partials == NULL:
        return NO_MEMORY
    if grid.reducer.scans:
        run.reducer, run.last_block = grid.reducer.totals, grid.blocks - 2
    # The first block often settles a question about bools, and then no thread need wake.
    status = do_items(&run, 0, first) if first else 0
    if not status and (run.last_block or not first):
        status = parallel_for(first, grid.groups * grid.blocks, max(1, grain * grid.blocks // size), do_items, &run)
    status = status or merge_blocks(&run)
    if grid.reducer.scans and not status:
        run.reducer, run.last_block = grid.reducer, grid.blocks - 1
        if take_flags():  # taken in turn, the elements may not overflow
            free(run.partials)
            run.partials = NULL
        status = share(&run, grid.blocks if run.partials else 1, size // grid.blocks, grain)
    free(run.partials)
    return status or (TOO_FEW if run.too_few else 0)


cdef int run_scaled(const Grid* grid, Py_ssize_t grain, const Segments* segments) noexcept nogil:
    """Start again with the scaled kernel. A second grid would not fit on a small thread stack."""
    cdef Grid* scaled = <Grid*>allocate_scratch(sizeof(Grid))
    if scaled == NULL:
        return NO_MEMORY
    scaled[0] = grid[0]
    scaled.reducer = grid.reducer.scaled
    scaled.ordered |= scaled.reducer.merge == NULL
    scaled.mapped.stored, scaled.mapped.itemsize = scaled.reducer.input, ITEMSIZES[scaled.reducer.input]
    shape_tiles(scaled, SEGMENTS_AT_ONCE if segments else 1)
    cut_work(scaled)
    cdef int status = run_once(scaled, grain, segments)
    free(scaled)
    return status


cdef int run_grid(const Grid* grid, Py_ssize_t grain, const Segments* segments=NULL) noexcept nogil:
    """Fill the outputs, on as many threads as get `grain` elements each, and return a status.

    The flags that decide on a second pass follow from the tiles and blocks, and so not from the thread count.
    """
    if grid.loop and holds_gil():  # a worker may need it, to generate its loop
        grain = NO_THREADS
    if grid.reducer.scaled == NULL:
        return run_once(grid, grain, segments)
    cdef int earlier = take_flags(), status = run_once(grid, grain, segments)
    if status in (0, OUT_OF_RANGE) and fetestexcept(RANGE_FLAGS):
        take_flags()
        status = run_scaled(grid, grain, segments)
    if earlier:
        feraiseexcept(earlier)
    return status
