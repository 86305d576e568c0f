"""The neural-network ops on values and sizes that random cases do not meet."""

import runpy
import tracemalloc

import mpmath
import numpy as np
import pytest

import engine
from engine import _tasks, aten, nn
from tests.checks import as_tuple, assert_same
from tests.conftest import ROOT
from tests.nn import layers, references, spatial
from tests.samples import BFLOAT16, WIDE_FLOATS

LAYOUTS = [np.array, lambda x: np.moveaxis(np.moveaxis(x, 1, -1).copy(), -1, 1)]
both_layouts = pytest.mark.parametrize("layout", LAYOUTS, ids=["channels first", "channels last"])


@pytest.mark.per_target
@both_layouts
@pytest.mark.parametrize("dtype", WIDE_FLOATS, ids=str)
@pytest.mark.parametrize("pool", [(-np.inf,), (np.nan,), (-np.inf, np.nan), (0, 1), (-np.inf, np.inf, np.nan, 1, 1, 1)])
def test_windows_of_ties_infinities_and_nan(pool, dtype, layout, rng):
    x = layout(rng.choice(np.array(pool, dtype), (2, 17, 5, 6, 7)))
    windows = [references.sliding_windows(size, 3, 2, 1, 1, True) for size in x.shape[2:]]
    values, indices = references.max_pool(x, windows)
    assert_same(nn.max_pool3d(x, 3, 2, 1, ceil_mode=True, return_indices=True), (values, indices))
    assert_same(nn.max_pool3d(x, 3, 2, 1, ceil_mode=True), values)
    with np.errstate(invalid="ignore"):
        np.testing.assert_allclose(nn.avg_pool3d(x, 3, 2, 1, True, False), references.avg_pool(x, windows), rtol=1e-6)


def test_ceil_mode_at_the_border():
    x = np.arange(1.0, 6).reshape(1, 1, 5)
    assert nn.avg_pool1d(x, 2, ceil_mode=True).tolist() == [[[1.5, 3.5, 5]]]
    assert nn.avg_pool1d(x, 4, 4, 1, ceil_mode=True).tolist() == [[[6 / 4, 9 / 3]]]  # the overhang is not padding
    assert nn.avg_pool1d(x, 4, 4, 1, ceil_mode=True, count_include_pad=False).tolist() == [[[2, 4.5]]]
    assert nn.max_pool1d(x, 2, 2, 1, ceil_mode=True).tolist() == [[[1, 3, 5]]]  # no window starts in the padding
    assert nn.max_pool1d(x, 6, ceil_mode=True).tolist() == [[[5]]]


@pytest.mark.parametrize(
    "make", [make for make in spatial.MAKERS if make is not spatial.constant_pad], ids=lambda make: make.__name__
)
def test_empty_batches_of_images(make, rng):
    cases = (make(rng, 2) for _ in range(50))
    case = next(case for case in cases if case.call.args[0].ndim == (3 if make is spatial.fold else 4))
    shape = case.call.args[0].shape
    for call in case.calls(rng):
        weights = case.call.args[1:3] if "conv" in call.name else ()
        emptied = call.map(lambda x, weights=weights: x if any(x is w for w in weights) else x[:0])
        emptied.args = [(0, *shape[1:]) if type(x) is tuple and x == shape else x for x in emptied.args]
        (first, *others), (full, *more) = emptied(), call()
        assert first.shape == (0, *full.shape[1:])
        if call.name == "aten.convolution_backward":
            assert_same(tuple(others), tuple(map(np.zeros_like, more)))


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


