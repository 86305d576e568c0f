"""The matrices of a batch. The last two axes of a View are a matrix, and the others broadcast."""
from engine._kernels.abi cimport COMPLEX64, COMPLEX128, ITEMSIZES
from engine._kernels.task cimport Task, View, load_run, store_run


cdef extern from * nogil:
    Py_ssize_t load_atomic "__atomic_load_n"(Py_ssize_t*, int)
    bint swap_if_equal "__atomic_compare_exchange_n"(Py_ssize_t*, Py_ssize_t*, Py_ssize_t, bint, int, int)
    enum:
        RELAXED "__ATOMIC_RELAXED"

cdef struct Block:
    char* data
    Py_ssize_t rows, cols
    Py_ssize_t down, right  # strides in bytes

cdef enum:  # why a matrix failed; engine/_ops/linalg/batches.py reads these
    NOT_FINITE = 1
    REFUSED = 2
    CAUSES = 4


cdef inline bint is_complex(int dtype) noexcept nogil:
    return dtype == COMPLEX64 or dtype == COMPLEX128


cdef inline Py_ssize_t whole_lines(Py_ssize_t size) noexcept nogil:
    """Rounded up so that any vector may follow."""
    return (size + 63) & -64


cdef inline char* matrix_start(const View* view, const View* whole, Py_ssize_t index) noexcept nogil:
    """Where the matrix starts that goes with number `index` of the batch of `whole`."""
    cdef char* data = view.data
    cdef int own, skipped = whole.ndim - view.ndim
    cdef Py_ssize_t position
    for own in range(view.ndim - 3, -1, -1):
        position = index
        if own + skipped:
            position, index = index % whole.shape[own + skipped], index // whole.shape[own + skipped]
        if view.shape[own] != 1:
            data += position * view.strides[own]
    return data


cdef inline Block matrix_at(const View* view, const View* whole, Py_ssize_t index) noexcept nogil:
    cdef Py_ssize_t rows = view.shape[view.ndim - 2], cols = view.shape[view.ndim - 1]
    return Block(
        matrix_start(view, whole, index), rows, cols,
        view.strides[view.ndim - 2] if rows != 1 else 0, view.strides[view.ndim - 1] if cols != 1 else 0,
    )


cdef inline Block part_of(Block block, Py_ssize_t row, Py_ssize_t col, Py_ssize_t rows, Py_ssize_t cols) noexcept nogil:
    return Block(block.data + row * block.down + col * block.right, rows, cols, block.down, block.right)


cdef inline Block transposed(Block block) noexcept nogil:
    return Block(block.data, block.cols, block.rows, block.right, block.down)


cdef inline Block dense_block(char* data, Py_ssize_t rows, Py_ssize_t cols, Py_ssize_t size) noexcept nogil:
    return Block(data, rows, cols, cols * size, size)


cdef inline void move_block(
    const Task* task, const View* view, Block block, char* dense, Py_ssize_t pitch, int dtype, bint loading
) noexcept nogil:
    """Copy between a block of `view` and rows of `dtype` that start `pitch` bytes apart."""
    cdef Py_ssize_t row, size = ITEMSIZES[dtype]
    if pitch == block.cols * size and (block.cols == 1 or block.down == block.cols * block.right):
        block = Block(block.data, 1, block.rows * block.cols, 0, block.down if block.cols == 1 else block.right)
    elif view.dtype == dtype and not view.swapped:
        if loading:
            task.transfer.copy_2d(dense, size, pitch, block.data, block.right, block.down, block.cols, block.rows, size)
        else:
            task.transfer.copy_2d(block.data, block.right, block.down, dense, size, pitch, block.cols, block.rows, size)
        return
    for row in range(block.rows):
        if loading:
            load_run(task, view, block.data + row * block.down, block.right, dense + row * pitch, dtype, block.cols)
        else:
            store_run(task, view, block.data + row * block.down, block.right, dense + row * pitch, dtype, block.cols)


cdef inline Block packed(const Task* task, const View* view, Block block, char* room, int dtype) noexcept nogil:
    """A dense copy in `room`."""
    move_block(task, view, block, room, block.cols * ITEMSIZES[dtype], dtype, True)
    return dense_block(room, block.rows, block.cols, ITEMSIZES[dtype])


cdef inline void note_failure(const View* failure, Py_ssize_t index, int cause) noexcept nogil:
    """`failure` is one integer, at first the greatest. It ends up naming the first matrix, whichever thread met it."""
    cdef Py_ssize_t* first = <Py_ssize_t*>failure.data
    cdef Py_ssize_t seen = load_atomic(first, RELAXED), own = index * CAUSES + cause
    while own < seen and not swap_if_equal(first, &seen, own, False, RELAXED, RELAXED):
        pass
