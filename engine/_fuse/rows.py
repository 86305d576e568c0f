"""Define the deferred ops that are not elementwise. Each row of a result needs only that row of the operand.

So they can run strip by strip beside the stages that use them, while the rows are in the cache.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from engine._core import arguments
from engine._core.meta_array import MetaArray, from_layout
from engine._core.registry import ops
from engine._core.substitution import HandOver
from engine._fuse.stages import MAX_KERNELS, Compiled
from engine._ops import differences
from engine._ops.reductions.mapped import mapped_reduction

# These rules judge a result, and need no more of the operand than its dtype and size.
_RULES_OF_RESULTS = (differences.mean, differences.root_of_squares)


class Along:
    """Hold a reduction or a scan, with its options. `is_fused` says that it takes its elements from a stage."""

    def __init__(self, op: Any, options: dict[str, Any], dtype: Any, ndim: int, twin: Any) -> None:
        self.op, self.options, self.label = op, options, op._spec.short_name
        self.is_scan = "reduction" not in op._spec.tags
        self.is_fused = not self.is_scan and options.keys() == {"axis", "keepdims"}
        self.axes = arguments.axes(self.label, options["axis"], ndim)
        self.dtype = op(from_layout((2,) * min(ndim, 20) + (1,) * (ndim - 20), dtype), **options).dtype
        is_judged = twin is not None and "as_numpy" in op._spec.functions and self.dtype.char in "efF"
        self.twin: Any = twin if is_judged else None
        self.source = dtype
        self.can_fail = vars(op).get("__self__", op)._spec.can_fail

    def shape_for(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        if self.is_scan or self.options["keepdims"]:
            return tuple([length if self.is_scan or axis not in self.axes else 1 for axis, length in enumerate(shape)])
        return tuple([length for axis, length in enumerate(shape) if axis not in self.axes])

    def bound_to(self, compiled: Compiled | None) -> Callable[..., Any]:
        """Return the function that reduces a stage's output, given the stage's inputs, or else its one argument."""
        if compiled is not None and self not in compiled.reductions:
            compiled.reductions[self] = mapped_reduction(compiled.function, self.op, *self.options.values())
        function = functools.partial(self.op, **self.options) if compiled is None else compiled.reductions[self]
        return function if self.twin is None else functools.partial(self._judged, function, compiled)

    def _judged(self, function: Any, compiled: Compiled | None, *inputs: Any) -> Any:
        """Return the result of `function`, or NumPy's where the op's rule finds that they differ."""
        result = function(*inputs)
        if type(result) is not MetaArray:
            shape = np.broadcast_shapes(*map(np.shape, inputs))
            try:
                self.op._spec.function("as_numpy")(lambda _: result, np.broadcast_to(self.source.type(), shape))
            except HandOver:
                return self.twin(inputs[0] if compiled is None else compiled(*inputs), **self.options)
        return result

    def __call__(self, compiled: Compiled | None, inputs: list[Any], out: Any) -> Any:
        """Return the op's result on a stage's output, or on the one input. Write it to `out` too, if given."""
        if self.is_scan:
            return self.op(*inputs, **self.options, out=out)
        result = self.bound_to(compiled)(*inputs)
        if out is not None:
            out[...] = result
        return result


@functools.lru_cache(MAX_KERNELS, typed=True)
def along_for(op: Any, twin: Any, dtype: Any, ndim: int, /, *args: Any, **kwargs: Any) -> Along | None:
    """Return the Along for a call with these further arguments, or None if the call must be made at once.

    `twin` is NumPy's function if the program has called that.
    """
    rule = op._spec.function("as_numpy") if twin is not None and "as_numpy" in op._spec.functions else None
    if rule == differences.integer_product and dtype.kind not in "fc":
        rule = None
    try:
        bound = op._bind(None, *args, **kwargs)
        defaults = {each.name: each.default for each in op._overload.parameters}
        options = {name: value for name, value in [*bound.items()][1:] if value is not defaults[name]}
        if (
            options.keys() - {"axis", "keepdims", "ddof"}
            or rule not in (None, *_RULES_OF_RESULTS)
            or "axis" not in bound
        ):
            return None
        plan, axis = op._spec.function("reducer")(dtype), bound["axis"]
        if "reduction" in op._spec.tags:
            options = {"axis": axis, "keepdims": bool(arguments.given(bound.get("keepdims")))} | options
        elif "out" in bound:
            options = {"axis": operator.index(axis)}
        else:
            return None
        return None if plan is None else Along(op, options, dtype, ndim, twin)
    except (TypeError, ValueError, AttributeError):  # the last for an op with several results
        return None


class Gather:
    """Read the rows of a table at indices that have been checked."""

    label, is_fused = "gather", False

    def __call__(self, compiled: None, inputs: list[Any], out: Any) -> Any:
        return ops.take(inputs[1], inputs[0], axis=0, out=out)


GATHER = Gather()
