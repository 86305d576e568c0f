"""Choose an op's loop for its operands' dtypes, by NumPy's rules (NEP 50). The call path caches the answers.

An operand is a dtype or, for a Python scalar, one of the types int, float and complex. Those are weak: they
take the dtype of the arrays beside them unless they are of a higher category.
"""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from engine._core.compat import EXACT_SCALAR_RULES
from engine._core.schema import LoopSpec, OpSpec

Operand = Any
Fixed = Sequence["np.dtype[Any] | None"]

BOOL, INTEGER, FLOAT, COMPLEX, OTHER = range(5)  # the categories, from the lowest

# The dtypes of ml_dtypes, with their categories. Their loops are considered only where they are asked for.
EXTENSION_DTYPES = {"bfloat16": FLOAT, "float8_e5m2": FLOAT, "float8_e4m3fn": FLOAT, "complex32": COMPLEX}
_CATEGORIES = {"b": BOOL, "i": INTEGER, "u": INTEGER, "f": FLOAT, "c": COMPLEX}
_WEAK_CATEGORIES = {int: INTEGER, float: FLOAT, complex: COMPLEX}
_BOOL_DTYPE = np.dtype(bool)


@functools.cache
def dtype_named(name: str) -> np.dtype[Any]:
    return np.dtype(getattr(importlib.import_module("ml_dtypes"), name) if name in EXTENSION_DTYPES else name)


@functools.lru_cache(256)
def _name(dtype: np.dtype[Any]) -> str:
    """Return `dtype.name` from a cache, because NumPy takes microseconds to compute it."""
    return dtype.name


def category(operand: Operand) -> int:
    if isinstance(operand, type):
        return _WEAK_CATEGORIES[operand]
    return _CATEGORIES[operand.kind] if operand.kind in _CATEGORIES else EXTENSION_DTYPES.get(operand.name, OTHER)


def _strengthen(operands: Sequence[Operand]) -> list[Operand]:
    """Give a default dtype to each Python scalar whose category (integer, float, complex) is above every array's."""
    highest = max((category(x) for x in operands if not isinstance(x, type)), default=-1)

    def strong(scalar: type) -> np.dtype[Any]:
        return np.dtype(np.complex64 if highest == FLOAT else scalar)

    return [strong(x) if isinstance(x, type) and category(x) > highest else x for x in operands]


def _fits(operand: Operand, dtype: np.dtype[Any]) -> bool:
    return category(operand) <= category(dtype) if isinstance(operand, type) else np.can_cast(operand, dtype)


def _common_dtype(operands: Sequence[Operand]) -> np.dtype[Any]:
    dtypes = [x for x in _strengthen(operands) if not isinstance(x, type)]
    try:
        return np.result_type(*dtypes)
    except TypeError:  # NumPy has no rule for bfloat16 with float16, although both fit float32
        return np.result_type(*(np.float32 if x.name == "bfloat16" else x for x in dtypes))


def _common(operands: Sequence[Operand]) -> list[Operand]:
    return [_common_dtype(operands)] * len(operands)


def _floating(operands: Sequence[Operand]) -> list[Operand]:
    common = _common_dtype(operands)
    return [common if category(common) >= FLOAT else np.dtype(float)] * len(operands)


def _comparison(operands: Sequence[Operand]) -> list[Operand]:
    common = _common_dtype(operands)
    if common.kind == "f" and all(category(x) == INTEGER for x in operands):  # uint64 beside a signed integer
        return [np.dtype(f"{x.kind}8") for x in operands]
    return [common] * len(operands)


def _logical(operands: Sequence[Operand]) -> list[Operand]:
    """Return the operands of a logical op: unchanged if they share an integer or wide float dtype, or else as bool."""
    alike = all(isinstance(x, np.dtype) and (x.kind in "iu" or x.char in "fd") and x == operands[0] for x in operands)
    return list(operands) if alike else [_BOOL_DTYPE] * len(operands)


# Each rule gives the dtypes that the loop must have. Under "safe" it is the first loop that all inputs fit.
_RULES: dict[str, Callable[[Sequence[Operand]], list[Operand]]] = {
    "common": _common,
    "floating": _floating,
    "comparison": _comparison,
    "logical": _logical,
    "cast": _common,
    "select": lambda operands: [_BOOL_DTYPE, *_common(operands[1:])],
    "bounds": lambda operands: _common([np.dtype(operands[0]), *operands[1:]]),
}


def _choose(spec: OpSpec, loops: list[LoopSpec], operands: Sequence[Operand], fixed: Fixed) -> LoopSpec | None:
    operands = operands[: spec.nin - spec.parameters]
    if spec.promotion != "safe":
        wanted = tuple(_name(dtype) for dtype in _RULES[spec.promotion](operands))
        exact = next((loop for loop in loops if loop.dtypes[: len(wanted)] == wanted), None)
        if exact or all(dtype is None for dtype in fixed):
            return exact
    strong = _strengthen(operands)
    for loop in loops:
        if all(_fits(x, dtype_named(name)) for x, name in zip(strong, loop.dtypes, strict=False)):
            return loop
    if all(dtype is None for dtype in fixed):
        return None
    # A requested dtype is used even if the inputs do not fit it, for `casting` to judge. NumPy's ufuncs go that
    # far only for a loop whose other operands have the same dtype.
    requested = {dtype.name for dtype in fixed if dtype is not None}
    strict = spec.promotion == "safe" and spec.fallback
    return next((loop for loop in loops if not strict or requested.issuperset(loop.dtypes)), None)


