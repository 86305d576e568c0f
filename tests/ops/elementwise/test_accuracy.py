"""The promised error bounds, against mpmath, in the quick form of `python -m tools.accuracy`."""

import mpmath as mp
import numpy as np
import pytest

import engine
from tests.checks import assert_close, assert_same
from tests.records import RECORDS
from tests.records.record import widened
from tests.samples import REDUCED
from tools.accuracy import elementary
from tools.accuracy.measure import DTYPES, QUICK, ulp_error, worst_error

pytestmark = pytest.mark.per_target


@pytest.mark.parametrize("case", elementary.CASES, ids=lambda case: case.name)
def test_worst_error_is_under_the_bound(case):
    for dtype, bound in zip(DTYPES, case.bounds, strict=True):
        worst = worst_error(case, dtype, QUICK)
        assert worst.ulp < bound, (dtype, worst)


def test_the_measure_counts_ulps():
    single = np.dtype("f4")
    assert ulp_error(1 + 3 * 2.0**-23, mp.mpf(1), single) == 3
    assert ulp_error(0.0, mp.mpf(2) ** -148, single) == 2
    assert ulp_error(np.inf, mp.mpf(2) ** 200, single) == 0
    assert ulp_error(np.inf, mp.mpf(1), single) > 1e30
    assert ulp_error(np.nan, mp.mpf(1), single) == np.inf


@pytest.mark.parametrize(
    "record",
    [r for r in RECORDS if getattr(r.op, "nin", 0) == 1 and not r.domain and set(REDUCED) & set(r.dtypes)],
    ids=str,
)
def test_every_reduced_float(record):
    """All 65,536 inputs. An inexact function is computed in float32, so it is off by little more than a rounding."""
    for dtype in set(REDUCED) & set(record.dtypes):
        x = np.arange(2**16, dtype=np.uint16).view(dtype)
        with np.errstate(all="ignore"):
            if record.ulps:
                assert_close(record.op(x), record.oracle(widened(x)), 0.51, [x], record.zero_signs)
            else:
                assert_same(record.op(x), record.oracle(x), [x], record.zero_signs)


@pytest.mark.parametrize("dtype", DTYPES)
def test_results_that_a_float_holds_are_exact(dtype):
    digits = np.finfo(dtype).nmant + 1
    pairs = [(base, n) for base in range(2, 60) for n in range(digits) if base**n < 2**digits]
    bases, exponents, powers = np.array([(base, n, base**n) for base, n in pairs], dtype).T
    assert_same(engine.power(bases, exponents), powers)
    assert_same(engine.log10(powers[bases == 10]), exponents[bases == 10])
    whole = np.arange(np.finfo(dtype).minexp - digits + 1, np.finfo(dtype).maxexp).astype(dtype)
    twos = np.ldexp(np.ones_like(whole), whole.astype(int))
    assert_same(engine.exp2(whole), twos)
    assert_same(engine.log2(twos), whole)
    roots = np.arange(-250, 250, dtype=dtype)
    assert_same(engine.cbrt(roots * roots * roots), roots)
    assert_same(engine.hypot(3 * roots, 4 * roots), 5 * abs(roots))


def test_angles_nearest_to_a_multiple_of_half_pi():
    """The worst cases of argument reduction: over all float64, and below the switch to the long method."""
    x = np.array([6381956970095103 * 2.0**797, 45.553093477052, 91.106186954104, 321307.9594422229, 1e22])
    with mp.workprec(1200):
        for name in ("sin", "cos", "tan"):
            for point, got in zip(x, getattr(engine, name)(x), strict=True):
                assert ulp_error(got, getattr(mp, name)(mp.mpf(point)), x.dtype) < 1.5
