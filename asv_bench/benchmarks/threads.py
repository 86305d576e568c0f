"""Where a second thread starts to pay, for each cost class of codegen/dtypes.py."""

from __future__ import annotations

import engine

from .common import Timed, bind, values


class Grain(Timed):
    """On float64, threads start at 32768 elements for add, 8192 for exp and 2048 for logaddexp."""

    params = (["add", "exp", "logaddexp"], [2**11, 2**13, 2**15, 2**17], [1, 2])
    param_names = ("op", "size", "threads")

    def setup(self, op: str, size: int, threads: int) -> None:
        self.default = engine.get_num_threads()
        engine.set_num_threads(threads)
        self.call = bind("engine", op, *[values(size)] * getattr(engine, op).nin)

    def teardown(self, *_: object) -> None:
        engine.set_num_threads(self.default)

    def time_call(self, *_: object) -> None:
        self.call()
