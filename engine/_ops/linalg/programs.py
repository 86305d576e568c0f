"""Write sequences of LAPACK calls, which _lapack.pyx runs on each matrix of a batch without the GIL.

A program copies its operands into a thread's scratch space, in Fortran order and double precision, calls routines on
those places, and copies the results out. It depends on sizes alone, so the functions that write one are cached.
"""

from __future__ import annotations

import ctypes
import functools
import struct
from typing import Any, NamedTuple

import numpy as np

from engine._core import dtypes
from engine._generated.linalg_parameters import CALL, CAUSE_OFFSET, INFO_OFFSET, LOAD, STORE, Batch, Instruction
from engine._ops.linalg import _lapack, batches, blas
from engine._ops.linalg.operands import DOUBLE, INT32, Dtype

# Multiply-adds from which BLAS's own threads gain more on one matrix than their spinning afterwards costs.
LIBRARY_THREADS_WORK = 1 << 29
CALL_WORK = 4096  # what a call costs at least

_SLOT, _CONSTANT_BYTES = 16, 512


class Place(NamedTuple):
    """Locate a matrix or a column in the scratch space."""

    offset: int
    dtype: Dtype
    leading: int

    def at(self, row: int, col: int) -> Place:
        return self._replace(offset=self.offset + (col * self.leading + row) * self.dtype.itemsize)


class Workspace(NamedTuple):
    """Stand for two arguments: a work array, and the length that the routine asks for."""

    dtype: Dtype


INFO, IGNORED_INFO = Place(INFO_OFFSET, INT32, 1), Place(_SLOT, INT32, 1)


def _as_bytes(constant: Any) -> bytes:
    """Pack a letter, an integer, or a float that serves as a complex number too."""
    data = constant.encode() if isinstance(constant, str) else struct.pack("di"[isinstance(constant, int)], constant)
    return data.ljust(_SLOT, b"\0")


def _workspace_lengths(address: int, arguments: tuple[Any, ...]) -> list[int]:
    """Ask a routine for the lengths of its work arrays. Given -1 for those, it touches no other array."""
    buffers, answers = [], []
    for argument in arguments:
        if isinstance(argument, Workspace):
            answers.append(np.zeros(1, argument.dtype))
            buffers += [answers[-1], np.array([-1], np.int32)]
        else:
            buffers.append(np.frombuffer(bytearray(_as_bytes(0 if isinstance(argument, Place) else argument))))
    ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * len(buffers))(address)(*(buffer.ctypes.data for buffer in buffers))
    return [max(1, int(answer[0].real)) for answer in answers]


class Program:
    """Collect instructions. They name arrays by their position in the call of `run`, and a vector is a column."""

    def __init__(self, dtype: Dtype, work: int) -> None:
        """Start a program in float64 or complex128, which takes about `work` multiply-adds for one matrix."""
        self.dtype, self.is_complex, self._work = dtype, dtype != DOUBLE, work * dtype.itemsize // 8
        self._instructions: list[Instruction] = []
        self._size = _CONSTANT_BYTES
        self._slots: dict[bytes, int] = {}  # the offsets of constants, which follow the two slots for `info`

    def place(self, rows: int, cols: int = 1, dtype: Dtype | None = None) -> Place:
        place = Place(self._size, self.dtype if dtype is None else dtype, max(rows, 1))
        self._size += -(-place.at(0, max(cols, 1)).offset // 64) * 64 - self._size
        return place

    def load(self, array: int, place: Place, kind: int = LOAD) -> Place:
        self._instructions.append(Instruction(kind, array, dtypes.code(place.dtype), place.leading, 0, [place.offset]))
        return place

    def store(self, array: int, place: Place) -> None:
        self.load(array, place, STORE)

    def need_finite(self, place: Place, cols: int, failing: int) -> None:
        """Skip the later calls, which might never end, for a matrix that is not finite. It fails or gives NaN."""
        count = place.leading * cols * place.dtype.itemsize // 8
        self.call_at(_lapack.CHECK_FINITE, count, place, failing, INFO._replace(offset=CAUSE_OFFSET))

    def _offset(self, argument: Any) -> int:
        if isinstance(argument, Place):
            return argument.offset
        return self._slots.setdefault(_as_bytes(argument), (2 + len(self._slots)) * _SLOT)

    def call(self, name: str, *arguments: Any) -> None:
        """Call a routine that is named without its first letter, or as "orgqr/ungqr" for the real and complex ones."""
        name = "z" + name.split("/")[-1] if self.is_complex else "d" + name.split("/")[0]
        self.call_at(blas.address(name), *arguments)

    def call_at(self, address: int, *arguments: Any) -> None:
        asks = any(isinstance(argument, Workspace) for argument in arguments)
        lengths, offsets = _workspace_lengths(address, arguments) if asks else [], []
        for argument in arguments:
            if isinstance(argument, Workspace):
                offsets += [self.place(lengths[0], 1, argument.dtype).offset, self._offset(lengths.pop(0))]
            else:
                offsets.append(self._offset(argument))
        self._instructions.append(Instruction(CALL, 0, 0, 0, address, offsets))

    def identity(self, n: int) -> Place:
        place = self.place(n, n)
        self.call("laset", "A", n, n, 0.0, 1.0, place, place.leading)
        return place

    def clear(self, triangle: str, place: Place, rows: int, cols: int) -> None:
        """Zero what lies above ("U") or below ("L") the diagonal."""
        start, rows, cols = (place.at(0, 1), rows, cols - 1) if triangle == "U" else (place.at(1, 0), rows - 1, cols)
        self.call("laset", triangle, max(rows, 0), max(cols, 0), 0.0, 0.0, start, place.leading)

    @functools.cached_property
    def _tables(self) -> list[np.ndarray]:
        assert (2 + len(self._slots)) * _SLOT <= _CONSTANT_BYTES
        tables = [bytes(2 * _SLOT), *self._slots], [instruction.pack() for instruction in self._instructions]
        return [np.frombuffer(b"".join(parts), np.uint8) for parts in tables]

    def run(self, op: str, *arrays: Any, problem: str | None = None) -> None:
        """Run on the batch of the first array. A matrix that fails raises `problem`, or without one gives NaN."""
        count, grain = batches.count_of(arrays[0]), batches.THREAD_WORK // (4 * self._work + CALL_WORK)
        run = functools.partial(
            blas.run, op, _lapack.RUN_PROGRAM, count, grain, scratch=self._size,
            parameters=Batch(dtypes.code(self.dtype), count, bool(problem)),
            threaded=count == 1 and self._work >= LIBRARY_THREADS_WORK,
        )  # fmt: skip
        batches.run_or_refuse(op, problem, lambda given: run((*self._tables, *given)), arrays)
