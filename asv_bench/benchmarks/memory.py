"""Cheap ops on large arrays, where fresh pages and memory traffic decide."""

from __future__ import annotations

from .common import LIBRARIES, Timed, bind, values


class LargeAdd(Timed):
    """Outputs are cached from 2^14 float64 on, and bypass the CPU's cache from 2^22 on."""

    params = (LIBRARIES, [2**13, 2**14, 2**21, 2**22, 2**24], ["new", "out"])
    param_names = ("library", "size", "output")

    def setup(self, library: str, size: int, output: str) -> None:
        keywords = {"out": values(size)} if output == "out" else {}
        self.call = bind(library, "add", values(size), values(size, seed=1), **keywords)

    def time_call(self, *_: object) -> None:
        self.call()

    def peakmem_call(self, *_: object) -> None:
        self.call()
