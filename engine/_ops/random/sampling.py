"""Draw random numbers. A call takes a key from `rng`, and a kernel makes each element from the key and its place."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from engine._core import arguments, dtypes, planning, promotion
from engine._core.meta_array import MetaArray, holds_meta
from engine._core.registry import ops
from engine._dispatch import launch
from engine._dispatch.structured import Declaration, Output
from engine._generated.random_parameters import (
    BERNOULLI,
    CHUNK,
    DRAW_SCRATCH,
    EXPONENTIAL,
    NORMAL,
    THREAD_DRAWS,
    UNIFORM,
    Draw,
    WeightCheck,
)
from engine._ops.random import _keys

_DOUBLE = np.dtype(np.float64)
_ZERO, _ONE = planning.constant(np.array(0.0)), planning.constant(np.array(1.0))


class SeededByNumpy(arguments.NoKernel):
    reason = "a seeded script must get NumPy's numbers"


def _run(op: str, kernel: str, items: int, grain: int, arrays: Any, parameters: Any = None, scratch: int = 0) -> Any:
    return launch.run(op, launch.kernel("draws", kernel), items, grain, arrays, parameters, scratch=scratch)


def _draw(op: str, out: Any, distribution: int, source: Any, first: Any = _ZERO, second: Any = _ZERO) -> None:
    key = planning.empty((4,), np.dtype(np.uint64))
    planning.call(_keys.take_key, source, key)
    # The kernel goes row by row, and one long row is quickest.
    arrays = [out, *(x if x.size == 1 else np.broadcast_to(x, out.shape) for x in (first, second))]
    arrays = [x.reshape(-1) if x.flags.c_contiguous else x for x in arrays]
    _run(
        op,
        "draw",
        -(-out.size // CHUNK),
        THREAD_DRAWS // CHUNK,
        [*arrays, key],
        Draw(distribution, out.size),
        DRAW_SCRATCH,
    )


def _parameter(op: str, name: str, value: Any) -> Any:
    """Return a distribution's parameter as a real array."""
    if type(value) in arguments.SCALARS[:3]:
        return planning.constant(np.array(float(value)))
    array = arguments.as_array(value)
    if promotion.category(array.dtype) == promotion.COMPLEX or array.dtype.kind in "SUMm":
        raise TypeError(f"{op}: {name} must be real, not {array.dtype}")
    return array if dtypes.has_casts(array.dtype) else ops.astype(array, _DOUBLE)


def _shape(op: str, size: Any, *parameters: Any) -> tuple[int, ...]:
    common = arguments.broadcast_shapes(op, *(parameter.shape for parameter in parameters))
    if size is None:
        return common
    shape = tuple(arguments.integer(op, "size", each) for each in (size if np.iterable(size) else [size]))
    if min(shape, default=0) < 0:
        raise ValueError(f"{op}: negative dimensions are not allowed, as in size {shape}")
    arguments.check_broadcast(op, "a parameter", common, shape)
    return shape


def _source(op: str, rng: Any, generator: Any = None) -> Any:
    return planning.call(_keys.source_of, op, arguments.either(op, None, generator=generator, rng=rng))


def draw_meta(op: str, first: Any, second: Any, size: Any, dtype: Any, rng: Any, generator: Any = None) -> Declaration:
    names = ("loc", "scale") if op == "normal" else ("low", "high")
    first, second = _parameter(op, names[0], first), _parameter(op, names[1], second)
    dtype = _DOUBLE if dtype is None else np.dtype(dtype)
    if promotion.category(dtype) != promotion.FLOAT or not dtypes.has_casts(dtype) or not dtype.isnative:
        raise TypeError(f"{op}: dtype must be float64, float32, float16 or bfloat16, not {dtype}")
    return Declaration([Output(_shape(op, size, first, second), dtype)], (first, second, _source(op, rng, generator)))


def numpy_draw_meta(op: str, first: Any, second: Any, size: Any, rng: Any, dtype: Any, out: Any) -> Declaration:
    """Declare `random.normal` or `random.uniform`. Unless they are given, the size and a narrow dtype are `out`'s."""
    if rng is None and dtype is None and out is None and not holds_meta((first, second)):
        raise SeededByNumpy(f"{op}: without rng, the numbers are NumPy's")
    if isinstance(out, np.ndarray | MetaArray):
        size = out.shape if size is None else size
        if dtype is None and promotion.category(out.dtype) == promotion.FLOAT and out.itemsize < 8:
            dtype = arguments.native(out.dtype)

    def pack(result: Any) -> Any:
        """Return a Python float for scalars without a size, and a 0-d array for `size=()`, as NumPy does."""
        if not isinstance(result, np.generic):
            return result
        if size is not None:
            return planning.call(np.asarray, result)
        return planning.call(float, result) if result.dtype == _DOUBLE else result

    return draw_meta(op, first, second, size, dtype, rng)._replace(pack=pack)


def aten_normal_meta(op: str, mean: Any, std: Any, size: Any, generator: Any, rng: Any) -> Declaration:
    kinds = [
        float if type(x) in (bool, int, float) else _parameter(op, name, x).dtype
        for name, x in (("mean", mean), ("std", std))
    ]
    return draw_meta(op, mean, std, size, arguments.native(promotion._common_dtype([*kinds, float])), rng, generator)


