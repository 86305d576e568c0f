"""Kernels that vectorise across a batch, and the failures that a batch reports."""

from __future__ import annotations

import functools
import math
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from engine._core import dtypes
from engine._dispatch import launch
from engine._ops.linalg.operands import Dtype, Shape

# Work is cut up for the machine and not for the threads in use, so that results do not depend on those.
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Multiply-adds that are worth a thread; a moved entry counts as ENTRY_COST. See asv_bench/benchmarks/linalg.py.
THREAD_WORK = 1 << 18
ENTRY_COST = 8

_NO_FAILURE = np.array([np.iinfo(np.intp).max])
_CAUSES, _NOT_FINITE = 4, 1  # as in _kernels/linalg/_blocks.pxd


def new_failure() -> np.ndarray:
    """Where kernels note the first matrix that failed."""
    return _NO_FAILURE.copy()


def refusal(op: str, problem: str, index: int, batch: Shape) -> LinAlgError:
    place = ", ".join(map(str, np.unravel_index(index, batch))) if batch else ""
    return LinAlgError(f"{op}: {problem}" + (f" at [{place}] of the batch" if batch else ""))


def check(op: str, failure: np.ndarray, problem: str, batch: Shape) -> None:
    if failure.item() != _NO_FAILURE.item():
        index, cause = divmod(failure.item(), _CAUSES)
        raise refusal(op, problem + ", as the matrix holds infs or NaNs" * (cause == _NOT_FINITE), index, batch)


def refuse_where(op: str, failed: Any, problem: str) -> None:
    """`failed` has a bool for each matrix."""
    if failed.any():
        raise refusal(op, problem, int(failed.argmax()), failed.shape)


def count_of(array: Any) -> int:
    return math.prod(array.shape[:-2])


@functools.cache
def _across_kernel(symbol: str, dtype: Dtype) -> tuple[int, int, int, int]:
    """Its address, the code of the dtype, the matrices in a group, and the scratch bytes for an entry of one."""
    vector, parts = launch.kernel("matrices", "vector_bytes"), 2 if dtype.kind == "c" else 1
    lanes = vector * parts // dtype.itemsize
    return launch.kernel("matrices", symbol), dtypes.code(dtype), lanes, parts * (2 * vector + 8)


def across(
    op: str,
    symbol: str,
    dtype: Dtype,
    arrays: Sequence[np.ndarray | None],
    work: int,
    errstate: bool = False,
) -> None:
    """Run a kernel of _kernels/linalg/_lanes.pxd. The first array has the whole batch; `work` is one matrix's."""
    kernel, code, lanes, entry_bytes = _across_kernel(symbol, dtype)
    count, entries = count_of(arrays[0]), 0
    for array in arrays:
        if array is not None and array.ndim > 1:
            entries += array.shape[-1] * array.shape[-2]
    launch.run(
        op,
        kernel,
        -(-count // lanes),
        THREAD_WORK // (lanes * (2 * work + ENTRY_COST * entries)),
        arrays,
        (code, count),
        scratch=entries * entry_bytes + 1024,
        errstate=errstate,
    )
