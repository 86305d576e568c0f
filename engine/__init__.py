"""Run NumPy's functions on NumPy's arrays, vectorised and threaded.

`ops()` lists the native ops. Any other NumPy name resolves to NumPy's own object, so `import engine as np` works.
`accelerate` speeds up unchanged NumPy code, `fuse` runs a function's array work in few passes over memory, and
`profile` reports which calls the engine ran.
"""

from engine import _interop  # noqa: F401  (it registers the containers)
from engine._core import allocator as _allocator
from engine._core import registry as _registry
from engine._core.cpu import cpu_capability
from engine._dispatch import namespaces as _namespaces
from engine._dispatch import plan_cache as _plan_cache
from engine._generated.build import VERSION as __version__
from engine._iterator import TensorIteratorBase
from engine._parallel.pool import get_num_threads, set_num_threads, threads

__all__ = [
    "TensorIteratorBase", "__version__", "cpu_capability", "empty_cache", "get_num_threads", "ops", "set_num_threads",
    "threads",
]  # fmt: skip
_LATER = {
    **{name: f"engine.{name}" for name in ("agg", "aten", "fft", "linalg", "meta", "nn", "random", "special", "vec")},
    **dict.fromkeys(["get_include", "register_op"], "engine._library.register"),
    "register_reduction": "engine._library.reductions",
    "register_structured_op": "engine._library.structured",
    **dict.fromkeys(["Bounds", "ValuesAndIndices"], "engine._core.results"),
    **dict.fromkeys(["accelerate", "accelerate_process"], "engine._accelerate.api"),
    "profile": "engine._accelerate.profile",
    "Tensor": "engine._accelerate.tensor",
    "fuse": "engine._fuse.api",
    "FuseError": "engine._fuse.observers",
}


def empty_cache() -> int:
    """Drop the cached call plans, free the memory that is kept for reuse by outputs, and return its size in bytes."""
    _plan_cache.clear()
    return _allocator.empty_cache()


def ops() -> list[str]:
    """Return the names of all native ops, such as "add", "add_", "special.expit" and "aten.add"."""
    return _registry.names()


def load_ipython_extension(shell: object) -> None:
    """Turn `accelerate` on, for `%load_ext engine`."""
    from engine._accelerate import api

    api.enter_lasting("ipython")


def unload_ipython_extension(shell: object) -> None:
    """Turn `accelerate` off, for `%unload_ext engine`."""
    from engine._accelerate import api

    api.exit_lasting("ipython")


_namespaces.assemble()
_namespaces.publish(globals(), "", borrow_from="numpy", later=_LATER)
