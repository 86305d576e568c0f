"""Plans: an op's Python code runs once per key, and its steps run at every call."""

import threading
import tracemalloc
import warnings
import weakref

import numpy as np
import pytest

import engine
from engine._core import arguments, compat, planning
from engine._dispatch import fallback, plan_cache, structured_op
from tests.checks import assert_same, python_frames
from tests.dispatch.ops import make_op

X = np.arange(12.0).reshape(3, 4)


def counted(declaration, function, **fields):
    """A composite, and a list that grows each time its Python code runs."""
    runs = []
    return make_op(declaration, lambda *args, **kwargs: runs.append(0) or function(*args, **kwargs), **fields), runs


def test_a_repeated_call_runs_no_python_and_reads_new_values():
    op, runs = counted("f(x: Array, n: int = 1)", lambda x, n: engine.sum(x[:, n:] * x[:, :-n], 0))
    for x in (X, X + 1, X * X):
        assert_same(op(x), np.sum(x[:, 1:] * x[:, :-1], 0))
    assert len(runs) == 1 and not python_frames(op, X)


def test_all_that_python_can_see_is_in_the_key():
    unaligned = np.zeros(97, "u1")[1:].view("f8").reshape(3, 4)
    read_only = np.broadcast_to(X, X.shape)
    arrays = [X, X.T, X[:2], X.copy("F"), X.astype("i8"), X.astype(">f8"), unaligned, read_only, X.tolist(), X[0, 0]]
    arrays += [X[0, 0, ...], X.astype(np.dtype("f8", metadata={"unit": "m"}))]
    settings = [0, 0.0, -0.0, False, True, 1, None, ..., "a", "b", (0,), [0], (0, 0), ((0,), 0), 1j, float, np.int64(0)]
    settings += [np.int64(1), np.dtype("f4"), np.dtype("f8")]

    def describe(x, setting):
        return x.__class__, x.shape, x.strides, x.dtype, x.dtype.metadata, x.flags.num & 0x500, repr(setting)

    op = make_op("f(x: Array, setting: Any)", describe)
    for _ in range(2):
        for x in arrays:
            for setting in settings:
                op(X, 0)  # a hit, so that the op does not back off
                assert op(x, setting) == (type(x), *describe(np.asarray(x), setting)[1:])


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x if x[0, 0] else -x,
        lambda x: x * float(x[1, 1]),
        lambda x: np.sort(x, 0),
        lambda x: x[x > 5],
        lambda x: x + x.max(),
        lambda x: np.multiply(x, 2),
        lambda x: engine.add(x, 1, out=np.empty(x.shape)),
    ],
)
def test_code_that_reads_values_runs_at_every_call(function):
    op = make_op("f(x: Array)", function)
    for x in (X, X[::-1].copy(), X + 7):
        assert_same(op(x), function(x))


def test_a_result_that_python_made_is_not_shared_between_calls():
    op = make_op("f(x: Array)", lambda x: np.zeros(x.shape))
    op(X)[...] = 1
    assert not op(X).any()


@pytest.mark.parametrize(
    "view",
    [
        lambda x: x[1:, ::-2].T,
        lambda x: x[-1, 2],
        lambda x: x[-1, 2, ...],
        lambda x: x.reshape(2, 6)[1],
        lambda x: x.T.reshape(-1),
        lambda x: x.T.ravel("K"),
        lambda x: x.view("c16").imag,
        lambda x: x.diagonal(1),
        lambda x: np.broadcast_to(x[:, :1], (2, 3, 5)),
        lambda x: x[3:],
    ],
)
def test_views_of_placeholders_are_numpy_s(view):
    op = make_op("f(x: Viewed[Array])", view)
    for x in (X, X + 1):
        got, want = op(x), view(x)
        assert_same(got, want)
        assert (type(got), np.shares_memory(got, x), got.flags.writeable) == (
            type(want), np.shares_memory(want, x), want.flags.writeable,
        )  # fmt: skip
    assert not python_frames(op, X)


def test_overlap_with_out_is_seen_at_every_call():
    memory = np.arange(40.0)
    for start in (20, 1, 20, 0, 3):
        x, out = memory[:10], memory[start : start + 10]
        want = np.cumsum(x[::-1])
        assert_same(engine.cumsum(x[::-1], out=out), want)


def test_elementwise_steps_see_overlap_masks_and_scalars_at_every_call():
    memory = np.arange(40.0)
    for start in (20, 1, 20, 0, 3):
        x, out = memory[:10], memory[start : start + 10]
        want = np.where(x > start % 7, x[::-1], out)
        engine.copyto(out, x[::-1], where=x > start % 7)
        assert_same(out, want)
    for _ in range(2):
        with pytest.warns(RuntimeWarning, match="overflow"):
            assert engine.clamp_min(np.ones(2, "f4"), 1e300)[0] == np.inf
        with pytest.warns(np.exceptions.ComplexWarning):
            assert engine.astype(X * 1j + 1, "f4")[0, 0] == 1


