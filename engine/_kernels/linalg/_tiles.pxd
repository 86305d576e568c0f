"""Compute out = alpha a b + beta addend, for batches of matrices of any size, layout and dtype.

An item is one tile of one result. A tile's operands go to BLAS, or to _dots.pxd or _strips.pxd, where they
lie; only those of another dtype, or without a contiguous axis, are first packed into scratch space, a block at a time.
"""

from libc.limits cimport INT_MAX

from engine._kernels.abi cimport COMPLEX64, COMPLEX128, FLOAT32, FLOAT64, ITEMSIZES, UINT32
from engine._kernels.linalg._blocks cimport *
from engine._kernels.linalg._dots cimport multiply_column, summand
from engine._kernels.linalg._fortran cimport Routine10, Routine11, Routine13
from engine._kernels.linalg._strips cimport multiply_strips
from engine._kernels.linalg.parameters cimport BLAS, DOTS, FEW_ROWS, PAIRS, STRIPS, Tiling
from engine._kernels.task cimport Task, View
from engine._kernels.vec cimport f32, f64, full_like, u32, u64

cdef enum:
    MIRROR_BAND = 32
    FIRST_LOGICAL_DEPTH = 32  # terms of a sum of bools after which a tile is first looked at
    BUSY_DEPTH = 64  # terms, beside which it costs little to sum a tile in scratch space
    FAR_COLUMNS = 1024  # bytes; columns of a that lie so far apart would compete for the same sets of the cache


cdef inline bint has_blas_rows(Block block, Py_ssize_t size) noexcept nogil:
    """Return whether BLAS can take a block as it lies. `size` is a power of two, and 8-byte alignment is enough."""
    if <size_t>block.data & (min(size, 8) - 1) or (block.cols > 1 and block.right != size):
        return False
    return block.rows == 1 or (not block.down & (size - 1) and block.cols * size <= block.down <= INT_MAX * size)


cdef inline int leading(Block block, Py_ssize_t size) noexcept nogil:
    return block.cols if block.rows == 1 else block.down // size


cdef inline Block by_rows(const Task* task, const View* view, Block block, char* room, int dtype) noexcept nogil:
    if view.dtype == dtype and not view.swapped and has_blas_rows(block, ITEMSIZES[dtype]):
        return block
    return packed(task, view, block, room, dtype)


cdef inline Block by_either(const Task* task, const View* view, Block block, char* room, int dtype) noexcept nogil:
    """Return the block or a copy, with contiguous rows or contiguous columns, whichever it is closer to."""
    if block.rows > 1 and block.cols > 1 and 0 < max(block.down, -block.down) < max(block.right, -block.right):
        return transposed(by_rows(task, view, transposed(block), room, dtype))
    return by_rows(task, view, block, room, dtype)


