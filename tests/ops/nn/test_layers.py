"""Activations, losses, batch_norm and bags on values and sizes that random cases do not meet."""

import runpy
import tracemalloc

import mpmath
import numpy as np
import pytest
from scipy import special

import engine
from engine import aten, nn
from tests.checks import assert_same, flags_of
from tests.conftest import ROOT
from tests.nn import layers
from tests.nn.layouts import both_layouts
from tests.samples import WIDE_FLOATS

ONES = np.ones(2)


def test_empty_batches_of_rows():
    x, labels, running = np.empty((0, 3)), np.empty(0, int), [np.zeros(3), np.ones(3)]
    for loss, target in [
        (nn.mse_loss, x),
        (nn.binary_cross_entropy, x),
        (nn.nll_loss, labels),
        (nn.cross_entropy, labels),
        (nn.multi_margin_loss, labels),
        (nn.multilabel_margin_loss, x.astype(int)),
    ]:
        assert np.isnan(loss(x, target))
        assert loss(x, target, reduction="sum") == 0
        assert len(loss(x, target, reduction="none")) == 0
    assert nn.batch_norm(x, *running, training=True).shape == (0, 3)
    assert [each.tolist() for each in running] == [[0] * 3, [1] * 3]
    assert nn.linear(x, np.ones((2, 3))).shape == (0, 2)
    assert nn.linear(x.T, np.ones((2, 0)), [1.0, 2.0]).tolist() == [[1, 2]] * 3
    assert nn.embedding_bag(labels, np.ones((4, 2)), [0, 0], mode="max").tolist() == [[0, 0]] * 2
    assert nn.embedding_bag(labels, np.ones((4, 2)), labels).shape == (0, 2)


@pytest.mark.per_target
@both_layouts
@pytest.mark.parametrize("dtype", WIDE_FLOATS, ids=str)
def test_batch_statistics_of_data_far_from_zero(dtype, layout, rng):
    x = layout(rng.normal(1e4, 1, (7, 70, 33, 41)).astype(dtype))
    x[0, :, 0, 0] = 0
    exact, running = (
        np.moveaxis(x, 1, 0).reshape(70, -1).astype(np.longdouble),
        [np.ones(70, dtype), np.full(70, 2, dtype)],
    )
    _, mean, invstd = aten.native_batch_norm(x, None, None, *running, True, 0.25, 0)
    wanted = (exact.mean(1), 1 / exact.std(1), 0.75 + exact.mean(1) / 4, 1.5 + exact.var(1, ddof=1) / 4)
    for got, want in zip((mean, invstd, *running), wanted, strict=True):
        np.testing.assert_allclose(got, want.astype(float), rtol=32 * np.finfo(float).eps + np.finfo(dtype).eps)


def test_long_sums_do_not_drift():
    x = np.full((1, 2, 2 * 10**5), 0.1, np.float32)
    assert (nn.avg_pool1d(x, 10**5) == x[0, 0, 0]).all()
    assert nn.embedding_bag(np.zeros((1, 10**5), int), x[0, :, :1]) == x[0, 0, 0]
    assert nn.nll_loss(x, np.zeros((1, 2 * 10**5), int)) == -x[0, 0, 0]
    assert nn.mse_loss(np.float16([300, 0]), np.float16([0, 0])) == np.float16(45000)  # although 300^2 overflows


def test_options_of_embedding_bag():
    table = np.array([[3.0, 4], [0.3, 0.4], [6, 8]])
    np.testing.assert_allclose(nn.embedding_bag([[0, 1]], table, max_norm=1, mode="sum"), [[0.9, 1.2]], rtol=1e-6)
    np.testing.assert_allclose(table, [[0.6, 0.8], [0.3, 0.4], [6, 8]], rtol=1e-6)
    _, *saved = aten._embedding_bag(table, [0, 0, 1, 0], [0, 3])
    gradient = aten._embedding_bag_dense_backward([[3.0, 3], [6, 0]], [0, 0, 1, 0], *saved, 3, True, 0, None)
    assert gradient.tolist() == [[4, 2], [3, 3], [0, 0]]


