"""The commands that show speed: `make demo`, and `make figures` on results that are made up here."""

import functools
import importlib
import itertools
import math
import re

import numpy as np

from engine import _bench
from tests.conftest import ROOT
from tools import demo, figures


def made_up_run():
    """Return asv's results for the page's benchmarks, in which NumPy takes 6 ms at best and all else 2 ms."""
    results = {}
    for name, pattern in figures.BENCHMARKS.values():
        module, *path = name.split(".")
        owner = importlib.import_module(f"asv_bench.benchmarks.{module}")
        assert callable(functools.reduce(getattr, path, owner))
        params = [[*map(repr, values)] for values in getattr(getattr(owner, path[0]), "params", [])]
        cases = [f"({', '.join(case)})" for case in itertools.product(*params)]
        times = [(6e-3 if "'numpy'" in case else 2e-3) if re.match(pattern, case) else None for case in cases]
        samples = [time and [1.0, time] for time in times]
        results[name] = [[time and 0.5 for time in times], params, samples] if "time" in name else [times, params]
    return {"result_columns": ["result", "params", "samples"], "results": results}


def test_the_page_shows_only_what_is_measured():
    results, versions = figures.read(made_up_run()), dict.fromkeys(["numpy", "scipy", "torch"], "1")
    page = figures.render("performance", results, machine="a machine", versions=versions, python="3")
    assert "| `add` | 8M | 2 ms | 3 | 1 |" in page and "| `sum` | 100 ns | 300 ns | 100 ns | 300 ns |" in page
    assert [line for line in page.splitlines() if "|  |" in line] == []
    assert "the geometric mean is 3 times" in figures.render("headline", results)
    headings = functools.partial(re.findall, r"^#+ .*", flags=re.MULTILINE)
    assert headings(page) == headings((ROOT / "docs/reference/performance.md").read_text())


def test_figures_have_two_digits():
    assert [*map(figures.two_digits, [0.8449, 12.6, 1234, math.nan])] == ["0.84", "13", "1,200", ""]
    assert [*map(figures.duration, [3.21e-7, 1.5e-6, 0.0456, 2.0])] == ["320 ns", "1.5 µs", "46 ms", "2 s"]


def test_the_demo_checks_its_programs(monkeypatch, capsys):
    monkeypatch.setattr(_bench, "_best_time", lambda call: 1.0)
    assert demo.run_programs() == 0 and capsys.readouterr().out.count("agrees") == len(demo.PROGRAMS)
    calls = itertools.count()
    monkeypatch.setattr(demo, "PROGRAMS", {"changing": (lambda x: np.sin(x) + next(calls), [3])})
    assert demo.run_programs() == 1 and "DIFFERS" in capsys.readouterr().out
