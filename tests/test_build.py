"""The choices of setup.py: which targets to build, and which modules to remove."""

import importlib
import sys

import pytest
from setuptools import Distribution, Extension

from codegen import targets
from codegen.errors import SchemaError
from tests.conftest import ROOT


@pytest.fixture
def setup(monkeypatch):
    monkeypatch.chdir(ROOT)
    return importlib.import_module("setup")


def test_a_kernel_module_names_its_targets_in_a_comment(tmp_path, setup):
    def serving(text):
        (tmp_path / "kernels.pyx").write_text(text)
        return [setup.built_for(target, targets.of_module(tmp_path / "kernels.pyx")) for target in targets.TARGETS]

    assert serving("addresses = {}") == ["baseline", "avx2", "avx512"]
    assert serving('"""Kernels."""\n# targets: baseline, avx2\n') == ["baseline", "avx2", "avx2"]
    assert serving("# targets: baseline") == ["baseline"] * 3
    with pytest.raises(SchemaError, match=r"kernels\.pyx: targets must be"):
        serving("# targets: baseline, avx512")


def test_two_kernel_modules_may_not_share_a_name(setup):
    with pytest.raises(SystemExit, match=r"different names: .*vec/transfer\.pyx"):
        setup.find_kernels(["transfer"])


def test_native_is_the_target_that_the_engine_would_choose(setup, monkeypatch):
    from engine._core import cpu

    monkeypatch.setenv("ENGINE_TARGETS", "native")
    monkeypatch.setattr(cpu.build, "TARGETS", targets.TARGETS)
    assert setup.compiling.chosen_targets() == cpu.supported_targets()[-1:]


def test_stale_modules_go_and_those_of_other_targets_stay(tmp_path, setup):
    kept = ["_iterator.abi.so", "_core/system.py", "_generated/avx2/basic.abi.so", "_generated/baseline/basic.abi.so"]
    stale = ["_dispatch.abi.so", "_core/_iterator.abi.so", "_generated/avx2/renamed.abi.so", "_accelerate.py"]
    paths = {name: tmp_path / "engine" / name for name in kept + stale}
    for path in paths.values():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    setup.remove_stale_modules(tmp_path, ["engine._iterator", "engine._generated.avx2.basic"])
    assert [name for name, path in paths.items() if path.exists()] == kept


def test_apple_s_compiler_gets_openmp_through_the_user_s_flags(tmp_path, setup, monkeypatch, capsys):
    """The compiler here accepts only what Apple's does, with a libomp from Homebrew."""
    compiler = tmp_path / "compiler"
    wanted = "-I/brew/include -Xpreprocessor -fopenmp * -L/brew/lib -lomp"
    compiler.write_text(f'case "$*" in {wanted.replace(" ", "?")}) exit 0;; esac; exit 1')
    monkeypatch.setattr(setup.compiling, "COMPILER", ["sh", str(compiler)])
    for name in ("ENGINE_OPENMP", "CXXFLAGS", "LDFLAGS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("CPPFLAGS", "-I/brew/include")
    assert setup.openmp_flags() == ([], []) and "without OpenMP" in capsys.readouterr().err
    monkeypatch.setenv("LDFLAGS", "-L/brew/lib")
    assert setup.openmp_flags() == (["-Xpreprocessor", "-fopenmp"], ["-lomp"])
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setenv("ARCHFLAGS", "-arch arm64 -arch x86_64")
    compiler.write_text('case "$*" in *-arch?x86_64*) exit 1;; esac')  # its libomp is for arm64 alone
    assert setup.openmp_flags() == ([], [])


@pytest.mark.parametrize("variable", ["ARCHFLAGS", "CPPFLAGS", "CXXFLAGS"])
def test_architectures_come_from_each_variable_that_reaches_the_compiler(setup, monkeypatch, variable):
    monkeypatch.setenv(variable, "-arch arm64 -arch x86_64")
    assert setup.compiling.architectures() == {"arm64", "x86_64"}


def test_several_architectures_get_the_baseline_and_no_precompiled_header(setup, monkeypatch):
    shared = []
    monkeypatch.delenv("ENGINE_TARGETS", raising=False)
    monkeypatch.setattr(setup.build_ext, "build_extensions", lambda self: None)
    monkeypatch.setattr(setup.ParallelBuild, "share_headers", lambda self, modules, header: shared.append(modules))
    command = setup.ParallelBuild(Distribution({"ext_modules": [Extension(name, ["none.cpp"]) for name in "abcd"]}))
    command.ensure_finalized()
    for flags, expected, groups in [
        ("-arch arm64 -arch x86_64", ["baseline"], 0),
        ("-arch x86_64", targets.TARGETS, 1),
    ]:
        monkeypatch.setenv("ARCHFLAGS", flags)
        command.build_extensions()
        assert (setup.compiling.chosen_targets(), len(shared)) == ([*expected], groups)
