"""Fused formulas against the same functions run eagerly: their bits, their stages, and how they are called."""

import itertools
import math
import pickle
import threading
import tracemalloc
from collections import namedtuple

import numpy as np
import pytest
import scipy.special

import engine
from engine._core import registry
from tests.checks import as_tuple, assert_same, flags_of
from tests.fuse.programs import limits
from tests.records import RECORDS
from tests.samples import ALL, LAYOUTS, edge_values, random_values

X = np.linspace(0.1, 3, 24).reshape(4, 6)
UNARY = [
    "negative",
    "absolute",
    "sqrt",
    "exp",
    "log1p",
    "sin",
    "tanh",
    "floor",
    "isnan",
    "sign",
    "special.erf",
    "frexp",
]
BINARY = ["add", "subtract", "multiply", "divide", "maximum", "less", "equal", "floor_divide", "hypot", "bitwise_xor"]


@pytest.fixture(autouse=True)
def recording_small_arrays():
    with limits(min_size=2):
        yield


@engine.fuse
def log_likelihood(x, mu, sigma):
    return np.sum(((x - mu) / sigma) ** 2 / 2 + np.log(sigma), axis=-1)


def stages(capsys, fused, *args):
    fused.explain(*args)
    return capsys.readouterr().out.count("stage ")


def recorded(function):
    """Return the fused function, with an effect that keeps it from being replayed."""
    calls = []
    return engine.fuse(lambda *args, **kwargs: calls.append(1) or function(*args, **kwargs))


def check(function, *args, rtol=1e-14, **kwargs):
    """Compare the calls that may be replayed, and then one that is recorded, with the plain one."""
    fused, want = engine.fuse(function), function(*args, **kwargs)
    for call in (fused, fused, recorded(function)):
        got = call(*args, **kwargs)
        assert type(got) is type(want)
        for ours, theirs in zip(as_tuple(got), as_tuple(want), strict=True):
            np.testing.assert_allclose(ours, theirs, rtol, 1e-15, strict=True)
    return fused


def random_formula(rng, arguments):
    """Calls that the engine accepts, each on the arguments, on constants and on earlier results."""
    calls, values = [], list(arguments)

    def apply(name, picks, values):
        operands = [values[pick[0]] if isinstance(pick, tuple) else pick for pick in picks]
        return as_tuple(registry.lookup(name)(*operands))

    while len(calls) < 12:
        name = rng.choice([*UNARY, *BINARY * 2, "where", "clip", "astype", "power"])
        count = 1 if name in UNARY or name == "astype" else 3 if name in ("where", "clip") else 2
        picks = [(int(rng.integers(len(values))),) for _ in range(count)]
        if name == "astype":
            picks.append(ALL[rng.integers(len(ALL))])
        elif count > 1 and rng.random() < 0.3:
            picks[-1] = [2, 0.5, -1, 300, 1e-3][rng.integers(5)]
        try:
            values += apply(name, picks, values)
        except (TypeError, ValueError, OverflowError, np.exceptions.ComplexWarning):
            continue
        calls.append((name, picks))
    results = [len(values) - 1, *rng.integers(len(arguments), len(values), rng.integers(3))]

    def formula(*values):
        values = list(values)
        for name, picks in calls:
            values += apply(name, picks, values)
        return tuple(values[index] for index in results)

    return formula


@pytest.mark.per_target
@pytest.mark.parametrize("seed", range(30))
def test_random_formulas_have_the_bits_of_eager_calls(seed):
    rng = np.random.default_rng(seed)
    for _ in range(8):
        rows, cols = [(3, 5), (40, 70), (700, 3), (2, 9000)][rng.integers(4)]
        shapes = [(rows, cols), *([(rows, cols), (cols,), (rows, 1), (1, 1)][k] for k in rng.integers(4, size=2))]
        layouts = rng.choice(list(LAYOUTS), 3)
        arguments = [
            LAYOUTS[way](random_values(rng, ALL[rng.integers(len(ALL))], s))
            for s, way in zip(shapes, layouts, strict=True)
        ]
        arguments.append([3, -2.5, np.float32(1.5)][rng.integers(3)])
        with np.errstate(all="ignore"):
            formula = random_formula(rng, arguments)
            assert_same(engine.fuse(formula)(*arguments), formula(*arguments))


