"""Piecewise polynomials, on the grids that engine/_kernels/vec/piecewise.h indexes.

A piece takes the function's own value at its centre and interpolates (f(x) - f(centre)) / (x - centre) at
Chebyshev nodes. That is within a bit of minimax, and the error stays relative where the centre is a zero.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import mpmath as mp

from tools.fit.items import DIGITS, Item, braces, literal
from tools.fit.minimax import Function, rounded

_C_TYPES = ("float", "double")
_UNUSED = "vec::Grid<float, 1, 4>"


class Shape(NamedTuple):
    """Each binade is cut into 2^splits pieces, of `terms` coefficients each: a multiple of 4."""

    splits: int
    terms: int


class Piece(NamedTuple):
    start: Any
    centre: Any
    stop: Any


def _step(x: Any, splits: int) -> Any:
    return mp.ldexp(1, mp.frexp(x)[1] - 1 - splits)


def _grid(low: Any, high: Any, offset: Any, splits: int) -> Iterator[Piece]:
    """x + offset, rounded to `splits` binary places, is the centre. The ends of the range must be centres."""
    start, centre = low, low
    while centre < high:
        step = _step(centre + offset, splits)
        if (centre + offset) % step or centre + step > high:
            raise ValueError(f"[{low}, {high}] does not end on the centres of its grid")
        yield Piece(start, centre, centre + step / 2)
        start, centre = centre + step / 2, centre + step
    yield Piece(start, high, high)


def _rooted_grid(low: Any, high: Any, splits: int) -> Iterator[tuple[Any, Any]]:
    """Below 2^splits x is rounded down to `splits` binary places, and from there on to the nearest integer."""
    start = low
    while start < high:
        stop = start + _step(start, splits) if start < 2**splits else mp.floor(start + 0.5) + 0.5
        yield start, min(stop, high)
        start = stop


@functools.cache
def _interpolator(count: int) -> tuple[list[Any], Any]:
    """Nodes in [-1, 1], of which none is 0, and the matrix from values there to monomial coefficients."""
    nodes = [mp.cos(mp.pi * (k + 0.5) / count) + mp.ldexp(1, -12) for k in range(count)]
    return nodes, (mp.matrix([[node**order for order in range(count)] for node in nodes]) ** -1).tolist()


def _fit(function: Function, piece: Piece, terms: int) -> tuple[list[Any], Any]:
    """Coefficients in x - centre, and the relative error at the ends, where it is largest."""
    nodes, matrix = _interpolator(terms - 1)
    middle, reach, value = (piece.start + piece.stop) / 2, (piece.stop - piece.start) / 2, function(piece.centre)
    slopes = [(function(x) - value) / (x - piece.centre) for x in (middle + reach * node for node in nodes)]
    shifted: list[Any] = []
    for row in reversed(matrix):  # Horner's rule on polynomials, for the node (t + centre - middle) / reach
        pairs = zip([*shifted, 0], [0, *shifted], strict=True)
        shifted = [(same * (piece.centre - middle) + lower) / reach for same, lower in pairs]
        shifted[0] += mp.fdot(row, slopes)
    coefficients = [value, *shifted]
    ends = [x for x in (piece.start, piece.stop) if x != piece.centre]
    return coefficients, max(abs(mp.polyval(coefficients[::-1], x - piece.centre) / function(x) - 1) for x in ends)


def _rows(function: Function, grid: Sequence[Piece], terms: int, digits: int) -> tuple[list[str], Any]:
    fits = [_fit(function, piece, terms) for piece in grid]
    # A coefficient too small for a normal float32 is far too small to matter.
    rows = [[literal(c if abs(c) > 2e-38 or digits > 24 else 0, digits) for c in row] for row, _ in fits]
    return [braces(row) for row in rows], max(error for _, error in fits)


def _item(name: str, comment: str, span: tuple[Any, Any], grids: Sequence[tuple[str, list[str], Any] | None]) -> Item:
    types = ", ".join(grid[0] if grid else _UNUSED for grid in grids)
    lines = [line for grid in grids for line in (grid[1] if grid else ["  {},"])]
    errors = ", ".join(
        f"2^{float(mp.log(grid[2], 2)):.1f} in {dtype}"
        for grid, dtype in zip(grids, ("float32", "float64"), strict=True)
        if grid
    )
    bounds = ", ".join(mp.nstr(mp.mpf(end), 5) for end in span)
    return Item(
        f"{comment}, on [{bounds}]. Error before rounding: {errors}.",
        "\n".join([f"constexpr vec::Pieces<{types}> {name}{{", *lines, "};"]),
        f"const Pieces {name}",
    )


def pieces(
    name: str, comment: str, function: Function, span: tuple[Any, Any], shapes: Sequence[Shape | None], offset: Any = 0
) -> Item:
    """`shapes` are those of float32 and float64; None where a type does not use the table."""
    function, (low, high) = functools.cache(function), map(mp.mpf, span)

    def fitted(shape: Shape, digits: int, c_type: str) -> tuple[str, list[str], Any]:
        rows, error = _rows(function, list(_grid(low, high, offset, shape.splits)), shape.terms, digits)
        head = ", ".join(literal(x, digits) for x in (low, offset))
        lines = [f"  {{{head}, {shape.splits}, {{", *rows, "  }},"]
        return f"vec::Grid<{c_type}, {len(rows)}, {shape.terms}>", lines, error

    kinds = zip(shapes, DIGITS, _C_TYPES, strict=True)
    return _item(name, comment, span, [shape and fitted(shape, digits, c) for shape, digits, c in kinds])


def rooted_pieces(
    name: str, comment: str, function: Function, span: tuple[Any, Any], shapes: Sequence[Shape], zeros: Sequence[Any]
) -> Item:
    """The grid starts at a power of two. If the span starts at 0, that is 1, and the first piece reaches back."""
    function, low, high = functools.cache(function), mp.mpf(span[0] or 1), mp.mpf(span[1])

    def centred(start: Any, stop: Any, digits: int) -> Piece:
        if start == low and not span[0]:
            return Piece(mp.mpf(0), mp.mpf(0), stop)
        middle = (start + stop) / 2
        zero = min(zeros, key=lambda x: abs(x - middle))
        return Piece(start, rounded(zero, digits) if abs(zero - middle) < stop - start else middle, stop)

    def fitted(shape: Shape, digits: int, c_type: str) -> tuple[str, list[str], Any]:
        grid = [centred(*ends, digits) for ends in _rooted_grid(low, high, shape.splits)]
        rows, error = _rows(function, grid, shape.terms, digits)
        centres = braces([literal(piece.centre, digits) for piece in grid])
        lines = [f"  {{{literal(low, digits)}, {shape.splits},", centres, "  {", *rows, "  }},"]
        return f"vec::RootedGrid<{c_type}, {len(rows)}, {shape.terms}>", lines, error

    return _item(name, comment, span, [fitted(*kind) for kind in zip(shapes, DIGITS, _C_TYPES, strict=True)])
