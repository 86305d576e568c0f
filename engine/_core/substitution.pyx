"""Keep each thread's state while an op runs in place of a NumPy function, as in `accelerate`, `Tensor` and `fuse`.

Such a call must do what NumPy would. Where the engine finds that it would not, it raises HandOver.
"""

cdef extern from *:
    """
    alignas(8) static thread_local char engine_substitution[16];
    """
    char engine_substitution[16]


class HandOver(Exception):
    """Abandon a call that runs in place of NumPy's, before an input has been changed. The message is the reason."""


cdef Substitution* current() noexcept:
    return <Substitution*>engine_substitution


def leave_warning_to_numpy():
    """Hand over a call that is about to warn, if NumPy can still make it, so that only NumPy's warning is seen."""
    if current().refuses_flags:
        raise HandOver("a warning is due")
