"""Hand a call to the NumPy or SciPy function that the op's entry names, and count it under its reason.

Every such call goes through here.
"""

cimport cython

from engine._core cimport substitution
from engine._core.sharing cimport add_to
from engine._dispatch cimport profiling

import numpy as np

from engine._core.arguments import NoKernel
from engine._core.substitution import HandOver

NO_KERNEL = NoKernel.reason
FOREIGN_ARRAY = "an operand is a subclass, or overrides NumPy"
UNKNOWN_KEYWORD = "only the installed library has a keyword"

cdef dict fallbacks = {}
cdef type DISPATCHER = type(np.sort)


@cython.final
cdef class Fallback:
    cdef object take(self):
        """Count a call, and return the function that is to get it."""
        if substitution.current().is_running:
            raise HandOver(self.reason)
        add_to(&self.calls, 1)
        profiling.note_fallback(self.reason)
        return self.function

    cdef object take_plain(self):
        """Count a call whose arguments override nothing, and return the function without NumPy's override check."""
        self.take()
        return self.undispatched

    def __call__(self, *args, **kwargs):
        return self.take()(*args, **kwargs)


def fallback_for(spec, str reason):
    """Return a callable that passes its arguments to the op's fallback function."""
    key, function = (spec.name, reason), spec.fallback_function()
    cdef Fallback made, known = fallbacks.get(key)
    if function is None:
        raise TypeError(f"{spec.short_name}: {reason}; that needs {spec.fallback}, which a newer version has")
    if known is not None and known.function is function:
        return known
    made = Fallback()
    made.function, made.reason = function, reason
    made.undispatched = function.__wrapped__ if type(function) is DISPATCHER else function
    if known is None:
        return fallbacks.setdefault(key, made)
    made.calls, fallbacks[key] = known.calls, made  # the program has replaced the library's function
    return made


def counts():
    """Return how many calls have been handed over, by the op's name and the reason."""
    return {key: (<Fallback>fallback).calls for key, fallback in fallbacks.copy().items()}
