"""Transform a group of lines at a time, one in each lane of a register, so that every line sees the same operations.

A real line has an even length. It is packed in pairs, and transformed as half as many complex numbers.
"""

from libc.stdint cimport int32_t
from libc.string cimport memset

from engine._kernels.abi cimport COMPLEX64
from engine._kernels.fft._butterflies cimport rotate, transform_points
from engine._kernels.fft._lines cimport Group, describe_lines, find_lines, load_lines, store_lines
from engine._kernels.fft.parameters cimport COMPLEX_TO_REAL, REAL_TO_COMPLEX, TILE_POINTS, Transform
from engine._kernels.task cimport Task
from engine._kernels.vec cimport *
from engine._kernels.vec.points cimport conjugate, real_part, times_minus_i

cdef enum:
    TARGET, SOURCE, ROOTS
    POSITIONS  # for each point of a result, where it lies after the butterflies


cdef inline void mix_mirrored(real* low, real* high, const char* root, double factor) noexcept nogil:
    """Turn the frequencies k and n / 2 - k of packed reals into those of the reals. The way back is the same."""
    cdef real mirrored = conjugate(high[0]), even = low[0] + mirrored
    cdef real odd = rotate(times_minus_i(low[0] - mirrored), root)
    low[0], high[0] = (even + odd) * factor, conjugate(even - odd) * factor


cdef void unpack_spectrum(real* points, Py_ssize_t half, const int32_t* positions, const char* roots) noexcept nogil:
    """Turn the transform of packed reals into the `half + 1` frequencies of the reals."""
    cdef Py_ssize_t k, root_bytes = bit_width(points[0]) // 4
    points[half] = points[0]
    for k in range(half // 2 + 1):
        mix_mirrored(points + positions[k], points + positions[half - k], roots + k * root_bytes, 0.5)
    points[0], points[half] = real_part(points[0]), real_part(points[half])


cdef void pack_spectrum(real* points, Py_ssize_t half, bint inverse, const char* roots) noexcept nogil:
    """Turn `half + 1` frequencies into the points whose transform is the packed real result, conjugated."""
    cdef Py_ssize_t k, root_bytes = bit_width(points[0]) // 4
    points[0], points[half] = real_part(points[0]), real_part(points[half])
    if inverse:
        for k in range(1, half):
            points[k] = conjugate(points[k])
    for k in range(half // 2 + 1):
        mix_mirrored(points + k, points + half - k, roots + k * root_bytes, 1.)


cdef void store_result(real* points, const Task* task, Group* group, real* tile) noexcept nogil:
    """Put the points in order, scale them and store them, a tile at a time."""
    cdef const Transform* how = <const Transform*>task.parameters
    cdef const int32_t* positions = <const int32_t*>task.arrays[POSITIONS].data
    cdef Py_ssize_t k, size, done = 0, count = task.arrays[POSITIONS].shape[0]
    cdef Py_ssize_t per_point = 2 // group.parts  # elements
    cdef real scale = full_like(points[0], how.scale)
    if how.domains == COMPLEX_TO_REAL or (how.domains == REAL_TO_COMPLEX and how.inverse):
        scale = conjugate(scale)
    while done < count:
        size = min(count - done, <Py_ssize_t>TILE_POINTS)
        for k in range(size):  # the upper half of a real line's full spectrum mirrors the lower
            tile[k] = points[positions[done + k]] * (scale if done + k <= how.points else conjugate(scale))
        store_lines(tile, task, group, done * per_point, size * per_point, <char*>(tile + TILE_POINTS))
        done += size


cdef void transform_groups(real* tile, const Task* task, Py_ssize_t begin, Py_ssize_t end) noexcept nogil:
    cdef const Transform* how = <const Transform*>task.parameters
    cdef const char* roots = task.arrays[ROOTS].data
    cdef real like
    cdef real* points = tile + 2 * TILE_POINTS
    cdef Group source = describe_lines(like, task.arrays + <int>SOURCE, how.domains != REAL_TO_COMPLEX)
    cdef Group target = describe_lines(like, task.arrays + <int>TARGET, how.domains != COMPLEX_TO_REAL)
    cdef Py_ssize_t index, given = min(how.reads, source.view.shape[source.view.ndim - 1])
    cdef Py_ssize_t element_bytes = source.parts * sizeof(real) // 2
    cdef Py_ssize_t step = task.arrays[ROOTS].itemsize * (task.arrays[ROOTS].shape[0] // how.points)
    for index in range(begin, end):
        find_lines(like, &source, index * (lane_count(like) // 2), how.lines)
        find_lines(like, &target, index * (lane_count(like) // 2), how.lines)
        memset(<char*>points + given * element_bytes, 0, (how.reads - given) * element_bytes)
        load_lines(points, task, &source, given, <char*>tile)
        if how.domains == COMPLEX_TO_REAL:
            pack_spectrum(points, how.points, how.inverse, roots)
        transform_points(points, how.points, how.radices, roots, step)
        if how.domains == REAL_TO_COMPLEX:
            unpack_spectrum(points, how.points, <const int32_t*>task.arrays[POSITIONS].data, roots)
        store_result(points, task, &target, tile)


cdef int transform(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Transform the groups [begin, end). The scratch space holds two tiles, the points, and one point more."""
    if task.arrays[ROOTS].dtype == COMPLEX64:
        transform_groups(<f32*>scratch, task, begin, end)
    else:
        transform_groups(<f64*>scratch, task, begin, end)
    return 0


addresses = {"transform": <size_t>&transform, "point_bytes": sizeof(f64)}
