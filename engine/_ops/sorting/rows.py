"""Launch the kernels that work on rows and on their keys. `_kernels/sorting/_rows.pxd` is the other half."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import dtypes, planning
from engine._core.registry import ops
from engine._dispatch import launch
from engine._generated.sorting_parameters import ASCENDING, BLOCK, SLACK, Options, Span
from engine._ops.shape import arrays
from engine._ops.shape.arrays import FLOAT32, INDEX

# asv_bench/benchmarks/order.py times these, in elements.
GRAIN = 4096  # the least that a thread sorts or selects from
TILE = 4096  # rows that are not contiguous move this many at a time,
LINE_TILE = 2**17  # or up to this many, if it takes more to use whole cache lines
PATIENCE = 8  # chance alone all but never makes so many bad splits on the way to one piece
OPTIONS = Options._make(
    [launch.kernel("order", "arrange"), PATIENCE, *[0] * (len(Options._fields) - 3), Span(0, 0, 0, 0, 0, 0)]
)


def widened(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """Return the native dtype of 4 or 8 bytes that holds a real one."""
    return np.dtype(dtype.type) if dtype.itemsize > 2 else FLOAT32 if arrays.is_float(dtype) else np.dtype(np.int32)


def as_rows(array: np.ndarray, axis: int) -> np.ndarray:
    """Return a view with the axis last, and no axis of length 1 before it unless there is no other."""
    shape = array.shape
    if axis + 1 < len(shape):
        array = array.transpose(*range(axis), *range(axis + 1, len(shape)), axis)
    lengths = [length for length in shape[:axis] + shape[axis + 1 :] if length != 1]
    return array if 0 < len(lengths) == len(shape) - 1 else array.reshape(*(lengths or [1]), shape[axis])


def for_rows(op: str, function: str, views: Any, made: Any = INDEX, work: int = 0, **options: int) -> Any:
    """Run a row function on `views`, which start with the rows of the output and of the input, and return its status.

    It makes results of dtype `made`, and has `work` int64 elements to work in, by default two arrays as long as a row.
    The options are fields of `Options`.
    """
    out, source = views[:2]
    (*_, run, n), results, size = source.shape, out.shape[-1], source.itemsize
    if not out.size:
        return 0
    if (longest := max(n, results)) > 2**54:  # a zero stride allows it
        raise MemoryError(f"{op}: no memory holds a row of {longest} elements")
    tile = min(run, max(1, TILE // longest, min(64 // size, LINE_TILE // longest)))
    made_offset = 0 if source.strides[-1] == size and source.dtype.isnative else tile * n * size + 63 & -64
    work_offset = made_offset + (tile * results * made.itemsize + 63 & -64)
    options |= {"tile": tile, "made_dtype": dtypes.code(made), "made_offset": made_offset, "work_offset": work_offset}
    parameters = OPTIONS._replace(function=launch.kernel("order", function), **options)  # type: ignore[arg-type]
    scratch = work_offset + 8 * (work or 2 * (n + SLACK))
    return arrays.run(op, "for_rows", out.size // results, GRAIN // longest, views, parameters, scratch)


def each_row(function: Any, target: np.ndarray, source: np.ndarray, dtype: np.dtype[Any], *more: Any) -> None:
    """Call `function` on each row of the source, with a contiguous row of that dtype for its results."""
    for index in np.ndindex(source.shape[:-1]):
        row = target[index]
        made = row if row.dtype == dtype and row.flags.carray else planning.empty(row.shape, dtype)
        function(made, source[index], *more)
        if made is not row:
            ops.copyto(row, made, "unsafe")


def spans(op: str, row: np.ndarray, style: int = ASCENDING, keys: np.ndarray | None = None) -> np.ndarray:
    """Return a table with the Span of each block of a 1-D array that is not empty, and fill `keys` if it is given."""
    table = planning.empty((-(-len(row) // BLOCK), len(Span._fields)), INDEX)
    arrays.run(op, "spans", len(table), 1, (table, row, keys), OPTIONS._replace(style=style), 8 * min(BLOCK, len(row)))
    return table


def merged(table: np.ndarray) -> Span:
    """Return the Span of a whole row, from those of its blocks."""
    lows, highs, firsts, lasts, falls, rises = table.T.tolist()
    steps = [first - last for first, last in zip(firsts[1:], lasts, strict=False)]
    falls, rises = sum(falls) + sum(step < 0 for step in steps), sum(rises) + sum(step > 0 for step in steps)
    return Span(min(lows), max(highs), firsts[0], lasts[-1], falls, rises)
