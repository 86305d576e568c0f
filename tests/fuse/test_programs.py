"""`fuse(f)` does what `f` does: in random programs, and where Python can tell a proxy from an array."""

import copy
import functools
import io
import math
import pickle
import signal
import threading
import time
import types
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import scipy.linalg
import scipy.ndimage
import scipy.sparse
import scipy.special

import engine
from engine._fuse import stages
from tests.as_numpy import assert_same_behaviour, watch
from tests.fuse.programs import check_program, limits

X = np.linspace(-1, 3, 48).reshape(6, 8)
SHARED = np.zeros((6, 8))


@pytest.fixture(autouse=True)
def recording_small_arrays():
    with limits(min_size=2, copied_bytes=0, strip_bytes=128):
        yield


@pytest.mark.parametrize("block", range(8))
def test_random_programs(block):
    before = stages.compiled_for.cache_info()
    assert sum(map(check_program, range(50 * block, 50 * block + 50))) > 40
    after = stages.compiled_for.cache_info()
    assert after.hits + after.misses - before.hits - before.misses > 300  # so they did run as stages


def alike(function, *args):
    fused = engine.fuse(function)
    for _ in range(2):
        got, want = (watch(each, copy.deepcopy(args)) for each in (fused, function))
        assert_same_behaviour(got, want, warnings_too=False)
        assert {kind for kind, _ in got.warned} == {kind for kind, _ in want.warned}


def shuffles(x):
    y = x * 2
    np.random.default_rng(0).shuffle(y)
    return y


def draws_into(x):
    y = x + 1
    np.random.default_rng(0).random(out=x)
    return y


def reshapes(x):
    y = x + 1
    x.shape = (8, 6)
    return y


def locks(x):
    x.flags.writeable = False
    x += 1


def keeps_a_view(x):
    held, doubled = np.asarray(memoryview(x)), x * 2
    held[0] = 9
    tripled = x * 3
    held[1] = 7
    return doubled, tripled


def writes_through_a_library(x):
    y = x * 2
    scipy.linalg.lu_factor(x[:, :6].T.copy().T, overwrite_a=True)
    scipy.ndimage.uniform_filter(y + 1, 3, output=x)
    io.BytesIO(bytes(range(16))).readinto(y[0])
    return y


def raises_between_writes(x):
    x[0] = x[1] * 2
    x[1:] += x[:-1] + np.ones(5)
    x[2] = 0


def catches(x):
    y = x * 2
    try:
        x += 1
        y = y + x[10]
    except IndexError:
        y -= x
    return y


def raises_at_its_statement(x):
    steps = 0
    try:
        with np.errstate(invalid="raise"):
            y = np.sqrt(x)
            steps += 1
            x[:] = y
    except FloatingPointError:
        return steps


def silences(x):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        y = np.log(x)
    return y + 1


def iterates(x):
    while x.max() > 0.1:
        x = x / 2
    return [row.sum() * each for row, each in zip(x * 2, (x + 1)[0], strict=False)]


def in_threads(x):
    y = x * 2
    with ThreadPoolExecutor(2) as pool:
        return [*pool.map(lambda row: (row + y).sum(), x + 1)]


def selects(x):
    y = x.copy()
    y[x > 0] = np.log(x[x > 0]) / x[x > 0]
    whole = (x * 4).astype(int)
    whole[whole != 0] = 100 // whole[whole != 0]
    return y, whole, x[x > 0] * 2


def writes_by_rare_means(x):
    first = x * 2
    np.add.outer(np.arange(6.0), np.arange(8.0), out=x)
    second = x + 1
    np.modf(first, None, x)
    third = x - 1
    np.median(x, overwrite_input=True)
    x.fill(0)
    return first, second, third


def loops_over_elements(x):
    y = x * 2
    for _ in range(3):
        for i in range(6):
            for j in range(1, 8):
                x[i, j] += x[i, j - 1] / 8
    return y, x


def rebinds_a_dead_name(x):
    y = x * 2  # noqa: F841
    names = "y"
    x[1:] = x[:-1] + 1
    return pd.eval(names + " + 1", engine="python")


