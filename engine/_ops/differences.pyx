"""Keep the ops' documented differences from NumPy out of the calls that run in NumPy's place.

An entry of ops.yaml names one of these rules as `as_numpy`, or as `as_numpy_complex` for calls with a complex operand.
A rule gets the op and the call's arguments. It returns NumPy's result, or raises HandOver before an input has changed.
They are compiled, so that they add no frame between a warning and the user's line.
"""

from engine._core cimport substitution

import numpy as np

from engine._core import compat, registry
from engine._core.registry import ops
from engine._core.substitution import HandOver

DIFFERS = "the engine's result would differ from NumPy's"
QUICKER = "NumPy has a quicker loop"
# NumPy's `at` has fast loops for these on one axis.
cdef frozenset INDEXED = frozenset("add subtract multiply divide floor_divide maximum minimum fmax fmin".split())


cdef int refuse_if(bint differs) except -1:
    if differs:
        raise HandOver(DIFFERS)
    return 0


cdef str kind_of(value):
    return np.asarray(value).dtype.kind


cdef object magnitude(value):
    """Return the largest absolute value of any real or imaginary part. It is NaN only if they all are."""
    array = np.asarray(value)
    if array.dtype.kind == "c":
        return max(magnitude(array.real), magnitude(array.imag))
    return max(float(ops.fmax.reduce(array, None)), -float(ops.fmin.reduce(array, None))) if array.size else 0.


def never(op, *args, **kwargs):
    raise HandOver(DIFFERS)


def without_errors(op, *args, **kwargs):
    """Serve an op whose floating-point errors, or whose results where it has one, are not NumPy's."""
    refuse_if(kwargs.get("out") is not None or len(args) > getattr(op, "nin", len(args)))
    substitution.current().refuses_flags = True
    return op(*args, **kwargs)


def textbook(op, *args, **kwargs):
    """Do complex arithmetic by the plain formulas, which overflow on the way where NumPy's do."""
    return registry.lookup(f"__{op._spec.name}")(*args, **kwargs)


def power(op, x1, x2, /, *args, **kwargs):
    """Leave a scalar exponent of one half, for which NumPy takes the square root of -0.0 and -inf."""
    exponent = np.asarray(x2)
    if exponent.size == 1 or 0 in exponent.strides or exponent.size < np.asarray(x1).size:
        refuse_if(exponent.dtype.kind == "f" and ops.any(ops.equal(exponent, 0.5)))
    return op(x1, x2, *args, **kwargs)


def of_floats(op, x, /, *args, **kwargs):
    refuse_if(kind_of(x) != "f" or kwargs.get("dtype") is not None)
    return op(x, *args, **kwargs)


def round(op, a, decimals=0, out=None):
    refuse_if(decimals != 0 or kind_of(a) != "f")
    return op(a, decimals, out)


def clip(op, *args, **kwargs):
    refuse_if(len(args) == 2 or (len(args) == 1 and ("a_min" in kwargs) != ("a_max" in kwargs)))
    refuse_if(("min" in kwargs or "max" in kwargs) and (len(args) > 1 or "a_min" in kwargs))
    return op(*args, **kwargs)


def copyto(op, dst, src, casting="same_kind", where=True):
    """Leave a copy within one array, which NumPy does with no temporary, and the words of a cast's warnings."""
    if type(src) is int and src == 1 and casting == "unsafe":  # as `np.ones` passes it
        src = np.asarray(src, dst.dtype)
    refuse_if(any([np.may_share_memory(dst, x) for x in (src, where)]) or (kind_of(src) == "c") > (kind_of(dst) == "c"))
    refuse_if(type(src) is not np.ndarray and (kind_of(src) != kind_of(dst) or casting in ("no", "equiv")))
    substitution.current().refuses_flags = True
    return op(dst, src, casting, where)


def below_overflow(op, x, /, *args, **kwargs):
    """Serve the modified Bessel functions, whose peers overflow with `exp(x)`."""
    refuse_if(not magnitude(x) < (709 if np.asarray(x).itemsize == 8 else 88 if np.asarray(x).itemsize == 4 else 11))
    return op(x, *args, **kwargs)


