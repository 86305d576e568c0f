"""Calls on xarray's objects: elementwise ones are aligned and broadcast by name, and others take a name for an axis."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
import xarray as xr

from engine._core import trees
from engine._core.registry import ops
from engine._interop.containers import fallback_of, split_elementwise, unfused

_AXIS_PARAMETERS = ("axis", "dim", "axes", "other")  # the last is aten.max's and aten.min's
# The ops after which each item of an axis is still the one that its coordinate names.
_IN_PLACE = ("cum", "softmax", "renorm")


def _is_labelled(value: Any) -> bool:
    return isinstance(value, xr.DataArray | xr.Variable)


def _dtype_of(value: Any) -> Any:
    return next(iter(value.dtypes.values()), np.dtype(float)) if isinstance(value, xr.Dataset) else value.dtype


def call(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    out = kwargs.get("out")
    found = split_elementwise(op, args, {key: value for key, value in kwargs.items() if key != "out"}, _dtype_of)
    if found is None:
        return _along_dimensions(op, args, kwargs) if hasattr(op, "_spec") else unfused(op, args, kwargs)
    function, values = found
    out = out[0] if type(out) is tuple and len(out) == 1 else out
    if "where" in kwargs or not (out is None or (_is_labelled(out) and function.outputs == 1)):
        if fallback_of(op):
            return NotImplemented
        raise TypeError(f"{op.__name__}: beside xarray's objects it takes no where=, and one labelled out= at most")
    join = xr.get_options()["arithmetic_join"]
    result = xr.apply_ufunc(
        function, *values, output_core_dims=[()] * function.outputs, join=join, dataset_join=join, dask="allowed",
        keep_attrs=xr.get_options()["keep_attrs"] is not False and "drop_conflicts",
    )  # fmt: skip
    return result if out is None else _written(op.__name__, out, result)


def _written(name: str, out: Any, result: Any) -> Any:
    if not isinstance(out.data, np.ndarray):
        raise TypeError(f"{name}: out must hold an ndarray, not {type(out.data).__name__}")
    if _is_labelled(result):
        if isinstance(result, xr.DataArray) and isinstance(out, xr.DataArray):
            xr.align(out, result, join="exact", copy=False)
        result = getattr(result, "variable", result).set_dims(dict(out.sizes)).transpose(*out.dims).data
    ops.copyto(out.data, np.asarray(result))
    return out


def _is_name(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, tuple | list) and any(isinstance(x, str) for x in value))


def _number(op: Any, value: Any, dims: tuple[Any, ...]) -> Any:
    if isinstance(value, tuple | list):
        return tuple(_number(op, each, dims) for each in value)
    if isinstance(value, str) and value not in dims:
        raise ValueError(f"{op.__name__}: there is no dimension {value!r}; the array has {', '.join(map(repr, dims))}")
    return dims.index(value) if isinstance(value, str) else value


def _along_dimensions(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """NumPy's own functions, given numbers for axes, keep the meaning that xarray has for them."""
    bound, parameters = op._bind(*args, **kwargs), op.__signature__.parameters
    places = [name for name in _AXIS_PARAMETERS if name in bound and (name != "other" or "dim" in bound)]
    if "other" in places and not (bound["other"] is None or isinstance(bound["other"], str | int)):
        places = []
    arrays: list[Any] = []
    trees.flatten([bound[name] for name in bound if name != "out"], _is_labelled, arrays)
    is_named = any(_is_name(bound[name]) for name in places)
    if not (arrays and places) or (fallback_of(op) and not is_named):
        return NotImplemented

    model, first = arrays[0], next(iter(bound.values()))
    parts = [*first] if isinstance(first, tuple | list) and all(map(_is_labelled, first)) else []
    given = next((bound[name] for name in places if bound[name] is not None), None)
    new_dimension = op.__name__.endswith("stack") and isinstance(given, str) and given not in model.dims
    bound.update({name: _number(op, bound[name], (given,) if new_dimension else model.dims) for name in places})
    axis = next((bound[name] for name in places if bound[name] is not None), None)
    if parts and isinstance(model, xr.DataArray):
        along = [] if op.__name__.endswith("stack") or axis is None else model.dims[axis : axis + 1 or None]
        xr.align(*parts, join="exact", exclude=along, copy=False)

    def plain(value: Any) -> Any:
        if isinstance(value, tuple | list) and any(map(_is_labelled, value)):
            return type(value)(map(plain, value))
        if not _is_labelled(value):
            return value
        is_part = set(value.dims) <= set(model.dims) and (value is bound.get("where") or value.ndim == model.ndim)
        return (
            getattr(value, "variable", value).set_dims(model.dims).transpose(*model.dims).data
            if is_part
            else value.data
        )

    keywords = {name: plain(value) for name, value in bound.items() if value is not parameters[name].default}
    positional = [
        keywords.pop(name) for name in [*keywords] if parameters[name].kind is parameters[name].POSITIONAL_ONLY
    ]
    results = op(*positional, **keywords)
    if bound.get("out") is not None:
        return bound["out"]
    label = functools.partial(_labelled, op, bound, model, parts, axis, given)
    if isinstance(results, tuple):
        return getattr(type(results), "_make", tuple)(map(label, results))
    return label(results)