X, W, SCORES, TABLE = np.ones((1, 2, 4, 4)), np.ones((2, 2, 3, 3)), np.ones((2, 3)), np.ones((3, 2))
HALF, ONES = np.ones((1, 2, 2, 2)), np.ones(2)
REFUSED_SHAPES = [
    (nn.max_pool2d, (X, 0), "kernel_size must be at least 1"),
    (nn.max_pool2d, (X, 2, -1), "stride must be at least 1"),
    (nn.max_pool2d, (X, 2, 1, 2), "at most half"),
    (nn.max_pool2d, (X, 2, 1, 0, 0), "dilation must be at least 1"),
    (nn.max_pool2d, (X, 2, 1, 1, 5), "only padding"),
    (nn.max_pool2d, (X, 5), "does not fit"),
    (nn.max_pool2d, (X, (2, 2, 2)), "one integer or 2"),
    (nn.max_pool2d, (X, 2, 2**63), "stride must be at most"),
    (nn.avg_pool2d, (X, 2, 2, 0, False, True, 0), "must not be zero"),
    (nn.avg_pool3d, (X[0], 2), "4 or 5 dimensions"),
    (nn.adaptive_avg_pool2d, (X, -1), "at least 0"),
    (nn.fractional_max_pool2d, (X, 2, 4), "do not fit"),
    (nn.fractional_max_pool2d, (X, 2), "give an output_size"),
    (nn.max_unpool2d, (HALF, HALF.astype(int), 2, 2, 0, (6, 4)), "less than the stride"),
    (nn.pad, (X, (4, 0), "reflect"), "too large"),
    (nn.pad, (X, (5, 0), "circular"), "too large"),
    (nn.pad, (X, (-3, -2)), "crops too much"),
    (nn.pad, (X, (1,)), "pairs of amounts"),
    (nn.pad, (X, (1, 1), "edge"), "mode must be one of"),
    (nn.pad, (X, (1, 1), "reflect", 2), "takes no value"),
    (nn.interpolate, (X,), "either a size or a scale_factor"),
    (nn.interpolate, (X, 0), "size must be at least 1"),
    (nn.interpolate, (X, None, np.nan), "positive number"),
    (nn.interpolate, (X, None, 0.1), "scaled size must be at least 1"),
    (nn.interpolate, (X, 2, None, "linear"), "3 dimensions"),
    (nn.interpolate, (X, 2, None, "nearest", True), "neither align_corners"),
    (nn.unfold, (X, 5), "does not fit"),
    (nn.fold, (np.ones((4, 5)), 4, 2), "must have shape"),
    (nn.conv2d, (X, W, None, 0), "stride must be at least 1"),
    (nn.conv2d, (X, W, None, 1, -1), "padding must be at least 0"),
    (nn.conv2d, (X, W, None, 2, "same"), "stride of 1"),
    (nn.conv2d, (X, W, None, 1, 0, 2), "leaves no output"),
    (nn.conv2d, (X, W, None, 1, 0, 1, 2), "2 groups does not fit"),
    (nn.conv2d, (X, W, np.ones(3)), "bias must have shape"),
    (nn.conv_transpose2d, (X, W, None, 2, 0, 2), "output_padding"),
    (aten.thnn_conv2d, (X, W, 2), "kernel_size"),
    (nn.linear, (SCORES, TABLE), "does not fit"),
    (nn.batch_norm, (X, None, None), "give both"),
    (nn.batch_norm, (SCORES[:1], None, None, None, None, True), "more than one value"),
    (nn.batch_norm, (X, ONES, np.broadcast_to(1.0, 2), None, None, True), "read-only"),
    (nn.embedding_bag, (np.zeros(2, int), TABLE), "offsets"),
    (nn.glu, (SCORES,), "cannot be halved"),
    (nn.softshrink, (X, -1), "must not be negative"),
    (nn.hardtanh, (X, 1, 0), "must not exceed"),
    (nn.gelu, (X, "erf"), "approximate must be"),
    (nn.huber_loss, (X, X, "mean", 0), "delta must be positive"),
    (nn.huber_loss, (X, X, "average"), "reduction must be"),
    (aten.mse_loss, (X, X, 3), "reduction must be"),
    (nn.multi_margin_loss, (SCORES, [0, 0], 3), "p must be 1 or 2"),
]
REFUSED_VALUES = [
    (IndexError, nn.nll_loss, (SCORES, [0, 3])),
    (IndexError, nn.nll_loss, (SCORES, [-1, -100])),
    (IndexError, nn.cross_entropy, (SCORES, np.array([0, 2**63 + 1], np.uint64))),
    (IndexError, aten.nll_loss_backward, (1.0, SCORES, [0, 3], None, 1, -100, 2.0)),
    (IndexError, nn.multi_margin_loss, (SCORES, [0, -1])),
    (IndexError, nn.multilabel_margin_loss, (SCORES, [[0, -2, 0], [0, 0, 0]])),
    (IndexError, nn.max_unpool2d, (HALF, np.arange(9, 17).reshape(HALF.shape), 2)),
    (IndexError, aten.max_unpool2d_backward, (X, HALF, np.full(HALF.shape, 16), 4)),
    (IndexError, aten.adaptive_max_pool2d_backward, (HALF, X, np.full(HALF.shape, -1))),
    (IndexError, nn.embedding_bag, ([[0, 3]], TABLE)),
    (IndexError, nn.embedding_bag, ([0, 1], TABLE, [0, 3])),
    (ValueError, nn.embedding_bag, ([0, 1], TABLE, [0, 2, 1])),
    (ValueError, nn.embedding_bag, ([0, 1], TABLE, [1])),
    (IndexError, aten._embedding_bag_dense_backward, (TABLE, [0], [3], [1, 0, 0], None, 3, False, 0, None)),
    (ValueError, aten.fractional_max_pool2d, (X, 2, 2, np.full((1, 2, 2), np.nan))),
    (ValueError, aten.binary_cross_entropy, (ONES * 1.5, ONES, None, 0)),
    (ValueError, aten.binary_cross_entropy, (ONES, -ONES)),
]


