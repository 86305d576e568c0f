"""Grouped reductions agree with their definitions, with one table or many, and with scalar states or vectors."""

import numpy as np
import pytest

from engine import agg
from engine._ops.agg.groups import MAX_VECTOR_LABELS
from tests import naive_agg as naive
from tests.samples import LAYOUTS

pytestmark = pytest.mark.per_target
every_group = pytest.mark.parametrize("name", naive.GROUPS)


def group(name, *args, **kwargs):
    return getattr(agg, f"group_nan{name}")(*args, **kwargs)


@every_group
def test_random_calls_match_the_definition(name, rng):
    for _ in range(40):
        shape = rng.choice([1, 2, 5, 9], rng.integers(1, 4))
        axes = tuple(rng.permutation(len(shape))[: rng.integers(1, len(shape) + 1)].tolist())
        a = rng.uniform(1, 2, shape)
        a = np.where(rng.random(shape) < 0.2, rng.choice([np.nan] * 9 + [np.inf, -np.inf], shape), a)
        labels = rng.integers(-2, 4, shape[[*axes]]).astype(rng.choice(["i1", ">i4", "i8"]))
        options = {"axis": axes, "num_labels": 5} | ({"ddof": rng.integers(3)} if name in ("var", "std") else {})
        layout = [*LAYOUTS.values()][rng.integers(len(LAYOUTS))]
        want = naive.group(name, a, labels, **options)
        np.testing.assert_allclose(group(name, layout(a), layout(labels), **options), want, rtol=1e-11, strict=True)


@every_group
@pytest.mark.parametrize(
    ("shape", "groups"),
    [
        ((70_001, 1), 300),
        ((5000, 9), 40),
        ((900, 300), 5),
        ((500, 8), MAX_VECTOR_LABELS),
        ((500, 8), MAX_VECTOR_LABELS + 1),
    ],
)
def test_the_tables_of_segments_are_merged(name, shape, groups, rng):
    a = np.where(rng.random(shape) < 0.1, np.nan, 100 + rng.normal(size=shape))
    labels = rng.integers(-1, groups, shape[0])
    labels[: len(a) // 2] = np.maximum(labels[: len(a) // 2], 1)  # the first tables have nothing for label 0
    for values in (a, np.asfortranarray(a)):
        got = group(name, values, labels, axis=0, num_labels=groups)
        for line, label in ((0, 0), (-1, groups - 1), (shape[1] // 2, labels[0])):
            want = naive.statistic(name, naive.present(a[labels == label, line]))
            np.testing.assert_allclose(got[line, label], float(want), rtol=1e-12)


@pytest.mark.parametrize("name", ["sum", "min", "max"])
@pytest.mark.parametrize("dtype", ["i8", "u8", "u1"])
def test_integers_stay_exact(name, dtype, rng):
    a = rng.integers(np.iinfo(dtype).min // 16, np.iinfo(dtype).max // 16, (9, 12), dtype)
    options = {"labels": rng.integers(0, 3, 12), "axis": 1, "num_labels": 4}
    np.testing.assert_array_equal(group(name, a, **options), naive.group(name, a, **options), strict=True)


def test_a_constant_group_has_no_variance_and_float32_does_not_drift():
    labels, tenth = np.arange(10**6) % 2, np.float32(0.1)
    assert (agg.group_nanvar(np.full(10**6, 1e9 / 7), labels) == 0).all()
    assert (agg.group_nanmean(np.full(10**6, tenth), labels) == tenth).all()


@pytest.mark.parametrize("shape", [(10,), (100_000,), (9, 10)])
def test_a_label_out_of_range_is_refused_before_anything_is_written(shape):
    labels, out = np.zeros(shape[-1], int), np.full((*shape[:-1], 3), 7.0)
    labels[-1] = 3
    with pytest.raises(ValueError, match="group_nansum: num_labels is 3, so the label 3"):
        agg.group_nansum(np.full(shape, np.nan), labels, num_labels=3, axis=-1, out=out)
    assert (out == 7).all()


def test_no_values_and_no_groups():
    assert agg.group_nansum(np.ones(0), np.ones(0, int), num_labels=2).tolist() == [0, 0]
    assert agg.group_nanmean(np.ones((9, 2)), [-1, -5], axis=1).shape == (9, 0)
    assert agg.group_nanmean(np.ones((0, 2)), [0, 1], axis=1).shape == (0, 2)
