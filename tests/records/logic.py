import numpy as np

from tests.records.record import Record, through_float32
from tests.samples import ALL, BFLOAT16, BOOL, COMPLEX, FLOATS, INEXACT, INTEGERS, NUMBERS, WIDE_FLOATS

_FLOATS = np.ones(3)
_COMPARISONS = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]
_OTHER_SIGN = {np.dtype("i8"): ["i8", "u8"], np.dtype("u8"): ["u8", "i8"]}
# NumPy and ml_dtypes report an invalid value for some comparisons with NaN, and pick either zero at a tie.
_QUIET = {"reference_flags": False}
_CHOOSING = {"zero_signs": False, **_QUIET}


def _clip(a, low, high):
    return np.minimum(np.maximum(a, low), high)


def _near(a, b):
    """Pairs on both sides of the default tolerance."""
    factors = np.resize(np.array([1, 1 + 5e-6, 1 + 2e-5, 1.5]), len(a)).astype(a.dtype)
    return np.concatenate([a, a]), np.concatenate([b, a * factors])


RECORDS = [
    *(Record(name, ALL, **_QUIET) for name in _COMPARISONS),
    *(Record(name, list(_OTHER_SIGN), inputs=_OTHER_SIGN.get) for name in _COMPARISONS),
    *(Record(name, ALL, **_QUIET) for name in ["isnan", "isinf", "isfinite"]),
    *(Record(name, BOOL + NUMBERS, invalid=[(TypeError, (_FLOATS * 1j,), {})]) for name in ["isposinf", "isneginf"]),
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
    Record("clamp_min", NUMBERS, np.maximum, inputs=lambda dtype: [dtype] * 2, **_CHOOSING),
    Record("clamp_max", NUMBERS, np.minimum, inputs=lambda dtype: [dtype] * 2, **_CHOOSING),
    *(
        Record(f"aten.{name[:3]}", NUMBERS, getattr(np, name), inputs=lambda dtype: [dtype] * 2, **_CHOOSING)
        for name in ["maximum", "minimum"]
    ),
    Record("where", ALL, inputs=lambda dtype: [bool, dtype, dtype]),
    Record("heaviside", FLOATS, through_float32(np.heaviside)),
    *(
        Record(
            name, [dtype for dtype in NUMBERS + INEXACT[-2:] if dtype != BFLOAT16], np.nan_to_num,
            options=[{}, {"nan": 1.5, "posinf": 2, "neginf": -3}],
        )
        for name in ["nan_to_num", "aten.nan_to_num"]
    ),
]  # fmt: skip
