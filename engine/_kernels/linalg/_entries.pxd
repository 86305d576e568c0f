"""Compute with vectors that hold one real or complex entry of each matrix of a group."""
from engine._kernels.elementwise.complexes.algebra cimport complex_divide
from engine._kernels.vec cimport *
from engine._kernels.vec.access cimport spread_like
from engine._kernels.vec.across cimport multiply_add

ctypedef Complex[float] c64
ctypedef Complex[double] c128

ctypedef fused factor:  # what products take
    u32
    u64
    f32
    f64
    c64
    c128

ctypedef fused entry:  # what factorisations take
    f64
    c128


cdef inline factor constant(factor* _kind, double value) noexcept nogil:
    cdef factor x
    if factor is c64 or factor is c128:
        x.re = full_like(x.re, value)
        x.im = full_like(x.re, 0.)
    else:
        x = full_like(x, value)
    return x


cdef inline factor spread_scalar(factor* _kind, const char* item) noexcept nogil:
    cdef factor x
    if factor is c64 or factor is c128:
        x.re = spread_like(x.re, item)
        x.im = spread_like(x.re, item + bit_width(x.re) // 8)
    else:
        x = spread_like(x, item)
    return x


cdef inline factor conjugated(factor x) noexcept nogil:
    if factor is c64 or factor is c128:
        x.im = -x.im
    return x


cdef inline factor negated(factor x) noexcept nogil:
    if factor is c64 or factor is c128:
        x.re, x.im = -x.re, -x.im
        return x
    else:
        return -x


cdef inline factor times(factor a, factor b) noexcept nogil:
    if factor is c64 or factor is c128:
        a.re, a.im = a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re
        return a
    else:
        return a * b


cdef inline factor minus(factor a, factor b) noexcept nogil:
    if factor is c64 or factor is c128:
        a.re, a.im = a.re - b.re, a.im - b.im
        return a
    else:
        return a - b


cdef inline factor plus_product(factor c, factor a, factor b) noexcept nogil:
    if factor is c64 or factor is c128:
        c.re = fma(-a.im, b.im, fma(a.re, b.re, c.re))
        c.im = fma(a.im, b.re, fma(a.re, b.im, c.im))
        return c
    else:
        return multiply_add(a, b, c)


cdef inline entry divided(entry a, entry b) noexcept nogil:
    cdef entry ratio
    if entry is c128:
        complex_divide(a.re, a.im, b.re, b.im, &ratio.re, &ratio.im)
        return ratio
    else:
        return a / b


cdef inline entry scaled(entry x, f64 by) noexcept nogil:
    if entry is c128:
        x.re, x.im = x.re * by, x.im * by
        return x
    else:
        return x * by


cdef inline entry from_real(entry* kind, f64 x) noexcept nogil:
    cdef entry z = constant(kind, 0.)
    if entry is c128:
        z.re = x
        return z
    else:
        return x


cdef inline f64 real_part(entry x) noexcept nogil:
    if entry is c128:
        return x.re
    else:
        return x


cdef inline f64 pivot_size(entry x) noexcept nogil:
    """Return the size by which LAPACK chooses a pivot."""
    if entry is c128:
        return abs(x.re) + abs(x.im)
    else:
        return abs(x)


cdef inline entry chosen(Mask mask, entry yes, entry no) noexcept nogil:
    if entry is c128:
        no.re, no.im = select(mask, yes.re, no.re), select(mask, yes.im, no.im)
        return no
    else:
        return select(mask, yes, no)
