"""Check the arguments that are particular to the nn ops, choose their dtypes, and run their kernels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from engine._core import arguments, planning, promotion
from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._dispatch import launch
from engine._dispatch.structured import Declaration, Output
from engine._generated.nn_parameters import IndexRange

DType = np.dtype[Any]
Sizes = tuple[int, ...]

FLOAT32, FLOAT64, INT64 = np.dtype(np.float32), np.dtype(np.float64), np.dtype(np.int64)
GRAIN = 1 << 15  # elements, or multiply-adds of a vector, that are worth a thread; see nn.Threads in the benchmarks
LONG_SUM = 512  # float32 sums of more terms in a row than this are made in float64
EXACT_IN_FLOAT32 = 1 << 24
# With kernels, strides and paddings below this, the kernels' products of two of them cannot overflow.
_MAX_SETTING = 2**31 - 1


def real_array(op: str, name: str, value: Any, shape: Sequence[int] | None = None) -> Any:
    array = arguments.array(op, value)
    if array.dtype.kind == "c":
        raise TypeError(f"{op}: {name} must be real, not {array.dtype}")
    if shape is not None and array.shape != tuple(shape):
        raise ValueError(f"{op}: {name} must have shape {tuple(shape)}, not {array.shape}")
    return array


def optional_array(op: str, name: str, value: Any, shape: Sequence[int] | None) -> Any:
    return None if value is None else real_array(op, name, value, shape)


def index_array(op: str, name: str, value: Any, shape: Sequence[int] | None = None) -> Any:
    array = real_array(op, name, value, shape)
    if array.dtype.kind not in "iu" and array.size:
        raise TypeError(f"{op}: {name} must hold integers, not {array.dtype}")
    return array


def updated_array(op: str, name: str, value: Any, shape: Sequence[int] | None = None) -> Any:
    """Check an argument that the op writes into."""
    if not isinstance(value, np.ndarray | MetaArray) or promotion.category(value.dtype) != promotion.FLOAT:
        raise TypeError(f"{op}: {name} is updated in place, so it must be an array of floats")
    if not arguments.is_writeable(value):
        raise ValueError(f"{op}: {name} is updated in place, but is read-only")
    return real_array(op, name, value, shape)


def in_range(op: str, name: str, indices: np.ndarray, stop: int, start: int = 0, but: int | None = None) -> np.ndarray:
    """Check at each call that the indices lie in [start, stop) or equal `but`, and return them as aligned int64."""
    wide = indices if indices.dtype == INT64 and indices.flags.aligned else indices.astype(INT64)
    is_signed = indices.dtype.kind != "u"  # a uint64 that the cast has made negative is too large
    exempts = but is not None and (is_signed or but >= 0)
    bounds = IndexRange(start if is_signed else 0, stop, exempts, but or 0)
    status = run(op, "indexed.check_range", wide.size, 1, [wide.ravel("K")], bounds)
    planning.call_if(status, _refuse_indices, op, name, indices, start, stop, but)
    return wide


def _refuse_indices(op: str, name: str, indices: np.ndarray, start: int, stop: int, but: int | None) -> None:
    wrong = (indices < start) | (indices >= stop)
    for index in indices[wrong if but is None else wrong & (indices != but)][:1]:
        raise IndexError(f"{op}: {name} holds {index}, which is outside the range [{start}, {stop})")


def in_unit_interval(op: str, name: str, values: Any) -> None:
    """Check at each call that the values lie in [0, 1]."""
    inside = ops.all(ops.logical_and(ops.greater_equal(values, 0), ops.less_equal(values, 1)))
    planning.call_if(
        ops.logical_not(inside), arguments.refuse, f"{op}: every element of {name} must lie between 0 and 1"
    )


def call_if_nan(result: Any, function: Callable[..., None], *args: Any) -> None:
    """Call `function` at each call whose `result` holds a NaN."""
    if result.size:
        planning.call_if(ops.isnan(ops.max(result) if result.ndim else result), function, *args)


def integers(op: str, name: str, value: Any, count: int, least: int = 1, most: int = _MAX_SETTING) -> Sizes:
    """Return `count` integers, from as many or from one for all."""
    if type(value) is int and least <= value <= most:
        return (value,) * count
    if type(value) is tuple and len(value) == count and all(type(n) is int and least <= n <= most for n in value):
        return value
    values = [arguments.integer(op, name, each) for each in listed(value)]
    if len(values) not in (1, count):
        raise ValueError(f"{op}: {name} must be one integer or {count}, not {len(values)}")
    if not all(least <= each <= most for each in values):
        bound = f"at least {least}" if min(values) < least else f"at most {most}"
        raise ValueError(f"{op}: {name} must be {bound}, but is {value}")
    return tuple(values * count if len(values) == 1 else values)


def extents(op: str, name: str, value: Any, count: int, least: int = 1) -> Sizes:
    return integers(op, name, value, count, least, 2**62)


def is_sequence(value: Any) -> bool:
    return isinstance(value, tuple | list | range) or (isinstance(value, np.ndarray) and value.ndim > 0)


def listed(value: Any) -> list[Any]:
    return list(value) if is_sequence(value) else [value]


def numbered_choice(op: str, name: str, value: Any, choices: Sequence[str]) -> str:
    """Return the choice that is named, or given by its number as in ATen."""
    if isinstance(value, str):
        return arguments.choice(op, name, value, choices)
    return choices[integers(op, name, value, 1, 0, len(choices) - 1)[0]]


def declare_gradients(op: str, output_mask: Any, outputs: list[Output], *given: Any) -> Declaration:
    """Declare those of three gradients that are wanted. The impl's last argument is the mask."""
    mask = [bool(each) for each in listed(output_mask)]
    if len(mask) != 3:
        raise ValueError(f"{op}: output_mask must have 3 entries, not {len(mask)}")
    wanted = [output for output, is_wanted in zip(outputs, mask, strict=True) if is_wanted]
    return Declaration(wanted, (*given, mask), pack=lambda *made: with_absent_gradients((*made, mask)))


