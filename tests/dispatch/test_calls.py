"""The call path: arguments, refusals, np.errstate, and operands that are not plain arrays."""

import array
import gc
import itertools
import sys
import warnings
from fractions import Fraction

import numpy as np
import pytest
import scipy.special

import engine
from engine._core import registry
from tests.checks import assert_same, flags_of, outcome

A, INTS = np.arange(1.0, 5.0), np.arange(1, 5)


def read_only(x):
    x.flags.writeable = False
    return x


@pytest.mark.parametrize(
    ("name", "arguments", "out", "words"),
    [
        ("add", (A, np.ones(3)), np.zeros(4), r"\(4,\) \(3,\)"),
        ("gcd", (A, A), np.zeros(4), "Float64"),
        ("bitwise_xor", (A, INTS), np.zeros(4), "float64, int64"),
        ("add", (A, A), read_only(np.zeros(4)), "read-only"),
        ("add", (A, A), np.zeros(5), r"\(5,\)"),
        ("add", (np.ones((2, 4)), A), np.zeros(4), r"\(4,\).*\(2, 4\)"),
        ("add", (A, A), np.zeros(()), r"\(\)"),
        ("add", (INTS, 1.5), np.zeros(4, int), "float64.*int64"),
        ("power", (INTS, np.array([1, 2, 3, -1])), np.zeros(4, int), "negative"),
    ],
)
def test_a_refusal_is_numpy_s_type_names_its_cause_and_writes_nothing(name, arguments, out, words):
    getattr(engine, name)(*[np.ones(4, "i8" if name != "add" else "f8")] * 2)  # so that the short cut knows the op
    with pytest.raises(Exception, match=f"{name}.*{words}") as ours:
        getattr(engine, name)(*arguments, out=out)
    assert not out.any()
    with pytest.raises(ours.type) as theirs:
        getattr(np, name)(*arguments, out=out)
    assert theirs.type is ours.type


def test_an_unsafe_in_place_cast_changes_nothing():
    a = INTS.copy()
    with pytest.raises(TypeError, match="add"):
        engine.add_(a, 0.5)
    with pytest.raises(ValueError, match="add"):
        engine.add_(a, np.ones((2, 4), int))
    assert_same(a, INTS)


def test_a_masked_negative_exponent_is_no_error():
    exponents = np.array([2, -1, 3, -1])
    assert engine.power(INTS, exponents, where=exponents > 0, out=np.zeros(4, int)).tolist() == [1, 0, 27, 0]
    assert engine.power(INTS[:0], -1).size == 0


@pytest.mark.parametrize(
    ("arguments", "keywords"),
    [
        ((A,), {}),
        ((A, A, A, A), {}),
        ((), {"x1": A, "x2": A}),
        ((A, A), {"colour": 1}),
        ((A, A, np.empty(4)), {"out": np.empty(4)}),
        ((A, A), {"out": [0, 0, 0, 0]}),
        ((A, A), {"out": (np.empty(4), np.empty(4))}),
        ((A, A), {"out": ()}),
        ((A, A), {"out": (None,)}),
        ((A, A), {"out": 1.0}),
        ((A, A), {"where": INTS, "out": np.empty(4)}),
        ((A, A), {"where": [1, 0, 1, 0], "out": np.empty(4)}),
        ((A, A), {"where": np.ones(3, bool), "out": np.empty(4)}),
        ((A, A), {"casting": "sometimes"}),
        ((A, A), {"casting": 3}),
        ((A, A), {"order": "Z"}),
        ((A, A), {"order": None}),
        ((A, A), {"dtype": "nonsense"}),
        ((A, A), {"dtype": ">f8"}),
        ((A, A), {"dtype": float, "signature": "dd->d"}),
        ((A, None), {}),
        ((A, "text"), {}),
        ((A, [[1], [2, 3]]), {}),
    ],
)
def test_odd_arguments_fare_as_in_numpy(arguments, keywords):
    assert outcome(engine.add, *arguments, **keywords) == outcome(np.add, *arguments, **keywords)


