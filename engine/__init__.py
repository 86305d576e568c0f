"""NumPy's functions on NumPy's arrays, vectorised and threaded.

`ops()` lists the native ops. Any other NumPy name resolves to NumPy's own object, so `import engine as np` works.
"""

from engine import _assembly, _registry
from engine._dispatch import cpu_capability
from engine._generated.build import VERSION as __version__
from engine._iterator import TensorIteratorBase
from engine._memory import empty_cache
from engine._parallel import get_num_threads, set_num_threads, threads

__all__ = [
    "TensorIteratorBase", "__version__", "cpu_capability", "empty_cache", "get_num_threads", "ops", "set_num_threads",
    "threads",
]  # fmt: skip
_LATER = {
    **{name: f"engine.{name}" for name in ("aten", "fft", "linalg", "meta", "nn", "random", "special")},
    **dict.fromkeys(["get_include", "register_op", "register_structured_op"], "engine._custom"),
    "accelerate": "engine._accelerate",
    "Tensor": "engine._tensor",
    "fuse": "engine._fuse.fused",
    "FuseError": "engine._fuse.recording",
}


def ops() -> list[str]:
    """The names of all native ops, such as "add", "add_", "special.expit" and "aten.add"."""
    return _registry.names()


_assembly.assemble()
_assembly.publish(globals(), "", borrow_from="numpy", later=_LATER)
