"""From one item to far beyond the cache, and on cores that other processes keep busy."""

from __future__ import annotations

import os
import subprocess
import sys

import engine

from .common import Timed, bind, values


class Sweep(Timed):
    """Emptying the output cache before each call stands for turning it off."""

    params = (["engine", "engine, no cache", "numpy"], ["add", "exp", "sum"], [10**power for power in range(9)])
    param_names = ("library", "op", "size")

    def setup(self, library: str, op: str, size: int) -> None:
        call = bind(library.partition(",")[0], op, *[values(size)] * (2 if op == "add" else 1))
        self.call = (lambda: (engine.empty_cache(), call())) if "no cache" in library else call

    def time_call(self, library: str, op: str, size: int) -> None:
        self.call()


class BusyCores(Timed):
    """The default must stay near one thread's time; see Note [Busy cores] in engine/_parallel/pool.pyx."""

    params = (["default", "one thread"], [10**5, 10**6])
    param_names = ("threads", "size")
    number = 200

    def setup(self, threads: str, size: int) -> None:
        self.before = engine.get_num_threads()
        engine.set_num_threads(self.before if threads == "default" else 1)
        self.call = bind("engine", "exp", values(size))
        self.others = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count() or 1)]

    def teardown(self, threads: str, size: int) -> None:
        engine.set_num_threads(self.before)
        for process in self.others:
            process.kill()
            process.wait()

    def time_exp(self, threads: str, size: int) -> None:
        self.call()