def with_absent_gradients(parts: tuple[Any, ...]) -> tuple[Any, ...]:
    """Put None for each gradient that is not wanted among the first `parts`, and drop the last, which is the mask."""
    rest = iter(parts[:-1])
    return (*[next(rest) if is_wanted else None for is_wanted in parts[-1]], *rest)


def float_dtype(*arrays: Any) -> DType:
    """Return the common dtype of the arrays that are not None, and float64 if that is no float."""
    dtypes = {arguments.native(array.dtype) for array in arrays if array is not None}
    if len(dtypes) == 1 and (only := next(iter(dtypes))).kind == "f":
        return only
    return promotion._floating(list(dtypes))[0] if dtypes else FLOAT64


def compute_dtype(dtype: DType, wide: bool = False) -> DType:
    return FLOAT64 if wide or dtype.itemsize > (2 if dtype.kind in "iu" else 4) else FLOAT32


def contiguous_result(out: np.ndarray, dtype: DType) -> np.ndarray:
    """Return `out` if it has C order and `dtype`, or else scratch space that has, for the caller to copy from."""
    return out if out.dtype == dtype and out.flags.c_contiguous else planning.empty(out.shape, dtype)


def generator_samples(shape: Sizes, dtype: DType, rng: Any) -> np.ndarray:
    """Return numbers in [0, 1) that NumPy's Generator draws at each call."""
    samples = planning.empty(shape, dtype)
    planning.call(np.random.Generator.random, planning.call(np.random.default_rng, rng), dtype=dtype, out=samples)
    return samples


def quietly(impl: Callable[..., None]) -> Callable[..., None]:
    """Keep an impl's arithmetic from reporting floating-point errors."""

    def quiet(*given: Any) -> None:
        with planning.ignoring("all"):
            impl(*given)

    return quiet


def run(op: str, kernel: str, items: int, cost: int, arrays: Any, parameters: Any, scratch: int = 0) -> Any:
    """Run "module.kernel" on items that cost about `cost` elements each, and return its status."""
    address, grain = launch.kernel(*kernel.split(".")), GRAIN // max(cost, 1)
    return items and launch.run(op, address, items, grain, arrays, parameters, scratch=scratch)


def ceiling(a: int, b: int) -> int:
    return -(-a // b)
