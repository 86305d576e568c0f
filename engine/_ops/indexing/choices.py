"""Choose among arrays by conditions, and write into an array by a mask or along an axis."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel
from engine._core.meta_array import MetaArray, holds_meta
from engine._core.registry import ops
from engine._ops.indexing import subscripts
from engine._ops.shape import arrays, filling, layouts, ramps

_BOOL, _WEAK = np.dtype(bool), (int, float, complex)


def select(op: str, condlist: Any, choicelist: Any, default: Any) -> Any:
    if not (type(condlist) in (list, tuple) and type(choicelist) in (list, tuple)):
        raise NoKernel(f"{op}: the conditions and the choices must be in lists or tuples")
    if len(condlist) != len(choicelist) or not condlist:
        raise ValueError(f"{op}: it needs a choice for each condition, not {len(choicelist)} for {len(condlist)}")
    given = [*choicelist, default]
    conditions, choices = ([layouts.plain_array(op, x) for x in values] for values in (condlist, given))
    pairs = zip(given, choices, strict=True)
    try:
        dtype = np.result_type(*[x.__class__() if x.__class__ in _WEAK else choice.dtype for x, choice in pairs])
    except TypeError as error:
        raise TypeError(f"{op}: the choices and the default have no common dtype: {error}") from None
    shapes = [arguments.broadcast_shapes(op, *[x.shape for x in each]) for each in (conditions, choices)]
    for index, condition in enumerate(conditions):
        if condition.dtype != _BOOL:
            raise TypeError(f"{op}: condition {index} must be bool, not {condition.dtype}")
    if not all(np.can_cast(choice.dtype, dtype, "same_kind") for choice in choices[:-1]):
        raise NoKernel(f"{op}: no kernel casts these choices to {dtype}")
    shape = arguments.broadcast_shapes(op, *shapes)
    out = layouts.new(op, shape, layouts.dtype_with_kernel(op, dtype), None, conditions, choices)
    if not isinstance(out, MetaArray):
        *choices, rest = [x if x.dtype == dtype else ops.astype(x, arguments.native(dtype)) for x in choices]
        for condition, choice in zip(conditions[::-1], choices[::-1], strict=True):
            rest = ops.where(condition, choice, rest, out=out)
    return out


def _target(op: str, a: Any) -> Any:
    if not isinstance(a, np.ndarray | MetaArray):
        raise NoKernel(f"{op}: it writes into an ndarray, not a {a.__class__.__name__}")
    a = layouts.plain_array(op, a)
    if not arguments.is_writeable(a):
        raise ValueError(f"{op}: the array is read-only")
    return a


def _values(op: str, values: Any, dtype: np.dtype[Any]) -> Any:
    if values.__class__ in (list, tuple):
        raise NoKernel(f"{op}: no kernel takes a sequence, whose elements NumPy converts one by one")
    array = layouts.plain_array(op, values)
    layouts.check_cast(op, array.dtype, dtype)
    return array


def putmask(op: str, a: Any, mask: Any, values: Any) -> None:
    a, mask = _target(op, a), layouts.plain_array(op, mask)
    if mask.size != a.size:
        raise ValueError(f"{op}: the mask has {mask.size} elements, and the array {a.size}")
    source, is_scalar = _values(op, values, a.dtype), not isinstance(values, np.ndarray | MetaArray)
    if not (is_scalar or np.can_cast(source.dtype, a.dtype)):
        raise TypeError(f"{op}: cannot cast the values from {source.dtype} to {a.dtype} under the rule 'safe'")
    if holds_meta((a, mask, source)):
        return
    if not (a.size and a.ndim and source.size) or planning.may_overlap_itself(a):
        raise NoKernel(f"{op}: no kernel puts {source.size} values into this array of shape {a.shape}")
    mask = mask if mask.dtype == _BOOL else ops.not_equal(mask, 0)
    mask = mask if mask.shape == a.shape else arrays.reshaped(mask, a.shape)
    if source.size == 1:
        planning.call(
            subscripts.setitem, a, mask, filling.assigned(values, a.dtype) if is_scalar else source.reshape(())
        )
        return
    if source.shape != a.shape:  # the values go round, by position in the array
        source = arrays.reshaped(source)
        source = (source if source.size >= a.size else ops.tile(source, -(-a.size // source.size)))[: a.size]
    if source.dtype == a.dtype != _BOOL:  # it has no branch to mispredict
        ops.where(mask, source.reshape(a.shape), a, out=a)
    else:
        ops._copyto(source.reshape(a.shape), out=a, casting="unsafe", where=mask)


def put_along_axis(op: str, arr: Any, indices: Any, values: Any, axis: Any) -> None:
    if axis is None or not (
        hasattr(arr.__class__, "ndim") and isinstance(indices, np.ndarray | np.generic | MetaArray)
    ):
        raise NoKernel(f"{op}: no kernel takes axis=None, or operands that are no arrays")
    axis, a, indices = arrays.axis(op, axis, arr.ndim), _target(op, arr), layouts.plain_array(op, indices)
    source = _values(op, values, a.dtype)
    if indices.dtype.kind not in "iu":
        raise IndexError(f"{op}: the indices must be integers, not {indices.dtype}")
    if a.ndim != indices.ndim:
        raise ValueError(f"{op}: the array has {a.ndim} dimensions, but the indices have {indices.ndim}")
    others = (*a.shape[:axis], 1, *a.shape[axis + 1 :])
    shape = arguments.broadcast_shapes(op, others, indices.shape, error=IndexError)
    if source.ndim > len(shape):
        raise NoKernel(f"{op}: no kernel takes values with more dimensions than the array")
    arguments.check_broadcast(op, "values", source.shape, shape)
    if holds_meta((a, indices, source)):
        return
    index = [indices] * a.ndim
    for dim in {*range(a.ndim)} - {axis}:
        index[dim] = planning.empty((a.shape[dim], *[1] * (a.ndim - 1 - dim)), arrays.INDEX)
        ramps.count_from(op, index[dim], 0, 1)
    given = layouts.as_given(values) if values.__class__ in _WEAK or isinstance(values, np.generic) else source
    planning.call(subscripts.setitem, a, tuple(index), given, op)