def test_ignored_targets_and_the_older_switches():
    x = np.array([[np.nan, 1], [2, -np.inf]])
    assert nn.nll_loss(x, [-100, 0]) == -2
    assert np.isnan(nn.nll_loss(x, [-100, -100]))
    assert not aten.nll_loss_backward(1.0, x, [-100, -100], None, 1, -100, 0.0).any()
    assert nn.l1_loss(ONES, -ONES, size_average=False) == 4
    assert nn.l1_loss(ONES, -ONES, reduce=False).tolist() == [2, 2]
    assert nn.smooth_l1_loss(ONES, [1.0, 4.0], beta=0) == 1.5
    assert nn.binary_cross_entropy([0.0, 1.0, 0.0], [1.0, 0.0, 0.0], reduction="none").tolist() == [100, 100, 0]
    with pytest.warns(UserWarning, match="mse_loss: .* are broadcast"):
        assert nn.mse_loss(ONES, np.zeros((2, 1))) == 1


def test_random_ops_follow_their_seed(rng):
    x = rng.normal(size=(4, 3, 16, 16))
    noise, y = np.empty_like(x), nn.rrelu(x, 0.25, 0.5, training=True, rng=1)
    assert_same(aten.rrelu_with_noise(x, noise, 0.25, 0.5, True, np.random.default_rng(1)), y)
    assert_same(y, x * noise)
    assert (noise[x > 0] == 1).all()
    np.testing.assert_allclose(np.quantile(noise[x <= 0], [0, 0.5, 1]), [0.25, 0.375, 0.5], atol=0.01)
    first, again, other = (nn.fractional_max_pool2d(x, 2, output_ratio=0.7, rng=seed) for seed in (1, 1, 2))
    assert first.shape == (4, 3, 11, 11)
    assert (first == again).all()
    assert (first != other).any()


@pytest.mark.parametrize("name", ["relu", "relu6", "threshold", "hardtanh", "hardswish", "elu", "silu", "leaky_relu"])
def test_inplace_activations(name, rng):
    x, (parameters, definition, _) = 4 * rng.normal(size=50), layers.ACTIVATIONS[name]
    want = definition(x)
    assert getattr(nn, name)(x, *parameters, inplace=True) is x
    np.testing.assert_allclose(x, want, rtol=1e-14)


@pytest.mark.per_target
@pytest.mark.parametrize("dtype", WIDE_FLOATS, ids=str)
def test_activations_at_the_ends(dtype):
    big = np.finfo(dtype).max
    x, ones = np.array([-np.inf, -big, big, np.inf, np.nan], dtype), np.ones(5, dtype)
    for name, keywords in (("silu", {}), ("gelu", {}), ("gelu", {"approximate": "tanh"}), ("hardswish", {})):
        np.testing.assert_array_equal(getattr(nn, name)(x, **keywords), [0, 0, big, np.inf, np.nan])
        np.testing.assert_array_equal(getattr(aten, f"{name}_backward")(ones, x, **keywords), [0, 0, 1, 1, np.nan])
    for name, (parameters, _, _) in layers.ACTIVATIONS.items():
        assert np.isnan(getattr(nn, name)(x, *parameters)).tolist() == [False] * 4 + [True]


@pytest.mark.per_target
@pytest.mark.parametrize("dtype", WIDE_FLOATS, ids=str)
@pytest.mark.parametrize(
    ("op", "exact"),
    [
        (nn.silu, lambda x: x / (1 + mpmath.exp(-x))),
        (nn.gelu, lambda x: x * mpmath.ncdf(x)),
        (nn.elu, lambda x: x if x > 0 else mpmath.expm1(x)),
        (nn.softplus, lambda x: mpmath.log1p(mpmath.exp(x))),
    ],
)
def test_smooth_activations_keep_their_digits_in_the_tails(op, exact, dtype, rng):
    x = np.concatenate([rng.uniform(-12, 12, 150), rng.normal(0, 1e-4, 20)]).astype(dtype)
    with mpmath.workdps(30):
        want = np.array([float(exact(mpmath.mpf(float(each)))) for each in x])
    assert (abs(op(x) - want) <= 8 * np.spacing(abs(want).astype(dtype))).all()


