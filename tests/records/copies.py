"""The ops that copy, fill, compare or choose among whole arrays."""

import numpy as np

from tests.records.record import Drawn, Record, each_of, given
from tests.records.sorting import DTYPES, LARGE, PICKS, ROW, A, AxisError, X, distinct, records


def _mask(*shape):
    return Drawn(lambda rng, _: rng.random(shape) < 0.5)


def _integers(high, *shape):
    return Drawn(lambda rng, _: rng.integers(0, high, shape))


_DTYPE, _SCALAR = Drawn(lambda _, dtype: dtype), Drawn(lambda rng, dtype: np.array(rng.integers(1, 99), dtype))
_FIXED = Drawn(lambda _, dtype: np.arange(24).reshape(4, 6).astype(dtype))
_MASK, _LARGE_MASK = _mask(4, 6), _mask(300, 400)
_LIKE = np.zeros(1)  # it is what makes a meta call of an op without operands
_PADS = [given(A, ((1, 2), (9, 0)), mode) for mode in ("constant", "edge", "wrap", "reflect", "symmetric")]

RECORDS = records(
    {
        "allclose array_equal": each_of(given(A, A), given(_FIXED, _FIXED), given(_FIXED, _FIXED, equal_nan=True)),
        "select": each_of(
            given([_MASK, _MASK], [A, A], 7), given([_mask(6)], [A], ROW), given([np.array(True)], [_SCALAR])
        ),
        "compress": each_of(given(_mask(5), A, 1), given(_mask(20), A)),
        "extract": given(_MASK, A),
        "putmask": each_of(given(A, _MASK, A), given(A, _MASK, 3), given(A, _mask(24), ROW)),
        "put_along_axis": each_of(given(A, _integers(6, 4, 1), distinct(4, 1), 1), given(A, _integers(4, 2, 6), 5, 0)),
        "copy": each_of(given(A), given(A, "C"), given(_SCALAR)),
        "ascontiguousarray asfortranarray": each_of(given(A), given(_FIXED), given(A, "f8"), given(_SCALAR)),
        "roll": each_of(given(A, 5), given(A, (1, -2), (0, 1))),
        "tile": each_of(given(A, 2), given(ROW, (2, 3))),
        "repeat": each_of(given(A, 3), given(A, 2, 0)),
        "pad": each_of(*_PADS, given(A, 1, constant_values=(3, 4))),
        "full": each_of(given((3, 6), ROW, order="F"), given(4, 5, _DTYPE, like=_LIKE)),
        "ones": given((3, 4), _DTYPE, like=_LIKE),
        "full_like": each_of(given(A, 7), given(A, ROW, shape=(2, 6))),
        "ones_like": each_of(given(A), given(A, shape=5)),
        "arange": given(3, 50, 4, _DTYPE, like=_LIKE),
        "linspace": each_of(given(_SCALAR, _SCALAR, 7), given(_SCALAR, _SCALAR, 4, False, True, "i2")),
    },
    {
        "select": given([_LARGE_MASK], [LARGE]),
        "extract": given(_LARGE_MASK, LARGE),
        "putmask": given(LARGE, _LARGE_MASK, LARGE),
        "put_along_axis": given(LARGE, _integers(300, 300, 400), 1, 0),
        "roll tile repeat pad": given(LARGE, 3),
        "arange": given(0.1, 70_000, 0.3),
        "linspace": given(0.1, 7, 300_001),
    },
    [
        ("allclose", ValueError, (X, X.T), {}),
        ("select", ValueError, ([X > 0], []), {}),
        ("select", ValueError, ([X > 0], [X.T]), {}),
        ("select", TypeError, ([X], [X]), {}),
        ("compress", ValueError, (X > 0, X), {}),
        ("compress", AxisError, (X[0] > 0, X, 2), {}),
        ("putmask", ValueError, (X, X[0] > 0, 1), {}),
        ("putmask", TypeError, (PICKS, PICKS > 0, X), {}),
        ("put_along_axis", IndexError, (X, X, 1, 1), {}),
        ("put_along_axis", IndexError, (X, PICKS + 3, 1, 1), {}, True),
        ("put_along_axis", ValueError, (X, PICKS, X, 1), {}),
        ("roll repeat", AxisError, (X, 1, 2), {}),
        ("roll", ValueError, (X, (1, 2, 3), (0, 1)), {}),
        ("repeat pad", ValueError, (X, -1), {}),
        ("repeat", ValueError, (X, PICKS[0], 0), {}),
        ("pad", ValueError, (X, (1, 2, 3)), {}),
        ("pad", ValueError, (X, 1, "edge"), {"constant_values": 0}),
        ("ones", ValueError, ((2, -1),), {}),
        ("full", ValueError, ((4, 5), X), {}),
        ("full_like", ValueError, (X, X.T), {}),
        ("full_like", OverflowError, (X, 300, "i1"), {}, False, False),
        ("linspace", ValueError, (0, 1, -1), {}),
    ],
    {"compress": {"casts_unsafely": True}, "arange linspace": {"dtypes": [x for x in DTYPES if x != np.float16]}},
)
RECORDS.append(
    Record("repeat", DTYPES[-1:], sample=given(distinct(90, 100), _integers(3, 100), 1), stands_for="compress")
)
