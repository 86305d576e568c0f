"""Run NumPy's own installed tests on the engine's names, as if they began with `import engine as np`.

    python -m tools.numpy_names [pytest's options]

An exception must have NumPy's type, but may have other words. A test in EXPECTED_FAILURES must fail, and no other may.
"""

from __future__ import annotations

import builtins
import importlib.util
import os
import sys
from types import ModuleType
from typing import Any
from unittest import mock

import numpy as np
import pytest

import engine
from engine._dispatch import structured_op
from tools.expectations import Expectations

TOPICS = {
    "_core": "einsum function_base item_selection numeric shape_base ufunc umath",
    "lib": "arraypad arraysetops function_base histograms nanfunctions shape_base twodim_base type_check",
    "linalg": "linalg",
    "fft": "pocketfft",
}
MODULES = [f"numpy.{part}.tests.test_{topic}" for part, topics in TOPICS.items() for topic in topics.split()]

# By the end of a test's name, with or without its parameters. The differences are those that the manual lists.
EXPECTED_FAILURES = {
    "TestAdd_newdoc_ufunc::test_ufunc_arg": "NumPy's private function takes only its own ufuncs",
    "TestSpecialMethods::test_ufunc_docstring": "it compares the contents of a ufunc's __dict__",
    "TestUfunc::test_pickle_withstring": "a pickle of NumPy's ufunc gives that, and not the op",
    "TestSpecialMethods::test_wrap": "__array_wrap__ gets NumPy's ufunc, which equals the op but is not it",
    "test_params_common_ufunc[add]": "add also takes alpha",
    "TestClip::test_clip_min_max_args": "clip takes one limit without the other",
    "TestRemainder::test_float_remainder_overflow": "a quotient that overflows is no invalid value",
    **dict.fromkeys(
        [f"TestNonarrayArgs::test_{name}_with_mean_keyword_keepdims_false" for name in ("std", "var")],
        "with `mean` the variance takes another path, whose last bit may differ",
    ),
    **dict.fromkeys(
        [
            f"test_memoverlap_accumulate_symmetric[{op}-{x}]"
            for op in ("hypot", "logaddexp", "logaddexp2")
            for x in "efd"
        ],
        "the scan takes another order or precision than a left fold, so the last bits differ",
    ),
}
if sys.version_info < (3, 12):  # where small integers are not immortal
    EXPECTED_FAILURES["test_for_reference_leak"] = "it counts all references to the int 1, which a new plan changes"


class _AnyUfunc(type):
    """Make the tests that gather every ufunc by `isinstance` find the elementwise ops too."""

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, np.ufunc) or (hasattr(value, "_spec") and hasattr(value, "ntypes"))

    def __getattr__(cls, name: str) -> Any:
        return getattr(np.ufunc, name)


def _with_ops(module: ModuleType, public: ModuleType, ours: Any, **more: Any) -> ModuleType:
    """Return a module that acts as `module`, but has the engine's object for each function that `public` exports."""
    twin = ModuleType(module.__name__)
    exported = {name: getattr(public, name) for name in public.__all__ if callable(vars(public).get(name))}
    ops = {name: getattr(ours, name) for name, value in exported.items() if vars(module).get(name) is value}
    vars(twin).update(vars(module) | ops | more, __getattr__=lambda name: getattr(module, name))
    return twin


def _twin_modules() -> dict[str, ModuleType]:
    core = importlib.import_module("numpy._core")
    twins = {"numpy._core.umath": _with_ops(core.umath, np, engine)}
    twins["numpy._core"] = _with_ops(core, np, engine, umath=twins["numpy._core.umath"])
    twins["numpy.linalg"] = _with_ops(np.linalg, np.linalg, engine.linalg)
    twins["numpy.fft"] = _with_ops(np.fft, np.fft, engine.fft)
    parts = {name: twins[f"numpy.{name}"] for name in ("_core", "linalg", "fft")}
    return twins | {"numpy": _with_ops(np, np, engine, ufunc=_AnyUfunc("ufunc", (), {}), **parts)}


def _import_on_the_engine(name: str, twins: dict[str, ModuleType]) -> None:
    """Load a module with an `import` statement of its own, which gives it the twins."""

    def import_twin(*args: Any) -> ModuleType:
        module = __import__(*args)
        return twins.get(module.__name__, module)

    spec: Any = importlib.util.find_spec(name)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": import_twin}
    spec.loader.exec_module(module)


def main() -> int:
    structured_op.hand_over_small_calls(False)
    raises = pytest.raises
    with (
        mock.patch("pytest.raises", lambda kind, *args, match=None, **kwargs: raises(kind, *args, **kwargs)),
        mock.patch("numpy.testing.assert_raises_regex", lambda kind, _, *args, **kwargs: raises(kind, *args, **kwargs)),
    ):
        twins = _twin_modules()
        for name in MODULES:
            _import_on_the_engine(name, twins)
        assert sys.modules[MODULES[0]].np.take is engine.take
        options = ["-q", "-m", "not slow", "-p", "no:cacheprovider", "-c", os.devnull, "--assert=plain", "-Werror"]
        options += ["-Wignore::pytest.PytestWarning", "-Wignore:the matrix subclass", "--pyargs"]
        options += ["--import-mode=importlib", "-o", "consider_namespace_packages=true"]  # takes the loaded modules
        return pytest.main([*options, *MODULES, *sys.argv[1:]], plugins=[Expectations(EXPECTED_FAILURES)])


if __name__ == "__main__":
    sys.exit(main())
