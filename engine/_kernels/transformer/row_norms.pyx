"""Normalise each row of an array by its own statistics, while the row is in the cache."""

from libc.math cimport isfinite, sqrt as scalar_sqrt

from engine._kernels.nn._elements cimport prefetch
from engine._kernels.nn.parameters cimport LINE
from engine._kernels.task cimport Task, View
from engine._kernels.transformer.parameters cimport RowNorm
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport load_first, load_like, spread_like, store_first, sum_of_lanes


cdef enum:
    MAX_PREFETCHED = 1 << 17  # bytes of a row; a longer one might leave the cache before it is used
    SHORT_SUM = 32  # vectors that are summed in the row's dtype before their sum goes into a float64

# The means of a row's distances from a centre, and of their squares.
cdef struct Moments:
    double centre, first, second


cdef inline void prefetch_vector(real like, const char* start) noexcept nogil:
    cdef Py_ssize_t line
    for line in range((<Py_ssize_t>sizeof(real) + LINE - 1) // LINE):
        prefetch(start + LINE * line)


cdef inline Moments moments_about(
    real centre, const char* row, Py_ssize_t n, double unit, const char* upcoming
) noexcept nogil:
    """Sum the values times `unit`, a power of two that keeps their squares in range, and prefetch `upcoming`."""
    cdef Py_ssize_t size = bit_width(centre) // 8, step = sizeof(real), at = 0, end = n * size, stop
    cdef real x, total, squares, scale = full_like(centre, unit), shift = -centre * scale
    cdef double first = 0, second = 0
    while at < end:
        total, squares, stop = full_like(centre, 0.), full_like(centre, 0.), min(at + SHORT_SUM * step, end)
        while at + step <= stop:
            prefetch_vector(centre, upcoming + at)
            x = fma(load_like(centre, row + at), scale, shift)
            total, squares, at = total + x, fma(x, x, squares), at + step
        if at < stop:
            x = fma(load_first(centre, row + at, (stop - at) // size), scale, shift)
            total, squares, at = total + x, fma(x, x, squares), stop
        first, second = first + lane(sum_of_lanes(total), 0), second + lane(sum_of_lanes(squares), 0)
    return Moments(lane(centre, 0), first / n / unit, second / n / unit / unit)


cdef inline Moments find_moments(
    real like, const char* row, Py_ssize_t n, bint is_centred, const char* upcoming
) noexcept nogil:
    """Return moments about a centre so near the mean that little cancels in the variance. One pass mostly does."""
    cdef double centre = 0, far = 2. ** 80
    cdef Moments found
    for _ in range(3):
        found = moments_about(full_like(like, centre), row, n, 1, upcoming)
        if real is f32:
            if not isfinite(found.second):  # the squares may have overflowed
                found = moments_about(full_like(like, centre), row, n, 1 / far, upcoming)
            elif found.second < 1 / far and -1 < centre < 1:  # or underflowed
                found = moments_about(full_like(like, centre), row, n, far, upcoming)
        if not (is_centred and 2 * found.first * found.first > found.second):
            break
        centre = found.centre + found.first
    if not is_centred:
        found.first = 0
    return found


cdef inline void scale_vector(
    real mean, real mean_low, real scale, real weight, real bias, const char* x, const char* weights,
    const char* biases, char* out, Py_ssize_t at, Py_ssize_t count,
) noexcept nogil:
    """Store `count` results, `at` bytes into a run. `weights` and `biases`, if given, replace `weight` and `bias`."""
    if weights:
        weight = load_first(weight, weights + at, count)
    if biases:
        bias = load_first(bias, biases + at, count)
    store_first(fma((load_first(mean, x + at, count) - mean - mean_low) * scale, weight, bias), out + at, count)


cdef inline void normalise_rows(real like, const Task* task, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    cdef const RowNorm* given = <const RowNorm*>task.parameters
    cdef const View* source = &task.arrays[2]
    cdef double* saved = <double*>task.arrays[1].data
    cdef Py_ssize_t size = bit_width(like) // 8, channels = source.shape[2], pixels = source.shape[3]
    cdef Py_ssize_t n = channels * pixels, run = (n if pixels == 1 else pixels) * size, step = sizeof(real)
    # Memory is kept busy: the result's row is fetched during the sums, and the input's next row during the stores.
    cdef Py_ssize_t ahead = n * size if n * size <= MAX_PREFETCHED else 0, row, channel, first, at
    cdef char* x
    cdef char* out
    cdef char* weights
    cdef char* biases
    cdef double variance, rstd
    cdef Moments found
    cdef real mean, mean_low, scale, weight = full_like(like, 1.), bias = full_like(like, 0.)
    for row in range(begin, end):
        x, out = source.data + row * n * size, task.arrays[0].data + row * n * size
        found = find_moments(like, x, n, given.is_centred, out if ahead else x)
        variance = found.second - found.first * found.first
        rstd = 1 / scalar_sqrt((0. if variance < 0 else variance) + given.eps)
        if saved:
            saved[row], saved[task.arrays[1].shape[1] + row] = found.centre + found.first, rstd
        mean, mean_low, scale = full_like(like, found.centre), full_like(like, found.first), full_like(like, rstd)
        for channel in range(1 if pixels == 1 else channels):
            first, at = (row % source.shape[1] * channels + channel) * size, 0
            weights, biases = task.arrays[3].data, task.arrays[4].data
            if weights:
                weight = spread_like(like, weights + first)
                weights = weights + first if pixels == 1 else NULL
            if biases:
                bias = spread_like(like, biases + first)
                biases = biases + first if pixels == 1 else NULL
            while at + step <= run:
                prefetch_vector(like, x + ahead + at)
                scale_vector(mean, mean_low, scale, weight, bias, x, weights, biases, out, at, lane_count(like))
                at += step
            if at < run:
                scale_vector(mean, mean_low, scale, weight, bias, x, weights, biases, out, at, (run - at) // size)
            x, out = x + run, out + run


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
