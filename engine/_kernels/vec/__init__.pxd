"""Everything a formula is written with: vectors, masks and the primitives on them.

Declare each local (`cdef real r`, `cdef Mask tiny`): Cython cannot infer types through fused calls.
Where a primitive takes `...`, each such argument is a vector of the same type or a number.
"""
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from engine._kernels.abi cimport Loop


cdef extern from "engine/_kernels/vec/loop.h" namespace "vec" nogil:
    cdef cppclass Mask:
        Mask operator&(Mask)
        Mask operator|(Mask)
        Mask operator^(Mask)
        Mask operator~()

    cdef cppclass Vec[T]:
        Vec operator-()
        Vec operator~()
        Vec* operator&()  # the built-in one, which Cython would take for the binary operator
        Vec operator+(Vec)
        Vec operator+(double)
        Vec operator-(Vec)
        Vec operator-(double)
        Vec operator*(Vec)
        Vec operator*(double)
        Vec operator/(Vec)
        Vec operator/(double)
        Vec operator&(Vec)
        Vec operator&(long long)
        Vec operator|(Vec)
        Vec operator|(long long)
        Vec operator^(Vec)
        Vec operator^(long long)
        Vec operator<<(Vec)
        Vec operator<<(int)
        Vec operator>>(Vec)
        Vec operator>>(int)
        Mask operator<(Vec)
        Mask operator<(double)
        Mask operator<=(Vec)
        Mask operator<=(double)
        Mask operator>(Vec)
        Mask operator>(double)
        Mask operator>=(Vec)
        Mask operator>=(double)
        Mask operator==(Vec)
        Mask operator==(double)
        Mask operator!=(Vec)
        Mask operator!=(double)

    Vec[T] operator+[T](double, Vec[T])
    Vec[T] operator-[T](double, Vec[T])
    Vec[T] operator*[T](double, Vec[T])
    Vec[T] operator/[T](double, Vec[T])

    # Numbers. Those declared `const double` here and in the coefficient files differ between float32 and float64;
    # they can be negated, multiplied by a literal and given to vector operations, but not stored in a double.
    const double LARGEST, SMALLEST_NORMAL
    const double ROUNDER  # x + ROUNDER holds rint(x), in two's complement, in its low bits
    const double INF, QUIET_NAN
    const bint HAS_FMA
    double per_type(double for_float32, double for_float64)
    double power_of_two(int n)
    int bit_width[T](Vec[T])
    int fraction_bits[T](Vec[T])
    bint is_signed[T](Vec[T])
    Vec[T] lowest[T](Vec[T])
    Vec[T] full_like[T](Vec[T], ...)

    # Masks. Both tests tell the compiler that "no lane" and "all lanes" are the likely answers.
    bint any_lane(Mask)
    bint all_lanes(Mask)
    Mask no_lanes()
    Vec[T] select[T](Mask, Vec[T], Vec[T])
    Vec[T] select[T](Mask, Vec[T], double)
    Vec[T] select[T](Mask, double, Vec[T])
    Vec[T] keep[T](Mask, Vec[T])  # zero where the mask is clear

    # Arithmetic.
    Vec[T] fma[T](Vec[T], ...)  # a * b + c: rounded once where HAS_FMA, twice elsewhere
    Vec[T] smaller[T](Vec[T], ...)  # the first argument where either is NaN
    Vec[T] larger[T](Vec[T], ...)
    Vec[T] abs[T](Vec[T])
    Vec[T] sign_of[T](Vec[T])  # +0 or -0, to be put on another value with | or ^
    Mask sign_bit[T](Vec[T])
    Vec[T] sqrt[T](Vec[T])
    Vec[T] rint[T](Vec[T])
    Vec[T] floor[T](Vec[T])
    Vec[T] ceil[T](Vec[T])
    Vec[T] trunc[T](Vec[T])

    # Tables come from tools/fit. `polynomial` reads one as coefficients, lowest order first; `lookup` takes the
    # entry that the low bits of each lane name, modulo the table's length.
    cdef cppclass Table:
        pass
    Vec[T] polynomial[T](Vec[T], Table)
    Vec[T] lookup[T](Vec[T], Table)

    # The same bits as another type; bits_as(like, x) gives the type of its first argument.
    Vec[uint8_t] unsigned_bits(Vec[int8_t])
    Vec[uint8_t] unsigned_bits(Vec[uint8_t])
    Vec[uint16_t] unsigned_bits(Vec[int16_t])
    Vec[uint16_t] unsigned_bits(Vec[uint16_t])
    Vec[uint32_t] unsigned_bits(Vec[int32_t])
    Vec[uint32_t] unsigned_bits(Vec[uint32_t])
    Vec[uint32_t] unsigned_bits(Vec[float])
    Vec[uint64_t] unsigned_bits(Vec[int64_t])
    Vec[uint64_t] unsigned_bits(Vec[uint64_t])
    Vec[uint64_t] unsigned_bits(Vec[double])
    Vec[int32_t] signed_bits(Vec[float])
    Vec[int64_t] signed_bits(Vec[double])
    Vec[T] bits_as[T](Vec[T], ...)

    # The same values as another type.
    Vec[float] to_float32 "vec::convert<float>"(Vec[int32_t])
    Vec[double] widen_low(Vec[float])
    Vec[double] widen_high(Vec[float])
    Vec[float] narrow(Vec[double] low, Vec[double] high)

    # Integer division; see division.h for what the divisors must not be.
    cdef cppclass Divisor:
        pass
    Vec[T] quotient[T](Vec[T], Vec[T])
    Vec[T] unsigned_quotient[T](Vec[T], Divisor)

    # Rare inputs. patch_lanes(result, mask, function, *vectors) replaces the masked lanes of `result` by a scalar
    # function's values. out_of_line(x, formula[real], *more) calls formula(x, *more) without inlining it.
    Vec[T] patch_lanes[T](Vec[T], Mask, ...)
    int lane_count[T](Vec[T])
    double lane[T](Vec[T], int index)
    void set_lane[T](Vec[T]*, int index, double value)
    void raise_flags(int flags)

    # For the generated modules.
    cdef cppclass Complex[T]:
        Vec[T] re, im
    cdef cppclass ShuffledComplex[T]:
        Vec[T] re, im
    cdef cppclass Uniform[T]:
        Vec[T] value
        Divisor divisor
    enum Errstate:
        EXACT, SILENT, DERIVED, POLE, DECAYING

cdef extern from * nogil:
    enum:
        FE_DIVBYZERO, FE_OVERFLOW, FE_INVALID
    Vec[float] out_of_line "ENGINE_OUT_OF_LINE"(Vec[float], ...)
    Vec[double] out_of_line "ENGINE_OUT_OF_LINE"(Vec[double], ...)
    void* nullptr
    Loop ENGINE_LOOP(...)
    Loop ENGINE_LOOP_AT(...)
    Loop ENGINE_LOOP_BY_SCALAR(...)

ctypedef Vec[float] f32
ctypedef Vec[double] f64
ctypedef Vec[int8_t] i8
ctypedef Vec[int16_t] i16
ctypedef Vec[int32_t] i32
ctypedef Vec[int64_t] i64
ctypedef Vec[uint8_t] u8
ctypedef Vec[uint16_t] u16
ctypedef Vec[uint32_t] u32
ctypedef Vec[uint64_t] u64

ctypedef fused real:
    f32
    f64

ctypedef fused natural:
    u8
    u16
    u32
    u64

ctypedef fused integer:
    i8
    u8
    i16
    u16
    i32
    u32
    i64
    u64

ctypedef fused number:
    i8
    u8
    i16
    u16
    i32
    u32
    i64
    u64
    f32
    f64
