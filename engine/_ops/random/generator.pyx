"""Provide `fast_rng`. It is compiled, so that a draw of one number costs little more than it does in NumPy.

Each method takes only the large calls that it knows to be valid. NumPy's method gets all others, and so gives its own
errors and its own types of scalar.
"""

cimport numpy as cnp
from libc.math cimport isfinite, signbit

from engine._core.allocator cimport new_array
from engine._dispatch.launch cimport launch_now
from engine._kernels.random.parameters cimport (
    CHUNK, DRAW_SCRATCH, EXPONENTIAL, INTEGERS, LOGNORMAL, NORMAL, THREAD_DRAWS, UNIFORM, UNIT_FLOAT32, Draw,
)

import numpy as np

from engine._dispatch.launch import kernel

cnp.import_array()

cdef enum:
    # NumPy makes fewer draws than this sooner; see FastGenerator in asv_bench/benchmarks/sampling.py.
    # Seeded results depend on the number, so it must never change.
    MIN_DRAWS = 1024

cdef size_t DRAW = kernel("draws", "draw")
cdef object Generator = np.random.Generator, Integer = np.integer, Number = np.number
cdef object FLOAT32 = np.dtype(np.float32), FLOAT64 = np.dtype(np.float64), ZERO = np.zeros(1), ONE = np.ones(1)
# The least value of each dtype of `integers`, and one more than the greatest.
cdef dict RANGES = {np.dtype(code): (np.iinfo(code).min, np.iinfo(code).max + 1) for code in "bBhHiIlLqQ"}
RANGES[np.dtype(bool)] = (0, 2)


cdef inline bint is_number(value) noexcept:
    return type(value) is float or type(value) is int or isinstance(value, Number)


cdef inline bint is_small(size, first=0, second=0) except -1:
    """Return True for most small calls, at the least cost."""
    if size is None:
        return is_number(first) and is_number(second)
    return type(size) is int and size < MIN_DRAWS


cdef tuple as_shape(size):
    """Return a valid `size` as a tuple, and else None."""
    shape = tuple(size) if isinstance(size, (tuple, list)) else (size,)
    if type(size) is np.ndarray and size.ndim <= 1:
        shape = tuple(size.ravel())
    for length in shape:
        if not (type(length) is int or (isinstance(length, Integer) and length.dtype.kind != "m")) or length < 0:
            return None
    return shape


cdef cnp.ndarray new_result(size, cnp.dtype dtype, first=None, second=None):
    """Return an array for the draws. Return None if they are few, or if the size is invalid or misfits a parameter."""
    cdef Py_ssize_t lengths[64]
    cdef tuple shape = () if size is None else as_shape(size)
    if shape is None or len(shape) > 32:  # NumPy broadcasts no more
        return None
    if first is not None and (first.ndim or second.ndim):
        try:
            common = np.broadcast(first, second).shape
        except (ValueError, RuntimeError):
            return None
        shape = common if size is None else shape
        if len(common) > len(shape) or any([n != 1 and n != m for n, m in zip(common[::-1], shape[::-1])]):
            return None
    count = 1
    for length in shape:
        count *= int(length)
    if not MIN_DRAWS <= count < 2**59:
        return None
    for axis, length in enumerate(shape):
        lengths[axis] = length
    return new_array(dtype, len(shape), lengths, NULL, count * dtype.itemsize)


cdef cnp.ndarray spread(cnp.ndarray parameter, cnp.ndarray out):
    """Return a parameter with one element or with one for each of `out`'s, and with one axis if that takes no copy."""
    if cnp.PyArray_SIZE(parameter) > 1 and not cnp.PyArray_SAMESHAPE(parameter, out):
        parameter = np.broadcast_to(parameter, (<object>out).shape)
    return cnp.PyArray_Ravel(parameter, cnp.NPY_CORDER) if cnp.PyArray_IS_C_CONTIGUOUS(parameter) else parameter


