"""Find the quantiles of rows. `_ops/sorting/quantiles.py` drives them."""

from libc.math cimport NAN, ceil, floor, fmod, isfinite, isinf, rint
from libc.stdint cimport INT64_MAX, int64_t
from libc.string cimport memcpy

from engine._kernels.abi cimport FLOAT64
from engine._kernels.sorting._keys cimport CHUNK, bits_of, load_keys, make_keys, value_of, wide_dtype
from engine._kernels.sorting._ranks cimport (
    Bracket, argsort_keys, bracket, keep_between, sample_position, select_keys, sort_keys, span_of,
)
from engine._kernels.sorting._rows cimport Row, work_array
from engine._kernels.sorting.parameters cimport (
    AVERAGED_INVERTED_CDF, CLOSEST_OBSERVATION, FAILED, HAZEN, HIGHER, INTERPOLATED_INVERTED_CDF, INVERTED_CDF, LINEAR,
    LOWER, MEDIAN, MEDIAN_UNBIASED, MIDPOINT, NEAREST, NORMAL_UNBIASED, REVERSIBLE, SORTED_WHOLE, Options,
)
from engine._kernels.task cimport Task, View, item_at, load_run


cdef extern from * nogil:
    int64_t atomic_add "__sync_fetch_and_add"(int64_t*, int64_t)

cdef enum:  # the arrays of the quantile kernels, after the output and the input
    FRACTIONS = 2, ALL_NAN, WEIGHTS
    TALLIES = 4, CANDIDATES

cdef enum:
    MAX_SELECTED = 4  # more quantiles of a row than this are read from the sorted row

cdef struct Place:  # a quantile lies `share` of the way from the value of this rank to the next
    Py_ssize_t rank
    double share


cdef inline Place place_of(double q, Py_ssize_t n, const Options* options) noexcept nogil:
    """Apply the definitions of Hyndman and Fan, rounded as in NumPy, since a last bit can decide the rank."""
    cdef int method = options.method
    cdef double at = (n - (LOWER <= method <= NEAREST or MIDPOINT <= method <= LINEAR)) * q, alpha, beta
    if options.is_float32_q and method <= MIDPOINT:
        at = <float>at
    if method == INVERTED_CDF:
        at = ceil(at - 1)
    elif method == CLOSEST_OBSERVATION:
        at = at - 1 - 0.5
        at = floor(at) + (fmod(abs(at), 2) != 1)
    elif method <= NEAREST:
        at = floor(at) if method == LOWER else ceil(at) if method == HIGHER else rint(at)
    elif method == AVERAGED_INVERTED_CDF:
        at = at - 0.5 if at - 1 == floor(at - 1) else ceil(at - 1)
    elif method <= MEDIAN:
        at = 0.5 * (floor(at) + ceil(at))
    elif method > LINEAR:
        alpha = 0.5 if method == HAZEN else 1 / 3. if method == MEDIAN_UNBIASED else 0.375 * (method == NORMAL_UNBIASED)
        beta = 1 if method == INTERPOLATED_INVERTED_CDF else alpha
        at = at + (alpha + q * (1 - alpha - beta)) - 1
    if not 0 < at < n - 1:
        return Place(n - 1 if at > 0 else 0, 0)
    return Place(<Py_ssize_t>at, at - <Py_ssize_t>at)


cdef inline double between(double a, double b, double share, int method) noexcept nogil:
    if share == 0 or a == b:
        return a
    if method == MEDIAN and isfinite(a + b):
        return 0.5 * (a + b)
    if not isfinite(b - a):  # an infinity, or a difference that overflows
        return a * (1 - share) + b * share
    return a + (b - a) * share if share < 0.5 else b - (b - a) * (1 - share)


cdef inline void put_quantile(char* made, const int64_t* pair, double share, int dtype, int method) noexcept nogil:
    cdef int wide = wide_dtype(dtype)
    if method <= NEAREST:
        (<int64_t*>made)[0] = bits_of(pair[0], wide)
    else:
        (<double*>made)[0] = between(value_of(pair[0], wide), value_of(pair[share > 0], wide), share, method)


cdef inline bint is_undefined(
    const Task* task, char* made, Py_ssize_t results, Py_ssize_t n, Py_ssize_t nans, bint counts
) noexcept nogil:
    """Return whether the NaNs of a row make all of its quantiles NaN, and if so write those and count the row."""
    cdef bint skip = (<const Options*>task.parameters).skip_nan
    cdef Py_ssize_t i
    if nans < (n if skip else 1):
        return False
    if skip and counts:
        atomic_add(<int64_t*>task.arrays[ALL_NAN].data, 1)
    for i in range(results):
        (<double*>made)[i] = NAN
    return True


cdef inline int quantile_row(const Row* row) noexcept nogil:
    cdef const double* fractions = <const double*>row.task.arrays[FRACTIONS].data
    cdef int64_t* keys = row.work
    cdef int64_t pair[2]
    cdef Py_ssize_t nans = make_keys(row.task, row.data, row.dtype, keys, row.n, REVERSIBLE), i
    cdef bint ordered = row.n <= SORTED_WHOLE * row.results or row.results > MAX_SELECTED
    cdef Place place
    if is_undefined(row.task, row.made, row.results, row.n, nans, True):
        return 0
    if ordered and (row.n <= CHUNK or span_of(keys, row.n).falls):
        sort_keys(row.task, keys, row.n)
    for i in range(row.results):
        place = place_of(fractions[i], row.n - nans, row.options)
        if not ordered:
            select_keys(row.task, keys, row.n, place.rank, place.share > 0, work_array(row, 1), pair)
        found = keys + place.rank if ordered else &pair[0]
        put_quantile(row.made + 8 * i, found, place.share, row.dtype, row.options.method)
    return 0