def _labelled(op: Any, bound: dict[str, Any], model: Any, parts: list[Any], axis: Any, given: Any, result: Any) -> Any:
    """`result` with the dimensions and coordinates that are left of `model`; as it is, if there is no telling."""
    name, dims = op.__name__, [*model.dims]
    numbers = [*axis] if isinstance(axis, tuple | list) else [] if axis is None else [axis]
    everything = axis is None or (not numbers and op.__module__.endswith("aten"))
    along = dims if everything else [dims[number] for number in numbers if -len(dims) <= number < len(dims)]
    coordinates = dict(getattr(model, "coords", {}))
    kept = {key: value for key, value in coordinates.items() if not set(value.dims) & set(along)}
    leading = ["quantile"] if np.ndim(bound.get("q", 0)) == 1 else []
    if name.endswith("stack"):
        dims.insert(axis % result.ndim, given if isinstance(given, str) else "stacked")
        kept = coordinates
    elif np.ndim(result) - len(leading) == model.ndim - len(along) and (everything or "take" not in name or along):
        dims = [dim for dim in dims if dim not in along]
    elif np.ndim(result) - len(leading) != model.ndim:
        return result
    elif len(along) == 1 and (carried := _carried(name, bound, model, parts, along[0], result)) is not None:
        kept = carried
    elif any(word in name for word in _IN_PLACE) and result.shape == model.shape:
        kept = coordinates
    sizes = dict(zip(leading + dims, np.shape(result), strict=True))
    if not isinstance(model, xr.DataArray):
        return xr.Variable([*sizes], result)
    # An index array for `gather` may be shorter than the model on any axis.
    kept = {key: value.variable[tuple(slice(sizes[dim]) for dim in value.dims)] for key, value in kept.items()}
    return xr.DataArray(result, kept | dict.fromkeys(leading, bound.get("q")), [*sizes], model.name)


def _carried(name: str, bound: dict[str, Any], model: Any, parts: list[Any], dim: Any, result: Any) -> Any:
    """The coordinates, for an op that picks or joins whole slices along `dim`."""
    if not isinstance(model, xr.DataArray):
        return None
    if parts:
        shared = [key for key in model.coords if all(key in getattr(part, "coords", ()) for part in parts)]
        joined = {key: model[key] for key in shared}
        for key in (key for key in shared if dim in model[key].dims):
            pieces = [part[key].variable.transpose(*model[key].dims) for part in parts]
            joined[key] = xr.DataArray(xr.Variable.concat(pieces, dim))
        return joined
    length = result.shape[model.dims.index(dim)]
    if name in ("index_select", "take") and bound.get("mode", "raise") == "raise":
        picks: Any = np.asarray(bound.get("index", bound.get("indices"))).reshape(-1)
    elif name == "narrow_copy":
        picks = np.arange(length) + bound["start"]
    elif name == "diff" and bound["prepend"] is None and bound["append"] is None:
        picks = slice(model.sizes[dim] - length, None)
    else:
        return None
    return {key: value.isel({dim: picks}, missing_dims="ignore") for key, value in model.coords.items()}
