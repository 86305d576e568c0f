"""The kinds of constant that a family can list. Each knows its C++ definition and its Cython declaration."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

import mpmath as mp

from tools.fit.minimax import Function, fit, rounded

DIGITS = (24, 53)  # float32, float64


class Item(NamedTuple):
    comment: str
    definition: str
    declaration: str


def literal(value: Any, digits: int) -> str:
    mantissa, exponent = float(rounded(value, digits)).hex().split("p")
    return f"{mantissa.rstrip('0').rstrip('.')}p{exponent}{'f' if digits == 24 else ''}"


def braces(literals: Sequence[str]) -> str:
    return textwrap.fill(f"{{{', '.join(literals)}}},", 118, initial_indent="    ", subsequent_indent="     ")


def constant(name: str, comment: str, value: Any, for_float64: Any = None) -> Item:
    values = (value, value if for_float64 is None else for_float64)
    literals = ", ".join(map(literal, values, DIGITS))
    return Item(comment, f"constexpr vec::Constant {name}{{{literals}}};", f"const double {name}")


def parts(name: str, comment: str, value: Any, *digits: tuple[int, int]) -> list[Item]:
    """NAME_1 + NAME_2 + ... = value. Each part has the given digits in float32 and float64, and the last has all.

    A shortened part is rounded towards zero, so the next has the same sign.
    """
    items, rests = [], [mp.mpf(value)] * 2
    for index, widths in enumerate([*digits, DIGITS], 1):
        pieces = [
            mp.fadd(rest, 0, prec=width, rounding="n" if widths == DIGITS else "d")
            for rest, width in zip(rests, widths, strict=True)
        ]
        rests = [rest - piece for rest, piece in zip(rests, pieces, strict=True)]
        items.append(constant(f"{name}_{index}", comment if index == 1 else "", *pieces))
    return items


def table(name: str, comment: str, for_float32: Sequence[Any], for_float64: Sequence[Any]) -> Item:
    columns = (for_float32, for_float64)
    rows = [braces([literal(x, digits) for x in column]) for column, digits in zip(columns, DIGITS, strict=True)]
    definition = "\n".join([f"constexpr vec::Table<{len(for_float32)}, {len(for_float64)}> {name}{{", *rows, "};"])
    return Item(comment, definition, f"const Table {name}")


def long_series(name: str, comment: str, coefficients: list[Any]) -> Item:
    halves = [half for value in coefficients for half in (value, value - rounded(value, 53))]
    return table(name, f"Taylor's series of {comment}, each coefficient in two parts", [0], halves)


def polynomial(
    name: str, comment: str, target: Function, weight: Function, interval: tuple[Any, Any], terms: tuple[int, int]
) -> Item:
    """`terms` counts the coefficients in float32 and float64; 0 where a type does not use the polynomial."""
    columns, errors = [], []
    for count, digits, dtype in zip(terms, DIGITS, ("float32", "float64"), strict=True):
        coefficients, error = fit(target, weight, *interval, count, digits) if count else ([0], None)
        columns.append(coefficients)
        errors += [f"2^{float(mp.log(error, 2)):.1f} in {dtype}"] if count else []
    bounds = ", ".join(mp.nstr(mp.mpf(end), 5) for end in interval)
    return table(name, f"{comment}, on [{bounds}]. Error: {', '.join(errors)}.", *columns)


def words(name: str, comment: str, values: Sequence[int]) -> Item:
    body = braces([f"0x{value:016x}" for value in values]).strip().rstrip(",")
    return Item(comment, f"constexpr uint64_t {name}[] =\n    {body};", f"const uint64_t {name}[{len(values)}]")
