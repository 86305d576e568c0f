"""Python threads share the engine's caches and hooks, with the GIL and without it."""

import sys

import pytest

from tests.parallel.races import RACES


@pytest.mark.parametrize("name", RACES)
def test_threads_that_meet_get_right_results(name, run_python):
    run_python(
        f"import runpy, sys; sys.argv[1:] = ['{name}']; runpy.run_module('tests.parallel.races', {{}}, '__main__')"
    )


@pytest.mark.skipif("t" not in sys.abiflags, reason="needs a free-threaded Python")
def test_no_module_turns_the_gil_on(run_python):
    program = """
        import importlib, pathlib, sys, sysconfig, engine
        from engine._core.cpu import supported_targets
        from engine._generated.build import TARGETS
        root = pathlib.Path(engine.__file__).parent
        for path in root.rglob("*" + sysconfig.get_config_var("EXT_SUFFIX")):
            if path.parent.name in supported_targets() or path.parent.name not in TARGETS:
                name = ".".join(path.relative_to(root.parent).parts)
                importlib.import_module(name.removesuffix(sysconfig.get_config_var("EXT_SUFFIX")))
        print(sys._is_gil_enabled(), {"engine._generated.cython_runtime", "engine._fuse.proxy"} <= {*sys.modules})
    """
    assert run_python(program) == "False True"
