"""The C API, from a module that is compiled here, against the engine under test."""

from __future__ import annotations

import functools
import importlib
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import engine
from engine._dispatch import launch

from .common import Timed, values

_SETUP = """
import engine, numpy
from Cython.Build import cythonize
from setuptools import Extension, setup

module = Extension("embedded", ["embedded.pyx"], include_dirs=[numpy.get_include()])
setup(ext_modules=cythonize(module, include_path=[engine.get_include()]))
"""


def setup_cache() -> str:
    """asv calls it once, in a folder of its own, and hands the result to each benchmark."""
    shutil.copy(Path(__file__).with_name("embedded.pyx"), ".")
    subprocess.run([sys.executable, "-c", _SETUP, "build_ext", "--inplace"], check=True, capture_output=True)
    return str(Path.cwd())


def _module(folder: str) -> Any:
    sys.path.append(folder)
    return importlib.import_module("embedded")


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
