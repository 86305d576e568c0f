"""Instruction sets: the choice among them, and the kernels' tests on each that this CPU runs."""

import math
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import engine
from engine._core.cpu import supported_targets
from tests.conftest import ROOT, SANITIZED


@pytest.mark.parametrize("target", [name for name in supported_targets() if name != engine.cpu_capability()])
def test_kernels_on_another_target(target):
    command = [sys.executable, "-m", "pytest", "-q", "-x", "-m", "per_target", "-p", "no:cacheprovider"]
    environment = os.environ | {"ENGINE_CPU_CAPABILITY": target}
    done = subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:]


@pytest.mark.parametrize("target", supported_targets())
def test_the_override_decides_which_kernels_load(target, run_python):
    program = """
        import sys, engine
        engine.exp(1.0)
        print(engine.cpu_capability(), *{name.split(".")[2] for name in sys.modules if name.count(".") == 3
                                         and name.startswith("engine._generated")})
    """
    assert run_python(program, ENGINE_CPU_CAPABILITY=target) == f"{target} {target}"


@pytest.mark.parametrize("target", supported_targets())
def test_an_op_that_gains_nothing_from_a_target_runs_on_a_lower_one(target, run_python):
    program = """
        import sys, engine
        print(f"{engine.special.gammaln(5.0):.9f}", end=" ")
        print(*[name for name in sys.modules if name.count(".") == 3 and name.endswith(".up_to_avx2")])
    """
    module = f"engine._generated.{'baseline' if target == 'baseline' else 'avx2'}.up_to_avx2"
    assert run_python(program, ENGINE_CPU_CAPABILITY=target) == f"{math.log(24):.9f} {module}"


def test_an_unknown_target_is_refused(run_python):
    with pytest.raises(AssertionError, match="ENGINE_CPU_CAPABILITY must be baseline, avx2 or avx512, not 'mmx'"):
        run_python("import engine", ENGINE_CPU_CAPABILITY="mmx")


def test_a_build_without_a_target_for_this_cpu_says_so(monkeypatch):
    monkeypatch.setattr(engine._generated.build, "TARGETS", ())
    with pytest.raises(ImportError, match="this CPU does not run"):
        engine._core.cpu.choose_target()


def test_a_target_beyond_the_cpu_falls_back_with_a_warning(run_python):
    program = """
        import warnings
        with warnings.catch_warnings(record=True) as caught:
            import engine
        print(engine.cpu_capability(), len(caught))
    """
    best = supported_targets()[-1]
    assert run_python(program, ENGINE_CPU_CAPABILITY="avx512") == f"{best} {int(best != 'avx512')}"


@pytest.mark.skipif(not Path("/proc/cpuinfo").exists(), reason="needs Linux's list of CPU flags")
def test_the_best_target_is_the_default(run_python):
    flags = set(re.findall(r"\w+", Path("/proc/cpuinfo").read_text()))
    needs = {"avx2": {"avx2", "fma", "f16c"}, "avx512": {"avx512f", "avx512bw", "avx512dq", "avx512vl"}}
    build = engine._generated.build
    usable = [t for t in build.TARGETS if needs.get(t, set()) <= flags or build.EMULATES_AVX512]
    assert run_python("import engine; print(engine.cpu_capability())", ENGINE_CPU_CAPABILITY="") == usable[-1]


@pytest.mark.skipif(
    not shutil.which("qemu-x86_64") or supported_targets()[:2] != ["baseline", "avx2"], reason="needs qemu-user"
)
@pytest.mark.skipif(SANITIZED, reason="ASan does not start under qemu")
def test_a_cpu_without_avx_gets_the_baseline_s_results(run_python):
    """Every module is loaded, as static initialisers could hold AVX too. BLAS picks its own kernels by the CPU."""
    program = textwrap.dedent("""
        import importlib, pkgutil, engine
        from tests import workload
        for module in pkgutil.iter_modules(importlib.import_module("engine._generated.baseline").__path__):
            importlib.import_module(f"engine._generated.baseline.{module.name}")
        found = workload.digests(64)
        by_blas = ("matmul", "solve", "cholesky", "svd")
        print(engine.cpu_capability(), [item for item in found.items() if item[0] not in by_blas])
    """)
    command = ["qemu-x86_64", "-cpu", "Nehalem", sys.executable, "-c", program]
    environment = os.environ | {"ENGINE_CPU_CAPABILITY": ""}
    done = subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.strip() == run_python(program, ENGINE_CPU_CAPABILITY="baseline")
