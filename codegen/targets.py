"""Name the instruction sets, and read which of them an op or a kernel module gains from."""

from __future__ import annotations

import importlib.util
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from codegen.errors import listed, require

if TYPE_CHECKING:
    from engine.vec import _compiling
else:  # the package cannot be imported before it is built
    _spec = importlib.util.spec_from_file_location("_compiling", Path(__file__).parents[1] / "engine/vec/_compiling.py")
    _compiling = importlib.util.module_from_spec(_spec)
    _spec.loader.exec_module(_compiling)

compiling = _compiling
TARGETS = tuple(compiling.TARGETS)


def parse(names: Any, where: str = "targets") -> tuple[str, ...]:
    """Check a list of targets. It may skip none, or AVX-512 would round with FMA and AVX2 without."""
    names = tuple(listed(names))
    require(names and names == TARGETS[: len(names)], f"{where} must be {', '.join(TARGETS)}, or the first of these")
    return names


def of_module(path: Path) -> tuple[str, ...]:
    """Return the targets that a kernel module names in a comment such as `# targets: baseline, avx2`, or all."""
    found = re.search(r"^# targets:(.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return parse(found[1].replace(",", " ").split(), f"{path}: targets") if found else TARGETS
