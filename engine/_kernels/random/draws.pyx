"""Draw from distributions. A draw depends on the key and on its place in the result alone; see `_philox.pxd`."""

from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from engine._kernels.abi cimport FLOAT64, INT64
from engine._kernels.elementwise.elementary.exponential cimport exp
from engine._kernels.elementwise.elementary.logarithm cimport log
from engine._kernels.elementwise.elementary.trigonometric cimport sin_in_quadrant
from engine._kernels.random._categories cimport accumulate, check_weights, earliest, search
from engine._kernels.random._philox cimport HALF_BLOCK, fill_with_bits
from engine._kernels.random.parameters cimport BERNOULLI, CHUNK, EXPONENTIAL, INTEGERS, LOGNORMAL, NORMAL, UNIFORM, Draw
from engine._kernels.task cimport Task, View, item_at, load_run, store_run
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport load_like, store_to
from engine._kernels.vec.across cimport multiply_halves


cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void*)
    ctypedef unsigned long long uint128_t "unsigned __int128"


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


# Note [Unbiased integers]
# As in Lemire's method, 64 random bits times the number of choices make a 128-bit product whose upper half is the draw.
# A lower half below 2^64 mod choices is rejected, which leaves each draw the same number of products. The element then
# tries the bits at its own place under the next key, so it still depends on no other element.

cdef bint make_small_integers(
    const uint64_t* words, const uint64_t* lows, const uint64_t* highs, uint64_t* out, Py_ssize_t n
) noexcept nogil:
    """Make integers by vectors, and return True, if each has under 2^32 choices and none is near to being rejected."""
    cdef u64 bits, low, choices, upper
    cdef Py_ssize_t at = 0
    while at < n:
        bits, low = load_like(bits, words + at), load_like(bits, lows + at)
        choices = load_like(bits, highs + at) - low
        upper = multiply_halves(bits >> 32, choices) + (multiply_halves(bits, choices) >> 32)
        if any_lane((choices >> 32 != 0.) | (upper << 32 == 0.)):
            return False
        store_to(low + (upper >> 32), out + at)
        at += lane_count(bits)
    return True


cdef void make_integers(
    uint64_t* words, const uint64_t* lows, const uint64_t* highs, uint64_t* out, Py_ssize_t first, Py_ssize_t n,
    const Py_ssize_t* key,
) noexcept nogil:
    """Turn the random words of a chunk into integers. Equal bounds stand for all 2^64 choices."""
    cdef short pending[CHUNK]
    cdef Py_ssize_t next_key[4]
    cdef Py_ssize_t left = n, count, at, i
    cdef uint64_t choices, known_choices = 1, least = 0
    cdef uint128_t product
    if make_small_integers(words, lows, highs, out, n):
        return
    memcpy(next_key, key, sizeof(next_key))
    for i in range(n):
        pending[i] = i
    while left:
        left, count = 0, left
        for i in range(count):
            at = pending[i]
            choices = highs[at] - lows[at]
            if choices != known_choices:
                known_choices, least = choices, -choices % choices if choices else 0
            product = <uint128_t>words[at] * choices
            out[at] = lows[at] + (<uint64_t>(product >> 64) if choices else words[at])
            pending[left] = at
            left += <uint64_t>product < least
        if left:
            next_key[3] += 1
            fill_with_bits(words, first, n, next_key)


cdef void make_reals(
    int distribution, const double* values, const double* parameters, double* out, Py_ssize_t n
) noexcept nogil:
    """Turn a chunk's random words, or its standard normal draws, into draws with the parameters of each element."""
    cdef u64 bits
    cdef f64 x, first, second
    cdef Py_ssize_t at = 0
    while at < n:
        bits = load_like(bits, values + at)
        first, second = load_like(x, parameters + at), load_like(x, parameters + CHUNK + at)
        if distribution == NORMAL:
            x = bits_as(x, bits) * second + first
        elif distribution == UNIFORM:
            x = unit_interval(bits) * (second - first) + first
        elif distribution == BERNOULLI:
            x = keep(unit_interval(bits) < first, full_like(x, 1.))
        elif distribution == EXPONENTIAL:
            x = exponential(bits) * first
        elif distribution == LOGNORMAL:
            x = exp(bits_as(x, bits) * second + first)
        else:
            x = fraction(bits >> 40 << 40)
        store_to(x, out + at)
        at += lane_count(x)


cdef void move_range(
    const Task* task, const View* view, double* contiguous, Py_ssize_t first, Py_ssize_t n, bint loading
) noexcept nogil:
    """Load or store the elements [first, first + n) of an array in C order, as float64 or for INTEGERS as int64."""
    cdef int dtype = INT64 if (<const Draw*>task.parameters).distribution == INTEGERS else FLOAT64
    cdef Py_ssize_t width = view.shape[view.ndim - 1], step = view.strides[view.ndim - 1], count
    cdef Py_ssize_t row = first // width, col = first % width
    cdef char* start
    while n > 0:
        start, count = item_at(view, row, view.ndim - 1) + col * step, min(n, width - col)
        if loading:
            load_run(task, view, start, step, <char*>contiguous, dtype, count)
        else:
            store_run(task, view, start, step, <char*>contiguous, dtype, count)
        contiguous, n, row, col = contiguous + count, n - count, row + 1, 0


cdef int draw(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Fill chunks of `out`. Arrays: out, two parameters of its shape or of one element, and the key's four words."""
    cdef const Draw* how = <const Draw*>task.parameters
    cdef int distribution = how.distribution, index
    cdef const Py_ssize_t* key = <const Py_ssize_t*>task.arrays[3].data
    cdef double* values = <double*>scratch
    cdef double* made = values + CHUNK
    cdef double* parameters = made + CHUNK
    cdef uint64_t* words = <uint64_t*>parameters
    cdef double* target
    cdef const View* out = &task.arrays[0]
    cdef bint contiguous = out.ndim == 1 and out.strides[0] == out.itemsize == 8 and not <size_t>out.data & 7
    cdef Py_ssize_t item, n, at
    cdef bint varies[2]
    contiguous &= out.dtype == FLOAT64 or distribution == INTEGERS
    for index in range(2):
        varies[index] = task.arrays[1 + index].ndim > 1 or task.arrays[1 + index].shape[0] > 1
        move_range(task, &task.arrays[1 + index], parameters + index * CHUNK, 0, 1, True)
        for at in range(1, min(<Py_ssize_t>CHUNK, how.size + 2 * HALF_BLOCK)):
            words[index * CHUNK + at] = words[index * CHUNK]
    for item in range(begin, end):
        n = min(<Py_ssize_t>CHUNK, how.size - item * CHUNK)
        for index in range(2):
            if varies[index]:
                move_range(task, &task.arrays[1 + index], parameters + index * CHUNK, item * CHUNK, n, True)
        fill_with_bits(<uint64_t*>values, item * CHUNK, n, key)
        if distribution == NORMAL or distribution == LOGNORMAL:
            make_normal(values, n, out.data + item * CHUNK * 8 if contiguous else scratch)
        target = <double*>out.data + item * CHUNK if contiguous and n == CHUNK else made
        if distribution == INTEGERS:
            make_integers(<uint64_t*>values, words, words + CHUNK, <uint64_t*>target, item * CHUNK, n, key)
        else:
            make_reals(distribution, values, parameters, target, n)
        if target == made:
            move_range(task, out, made, item * CHUNK, n, False)
    return 0


addresses = {
    "draw": <size_t>&draw, "check_weights": <size_t>&check_weights, "accumulate": <size_t>&accumulate,
    "search": <size_t>&search, "earliest": <size_t>&earliest,
}