def test_warnings_errors_and_errstate_act_at_every_call():
    def function(x):
        arguments.warn("careful")
        with planning.ignoring("divide"):
            inverse = 1 / x
        planning.call_if(engine.isnan(x[0]), arguments.warn, "NaN", UserWarning)
        return inverse * 0

    op = make_op("f(x: Array)", function)
    for first, more in [(1.0, []), (0.0, ["invalid"]), (np.nan, ["NaN"]), (1.0, [])]:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            op(np.array([first, 2]))
        assert [str(each.message).split()[0] for each in caught] == ["careful", *more]
    with np.errstate(all="raise"), warnings.catch_warnings(action="ignore"), pytest.raises(FloatingPointError):
        op(np.zeros(2))
    with pytest.warns(RuntimeWarning, match="divide"):
        engine.divide(1.0, 0.0)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: engine.copyto(x, 1e300),
        lambda x: engine.clamp_min(x, 1e300),
        lambda x: engine.nn.pad(x, (1, 1), value=1e300),
        lambda x: engine.divide.outer(1.0, 0.0),
        lambda x: engine.add.outer(x, x, where=np.ones((3, 3), bool)),
    ],
)
def test_a_warning_that_planning_meets_comes_once_at_every_call(call):
    plan_cache.clear()
    for _ in range(3):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            call(np.ones(3, "f4"))
        assert len(caught) == 1 or not (caught or compat.WARNS_OF_WHERE)


def test_errors_name_the_type_of_the_argument():
    for call in (lambda: engine.astype([1], "f8"), lambda: engine.copyto([1.0], 1), lambda: engine.add.at([1], [0], 1)):
        with pytest.raises(TypeError, match="not list"):
            call()


def test_results_own_their_data_in_any_order():
    assert engine.sort(X.T).flags.owndata and engine.sort(X.T).strides == np.sort(X.T).strides


@pytest.mark.parametrize("count", [64, 65])
def test_a_long_list_of_small_arrays_is_not_planned(count):
    pieces = [np.full(3, n) for n in range(count)]
    engine.empty_cache()
    assert_same(engine.concatenate(pieces), np.concatenate(pieces))
    assert_same(engine.aten.stack(pieces), np.stack(pieces))
    assert engine.stack([pieces[0], *map(engine.meta.like, pieces)]).shape == (count + 1, 3)
    engine.empty_cache()
    engine.concatenate(pieces)
    assert plan_cache.info()[0] == (count == 64)


def test_a_plan_holds_no_argument_and_frees_its_scratch_early():
    def chain(x):
        for _ in range(20):
            x = x + 1
        return x

    op, x = make_op("f(x: Array)", chain), np.zeros(10_000)
    op(x)
    tracemalloc.start()
    result = op(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result[0] == 20 and peak < 3 * x.nbytes
    references = weakref.ref(x), weakref.ref(result)
    del x, result
    assert [each() for each in references] == [None, None]


def test_a_loop_of_new_keys_records_only_those_that_come_again(monkeypatch):
    monkeypatch.setattr(structured_op, "monotonic", lambda: 0.0)
    op, recorded = make_op("f(x: Array)", lambda x: recorded.append(planning.is_recording()) or x + 1), []
    for n in [*range(100), 99, 99, 100]:
        assert_same(op(np.zeros(n)), np.ones(n))
    assert recorded == [True] * 64 + [False] * 36 + [True, True]


def test_the_cache_is_bounded_by_count_and_by_bytes():
    op = make_op("f(x: Array, n: int, size: int)", lambda x, n, size: planning.call(len, np.zeros(size)))
    for n in range(9000):
        assert op(X, n, 1) == op(X, n, 1) == op(X, n, 1) == 1
    assert 3000 < plan_cache.info()[0] <= 4096
    for n in range(100):
        assert op(X, n, 1 << 17) == 1 << 17
        assert plan_cache.info()[1] <= 1 << 25


def test_threads_share_plans():
    wrong = []

    def work(seed):
        for n in np.random.default_rng(seed).integers(1, 300, 1500):
            wrong.extend([n] * int(engine.ptp(np.arange(n) * seed) != (n - 1) * seed))
            if n == 1:
                plan_cache.clear()

    threads = [threading.Thread(target=work, args=(seed,)) for seed in range(1, 5)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert not wrong


def test_each_fallback_is_counted_under_its_reason():
    before = fallback.counts()
    for _ in range(3):
        engine.sum(X.astype(object))
        engine.sum(np.ma.array(X))
        engine.add(X.astype(object), 1)
        engine.add.reduce(X.astype(object))
    grown = {key: count - before.get(key, 0) for key, count in fallback.counts().items() if count != before.get(key, 0)}
    keys = [(name, fallback.NO_KERNEL) for name in ("sum", "add", "add.reduce")] + [("sum", fallback.FOREIGN_ARRAY)]
    assert grown == dict.fromkeys(keys, 3)
