"""Test that checks of values, warnings, draws and writes happen at every call, and not only while a plan is made."""

import numpy as np
import pytest

from engine import aten, nn
from tests.checks import assert_same, python_frames

TABLE = np.arange(6.0).reshape(3, 2)


@pytest.mark.per_target
@pytest.mark.parametrize("dtype", ["i8", "u8", ">i4", "i1"])
@pytest.mark.parametrize("count", [1, 7, 8, 16, 17, 40, 70000])
def test_a_wrong_target_is_found_at_any_place(count, dtype):
    x, targets = np.broadcast_to(TABLE[:, 0], (count, 3)), np.full(count, 2, dtype)
    for place in {0, count // 2, count - 1}:
        for wrong in np.array([3, -1, -99] + [-100] * (dtype == "u8")).astype(dtype):
            assert nn.nll_loss(x, targets) == -4
            targets[place] = wrong
            with pytest.raises(IndexError, match=f"^nll_loss: target holds {wrong},"):
                nn.nll_loss(x, targets)
            targets[place] = 2
    assert not python_frames(nn.nll_loss, x, targets)


def test_no_index_fits_an_empty_table():
    with pytest.raises(IndexError, match="holds 0"):
        nn.embedding_bag([[0]], TABLE[:0])


@pytest.mark.parametrize(
    ("call", "good", "bad"),
    [
        (lambda k: nn.embedding_bag([0, 1], TABLE, k), [0, 1, 2], [0, 2, 1]),
        (lambda k: nn.embedding_bag([0, 1], TABLE, k), [0], [1]),
        (lambda p: nn.binary_cross_entropy(p, [0.0, 1]), [0.5, 1], [0.5, 1.5]),
        (lambda p: nn.binary_cross_entropy([0.5, 1], p, reduction="none"), [0.5, 1], [-0.5, 1]),
        (lambda s: aten.fractional_max_pool2d(TABLE[None], 1, 2, s), [[[0.0, 1]]], [[[0.0, 1.5]]]),
    ],
)
def test_bad_values_are_refused_after_good_ones(call, good, bad):
    first = call(np.array(good))
    with pytest.raises(ValueError, match=r"^\w+: .* must"):
        call(np.array(bad))
    assert_same(call(np.array(good)), first)


@pytest.mark.parametrize("loss", [nn.mse_loss, nn.l1_loss, nn.huber_loss, nn.smooth_l1_loss])
def test_broadcasting_warns_each_time_at_the_caller(loss):
    with pytest.warns(UserWarning, match="are broadcast") as caught:
        for _ in range(3):
            loss(TABLE, TABLE[0])
    assert [each.filename for each in caught] == [__file__] * 3


def test_each_call_draws_from_the_generator():
    x, noise, ours, theirs = -np.ones((1, 2, 9, 9)), np.empty((1, 2, 9, 9)), *map(np.random.default_rng, (5, 5))
    image = np.arange(162.0).reshape(x.shape)
    for _ in range(3):
        assert_same(nn.rrelu(x, 0, 1, training=True, rng=ours), -theirs.random(x.shape))
        aten.rrelu_with_noise(x, noise, 0, 1, True, ours)
        assert_same(noise, theirs.random(x.shape))
        want = aten.fractional_max_pool2d(image, 2, 5, theirs.random((1, 2, 2)))[0]
        assert_same(nn.fractional_max_pool2d(image, 2, 5, rng=ours), want)
    assert (nn.rrelu(x, training=True) != nn.rrelu(x, training=True)).all()


@pytest.mark.parametrize("dtype", ["f8", ">f4"])
def test_each_call_updates_the_running_statistics(dtype, rng):
    running, want = np.ones((3, 2), dtype), np.ones((3, 2))
    for _ in range(3):
        x = rng.normal(size=(5, 3))
        nn.batch_norm(x, *running.T, training=True, momentum=0.25)
        want += (np.transpose([x.mean(0), x.var(0, ddof=1)]) - want) / 4
        np.testing.assert_allclose(running, want, rtol=1e-6)


@pytest.mark.parametrize("mode", ["sum", "mean", "max"])
def test_bags_need_python_only_for_max_norm(mode):
    for indices, offsets in (([[0, 2]], None), ([0, 2, 1], [0, 2])):
        nn.embedding_bag(indices, TABLE, offsets, mode=mode)
        assert not python_frames(nn.embedding_bag, indices, TABLE, offsets, mode=mode)


def test_each_call_applies_max_norm():
    for row in range(3):
        table = np.full((3, 4), 2.0)
        nn.embedding_bag(np.array([[row, row]]), table, max_norm=2)
        np.testing.assert_allclose(table[:, 0], 2 - (np.arange(3) == row), rtol=1e-6)


@pytest.mark.per_target
def test_the_length_of_each_bag_decides_its_precision():
    table, indices = np.float32([[0.1]]), np.zeros(10**4, int)
    for offsets in (np.arange(0, 10**4, 100), np.arange(100)):
        means = nn.embedding_bag(indices, table, offsets)
        np.testing.assert_allclose(means, 0.1, rtol=2e-6)
    assert means[-1] == table[0]
