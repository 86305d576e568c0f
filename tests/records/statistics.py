"""Statistics and contractions. tests/ops/statistics and test_contractions.py compare them with NumPy's at random."""

import numpy as np

from tests.matrices import assert_like
from tests.records.record import Agreement, Drawn, Record, by_name, each_of, given, of, within
from tests.samples import COMPLEX, WIDE_FLOATS


def _assert_in_any_byte_order(got, want):
    """Allow for another order of summation. As in NumPy, views and gradients keep their operand's byte order."""
    assert_like(tuple(x.astype(x.dtype.newbyteorder("=")) for x in got), want, 20)


AGREEMENT = Agreement(assert_like, _assert_in_any_byte_order, within(20))
_WEIGHTS = Drawn(lambda rng, dtype: rng.uniform(1, 2, 6).astype(np.finfo(dtype).dtype))
_COORDINATES = Drawn(lambda rng, dtype: np.cumsum(rng.uniform(1, 2, 6)).astype(np.finfo(dtype).dtype))
_MATRIX = np.ones((2, 3))

_SAMPLES = {
    "einsum": each_of(given("bij,bjk,k->bi", of(2, 3, 4), of(2, 4, 5), of(5)), given("iij->ji", of(3, 3, 2))),
    "vecdot linalg.vecdot": given(of(5, 1, 4), of(3, 4)),
    "matvec": given(of(2, 5, 4), of(4)),
    "vecmat": given(of(2, 5), of(5, 4)),
    "trace linalg.trace": given(of(3, 4, 5), offset=1),
    "average": each_of(given(of(4, 6), 1, _WEIGHTS, True), given(of(4, 6), 0)),
    "cov": each_of(given(of(3, 6), of(6)), given(of(6, 3), rowvar=False, aweights=_WEIGHTS)),
    "corrcoef": given(of(3, 6), of(6)),
    "gradient": each_of(given(of(4, 6)), given(of(4, 6), 0.5, _COORDINATES, edge_order=2)),
    "trapezoid": each_of(given(of(4, 6), _COORDINATES), given(of(4, 6), dx=0.5, axis=0)),
    "convolve correlate": each_of(given(of(200), of(5)), given(of(4), of(9), "same")),
    "polyval": given(of(4), of(3, 5)),
}
_LARGE = {
    "vecdot": given(of(50_000, 3), of(50_000, 3)),
    "corrcoef": given(of(4, 50_000)),
    "convolve": given(of(50_000), of(40)),
    "polyval": given(of(5), of(100_000)),
}
_INVALID = {
    "einsum": [(ValueError, ("ij,ji", _MATRIX, _MATRIX), {}), (TypeError, ("ij->", _MATRIX), {"dtype": "f4"})],
    "vecdot matvec": [(ValueError, (_MATRIX, np.ones(2)), {})],
    "trace": [(ValueError, (np.ones(3),), {}), (ValueError, (_MATRIX, 0, 1, -1), {})],
    "average": [(TypeError, (_MATRIX, None, np.ones(3)), {}), (ZeroDivisionError, (_MATRIX, 0, np.zeros(2)), {}, True)],
    "cov corrcoef": [(ValueError, (_MATRIX[None],), {}), (ValueError, (_MATRIX, np.ones(2)), {})],
    "gradient": [(TypeError, (_MATRIX, 1, 2, 3), {}), (ValueError, (_MATRIX,), {"edge_order": 2})],
    "trapezoid": [(ValueError, (_MATRIX, np.ones(4)), {})],
    "convolve correlate": [(ValueError, (_MATRIX, np.ones(2)), {}), (ValueError, (np.ones(2), np.ones(2), "all"), {})],
}

RECORDS = [
    Record(name, WIDE_FLOATS + COMPLEX, sample=sample, large=_LARGE.get(name), agreement=AGREEMENT,
           invalid=by_name(_INVALID).get(name, ()), casts_unsafely="trace" in name)
    for name, sample in by_name(_SAMPLES).items()
]  # fmt: skip
