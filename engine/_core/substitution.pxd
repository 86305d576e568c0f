cdef struct Substitution:
    bint is_running  # this thread is in an op that was called in place of NumPy
    bint refuses_flags  # that call goes to NumPy if it meets a floating-point error, so that the warning is NumPy's
    bint has_reported  # it has reported such an error, after writing its results, so it must not be made again

cdef Substitution* current() noexcept
