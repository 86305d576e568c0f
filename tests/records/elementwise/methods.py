"""The methods of elementwise ops that are no reductions: `outer` and `at`."""

import numpy as np

from tests.records.record import Drawn, Invalid, Record, each_of, given, of
from tests.samples import INTEGERS, WIDE_FLOATS

_REAL = INTEGERS + WIDE_FLOATS
_ROWS, _COLUMNS = (Drawn(lambda rng, _, n=n: rng.integers(-n, n, 9)) for n in (5, 4))
_ONES = np.ones(3)
_BAD_PLACES = [
    Invalid(IndexError, (_ONES, np.array([0, 3]), 1), {}, by_values=True),
    (ValueError, (_ONES, np.array([0, 1]), _ONES), {}),
]
_SCATTERS = each_of(given(of(5), _ROWS, of(9)), given(of(5), _ROWS, 2), given(of(5, 4), _ROWS, of(9, 4)))

RECORDS = [
    *(Record(f"{name}.outer", _REAL, sample=given(of(3, 2), of(5))) for name in ("multiply", "subtract", "less")),
    *(Record(f"{name}.at", _REAL, sample=_SCATTERS, invalid=_BAD_PLACES) for name in ("add", "subtract", "maximum")),
    Record("multiply.at", _REAL, sample=given(of(5, 4), (_ROWS, _COLUMNS), of(9))),
    Record("negative.at", _REAL, sample=given(of(5), _ROWS), invalid=[(ValueError, (_ONES, [0], 1), {})]),
]
