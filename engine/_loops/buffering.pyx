"""Plan how to traverse an iterator, so that in any layout the loop sees contiguous runs and scalars of its dtypes.

The iteration space is cut into boxes, and threads take boxes. An operand that the loop cannot use where it lies
is copied, swapped and cast through a buffer of one box, so no temporary grows with the arrays.

    CONTIGUOUS  one dimension, no buffer: a thread's whole range is one call
    ROWS        long rows, no buffer: one call per row
    BUFFERED    long rows, some operand through a buffer
    GATHERED    short rows: a box spans many, and is one call
    TILED       operands disagree on the order of memory: a box is a tile that is transposed in its buffer
    MASKED      `where=`: only selected elements are cast, computed and written
"""

from engine._kernels.abi cimport ITEMSIZES
from engine._loops.operands cimport Operand, magnitude

# asv_bench/benchmarks/layouts.py measures both sides of each of these.
cdef enum:
    BUFFER_BYTES = 8192  # of the widest operand; a few such buffers fit the L1 cache
    UNCACHED_BYTES = 1 << 22  # from here on, buffers as large as tiles let each operand stream from memory for longer
    ROWS_BOX = 16384  # elements in a box that needs no buffer
    SHORT_ROW_BYTES = 512  # below it, a call per row costs more than copying the rows together
    MIN_BLOCK_BYTES = 2048  # the same for a loop that takes all rows of a box in one call
    WANTED_BOXES = 64
    TILE_BYTES = 131072  # a tile stays in the L2 cache
    TILES_BYTES = 4 * TILE_BYTES  # of all operands
    TILE_ROW_BYTES = 2048
    FOLDED_BYTES = 131072  # of all operands, in a box whose rows are folded


cdef inline bint is_plain(const Operand* operand) noexcept nogil:
    return operand.stored == operand.compute and operand.stored == operand.nominal and not operand.swapped


cdef inline bint has_usable_rows(const Iter* it) noexcept nogil:
    cdef int index
    for index in range(it.count):
        if not is_plain(&it.operands[index]):
            return False
        if it.strides[0][index] != it.operands[index].itemsize and (it.strides[0][index] or index < it.outputs):
            return False
    return True


cdef int widest_item(const Iter* it) noexcept nogil:
    cdef int index, widest = 1
    for index in range(it.count):
        widest = max(widest, it.operands[index].itemsize, ITEMSIZES[it.operands[index].compute])
    return widest


cdef bint has_short_rows(const Iter* it) noexcept nogil:
    return it.ndim > 1 and it.shape[0] * widest_item(it) < SHORT_ROW_BYTES


cdef Path choose_path(const Iter* it) noexcept nogil:
    cdef int index
    if it.masked:
        return MASKED
    if it.ndim == 1:
        return CONTIGUOUS if has_usable_rows(it) else BUFFERED
    if has_short_rows(it):
        return GATHERED
    for index in range(0 if it.serial else it.count):
        if 0 < magnitude(it.strides[1][index]) < magnitude(it.strides[0][index]):
            return TILED
    return ROWS if has_usable_rows(it) else BUFFERED


