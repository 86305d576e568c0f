"""Imports run one way. Those inside functions are the upward calls that docs/architecture.md names."""

import graphlib
import re

import pytest

from tests.conftest import ROOT

SOURCES = [path for kind in ("py", "pyx", "pxd") for path in ROOT.glob(f"engine/**/*.{kind}")]
pytestmark = pytest.mark.skipif(not SOURCES, reason="needs the sources")


def module_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


@pytest.fixture(scope="module")
def imports():
    found = {module_of(path): set() for path in SOURCES}
    for path in SOURCES:
        text = path.read_text(encoding="utf-8")
        for source, names in re.findall(r"^from (engine[\w.]*) c?import (\([^)]*\)|.*)", text, re.MULTILINE):
            members = [f"{source}.{name}" for name in re.findall(r"\w+", re.sub(r" as \w+|#.*", "", names))]
            found[module_of(path)] |= {name if name in found else source for name in members}
        found[module_of(path)] |= {*re.findall(r"^c?import (engine[\w.]*)", text, re.MULTILINE)}
    return {module: used - {module} for module, used in found.items()}


def test_no_import_leads_back(imports):
    order = [*graphlib.TopologicalSorter(imports).static_order()]
    assert (
        order.index("engine._parallel.pool") < order.index("engine._iterator") < order.index("engine._dispatch.ufunc")
    )


def test_kernels_know_nothing_above_them(imports):
    kernels = {module for module in imports if module.startswith("engine._kernels")}
    assert len(kernels) > 50
    assert {used for module in kernels for used in imports[module]} <= kernels
