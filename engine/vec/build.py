"""Build files of vector formulas with setuptools. docs/guide/formulas.md has the same for Meson."""

from __future__ import annotations

import copy
import os
from pathlib import Path
from typing import Any

from Cython.Build import cythonize
from setuptools import Extension

from engine._library.register import get_include
from engine.vec import _compiling

__all__ = ["extensions"]


def _as_cpp(module: str | os.PathLike[str] | Extension) -> Extension:
    made = copy.copy(module) if isinstance(module, Extension) else Extension("*", [os.fspath(module)])
    made.language = "c++"
    return made


def _loader(name: str) -> Extension:
    stub = Path("build/stubs", f"{name}.c")
    source = Path(__file__).with_name("loader.c").read_text(encoding="utf-8")
    _compiling.write_if_changed(stub, f"#define ENGINE_MODULE {name.rpartition('.')[2]}\n{source}")
    return Extension(name, [str(stub)], libraries=["dl"])


def extensions(*modules: str | os.PathLike[str] | Extension, **options: Any) -> list[Extension]:
    """Return the `ext_modules` that compile Cython files once for each instruction set.

    Each of `modules` is a path, a glob pattern or an `Extension`, and `options` go to `cythonize`. A module is imported
    by its usual name, and then runs its build for `engine.cpu_capability()`, or the best one below that.
    `ENGINE_TARGETS=native` builds for this CPU alone.
    """
    options = {"build_dir": "build/cython", "language_level": 3, **options}
    options["include_path"] = [*options.get("include_path", [os.curdir]), get_include()]
    made = []
    for module in cythonize([*map(_as_cpp, modules)], **options):
        package, dot, stem = module.name.rpartition(".")
        for target in _compiling.chosen_targets():
            flags = _compiling.target_flags(target)
            made.append(_compiling.variant(module, f"{package}{dot}_{stem}_{target}", flags, get_include()))
        made.append(_loader(module.name))
    return made
