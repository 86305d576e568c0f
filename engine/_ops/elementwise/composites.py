"""Implement the elementwise functions whose signatures are not a ufunc's. Each checks and calls a kernel."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from engine import _iterator
from engine._core import arguments, dtypes, planning, promotion
from engine._core.arguments import as_array, exports_dlpack
from engine._core.meta_array import MetaArray, from_layout, holds_meta
from engine._core.registry import lookup, ops
from engine._dispatch import fallback
from engine._dispatch.overrides import as_any_array, overrides_numpy


def _is_native(*values: Any) -> bool:
    for x in values:
        if type(x) not in arguments.SCALARS and (overrides_numpy(x) or not dtypes.has_casts(x.dtype)):
            return False
    return True


def _weak_or_array(value: Any) -> Any:
    return value if type(value) in (int, float, complex) else as_any_array(value)


def _with_numpy(op: str, *args: Any, out: Any = None) -> Any:
    """Call the op's fallback. For meta arrays, empty arrays find out the dtype of the result."""
    spec, given = lookup(op)._spec, args if out is None else (*args, out)
    if not holds_meta(given):
        reason = fallback.FOREIGN_ARRAY if any(map(overrides_numpy, given)) else fallback.NO_KERNEL
        return planning.call(fallback.fallback_for(spec, reason), *given)
    result = spec.fallback_function()(
        *(np.empty(0, x.dtype) if isinstance(x, np.ndarray | MetaArray) else x for x in given)
    )
    arrays = [x for x in args if isinstance(x, np.ndarray | MetaArray)]
    if out is not None:
        return _in_place_meta(op, out, *arrays)
    if result.ndim > 1:  # a subarray dtype has added axes
        return from_layout(arrays[0].shape + result.shape[1:], result.dtype)
    return _iterator.describe_outputs(op, arrays, (None,), (result.dtype,), "K")[0]


def _in_place_meta(op: str, target: Any, *inputs: Any) -> Any:
    """Make the checks of shape and writeability that NumPy would make, and return the target."""
    _iterator.describe_outputs(op, list(inputs), (target,), (target.dtype,), "K")
    return target


def round(a: Any, decimals: int, out: Any) -> Any:
    a, decimals = as_any_array(a), operator.index(decimals)
    if not _is_native(a):
        return _with_numpy("round", a, decimals, out=out)
    category = promotion.category(a.dtype)
    if category == promotion.INTEGER:
        if decimals >= 0:
            return ops.positive(a, out=out)
        if decimals < -20 or 10**-decimals > np.iinfo(a.dtype).max:
            return ops.multiply(a, 0, out=out)
        return ops._round_to_multiple(a, 10**-decimals, out=out)
    if decimals == 0:
        return ops.rint(a, out=out)
    if category == promotion.BOOL:
        raise TypeError("round: bools cannot be rounded to decimals other than 0")
    max_digits = 308 if a.real.dtype.itemsize == 8 else 38
    scale = math.inf if abs(decimals) > max_digits else float(10 ** abs(decimals))
    return (ops._round if decimals > 0 else ops._round_to_multiple)(a, scale, out=out)


def clamp_min(x: Any, min: Any, *, out: Any) -> Any:
    return ops.clip(x, min, None, out=out)


def clamp_max(x: Any, max: Any, *, out: Any) -> Any:
    return ops.clip(x, None, max, out=out)


def nan_to_num(x: Any, copy: bool | None, nan: Any, posinf: Any, neginf: Any) -> Any:
    if copy is False and isinstance(x, list | tuple):
        raise ValueError("nan_to_num: a list cannot be changed without a copy; pass copy=None to allow one")
    array = as_any_array(x)
    if not _is_native(array):
        if isinstance(array, MetaArray) and not copy:
            return _in_place_meta("nan_to_num", array)
        return _with_numpy("nan_to_num", array, copy, nan, posinf, neginf)
    if copy:
        return aten_nan_to_num(array, nan, posinf, neginf, out=None)
    if promotion.category(array.dtype) >= promotion.FLOAT:
        aten_nan_to_num(array, nan, posinf, neginf, out=array)
    return array if array.ndim or isinstance(array, MetaArray) else array[()]


def aten_nan_to_num(x: Any, nan: Any, posinf: Any, neginf: Any, *, out: Any) -> Any:
    array = as_any_array(x)
    if not dtypes.has_casts(array.dtype):
        raise TypeError(f"nan_to_num: no kernel takes ({array.dtype})")
    if promotion.category(array.dtype) < promotion.FLOAT:
        return ops._copyto(array, out=out)
    largest = float.fromhex("0x1.fep127") if array.dtype.name == "bfloat16" else float(np.finfo(array.dtype).max)
    given = ((nan, 0), (posinf, largest), (neginf, -largest))
    return ops._nan_to_num(array, *(usual if x is None else _replacement(x, array) for x, usual in given), out=out)


