"""Elementwise functions whose signatures are not a ufunc's. Each checks its arguments and calls one kernel."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from engine import _dtypes, _iterator, _promotion
from engine._interop.calls import as_operand, overrides_ufuncs
from engine._meta_array import MetaArray, from_layout
from engine._registry import lookup, ops

_BOOL, _INTEGER, _FLOAT, _COMPLEX = range(4)


def _as_array(value: Any) -> Any:
    """An array of any kind stays as it is."""
    return value if isinstance(value, np.ndarray | MetaArray) or overrides_ufuncs(value) else _plain(value)


def _plain(value: Any) -> Any:
    value = as_operand(value)
    return value if isinstance(value, MetaArray) else np.asarray(value)


def _is_native(*values: Any) -> bool:
    return not any(overrides_ufuncs(x) or (hasattr(x, "dtype") and not _dtypes.has_casts(x.dtype)) for x in values)


def _with_numpy(function: Any, *args: Any) -> Any:
    """Call NumPy's elementwise function. For meta arrays, empty arrays find out the dtype of the result."""
    if not any(isinstance(x, MetaArray) for x in args):
        return function(*args)
    arrays = [x for x in args if isinstance(x, np.ndarray | MetaArray)]
    dtype = function(*(np.empty(0, x.dtype) if isinstance(x, np.ndarray | MetaArray) else x for x in args)).dtype
    return _iterator.describe_outputs(function.__name__, arrays, (None,), (dtype,), "K")[0]


def round(a: Any, decimals: int = 0, out: Any = None) -> Any:
    a, decimals = _as_array(a), operator.index(decimals)
    if not _is_native(a):
        return _with_numpy(np.round, a, decimals, out)
    category = _promotion.category(a.dtype)
    if category == _INTEGER:
        if decimals >= 0:
            return ops.positive(a, out=out)
        if decimals < -20 or 10**-decimals > np.iinfo(a.dtype).max:
            return ops.multiply(a, 0, out=out)
        return ops._round_to_multiple(a, 10**-decimals, out=out)
    if decimals == 0:
        return ops.rint(a, out=out)
    if category == _BOOL:
        raise TypeError("round: bools cannot be rounded to decimals other than 0")
    most_digits = 308 if a.real.dtype.itemsize == 8 else 38
    scale = math.inf if abs(decimals) > most_digits else float(10 ** abs(decimals))
    return (ops._round if decimals > 0 else ops._round_to_multiple)(a, scale, out=out)


def clamp_min(x: Any, /, min: Any, *, out: Any = None) -> Any:
    return ops.clip(x, min, None, out=out)


def clamp_max(x: Any, /, max: Any, *, out: Any = None) -> Any:
    return ops.clip(x, None, max, out=out)


def nan_to_num(x: Any, copy: bool | None = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None) -> Any:
    array = _as_array(x)
    if not _is_native(array):
        return _with_numpy(np.nan_to_num, array, copy, nan, posinf, neginf)
    if copy or array is not x:
        return aten_nan_to_num(array, nan, posinf, neginf)
    if _promotion.category(array.dtype) >= _FLOAT:
        aten_nan_to_num(array, nan, posinf, neginf, out=array)
    return array if array.ndim or isinstance(array, MetaArray) else array[()]


def aten_nan_to_num(self: Any, nan: Any = None, posinf: Any = None, neginf: Any = None, *, out: Any = None) -> Any:
    array = _as_array(self)
    if _promotion.category(array.dtype) < _FLOAT:
        return ops._copyto(array, out=out)
    largest = _largest(array.dtype)
    replacements = [default if x is None else x for x, default in ((nan, 0), (posinf, largest), (neginf, -largest))]
    return ops._nan_to_num(array, *replacements, out=out)


def _largest(dtype: np.dtype[Any]) -> float:
    return float.fromhex("0x1.fep127") if dtype.name == "bfloat16" else float(np.finfo(dtype).max)


def angle(z: Any, deg: bool = False) -> Any:
    z = _as_array(z)
    if not _is_native(z):
        return _with_numpy(np.angle, z, deg)
    result = lookup("aten.angle")(z) if _promotion.category(z.dtype) == _COMPLEX else ops.arctan2(0, z)
    if not deg:
        return result
    return ops.multiply(result, 180 / math.pi, out=None if isinstance(result, np.generic) else result)


def real(val: Any) -> Any:
    return (val if hasattr(val, "real") and not hasattr(val, "__dlpack__") else _as_array(val)).real


def imag(val: Any) -> Any:
    return (val if hasattr(val, "imag") and not hasattr(val, "__dlpack__") else _as_array(val)).imag


def isclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> Any:
    a, b = (x if type(x) in (int, float, complex) else _as_array(x) for x in (a, b))
    if not _is_native(a, b, rtol, atol):
        return _with_numpy(np.isclose, a, b, rtol, atol, equal_nan)
    return ops._isclose(a, b, rtol, atol, bool(equal_nan))


def astype(x: Any, dtype: Any, /, *, copy: bool = True, device: Any = None) -> Any:
    if device not in (None, "cpu"):
        raise ValueError(f"astype: the only device is 'cpu', not {device!r}")
    if not isinstance(x, (np.ndarray, np.generic, MetaArray)):
        if not hasattr(x, "__dlpack__"):
            raise TypeError(f"astype: x must be an array or a NumPy scalar, not {type(x).__name__}")
        x = _plain(x)
    dtype = np.dtype(dtype)
    if not copy and x.dtype == dtype:
        return x
    if (
        type(x) in (np.ndarray, MetaArray)
        and _dtypes.has_casts(x.dtype)
        and _dtypes.has_casts(dtype)
        and dtype.isnative
    ):
        return ops._astype(x, dtype=dtype, casting="unsafe", out=...)
    return _with_numpy(np.astype, x, dtype)


def copyto(dst: Any, src: Any, casting: str = "same_kind", where: Any = True) -> None:
    if not isinstance(dst, np.ndarray | MetaArray):
        raise TypeError(f"copyto: dst must be an ndarray, not {type(dst).__name__}")
    weak = type(src) in (int, float, complex)
    src = src if weak else _as_array(src)
    if not _is_native(dst, src):
        np.copyto(dst, src, casting, where)  # type: ignore[arg-type]
        return
    dst, src = _plain(dst), src if weak else _plain(src)
    if weak:
        fits = _promotion.category(type(src)) <= _promotion.category(dst.dtype)
        src = np.array(src, dst.dtype if fits else None)
    extra = src.ndim - dst.ndim
    if extra > 0 and src.shape[:extra] == (1,) * extra:  # leading axes of length 1 are dropped, as in assignment
        shape, strides = src.shape[extra:], src.strides[extra:]
        src = from_layout(shape, src.dtype, strides) if isinstance(src, MetaArray) else src.reshape(shape)
    ops._copyto(src, out=dst, casting=casting, where=where)
