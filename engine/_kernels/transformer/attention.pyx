"""Compute softmax(scale * query key^T + mask) value without holding the matrix of scores.

`by_tiles` works on the transposed problem, so that each lane is a query. The softmax then needs no sums across lanes,
and the GEMM kernel reads keys and values where they lie. For each tile of keys it does:

    scores = keys @ queries.T + mask.T
    new_peak = maximum(peak, scores.max(0))
    weights, decay = exp(scores - new_peak), exp(peak - new_peak)
    total, sums = decay * total + weights.sum(0), decay * sums + values.T @ weights

`by_rows` is for too few queries to fill the lanes. Its lanes are keys, and it holds all scores of a few queries. Both
take the arrays below, with the same leading axes but for grouped heads. The first four have one dtype and contiguous
rows.
"""

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memset

from engine._kernels.abi cimport BOOL
from engine._kernels.elementwise.elementary.exponential cimport exp
from engine._kernels.nn._elements cimport Extent, ceiling, dtype_of, move_block, one_copy, transpose_block
from engine._kernels.random._philox cimport HALF_BLOCK, fill_with_bits
from engine._kernels.task cimport Task, View, item_at
from engine._kernels.transformer.parameters cimport KEY_TILE, QUERY_BLOCK, ROW_BLOCK, Attention
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport (
    first_lanes, greatest_of_lanes, lane_numbers, load_first, load_like, store_first, store_to, sum_of_lanes
)
from engine._kernels.vec.dots cimport RowPairs, real_dots
from engine._kernels.vec.gemm cimport Product, multiply_strip, strip_width


cdef enum:
    OUT, QUERY, KEY, VALUE, MASK, MATRICES  # the mask is optional, and has the shape of the scores
    SEED = MATRICES  # for dropout: four float64 in [0, 1)

cdef struct Matrix:
    char* data
    Py_ssize_t rows, columns, down, right


cdef inline void find_matrices(const Task* task, Py_ssize_t head, Py_ssize_t top, Matrix* found) noexcept nogil:
    """Find each array's matrix for a head. Those with a row per query start at row `top`."""
    cdef const Attention* given = <const Attention*>task.parameters
    cdef const View* view
    cdef Py_ssize_t group
    cdef int array, axis
    for array in range(<int>MATRICES):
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


cdef one_copy load_mask(
    const Task* task, const Matrix* mask, Py_ssize_t top, Py_ssize_t queries, Py_ssize_t first, Py_ssize_t keys,
    char* buffer,
) noexcept nogil:
    """Copy a block of the mask to a contiguous buffer of the result's dtype."""
    cdef Py_ssize_t size = task.arrays[OUT].itemsize
    move_block(
        task, &task.arrays[MASK], mask.data + top * mask.down + first * mask.right, buffer, task.arrays[OUT].dtype,
        Extent(1, 0, 0), Extent(queries, mask.down, keys * size), Extent(keys, mask.right, size), False,
    )


