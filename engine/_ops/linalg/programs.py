"""Sequences of LAPACK calls, which _lapack.pyx runs on each matrix of a batch without the GIL.

A program copies its operands into a thread's scratch space, in Fortran order and double precision, calls routines on
those places, and copies the results out. It depends on sizes alone, so the functions that write one are cached.
"""

from __future__ import annotations

import ctypes
from typing import Any, NamedTuple

import numpy as np

from engine._core import dtypes
from engine._ops.linalg import _lapack, batches, blas
from engine._ops.linalg.operands import DOUBLE, INT32, Dtype

# Multiply-adds from which BLAS's own threads gain more on one matrix than their spinning afterwards costs.
LIBRARY_THREADS_WORK = 1 << 29
CALL_WORK = 4096  # what a call costs at least

_END, _LOAD, _STORE, _CALL, _NEED_FINITE = range(5)
NONE_FAILS, NAN_FAILS, ANY_FAILS = range(3)  # of the values that are not finite
_SLOT, _CONSTANT_BYTES = 16, 512


class Place(NamedTuple):
    """A matrix or a column in the scratch space."""

    offset: int
    dtype: Dtype
    leading: int

    def at(self, row: int, col: int) -> Place:
        return self._replace(offset=self.offset + (col * self.leading + row) * self.dtype.itemsize)


class Workspace(NamedTuple):
    """Stands for two arguments: a work array, and the length that the routine asks for."""

    dtype: Dtype


INFO, IGNORED_INFO = Place(0, INT32, 1), Place(_SLOT, INT32, 1)


def _as_bytes(constant: Any) -> bytes:
    """A letter, an integer, or a float that serves as a complex number too."""
    if isinstance(constant, str):
        return constant.encode().ljust(_SLOT, b"\0")
    return np.array(constant, np.int32 if isinstance(constant, int) else np.float64).tobytes().ljust(_SLOT, b"\0")


def _workspace_lengths(address: int, arguments: tuple[Any, ...]) -> list[int]:
    """A routine that is given lengths of -1 writes those that it wants into its work arrays, and touches no other."""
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
    """Arrays are named by their position in the call of `run`. A vector is a matrix of one column."""

    def __init__(self, dtype: Dtype, work: int) -> None:
        """`dtype` is float64 or complex128, and `work` about the multiply-adds for one matrix."""
        self.dtype, self.is_complex, self._work = dtype, dtype != DOUBLE, work * dtype.itemsize // 8
        self._steps, self._size = [_END], _CONSTANT_BYTES
        self._constants = np.zeros(_CONSTANT_BYTES, np.uint8)
        self._slots: dict[bytes, int] = {}

    def place(self, rows: int, cols: int = 1, dtype: Dtype | None = None) -> Place:
        place = Place(self._size, self.dtype if dtype is None else dtype, max(rows, 1))
        self._size += -(-place.at(0, max(cols, 1)).offset // 64) * 64 - self._size
        return place

    def _add(self, *step: int) -> None:
        self._steps[-1:-1] = step

    def load(self, array: int, place: Place) -> Place:
        self._add(_LOAD, array, place.offset, dtypes.code(place.dtype), place.leading)
        return place

    def store(self, array: int, place: Place) -> None:
        self._add(_STORE, array, place.offset, dtypes.code(place.dtype), place.leading)

    def need_finite(self, place: Place, cols: int, failing: int) -> None:
        """LAPACK's iterations may not end otherwise. Such a matrix gives NaN, but for the `failing` values."""
        self._add(_NEED_FINITE, place.offset, place.leading * cols * place.dtype.itemsize // 8, failing)

    def _offset(self, argument: Any) -> int:
        if isinstance(argument, Place):
            return argument.offset
        data = _as_bytes(argument)
        offset = self._slots.setdefault(data, (2 + len(self._slots)) * _SLOT)
        self._constants[offset : offset + _SLOT] = np.frombuffer(data, np.uint8)
        return offset

    def call(self, name: str, *arguments: Any) -> None:
        """`name` lacks its first letter. Where the real and the complex routine differ further, it is "orgqr/ungqr"."""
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
        self._add(_CALL, address, len(offsets), *offsets)

    def identity(self, n: int) -> Place:
        place = self.place(n, n)
        self.call("laset", "A", n, n, 0.0, 1.0, place, place.leading)
        return place

    def clear(self, triangle: str, place: Place, rows: int, cols: int) -> None:
        """Zeroes what lies above ("U") or below ("L") the diagonal."""
        start, rows, cols = (place.at(0, 1), rows, cols - 1) if triangle == "U" else (place.at(1, 0), rows - 1, cols)
        self.call("laset", triangle, max(rows, 0), max(cols, 0), 0.0, 0.0, start, place.leading)

    def run(self, op: str, *arrays: np.ndarray | None, problem: str | None = None) -> None:
        """The first array has the whole batch. A matrix that fails raises `problem`, or without one gives NaN."""
        assert arrays[0] is not None
        failure, count = batches.new_failure(), batches.count_of(arrays[0])
        large = count == 1 and self._work >= LIBRARY_THREADS_WORK
        grain = batches.THREAD_WORK // (4 * self._work + CALL_WORK)
        everything = (self._constants, failure, *arrays)
        blas.run(op, _lapack.RUN_PROGRAM, count, grain, everything, self._steps, scratch=self._size, blas_threads=large)
        if problem:
            batches.check(op, failure, problem, arrays[0].shape[:-2])
