"""The ops on images, on values and sizes that random cases do not meet."""

import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

import engine
from engine import aten, nn
from engine._dispatch import launch
from tests.checks import assert_same
from tests.nn import references, spatial
from tests.nn.layouts import both_layouts
from tests.samples import BFLOAT16, WIDE_FLOATS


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
def test_convolution_needs_little_memory_whatever_the_batch(groups, layout, monkeypatch, fresh_plans):
    """The whole im2col matrix would take 130 MB."""
    x = np.broadcast_to(layout(np.ones((1, 16, 64, 64), "f4")), (20, 16, 64, 64))
    w, outs, scratches, run = np.ones((16, 16 // groups, 5, 5), "f4"), layout(np.ones(x.shape, "f4")), [], launch.run
    monkeypatch.setattr(
        launch, "run", lambda *args, scratch=0: scratches.append(scratch) or run(*args, scratch=scratch)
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


@pytest.mark.parametrize("convert", [int, np.int64, np.array])
def test_a_pad_s_integer_is_exact_and_only_a_numpy_scalar_wraps(convert):
    assert nn.pad(np.zeros(1, np.int64), (1, 0), value=convert(2**62 + 1)).tolist() == [2**62 + 1, 0]
    for value in (-1, 256):
        if convert is np.int64:
            assert nn.pad(np.ones(1, np.uint8), (1, 0), value=convert(value)).tolist() == [value % 256, 1]
            continue
        with pytest.raises(OverflowError, match="pad: uint8 cannot hold"):
            nn.pad(np.zeros(1, np.uint8), (1, 0), value=convert(value))


@pytest.mark.per_target
@both_layouts
def test_a_nan_with_every_bit_set_reaches_the_weights_gradient(layout):
    x, w, gradient = np.ones((1, 8, 5, 5), "f4"), np.ones((8, 1, 3, 3), "f4"), np.ones((1, 8, 3, 3), "f4")
    gradient.view("i4")[0, 2, 1, 1] = -1
    got = aten.convolution_backward(layout(gradient), layout(x), w, None, 1, 0, 1, False, 0, 8, (0, 1, 0))[1]
    assert_same(got, np.where(np.arange(8)[:, None, None, None] == 2, np.nan, 9 * w))


def nearest_centres(size, length, ratio):
    """Return for each output the pixel whose half-open interval holds its centre."""
    centres = [Fraction(2 * o + 1, 2) * ratio for o in range(length)]
    return [max(i for i in range(size) if i <= centre) for centre in centres]


def test_nearest_at_every_tie():
    for size in (2, 6, 14):
        for length in range(1, 100):
            got = nn.interpolate(np.arange(size, dtype=float)[None, None], length)[0, 0]
            assert got.tolist() == [o * size // length for o in range(length)]


def test_nearest_exact_at_every_tie():
    for size in (2, 4, 6, 14, 22):
        x = np.arange(size)[None, None]
        for length in range(1, 100, 2):
            want = nearest_centres(size, length, Fraction(size, length))
            assert nn.interpolate(x, length, mode="nearest-exact")[0, 0].tolist() == want
    for factor in ("0.1", "0.3", "1.1", "41/2", "1/6", "0.5000000000000001", "3.141592653589793"):
        got = nn.interpolate(np.arange(60)[None, None], None, float(Fraction(factor)), "nearest-exact")[0, 0]
        assert got.tolist() == nearest_centres(60, len(got), 1 / Fraction(factor))


@both_layouts
@pytest.mark.parametrize("rank", [1, 2, 3])
def test_nearest_exact_and_its_gradient_at_a_tie_on_every_axis(rank, layout, rng):
    x, lengths = layout(rng.normal(size=(1, 2, *[2] * rank))), (41, 47, 55)[:rank]
    picks = (..., *np.ix_(*(nearest_centres(2, length, Fraction(2, length)) for length in lengths)))
    assert_same(nn.interpolate(x, lengths, mode="nearest-exact"), x[picks])
    gradient, want = rng.integers(9, size=x[picks].shape).astype(float), np.zeros(x.shape)
    np.add.at(want, picks, gradient)
    assert_same(nn.interpolate_backward(gradient, x, lengths, mode="nearest-exact"), want)
