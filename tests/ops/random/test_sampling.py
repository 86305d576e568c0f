"""Random draws: the generator against its definition, and the distributions by seeded goodness-of-fit tests."""

import itertools

import numpy as np
import pytest
from scipy import stats

import engine
from engine import aten, random
from tests.checks import assert_same
from tests.samples import FLOATS

pytestmark = pytest.mark.per_target
LEVEL = 1e-3  # the seeds are fixed, so a test passes or fails for good


def philox(counter, key):
    for _ in range(10):
        first, second = 0xD2511F53 * counter[0], 0xCD9E8D57 * counter[2]
        counter = [second >> 32 ^ counter[1] ^ key[0], second % 2**32, first >> 32 ^ counter[3] ^ key[1], first % 2**32]
        key = [(key[0] + 0x9E3779B9) % 2**32, (key[1] + 0xBB67AE85) % 2**32]
    return counter


def test_uniform_draws_are_philox_s_bits():
    assert philox([0] * 4, [0] * 2) == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]  # the published answer
    key = [int(word) % 2**32 for word in np.random.default_rng(5).bit_generator.random_raw(4)]
    draws = random.uniform(size=70_000, rng=5)
    for index in [*range(130), 511, 512, 69_999]:
        words = philox([index // 64 * 32 + index % 32, 0, *key[2:]], key[:2])[index // 32 % 2 * 2 :]
        assert draws[index] == ((words[0] | words[1] << 32) >> 11) * 2.0**-53


def test_normal_draws_fit():
    draws = random.normal(3, 2, 2**21, rng=0)
    assert stats.kstest(draws[: 2**18], stats.norm(3, 2).cdf).pvalue > LEVEL
    edges = np.array([-np.inf, *np.linspace(-4.25, 4.25, 69), np.inf])
    expected = np.diff(stats.norm.cdf(edges)) * len(draws)
    assert stats.chisquare(np.histogram((draws - 3) / 2, edges)[0], expected).pvalue > LEVEL


@pytest.mark.parametrize("lag", [1, 32, 64, 512])
@pytest.mark.parametrize("name", ["normal", "uniform"])
def test_draws_are_independent(name, lag):
    """Elements 32 apart share a counter, and for normal draws a radius."""
    draws = getattr(random, name)(size=2**18, rng=lag)
    octiles = (8 * (stats.norm.cdf(draws) if name == "normal" else draws)).astype(int).reshape(-1, 2, lag)
    assert stats.chisquare(np.bincount((octiles[:, 0] * 8 + octiles[:, 1]).ravel())).pvalue > LEVEL


def test_uniform_and_bernoulli_draws_fit():
    assert stats.kstest(random.uniform(-1, 4, 2**18, rng=1), "uniform", (-1, 5)).pvalue > LEVEL
    chances = np.array([0, 1e-3, 0.3, 0.5, 0.99, 1])
    counts = random.bernoulli(chances, (100_000, 6), rng=2).sum(0)
    assert all(stats.binomtest(count, 100_000, p).pvalue > LEVEL for count, p in zip(counts, chances, strict=True))


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_a_narrow_dtype_rounds_the_same_draws_and_stays_below_high(dtype):
    assert_same(random.normal(size=999, rng=3, dtype=dtype), engine.astype(random.normal(size=999, rng=3), dtype))
    draws = random.uniform(256, [264, 272], (5000, 2), rng=3, dtype=dtype)
    assert (draws >= 256).all()
    assert (draws < np.array([264, 272])).all()
    assert aten.normal(np.zeros(3, dtype), 2.0).dtype == aten.normal(0, np.ones(3, dtype)).dtype == dtype
    assert aten.bernoulli(np.ones(3, dtype)).dtype == dtype


def test_multinomial_with_replacement_fits():
    weights = np.array([[0, 1, 2, 0, 7, 0], [1e308, 1e308, 0, 1e308, 1e308, 1e308], [5e-324, 0, 0, 0, 0, 1e-323]])
    for row, draws in zip(weights, aten.multinomial(weights, 60_000, True, rng=4), strict=True):
        counts, shares = np.bincount(draws, minlength=6), row[row > 0] / row.max()
        assert not counts[row == 0].any()
        assert stats.chisquare(counts[row > 0], shares / shares.sum() * 60_000).pvalue > LEVEL


def test_multinomial_without_replacement_fits_in_order():
    p = np.array([0.1, 0, 0.2, 0.3, 0.4])
    draws = aten.multinomial(np.broadcast_to(p.astype("f4"), (50_000, 5)), 2, rng=5)
    pairs = list(itertools.permutations([0, 2, 3, 4], 2))
    counts = [np.count_nonzero((draws == pair).all(1)) for pair in pairs]
    assert sum(counts) == 50_000
    assert stats.chisquare(counts, [p[i] * p[j] / (1 - p[i]) * 50_000 for i, j in pairs]).pvalue > LEVEL
    assert aten.multinomial([0, 1e-320, 1e300], 2, rng=5).tolist() == [2, 1]
    assert sorted(aten.multinomial(np.ones(300, int), 300, rng=5)) == list(range(300))


def test_draws_depend_on_neither_threads_nor_size_nor_layout():
    weights = random.uniform(size=(300, 200), rng=0)

    def draws():
        return (
            random.normal(weights, 1, (2, 300, 200), rng=6), random.uniform(size=70_001, rng=6),
            random.bernoulli(weights, rng=6), *(aten.multinomial(weights, 50, x, rng=6) for x in (False, True)),
        )  # fmt: skip

    with engine.threads(1):
        want = draws()
    for count in (2, 3):
        with engine.threads(count):
            assert_same(draws(), want)
    standard = random.normal(size=1200, rng=7)
    assert_same(random.normal(size=77, rng=7), standard[:77])
    assert_same(random.uniform(1, 3, (7, 9), rng=7), random.uniform([1], 3, (7, 9), rng=7))
    assert_same(random.normal(rng=7, out=np.empty((400, 3), order="F")), standard.reshape(400, 3))
    loc, scale = np.arange(3), np.arange(400.0)[:, None]
    assert_same(random.normal(loc, scale, rng=7), standard.reshape(400, 3) * scale + loc)


def test_a_generator_advances_and_a_seed_repeats():
    generator = np.random.default_rng(8)
    with pytest.raises(ValueError, match="scale"):
        random.normal(0, -1, 5, rng=generator)
    random.normal(engine.meta.empty(5, float), rng=generator)
    first, second = random.normal(size=5, rng=generator), random.normal(size=5, rng=generator)
    assert_same(first, random.normal(size=5, rng=8))
    assert_same(first, aten.normal(np.zeros(5), generator=8))
    assert not np.isin(first, second).any()
    assert_same(*(random.uniform(size=3, rng=np.random.RandomState(1)) for _ in range(2)))


def test_legacy_calls_follow_the_global_seed():
    def draws():
        random.seed(0)
        return random.normal(0, 1, 257), random.normal(0, 1, 257), random.uniform(low=[1, 2], high=3), random.normal()

    state = np.random.get_state()
    first, second = draws(), draws()
    random.seed(0)
    assert_same(random.normal(0, 1, (16, 16)), np.random.RandomState(0).normal(0, 1, (16, 16)))
    np.random.set_state(state)
    assert_same(first, second)
    assert not np.isin(first[0], first[1]).any()
    assert type(first[3]) is type(random.uniform(np.float32(0), rng=1)) is float
    assert type(random.normal(size=())) is np.ndarray
    assert random.normal(size=(0, 3)).shape == (0, 3)
    assert (random.uniform(2, 1, 99) > 1).all()


@pytest.mark.parametrize("size", [None, (), 1, 256, 257, (300, 300)])
@pytest.mark.parametrize("name", ["normal", "uniform"])
def test_without_rng_the_numbers_are_numpy_s_at_every_size(name, size):
    state, array = np.random.get_state(), np.full(np.shape(np.empty(size or ()))[-1:], 2.0)
    for parameters, more in [
        ((), {}),
        ((1, 3.0), {"rng": None, "out": None}),
        (([1] * array.size if array.ndim else 1, array), {}),
    ]:
        random.seed(0)
        legacy = np.random.RandomState(0)
        for _ in range(2):
            got, want = (
                getattr(random, name)(*parameters, size=size, **more),
                getattr(legacy, name)(*parameters, size=size),
            )
            assert type(got) is type(want) and np.array_equal(got, want)
    np.random.set_state(state)


@pytest.mark.parametrize(
    ("op", "arguments", "error"),
    [
        (random.normal, [0, -1], ValueError), (random.normal, [0, [np.nan, -1]], ValueError),
        (random.normal, [1j], TypeError), (random.normal, [[0, 1], 1, 3], ValueError),
        (random.normal, [[[0], [1]], 1, 3], ValueError), (random.normal, [0, 1, -1], ValueError),
        (random.normal, [0, 1, 2.0], TypeError), (random.uniform, [0, np.inf], OverflowError),
        (random.uniform, [[-1e308], [1e308]], OverflowError), (random.bernoulli, [1.5], ValueError),
        (random.bernoulli, [[0.5, np.nan]], ValueError), (aten.bernoulli, [[-0.1]], ValueError),
        (aten.multinomial, [[1, -1], 1], ValueError), (aten.multinomial, [[[1, 1], [0, 0]], 1, True], ValueError),
        (aten.multinomial, [[1, np.nan], 1], ValueError), (aten.multinomial, [[1, np.inf], 1], ValueError),
        (aten.multinomial, [[1, 0], 2], ValueError), (aten.multinomial, [[1, 1], 3], ValueError),
        (aten.multinomial, [[1, 1], 0], ValueError), (aten.multinomial, [[], 1, True], ValueError),
    ],
)  # fmt: skip
def test_invalid_calls_are_refused_by_name(op, arguments, error):
    with pytest.raises(error, match=op.__name__):
        op(*arguments, rng=0)