@pytest.mark.parametrize(("op", "arguments", "cause"), REFUSED_SHAPES)
def test_bad_settings_are_refused_with_their_cause(op, arguments, cause):
    for convert in (np.asarray, engine.meta.like):
        if convert is np.asarray or cause != "read-only":
            with pytest.raises(ValueError, match=f"^{op.__name__}: .*{cause}"):
                op(*(convert(x) if isinstance(x, np.ndarray) else x for x in arguments))


@pytest.mark.parametrize(("error", "op", "arguments"), REFUSED_VALUES)
def test_bad_values_are_refused_before_anything_is_written(error, op, arguments):
    described = as_tuple(op(*(engine.meta.like(x) if isinstance(x, np.ndarray) else x for x in arguments)))
    outs = tuple(np.full(x.shape, 7, x.dtype) for x in described)
    with pytest.raises(error, match=f"^{op.__name__}: "):
        op(*arguments, out=outs if len(outs) > 1 else outs[0])
    assert all((out == 7).all() for out in outs)


def test_wrong_types_are_refused():
    for call in (
        lambda: nn.max_pool2d(X, 2.0),
        lambda: nn.conv2d(X + 0j, W),
        lambda: nn.avg_pool2d(X.astype(object), 2),
        lambda: nn.avg_pool2d(np.ma.masked_equal(X, 1), 2),
        lambda: nn.mse_loss(np.ma.masked_equal(X, 1), X),
        lambda: nn.nll_loss(SCORES, [0.0, 1.0]),
        lambda: nn.batch_norm(X, [0.0, 0.0], [1.0, 1.0], training=True),
    ):
        with pytest.raises(TypeError, match=r"^\w+: "):
            call()


def test_an_out_that_is_the_input_acts_as_a_copy(rng):
    x, w = rng.normal(size=(2, 3, 20, 20)), rng.normal(size=(3, 3, 3, 3))
    for op, arguments in ((nn.conv2d, (w, None, 1, 1)), (nn.max_pool2d, (3, 1, 1)), (nn.pad, ((2, -2),))):
        want, both = op(x, *arguments), x.copy()
        assert_same(op(both, *arguments, out=both), want)


@both_layouts
def test_results_inherit_the_layout(layout, rng):
    x = layout(rng.normal(size=(2, 8, 6, 6)))
    for y in (
        nn.max_pool2d(x, 2), nn.pad(x, (1, 1, 1, 1), "reflect"), nn.interpolate(x, 9, mode="bicubic"),
        nn.conv2d(x, np.ones((4, 8, 3, 3))), nn.batch_norm(x, None, None, training=True), nn.relu(x),
    ):  # fmt: skip
        assert y.strides == layout(np.empty(y.shape)).strides


@pytest.mark.per_target
@both_layouts
def test_integer_images(layout, rng):
    x = layout(rng.choice(np.uint8([0, 3, 128, 255]), (2, 3, 19, 23)))
    for size, antialias in (((31, 40), False), ((7, 9), True), ((1, 1), False)):
        exact = references.interpolate(x, size, (None, None), "bicubic", False, antialias)
        resized = nn.interpolate(x, size, mode="bicubic", antialias=antialias)
        assert resized.dtype == np.uint8
        assert abs(resized - exact.clip(0, 255)).max() < 0.501
    assert abs(nn.interpolate(x, 1, mode="area") - x.mean((2, 3), keepdims=True)).max() < 0.501
    assert_same(nn.interpolate(x, scale_factor=2), x.repeat(2, 2).repeat(2, 3))
    assert_same(nn.pad(x, (1, 2, 3, 4), value=200), references.pad(x, (1, 2, 3, 4), "constant", 200))
    wide = x.astype(np.int32) + 2**30
    assert_same(nn.max_pool2d(wide, 2), wide[..., :18, :22].reshape(2, 3, 9, 2, 11, 2).max((3, 5)))
    assert nn.avg_pool2d(x, 2).dtype == np.float64
    with pytest.raises(OverflowError, match="pad: uint8 cannot hold"):
        nn.pad(x, (1, 1), value=256)


