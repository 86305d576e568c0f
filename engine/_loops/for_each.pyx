"""Run a loop over an iterator, box by box, along the routes that buffering.pyx plans."""

from libc.stdlib cimport free

from engine._core.allocator cimport allocate_scratch
from engine._kernels.abi cimport COMPLEX32, COMPLEX128, ITEMSIZES, READ_AHEAD_STREAMS
from engine._loops.buffering cimport CONTIGUOUS, LINE, Plan, Route, choose_path, make_plan
from engine._loops.operands cimport MAX_DIMS, MAX_OPERANDS, Operand
from engine._parallel.pool cimport parallel_for


cdef enum:
    # A mask with longer runs is done run by run. asv_bench/benchmarks/layouts.py measures both limits.
    ELEMENTS_PER_RUN = 48
    ELEMENTS_PER_PACKED_RUN = 160  # where every operand can be packed
    RANGE_UNIT = 64  # threads meet at multiples of it, so that no vector is split
    STACK_SCRATCH = 1024  # bytes

# What one thread keeps between boxes.
cdef struct Walk:
    const Plan* plan
    char* scratch
    bint needs_picks  # with a mask, some operand can neither be packed nor is a scalar
    # An input's buffer still holds this many elements, in rows of this length, from this address.
    char* loaded_from[MAX_OPERANDS]
    Py_ssize_t loaded_count[MAX_OPERANDS]
    Py_ssize_t loaded_row[MAX_OPERANDS]

# What `for_each_again` keeps between calls. The scratch memory follows it.
cdef struct KeptWalk:
    Plan plan
    Walk walk
    Py_ssize_t shape[3]


cdef void copy_box(
    const Iter* it, int index, char* buffer, char* data, const Py_ssize_t* extents, int depth, Py_ssize_t count
) noexcept nogil:
    """Copy `count` elements between an operand and a dense buffer: into an output, out of an input."""
    cdef int size = it.operands[index].itemsize
    cdef Py_ssize_t position, rows = extents[1] if depth > 1 else 1, row_stride = it.strides[depth > 1][index]
    if depth > 2:
        count //= extents[depth - 1]
        for position in range(extents[depth - 1]):
            copy_box(
                it, index, buffer + position * count * size, data + position * it.strides[depth - 1][index],
                extents, depth - 1, count,
            )
    elif index < it.outputs:
        it.transfer.copy_2d(
            data, it.strides[0][index], row_stride, buffer, size, size * extents[0], extents[0], rows, size
        )
    else:
        it.transfer.copy_2d(
            buffer, size, size * extents[0], data, it.strides[0][index], row_stride, extents[0], rows, size
        )