def test_results_too_large_to_exist():
    huge = np.broadcast_to(0.0, (2**31, 1))
    with pytest.raises(ValueError, match=r"add.*too large"):
        engine.add(huge, huge.T)
    with pytest.raises(ValueError, match=r"clip.*too large"):
        engine.clip(huge, huge.T, huge[..., None])
    with pytest.raises(MemoryError):
        engine.add(huge[: 2**28], huge[: 2**28].T)


def test_outputs_by_position_and_in_part():
    out = np.empty(4)
    assert engine.add(A, A, out) is out
    mantissa, exponent = engine.frexp(A, out=(out, None))
    assert mantissa is out
    assert_same((mantissa, exponent), np.frexp(A))
    assert_same(engine.add(A, 1, out=np.empty((2, 4))), np.add(A, 1, out=np.empty((2, 4))))


def test_a_0d_result_is_a_scalar_unless_an_array_is_asked_for():
    for _ in range(2):
        assert type(engine.add(1, 2)) is np.int64
        assert type(engine.add(np.array(1.0), np.array(2.0))) is np.float64
    assert type(engine.add(1, 2, out=...)) is np.ndarray
    assert type(engine.add(1, 2, out=np.empty(()))) is np.ndarray


def test_options_and_omitted_inputs():
    assert_same(engine.aten.add(A, other=A, alpha=2), 3 * A)
    assert_same(engine.aten.sub(INTS, INTS, alpha=0.5), INTS / 2)
    assert_same(engine.add(A * 1j, A, alpha=2j), A * 3j)
    assert_same(engine.addcmul(A * 1j, A, A * 1j, value=1j), A * 1j - A * A)
    assert_same(engine.addcdiv(A * 1j, A * 2j, A * 1j, value=3), A * 1j + 6)
    assert_same(engine.lerp(A * 1j, A, np.array([0, 0.25, 0.75, 1])), A * np.array([1j, 0.25 + 0.75j, 0.75 + 0.25j, 1]))
    assert_same(engine.aten.div_(INTS * -3, 2, rounding_mode="trunc"), np.array([-1, -3, -4, -6]))
    assert_same(engine.clip(A, max=2), np.minimum(A, 2))
    assert_same(engine.aten.clamp(A, min=2), np.maximum(A, 2))
    assert_same(engine.clip_(A.copy(), None, 2), np.minimum(A, 2))
    assert_same(engine.clip(A), A)
    assert_same(engine.where(A > 2), np.where(A > 2))
    assert engine.where(A > 2, None, 1).tolist() == [1, 1, None, None]
    assert outcome(engine.where, A > 2, 1) is ValueError
    assert outcome(engine.aten.add, A, A, A) is TypeError
    assert outcome(engine.aten.clamp, A, a_min=1) is TypeError
    assert outcome(engine.add_, A.copy(), A, out=A.copy()) is TypeError
    assert outcome(engine.add_, 1.0, 2.0) is TypeError


@pytest.mark.parametrize("size", [4, 200_000])
def test_errstate_is_honoured_from_every_thread(size):
    for position in (0, -1):
        a = np.ones(size)
        a[position] = 0
        with engine.threads(4):
            with pytest.warns(RuntimeWarning, match="divide by zero encountered in log"):
                engine.log(a)
            with np.errstate(invalid="raise"), pytest.raises(FloatingPointError, match=r"invalid value .* divide"):
                engine.divide(a, a)
            with np.errstate(over="raise"), pytest.raises(FloatingPointError, match="overflow"):
                engine.multiply_(2 - a, 1e308)
            assert flags_of(engine.divide, 1, a, where=a != 0, out=np.empty(size)) == set()
            assert flags_of(engine.exp, a) == set()


def test_flags_left_by_other_code_are_not_reported():
    a = np.ones(4)
    for call in [lambda: engine.add(a, a), lambda: engine.add_(a, a), lambda: engine.add(a, a[:1])] * 2:
        assert float(np.finfo(float).max) * float(len(a)) == np.inf  # Python leaves the overflow flag set
        call()
    assert (a == 4).all()


def test_lists_and_buffers():
    for value in (A.tolist(), tuple(A), array.array("d", A), memoryview(A), read_only(A.copy())):
        result = engine.multiply(value, 2)
        assert type(result) is np.ndarray
        assert_same(result, A * 2)
        assert_same(engine.round(value, 1), A)


