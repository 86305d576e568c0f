"""Normalise each row of an array by its own statistics, which are summed in float64, while it is in the cache."""

from libc.math cimport sqrt as scalar_sqrt

from engine._kernels.nn._elements cimport prefetch
from engine._kernels.task cimport Task, View
from engine._kernels.transformer.parameters cimport RowNorm
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport load_first, spread_like, store_first, sum_of_lanes


cdef struct Statistics:
    double mean, variance


cdef inline Statistics moments_about(real like, const char* row, Py_ssize_t n, double centre) noexcept nogil:
    """Return the mean of the distances from `centre`, which the row's dtype can hold, and the mean of their squares."""
    cdef Py_ssize_t at = 0, size = bit_width(like) // 8
    cdef real x, filler = full_like(like, centre)
    cdef f64 low, high, total = full_like(low, 0.), squares = total, high_squares = total
    while at < n:
        x = load_first(filler, row + at * size, n - at)
        if real is f32:
            low, high = widen_low(x) - centre, widen_high(x) - centre
            total, high_squares = total + (low + high), fma(high, high, high_squares)
        else:
            low = x - centre
            total = total + low
        squares = fma(low, low, squares)
        at += lane_count(like)
    return Statistics(lane(sum_of_lanes(total), 0) / n, lane(sum_of_lanes(squares + high_squares), 0) / n)


cdef inline void normalise_rows(real like, const Task* task, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    cdef const RowNorm* given = <const RowNorm*>task.parameters
    cdef const View* source = &task.arrays[2]
    cdef double* saved = <double*>task.arrays[1].data
    cdef const char* weights = task.arrays[3].data
    cdef const char* biases = task.arrays[4].data
    cdef Py_ssize_t size = bit_width(like) // 8, channels = source.shape[2], pixels = source.shape[3]
    cdef Py_ssize_t n = channels * pixels, run = n if pixels == 1 else pixels, row, first, channel, at, stop, line
    cdef const char* x
    cdef char* out
    cdef double centre, rstd
    cdef Statistics found
    cdef real y, mean, mean_low, scale, weight, bias
    for row in range(begin, end):
        x, out = source.data + row * n * size, task.arrays[0].data + row * n * size
        first = row % source.shape[1] * channels
        # Sums about the first value lose at most a factor of n to cancellation. float64 has those digits to spare for
        # float32, and itself takes a second pass about the mean.
        centre = lane(spread_like(like, x), 0) if given.is_centred else 0.
        if real is f64:
            if given.is_centred:
                centre += moments_about(like, x, n, centre).mean
        found = moments_about(like, x, n, centre)
        if not given.is_centred:
            found.mean = 0
        found.variance -= found.mean * found.mean
        rstd = 1 / scalar_sqrt((0. if found.variance < 0 else found.variance) + given.eps)
        if saved:
            saved[row], saved[task.arrays[1].shape[1] + row] = centre + found.mean, rstd
        mean, scale = full_like(like, centre + found.mean), full_like(like, rstd)
        mean_low = full_like(like, (centre - lane(mean, 0)) + found.mean)  # what rounding the mean has lost
        weight, bias = full_like(like, 1.), full_like(like, 0.)
        for channel in range(1 if pixels == 1 else channels):
            if weights:
                weight = spread_like(like, weights + (first + channel) * size)
            if biases:
                bias = spread_like(like, biases + (first + channel) * size)
            at, stop = channel * run, (channel + 1) * run
            while at < stop:
                for line in range((<Py_ssize_t>sizeof(real) + 63) // 64):
                    prefetch(x + (n + at) * size + 64 * line)
                if pixels == 1 and weights:
                    weight = load_first(scale, weights + (first + at) * size, stop - at)
                if pixels == 1 and biases:
                    bias = load_first(scale, biases + (first + at) * size, stop - at)
                y = (load_first(mean, x + at * size, stop - at) - mean - mean_low) * scale
                store_first(fma(y, weight, bias), out + at * size, stop - at)
                at += lane_count(like)


cdef int normalise(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Normalise a group of a sample per item.

    The arrays are contiguous: the result, the float64 means and inverse deviations (2, items) if wanted, the input
    (samples, groups, channels, pixels), and the weights and biases (groups, channels), if any.
    """
    cdef f32 single = full_like(single, 0.)
    cdef f64 wide = full_like(wide, 0.)
    if task.arrays[0].itemsize == 4:
        normalise_rows(single, task, begin, end)
    else:
        normalise_rows(wide, task, begin, end)
    return 0


addresses = {"normalise": <size_t>&normalise}
