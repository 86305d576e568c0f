from engine._kernels.abi cimport Cast, Loop
from engine._loops.operands cimport MAX_DIMS, MAX_OPERANDS, Iter, Operand


cdef enum:
    LINE = 64  # every buffer starts a cache line

cdef enum Path:
    CONTIGUOUS, ROWS, BUFFERED, GATHERED, TILED, MASKED

cdef struct Route:
    bint direct  # the loop uses the operand where it lies
    bint dense  # its part of a box is one run in memory
    bint repeats[2]  # along dimension 0, and along the box's others, one element stands for all
    Cast casts[2]  # in the order in which they are applied
    Py_ssize_t step  # the stride that the loop is given
    Py_ssize_t buffer, offsets  # places in the scratch memory

cdef struct Plan:
    const Iter* it
    Loop loop
    void* context
    Path path
    bint by_rows  # the loop sees the rows of a box, rather than one run
    bint takes_blocks  # it is a BlockLoop, and gets them in one call
    bint folds  # with its `fold`, so a box has all rows
    int min_columns  # as in a BlockLoop
    int depth  # the dimensions of a box
    Py_ssize_t box[MAX_DIMS]
    Py_ssize_t capacity, boxes
    Route routes[MAX_OPERANDS]
    Py_ssize_t spare[2]
    Py_ssize_t picks, scratch_bytes

cdef bint is_plain(const Operand* operand) noexcept nogil
cdef bint has_gaps(const Iter* it) noexcept nogil
cdef Path choose_path(const Iter* it) noexcept nogil
cdef void make_plan(Plan* plan, Py_ssize_t grain) noexcept nogil
