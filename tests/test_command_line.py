"""`python -m engine`."""

import subprocess
import sys

import numpy as np

import engine
from engine import _bench
from tests.conftest import ROOT


def test_info_names_target_threads_and_build():
    text = subprocess.run([sys.executable, "-m", "engine", "info"], cwd=ROOT, capture_output=True, text=True).stdout
    facts = {line[:14].strip(): line[14:] for line in text.splitlines()}
    assert facts["target"].startswith(engine.cpu_capability())
    assert int(facts["threads"].split()[0]) == engine.get_num_threads()
    assert ("without OpenMP" in facts["threads"]) != engine._parallel.pool.HAS_OPENMP
    assert "Cython" in facts["built with"]


def test_bench_checks_results(monkeypatch, capsys):
    monkeypatch.setattr(_bench, "_best_time", lambda call: 1.0)
    assert _bench.run() == 0
    assert "DIFFERS" not in capsys.readouterr().out
    monkeypatch.setattr(_bench, "_cases", lambda: [("wrong", "exp", (np.ones(3),))])
    monkeypatch.setattr(engine, "exp", lambda x: np.exp(x) * (1 + 1e-14))
    assert _bench.run() == 1
    assert "1 of 1 results differ" in capsys.readouterr().out
