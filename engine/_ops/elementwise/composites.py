"""Elementwise functions whose signatures are not a ufunc's. Each checks its arguments and calls one kernel."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from engine import _iterator
from engine._core import arguments, dtypes, promotion
from engine._core.arguments import as_array
from engine._core.meta_array import MetaArray, from_layout
from engine._core.registry import lookup, ops
from engine._dispatch.overrides import as_any_array, overrides_numpy


def _is_native(*values: Any) -> bool:
    return not any(overrides_numpy(x) or (hasattr(x, "dtype") and not dtypes.has_casts(x.dtype)) for x in values)


def _weak_or_array(value: Any) -> Any:
    return value if type(value) in (int, float, complex) else as_any_array(value)


def _with_numpy(function: Any, *args: Any, out: Any = None) -> Any:
    """Call NumPy's elementwise function. For meta arrays, empty arrays find out the dtype of the result."""

    def emptied(x: Any) -> Any:
        return np.empty(0, x.dtype) if isinstance(x, np.ndarray | MetaArray) else x

    if not any(isinstance(x, MetaArray) for x in (*args, out)):
        return function(*args) if out is None else function(*args, out)
    result = function(*map(emptied, args if out is None else (*args, out)))
    arrays = [x for x in args if isinstance(x, np.ndarray | MetaArray)]
    if out is not None:
        return _in_place_meta(function.__name__, out, *arrays)
    if result.ndim > 1:  # a subarray dtype has added axes
        return from_layout(arrays[0].shape + result.shape[1:], result.dtype)
    return _iterator.describe_outputs(function.__name__, arrays, (None,), (result.dtype,), "K")[0]


def _in_place_meta(name: str, target: Any, *inputs: Any) -> Any:
    """The checks of shape and writeability that NumPy would make."""
    _iterator.describe_outputs(name, list(inputs), (target,), (target.dtype,), "K")
    return target


def round(a: Any, decimals: int = 0, out: Any = None) -> Any:
    a, decimals = as_any_array(a), operator.index(decimals)
    if not _is_native(a):
        return _with_numpy(np.round, a, decimals, out=out)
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
    most_digits = 308 if a.real.dtype.itemsize == 8 else 38
    scale = math.inf if abs(decimals) > most_digits else float(10 ** abs(decimals))
    return (ops._round if decimals > 0 else ops._round_to_multiple)(a, scale, out=out)


def clamp_min(x: Any, /, min: Any, *, out: Any = None) -> Any:
    return ops.clip(x, min, None, out=out)


def clamp_max(x: Any, /, max: Any, *, out: Any = None) -> Any:
    return ops.clip(x, None, max, out=out)


