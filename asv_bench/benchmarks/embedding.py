"""The C API and vector formulas, from modules that are compiled here, against the engine under test."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import math
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import engine
from engine._dispatch import launch

from .common import Timed, bind, values

_SETUP = """
import engine, numpy
from Cython.Build import cythonize
from engine.vec.build import extensions
from setuptools import Extension, setup

module = Extension("embedded", ["embedded.pyx"], include_dirs=[numpy.get_include()])
setup(ext_modules=cythonize(module, include_path=[engine.get_include()]) + extensions("formulas.pyx"))
"""


def setup_cache() -> str:
    """asv calls it once, in a folder of its own, and hands the result to each benchmark."""
    for name in ("embedded.pyx", "formulas.pyx"):
        shutil.copy(Path(__file__).with_name(name), ".")
    command = [sys.executable, "-c", _SETUP, "build_ext", "--inplace"]
    subprocess.run(
        command, check=True, capture_output=True, env=os.environ | {"ENGINE_TARGETS": engine.cpu_capability()}
    )
    return str(Path.cwd())


def _module(folder: str, name: str = "embedded") -> Any:
    sys.path.append(folder)
    return importlib.import_module(name)


class KernelCall(Timed):
    """A million calls, so milliseconds read as nanoseconds per call."""

    params = (["the bare loop", "run_kernel", "add_f64"],)
    param_names = ("way",)

    def setup(self, folder: str, way: str) -> None:
        loop = next(loop for loop in engine.add._spec.loop_specs() if loop.dtypes[0] == "float64")
        self.call = functools.partial(
            _module(folder).add_many_times, way, launch.kernel(loop.family, loop.symbol), 10**6
        )

    def time_million_calls(self, folder: str, way: str) -> None:
        self.call()


class UserFunction(Timed):
    params = (["as_cython_ufunc", "as_registered_op"],)
    param_names = ("way",)

    def setup(self, folder: str, way: str) -> None:
        self.call = functools.partial(getattr(_module(folder), way), values(2**22), 0.5)

    def time_large(self, folder: str, way: str) -> None:
        self.call()


def _morse(r: Any, depth: float, width: float) -> Any:
    decay = 1 - np.exp(-width * (r - 1))
    return depth * decay * decay


def _scalar_morse(r: float, depth: float, width: float) -> float:
    decay = 1 - math.exp(-width * (r - 1))
    return depth * decay * decay


class Morse(Timed):
    """The Morse potential of a million float64, by each route."""

    params = (["numpy", "numba.vectorize", "scalar loop", "fuse", "vector formula"],)
    param_names = ("route",)

    def setup(self, folder: str, route: str) -> None:
        if route == "numba.vectorize" and not importlib.util.find_spec("numba"):
            raise NotImplementedError("Numba is not installed")
        routes: dict[str, Callable[[], Any]] = {
            "numpy": lambda: _morse,
            "numba.vectorize": lambda: importlib.import_module("numba").vectorize(_scalar_morse),
            "scalar loop": lambda: _module(folder).morse,
            "fuse": lambda: engine.fuse(_morse),
            "vector formula": lambda: _module(folder, "formulas").morse,
        }
        self.call = functools.partial(routes[route](), values(10**6), 4.0, 1.5)
        self.call()

    def time_million(self, folder: str, route: str) -> None:
        self.call()


class BesideBuiltIn(Timed):
    """A user's copies of a silent op's formula and of one that reports errors, and a user's reducer for the mean."""

    params = (["special.expit", "arcsinh", "mean"], ["float32", "float64"], [2**14, 10**6], ["built in", "registered"])
    param_names = ("op", "dtype", "size", "kind")

    def setup(self, folder: str, op: str, dtype: str, size: int, kind: str) -> None:
        function, x = getattr(_module(folder, "formulas"), op.removeprefix("special.")), values(size, dtype)
        self.call = bind("engine", op, x) if kind == "built in" else functools.partial(function, x)

    def time_call(self, folder: str, op: str, dtype: str, size: int, kind: str) -> None:
        self.call()
