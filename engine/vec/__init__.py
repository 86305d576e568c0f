"""Vector formulas in your own Cython code, which says `from engine.vec cimport *`.

`__init__.pxd` lists what a formula is written with, and `engine.vec.build` compiles a file of formulas for each
instruction set. docs/guide/formulas.md is the guide.
"""

import os

from engine._core import cpu as _cpu


def _best_build(loader: bytes) -> bytes:
    """Return the path of the build that the module in the file `loader` runs. Compiled modules call this."""
    folder, name = os.path.split(os.fsdecode(loader))
    stem, _, suffix = name.partition(".")
    for target in reversed(_cpu.usable_targets()):
        if os.path.exists(path := os.path.join(folder or os.curdir, f"_{stem}_{target}.{suffix}")):
            return os.fsencode(path)
    raise ImportError(f"{stem} was built for no instruction set up to {_cpu.cpu_capability()}, which the engine runs")