def normal(out: np.ndarray, loc: Any, scale: Any, source: Any) -> None:
    negative = ops.less(scale, 0)
    planning.call_if(ops.any(negative) if scale.ndim else negative, arguments.refuse, "normal: scale < 0")
    _draw("normal", out, NORMAL, source, loc, scale)


def uniform(out: np.ndarray, low: Any, high: Any, source: Any) -> None:
    with planning.ignoring("all"):
        endless = ops.logical_not(ops.all(ops.isfinite(ops.subtract(high, low, dtype=_DOUBLE))))
        planning.call_if(endless, arguments.refuse, "uniform: the range from low to high is not finite", OverflowError)
        _draw("uniform", out, UNIFORM, source, low, high)
        if out.dtype != _DOUBLE:  # rounding must not reach `high`
            start = ops.astype(low, out.dtype)
            last = ops.nextafter(ops.astype(high, out.dtype), start)
            ops.clip(out, ops.minimum(start, last), ops.maximum(start, last), out=out)


def bernoulli_meta(op: str, p: Any, size: Any, rng: Any, dtype: Any, generator: Any = None) -> Declaration:
    p, dtype = _parameter(op, "p", p), np.dtype(bool if dtype is None else dtype)
    if not dtypes.has_casts(dtype) or not dtype.isnative:
        raise TypeError(f"{op}: no kernel gives {dtype}")
    return Declaration([Output(_shape(op, size, p), dtype)], (p, _source(op, rng, generator)))


def aten_bernoulli_meta(op: str, array: Any, p: Any, generator: Any, rng: Any) -> Declaration:
    array = arguments.array(op, array)
    declared = bernoulli_meta(op, array if p is None else p, array.shape, rng, arguments.native(array.dtype), generator)
    return declared._replace(arguments=(*declared.arguments, array))  # which may be the only meta array


def _refuse_range(op: str, rule: str, p: np.ndarray) -> None:
    raise ValueError(f"{op}: probabilities must be {rule}, but are from {ops.min(p)} to {ops.max(p)}")


def bernoulli(out: np.ndarray, p: Any, source: Any, *unused: Any) -> None:
    planning.call_if(ops.any(ops.not_equal(ops.clip(p, 0, 1), p)), _refuse_range, "bernoulli", "from 0 to 1", p)
    _draw("bernoulli", out, BERNOULLI, source, p)


def multinomial_meta(
    op: str, weights: Any, num_samples: Any, replacement: Any, generator: Any, rng: Any
) -> Declaration:
    weights = _parameter(op, "probabilities", arguments.array(op, weights))
    count = arguments.integer(op, "num_samples", num_samples)
    if weights.ndim not in (1, 2) or not weights.shape[-1]:
        raise ValueError(f"{op}: probabilities must be a row or rows of categories, not of shape {weights.shape}")
    if count < 1 or (count > weights.shape[-1] and not replacement):
        how = "with" if replacement else "without"
        raise ValueError(f"{op}: cannot draw {count} samples from {weights.shape[-1]} categories {how} replacement")
    output = Output((*weights.shape[:-1], count), np.dtype(np.int64), contiguous=True)
    return Declaration([output], (op, weights, bool(replacement), _source(op, rng, generator)))


def _refuse_weights(op: str, weights: np.ndarray, needed: int) -> None:
    if not 0 <= ops.min(weights) <= ops.max(weights) < math.inf:
        _refuse_range(op, "finite and not negative", weights)
    row = ops.argmax(ops.sum(ops.not_equal(weights, 0), axis=1) < needed)
    problem = f"are positive fewer than {needed} times" if ops.any(weights[row]) else "are all zero"
    raise ValueError(f"{op}: the probabilities of row {row} {problem}")


def multinomial(out: np.ndarray, op: str, weights: np.ndarray, replacement: bool, source: Any) -> None:
    """Without replacement, the categories race: each arrives after an exponential time, with its weight as rate."""
    categories, needed = weights.shape[-1], 1 if replacement else out.shape[-1]
    out, weights, grain = out.reshape(-1, out.shape[-1]), weights.reshape(-1, categories), THREAD_DRAWS // categories
    copied = planning.empty(weights.shape, _DOUBLE)
    refused = _run(op, "check_weights", len(out), grain, (copied, weights), WeightCheck(needed))
    planning.call_if(refused, _refuse_weights, op, weights, needed)
    draws = planning.empty(out.shape if replacement else weights.shape, _DOUBLE)
    if replacement:
        _draw(op, draws, UNIFORM, source, _ZERO, _ONE)
        _run(op, "accumulate", len(out), grain, (copied,))
        _run(op, "search", out.size, THREAD_DRAWS // 4, (out, draws, copied))
    else:
        _draw(op, draws, EXPONENTIAL, source, _ONE)
        with planning.ignoring("divide"):  # by logarithms, as a quotient could overflow to the time of a zero weight
            ops.subtract(ops.log(draws, out=draws), ops.log(copied, out=copied), out=draws)
        _run(op, "earliest", len(out), grain, (out, draws), scratch=16 * out.shape[1])
