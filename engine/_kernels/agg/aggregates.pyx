"""Publish the kernels of moving windows and of groups, which turn work items into bundles of lanes.

The arrays of each are the output, the values, the smoothing factors or the labels, and the states of the segments.
A kernel's scratch starts with a tile for converting dtypes.
"""

from engine._kernels.abi cimport Transfer
from engine._kernels.agg.parameters cimport (
    COUNT, EXP_MEAN, MAX, MAX_FIELDS, MEAN, MEDIAN, MIN, STD, SUM, VAR, Sweep,
)
from engine._kernels.task cimport Task, View, item_at


cdef extern from "engine/_kernels/agg/tiles.h" namespace "vec::agg" nogil:
    const Py_ssize_t LANES

    cdef cppclass Strip:
        char* data
        Py_ssize_t lane_stride, step_stride
        int dtype, itemsize
        bint swapped

    cdef cppclass Bundle:
        const Transfer* transfer
        Strip out, values, other
        Py_ssize_t lanes, pitch, start, shift, length, steps, rows, window
        double least, ddof, alpha
        char* stage

cdef extern from "engine/_kernels/agg/medians.h" namespace "vec::agg" nogil:
    # These are templates in C++. Cython only needs their names.
    cdef cppclass Count
    cdef cppclass Total
    cdef cppclass Sum
    cdef cppclass Mean
    cdef cppclass Min
    cdef cppclass Max
    cdef cppclass WindowVar
    cdef cppclass WindowStd
    cdef cppclass GroupVar
    cdef cppclass GroupStd
    cdef cppclass ExpMean
    cdef cppclass Fill

    void slide[S](const Bundle&, char* scratch, double* carries, Py_ssize_t stride)
    void link_pieces[S](double* carries, Py_ssize_t stride, Py_ssize_t pieces, Py_ssize_t block)
    void scan[S](const Bundle&, char* scratch, double* carries, Py_ssize_t stride)
    void link_segments[S](double* carries, Py_ssize_t stride, Py_ssize_t segments)
    void sorted_medians(const Bundle&, char* scratch)
    void heap_medians(const Bundle&, char* scratch)

cdef extern from "engine/_kernels/agg/groups.h" namespace "vec::agg" nogil:
    cdef cppclass Tables:
        char* data
        Py_ssize_t stride, count, first, last
        bint fills

    int group[S](const Bundle&, const Tables&, char* scratch)
    int group_exactly[S](const Bundle&, const Tables&, char* scratch)


cdef void place_strip(Strip* strip, const View* view, Py_ssize_t line, Py_ssize_t shift) noexcept nogil:
    strip.data = NULL
    if view.ndim:
        strip.data, strip.step_stride = item_at(view, line, view.ndim - 1), view.strides[view.ndim - 1]
        strip.lane_stride = shift * strip.step_stride if shift else view.strides[view.ndim - 2]
        strip.dtype, strip.itemsize, strip.swapped = view.dtype, view.itemsize, view.swapped


cdef Py_ssize_t place_bundle(Bundle* b, const Task* task, Py_ssize_t item, char* scratch) noexcept nogil:
    """Describe a work item, and return the number of its first segment among those of all lines."""
    cdef const Sweep* sweep = <const Sweep*>task.parameters
    cdef const View* values = &task.arrays[1]
    cdef Py_ssize_t lines = values.shape[values.ndim - 2], line, segment
    cdef Py_ssize_t bundles = ((sweep.segments if sweep.along else lines) - 1) // sweep.width + 1
    if sweep.along:
        line, segment = item // bundles, item % bundles * sweep.width
        b.lanes, b.shift = min(sweep.width, sweep.segments - segment), sweep.segment
    else:
        segment, item = item % sweep.segments, item // sweep.segments
        line = item // bundles * lines + item % bundles * sweep.width
        b.lanes, b.shift = min(sweep.width, lines - line % lines), 0
    place_strip(&b.out, &task.arrays[0], line, b.shift)
    place_strip(&b.values, values, line, b.shift)
    place_strip(&b.other, &task.arrays[2], line, b.shift)
    b.start, b.steps = segment * sweep.segment, values.shape[values.ndim - 1]
    b.length = min(sweep.segment, b.steps - b.start)
    b.pitch, b.rows, b.window = sweep.width, sweep.rows, sweep.window
    b.least, b.ddof, b.alpha = sweep.least, sweep.ddof, sweep.alpha
    b.transfer, b.stage = task.transfer, scratch
    return line * sweep.segments + segment


