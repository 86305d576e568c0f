"""Run elementwise calls on Series and DataFrames with labels as pandas' operators have them, and reduce a Series."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import pandas as pd

from engine._core import arguments, dtypes, registry, trees
from engine._core.operators import METHODS
from engine._interop.containers import Elementwise, decline, fallback_of, is_fused, split_elementwise, unless_it_warns

# NumPy's functions that call the Series' method, and the dtypes for which that has NumPy's result dtype.
_SKIPPING = ("sum", "mean", "var", "std", "min", "max")
_REDUCED_DTYPES = "?bhilBHILfd"
MIN_REDUCED = 100_000  # elements, from which that gains more than it costs to ask pandas for the result's type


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
    """Give the values the union of their labels. Beside a DataFrame, a Series runs along the columns."""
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


def _nullable(values: np.ndarray, missing: np.ndarray) -> Any:
    if values.dtype.kind in "biu":
        return (pd.arrays.BooleanArray if values.dtype == bool else pd.arrays.IntegerArray)(values, missing.copy())
    if values.dtype.kind == "c":  # pandas has no nullable complex or half floats
        return np.where(missing, np.nan, values)
    floats = values.astype(np.promote_types(values.dtype, np.float32), copy=False)
    return pd.arrays.FloatingArray(floats, missing) * 1  # whether NaN becomes NA depends on pandas' version and options


def _on_columns(function: Elementwise, values: list[Any]) -> list[Any]:
    """Compute on unlabelled data, and return results that share no memory. Where an operand is missing, so are they."""
    masks, plain = [], []
    for value in values:
        if _is_nullable(_dtypes_of(value)[0]):
            masks.append(np.asarray(value.isna()))
            value = value.to_numpy(value.dtype.numpy_dtype, na_value=1)
        plain.append(value.to_numpy() if isinstance(value, pd.Series) else value)
    made = function(*plain)
    results: list[np.ndarray] = []
    for result in made if function.outputs > 1 else [made]:
        # Copy-on-write knows nothing of a view that pandas has not made.
        is_shared = any(isinstance(x, np.ndarray) and np.may_share_memory(result, x) for x in (*plain, *results))
        results.append(result.copy() if is_shared or not result.flags.writeable else result)
    return [_nullable(x, functools.reduce(np.logical_or, masks)) for x in results] if masks else results


def _is_nullable(dtype: Any) -> bool:
    return not isinstance(dtype, np.dtype) and dtypes.has_casts(getattr(dtype, "numpy_dtype", None))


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
        made = [model._constructor(x, model.index, copy=False) for x in _on_columns(function, values)]
    elif all(len({*_dtypes_of(x)}) <= 1 and not any(map(_is_nullable, _dtypes_of(x))) for x in labelled):
        blocks = _on_columns(function, [x.to_numpy() if _is_labelled(x) else x for x in values])
        made = [model._constructor(x, model.index, model.columns, copy=False) for x in blocks]
    else:
        columns = [_on_columns(function, [_column(x, k, model.shape) for x in values]) for k in range(shape[1])]
        frames = [dict(enumerate(each)) for each in zip(*columns, strict=True)]
        made = [model._constructor(x, model.index, copy=False).set_axis(model.columns, axis=1) for x in frames]
    for result in made:
        for value in labelled:  # it passes on attrs, flags and a Series' name
            result.__finalize__(value)
        if model.ndim == 1 and not all(value.name is model.name or value.name == model.name for value in labelled):
            result.name = None
    return made


def _is_pandas_own(function: Elementwise, args: tuple[Any, ...], values: list[Any]) -> bool:
    """Return whether pandas has a meaning of its own for a NumPy function's call."""
    op = function.op
    if any(x is pd.NA for x in args) or not all(dtypes.has_casts(dtype) for x in values for dtype in _dtypes_of(x)):
        return True
    if function.divides:  # an integer quotient or remainder by 0 becomes a float
        return not np.asarray(args[1]).all()
    # NumPy's `clip` calls the method, which takes NaN for no bound.
    is_method = not function.aligns and op.__name__ in METHODS
    return is_method and any(np.asarray(pd.isna(x)).any() for x in args[1:])


def _has_numpy_s_arithmetic(function: Elementwise, values: list[Any]) -> bool:
    """Return whether each step of a fused function gives, on these objects, what it gives on their arrays.

    pandas aligns at each step, takes NumPy's scalars for Python's, divides integers by 0 to floats, makes bools of
    mixed logic, and takes NaN for no bound of `clip`. NumPy's functions that are no ufuncs may drop the labels.
    """
    kinds = {str(dtype) for value in values for dtype in _dtypes_of(value)}
    first, *others = [value.axes for value in values if _is_labelled(value)]
    is_aligned = all(len(axes) == len(first) and all(map(pd.Index.equals, axes, first)) for axes in others)
    has_logic = any(name.startswith(("bitwise", "logical")) for name in function.names)
    has_integers = "int64" in kinds or "astype" in function.names
    is_special = function.divides or "clip" in function.names or (has_logic and has_integers)
    is_uniform = all(len({*_dtypes_of(value)}) == 1 for value in values)
    return function.aligns and is_aligned and is_uniform and kinds <= {"float64", "int64"} and not is_special


def _results(function: Elementwise, values: list[Any]) -> Any:
    results = _computed(function, values) if any(map(_is_labelled, values)) else [function(*values)]
    return tuple(results) if function.outputs > 1 else results[0]