@pytest.mark.parametrize(
    "function",
    [
        shuffles, draws_into, reshapes, locks, keeps_a_view, writes_through_a_library, raises_between_writes, catches,
        raises_at_its_statement, silences, iterates, in_threads, selects, rebinds_a_dead_name,
        writes_by_rare_means, loops_over_elements, lambda x: (x > 1) ** 2,
        lambda x: (type(x + 1) is np.ndarray, isinstance(x + 1, np.ndarray), type(x * 2).__name__, (x + 1).base),
        lambda x: (np.isscalar((x + 1).sum()), np.isscalar(x + 1), isinstance((x * 2)[0, 0], float), x.flags.owndata),
        lambda x: (repr(x + 1), str(x * 2), f"{(x + 1).max():.2f}", (x + 1).tolist(), 2.0 in x * 1, len(x.T)),
        lambda x: (math.sqrt((x * x).sum()), int((x > 0).sum()), complex((x + 1)[0, 0]), (x + 1).item(3)),
        lambda x: (pickle.loads(pickle.dumps(x + 1)), copy.copy(x * 2), copy.deepcopy([x * 3]), (x + 1).tobytes()),
        lambda x: (np.array([x + 1, x * 2]), np.stack([x - 1, x]), np.block([[x + 1], [x]]), np.asarray(x) is x),
        lambda x: (np.ndarray.sum(x + 1), np.ones(6).dot(x + 1), np.ones((6, 8))[x > 0], [1, 2] * (x + 1)[0, :2]),
        lambda x: (scipy.special.logsumexp(x + 1), scipy.sparse.csr_array(x * 2) @ x.T, pd.Series(x[0] + 1).sum()),
        lambda x: (np.ma.masked_less(x + 1, 1).sum(), (x * 2 + pd.Series(range(8)).to_numpy()).T.reshape(-1)),
        lambda x: (divmod(x + 1, 2), x**2, (x + 2) ** 0.5, 2**x, x @ x.T, ~(x > 0), x == "a", (x + 0j).conj().imag),
        lambda x: (x.T + 1, (x.T * 2).copy(), x[::-1, ::2].astype("f4"), np.roll(x.T, 1, 0), np.zeros_like(x.T + 1)),
        lambda x: np.log(x) + 1,
        lambda x: (x + 1).astype("u1") + 300,
        lambda x: x.astype("f4") * 1e300,
        lambda x: (x * 2).astype(int).__iadd__(0.5),
        lambda x: (x * 2).nothing,
        lambda x: hash(x + 1),
        lambda x: bool(x + 1),
        lambda x: x[(x * 9).astype(int)] + 1,
        lambda x: np.broadcast_to(x[0] + 1, (6, 8)).__iadd__(1),
        lambda x: (x.astype("f4") * 1e38).mean(axis=1),
    ],
)  # fmt: skip
def test_python_sees_arrays(function):
    alike(function, X)


def test_a_second_way_to_an_argument():
    def function(x):
        y = x + 1
        SHARED.flat[0] += 5
        return y, x is SHARED

    SHARED[:] = 0
    y, is_same = engine.fuse(function)(SHARED)
    assert is_same and (y == 1).all() and SHARED[0, 0] == 5


def test_views_of_one_array_as_arguments():
    def function(u, v, row):
        edge = u[0, :1]
        edge *= 0.5
        edge = v[0, :1]
        doubled = v * 2
        edge *= 0.5
        row += 1
        return doubled

    def run(function):
        state = np.stack([X, X])
        return function(*state, state[1, 2, :1]), state

    for got, want in zip(run(engine.fuse(function)), run(function), strict=True):
        np.testing.assert_array_equal(got, want)


def test_a_function_s_attribute_is_read_at_each_call():
    def scaled(x):
        return x * scaled.k

    fused = engine.fuse(scaled)
    for scaled.k in range(3):
        np.testing.assert_array_equal(fused(X), X * scaled.k)


def test_a_warning_that_is_caught_comes_at_its_statement():
    def function(x):
        try:
            y = x / 0
        except RuntimeWarning:
            y = x
        return y

    assert engine.fuse(function)(X) is X


def test_a_proxy_that_escapes_is_its_array():
    kept, state = [], types.SimpleNamespace()

    def function(x):
        state.y = y = x * 2
        kept.extend([y[1:], x, weakref.ref(y), functools.partial(y.sum)])
        return {"y": y, "x": x}

    x = X.copy()
    result = engine.fuse(function)(x)
    assert result["x"] is x and result["y"] is state.y is kept[2]() and result["y"].flags.owndata
    assert {type(state.y), type(kept[0]), type(kept[1])} == {np.ndarray} and np.shares_memory(kept[1], x)
    state.y[:] = 1
    assert (kept[0] == 1).all() and kept[3]() == 48