@pytest.mark.parametrize(
    "record", [r for r in RECORDS if r.sample is None and r.op._spec.kind == "elementwise"], ids=str
)
def test_every_elementwise_op_fuses(record, rng, capsys):
    op = record.op

    def formula(*arguments):
        return tuple(engine.astype(x, x.dtype) for x in as_tuple(op(*arguments)))

    fused = engine.fuse(formula)
    for dtype in {record.dtypes[0], record.dtypes[-1]} & {*ALL}:
        arguments = record.arguments(rng, dtype)
        with np.errstate(all="ignore"):
            assert_same(fused(*arguments), formula(*arguments))
        assert stages(capsys, fused, *arguments) == 1


@pytest.mark.per_target
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_chains_of_arithmetic_have_the_bits_and_flags_of_eager_calls(dtype, rng):
    names = ["add", "subtract", "multiply", "divide", "square", "negative", "power", "absolute"]
    for size in [1, 7, 8, 31, 32, 33, 63, 64, 65, 129, 1025, 5000]:
        calls = [(rng.choice(names), rng.integers(-3, 0, 2), rng.choice([0, 0, 2, 3, 0.25])) for _ in range(25)]

        def formula(*values, calls=calls):
            values = list(values)
            for name, (first, second), constant in calls:
                other = 2 if name == "power" else float(constant) or values[second]
                values.append(getattr(engine, name)(*[values[first], other][: getattr(engine, name).nin]))
            return values[-1], values[-2], values[-3], values[9]

        arguments = [rng.choice(edge_values(np.dtype(dtype)), size), *rng.normal(size=(2, size)).astype(dtype)]
        arguments[1] = arguments[1][:1]
        with np.errstate(all="ignore"):
            assert_same(engine.fuse(formula)(*arguments), formula(*arguments))
        assert flags_of(engine.fuse(formula), *arguments) <= flags_of(formula, *arguments)
    assert flags_of(engine.fuse(lambda x, y: (x - y) / x), np.ones(3, dtype), np.full(3, 1e30, dtype)) == set()
    assert flags_of(engine.fuse(lambda x: 1 / (x - x)), np.ones(3, dtype)) == {"divide by zero"}


def test_results_too_large_for_the_cache():
    x = np.arange(2**22 + 3.0)
    for formula in (lambda x: (x * 2 + 1, x - 1), lambda x: (np.sqrt(x + 1), np.floor(x / 3))):
        assert_same(engine.fuse(formula)(x), formula(x))


def test_numpy_s_and_scipy_s_calls_are_recorded(capsys):
    def formula(x, y):
        z = np.where(x > 1, np.clip(x, 0.5, y), -x).astype("f4")
        return scipy.special.erf(z) * abs(x).clip(max=2) + np.round(x) // 2 - engine.add(x, y, alpha=3)

    assert stages(capsys, check(formula, X, X[0], rtol=1e-6), X, X[0]) == 1


@pytest.mark.parametrize("name", ["sum", "mean", "min", "max", "any", "all", "prod", "var", "argmax", "nansum"])
def test_a_closing_reduction_is_part_of_the_pass(name, capsys, rng):
    a, b = rng.integers(-1, 3, (30, 7, 200)) / 2, rng.integers(0, 2, 200)
    module = engine if name == "prod" else np  # NumPy's product of floats may leave the range in another place
    for axis, keepdims in itertools.product([None, 0, -1, *[(0, 2)] * (name != "argmax")], [False, True]):
        fused = check(lambda a, b: getattr(module, name)(a * b + a, axis=axis, keepdims=keepdims), a, b)  # noqa: B023
        assert stages(capsys, fused, a, b) == 1
    assert engine.fuse(lambda x: (x + 1).sum(0))(X[:0]).tolist() == [0] * 6
    with pytest.raises(ValueError, match="zero-size"):
        engine.fuse(lambda x: (x + 1).max(0))(X[:0])


def test_what_cannot_fuse_ends_a_stage(capsys):
    def softmax(x):
        e = np.exp(x - x.max(-1, keepdims=True))
        return e / e.sum(-1, keepdims=True)

    def sinkhorn(x):
        for axis in [0, 1] * 6:
            x = x / x.sum(axis, keepdims=True)
        return x

    assert stages(capsys, check(softmax, X), X) == 4
    check(sinkhorn, X)
    check(lambda x: np.cumsum(x * 2, 1) + np.sort(-x) - np.roll(x, 1) * (x.T @ x)[0], X)
    check(lambda x: (x[1:] - x[:-1]).reshape(-1) ** 2 + scipy.special.jv(1, x[0, 0]), X)
    check(lambda x: np.add.reduce(x + 1) * np.concatenate([x[0, :3] * 2, x[1, 3:]]), X)
    check(lambda x: (x.astype("g") * 2).astype(float) + np.linalg.qr(x.T)[1][0, 0], X)
    positives = check(lambda x: np.log(x[x > 1]) / len(x[x > 1]), X)
    np.testing.assert_allclose(positives(X * 2), np.log(2 * X[X > 0.5]) / (X > 0.5).sum())