def of_small_arguments(op, x, /, *args, **kwargs):
    """Serve the oscillating Bessel functions, of which SciPy's lose digits in proportion to the argument."""
    refuse_if(magnitude(x) > 2**16)
    return op(x, *args, **kwargs)


def of_normal_numbers(op, x, /, *args, **kwargs):
    """Serve the functions with a pole at 0, of which SciPy's overflow for subnormal numbers."""
    if kind_of(x) == "f":
        refuse_if(ops.fmin.reduce(ops.absolute(x), None, initial=1) < 4 * np.finfo(np.asarray(x).dtype).tiny)
    return op(x, *args, **kwargs)


def without_nan(op, x1, x2, /, *args, **kwargs):
    """Serve an op for which NumPy reports a NaN operand as an invalid value."""
    refuse_if(ops.any(ops.isnan(x1)) or ops.any(ops.isnan(x2)))
    return op(x1, x2, *args, **kwargs)


def in_c_order(op, *args, **kwargs):
    """Serve an op whose result has NumPy's order in memory only if the operands' axes are in C order."""
    for value in (*args, *kwargs.values()):
        if type(value) is np.ndarray and not value.flags.c_contiguous:
            steps = [abs(step) for length, step in zip(value.shape, value.strides) if length > 1]
            refuse_if(steps != sorted(steps, reverse=True))
    return op(*args, **kwargs)


def nonzero(op, a):
    """Return the columns of one matrix, as NumPy does."""
    return op(a) if a.ndim == 1 else tuple(registry.lookup("aten.nonzero")(a).T)


def where(op, condition, /, *choices):
    return op(condition, *choices) if choices else nonzero(op, condition)


def of_moderate_values(op, *args, **kwargs):
    """Serve an op that differs where its first operand has an infinity, or a number whose square overflows."""
    array = np.asarray(args[0])
    refuse_if(array.dtype.kind in "fc" and not magnitude(array) < float(np.finfo(array.dtype).max) ** 0.5)
    return op(*args, **kwargs)


def quantile(op, *args, **kwargs):
    bound = op._bind(*args, **kwargs)
    if kind_of(bound["a"]) == "b":
        raise HandOver(QUICKER)
    refuse_if(bound["overwrite_input"] or bound.get("weights") is not None or bound["out"] is not None)
    if "skips_nan" in op._spec.tags and np.ndim(bound.get("q")):  # NumPy's result then has the quantiles innermost
        refuse_if(bound["axis"] is not None)
    return of_moderate_values(op, *args, **kwargs)


def integer_product(op, a, *args, **kwargs):
    """Leave products of floats: whether they leave the range on the way depends on the order of the factors."""
    refuse_if(kind_of(a) in "fc")
    result = op(a, *args, **kwargs)
    refuse_if(kind_of(result) in "fc")
    return result


cdef object with_sums_in_range(op, int degree, tuple args, dict kwargs):
    """Return a result that is the `degree`-th root of a mean or a sum, unless NumPy's narrower sum leaves the range."""
    array = np.asarray(args[0])
    refuse_if(array.dtype == np.float16 or kwargs.get("out") is not None and kind_of(kwargs["out"]) not in "fc")
    result = op(*args, **kwargs)
    found = np.asarray(result)
    if found.size and found.dtype.char in "efF":
        limits = np.finfo(found.dtype)
        refuse_if(magnitude(found) ** degree * (array.size / found.size) > float(limits.max) / 2)
        least = float(limits.tiny / limits.eps) ** (1. / degree)
        refuse_if(degree > 1 and ops.any(ops.logical_and(ops.less(found, least), ops.not_equal(found, 0))))
    return result


def mean(op, *args, **kwargs):
    return with_sums_in_range(op, 1, args, kwargs)


def root_of_squares(op, *args, **kwargs):
    return with_sums_in_range(op, 2, args, kwargs)


def norm(op, *args, **kwargs):
    """Leave the norms of other powers, which the engine scales, and NumPy does not."""
    refuse_if(op._bind(*args, **kwargs)["ord"] not in (None, "fro", 1, 2, np.inf, -np.inf))
    return with_sums_in_range(op, 2, args, kwargs)


