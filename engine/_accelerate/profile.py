"""Define `engine.profile`, which reports what the engine ran, what NumPy ran and why, and the costliest lines."""

from __future__ import annotations

import collections
import contextlib
import linecache
import os
import time
from collections.abc import Iterator
from typing import NamedTuple

from engine._dispatch import profiling

_SHOWN_ROWS, _SHOWN_LINES = 25, 10


class Row(NamedTuple):
    """Hold the count and the time of the calls that share an op, a library that ran them, and a reason."""

    op: str
    ran_on: str  # "engine" or "NumPy"
    reason: str  # why NumPy ran them
    calls: int
    seconds: float


class Line(NamedTuple):
    """Hold the count and the time of the calls that one line of the program made, directly or through libraries."""

    file: str
    number: int
    calls: int
    seconds: float
    numpy_seconds: float


class Report:
    """Hold what a `profile` block has counted. `print(report)` shows the costliest ops and lines."""

    def __init__(self) -> None:
        self._start, self._stop = time.perf_counter(), 0.0
        self._table = profiling.open_table()

    def _close(self) -> None:
        profiling.close_table(self._table)
        self._stop = time.perf_counter()

    @property
    def seconds(self) -> float:
        """Return the time that the block took, or has taken so far."""
        return (self._stop or time.perf_counter()) - self._start

    def _totals(self, fields: slice) -> dict[tuple[str | int, ...], list[int]]:
        """Sum the calls, their nanoseconds and NumPy's part of those, grouped by some fields of the table's keys."""
        totals: dict[tuple[str | int, ...], list[int]] = collections.defaultdict(lambda: [0, 0, 0])
        for key, (calls, spent) in self._table.copy().items():
            sums = totals[key[fields]]
            sums[:] = sums[0] + calls, sums[1] + spent, sums[2] + spent * bool(key[1])
        return dict(sorted(totals.items(), key=lambda item: -item[1][1]))

    @property
    def rows(self) -> list[Row]:
        """Return the calls grouped by op, library and reason, the costliest first."""
        return [
            Row(str(op), "NumPy" if reason else "engine", str(reason), calls, spent / 1e9)
            for (op, reason), (calls, spent, _) in self._totals(slice(2)).items()
        ]

    @property
    def lines(self) -> list[Line]:
        """Return the calls grouped by the program's line, the costliest first."""
        return [
            Line(str(file), int(number), calls, spent / 1e9, theirs / 1e9)
            for (file, number), (calls, spent, theirs) in self._totals(slice(2, 4)).items()
        ]

    def __str__(self) -> str:
        rows, lines = self.rows, self.lines[:_SHOWN_LINES]
        ours, theirs = (sum(row.seconds for row in rows if row.ran_on == name) for name in ("engine", "NumPy"))
        text = [f"{self.seconds * 1e3:.1f} ms in all: {ours * 1e3:.1f} in the engine, {theirs * 1e3:.1f} in NumPy", ""]
        width = max([len(row.op) for row in rows[:_SHOWN_ROWS]], default=2)
        text.append(f"{'op':{width}}  {'calls':>8}  {'ms':>9}  ran on")
        for op, ran_on, reason, calls, seconds in rows[:_SHOWN_ROWS]:
            text.append(f"{op:{width}}  {calls:8}  {seconds * 1e3:9.2f}  {ran_on}{reason and ': '}{reason}")
        if rest := rows[_SHOWN_ROWS:]:
            text.append(f"and {len(rest)} more rows of {sum(row.seconds for row in rest) * 1e3:.2f} ms")
        places = [f"{os.path.basename(line.file)}:{line.number}" for line in lines]
        width = max([4, *map(len, places)])
        text += ["", f"{'line':{width}}  {'calls':>8}  {'ms':>9}  {'in NumPy':>9}"]
        for place, (file, number, calls, seconds, theirs) in zip(places, lines, strict=True):
            source = linecache.getline(file, number).strip()[:70]
            text.append(f"{place:{width}}  {calls:8}  {seconds * 1e3:9.2f}  {theirs * 1e3:9.2f}  {source}".rstrip())
        return "\n".join(text)

    __repr__ = __str__


@contextlib.contextmanager
def profile() -> Iterator[Report]:
    """Return a context manager that counts and times array calls on all threads, and yields a Report of them.

    It sees direct calls of ops, calls on Tensors, and NumPy's calls within `accelerate`. The Report has `rows`, by op,
    and `lines`, by line of the program, and prints as two tables. Counting adds a little time to each call.
    """
    report = Report()
    try:
        yield report
    finally:
        report._close()