cdef void shape_boxes(Plan* plan, Py_ssize_t grain) noexcept nogil:
    cdef const Iter* it = plan.it
    cdef int dim, widest = widest_item(it), max_dims = it.ndim
    cdef Py_ssize_t room = BUFFER_BYTES // widest, row_room
    plan.by_rows = plan.path in (ROWS, BUFFERED, TILED)
    if plan.path == ROWS:
        if plan.takes_blocks:  # long rows stay whole, as long as the threads have enough boxes to share
            grain = max(grain, it.size // WANTED_BOXES)
        room = max(room, min(grain, <Py_ssize_t>ROWS_BOX))
    if plan.path == BUFFERED and not plan.takes_blocks and it.size >= UNCACHED_BYTES // widest:
        room = min(<int>TILE_BYTES, TILES_BYTES // it.count) // widest
    row_room = room
    if plan.path == TILED:
        room = min(<int>TILE_BYTES, TILES_BYTES // it.count) // widest
        row_room = max(TILE_ROW_BYTES // widest, room // it.shape[1])
    if plan.by_rows:
        max_dims = min(it.ndim, 2)
    elif not has_short_rows(it):
        max_dims = 1

    plan.capacity = plan.boxes = 1
    plan.depth = 1
    for dim in range(it.ndim):
        plan.box[dim] = 1
        if dim < max_dims:
            plan.box[dim] = max(1, min(it.shape[dim], row_room if dim == 0 else room // plan.capacity))
            if plan.box[dim] < it.shape[dim] and plan.path != TILED:
                max_dims = dim
        if plan.box[dim] > 1:
            plan.depth = dim + 1
        plan.capacity *= plan.box[dim]
        plan.boxes *= (it.shape[dim] - 1) // plan.box[dim] + 1


cdef void shape_folded_boxes(Plan* plan) noexcept nogil:
    cdef const Iter* it = plan.it
    cdef Py_ssize_t room = max(FOLDED_BYTES // (it.count * widest_item(it) * it.shape[1]), <Py_ssize_t>LINE)
    plan.by_rows, plan.depth, plan.box[1], plan.box[2] = True, 2, it.shape[1], 1
    plan.box[0] = it.shape[0] if it.shape[0] <= room or has_usable_rows(it) else room & -<Py_ssize_t>LINE
    plan.capacity = plan.box[0] * plan.box[1]
    plan.boxes = ((it.shape[0] - 1) // plan.box[0] + 1) * (it.shape[2] if it.ndim > 2 else 1)


cdef Py_ssize_t reserve(Plan* plan, Py_ssize_t size) noexcept nogil:
    plan.scratch_bytes += (size + LINE - 1) // LINE * LINE
    return plan.scratch_bytes - (size + LINE - 1) // LINE * LINE


cdef void route_operand(Plan* plan, int index) noexcept nogil:
    cdef const Iter* it = plan.it
    cdef const Operand* operand = &it.operands[index]
    cdef Route* route = &plan.routes[index]
    cdef Py_ssize_t run = operand.itemsize
    cdef int dim, step = 0
    cdef int chain[3]

    route.repeats[0] = index >= it.outputs and it.strides[0][index] == 0
    route.repeats[1] = index >= it.outputs
    for dim in range(1, plan.depth):
        route.repeats[1] &= it.strides[dim][index] == 0
    if not plan.by_rows:  # one call takes the whole box, so only a true scalar stays unexpanded
        route.repeats[0] = route.repeats[1] = route.repeats[0] and route.repeats[1]
    route.dense = True
    for dim in range(plan.depth):
        if not route.repeats[dim > 0]:
            # A box at the edge may have shorter rows than the first.
            route.dense &= it.strides[dim][index] == run and (
                dim == 0 or route.repeats[0] or plan.box[0] == it.shape[0]
            )
            run *= plan.box[dim]
    route.direct = is_plain(operand) and (
        route.repeats[0] or it.strides[0][index] == operand.itemsize if plan.by_rows else route.dense
    )
    route.step = 0 if route.repeats[0] else ITEMSIZES[operand.compute]

    chain[:] = [operand.stored, operand.nominal, operand.compute]
    if index < it.outputs:
        chain[0], chain[2] = chain[2], chain[0]
    route.casts[0] = route.casts[1] = NULL
    for dim in range(2):
        if chain[dim] != chain[dim + 1]:
            route.casts[step] = it.transfer.cast[chain[dim]][chain[dim + 1]]
            step += 1


cdef void make_plan(Plan* plan, Py_ssize_t grain) noexcept nogil:
    cdef const Iter* it = plan.it
    cdef Route* route
    cdef bint casts = False
    cdef int index
    if plan.path == GATHERED and 0 < plan.min_columns <= it.shape[0] and has_usable_rows(it):
        if it.ndim == 2 or it.shape[0] * it.shape[1] * widest_item(it) >= MIN_BLOCK_BYTES:
            plan.path = ROWS
    if plan.folds:
        shape_folded_boxes(plan)
    else:
        shape_boxes(plan, grain)
    plan.scratch_bytes = 0
    for index in range(it.count + it.masked):
        route_operand(plan, index)
        route = &plan.routes[index]
        casts |= route.casts[0] != NULL
        if it.masked or not route.direct:
            route.buffer = reserve(plan, plan.capacity * ITEMSIZES[it.operands[index].compute])
        if it.masked:
            route.offsets = reserve(plan, plan.capacity * sizeof(Py_ssize_t))
    for index in range(2):
        plan.spare[index] = reserve(plan, plan.capacity * widest_item(it) if casts else 0)
    plan.picks = reserve(plan, (plan.capacity + 1) * sizeof(int) if it.masked else 0)