def _casting_fault(spec: OpSpec, loop: LoopSpec, operands: Sequence[Operand], casting: Any) -> str | None:
    for index, (operand, name) in enumerate(zip(operands, loop.dtypes, strict=False)):
        dtype = dtype_named(name)
        if spec.promotion in ("logical", "select") and dtype == _BOOL_DTYPE and casting not in ("no", "equiv"):
            continue  # every number has a truth value
        if not isinstance(operand, type):
            allowed = np.can_cast(operand, dtype, casting)
        elif casting in EXACT_SCALAR_RULES:
            allowed = np.dtype(operand) == dtype or (spec.promotion == "comparison" and category(dtype) == INTEGER)
        else:
            allowed = casting == "unsafe" or _fits(operand, dtype)
        if not allowed:
            return f"cannot cast input {index} from {_describe(operand)} to {dtype} under the rule {casting!r}"
    return None


def _describe(operand: Operand) -> str:
    return f"Python {operand.__name__}" if isinstance(operand, type) else str(operand)


def resolve(spec: OpSpec, operands: Sequence[Operand], fixed: Fixed, casting: str) -> LoopSpec | None:
    """Return the loop for these operands, or None if the op's fallback has to take them.

    `fixed` holds the dtypes that `dtype=` or `signature=` demand, inputs first, and None elsewhere.
    """
    given = {_name(x) for x in (*operands, *fixed) if isinstance(x, np.dtype)}
    demanded = [(index, dtype.name) for index, dtype in enumerate(fixed) if dtype is not None]
    loops = [
        loop
        for loop in spec.loop_specs()
        if (EXTENSION_DTYPES.keys().isdisjoint(loop.dtypes) or EXTENSION_DTYPES.keys() & given & {*loop.dtypes})
        and (not demanded or all(loop.dtypes[index] == name for index, name in demanded))
    ]
    # These two have no casts to or from other dtypes here, so they need a loop of their own.
    castless = given & EXTENSION_DTYPES.keys() - {"bfloat16"}
    loops = [loop for loop in loops if castless <= {*loop.dtypes} and (not castless or given <= {*loop.dtypes})]
    loop = _choose(spec, loops, operands, fixed)
    fault = _casting_fault(spec, loop, operands, casting) if loop else None
    if loop and not fault:
        return loop
    refuse_or_delegate(spec, operands, fixed, casting, fault)
    return None


def refuse_or_delegate(
    spec: OpSpec, operands: Sequence[Operand], fixed: Fixed, casting: Any, fault: str | None = None
) -> None:
    """Raise the TypeError for operands that no loop takes, unless the op's fallback does take them."""
    wanted = [str(dtype) for dtype in fixed if dtype is not None]
    problem = fault or (
        f"no kernel takes ({', '.join(map(_describe, operands))})" + (f" to {', '.join(wanted)}" if wanted else "")
    )
    fallback = spec.fallback_function()
    # NumPy's resolve_dtypes crashes on a Python scalar type under "equiv", so that call is left to judge itself.
    if isinstance(fallback, np.ufunc) and not (casting == "equiv" and any(isinstance(x, type) for x in operands)):
        try:
            fallback.resolve_dtypes((*operands, *[None] * spec.nout), signature=tuple(fixed), casting=casting)
        except TypeError as error:
            if type(error) is not TypeError:
                raise  # NumPy's own subclasses name the op and the dtypes
            raise TypeError(f"{spec.short_name}: {problem}: {error}") from None
    elif fallback is None or fault:
        raise TypeError(f"{spec.short_name}: {problem}")


def refuse_output(spec: OpSpec, index: int, dtypes: Sequence[np.dtype[Any]], out: np.dtype[Any], casting: Any) -> None:
    """Raise the error for an output that its result, `dtypes[nin + index]`, may not be cast to."""
    fallback = spec.fallback_function()
    if isinstance(fallback, np.ufunc) and not any(dtype.name in EXTENSION_DTYPES for dtype in dtypes):
        operands = list(dtypes)
        operands[spec.nin + index] = out
        fallback.resolve_dtypes(tuple(operands), signature=tuple(dtypes), casting=casting)  # raises NumPy's type
    raise TypeError(
        f"{spec.short_name}: cannot cast the result from {dtypes[spec.nin + index]} to the output's {out} "
        f"under the rule {casting!r}"
    )


def replace_large_integers(spec: OpSpec, inputs: Sequence[Any], dtype: np.dtype[Any]) -> list[Any] | None:
    """Return equivalent inputs that have no Python int outside the range of `dtype`, or None if there are none."""
    if spec.promotion == "select" and dtype == _BOOL_DTYPE and type(inputs[0]) is int:
        return [bool(inputs[0]), *inputs[1:]]
    if spec.promotion == "bounds" and type(inputs[0]) is int:
        return [np.asarray(inputs[0]), *inputs[1:]]
    if dtype.kind not in "iu":
        return None
    limits, replaced = np.iinfo(dtype), list(inputs)
    if spec.promotion == "bounds":
        low, high = inputs[1:]
        replaced[1] = max(low, limits.min) if type(low) is int else low
        replaced[2] = min(high, limits.max) if type(high) is int else high
    elif spec.promotion == "comparison":
        first, second = inputs
        if type(first) is int and type(second) is int:
            return [(first > second) - (first < second), 0]
        index = 0 if type(first) is int else 1
        other = inputs[1 - index]
        if category(other.dtype if hasattr(other, "dtype") else np.asarray(other).dtype) == INTEGER:
            replaced[index] = np.float64(np.inf if inputs[index] > 0 else -np.inf)
    return None if all(new is old for new, old in zip(replaced, inputs, strict=True)) else replaced