def nan_to_num(x: Any, copy: bool | None = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    if copy is False and isinstance(x, list | tuple):
        raise ValueError("nan_to_num: a list cannot be changed without a copy; pass copy=None to allow one")
    array = as_any_array(x)
    if not _is_native(array):
        if isinstance(array, MetaArray) and not copy:
            return _in_place_meta("nan_to_num", array)
        return _with_numpy(np.nan_to_num, array, copy, nan, posinf, neginf)
    if copy:
        return aten_nan_to_num(array, nan, posinf, neginf)
    if promotion.category(array.dtype) >= promotion.FLOAT:
        aten_nan_to_num(array, nan, posinf, neginf, out=array)
    return array if array.ndim or isinstance(array, MetaArray) else array[()]


def aten_nan_to_num(self: Any, nan: Any = None, posinf: Any = None, neginf: Any = None, *, out: Any = None) -> Any:
    array = as_any_array(self)
    if not dtypes.has_casts(array.dtype):
        raise TypeError(f"nan_to_num: no kernel takes ({array.dtype})")
    if promotion.category(array.dtype) < promotion.FLOAT:
        return ops._copyto(array, out=out)
    largest = _largest(array.dtype)
    given = ((nan, 0), (posinf, largest), (neginf, -largest))
    return ops._nan_to_num(array, *(usual if x is None else _replacement(x, array) for x, usual in given), out=out)


def _replacement(value: Any, array: Any) -> Any:
    """It is only a source of values: it shapes neither the result nor its type."""
    if type(value) in (int, float):
        return value
    value = np.asarray(value)
    try:
        return np.broadcast_to(value.astype(float, casting="same_kind", copy=False), array.shape)
    except (TypeError, ValueError) as error:
        raise type(error)(f"nan_to_num: a replacement of {value.dtype}{list(value.shape)} does not fit x") from None


def _largest(dtype: np.dtype[Any]) -> float:
    return float.fromhex("0x1.fep127") if dtype.name == "bfloat16" else float(np.finfo(dtype).max)


def angle(z: Any, deg: bool = False) -> Any:
    z = as_any_array(z)
    if not _is_native(z):
        return _with_numpy(np.angle, z, deg)
    result = lookup("aten.angle")(z) if promotion.category(z.dtype) == promotion.COMPLEX else ops.arctan2(0, z)
    if not deg:
        return result
    return ops.multiply(result, 180 / math.pi, out=result if type(result) is np.ndarray else None)


def real(val: Any) -> Any:
    return (val if hasattr(val, "real") and not hasattr(val, "__dlpack__") else as_any_array(val)).real


def imag(val: Any) -> Any:
    return (val if hasattr(val, "imag") and not hasattr(val, "__dlpack__") else as_any_array(val)).imag


def isclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> Any:
    a, b, rtol, atol = map(_weak_or_array, (a, b, rtol, atol))
    if not _is_native(a, b, rtol, atol):
        return _with_numpy(np.isclose, a, b, rtol, atol, equal_nan)
    # The tolerance has the dtype of `atol + rtol * abs(b)`, and an integer b counts as float64.
    widens = [x.dtype.itemsize > 4 for x in (rtol, atol) if hasattr(x, "dtype")]
    if not any(widens) and not (hasattr(b, "dtype") and promotion.category(b.dtype) < promotion.FLOAT):
        return ops._isclose(a, b, rtol, atol, bool(equal_nan))
    is_complex = any(promotion.category(getattr(x, "dtype", type(x))) == promotion.COMPLEX for x in (a, b))
    return ops._isclose(a, b, rtol, atol, bool(equal_nan), signature="DDdd?->?" if is_complex else "dddd?->?")


def astype(x: Any, dtype: Any, /, *, copy: bool = True, device: Any = None) -> Any:
    arguments.check_device("astype", device)
    if not isinstance(x, (np.ndarray, np.generic, MetaArray)):
        if not hasattr(x, "__dlpack__"):
            raise TypeError(f"astype: x must be an array or a NumPy scalar, not {type(x).__name__}")
        x = as_array(x)
    target = arguments.as_dtype(dtype)
    if not copy and x.dtype == target:
        return x
    plain = (x.__class__ is np.ndarray or isinstance(x, MetaArray)) and target.isnative and target.metadata is None
    if plain and dtypes.has_casts(x.dtype) and dtypes.has_casts(target):
        return ops._astype(x, dtype=target, casting="unsafe", out=...)
    return _with_numpy(np.astype, x, dtype)


def copyto(dst: Any, src: Any, casting: Any = "same_kind", where: Any = True) -> None:
    usual = dst.__class__ is src.__class__ is np.ndarray and src.ndim <= dst.ndim and casting != "no"
    if usual and dtypes.has_casts(src.dtype) and dtypes.has_casts(dst.dtype):
        ops._copyto(src, out=dst, casting=casting, where=where)
        return
    if not isinstance(dst, np.ndarray | MetaArray):
        raise TypeError(f"copyto: dst must be an ndarray, not {type(dst).__name__}")
    src, is_meta = _weak_or_array(src), any(isinstance(x, MetaArray) for x in (dst, src, where))
    native = _is_native(dst, src)
    if not native and not is_meta:
        np.copyto(dst, src, casting, where)  # type: ignore[arg-type]
        return
    if not hasattr(src, "dtype"):
        fits = promotion.category(type(src)) <= promotion.category(dst.dtype)
        src = np.array(src, dst.dtype if fits else None)
    dst, src = as_array(dst), as_array(src)
    if not np.can_cast(src.dtype, dst.dtype, arguments.casting("copyto", casting)):  # type: ignore[arg-type]
        raise TypeError(f"copyto: cannot cast from {src.dtype} to {dst.dtype} under the rule {casting!r}")
    extra = src.ndim - dst.ndim
    if extra > 0 and src.shape[:extra] == (1,) * extra:  # leading axes of length 1 are dropped, as in assignment
        shape, strides = src.shape[extra:], src.strides[extra:]
        src = from_layout(shape, src.dtype, strides) if isinstance(src, MetaArray) else src.reshape(shape)
    if native:
        ops._copyto(src, out=dst, casting="unsafe", where=where)
    else:
        _in_place_meta("copyto", dst, src, where)
