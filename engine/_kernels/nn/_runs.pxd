"""Compute the weighted sums and maxima of contiguous runs, element by element, for separable.pyx."""
from engine._kernels.nn._elements cimport load_bytes
from engine._kernels.nn.parameters cimport GREATEST, MEAN
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport load_first, load_like, store_to


# Run t starts at base + offsets[t] * scale. Under LOCATED its position is weights[t] or, if it is marked, its
# column plus the value `marks` bytes further on. Positions are kept as floats, so that they share the values' lanes.
cdef struct Runs:
    const char* base
    const Py_ssize_t* offsets
    const double* weights
    Py_ssize_t scale, count, marks, column
    bint of_bytes  # the runs are uint8; they are only weighed, and only in pairs of whole vectors


cdef inline real weigh(real total, const Runs* runs, Py_ssize_t at, Py_ssize_t n) noexcept nogil:
    cdef real zero = full_like(total, 0.)
    cdef Py_ssize_t t
    for t in range(runs.count):
        total = fma(load_first(zero, runs.base + runs.offsets[t] * runs.scale + at, n), runs.weights[t], total)
    return total


cdef inline void weigh_pair(real* first, real* second, const Runs* runs, Py_ssize_t at) noexcept nogil:
    """Add the weighted runs to two whole vectors, which share the work of finding each run and its weight."""
    cdef real weight = first[0], a = first[0], b = second[0]
    cdef const char* run
    cdef Py_ssize_t t
    for t in range(runs.count):
        run, weight = runs.base + runs.offsets[t] * runs.scale, full_like(a, runs.weights[t])
        if runs.of_bytes and bit_width(a) == 32:
            a = fma(load_bytes(a, run + at // 4), weight, a)
            b = fma(load_bytes(a, run + at // 4 + lane_count(a)), weight, b)
        else:
            a = fma(load_like(a, run + at), weight, a)
            b = fma(load_like(a, run + at + sizeof(a)), weight, b)
    first[0], second[0] = a, b


cdef inline void weigh_pairs(real like, const Runs* runs, char* target, Py_ssize_t n, bint resume) noexcept nogil:
    """Store n bytes of sums, a pair of vectors at least. The last pair overlaps the one before, so is read first."""
    cdef Py_ssize_t step = sizeof(like), last = n - 2 * step, at = 0
    cdef real a, b, zero = full_like(like, 0.)
    cdef real last_a = load_like(like, target + last) if resume else zero
    cdef real last_b = load_like(like, target + last + step) if resume else zero
    while at < n:
        if at < last:
            a = load_like(like, target + at) if resume else zero
            b = load_like(like, target + at + step) if resume else zero
        else:
            at, a, b = last, last_a, last_b
        weigh_pair(&a, &b, runs, at)
        store_to(a, target + at)
        store_to(b, target + at + step)
        at += 2 * step


cdef inline real greater(real best, real x) noexcept nogil:
    return select(x != x, x, larger(best, x))


cdef inline real greatest(real best, const Runs* runs, Py_ssize_t at, Py_ssize_t n) noexcept nogil:
    cdef real zero = full_like(best, 0.)
    cdef Py_ssize_t t
    for t in range(runs.count):
        best = greater(best, load_first(zero, runs.base + runs.offsets[t] * runs.scale + at, n))
    return best


cdef inline real locate(
    real best, real* where, const Runs* runs, bint marked, Py_ssize_t at, Py_ssize_t n
) noexcept nogil:
    """Find the first of the greatest values or the last NaN, as ATen does. Unmarked runs ascend in position."""
    cdef real x, position, zero = full_like(best, 0.)
    cdef const char* source
    cdef Mask earlier, wins
    cdef Py_ssize_t t
    for t in range(runs.count):
        source = runs.base + runs.offsets[t] * runs.scale + at
        x = load_first(zero, source, n)
        if marked:
            position = load_first(zero, source + runs.marks, n) + <double>(runs.column + runs.offsets[t])
            earlier = position < where[0]
            wins = (x > best) | ((x == best) & earlier) | ((x != x) & ((best == best) | ~earlier))
        else:
            position, wins = full_like(best, runs.weights[t]), (x > best) | (x != x)
        best, where[0] = select(wins, x, best), select(wins, position, where[0])
    return best


cdef inline void combine_runs(
    real like, int mode, Runs runs, char* target, Py_ssize_t marks, Py_ssize_t n, bint resume
) noexcept nogil:
    """Combine runs of n elements, and with `resume` what `target` holds. It stores whole vectors."""
    cdef real value, where
    cdef Py_ssize_t at = 0
    if mode <= MEAN and n >= 2 * lane_count(like):
        weigh_pairs(like, &runs, target, n * (bit_width(like) // 8), resume)
        return
    while n > 0:
        value = load_like(like, target + at) if resume else full_like(like, 0. if mode <= MEAN else -INF)
        if mode <= MEAN:
            value = weigh(value, &runs, at, n)
        elif mode == GREATEST:
            value = greatest(value, &runs, at, n)
        else:
            where = load_like(like, target + marks + at) if resume else full_like(like, runs.weights[0])
            value = locate(value, &where, &runs, False, at, n)
            store_to(where, target + marks + at)
        store_to(value, target + at)
        at += sizeof(like)
        n -= lane_count(like)