@pytest.mark.parametrize("dtype", [bool, "i2", ">i8", "c16"])
def test_pads_of_any_dtype_and_dimension(dtype, rng):
    for shape in ((5,), (4, 5), (2, 3, 1, 2, 3, 4)):
        x = rng.integers(0, 3, shape).astype(dtype)
        for amounts in ((), (1, 2), (0, 0, 1, 1)[: 2 * len(shape)], (0, 1) * len(shape)):
            for mode in ("constant", "replicate", "circular"):
                assert_same(nn.pad(x, amounts, mode), references.pad(x, amounts, mode))
    assert nn.pad(np.empty((0, 2)), (0, 0, 1, 0), value=3).tolist() == [[3, 3]]
    assert nn.pad(np.arange(4.0), (-3, 3), "reflect").tolist() == [3, 2, 1, 0]


@pytest.mark.parametrize("groups", [1, 3])
def test_same_padding_puts_the_odd_element_last(groups, rng):
    x, w = rng.normal(size=(2, 3, 6, 7)), rng.normal(size=(3, 3 // groups, 2, 3))
    want = references.conv(references.pad(x, (2, 2, 0, 1), "constant"), w, None, (1, 1), (0, 0), (1, 2), groups)
    np.testing.assert_allclose(nn.conv2d(x, w, None, 1, "same", (1, 2), groups), want, atol=1e-13)
    assert_same(nn.conv2d(x, w, padding="valid", groups=groups), nn.conv2d(x, w, groups=groups))


@pytest.mark.per_target
@both_layouts
def test_an_infinity_reaches_only_the_outputs_that_depend_on_it(layout):
    x, w = np.ones((1, 8, 6, 6)), np.ones((8, 1, 3, 3))
    x[..., 2, 0] = np.inf
    x, gradient = layout(x), layout(np.ones((1, 8, 4, 4)))
    assert np.isinf(nn.conv2d(x, w, groups=8)[0, 0]).nonzero()[1].tolist() == [0, 0, 0]
    of_weight = aten.convolution_backward(gradient, x, w, None, 1, 0, 1, False, 0, 8, (False, True, False))[1]
    assert (of_weight == [np.inf, 16, 16]).all()
    assert_same(nn.interpolate(x, 11, mode="bilinear", align_corners=True)[..., ::2, ::2], x)


@both_layouts
@pytest.mark.parametrize("groups", [1, 16])
def test_convolution_needs_little_memory_whatever_the_batch(groups, layout, monkeypatch):
    """The whole im2col matrix would take 130 MB."""
    x = np.broadcast_to(layout(np.ones((1, 16, 64, 64), "f4")), (20, 16, 64, 64))
    w, outs, scratches, run = np.ones((16, 16 // groups, 5, 5), "f4"), layout(np.ones(x.shape, "f4")), [], _tasks.run
    monkeypatch.setattr(
        _tasks, "run", lambda *args, scratch=0: scratches.append(scratch) or run(*args, scratch=scratch)
    )
    tracemalloc.start()
    nn.conv2d(x, w, padding=2, groups=groups, out=outs)
    aten.convolution_backward(x, x, w, None, 1, 2, 1, False, 0, groups, (True, True, False), out=(outs, None))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (outs[:, :, 2:-2, 2:-2] == 25 * 16 // groups).all()
    assert peak < 2 << 20
    assert 0 < max(scratches) < 2 << 20


def test_upsampling_by_a_list_of_factors(rng):
    x = rng.normal(size=(1, 2, 5, 6))
    assert_same(aten.upsample_nearest2d(x, None, [1.5, 2.5]), nn.interpolate(x, None, (1.5, 2.5)))
    assert_same(aten.upsample_bicubic2d(x, None, False, [1.5, 2.5]), nn.interpolate(x, None, (1.5, 2.5), "bicubic"))


def test_a_network_s_shapes_without_data():
    x = engine.meta.empty((10**4, 3, 10**5, 10**5), BFLOAT16)
    y = nn.relu(nn.conv2d(x, engine.meta.empty((8, 3, 7, 7), BFLOAT16), stride=2, padding=3))
    y = nn.interpolate(
        nn.max_pool2d(nn.batch_norm(y, None, None, training=True), 3, 2, 1), scale_factor=2, mode="bicubic"
    )
    assert (y.shape, y.dtype) == ((10**4, 8, 50000, 50000), BFLOAT16)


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
