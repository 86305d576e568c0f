"""Elementwise calls on Series and DataFrames: labels are aligned as by pandas' own operators, and kept."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import pandas as pd

from engine._core import dtypes as _dtypes
from engine._interop.containers import Elementwise, fallback_of, split_elementwise, unfused

_MASKED = {"b": pd.arrays.BooleanArray, "i": pd.arrays.IntegerArray, "u": pd.arrays.IntegerArray}
_INTEGER_DIVISIONS = ("floor_divide", "remainder", "divmod")  # by 0, pandas makes them floats


def _is_labelled(value: Any) -> bool:
    return isinstance(value, pd.Series | pd.DataFrame)


def _dtypes_of(value: Any) -> list[Any]:
    return [*value.dtypes] if isinstance(value, pd.DataFrame) else [getattr(value, "dtype", np.dtype(float))]


def _plain_dtype(value: Any) -> Any:
    dtype = next(iter(_dtypes_of(value)), np.dtype(float))
    return getattr(dtype, "numpy_dtype", dtype)


def _union(indexes: list[pd.Index]) -> pd.Index:
    return functools.reduce(lambda a, b: a if a.equals(b) else a.join(b, how="outer"), indexes)


def _aligned(values: list[Any]) -> list[Any]:
    """Beside a DataFrame, a Series runs along the columns."""
    places = [place for place, value in enumerate(values) if _is_labelled(value)]
    labelled, values = [values[place] for place in places], [*values]
    frames = [value for value in labelled if value.ndim == 2]
    if len(labelled) == 2 and len(frames) != 1:  # this way takes repeated labels too
        values[places[0]], values[places[1]] = labelled[0].align(labelled[1])
    elif len(labelled) > 1:
        last = _union([value.axes[-1] for value in labelled])
        rows = _union([frame.index for frame in frames]) if frames else None
        for place, value in zip(places, labelled, strict=True):
            values[place] = value.reindex(index=rows, columns=last) if value.ndim == 2 else value.reindex(last)
    return values


def _on_columns(function: Elementwise, values: list[Any]) -> list[Any]:
    """For operands of one dimension at most. Where one is missing, so is the result."""
    masks, plain = [], []
    for value in values:
        if isinstance(value, pd.Series) and _is_nullable(value.dtype):
            masks.append(value.isna().to_numpy())
            value = value.to_numpy(value.dtype.numpy_dtype, na_value=1)
        plain.append(value.to_numpy() if isinstance(value, pd.Series) else value)
    results = function(*plain)
    results = [*results] if function.outputs > 1 else [results]
    if not masks:
        return results
    missing = functools.reduce(np.logical_or, masks)
    results = [x.astype(np.float32) if x.dtype == np.float16 else x for x in results]  # pandas has no such dtype
    return [_MASKED.get(x.dtype.kind, pd.arrays.FloatingArray)(x, missing.copy()) for x in results]


def _is_nullable(dtype: Any) -> bool:
    return not isinstance(dtype, np.dtype) and _dtypes.has_casts(getattr(dtype, "numpy_dtype", None))


def _column(value: Any, number: int, shape: tuple[int, int]) -> Any:
    if isinstance(value, pd.DataFrame):
        return value.iloc[:, number]
    if isinstance(value, pd.Series):
        return value.iloc[[number] * shape[0]]
    return np.broadcast_to(value, shape)[:, number] if np.ndim(value) else value


def _computed(function: Elementwise, values: list[Any]) -> list[Any]:
    labelled = [value for value in values if _is_labelled(value)]
    model = max(labelled, key=lambda value: value.ndim)
    shape = np.broadcast_shapes(*map(np.shape, values))
    if shape != model.shape:
        raise ValueError(f"{function.__name__}: the result would have shape {shape}, and its labels {model.shape}")
    if model.ndim == 1:
        name = model.name if all(value.name == model.name for value in labelled) else None
        made = [model._constructor(x, model.index, name=name, copy=False) for x in _on_columns(function, values)]
    elif all(len({*_dtypes_of(x)}) <= 1 and not any(map(_is_nullable, _dtypes_of(x))) for x in labelled):
        blocks = _on_columns(function, [x.to_numpy() if _is_labelled(x) else x for x in values])
        made = [model._constructor(x, model.index, model.columns, copy=False) for x in blocks]
    else:
        columns = [_on_columns(function, [_column(x, k, model.shape) for x in values]) for k in range(shape[1])]
        made = [
            model._constructor(dict(enumerate(each)), model.index, copy=False) for each in zip(*columns, strict=True)
        ]
        made = [frame.set_axis(model.columns, axis=1) for frame in made]
    return [result.__finalize__(model) if len(labelled) == 1 else result for result in made]


def _is_pandas_own(op: Any, values: list[Any]) -> bool:
    """Whether pandas has a meaning of its own for a call of the NumPy function."""
    dtypes = [
        dtype for value in values if hasattr(value, "dtype") or _is_labelled(value) for dtype in _dtypes_of(value)
    ]
    return not all(map(_dtypes.has_casts, dtypes)) or (
        op._spec.name in _INTEGER_DIVISIONS and all(dtype.kind in "biu" for dtype in dtypes)
    )


def call(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    out = kwargs.get("out")
    found = split_elementwise(op, args, {key: value for key, value in kwargs.items() if key != "out"}, _plain_dtype)
    if found is None:
        return NotImplemented if hasattr(op, "_spec") else unfused(op, args, kwargs)
    function, values = found
    is_plain = out is None and "where" not in kwargs
    if fallback_of(op) and (not is_plain or (_is_pandas_own(op, values) and not _divides_safely(op, args))):
        return NotImplemented
    if "where" in kwargs or (out is not None and function.outputs > 1):
        raise TypeError(f"{op.__name__}: beside pandas objects it takes no where=, and one out= at most")
    if out is None:
        results = _computed(function, _aligned(values))
        return tuple(results) if function.outputs > 1 else results[0]
    result = _computed(function, _aligned(values))[0] if any(map(_is_labelled, values)) else function(*values)
    return _written(op.__name__, out[0] if type(out) is tuple else out, result)


def _divides_safely(op: Any, args: tuple[Any, ...]) -> bool:
    if op._spec.name not in _INTEGER_DIVISIONS:
        return False
    return all(_dtypes.has_casts(dtype) for x in args for dtype in _dtypes_of(x)) and bool(np.asarray(args[1]).all())


def _written(name: str, out: Any, result: Any) -> Any:
    if np.shape(out) != result.shape or (
        _is_labelled(out) and _is_labelled(result) and not all(map(pd.Index.equals, out.axes, result.axes))
    ):
        raise ValueError(f"{name}: out must have the shape and the labels of the result")
    for source, target in zip(_dtypes_of(result), _dtypes_of(out), strict=False):
        if not np.can_cast(getattr(source, "numpy_dtype", source), getattr(target, "numpy_dtype", target), "same_kind"):
            raise TypeError(f"{name}: cannot cast the result from {source} to the output's {target}")
    if _is_labelled(out):
        out.iloc[:] = result.astype(out.dtypes)
    else:
        out[...] = result
    return out
