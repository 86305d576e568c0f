"""engine.profile."""

import inspect
import time

import numpy as np
import pytest

import engine
from tests.as_numpy import watch

X = np.linspace(1, 2, 100_000)


def rows_of(report):
    return {(row.op, row.ran_on, row.reason, row.calls) for row in report.rows}


def test_it_counts_direct_calls_tensors_and_fallbacks():
    wide, tensor = X[:9].astype(np.longdouble), engine.Tensor(X)
    with engine.profile() as report:
        engine.sin(X), engine.sin(X), engine.sin(wide), engine.median(X), tensor * 2, np.cos(X)
    engine.sin(X)
    assert rows_of(report) == {
        ("sin", "engine", "", 2),
        ("sin", "NumPy", "no kernel takes the dtypes or options", 1),
        ("median", "engine", "", 1),
        ("multiply", "engine", "", 1),
    }


@pytest.mark.parametrize(
    ("call", "op", "reason"),
    [
        (lambda: X[:9] + 1, "add", "small"),
        (lambda: np.sin(X.view(np.recarray)), "sin", "subclass"),
        (lambda: np.partition(X, 3), "partition", "would differ"),
        (lambda: np.flip(X), "flip", "no such op"),
        (lambda: watch(np.add, (X, X[1:])), "add", "refuses"),
    ],
)
def test_it_says_why_numpy_ran_a_call(call, op, reason):
    with engine.accelerate(), engine.profile() as report:
        call()
    (row,) = [row for row in report.rows if row.op == op]
    assert row.ran_on == "NumPy" and reason in row.reason and row.reason in str(report)


def test_time_is_counted_once_and_by_the_user_s_line():
    def slowly(row):
        time.sleep(0.02)
        return np.sin(row)

    with engine.accelerate(), engine.profile() as outer:
        np.cos(X)
        with engine.profile() as inner:
            line, _ = inspect.currentframe().f_lineno, np.apply_along_axis(slowly, 0, X)
    assert "cos" in {row.op for row in outer.rows} - {row.op for row in inner.rows}
    assert 0.02 <= sum(row.seconds for row in inner.rows) <= inner.seconds <= outer.seconds
    costliest = inner.lines[0]
    assert (costliest.file, costliest.number) == (__file__, line) and costliest.numpy_seconds >= 0.02
    assert f"test_profile.py:{line}" in str(inner)


def test_an_empty_report_prints():
    with engine.profile() as report:
        pass
    assert not report.rows and "0.0 in the engine" in str(report)
