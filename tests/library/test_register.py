"""Ops that are registered from Python."""

import ctypes
import ctypes.util
import inspect
import pickle

import dask
import dask.array as da
import numpy as np
import pandas as pd
import pytest

import engine
from tests.checks import assert_same, peak_of
from tests.samples import LAYOUTS

LIBM = ctypes.util.find_library("m")
LOOP = ctypes.CFUNCTYPE(
    ctypes.c_int, ctypes.POINTER(ctypes.c_void_p), ctypes.POINTER(ctypes.c_ssize_t), ctypes.c_ssize_t, ctypes.c_void_p
)


def from_libm(name, kind, inputs):
    function = getattr(ctypes.CDLL(LIBM), name)
    function.argtypes, function.restype = [kind] * inputs, kind
    return function


LOOPS = {
    "float64, float64 -> float64": from_libm("fmax", ctypes.c_double, 2),
    "ff->f": from_libm("fmaxf", ctypes.c_float, 2),
}
add = engine.register_op(f"{__name__}.add", LOOPS, identity=-np.inf, doc="Not what its name says.")
difference = engine.register_op(f"{__name__}.difference", {"dd->d": from_libm("fdim", ctypes.c_double, 2)})


def test_a_registered_op_is_a_whole_op(rng, capsys):
    a, b = rng.normal(size=(300, 200)), rng.normal(size=200)
    want = np.fmax(a, b)
    for layout in LAYOUTS.values():
        assert_same(add(layout(a), layout(b)), want)
    assert [add(np.ones(1, dtype), 2).dtype.name for dtype in ("i1", "f4", "i4")] == ["float32", "float32", "float64"]
    assert_same(add(a, b, out=np.zeros_like(a), where=a > 0), np.where(a > 0, want, 0))
    assert_same(add.inplace(a.copy(), b), want)
    assert add(engine.meta.empty((10**9, 1), "f4"), b).shape == (10**9, 200)
    for axis in (None, 0, 1):
        assert_same(add.reduce(a, axis), a.max(axis))
    assert add.reduce(a[:0]).tolist() == [-np.inf] * 200
    assert_same((add.accumulate(a, 1), add.outer(b, b)), (np.fmax.accumulate(a, 1), np.fmax.outer(b, b)))
    add.at(target := np.zeros(2), [1, 1], [5, 3])
    assert target.tolist() == [0, 5]
    fused = engine.fuse(lambda a, b: add(a * 2, b) + 1)
    assert_same(fused(a, b), np.fmax(a * 2, b) + 1)
    fused.explain(a, b)
    assert capsys.readouterr().out.count("stage ") == 1
    assert_same(engine.fuse(lambda a: add.reduce(a * 2) + add.outer(a[0], 0)[:1])(a), a.max(0) * 2 + max(a[0, 0], 0))
    assert pickle.loads(pickle.dumps([add, add.inplace])) == [add, add.inplace]
    assert "Not what" in add.__doc__ and [*inspect.signature(add).parameters][:3] == ["x1", "x2", "out"]
    with pytest.raises(TypeError, match=r"add: no kernel takes \(complex128"):
        add(a + 0j, b)


def test_a_loop_with_a_context_several_outputs_and_statuses():
    @LOOP
    def split(data, strides, n, context):
        divisor = ctypes.c_int64.from_address(context).value
        for i in range(n):
            value = ctypes.c_int64.from_address(data[2] + i * strides[2]).value
            if value < 0:
                return -value if value > -9 else -1
            ctypes.c_int64.from_address(data[0] + i * strides[0]).value = value // divisor
            ctypes.c_bool.from_address(data[1] + i * strides[1]).value = value % divisor == 0
        return 0

    divisor = ctypes.c_int64(3)
    op = engine.register_op(
        "split", {"int64 -> int64, bool": (split, ctypes.addressof(divisor))}, errors={1: KeyError("one")}
    )
    assert_same(op([3, 7]), (np.array([1, 2]), np.array([True, False])))
    for call in (op, engine.fuse(lambda x: op(x + 0)[1] ^ True)):
        for value, exception, match in [
            (-1, KeyError, "split: one"),
            (-2, RuntimeError, "split.*status 2"),
            (-9, RuntimeError, "65535"),
        ]:
            with pytest.raises(exception, match=match):
                call(np.array([1, value]))


def test_a_meta_runs_in_every_call():
    def meta(x, y):
        assert not isinstance(x, np.ndarray)
        if x.ndim != 1 or y <= 0:
            raise ValueError("positive: x must be a vector, and y positive")
        return float

    op = engine.register_op("positive", LOOPS, meta=meta)
    for call in (op, engine.fuse(lambda x, y: op(x, y))):
        for _ in range(2):
            assert_same(call(np.float32([1, 5]), 2.0), np.array([2.0, 5]))
        for x, y in [(np.ones(2, "f4"), -2.0), (engine.meta.empty((2, 2)), 2.0)]:
            with pytest.raises(ValueError, match="positive: "):
                call(x, y)