cdef object fill(generator, str op, cnp.ndarray out, int distribution, first, second):
    """Fill a contiguous array in the order of its memory. The bit generator takes its own lock to give the key."""
    cdef Draw how = Draw(distribution, cnp.PyArray_SIZE(out))
    arrays = cnp.PyArray_Ravel(out, cnp.NPY_ANYORDER), spread(first, out), spread(second, out)
    arrays += (generator.bit_generator.random_raw(4),)
    launch_now(op, DRAW, (how.size + CHUNK - 1) // CHUNK, THREAD_DRAWS // CHUNK, arrays, &how, DRAW_SCRATCH)
    return out


cdef object as_dtype(dtype):
    try:
        return np.dtype(dtype)
    except (TypeError, ValueError):
        return None


cdef object standard(generator, str op, int distribution, first, second, size, dtype, out):
    """Return the draws of a method that has `dtype` and `out`, or None for a call that is NumPy's."""
    if (out is None and is_small(size)) or (dtype := as_dtype(dtype)) is None or dtype not in (FLOAT32, FLOAT64):
        return None
    if out is None:
        if (out := new_result(size, dtype)) is None:
            return None
    elif not (
        isinstance(out, cnp.ndarray) and cnp.PyArray_SIZE(out) >= MIN_DRAWS and (<cnp.ndarray>out).descr == dtype
        and (cnp.PyArray_ISCARRAY(out) or cnp.PyArray_ISFARRAY(out)) and (size is None or as_shape(size) == out.shape)
    ):
        return None
    distribution = UNIT_FLOAT32 if distribution == UNIFORM and dtype == FLOAT32 else distribution
    fill(generator, op, np.asarray(out), distribution, first, second)
    return out


cdef cnp.ndarray as_parameter(value, str kinds):
    """Return `value` as an array if its dtype is of one of these kinds and has a kernel, and else None."""
    cdef cnp.ndarray array = cnp.PyArray_FROM_OF(value, cnp.NPY_ARRAY_ENSUREARRAY)
    return array if chr(array.descr.kind) in kinds and array.descr.itemsize <= 8 else None


cdef bint is_negative(cnp.ndarray scale) except -1:
    """Return whether any element is below zero or is -0.0, which NumPy refuses too."""
    if scale.ndim:
        return np.signbit(scale).any() and (np.signbit(scale) & (scale == scale)).any()
    cdef double value = float(scale)
    return signbit(value) and value == value


cdef bint is_range(cnp.ndarray low, cnp.ndarray high) except -1:
    """Return whether each `high - low` is finite and not negative."""
    cdef double width
    if low.ndim or high.ndim:
        with np.errstate(all="ignore"):
            widths = np.subtract(high, low, dtype=FLOAT64)
        return np.isfinite(widths).all() and not is_negative(widths)
    width = float(high) - float(low)
    return isfinite(width) and not signbit(width)


cdef object reals(generator, str op, int distribution, first, second, size):
    """Return float64 draws with two parameters, or None for a call that is NumPy's. EXPONENTIAL has its scale twice."""
    if is_small(size, first, second):
        return None
    first, second = as_parameter(first, "biuf"), as_parameter(second, "biuf")
    if first is None or second is None or (out := new_result(size, FLOAT64, first, second)) is None:
        return None
    is_valid = is_range(first, second) if distribution == UNIFORM else not is_negative(second)
    return fill(generator, op, out, distribution, first, second) if is_valid else None


cdef cnp.ndarray wrapped(value):
    """Return a Python integer modulo 2^64, as a 0-d array."""
    cdef cnp.ndarray array = cnp.PyArray_SimpleNew(0, NULL, cnp.NPY_UINT64)
    (<unsigned long long*>array.data)[0] = value & 0xFFFFFFFFFFFFFFFFULL
    return array


cdef object integers(generator, low, high, size, dtype, endpoint):
    """Return the draws of `integers`, or None for a call that is NumPy's."""
    low, high = (0, low) if high is None else (low, high)
    if is_small(size, low, high) or (dtype := as_dtype(dtype)) not in RANGES:
        return None
    lows, highs = [wrapped(x) if type(x) is int else as_parameter(x, "biu") for x in (low, high)]
    if lows is None or highs is None or (out := new_result(size, dtype, lows, highs)) is None:
        return None
    (least, stop), extra = RANGES[dtype], 1 if endpoint else 0
    if lows.ndim or highs.ndim:
        low, high = low if type(low) is int else lows, high if type(high) is int else highs
        is_valid = least <= int(np.min(low)) and int(np.max(high)) + extra <= stop
        is_valid = is_valid and np.all(low <= high if extra else low < high)
        highs = np.asarray(np.add(highs, 1, dtype=np.uint64, casting="unsafe")) if extra else highs
    else:
        is_valid, highs = least <= int(low) < int(high) + extra <= stop, wrapped(int(high) + extra)
    return fill(generator, "integers", out, INTEGERS, lows, highs) if is_valid else None


class FastGenerator(Generator):
    """A NumPy `Generator` whose common methods make large arrays on the engine's threads. `fast_rng` returns one."""

    __slots__ = ()

    def random(self, size=None, dtype=np.float64, out=None):
        """Draw floats from [0, 1), as `numpy.random.Generator.random` does."""
        made = standard(self, "random", UNIFORM, ZERO, ONE, size, dtype, out)
        return Generator.random(self, size, dtype, out) if made is None else made

    def standard_normal(self, size=None, dtype=np.float64, out=None):
        """Draw from the normal distribution with mean 0 and deviation 1, as NumPy's method does."""
        made = standard(self, "standard_normal", NORMAL, ZERO, ONE, size, dtype, out)
        return Generator.standard_normal(self, size, dtype, out) if made is None else made

    def standard_exponential(self, size=None, dtype=np.float64, method="zig", out=None):
        """Draw from the exponential distribution with mean 1, as NumPy's method does."""
        made = standard(self, "standard_exponential", EXPONENTIAL, ONE, ONE, size, dtype, out)
        return Generator.standard_exponential(self, size, dtype, method, out) if made is None else made

    def normal(self, loc=0.0, scale=1.0, size=None):
        """Draw from normal distributions with mean `loc` and deviation `scale`, as NumPy's method does."""
        made = reals(self, "normal", NORMAL, loc, scale, size)
        return Generator.normal(self, loc, scale, size) if made is None else made

    def lognormal(self, mean=0.0, sigma=1.0, size=None):
        """Draw numbers whose logarithms are normal with `mean` and deviation `sigma`, as NumPy's method does."""
        made = reals(self, "lognormal", LOGNORMAL, mean, sigma, size)
        return Generator.lognormal(self, mean, sigma, size) if made is None else made

    def uniform(self, low=0.0, high=1.0, size=None):
        """Draw floats from [low, high), as NumPy's method does."""
        made = reals(self, "uniform", UNIFORM, low, high, size)
        return Generator.uniform(self, low, high, size) if made is None else made

    def exponential(self, scale=1.0, size=None):
        """Draw from exponential distributions with mean `scale`, as NumPy's method does."""
        made = reals(self, "exponential", EXPONENTIAL, scale, scale, size)
        return Generator.exponential(self, scale, size) if made is None else made

    def integers(self, low, high=None, size=None, dtype=np.int64, endpoint=False):
        """Draw integers from [low, high), or with `endpoint` from [low, high], as NumPy's method does."""
        made = integers(self, low, high, size, dtype, endpoint)
        return Generator.integers(self, low, high, size, dtype, endpoint) if made is None else made

    def __reduce__(self):
        return fast_rng, (self.bit_generator,)


def fast_rng(seed=None):
    """Return a NumPy `Generator` that makes large arrays of the common distributions on the engine's threads.

    Parameters
    ----------
    seed : None, int, array of ints, SeedSequence, BitGenerator or Generator
        Whatever `numpy.random.default_rng` takes. A generator's state is shared, and not copied.

    Returns
    -------
    numpy.random.Generator
        Its `random`, `uniform`, `integers`, `normal`, `standard_normal`, `lognormal`, `exponential` and
        `standard_exponential` are the engine's. Their numbers depend on the seed and on the calls, and not on the
        thread count. They are not those of `default_rng(seed)`.

    Examples
    --------
    >>> rng = engine.random.fast_rng(7)
    >>> rng.standard_normal((1000, 250), dtype="float32").shape
    (1000, 250)
    """
    return seed if type(seed) is FastGenerator else FastGenerator(np.random.default_rng(seed).bit_generator)


fast_rng.__module__ = "engine.random"  # pickles name it by a path that stays
