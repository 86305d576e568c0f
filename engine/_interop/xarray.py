"""Run calls on xarray's objects: align and broadcast the operands by name, and take a dimension's name for an axis."""

from __future__ import annotations

import functools
from itertools import zip_longest
from typing import Any

import numpy as np
import xarray as xr

from engine._core import arguments, trees
from engine._core.registry import ops
from engine._interop.containers import Elementwise, decline, fallback_of, is_fused, split_elementwise, unless_it_warns


def _is_labelled(value: Any) -> bool:
    return isinstance(value, xr.DataArray | xr.Variable)


def _dtype_of(value: Any) -> Any:
    return next(iter(value.dtypes.values()), np.dtype(float)) if isinstance(value, xr.Dataset) else value.dtype


def _takes_labels(function: Elementwise, values: list[Any]) -> bool:
    """Return whether the call may be broadcast by name. A Dataset has no order of dimensions, so it always may."""
    if any(hasattr(value, "iloc") for value in values):  # xarray would take a Series for a dict of variables
        return False
    if function.aligns or any(isinstance(value, xr.Dataset) for value in values):
        return True
    arrays = [x if isinstance(x, xr.DataArray) else xr.DataArray(x) for x in values if _is_labelled(x)]
    is_named_alike = all(len({*dims} - {None}) == 1 for dims in zip_longest(*[x.dims[::-1] for x in arrays]))
    return is_named_alike and function.takes_labels(values, [[*map(x.get_index, x.dims)] for x in arrays])


