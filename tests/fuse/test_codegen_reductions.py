"""Stages that end in a sum, a mean, a minimum or a maximum, which their own loops begin."""

import math

import numpy as np
import pytest

import engine
from engine._ops.reductions.mapped import mapped_reduction
from tests.fuse.stages import TARGETS, Trace, assert_bits, generating, with_errors
from tests.fuzz.guards import guarded
from tests.samples import LAYOUTS

# On both sides of the shortest rows that are folded, along and across, and with a last strip that is not whole.
CASES = [
    ((255,), None), ((511,), 0), ((512,), 0), ((4099,), None), ((150_001,), None), ((3, 777), 1), ((70, 600), -1),
    ((21, 63), 0), ((21, 64), 0), ((203, 130), 0), ((9, 2100), 0), ((400, 3), 1), ((400, 3), 0), ((5, 11, 67), 1),
    ((5, 11, 670), (0, 2)), ((40, 100), None), ((131, 63), None), ((201, 64), None), ((3000, 3), None),
    ((9, 2048), None), ((9, 2049), None), ((7, 41, 100), None), ((50, 4, 3), None), ((900, 100), None),
]  # fmt: skip


def reductions(formula, arrays, name, axis):
    """Return a formula's reduction as an op for each target, the interpreter first, and the order of its inputs."""
    trace = Trace()
    terms = [trace.argument(each) for each in arrays]
    result, ops = formula(*terms), []
    for target in [None, *TARGETS]:
        with generating(target):
            stage = trace.stage([result], target)
            ops.append(mapped_reduction(stage.op, getattr(engine, name), axis, False))
    return ops, [terms.index(each) for each in stage.inputs]


@pytest.mark.parametrize("name", ["sum", "mean", "min", "max"])
@pytest.mark.parametrize("dtype", ["f8", "f4", "i8", "u8", "i2", "u1", "i1"])
def test_reductions_equal_numpy_and_the_interpreter(dtype, name, rng):
    def formula(a, b, c):
        return (a - b) * c + a

    for number, (shape, axis) in enumerate(CASES):
        others = [shape, shape[-1:], (*shape[:-1], 1), (1,)]
        shapes = [shape, others[rng.integers(4)], others[rng.integers(4)]]
        layout = LAYOUTS[rng.choice([*LAYOUTS, *["dense", "padded rows"] * 6])]
        arrays = [rng.uniform(1, 120, each).astype(dtype) for each in shapes]
        ops, order = reductions(formula, arrays, name, axis)
        inputs, results = [guarded(layout(arrays[each]), number % 3) for each in order], []
        for threads, op in enumerate(ops, 1):
            with engine.threads(threads):
                results.append(np.asarray(op(*inputs)))
        assert_bits(results, results[:1] * len(results), shape)
        values = formula(*arrays)
        want = getattr(np, name)(values, axis)
        assert (results[0].dtype, results[0].shape) == (want.dtype, want.shape)
        if want.dtype.kind == "f" and name in ("sum", "mean"):
            exact, scale = (getattr(np, name)(each.astype(np.longdouble), axis) for each in (values, abs(values * 1.0)))
            assert (abs(results[0] - exact) <= 4 * np.finfo(want.dtype).eps * scale).all(), shape
        else:
            np.testing.assert_array_equal(results[0], want)


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.name)
@pytest.mark.parametrize("axis", [0, 1])
def test_the_generated_loop_does_the_folding(target, axis):
    trace, x = Trace(), np.ones((64, 1024))
    with generating(target):
        closed = trace.stage([trace.argument(x) * 3], target).op._spec.closed_by("sum")
    closed._spec.closed_by = None
    assert (mapped_reduction(closed, engine.sum, axis, False)(x) == 3 * x.shape[axis]).all()
    assert len(closed._spec.loop.owner.folding) > 0


@pytest.mark.parametrize("name", ["sum", "min", "max"])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_every_element_counts_with_its_errors(dtype, name):
    for shape, axis in [((1111,), 0), ((19, 70), 0), ((19, 70), None)]:
        a, b = LAYOUTS["padded rows"](np.ones(shape, dtype)), np.ones(shape, dtype)
        ops, _ = reductions(lambda a, b: a / b, [a, b], name, axis)
        for place in range(0, a.size, 37):
            for pair in [(math.nan, 1), (0, 0), (-1 if name == "min" else 1, 0)]:
                a.flat[place], b.flat[place] = pair
                want, errors = with_errors(lambda: getattr(np, name)(a / b, axis))  # noqa: B023
                for op in ops:
                    got, seen = with_errors(op, a, b)
                    assert np.array_equal(got, want, equal_nan=True) and seen == errors
            a.flat[place] = b.flat[place] = 1


def test_a_long_float32_sum_does_not_drift():
    x = np.full((2**14, 64), 0.1, np.float32)
    for axis, count in [(0, len(x)), (None, x.size)]:
        for op in reductions(lambda x: x * 1, [x], "sum", axis)[0]:
            np.testing.assert_allclose(op(x), count * float(x[0, 0]), rtol=2**-22)
