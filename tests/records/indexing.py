"""The ops that gather elements by indices or by a mask."""

import numpy as np

from tests.records.record import Drawn, given
from tests.records.sorting import LARGE, PICKS, A, AxisError, X, records

_PICKS = Drawn(lambda rng, _: rng.integers(0, 6, (4, 2)))
_MASK = Drawn(lambda rng, _: rng.random((4, 6)) < 0.5)
_MANY = Drawn(lambda rng, _: rng.integers(0, 300, (300, 400)))


def _mostly_zero(*shape):
    return Drawn(lambda rng, dtype: (rng.random(shape) < 0.4).astype(dtype))


RECORDS = records(
    {
        "take take_along_axis take_along_dim": given(A, _PICKS, 1),
        "aten.take": given(A, _PICKS),
        "gather": given(A, 1, _PICKS),
        "index_select": given(A, 1, PICKS[0]),
        "nonzero flatnonzero argwhere aten.nonzero": given(_mostly_zero(4, 6)),
        "masked_select": given(A, _MASK),
    },
    {
        "take": given(LARGE, _MANY),
        "take_along_axis": given(LARGE, _MANY, 0),
        "nonzero flatnonzero argwhere": given(_mostly_zero(700, 900)),
    },
    [
        ("take", AxisError, (X, 1), {"axis": -3}),
        ("take", IndexError, (X[:0], [0], 0), {"mode": "wrap"}),
        ("take_along_axis", IndexError, (X, X), {}),
        ("take_along_axis", IndexError, (X, PICKS[:3]), {}),
        ("gather", ValueError, (X[:2], 1, PICKS), {}),
        ("gather", IndexError, (X, 1, -1 - PICKS), {}, True),
        ("index_select", ValueError, (X, 0, PICKS), {}),
        ("masked_select", TypeError, (X, X), {}),
        ("masked_select", ValueError, (X, X.T > 0), {}),
        ("nonzero", ValueError, (np.array(1),), {}),
    ],
    {
        "take aten.take": {"reference": np.take, "casts_unsafely": True},
        "take_along_dim": {"reference": np.take_along_axis},
        "gather": {"reference": lambda x, dim, index: np.take_along_axis(x, index, dim)},
        "index_select": {"reference": lambda x, dim, index: np.take(x, index, dim), "casts_unsafely": True},
        "aten.nonzero": {"reference": np.argwhere},
        "masked_select": {"reference": lambda x, mask: x[mask]},
    },
)
