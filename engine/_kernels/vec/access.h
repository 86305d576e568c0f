// For kernels that walk memory themselves: loads, stores and folds across lanes. access.pxd documents each.
#pragma once
#include "loop.h"

namespace vec {
inline namespace ENGINE_TARGET {

template <class T>
ENGINE_INLINE Vec<T> load_like(Vec<T>, const void* from) {
    ENGINE_BOTH(Vec<T>, read<Native<T>>((const char*)from + k * REGISTER_BYTES));
}
template <class T>
ENGINE_INLINE Vec<T> spread_like(Vec<T>, const void* item) { return read<T>(item); }
template <class T>
ENGINE_INLINE void store_to(Vec<T> x, void* to) {
    write(to, x.r[0]);
    write((char*)to + REGISTER_BYTES, x.r[1]);
}

template <class T>
ENGINE_INLINE void stream_to(Vec<T> x, char* to) {
    reg::stream(to, (Bits)x.r[0]);
    reg::stream(to + REGISTER_BYTES, (Bits)x.r[1]);
}
using reg::end_streaming;

template <class T, size_t... I>
ENGINE_INLINE Vec<T> lane_numbers(std::index_sequence<I...>) {
    ENGINE_BOTH(Vec<T>, (Native<T>{T(I + k * sizeof...(I))...}));
}
template <class T>
ENGINE_INLINE Vec<T> lane_numbers(Vec<T>) { return lane_numbers<T>(std::make_index_sequence<Vec<T>::LANES / 2>()); }
template <class T>
ENGINE_INLINE Mask first_lanes(Vec<T>, ptrdiff_t n) {
    using S = Signed<sizeof(T)>;
    return ~(lane_numbers(Vec<S>(0)) > Vec<S>(n > Vec<T>::LANES ? Vec<T>::LANES - 1 : n < 0 ? -1 : n - 1));
}

#if ENGINE_AVX512 && !defined(ENGINE_EMULATE_AVX512)
#define ENGINE_BYTE_MASKS
// The mask of the bytes of register k that lie among the first `bytes` of a vector.
ENGINE_INLINE __mmask64 first_bytes(ptrdiff_t bytes, int k) {
    bytes -= k * REGISTER_BYTES;
    return bytes <= 0 ? 0 : bytes >= REGISTER_BYTES ? ~0ULL : (1ULL << bytes) - 1;
}
#endif

template <class T>
ENGINE_INLINE Vec<T> load_first(Vec<T> filler, const void* from, ptrdiff_t n) {
    if (n >= Vec<T>::LANES) return load_like(filler, from);
#ifdef ENGINE_BYTE_MASKS
    for (int k = 0; k < 2; ++k)
        filler.r[k] = (Native<T>)_mm512_mask_loadu_epi8((__m512i)filler.r[k], first_bytes(n * sizeof(T), k),
                                                        (const char*)from + k * REGISTER_BYTES);
    return filler;
#endif
#if ENGINE_AVX2
    if constexpr (sizeof(T) >= 4) {
        const Mask m = first_lanes(filler, n);
        ENGINE_BOTH(Vec<T>, reg::select(m.r[k], (Native<T>)_mm256_maskload_ps((const float*)from + 8 * k, m.r[k]),
                                        filler.r[k]));
    }
#endif
    Lanes<T> lanes = filler;
    memcpy(lanes.at, from, n * sizeof(T));
    return lanes;
}

template <class T>
ENGINE_INLINE void store_first(Vec<T> x, void* to, ptrdiff_t n) {
    if (n >= Vec<T>::LANES) return store_to(x, to);
#ifdef ENGINE_BYTE_MASKS
    for (int k = 0; k < 2; ++k)
        if (const __mmask64 mask = first_bytes(n * sizeof(T), k))
            _mm512_mask_storeu_epi8((char*)to + k * REGISTER_BYTES, mask, (__m512i)x.r[k]);
    return;
#endif
    const Lanes<T> lanes = x;
    const char* from = (const char*)lanes.at;
    char* at = (char*)to;
#pragma GCC unroll 8
    for (size_t bytes = REGISTER_BYTES; bytes >= sizeof(T); bytes /= 2)
        if (n * sizeof(T) & bytes) memcpy(at, from, bytes), at += bytes, from += bytes;
}

// Halves the register until one lane is left.
template <class R, class Combine>
ENGINE_INLINE auto fold_register(R x, Combine combine) {
    constexpr int HALF = reg::COUNT<R> / 2;
    if constexpr (HALF == 1) return reg::Lane<R>(combine(x[0], x[1]));
    else return fold_register(combine(reg::pick_lanes<0, 1, HALF>(x, x), reg::pick_lanes<HALF, 1, HALF>(x, x)), combine);
}
template <class T, class Combine>
ENGINE_INLINE Vec<T> fold_lanes(Vec<T> x, Combine combine) { return fold_register(combine(x.r[0], x.r[1]), combine); }

template <class T>
ENGINE_INLINE Vec<T> sum_of_lanes(Vec<T> x) { return fold_lanes(x, [](auto a, auto b) { return a + b; }); }
template <class T>
ENGINE_INLINE Vec<T> least_of_lanes(Vec<T> x) { return fold_lanes(x, [](auto a, auto b) { return b < a ? b : a; }); }
template <class T>
ENGINE_INLINE Vec<T> greatest_of_lanes(Vec<T> x) {
    return fold_lanes(x, [](auto a, auto b) { return b > a ? b : a; });
}

}  // namespace ENGINE_TARGET
}  // namespace vec
