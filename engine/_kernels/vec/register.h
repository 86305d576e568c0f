// The operations on one register that vector extensions lack. Every x86 intrinsic of the arithmetic is here.
#pragma once
#include "target.h"

#if ENGINE_AVX512
#define ENGINE_X86(name) _mm512_##name
#elif ENGINE_AVX2
#define ENGINE_X86(name) _mm256_##name
#endif

namespace vec {
inline namespace ENGINE_TARGET {
namespace reg {

using Bits = Native<long long>;
template <class R>
using Lane = std::decay_t<decltype(std::declval<R>()[0])>;
template <class R>
constexpr int COUNT = sizeof(R) / sizeof(Lane<R>);

template <class T>
ENGINE_INLINE Native<T> splat(T value) {
    ENGINE_FOLDED
    return value - Native<T>{};  // subtracting +0 keeps the sign of -0, and is folded away
}

ENGINE_INLINE bool any(Bits mask) {
#if ENGINE_AVX512
    return _mm512_test_epi32_mask(mask, mask) != 0;
#elif ENGINE_AVX2
    return _mm256_movemask_epi8(mask) != 0;
#else
    return (mask[0] | mask[1]) != 0;
#endif
}

ENGINE_INLINE bool all(Bits mask) {
#if ENGINE_AVX2
    return _mm256_movemask_epi8(mask) == -1;
#else
    return !any(~mask);
#endif
}

template <class R>
ENGINE_INLINE R select(Bits mask, R yes, R no) {
#if ENGINE_AVX2
    if constexpr (sizeof(Lane<R>) >= 4) return (R)_mm256_blendv_ps((__m256)no, (__m256)yes, (__m256)mask);
#elif ENGINE_AVX512
    return (Native<Signed<sizeof(Lane<R>)>>)mask != 0 ? yes : no;  // in this form the mask stays in its own register
#endif
    return (R)((mask & (Bits)yes) | (~mask & (Bits)no));
}

// a < b ? a : b and a > b ? a : b. GCC 12 does not always find the one instruction for these.
template <class R>
ENGINE_INLINE R min(R a, R b) {
#ifdef ENGINE_X86
    if constexpr (std::is_same_v<Lane<R>, float>) return ENGINE_X86(min_ps)(a, b);
    if constexpr (std::is_same_v<Lane<R>, double>) return ENGINE_X86(min_pd)(a, b);
#endif
    return a < b ? a : b;
}

template <class R>
ENGINE_INLINE R max(R a, R b) {
#ifdef ENGINE_X86
    if constexpr (std::is_same_v<Lane<R>, float>) return ENGINE_X86(max_ps)(a, b);
    if constexpr (std::is_same_v<Lane<R>, double>) return ENGINE_X86(max_pd)(a, b);
#endif
    return a > b ? a : b;
}

// a * b + c, rounded once where HAS_FMA and twice elsewhere.
template <class R>
ENGINE_INLINE R fma(R a, R b, R c) {
#ifdef ENGINE_X86
    if constexpr (sizeof(Lane<R>) == 4) return ENGINE_X86(fmadd_ps)(a, b, c);
    else return ENGINE_X86(fmadd_pd)(a, b, c);
#else
    if constexpr (!HAS_FMA) return a * b + c;
    for (int i = 0; i < COUNT<R>; ++i)
        c[i] = sizeof(Lane<R>) == 4 ? __builtin_fmaf(a[i], b[i], c[i]) : __builtin_fma(a[i], b[i], c[i]);
    return c;
#endif
}

template <class R>
ENGINE_INLINE R sqrt(R x) {
#ifdef ENGINE_X86
    if constexpr (sizeof(Lane<R>) == 4) return ENGINE_X86(sqrt_ps)(x);
    else return ENGINE_X86(sqrt_pd)(x);
#else
    if constexpr (sizeof(Lane<R>) == 8) return R{__builtin_sqrt(x[0]), __builtin_sqrt(x[1])};
    else return R{__builtin_sqrtf(x[0]), __builtin_sqrtf(x[1]), __builtin_sqrtf(x[2]), __builtin_sqrtf(x[3])};
#endif
}

enum Rounding { NEAREST = 8, DOWN, UP, TO_ZERO };  // the immediates of the x86 instructions

template <Rounding Mode, class R>
ENGINE_INLINE R round(R x) {
    constexpr bool single = sizeof(Lane<R>) == 4;
#if ENGINE_AVX512
    if constexpr (single) return _mm512_roundscale_ps(x, Mode);
    else return _mm512_roundscale_pd(x, Mode);
#elif ENGINE_AVX2
    if constexpr (single) return _mm256_round_ps(x, Mode);
    else return _mm256_round_pd(x, Mode);
#else
    // Adding 2^(digits - 1) to a smaller magnitude drops its fraction; larger ones have none.
    const R shift = splat<Lane<R>>(single ? 0x1p23 : 0x1p52), one = splat<Lane<R>>(1);
    const Bits sign = (Bits)x & (Bits)splat<Lane<R>>(-0.);
    const R size = (R)((Bits)x ^ sign);
    R whole = size < shift ? (size + shift) - shift : size;
    if (Mode == TO_ZERO) whole -= (R)((Bits)(whole > size) & (Bits)one);
    whole = (R)((Bits)whole | sign);
    if (Mode == DOWN) whole -= (R)((Bits)(whole > x) & (Bits)one);
    if (Mode == UP) whole += (R)((Bits)(whole < x) & (Bits)one);
    return (R)((Bits)whole | sign);
#endif
}

// Bytes are shifted in pairs, and the bits that crossed over are masked out.
template <class R>
ENGINE_INLINE R shift_left(R x, int count) {
    if constexpr (sizeof(Lane<R>) > 1) return x << count;
    else return (R)((Native<uint16_t>)x << count) & splat<Lane<R>>(0xff << count);
}

template <class R>
ENGINE_INLINE R shift_right(R x, int count) {
    if constexpr (sizeof(Lane<R>) > 1) {
        return x >> count;
    } else {
        const Lane<R> sign = std::is_signed_v<Lane<R>> ? 0x80 >> count : 0;
        return (((R)((Native<uint16_t>)x >> count) & splat<Lane<R>>(0xff >> count)) ^ sign) - sign;
    }
}

// The 64-bit products of the low halves of 64-bit lanes.
ENGINE_INLINE Native<uint64_t> multiply_halves(Native<uint64_t> a, Native<uint64_t> b) {
#ifdef ENGINE_X86
    return (Native<uint64_t>)ENGINE_X86(mul_epu32)((Bits)a, (Bits)b);
#else
    return (a & 0xffffffff) * (b & 0xffffffff);
#endif
}

// The upper half of each unsigned product.
template <class R>
ENGINE_INLINE R multiply_high(R a, R b) {
    using U64 = Native<uint64_t>;
    using U16 = Native<uint16_t>;
    if constexpr (sizeof(Lane<R>) == 1) {
        const U16 even = ((U16)a & 0xff) * ((U16)b & 0xff), odd = ((U16)a >> 8) * ((U16)b >> 8);
        return (R)((even >> 8) | (odd & 0xff00));
    } else if constexpr (sizeof(Lane<R>) == 2) {
#ifdef ENGINE_X86
        return (R)ENGINE_X86(mulhi_epu16)((Bits)a, (Bits)b);
#else
        using U32 = Native<uint32_t>;
        const U32 even = ((U32)a & 0xffff) * ((U32)b & 0xffff), odd = ((U32)a >> 16) * ((U32)b >> 16);
        return (R)((even >> 16) | (odd & 0xffff0000));
#endif
    } else if constexpr (sizeof(Lane<R>) == 4) {
        const U64 even = multiply_halves((U64)a, (U64)b), odd = multiply_halves((U64)a >> 32, (U64)b >> 32);
        return (R)((even >> 32) | (odd & 0xffffffff00000000));
    } else if constexpr (REGISTER_BYTES == 16) {
        return R{(uint64_t)((unsigned __int128)a[0] * b[0] >> 64), (uint64_t)((unsigned __int128)a[1] * b[1] >> 64)};
    } else {
        const U64 first = multiply_halves(a >> 32, b) + (multiply_halves(a, b) >> 32);
        const U64 second = multiply_halves(a, b >> 32) + (first & 0xffffffff);
        return multiply_halves(a >> 32, b >> 32) + (first >> 32) + (second >> 32);
    }
}

// table[index] in each lane, for a table that fills a number of Registers. Higher bits of the index are ignored.
// It needs AVX2 or AVX-512.
template <int Registers, class T>
ENGINE_INLINE Native<T> permute(const T* table, Native<Signed<sizeof(T)>> index) {
    using R = Native<T>;
    if constexpr (Registers > (ENGINE_AVX512 ? 2 : 1)) {
        constexpr int first = 1 << (31 - __builtin_clz(Registers - 1)), entries = first * COUNT<R>;
        const R low = permute<first>(table, index), high = permute<Registers - first>(table + entries, index);
        return select((Bits)(index << (8 * sizeof(T) - 1 - __builtin_ctz(entries)) < 0), high, low);
    } else {
#if ENGINE_AVX512
        const R low = read<R>(table), high = read<R>(table + (Registers - 1) * COUNT<R>);
        if constexpr (sizeof(T) == 4) return _mm512_permutex2var_ps(low, (Bits)index, high);
        else return _mm512_permutex2var_pd(low, (Bits)index, high);
#elif ENGINE_AVX2
        using Words = Native<int32_t>;  // a double is permuted as two floats
        Words words = (Words)index;
        if constexpr (sizeof(T) == 8)
            words = (Words)_mm256_shuffle_epi32((Bits)(words + words), 0xa0) | (Words)splat(1ll << 32);
        return (R)_mm256_permutevar8x32_ps(read<__m256>(table), (Bits)words);
#else
        static_assert(!Registers);
#endif
    }
}

// table[index % N] in each lane.
template <class T, int N>
ENGINE_INLINE Native<T> lookup(const T (&table)[N], Native<Signed<sizeof(T)>> index) {
    static_assert((N & (N - 1)) == 0, "a table's length is a power of two");
    constexpr int registers = sizeof table / REGISTER_BYTES;
    if constexpr (registers && registers <= (ENGINE_AVX512 ? 4 : ENGINE_AVX2 ? 2 : 0))
        return permute<registers>(table, index);
    Native<T> found;
    index &= N - 1;
    for (int i = 0; i < COUNT<Native<T>>; ++i) found[i] = table[index[i]];
    return found;
}

// A store that bypasses the cache, to an address that is a multiple of 16. end_streaming orders such stores.
ENGINE_INLINE void stream(char* to, Bits x) {
#ifdef ENGINE_X86
    for (int i = 0; i < REGISTER_BYTES / 16; ++i) _mm_stream_si128((__m128i*)to + i, __m128i{x[2 * i], x[2 * i + 1]});
#else
    write(to, x);
#endif
}

ENGINE_INLINE void end_streaming() {
#ifdef ENGINE_X86
    _mm_sfence();
#endif
}

// A mask with lanes of Size bytes, set where the byte read for the lane is not zero.
template <int Size>
ENGINE_INLINE Bits load_mask(const char* from) {
    using R = Native<Signed<Size>>;
    if constexpr (Size == 1) {
        return (Bits)(read<R>(from) != 0);
    } else {
#ifdef ENGINE_X86
        if constexpr (Size > 2) {
            Native<long long, 16> bytes{};
            if constexpr (COUNT<R> == 16) bytes = read<decltype(bytes)>(from);
            else bytes[0] = read<Unsigned<COUNT<R>>>(from);
            return (Bits)((R)(Size == 4 ? ENGINE_X86(cvtepu8_epi32)(bytes) : ENGINE_X86(cvtepu8_epi64)(bytes)) > 0);
        }
#else
        // Every lane gets all the bytes and keeps its own.
        using Words = Native<uint32_t>;
        const Words own = Size == 4 ? Words{0xff, 0xff00, 0xff0000, 0xff000000} : Words{0xff, 0xff, 0xff00, 0xff00};
        if constexpr (Size > 2) return (Bits)((splat<uint32_t>(read<Unsigned<COUNT<R>>>(from)) & own) != 0);
#endif
        return (Bits)(__builtin_convertvector(read<Native<uint8_t, COUNT<R>>>(from), R) > 0);
    }
}

// Each lane cut down to the narrower integer S.
template <class S, class R>
ENGINE_INLINE auto truncate(R x) {
    using Narrow = Native<S, sizeof(S) * COUNT<R>>;
#if ENGINE_AVX512 && !defined(ENGINE_EMULATE_AVX512)
    // GCC 12 would do this one lane by lane.
    if constexpr (sizeof(Lane<R>) == 4 && sizeof(S) == 1) return (Narrow)_mm512_cvtepi32_epi8((Bits)x);
    else
#endif
        return __builtin_convertvector(x, Narrow);
}

// Writes two masks with lanes of Size bytes as bools, 0 or 1.
template <int Size>
ENGINE_INLINE void store_masks(char* to, Bits first, Bits second) {
    using R = Native<Signed<Size>>;
#if ENGINE_AVX2
    if constexpr (Size > 1) {
        const auto narrow = [](Bits a, Bits b) { return _mm256_permute4x64_epi64(_mm256_packs_epi16(a, b), 0xd8); };
        const auto again = [](__m128i a, __m128i b) { return _mm_packs_epi16(a, b); };
        const Bits halved = narrow(first, second);
        if (Size == 2) return write(to, (Native<int8_t>)halved & 1);
        __m128i bytes = again(_mm256_castsi256_si128(halved), _mm256_extracti128_si256(halved, 1));
        if (Size == 8) bytes = again(bytes, bytes);
        bytes &= _mm_set1_epi8(1);
        return Size == 8 ? write(to, bytes[0]) : write(to, bytes);
    }
#endif
    write(to, truncate<int8_t>((R)first) & 1);
    write(to + COUNT<R>, truncate<int8_t>((R)second) & 1);
}

template <int Start, int Step, class R, size_t... I>
ENGINE_INLINE auto pick_lanes(R a, R b, std::index_sequence<I...>) {
    return __builtin_shufflevector(a, b, (Start + Step * I)...);
}

// Count lanes of the concatenation of a and b, from Start on in steps of Step.
template <int Start, int Step, int Count, class R>
ENGINE_INLINE auto pick_lanes(R a, R b) {
    return pick_lanes<Start, Step>(a, b, std::make_index_sequence<Count>());
}

// These two act on each group of Group lanes by itself. Groups of 16 bytes take one instruction.
template <int Half, int Group, class R, size_t... I>
ENGINE_INLINE R interleave(R a, R b, std::index_sequence<I...>) {
    return __builtin_shufflevector(a, b, (I / Group * Group + Half * Group / 2 + I % Group / 2 + I % 2 * COUNT<R>)...);
}

template <int Odd, int Group, class R, size_t... I>
ENGINE_INLINE R deinterleave(R a, R b, std::index_sequence<I...>) {
    constexpr int N = COUNT<R>;
    return __builtin_shufflevector(a, b, (I / Group * Group + 2 * I % Group + Odd + I % Group * 2 / Group * N)...);
}

// The first (Half 0) or second half of a[0], b[0], a[1], b[1], ...
template <int Half, int Group, class R>
ENGINE_INLINE R interleave(R a, R b) {
    return interleave<Half, Group>(a, b, std::make_index_sequence<COUNT<R>>());
}

// The even or odd lanes of a, and then those of b.
template <int Odd, int Group, class R>
ENGINE_INLINE R deinterleave(R a, R b) {
    return deinterleave<Odd, Group>(a, b, std::make_index_sequence<COUNT<R>>());
}

template <int Half>
ENGINE_INLINE Native<double> widen(Native<float> x) {
    const auto half = pick_lanes<Half * REGISTER_BYTES / 8, 1, REGISTER_BYTES / 8>(x, x);
#ifdef ENGINE_X86
    return ENGINE_X86(cvtps_pd)(half);
#else
    return __builtin_convertvector(half, Native<double>);
#endif
}

ENGINE_INLINE Native<float> narrow(Native<double> low, Native<double> high) {
    using Half = Native<float, REGISTER_BYTES / 2>;
    const Half a = __builtin_convertvector(low, Half), b = __builtin_convertvector(high, Half);
    return pick_lanes<0, 1, REGISTER_BYTES / 4>(a, b);
}

}  // namespace reg
}  // namespace ENGINE_TARGET
}  // namespace vec
