import numpy as np

from tests.records.record import Record, through_float32
from tests.samples import ALL, BOOL, COMPLEX, FLOATS, INEXACT, INTEGERS, NUMBERS, REDUCED, WIDE_FLOATS

_BOOLS, _FLOATS = np.ones(3, bool), np.ones(3)
_WRAPS = {"pytorch_agrees": "a multiple that overflows keeps its sign, as in NumPy"}
_ROUNDED = {"complex_ulps": 4, "complex_edges": False, "zero_signs": True}


def _scaled(function):
    return through_float32(lambda a, b, alpha=1: function(a, b if alpha == 1 else b * alpha))


def _moderate(*arrays):
    return [np.where(np.abs(x) < 1000, x, x.dtype.type(3)) if x.dtype not in INTEGERS else x for x in arrays]


def _lerp(start, end, weight):
    return np.where(weight < 0.5, start + weight * (end - start), end + (weight - 1) * (end - start))


def _integer_reciprocal(x):
    return np.reciprocal(x) if x.dtype not in INTEGERS else np.where((x == 1) | (x == -1), x, 0).astype(x.dtype)


def _truncated(a, b):
    return (a - np.fmod(a, b)) // b if a.dtype in INTEGERS else np.trunc(a / b)


def _divide(a, b, rounding_mode=None):
    return {None: np.divide, "floor": np.floor_divide, "trunc": _truncated}[rounding_mode](a, b)


def _modes(*modes):
    return [{"rounding_mode": mode} for mode in modes]


RECORDS = [
    Record("add", BOOL + COMPLEX, invalid=[(ValueError, (_FLOATS, np.ones(4)), {})]),
    Record("add", NUMBERS, _scaled(np.add), options=[{}, {"alpha": 1}, {"alpha": 3}]),
    Record("subtract", COMPLEX, invalid=[(TypeError, (_BOOLS, _BOOLS), {})]),
    Record("subtract", NUMBERS, _scaled(np.subtract), options=[{}, {"alpha": 3}]),
    Record("multiply", ALL, **_ROUNDED),
    Record("divide", INEXACT, **_ROUNDED, invalid=[(ValueError, (_FLOATS, _FLOATS), {"rounding_mode": "up"})]),
    Record("divide", NUMBERS, through_float32(_divide), options=_modes(None, "floor", "trunc"), reference_flags=False),
    Record("negative", NUMBERS + COMPLEX, invalid=[(TypeError, (_BOOLS,), {})]),
    Record("positive", NUMBERS + COMPLEX),
    Record("conjugate", NUMBERS + COMPLEX),
    Record("absolute", ALL, complex_ulps=1.5),
    Record("fabs", FLOATS),
    Record("sign", NUMBERS + COMPLEX, complex_ulps=2.5, complex_edges=False, zero_signs=False),
    Record("square", NUMBERS + COMPLEX, **_ROUNDED),
    Record("reciprocal", INEXACT, **_ROUNDED),
    Record("reciprocal", INTEGERS, _integer_reciprocal, reference_flags=False),
    Record("aten.reciprocal", INEXACT, np.reciprocal, **_ROUNDED),
    Record("sqrt", INEXACT, complex_ulps=2.5),
    Record("rsqrt", INEXACT, lambda x: 1 / np.sqrt(x), ulps=1.5, complex_ulps=5, complex_edges=False),
    Record(
        "addcmul", NUMBERS, through_float32(lambda x, a, b, value=1: x + value * (a * b)), options=[{}, {"value": 3}]
    ),
    Record(
        "addcdiv", FLOATS, through_float32(lambda x, a, b, value=1: x + value * (a / b)), options=[{}, {"value": 3}]
    ),
    Record("lerp", FLOATS, through_float32(_lerp), domain=_moderate, reference_flags=False),
    Record("deg2rad", FLOATS, ulps=1.5),
    Record("rad2deg", FLOATS, ulps=1.5),
    Record("radians", (REDUCED[1], *WIDE_FLOATS), ulps=1.5),
    Record("degrees", (REDUCED[1], *WIDE_FLOATS), ulps=1.5),
    Record("floor_divide", NUMBERS, through_float32(np.floor_divide)),
    Record("remainder", NUMBERS, through_float32(np.remainder)),
    Record("fmod", NUMBERS),
    Record("divmod", (*INTEGERS, REDUCED[1], *WIDE_FLOATS)),
    Record("gcd", INTEGERS, invalid=[(TypeError, (_FLOATS, _FLOATS), {}), (TypeError, (_BOOLS, _BOOLS), {})]),
    Record("lcm", INTEGERS, invalid=[(TypeError, (_FLOATS, 2), {})], known=_WRAPS),
]
