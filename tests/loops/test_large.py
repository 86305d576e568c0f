"""More than 2**31 elements, where a 32-bit count or offset would wrap."""

import numpy as np
import pytest

import engine

pytestmark = pytest.mark.large
N = 2**31 + 1001


@pytest.fixture(scope="module")
def sparse():
    """Zeros, whose pages cost nothing while they are only read, but for three items."""
    x = np.zeros(N, np.uint8)
    x[[5, 2**31 + 1, N - 1]] = 1, 7, 2
    return x


def test_reductions(sparse):
    assert engine.sum(sparse) == 10 and engine.argmax(sparse) == 2**31 + 1
    assert engine.count_nonzero(np.broadcast_to(True, N)) == N
    assert engine.max(sparse[:-1].reshape(2, -1), 1).tolist() == [1, 7]


def test_a_scan(sparse):
    sums = engine.cumsum(sparse, dtype=np.uint8)
    assert sums[[4, 5, 2**31, 2**31 + 1, N - 2, N - 1]].tolist() == [0, 1, 1, 8, 8, 10]


def test_gathers(sparse):
    assert engine.take(sparse, [2**31 + 1, -1, 5 - N, 2**31]).tolist() == [7, 2, 1, 0]
    assert engine.flatnonzero(sparse).tolist() == [5, 2**31 + 1, N - 1]
    swapped = engine.take(sparse[:-1].reshape(2, -1), [1, 1], 0)
    assert swapped.size > 2**31 and swapped[:, -1000:-997].tolist() == [[0, 7, 0]] * 2


def test_a_fused_reduction(sparse):
    assert engine.fuse(lambda x: np.sum(x * x))(sparse) == 54
