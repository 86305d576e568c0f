"""Result dtypes and exceptions, beside NumPy's, for every ufunc and every combination of operands."""

import itertools

import ml_dtypes
import numpy as np
import pytest

import engine
from tests.checks import assert_same, outcome
from tests.old_oracles import is_old
from tests.samples import ALL, BFLOAT16

UFUNCS = {
    name: ufunc
    for name, ufunc in vars(np).items()
    if isinstance(ufunc, np.ufunc) and not ufunc.signature and name in np.__all__ and name != "isnat"
}
OWN_NAMES = [name for name, ufunc in UFUNCS.items() if ufunc.__name__ == name]
SCALARS = [True, 3, -3, 300, 2**63, 2**70, 1.5, 1e300, 2j]
ARRAYS = [np.ones(2, dtype) for dtype in ALL if dtype != BFLOAT16 or not is_old("ml_dtypes")]  # it lacks loops


def test_every_numeric_ufunc_is_native():
    assert set(UFUNCS) <= set(engine.ops())
    assert all(getattr(engine, name) is getattr(engine, ufunc.__name__) for name, ufunc in UFUNCS.items())


def differences(op, reference, combinations, **keywords):
    results = ((x, outcome(op, *x, **keywords), outcome(reference, *x, **keywords)) for x in combinations)
    return [([getattr(v, "dtype", v) for v in x], keywords, got, want) for x, got, want in results if got != want]


@pytest.mark.parametrize("name", OWN_NAMES)
def test_dtype_or_exception_is_numpy_s(name):
    combinations = itertools.product(ARRAYS + SCALARS, repeat=UFUNCS[name].nin)
    assert differences(getattr(engine, name), UFUNCS[name], combinations) == []


@pytest.mark.parametrize("name", OWN_NAMES)
def test_supported_dtypes_never_go_to_numpy(name):
    for arrays in itertools.product(ARRAYS, repeat=UFUNCS[name].nin):
        want = outcome(UFUNCS[name], *arrays)
        # ml_dtypes alone has a loop of ldexp for uint64.
        if isinstance(want, list) and (name, arrays[-1].dtype) != ("ldexp", np.uint64):
            assert list(engine.TensorIteratorBase(getattr(engine, name), *arrays).dtypes[: len(want)]) == want


@pytest.mark.parametrize("name", ["add", "divide", "less", "arctan2", "floor_divide", "absolute", "sqrt", "ldexp"])
@pytest.mark.parametrize("casting", ["no", "safe", "same_kind", "unsafe"])
def test_dtype_and_casting_keywords(name, casting):
    values = [np.ones(2, dtype) for dtype in ["?", "u1", "i8", "f4", ">f8", "c8"]]
    for dtype in [None, "?", "i2", "f2", "f8", "c16"]:
        combinations = itertools.product(values, *[[*values, 3, 1.5]] * (UFUNCS[name].nin - 1))
        assert differences(getattr(engine, name), UFUNCS[name], combinations, dtype=dtype, casting=casting) == []


def test_where_and_clip():
    values = [x for x in ARRAYS if x.dtype != BFLOAT16] + [True, 3, 1.5, 2j]
    pairs = list(itertools.product(values, repeat=2))
    assert differences(engine.where, np.where, [(ARRAYS[-1], x, y) for x, y in pairs]) == []
    assert differences(engine.clip, np.clip, [(x, y, z) for x, y in pairs for z in (y, 3, None)]) == []


def test_python_ints_beyond_the_dtype():
    a = np.array([0, 200, 255], np.uint8)
    with pytest.raises(OverflowError, match=r"add: .*300.*uint8"):
        engine.add(a, 300)
    for name, value in itertools.product(["less", "greater_equal", "equal", "not_equal"], [300, -1, 2**70, -(2**70)]):
        for array in (a, a.astype(np.int64), np.array([2**64 - 1])):
            assert_same(getattr(engine, name)(array, value), getattr(np, name)(array, value))
            assert_same(getattr(engine, name)(value, array), getattr(np, name)(value, array))
    assert engine.less(2**70, 2**70 + 1)
    assert_same(engine.clip(a, -5, 300), a)
    assert_same(engine.clip(a, None, 300), a)
    assert outcome(engine.clip, a, 300, 400) is OverflowError


def test_a_python_scalar_is_rounded_to_the_array_s_dtype():
    for dtype in ("f2", "f4"):
        a = np.linspace(0, 1, 999).astype(dtype)
        for _ in range(2):
            assert_same(engine.multiply(a, 0.1), a * 0.1)
            with pytest.warns(RuntimeWarning, match="overflow encountered in cast"):
                assert np.isinf(engine.add(a, 1e300)).all()


def test_a_requested_reduced_dtype_rounds_inputs_and_result():
    a = np.linspace(1, 2, 999)
    assert_same(engine.multiply(a, a, dtype="f2", out=np.empty(999)), np.multiply(a, a, dtype="f2", out=np.empty(999)))


def test_signature_keyword():
    a = np.ones(2, np.int8)
    for signature in ["ff->f", (None, None, "f8"), ("i4", None, None), (np.dtypes.Float32DType,) * 3, "fd->f"]:
        assert outcome(engine.add, a, a, signature=signature) == outcome(np.add, a, a, signature=signature)


@pytest.mark.parametrize("name", ["float8_e5m2", "float8_e4m3fn"])
def test_abs_of_every_float8(name):
    x = np.arange(256, dtype=np.uint8).view(getattr(ml_dtypes, name))
    assert engine.TensorIteratorBase(engine.abs, x).dtypes[0] == x.dtype
    assert_same(engine.abs(x).astype("f4"), np.abs(x.astype("f4")))


@pytest.mark.per_target
@pytest.mark.skipif(is_old("ml_dtypes"), reason="it has no complex32")
def test_complex32(rng):
    z = rng.normal(size=(500, 2)).astype("f2").view(ml_dtypes.complex32)[::2, 0]
    wide = z.astype(np.complex64)
    for op, reference in [
        (engine.neg, np.negative),
        (engine.conj, np.conj),
        (engine.sgn, np.sign),
        (engine.abs, np.abs),
    ]:
        assert engine.TensorIteratorBase(op, z).dtypes[0] == op(z).dtype == reference(z).dtype
        np.testing.assert_allclose(op(z).astype(np.complex64), reference(wide), rtol=2**-10)
    assert engine.exp(z).dtype == np.exp(z).dtype
