"""The choices of setup.py: which targets to build, and which modules to remove."""

import importlib

import pytest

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
    assert setup.chosen_targets() == cpu.supported_targets()[-1:]


def test_stale_modules_go_and_those_of_other_targets_stay(tmp_path, setup):
    kept = ["_iterator.abi.so", "_core/system.py", "_generated/avx2/basic.abi.so", "_generated/baseline/basic.abi.so"]
    stale = ["_dispatch.abi.so", "_core/_iterator.abi.so", "_generated/avx2/renamed.abi.so", "_accelerate.py"]
    paths = {name: tmp_path / "engine" / name for name in kept + stale}
    for path in paths.values():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    setup.remove_stale_modules(tmp_path, ["engine._iterator", "engine._generated.avx2.basic"])
    assert [name for name, path in paths.items() if path.exists()] == kept
