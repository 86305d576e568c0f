"""The output cache."""

import sys
from pathlib import Path

import numpy as np
import pytest

import engine
from engine._core import allocator, system
from tests.conftest import SANITIZED

MIB = 2**20


def address(array):
    return array.ctypes.data


@pytest.mark.parametrize(("size", "cached"), [(2**17 - 1, False), (2**17, True), (5 * MIB, True)])
def test_a_dead_output_s_block_is_reused(size, cached):
    a = np.ones(size, np.uint8)
    engine.empty_cache()
    first = engine.add(a, a)
    where = address(first)
    del first
    assert (allocator.cache_info()[0] >= size) == cached
    second, third = engine.add(a, a), engine.add(a, 3)
    assert not cached or address(second) == where
    assert (second == 2).all() and (third == 4).all()


def test_results_are_ordinary_arrays():
    result = engine.add(np.arange(100_000.0), 1)
    assert result.flags.owndata and result.base is None and address(result) % 64 == 0
    for size in (300_000, 50):
        result.resize(size, refcheck=False)
        assert result[:50].tolist() == list(range(1, 51)) and not result[100_000:].any()
    view = engine.add(np.arange(100_000.0), 1)[-2:]
    engine.empty_cache()
    engine.multiply(np.zeros(100_000), 0)
    assert view.tolist() == [99_999, 100_000]
    assert np._core.multiarray.get_handler_name(np.empty(MIB)) == "default_allocator"


def test_the_default_limit():
    assert allocator.cache_info()[1] == min(2**30, system.usable_memory() // 16)


@pytest.mark.parametrize(("limit", "kept"), [(0, 0), (10 * MIB, 8 * MIB)])
def test_the_cache_is_bounded(limit, kept, run_python):
    program = """
        import numpy as np, engine
        results = [engine.add(np.ones(size * 2**20, "u1"), 1) for size in (4, 4, 4, 4, 16)]
        del results
        print(engine.empty_cache(), engine.empty_cache())
    """
    assert run_python(program, ENGINE_CACHE_BYTES=str(limit)) == f"{kept} 0"


@pytest.mark.skipif(sys.platform != "linux" or SANITIZED, reason="needs a limit on the address space")
def test_the_cache_is_emptied_before_a_memory_error(run_python):
    program = """
        import resource, numpy as np, engine
        make = lambda mib: engine.add(np.broadcast_to(np.uint8(1), mib * 2**20), 1)
        make(1)
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 300 * 2**20, -1))
        make(160)
        print(engine._core.allocator.cache_info()[0] >> 24 << 4, make(224)[-1])
        try:
            make(400)
        except MemoryError:
            print("refused", make(8)[0])
    """
    assert run_python(program, ENGINE_CACHE_BYTES=str(2**30), ENGINE_NUM_THREADS="1") == "160 2\nrefused 2"


def test_a_handler_of_the_user_s_own_makes_the_outputs(run_python):
    """The handler is a renamed copy of NumPy's. The numbers are places in its C API."""
    program = """
        import ctypes as c, numpy as np, engine
        pointer_in = c.PYFUNCTYPE(c.c_void_p, c.py_object, c.c_char_p)(("PyCapsule_GetPointer", c.pythonapi))
        capsule = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)(("PyCapsule_New", c.pythonapi))
        api = c.cast(pointer_in(np._core.multiarray._ARRAY_API, None), c.POINTER(c.c_void_p))
        kind, default = b"mem_handler", c.py_object.from_address(api[306]).value
        handler = c.create_string_buffer(b"mine\\0" + c.string_at(pointer_in(default, kind), 168)[5:])
        set_handler, name = c.PYFUNCTYPE(c.py_object, c.py_object)(api[304]), np._core.multiarray.get_handler_name
        a = np.ones(2**20)
        set_handler(capsule(handler, kind, None))
        print(name(engine.exp(a)), name())
        set_handler(default)
        print(name(engine.exp(a)))
    """
    assert run_python(program).split() == ["mine", "mine", "engine_output_cache"]


@pytest.mark.skipif(not Path("/sys/kernel/mm/transparent_hugepage").exists(), reason="needs Linux's huge pages")
@pytest.mark.parametrize("advise", [0, 1])
def test_huge_pages_follow_numpy_s_variable(advise, run_python):
    program = """
        import numpy as np, engine
        result = engine.add(np.broadcast_to(1.0, 2**21), 1)
        print(int(" hg " in open("/proc/self/smaps").read()))
    """
    assert run_python(program, NUMPY_MADVISE_HUGEPAGE=str(advise)) == str(advise)
