"""Test that zero times an infinity counts as zero in the losses and their gradients, and that NaN stays."""

import numpy as np
import pytest

from engine import aten, nn
from tests.samples import WIDE_FLOATS

INF, NAN, LOG2 = np.inf, np.nan, np.log(2)
pytestmark = [pytest.mark.per_target, pytest.mark.parametrize("dtype", WIDE_FLOATS, ids=str)]


def assert_values(got, want):
    np.testing.assert_allclose(got, want, rtol=1e-6)


def test_infinite_logits(dtype):
    x, y = np.array([[-INF, INF, -INF, INF, INF, NAN, NAN], [0, 1, 1, 0, 0.5, 0, 1]], dtype)
    assert_values(nn.binary_cross_entropy_with_logits(x, y, reduction="none"), [0, 0, INF, INF, INF, NAN, NAN])
    assert nn.binary_cross_entropy_with_logits(x[:2], y[:2]) == 0
    got = nn.binary_cross_entropy_with_logits(x, y, reduction="none", pos_weight=0 * y)
    assert_values(got, [0, 0, 0, INF, INF, NAN, NAN])
    assert_values(nn.soft_margin_loss(x, y, reduction="none"), [LOG2, 0, INF, LOG2, 0, NAN, NAN])
    assert_values(aten.soft_margin_loss_backward(1.0, x, y, 2), [0, 0, -1, 0, 0, NAN, NAN])


@pytest.mark.parametrize("loss", [nn.mse_loss, nn.l1_loss, nn.huber_loss, nn.binary_cross_entropy_with_logits])
def test_a_weight_of_zero_leaves_out_an_infinite_term(loss, dtype):
    x, y, weight = np.array([[INF, 1, INF, NAN], [0, 0, 0, 0], [0, 1, 1, 0]], dtype)
    plain = loss(x[1:2], y[1:2])
    assert_values(loss(x, y, weight=weight, reduction="none"), [0, plain, INF, NAN])
    assert_values(loss(x[:2], y[:2], weight=weight[:2], reduction="sum"), plain)


def test_zero_gradients_and_zero_slopes(dtype):
    gradient, x, y = np.array([[0, INF, 0, NAN], [INF, 1, NAN, 1], [1, 1, 1, 1]], dtype)
    for got in (
        aten.mse_loss_backward(gradient, x, y, 0),
        aten.l1_loss_backward(gradient, x, y, 0),
        aten.huber_loss_backward(gradient, x, y, 0, 1.0),
        aten.smooth_l1_loss_backward(gradient, x, y, 0, 1.0),
        aten.binary_cross_entropy_backward(gradient, np.minimum(x, 0.5 + gradient.clip(0, 0.5)), y, None, 0),
    ):
        assert_values(got, [0, 0, NAN, NAN])
    assert nn.binary_cross_entropy(y, y, INF * y) == 0


def test_classes_that_are_ruled_out_or_certain(dtype):
    x = np.array([[-INF, 0, 0], [INF, 0, -INF], [INF, 0, 0], [INF, INF, 0], [INF, NAN, 0]], dtype)
    targets, want = np.array([1, 0, 1, 0, 0]), [LOG2, 0, INF, NAN, NAN]
    for given in (targets, np.eye(3, dtype=dtype)[targets]):
        assert_values(nn.cross_entropy(x, given, reduction="none"), want)
        assert_values(nn.cross_entropy(x[:2], given[:2]), LOG2 / 2)
        assert nn.cross_entropy(x[1], given[1]) == 0


def test_a_class_of_weight_zero(dtype):
    x, weight, targets = np.array([[-INF, 0, 0]] * 2, dtype), np.array([0, 1, 1], dtype), np.array([0, 1])
    assert nn.nll_loss(x, targets, weight) == 0
    assert_values(nn.cross_entropy(x, targets, weight), LOG2)
    for given in (targets, np.eye(3, dtype=dtype)[targets]):
        got = nn.cross_entropy(x, given, weight, reduction="none", label_smoothing=0.75)
        assert_values(got, [0.5 * LOG2, 0.75 * LOG2])
    got = aten.nll_loss_backward(np.array([INF, 1], dtype), x, targets, weight, 0, -100, 0.0)
    assert_values(got, [[0, 0, 0], [0, -1, 0]])
    for p in (1, 2):
        assert_values(nn.multi_margin_loss(x, targets, p, weight=weight, reduction="none"), [0, 1 / 3])
        assert not aten.multi_margin_loss_backward(1.0, x, targets, p, 1, weight, 2)[0].any()
        assert not aten.multi_margin_loss_backward(0.0, x, targets, p, 1, None, 2).any()
