"""Random draws from Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3").

The generator is a keyed function of a counter, so a draw depends on the key and on its place in the result alone.
Counter 32 b + c gives two 64-bit words, for the elements 64 b + c and 64 b + 32 + c, whatever the width of a vector.
"""

from libc.stdint cimport uint64_t

from engine._kernels.abi cimport FLOAT64
from engine._kernels.elementwise.elementary.logarithm cimport log
from engine._kernels.elementwise.elementary.trigonometric cimport sin_in_quadrant
from engine._kernels.random._categories cimport accumulate, check_weights, earliest, search
from engine._kernels.random.parameters cimport BERNOULLI, CHUNK, NORMAL, UNIFORM, Draw
from engine._kernels.task cimport Task, View, item_at, load_run, store_run
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport lane_numbers, load_like, store_to
from engine._kernels.vec.across cimport multiply_halves


cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void*)

cdef enum:
    ROUNDS = 10
    HALF_BLOCK = 32


cdef void fill_with_bits(uint64_t* words, Py_ssize_t first, Py_ssize_t n, const Py_ssize_t* key) noexcept nogil:
    """key[0:2] is Philox's key and key[2:4] the upper half of its counter.

    Each 32-bit word of the state is the low half of a lane. The upper halves hold what the products left there.
    """
    cdef u64 x0, x1, x2, x3, first_product, second_product
    cdef u64 keys[2 * ROUNDS]
    cdef Py_ssize_t block, at
    cdef int turn
    for turn in range(ROUNDS):
        keys[2 * turn] = full_like(x0, <uint64_t>key[0] + turn * 0x9E3779B9ULL)
        keys[2 * turn + 1] = full_like(x0, <uint64_t>key[1] + turn * 0xBB67AE85ULL)
    for block in range(0, n, 64):
        at = 0
        while at < HALF_BLOCK:
            x0 = lane_numbers(x0) + full_like(x0, (first + block) // 2 + at)
            x1, x2, x3 = x0 >> 32, full_like(x0, key[2]), full_like(x0, key[3])
            for turn in range(ROUNDS):
                first_product = multiply_halves(x0, full_like(x0, 0xD2511F53ULL))
                second_product = multiply_halves(x2, full_like(x0, 0xCD9E8D57ULL))
                x0 = (second_product >> 32) ^ (x1 ^ keys[2 * turn])
                x2 = (first_product >> 32) ^ (x3 ^ keys[2 * turn + 1])
                x1, x3 = second_product, first_product
            store_to((x0 & full_like(x0, 0xFFFFFFFFULL)) | (x1 << 32), words + block + at)
            store_to((x2 & full_like(x0, 0xFFFFFFFFULL)) | (x3 << 32), words + block + HALF_BLOCK + at)
            at += lane_count(x0)


cdef inline f64 fraction(u64 bits) noexcept nogil:
    """The upper 52 bits, as a number in [0, 1)."""
    cdef f64 one
    one = full_like(one, 1.)
    return (bits_as(one, bits >> 12) | one) - 1.


cdef inline f64 unit_interval(u64 bits) noexcept nogil:
    """The upper 53 bits, as a number in [0, 1)."""
    cdef f64 coarse = fraction(bits)
    return coarse + keep(sign_bit(bits_as(coarse, bits << 52)), full_like(coarse, power_of_two(-53)))


cdef inline f64 exponential(u64 bits) noexcept nogil:
    """Neither 0 nor infinite. The lowest 12 bits refine the smallest uniform numbers, which make the tail."""
    cdef f64 fine = fraction(bits << 52) + power_of_two(-13)
    return -log(smaller(fma(fine, power_of_two(-52), fraction(bits)), 1. - power_of_two(-53)))


cdef void make_normal(double* values, Py_ssize_t n, const char* destination) noexcept nogil:
    """Box and Muller's method. The angle is drawn as a quadrant and a rest, so it needs no reduction.

    Radii and angles have loops of their own, which are short enough for the CPU to overlap their turns.
    The memory that the values will go to is fetched meanwhile.
    """
    cdef u64 bits
    cdef f64 radius, rest, quadrant
    cdef Py_ssize_t block, at, line
    for block in range(0, n, 64):
        at = block
        while at < block + HALF_BLOCK:
            for line in range(lane_count(rest) // 4):
                prefetch(destination + 8 * block + 16 * (at - block) + 64 * line)
            store_to(exponential(load_like(bits, values + at)), values + at)
            at += lane_count(rest)
    for block in range(0, n, 64):
        at = block
        while at < block + HALF_BLOCK:
            radius = sqrt(load_like(rest, values + at) * 2.)
            bits = load_like(bits, values + at + HALF_BLOCK)
            rest = (fraction(bits) - (0.5 - power_of_two(-53))) * 1.5707963267948966
            quadrant = bits_as(rest, bits & 3) | full_like(rest, ROUNDER)
            store_to(radius * sin_in_quadrant(rest, full_like(rest, 0.), quadrant + 1.), values + at)
            store_to(radius * sin_in_quadrant(rest, full_like(rest, 0.), quadrant), values + at + HALF_BLOCK)
            at += lane_count(rest)


cdef void move_range(
    const Task* task, const View* view, double* contiguous, Py_ssize_t first, Py_ssize_t n, bint loading
) noexcept nogil:
    """The elements [first, first + n) of an array in C order."""
    cdef Py_ssize_t width = view.shape[view.ndim - 1], step = view.strides[view.ndim - 1], count
    cdef Py_ssize_t row = first // width, col = first % width
    cdef char* start
    while n > 0:
        start, count = item_at(view, row, view.ndim - 1) + col * step, min(n, width - col)
        if loading:
            load_run(task, view, start, step, <char*>contiguous, FLOAT64, count)
        else:
            store_run(task, view, start, step, <char*>contiguous, FLOAT64, count)
        contiguous, n, row, col = contiguous + count, n - count, row + 1, 0


cdef int draw(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Fill chunks of `out`. Arrays: out, two parameters of its shape or of one element, and the key's four words."""
    cdef const Draw* how = <const Draw*>task.parameters
    cdef int distribution = how.distribution, index
    cdef double* values = <double*>scratch
    cdef double* parameters = values + CHUNK
    cdef double* target
    cdef const View* out = &task.arrays[0]
    cdef bint contiguous = out.ndim == 1 and out.dtype == FLOAT64 and out.strides[0] == 8
    cdef Py_ssize_t item, n, at
    cdef u64 bits
    cdef f64 x, first, second
    cdef bint varies[2]
    for index in range(2):
        varies[index] = task.arrays[1 + index].ndim > 1 or task.arrays[1 + index].shape[0] > 1
        move_range(task, &task.arrays[1 + index], parameters + index * CHUNK, 0, 1, True)
        for at in range(1, min(<Py_ssize_t>CHUNK, how.size + 2 * HALF_BLOCK)):
            parameters[index * CHUNK + at] = parameters[index * CHUNK]
    for item in range(begin, end):
        n = min(<Py_ssize_t>CHUNK, how.size - item * CHUNK)
        for index in range(2):
            if varies[index]:
                move_range(task, &task.arrays[1 + index], parameters + index * CHUNK, item * CHUNK, n, True)
        fill_with_bits(<uint64_t*>values, item * CHUNK, n, <const Py_ssize_t*>task.arrays[3].data)
        if distribution == NORMAL:
            make_normal(values, n, out.data + item * CHUNK * 8 if contiguous else scratch)
        at, target = 0, <double*>out.data + item * CHUNK if contiguous and n == CHUNK else values
        while at < n:
            bits = load_like(bits, values + at)
            first, second = load_like(x, parameters + at), load_like(x, parameters + CHUNK + at)
            if distribution == NORMAL:
                x = bits_as(x, bits) * second + first
            elif distribution == UNIFORM:
                x = unit_interval(bits) * (second - first) + first
            elif distribution == BERNOULLI:
                x = keep(unit_interval(bits) < first, full_like(x, 1.))
            else:
                x = exponential(bits)
            store_to(x, target + at)
            at += lane_count(x)
        if target == values:
            move_range(task, out, values, item * CHUNK, n, False)
    return 0


addresses = {
    "draw": <size_t>&draw, "check_weights": <size_t>&check_weights, "accumulate": <size_t>&accumulate,
    "search": <size_t>&search, "earliest": <size_t>&earliest,
}