def log_sum(op, a, axis=None, b=None, keepdims=False, return_sign=False):
    refuse_if(not np.asarray(a).size or (b is not None and not magnitude(b) < 1e18))
    return op(a, axis, b, keepdims, return_sign)


def reduce(op, array, /, *args, **kwargs):
    """Leave the folds whose op has a rule of its own, and `arctan2`, which NumPy 2.4 folds wrongly with AVX-512."""
    spec = op.__self__._spec
    is_inexact = kind_of(array) in "fc" or kwargs.get("dtype") is not None or len(args) > 1
    refuse_if("as_numpy" in spec.functions or ("as_numpy_complex" in spec.functions and kind_of(array) == "c"))
    refuse_if(spec.name == "arctan2" or (spec.name == "multiply" and is_inexact and op.__name__ != "accumulate"))
    return in_c_order(op, array, *args, **kwargs) if op.__name__ == "reduceat" else op(array, *args, **kwargs)


def outer(op, a, b, /, **kwargs):
    functions, has_complex = op.__self__._spec.functions, "c" in (kind_of(a), kind_of(b))
    refuse_if("as_numpy" in functions or ("as_numpy_complex" in functions and has_complex))
    return op(a, b, **kwargs)


def at(op, a, indices, /, *b):
    functions, has_complex = op.__self__._spec.functions, "c" in map(kind_of, (a, *b))
    refuse_if("as_numpy" in functions or ("as_numpy_complex" in functions and has_complex))
    refuse_if(np.result_type(a, *map(np.asarray, b)).kind != a.dtype.kind)  # for the words of the cast's warnings
    if op.__self__._spec.name in INDEXED and a.ndim == 1 and np.asarray(*b).dtype == a.dtype:
        raise HandOver(QUICKER)
    return op(a, indices, *b)


