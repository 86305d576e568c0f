"""The generic tests of reductions and scans. Their items are small whole numbers, so that results are exact."""

import numpy as np
import scipy.special

from tests.records.record import Record
from tests.samples import BOOL, COMPLEX, INTEGERS, WIDE_FLOATS

AxisError = np.exceptions.AxisError
_REAL = BOOL + INTEGERS + WIDE_FLOATS
_X = np.ones((2, 3))
_BAD_AXIS = [(AxisError, (_X, 2), {}), (TypeError, (_X, 0.5), {})]
_EMPTY = [*_BAD_AXIS, (ValueError, (_X[:0], 0), {})]
_BAD_AXES = [*_BAD_AXIS, (ValueError, (_X, (0, -2)), {})]
_BAD_MASKS = [(ValueError, (_X,), {"where": np.ones(2, bool)}), (TypeError, (_X,), {"where": _X})]


def _items(*more):
    return lambda rng, dtype: [rng.integers(1, 3, (4, 8, 2)).astype(dtype), *more]


def _along(name, dtypes, invalid=(), axis=1, reference=None, **more):
    return Record(name, dtypes, reference, sample=_items(axis), invalid=invalid, casts_unsafely=True, **more)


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
        Record(name, _REAL, sample=_items(), options=[{"axis": 0}], invalid=[(ValueError, (_X,), {})],
               casts_unsafely=True)
        for name in ("cumulative_sum", "cumulative_prod")
    ),
    _along("count_nonzero", _REAL + COMPLEX, _BAD_AXES),
    _along("ptp", INTEGERS + WIDE_FLOATS, [*_EMPTY, (TypeError, (_X > 0,), {})]),
    Record("aminmax", _REAL, lambda x, dim: (x.min(dim), x.max(dim)), sample=_items(), options=[{"dim": 1}]),
    _along("cummin", _REAL, _BAD_AXIS, reference=_running(np.minimum)),
    _along("cummax", _REAL, _BAD_AXIS, reference=_running(np.maximum)),
    _along("logcumsumexp", WIDE_FLOATS, _BAD_AXIS, reference=np.logaddexp.accumulate, ulps=2),
    Record("diff", _REAL, sample=_items(2, 1), invalid=[(ValueError, (_X, -1), {}), (AxisError, (_X, 1, 2), {})]),
    Record("renorm", WIDE_FLOATS, _renorm, 2, sample=_items(2, 1, 4.0), invalid=[(ValueError, (_X, 0, 0, 1), {})]),
    Record(
        "linalg.vector_norm", WIDE_FLOATS, np.linalg.vector_norm, 1, sample=_items(), options=[{"axis": 1}],
        invalid=[(ValueError, (_X,), {"ord": "fro"})],
    ),
    *(
        _along(f"{prefix}{name}", WIDE_FLOATS, _BAD_AXIS, reference=getattr(scipy.special, name), ulps=3)
        for name in ("logsumexp", "softmax", "log_softmax")
        for prefix in ("", "special.")
    ),
    Record("aten._log_softmax", WIDE_FLOATS, lambda x, dim, _: scipy.special.log_softmax(x, dim), 3,
           sample=_items(1, False)),
    *(
        _along(f"aten.{name}", _REAL, reference=getattr(np, name))
        for name in ("sum", "nansum", "prod", "mean", "amin", "amax", "argmin", "argmax", "all", "any", "cumsum",
                     "cumprod")
    ),
    _along("aten.var", WIDE_FLOATS, reference=lambda x, dim: x.var(dim, ddof=1), ulps=2),
    _along("aten.std", WIDE_FLOATS, reference=lambda x, dim: x.std(dim, ddof=1), ulps=2),
    _along("aten.min", _REAL, _EMPTY[::2], reference=_with_indices(np.min, np.argmin)),
    _along("aten.max", _REAL, _EMPTY[::2], reference=_with_indices(np.max, np.argmax)),
    Record("aten.diff", _REAL, np.diff, sample=_items(2, 1)),
    Record("aten.norm", WIDE_FLOATS, _norm, 2, sample=_items(3, 1)),
    Record("aten.linalg_vector_norm", WIDE_FLOATS, _norm, 2, sample=_items(1, (0, 1))),
    _along("aten.frobenius_norm", WIDE_FLOATS, axis=(0, 1), reference=lambda x, dim: _norm(x, 2, dim), ulps=1),
]  # fmt: skip
