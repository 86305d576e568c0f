"""Every public op has help: its twin's docstring, or parameters, results and an example that runs."""

import doctest
import functools
import inspect
import pydoc
import re
import subprocess
import sys

import numpy as np
import pytest
import scipy.special
from engine._generated.docstrings import PAGES

import engine
from codegen import docstrings, reference, schema
from engine._core import registry
from tests.conftest import ROOT

LIBRARIES = {"": np, "linalg": np.linalg, "fft": np.fft, "random": np.random, "special": scipy.special}
NUMBER = re.compile(r"([-+]?\d+\.?\d*(?:e[-+]\d+)?)")


@pytest.fixture(scope="module")
def entries():
    return schema.load((ROOT / "ops.yaml").read_text(encoding="utf-8"), ROOT / "engine")


def ops_in(namespace):
    return [*dict.fromkeys(op._overload.names[0] for op in registry.namespace(namespace).values())]


def section(op, title):
    found = re.search(rf"^{title}\n-+\n(.*?)(?=\n\n[^\n]+\n[-=]+\n|\Z)", op.__doc__, re.MULTILINE | re.DOTALL)
    return found[1] if found else ""


def test_help_shows_the_summary_then_the_differences_then_numpy_s_text():
    text = pydoc.render_doc(engine.quantile, renderer=pydoc.plaintext)
    marks = [engine.quantile._spec.summary, "A quantile beside an infinity", "From numpy.quantile", "Hyndman"]
    assert [text.index(mark) for mark in marks] == sorted(text.index(mark) for mark in marks)
    assert engine.quantile.__doc__.endswith(inspect.getdoc(np.quantile))


@pytest.mark.parametrize(
    ("op", "twin"),
    [
        (engine.add.reduce, np.add.reduce),
        (engine.linalg.matmul, np.linalg.matmul),
        (engine.amax, np.amax),
        (engine.mul, np.multiply),
        (engine.sigmoid, scipy.special.expit),
        (engine.special.i0, scipy.special.i0),
        (engine.i0, np.i0),
    ],
)
def test_the_twin_is_the_function_that_the_op_stands_for(op, twin):
    assert op.__doc__.endswith(inspect.getdoc(twin))


def test_a_twin_that_the_installed_library_lacks_is_named(monkeypatch):
    monkeypatch.delattr(np, "cumulative_sum")
    assert "`numpy.cumulative_sum`, which the installed version lacks" in engine.cumulative_sum.__doc__


@pytest.mark.parametrize("namespace", schema.NAMESPACES)
def test_every_op_has_a_twin_a_base_op_or_a_page_of_its_own(namespace):
    """Add what is missing to codegen/help/."""
    for name in ops_in(namespace):
        op = registry.lookup(name)
        if base := re.search(r"This is .*? `engine\.([\w.]+)`", op.__doc__):
            assert registry.lookup(base[1]) is not op and registry.lookup(base[1])._spec == op._spec
        if not PAGES[name][1] and (section(op, "Returns") or not base):
            labels = re.findall(r"^(\w[\w, ]*?)(?: : .*)?\n    \S", section(op, "Parameters"), re.MULTILINE)
            assert ", ".join(labels).split(", ") == [*inspect.signature(op).parameters], name
            assert section(op, "Returns") and f"{base[1] if base else name}(" in section(op, "Examples"), name
        elif not base:
            is_too_new = op._spec.fallback and "which the installed version lacks" in op.__doc__
            assert is_too_new or re.search(r"^From (numpy|scipy)\.\S+, in .*\n=+\n.", op.__doc__, re.MULTILINE), name
        if namespace in LIBRARIES and op.__name__ in vars(LIBRARIES[namespace]):
            assert op.__doc__.endswith(inspect.getdoc(getattr(LIBRARIES[namespace], op.__name__))), name


class NumbersToFourPlaces(doctest.OutputChecker):
    """Compare the numbers by value, since a last bit or the sign of a zero may depend on the instruction set."""

    def check_output(self, want, got, optionflags):
        wanted, gotten = (NUMBER.split(re.sub(r"\s", "", text)) for text in (want, got))
        numbers = functools.partial(np.array, dtype=float)
        return wanted[::2] == gotten[::2] and np.allclose(numbers(wanted[1::2]), numbers(gotten[1::2]), 0, 1.01e-4)


@pytest.mark.parametrize("namespace", schema.NAMESPACES)
def test_the_examples_print_what_they_show(namespace):
    runner, report = doctest.DocTestRunner(NumbersToFourPlaces(), verbose=False), []
    for name in ops_in(namespace):
        example = doctest.DocTestParser().get_doctest(PAGES[name][0], {}, name, None, None)
        assert not example.examples or example.examples[-1].want, name
        runner.run(example, out=report.append)
    assert not report, "".join(report)


def test_a_wrong_example_would_fail():
    check = functools.partial(NumbersToFourPlaces().check_output, "array([1. , 0.5])", optionflags=0)
    assert check("array([1.00001, 0.5])")
    assert not any(map(check, ["array([1. , 0.501])", "array([-1. , 0.5])", "array([1.])", "(1., 0.5)"]))


def test_every_text_and_every_difference_is_about_an_op(entries):
    assert docstrings.read_texts(ROOT / "codegen" / "help").keys() <= {*engine.ops()}
    rows = [*docstrings.read_differences(ROOT / "docs", entries)]
    assert rows and not [row.call for row in rows if not row.entries], "list the row's ops in <!-- ops: ... -->"


def test_only_a_request_loads_the_help_and_none_loads_a_peer():
    script = """
import sys, engine
engine.Tensor([1.0]).sigmoid(), engine.erf(engine.quantile([1.0, 2.0], 0.5))
assert "engine._generated.docstrings" not in sys.modules and "scipy.special" not in sys.modules
assert engine.nn.conv2d.__doc__ and engine.aten.add.__doc__ and engine.agg.ffill.__doc__
assert not {"torch", "numbagg", "bottleneck", "scipy.special"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT)


def test_help_works_without_docstrings():
    script = "import engine; print(engine.add.__doc__, engine.quantile.__doc__, engine.add.reduce.__doc__)"
    done = subprocess.run([sys.executable, "-B", "-OO", "-c", script], check=True, cwd=ROOT, capture_output=True)
    assert b"A quantile beside an infinity" in done.stdout


def test_the_op_reference_is_current():
    pages = reference.pages(ROOT)
    written = {path: path.read_text(encoding="utf-8") for path in (ROOT / "docs" / "reference" / "ops").iterdir()}
    stale = [path.name for path in pages | written if pages.get(path) != written.get(path)]
    assert not stale, "run `python -m codegen.reference`"
    for name in engine.ops():
        namespace, _, short = name.rpartition(".")
        page = next(text for path, text in pages.items() if path.stem == f"engine.{namespace}".rstrip("."))
        assert re.search(rf"`{short.removesuffix('_')}[`(]", page), name