def test_long_and_wide_formulas(rng):
    arrays = list(rng.random((70, 50)))
    check(lambda *xs: sum(x * x for x in xs), *arrays)
    check(lambda xs: tuple(x + xs[0] for x in xs), arrays)
    check(lambda x: [x := np.sin(x) + 0.5 for _ in range(1100)][-1], arrays[0])
    check(lambda x: sum(reversed([x * k for k in range(400)])), arrays[0])


def test_several_results_of_several_shapes(capsys):
    Pair = namedtuple("Pair", "first second")
    fused = check(lambda a, b: Pair(a * b, np.exp(a * b) + a), X, X[0])
    assert stages(capsys, fused, X, X[0]) == 1
    apart = check(lambda a, b: (a + 1, b + 1), np.ones(5), np.ones(5))
    assert [len(x) for x in apart(np.ones(5), np.ones(6))] == [5, 6]
    same, first, second, constant = engine.fuse(lambda x: (x, x + 1, x + 1, X))(X)
    assert same is X and constant is X and not np.shares_memory(first, second)
    assert engine.fuse(lambda x: {"twice": x * 2, "name": "x"})(np.ones(1)) == {"twice": 2, "name": "x"}


def test_common_work_is_done_once(capsys):
    engine.fuse(lambda x: np.sin(np.sin(np.sin(np.exp(x) * np.exp(x)))) + np.exp(x) + 1).explain(X)
    text = capsys.readouterr().out
    assert text.count("exp(") == 1 and text.count("stage ") == 1
    log_likelihood.explain(engine.meta.empty((1000, 50)), 0.5, np.ones(50))
    first, second = capsys.readouterr().out.split("stage 2")
    assert "over (50,)" in first and "log(sigma)" in first and "= log(" not in second


def test_scalars_and_shapes_may_change_from_call_to_call():
    @engine.fuse
    def blend(x, y, weight, power, negate):
        z = (1 - weight) * x + weight**2 * y + np.sqrt(weight)
        z = z / x.shape[0] if power > 1 else z * math.sqrt(power)
        return -z if negate else z

    for size, weight, power, negate in itertools.product([1, 5, 300], [0.1, 0.2, 1], [2, 0.5], [False, True]):
        x = np.ones((size, 2), "f4")
        assert_same(blend(x, x[0], weight, power, negate), blend.function(x, x[0], weight, power, negate))


def test_no_call_relies_on_an_earlier_one():
    def reuses_a_buffer(x):
        weights, total = np.ones(6), 0
        for _ in range(3):
            total = total + x * weights + np.roll(x, weights.astype(int)[:1], 1)
            weights *= 2
        return total

    def fills(x, z):
        y = np.empty_like(x)
        np.multiply(z, 2, out=y)
        return y

    def catches(x, a):
        try:
            return x * (1 / a)
        except ZeroDivisionError:
            return x * 0

    def rebinds(x, start):
        total = kept = x.sum()
        total /= 2
        start += total
        y = x.T @ x
        y += start
        return kept, total, y

    whole = np.arange(3)
    for function, calls in [
        (reuses_a_buffer, [(X,)]),
        (fills, [(X, X), (X, X[:1]), (X, X)]),
        (catches, [(X, 0.0), (X, 2.0), (X, 0.0)]),
        (rebinds, [(X, np.float64(1))]),
        (lambda i, a: (i * 2**a).copy(), [(whole, 1), (whole, -1)]),
        (lambda x: np.emath.sqrt(x).real, [(X,), (-X,)]),
        (lambda x, k: x.sum(k) * math.sqrt(k + 1) if np.sqrt(k) < 2 else x, [(X, np.int64(k)) for k in (0, 1, 4)]),
        (lambda x: np.add.outer(x, x) + np.add.reduce(x * x) + np.sum(x * 9, dtype="f4"), [(whole,)]),
    ]:
        fused = engine.fuse(function)
        for arguments in calls:
            for got, want in zip(*(as_tuple(f(*arguments)) for f in (fused, function)), strict=True):
                np.testing.assert_allclose(got, want, 1e-14, strict=True)
    zeros = engine.fuse(lambda x: np.broadcast_arrays(x, np.zeros(3))[1])
    zeros(whole)[:] = 1
    assert not zeros(whole).any()


