"""What the neural-network ops refuse, and what they make of indices that change under them."""

import numpy as np
import pytest

import engine
from engine import aten, nn
from engine._core import planning
from engine._ops.nn import checks
from tests.checks import as_tuple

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


FOUR = np.arange(1.0, 5).reshape(1, 1, 2, 2)
RAMP = np.arange(6.0).reshape(2, 3)


@pytest.fixture
def change_after_check(monkeypatch, fresh_plans):
    """Return a function that makes indices whose last one changes after each check, as another thread could do."""

    def make(values, wild):
        indices, in_range = np.array(values), checks.in_range

        def check_and_change(*args):
            checked = in_range(*args)
            planning.call(lambda: indices.put(-1, wild))
            return checked

        monkeypatch.setattr(checks, "in_range", check_and_change)
        return indices

    return make


@pytest.mark.per_target
@pytest.mark.parametrize("wild", [16, -2, 2**40, -(2**63)])
@pytest.mark.parametrize(
    ("call", "indices", "want"),
    [
        (lambda k: nn.embedding_bag(k, RAMP, mode="sum"), [[1, 0]], [[3, 4, 5]]),
        (lambda k: nn.embedding_bag(k, -RAMP, mode="max"), [[1, 0]], [[-3, -4, -5]]),
        (lambda k: nn.nll_loss(RAMP, k, reduction="none"), [1, 0], [-1, 0]),
        (lambda k: aten.nll_loss_backward(1.0, RAMP, k, None, 2, -100, 2.0), [1, 0], [[0, -1, 0], [0, 0, 0]]),
        (lambda k: nn.multi_margin_loss(RAMP, k, reduction="none"), [0, 0], [5 / 3, 0]),
        (lambda k: nn.multilabel_margin_loss(RAMP[0], k), [0, 2, 1], 2 / 3),
        (lambda k: aten.max_unpool2d(FOUR, k, 2), [[[[3, 2], [1, 0]]]], [[[[0, 3], [2, 1]]]]),
        (lambda k: aten.max_unpool2d_backward(FOUR, FOUR, k, 2), [[[[3, 2], [1, 0]]]], [[[[4, 3], [2, 0]]]]),
        (lambda k: aten.adaptive_max_pool2d_backward(FOUR, FOUR, k), [[[[0, 0], [1, 1]]]], [[[[3, 3], [0, 0]]]]),
        (
            lambda k: aten._embedding_bag_dense_backward(RAMP, k, [1, 0], [1, 1], None, 1, False, 0, None),
            [0, 0],
            RAMP[1:],
        ),
        (lambda k: aten._embedding_bag_per_sample_weights_backward(RAMP, RAMP, k, None, [1, 0], 0), [0, 0], [14, 0]),
    ],
)
def test_an_index_that_changes_after_its_check_is_skipped(call, indices, want, wild, change_after_check):
    np.testing.assert_allclose(call(change_after_check(indices, wild)), want)


def test_offsets_that_change_after_their_check_do_not_count(change_after_check):
    offsets = change_after_check([0, 1], 2**40)
    assert nn.embedding_bag([1, 0], RAMP, offsets, include_last_offset=True).tolist() == [[3, 4, 5]]


def test_a_loss_checks_its_out():
    for out, error in (
        (np.zeros(1), ValueError),
        (np.zeros((), int), TypeError),
        (np.broadcast_to(0.0, ()), ValueError),
    ):
        with pytest.raises(error, match=r"^mse_loss: "):
            aten.mse_loss(X, X, out=out)
