"""The manual's examples run, and its quotations from the source are current."""

import re

import pytest

from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_examples_run(page):
    for block in blocks(page, "python"):
        exec(block, {})


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("yaml", "ops.yaml"),
        ("cython", "engine/_kernels/elementwise/division/divisors.pxd"),
        ("text", "tests/records/arithmetic.py"),
    ],
)
def test_the_worked_example_is_the_source(language, source):
    assert blocks(ROOT / "docs" / "adding-an-op.md", language)[0].strip() in (ROOT / source).read_text()
