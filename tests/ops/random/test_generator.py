"""fast_rng: its bits against Philox's definition, its distributions by seeded tests, and its calls against NumPy's."""

import copy
import inspect
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import stats

import engine
from engine.random import fast_rng
from tests.checks import assert_same
from tests.ops.random.test_sampling import LEVEL, philox

N = 1024  # the fewest draws that the engine makes
METHODS = {
    "random": (), "standard_normal": (), "standard_exponential": (), "normal": (1, 2), "lognormal": (1, 0.5),
    "uniform": (-1, 4), "exponential": (3,), "integers": (-5, 2**62),
}  # fmt: skip


def draw(rng, name, size):
    return getattr(rng, name)(*METHODS[name], size=size)


@pytest.mark.parametrize("name", METHODS)
def test_small_draws_are_numpy_s_and_the_signature_too(name):
    assert inspect.signature(getattr(fast_rng(), name)) == inspect.signature(getattr(np.random.default_rng(), name))
    for size in (None, (), 0, (3, 341), N - 1):
        got, want = draw(fast_rng(1), name, size), draw(np.random.default_rng(1), name, size)
        assert type(got) is type(want) and np.array_equal(got, want)
    assert (draw(fast_rng(1), name, N) != draw(np.random.default_rng(1), name, N)).all()