def test_cffi_and_numba_pointers():
    ffi = pytest.importorskip("cffi").FFI()
    ffi.cdef("double fdim(double, double); char* strchr(char*, int);")
    library = ffi.dlopen(LIBM)
    assert engine.register_op("fdim", {"dd->d": library.fdim})([5, 1], 2).tolist() == [3, 0]
    loop = ffi.callback("int(char**, const ssize_t*, ssize_t, void*)", lambda *_: 4)
    with pytest.raises(RuntimeError, match="status 4"):
        engine.register_op("failing", {"d->d": loop})(1.0)
    with pytest.raises(TypeError, match="signature"):
        engine.register_op("strchr", {"d->d": library.strchr})
    compiled = pytest.importorskip("numba").cfunc("int64(int64, int64, int64)")(lambda a, b, c: a * b - c)
    assert engine.register_op("fms", {"int64, int64, int64 -> int64": compiled})([2, 3], 4, 1).tolist() == [7, 11]


@pytest.mark.parametrize(
    ("exception", "match", "loops", "options"),
    [
        (TypeError, "types must read", {"dd": 1}, {}),
        (TypeError, "types must read", {"float63 -> float64": 1}, {}),
        (TypeError, "types must read", {"float -> float": 1}, {}),
        (ValueError, "same dtypes", {"d->d": 1, "float64 -> float64": 1}, {}),
        (TypeError, "no loops of object", {"O->O": 1}, {}),
        (TypeError, "function pointer, not function", {"d->d": lambda x: x}, {}),
        (TypeError, "no argtypes", {"d->d": ctypes.CDLL(LIBM).cbrt}, {}),
        (TypeError, r"takes \(float32, float32\)", {"dd->d": LOOPS["ff->f"]}, {}),
        (ValueError, "null", {"d->d": LOOP()}, {}),
        (ValueError, "differ", {**LOOPS, "d->d": 1}, {}),
        (ValueError, "identity", {"d->d": 1}, {"identity": 0}),
        (ValueError, "cost", LOOPS, {"cost": "dear"}),
        (TypeError, "errors", LOOPS, {"errors": {1: "bad"}}),
        (TypeError, "loops must", {}, {}),
    ],
)
def test_a_bad_registration_is_refused(exception, match, loops, options):
    with pytest.raises(exception, match=f"bad: .*{match}"):
        engine.register_op("bad", loops, **options)


def flipped_meta(x, *, dtype=np.float32):
    if x.ndim != 2:
        raise ValueError("flipped: x must be a matrix")
    return engine.meta.empty(x.shape, dtype, "F")


def flipped_impl(out, x, *, dtype):
    assert out.flags.f_contiguous and out.dtype == dtype
    for row in range(len(x)):  # wrong if the output is the input
        out[row] = x[-1 - row]


flipped = engine.register_structured_op(f"{__name__}.flipped", flipped_meta, flipped_impl, inplace=True)


def test_a_structured_op_from_two_functions():
    x = np.arange(6.0).reshape(3, 2)
    assert_same(flipped(x), x[::-1].astype("f4"))
    assert flipped(engine.meta.like(x)).strides == flipped(x).strides
    assert_same(flipped.inplace(np.asfortranarray(x), dtype=float), x[::-1])
    assert_same(flipped(x, out=np.empty((3, 2))), x[::-1])
    assert_same(engine.fuse(lambda x: flipped(x + 1) * 2)(x), (x[::-1] * 2 + 2).astype("f4"))
    assert pickle.loads(pickle.dumps(flipped)) is flipped
    for exception, call in [
        (ValueError, lambda: flipped(x[0])),
        (ValueError, lambda: flipped(x, out=np.empty(6))),
        (TypeError, lambda: flipped(x, 1)),
        (TypeError, lambda: engine.register_structured_op("flipped", lambda *x: x, flipped_impl)),
        (TypeError, lambda: engine.register_structured_op("flipped", lambda x: x.shape, flipped_impl)(x)),
    ]:
        with pytest.raises(exception, match="flipped"):
            call()


def test_a_structured_op_converts_every_array_argument():
    def meta(x, y, repeats=(1,), *, weights=None):
        return engine.meta.empty(np.broadcast_shapes(x.shape, y.shape), np.result_type(x.dtype, y.dtype))

    def impl(out, x, y, repeats, *, weights):
        seen.append([type(each) for each in (x, y, repeats, weights)])
        out[...] = x + y

    seen, x = [], np.arange(3.0)
    op = engine.register_structured_op("plus", meta, impl)
    for y in ([1, 2, 3], (1, 2, 3), range(1, 4), memoryview(x + 1), pd.Series(x + 1), [np.int8(1), 2, 3]):
        assert_same(op(x, y, [2, 3]), 2 * x + 1)
    assert_same(op(1, 2.0, [2], weights=memoryview(x)), np.float64(3))
    assert seen == [[np.ndarray, np.ndarray, list, type(None)]] * 6 + [[np.ndarray, np.ndarray, list, np.ndarray]]
    declared = engine.register_structured_op("plus", meta, impl, arrays=["weights"])
    declared(x, x, weights=[1, 2]), declared(x, x)
    assert [kinds[3] for kinds in seen[-2:]] == [np.ndarray, type(None)]
    with pytest.raises(AttributeError, match="'str' object has no attribute 'shape'"):
        op(x, "abc")
    with pytest.raises(ValueError, match="plus: arrays must list some of the parameters x, y, repeats, weights"):
        engine.register_structured_op("plus", meta, impl, arrays=["z"])


