from engine._kernels.abi cimport Hints, Loop
from engine._loops.operands cimport MAX_OPERANDS, Iter


cdef enum:
    NO_MEMORY = -1  # the status of a walk that got no buffers; a loop's own statuses are positive

# Rows of elements. Along a row, a stride is the item size or, for an input, 0. A single row has row strides of 0.
cdef struct Block:
    Py_ssize_t columns, rows
    char* data[MAX_OPERANDS]
    Py_ssize_t strides[MAX_OPERANDS]
    Py_ssize_t row_strides[MAX_OPERANDS]

# A loop over two dimensions. As a Loop it is `run_as_block`, with a context that starts with this struct.
cdef struct BlockLoop:
    int (*run)(const BlockLoop* loop, const Block* block) noexcept nogil
    # For a reduction, unless `strip` is 0: combines the results of up to so many rows into the output's first row.
    int (*fold)(const BlockLoop* loop, const Block* block) noexcept nogil
    int strip
    int operands
    int min_columns  # shorter rows are better copied together; 0 if it gains nothing from taking short rows

# The context for a loop that takes Hints. They are empty, but row by row the loop is told where the next row lies.
cdef Hints next_rows

cdef int run_as_block(char* const* data, const Py_ssize_t* strides, Py_ssize_t n, void* context) noexcept nogil
cdef int for_each(const Iter* it, Loop loop, void* context, Py_ssize_t grain) noexcept nogil
cdef int for_each_again(void** kept, const Iter* it, Loop loop, void* context, bint folds) noexcept nogil