cdef one_copy draw_kept(const Task* task, Py_ssize_t query, Py_ssize_t first, char* buffer) noexcept nogil:
    """Store 1 for each weight that dropout keeps and 0 for the others, for a query and the tile of keys from `first`.

    Queries are numbered through all heads. Each such tile has a block of the generator's stream, so none is stored.
    """
    cdef const View* keys = &task.arrays[KEY]
    cdef Py_ssize_t tile = query * ceiling(keys.shape[keys.ndim - 2], KEY_TILE) + first // KEY_TILE, i
    cdef uint32_t least = <uint32_t>min((<const Attention*>task.parameters).dropout * 2. ** 32, 2. ** 32 - 1)
    cdef uint32_t bits[4 * HALF_BLOCK]
    cdef Py_ssize_t key[4]
    for i in range(4):
        key[i] = <Py_ssize_t>((<const double*>task.arrays[SEED].data)[i] * 2. ** 32)
    fill_with_bits(<uint64_t*>bits, tile * 2 * HALF_BLOCK, 2 * HALF_BLOCK, key)
    if task.arrays[OUT].itemsize == 4:
        for i in range(<Py_ssize_t>KEY_TILE):
            (<float*>buffer)[i] = bits[i] >= least
    else:
        for i in range(<Py_ssize_t>KEY_TILE):
            (<double*>buffer)[i] = bits[i] >= least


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
    cdef Matrix m[MATRICES]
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
    if m[MASK].data or given.dropout:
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
            load_mask(task, &m[MASK], 0, rows, first, keys, stage)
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
        if given.dropout:
            for i in range(rows):
                draw_kept(task, item // blocks * length + top + i, first, stage + i * KEY_TILE * size)
            transpose_block(pairs, pitch, stage, KEY_TILE * size, rows, keys, size)
            for i in range(keys * vectors):
                at = i * step
                store_to(load_like(like, pairs + at) * load_like(like, scores + at), scores + at)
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


cdef inline real weigh_row(
    real like, const Task* task, Py_ssize_t query, char* scores, Py_ssize_t keys, Py_ssize_t seen, char* pairs
) noexcept nogil:
    """Turn a query's scores into weights, and return their total. It sees the first keys. `pairs` has any mask."""
    cdef const Attention* given = <const Attention*>task.parameters
    cdef Py_ssize_t lanes = lane_count(like), step = sizeof(real), vectors = ceiling(keys, lanes), i
    cdef real x, peak = full_like(like, -LARGEST), total = full_like(like, 0.)
    for i in range(vectors):
        x = load_like(like, scores + i * step) * given.scale
        if task.arrays[MASK].data:
            x = masked(task, x, load_like(like, pairs + i * step))
        if (i + 1) * lanes > seen:
            x = select(first_lanes(like, max(seen - i * lanes, 0)), x, -INF)
        store_to(x, scores + i * step)
        peak = larger(peak, x)
    peak = greatest_of_lanes(peak)
    for i in range(vectors):
        x = weight_of(load_like(like, scores + i * step) - peak)
        total = total + x
        store_to(x, scores + i * step)
    for i in range(vectors if given.dropout else 0):
        if i * lanes % KEY_TILE == 0:
            draw_kept(task, query, i * lanes, pairs + i * step)
        store_to(load_like(like, pairs + i * step) * load_like(like, scores + i * step), scores + i * step)
    return sum_of_lanes(total)


cdef inline void attend_rows(real like, const Task* task, Py_ssize_t item, char* scratch) noexcept nogil:
    cdef const Attention* given = <const Attention*>task.parameters
    cdef const View* out = &task.arrays[OUT]
    cdef Py_ssize_t length = out.shape[out.ndim - 2], blocks = ceiling(length, ROW_BLOCK)
    cdef Py_ssize_t top = item % blocks * length // blocks, rows = (item % blocks + 1) * length // blocks - top
    cdef Matrix m[MATRICES]
    find_matrices(task, item // blocks, top, m)
    cdef Matrix q = m[QUERY], k = m[KEY], v = m[VALUE]
    cdef Py_ssize_t size = bit_width(like) // 8, lanes = lane_count(like), step = sizeof(real), at = 0, row, i
    cdef Py_ssize_t keys = min(k.rows, top + rows) if given.is_causal else k.rows
    cdef Py_ssize_t pitch = (ceiling(keys, lanes) + 1) * step
    cdef char* totals = scratch
    cdef char* scores = totals + rows * step
    cdef char* pairs = scores + rows * pitch
    cdef char* sums
    cdef RowPairs dots = RowPairs(k.data, q.data, k.down, 0, k.columns)
    cdef real x
    while at < keys:  # a few keys at a time meet all queries, and so are read from memory once
        for row in range(rows):
            dots.x, dots.y = k.data + at * k.down, q.data + row * q.down
            store_to(real_dots(like, dots, min(lanes // 2, keys - at)), scores + row * pitch + at * size)
        at += lanes // 2
    for row in range(rows):
        if m[MASK].data:
            load_mask(task, &m[MASK], row, 1, 0, keys, pairs)
        x = weigh_row(
            like, task, item // blocks * length + top + row, scores + row * pitch, keys,
            min(keys, top + row + 1) if given.is_causal else keys, pairs,
        )
        store_to(x, totals + row * step)
    for i in range(ceiling(keys, KEY_TILE)):  # short sums round less than one long one
        at = i * KEY_TILE
        multiply(
            like, m[OUT].data, Matrix(scores + at * size, rows, min(<Py_ssize_t>KEY_TILE, keys - at), pitch, size),
            Matrix(v.data + at * v.down, 0, v.columns, v.down, size), m[OUT].down, i > 0,
        )
    for row in range(rows):
        for i in range(ceiling(v.columns, lanes)):
            sums = m[OUT].data + row * m[OUT].down + i * step
            x = load_first(like, sums, v.columns - i * lanes)
            store_first(averaged(x, load_like(like, totals + row * step), given.boost), sums, v.columns - i * lanes)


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
    """Attend for a few of a head's queries per item."""
    cdef f32 single = full_like(single, 0.)
    cdef f64 wide = full_like(wide, 0.)
    cdef Py_ssize_t item
    for item in range(begin, end):
        if task.arrays[OUT].dtype == dtype_of(single):
            attend_rows(single, task, item, scratch)
        else:
            attend_rows(wide, task, item, scratch)
    return 0


addresses = {"by_tiles": <size_t>&by_tiles, "by_rows": <size_t>&by_rows, "vector_bytes": sizeof(f32)}
