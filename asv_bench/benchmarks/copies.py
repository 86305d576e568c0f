"""Copies, fills, comparisons, and reading and writing by masks and index arrays."""

from __future__ import annotations

import functools
import importlib
import operator
from typing import Any

import numpy as np

from .common import LIBRARIES, Timed, bind, values

WITHOUT_TORCH = LIBRARIES[:2]
# For each op, its arguments for a vector.
_CALLS: dict[str, Any] = {
    "copy": lambda a: (a,),
    "ascontiguousarray": lambda a: (a[::-1],),
    "roll": lambda a: (a, 3),
    "tile": lambda a: (a, 2),
    "pad": lambda a: (a, 2),
    "ones": lambda a: (a.size,),
    "full_like": lambda a: (a, 2.5),
    "arange": lambda a: (a.size,),
    "linspace": lambda a: (0, 1, a.size),
    "select": lambda a: ([a < 0.3, a < 0.5], [a, 1.0]),
    "count_nonzero": lambda a: (a,),
    "extract": lambda a: (a < 0.5, a),
}


class Sizes(Timed):
    param_names = ("op", "size", "library")
    params = (list(_CALLS), [16, 2**12, 2**21], WITHOUT_TORCH)

    def setup(self, op: str, size: int, library: str) -> None:
        self.call = bind(library, op, *_CALLS[op](values(size)))

    def time_call(self, *_: Any) -> None:
        self.call()


class SmallCalls(Timed):
    """Each size comes so often in turn: both sides of MIN_COMPILED, and of PLAN_WORK in size and in repeats."""

    param_names = ("op", "size", "repeats", "library")
    params = (["arange", "ones", "roll"], [2**10, 2**11, 2**18, 2**19], [1, 32, 128], WITHOUT_TORCH)

    def setup(self, op: str, size: int, repeats: int, library: str) -> None:
        module, a = importlib.import_module(library), values(size + 128)
        self.function, self.forget = getattr(module, op), getattr(module, "empty_cache", tuple)
        self.calls = [_CALLS[op](a[: size + k // repeats]) for k in range(128)]

    def time_calls(self, *_: Any) -> None:
        self.forget()
        for arguments in self.calls:
            self.function(*arguments)


class DirectCopies(Timed):
    """Both sides of UNTILED_BYTES and MIN_SHARED_ROWS, in _loops/execution.pyx."""

    param_names = ("shape", "layout", "library")
    params = ([(64, 128), (65, 128), (63, 2**14), (64, 2**14)], ["transposed", "strided"], WITHOUT_TORCH)

    def setup(self, shape: tuple[int, int], layout: str, library: str) -> None:
        source = values(shape[::-1]).T if layout == "transposed" else values((shape[0], 2 * shape[1] + 1))[:, 1::2]
        self.call = bind(library, "copyto", np.empty(shape), source)

    def time_copyto(self, *_: Any) -> None:
        self.call()


class Comparisons(Timed):
    """The first difference lies in the first part, in the second, far on, or nowhere."""

    param_names = ("op", "place", "library")
    params = (["allclose", "array_equal"], [0, 2**14, 2**20, 2**22], WITHOUT_TORCH)

    def setup(self, op: str, place: int, library: str) -> None:
        a = values(2**22)
        self.call = bind(library, op, a, a + (np.arange(a.size) == place))

    def time_call(self, *_: Any) -> None:
        self.call()


class Repeats(Timed):
    """Both sides of MIN_COUNTED and of GRAIN_BYTES."""

    param_names = ("size", "counts", "library")
    params = ([2**13 - 1, 2**13, 2**15, 2**20], ["equal", "varied"], WITHOUT_TORCH)

    def setup(self, size: int, counts: str, library: str) -> None:
        self.call = bind(library, "repeat", values(size), 3 if counts == "equal" else values(size, "int64") % 7)

    def time_call(self, *_: Any) -> None:
        self.call()


class Subscripts(Timed):
    """Sizes on both sides of one thread's grain and of the cache."""

    param_names = ("size", "index", "action", "accelerated")
    params = ([2**14, 2**17, 2**23], ["mask", "integers"], ["get", "set"], [False, True])

    def setup(self, size: int, index: str, action: str, accelerated: bool) -> None:
        a = values(size)
        key = a < 0.5 if index == "mask" else values(size, "int64") % size
        self.block = importlib.import_module("engine").accelerate() if accelerated else None
        if self.block:
            self.block.__enter__()
        self.call = functools.partial(operator.getitem, a, key)
        if action == "set":
            self.call = functools.partial(operator.setitem, a, key, 1)

    def teardown(self, *_: Any) -> None:
        if self.block:
            self.block.__exit__(None, None, None)

    def time_call(self, *_: Any) -> None:
        self.call()
