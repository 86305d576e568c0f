"""Interpolate linearly between sorted points. `_ops/sorting/interpolation.py` drives this kernel."""

from libc.stdint cimport int64_t

from engine._kernels.abi cimport FLOAT64
from engine._kernels.sorting._search cimport BATCH, Haystack, search_batch
from engine._kernels.task cimport Task, View, load_run
from engine._kernels.vec.compress cimport unlikely

cdef struct Curve:
    const double* xs
    const double* ys
    Py_ssize_t last
    double left, right


cdef inline double careful_value(const Curve* curve, double x, Py_ssize_t at) noexcept nogil:
    """Return NumPy's value for an x that is NaN, outside the curve, at a point, or in a segment that gives NaN."""
    if x < curve.xs[0]:
        return curve.left
    if x > curve.xs[curve.last]:
        return curve.right
    if x == curve.xs[curve.last] or not curve.last:
        return curve.ys[curve.last]
    if x != x:
        return x
    if x == curve.xs[at]:
        return curve.ys[at]
    cdef double slope = (curve.ys[at + 1] - curve.ys[at]) / (curve.xs[at + 1] - curve.xs[at])
    cdef double from_the_right = slope * (x - curve.xs[at + 1]) + curve.ys[at + 1]
    return curve.ys[at] if from_the_right != from_the_right and curve.ys[at] == curve.ys[at + 1] else from_the_right


cdef inline bint find_nearby(
    const Curve* curve, const double* x, int64_t* found, Py_ssize_t count, Py_ssize_t near
) noexcept nogil:
    """Count the points up to each x, if the x ascend and lie between the point `near` and the BATCH-th after it."""
    cdef Py_ssize_t far = min(near + <Py_ssize_t>BATCH, curve.last), i
    cdef bint is_near = curve.xs[near] <= x[0] and x[count - 1] < curve.xs[far]
    for i in range(1, count if is_near else 0):
        is_near &= x[i - 1] <= x[i]
    for i in range(count if is_near else 0):
        while near < far and curve.xs[near + 1] <= x[i]:
            near += 1
        found[i] = near + 1
    return is_near


cdef inline int interpolate(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Evaluate a curve. Arrays: the results, 1-D x, the points' x and y, and the values to the left and right or none.

    All but x are contiguous float64.
    """
    cdef const View* source = &task.arrays[1]
    cdef const double* xs = <const double*>task.arrays[2].data
    cdef const double* ys = <const double*>task.arrays[3].data
    cdef Py_ssize_t last = task.arrays[2].shape[0] - 1, at = 0, count, i
    cdef Curve curve = Curve(xs, ys, last, ys[0], ys[last])
    cdef double x[BATCH]
    cdef int64_t found[BATCH]
    cdef double* out
    if task.arrays[4].data:
        curve.left = (<const double*>task.arrays[4].data)[0]
    if task.arrays[5].data:
        curve.right = (<const double*>task.arrays[5].data)[0]
    while begin < end:
        count, out = min(end - begin, <Py_ssize_t>BATCH), <double*>task.arrays[0].data + begin
        load_run(task, source, source.data + begin * source.strides[0], source.strides[0], <char*>x, FLOAT64, count)
        if not find_nearby(&curve, x, found, count, at):
            search_batch(Haystack(<const char*>xs, last + 1, 8, True), <const double*>x, found, count)
        for i in range(count):
            at = max(0, min(found[i], last) - 1)
            if unlikely(not 0 < found[i] <= last or x[i] == xs[at]):
                out[i] = careful_value(&curve, x[i], at)
                continue
            out[i] = (ys[at + 1] - ys[at]) / (xs[at + 1] - xs[at]) * (x[i] - xs[at]) + ys[at]
            if unlikely(out[i] != out[i]):
                out[i] = careful_value(&curve, x[i], at)
        begin += count
    return 0
