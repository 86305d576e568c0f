"""The manual's examples run, its links lead somewhere, and its quotations from the source are current."""

import re

import pytest

from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_examples_run(page):
    for block in blocks(page, "python"):
        exec(block, {})


@pytest.mark.parametrize(
    ("language", "number", "source"),
    [
        ("yaml", 0, "ops.yaml"),
        ("cython", 0, "engine/_kernels/elementwise/division/divisors.pxd"),
        ("text", 0, "tests/records/elementwise/arithmetic.py"),
        ("yaml", 1, "ops.yaml"),
        ("py", 0, "engine/_ops/shape/parts.py"),
        ("cython", 1, "engine/_kernels/shape/parameters.pxd"),
    ],
)
def test_the_worked_examples_are_the_source(language, number, source):
    assert blocks(ROOT / "docs/internals/adding-an-op.md", language)[number].strip() in (ROOT / source).read_text()


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    """Return the anchors that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_pages_and_headings(page):
    for link in re.findall(r"\]\((?!http)([^)]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
