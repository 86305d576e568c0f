"""The functions that are not ufuncs, on operands that are not plain arrays."""

import array

import numpy as np
import pytest

import engine
from engine import meta
from tests.checks import assert_same, flags_of, outcome


class Exporter:
    """Has DLPack and nothing else."""

    def __init__(self, values, device=1):
        self.values, self.device = np.array(values), device

    def __dlpack__(self, **keywords):
        return self.values.__dlpack__(**keywords)

    def __dlpack_device__(self):
        return self.device, 0


def test_dlpack_objects():
    assert engine.multiply(Exporter([1, 5]), 2).tolist() == [2, 10]
    assert engine.round(Exporter([1.25]), 1).tolist() == [1.2]
    assert engine.clip(Exporter(np.uint8([1, 5])), None, 300).tolist() == [1, 5]
    assert engine.clamp_min(Exporter([1, 5]), 3).tolist() == [3, 5]
    assert engine.where(Exporter([1, 0, 1]))[0].tolist() == [0, 2]
    assert meta.like(Exporter([1, 5])).shape == (2,)
    with pytest.raises(TypeError, match="another device"):
        engine.add(Exporter([1], device=2), 1)


def test_array_function_is_honoured():
    class Overriding:
        def __array_function__(self, function, types, args, kwargs):
            return function.__name__

    x = Overriding()
    for name, more in [("round", ()), ("clip", (0, 1)), ("clip", (None, 1)), ("where", (0, 1)), ("isclose", (1,))]:
        assert getattr(engine, name)(x, *more) == name


def test_masked_operands():
    assert engine.angle(np.ma.masked, deg=True) is np.ma.masked
    assert engine.add(np.ma.array([1, 2]), 1, where=[1, 0], out=np.zeros(2, int)).tolist() == [2, 0]
    assert type(engine.nan_to_num(np.array([np.nan]), nan=np.ma.array([2.0]))) is np.ndarray


def test_nan_to_num_in_place_and_its_replacements():
    buffer = array.array("d", [np.nan, 1])
    engine.nan_to_num(buffer, copy=False)
    assert buffer.tolist() == [0, 1]
    x = np.array([np.nan, np.inf, 1])
    assert engine.nan_to_num(x, nan=np.longdouble(2), posinf=[4, 5, 6]).tolist() == [2, 5, 1]
    assert outcome(engine.nan_to_num, x, nan=np.ones((2, 3))) is ValueError
    assert outcome(engine.nan_to_num, [1.0], copy=False) is ValueError
    assert outcome(engine.aten.nan_to_num, x.astype(object)) is TypeError


def test_isclose_takes_numpy_s_precision_for_the_tolerance():
    one, two = np.float32([1]), np.float32([2])
    for a, b, atol in [(one, two, np.float64(1 - 1e-10)), (one, np.int8([2]), 1 - 1e-10), (one * 1j, two * 1j, 1)]:
        assert_same(engine.isclose(a, b, 0, atol), np.isclose(a, b, 0, atol))
    assert flags_of(engine.isclose, one, two, atol=np.float64(1e300)) == set()


def test_dtype_classes_metadata_and_byte_order():
    x = np.array([1.5])
    for dtype in (np.dtypes.Float32DType, np.dtypes.StringDType, np.dtype("f4", metadata={"unit": "m"})):
        got, want = engine.astype(x, dtype).dtype, x.astype(dtype).dtype
        assert (got, got.metadata) == (want, want.metadata)
    swapped = np.zeros(1, ">f4")
    engine.copyto(swapped, x.astype(">f4"), casting="no")
    assert swapped == 1.5


def test_scalar_options_keep_float32_digits_beside_float16():
    def half(value):
        return np.array([value], np.float16)

    assert engine.addcmul(half(1), half(2**-10), half(2**-7), value=2.0**17) == 2
    assert engine.add(half(0), half(1024), alpha=2.0**-30) == 2**-20
    assert engine.lerp(half(0), half(1024), 2.0**-30) == 2**-20


def test_python_numbers_that_do_not_fit():
    assert engine.clip(2**63, 0, 5) == engine.clip(2**70, 0, 5) == 5
    assert engine.where(2**70, 1, 2) == 1
    with pytest.warns(np.exceptions.ComplexWarning):
        assert engine.add(np.arange(2), 1 + 1j, dtype=float, casting="unsafe").tolist() == [1, 2]


def test_meta_calls_for_dtypes_without_a_kernel():
    long = meta.empty(3, np.longdouble)
    assert engine.copyto(long, 1) is None
    assert outcome(engine.copyto, long, np.ones(4)) is ValueError
    assert engine.isclose(long, 1, atol=[[1], [2]]).shape == (2, 3)
    assert engine.round(long, 1, long) is long
    assert engine.astype(meta.empty(3), "(2,)f8").shape == (3, 2)
    assert outcome(engine.nan_to_num, meta.like(np.broadcast_to(np.longdouble(1), 3)), copy=False) is ValueError
    assert (meta.empty(3, "U").dtype, meta.empty((2, 3), "(4,)f8", "F").shape) == ("U1", (2, 3, 4))
    assert engine.add.at(meta.empty(3), [0, 2], 1) is None
    with pytest.raises(IndexError):
        engine.add.at(meta.empty(3), [3], 1)
