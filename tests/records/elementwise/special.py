"""SciPy is the oracle of edge values and of the narrower dtypes. float64 needs more digits, and gets mpmath's."""

import functools

import mpmath as mp
import numpy as np
import scipy.special

from tests.records.record import Agreement, Drawn, Record, each_of, each_within, given
from tests.samples import FLOATS, INEXACT, WIDE_FLOATS
from tools.accuracy.special import CASES

EXACT = {case.name.removeprefix("special."): case.exact for case in CASES}


def _with_more_digits(name, plain):
    def reference(*arrays):
        doubles = [x.astype(float) for x in arrays]
        result = plain(*doubles).astype(arrays[-1].dtype)
        if result.dtype.char != "g":
            return result
        # SciPy's NaN stands below 0. Above, it has some in error, such as k1 of the least subnormal.
        ordinary = np.all([np.isfinite(x) & ((x > 0) | ((x < 0) & ~np.isnan(result))) for x in doubles], axis=0)
        with mp.workprec(160):
            for index in np.flatnonzero(ordinary):
                exact = EXACT[name](*(mp.mpf(x[index]) for x in doubles))
                if exact and not isinstance(exact, mp.mpc):
                    rest = float(exact - float(exact)) if np.isfinite(float(exact)) else 0
                    result[index] = np.longdouble(float(exact)) + rest if float(exact) else float(exact)
        return result

    return reference


def _odd(function):
    """SciPy loses the sign of -0."""
    return lambda x: np.copysign(function(x), x)


def _oscillating(name):
    """Beyond 2^24 SciPy's phase loses what float32 needs, and two terms of Hankel's expansion give it."""
    order = int(name[1])

    def reference(x):
        size = abs(x)
        wave = np.exp(1j * size) * np.exp(1j * ((4 * order**2 - 1) / (8 * size) - (2 * order + 1) * np.pi / 4))
        far = (wave.real * np.sign(x) ** order if name[0] == "j" else wave.imag) * np.sqrt(2 / np.pi / size)
        near = getattr(scipy.special, name)(x)
        return np.where((size > 2**24) & ~np.isnan(near), far, near)

    return reference


def _sinc(x):
    whole = np.rint(x)
    return np.where(x == 0, 1, np.sin(np.pi * (x - whole)) * (1 - 2 * (whole % 2)) / np.pi / x + 0)


def _complex_sinc(z):
    angle = z * 4 * np.arctan(np.ones_like(z.real))
    return np.sin(angle) / angle


def _polygamma(n, x):
    """SciPy's sum has |x| terms below 0, so the poles among the edge values are left out of it."""
    pole = (n > 0) & (x <= 0) & (x == np.rint(x))
    return np.where(pole, (-1) ** (n + 1) * np.inf, scipy.special.polygamma(n, np.where(pole, 1, x)))


def _logit(x, eps=None):
    if eps is not None:
        x = np.where(x < eps, eps, np.where(x > 1 - eps, 1 - eps, x))
    return scipy.special.logit(x)


def _kaiser_window(length, periodic=True, beta=12.0, dtype=None):
    return np.kaiser(length + periodic, beta)[:length]


def _record(name, plain=None, exact_as=None, **fields):
    short = exact_as or name.rpartition(".")[2]
    reference = _with_more_digits(short, plain or getattr(scipy.special, short))
    return Record(name, FLOATS, reference, ulps=8, reference_flags=False, **fields)


_AS_IN_SCIPY = [
    "log_expit", "entr", "xlogy", "xlog1py", "erf", "erfc", "erfcx", "ndtr", "log_ndtr", "ndtri", "gamma", "gammaln",
    "digamma", "i0", "i0e", "k0", "k0e", "k1", "k1e",
]  # fmt: skip
_EPS = [0, 0.125, 0.75]
_BESSEL = Agreement(torch=each_within(1e-5))  # PyTorch's own error
_CHANCES = Drawn(lambda rng, dtype: rng.random((5, 8)).astype(dtype))
_silent = functools.partial(Record, reference_flags=False)

RECORDS = [
    *(_record(f"special.{name}") for name in _AS_IN_SCIPY),
    *(_record(f"special.{name}", _odd(getattr(scipy.special, name))) for name in ["erfinv", "i1", "i1e"]),
    *(_record(f"special.{name}", _oscillating(name), agreement=_BESSEL) for name in ["j0", "j1", "y0", "y1"]),
    _record("special.erfcinv", lambda y: scipy.special.erfcinv(y) + 0),
    _record("i0"),
    _record("lgamma", lambda x: np.where(x == -np.inf, np.inf, scipy.special.gammaln(x)), "gammaln"),
    _record("igamma", exact_as="gammainc", domain=lambda a, x: (np.where(a < -1, -a, a), np.where(x < -1, -x, x))),
    _record("igammac", exact_as="gammaincc", domain=lambda a, x: (np.where(a < -1, -a, a), np.where(x < -1, -x, x))),
    _record("polygamma", _polygamma, domain=lambda n, x: ((np.arange(len(n)) % 7).astype(n.dtype), x)),
    _record("sinc", _sinc),
    _silent("sinc", INEXACT[-2:], _complex_sinc, complex_ulps=8, complex_edges=False, domain=lambda z: (z / 4,)),
    _silent("special.logit", FLOATS, _logit, ulps=8, options=[{}, {"eps": 0.125}]),
    _silent(
        "logit", FLOATS, _logit, ulps=8, domain=lambda x, _: (x, np.resize(np.array(_EPS, x.dtype), len(x))),
        known={"pytorch_agrees": "PyTorch takes no array for eps"},
    ),
    _silent(
        "logit", WIDE_FLOATS, _logit, ulps=8,
        sample=each_of(given(_CHANCES), given(_CHANCES, None), given(_CHANCES, eps=0.125)),
    ),
    *(_silent(f"special.{name}", FLOATS, getattr(np, name), ulps=2.5) for name in ["expm1", "log1p", "exp2", "cbrt"]),
    Record(
        "aten.polygamma", WIDE_FLOATS, lambda n, x: _with_more_digits("polygamma", _polygamma)(np.full_like(x, n), x),
        ulps=8, sample=given(3, Drawn(lambda rng, dtype: rng.uniform(-5, 5, 40).astype(dtype))),
        invalid=[(ValueError, (-1, np.ones(3)), {}), (TypeError, (1.5, np.ones(3)), {})],
    ),
    # The tolerance of the windows is NumPy's error; tests/ops/elementwise/test_special.py holds them to mpmath.
    Record(
        "kaiser", WIDE_FLOATS[1:], np.kaiser, ulps=32, sample=given(51, 5.0),
        invalid=[
            (ValueError, (np.inf, 1), {}), (ValueError, (1e30, 1), {}), (TypeError, ("5", 1), {}),
            (TypeError, (5, 1j), {}),
        ],
    ),
    Record(
        "aten.kaiser_window", WIDE_FLOATS[1:], _kaiser_window, ulps=32, sample=given(20),
        options=[{"beta": 4.0}, {"periodic": False, "beta": 0.5}],
        known={"pytorch_agrees": "PyTorch takes beta only after periodic, and gives float32"},
        invalid=[
            (ValueError, (-1,), {}), (TypeError, (2.5,), {}), (TypeError, (4,), {"dtype": int}),
            (ValueError, (4,), {"device": "cuda"}),
        ],
    ),
]  # fmt: skip
