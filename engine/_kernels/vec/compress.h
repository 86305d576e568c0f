// Packing the lanes or the positions that a mask selects. compress.pxd documents each primitive.
#pragma once
#include "access.h"

namespace vec {
inline namespace ENGINE_TARGET {

// For each set of eight flags, the positions of those that are set, and how many they are.
struct SetBits {
    uint8_t at[256][8] = {}, count[256] = {};
    constexpr SetBits() {
        for (int flags = 0; flags < 256; ++flags)
            for (int bit = 0; bit < 8; ++bit)
                if (flags >> bit & 1) at[flags][count[flags]++] = bit;
    }
};
constexpr SetBits SET_BITS;

template <class T>
ENGINE_INLINE ptrdiff_t store_selected(Vec<T> x, Mask m, void* to) {
    static_assert(sizeof(T) >= 4);
    size_t bytes = 0;
#if ENGINE_AVX512 && !defined(ENGINE_EMULATE_AVX512)
    for (int k = 0; k < 2; ++k) {  // it compresses in a register, since a compressing store is microcoded on Zen 4
        const Bits lanes = (Bits)x.r[k];
        const unsigned flags = sizeof(T) == 4 ? _mm512_movepi32_mask(m.r[k]) : _mm512_movepi64_mask(m.r[k]);
        write((char*)to + bytes, sizeof(T) == 4 ? _mm512_mask_compress_epi32(lanes, flags, lanes)
                                                : _mm512_mask_compress_epi64(lanes, flags, lanes));
        bytes += sizeof(T) * __builtin_popcount(flags);
    }
#elif ENGINE_AVX2 || ENGINE_AVX512
#pragma GCC unroll 4
    for (size_t at = 0; at < sizeof x; at += 32) {  // a lane of 8 bytes moves as two of 4
        const unsigned flags = _mm256_movemask_ps(read<__m256>((const char*)&m + at));
        const __m256i order = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i*)SET_BITS.at[flags]));
        write((char*)to + bytes, _mm256_permutevar8x32_epi32(read<__m256i>((const char*)&x + at), order));
        bytes += 4 * __builtin_popcount(flags);
    }
#else
    for (int i = 0; i < Vec<T>::LANES; ++i) {
        write((char*)to + bytes, lane(x, i));
        bytes += read<uint32_t>((const char*)&m + i * sizeof(T)) & sizeof(T);
    }
#endif
    return bytes / sizeof(T);
}

ENGINE_INLINE int store_nonzero_positions(uint64_t bytes, int first, int* to) {
    constexpr uint64_t LOW = 0x7f7f7f7f7f7f7f7f;
    // The sum carries into the top bit of each byte that is not zero, and the product lines those bits up.
    const unsigned flags = ((((bytes & LOW) + LOW) | bytes) & ~LOW) * 0x0002040810204081 >> 56;
#if ENGINE_AVX2 || ENGINE_AVX512
    const __m256i offsets = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i*)SET_BITS.at[flags]));
    write(to, _mm256_add_epi32(offsets, _mm256_set1_epi32(first)));
#else
    for (int i = 0; i < 8; ++i) to[i] = first + SET_BITS.at[flags][i];
#endif
    return SET_BITS.count[flags];
}

}  // namespace ENGINE_TARGET
}  // namespace vec
