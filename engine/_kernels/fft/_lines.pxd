"""Move a group of lines, of any layout, to and from points. Two real elements in a row make one point."""
from libc.string cimport memcpy

from engine._kernels.abi cimport COMPLEX64, COMPLEX128, FLOAT32, FLOAT64
from engine._kernels.fft.parameters cimport TILE_POINTS
from engine._kernels.task cimport Task, View, item_at, load_run, store_run
from engine._kernels.vec cimport *
from engine._kernels.vec.points cimport gather_lines, load_point, scatter_lines, store_point


cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void*, int for_writing, int locality)

cdef enum:
    MAX_LINES = 16  # of a group: the float32 lanes of the widest register
    ROWS_AHEAD = 24  # how early a row of neighbouring columns is fetched, as no CPU follows such long strides

cdef struct Group:
    const View* view  # whose last axis runs along the lines
    char* starts[MAX_LINES]  # a group with too few lines repeats its last
    Py_ssize_t stride
    int dtype, itemsize  # of the elements as they are transformed
    int parts  # numbers in an element: 2 if it is complex
    bint is_rows  # each line is contiguous and has that dtype
    bint is_columns  # the same holds across the lines


cdef inline Group describe_lines(real like, const View* view, bint is_complex) noexcept nogil:
    """Return what all groups of an array share."""
    cdef Group group
    group.view, group.stride, group.parts = view, view.strides[view.ndim - 1], 1 + is_complex
    group.itemsize = group.parts * bit_width(like) // 8
    if real is f32:
        group.dtype = COMPLEX64 if is_complex else FLOAT32
    else:
        group.dtype = COMPLEX128 if is_complex else FLOAT64
    group.is_rows = view.dtype == group.dtype and not view.swapped and group.stride == group.itemsize
    return group


cdef inline void find_lines(real like, Group* group, Py_ssize_t first, Py_ssize_t lines) noexcept nogil:
    """Point the group at the lines from number `first` on, of `lines` in all."""
    cdef const View* view = group.view
    cdef int index, inner = view.ndim - 2
    cdef Py_ssize_t left = 0  # along the innermost of the other axes
    cdef char* start = NULL
    group.is_columns = view.dtype == group.dtype and not view.swapped
    for index in range(lane_count(like) // 2):
        if left:
            start += view.strides[inner]
            left -= 1
        elif first + index < lines:
            start = item_at(view, first + index, inner + 1)
            left = view.shape[inner] - 1 - (first + index) % view.shape[inner]
        group.starts[index] = start
        group.is_columns &= start == group.starts[0] + index * group.itemsize


cdef inline void fetch_row(real like, const Group* group, const char* row) noexcept nogil:
    cdef Py_ssize_t last = group.parts * sizeof(real) // 2 - 1
    prefetch(row, 0, 2)
    prefetch(row + last // 2, 0, 2)
    prefetch(row + last, 0, 2)


cdef inline void load_lines(real* points, const Task* task, Group* group, Py_ssize_t count, char* spare) noexcept nogil:
    """Load the first `count` elements of each line. `spare` has room for a tile."""
    cdef real like
    cdef char* rows[MAX_LINES]
    cdef char* row = group.starts[0]
    cdef Py_ssize_t index, size, done = 0
    if group.is_columns:
        for index in range(count):
            fetch_row(like, group, row + ROWS_AHEAD * group.stride)
            if group.parts == 2:
                points[index] = load_point(like, row)
            else:
                memcpy(<char*>points + index * sizeof(real) // 2, row, sizeof(real) // 2)
            row += group.stride
    elif group.is_rows:
        gather_lines(points, group.starts, 0, count * group.parts)
    else:
        while done < count:
            size = min(count - done, <Py_ssize_t>TILE_POINTS)
            for index in range(lane_count(like) // 2):
                rows[index] = spare + index * size * group.itemsize
                row = group.starts[index] + done * group.stride
                load_run(task, group.view, row, group.stride, rows[index], group.dtype, size)
            gather_lines(points + done * group.parts // 2, rows, 0, size * group.parts)
            done += size


cdef inline void store_lines(
    real* tile, const Task* task, Group* group, Py_ssize_t first, Py_ssize_t count, char* spare
) noexcept nogil:
    """Store a tile as the `count` elements from number `first` on of each line."""
    cdef real like
    cdef char* rows[MAX_LINES]
    cdef char* row = group.starts[0] + first * group.stride
    cdef Py_ssize_t index
    if group.is_columns:
        for index in range(count):
            fetch_row(like, group, row + ROWS_AHEAD * group.stride)
            if group.parts == 2:
                store_point(tile[index], row)
            else:
                memcpy(row, <char*>tile + index * sizeof(real) // 2, sizeof(real) // 2)
            row += group.stride
    elif group.is_rows:
        scatter_lines(tile, group.starts, first * group.stride, count * group.parts)
    else:
        for index in range(lane_count(like) // 2):
            rows[index] = spare + index * count * group.itemsize
        scatter_lines(tile, rows, 0, count * group.parts)
        for index in range(lane_count(like) // 2):
            row = group.starts[index] + first * group.stride
            store_run(task, group.view, row, group.stride, rows[index], group.dtype, count)
