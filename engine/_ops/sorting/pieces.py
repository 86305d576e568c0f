"""Share the sort or the partition of one long row among threads. `_kernels/sorting/_pieces.pxd` is the other half."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._generated.sorting_parameters import BLOCK
from engine._ops.shape import arrays
from engine._ops.shape.arrays import INDEX, PASS_GRAIN
from engine._ops.sorting.rows import OPTIONS
from engine._parallel import pool

# Sizes in asv_bench/benchmarks/order.py times these, in elements.
LONG_ROW = 2**17  # from here on, the threads share the sort of each row, if the rows are too few for them
LONG_PARTITION = 2**20  # from here on, they share each partition
MAX_SAMPLE, SAMPLED_SHARE = 2048, 128  # a limit is chosen from one element in so many


def _split(op: str, piece: np.ndarray, source: np.ndarray | None, fraction: float, ranks: Any = None) -> int:
    """Put the least elements first, and count them: about that fraction of all, or as many as suit the ranks."""
    blocks, sample = -(-len(piece) // BLOCK), min(len(piece) // SAMPLED_SHARE, MAX_SAMPLE)
    tallies = np.empty(1 + blocks, INDEX)
    views, options = (piece, source, tallies, ranks), OPTIONS._replace(sample=sample, rank=int(fraction * sample))
    arrays.run(op, "choose_limit", 1, 1, views, options, 8 * sample)
    arrays.run(op, "split_blocks", blocks, 1, views)
    below = tallies[1:].tolist()
    border = sum(below)
    whole, rest = divmod(border, BLOCK)
    strays = border - sum(below[:whole]) - (min(below[whole], rest) if rest else 0)
    arrays.run(op, "exchange_strays", strays, PASS_GRAIN, views, OPTIONS._replace(rank=border))
    return border


def sort(op: str, out: np.ndarray, source: np.ndarray | None = None) -> None:
    """Sort `source` into `out`, or `out` in place: split it into a piece per thread, and sort those."""
    pending, table = [(0, len(out), max(2, min(pool.get_num_threads(), 2 * len(out) // LONG_ROW)))], []
    while pending:
        start, n, threads = pending.pop()
        if threads == 1 or n < LONG_ROW // 2:
            table.append((start, n, 0, 0))
        else:
            below, source = _split(op, out[start : start + n], source, threads // 2 / threads), None
            pending += [(start, below, threads // 2), (start + below, n - below, threads - threads // 2)]
    arrays.run(op, "arrange_pieces", len(table), 1, (out, np.array(table, INDEX), None), OPTIONS)


def partition(out: np.ndarray, source: np.ndarray | None, ranks: np.ndarray) -> None:
    """Split the pieces that hold ranks until they are short or stop shrinking, and then give each to a thread.

    The order on each side of a rank can be seen, so no choice here may depend on the thread count.
    """
    ranks, pending = ranks.copy(), [(0, len(out), 0, len(ranks))]
    table: list[tuple[int, int, int, int]] = []  # as `arrange_pieces` reads it
    while pending:
        start, n, first, count = pending.pop()
        own = ranks[first : first + count]
        below, source = _split("partition", out[start : start + n], source, 0, own), None
        lower = int(own.searchsorted(below))
        own[lower:] -= below
        for side in ((start, below, first, lower), (start + below, n - below, first + lower, count - lower)):
            if side[3]:
                (pending if LONG_PARTITION // 4 <= side[1] <= n - n // 8 else table).append(side)
    arrays.run("partition", "arrange_pieces", len(table), 1, (out, np.array(table, INDEX), ranks), OPTIONS)
