"""Compute softmax(scale * query key^T + mask) value without holding the matrix of scores.

`by_tiles` works on the transposed problem, so that each lane is a query. The softmax then needs no sums across lanes,
and the GEMM kernel reads keys and values where they lie. For each tile of keys it does:

    scores = keys @ queries.T + mask.T
    new_peak = maximum(peak, scores.max(0))
    weights, decay = exp(scores - new_peak), exp(peak - new_peak)
    total, sums = decay * total + weights.sum(0), decay * sums + values.T @ weights

`by_rows` is for too few queries to fill the lanes, and holds the scores of one query. Both take the arrays below, with
the same leading axes but for grouped heads. The first four have one dtype and contiguous rows.
"""

from libc.string cimport memset

from engine._kernels.abi cimport BOOL
from engine._kernels.elementwise.elementary.exponential cimport exp
from engine._kernels.nn._elements cimport Extent, ceiling, dtype_of, move_block, one_copy, transpose_block
from engine._kernels.task cimport Task, View, item_at
from engine._kernels.transformer.parameters cimport KEY_TILE, QUERY_BLOCK, Attention
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport (
    first_lanes, greatest_of_lanes, lane_numbers, load_first, load_like, store_first, store_to, sum_of_lanes
)
from engine._kernels.vec.dots cimport RowPairs, real_dots
from engine._kernels.vec.gemm cimport Product, multiply_strip, strip_width


cdef enum:
    OUT, QUERY, KEY, VALUE, MASK, DRAWS, ARRAYS  # the last two are optional, and have the shape of the scores

cdef struct Matrix:
    char* data
    Py_ssize_t rows, columns, down, right


