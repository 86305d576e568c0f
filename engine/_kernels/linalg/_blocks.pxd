"""Find, load and store the matrices of a batch. The last two axes of a View are a matrix, and the others broadcast."""
from engine._kernels.abi cimport COMPLEX64, COMPLEX128, ITEMSIZES
from engine._kernels.linalg.parameters cimport CAUSES, LAST_INDEX
from engine._kernels.task cimport Task, View, load_run, store_run


cdef struct Block:
    char* data
    Py_ssize_t rows, cols
    Py_ssize_t down, right  # strides in bytes


cdef inline bint is_complex(int dtype) noexcept nogil:
    return dtype == COMPLEX64 or dtype == COMPLEX128


cdef inline Py_ssize_t whole_lines(Py_ssize_t size) noexcept nogil:
    """Round a size in bytes up, so that an aligned vector may follow."""
    return (size + 63) & -64


cdef inline char* matrix_start(const View* view, const View* whole, Py_ssize_t index) noexcept nogil:
    """Return the start of the matrix of `view` that goes with number `index` of the batch of `whole`."""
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


cdef inline Block packed_block(char* data, Py_ssize_t rows, Py_ssize_t cols, Py_ssize_t size) noexcept nogil:
    return Block(data, rows, cols, cols * size, size)


cdef inline void move_block(
    const Task* task, const View* view, Block block, char* copy, Py_ssize_t pitch, int dtype, bint loading
) noexcept nogil:
    """Copy between a block of `view` and rows of `dtype` that start `pitch` bytes apart."""
    cdef Py_ssize_t row, size = ITEMSIZES[dtype]
    if pitch == block.cols * size and (block.cols == 1 or block.down == block.cols * block.right):
        block = Block(block.data, 1, block.rows * block.cols, 0, block.down if block.cols == 1 else block.right)
    elif view.dtype == dtype and not view.swapped:
        if loading:
            task.transfer.copy_2d(copy, size, pitch, block.data, block.right, block.down, block.cols, block.rows, size)
        else:
            task.transfer.copy_2d(block.data, block.right, block.down, copy, size, pitch, block.cols, block.rows, size)
        return
    for row in range(block.rows):
        if loading:
            load_run(task, view, block.data + row * block.down, block.right, copy + row * pitch, dtype, block.cols)
        else:
            store_run(task, view, block.data + row * block.down, block.right, copy + row * pitch, dtype, block.cols)


cdef inline Block packed(const Task* task, const View* view, Block block, char* room, int dtype) noexcept nogil:
    """Copy a block into `room`, and return that contiguous copy."""
    move_block(task, view, block, room, block.cols * ITEMSIZES[dtype], dtype, True)
    return packed_block(room, block.rows, block.cols, ITEMSIZES[dtype])


cdef inline int failure(Py_ssize_t index, int cause) noexcept nogil:
    """Return the status that names a matrix of the batch, and why it failed."""
    return min(index, <Py_ssize_t>LAST_INDEX) * CAUSES + cause