cdef void swap_bytes(const Iter* it, int index, char* data, Py_ssize_t count) noexcept nogil:
    cdef const Operand* operand = &it.operands[index]
    cdef int parts = 2 if COMPLEX32 <= operand.stored <= COMPLEX128 else 1
    if operand.swapped:
        it.transfer.swap_bytes(data, count * parts, operand.itemsize // parts)


cdef void cast(const Walk* walk, const Route* route, char* dst, const char* src, Py_ssize_t count) noexcept nogil:
    cdef char* middle = walk.scratch + walk.plan.spare[1]
    if route.casts[1]:
        route.casts[0](middle, src, count)
        route.casts[1](dst, middle, count)
    elif route.casts[0]:
        route.casts[0](dst, src, count)


cdef inline char* uncast_buffer(const Walk* walk, const Route* route) noexcept nogil:
    """Return the buffer that holds an operand's elements in their own dtype, before or after their cast."""
    return walk.scratch + (walk.plan.spare[0] if route.casts[0] else route.buffer)


cdef void load(Walk* walk, int index, char* data, const Py_ssize_t* extents, Py_ssize_t count) noexcept nogil:
    cdef const Plan* plan = walk.plan
    cdef const Route* route = &plan.routes[index]
    cdef int depth = 1 if route.repeats[1] else plan.depth
    cdef Py_ssize_t column[2]
    if route.repeats[0]:
        column[:] = [1, extents[1] if depth > 1 else 1]
        extents, count = column, column[1]
    elif route.repeats[1]:
        count = extents[0]
    if (
        walk.loaded_from[index] == data and walk.loaded_count[index] == count and walk.loaded_row[index] == extents[0]
    ):
        return
    walk.loaded_from[index], walk.loaded_count[index], walk.loaded_row[index] = data, count, extents[0]
    if not route.dense or plan.it.operands[index].swapped:
        copy_box(plan.it, index, uncast_buffer(walk, route), data, extents, depth, count)
        data = uncast_buffer(walk, route)
        swap_bytes(plan.it, index, data, count)
    cast(walk, route, walk.scratch + route.buffer, data, count)


cdef void store(Walk* walk, int index, char* data, const Py_ssize_t* extents, Py_ssize_t count) noexcept nogil:
    cdef const Plan* plan = walk.plan
    cdef const Route* route = &plan.routes[index]
    cdef bint in_place = route.dense and route.casts[0] != NULL
    cdef char* uncast = data if in_place else uncast_buffer(walk, route)
    cast(walk, route, uncast, walk.scratch + route.buffer, count)
    swap_bytes(plan.it, index, uncast, count)
    if not in_place:
        copy_box(plan.it, index, uncast, data, extents, plan.depth, count)


cdef int run_as_block(char* const* data, const Py_ssize_t* strides, Py_ssize_t n, void* context) noexcept nogil:
    cdef const BlockLoop* loop = <const BlockLoop*>context
    cdef Block block
    cdef int index
    block.columns, block.rows = n, 1
    for index in range(loop.operands):
        block.data[index], block.strides[index], block.row_strides[index] = data[index], strides[index], 0
    return loop.run(loop, &block) if n > 0 else 0


cdef int fold_strips(const BlockLoop* loop, Block* block) noexcept nogil:
    cdef Py_ssize_t left = block.rows
    cdef int index, status = 0
    while left and not status:
        block.rows = min(left, loop.strip)
        status, left = loop.fold(loop, block), left - block.rows
        for index in range(loop.operands):
            block.data[index] += block.row_strides[index] * (loop.strip if index else 1)
    return status


cdef inline Hints* hint_at_next_row(const Iter* it, const Block* block, Hints* hints) noexcept nogil:
    """Fill `hints` with the next row's addresses to prefetch. The CPU's own prefetcher starts anew at each gap."""
    cdef int index, found = 0
    for index in range(it.count - 1, -1, -1):
        if found < READ_AHEAD_STREAMS and block.strides[index] and block.row_strides[index]:
            hints.ahead[found] = block.data[index] + block.row_strides[index]
            found += 1
    for index in range(found, READ_AHEAD_STREAMS):
        hints.ahead[index] = hints.ahead[0]
    return hints


cdef inline int run_rows(const Plan* plan, Block* block) noexcept nogil:
    cdef Py_ssize_t _row
    cdef int index, status
    cdef void* context = plan.context
    cdef Hints hints = next_rows
    if plan.folds:
        return fold_strips(<const BlockLoop*>plan.context, block)
    if plan.takes_blocks:
        return (<const BlockLoop*>plan.context).run(<const BlockLoop*>plan.context, block)
    for _row in range(block.rows):
        if plan.context == &next_rows:
            context = hint_at_next_row(plan.it, block, &hints)
        status = plan.loop(block.data, block.strides, block.columns, context)
        if status:
            return status
        for index in range(plan.it.count):
            block.data[index] += block.row_strides[index]
    return 0


cdef int run_box(Walk* walk, char* const* corner, const Py_ssize_t* extents, Py_ssize_t count) noexcept nogil:
    cdef const Plan* plan = walk.plan
    cdef const Iter* it = plan.it
    cdef const Route* route
    cdef Block block
    cdef int index, status
    block.columns = extents[0] if plan.by_rows else count
    block.rows = extents[1] if plan.by_rows and plan.depth > 1 else 1
    for index in range(it.count):
        route = &plan.routes[index]
        block.strides[index], block.row_strides[index] = route.step, 0
        block.data[index] = corner[index] if route.direct else walk.scratch + route.buffer
        if block.rows > 1 and route.direct:
            block.row_strides[index] = it.strides[1][index]
        elif block.rows > 1 and not route.repeats[1]:
            block.row_strides[index] = route.step * block.columns or ITEMSIZES[it.operands[index].compute]
        if index >= it.outputs and not route.direct:
            load(walk, index, corner[index], extents, count)
    status = run_rows(plan, &block)
    if status:
        return status
    for index in range(it.outputs):
        if not plan.routes[index].direct:
            store(walk, index, corner[index], extents, count)
    return 0


cdef int run_selected_runs(Walk* walk, char* const* corner, const char* mask, Py_ssize_t count) noexcept nogil:
    """Run the loop on each run of selected elements in a one-dimensional box, as a box of its own."""
    cdef const Iter* it = walk.plan.it
    cdef char* start[MAX_OPERANDS]
    cdef Py_ssize_t length, begin = it.transfer.find_run(mask, 0, count, True)
    cdef int index, status = 0
    while begin < count and not status:
        length = it.transfer.find_run(mask, begin, count, False) - begin
        for index in range(it.count):
            start[index] = corner[index] + begin * it.strides[0][index]
        status = run_box(walk, start, &length, length)
        begin = it.transfer.find_run(mask, begin + length, count, True)
    return status


cdef inline bint can_pack(const Plan* plan, int index) noexcept nogil:
    """Return whether an operand's selected elements can be moved by the mask itself, with no list of positions."""
    cdef const Route* route = &plan.routes[index]
    return plan.it.transfer.pack != NULL and route.dense and route.step and plan.it.operands[index].itemsize <= 8


cdef int run_selected_elements(
    Walk* walk, char* const* corner, const char* mask, Py_ssize_t count, Py_ssize_t selected
) noexcept nogil:
    """Gather the selected elements of a box, run the loop on them, and scatter its results."""
    cdef const Plan* plan = walk.plan
    cdef const Iter* it = plan.it
    cdef const Route* route
    cdef char* data[MAX_OPERANDS]
    cdef Py_ssize_t steps[MAX_OPERANDS]
    cdef int* picks = <int*>(walk.scratch + plan.picks)
    cdef char* uncast
    cdef Py_ssize_t own
    cdef int index, status, size
    picks[0] = 0  # for scalars
    if walk.needs_picks:
        it.transfer.list_selected(mask, count, picks)
    for index in range(it.count):
        route = &plan.routes[index]
        size = it.operands[index].itemsize
        data[index], steps[index] = walk.scratch + route.buffer, route.step
        if index >= it.outputs:
            own, uncast = selected if route.step else 1, uncast_buffer(walk, route)
            if can_pack(plan, index):
                it.transfer.pack(uncast, corner[index], mask, count, size)
            else:
                it.transfer.gather(uncast, corner[index], offsets_of(walk, index), picks, own, size)
            swap_bytes(it, index, uncast, own)
            cast(walk, route, data[index], uncast, own)
            walk.loaded_from[index] = NULL
    status = plan.loop(data, steps, selected, plan.context)
    for index in range(0 if status else it.outputs):
        uncast, size = uncast_buffer(walk, &plan.routes[index]), it.operands[index].itemsize
        cast(walk, &plan.routes[index], uncast, data[index], selected)
        swap_bytes(it, index, uncast, selected)
        if can_pack(plan, index):
            it.transfer.unpack(corner[index], uncast, mask, count, size)
        else:
            it.transfer.scatter(corner[index], uncast, offsets_of(walk, index), picks, selected, size)
    return status


cdef inline Py_ssize_t* offsets_of(const Walk* walk, int index) noexcept nogil:
    return <Py_ssize_t*>(walk.scratch + walk.plan.routes[index].offsets)


cdef void tabulate_offsets(Walk* walk, int index) noexcept nogil:
    """Tabulate each element's offset from its box's corner. Boxes differ only in their last length, so share it."""
    cdef const Plan* plan = walk.plan
    cdef Py_ssize_t* offsets = offsets_of(walk, index)
    cdef Py_ssize_t position, done = 1
    cdef int dim
    for position in range(plan.box[0]):
        offsets[position] = position * plan.it.strides[0][index]
    for dim in range(1, plan.depth):
        done *= plan.box[dim - 1]
        for position in range(done, done * plan.box[dim]):
            offsets[position] = offsets[position - done] + plan.it.strides[dim][index]


cdef int run_masked_box(Walk* walk, char* const* corner, const Py_ssize_t* extents, Py_ssize_t count) noexcept nogil:
    cdef const Iter* it = walk.plan.it
    cdef const Route* route = &walk.plan.routes[it.count]
    cdef const char* mask = corner[it.count]
    cdef Py_ssize_t runs, selected, long_run = ELEMENTS_PER_RUN if walk.needs_picks else ELEMENTS_PER_PACKED_RUN
    if route.repeats[0]:
        return run_box(walk, corner, extents, count) if mask[0] else 0
    if not route.direct:
        load(walk, it.count, corner[it.count], extents, count)
        mask = walk.scratch + route.buffer
    runs = it.transfer.count_runs(mask, count, &selected)
    if selected == 0:
        return 0
    if selected == count:
        return run_box(walk, corner, extents, count)
    if walk.plan.depth == 1 and runs * long_run <= selected:
        return run_selected_runs(walk, corner, mask, count)
    return run_selected_elements(walk, corner, mask, count, selected)


cdef void start_walk(Walk* walk, const Plan* plan, char* memory) noexcept nogil:
    cdef int index
    walk.plan, walk.scratch = plan, memory + (-<size_t>memory & (LINE - 1))
    walk.needs_picks = False
    for index in range(plan.it.count + plan.it.masked):
        walk.loaded_from[index] = NULL
        if plan.it.masked and index < plan.it.count and not can_pack(plan, index):
            tabulate_offsets(walk, index)
            walk.needs_picks |= plan.routes[index].step != 0


cdef int walk_boxes(Walk* walk, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    cdef const Plan* plan = walk.plan
    cdef const Iter* it = plan.it
    cdef char* corner[MAX_OPERANDS]
    cdef Py_ssize_t position[MAX_DIMS]
    cdef Py_ssize_t extents[MAX_DIMS]
    cdef Py_ssize_t _box, count, along, rest = begin
    cdef int dim, index, status = 0
    for dim in range(it.ndim):
        along = (it.shape[dim] - 1) // plan.box[dim] + 1
        position[dim] = rest % along * plan.box[dim]
        rest //= along

    for _box in range(begin, end):
        count = 1
        for dim in range(plan.depth):
            extents[dim] = min(plan.box[dim], it.shape[dim] - position[dim])
            count *= extents[dim]
        for index in range(it.count + it.masked):
            corner[index] = it.operands[index].data
            for dim in range(it.ndim):
                corner[index] += position[dim] * it.strides[dim][index]
        status = run_masked_box(walk, corner, extents, count) if it.masked else run_box(walk, corner, extents, count)
        if status:
            break
        for dim in range(it.ndim):
            position[dim] += plan.box[dim]
            if position[dim] < it.shape[dim]:
                break
            position[dim] = 0
    return status


cdef int run_boxes(void* context, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    cdef const Plan* plan = <const Plan*>context
    cdef Walk walk
    cdef char stack[STACK_SCRATCH + LINE]
    cdef char* memory = allocate_scratch(plan.scratch_bytes + LINE) if plan.scratch_bytes > STACK_SCRATCH else &stack[0]
    if memory == NULL:
        return NO_MEMORY
    start_walk(&walk, plan, memory)
    cdef int status = walk_boxes(&walk, begin, end)
    if plan.scratch_bytes > STACK_SCRATCH:
        free(memory)
    return status


cdef int run_range(void* context, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    cdef const Plan* plan = <const Plan*>context
    cdef const Iter* it = plan.it
    cdef char* data[MAX_OPERANDS]
    cdef int index
    begin, end = begin * RANGE_UNIT, min(end * RANGE_UNIT, it.size)
    for index in range(it.count):
        data[index] = it.operands[index].data + begin * it.strides[0][index]
    return plan.loop(data, it.strides[0], end - begin, plan.context)


cdef inline void start_plan(Plan* plan, const Iter* it, Loop loop, void* context, bint folds) noexcept nogil:
    plan.it, plan.loop, plan.context, plan.path = it, loop, context, choose_path(it)
    plan.takes_blocks, plan.folds = loop == run_as_block, folds
    plan.min_columns = (<const BlockLoop*>context).min_columns if plan.takes_blocks else 0


cdef int for_each(const Iter* it, Loop loop, void* context, Py_ssize_t grain) noexcept nogil:
    """Run `loop` over every element, on as many threads as get `grain` elements each. Returns a status.

    With the size as its grain, it stays on the calling thread.
    """
    cdef Plan plan
    cdef Py_ssize_t units
    cdef bint serial = it.serial or it.size // 2 < grain
    if it.size == 0:
        return 0
    start_plan(&plan, it, loop, context, False)
    if plan.path == CONTIGUOUS:
        units = (it.size - 1) // RANGE_UNIT + 1
        if serial:
            return run_range(&plan, 0, units)
        return parallel_for(0, units, max(1, grain // RANGE_UNIT), run_range, &plan)
    make_plan(&plan, grain)
    if serial:
        return run_boxes(&plan, 0, plan.boxes)
    return parallel_for(0, plan.boxes, max(1, grain // plan.capacity), run_boxes, &plan)


cdef int for_each_again(void** kept, const Iter* it, Loop loop, void* context, bint folds) noexcept nogil:
    """Run `for_each` on this thread, for one of many tiles of up to three dimensions over inputs that do not change.

    The plan and the loaded buffers stay in `kept`, which starts as null and which the caller frees. They serve the next
    tile of the same shape, which must have the same strides too. With `folds`, row i of the output is the BlockLoop's
    fold of strip i of the rows.
    """
    cdef KeptWalk* state = <KeptWalk*>kept[0]
    cdef bint fits = state != NULL and state.plan.folds == folds
    cdef Plan plan
    cdef int dim
    for dim in range(3):
        fits = fits and state.shape[dim] == (it.shape[dim] if dim < it.ndim else 0)
    if not fits:
        start_plan(&plan, it, loop, context, folds)
        if plan.path == CONTIGUOUS:
            return run_range(&plan, 0, (it.size - 1) // RANGE_UNIT + 1)
        make_plan(&plan, it.size)
        free(state)
        kept[0] = state = <KeptWalk*>allocate_scratch(sizeof(KeptWalk) + plan.scratch_bytes + LINE)
        if state == NULL:
            return NO_MEMORY
        state.plan = plan
        start_walk(&state.walk, &state.plan, <char*>(state + 1))
        for dim in range(3):
            state.shape[dim] = it.shape[dim] if dim < it.ndim else 0
    return walk_boxes(&state.walk, 0, state.plan.boxes)