def _reduced(op: Any, series: Any) -> Any:
    """Reduce a Series as its own method does, without its NaNs. Leave pandas the results that are not finite."""
    if not isinstance(series.dtype, np.dtype) or series.dtype.char not in _REDUCED_DTYPES or len(series) < MIN_REDUCED:
        return NotImplemented
    values = series.to_numpy()
    with np.errstate(all="ignore"):
        result = op(values)
        if np.isnan(result) and not registry.ops.all(registry.ops.isnan(values)):
            result = registry.lookup(f"nan{op._spec.name}")(values)
    # pandas gives a Python number or a NumPy one, by its options and by whether bottleneck is installed.
    kind = type(op._spec.fallback_function()(pd.Series(np.ones(2, values.dtype))))
    return kind(result) if np.isfinite(result) else NotImplemented


def _numbers(value: Any) -> Any:
    """Return a labelled value's data, with NaN for NA."""
    if not _is_labelled(value):
        return value
    if any(map(_is_nullable, _dtypes_of(value))) and np.asarray(value.isna()).any():
        return value.to_numpy(float, na_value=np.nan)
    plain = [getattr(dtype, "numpy_dtype", dtype) for dtype in _dtypes_of(value)]
    return value.to_numpy(np.result_type(*plain) if plain and all(map(dtypes.has_casts, plain)) else None)


def _axis_number(op: Any, model: Any, axis: Any) -> Any:
    """Replace the names of axes, which are pandas' own or those of the indexes, by their numbers."""
    if isinstance(axis, tuple | list):
        return tuple(_axis_number(op, model, each) for each in axis)
    if not isinstance(axis, str):
        return axis
    for number, (index, name) in enumerate(zip(model.axes, ("index", "columns"), strict=False)):
        if axis in (name, index.name):
            return number
    raise ValueError(f"{op.__name__}: there is no axis {axis!r}")


def _aggregated(op: Any, bound: dict[str, Any]) -> Any:
    """Run an op of `engine.agg`. A window keeps all labels, and groups keep those of the axes that are left."""
    model, *_ = bound.values()
    if _is_labelled(bound["out"]):
        raise TypeError(f"{op.__name__}: out must be an ndarray, not {type(bound['out']).__name__}")
    if op._spec.name in ("agg.ffill", "agg.bfill") and isinstance(model, pd.DataFrame) and bound["out"] is None:
        is_down = arguments.axes(op.__name__, _axis_number(op, model, bound["axis"]), 2) == (0,)
        if is_down and model.dtypes.nunique() > 1:  # a common dtype might round integers
            return model.apply(op, limit=bound["limit"]).__finalize__(model)
    plain = {name: _numbers(value) for name, value in bound.items()}
    if not _is_labelled(model):
        return op(**plain)
    plain["axis"] = _axis_number(op, model, bound["axis"])
    axes, other = arguments.axes(op.__name__, plain["axis"], model.ndim), bound.get("labels", bound.get("alpha"))
    if isinstance(other, pd.Series | pd.DataFrame):
        wanted = [model.axes[each] for each in axes] if other.ndim == len(axes) else model.axes
        if not all(map(pd.Index.equals, other.axes, wanted)):
            raise ValueError(f"{op.__name__}: both arguments must have the same index along the axis")
    result = op(**plain)
    if bound["out"] is not None:
        return result
    if "window" in op._spec.tags:
        return model._constructor(result, *model.axes, copy=False).__finalize__(model)
    kept = [index for number, index in enumerate(model.axes) if number not in axes]
    groups = pd.RangeIndex(result.shape[-1], name=other.name if isinstance(other, pd.Series) else None)
    return (pd.DataFrame if kept else pd.Series)(result, *kept, groups, copy=False).__finalize__(model)


def call(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if not is_fused(op) and {"window", "grouped"} & {*op._spec.tags}:
        return _aggregated(op, op._bind(*args, **kwargs))
    if not is_fused(op) and op._spec.name in _SKIPPING and len(args) == 1 and not kwargs and type(*args) is pd.Series:
        return _reduced(op, *args)
    out = kwargs.get("out")
    inputs, missing = (args, {key: value for key, value in kwargs.items() if key != "out"}), list[Any]()
    outline = trees.flatten(inputs, lambda value: value is pd.NA, missing)
    if missing and not (is_fused(op) or fallback_of(op)) and (models := trees.leaves(inputs, _is_labelled)):
        inputs = trees.rebuild(outline, *[models[0].isna().astype("boolean") ^ pd.NA] * len(missing))  # all missing
    found = split_elementwise(op, *inputs, _plain_dtype)
    if found is None:
        return decline(op, args, kwargs)
    function, values = found
    if fallback_of(op) and (out is not None or "where" in kwargs):
        return NotImplemented
    if not function.takes_labels(values, [value.axes for value in values if _is_labelled(value)]):
        return decline(op, args, kwargs)
    if is_fused(op) and out is None:
        if not _has_numpy_s_arithmetic(function, values):
            return decline(op, args, kwargs)
        return unless_it_warns(functools.partial(_results, function, values), op, args, kwargs)
    values = _aligned(values)
    if fallback_of(op) and _is_pandas_own(function, args, values):
        return decline(op, args, kwargs)
    if "where" in kwargs or (out is not None and function.outputs > 1):
        raise TypeError(f"{op.__name__}: beside pandas objects it takes no where=, and one out= at most")
    result = _results(function, values)
    return result if out is None else _written(op.__name__, out[0] if type(out) is tuple else out, result)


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
