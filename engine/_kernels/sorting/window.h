// Compares a needle with a window of elements at once, which does the work of four steps of a binary search.
#pragma once
#include "../vec/target.h"

namespace vec {
inline namespace ENGINE_TARGET {

constexpr int WINDOW = 16;
constexpr bool HAS_WINDOWS = ENGINE_AVX2 || ENGINE_AVX512;  // with narrower registers, the four steps are quicker

// Counts the elements of the window that are less than the needle, or with `ties` not greater.
template <class T>
ENGINE_INLINE ptrdiff_t count_before(const T* window, T needle, bool ties) {
    size_t bytes = 0;
#if ENGINE_AVX2 || ENGINE_AVX512
    for (size_t at = 0; at < WINDOW; at += REGISTER_BYTES / sizeof(T)) {
        const auto x = read<Native<T>>(window + at);
        const auto before = (Native<long long>)(ties ? x <= needle : x < needle);
#if ENGINE_AVX512
        bytes += __builtin_popcountll(_mm512_movepi8_mask(before));
#else
        bytes += __builtin_popcount(_mm256_movemask_epi8(before));
#endif
    }
#endif
    return bytes / sizeof(T);
}

}  // namespace ENGINE_TARGET
}  // namespace vec
