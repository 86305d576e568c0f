"""Activations that are piecewise polynomials. At a kink, each derivative takes the side that ATen's does."""
from engine._kernels.vec cimport *


cdef inline number relu(number x) noexcept nogil:
    return larger(x, 0.)


cdef inline real add_relu(real x, real y, real alpha) noexcept nogil:
    return larger(fma(y, alpha, x), 0.)


cdef inline real threshold(real x, real limit, real value) noexcept nogil:
    return select(x <= limit, value, x)


cdef inline real threshold_backward(real gradient, real x, real limit) noexcept nogil:
    return keep(~(x <= limit), gradient)


cdef inline real leaky_relu(real x, real slope) noexcept nogil:
    return select(x > 0., x, x * slope)


cdef inline real leaky_relu_backward(real gradient, real x, real slope) noexcept nogil:
    return select(x > 0., gradient, gradient * slope)


cdef inline real hardtanh(real x, real low, real high) noexcept nogil:
    return smaller(larger(x, low), high)


cdef inline real hardtanh_backward(real gradient, real x, real low, real high) noexcept nogil:
    return keep(~((x <= low) | (x >= high)), gradient)


cdef inline real hardsigmoid(real x) noexcept nogil:
    return smaller(larger(x + 3., 0.), 6.) / 6.


cdef inline real hardsigmoid_backward(real gradient, real x) noexcept nogil:
    return keep(abs(x) < 3., gradient / 6.)


cdef inline real hardswish(real x) noexcept nogil:
    return larger(x, -3.) * hardsigmoid(x)


cdef inline real hardswish_backward(real gradient, real x) noexcept nogil:
    return select(x >= 3., gradient, keep(~(x <= -3.), gradient * ((x + 1.5) / 3.)))


cdef inline real softshrink(real x, real limit) noexcept nogil:
    return keep(~(abs(x) <= limit), x - (limit | sign_of(x)))


cdef inline real softshrink_backward(real gradient, real x, real limit) noexcept nogil:
    return keep(~(abs(x) <= limit), gradient)


cdef inline real normalise(real x, real mean, real scale, real bias) noexcept nogil:
    """Folding the mean into the bias would save a subtraction, and lose the digits of data far from zero."""
    return fma(x - mean, scale, bias)


cdef inline real normalise_backward(
    real gradient, real x, real mean, real mean_gradient, real slope, real scale
) noexcept nogil:
    return fma(mean - x, slope, gradient - mean_gradient) * scale
