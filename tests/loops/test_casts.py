"""astype, copyto, and the casts of the iterator's buffers."""

import warnings

import numpy as np
import pytest

import engine
from tests.checks import assert_same, flags_of, outcome
from tests.samples import ALL, BFLOAT16, INTEGERS, LAYOUTS, operands

pytestmark = pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")


@pytest.mark.per_target
@pytest.mark.parametrize("source", ALL, ids=str)
def test_every_cast_is_numpy_s(source, rng):
    (x,) = operands(rng, [source])
    x = x.view(np.uint8) != 0 if source == np.dtype(bool) else x
    for target in ALL:
        values = x
        with np.errstate(all="ignore"):
            if target in INTEGERS and source not in INTEGERS:  # out of range, C leaves the result open
                real = x.real.astype(float)
                values = x[(real >= np.iinfo(target).min) & (real < np.iinfo(target).max)]
            if (source == BFLOAT16 and target.kind == "c") or (target == BFLOAT16 and source.kind == "c"):
                want = values.astype(np.complex128).real.astype(target)
            else:
                want = values.astype(target)
            assert_same(engine.astype(values, target), want, [values])
            assert_same(engine.astype(LAYOUTS["byte-swapped"](values)[::-1], target), want[::-1])


@pytest.mark.per_target
def test_float64_near_the_top_of_uint64():
    x = np.array([2.0**63, 2.0**63 + 2048, 2.0**64 - 2048, 2.0**63 - 1024] * 9)
    assert engine.astype(x, np.uint64).tolist() == [int(value) for value in x]
    assert flags_of(engine.astype, x, np.uint64) == set()


@pytest.mark.per_target
@pytest.mark.parametrize("source", ["f4", "f8"])
@pytest.mark.parametrize("target", [np.dtype("f2"), BFLOAT16], ids=str)
def test_rounding_at_every_tie_of_a_reduced_float(source, target):
    with np.errstate(all="ignore"):
        grid = np.arange(2**16, dtype=np.uint16).view(target).astype(float)
        ties = ((grid[1:] + grid[:-1]) / 2).astype(source)
        x = np.concatenate([grid.astype(source), ties, np.nextafter(ties, 0), np.nextafter(ties, 2 * ties)])
        assert_same(engine.astype(x, target), x.astype(target), [x])


@pytest.mark.per_target
@pytest.mark.parametrize("source", ["i4", "u4", "i8", "u8"])
def test_an_integer_is_rounded_to_bfloat16_once(source):
    top = 2 ** (np.iinfo(source).bits - 2)
    x = np.array([top + top // 256 + step for step in (-1, 0, 1)], source)
    want = np.array([top, top, top + top // 128], float)
    assert_same(engine.astype(x, BFLOAT16).astype(float), want)
    assert source[0] == "u" or engine.astype(-x, BFLOAT16).tolist() == (-want).tolist()


@pytest.mark.per_target
def test_casts_report_what_numpy_reports():
    for value, target in [(np.nan, "i4"), (1e30, "i8"), (1e300, "f4"), (1e6, "f2"), (65519.0, "f2"), (np.nan, "f2")]:
        for size in (1, 100):
            x = np.full(size, value)
            assert flags_of(engine.astype, x, target) == flags_of(np.astype, x, target)
    with warnings.catch_warnings(action="error"), pytest.raises(np.exceptions.ComplexWarning):
        engine.astype(np.ones(3, complex), float)


def test_astype_copies_only_when_asked_and_keeps_kinds():
    a = np.arange(6).reshape(2, 3).T
    assert engine.astype(a, a.dtype, copy=False) is a
    assert not np.shares_memory(engine.astype(a, a.dtype), a)
    assert engine.astype(a, "f4").flags.f_contiguous
    assert engine.astype(a, ">f4").dtype == np.dtype(">f4")
    assert engine.astype(a, "U3").tolist() == a.astype("U3").tolist()
    assert type(engine.astype(np.array(1), "f4")) is np.ndarray
    assert type(engine.astype(np.int8(1), "f4")) is np.float32
    assert engine.astype(np.ma.array([1, 2], mask=[0, 1]), "f4").mask.tolist() == [False, True]


@pytest.mark.parametrize(
    ("source", "keywords"),
    [
        (np.arange(3), {}),
        (np.arange(6).reshape(1, 1, 2, 3), {}),
        ([[1], [2]], {"where": [True, False, True]}),
        (7, {}),
        (300, {}),
        (-1, {"casting": "unsafe"}),
        (2.5, {}),
        (2.5, {"casting": "unsafe"}),
        (np.ones(3), {}),
        (np.full(3, 2.5), {"casting": "unsafe"}),
        (np.ones(3, "i2"), {"casting": "safe"}),
        (np.arange(4), {}),
        (np.ones((2, 2, 3), "i1"), {}),
        (np.array(["1", "2", "3"]), {"casting": "unsafe"}),
    ],
)
def test_copyto_is_numpy_s(source, keywords):
    got, want = np.zeros((2, 3), np.int8), np.zeros((2, 3), np.int8)
    assert outcome(engine.copyto, got, source, **keywords) == outcome(np.copyto, want, source, **keywords)
    assert_same(got, want)


def test_copyto_onto_itself():
    a = np.arange(100_000)
    engine.copyto(a[1:], a[:-1])
    assert_same(a[1:], np.arange(99_999))


@pytest.mark.parametrize("dtype", ["u1", ">i2", "f4", "c16"])
@pytest.mark.parametrize("shape", [(9,), (300_001,), (5, 3), (63, 2100), (64, 2100), (128, 128), (129, 128)])
def test_a_copy_without_a_cast_writes_only_its_elements(shape, dtype, rng):
    values = rng.integers(0, 100, shape).astype(dtype)
    for source in (values, values[..., ::-1], np.asfortranarray(values), values[..., :1], values.flat[0]):
        for step in (1, -2):
            got, want = np.full((2, *shape[:-1], abs(step) * shape[-1] + abs(step)), 101, dtype)
            for copyto, target in ((engine.copyto, got), (np.copyto, want)):
                copyto(target[..., ::step][..., :-1], source)
            assert_same(got, want)
