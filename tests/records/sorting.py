"""Sorting, selection, quantiles and searches. The values of a sample are distinct, so that indices are unique."""

import math

import numpy as np

from tests.records.record import Agreement, Drawn, Invalid, Record, by_name, each_within, given
from tests.samples import INTEGERS, WIDE_FLOATS

AxisError = np.exceptions.AxisError
DTYPES = (*INTEGERS, np.dtype("f2"), *WIDE_FLOATS)
AGREEMENT = Agreement(torch=each_within(1e-14))


def distinct(*shape):
    """Stand for an array in Fortran order with no two values alike."""

    def make(rng, dtype):
        values = rng.permutation(math.prod(shape)) + rng.uniform(0, 0.5, math.prod(shape))
        return np.asfortranarray((values - 9 * (dtype.kind == "f")).reshape(shape).astype(dtype))

    return Drawn(make)


A, LARGE = distinct(4, 6), distinct(300, 400)
ROW = Drawn(lambda rng, dtype: np.sort(rng.permutation(20)[:6]).astype(dtype))
# For the invalid calls.
X = np.asfortranarray(np.random.default_rng(0).normal(size=(4, 6)))
X_ROW, PICKS = np.sort(X[0]), np.argsort(X)[:, :2]


def records(samples, large, invalid, fields=None):
    """Return a record for each name in the table of samples. The other tables add to some of them."""
    large, fields = by_name(large), by_name(fields or {})
    refused = {name: [] for name in by_name(samples)}
    for names, *call in invalid:
        for name in names.split():
            refused[name].append(Invalid(*call))
    common = {"dtypes": DTYPES, "agreement": AGREEMENT}
    return [
        Record(name, sample=sample, large=large.get(name), invalid=refused[name], **common | fields.get(name, {}))
        for name, sample in by_name(samples).items()
    ]


def _sorted_parts(results):
    """Sort what lies on each side of the element that was selected, since its order is arbitrary."""
    return tuple(np.sort(part) for part in np.split(results[0], [2, 3], -1))


def _sort(x):
    return np.sort(x), np.argsort(x)


RECORDS = records(
    {
        "sort argsort aten.sort msort mode": given(A),
        "partition argpartition topk kthvalue": given(A, 2),
        "median nanmedian aten.median aten.nanmedian": given(A, 1),
        "quantile nanquantile aten.quantile aten.nanquantile": given(A, np.array([0.2, 0.5]), 0),
        "percentile nanpercentile": given(A, 30, 1),
        "searchsorted aten.searchsorted": given(ROW, A),
        "bucketize digitize": given(A, ROW),
    },
    {
        "sort argsort mode median": given(LARGE),
        "partition argpartition topk kthvalue": given(LARGE, 2),
        "quantile": given(LARGE, 0.3, 1),
        "searchsorted": given(ROW, LARGE),
    },
    [
        ("sort argsort median nanmedian mode", AxisError, (X,), {"axis": 2}),
        ("partition topk kthvalue quantile", AxisError, (X, 1), {"axis": -3}),
        ("partition argpartition topk kthvalue quantile", ValueError, (X, 7), {}),
        ("sort", AxisError, (np.array(1.0),), {}),
        ("sort", ValueError, (X,), {"kind": "bubble"}),
        ("argsort", ValueError, (X,), {"kind": "stable", "stable": True}),
        ("partition", TypeError, (X, 1.0), {}),
        ("topk", TypeError, (X, 1), {"dim": 0, "axis": 0}),
        ("topk", TypeError, (X * 1j, 1), {}),
        ("mode", ValueError, (X[:, :0],), {}),
        ("median", ValueError, (X, (0, 0)), {}),
        ("percentile", ValueError, (X, np.nan), {}),
        ("quantile", IndexError, (X[:0], 0.5), {}),
        ("quantile", ValueError, (X, 0.5), {"method": "median"}),
        ("quantile", ValueError, (X, 0.5), {"weights": X}),
        ("quantile", TypeError, (X, 0.5), {"weights": X_ROW, "method": "inverted_cdf"}),
        ("aten.quantile", ValueError, (X, 0.5), {"interpolation": "hazen"}),
        ("searchsorted", ValueError, (X, 1), {}),
        ("searchsorted", ValueError, (X_ROW, 1, "middle"), {}),
        ("searchsorted", ValueError, (X_ROW, 1), {"sorter": [0]}),
        ("searchsorted", TypeError, (X_ROW, 1), {"sorter": X_ROW}),
        ("aten.searchsorted", ValueError, (X, X.T), {}),
        ("digitize", ValueError, (X, [1, 3, 2]), {}, True),
    ],
    {
        "partition argpartition": {"canonical": _sorted_parts},
        "median nanmedian": {"casts_unsafely": True},
        "quantile nanquantile percentile nanpercentile": {"dtypes": (INTEGERS[-2], DTYPES[-1]), "casts_unsafely": True},
        "aten.sort": {"reference": _sort},
        "msort": {"reference": lambda x: np.sort(x, 0)},
        "topk": {"reference": lambda x, k: tuple(each[:, : -k - 1 : -1] for each in _sort(x))},
        "kthvalue": {"reference": lambda x, k: tuple(each[:, k - 1] for each in _sort(x))},
        "aten.median aten.nanmedian": {"reference": lambda x, dim: tuple(each[:, 2] for each in _sort(x))},
        "aten.quantile aten.nanquantile": {"dtypes": DTYPES[-1:], "casts_unsafely": True},
        "aten.searchsorted": {"reference": np.searchsorted},
        "bucketize": {"reference": lambda x, boundaries: np.searchsorted(boundaries, x)},
    },
)
