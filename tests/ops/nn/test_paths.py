"""Each fast path of the neural-network kernels, on both sides of its limits and with a guard page behind the input."""

import numpy as np
import pytest

from engine import aten, nn
from engine._ops.nn import checks, separable
from tests.checks import assert_same
from tests.fuzz.guards import guarded
from tests.nn import references
from tests.nn.layouts import both_layouts
from tests.samples import WIDE_FLOATS

pytestmark = pytest.mark.per_target
both_floats = pytest.mark.parametrize("dtype", WIDE_FLOATS, ids=str)


@pytest.fixture
def kernels(monkeypatch, fresh_plans):
    """Return the names of the kernels that have been planned."""
    names, run = [], checks.run
    monkeypatch.setattr(
        checks, "run", lambda op, name, *args, **more: names.append(name) or run(op, name, *args, **more)
    )
    return names


def small_integers(rng, shape, dtype):
    """Their sums of products are exact in any order."""
    return rng.integers(-4, 5, shape).astype(dtype)


@both_layouts
@both_floats
@pytest.mark.parametrize(
    ("sizes", "kernel", "stride", "padding", "dilation"),
    [
        ((500,), (5,), (1,), (2,), (3,)),
        ((9, 11), (3, 3), (1, 1), (1, 1), (1, 1)),
        ((4, 300), (3, 3), (1, 1), (1, 0), (1, 1)),
        ((23, 41), (3, 4), (2, 2), (3, 1), (2, 1)),
        ((30, 30), (2, 2), (3, 3), (1, 0), (1, 1)),
        ((5, 4, 5), (3, 2, 3), (1, 1, 1), (1, 1, 1), (1, 1, 1)),
    ],
)
def test_taps_as_offsets(sizes, kernel, stride, padding, dilation, dtype, layout, kernels, rng):
    x, w = small_integers(rng, (3, 2 * 35, *sizes), dtype), small_integers(rng, (2 * 31, 35, *kernel), dtype)
    options = (small_integers(rng, len(w), dtype), stride, padding, dilation, 2)
    got = getattr(nn, f"conv{len(sizes)}d")(guarded(layout(x), True), w, *options)
    assert_same(got, references.conv(x, w, *options))
    assert kernels == ["convolution.by_filters"]


@pytest.mark.parametrize(
    ("length", "filters", "taps", "kernel"),
    [
        (64, 16, 8, "by_filters"), (63, 16, 8, "by_positions"), (64, 16, 7, "by_positions"),
        (64, 15, 8, "by_filters"), (64, 14, 8, "by_positions"), (64, 16, 288, "by_filters"),
        (64, 16, 289, "by_positions"), (4000, 16, 8, "by_filters"), (4000, 3, 8, "by_positions"),
    ],
)  # fmt: skip
def test_either_direction_of_the_vectors(length, filters, taps, kernel, kernels, rng):
    x, w = small_integers(rng, (1, 2, length + taps - 1), "f4"), small_integers(rng, (filters, 2, taps), "f4")
    assert_same(nn.conv1d(x, w), references.conv(x, w, None, (1,), (0,), (1,), 1))
    assert kernels == [f"convolution.{kernel}"]


@both_layouts
@pytest.mark.parametrize("stride", [1, 2, 3])
@pytest.mark.parametrize("padding", [0, 1, 2, 6])
def test_depthwise_lines_share_their_padding(padding, stride, layout, kernels, rng):
    for width in (7, 30, 31, 32, 65):
        x, w = small_integers(rng, (2, 33, 6, width), "f4"), small_integers(rng, (33, 1, 4, 5), "f4")
        window = ((stride,) * 2, (padding,) * 2, (1, 1))
        y = nn.conv2d(guarded(layout(x), True), w, None, *window, 33)
        assert_same(y, references.conv(x, w, None, *window, 33))
        got = aten.convolution_backward(y, layout(x), w, None, *window, False, 0, 33, (False, True, False))[1]
        assert_same(got, np.einsum("nctyx,ncyx->ct", references.patches(x, (4, 5), *window), y).reshape(w.shape))
    assert set(kernels) == {"convolution.depthwise", "convolution.weights_depthwise"}


