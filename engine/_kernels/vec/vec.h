// Vec<T> and Mask: the values that formulas are written over. __init__.pxd documents each primitive.
//
// A Vec is two registers wide. A formula is one long chain of dependent operations, and interleaving two
// such chains keeps the arithmetic units busy where the CPU's scheduler could not see far enough ahead.
#pragma once
#include <limits>

#include "register.h"

// The braced pair of `expression` for k = 0 and k = 1.
#define ENGINE_BOTH(Type, expression) \
    Type result;                      \
    {                                 \
        constexpr int k = 0;          \
        result.r[k] = expression;     \
    }                                 \
    {                                 \
        constexpr int k = 1;          \
        result.r[k] = expression;     \
    }                                 \
    return result

namespace vec {
inline namespace ENGINE_TARGET {

using reg::Bits;

// A number with one value for float formulas and another for double ones.
struct Constant {
    float f32;
    double f64;
    constexpr Constant operator-() const { return {-f32, -f64}; }
    constexpr Constant operator*(double by) const { ENGINE_FOLDED return {float(f32 * by), f64 * by}; }
    template <class T>
    constexpr auto of() const {
        if constexpr (sizeof(T) == 4) return f32;
        else return f64;
    }
};

// Coefficients or table entries, likewise.
template <int N32, int N64>
struct Table {
    float f32[N32];
    double f64[N64];
    template <class T>
    constexpr const auto& of() const {
        if constexpr (sizeof(T) == 4) return f32;
        else return f64;
    }
};

// Each lane is all ones or all zeros. The lanes are as wide as those of the Vec that was compared.
struct Mask {
    Bits r[2];
    friend ENGINE_INLINE Mask operator&(Mask a, Mask b) { ENGINE_BOTH(Mask, a.r[k] & b.r[k]); }
    friend ENGINE_INLINE Mask operator|(Mask a, Mask b) { ENGINE_BOTH(Mask, a.r[k] | b.r[k]); }
    friend ENGINE_INLINE Mask operator^(Mask a, Mask b) { ENGINE_BOTH(Mask, a.r[k] ^ b.r[k]); }
    ENGINE_INLINE Mask operator~() const { ENGINE_BOTH(Mask, ~r[k]); }
};

template <class T>
struct Vec {
    using R = Native<T>;
    static constexpr int LANES = 2 * REGISTER_BYTES / sizeof(T);
    R r[2];

    Vec() = default;
    template <class S, class = std::enable_if_t<std::is_arithmetic_v<S> || std::is_enum_v<S>>>
    ENGINE_INLINE Vec(S value) {
        ENGINE_FOLDED
        // Formulas write integers as float literals, and a negative one wraps in an unsigned lane.
        constexpr bool wraps = std::is_integral_v<T> && std::is_floating_point_v<S>;
        r[0] = r[1] = reg::splat(T(std::conditional_t<wraps, int64_t, S>(value)));
    }
    ENGINE_INLINE Vec(Constant value) : Vec(value.of<T>()) {}

#define ENGINE_ARITHMETIC(op) \
    friend ENGINE_INLINE Vec operator op(Vec a, Vec b) { ENGINE_BOTH(Vec, a.r[k] op b.r[k]); }
#define ENGINE_BITWISE(op) \
    friend ENGINE_INLINE Vec operator op(Vec a, Vec b) { ENGINE_BOTH(Vec, (R)((Bits)a.r[k] op(Bits) b.r[k])); }
#define ENGINE_COMPARISON(op) \
    friend ENGINE_INLINE Mask operator op(Vec a, Vec b) { ENGINE_BOTH(Mask, (Bits)(a.r[k] op b.r[k])); }
    ENGINE_ARITHMETIC(+) ENGINE_ARITHMETIC(-) ENGINE_ARITHMETIC(*) ENGINE_ARITHMETIC(/)
    ENGINE_ARITHMETIC(<<) ENGINE_ARITHMETIC(>>)
    ENGINE_BITWISE(&) ENGINE_BITWISE(|) ENGINE_BITWISE(^)
    ENGINE_COMPARISON(<) ENGINE_COMPARISON(<=) ENGINE_COMPARISON(>) ENGINE_COMPARISON(>=)
    ENGINE_COMPARISON(==) ENGINE_COMPARISON(!=)
    ENGINE_INLINE Vec operator<<(int count) const { ENGINE_BOTH(Vec, reg::shift_left(r[k], count)); }
    ENGINE_INLINE Vec operator>>(int count) const { ENGINE_BOTH(Vec, reg::shift_right(r[k], count)); }
    ENGINE_INLINE Vec operator-() const { ENGINE_BOTH(Vec, -r[k]); }
    ENGINE_INLINE Vec operator~() const { ENGINE_BOTH(Vec, (R)~(Bits)r[k]); }
};

template <class T>
struct Complex {
    Vec<T> re, im;
};

template <class T>
struct Identity {
    using type = T;
};
// A Vec parameter that also takes a number.
template <class T>
using Like = typename Identity<Vec<T>>::type;

ENGINE_INLINE bool any_lane(Mask m) { return __builtin_expect(reg::any(m.r[0] | m.r[1]), 0); }
ENGINE_INLINE bool all_lanes(Mask m) { return __builtin_expect(reg::all(m.r[0] & m.r[1]), 1); }
ENGINE_INLINE Mask no_lanes() { return Mask{}; }
constexpr Constant per_type(double f32, double f64) { ENGINE_FOLDED return {float(f32), f64}; }
ENGINE_INLINE double power_of_two(int n) { ENGINE_FOLDED return __builtin_ldexp(1., n); }

template <class T>
ENGINE_INLINE Vec<T> full_like(Vec<T>, Like<T> value) { return value; }
template <class T>
ENGINE_INLINE Vec<T> select(Mask m, Like<T> yes, Like<T> no) {
    ENGINE_BOTH(Vec<T>, reg::select(m.r[k], yes.r[k], no.r[k]));
}
template <class T>
ENGINE_INLINE Vec<T> keep(Mask m, Vec<T> x) { ENGINE_BOTH(Vec<T>, (Native<T>)(m.r[k] & (Bits)x.r[k])); }
template <class T>
ENGINE_INLINE Vec<T> smaller(Vec<T> a, Like<T> b) { ENGINE_BOTH(Vec<T>, reg::min(b.r[k], a.r[k])); }
template <class T>
ENGINE_INLINE Vec<T> larger(Vec<T> a, Like<T> b) { ENGINE_BOTH(Vec<T>, reg::max(b.r[k], a.r[k])); }
template <class T>
ENGINE_INLINE Vec<T> fma(Vec<T> a, Like<T> b, Like<T> c) { ENGINE_BOTH(Vec<T>, reg::fma(a.r[k], b.r[k], c.r[k])); }
template <class T>
ENGINE_INLINE Vec<T> sqrt(Vec<T> x) { ENGINE_BOTH(Vec<T>, reg::sqrt(x.r[k])); }
template <reg::Rounding Mode, class T>
ENGINE_INLINE Vec<T> rounded(Vec<T> x) { ENGINE_BOTH(Vec<T>, reg::round<Mode>(x.r[k])); }
template <class T>
ENGINE_INLINE Vec<T> rint(Vec<T> x) { return rounded<reg::NEAREST>(x); }
template <class T>
ENGINE_INLINE Vec<T> floor(Vec<T> x) { return rounded<reg::DOWN>(x); }
template <class T>
ENGINE_INLINE Vec<T> ceil(Vec<T> x) { return rounded<reg::UP>(x); }
template <class T>
ENGINE_INLINE Vec<T> trunc(Vec<T> x) { return rounded<reg::TO_ZERO>(x); }

template <class To, class T>
ENGINE_INLINE Vec<To> reinterpret(Vec<T> x) { ENGINE_BOTH(Vec<To>, (Native<To>)x.r[k]); }
template <class T, class From>
ENGINE_INLINE Vec<T> bits_as(Vec<T>, Vec<From> x) { return reinterpret<T>(x); }
template <class T>
ENGINE_INLINE auto unsigned_bits(Vec<T> x) { return reinterpret<Unsigned<sizeof(T)>>(x); }
template <class T>
ENGINE_INLINE auto signed_bits(Vec<T> x) { return reinterpret<Signed<sizeof(T)>>(x); }
template <class To, class T>
ENGINE_INLINE Vec<To> convert(Vec<T> x) { ENGINE_BOTH(Vec<To>, __builtin_convertvector(x.r[k], Native<To>)); }

template <class T>
ENGINE_INLINE Vec<T> sign_of(Vec<T> x) { return x & Vec<T>(-0.); }
template <class T>
ENGINE_INLINE Vec<T> abs(Vec<T> x) {
    if constexpr (std::is_floating_point_v<T>) return x & ~Vec<T>(-0.);
    else if constexpr (std::is_signed_v<T>) { ENGINE_BOTH(Vec<T>, x.r[k] < 0 ? -x.r[k] : x.r[k]); }
    else return x;
}
template <class T>
ENGINE_INLINE Mask sign_bit(Vec<T> x) {
    if constexpr (REGISTER_BYTES > 16) return signed_bits(x) < 0;
    ENGINE_BOTH(Mask, (Bits)(signed_bits(x) >> int(8 * sizeof(T) - 1)).r[k]);  // SSE2 cannot compare int64
}

template <class T>
constexpr int bit_width(Vec<T>) { return 8 * sizeof(T); }
template <class T>
constexpr int fraction_bits(Vec<T>) { return std::numeric_limits<T>::digits - 1; }
template <class T>
constexpr bool is_signed(Vec<T>) { return std::is_signed_v<T>; }
template <class T>
ENGINE_INLINE Vec<T> lowest(Vec<T>) { return std::numeric_limits<T>::lowest(); }

constexpr Constant LARGEST{0x1.fffffep127f, 0x1.fffffffffffffp1023}, SMALLEST_NORMAL{0x1p-126f, 0x1p-1022},
    ROUNDER{0x1.8p23f, 0x1.8p52};
constexpr double INF = __builtin_inf(), QUIET_NAN = __builtin_nan("");

ENGINE_INLINE Vec<double> widen(Native<float> x) { ENGINE_BOTH(Vec<double>, reg::widen<k>(x)); }
ENGINE_INLINE Vec<double> widen_low(Vec<float> x) { return widen(x.r[0]); }
ENGINE_INLINE Vec<double> widen_high(Vec<float> x) { return widen(x.r[1]); }
ENGINE_INLINE Vec<float> narrow(Vec<double> low, Vec<double> high) {
    ENGINE_BOTH(Vec<float>, k ? reg::narrow(high.r[0], high.r[1]) : reg::narrow(low.r[0], low.r[1]));
}

template <class T, int N32, int N64>
ENGINE_INLINE Vec<T> lookup(Vec<T> index, const Table<N32, N64>& table) {
    ENGINE_BOTH(Vec<T>, reg::lookup(table.template of<T>(), signed_bits(index).r[k]));
}

template <int First, int Step, class T, int N>
ENGINE_INLINE Vec<T> horner(Vec<T> x, const T (&c)[N]) {
    if constexpr (First + Step >= N) return c[First];
    else return fma<T>(horner<First + Step, Step>(x, c), x, c[First]);
}

// Long polynomials run as an even and an odd chain above the two leading terms, which decide the rounding error.
template <class T, int N32, int N64>
ENGINE_INLINE Vec<T> polynomial(Vec<T> x, const Table<N32, N64>& table) {
    const auto& c = table.template of<T>();
    if constexpr (sizeof c / sizeof(T) < 7) {
        return horner<0, 1>(x, c);
    } else {
        const Vec<T> square = x * x, upper = fma<T>(horner<3, 2>(square, c), x, horner<2, 2>(square, c));
        return fma<T>(fma<T>(upper, x, c[1]), x, c[0]);
    }
}

template <class T>
struct Lanes {
    T at[Vec<T>::LANES];
    ENGINE_INLINE Lanes(Vec<T> x) { write(at, x); }
    ENGINE_INLINE operator Vec<T>() const { return read<Vec<T>>(at); }
};

template <class T>
ENGINE_INLINE T lane(const Vec<T>& x, int i) { return read<T>((const char*)&x + i * sizeof(T)); }
template <class T>
ENGINE_INLINE void set_lane(Vec<T>* x, int i, double value) { write<T>((char*)x + i * sizeof(T), value); }
template <class T>
constexpr int lane_count(Vec<T>) { return Vec<T>::LANES; }

template <class T, class Function, class... More>
ENGINE_OUTLINE __attribute__((cold)) Vec<T> patch_lanes(Vec<T> result, Mask m, Function function, More... arguments) {
    Lanes<T> lanes = result;
    const Lanes<Signed<sizeof(T)>> chosen = read<Vec<Signed<sizeof(T)>>>(&m);
    for (int i = 0; i < Vec<T>::LANES; ++i)
        if (chosen.at[i]) lanes.at[i] = function(lane(arguments, i)...);
    return lanes;
}

template <auto Function, class... Arguments>
ENGINE_OUTLINE ENGINE_FLATTEN auto out_of_line(Arguments... arguments) {
    return Function(arguments...);
}
#define ENGINE_OUT_OF_LINE(like, function, ...) vec::out_of_line<function>(like, ##__VA_ARGS__)

}  // namespace ENGINE_TARGET
}  // namespace vec
