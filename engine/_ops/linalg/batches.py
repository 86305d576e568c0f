"""Run kernels over a batch of matrices, and report the first matrix that fails."""

from __future__ import annotations

import functools
import math
import operator
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.linalg import LinAlgError

from engine._core import dtypes, planning
from engine._core.registry import ops
from engine._dispatch import launch
from engine._generated.linalg_parameters import CAUSES, LAST_INDEX, NOT_FINITE, Batch
from engine._ops.linalg.operands import Dtype, Shape
from engine._parallel import pool

# Work is cut up for the machine and not for the threads in use, so that results do not depend on those.
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# Multiply-adds that are worth a thread; a moved entry counts as ENTRY_COST. See asv_bench/benchmarks/linalg.py.
THREAD_WORK = 1 << 18
ENTRY_COST = 8

Run = Callable[[Sequence[Any]], Any]  # launches a kernel on arrays, of which the first has the whole batch


def count_of(array: Any) -> int:
    return math.prod(array.shape[:-2])


def refuse(op: str, problem: str, index: int = 0, batch: Shape = ()) -> None:
    place = f" at [{', '.join(map(str, np.unravel_index(index, batch)))}] of the batch" if batch else ""
    raise LinAlgError(f"{op}: {problem}{place}")


def _refuse_first(op: str, problem: str, status: int, run: Run, arrays: Sequence[Any]) -> None:
    if count_of(arrays[0]) > 1:
        with pool.threads(1):  # several threads may have stopped before they came to an earlier failure
            status = run(arrays) or status
    index, cause = divmod(status, CAUSES)
    problem += ", as the matrix holds infs or NaNs" * (cause == NOT_FINITE)
    refuse(op, problem, index, arrays[0].shape[:-2] if index < LAST_INDEX else ())


def run_or_refuse(op: str, problem: str | None, run: Run, arrays: Sequence[Any]) -> None:
    """Run a kernel, and raise `problem`, if there is one, for the first matrix that fails."""
    status = run(arrays)
    if problem:
        planning.call_if(status, _refuse_first, op, problem, status, run, arrays)


def choose(condition: Any, if_true: Any, if_false: Any) -> Any:
    """Return one of an op's two possible results, by a bool that is known only when the plan runs."""
    return planning.call(operator.getitem, (if_false, if_true), planning.call(bool, condition))


def fill_identity(out: np.ndarray) -> None:
    ops.equal(np.arange(out.shape[-2])[:, None], np.arange(out.shape[-1]), out=out)


def across(
    op: str,
    symbol: str,
    dtype: Dtype,
    arrays: Sequence[Any],
    work: int,
    problem: str | None = None,
    errstate: bool = False,
) -> None:
    """Run a kernel of _kernels/linalg/_lanes.pxd. The first array has the whole batch; `work` is one matrix's."""
    vector, parts = launch.kernel("matrices", "vector_bytes"), 2 if dtype.kind == "c" else 1
    lanes, count = vector * parts // dtype.itemsize, count_of(arrays[0])
    entries = sum([array.shape[-1] * array.shape[-2] for array in arrays if array is not None and array.ndim > 1])
    grain = THREAD_WORK // (lanes * (2 * work + ENTRY_COST * entries))
    run = functools.partial(
        launch.run, op, launch.kernel("matrices", symbol), -(-count // lanes), grain, errstate=errstate,
        parameters=Batch(dtypes.code(dtype), count, bool(problem)), scratch=entries * parts * (2 * vector + 8) + 1024,
    )  # fmt: skip
    run_or_refuse(op, problem, run, arrays)