@pytest.mark.per_target
def test_large_draws_are_those_of_the_ops():
    assert_same(fast_rng(2).normal(1, 2, (3, 999)), engine.random.normal(1, 2, (3, 999), rng=2))
    assert_same(fast_rng(2).random(N), engine.random.uniform(size=N, rng=2))
    assert_same(fast_rng(2).random(N, "f4"), (fast_rng(2).random(N) * 2**24 // 1 / 2**24).astype("f4"))
    assert_same(fast_rng(2).lognormal(1, 2, N), engine.exp(fast_rng(2).normal(1, 2, N)))


@pytest.mark.per_target
@pytest.mark.parametrize("choices", [1, 6, 2**32 - 1, 2**32, 2**63 + 1, 2**64])
def test_integers_follow_lemire_s_method(choices):
    key = [int(word) % 2**32 for word in np.random.default_rng(3).bit_generator.random_raw(4)]
    draws = fast_rng(3).integers(-(2**63), choices - 2**63, N + 9)
    for index in [*range(70), 511, 512, N + 8]:
        for attempt in range(99):
            words = philox([index // 64 * 32 + index % 32, 0, key[2], key[3] + attempt], key[:2])[index // 32 % 2 * 2 :]
            upper, lower = divmod((words[0] | words[1] << 32) * choices, 2**64)
            if lower >= 2**64 % choices:
                break
        assert int(draws[index]) == upper - 2**63


@pytest.mark.per_target
def test_integers_have_no_bias():
    """Without rejection, a third of these values would be twice as likely as the others."""
    draws = fast_rng(4).integers(0, 3 * 2**62, 60_000, np.uint64)
    assert stats.chisquare(np.bincount((draws % 3 + draws // 2**60 * 3).astype(int))).pvalue > LEVEL
    assert stats.chisquare(np.bincount(fast_rng(4).integers(1000, size=200_000))).pvalue > LEVEL


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", "u4", "i8", "u8"])
def test_integers_reach_both_ends_of_each_dtype(dtype):
    least, greatest = (0, 1) if dtype == "?" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
    rng, ends = fast_rng(5), np.array([[least, greatest - 1], [least + 1, greatest]], dtype)
    draws = rng.integers(*ends, (N, 2), dtype, endpoint=True)
    assert_same(np.array([draws.min(0), draws.max(0)]), ends)
    assert_same(np.unique(rng.integers([greatest - 1], greatest + 1, N, dtype)), ends[:, 1])
    assert (rng.integers(ends[0, 1], ends[1, 1], N, dtype) == greatest - 1).all()
    whole = rng.integers(least, greatest, 4 * N, dtype, endpoint=True)
    assert stats.binomtest(int((whole > (least + greatest) // 2).sum()), 4 * N).pvalue > LEVEL


@pytest.mark.per_target
@pytest.mark.parametrize(
    ("name", "distribution"),
    [
        ("random", stats.uniform()), ("standard_normal", stats.norm()), ("standard_exponential", stats.expon()),
        ("normal", stats.norm(1, 2)), ("lognormal", stats.lognorm(0.5, 0, np.e)), ("uniform", stats.uniform(-1, 5)),
        ("exponential", stats.expon(0, 3)),
    ],
)  # fmt: skip
def test_distributions_fit(name, distribution):
    assert stats.kstest(draw(fast_rng(6), name, 2**17), distribution.cdf).pvalue > LEVEL
    if not METHODS[name]:
        narrow = getattr(fast_rng(7), name)(2**15, np.float32)
        assert narrow.dtype == np.float32 and stats.kstest(narrow, distribution.cdf).pvalue > LEVEL


def test_successive_calls_and_children_are_independent():
    rng = fast_rng(8)
    children = rng.spawn(2)
    assert all(type(child) is type(rng) for child in children)
    first, *others = (each.integers(8, size=2**15) for each in (rng, rng, *children, fast_rng(9)))
    for a, b in [*((first, other) for other in others), others[1:3]]:
        assert stats.chisquare(np.bincount(8 * a + b)).pvalue > LEVEL


@pytest.mark.parametrize("name", METHODS)
def test_draws_do_not_depend_on_the_thread_count(name):
    results = []
    for count in (1, 2, 3):
        with engine.threads(count):
            results.append(draw(fast_rng(10), name, 50_001))
    assert_same((results[1], results[2]), (results[0], results[0]))


def test_python_threads_that_share_a_generator_get_each_of_its_arrays_once():
    shared, alone = fast_rng(11), fast_rng(11)
    with ThreadPoolExecutor(4) as pool:
        arrays = [*pool.map(shared.random, [20_000] * 40)]
    assert sorted(x.tobytes() for x in arrays) == sorted(alone.random(20_000).tobytes() for _ in arrays)


def test_parameters_broadcast():
    row, column = np.array([1, 2, 3], ">i2"), np.linspace(1, 2, 700)[::-1, None]
    assert_same(fast_rng(12).normal(row, column), fast_rng(12).standard_normal((700, 3)) * column + row)
    assert_same(fast_rng(12).exponential(column, (2, 700, 3)), fast_rng(12).exponential(1, (2, 700, 3)) * column)
    assert_same(fast_rng(12).uniform(1, [2, 3, 5], [700, 3]), fast_rng(12).random((700, 3)) * [1, 2, 4] + 1)
    for place, high in enumerate([7, 2**40]):
        draws = fast_rng(12).integers([7, 2**40], size=np.array([N, 2]))
        assert_same(draws[:, place], fast_rng(12).integers(high, size=(N, 2))[:, place])


@pytest.mark.parametrize("name", ["random", "standard_normal", "standard_exponential"])
def test_out_is_filled_in_the_order_of_its_memory(name):
    for out in (np.empty((40, 50)), np.empty((40, 50), "f4", "F"), np.empty(N).view(np.recarray)):
        assert getattr(fast_rng(13), name)(out.shape, out.dtype, out=out) is out
        assert_same(np.asarray(out).ravel("K"), getattr(fast_rng(13), name)(out.size, out.dtype))


@pytest.mark.parametrize(
    "call",
    [
        "random(-N)", "random((-N, -1))", "random(N / 1)", "random((N, True))", "random(N, 'f2')", "random(N, 'x')",
        "random(N, '>f8')", "random(out=np.empty(N, 'f4'))", "random(out=np.empty(2 * N)[::2])", "random(out=[0] * N)",
        "random(N + 1, out=np.empty(N))", "random(out=np.frombuffer(bytes(8 * N)))", "random((2**40, 2**40))",
        "normal(0, -1, N)", "normal(0, -0.0, N)", "normal(0, [np.nan, -1], (N, 2))", "normal(1j, 1, N)",
        "normal([0, 1], 1, N)", "normal([0, 1], [1, 2, 3], N)", "normal(np.ones((2, N)), 1, N)", "normal('x', 1, N)",
        "lognormal(0, -1, N)", "exponential(-np.ones(N))", "uniform(1, 0, N)", "uniform(0, np.inf, N)",
        "uniform(np.ones(N), 0)", "uniform(0, [np.nan], N)", "integers(0, size=N)", "integers(3, 2, N, endpoint=True)",
        "integers(-1, 5, N, 'u8')", "integers(257, size=N, dtype='u1')", "integers(0, [256], N, 'u1', True)",
        "integers(2**64, size=N)", "integers([0, 5], 5, (N, 2))", "integers(3, size=N, dtype=bool)",
        "integers(3, size=N, dtype=float)", "integers(3, size=N, dtype='>i8')", "integers([-1], 2**64, N, 'u8')",
    ],
)  # fmt: skip
def test_an_invalid_call_raises_numpy_s_error_and_draws_nothing(call):
    rng = fast_rng(14)
    with pytest.raises((TypeError, ValueError, OverflowError, AttributeError, DeprecationWarning)) as theirs:
        eval(f"np.random.default_rng().{call}")
    with pytest.raises(theirs.type):
        eval(f"rng.{call}")
    assert rng.bit_generator.state == fast_rng(14).bit_generator.state


def test_it_pickles_copies_and_restores_its_state():
    rng = fast_rng(15)
    rng.random(N)
    stored, twin, state = pickle.dumps(rng), copy.deepcopy(rng), rng.bit_generator.state
    want, child = rng.random(N), rng.spawn(1)[0]
    rng.bit_generator.state = state
    assert b"engine._" not in stored
    assert_same(tuple(each.random(N) for each in (pickle.loads(stored), twin, rng)), (want,) * 3)
    assert_same(pickle.loads(stored).spawn(1)[0].random(N), child.random(N))


def test_it_goes_wherever_a_generator_does():
    rng = fast_rng(np.random.MT19937(16))
    assert fast_rng(rng) is np.random.default_rng(rng) is rng
    assert stats.kstest(stats.norm.rvs(size=9 * N, random_state=rng), "norm").pvalue > LEVEL
    counts = np.bincount(rng.choice(3, 9 * N, p=[0.5, 0.25, 0.25]))
    assert stats.chisquare(counts, np.array([0.5, 0.25, 0.25]) * 9 * N).pvalue > LEVEL
    assert sorted(rng.permutation(N)) == [*range(N)]
    assert rng.multivariate_normal([0, 0], np.eye(2), N).shape == engine.random.normal(size=(N, 2), rng=rng).shape
