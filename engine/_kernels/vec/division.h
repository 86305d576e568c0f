// Truncating integer division, which no target has a vector instruction for.
#pragma once
#include "vec.h"

namespace vec {
inline namespace ENGINE_TARGET {

// No lane of b is 0, and none divides the lowest value by -1. Up to 32 bits the quotient in a wider float
// truncates to the exact one, and the compiler vectorises that.
template <class T>
ENGINE_INLINE Vec<T> quotient(Vec<T> a, Vec<T> b) {
    Lanes<T> top = a, bottom = b;
    for (int i = 0; i < Vec<T>::LANES; ++i) {
        if constexpr (sizeof(T) <= 2) top.at[i] = (int32_t)((float)top.at[i] / (float)bottom.at[i]);
        else if constexpr (std::is_same_v<T, int32_t>) top.at[i] = (int32_t)((double)top.at[i] / (double)bottom.at[i]);
        else top.at[i] /= bottom.at[i];
    }
    return top;
}

// Division of unsigned lanes by one number, as a multiplication (Granlund and Montgomery's round-up method).
struct Divisor {
    uint64_t multiplier;
    int first_shift, second_shift;

    Divisor() = default;
    Divisor(uint64_t value, int width) {
        const int log = value == 1 ? 0 : 64 - __builtin_clzll(value - 1);  // of the next power of two
        const unsigned __int128 excess = ((unsigned __int128)1 << log) - value;
        multiplier = (uint64_t)((excess << width) / value) + 1;
        first_shift = log > 0;
        second_shift = log - first_shift;
    }
};

// The lanes of a are read as unsigned.
template <class T>
ENGINE_INLINE Vec<T> unsigned_quotient(Vec<T> a, Divisor d) {
    using U = Vec<Unsigned<sizeof(T)>>;
    const U n = unsigned_bits(a), multiplier = d.multiplier;
    U high;
    high.r[0] = reg::multiply_high(n.r[0], multiplier.r[0]);
    high.r[1] = reg::multiply_high(n.r[1], multiplier.r[1]);
    return reinterpret<T>((high + ((n - high) >> d.first_shift)) >> d.second_shift);
}

// A scalar operand, not 0, with the Divisor of its magnitude.
template <class T>
struct Uniform {
    Vec<T> value;
    Divisor divisor;

    Uniform() = default;
    explicit Uniform(T x) : value(x), divisor(Unsigned<sizeof(T)>(x < 0 ? -x : x), 8 * sizeof(T)) {}
};

}  // namespace ENGINE_TARGET
}  // namespace vec
