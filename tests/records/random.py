"""Draws. They have no reference here; tests/ops/random tests their distributions and their bits."""

import numpy as np

from tests.records.linalg import real
from tests.records.record import Drawn, Record, by_name, given
from tests.samples import WIDE_FLOATS


def _chances(*shape):
    return Drawn(lambda rng, dtype: rng.random(shape).astype(dtype))


def _samples(rows):
    return by_name({
        "random.normal random.uniform aten.normal": given(real(3, rows, 6), _chances(rows, 6)),
        "random.bernoulli aten.bernoulli": given(_chances(rows, 6)),
        "aten.multinomial": given(_chances(rows, 6), 3),
    })  # fmt: skip


_SEEDED = [{"rng": 1}, {"rng": np.random.default_rng(2)}]

RECORDS = [
    Record(name, WIDE_FLOATS, sample=sample, large=_samples(10_000)[name], options=_SEEDED)
    for name, sample in _samples(4).items()
]
