"""NumPy's functions on NumPy's arrays, vectorised and threaded.

`ops()` lists the native ops. Any other NumPy name resolves to NumPy's own object, so `import engine as np` works.
"""

import numpy as _numpy

from engine import _assembly, _registry

_assembly.assemble()

from engine import aten, fft, linalg, meta, nn, random, special  # noqa: E402
from engine._dispatch import cpu_capability  # noqa: E402
from engine._generated.build import VERSION as __version__  # noqa: E402
from engine._iterator import TensorIteratorBase  # noqa: E402
from engine._memory import empty_cache  # noqa: E402
from engine._parallel import get_num_threads, set_num_threads, threads  # noqa: E402

__all__ = [
    "TensorIteratorBase", "__version__", "aten", "cpu_capability", "empty_cache", "fft", "get_num_threads", "linalg",
    "meta", "nn", "ops", "random", "set_num_threads", "special", "threads",
]  # fmt: skip


def ops() -> list[str]:
    """The names of all native ops, such as "add", "add_", "special.expit" and "aten.add"."""
    return _registry.names()


_assembly.publish(globals(), "", borrow_from=_numpy.__name__)