def test_memory_mapped_operands(tmp_path):
    mapped = np.memmap(tmp_path / "values", float, "w+", shape=4)
    mapped[:] = A
    assert type(engine.add(mapped, 1)) is type(np.add(mapped, 1))
    assert engine.sqrt_(mapped) is mapped
    assert_same(np.asarray(mapped), np.sqrt(A))


def test_masked_arrays_keep_their_masks():
    a, b = np.ma.array([1.0, -2.0, 3.0, 0.0], mask=[0, 0, 1, 0]), np.ma.array(A, mask=[1, 0, 0, 0])
    with np.errstate(all="ignore"):
        for name, arguments in [
            ("add", (a, b)), ("log", (a,)), ("divide", (A, a)), ("less", (1, a)), ("clip", (a, 0, 2)),
            ("round", (a, 1)), ("nan_to_num", (a,)), ("isclose", (a, b)), ("angle", (a,)),
        ]:  # fmt: skip
            got, want = getattr(engine, name)(*arguments), getattr(np, name)(*arguments)
            assert (type(got), got.tolist()) == (type(want), want.tolist()), name
    assert engine.lerp(a, b, 0.5).tolist() == [None, 0, None, 2]
    assert engine.add(a, b, alpha=2).tolist() == [None, 2, None, 8]
    assert engine.sigmoid(a).mask.tolist() == a.mask.tolist()
    assert engine.add_(a.copy(), b).tolist() == [None, 0, None, 4]
    assert engine.add(a[2:3].reshape(()), 1) is np.ma.masked


def test_subclasses_keep_their_type():
    class Plain(np.ndarray):
        pass

    class Preferred(np.ndarray):
        __array_priority__ = 5

    plain, preferred = A.view(Plain), A.view(Preferred)
    assert type(engine.add(A, plain)) is Plain
    assert type(engine.add(plain, preferred)) is Preferred
    assert type(engine.add(plain, 1, subok=False)) is np.ndarray
    assert type(engine.where(A > 1, plain, 0)) is np.ndarray
    assert type(engine.astype(plain, "f4")) is Plain
    assert [type(x) for x in engine.modf(plain)] == [Plain, Plain]


def test_objects_that_override_ufuncs_are_asked():
    class Overriding:
        def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
            return ufunc

    class Refusing:
        __array_ufunc__ = None

    assert engine.add(A, Overriding()) is np.add
    assert engine.rsqrt(Overriding()) is engine.rsqrt
    assert outcome(engine.add, A, Refusing()) is outcome(engine.rsqrt, Refusing()) is TypeError


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("sqrt", (A.astype(np.longdouble),)),
        ("subtract", (np.array(["2026-01-02"], "M8[D]"), np.datetime64("2025-12-25"))),
        ("multiply", (np.array([3], "m8[s]"), 2)),
        ("add", (np.array([Fraction(1, 2)]), 1)),
        ("add", (np.array(["a"]), np.array(["bc"]))),
        ("equal", (A, None)),
        ("where", (A > 2, "yes", "no")),
        ("clip", (A.astype(np.longdouble), 2, 3)),
        ("round", (A.astype(np.longdouble) / 3, 2)),
        ("isclose", (A.astype(np.longdouble), 2)),
        ("nan_to_num", (np.array([np.nan], np.longdouble),)),
    ],
)
def test_dtypes_without_a_kernel_go_to_numpy(name, arguments):
    got, want = getattr(engine, name)(*arguments), getattr(np, name)(*arguments)
    assert (got.dtype, got.tolist()) == (want.dtype, want.tolist())
    described = getattr(engine, name)(engine.meta.like(arguments[0]), *arguments[1:])
    assert (described.shape, described.dtype, described.strides) == (want.shape, want.dtype, want.strides)


def test_without_numpy_s_op_such_dtypes_are_refused():
    with pytest.raises(TypeError, match=r"rsqrt: no kernel takes \(object\)"):
        engine.rsqrt(A.astype(object))
    with pytest.raises(TypeError, match="rsqrt: no kernel writes"):
        engine.rsqrt(A, out=np.empty(4, object))
    assert engine.add(A, A, out=np.empty(4, object)).tolist() == [2, 4, 6, 8]
    assert engine.where(A > 2, A, 0, out=np.empty(4, np.longdouble)).tolist() == [0, 0, 3, 4]


