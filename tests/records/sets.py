"""The set ops, `lexsort`, `interp` and the histograms of points. Values repeat, and zeros have one sign."""

import numpy as np

from tests.records.record import Agreement, Drawn, each_of, each_within, given
from tests.records.sorting import DTYPES, ROW, X_ROW, A, AxisError, X, records
from tests.samples import WIDE_FLOATS


def tied(*shape, values=9):
    """Stand for an array in which most values occur several times."""
    return Drawn(lambda rng, dtype: rng.integers(0, values, shape).astype(dtype))


TIED, FEW, LARGE = tied(4, 6), tied(7, values=14), tied(300, 400, values=5000)
LONG, POINTS = tied(120_000, values=5000), tied(30, 2, values=20)
WEIGHTS = Drawn(lambda rng, _: rng.random(120_000))
EDGES = Drawn(lambda rng, dtype: np.array([0, 2, 3, 9], dtype))
_ALL = {"return_index": True, "return_inverse": True, "return_counts": True}
_FORMS = "unique_all unique_counts unique_inverse unique_values"

RECORDS = records(
    {
        "unique": each_of(given(TIED), given(TIED, **_ALL), given(tied(9, 2, values=2), axis=0, **_ALL)),
        _FORMS: given(TIED),
        "isin union1d setdiff1d setxor1d": given(TIED, FEW),
        "intersect1d": each_of(given(TIED, FEW), given(TIED, FEW, return_indices=True)),
        "lexsort": each_of(given((TIED, TIED), 0), given(tied(3, 9, values=3))),
        "interp": given(A, ROW, ROW, -1),
        "histogram2d": each_of(given(FEW, FEW, 3), given(FEW, FEW, (EDGES, 2), [None, (0, 9)], weights=FEW)),
        "histogramdd": each_of(given(POINTS, (3, 4), density=True), given(POINTS, (EDGES, 2))),
    },
    {
        f"unique {_FORMS}": given(LARGE),
        "isin union1d intersect1d setdiff1d setxor1d": given(LARGE, tied(999, values=9999)),
        "lexsort": given((LONG, LONG)),
        "interp": given(LARGE, ROW, ROW),
        "histogram2d": given(LONG, LONG, weights=WEIGHTS),
    },
    [
        ("unique", AxisError, (X,), {"axis": 2}, True),
        ("lexsort", AxisError, (X,), {"axis": 1}),
        ("lexsort", TypeError, (X[:0],), {}),
        ("lexsort", ValueError, ((X, X.T),), {}),
        ("isin", ValueError, (X, X), {"kind": "hash"}),
        ("interp", ValueError, (X, X_ROW, X_ROW[1:]), {}),
        ("interp", ValueError, (X, X_ROW[:0], X_ROW[:0]), {}),
        ("histogram2d", ValueError, (X_ROW, X_ROW[1:]), {}),
        ("histogram2d", ValueError, (X_ROW, X_ROW, 0), {}),
        ("histogram2d", ValueError, (X_ROW, X_ROW, X_ROW[::-1]), {}, True),
        ("histogram2d", ValueError, (X_ROW, X_ROW + np.inf), {}, True),
        ("histogram2d", ValueError, (X_ROW, X_ROW), {"range": [(0, 1), (1, 0)]}),
        ("histogramdd", ValueError, (X, (2, 2)), {}),
        ("histogramdd", ValueError, (X, 10_000), {}),
        ("histogramdd", ValueError, (X,), {"weights": X_ROW}),
    ],
    {
        "unique_values": {"canonical": lambda results: (np.sort(results[0]),)},
        "interp": {"agreement": Agreement(reference=each_within(4e-16))},
        "histogram2d histogramdd": {
            "dtypes": (*DTYPES[:2], *WIDE_FLOATS),
            "agreement": Agreement(reference=each_within(1e-15)),
        },
    },
)