cdef inline void find_matrices(const Task* task, Py_ssize_t head, Py_ssize_t top, Matrix* found) noexcept nogil:
    """Find each array's matrix for a head. Those with a row per query start at row `top`."""
    cdef const Attention* given = <const Attention*>task.parameters
    cdef const View* view
    cdef Py_ssize_t group
    cdef int array, axis
    for array in range(<int>ARRAYS):
        view = &task.arrays[array]
        found[array] = Matrix(NULL, 0, 0, 0, 0)
        if view.data:
            axis, group = view.ndim - 2, given.key_group if array == KEY else given.value_group if array == VALUE else 1
            found[array] = Matrix(
                item_at(view, head // group, axis), view.shape[axis], view.shape[axis + 1], view.strides[axis],
                view.strides[axis + 1],
            )
            if array != KEY and array != VALUE:
                found[array].data += top * found[array].down


cdef one_copy load_pairs(
    const Task* task, const Matrix* matrices, int array, Py_ssize_t queries, Py_ssize_t first, Py_ssize_t keys,
    char* buffer,
) noexcept nogil:
    """Copy the mask or the draws for some keys to a contiguous buffer of the result's dtype."""
    cdef const Matrix* source = &matrices[array]
    cdef Py_ssize_t size = task.arrays[OUT].itemsize
    move_block(
        task, &task.arrays[array], source.data + first * source.right, buffer, task.arrays[OUT].dtype,
        Extent(1, 0, 0), Extent(queries, source.down, keys * size), Extent(keys, source.right, size), False,
    )


cdef one_copy multiply(real like, char* c, Matrix a, Matrix b, Py_ssize_t c_down, bint adds) noexcept nogil:
    """Store a @ b in c, or add it."""
    cdef real one = full_like(like, 1.)
    cdef Py_ssize_t size = bit_width(like) // 8, left = b.columns
    cdef Product p = Product(
        c, a.data, b.data, c_down, a.down, a.right, b.down, a.rows, 0, a.columns, NULL, NULL, NULL, NULL
    )
    if adds:
        p.beta = <const char*>&one
    while left:
        p.n = strip_width(like, left)
        multiply_strip(like, &p)
        p.c, p.b, left = p.c + p.n * size, p.b + p.n * size, left - p.n


cdef inline real masked(const Task* task, real scores, real mask) noexcept nogil:
    return select(mask == 0., -INF, scores) if task.arrays[MASK].dtype == BOOL else scores + mask


cdef inline real weight_of(real gap) noexcept nogil:
    """Return exp(gap), or 0 where that is nearly subnormal, as such weights would slow the products down."""
    cdef Mask counts = ~(gap < per_type(-86., -707.))
    return keep(counts, exp(keep(counts, gap)))


cdef inline real averaged(real sums, real total, double boost) noexcept nogil:
    """Divide by the total weight. A query that sees no key gives 0."""
    return keep(~(total == 0.), sums / total * boost)


cdef inline void attend_block(real like, const Task* task, Py_ssize_t item, char* scratch) noexcept nogil:
    cdef const Attention* given = <const Attention*>task.parameters
    cdef const View* out = &task.arrays[OUT]
    cdef Py_ssize_t length = out.shape[out.ndim - 2], blocks = ceiling(length, QUERY_BLOCK), turn = item % blocks
    # Early and late blocks alternate, so that any range of items has its share of the work under a causal mask.
    cdef Py_ssize_t top = (blocks - 1 - turn // 2 if turn % 2 else turn // 2) * QUERY_BLOCK
    cdef Matrix m[ARRAYS]
    find_matrices(task, item // blocks, top, m)
    cdef Matrix q = m[QUERY], k = m[KEY], v = m[VALUE]
    cdef Py_ssize_t size = bit_width(like) // 8, rows = min(<Py_ssize_t>QUERY_BLOCK, length - top), step = sizeof(real)
    cdef Py_ssize_t vectors = ceiling(rows, lane_count(like)), pitch = vectors * step, first = 0, keys, i, j, at
    cdef Py_ssize_t seen = min(k.rows, top + rows) if given.is_causal else k.rows
    cdef char* peaks = scratch
    cdef char* totals = peaks + pitch
    cdef char* sums = totals + pitch
    cdef char* queries = sums + v.columns * pitch
    cdef char* scores = queries + q.columns * pitch
    cdef char* pairs = scores + KEY_TILE * pitch
    cdef char* stage = pairs + KEY_TILE * pitch
    cdef real x, peak, total, decay, places
    memset(totals, 0, (scores if rows * size < pitch else queries) - totals)
    if m[MASK].data or m[DRAWS].data:
        memset(pairs, 0, KEY_TILE * pitch)
    transpose_block(queries, pitch, q.data, q.down, rows, q.columns, size)
    for i in range(q.columns * vectors):
        store_to(load_like(like, queries + i * step) * given.scale, queries + i * step)
    for i in range(vectors):
        store_to(full_like(like, -LARGEST), peaks + i * step)
    while first < seen:
        keys = min(<Py_ssize_t>KEY_TILE, seen - first)
        multiply(
            like, scores, Matrix(k.data + first * k.down, keys, k.columns, k.down, size),
            Matrix(queries, q.columns, pitch // size, pitch, size), pitch, False,
        )
        if m[MASK].data:
            load_pairs(task, m, MASK, rows, first, keys, stage)
            transpose_block(pairs, pitch, stage, keys * size, rows, keys, size)
            for i in range(keys * vectors):
                at = i * step
                store_to(masked(task, load_like(like, scores + at), load_like(like, pairs + at)), scores + at)
        for i in range(vectors):
            at = i * step
            if given.is_causal:
                places = lane_numbers(like) + <double>(i * lane_count(like))
                for j in range(max(top - first, 0), keys):
                    x = load_like(like, scores + j * pitch + at)
                    store_to(select(places < <double>(first + j - top), -INF, x), scores + j * pitch + at)
            peak, total = load_like(like, peaks + at), full_like(like, 0.)
            for j in range(keys):
                peak = larger(peak, load_like(like, scores + j * pitch + at))
            for j in range(keys):
                x = weight_of(load_like(like, scores + j * pitch + at) - peak)
                store_to(x, scores + j * pitch + at)
                total = total + x
            decay = weight_of(load_like(like, peaks + at) - peak)
            store_to(peak, peaks + at)
            store_to(fma(load_like(like, totals + at), decay, total), totals + at)
            for j in range(v.columns if first else 0):
                store_to(load_like(like, sums + j * pitch + at) * decay, sums + j * pitch + at)
        if m[DRAWS].data:
            load_pairs(task, m, DRAWS, rows, first, keys, stage)
            transpose_block(pairs, pitch, stage, keys * size, rows, keys, size)
            for i in range(keys * vectors):
                at = i * step
                store_to(keep(load_like(like, pairs + at) >= given.dropout, load_like(like, scores + at)), scores + at)
        multiply(
            like, sums, Matrix(v.data + first * v.down, v.columns, keys, size, v.down),
            Matrix(scores, keys, pitch // size, pitch, size), pitch, True,
        )
        first += keys
    for j in range(v.columns):
        for i in range(vectors):
            at = j * pitch + i * step
            store_to(averaged(load_like(like, sums + at), load_like(like, totals + i * step), given.boost), sums + at)
    transpose_block(m[OUT].data, m[OUT].down, sums, pitch, v.columns, rows, size)


cdef inline void attend_row(real like, const Task* task, Py_ssize_t item, char* scratch) noexcept nogil:
    cdef const Attention* given = <const Attention*>task.parameters
    cdef const View* out = &task.arrays[OUT]
    cdef Py_ssize_t length = out.shape[out.ndim - 2], top = item % length
    cdef Matrix m[ARRAYS]
    find_matrices(task, item // length, top, m)
    cdef Matrix k = m[KEY], v = m[VALUE]
    cdef Py_ssize_t size = bit_width(like) // 8, lanes = lane_count(like), step = sizeof(real), at = 0, i
    cdef Py_ssize_t seen = min(k.rows, top + 1) if given.is_causal else k.rows, vectors = ceiling(seen, lanes)
    cdef char* scores = scratch
    cdef char* pairs = scores + (vectors + 1) * step
    cdef char* sums = m[OUT].data
    cdef RowPairs dots = RowPairs(k.data, m[QUERY].data, k.down, 0, k.columns)
    cdef real x, peak = full_like(like, -LARGEST), total = full_like(like, 0.)
    while at < seen:
        dots.x = k.data + at * k.down
        store_to(real_dots(like, dots, min(lanes // 2, seen - at)), scores + at * size)
        at += lanes // 2
    if m[MASK].data:
        load_pairs(task, m, MASK, 1, 0, seen, pairs)
    for i in range(vectors):
        x = load_like(like, scores + i * step) * given.scale
        if m[MASK].data:
            x = masked(task, x, load_like(like, pairs + i * step))
        x = select(first_lanes(like, seen - i * lanes), x, -INF)
        store_to(x, scores + i * step)
        peak = larger(peak, x)
    peak = greatest_of_lanes(peak)
    if m[DRAWS].data:
        load_pairs(task, m, DRAWS, 1, 0, seen, pairs)
    for i in range(vectors):
        x = weight_of(load_like(like, scores + i * step) - peak)
        total = total + x
        if m[DRAWS].data:
            x = keep(load_like(like, pairs + i * step) >= given.dropout, x)
        store_to(x, scores + i * step)
    total = sum_of_lanes(total)
    for i in range(ceiling(seen, KEY_TILE)):  # short sums round less than one long one
        at = i * KEY_TILE
        multiply(
            like, sums, Matrix(scores + at * size, 1, min(<Py_ssize_t>KEY_TILE, seen - at), 0, size),
            Matrix(v.data + at * v.down, 0, v.columns, v.down, size), 0, i > 0,
        )
    for i in range(ceiling(v.columns, lanes)):
        x = load_first(total, sums + i * step, v.columns - i * lanes)
        store_first(averaged(x, total, given.boost), sums + i * step, v.columns - i * lanes)


cdef int by_tiles(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Attend for a block of a head's queries per item."""
    cdef f32 single = full_like(single, 0.)
    cdef f64 wide = full_like(wide, 0.)
    cdef Py_ssize_t item
    for item in range(begin, end):
        if task.arrays[OUT].dtype == dtype_of(single):
            attend_block(single, task, item, scratch)
        else:
            attend_block(wide, task, item, scratch)
    return 0


cdef int by_rows(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Attend for a query per item."""
    cdef f32 single = full_like(single, 0.)
    cdef f64 wide = full_like(wide, 0.)
    cdef Py_ssize_t item
    for item in range(begin, end):
        if task.arrays[OUT].dtype == dtype_of(single):
            attend_row(single, task, item, scratch)
        else:
            attend_row(wide, task, item, scratch)
    return 0


addresses = {"by_tiles": <size_t>&by_tiles, "by_rows": <size_t>&by_rows}
