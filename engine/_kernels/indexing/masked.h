// Moving contiguous pieces under a mask of bytes, with AVX-512's masked instructions. _subscripts.pxd documents it.
#pragma once
#include "../vec/target.h"

namespace vec {
inline namespace ENGINE_TARGET {

enum MaskedMove { COMPRESS, EXPAND, FILL };

#if ENGINE_AVX512 && !defined(ENGINE_EMULATE_AVX512)
constexpr uint64_t low_bits(int n) { return n < 64 ? (1ULL << n) - 1 : ~0ULL; }

// Moves the pieces of one register. Memory is touched only in the lanes that move, so nothing is read or written past
// either end. Lanes are packed in a register, because a compressing store is microcoded on some CPUs.
template <int Width, MaskedMove Move>
ENGINE_INLINE void move_register(char* array, char*& values, uint64_t flags, __m512i filler) {
    if constexpr (Width == 16) {  // a piece is two lanes of 8 bytes, so each flag is doubled
        flags = (flags | flags << 2) & 0x33;
        flags = ((flags | flags << 1) & 0x55) * 3;
    }
    if constexpr (Move == FILL) {
        if constexpr (Width == 1) _mm512_mask_storeu_epi8(array, flags, filler);
        else if constexpr (Width == 2) _mm512_mask_storeu_epi16(array, flags, filler);
        else if constexpr (Width == 4) _mm512_mask_storeu_epi32(array, flags, filler);
        else _mm512_mask_storeu_epi64(array, flags, filler);
    } else {
        const int lanes = __builtin_popcountll(flags);
        const unsigned packed = (1U << lanes) - 1;
        if constexpr (Width == 4 && Move == COMPRESS)
            _mm512_mask_storeu_epi32(values, packed,
                                     _mm512_maskz_compress_epi32(flags, _mm512_maskz_loadu_epi32(flags, array)));
        else if constexpr (Width == 4)
            _mm512_mask_storeu_epi32(array, flags,
                                     _mm512_maskz_expand_epi32(flags, _mm512_maskz_loadu_epi32(packed, values)));
        else if constexpr (Move == COMPRESS)
            _mm512_mask_storeu_epi64(values, packed,
                                     _mm512_maskz_compress_epi64(flags, _mm512_maskz_loadu_epi64(flags, array)));
        else
            _mm512_mask_storeu_epi64(array, flags,
                                     _mm512_maskz_expand_epi64(flags, _mm512_maskz_loadu_epi64(packed, values)));
        values += lanes * (Width == 4 ? 4 : 8);
    }
}

template <int Width, MaskedMove Move>
bool move_masked(char* array, char* values, const char* mask, ptrdiff_t n, ptrdiff_t count) {
    constexpr int PIECES = 64 / Width;
    char filler[64] = {};
    if constexpr (Move == FILL)
        for (int i = 0; i < PIECES; ++i) memcpy(filler + i * Width, values, Width);
    for (ptrdiff_t done = 0; done < n; done += 64, array += 64 * Width) {
        const __m512i bytes = _mm512_maskz_loadu_epi8(low_bits(n - done), mask + done);
        const uint64_t flags = _mm512_test_epi8_mask(bytes, bytes);
        if (!flags) continue;
        if (Move != FILL && (count -= __builtin_popcountll(flags)) < 0) return false;
#pragma GCC unroll 16
        for (int i = 0; i < Width; ++i)
            move_register<Width, Move>(array + 64 * i, values, flags >> i * PIECES & low_bits(PIECES),
                                       read<__m512i>(filler));
    }
    return Move == FILL || count == 0;
}

template <MaskedMove Move>
inline auto masked_mover(ptrdiff_t width) {
    if constexpr (Move == FILL)
        if (width <= 2) return width == 1 ? move_masked<1, Move> : move_masked<2, Move>;
    return width == 4 ? move_masked<4, Move> : width == 8 ? move_masked<8, Move>
                                             : width == 16 ? move_masked<16, Move> : nullptr;
}
#else
template <MaskedMove>
inline std::nullptr_t masked_mover(ptrdiff_t) { return nullptr; }
#endif

}  // namespace ENGINE_TARGET
}  // namespace vec
