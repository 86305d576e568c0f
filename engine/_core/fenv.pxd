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
    """This thread's floating-point flags, which are cleared. Clearing is slow, so it is done only if need be."""
    cdef int flags = fetestexcept(REPORTED_FLAGS)
    if flags:
        feclearexcept(flags)
    return flags