def argsort(op, a, axis=-1, kind=None, order=None, *, stable=None):
    """Leave an unstable sort that has ties, whose order is NumPy's own. Only float64 is likely to have none."""
    if kind in ("stable", "mergesort") or stable:
        return op(a, axis, kind, order, stable=stable)
    refuse_if(np.asarray(a).dtype != np.float64)
    rows = a.reshape(-1) if axis is None else np.moveaxis(a, axis, -1)
    first = rows[(0,) * (rows.ndim - 1)]
    refuse_if(has_ties(ops.sort(first[::len(first) // 2048 + 1])))
    result = op(a, axis, kind, order, stable=stable)
    refuse_if(has_ties(ops.take_along_axis(rows, result if axis is None else np.moveaxis(result, axis, -1), -1)))
    return result


cdef bint has_ties(rows) except -1:
    """Return whether sorted rows have equal neighbours or NaN."""
    return not ops.all(ops.less(rows[..., :rows.shape[rows.ndim - 1] - 1], rows[..., 1:]))


def search(op, first, second, *args, **kwargs):
    """Leave a comparison of int64 with uint64, which NumPy makes in float64."""
    refuse_if({kind_of(first), kind_of(second)} == {"i", "u"})
    return op(first, second, *args, **kwargs)


def histogram(op, a, bins=10, range=None, density=None, weights=None):
    refuse_if(weights is not None and np.asarray(weights).dtype != np.float64)
    refuse_if(np.ndim(bins) and {kind_of(a), kind_of(bins)} == {"i", "u"})
    counts, edges = op(a, bins, range, density, weights)
    return counts, bins if type(bins) is np.ndarray and bins.ndim else edges


cdef bint has_negative_zero(value) except -1:
    array = np.asarray(value)
    if array.dtype.kind != "f":
        return False
    return ops.any(ops.equal(array.view(f"u{array.itemsize}"), 1 << (8 * <object>array.itemsize - 1)))


cdef bint has_nan(value) except -1:
    return kind_of(value) == "f" and ops.any(ops.isnan(value))


def sort(op, a, axis=-1, kind=None, order=None, *, stable=None, **kwargs):
    """Leave an unstable sort of zeros with signs, whose order is NumPy's own and decides which one `unique` keeps."""
    refuse_if(not (kind in ("stable", "mergesort") or stable) and has_negative_zero(a))
    return op(a, axis, kind, order, stable=stable, **kwargs)


def unique(op, ar, return_index=False, return_inverse=False, return_counts=False, axis=None, **options):
    """Leave what NumPy's hash table or unstable sort decides: the order, the sign of a zero, and the ranks of NaNs."""
    refuse_if(not (options.get("sorted", True) or return_index or return_inverse or return_counts))
    refuse_if(not return_index and has_negative_zero(ar))
    refuse_if((axis is not None or (return_inverse and not options.get("equal_nan", True))) and has_nan(ar))
    return op(ar, return_index, return_inverse, return_counts, axis, **options)


def unique_form(op, x):
    refuse_if(has_negative_zero(x) or (op.__name__ == "unique_inverse" and has_nan(x)))
    return op(x)


def set_operation(op, ar1, ar2, *args, **kwargs):
    """Leave zeros of which NumPy's unstable sort picks the sign, and a `setdiff1d` that `isin` would leave."""
    refuse_if(op.__name__ == "setdiff1d" and op._bind(ar1, ar2, *args, **kwargs)["assume_unique"])
    refuse_if(has_negative_zero(ar1) or has_negative_zero(ar2))
    return op(ar1, ar2, *args, **kwargs)


def isin(op, element, test_elements, assume_unique=False, *args, **kwargs):
    """Leave `assume_unique`: if an element repeats after all, NumPy's result depends on its method."""
    refuse_if(assume_unique)
    return op(element, test_elements, assume_unique, *args, **kwargs)


def dot(op, a, b, out=None):
    """Leave an `out` that NumPy might refuse: it wants the exact dtype and C order. Leave a deprecated call."""
    refuse_if(compat.WARNS_OF_STACKED_DOT and np.asarray(b).ndim > 2 and np.asarray(a).ndim >= 2)
    refuse_if(out is not None and not (out.flags.carray and out.dtype == np.result_type(np.asarray(a), np.asarray(b))))
    return op(a, b, out)


def with_finite_results(op, *args, **kwargs):
    """Serve sums of complex products, for which it depends on the formula whether a part is infinite or NaN."""
    refuse_if(op._bind(*args, **kwargs).get("out") is not None)
    results = op(*args, **kwargs)
    for result in results if type(results) is tuple else (results,):
        refuse_if(not ops.all(ops.isfinite(result)))
    return results


def complex_mean(op, *args, **kwargs):
    """Leave a sum that is not finite, which NumPy divides as a complex number, so that both parts are spoilt."""
    results = mean(op, *args, **kwargs)
    refuse_if(not ops.all(ops.isfinite(results)))
    return results


def einsum(op, *operands, **options):
    """Leave the views and diagonals of one array, which read little of it, and float16, which NumPy rounds early."""
    if len(operands) < 4 and not (type(operands[0]) is str and (len(operands) == 3 or sums_all_of(operands[0]))):
        raise HandOver(QUICKER)
    dtypes = [each.dtype for each in operands if type(each) is np.ndarray]
    refuse_if(np.result_type(*dtypes if options.get("dtype") is None else [options["dtype"]]) == np.float16)
    return op(*operands, **options)


cdef bint sums_all_of(str subscripts) except -1:
    """Return whether the subscripts of one array name no diagonal, and leave an axis out of the result."""
    given, arrow, kept = subscripts.replace("...", ".").replace(" ", "").partition("->")
    return bool(arrow) and len(kept) < len(given) == len(set(given))


def trace(op, a, /, *args, **kwargs):
    """Leave the trace of one matrix, whose size overstates the work."""
    if a.ndim == 2:
        raise HandOver(QUICKER)
    return op(a, *args, **kwargs)


def matrix_power(op, a, n):
    refuse_if(n == 1)
    return op(a, n)


def of_finite_matrices(op, a, *args, **kwargs):
    refuse_if(not np.asarray(a).size or not ops.all(ops.isfinite(a)))
    return of_moderate_values(op, a, *args, **kwargs)


def eigh(op, a, UPLO="L"):
    """Leave stacks of small real matrices, for which Jacobi's method gives other signs than LAPACK."""
    refuse_if(a.ndim > 2 and a.dtype.kind != "c" and a.shape[a.ndim - 1] <= 24)
    return of_finite_matrices(op, a, UPLO)
