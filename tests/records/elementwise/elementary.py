"""The tolerances are the promised bounds, to which tests/ops/elementwise/test_accuracy.py holds the functions."""

import numpy as np
import scipy.special

from tests.records.record import Invalid, Record
from tests.samples import COMPLEX, FLOATS, INEXACT, INTEGERS, WIDE_FLOATS

_CIRCULAR = ["sin", "cos", "tan", "arcsin", "arccos", "arctan"]
_UNARY = ["exp", "exp2", "log", "log2", "log10", *_CIRCULAR, *(f"{name}h" for name in _CIRCULAR)]
_BOUND = {"ulps": 2.5, "complex_ulps": 6}


def _natural_exponent(base, exponent):
    return base, exponent & np.iinfo(exponent.dtype).max


def _c99_power(base, exponent):
    """With one element, NumPy would take the exponent for a scalar, and 0.5 for sqrt."""
    return np.power(np.resize(base, base.size + 1), np.resize(exponent, base.size + 1))[:-1].reshape(base.shape)


def _small_exponent(base, exponent):
    """The error of exp(w log z) grows with |w log z|."""
    return base, exponent / np.maximum(1, np.abs(exponent * np.log(base)))


def _sigmoid(x):
    return 1 / (1 + np.exp(-x)) if x.dtype.kind == "c" else scipy.special.expit(x)


RECORDS = [
    *(Record(name, INEXACT, **_BOUND) for name in _UNARY),
    Record("expm1", INEXACT, **_BOUND, complex_edges=False),
    Record("log1p", INEXACT, **_BOUND, complex_edges=False),
    Record("cbrt", FLOATS, ulps=2.5),
    *(Record(name, FLOATS, ulps=2.5, reference_flags=False) for name in ["logaddexp", "logaddexp2"]),
    *(Record(name, FLOATS, ulps=2.5) for name in ["hypot", "arctan2"]),
    Record(
        "power",
        INTEGERS,
        domain=_natural_exponent,
        invalid=[Invalid(ValueError, (np.arange(3), np.array([1, 2, -1])), {}, by_values=True)],
    ),
    Record("power", FLOATS, _c99_power, ulps=2.5),
    Record("power", COMPLEX, complex_ulps=8, complex_edges=False, domain=_small_exponent),
    Record("float_power", WIDE_FLOATS[1:], _c99_power, ulps=1.5),
    Record("sigmoid", INEXACT, _sigmoid, ulps=4, complex_ulps=16, complex_edges=False, reference_flags=False),
]