def test_a_subclass_keeps_its_type():
    assert type(engine.fuse(lambda x: x + 1)(X.view(np.recarray))) is np.recarray


def test_scalars_promote_as_in_eager_calls():
    small = np.uint8([1, 200])
    below, plus = engine.fuse(lambda x, n: (x < n) & (x < 1000)), engine.fuse(lambda x, n: x + n)
    assert [below(small, n).tolist() for n in (100, 300, -1)] == [[True, False], [True, True], [False, False]]
    assert plus(small, 100).tolist() == [101, 44]
    with pytest.raises(OverflowError, match="300 out of bounds"):
        plus(small, 300)
    check(lambda x, y, s: (x * s, y * s), X.astype("f4"), X, 0.1, rtol=0)
    inverse = check(lambda x, n: x * 2**n, small, 2)
    assert_same(inverse(small, -1), small * 0.5)


def test_out_and_overlap():
    def formula(a, b):
        return a * 2 + b, a - b

    both, one = engine.fuse(formula), engine.fuse(lambda a, b: formula(a, b)[0])
    a, b = np.arange(5000.0), np.ones(5000)
    want = formula(a, b)
    out = np.empty(10000, "f4")[::2]
    assert one(a, b, out=out) is out
    assert_same(out, want[0].astype("f4"))
    for fused in (both, engine.fuse(lambda a, b: (a * 2 + b, np.cumsum((a - b)[:, None], 1)[:, 0]))):
        x, y = a.copy(), b.copy()
        assert fused(x, y, out=(x, y))[1] is y
        assert_same((x, y), want)
    x = a.copy()
    one(x[:-1], b[1:], out=x[1:])
    assert_same(x[1:], want[0][:-1])
    x, y = a.copy(), b.copy()
    engine.fuse(lambda a, b: (b, a))(x, y, out=(x, y))
    assert_same((x, y), (b, a))
    assert log_likelihood(X, 0, 1, out=np.empty(4)).tolist() == log_likelihood(X, 0, 1).tolist()


def test_a_refused_call_has_written_nothing():
    power, first, second = engine.fuse(lambda a, b: (a + 1, a**b)), np.zeros(9000, int), np.zeros(9000, int)
    ones = np.ones(9000, int)
    for exception, match, b, out in [
        (ValueError, "negative", np.r_[ones[1:], -1], (first, second)),
        (ValueError, "shape", ones, (first, second[1:])),
        (TypeError, "cast", ones, (first, second > 0)),
        (ValueError, "broadcast", ones[1:], (first, second)),
    ]:
        with pytest.raises(exception, match=match):
            power(ones, b, out=out)
    assert not first.any()


def test_floating_point_errors():
    def quiet(x):
        with np.errstate(divide="ignore"):
            y = np.log(x)
        return y * 0

    def loud(x):
        with np.errstate(divide="raise"):
            return 1 / x

    for size in (3, 300_000):
        x = np.r_[np.ones(size), 0]
        assert flags_of(engine.fuse(lambda x: np.log(x) + 1), x) == {"divide by zero"}
        assert flags_of(engine.fuse(lambda x: np.sum(np.exp(x * 800) + 1)), x) == {"overflow"}
        assert flags_of(engine.fuse(lambda x: np.exp(x) * 2), x) == set()
        assert flags_of(engine.fuse(quiet), x) == {"invalid value"}
        with pytest.raises(FloatingPointError):
            engine.fuse(loud)(x)


def test_intermediate_values_may_be_written_to():
    def formula(x):
        y = x.astype("f4")
        alias = y
        y += x
        np.sqrt(y, out=y)
        y[y > 2] = 0
        np.negative(x, out=y, where=x > 2.5)
        return alias

    check(formula, X, rtol=0)


def test_closures_are_read_at_each_call():
    scale, offsets = 2, np.zeros(6)
    fused, pure = engine.fuse(lambda x: x * scale + offsets), engine.fuse(lambda x: x * scale)
    for scale in range(8):
        offsets[:] = -scale
        assert_same((fused(X), pure(X), pure(X)), (X * scale - scale, X * scale, X * scale))
    fused.cache_clear()
    assert_same(fused(X), X * 7 - 7)


