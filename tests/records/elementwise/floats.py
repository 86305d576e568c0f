import numpy as np

from tests.records.record import Drawn, Record, each_of, given, of, through_float32
from tests.samples import ALL, BFLOAT16, BOOL, COMPLEX, FLOATS, INEXACT, INTEGERS, NUMBERS, WIDE_FLOATS


def _round(a, decimals):
    """Python rounds integers exactly; NumPy goes through float64."""
    if a.dtype not in INTEGERS:
        return through_float32(np.round)(a, decimals=decimals)
    return np.array([round(int(x), decimals) % 2**64 for x in a], np.uint64).astype(a.dtype)


def _without_largest(x):
    """NumPy's round overflows on the way for the largest floats."""
    return [x if x.dtype in INTEGERS else np.where(np.isfinite(x) & (np.abs(x) > 60000), x.dtype.type(7), x)]


def _from_parts(real, imag):
    return np.stack([real, imag], axis=-1).view(np.result_type(real, 1j))[..., 0]


def _finite(*arrays):
    return [np.where(np.abs(x) < 200, x, x.dtype.type(1.25)) for x in arrays]


def _copyto(dst, src, where=True):
    return np.where(where, src, dst)


_WHOLE, _DTYPE = Drawn(lambda rng, _: rng.integers(0, 100, (5, 7)).T), Drawn(lambda _, dtype: dtype)
_PLAIN = [dtype for dtype in ALL if dtype != BFLOAT16]

RECORDS = [
    Record("rint", INEXACT),
    *(Record(name, BOOL + NUMBERS) for name in ["floor", "ceil", "trunc"]),
    Record(
        "round", NUMBERS + COMPLEX, _round, domain=_without_largest, reference_flags=False,
        options=[{"decimals": decimals} for decimals in (0, 1, 3, -1, -2)],
        invalid=[(TypeError, (np.ones(3, bool), 1), {})],
    ),
    Record("frac", FLOATS, lambda x: x - np.trunc(x)),
    Record("modf", FLOATS),
    Record("frexp", FLOATS),
    Record("ldexp", FLOATS[1:], inputs=lambda dtype: [dtype, "i4"], invalid=[(TypeError, (np.ones(3), 1.5), {})]),
    Record("ldexp", FLOATS[1:], inputs=lambda dtype: [dtype, "i8"]),
    Record("aten.ldexp", INEXACT, lambda x, y: x * np.exp2(y), ulps=2.5, complex_ulps=8, domain=_finite,
           complex_edges=False, reference_flags=False),
    Record("copysign", FLOATS),
    Record("nextafter", FLOATS, zero_signs=False, reference_flags=False),
    Record("spacing", FLOATS),
    Record("real", ALL[1:]),
    Record("imag", ALL[1:]),
    Record("angle", INEXACT[1:], ulps=2.5, options=[{}, {"deg": True}]),
    Record("aten.angle", INEXACT, lambda z: np.angle(z if z.dtype.kind == "c" else z + 0), ulps=2.5),
    Record("complex", WIDE_FLOATS, _from_parts),
    Record("polar", WIDE_FLOATS, lambda r, t: _from_parts(r * np.cos(t), r * np.sin(t)), ulps=3, reference_flags=False),
    Record(
        "astype", ALL, sample=each_of(given(_WHOLE, _DTYPE), given(of(5, 7), _DTYPE, copy=False)),
        invalid=[(TypeError, ([1, 2], float), {}), (ValueError, (np.ones(3), int), {"device": "cuda"})],
    ),
    Record(
        "copyto", _PLAIN, _copyto, sample=given(of(5, 7), of(7)), options=[{}, {"where": np.arange(7) % 3 > 0}],
        invalid=[(ValueError, (np.ones(3), np.ones(4)), {}), (TypeError, (np.ones(3, int), np.ones(3)), {})],
    ),
]  # fmt: skip
