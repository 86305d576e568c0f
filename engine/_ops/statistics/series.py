"""Compute convolutions, correlations and the values of polynomials."""

from __future__ import annotations

from typing import Any

import numpy as np

from engine._core import arguments, planning
from engine._core.arguments import NoKernel, TooSmall
from engine._core.meta_array import holds_meta
from engine._core.registry import ops
from engine._dispatch import launch
from engine._dispatch.structured import Declaration, Output
from engine._generated.statistics_parameters import Window
from engine._ops.linalg.multiplying import computed_in
from engine._ops.linalg.operands import common_dtype, layout_like, numbers

# Multiply-adds on 8 bytes that are worth a thread; moving a result counts as RESULT_COST of them.
# asv_bench/benchmarks/statistics.py measures both sides.
THREAD_WORK, RESULT_COST = 1 << 19, 8
MIN_NARROW_WORK = 512  # multiply-adds, below which widening 8-bit and 16-bit integers takes longer than NumPy's loop
_MODES = ("valid", "same", "full")


def _run(op: str, kernel: str, arrays: tuple[Any, Any, Any], **options: Any) -> None:
    """Launch a kernel whose arrays are the results, the samples, and the terms that go into each result."""
    block = launch.kernel("series", "block_bytes")
    grain = THREAD_WORK // (block // 8 * (len(arrays[2]) + RESULT_COST))
    launch.run(op, launch.kernel("series", kernel), -(-arrays[0].nbytes // block), grain, arrays, **options)


def sliding_meta(op: str, a: Any, v: Any, mode: Any) -> Declaration:
    a, v = (x[None] if op == "convolve" and not x.ndim else x for x in (numbers(op, a), numbers(op, v)))
    if a.ndim != 1 or v.ndim != 1 or not (a.size and v.size):
        raise ValueError(f"{op}: both sequences must be 1-D and not empty, but have shapes {a.shape} and {v.shape}")
    dtype, (short, long) = common_dtype(a.dtype, v.dtype), sorted((a.size, v.size))
    if dtype.kind == "b" or not isinstance(mode, str):
        raise NoKernel(f"{op}: no kernel takes bools, or a mode that is no str")
    index = _MODES.index(arguments.choice(op, "mode", mode, _MODES))
    length, overhang = long + (index - 1) * (short - 1), (0, short // 2, short - 1)[index]
    if dtype.kind in "iu" and dtype.itemsize < 4 and length * short < MIN_NARROW_WORK and not holds_meta((a, v)):
        raise TooSmall(f"{op}: the sequences are too short to be worth widening")
    if op == "correlate" and a.size < v.size:  # NumPy swaps the sequences, and reverses that result
        overhang = length - long + short - 1 - overhang
    return Declaration([Output((length,), dtype, contiguous=True)], (op, a, v, overhang))


def slide(out: Any, op: str, a: Any, v: Any, overhang: int) -> None:
    """Slide the shorter sequence along the longer one."""
    dtype = out.dtype if out.itemsize >= 4 else computed_in(out.dtype)
    if op == "correlate" and v.dtype.kind == "c":
        v = ops.conjugate(v)
    if len(a) < len(v):
        signal, taps = v if op == "convolve" else v[::-1], a[::-1]
    else:
        signal, taps = a, v[::-1] if op == "convolve" else v
    sums = out if dtype == out.dtype else planning.empty(out.shape, dtype)
    arrays = sums, arguments.contiguous(signal, dtype), arguments.contiguous(taps, dtype)
    _run(op, "correlate", arrays, parameters=Window(overhang))
    if sums is not out:
        with planning.ignoring("all"):
            out[...] = sums


def polyval_meta(p: Any, x: Any) -> Declaration:
    if isinstance(x, np.poly1d):
        raise NoKernel("polyval: no kernel composes polynomials")
    p, x = numbers("polyval", p), numbers("polyval", x)
    if not p.ndim:
        raise TypeError("polyval: the coefficients must be a sequence, not a scalar")
    if p.shape[0]:
        arguments.broadcast_shapes("polyval", p.shape[1:], x.shape)
    if p.ndim > 1 or not p.size:
        raise NoKernel(f"polyval: no kernel takes coefficients of shape {p.shape}")
    dtype = common_dtype(p.dtype, x.dtype)
    if dtype.kind == "b" or dtype == np.float16 or (dtype.kind in "iu" and not x.ndim):  # scalars warn as they wrap
        raise NoKernel(f"polyval: no kernel computes in {dtype} for an x of shape {x.shape}")
    return Declaration([Output(x.shape, dtype, contiguous=True, order=layout_like(x))], (p, x))


def polyval(out: Any, p: Any, x: Any) -> None:
    if not out.size:
        return
    p = ops.astype(p, out.dtype, copy=False)
    if out.dtype.kind != "f":
        x = ops.astype(x, out.dtype, copy=False)
        ops.addcmul(p[0], 0, x, out=out)
        for index in range(1, len(p)):
            ops.addcmul(p[index], out, x, out=out)
        return
    if x.dtype != out.dtype or x.strides != out.strides:
        out[...] = x
        x = out
    order = layout_like(out)
    _run("polyval", "horner", (out.transpose(order).reshape(-1), x.transpose(order).reshape(-1), p), errstate=True)
