"""Each layer of the package imports only from those below it, and no module's imports lead back to it.

Imports inside functions count, and so do cimports.
"""

import graphlib
import re

import pytest

from tests.conftest import HAS_SOURCES, ROOT

# From the bottom. The public names are all that lies in no other layer. Any layer may import `_generated`.
LAYERS = [
    "_kernels", "_generated", "_core", "_parallel", "_loops", "_iterator", "_dispatch", "_ops", "_interop", "_library",
    "_accelerate", "_fuse", "public",
]  # fmt: skip

PATHS = [path for kind in ("py", "pyx", "pxd", "pxi") for path in ROOT.glob(f"engine/**/*.{kind}")]
pytestmark = pytest.mark.skipif(not HAS_SOURCES, reason="needs the sources")

_FROM = re.compile(r"(?:^|[:;])[ \t]*from (\.[\w.]*|engine\b[\w.]*) c?import (\([^)]*\)|.*)", re.MULTILINE)
_PLAIN = re.compile(r"(?:^|[:;])[ \t]*c?import (.*)", re.MULTILINE)
_BY_NAME = re.compile(r"""import_module\(f?["'](engine\b[\w.]*\w)["']""")
_PROSE = re.compile(r'""".*?"""|#[^\n]*', re.DOTALL)


def module_of(path):
    return path.rpartition(".")[0].replace("/", ".").removesuffix(".__init__")


def imports_in(sources):
    """Return the modules of the engine that each module imports, given the text of each file by its path."""
    found = {module_of(path): set() for path in sources}
    for path, text in sources.items():
        text, used = _PROSE.sub("", text).replace("\\\n", " "), found[module_of(path)]
        for source, names in _FROM.findall(text):
            if dots := len(source) - len(source.lstrip(".")):
                source = ".".join([*path.split("/")[:-dots], source[dots:]]).rstrip(".")
            members = [f"{source}.{name}" for name in re.findall(r"\w+|\*", re.sub(r" as \w+", "", names))]
            used |= {name if name in found else source for name in members}
        used |= {name for line in _PLAIN.findall(text) for name in re.findall(r"(?:^|, )(engine\b[\w.]*)", line)}
        used |= {*_BY_NAME.findall(text)}
    return {module: used - {module} for module, used in found.items()}


def layer_of(module):
    part = [*module.split("."), ""][1]
    return part if part in LAYERS else "public"


def upward_imports(imports):
    return sorted(
        (module, other)
        for module, used in imports.items()
        for other in used
        if LAYERS.index(layer_of(other)) > LAYERS.index(layer_of(module)) and layer_of(other) != "_generated"
    )


@pytest.fixture(scope="module")
def imports():
    return imports_in({path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8") for path in PATHS})


def test_the_table_has_every_layer(imports):
    private = {module.split(".")[1] for module in imports if re.match(r"engine\._[a-z]", module)}
    assert private - {"_bench"} == {*LAYERS[:-1]}  # _bench is a part of the command line
    assert "engine._iterator" in imports["engine._dispatch.ufunc"]


def test_no_import_leads_up(imports):
    assert upward_imports(imports) == []


def test_no_import_leads_back(imports):
    graphlib.TopologicalSorter(imports).prepare()


@pytest.mark.parametrize(
    "statement",
    [
        "from engine._ops import high",
        "from engine._ops.high import (\n        a,  # (the first)\n        b as c,\n    )",
        "from engine._ops.high cimport *",
        "import os, engine._ops.high as high",
        "cimport engine._ops.high",
        "from .._ops import high",
        "if late: from engine._ops import high",
        "importlib.import_module('engine._ops.high')",
    ],
)
def test_an_upward_import_inside_a_function_is_caught(statement):
    low = f'def f(late):\n    """Unlike\n    import engine._fuse\n    """\n    {statement}\n'
    imports = imports_in({"engine/_core/low.pyx": low, "engine/_ops/high.py": "from engine._core import low\n"})
    assert upward_imports(imports) == [("engine._core.low", "engine._ops.high")]
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(imports).prepare()