def test_lists_and_dicts_stay_the_caller_s():
    def function(state, losses):
        state["x"] = state["x"] * 2
        losses.append(float(state["x"].sum()))

    state, losses = {"x": X}, [0.0]
    engine.fuse(function)(state, losses)
    engine.fuse(lambda x, losses: losses.append(len(losses * 2)))(X, losses)
    assert type(state["x"]) is np.ndarray and losses == [0, (X * 2).sum(), 4]
    log, shape = [], [3, 4]
    assert engine.fuse(lambda shape, log: log.append(np.zeros([*shape, 2]).shape) or shape)(shape, log) is shape
    assert log == [(3, 4, 2)]


def test_a_slice_of_a_list_of_numbers_is_one_too():
    assert engine.fuse(lambda shape: np.zeros(shape[:-1] + [4]).shape)([2, 3]) == (2, 4)  # noqa: RUF005
    assert engine.fuse(lambda x: x[1:] - x[:-1])([1, 3, 7]).tolist() == [2, 4]
    first, rest = engine.fuse(lambda x: (x[0], x[1:]))([1, 3, 7])
    assert (first, type(rest), rest) == (1, list, [3, 7])


def test_a_generator_and_a_recursion():
    def halves(x):
        while True:
            yield (x := x / 2)

    @engine.fuse
    def power(x, n):
        return x if n == 1 else x * power(x + 0, n - 1)

    made = engine.fuse(halves)(X)
    np.testing.assert_array_equal([next(made), next(made), power(X, 3)], [X / 2, X / 4, X * (X * X)])


def test_another_thread_may_read_what_escapes():
    state, wrong = types.SimpleNamespace(u=np.zeros(5000), is_done=False), []

    def look():
        while not state.is_done:
            u = state.u
            wrong.extend([u] * bool(u[0] != (u + 0)[-1] or np.ptp(u)))

    def function(u):
        for _ in range(300):
            state.u = u = u + 1
            time.sleep(0)
        return u

    thread = threading.Thread(target=look)
    thread.start()
    try:
        assert (engine.fuse(function)(state.u.copy()) == 300).all()
    finally:
        state.is_done = True
        thread.join()
    assert not wrong


def test_a_warning_that_is_an_error_leaves_whole_results():
    def function(x, kept):
        kept.append(np.roll(1 / x, 1, 0))

    x, kept = np.zeros((6, 8)), []
    with pytest.raises(RuntimeWarning, match="divide by zero"):
        engine.fuse(function)(x, kept)
    assert type(kept[0]) is np.ndarray and (kept[0] == np.inf).all()


def test_an_interrupt_is_heard_between_stages():
    def endless(x):
        for _ in range(10**7):
            x += 1

    x, before = np.zeros(1000), signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            engine.fuse(endless)(x)
    finally:
        signal.signal(signal.SIGALRM, before)
    assert (x == x[0]).all() and x[0] < 10**7


@pytest.mark.parametrize(
    ("function", "a", "b"),
    [
        (lambda a, b: a // b + 1, pd.Series([-7, 5, 0]), pd.Series([4, 0, 0])),
        (lambda a, b: (a > 2) | b, pd.Series([1, None], dtype="Int64"), pd.Series([False, True])),
        (lambda a, b: (a > 2) & b, pd.Series([1, 7]), pd.Series([2, 3])),
        (lambda a, b: a * np.float64(2) + b, pd.Series([1, 2], dtype="f4"), pd.Series([1, 2], dtype="f4")),
        (lambda a, b: (a > 1) | (b > 1), pd.Series([1.0, 2]), pd.Series([3.0, 4], [1, 2])),
        (lambda a, b: 1 / a + np.clip(b, np.nan, 3), pd.Series([0.0, 2]), pd.Series([3.0, 4])),
        (lambda a, b: 1 / a + b, pd.Series([0.0, 2]), pd.Series([3.0, 4])),
    ],
)
def test_pandas_keeps_its_own_arithmetic(function, a, b):
    pd.testing.assert_series_equal(engine.fuse(function)(a, b), function(a, b))


def test_a_function_with_effects_runs_once_on_pandas_objects():
    rng, plain = np.random.default_rng(0), np.random.default_rng(0)
    result = engine.fuse(lambda x: x + rng.random())(pd.Series([0.0]))
    assert result[0] == plain.random() and rng.random() == plain.random()
