"""Fill a new array with repeated pieces, or with evenly spaced numbers."""

from libc.float cimport DBL_MAX, DBL_MIN, FLT_MAX, FLT_MIN
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from engine._kernels.abi cimport FLOAT32, FLOAT64
from engine._kernels.indexing._moves cimport Piece, Sixteen, copy_piece, element
from engine._kernels.shape.parameters cimport Repeat, Spacing
from engine._kernels.sorting.parameters cimport FAILED
from engine._kernels.task cimport Task

ctypedef fused floating:
    float
    double

ctypedef fused word:
    uint8_t
    uint16_t
    uint32_t
    uint64_t

cdef enum:
    BURST_BYTES = 32  # of copies of an element, which are stored together
    RAMP_RUN = 1 << 20  # elements that are counted in 32 bits, which every target converts by vectors


cdef inline Py_ssize_t first_above(const int64_t* ends, Py_ssize_t n, Py_ssize_t position) noexcept nogil:
    cdef Py_ssize_t low = 0, middle
    while low < n:
        middle = (low + n) // 2
        if ends[middle] > position:
            n = middle
        else:
            low = middle + 1
    return low


cdef inline void store_copies(
    element* unused, char* out, const char* source, Py_ssize_t width, Py_ssize_t count, Py_ssize_t room
) noexcept nogil:
    """Store `count` copies of a piece. With `room` for more, whole bursts are stored, which saves most branches."""
    cdef Py_ssize_t burst = <int>BURST_BYTES // sizeof(element), done = 0, i
    cdef element value
    if element is not Piece:
        memcpy(&value, source, sizeof(element))
        while count + burst <= room:
            for i in range(burst):
                (<element*>out)[done + i] = value
            done += burst
            if done >= count:
                return
    for i in range(count):
        copy_piece(unused, out + i * width, source, width)


cdef inline void store_groups(element* out, const char* source, Py_ssize_t groups, int each) noexcept nogil:
    """Store `each` copies of each of so many elements. The compiler vectorises this if `each` is a constant."""
    cdef Py_ssize_t group
    cdef int i
    cdef element value
    for group in range(groups):
        memcpy(&value, source + group * sizeof(element), sizeof(element))
        for i in range(each):
            out[group * each + i] = value


cdef inline void repeat_pieces(element* unused, const Task* task, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    cdef const Repeat* plan = <const Repeat*>task.parameters
    cdef const int64_t* ends = <const int64_t*>task.arrays[2].data
    cdef Py_ssize_t width = plan.width if element is Piece else sizeof(element), n = plan.n, total = plan.total
    cdef Py_ssize_t each = total // n, row = begin - begin % total
    cdef Py_ssize_t piece = first_above(ends, n, begin - row) if ends else (begin - row) // each
    cdef Py_ssize_t stop = piece * each
    cdef const char* source = task.arrays[1].data + (row // total * n + piece) * width
    cdef char* out = task.arrays[0].data
    cdef Py_ssize_t groups
    while begin < end:
        if element is not Piece and element is not Sixteen:
            if not ends and begin == stop and 2 <= each <= 4 and end - begin > each:
                groups = (end - begin - 1) // each
                if each == 2:
                    store_groups(<element*>out + begin, source, groups, 2)
                elif each == 3:
                    store_groups(<element*>out + begin, source, groups, 3)
                else:
                    store_groups(<element*>out + begin, source, groups, 4)
                begin = stop = begin + groups * each
                source, piece = source + groups * width, piece + groups
        stop = min(row + ends[piece] if ends else stop + each, end)
        store_copies(unused, out + begin * width, source, width, stop - begin, end - begin)
        begin, source, piece = stop, source + width, piece + 1
        if piece == n:
            piece, row = 0, row + total


cdef inline int repeat(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Write some pieces of the output. Arrays, all contiguous: the output, the source, and maybe int64 running totals.

    Without those, the source is one row, whose pieces are repeated equally.
    """
    cdef Py_ssize_t width = (<const Repeat*>task.parameters).width
    if width == 8:
        repeat_pieces(<uint64_t*>NULL, task, begin, end)
    elif width == 4:
        repeat_pieces(<uint32_t*>NULL, task, begin, end)
    elif width == 2:
        repeat_pieces(<uint16_t*>NULL, task, begin, end)
    elif width == 1:
        repeat_pieces(<uint8_t*>NULL, task, begin, end)
    elif width == 16:
        repeat_pieces(<Sixteen*>NULL, task, begin, end)
    else:
        repeat_pieces(<Piece*>NULL, task, begin, end)
    return 0


cdef inline void fill_ramp(
    floating* out, floating start, floating step, Py_ssize_t begin, Py_ssize_t end
) noexcept nogil:
    cdef int i
    while begin < end:
        for i in range(<int>min(end - begin, <Py_ssize_t>RAMP_RUN)):
            out[begin + i] = start + <floating>(<double>begin + i) * step
        begin += <int>RAMP_RUN


cdef inline void count_reals(floating* out, const floating* head, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    cdef Py_ssize_t i
    fill_ramp(out, head[0], head[1] - head[0], begin, end)
    for i in range(begin, min(end, 2)):
        out[i] = head[i]


cdef inline void count_words(word* out, const word* head, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    cdef word step = head[1] - head[0], value = head[0] + <word>begin * step
    cdef Py_ssize_t i
    for i in range(begin, end):
        out[i] = value
        value += step


cdef inline int arange(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Continue a progression. Arrays: the contiguous output, and its first two elements."""
    cdef char* out = task.arrays[0].data
    cdef char* head = task.arrays[1].data
    cdef int size = task.arrays[0].itemsize
    if task.arrays[0].dtype == FLOAT64:
        count_reals(<double*>out, <double*>head, begin, end)
    elif task.arrays[0].dtype == FLOAT32:
        count_reals(<float*>out, <float*>head, begin, end)
    elif size == 8:
        count_words(<uint64_t*>out, <uint64_t*>head, begin, end)
    elif size == 4:
        count_words(<uint32_t*>out, <uint32_t*>head, begin, end)
    elif size == 2:
        count_words(<uint16_t*>out, <uint16_t*>head, begin, end)
    else:
        count_words(<uint8_t*>out, <uint8_t*>head, begin, end)
    return 0


cdef inline int space(floating* out, const Task* task, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    cdef Py_ssize_t steps = (<const Spacing*>task.parameters).steps
    cdef floating start = (<floating*>task.arrays[1].data)[0], stop = (<floating*>task.arrays[2].data)[0]
    cdef floating step = (stop - start) / <floating>steps
    cdef double least = FLT_MIN if floating is float else DBL_MIN, most = FLT_MAX if floating is float else DBL_MAX
    if not (fabs(start) < most / 4 and fabs(stop) < most / 4 and (fabs(step) >= least or start == stop)):
        return FAILED
    fill_ramp(out, start, step, begin, end)
    if end > steps:
        out[steps] = stop
    if begin == 0:
        (<floating*>task.arrays[3].data)[0] = step
    return 0


cdef inline int linspace(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Space numbers evenly, or fail if that may overflow or underflow. Arrays: output, start, stop, and the step."""
    if task.arrays[0].dtype == FLOAT32:
        return space(<float*>task.arrays[0].data, task, begin, end)
    return space(<double*>task.arrays[0].data, task, begin, end)
