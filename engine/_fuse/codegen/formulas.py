"""Write the cheap ops in a Builder's operations. Each has the bits and the floating-point flags of its compiled loop.

A formula takes the builder, the type of the op's last input, and the inputs.
"""

from __future__ import annotations

import functools
import math
import struct
from collections.abc import Callable
from typing import Any

from engine._fuse.codegen import complexes
from engine._fuse.codegen.vectors import BOOL, Builder, Type, Vector

Formula = Callable[..., Any]  # it returns a Vector, or a Pair for a complex result
MAX_INTEGER_EXPONENT = 64


def _identity(to: Builder, kind: Type, x: Vector) -> Vector:
    return x


def _add(to: Builder, kind: Type, a: Vector, b: Vector) -> Vector:
    return to.bitwise("or", kind, a, b) if kind is BOOL else to.arithmetic("+", kind, a, b)


def _subtract(to: Builder, kind: Type, a: Vector, b: Vector) -> Vector:
    return to.arithmetic("-", kind, a, b)


def _multiply(to: Builder, kind: Type, a: Vector, b: Vector) -> Vector:
    return to.bitwise("and", kind, a, b) if kind is BOOL else to.arithmetic("*", kind, a, b)


def divide(to: Builder, kind: Type, a: Vector, b: Vector) -> Vector:
    if b.is_power_of_two:
        return _divide_by_power_of_two(to, kind, a, b)
    return to.arithmetic("/", kind, a, b)


def _divide_by_power_of_two(to: Builder, kind: Type, a: Vector, b: Vector) -> Vector:
    return _multiply(to, kind, a, to.arithmetic("/", kind, to.constant(kind, 1), b))


def _reciprocal(to: Builder, kind: Type, x: Vector) -> Vector:
    return divide(to, kind, to.constant(kind, 1), x)


def _scale(factor: float, to: Builder, kind: Type, x: Vector) -> Vector:
    return _multiply(to, kind, x, to.constant(kind, factor))


def _negative(to: Builder, kind: Type, x: Vector) -> Vector:
    if kind.kind == "f":
        return to.flip_sign(kind, x)
    return _subtract(to, kind, to.constant(kind, 0), x)


def _absolute(to: Builder, kind: Type, x: Vector) -> Vector:
    if kind.kind == "i":
        return to.extreme("max", kind, x, _negative(to, kind, x))
    return to.magnitude(kind, x) if kind.kind == "f" else x


def _copysign(to: Builder, kind: Type, x: Vector, sign: Vector) -> Vector:
    return to.bitwise("or", kind, to.magnitude(kind, x), to.bitwise("and", kind, sign, to.sign_bit(kind)))


def _compare(relation: str, to: Builder, kind: Type, a: Vector, b: Vector) -> Vector:
    if relation[0] == ">":
        relation, a, b = relation.replace(">", "<"), b, a
    if kind is not BOOL:
        return to.compare(relation, kind, a, b)
    if relation == "<=":
        a, b = b, a
    result = to.bitwise("andn" if relation[0] == "<" else "xor", kind, a, b)
    return to.invert(kind, result) if relation in ("==", "<=") else result


def _versus(relation: str, number: float, to: Builder, kind: Type, x: Vector) -> Vector:
    return _compare(relation, to, kind, x, to.constant(kind, number))


def _is_nan(to: Builder, kind: Type, x: Vector) -> Vector:
    return _compare("!=", to, kind, x, x)


def _is_negative(to: Builder, kind: Type, x: Vector) -> Vector:
    """Return where the top bit is set."""
    return _versus("<", 0, to, Type("i", kind.size), x)


def _bitwise(operator: str, to: Builder, kind: Type, a: Vector, b: Vector) -> Vector:
    return to.bitwise(operator, kind, a, b)


def _logical(operator: str, to: Builder, kind: Type, a: Vector, b: Vector) -> Vector:
    return to.bitwise(operator, BOOL, to.is_nonzero(kind, a), to.is_nonzero(kind, b))


def _where(to: Builder, kind: Type, mask: Vector, yes: Vector, no: Vector) -> Vector:
    if kind is BOOL:
        return to.bitwise("or", kind, to.bitwise("and", kind, mask, yes), to.bitwise("andn", kind, mask, no))
    return to.select(kind, mask, yes, no)


def _extreme(which: str, to: Builder, kind: Type, a: Vector, b: Vector, skips_nan: bool = False) -> Vector:
    if kind is BOOL:
        return to.bitwise("or" if which == "max" else "and", kind, a, b)
    result = to.extreme(which, kind, a, b)
    return to.select(kind, _is_nan(to, kind, b if skips_nan else a), a, result) if kind.kind == "f" else result


