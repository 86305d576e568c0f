"""Follow a call of a fused function: for `strict`, for `explain`, and for arrays that have no values here.

Under an observer every array gets a proxy, whatever its size, and so do the scalars that are read out of arrays.
"""

from __future__ import annotations

import linecache
import operator
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from engine._core import trees
from engine._core.meta_array import MetaArray, from_layout
from engine._dispatch import profiling
from engine._fuse import calls
from engine._fuse.graph import LIMITS

MAX_REPLAYED_OPS = 200  # a longer tape would be an unrolled loop
_INTERNAL = ("engine", "numpy", "scipy", "abc")


class FuseError(TypeError):
    """A fused function needs the values of an array where it is strict, or where the array has none."""

    __module__ = "engine"


def _users_line() -> str:
    """Name the innermost line outside the engine, NumPy and SciPy."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in _INTERNAL:
        frame = frame.f_back
    path, number = frame.f_code.co_filename, frame.f_lineno
    line = linecache.getline(path, number).strip()
    return f"{path}, line {number}{line and f' (`{line}`)'}"


class Observer:
    """Raise FuseError where a strict function ends a window, and keep a line for each stage if `lines` is a list."""

    describes = is_lazy = False  # whether some arrays have no values, and whether they can compute them

    def __init__(self, name: str, is_strict: bool = False, lines: list[str] | None = None) -> None:
        self.name, self.is_strict, self.lines = name, is_strict, lines
        self.refusal = ""  # kept, since NumPy and the function itself may catch a TypeError
        self.ops: set[Any] = set()
        self.is_elementwise, self.results = True, 0
        self._labels = self._stages = 0

    def refuse(self, message: str) -> FuseError:
        self.refusal = self.refusal or f"{self.name}: {message}"
        return FuseError(self.refusal)

    def note_obstacle(self, obstacle: str) -> None:
        if self.is_strict:
            raise self.refuse(f"nothing can be fused, as {obstacle}")
        if self.lines is not None and not self.describes:
            self.lines.append(f"nothing is fused, as {obstacle}; it runs as within `accelerate`")

    def note_break(self, reason: str) -> None:
        """Note that the program needs an array's values."""
        self.note_effect()
        if self.is_strict:
            raise self.refuse(f"{_users_line()} ends a window {reason}. {_ADVICE.get(reason, _OTHER_ADVICE)}.")

    def note_effect(self) -> None:
        """Note a step that is neither a stage nor a reduction."""
        self.is_elementwise = False

    def note_layout(self, name: str) -> None:
        """Note that an attribute is read. A tape holds for one rank, but a table's columns may be called on apart."""
        if name in ("ndim", "itemsize"):
            self.is_elementwise = False
        else:
            self.note_effect()

    def class_of(self, foreign: Any, usual: type) -> type:
        return type(foreign) if self.is_lazy and foreign is not None else usual

    def note_reduction(self) -> None:
        self.is_elementwise = False

    def note_op(self, op: Any) -> None:
        self.ops.add(op)

    def note_result(self, result: Any, is_elementwise: bool) -> None:
        self.results = (len(result) if type(result) is tuple else 1) * (is_elementwise and self.is_elementwise)

    def rebinds_in_place(self) -> bool:
        """Return whether `x += y` is `x = x + y` for these arrays."""
        self.is_elementwise = False
        return False

    def takes(self, result: Any) -> bool:
        """Return whether a call's result, which is no ndarray, gets a proxy."""
        return isinstance(result, np.number | np.bool_) or self.is_described(result)

    def is_described(self, value: Any) -> bool:
        return False

    def new_label(self) -> str:
        self._labels += 1
        return f"t{self._labels}"

    def _add_stage(self, text: str) -> None:
        if self.lines is not None:
            self._stages += 1
            self.lines.append(f"stage {self._stages}: {text}")

    def note_stage(
        self, compiled: Any, row_op: Any, shape: tuple[int, ...], names: dict[int, str], outputs: list[str], rows: int,
        is_delayed: bool, reason: str,
    ) -> None:  # fmt: skip
        if self.lines is None:
            return
        self._add_stage(f"{', '.join(outputs) or 'a result'} in one pass over {shape}, on the engine")
        lines = [] if compiled is None else compiled.describe(names, outputs if row_op is None else ["tile"])
        if row_op is not None:
            lines.append(f"{row_op.label}({', '.join(names.values()) if compiled is None else 'tile'})")
        lines += [f"in strips of {rows} rows"] * (rows > 0)
        lines += ["written with a delay, as it reads its target"] * is_delayed
        lines += [
            "the window ends with the call" if reason == "at the end" else f"the window ends {reason}: {_users_line()}"
        ] * bool(reason)
        self.lines += [f"    {line}" for line in lines]

    def call(self, name: str, function: Any, route: Any, op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        """Make a call that is not deferred."""
        self.note_effect()
        if self.lines is None:
            return self.apply(function, route, op, args, kwargs)
        table = profiling.open_table()
        try:
            return self.apply(function, route, op, args, kwargs)
        finally:
            profiling.close_table(table)
            # The outermost call ends last.
            counted, reason = [*table][-1][:2] if table else (name, "" if self.describes else "it needs no kernel")
            self._add_stage(f"{counted}, {f'in NumPy: {reason}' if reason else 'on the engine'}")

    def apply(self, function: Any, route: Any, op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        return function(*args, **kwargs)


_OTHER_ADVICE = "Do that outside the fused function, or leave out strict=True"
_ADVICE = {
    "for a branch": "Write `np.where` for `if`, `&` and `|` for `and` and `or`, and `np.maximum` for `max`",
    "for a Python value": "Keep it an array, and use `np.sqrt` and its kin for those of `math`",
}


def _hollow(value: MetaArray) -> np.ndarray:
    return np.broadcast_to(np.zeros((), value.dtype), value.shape)


class MetaObserver(Observer):
    """Follow a call on meta arrays, whose ops describe their results."""

    describes = True

    def note_break(self, reason: str) -> None:
        self.note_effect()

    def is_described(self, value: Any) -> bool:
        return type(value) is MetaArray

    def created(self, array: np.ndarray) -> Any:
        return from_layout(array.shape, array.dtype) if array.size >= LIMITS.min_size else array

    def run(self, compiled: Any, row_op: Any, inputs: list[Any]) -> Any:
        return compiled(*inputs) if row_op is None else row_op(compiled, inputs, None)

    def apply(self, function: Any, route: Any, op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        metas: list[Any] = []
        outline = trees.flatten((args, kwargs), self.is_described, metas)
        if not metas:
            return function(*args, **kwargs)
        if function is operator.setitem:
            return None
        if function in calls.LIKE:
            like = function(np.zeros((), metas[0].dtype), *args[1:], **{**kwargs, "shape": ()})
            return from_layout(kwargs.get("shape") or metas[0].shape, like.dtype)
        is_read = function is operator.getitem and not any(meta.dtype == bool for meta in metas if meta is not args[0])
        if function in calls.VIEWS or function is getattr or is_read:
            result = trees.call_with(function, outline, *map(_hollow, metas))
            parts = [from_layout(part.shape, part.dtype) for part in (result if type(result) is list else [result])]
            return parts if type(result) is list else parts[0]
        is_same_call = route is not None and route.op is not None and not route.is_adapted
        return (route.op if is_same_call else function)(*args, **kwargs)


class NoFormula(BaseException):
    """End the recording of a tape. No handler on the way takes it for an op's refusal."""


class TapeObserver(MetaObserver):
    """Keep the steps of a call on meta arrays, for replay.pyx."""

    def __init__(self, name: str, arguments: tuple[Any, ...]) -> None:
        super().__init__(name)
        self._values, self._given, self._ops = [*arguments], len(arguments), 0
        self._steps: list[tuple[Any, tuple[int, ...], tuple[int, ...]]] = []

    def _slot_of(self, value: Any) -> int:
        place = next((place for place, each in enumerate(self._values) if each is value), len(self._values))
        self._values[place : place + 1] = [value]
        return place

    def note_effect(self) -> None:
        raise NoFormula

    def note_op(self, op: Any) -> None:
        self._ops += 1
        if self._ops > MAX_REPLAYED_OPS:
            raise NoFormula

    def created(self, array: np.ndarray) -> Any:
        raise NoFormula

    def run(self, compiled: Any, row_op: Any, inputs: list[Any]) -> Any:
        if any(type(value) is np.ndarray and value.ndim for value in inputs) or len(self._steps) > MAX_REPLAYED_OPS:
            raise NoFormula
        results = super().run(compiled, row_op, inputs)
        function = compiled.function if row_op is None else row_op.bound_to(compiled)
        slots = [tuple(map(self._slot_of, x)) for x in (inputs, results if type(results) is tuple else [results])]
        self._steps.append((function, slots[0], slots[1]))
        return results

    def tape_for(self, result: Any) -> Any:
        """Return the constants, the steps and the slots of the results, or None unless the call was a formula."""
        parts = result if type(result) is tuple else (result,)
        if not (parts and all(map(self.is_described, parts))):
            return None
        results = tuple(map(self._slot_of, parts))
        last_uses = {slot: step for step in self._steps for slot in step[1] if slot not in results}
        steps = [(*step, tuple(slot for slot, last in last_uses.items() if last is step)) for step in self._steps]
        constants = [None if self.is_described(value) else value for value in self._values[self._given :]]
        return constants, steps, results if type(result) is tuple else results[0]


class LazyObserver(Observer):
    """Follow a call on lazy arrays of this `kind`. `run_stage(stage, outputs, *inputs)` runs a stage on blocks."""

    describes = is_lazy = True

    def __init__(self, name: str, kind: type, run_stage: Callable[..., Any]) -> None:
        super().__init__(name)
        self.kind, self.run_stage = kind, run_stage

    def is_described(self, value: Any) -> bool:
        return issubclass(type(value), self.kind) and all(type(length) is int for length in value.shape)

    def rebinds_in_place(self) -> bool:
        return True

    def created(self, array: np.ndarray) -> Any:
        return array

    def run(self, compiled: Any, row_op: Any, inputs: list[Any]) -> Any:
        result = inputs[0] if compiled is None else self.run_stage(compiled, len(compiled.structure[-1]), *inputs)
        return result if row_op is None else row_op.op(result, **row_op.options)

    def apply(self, function: Any, route: Any, op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        is_lazy = bool(trees.leaves((args, kwargs), self.is_described))
        if is_lazy and route is not None and route.op is not None and not route.is_adapted:
            return route.op(*args, **kwargs)
        if is_lazy and getattr(function, "__objclass__", None) is np.ndarray:
            return getattr(args[0], function.__name__)(*args[1:], **kwargs)
        return function(*args, **kwargs)
