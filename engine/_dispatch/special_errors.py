"""Report the errors of special functions as `scipy.special.errstate` asks.

The kernels do not classify their errors, so while a thread asks for any, SciPy's function sees its operands first.
Reading SciPy's setting takes microseconds, so it is read only after a change made through this module.
"""

from __future__ import annotations

import contextlib
import threading
from typing import Any

import numpy as np
import scipy.special

from engine._dispatch import ufunc


def _note_setting() -> None:
    # SciPy raises "memory" by default. That error is about its own allocations, and no kernel has it.
    is_watching = any(action != "ignore" and kind != "memory" for kind, action in scipy.special.geterr().items())
    (ufunc.scipy_watchers.setdefault if is_watching else ufunc.scipy_watchers.pop)(threading.get_ident(), _report)


def _report(function: Any, inputs: list[Any], where: Any) -> None:
    if where is not True:
        *inputs, where = np.broadcast_arrays(*inputs, np.asarray(where, bool))
        inputs = [x[where] for x in inputs]
    with np.errstate(all="ignore"), contextlib.suppress(TypeError):  # SciPy lacks some of the engine's dtypes
        function(*inputs)


def seterr(**actions: str) -> dict[str, str]:
    """Set how the errors of special functions are handled, as `scipy.special.seterr` does."""
    previous = scipy.special.seterr(**actions)
    _note_setting()
    return previous


class errstate(scipy.special.errstate):  # type: ignore[misc]
    """Set how the errors of special functions are handled within a `with` block, as `scipy.special.errstate` does."""

    def __enter__(self) -> None:
        super().__enter__()
        _note_setting()

    def __exit__(self, *exception: object) -> None:
        super().__exit__(*exception)
        _note_setting()