def step_meta(position, velocity):
    if position.shape != velocity.shape:
        raise ValueError("step: the shapes differ")


def step_impl(position, velocity):
    for index in range(2):  # one part after the other, so that an overlap would show
        position[index::2] += velocity[index::2]


def test_a_structured_op_declares_what_it_writes():
    step = engine.register_structured_op("step", step_meta, step_impl, writes=["position"])
    x = np.arange(4.0)
    assert step(x, [1, 1, 1, 1]) is None and x.tolist() == [1, 2, 3, 4]
    step(x, x[::-1])
    assert x.tolist() == [5] * 4 and step(engine.meta.like(x), x) is None
    both = engine.register_structured_op("step", step_meta, step_impl, writes=["position", "velocity"])
    swapped = engine.register_structured_op("step", step_meta, step_impl, writes=["velocity"])
    for exception, match, call in [
        (TypeError, "step: position is written, so it must be an array, not list", lambda: step([0.0] * 4, x)),
        (ValueError, "step: position is written, but .* read-only", lambda: step(np.broadcast_to(x, 4), x)),
        (ValueError, "step: position and velocity are both written", lambda: both(x, x)),
        (ValueError, "read-only", lambda: swapped(x, x.copy())),
        (
            ValueError,
            "step: writes must list",
            lambda: engine.register_structured_op("step", step_meta, id, writes="x"),
        ),
    ]:
        with pytest.raises(exception, match=match):
            call()
    assert x.tolist() == [5] * 4


@pytest.mark.parametrize("writes", [["position"], None])
def test_fuse_orders_a_structured_op_s_writes(rng, writes):
    step = engine.register_structured_op(
        "step", lambda position, velocity: engine.meta.empty(()), lambda _, *more: step_impl(*more), writes=writes
    )

    def program(position, velocity):
        before = position * 2
        step(position, velocity + 1)
        return before + position

    x, v = rng.random((2, 100_000))
    fused, ours = engine.fuse(program), x.copy()
    for _ in range(3):
        assert_same((fused(ours, v), ours), (program(x, v), x))


def test_reduce_fuses_with_no_temporary(rng):
    a, b = rng.random((2, 500, 400))
    remainder = engine.register_op("remainder", {"dd->d": from_libm("fmod", ctypes.c_double, 2)})
    for function in [
        lambda a, b: add.reduce(a * b, None),
        lambda a, b: add.reduce(add(a, b) - 1, axis=1, keepdims=True),
        lambda a, b: remainder.reduce(1 / a + b, 0),
        lambda a, b: remainder.reduce(1 / a + b, 1),
    ]:
        fused = engine.fuse(function)
        assert_same(fused(a, b), function(a, b))
        assert peak_of(lambda: fused(a, b)) < a.nbytes / 8  # noqa: B023


def test_a_fold_s_status_is_its_own_error():
    @LOOP
    def refuse(data, strides, n, context):
        return 3

    op = engine.register_op("refuse", {"dd->d": refuse}, identity=0, errors={3: KeyError("no")})
    x = np.ones(100_000)
    for call in (engine.fuse(lambda x: op.reduce(x * 2)), lambda x: op.reduce(x, where=x > 0)):
        with pytest.raises(KeyError, match=r"refuse\.reduce: no"):
            call(x)


@pytest.mark.parametrize("op", [add, difference, engine.subtract, engine.maximum, engine.gcd], ids=repr)
def test_reduce_stays_lazy_on_dask(rng, op):
    x = rng.integers(-99, 99, (20, 30)).astype(int if op is engine.gcd else float)
    lazy, is_free = da.from_array(x, ((3, 0, 17), 7)), op not in (difference, engine.subtract)
    cases = [{}, {"axis": 1, "keepdims": True}, {"axis": -1, "initial": 7}, {"axis": ()}]
    cases += [{"axis": None}, {"axis": (0, 1), "keepdims": True}, {"where": x[0] > 0, "initial": 5}] * is_free
    for options in cases:
        with dask.config.set(scheduler=pytest.fail):
            result = op.reduce(lazy, **options)
        assert result.shape == np.shape(op.reduce(x, **options))
        assert_same(np.asarray(result.compute()), np.asarray(op.reduce(x, **options)))