cdef inline int weighted_row(const Row* row) noexcept nogil:
    """Find the first value at which the share of the weight reaches q. Fail on weights that give no shares."""
    cdef const double* fractions = <const double*>row.task.arrays[FRACTIONS].data
    cdef const View* view = &row.task.arrays[WEIGHTS]
    cdef int64_t* order = work_array(row, 1)
    cdef double* weights = <double*>work_array(row, 2)
    cdef Py_ssize_t nans = make_keys(row.task, row.data, row.dtype, row.work, row.n, REVERSIBLE), i, low, high, middle
    cdef Py_ssize_t n = row.n - nans * row.options.skip_nan
    cdef double total = 0, share
    argsort_keys(row.task, row.work, order, row.n, work_array(row, 2), span_of(row.work, row.n))
    load_run(
        row.task, view, item_at(view, row.index, view.ndim - 1), view.strides[view.ndim - 1], <char*>weights, FLOAT64,
        row.n,
    )
    for i in range(row.n):
        if weights[i] < 0:
            return FAILED
    for i in range(n):
        total += weights[order[i]]
        weights[order[i]] = total
    if n and (not total > 0 or isinf(total)):
        return FAILED
    if is_undefined(row.task, row.made, row.results, row.n, nans, True):
        return 0
    for i in range(row.results):
        low, high = 0, n - 1
        while low < high:
            middle = (low + high) // 2
            share = weights[order[middle]] / total
            share = <float>share if row.options.is_float32_q else share
            if share < fractions[i] or share == 0:
                low = middle + 1
            else:
                high = middle
        put_quantile(row.made + 8 * i, row.work + order[low], 0, row.dtype, INVERTED_CDF)
    return 0


# One long row takes three steps: `choose_brackets` samples it, the threads of `sift` collect the keys within each
# bracket, and `conclude` selects among those. Their order does not matter, since equal keys are equal values.
cdef struct Tally:
    int64_t low, high, below, kept, nans


cdef inline int choose_brackets(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Start a tally for each quantile, with a bracket from a sorted sample."""
    cdef const View* source = &task.arrays[1]
    cdef Tally* tallies = <Tally*>task.arrays[TALLIES].data
    cdef int64_t* sample = <int64_t*>scratch
    cdef Py_ssize_t size = (<const Options*>task.parameters).sample, nans = 0, i
    cdef Bracket span
    for i in range(size):
        nans += load_keys(task, source, sample_position(i, source.shape[0] // size), sample + i, 1, REVERSIBLE)
    sort_keys(task, sample, size)
    for i in range(task.arrays[FRACTIONS].shape[0]):
        span = bracket(sample, size - nans, (<const double*>task.arrays[FRACTIONS].data)[i], 4)
        tallies[i] = Tally(span.low, min(span.high, INT64_MAX - (wide_dtype(source.dtype) == FLOAT64)), 0, 0, 0)
    return 0


cdef inline int sift(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Collect the keys within each bracket, or fail for lack of room. A bracket of a single value needs none."""
    cdef const View* candidates = &task.arrays[CANDIDATES]
    cdef Tally* tally
    cdef int64_t* keys = <int64_t*>scratch
    cdef int64_t* kept = keys + 4 * CHUNK
    cdef Py_ssize_t count, nans, i, below, found, at
    while begin < end:
        count = min(end - begin, 4 * <Py_ssize_t>CHUNK)
        nans = load_keys(task, &task.arrays[1], begin, keys, count, REVERSIBLE)
        for i in range(candidates.shape[0]):
            tally = <Tally*>task.arrays[TALLIES].data + i
            found = keep_between(keys, count, tally.low, tally.high, kept, &below)
            atomic_add(&tally.below, below)
            atomic_add(&tally.nans, nans)
            at = atomic_add(&tally.kept, found)
            if tally.low != tally.high:
                if at + found > candidates.shape[1]:
                    return FAILED
                memcpy(<int64_t*>item_at(candidates, i, 1) + at, kept, 8 * found)
        begin += count
    return 0


cdef inline int conclude(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Select each quantile among its candidates, or fail if it lies outside its bracket."""
    cdef const Options* options = <const Options*>task.parameters
    cdef const View* candidates = &task.arrays[CANDIDATES]
    cdef Py_ssize_t n = task.arrays[1].shape[0], i, rank
    cdef int64_t pair[2]
    cdef Tally tally
    cdef Place place
    for i in range(begin, end):
        tally = (<Tally*>task.arrays[TALLIES].data)[i]
        if is_undefined(task, task.arrays[0].data + 8 * i, 1, n, tally.nans, i == 0):
            continue
        place = place_of((<const double*>task.arrays[FRACTIONS].data)[i], n - tally.nans, options)
        rank = place.rank - tally.below
        if rank < 0 or rank + (place.share > 0) >= tally.kept:
            return FAILED
        pair[0] = pair[1] = tally.low
        if tally.low != tally.high:
            select_keys(
                task, <int64_t*>item_at(candidates, i, 1), tally.kept, rank, place.share > 0, <int64_t*>scratch, pair
            )
        put_quantile(task.arrays[0].data + 8 * i, pair, place.share, task.arrays[1].dtype, options.method)
    return 0


cdef inline int check_fractions(const Task* task, Py_ssize_t begin, Py_ssize_t end, char* scratch) noexcept nogil:
    """Fail unless each element of a contiguous float64 array is from 0 to 1."""
    cdef Py_ssize_t i
    for i in range(begin, end):
        if not 0 <= (<const double*>task.arrays[0].data)[i] <= 1:
            return FAILED
    return 0
