"""What a vector formula is written with: `from engine.vec cimport *`. See docs/guide/formulas.md.

A name that is released here keeps its meaning, and the source of a formula compiles with every later engine. Nothing
else under `engine._kernels` is public.

`f32` and `f64` are vectors of float32 and float64, and `real` is the fused type of both. They have + - * / with vectors
and numbers, unary -, and the in-place forms. A comparison gives a `Mask`, which has & | ^ and ~. Declare each local
(`cdef real r`), since Cython cannot infer types through fused calls.
"""
from engine._kernels.elementwise.basic.floats cimport copysign
from engine._kernels.elementwise.basic.selection cimport maximum, minimum
from engine._kernels.elementwise.elementary.arcs cimport acos, asin, atan, atan2
from engine._kernels.elementwise.elementary.exponential cimport exp, exp2, expm1, sigmoid
from engine._kernels.elementwise.elementary.hyperbolic cimport acosh, asinh, atanh, cosh, sinh, tanh
from engine._kernels.elementwise.elementary.log_sum cimport logaddexp
from engine._kernels.elementwise.elementary.logarithm cimport log, log1p, log2, log10
from engine._kernels.elementwise.elementary.powers cimport cbrt, hypot, power
from engine._kernels.elementwise.elementary.trigonometric cimport cos, sin, tan
from engine._kernels.elementwise.probability.error cimport erf, erfc, ndtr
from engine._kernels.elementwise.probability.quantiles cimport erfinv, ndtri
from engine._kernels.vec cimport (
    Mask, Vec, abs, all_lanes, any_lane, ceil, f32, f64, floor, fma, full_like, real, rint, select, sqrt, trunc,
)


cdef extern from "engine/vec/export.h" namespace "vec" nogil:
    Vec[T] operator+[T](double, Vec[T])
    Vec[T] operator-[T](double, Vec[T])
    Vec[T] operator*[T](double, Vec[T])
    Vec[T] operator/[T](double, Vec[T])
    Mask operator<[T](double, Vec[T])
    Mask operator<=[T](double, Vec[T])
    Mask operator>[T](double, Vec[T])
    Mask operator>=[T](double, Vec[T])
    Mask operator==[T](double, Vec[T])
    Mask operator!=[T](double, Vec[T])

cdef extern from *:
    # loops(formula[f32], formula[f64]) gives the `loops` of `engine.register_op`.
    dict loops "ENGINE_EXPORT_LOOPS"(...)
    # The same, for loops that look for no floating-point errors.
    dict silent_loops "ENGINE_EXPORT_SILENT_LOOPS"(...)
    # reducer(fields, identity, step, merge, finish) gives the `reducer` of `engine.register_reduction`.
    object reducer "ENGINE_EXPORT_REDUCER"(
        int fields,
        void (*identity)(f64* state) noexcept nogil,
        void (*step)(f64* state, f64 x) noexcept nogil,
        void (*merge)(f64* state, f64* other) noexcept nogil,
        f64 (*finish)(f64* state, double count) noexcept nogil,
    )