@both_floats
@pytest.mark.parametrize("stride", [1, 2, 3])
@pytest.mark.parametrize("kernel", [(1, 2), (2, 2), (3, 3), (3, 4), (1, 16), (1, 17)], ids=str)
def test_small_windows_slide_over_the_source(kernel, stride, dtype, rng, monkeypatch, fresh_plans):
    padding = (kernel[0] // 2, (kernel[1] - 1) // 2)
    for outputs, tile in (*((n, 999) for n in (1, 3, 4, 7, 8, 15, 16, 27, 33, 49)), (75, 40)):
        monkeypatch.setattr(separable, "_TILE", tile)
        x = small_integers(rng, (2, 3, (outputs - 1) * stride + kernel[1]), dtype)
        x[0, 1, rng.integers(x.shape[2], size=2)] = np.nan, -np.inf
        for pads in ((0, 0), padding):
            axes = zip(x.shape[1:], kernel, pads, strict=True)
            windows = [references.sliding_windows(n, k, stride, p, 1, False) for n, k, p in axes]
            assert_same(nn.max_pool2d(guarded(x, True), kernel, stride, pads), references.max_pool(x, windows)[0])
            got = nn.avg_pool2d(guarded(x, True), kernel, stride, pads, count_include_pad=False)
            assert_same(got, references.avg_pool(x, windows).astype(dtype))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i2"])
@pytest.mark.parametrize(("rows", "features"), [((), 70), ((0,), 5), ((3,), 0), ((2, 3), 300), ((70,), 90)])
def test_linear_takes_any_rows_and_bias(rows, features, dtype, rng):
    x, w = small_integers(rng, (*rows, features), dtype), small_integers(rng, (75, features), dtype)
    product, result = x.astype(float) @ w.T, "f8" if dtype == "i2" else dtype
    assert_same(nn.linear(x, w[0]), product[..., 0].astype(result)[()], zero_signs=False)
    for shape in ((), (75,), (*rows, 1)):
        bias = small_integers(rng, shape, dtype)
        assert_same(nn.linear(x, w, bias), (product + bias).astype(result), zero_signs=False)


@both_layouts
@pytest.mark.parametrize("dtype", ["u1", "f4"])
@pytest.mark.parametrize("width", [5, 10, 11, 15, 16, 31, 32, 33, 63, 64, 70])
def test_rows_are_weighed_in_pairs_of_vectors(width, dtype, layout, rng):
    """The windows down the image have more taps than are combined in one pass."""
    x = rng.integers(0, 256, (1, 3, 40, width)).astype(dtype)
    got = nn.interpolate(guarded(layout(x), True), (3, 4), mode="bilinear", antialias=True)
    want = references.interpolate(x, (3, 4), (None, None), "bilinear", False, True)
    assert abs(got - want).max() < 1e-4 + 0.5 * (dtype == "u1")


@both_floats
def test_bags_of_every_width(dtype, rng):
    indices, weights = np.array([[0, 2, 2], [1, 0, 2]]), small_integers(rng, (2, 3), dtype)
    for width in range(1, 140):
        table = small_integers(rng, (3, width), dtype)
        got = nn.embedding_bag(guarded(indices, True), guarded(table, True), mode="sum", per_sample_weights=weights)
        assert_same(got, np.einsum("bk,bkc->bc", weights, table[indices]))


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "f8"])
def test_pads_of_every_width(dtype, rng):
    for width in range(3, 135):
        x = rng.integers(0, 99, (3, width)).astype(dtype)
        assert_same(nn.pad(guarded(x, True), (2, 1, 1, 2), "reflect"), np.pad(x, ((1, 2), (2, 1)), "reflect"))
