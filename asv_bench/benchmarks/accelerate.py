"""Unchanged code of other libraries, and calls around the thresholds, with and without `engine.accelerate`."""

from __future__ import annotations

import contextlib
import functools
import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

import engine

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
    "sort": lambda: functools.partial(np.sort, values(_SIZE)),
}
# A call for each kind of threshold in engine/_accelerate/route.pyx.
_KINDS: dict[str, Callable[[np.ndarray], Any]] = {
    "cheap ufunc": lambda a: a + a,
    "costly ufunc": np.tan,
    "cheap reduction": lambda a: a.sum(),
    "costly reduction": np.nanstd,
    "product": lambda a: a.reshape(-1, 64) @ a[:64],
    "exact": lambda a: np.stack([a, a]),
    "copy": lambda a: a.astype(np.float32),
    "mask": lambda a: a[a > 0.5],
}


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


class Threshold(_Switched):
    params = ([False, True], list(_KINDS), [2**power for power in (6, 9, 11, 13, 14, 15, 16, 17)])
    param_names = ("accelerated", "kind", "size")

    def setup(self, accelerated: bool, kind: str, size: int) -> None:
        self.switch(accelerated)
        self.call = functools.partial(_KINDS[kind], values(size))

    def time_call(self, accelerated: bool, kind: str, size: int) -> None:
        self.call()


def timeraw_first_product() -> tuple[str, str]:
    """Time entering a block and a first product, which loads SciPy's BLAS."""
    return "with engine.accelerate(): a @ a", "import numpy, engine; a = numpy.ones((128, 128), complex)"
