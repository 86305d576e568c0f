cdef extern from "<fenv.h>" nogil:
    ctypedef struct fenv_t:
        pass
    enum:
        FE_DIVBYZERO, FE_OVERFLOW, FE_UNDERFLOW, FE_INVALID
        REPORTED_FLAGS "(FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW | FE_INVALID)"
    int fegetenv(fenv_t*)
    int fesetenv(const fenv_t*)
    int fetestexcept(int)
    int feclearexcept(int)
    int feraiseexcept(int)


cdef inline int take_flags() noexcept nogil:
    """Return this thread's floating-point flags, and clear them. Clearing is slow, so it is skipped if none is set."""
    cdef int flags = fetestexcept(REPORTED_FLAGS)
    if flags:
        feclearexcept(flags)
    return flags