def _clip(to: Builder, kind: Type, x: Vector, low: Vector, high: Vector) -> Vector:
    return _extreme("min", to, kind, high, _extreme("max", to, kind, low, x))


def _sign(to: Builder, kind: Type, x: Vector) -> Vector:
    result = to.select(kind, _versus("==", 0, to, kind, x), to.constant(kind, 0), x)
    result = to.select(kind, _versus("<", 0, to, kind, x), to.constant(kind, -1), result)
    return to.select(kind, _versus(">", 0, to, kind, x), to.constant(kind, 1), result)


def _nan_to_num(to: Builder, kind: Type, x: Vector, for_nan: Vector, highest: Vector, lowest: Vector) -> Vector:
    result = to.select(kind, _versus("==", -math.inf, to, kind, x), lowest, x)
    result = to.select(kind, _versus("==", math.inf, to, kind, x), highest, result)
    return to.select(kind, _is_nan(to, kind, x), for_nan, result)


def _round(mode: str, to: Builder, kind: Type, x: Vector) -> Vector:
    return to.round(mode, kind, x) if kind.kind == "f" else x


def _right_shift(to: Builder, kind: Type, x: Vector, count: Vector) -> Vector:
    """Shift the complement of a negative number, so that ones move in."""
    if kind.kind == "u":
        return to.shift(">>", kind, x, count)
    flip = to.select(kind, _is_negative(to, kind, x), to.constant(kind, -1), to.constant(kind, 0))
    return to.bitwise("xor", kind, to.shift(">>", kind, to.bitwise("xor", kind, x, flip), count), flip)


def _power_half(to: Builder, kind: Type, x: Vector, _: Vector) -> Vector:
    """Unlike sqrt, pow takes -0 to +0 and -inf to +inf."""
    finite = _add(to, kind, x, to.constant(kind, 0))
    return to.sqrt(kind, to.select(kind, _versus("==", -math.inf, to, kind, x), to.constant(kind, math.inf), finite))


def _whole_power(exponent: int, to: Builder, kind: Type, x: Vector, _: Vector) -> Vector:
    result = x
    for bit in bin(exponent)[3:]:
        result = _multiply(to, kind, result, result)
        if bit == "1":
            result = _multiply(to, kind, result, x)
    return result


def _cast(target: Type, to: Builder, source: Type, x: Vector) -> Vector:
    if target is BOOL:
        return to.is_nonzero(source, x)
    if source is BOOL:
        return to.select(target, x, to.constant(target, 1), to.constant(target, 0))
    return to.convert(source, target, x)


_bind = functools.partial
# By the op's name, the kinds of type that its formula takes, and the formula.
_FORMULAS: dict[str, tuple[str, Formula]] = {
    "add": ("biuf", _add),
    "subtract": ("iuf", _subtract),
    "multiply": ("biuf", _multiply),
    "divide": ("f", divide),
    "square": ("iuf", lambda to, kind, x: _multiply(to, kind, x, x)),
    "reciprocal": ("f", _reciprocal),
    "aten.reciprocal": ("f", _reciprocal),
    "sqrt": ("f", lambda to, kind, x: to.sqrt(kind, x)),
    "_add": ("biuf", lambda to, kind, a, b, alpha: _add(to, kind, a, _multiply(to, kind, alpha, b))),
    "_subtract": ("iuf", lambda to, kind, a, b, alpha: _subtract(to, kind, a, _multiply(to, kind, alpha, b))),
    "addcmul": ("iuf", lambda to, kind, a, b, c: _add(to, kind, a, _multiply(to, kind, b, c))),
    "addcdiv": ("f", lambda to, kind, a, b, c: _add(to, kind, a, divide(to, kind, b, c))),
    **dict.fromkeys(["deg2rad", "radians"], ("f", _bind(_scale, math.pi / 180))),
    **dict.fromkeys(["rad2deg", "degrees"], ("f", _bind(_scale, 180 / math.pi))),
    **dict.fromkeys(["positive", "conjugate", "_copyto", "_astype"], ("biuf", _identity)),
    "negative": ("iuf", _negative),
    "absolute": ("biuf", _absolute),
    "fabs": ("f", _absolute),
    "sign": ("iuf", _sign),
    "copysign": ("f", _copysign),
    "signbit": ("f", _is_negative),
    "equal": ("biuf", _bind(_compare, "==")),
    "not_equal": ("biuf", _bind(_compare, "!=")),
    "less": ("biuf", _bind(_compare, "<")),
    "less_equal": ("biuf", _bind(_compare, "<=")),
    "greater": ("biuf", _bind(_compare, ">")),
    "greater_equal": ("biuf", _bind(_compare, ">=")),
    "isnan": ("biuf", _is_nan),
    "isinf": ("f", lambda to, kind, x: _versus("==", math.inf, to, kind, to.magnitude(kind, x))),
    "isfinite": ("f", lambda to, kind, x: _versus("<", math.inf, to, kind, to.magnitude(kind, x))),
    "isposinf": ("f", _bind(_versus, "==", math.inf)),
    "isneginf": ("f", _bind(_versus, "==", -math.inf)),
    **{f"logical_{name}": ("biuf", _bind(_logical, name)) for name in ("and", "or", "xor")},
    "logical_not": ("biuf", lambda to, kind, x: to.invert(BOOL, to.is_nonzero(kind, x))),
    **{f"bitwise_{name}": ("biu", _bind(_bitwise, name)) for name in ("and", "or", "xor")},
    "invert": ("biu", lambda to, kind, x: to.invert(kind, x)),
    "left_shift": ("iu", lambda to, kind, x, count: to.shift("<<", kind, x, count)),
    "right_shift": ("iu", _right_shift),
    "maximum": ("biuf", _bind(_extreme, "max")),
    "minimum": ("biuf", _bind(_extreme, "min")),
    "fmax": ("biuf", _bind(_extreme, "max", skips_nan=True)),
    "fmin": ("biuf", _bind(_extreme, "min", skips_nan=True)),
    "clip": ("biuf", _clip),
    "aten.relu": ("iuf", lambda to, kind, x: to.extreme("max", kind, to.constant(kind, 0), x)),
    "where": ("biuf", _where),
    "_nan_to_num": ("f", _nan_to_num),
    **{mode: ("biuf", _bind(_round, mode)) for mode in ("rint", "floor", "ceil", "trunc")},
}
_FLOAT_POWERS: dict[float, Formula] = {
    2: _bind(_whole_power, 2),
    0.5: _power_half,
    -1: lambda to, kind, x, _: _reciprocal(to, kind, x),
}