def call(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if not is_fused(op) and {"window", "grouped"} & {*op._spec.tags}:
        bound = op._bind(*args, **kwargs)
        if any(isinstance(value, xr.Dataset) for value in bound.values()):
            return _by_variable(op, bound)
        if "grouped" in op._spec.tags:
            return _grouped(op, bound)
    out = kwargs.get("out")
    found = split_elementwise(op, args, {key: value for key, value in kwargs.items() if key != "out"}, _dtype_of)
    if found is None:
        return decline(op, args, kwargs) if is_fused(op) else _along_dimensions(op, args, kwargs)
    function, values = found
    # On Dask's blocks a fused function would run later, when its globals may be others.
    # The result's name follows from the order of the steps, and a function that is no ufunc may drop the labels.
    is_late = any(getattr(value, "chunks", None) for value in values)
    is_named_alike = len({value.name for value in values if isinstance(value, xr.DataArray)}) <= 1
    if is_fused(op) and out is None and (is_late or not (is_named_alike and function.aligns)):
        return decline(op, args, kwargs)
    if not _takes_labels(function, values):
        return decline(op, args, kwargs)
    out = out[0] if type(out) is tuple and len(out) == 1 else out
    if "where" in kwargs or not (out is None or (_is_labelled(out) and function.outputs == 1)):
        if fallback_of(op):
            return NotImplemented
        raise TypeError(f"{op.__name__}: beside xarray's objects it takes no where=, and one labelled out= at most")
    join = xr.get_options()["arithmetic_join"] if function.aligns else "exact"
    # A ufunc keeps its first operand's attrs. Other functions keep those that agree, as operators do.
    attrs = "override" if function.aligns and not is_fused(op) else "drop_conflicts"
    compute = functools.partial(
        xr.apply_ufunc, function, *values, output_core_dims=[()] * function.outputs, join=join, dataset_join=join,
        dask="allowed", keep_attrs=xr.get_options()["keep_attrs"] is not False and attrs,
    )  # fmt: skip
    if out is not None:
        return _written(op.__name__, out, compute())
    return unless_it_warns(compute, op, args, kwargs) if is_fused(op) else compute()


def _written(name: str, out: Any, result: Any) -> Any:
    if not isinstance(out.data, np.ndarray):
        raise TypeError(f"{name}: out must hold an ndarray, not {type(out.data).__name__}")
    if _is_labelled(result):
        if isinstance(result, xr.DataArray) and isinstance(out, xr.DataArray):
            xr.align(out, result, join="exact", copy=False)
        result = getattr(result, "variable", result).set_dims(dict(out.sizes)).data
    ops.copyto(out.data, np.asarray(result))
    return out


def _axis_parameters(op: Any, bound: dict[str, Any]) -> list[str]:
    """Return the names of the parameters that number the axes of the op's first array. They are aliases."""
    typed = [each for each in op._overload.parameters if each.type in ("Axis", "Axes")]
    names = [each.name for each in typed if each.default is None] or [each.name for each in typed]
    if "dim" in bound and bound.get("other") is not None:  # aten.max takes a dimension or a second array there
        return [*names, "other"] if isinstance(bound["other"], str | int) else []
    return [] if "contraction" in op._spec.tags else names


def _call(op: Any, bound: dict[str, Any]) -> Any:
    given = [each for each in op._overload.parameters if bound[each.name] is not each.default]
    keywords = {each.name: bound[each.name] for each in given if each.takes_keyword}
    return op(*[bound[each.name] for each in given if not each.takes_keyword], **keywords)


def _aligned(values: list[Any], join: str, own: Any) -> list[Any]:
    """Align the DataArrays among `values` by their coordinates, but not along the dimensions `own`."""
    arrays = [value for value in values if isinstance(value, xr.DataArray)]
    if all(x is arrays[0] for x in arrays):
        return values
    unindexed = {dim for x in arrays for dim in x.dims} - {dim for x in arrays for dim in x.xindexes}
    aligned = iter(xr.align(*arrays, join=join, exclude={*own, *unindexed}, copy=False))
    return [next(aligned) if isinstance(value, xr.DataArray) else value for value in values]


def _matched(op: Any, name: str, value: Any, model: Any, own: list[Any]) -> Any:
    """Return an argument's data, with the model's dimensions in their order. Along `own`, it has its own length."""
    if value is model or not _is_labelled(value):
        return model.data if value is model else np.asarray(value) if hasattr(value, "iloc") else value
    variable, extra = getattr(value, "variable", value), [dim for dim in value.dims if dim not in model.dims]
    if len(extra) == len(own) == 1 and own[0] not in value.dims:  # it has another name for that dimension
        variable = xr.Variable([own[0] if dim in extra else dim for dim in value.dims], value.data)
    elif own and len(extra) == value.ndim == model.ndim:  # an index array that has no name in common
        return value.data
    elif extra:
        raise ValueError(f"{op.__name__}: {name} has the dimensions {value.dims}, but the array has {model.dims}")
    return variable.set_dims({**model.sizes, **dict.fromkeys(own, 1), **variable.sizes}).data


def _along_dimensions(op: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Run an op that takes an axis. NumPy's functions keep the meaning that xarray gives them, unless it is named."""
    bound, tags = op._bind(*args, **kwargs), {*op._spec.tags}
    places, out = _axis_parameters(op, bound), bound.get("out")
    inputs = [each.name for each in op._overload.parameters if each.type != "Out" and not each.is_variadic]
    arrays = trees.leaves([bound[name] for name in inputs], _is_labelled)
    names: list[str] = []
    outline = trees.flatten([bound[name] for name in places], lambda x: isinstance(x, str), names)
    if not (arrays and places) or (fallback_of(op) and not names):
        return NotImplemented

    model, first = arrays[0], inputs[0]
    known = names if "new_axis" in tags and not {*names} & {*model.dims} else model.dims
    for name in {*names} - {*known}:
        raise ValueError(f"{op.__name__}: there is no dimension {name!r}; the array has {', '.join(map(repr, known))}")
    numbers = [tuple(x) if type(x) is list else x for x in trees.rebuild(outline, *map(known.index, names))]
    bound.update(zip(places, numbers, strict=True))
    axis = next((x for x in numbers if x is not None), range(model.ndim))
    along = [] if "new_axis" in tags else [model.dims[n] for n in np.ravel(axis) if -model.ndim <= n < model.ndim]
    own = along if tags & {"join", "gather"} else []

    if isinstance(bound[first], tuple | list) and op._overload.parameters[0].type == "Arrays":
        parts = _aligned([*bound[first]], "exact", own)
        bound[first] = [_matched(op, first, part, model, own) for part in parts]
    else:
        # Quantiles, and the positions of slices, belong to no element of the array.
        sides = [name for name in inputs if name == first or not (name == "q" or "selection" in tags)]
        model, *others = _aligned([model, *map(bound.get, sides)], xr.get_options()["arithmetic_join"], own)
        bound.update({name: _matched(op, name, x, model, own) for name, x in zip(sides, others, strict=True)})
        parts = [model, *(bound[x.name] for x in op._overload.parameters[1:] if x.type in ("Array", "Operand"))]
    if out is not None:
        targets = [_target(each, model, along) for each in (out if type(out) is tuple else [out])]
        bound["out"] = tuple(targets) if type(out) is tuple else targets[0]
    bound = {name: value.data if _is_labelled(value) else value for name, value in bound.items()}
    results = _call(op, bound)
    if out is not None:
        return out

    dims, coordinates = [*model.dims], dict(getattr(model, "coords", {}))
    shape = np.shape(results[0] if isinstance(results, tuple) else results)
    if "new_axis" in tags:
        dims.insert(axis % results.ndim, names[0] if names else "stacked")
    elif "selection" in tags and len(along) == 1 and results.ndim == model.ndim:
        zeros = {name: 0 for name in places if bound[name] is not None}  # the op itself tells which slices it picks
        picks = _call(op, {**bound, **zeros, first: np.arange(model.sizes[along[0]])})
        coordinates = {key: value.isel({along[0]: picks}, missing_dims="ignore") for key, value in coordinates.items()}
    elif "join" in tags and len(along) == 1 and all(isinstance(part, xr.DataArray | None) for part in parts):
        coordinates = _joined(trees.leaves(parts, _is_labelled), along[0], results.shape[dims.index(along[0])])
    elif not (tags & {"scan", "normalization", "window"} and shape == model.shape):
        along = along or ([] if shape == model.shape else dims)  # to ATen, an empty list of dimensions means all
        coordinates = {key: value for key, value in coordinates.items() if not set(value.dims) & set(along)}
    label = functools.partial(_labelled, model, dims, along, coordinates, bound.get("q"))
    return getattr(type(results), "_make", tuple)(map(label, results)) if isinstance(results, tuple) else label(results)


def _by_variable(op: Any, bound: dict[str, Any]) -> Any:
    """Run an op of `engine.agg` on each variable of a Dataset. One that has none of its dimensions is kept as it is."""
    (first, dataset), *others = bound.items()
    if bound["out"] is not None or any(isinstance(value, xr.Dataset) for _, value in others):
        raise TypeError(f"{op.__name__}: only {first} may be a Dataset, and then there is no out=")
    axis = getattr(bound.get("labels"), "dims", None) if bound["axis"] is None else bound["axis"]
    along = axis if isinstance(axis, tuple | list) else [axis]
    if not all(isinstance(dim, str) and dim in dataset.dims for dim in along):
        raise ValueError(f"{op.__name__}: axis must name dimensions among {tuple(dataset.dims)}, but is {axis!r}")
    results = {name: op(**{**bound, first: x}) if {*along} & {*x.dims} else x for name, x in dataset.items()}
    frame = dataset.drop_dims(along) if "grouped" in op._spec.tags else dataset
    result = xr.Dataset(results, frame.coords)
    return result if xr.get_options()["keep_attrs"] is False else result.assign_attrs(dataset.attrs)


def _grouped(op: Any, bound: dict[str, Any]) -> Any:
    """Reduce by label, by default along the labels' own dimensions. The new last dimension has the labels' name."""
    values, labels, axis = bound["values"], bound["labels"], bound["axis"]
    if _is_labelled(bound["out"]):
        raise TypeError(f"{op.__name__}: it takes no labelled out=")
    if not _is_labelled(values):
        return op(**{**bound, "labels": labels.data})
    if axis is None:
        axis = labels.dims if _is_labelled(labels) else values.dims
    axis = axis if isinstance(axis, tuple | list) else [axis]
    if unknown := [x for x in axis if isinstance(x, str) and x not in values.dims]:
        raise ValueError(f"{op.__name__}: there is no dimension {unknown[0]!r}; the array has {values.dims}")
    axes = arguments.axes(op.__name__, [values.dims.index(x) if isinstance(x, str) else x for x in axis], values.ndim)
    along, name = [values.dims[each] for each in axes], getattr(labels, "name", None)
    if _is_labelled(labels):
        if {*labels.dims} != {*along}:
            raise ValueError(f"{op.__name__}: the labels have the dimensions {labels.dims}, and not {tuple(along)}")
        labels = _aligned([values, labels], "exact", [])[1].transpose(*along).data
    result = op(**{**bound, "values": values.data, "labels": labels, "axis": axes})
    if bound["out"] is not None:
        return result
    dims = [dim for dim in values.dims if dim not in along]
    new = name if isinstance(name, str) and name not in dims else "group"
    kept = {key: value for key, value in getattr(values, "coords", {}).items() if not {*value.dims} & {*along}}
    kept[new] = xr.DataArray(np.arange(result.shape[-1]), dims=new)
    return _labelled(values, [*dims, new], [], kept, None, result)


def _target(out: Any, model: Any, along: list[Any]) -> Any:
    """Return the data of a labelled output, with its dimensions in the model's order."""
    if not _is_labelled(out):
        return out
    _aligned([model, out], "exact", along)
    return (out.transpose(*model.dims, missing_dims="ignore") if set(out.dims) <= set(model.dims) else out).data


def _joined(parts: list[Any], dim: Any, length: int) -> dict[Any, Any]:
    """Join the coordinates that all parts have. A shorter result, such as differences, gets the last ones."""
    joined = {key: value for key, value in parts[0].coords.items() if all(key in part.coords for part in parts)}
    for key, value in [item for item in joined.items() if dim in item[1].dims]:
        pieces = [part[key].variable.set_dims({**value.sizes, dim: 1, **part[key].sizes}) for part in parts]
        joined[key] = xr.DataArray(xr.Variable.concat(pieces, dim)).tail({dim: length})
    return joined


def _labelled(model: Any, dims: list[Any], along: list[Any], coordinates: dict[Any, Any], q: Any, result: Any) -> Any:
    """Give `result` the dimensions and coordinates that are left of `model`, or none if its rank does not tell."""
    leading = {"quantile": q} if np.ndim(q) == 1 else {}
    if np.ndim(result) - len(leading) == len(dims) - len(along):
        dims = [dim for dim in dims if dim not in along]
    elif np.ndim(result) - len(leading) != len(dims):
        return result
    sizes = dict(zip([*leading, *dims], np.shape(result), strict=True))
    attrs = {} if xr.get_options()["keep_attrs"] is False else model.attrs
    if not isinstance(model, xr.DataArray):
        return xr.Variable([*sizes], result, attrs)
    # An index array for `gather` may be shorter than the model on any axis.
    kept = {key: value.variable for key, value in coordinates.items() if set(value.dims) <= set(dims)}
    kept = {key: value[tuple(slice(sizes[dim]) for dim in value.dims)] for key, value in kept.items()}
    return xr.DataArray(result, kept | leading, [*sizes], model.name, attrs)
