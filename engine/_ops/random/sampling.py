"""Random draws. A call takes a key from `rng`, and _kernels/random/draws.pyx makes each element from that and its place."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from engine._core import arguments, dtypes, planning, promotion
from engine._core.arguments import as_array
from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._dispatch import launch
from engine._dispatch.structured import Declaration, Output
from engine._ops.random import _categories

NORMAL, UNIFORM, BERNOULLI, EXPONENTIAL = range(4)
CHUNK = 512  # the elements of one of the kernel's items
FEW_DRAWS = 256
THREAD_DRAWS = 1 << 13  # that are worth a thread; see asv_bench/benchmarks/sampling.py

_DOUBLE = np.dtype(np.float64)
_NUMBERS = (int, float)


def _source(op: str, rng: Any) -> Any:
    """A bit generator; for None, NumPy's global one. Nothing is drawn yet, so a refused call draws nothing."""
    if rng is None:
        return np.random.get_bit_generator()  # type: ignore[attr-defined, unused-ignore]
    if isinstance(rng, np.random.RandomState):
        return rng._bit_generator
    try:
        return np.random.default_rng(rng).bit_generator
    except (TypeError, ValueError) as error:
        raise type(error)(f"{op}: rng must be a seed or a NumPy Generator: {error}") from None


def _draw(op: str, out: np.ndarray, distribution: int, source: Any, first: Any = 0.0, second: Any = 0.0) -> None:
    # Some bit generators give 32 bits at a time, so that is what each word of the key takes.
    key = [word & 0xFFFFFFFF for word in source.random_raw(4).tolist()]
    arrays: list[Any] = [out]
    reals = [0.0, 0.0]
    for index, parameter in enumerate((first, second)):
        if isinstance(parameter, float) or parameter.size == 1:
            arrays.append(None)
            reals[index] = parameter if isinstance(parameter, float) else float(parameter.item())
        else:
            arrays.append(parameter if parameter.shape == out.shape else np.broadcast_to(parameter, out.shape))
    # The kernel goes row by row, and one long row is quickest.
    arrays = [x.reshape(-1) if x is not None and x.flags.c_contiguous else x for x in arrays]
    kernel, integers = launch.kernel("draws", "draw"), (distribution, out.size, *key)
    launch.run(op, kernel, -(-out.size // CHUNK), THREAD_DRAWS // CHUNK, arrays, integers, reals, scratch=24 * CHUNK)


def _parameter(op: str, name: str, value: Any) -> Any:
    """A float, or a real array."""
    if type(value) in _NUMBERS:
        return float(value)
    array = as_array(value)
    if promotion.category(array.dtype) == promotion.COMPLEX or array.dtype.kind in "SUMm":
        raise TypeError(f"{op}: {name} must be real, not {array.dtype}")
    return array if dtypes.has_casts(array.dtype) else array.astype(np.float64)


def _shape(op: str, size: Any, *parameters: Any) -> tuple[int, ...]:
    shapes = [parameter.shape for parameter in parameters if not isinstance(parameter, float)]
    if size is not None:
        shapes.append(tuple(arguments.integer(op, "size", each) for each in (size if np.iterable(size) else [size])))
        if min(shapes[-1], default=0) < 0:
            raise ValueError(f"{op}: negative dimensions are not allowed, as in size {shapes[-1]}")
    try:
        shape = shapes[0] if len(shapes) == 1 else np.broadcast_shapes(*shapes)
    except ValueError:
        shape = None
    if shape is None or (size is not None and shape != shapes[-1]):
        raise ValueError(f"{op}: the shapes {' and '.join(map(str, shapes))} of parameters and size do not broadcast")
    return shape


def _extremes(parameter: Any) -> tuple[Any, Any]:
    """NaN if there is one."""
    if isinstance(parameter, float):
        return parameter, parameter
    with np.errstate(invalid="ignore"):
        return (parameter.min(), parameter.max()) if parameter.size else (0, 0)


def _float_dtype(op: str, dtype: Any) -> np.dtype[Any]:
    found = _DOUBLE if dtype is None else np.dtype(dtype)
    if promotion.category(found) != promotion.FLOAT or not dtypes.has_casts(found) or not found.isnative:
        raise TypeError(f"{op}: dtype must be float64, float32, float16 or bfloat16, not {found}")
    return found


def _as_float(result: Any) -> Any:
    """NumPy gives a Python float for scalars without a size."""
    return float(result) if type(result) is np.float64 else result


def _declare(op: str, names: tuple[str, str], first: Any, second: Any, size: Any, dtype: Any, rng: Any) -> Declaration:
    first, second = _parameter(op, names[0], first), _parameter(op, names[1], second)
    output = Output(_shape(op, size, first, second), _float_dtype(op, dtype))
    pack = _as_float if size is None else lambda result: np.asarray(result) if np.isscalar(result) else result
    return Declaration([output], (first, second, _source(op, rng)), pack=pack)


def _plain_shape(first: Any, second: Any, size: Any, dtype: Any, out: Any) -> tuple[int, ...] | None:
    """The shape of a call that has only Python's numbers, and so needs no meta."""
    if not (dtype is out is None and type(first) in _NUMBERS and type(second) in _NUMBERS):
        return None
    shape = () if size is None else size if type(size) is tuple else (size,)
    for length in shape:
        if type(length) is not int or length < 0:
            return None
    return shape


def _draws_few_legacy(shape: tuple[int, ...] | None, rng: Any) -> bool:
    """A few numbers from the global generator are NumPy's to draw: a key would cost more."""
    return shape is not None and rng is None and math.prod(shape) <= FEW_DRAWS


def _filled(op: str, fill: Callable[..., None], shape: tuple[int, ...], first: Any, second: Any, rng: Any) -> Any:
    given = float(first), float(second), _source(op, rng)
    fill(made := planning.empty(shape, _DOUBLE), *given)
    return made


def _like_out(size: Any, dtype: Any, out: Any) -> tuple[Any, Any]:
    """Unless they are given, the size is that of `out`, and so is the dtype if that is a narrow float."""
    if not isinstance(out, np.ndarray | MetaArray):
        return size, dtype
    is_narrow = promotion.category(out.dtype) == promotion.FLOAT and out.itemsize < 8
    return out.shape if size is None else size, arguments.native(out.dtype) if dtype is None and is_narrow else dtype


def normal(
    loc: Any = 0.0, scale: Any = 1.0, size: Any = None, *, rng: Any = None, dtype: Any = None, out: Any = None
) -> Any:
    shape = _plain_shape(loc, scale, size, dtype, out)
    if _draws_few_legacy(shape, rng) and scale > 0:
        return np.random.normal(loc, scale, size)
    if shape:
        return _filled("normal", fill_normal, shape, loc, scale, rng)
    return ops._normal(loc, scale, *_like_out(size, dtype, out), rng, out=out)


def normal_meta(*given: Any) -> Declaration:
    return _declare("normal", ("loc", "scale"), *given)


def aten_normal_meta(mean: Any, std: Any, size: Any, generator: Any, rng: Any) -> Declaration:
    mean, std = _parameter("normal", "mean", mean), _parameter("normal", "std", std)
    dtype = promotion._common_dtype([getattr(x, "dtype", float) for x in (mean, std)] + [float])
    rng = arguments.either("normal", None, generator=generator, rng=rng)
    return normal_meta(mean, std, size, arguments.native(dtype), rng)._replace(pack=None)


def fill_normal(out: np.ndarray, loc: Any, scale: Any, source: Any) -> None:
    if np.any(ops.less(scale, 0)) if isinstance(scale, np.ndarray) else scale < 0:
        raise ValueError("normal: scale < 0")
    _draw("normal", out, NORMAL, source, loc, scale)


def uniform(
    low: Any = 0.0, high: Any = 1.0, size: Any = None, *, rng: Any = None, dtype: Any = None, out: Any = None
) -> Any:
    shape = _plain_shape(low, high, size, dtype, out)
    if _draws_few_legacy(shape, rng) and math.isfinite(high - low):
        return np.random.uniform(low, high, size)
    if shape:
        return _filled("uniform", fill_uniform, shape, low, high, rng)
    return ops._uniform(low, high, *_like_out(size, dtype, out), rng, out=out)


def uniform_meta(*given: Any) -> Declaration:
    return _declare("uniform", ("low", "high"), *given)


def fill_uniform(out: np.ndarray, low: Any, high: Any, source: Any) -> None:
    if isinstance(low, float) and isinstance(high, float):
        finite = math.isfinite(high - low)
    else:
        with np.errstate(all="ignore"):
            finite = ops.isfinite(ops.subtract(high, low, dtype=_DOUBLE)).all()
    if not finite:
        raise OverflowError("uniform: the range from low to high is not finite")
    _draw("uniform", out, UNIFORM, source, low, high)
    if out.dtype != _DOUBLE:  # rounding must not reach `high`
        with np.errstate(all="ignore"):
            start = np.asarray(low, out.dtype)
            last = ops.nextafter(np.asarray(high, out.dtype), start)
            ops.clip(out, ops.minimum(start, last), ops.maximum(start, last), out=out)


def bernoulli_meta(p: Any, size: Any, rng: Any, dtype: Any) -> Declaration:
    p, dtype = _parameter("bernoulli", "p", p), np.dtype(bool if dtype is None else dtype)
    if not dtypes.has_casts(dtype) or not dtype.isnative:
        raise TypeError(f"bernoulli: no kernel gives {dtype}")
    return Declaration([Output(_shape("bernoulli", size, p), dtype)], (p, _source("bernoulli", rng)))


def aten_bernoulli_meta(array: Any, p: Any, generator: Any, rng: Any) -> Declaration:
    array, rng = arguments.array("bernoulli", array), arguments.either("bernoulli", None, generator=generator, rng=rng)
    declared = bernoulli_meta(array if p is None else p, array.shape, rng, arguments.native(array.dtype))
    return declared._replace(arguments=(*declared.arguments, array))  # which may be the only meta array


def fill_bernoulli(out: np.ndarray, p: Any, source: Any, *unused: Any) -> None:
    least, greatest = _extremes(p)
    if not 0 <= least <= greatest <= 1:
        raise ValueError(f"bernoulli: probabilities must be from 0 to 1, but are from {least} to {greatest}")
    _draw("bernoulli", out, BERNOULLI, source, p)


def multinomial_meta(weights: Any, num_samples: Any, replacement: Any, generator: Any, rng: Any) -> Declaration:
    op = "multinomial"
    weights = _parameter(op, "probabilities", arguments.array(op, weights))
    count = arguments.integer(op, "num_samples", num_samples)
    if weights.ndim not in (1, 2) or not weights.shape[-1]:
        raise ValueError(f"{op}: probabilities must be a row or rows of categories, not of shape {weights.shape}")
    if count < 1 or (count > weights.shape[-1] and not replacement):
        how = "with" if replacement else "without"
        raise ValueError(f"{op}: cannot draw {count} samples from {weights.shape[-1]} categories {how} replacement")
    source = _source(op, arguments.either(op, None, generator=generator, rng=rng))
    output = Output((*weights.shape[:-1], count), np.dtype(np.int64), contiguous=True)
    return Declaration([output], (weights, bool(replacement), source))


def multinomial(out: np.ndarray, weights: np.ndarray, replacement: bool, source: Any) -> None:
    """Without replacement, the categories race: each arrives after an exponential time, with its weight as rate."""
    op, categories = "multinomial", weights.shape[-1]
    out, weights = out.reshape(-1, out.shape[-1]), weights.reshape(-1, categories)
    least, greatest = _extremes(weights)
    if not 0 <= least <= greatest < math.inf:
        raise ValueError(f"{op}: probabilities must be finite and not negative, but are from {least} to {greatest}")
    short = np.count_nonzero(weights, axis=1) < (1 if replacement else out.shape[1])
    if short.any():
        problem = (
            "are all zero" if not weights[short.argmax()].any() else f"are positive fewer than {out.shape[1]} times"
        )
        raise ValueError(f"{op}: the probabilities of row {short.argmax()} {problem}")
    draws = planning.empty(out.shape if replacement else weights.shape, _DOUBLE)
    if replacement:
        _draw(op, draws, UNIFORM, source, 0.0, 1.0)
        totals = planning.empty(weights.shape, _DOUBLE)
        launch.run(op, _categories.ACCUMULATE, len(weights), THREAD_DRAWS // categories, (totals, weights))
        launch.run(op, _categories.SEARCH, out.size, THREAD_DRAWS // 4, (out, draws, totals))
    else:
        _draw(op, draws, EXPONENTIAL, source)
        with np.errstate(divide="ignore"):  # by logarithms, as a quotient could overflow to the time of a zero weight
            ops.subtract(ops.log(draws, out=draws), ops.log(weights, dtype=_DOUBLE), out=draws)
        grain = THREAD_DRAWS // categories
        launch.run(op, _categories.EARLIEST, len(out), grain, (out, draws), scratch=16 * out.shape[1])