def fold(name: str, to: Builder, kind: Type, x: Vector) -> None:
    """End a loop by folding the rows of `x` with "add", "maximum" or "minimum"."""
    if name == "add" or kind.kind == "f":
        identity = {"add": -0.0, "maximum": -math.inf, "minimum": math.inf}[name]
    else:
        lowest = -(1 << 8 * kind.size - 1) if kind.kind == "i" else 0
        identity = lowest if name == "maximum" else lowest - 1  # which wraps
    to.fold(kind, identity, lambda total: _FORMULAS[name][1](to, kind, total, x))


def _for_constant(name: str, kind: Type, constant: bytes) -> Formula | None:
    """Return the formula that serves an op only for this value of its last input, if there is one."""
    if kind.kind != "f":
        exponent = int.from_bytes(constant, "little")
        return _bind(_whole_power, exponent) if name == "power" and 0 < exponent <= MAX_INTEGER_EXPONENT else None
    (number,) = struct.unpack("<f" if kind.size == 4 else "<d", constant)
    if name == "divide" and abs(math.frexp(number)[0]) == 0.5 and 2**-100 < abs(number) < 2**100:
        return _divide_by_power_of_two
    return _FLOAT_POWERS.get(number) if name == "power" else None


def _complex_cast(target: type[Builder], result: Type, source: Type) -> Formula | None:
    if result.kind != "c":
        return None
    if result.part == source.part:
        return _bind(complexes.cast, None, result)
    convert = formula_for(target, "cast", (result.part, source.part), b"")
    return convert and _bind(complexes.cast, convert, result)


@functools.lru_cache(maxsize=4096)
def formula_for(target: type[Builder], name: str, types: tuple[Type, ...], constant: bytes) -> Formula | None:
    """Return the formula of an op or of a "cast", or None if the target has none.

    `types` are those of the result and of the inputs. `constant` is the last input's element, if that is embedded.
    """
    kind = types[-1]
    if name == "cast" and "c" in (kind.kind, types[0].kind):
        return _complex_cast(target, types[0], kind)
    if name == "cast":
        return _bind(_cast, types[0]) if BOOL in types or target.converts(kind, types[0]) else None
    if len(set(types[1 + (name == "where") :])) > 1 or (name.endswith("_shift") and kind.size < 4):
        return None
    if kind.kind == "c":
        return complexes.FORMULAS.get(name) or (complexes.PRODUCTS.get(name) if target.has_silent_arithmetic else None)
    kinds, formula = _FORMULAS.get(name, ("", None))
    return (constant and _for_constant(name, kind, constant)) or (formula if kind.kind in kinds else None)