def _replacement(value: Any, array: Any) -> Any:
    """Return values to put into `array`, in a form that changes neither the result's shape nor its type."""
    if type(value) in (int, float):
        return value
    value = as_array(value)
    if not np.can_cast(value.dtype, float, "same_kind"):
        raise TypeError(f"nan_to_num: a replacement must be real, not {value.dtype}")
    arguments.check_broadcast("nan_to_num", "a replacement", value.shape, array.shape)
    return ops.astype(value, float, copy=False)


def angle(z: Any, deg: bool) -> Any:
    z = as_any_array(z)
    if not _is_native(z):
        return _with_numpy("angle", z, deg)
    result = lookup("aten.angle")(z) if promotion.category(z.dtype) == promotion.COMPLEX else ops.arctan2(0, z)
    if not deg:
        return result
    return ops.multiply(result, 180 / math.pi, out=result if result.__class__ is np.ndarray else None)


def part(op: str, val: Any) -> Any:
    """Return the attribute `real` or `imag`."""
    is_own = (
        not isinstance(val, list | tuple)
        and (hasattr(val.__class__, op) or hasattr(val, op))
        and not exports_dlpack(val)
    )
    val = val if is_own else as_any_array(val)
    return val.real if op == "real" else planning.call(getattr, val, op)  # of real numbers, it is a new array


def _report_tolerances(rtol: Any, atol: Any) -> None:
    message, action = f"isclose: One of rtol or atol is not valid, atol: {atol}, rtol: {rtol}", np.geterr()["invalid"]
    if action == "raise":
        raise FloatingPointError(message)
    if action == "warn":
        arguments.warn(message)


def isclose(a: Any, b: Any, rtol: Any, atol: Any, equal_nan: bool) -> Any:
    a, b, rtol, atol = map(_weak_or_array, (a, b, rtol, atol))
    if not _is_native(a, b, rtol, atol):
        return _with_numpy("isclose", a, b, rtol, atol, equal_nan)
    if all(type(x) in (int, float) or x.__class__ is np.ndarray for x in (rtol, atol)):  # a proxy has no values
        are_finite = ops.logical_and(*(ops.all(ops.isfinite(x)) for x in (rtol, atol)))
        planning.call_if(ops.logical_not(are_finite), _report_tolerances, rtol, atol)
    # The tolerance has the dtype of `atol + rtol * abs(b)`, and an integer b counts as float64.
    widens = [x.dtype.itemsize > 4 for x in (rtol, atol) if hasattr(x, "dtype")]
    if not any(widens) and not (hasattr(b, "dtype") and promotion.category(b.dtype) < promotion.FLOAT):
        return ops._isclose(a, b, rtol, atol, bool(equal_nan))
    is_complex = any(promotion.category(getattr(x, "dtype", type(x))) == promotion.COMPLEX for x in (a, b))
    return ops._isclose(a, b, rtol, atol, bool(equal_nan), signature="DDdd?->?" if is_complex else "dddd?->?")


def astype(x: Any, dtype: Any, *, copy: bool, device: Any) -> Any:
    arguments.check_device("astype", device)
    if not isinstance(x, (np.ndarray, np.generic, MetaArray)):
        if not exports_dlpack(x):
            raise TypeError(f"astype: x must be an array or a NumPy scalar, not {x.__class__.__name__}")
        x = as_array(x)
    target = arguments.as_dtype(dtype)
    if not copy and x.dtype == target:
        return x
    plain = (x.__class__ is np.ndarray or isinstance(x, MetaArray)) and target.isnative and target.metadata is None
    if plain and dtypes.has_casts(x.dtype) and dtypes.has_casts(target):
        return ops._astype(x, dtype=target, casting="unsafe", out=...)
    return _with_numpy("astype", x, dtype)


def copyto(dst: Any, src: Any, casting: Any, where: Any) -> None:
    if not isinstance(dst, np.ndarray | MetaArray):
        raise TypeError(f"copyto: dst must be an ndarray, not {dst.__class__.__name__}")
    if dst.__class__ is src.__class__ is np.ndarray:
        native = dtypes.has_casts(dst.dtype) and dtypes.has_casts(src.dtype)
    else:
        native = _is_native(dst, src := _weak_or_array(src))
    if not native and not holds_meta((dst, src, where)):
        _with_numpy("copyto", dst, src, casting, where)
        return
    if not hasattr(src, "dtype"):
        fits = promotion.category(type(src)) <= promotion.category(dst.dtype)
        src = np.array(src, dst.dtype if fits else None)
    dst, src = as_array(dst), as_array(src)
    if not np.can_cast(src.dtype, dst.dtype, arguments.casting("copyto", casting)):  # type: ignore[arg-type]
        raise TypeError(f"copyto: cannot cast from {src.dtype} to {dst.dtype} under the rule {casting!r}")
    extra = src.ndim - dst.ndim
    if extra > 0 and src.shape[:extra] == (1,) * extra:  # leading axes of length 1 are dropped, as in assignment
        src = src[(*[0] * extra, ...)]
    if native:
        ops._copyto(src, out=dst, casting="unsafe", where=where)
    else:
        _in_place_meta("copyto", dst, src, where)
