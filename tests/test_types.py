"""The stubs give mypy the right types, and those types are true of what the ops return."""

import ast
import doctest
import importlib
import re
import subprocess
import sys
import tomllib
import warnings

import numpy as np
import pytest
import scipy

import engine
from codegen import emit, schema, stubs
from engine._generated.docstrings import PAGES
from engine.meta import MetaArray
from tests.conftest import HAS_SOURCES, ROOT
from tests.records import RECORDS

MODULES = [f"engine.{namespace}".rstrip(".") for namespace in schema.NAMESPACES]
LISTED = stubs.read_cases(ROOT / "codegen" / "result_types.yaml")


def every_example():
    """Return a module with a function for each example in the ops' help."""
    lines = []
    for number, (body, _) in enumerate(PAGES.values()):
        statements = [example.source.strip() for example in doctest.DocTestParser().get_examples(body)]
        lines += [f"def example{number}() -> None:\n    " + "\n    ".join(statements)] * bool(statements)
    return "\n".join(lines)


def every_own_name():
    """Return a module that uses each public name that a namespace does not borrow."""
    lines = [f"import {module}" for module in MODULES] + [f"engine.{name}" for name in engine.ops()]
    for module in map(importlib.import_module, MODULES):
        lines += [f"{module.__name__}.{name}" for name in vars(module).get("_LATER", ())]
    return "\n".join(lines + [f"engine.{name}" for name in engine.__all__ if not hasattr(np, name)])


def test_mypy_infers_the_types_and_refuses_the_mistakes(tmp_path):
    pytest.importorskip("mypy")
    (tmp_path / "help_examples.py").write_text(every_example())
    (tmp_path / "own_names.py").write_text(every_own_name())
    # As for an installed package, mypy reads the engine's types and reports nothing about its code.
    options = ["--follow-imports=silent", "--cache-dir", ROOT / ".mypy_cache" / "usage"]
    files = [ROOT / "tests" / "typing_cases" / "usage.py", *tmp_path.iterdir()]
    done = subprocess.run([sys.executable, "-m", "mypy", *options, *files], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def fits(value, annotation, array):
    """Return whether a value has a type of result_types.yaml, where `A` stands for the class `array`."""
    text = ast.unparse(annotation)
    if isinstance(annotation, ast.Subscript):
        head, inner = ast.unparse(annotation.value), getattr(annotation.slice, "elts", [annotation.slice])
        if head != "tuple" or ast.unparse(inner[-1]) == "...":
            inner = inner[:1] * len(value)
        items_fit = len(inner) == len(value) and all(fits(*pair, array) for pair in zip(value, inner, strict=True))
        return items_fit and is_named(value, head)
    if text == "t.Floating":
        return isinstance(value, np.floating)
    if text.startswith("t."):
        return is_named(value, text)
    kinds = {"A": array, "None": type(None), "bool": bool, "np.bool": np.bool, "np.intp": np.intp}
    return type(value) is kinds[text] if text in kinds else "Any" in text


def is_named(value, name):
    return type(value).__name__.replace("Eigh", "Eig") == name.removeprefix("t.")


def applies(case, arguments, defaults):
    """Return whether a call's arguments fit the case's annotations."""
    values = {name: arguments.get(name, defaults[name]) for name in case.when if name in defaults}
    tests = {"int": lambda x: type(x) is int, "t.Shape": lambda x: x is not None}
    tests["NDArray[t.Floating]"] = lambda x: isinstance(x, np.ndarray) and issubclass(x.dtype.type, np.floating)
    return (values or not case.when) and all(
        tests[case.when[name]](value) if case.when[name] in tests else repr(value) in case.when[name]
        for name, value in values.items()
    )


@pytest.mark.parametrize("array", [np.ndarray, engine.Tensor, MetaArray], ids=lambda kind: kind.__name__)
def test_the_declared_result_types_are_those_of_real_calls(array):
    convert = {np.ndarray: np.copy, engine.Tensor: lambda x: engine.Tensor(x.copy()), MetaArray: engine.meta.like}[
        array
    ]
    wrong = set()
    for record in RECORDS:
        spec, is_method = record.op._spec, hasattr(record.op, "__self__")
        cases = stubs.cases_of(schema.Entry(spec.name, "", spec.kind, nout=spec.nout), LISTED)
        if is_method or cases[-1].returns == "twin" or (array is MetaArray and "dynamic_shape" in spec.tags):
            continue
        for call in record.short_calls(record.calls(record.dtypes[-1:])[:6]):
            parameters, arguments = call.op._overload.parameters, call.by_name()
            deciding = stubs.deciding([p for p in parameters if p.is_required])
            if call.op._spec != spec or not (
                array is np.ndarray or any(has_array(arguments[p.name]) for p in deciding)
            ):
                continue
            case = next(x for x in cases if applies(x, arguments, {p.name: p.default for p in parameters}))
            if array is not np.ndarray and not re.search(r"\bA\b", case.returns):
                continue
            converted = call.map(convert)
            with warnings.catch_warnings(action="ignore"):
                try:
                    result = call.op(*converted.args, **converted.kwargs)
                except ValueError as error:
                    assert array is MetaArray and "meta" in str(error)  # its result's size depends on values
                    continue
            if not fits(result, ast.parse(case.returns, mode="eval").body, array):
                wrong.add(f"{call.name} gives {type(result).__name__}, not {case.returns}")
    assert not wrong, "\n".join(["correct codegen/result_types.yaml:", *sorted(wrong)])


def has_array(value):
    return isinstance(value, np.ndarray) or (type(value) in (list, tuple) and any(map(has_array, value)))


def test_every_listed_result_type_belongs_to_an_op():
    assert LISTED.keys() <= {*engine.ops()}


@pytest.mark.skipif(np.lib.NumpyVersion(scipy.__version__) >= "1.19.0", reason="a newer SciPy may have more names")
def test_the_stub_of_special_lists_scipy_s_names():
    assert {name for name in engine.special.__all__ if f"special.{name}" not in engine.ops()} <= {*emit.scipy_names()}


@pytest.mark.skipif(not HAS_SOURCES, reason="needs the sources")
def test_every_stub_lies_in_a_package_that_ships_its_stubs():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    assert {"*.pyi", "py.typed"} <= {*settings["package-data"]["*"]}
    assert not [path for path in ROOT.glob("engine/**/*.pyi") if not path.with_name("__init__.py").exists()]
