import numpy as np

from tests.records.record import Drawn, Invalid, Record, each_of, given, of, through_float32
from tests.samples import ALL, BFLOAT16, BOOL, COMPLEX, FLOATS, INEXACT, INTEGERS, NUMBERS, WIDE_FLOATS

_FLOATS = np.ones(3)
_COMPARISONS = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]
_OTHER_SIGN = {np.dtype("i8"): ["i8", "u8"], np.dtype("u8"): ["u8", "i8"]}
# NumPy and ml_dtypes report an invalid value for some comparisons with NaN, and pick either zero at a tie.
_QUIET = {"reference_flags": False}
_CHOOSING = {"zero_signs": False, **_QUIET}


def _clip(a, low, high):
    return np.minimum(np.maximum(a, low), high)


def _clip_by_name(a, a_min=None, a_max=None, min=None, max=None):
    return np.clip(a, a_min if min is None else min, a_max if max is None else max)


def _near(a, b):
    """Pairs on both sides of the default tolerance."""
    factors = np.resize(np.array([1, 1 + 5e-6, 1 + 2e-5, 1.5]), len(a)).astype(a.dtype)
    return np.concatenate([a, a]), np.concatenate([b, a * factors])


_AMBIGUOUS = Invalid(TypeError, (_FLOATS * 1j,), {}, is_named=False)
_NO_UINT64 = {"pytorch_agrees": "PyTorch does not promote uint64"}
_X = of(5, 8)
_BOUNDS = each_of(given(_X, 1, None), given(_X, None, of(8)), given(_X, min=0, max=1))
_MOSTLY_ZERO = Drawn(lambda rng, dtype: (rng.random((5, 8)) < 0.3).astype(dtype))
_NOT_FINITE = Drawn(lambda rng, dtype: rng.choice([np.nan, np.inf, -np.inf, 1.5], (5, 8)).astype(dtype))

RECORDS = [
    *(Record(name, ALL, **_QUIET) for name in _COMPARISONS),
    *(Record(name, list(_OTHER_SIGN), inputs=_OTHER_SIGN.get, known=_NO_UINT64) for name in _COMPARISONS),
    *(Record(name, ALL, **_QUIET) for name in ["isnan", "isinf", "isfinite"]),
    *(Record(name, BOOL + NUMBERS, invalid=[_AMBIGUOUS]) for name in ["isposinf", "isneginf"]),
    Record("signbit", FLOATS),
    Record(
        "isclose", INTEGERS + WIDE_FLOATS + COMPLEX, inputs=lambda dtype: [dtype] * 2, domain=_near, **_QUIET,
        options=[{}, {"equal_nan": True}, {"rtol": 0.25, "atol": 1}], invalid=[(ValueError, (_FLOATS, np.ones(2)), {})],
    ),
    *(Record(f"logical_{name}", ALL, **_QUIET) for name in ["and", "or", "xor", "not"]),
    *(
        Record(f"bitwise_{name}", BOOL + INTEGERS, invalid=[(TypeError, (_FLOATS, 1), {})])
        for name in ["and", "or", "xor"]
    ),
    Record("invert", BOOL + INTEGERS, invalid=[(TypeError, (_FLOATS,), {})]),
    Record("left_shift", INTEGERS),
    Record("right_shift", INTEGERS),
    Record("bitwise_count", INTEGERS),
    *(Record(name, ALL, **_CHOOSING) for name in ["maximum", "minimum", "fmax", "fmin"]),
    Record("clip", ALL, _clip, **_CHOOSING, invalid=[(ValueError, (_FLOATS, 0, 1), {"min": 0})]),
    Record("clip", INTEGERS + WIDE_FLOATS, _clip_by_name, sample=_BOUNDS),
    Record("clip", WIDE_FLOATS, sample=given(_X, None, None), known={"pytorch_agrees": "PyTorch needs a bound"}),
    Record("clamp_min", NUMBERS, np.maximum, inputs=lambda dtype: [dtype] * 2, **_CHOOSING),
    Record("clamp_max", NUMBERS, np.minimum, inputs=lambda dtype: [dtype] * 2, **_CHOOSING),
    *(
        Record(f"aten.{name[:3]}", NUMBERS, getattr(np, name), inputs=lambda dtype: [dtype] * 2, **_CHOOSING)
        for name in ["maximum", "minimum"]
    ),
    Record("where", ALL, inputs=lambda dtype: [bool, dtype, dtype]),
    Record("where", BOOL + WIDE_FLOATS, sample=given(_MOSTLY_ZERO), stands_for="nonzero"),
    Record("nan_to_num", WIDE_FLOATS, sample=given(_NOT_FINITE, copy=False)),
    Record("heaviside", FLOATS, through_float32(np.heaviside)),
    *(
        Record(
            name, [dtype for dtype in NUMBERS + INEXACT[-2:] if dtype != BFLOAT16], np.nan_to_num,
            options=[{}, {"nan": 1.5, "posinf": 2, "neginf": -3}],
        )
        for name in ["nan_to_num", "aten.nan_to_num"]
    ),
]  # fmt: skip