def test_calls_leak_no_references():
    a, ints, out = A.copy(), INTS.astype("u1"), np.empty(4)
    watched = [a, ints, out, a.dtype, ints.dtype]

    def exercise():
        engine.add(a, a), engine.add(a, ints, out=out), engine.less(ints, 300), engine.add(a[::-1], a, out=a * 0)
        engine.frexp(a), engine.add(engine.meta.like(a), 1), engine.add.at(out, ints[:2], 1), engine.add(a[0], 1)
        engine.TensorIteratorBase(engine.add, a, a).with_32bit_indexing(2)
        outcome(engine.add, a, a[:3]), outcome(engine.add, ints, 300), outcome(engine.add, a, a, out=ints)
        gc.collect(0)

    exercise()
    before = [sys.getrefcount(x) for x in watched]
    for _ in range(200):
        exercise()
    gc.collect()
    assert all(abs(sys.getrefcount(x) - count) < 50 for x, count in zip(watched, before, strict=True))


def test_other_names_are_numpy_s_and_scipy_s():
    assert (engine.zeros, engine.float32, engine.pi, engine.ma) == (np.zeros, np.float32, np.pi, np.ma)
    assert engine.linalg.LinAlgError is np.linalg.LinAlgError
    assert engine.special.airy is scipy.special.airy
    assert (engine.add.nin, engine.frexp.nout, engine.abs.__name__) == (2, 2, "absolute")
    assert engine.add.reduce(A) == 10
    assert {"zeros", "gcd_", "threads"} <= set(dir(engine))
    scope = {}
    exec("from engine import *", scope)
    assert scope["add"] is engine.add and scope["zeros"] is np.zeros and "complex" not in scope
    with pytest.raises(AttributeError, match="'engine' has no attribute 'nonsense'"):
        _ = engine.nonsense


def test_import_changes_nothing_and_loads_no_kernel(run_python):
    program = """
        import os, sys, numpy as np
        state = lambda: (dict(os.environ), np.geterr(), np.float64(5e-324) * 1, np._core.multiarray.get_handler_name())
        before = state()
        import engine
        late = ("scipy", "ml_dtypes", "yaml", f"engine._generated.{engine.cpu_capability()}")
        print(state() == before, [name for name in sys.modules if name.startswith(late)])
    """
    assert run_python(program) == "True []"


@pytest.mark.parametrize("name", ["add", "sqrt", "absolute", "less", "floor_divide", "isnan", "left_shift", "arctan2"])
def test_scalars_give_the_same_on_the_first_call_and_on_later_ones(name):
    """A later call with the same kinds of operands builds no iterator."""
    kinds = [int, float, bool, np.array, np.atleast_1d, *(np.dtype(code).type for code in "?bHiqlLefdFD")]
    op, reference = getattr(engine, name), getattr(np, name)
    for chosen in itertools.product(kinds, repeat=op.nin):
        for values in [(4, 1), (9, 4), (0, 2)]:
            operands = [kind(value) for kind, value in zip(chosen, values, strict=False)]
            if (error := outcome(reference, *operands)) is TypeError:
                assert outcome(op, *operands) is error
                continue
            with np.errstate(all="ignore"):
                want, results = reference(*operands), [op(*operands), op(*operands)]
            for got in results:
                assert (got.dtype, got.shape, np.isscalar(got)) == (want.dtype, want.shape, np.isscalar(want))
                np.testing.assert_allclose(got * 1, want * 1, rtol=3 * np.finfo(np.result_type(want, "f2")).eps)


@pytest.mark.parametrize("shape", [(3, 4), (1, 4), (2, 1, 3)])
def test_small_operands_in_either_order_give_numpy_s_values_and_layout(shape, rng):
    for orders in list(itertools.product("CF", repeat=3)) * 2:
        a, b, out = (np.array(rng.random(shape), order=order) for order in orders)
        for got, want in [(engine.subtract(a, b), a - b), (engine.subtract(a, 2.0), a - 2), (engine.sqrt(b), b**0.5)]:
            assert np.array_equal(got, want) and got.flags.f_contiguous == want.flags.f_contiguous
        assert engine.subtract(a, b, out=out) is out and np.array_equal(out, a - b)
    square = rng.random((3, 3))
    want = -square.T
    assert np.array_equal(engine.negative(square.T, out=square), want)


