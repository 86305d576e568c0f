from engine._kernels.vec cimport Mask, Vec


cdef extern from "engine/_kernels/elementwise/analytic/c99.h" namespace "c99" nogil:
    ctypedef struct Number:
        pass
    Number cexp(Number)
    Number clog(Number)
    Number csqrt(Number)
    Number csinh(Number)
    Number ccosh(Number)
    Number ctanh(Number)
    Number casinh(Number)
    Number cacos(Number)
    Number catanh(Number)
    Number cpow(Number, Number)
    # patch(re, im, mask, function, *parts) replaces the masked lanes of a result by the function's values.
    void patch(Vec[float]*, Vec[float]*, Mask, ...)
    void patch(Vec[double]*, Vec[double]*, Mask, ...)
