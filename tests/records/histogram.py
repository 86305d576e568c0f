"""The ops that count elements by value."""

import numpy as np

from tests.records.record import Drawn, given, of
from tests.records.sorting import LARGE, ROW, A, X, records
from tests.samples import INTEGERS, WIDE_FLOATS

RECORDS = records(
    {"histogram": given(A, ROW), "histc": given(A, 5), "bincount": given(of(7))},
    {"histogram histc": given(LARGE, 50), "bincount": given(Drawn(lambda rng, _: rng.integers(0, 99, 300_000)))},
    [
        ("bincount", ValueError, ([1, -1],), {}, True),
        ("bincount", ValueError, ([2**63 - 1],), {}, True),
        ("bincount", ValueError, ([1], [1, 2]), {}),
        ("histogram", ValueError, (X, 0), {}),
        ("histc", ValueError, (X, 3, 2, 1), {}),
        ("histc", ValueError, (np.array([np.inf, 0]),), {}, True),
    ],
    {
        "bincount": {"dtypes": INTEGERS[:-1]},
        "histc": {"dtypes": WIDE_FLOATS, "reference": lambda x, bins: np.histogram(x, bins)[0].astype(x.dtype)},
    },
)