def test_repeated_calls_on_scalars_still_warn_and_refuse():
    for _ in range(3):
        assert engine.log(np.float64(1)) == 0 and engine.add(1, 2) == 3
        with pytest.warns(RuntimeWarning, match="divide by zero"):
            assert engine.log(np.float64(0)) == -np.inf
        with pytest.raises(OverflowError):
            engine.add(2**70, 2)


def test_python_scalars_under_every_casting_rule_are_numpy_s(run_python):
    """In a process of its own, as `ufunc.resolve_dtypes` crashes on some of these."""
    program = """
        import itertools, numpy as np, engine
        from tests.checks import outcome
        arrays = [np.ones(2, dtype) for dtype in ("?", "u1", "i8", "f4", "f8", "c16", "g", "m8[s]")]
        rules = ("no", "equiv", "safe", "same_kind", "unsafe")
        names = ("multiply", "equal", "ldexp", "gcd")
        for name, x, scalar, rule in itertools.product(names, arrays, (2, 2.0, 2j, 10**40), rules):
            got, want = (outcome(getattr(xp, name), x, scalar, casting=rule) for xp in (engine, np))
            if want is OverflowError and rule in ("no", "equiv") and isinstance(got, type):
                continue  # the call has two faults
            if not (issubclass(got, want.__mro__[-4]) if type(got) is type(want) is type else got == want):
                print(name, x.dtype, scalar, rule, got, want)
    """
    assert run_python(program) == ""


def test_the_older_name_of_signature():
    assert_same(engine.add(1, 2, sig="dd->d"), np.float64(3))
    with pytest.raises(TypeError, match="sig"):
        engine.add(1, 2, sig="dd->d", signature="dd->d")


def test_each_name_is_that_of_its_twin():
    """pandas labels the columns of `transform([f])` with it."""
    for prefix, library in (("", np), ("special", scipy.special), ("linalg", np.linalg), ("fft", np.fft)):
        for name, op in registry.namespace(prefix).items():
            assert op.__name__ == getattr(getattr(library, name, op), "__name__", None), name
    assert_same(engine.fix(x=-1.5), np.float64(-1))


def test_the_array_api_names_are_numpy_s():
    assert engine.__array_api_version__ == np.__array_api_version__
    assert engine.__array_namespace_info__().default_device() == "cpu"


@pytest.mark.parametrize(
    "call",
    [
        "add(1, 2, ...)",
        "negative(1, out=(...,))",
        "add(3, 4, signature='i')",
        "add(3, 4, signature=(None,))",
        "add(3, 4, signature='%^->#')",
        "add(3, 4, signature=b'ii->i')",
        "add(3, 4, dtype=object, casting='equiv')",
        "add([1, 2], 1, where=[True, True])",
        "add([1, 2], 1, where=[True, True], out=None)",
        "clip([1, 2], 1, None, where=[True, True], out=None)",
        "kaiser(np.longdouble(3), 1)",
        "add.at(np.zeros(2, 'q'), [0], np.ones(1, 'q'))",
    ],
)
def test_results_warnings_and_exception_types_are_numpy_s(call):
    found = []
    for xp in ("engine", "np"):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                result = repr(eval(f"{xp}.{call}"))
            except (TypeError, ValueError) as error:
                result = type(error)
        found.append((result, [each.category for each in caught]))
    assert found[0] == found[1]


def test_a_tolerance_that_is_not_finite_is_an_invalid_value():
    for tolerance in (np.inf, np.array([1.0, np.nan]), np.inf):
        with pytest.warns(RuntimeWarning, match="atol is not valid"):
            engine.isclose([1, 2], [1, 2], atol=tolerance)
        with np.errstate(invalid="raise"), pytest.raises(FloatingPointError):
            engine.isclose([1, 2], [1, 2], tolerance)


def test_an_op_equals_the_ufunc_that_overrides_are_given():
    handled = {engine.add: "sum", engine.fix: "whole part"}
    assert (handled[np.add], handled[np.trunc]) == ("sum", "whole part") and np.add == engine.add
    assert not {engine.add_, engine.aten.add, engine.subtract, np.subtract, engine.sum} & handled.keys()
