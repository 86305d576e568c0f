// Casts between dense runs of every two dtypes, with NumPy's results and floating-point flags.
#pragma once
#include "../abi.h"
#include "flags.h"

namespace vec {
inline namespace ENGINE_TARGET {

struct Bool { uint8_t byte; };
struct Half { uint16_t bits; };
struct BrainHalf { uint16_t bits; };
struct OddFloat { uint32_t bits; };  // a float32 on its way to one of those two
template <class T>
struct Parts { T re, im; };

template <class T>
constexpr bool IS_COMPLEX = false;
template <class T>
constexpr bool IS_COMPLEX<Parts<T>> = true;

template <class To, class From>
ENGINE_INLINE To pun(From value) { return read<To>(&value); }

ENGINE_INLINE uint32_t choose(bool condition, uint32_t yes, uint32_t no) {
    return (yes & -(uint32_t)condition) | (no & ((uint32_t)condition - 1));
}

ENGINE_INLINE float to_float(Half h) {
    const uint32_t size = h.bits & 0x7fff, shifted = size << 13;
    const uint32_t subnormal = pun<uint32_t>((float)(int32_t)size * 0x1p-24f);
    const uint32_t normal = shifted + choose(size >= 0x7c00, 224 << 23, 112 << 23);
    return pun<float>(choose(size < 0x400, subnormal, normal) | (uint32_t)(h.bits & 0x8000) << 16);
}

// Rounds to nearest even, and adds the flags that the rounding calls for to `flags`.
ENGINE_INLINE Half to_half(float x, uint32_t& flags) {
    const uint32_t bits = pun<uint32_t>(x);
    const int32_t size = bits & 0x7fffffff;
    const bool tiny = size < 0x38800000, huge = size >= 0x477ff000;
    const uint32_t normal = (size - (112 << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    const float small = pun<float>(choose(tiny, size, 0)), shifted = small + 0.5f;  // its last bit is 2^-24
    const uint32_t special = choose(size > 0x7f800000, 0x7e00 | (size >> 13 & 0x3ff), 0x7c00);
    flags |= choose(huge & (size < 0x7f800000), FE_OVERFLOW, 0) | choose(shifted - 0.5f != small, FE_UNDERFLOW, 0);
    const uint32_t rounded = choose(tiny, pun<uint32_t>(shifted) - 0x3f000000, choose(huge, special, normal));
    return {uint16_t(rounded | (bits >> 16 & 0x8000))};
}

// Rounds to odd, so that rounding the result once more, to fewer digits, is as good as rounding x.
template <class From>
ENGINE_INLINE float to_odd_float(From x) {
    if constexpr (std::is_same_v<From, double>) {
        const float nearest = x;
        const int64_t size = pun<int64_t>(x) & INT64_MAX, kept = pun<int64_t>((double)nearest) & INT64_MAX;
        return pun<float>((pun<uint32_t>(nearest) - (kept > size && x == x)) | (kept != size));
    } else if constexpr (sizeof(From) == 8) {
        const bool exact = (x >> 52) == 0 || (std::is_signed_v<From> && (x >> 52) == From(-1));
        return to_odd_float((double)(exact ? x : (x | ((x & 0xfff) + 0xfff)) & ~From(0xfff)));
    } else if constexpr (sizeof(From) == 4 && std::is_integral_v<From>) {
        return to_odd_float((double)x);
    } else {
        return x;
    }
}

// Out of range, a float becomes what x86 makes of it on the way through int32 or int64, and raises invalid.
template <class To, class From>
ENGINE_INLINE To to_integer(From x) {
    if constexpr (std::is_unsigned_v<To> && sizeof(To) >= 4) {  // the upper half is moved into the signed range
        using Raw = Signed<sizeof(From)>;
        constexpr To middle = To(1) << (8 * sizeof(To) - 1);
        const Raw high = -Raw(pun<Raw>(x) >= pun<Raw>(From(middle)));
        return (To)(Signed<sizeof(To)>)(x - pun<From>(high & pun<Raw>(From(middle)))) ^ (middle & (To)high);
    } else if constexpr (sizeof(To) == 8) {
        return (To)(int64_t)x;
    } else {
        return (To)(int32_t)x;
    }
}

template <class To, class From>
ENGINE_INLINE To cast_one(From x, uint32_t& flags) {
    if constexpr (std::is_same_v<From, Bool>) {
        return cast_one<To>(uint8_t(x.byte != 0), flags);
    } else if constexpr (std::is_same_v<From, Half>) {
        return cast_one<To>(to_float(x), flags);
    } else if constexpr (std::is_same_v<From, BrainHalf>) {
        return cast_one<To>(pun<float>((uint32_t)x.bits << 16), flags);
    } else if constexpr (IS_COMPLEX<From>) {
        if constexpr (std::is_same_v<To, Bool>) return {uint8_t((x.re != 0) | (x.im != 0))};
        else return cast_one<To>(x.re, flags);
    } else if constexpr (IS_COMPLEX<To>) {
        return {cast_one<decltype(To::re)>(x, flags), 0};
    } else if constexpr (std::is_same_v<To, Bool>) {
        return {x != 0};
    } else if constexpr (std::is_same_v<To, Half>) {
        return to_half(x, flags);
    } else if constexpr (std::is_same_v<To, BrainHalf>) {
        const uint32_t bits = pun<uint32_t>(x), nan = (bits >> 16 & 0x8000) | 0x7fc0;
        const uint32_t rounded = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
        return {uint16_t(choose((int32_t)(bits & 0x7fffffff) > 0x7f800000, nan, rounded))};
    } else if constexpr (std::is_same_v<To, OddFloat>) {
        return {pun<uint32_t>(to_odd_float(x))};
    } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
        return to_integer<To>(x);
    } else {
        return (To)x;
    }
}

template <class T>
ENGINE_INLINE T read_item(const char* from) {
    if constexpr (IS_COMPLEX<T>) return {read<decltype(T::re)>(from), read<decltype(T::re)>(from + sizeof(T) / 2)};
    else if constexpr (std::is_class_v<T>) return {read<Unsigned<sizeof(T)>>(from)};
    else return read<T>(from);
}

template <class T>
ENGINE_INLINE void write_item(char* to, T item) {
    if constexpr (IS_COMPLEX<T>) write(to, item.re), write(to + sizeof(T) / 2, item.im);
    else if constexpr (std::is_same_v<T, Bool>) write(to, item.byte);
    else if constexpr (std::is_class_v<T>) write(to, item.bits);
    else write(to, item);
}

template <class From, class To>
void cast_plainly(char* __restrict dst, const char* __restrict src, ptrdiff_t n) {
    uint32_t flags = 0;
    for (ptrdiff_t i = 0; i < n; ++i)
        write_item(dst + i * sizeof(To), cast_one<To>(read_item<From>(src + i * sizeof(From)), flags));
    if (flags) raise_flags(flags);
}

template <class From, class To>
void cast_run(char* dst, const char* src, ptrdiff_t n);

// The tail of a run goes through the same instruction as its body, by way of a padded copy.
template <class From, class To, class Convert>
ENGINE_INLINE void cast_by_eights(char* dst, const char* src, ptrdiff_t n, Convert convert) {
    for (; n >= 8; n -= 8, dst += 8 * sizeof(To), src += 8 * sizeof(From)) convert(dst, src);
    char from[8 * sizeof(From)] = {}, to[8 * sizeof(To)];
    if (n <= 0) return;
    memcpy(from, src, n * sizeof(From));
    convert(to, from);
    memcpy(dst, to, n * sizeof(To));
}

template <class From, class Middle, class To>
void cast_through(char* dst, const char* src, ptrdiff_t n) {
    constexpr ptrdiff_t STEP = 4096 / sizeof(Middle);
    alignas(64) char middle[STEP * sizeof(Middle)];
    for (ptrdiff_t at = 0; at < n; at += STEP) {
        const ptrdiff_t count = n - at < STEP ? n - at : STEP;
        cast_run<From, Middle>(middle, src + at * sizeof(From), count);
        using Plain = std::conditional_t<std::is_same_v<Middle, OddFloat>, float, Middle>;
        cast_run<Plain, To>(dst + at * sizeof(To), middle, count);
    }
}

template <class T>
constexpr bool IS_REDUCED = std::is_same_v<T, Half> || std::is_same_v<T, BrainHalf>;

template <class From, class To>
ENGINE_OUTLINE void cast_run(char* dst, const char* src, ptrdiff_t n) {
    constexpr bool from_float = std::is_same_v<From, float>, to_float = std::is_same_v<To, float>;
    if constexpr (std::is_same_v<From, To> && !std::is_same_v<To, Bool>) {
        memcpy(dst, src, n * sizeof(To));
    } else if constexpr (IS_COMPLEX<From> && IS_COMPLEX<To>) {
        cast_run<decltype(From::re), decltype(To::re)>(dst, src, 2 * n);
    } else if constexpr (std::is_integral_v<From> && std::is_integral_v<To> && std::is_signed_v<To>) {
        cast_run<From, std::make_unsigned_t<To>>(dst, src, n);
#if ENGINE_AVX2 || ENGINE_AVX512
    } else if constexpr (std::is_same_v<From, Half> && to_float) {
        const int before = current_flags();  // widening a signalling NaN is no error
        cast_by_eights<From, To>(dst, src, n, [](char* to, const char* from) {
            write(to, _mm256_cvtph_ps(read<__m128i>(from)));
        });
        asm volatile("" ::: "memory");
        set_flags(before);
    } else if constexpr (from_float && std::is_same_v<To, Half>) {
        cast_by_eights<From, To>(dst, src, n, [](char* to, const char* from) {
            write(to, _mm256_cvtps_ph(read<__m256>(from), 0));
        });
#endif
    } else if constexpr (std::is_same_v<From, Bool> && sizeof(To) > 1) {
        cast_through<From, uint8_t, To>(dst, src, n);
    } else if constexpr (IS_REDUCED<From> && !to_float) {
        cast_through<From, float, To>(dst, src, n);
    } else if constexpr (IS_REDUCED<To> && !from_float) {
        cast_through<From, OddFloat, To>(dst, src, n);
    } else {
        cast_plainly<From, To>(dst, src, n);
    }
}

template <class T, DType Code>
struct Typed {};

template <class From, DType Source, class... To, DType... Codes>
void add_casts_from(Transfer& transfer, Typed<From, Source>, Typed<To, Codes>...) {
    ((transfer.cast[Source][Codes] = &cast_run<From, To>), ...);
}

template <class... Types>
void add_casts_among(Transfer& transfer, Types... types) {
    (add_casts_from(transfer, types, types...), ...);
}

inline void add_casts(Transfer& transfer) {
    add_casts_among(transfer, Typed<Bool, BOOL>(), Typed<int8_t, INT8>(), Typed<uint8_t, UINT8>(),
                    Typed<int16_t, INT16>(), Typed<uint16_t, UINT16>(), Typed<int32_t, INT32>(),
                    Typed<uint32_t, UINT32>(), Typed<int64_t, INT64>(), Typed<uint64_t, UINT64>(),
                    Typed<Half, FLOAT16>(), Typed<BrainHalf, BFLOAT16>(), Typed<float, FLOAT32>(),
                    Typed<double, FLOAT64>(), Typed<Parts<float>, COMPLEX64>(), Typed<Parts<double>, COMPLEX128>());
    transfer.cast[COMPLEX32][COMPLEX64] = &cast_run<Parts<Half>, Parts<float>>;
    transfer.cast[COMPLEX64][COMPLEX32] = &cast_run<Parts<float>, Parts<Half>>;
}

}  // namespace ENGINE_TARGET
}  // namespace vec
