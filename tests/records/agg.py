"""Windows and groups. tests/ops/agg compares them with the same definitions at random, and at larger sizes."""

import numpy as np

from tests.naive_agg import FUNCTIONS
from tests.records.record import Agreement, Drawn, Record, each_of, given, of

_DTYPES = [np.dtype(each) for each in ("i2", "i8", "f4", "f8")]
_MATRIX, _LABELS = np.ones((2, 3)), np.array([0, 2, 1])


def _assert_near(got, want):
    for ours, theirs in zip(got, want, strict=True):
        error = 32 * np.finfo(ours.dtype).eps if ours.dtype.kind == "f" else 0
        np.testing.assert_allclose(ours, theirs, rtol=error, atol=error, strict=True)


def _labels(groups, *shape):
    return Drawn(lambda rng, dtype: rng.integers(-1, groups, shape))


def _gaps(*shape):
    def make(rng, dtype):
        values = of(*shape).make(rng, dtype)
        return np.where(rng.random(shape) < 0.4, np.nan, values) if dtype.kind == "f" else values

    return Drawn(make)


_MOVE = {
    "sample": each_of(given(of(2, 23), 4), given(_gaps(7, 2, 9), 3, 1, 0)),
    "large": each_of(given(of(200_000), 21, 1), given(of(700, 300), 250, 1, 0)),
    "invalid": [
        *[(ValueError, (_MATRIX, *more), {}) for more in ([0], [4], [2, 3], [2, -1], [2, 1, 2], [2, 1, (0, 1)])],
        (TypeError, (_MATRIX, 1.5), {}),
        (TypeError, (_MATRIX + 0j, 2), {}),
    ],
}
_EXP = {
    "sample": each_of(
        given(of(2, 23), alpha=0.25),
        given(of(7, 9), alpha=Drawn(lambda rng, dtype: rng.random(7)), min_weight=0.6, axis=0),
    ),
    "large": given(of(200_000), alpha=0.001),
    "invalid": [(ValueError, (_MATRIX,), {"alpha": alpha}) for alpha in (-0.1, 1.5, np.nan, np.ones(2))],
}
_FILL = {
    "sample": each_of(given(_gaps(2, 23)), given(_gaps(7, 9), limit=1, axis=0)),
    "large": given(_gaps(200_000), limit=9),
    "invalid": [(ValueError, (_MATRIX,), {"limit": -1}), (ValueError, (np.ones(()),), {})],
}
_GROUP = {
    "sample": each_of(
        given(_gaps(20, 9), _labels(3, 20), num_labels=4, axis=0),
        given(of(5, 6), _labels(4, 5, 6)),
        given(of(4, 2, 5), _labels(2, 5, 4), num_labels=2, axis=(2, 0)),
    ),
    "large": each_of(given(of(200_000), _labels(50, 200_000)), given(of(3000, 70), _labels(5, 3000), axis=0)),
    "invalid": [
        (ValueError, (_MATRIX, _LABELS), {"num_labels": 3}),
        (ValueError, (_MATRIX, _LABELS), {"num_labels": -1, "axis": 1}),
        (ValueError, (_MATRIX, _LABELS), {"num_labels": 2, "axis": 1}, True),
        (TypeError, (_MATRIX, _MATRIX), {}),
    ],
}


def _record(name, reference):
    fields = _GROUP if "group" in name else _FILL if "fill" in name else _EXP if "exp" in name else _MOVE
    return Record(f"agg.{name}", _DTYPES, reference, agreement=Agreement(_assert_near), **fields)


RECORDS = [_record(*each) for each in FUNCTIONS.items()]