cdef int windows(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    cdef const Sweep* sweep = <const Sweep*>task.parameters
    cdef char* room = scratch + 8 * sweep.rows * sweep.width
    cdef Py_ssize_t item, segment, stride = <int>MAX_FIELDS * (1 if sweep.along else sweep.segments)
    cdef double* carries = NULL
    cdef Bundle b
    for item in range(begin, end):
        segment = place_bundle(&b, task, item, scratch)
        if task.arrays[3].data:
            carries = <double*>task.arrays[3].data + <int>MAX_FIELDS * segment
        if sweep.statistic == SUM:
            slide[Sum](b, room, carries, stride)
        elif sweep.statistic == MEAN:
            slide[Mean](b, room, carries, stride)
        elif sweep.statistic == VAR:
            slide[WindowVar](b, room, carries, stride)
        elif sweep.statistic == STD:
            slide[WindowStd](b, room, carries, stride)
        elif sweep.statistic == MIN:
            slide[Min](b, room, carries, stride)
        elif sweep.statistic == MAX:
            slide[Max](b, room, carries, stride)
        elif sweep.statistic == MEDIAN and sweep.width == 1:
            heap_medians(b, room)
        elif sweep.statistic == MEDIAN:
            sorted_medians(b, room)
        elif sweep.statistic == EXP_MEAN:
            scan[ExpMean](b, room, carries, stride)
        else:
            scan[Fill](b, room, carries, stride)
    return 0


cdef int link_lines(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* _scratch) noexcept nogil:
    """Find the state in which each segment starts. A work item is a line, and the only array has the states."""
    cdef const Sweep* sweep = <const Sweep*>task.parameters
    cdef Py_ssize_t line, block = sweep.window // sweep.segment
    cdef double* carries
    for line in range(begin, end):
        carries = <double*>item_at(task.arrays, line, 1)
        if sweep.statistic == SUM or sweep.statistic == MEAN:
            link_pieces[Sum](carries, MAX_FIELDS, sweep.segments, block)
        elif sweep.statistic == VAR or sweep.statistic == STD:
            link_pieces[WindowVar](carries, MAX_FIELDS, sweep.segments, block)
        elif sweep.statistic == MIN:
            link_pieces[Min](carries, MAX_FIELDS, sweep.segments, block)
        elif sweep.statistic == MAX:
            link_pieces[Max](carries, MAX_FIELDS, sweep.segments, block)
        elif sweep.statistic == EXP_MEAN:
            link_segments[ExpMean](carries, MAX_FIELDS, sweep.segments)
        else:
            link_segments[Fill](carries, MAX_FIELDS, sweep.segments)
    return 0


cdef int run_tables(const Task* task, Py_ssize_t item, Tables* tables, char* scratch) noexcept nogil:
    """Do what `tables` asks for a work item. Its table is in the last array, or else in the scratch after the tiles."""
    cdef const Sweep* sweep = <const Sweep*>task.parameters
    cdef Py_ssize_t tile = 8 * sweep.rows * sweep.width
    cdef char* room = scratch + tile
    cdef Bundle b
    place_bundle(&b, task, item, scratch)
    tables.data, tables.stride = room + 2 * tile, 0
    if task.arrays[3].data:
        tables.data, tables.stride = item_at(&task.arrays[3], item, 1), task.arrays[3].strides[0]
        tables.data += -<size_t>tables.data & 63  # each table has room to start at a cache line
    if sweep.statistic == COUNT:
        return group[Count](b, tables[0], room)
    if sweep.statistic == SUM:
        return group_exactly[Total](b, tables[0], room)
    if sweep.statistic == MEAN:
        return group[Mean](b, tables[0], room)
    if sweep.statistic == VAR:
        return group[GroupVar](b, tables[0], room)
    if sweep.statistic == STD:
        return group[GroupStd](b, tables[0], room)
    if sweep.statistic == MIN:
        return group_exactly[Min](b, tables[0], room)
    return group_exactly[Max](b, tables[0], room)


cdef int groups(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Fill tables, and store the results if a line is one segment. Return 1 if a label is too large."""
    cdef const Sweep* sweep = <const Sweep*>task.parameters
    cdef Py_ssize_t item
    cdef Tables tables
    tables.fills, tables.count, tables.first, tables.last = True, sweep.segments == 1, 0, sweep.window
    for item in range(begin, end):
        if run_tables(task, item, &tables, scratch):
            return 1
    return 0


cdef int merge_groups(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Merge the tables of the segments, and store the results. Each work item of `groups` takes a share of labels."""
    cdef const Sweep* sweep = <const Sweep*>task.parameters
    cdef Py_ssize_t item, share = sweep.window // sweep.segments + 1
    cdef Tables tables
    tables.fills, tables.count = False, sweep.segments
    for item in range(begin, end):
        tables.first = item % sweep.segments * share
        tables.last = min(tables.first + share, sweep.window)
        run_tables(task, item - item % sweep.segments, &tables, scratch)
    return 0


addresses = {
    "windows": <size_t>&windows, "link_lines": <size_t>&link_lines, "groups": <size_t>&groups,
    "merge_groups": <size_t>&merge_groups, "lanes": LANES,
}