def test_meta_arrays_methods_lists_and_nesting():
    described = log_likelihood(engine.meta.empty((10**6, 10**6), "f4"), 0.5, np.ones(10**6, "f4"))
    assert (type(described), described.shape, described.dtype) == (engine.meta.MetaArray, (10**6,), "f4")
    assert_same(engine.fuse(lambda x: log_likelihood(x, 0, 1) * 2)(X), log_likelihood(X, 0, 1) * 2)
    assert_same(log_likelihood([1.0, 2], mu=0, sigma=1), np.float64(2.5))
    assert_same(engine.fuse(lambda x, w: x * (w / w.sum()) + (w * 2)[3])(X[0, :2], [1, 3]), X[0, :2] * [0.25, 0.75] + 3)

    class Model:
        gain = 3

        @engine.fuse
        def apply(self, x):
            return x * self.gain

    assert_same(Model().apply(X), X * 3)


def test_pickling(run_python):
    assert pickle.loads(pickle.dumps(log_likelihood)) is log_likelihood
    assert_same(pickle.loads(pickle.dumps(engine.fuse(np.hypot)))(X, 1), engine.hypot(X, 1))
    program = """
        import pickle, engine
        @engine.fuse
        def twice(x): return 2 * x
        print(pickle.loads(pickle.dumps(twice))([1, 2]), b"engine._" in pickle.dumps(twice))
    """
    assert run_python(program) == "[2 4] False"


def test_many_threads_share_one_function(rng):
    fused, wrong = engine.fuse(log_likelihood.function), []

    def work(seed):
        for size in np.random.default_rng(seed).integers(1, 30000, 20):
            x = np.full((2, size), seed, ["f4", "f8"][size % 2])
            wrong.extend(x for x in fused(x, 1, 1) if x != np.float64((seed - 1) ** 2 / 2 * size))

    threads = [threading.Thread(target=work, args=(seed,)) for seed in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert wrong == []


def test_no_array_is_made_but_the_result():
    x = np.ones((1000, 1000))
    for fused, size in [(log_likelihood, 8000), (engine.fuse(lambda x, m, s: np.exp(x - m) / np.sum(x * s)), x.nbytes)]:
        fused(x, x, x[0])
        tracemalloc.start()
        fused(x, x, x[0])
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert size <= peak < size + 50_000


@pytest.mark.parametrize(
    "function",
    [
        lambda x, mean, var: (engine.nn.batch_norm(x, mean, var, training=True), mean * 1)[1],
        lambda x, mean, var: engine.nn.batch_norm(x, running_mean=mean + 1, running_var=var + 1, training=True),
        lambda x, mean, var: engine.nn.batch_norm(x, mean, var, training=True, out=x * 1),
        lambda x, mean, var: engine.aten.native_batch_norm(x, None, None, mean, var, True, 0.1, 1e-5),
        lambda x, mean, var: engine.nn.embedding_bag(np.array([[0, 1]]), x, max_norm=1.0),
        lambda x, mean, var: engine.aten.rrelu_with_noise(mean - 1, var, training=True, generator=3) + var,
    ],
)
def test_an_op_may_update_state(function):
    fused, (got, want) = engine.fuse(function), [(X.copy(), np.zeros(6), np.ones(6)) for _ in range(2)]
    for _ in range(2):
        assert_same(fused(*got), function(*want))
        assert_same(got, want)


def test_ops_that_may_write():
    def in_place(x):
        y = x - 1
        engine.nn.relu(y, inplace=True)
        return y

    check(in_place, X)
    check(lambda x, mean, var: engine.nn.batch_norm(x * 2, mean, var), X, X[0], X[1])
    check(lambda x: engine.nn.batch_norm(x, None, None, training=True), X)
    check(lambda x: engine.nn.embedding_bag(np.array([[0, 1]]), x), X)
    check(lambda x: np.resize(x, 30) + np.logical_or.reduce(x > 2, None) + np.maximum.reduce(x, None, "f8"), X)
    with pytest.raises(ValueError, match=r"batch_norm: .*shape"):
        engine.fuse(lambda x, mean: engine.nn.batch_norm(x, mean, mean, training=True))(X, np.ones(2))
