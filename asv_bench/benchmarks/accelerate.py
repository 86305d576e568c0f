"""Unchanged code of other libraries, and each replaced loop, with and without `engine.accelerate`."""

from __future__ import annotations

import contextlib
import functools
import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

import engine
from engine._accelerate import api

from .common import Timed, values

_SIZE = 2**20


def _library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise NotImplementedError(str(error)) from None


def _pandas_formula() -> Callable[[], Any]:
    table = _library("pandas").DataFrame({"a": values(_SIZE), "b": values(_SIZE, seed=1)})
    return lambda: np.sin(table.a) * np.exp(-table.b) + np.log1p(table.a)


_CALLS: dict[str, Callable[[], Callable[[], Any]]] = {
    "norm.cdf": lambda: functools.partial(_library("scipy.stats").norm.cdf, values(_SIZE, low=-4, high=4)),
    "gamma.logpdf": lambda: functools.partial(
        _library("scipy.stats").gamma.logpdf, values(_SIZE), values(_SIZE, high=9)
    ),
    "pandas formula": _pandas_formula,
    "rbf_kernel": lambda: functools.partial(_library("sklearn.metrics.pairwise").rbf_kernel, values((1500, 8))),
    "norm.cdf of 10": lambda: functools.partial(_library("scipy.stats").norm.cdf, values(10)),
    "sort, no ufunc": lambda: functools.partial(np.sort, values(_SIZE)),
}
_LOOPS = {f"{op._spec.name} {dtypes[0]}": (ufunc, dtypes[0]) for ufunc, op, dtypes in api.candidates()}


class _Switched(Timed):
    def switch(self, accelerated: bool) -> None:
        self.stack = contextlib.ExitStack()
        if accelerated:
            self.stack.enter_context(engine.accelerate())

    def teardown(self, *parameters: Any) -> None:
        self.stack.close()


class ThirdParty(_Switched):
    params = ([False, True], list(_CALLS))
    param_names = ("accelerated", "call")

    def setup(self, accelerated: bool, call: str) -> None:
        self.switch(accelerated)
        self.call = _CALLS[call]()

    def time_call(self, accelerated: bool, call: str) -> None:
        self.call()


class Loop(_Switched):
    """At the default `min_size`, and on a run that one thread takes."""

    params = ([False, True], list(_LOOPS), [128, 4000])
    param_names = ("accelerated", "loop", "size")

    def setup(self, accelerated: bool, loop: str, size: int) -> None:
        self.switch(accelerated)
        ufunc, dtype = _LOOPS[loop]
        self.call = functools.partial(
            ufunc, *[values(size, dtype.name, seed=k) + ("arccosh" in loop) for k in range(ufunc.nin)]
        )

    def time_call(self, accelerated: bool, loop: str, size: int) -> None:
        self.call()