cdef inline void call_gemv(
    const Tiling* tiling, Block y, Block a, Block x, const char* alpha, const char* beta
) noexcept nogil:
    """Compute the column y from the column x. Fortran sees a matrix with contiguous rows as its transpose."""
    cdef Py_ssize_t size = ITEMSIZES[tiling.dtype]
    cdef bint flipped = has_blas_rows(a, size)
    cdef Block stored = a if flipped else transposed(a)
    cdef int m = stored.cols, n = stored.rows, lda = leading(stored, size)
    cdef int x_step = max(x.down // size, 1), y_step = max(y.down // size, 1)
    cdef char how = b"T" if flipped else b"N"
    (<Routine11>tiling.gemv)(&how, &m, &n, alpha, a.data, &lda, x.data, &x_step, beta, y.data, &y_step)


cdef inline void call_blas(
    const Tiling* tiling, Block c, Block a, Block b, const char* alpha, const char* beta, bint upper_only
) noexcept nogil:
    """Ask BLAS for c^T = b^T a^T, since Fortran sees the transposes."""
    cdef Py_ssize_t size = ITEMSIZES[tiling.dtype]
    cdef bint plain_a = has_blas_rows(a, size), plain_b = has_blas_rows(b, size)
    cdef int m = c.rows, n = c.cols, k = a.cols, ldc = leading(c, size)
    cdef int lda = leading(a if plain_a else transposed(a), size), ldb = leading(b if plain_b else transposed(b), size)
    cdef char how_a = b"N" if plain_a else b"T", how_b = b"N" if plain_b else b"T", lower = b"L"
    if n == 1:
        call_gemv(tiling, c, a, b, alpha, beta)
    elif m == 1:
        call_gemv(tiling, transposed(c), transposed(b), transposed(a), alpha, beta)
    elif upper_only:
        (<Routine10>tiling.syrk)(&lower, &how_b, &n, &k, alpha, b.data, &ldb, beta, c.data, &ldc)
    else:
        (<Routine13>tiling.gemm)(&how_b, &how_a, &n, &m, &k, alpha, b.data, &ldb, a.data, &lda, beta, c.data, &ldc)


cdef inline void multiply_as(
    summand* _kind, const Task* task, char* strips, Block c, Block a, Block b, const char* alpha, const char* beta
) noexcept nogil:
    cdef const Tiling* tiling = <const Tiling*>task.parameters
    cdef summand zero
    zero = full_like(zero, 0.)
    if tiling.method == STRIPS:
        multiply_strips(zero, task, strips, c, a, b, alpha, beta)
    else:
        multiply_column(zero, tiling, c, a, b, alpha, beta)


cdef inline bint has_zero(Block c, bint upper_only) noexcept nogil:
    """Return whether a block of float32 with contiguous rows holds a 0."""
    cdef Py_ssize_t row, col
    cdef int found = 0
    for row in range(c.rows):
        for col in range(row if upper_only else 0, c.cols):
            found |= (<float*>(c.data + row * c.down))[col] == 0
        if found:
            break
    return found


cdef inline void accumulate(
    const Task* task, const Tiling* tiling, Block c, Block a, Block b, bint upper_only, char* room
) noexcept nogil:
    """Multiply along the inner dimension, `depth` at a time. The scalars are 1, 0, and perhaps alpha and beta."""
    cdef const View* views = task.arrays
    cdef int dtype = tiling.dtype
    cdef Py_ssize_t size = ITEMSIZES[dtype], start = 0, depth
    cdef char* room_b = room + whole_lines(tiling.tile_rows * tiling.depth * size)
    cdef char* strips = room_b + whole_lines(tiling.tile_cols * tiling.depth * size)
    cdef const char* one = views[4].data
    cdef const char* alpha = one + 2 * size if views[4].shape[0] > 2 else NULL
    cdef const char* beta = one + 3 * size if views[3].data else NULL
    cdef bint is_swapped = views[1].swapped or views[2].swapped
    cdef bint is_one_dot = c.rows == 1 and views[1].dtype == views[2].dtype == dtype and not is_swapped
    cdef Block left, right
    while start < a.cols:
        depth = min(tiling.depth, a.cols - start)
        if tiling.logical:
            if start and not has_zero(c, upper_only):
                break
            depth = min(depth, max(start, <Py_ssize_t>FIRST_LOGICAL_DEPTH))
        left, right = part_of(a, 0, start, a.rows, depth), part_of(b, start, 0, depth, b.cols)
        if tiling.method == DOTS or tiling.method == PAIRS:
            if not is_one_dot:
                left = by_rows(task, &views[1], left, room, dtype)
                right = transposed(by_rows(task, &views[2], transposed(right), room_b, dtype))
        else:
            if tiling.method == STRIPS and left.right >= FAR_COLUMNS:
                left = packed(task, &views[1], left, room, dtype)
            else:
                left = by_either(task, &views[1], left, room, dtype)
            right = by_either(task, &views[2], right, room_b, dtype)
        if tiling.method == BLAS:
            call_blas(tiling, c, left, right, alpha if alpha else one, beta if beta else one + size, upper_only)
        elif dtype == FLOAT32 or dtype == COMPLEX64:
            multiply_as(<f32*>NULL, task, strips, c, left, right, alpha, beta)
        elif dtype == FLOAT64 or dtype == COMPLEX128:
            multiply_as(<f64*>NULL, task, strips, c, left, right, alpha, beta)
        elif dtype == UINT32:
            multiply_as(<u32*>NULL, task, strips, c, left, right, alpha, beta)
        else:
            multiply_as(<u64*>NULL, task, strips, c, left, right, alpha, beta)
        beta = one
        start += depth


cdef inline void mirror_upper(const Task* task, Block c, int size) noexcept nogil:
    cdef Py_ssize_t band, row, stop = 0
    while stop < c.rows:
        band, stop = stop, min(stop + MIRROR_BAND, c.rows)
        task.transfer.copy_2d(
            c.data + band * c.down, size, c.down, c.data + band * size, c.down, size, band, stop - band, size
        )
        for row in range(band + 1, stop):
            task.transfer.copy_2d(
                c.data + row * c.down + band * size, size, 0, c.data + band * c.down + row * size, c.down, 0,
                row - band, 1, size,
            )


cdef inline void multiply_tile(
    const Task* task, Py_ssize_t index, Py_ssize_t i, Py_ssize_t j, char* scratch
) noexcept nogil:
    """Compute tile (i, j) of the matrix `index` of the batch."""
    cdef const Tiling* tiling = <const Tiling*>task.parameters
    cdef const View* out = &task.arrays[0]
    cdef const View* addend = &task.arrays[3]
    cdef int dtype = tiling.dtype
    cdef Block whole = matrix_at(out, out, index)
    cdef Block a = matrix_at(&task.arrays[1], out, index), b = matrix_at(&task.arrays[2], out, index)
    cdef Py_ssize_t size = ITEMSIZES[dtype], row = i * tiling.tile_rows, col = j * tiling.tile_cols, start = 0
    cdef Py_ssize_t rows = min(tiling.tile_rows, whole.rows - row), cols = min(tiling.tile_cols, whole.cols - col)
    cdef Py_ssize_t depth = a.cols
    cdef Block tile = part_of(whole, row, col, rows, cols), c = tile
    if tiling.parts > 1:
        start = a.cols // tiling.parts * index
        depth = a.cols - start if index == tiling.parts - 1 else a.cols // tiling.parts
    cdef bint has_gaps = (tiling.method == DOTS or tiling.method == PAIRS) and rows > 1 and tile.down != size
    # A few rows are added to so often that the cache lines next to another thread's would pass to and fro.
    cdef bint is_busy = rows <= FEW_ROWS and depth >= BUSY_DEPTH and (tiling.method == STRIPS or tiling.method == BLAS)
    if out.dtype != dtype or has_gaps or is_busy or not has_blas_rows(tile, size):
        c = packed_block(scratch, rows, cols, size)
    cdef Py_ssize_t pitch = cols * size if rows == 1 else c.down
    if addend.data:
        move_block(
            task, addend, part_of(matrix_at(addend, out, index), row, col, rows, cols), c.data, pitch, dtype, True
        )
    b = part_of(b, start, row, depth, rows) if tiling.method == PAIRS else part_of(b, start, col, depth, cols)
    accumulate(
        task, tiling, c, part_of(a, row, start, rows, depth), b,
        tiling.symmetric and i == j, scratch + whole_lines(tiling.tile_rows * tiling.tile_cols * size),
    )
    if tiling.symmetric and i == j:
        mirror_upper(task, c, size)
    elif tiling.symmetric:
        move_block(task, out, transposed(part_of(whole, col, row, cols, rows)), c.data, pitch, dtype, False)
    if c.data != tile.data:
        move_block(task, out, tile, c.data, pitch, dtype, False)


cdef inline int multiply(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Compute tiles of out from a, b, the addend or none, and the scalars. With `parts`, out[p] is a partial sum."""
    cdef const Tiling* tiling = <const Tiling*>task.parameters
    cdef Py_ssize_t item, tile, distance, across = tiling.tiles_across
    for item in range(begin, end):
        if tiling.tiles == 1 and not tiling.symmetric:
            multiply_tile(task, item, 0, 0, scratch)
            continue
        tile, distance = item % tiling.tiles, across - 1
        if not tiling.symmetric:
            multiply_tile(task, item // tiling.tiles, tile // across, tile % across, scratch)
            continue
        while distance and tile >= across - distance:
            tile, distance = tile - (across - distance), distance - 1
        multiply_tile(task, item // tiling.tiles, tile, tile + distance, scratch)
        if not distance and 2 * tile + 1 < across:  # tiles on the diagonal are half the work, so they go in pairs
            multiply_tile(task, item // tiling.tiles, across - 1 - tile, across - 1 - tile, scratch)
    return 0
