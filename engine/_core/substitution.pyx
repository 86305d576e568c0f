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
