"""Transform an array of points in place, by decimation in frequency. The result is in digit-reversed order.

`roots` is a table of complex numbers, in which exp(-2 pi i k / count) lies k times `step` bytes from the start.
"""
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport spread_like
from engine._kernels.vec.points cimport times_minus_i


cdef extern from * nogil:
    void call_flattened "ENGINE_OUT_OF_LINE"(...)  # `out_of_line`, for a function without a result

cdef enum:
    CACHED_BYTES = 16384  # a block of this size stays in the L1 cache through all its stages


cdef inline real rotate(real z, const char* root) noexcept nogil:
    """Return the product of a point and the complex number at `root`."""
    cdef real sine = spread_like(z, root + bit_width(z) // 8)
    return fma(z, spread_like(z, root), -times_minus_i(z * sine))


cdef inline void butterfly(real* z, int radix) noexcept nogil:
    """Replace 2, 3, 4 or 5 points by their transform."""
    cdef real first = z[0], outer_sum, inner_sum, outer_gap, inner_gap, even, odd
    if radix == 2:
        z[0], z[1] = first + z[1], first - z[1]
    elif radix == 3:
        outer_sum, outer_gap = z[1] + z[2], times_minus_i(z[1] - z[2])
        even = fma(outer_sum, -0.5, first)
        z[0] = first + outer_sum
        z[1], z[2] = fma(outer_gap, 0.8660254037844386, even), fma(outer_gap, -0.8660254037844386, even)  # sin 60
    elif radix == 4:
        outer_sum, outer_gap = z[1] + z[3], times_minus_i(z[1] - z[3])
        even, odd = first + z[2], first - z[2]
        z[0], z[1], z[2], z[3] = even + outer_sum, odd + outer_gap, even - outer_sum, odd - outer_gap
    else:  # the factors are the cosines and sines of 72 and 144 degrees
        outer_sum, outer_gap = z[1] + z[4], times_minus_i(z[1] - z[4])
        inner_sum, inner_gap = z[2] + z[3], times_minus_i(z[2] - z[3])
        z[0] = first + (outer_sum + inner_sum)
        even = fma(inner_sum, -0.8090169943749475, fma(outer_sum, 0.30901699437494745, first))
        odd = fma(outer_gap, 0.9510565162951535, inner_gap * 0.5877852522924731)
        z[1], z[4] = even + odd, even - odd
        even = fma(outer_sum, -0.8090169943749475, fma(inner_sum, 0.30901699437494745, first))
        odd = fma(inner_gap, -0.9510565162951535, outer_gap * 0.5877852522924731)
        z[2], z[3] = even + odd, even - odd


cdef inline void split_column(
    real* column, Py_ssize_t part, int radix, const char* roots, Py_ssize_t step
) noexcept nogil:
    """Transform `radix` points that lie `part` apart, and rotate each by its root unless `step` is 0."""
    cdef real z[5]
    cdef int index
    for index in range(radix):
        z[index] = column[index * part]
    butterfly(z, radix)
    for index in range(radix):
        column[index * part] = rotate(z[index], roots + index * step) if index and step else z[index]


cdef inline void split_blocks(
    real* points, Py_ssize_t count, Py_ssize_t part, int radix, const char* roots, Py_ssize_t step
) noexcept nogil:
    """Split each block among `count` points into `radix` parts, whose transforms interleave to give the block's."""
    cdef real* end = points + count
    cdef Py_ssize_t column
    while points < end:
        split_column(points, part, radix, roots, 0)
        for column in range(1, part):
            split_column(points + column, part, radix, roots, column * step)
        points += radix * part


cdef inline void run_stage(
    real* points, Py_ssize_t count, Py_ssize_t part, Py_ssize_t radix, const char* roots, Py_ssize_t step
) noexcept nogil:
    """Call `split_blocks` with a constant radix, so that its loops are unrolled and its points stay in registers."""
    if radix == 4:
        split_blocks(points, count, part, 4, roots, step)
    elif radix == 2:
        split_blocks(points, count, part, 2, roots, step)
    elif radix == 3:
        split_blocks(points, count, part, 3, roots, step)
    else:
        split_blocks(points, count, part, 5, roots, step)


cdef inline void transform_points(
    real* points, Py_ssize_t count, const Py_ssize_t* radices, const char* roots, Py_ssize_t step
) noexcept nogil:
    """Run all stages. A block that is too large for the cache is split once, and its parts are finished in turn."""
    cdef Py_ssize_t index, radix, part = count
    while part > 1:
        radix = radices[0]
        part //= radix
        call_flattened(points, run_stage[real], count, part, radix, roots, step)
        radices += 1
        step *= radix
        if count * sizeof(real) > CACHED_BYTES:
            for index in range(radix):
                transform_points(points + index * part, part, radices, roots, step)
            return