@pytest.mark.parametrize("name", layers.ACTIVATIONS)
def test_activations_and_their_gradients_fuse(name, rng):
    parameters, _, backward = layers.ACTIVATIONS[name]

    def function(x):
        y = getattr(nn, name)(x * 2, *parameters)
        other, *given = backward(x, y)
        return getattr(aten, f"{other}_backward")(y + 1, *given)

    x, fused = rng.normal(size=1 << 17), engine.fuse(function)
    assert_same(fused(x), function(x))
    out = np.empty_like(x)
    tracemalloc.start()
    fused(x, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 2


def test_what_cannot_fuse_is_still_right_in_a_fused_function(rng):
    def function(x):
        y = nn.glu(nn.max_pool2d(nn.rrelu(x, training=True, rng=3) + 1, 2))
        return nn.smooth_l1_loss(nn.log_softmax(y, 1), y)

    fused = engine.fuse(function)
    for shape in ((2, 3, 8, 8), (2, 3, 8, 8), (1, 2, 4, 4)):
        x = rng.normal(size=shape)
        assert fused(x) == pytest.approx(function(x), rel=1e-14)


def test_the_example_learns_the_digits():
    pytest.importorskip("sklearn")
    with engine.threads(1):  # hundreds of short parallel regions crawl beside other test processes
        assert runpy.run_path(str(ROOT / "examples" / "train_digits.py"))["main"]() >= 0.95


@pytest.mark.parametrize("smoothing", [0.25, 0.75, 1])
def test_smoothed_labels_give_a_class_that_is_ruled_out_an_infinite_loss(smoothing):
    x = np.array([[-np.inf, 0, 0]] * 3 + [[1, 1, 1]])
    losses = nn.cross_entropy(x, [0, 1, -100, 0], reduction="none", label_smoothing=smoothing)
    np.testing.assert_allclose(losses, [np.inf, np.inf, 0, np.log(3)])


def test_max_norm_of_huge_and_infinite_rows():
    table = np.array([[3e200, 4e200], [np.inf, 1]])
    assert flags_of(lambda: nn.embedding_bag([[0, 1]], table, max_norm=1)) == set()
    np.testing.assert_allclose(table[0], [0.6, 0.8])


def test_softmax_gradients_of_a_scalar():
    assert aten._softmax_backward_data(2.0, 1.0, 0, None) == aten._log_softmax_backward_data(2.0, 0.0, -1, None) == 0


def test_batch_norm_keeps_the_digits_that_float32_lacks_for_the_mean(rng):
    x = rng.normal(1e5, 1, (50, 3)).astype(np.float32)
    want = (x - x.mean(0, float)) / x.std(0, float)
    np.testing.assert_allclose(nn.batch_norm(x, None, None, training=True, eps=0), want, atol=1e-6)


@pytest.mark.per_target
def test_gelu_in_float32_down_to_the_subnormals():
    x = np.linspace(-18, 18, 100001, dtype=np.float32)
    want = x * special.ndtr(x.astype(float))
    assert (abs(nn.gelu(x) - want) <= 5 * np.spacing(abs(want).astype(np.float32))).all()
    assert (np.signbit(nn.gelu(x)) == np.signbit(x)).all()


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize(("shape", "channels"), [((0,), 0), ((0,), 3), ((0, 3), 3), ((2, 0), 0), ((2, 3, 0), 3)])
def test_batch_norm_of_empty_input(shape, channels, training):
    x, ones = np.empty(shape, np.float32), np.ones(channels, np.float32)
    assert_same(nn.batch_norm(x, ones, ones, ones, ones, training), x)
    assert_same(aten.native_batch_norm(x, ones, ones, ones, ones, training, 0.1, 1e-5)[0], x)
    assert_same(aten.batch_norm_elemt(x, ones, ones, ones, ones, 0), x)
    gradients = aten.native_batch_norm_backward(x, x, ones, ones, ones, ones, ones, training, 1e-5, [True] * 3)
    assert_same(gradients, (x, 0 * ones, 0 * ones))
    assert (ones == 1).all()
    with pytest.raises(ValueError, match="a batch and a channel dimension"):
        nn.batch_norm(ONES, ONES, ONES)


@pytest.mark.parametrize(("scale", "eps"), [(2.0**600, 1e-5), (2.0**1020, 0), (2.0**-600, 0)])
def test_batch_norm_of_a_variance_that_is_out_of_range(scale, eps):
    x, weight, bias = np.array([[3 * scale, 1], [scale, 5]]), np.array([2.0, 3]), np.array([1.0, 0])
    mean, var = np.zeros(2), np.ones(2)
    got, centre, invstd = aten.native_batch_norm(x, weight, bias, mean, var, True, 0.5, eps)
    plain = 1 / np.sqrt(4 + eps)
    np.testing.assert_allclose(got, [[3, -6 * plain], [-1, 6 * plain]], rtol=1e-15)
    np.testing.assert_allclose([centre, invstd, mean], [[2 * scale, 3], [1 / scale, plain], [scale, 1.5]], rtol=1e-15)
    assert var.tolist() == [0.5 + scale * scale, 4.5]
    assert nn.batch_norm(x, None, None, training=True, eps=eps)[:, 0].tolist() == [1, -1]
