"""Move a group, which is as many consecutive matrices of a batch as a vector has lanes, into vectors and back.

In the scratch space it is one matrix of vectors, in C order; a complex entry is a vector of real parts and one of
imaginary parts. The last group of a batch is filled up with copies of its last matrix.
"""
from engine._kernels.abi cimport ITEMSIZES
from engine._kernels.linalg._blocks cimport *
from engine._kernels.linalg.parameters cimport Batch
from engine._kernels.task cimport Task, View
from engine._kernels.vec cimport f32, f64
from engine._kernels.vec.across cimport REGISTER_BYTES, gather_across, scatter_across

cdef enum:
    MAX_LANES = 32

cdef struct Port:
    # One array's way into the lanes and out of them.
    const View* view
    int dtype, word_size
    Py_ssize_t rows, cols, words
    Py_ssize_t* offsets  # of each word that is moved, from the start of a matrix
    char* stage  # where an array of another dtype or byte order is converted, or null
    char* vectors

cdef struct Group:
    const Task* task
    Py_ssize_t first, count, lanes


cdef inline int word_size_of(int dtype) noexcept nogil:
    return ITEMSIZES[dtype] >> is_complex(dtype)


cdef inline Group group_at(const Task* task, Py_ssize_t item) noexcept nogil:
    cdef const Batch* batch = <const Batch*>task.parameters
    cdef Py_ssize_t lanes = 2 * REGISTER_BYTES // word_size_of(batch.dtype)
    return Group(task, item * lanes, min(lanes, batch.count - item * lanes), lanes)


cdef inline char* take_room(char** scratch, Py_ssize_t size) noexcept nogil:
    scratch[0] += whole_lines(size)
    return scratch[0] - whole_lines(size)


cdef inline Port open_port(const View* view, int dtype, char** scratch, bint lower) noexcept nogil:
    """Take scratch space for an array. With `lower`, only its lower triangle is moved, packed row after row."""
    cdef Block block = matrix_at(view, view, 0)
    cdef Port port = Port(view, dtype, word_size_of(dtype), block.rows, block.cols, 0, NULL, NULL, NULL)
    cdef Py_ssize_t row, col, part, parts = 1 + is_complex(dtype), most = block.rows * block.cols * parts
    port.offsets = <Py_ssize_t*>take_room(scratch, most * sizeof(Py_ssize_t))
    port.vectors = take_room(scratch, most * 2 * REGISTER_BYTES)
    if view.dtype != dtype or view.swapped:
        port.stage = take_room(scratch, most * 2 * REGISTER_BYTES)
        block = packed_block(NULL, block.rows, block.cols, ITEMSIZES[dtype])
    for row in range(block.rows):
        for col in range(row + 1 if lower else block.cols):
            for part in range(parts):
                port.offsets[port.words] = row * block.down + col * block.right + part * port.word_size
                port.words += 1
    return port


cdef inline void convert_group(const Port* port, const Group* group, char** starts, bint loading) noexcept nogil:
    cdef Block block = matrix_at(port.view, port.view, 0)
    cdef Py_ssize_t lane, pitch = port.cols * ITEMSIZES[port.dtype], entries = port.rows * port.cols
    cdef Py_ssize_t step = block.right if port.cols > 1 else block.down if port.rows > 1 else port.view.itemsize
    cdef bint one_run = port.rows == 1 or block.down == port.cols * step
    for lane in range(1, group.count):
        one_run &= starts[lane] - starts[lane - 1] == entries * step
    if one_run:
        block = Block(NULL, group.count * port.rows, port.cols, port.cols * step, step)
    for lane in range(1 if one_run else group.count):
        block.data = starts[lane]
        move_block(group.task, port.view, block, port.stage + lane * port.rows * pitch, pitch, port.dtype, loading)


cdef inline void move_group(const Port* port, const Group* group, bint loading) noexcept nogil:
    """Load or store a group's matrices. The first array of the task has the whole batch."""
    cdef char* starts[MAX_LANES]
    cdef char* staged[MAX_LANES]
    cdef char** places = starts
    cdef const View* view = port.view
    cdef const View* whole = &group.task.arrays[0]
    cdef Py_ssize_t lane, step = view.strides[0] if view.ndim == 3 and view.shape[0] != 1 else 0
    if whole.ndim <= 3:
        for lane in range(group.lanes):
            starts[lane] = view.data + (group.first + min(lane, group.count - 1)) * step
    else:
        for lane in range(group.lanes):
            starts[lane] = matrix_start(view, whole, group.first + min(lane, group.count - 1))
    if port.stage:
        places = staged
        for lane in range(group.lanes):
            staged[lane] = port.stage + min(lane, group.count - 1) * port.rows * port.cols * ITEMSIZES[port.dtype]
    if loading:
        if port.stage:
            convert_group(port, group, starts, True)
        if port.word_size == 4:
            gather_across(<f32*>port.vectors, places, port.offsets, port.words)
        else:
            gather_across(<f64*>port.vectors, places, port.offsets, port.words)
    else:
        if port.word_size == 4:
            scatter_across(<f32*>port.vectors, places, port.offsets, port.words)
        else:
            scatter_across(<f64*>port.vectors, places, port.offsets, port.words)
        if port.stage:
            convert_group(port, group, starts, False)


cdef inline void load_group(const Port* port, const Group* group) noexcept nogil:
    move_group(port, group, True)


cdef inline void store_group(const Port* port, const Group* group) noexcept nogil:
    move_group(port, group, False)
