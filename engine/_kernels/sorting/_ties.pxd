"""Sort by several keys. `_ops/sorting/lexical.py` drives these kernels.

The most significant key sorts the whole row, and each further one only the runs that still tie. So the work ends with
the last tie, however many keys there are.

The arrays are the output, with the sorted axis last; two that only `break_ties` has; and the keys, the most significant
first, up to an absent array. A key has the output's shape, and an array with one more axis in front is a stack of keys.
"""
from libc.stdint cimport int64_t
from libc.string cimport memchr, memcpy, memset

from engine._kernels.abi cimport INT64
from engine._kernels.sorting._keys cimport gather_keys
from engine._kernels.sorting._ranks cimport argsort_keys, span_of
from engine._kernels.sorting.parameters cimport Span
from engine._kernels.task cimport Task, View, item_at, store_run

cdef enum:
    FIRST_KEY = 3

cdef struct Stretch:  # of a row, which starts and ends with a run
    Py_ssize_t n
    int64_t* order
    char* starts  # 1 where a run of ties starts, and else 0
    int64_t* work  # for 3 n elements


cdef inline void sort_run(
    const Task* task, const View* view, const char* row, Stretch run, bint marks_ties
) noexcept nogil:
    cdef int64_t* keys = run.work
    cdef int64_t* places = run.work + run.n
    cdef int64_t* moved = run.work + 2 * run.n
    cdef Py_ssize_t i
    gather_keys(task, view, row, run.order, keys, run.n)
    cdef Span span = span_of(keys, run.n)
    if not span.falls:
        for i in range(1, run.n if marks_ties and span.rises else 0):
            run.starts[i] = keys[i] != keys[i - 1]
        return
    argsort_keys(task, keys, places, run.n, moved, span)
    for i in range(run.n):
        moved[i] = run.order[places[i]]
    memcpy(run.order, moved, 8 * run.n)
    for i in range(1, run.n if marks_ties else 0):
        run.starts[i] = keys[places[i]] != keys[places[i - 1]]


cdef inline bint sort_runs(
    const Task* task, const View* view, const char* row, Stretch stretch, bint marks_ties
) noexcept nogil:
    """Sort each run of ties by one row of a key, and return whether there was any."""
    cdef Py_ssize_t first, stop = 0
    cdef const char* found
    while True:
        found = <const char*>memchr(stretch.starts + stop, 0, stretch.n - stop)
        if not found:
            return stop > 0
        first = found - stretch.starts - 1
        found = <const char*>memchr(found, 1, stretch.n - first - 1)
        stop = found - stretch.starts if found else stretch.n
        sort_run(
            task, view, row, Stretch(stop - first, stretch.order + first, stretch.starts + first, stretch.work),
            marks_ties,
        )


cdef inline void sort_by_keys(const Task* task, Py_ssize_t row, Stretch stretch) noexcept nogil:
    cdef const View* view = &task.arrays[<int>FIRST_KEY]
    cdef const char* data
    cdef int ndim = task.arrays[0].ndim
    cdef Py_ssize_t rows = 1, stacked, key, dim
    for dim in range(ndim - 1):
        rows *= task.arrays[0].shape[dim]
    while view.data:
        stacked = view.shape[0] if view.ndim > ndim else 1
        for key in range(stacked):
            data = item_at(view, key * rows + row, view.ndim - 1)
            if not sort_runs(task, view, data, stretch, key + 1 < stacked or view[1].data != NULL):
                return
        view += 1


cdef inline int lexsort_rows(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Sort whole rows. The scratch space has 33 bytes for each element of a row."""
    cdef const View* out = &task.arrays[0]
    cdef int last = out.ndim - 1
    cdef Py_ssize_t n = out.shape[last], row, i
    cdef Stretch whole = Stretch(n, <int64_t*>scratch, scratch + 32 * n, <int64_t*>scratch + n)
    for row in range(begin, end):
        for i in range(n):
            whole.order[i] = i
        memset(whole.starts, 0, n)
        whole.starts[0] = 1
        sort_by_keys(task, row, whole)
        store_run(task, out, item_at(out, row, last), out.strides[last], <char*>whole.order, INT64, n)
    return 0


cdef inline int break_ties(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Finish the sort of one contiguous row, which an earlier key has put in order. A run goes with its first element.

    The second array marks the starts of runs and the end of the last. The third has 4 int64 to work in per element.
    """
    cdef const char* starts = task.arrays[1].data
    while begin < end and not starts[begin]:
        begin += 1
    if begin == end:
        return 0
    while not starts[end]:
        end += 1
    cdef int64_t* work = <int64_t*>task.arrays[2].data + 4 * begin
    cdef char* marks = <char*>memcpy(work + 3 * (end - begin), starts + begin, end - begin)
    sort_by_keys(task, 0, Stretch(end - begin, <int64_t*>task.arrays[0].data + begin, marks, work))
    return 0
