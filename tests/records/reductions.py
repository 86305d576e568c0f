"""Reductions and scans. Their elements are small whole numbers, so that sums and products are exact."""

import numpy as np
import scipy.special

from tests.records.record import Agreement, Drawn, Invalid, Record, given, of, within
from tests.samples import BOOL, COMPLEX, INTEGERS, WIDE_FLOATS

AxisError = np.exceptions.AxisError
_NUMBERS = INTEGERS + WIDE_FLOATS
_REAL = BOOL + _NUMBERS
_X = np.ones((2, 3))
_BAD_AXIS = [(AxisError, (_X, 2), {}), (TypeError, (_X, 0.5), {})]
_EMPTY = [*_BAD_AXIS, (ValueError, (_X[:0], 0), {})]
_BAD_AXES = [*_BAD_AXIS, (ValueError, (_X, (0, -2)), {})]
_BAD_STARTS = [Invalid(IndexError, (_X, np.array([2])), {}, by_values=True), (AxisError, (_X, [0], 2), {})]
_FOLDED = ("add", "multiply", "maximum", "subtract", "logical_and")
_KEYWORDS = [
    {"axis": None},
    {"axis": (0, 2), "keepdims": True},
    {"initial": 1},
    {"initial": 0, "where": np.arange(2) > 0},
]
_BAD_MASKS = [(ValueError, (_X,), {"where": np.ones(2, bool)}), (TypeError, (_X,), {"where": _X})]


_WHOLE = Drawn(lambda rng, dtype: rng.integers(1, 3, (4, 8, 2)).astype(dtype))
_ROUNDED = Agreement(layouts=within(4), out=within(4), torch=within(20))


def _record(name, dtypes, reference=None, ulps=0, args=(), **fields):
    """Return the record of an op whose arguments are an array and `args`."""
    samples = {"sample": given(_WHOLE, *args), "large": given(of(20, 900, 6), *args)}
    return Record(name, dtypes, reference, ulps, agreement=_ROUNDED if ulps else Agreement(), **samples, **fields)


def _along(name, dtypes, invalid=(), axis=1, reference=None, **more):
    return _record(name, dtypes, reference, args=(axis,), invalid=invalid, casts_unsafely=True, **more)


def _with_indices(values, indices):
    return lambda x, dim: (values(x, dim), indices(x, dim))


def _running(op):
    def reference(x, dim):
        values = op.accumulate(x, dim)
        return values, np.maximum.accumulate(np.where(values == x, np.indices(x.shape)[dim], 0), dim)

    return reference


def _renorm(x, p, dim, limit):
    norms = np.linalg.vector_norm(x, ord=p, axis=(0, 2), keepdims=True)
    return x * np.where(norms > limit, limit / (norms + 1e-7), 1)


def _norm(x, p, dim):
    return np.linalg.vector_norm(x, ord=p, axis=dim)


RECORDS = [
    *(_along(name, _REAL + COMPLEX, _BAD_AXES + _BAD_MASKS) for name in ("sum", "nansum", "prod", "nanprod")),
    *(_along(name, _REAL + COMPLEX, _BAD_AXES + _BAD_MASKS) for name in ("mean", "nanmean", "any", "all")),
    *(_along(name, _REAL + COMPLEX, _EMPTY) for name in ("min", "max", "nanmin", "nanmax")),
    *(_along(name, _REAL, _EMPTY) for name in ("argmin", "argmax", "nanargmin", "nanargmax")),
    *(_along(name, WIDE_FLOATS + COMPLEX, _BAD_AXES, ulps=2) for name in ("var", "std", "nanvar", "nanstd")),
    *(_along(name, _REAL + COMPLEX, _BAD_AXIS) for name in ("cumsum", "cumprod", "nancumsum", "nancumprod")),
    *(
        _record(name, _REAL, options=[{"axis": 0}], invalid=[(ValueError, (_X,), {})],
               casts_unsafely=True)
        for name in ("cumulative_sum", "cumulative_prod")
    ),
    _along("count_nonzero", _REAL + COMPLEX, _BAD_AXES),
    _along("ptp", INTEGERS + WIDE_FLOATS, [*_EMPTY, (TypeError, (_X > 0,), {})]),
    _record("aminmax", _REAL, lambda x, dim: (x.min(dim), x.max(dim)), options=[{"dim": 1}]),
    _along("cummin", _REAL, _BAD_AXIS, reference=_running(np.minimum)),
    _along("cummax", _REAL, _BAD_AXIS, reference=_running(np.maximum)),
    _along("logcumsumexp", WIDE_FLOATS, _BAD_AXIS, reference=np.logaddexp.accumulate, ulps=2),
    _record("diff", _REAL, args=(2, 1), invalid=[(ValueError, (_X, -1), {}), (AxisError, (_X, 1, 2), {})]),
    _record("diff", _REAL, args=(0,)),
    _record("renorm", WIDE_FLOATS, _renorm, 2, args=(2, 1, 4.0), invalid=[(ValueError, (_X, 0, 0, 1), {})]),
    _record(
        "linalg.vector_norm", WIDE_FLOATS, np.linalg.vector_norm, 1, options=[{"axis": 1}],
        invalid=[(ValueError, (_X,), {"ord": "fro"})],
    ),
    *(
        _along(f"{prefix}{name}", WIDE_FLOATS, _BAD_AXIS, reference=getattr(scipy.special, name), ulps=3)
        for name in ("logsumexp", "softmax", "log_softmax")
        for prefix in ("", "special.")
    ),
    _record("aten._log_softmax", WIDE_FLOATS, lambda x, dim, _: scipy.special.log_softmax(x, dim), 3,
           args=(1, False)),
    *(
        _along(f"aten.{name}", _REAL, reference=getattr(np, name))
        for name in ("sum", "nansum", "prod", "mean", "amin", "amax", "argmin", "argmax", "all", "any", "cumsum",
                     "cumprod")
    ),
    _along("aten.var", WIDE_FLOATS, axis=(1,), reference=lambda x, dim: x.var(dim, ddof=1), ulps=2),
    _along("aten.std", WIDE_FLOATS, axis=(1,), reference=lambda x, dim: x.std(dim, ddof=1), ulps=2),
    _along("aten.min", _REAL, _EMPTY[::2], reference=_with_indices(np.min, np.argmin)),
    _along("aten.max", _REAL, _EMPTY[::2], reference=_with_indices(np.max, np.argmax)),
    _record("aten.diff", _REAL, np.diff, args=(2, 1)),
    _record("aten.diff", _REAL, np.diff, args=(0,)),
    _record("aten.norm", WIDE_FLOATS, _norm, 2, args=(3, 1)),
    _record("aten.linalg_vector_norm", WIDE_FLOATS, _norm, 2, args=(1, (0, 1))),
    _along("aten.frobenius_norm", WIDE_FLOATS, axis=(0, 1), reference=lambda x, dim: _norm(x, 2, dim), ulps=1),
    *(_along(f"{name}.reduce", _NUMBERS, _BAD_AXIS) for name in _FOLDED),
    *(_along(f"{name}.accumulate", _NUMBERS, _BAD_AXIS) for name in _FOLDED),
    *(_record(f"{name}.reduceat", _NUMBERS, args=(np.array([0, 5, 2, 7]), 1), invalid=_BAD_STARTS, casts_unsafely=True)
      for name in _FOLDED),
    *(
        Record(name, _NUMBERS, sample=given(_WHOLE), options=_KEYWORDS, casts_unsafely=True)
        for name in ("sum", "max", "add.reduce")
    ),
]  # fmt: skip
