// Finding and moving the elements that a `where=` mask selects.
#pragma once
#include "compress.h"
#include "copy.h"

namespace vec {
inline namespace ENGINE_TARGET {

#if ENGINE_AVX512 && !defined(ENGINE_EMULATE_AVX512)
// Masked loads and stores touch no other element. Narrow elements are widened, as only wide lanes can be compressed.
template <int Size>
ENGINE_INLINE __m512i load_flagged(__mmask16 flags, const char* from) {
    if constexpr (Size == 1) return _mm512_cvtepu8_epi32(_mm_maskz_loadu_epi8(flags, from));
    else if constexpr (Size == 2) return _mm512_cvtepu16_epi32(_mm256_maskz_loadu_epi16(flags, from));
    else return Size == 4 ? _mm512_maskz_loadu_epi32(flags, from) : _mm512_maskz_loadu_epi64(flags, from);
}

template <int Size>
ENGINE_INLINE void store_flagged(char* to, __mmask16 flags, __m512i x) {
    if constexpr (Size == 1) _mm_mask_storeu_epi8(to, flags, _mm512_cvtepi32_epi8(x));
    else if constexpr (Size == 2) _mm256_mask_storeu_epi16(to, flags, _mm512_cvtepi32_epi16(x));
    else if constexpr (Size == 4) _mm512_mask_storeu_epi32(to, flags, x);
    else _mm512_mask_storeu_epi64(to, flags, x);
}

template <bool Packs>
void move_selected(char* dst, const char* src, const char* mask, ptrdiff_t n, int itemsize) {
    with_size(itemsize, [=](auto size) {
        constexpr int SIZE = size, LANES = SIZE == 8 ? 8 : 16;
        for (ptrdiff_t at = 0, packed = 0; at < n; at += 64) {
            const __m512i bytes = _mm512_maskz_loadu_epi8(n - at < 64 ? (1ULL << (n - at)) - 1 : ~0ULL, mask + at);
            uint64_t left = _mm512_test_epi8_mask(bytes, bytes);
            for (ptrdiff_t spread = at; left; left >>= LANES, spread += LANES) {
                const __mmask16 flags = left & ((1 << LANES) - 1), leading = (1 << __builtin_popcount(flags)) - 1;
                const __m512i x = load_flagged<SIZE>(Packs ? flags : leading, src + (Packs ? spread : packed) * SIZE);
                const __m512i moved = Packs ? (SIZE == 8 ? _mm512_mask_compress_epi64(x, flags, x)
                                                         : _mm512_mask_compress_epi32(x, flags, x))
                                            : (SIZE == 8 ? _mm512_mask_expand_epi64(x, flags, x)
                                                         : _mm512_mask_expand_epi32(x, flags, x));
                store_flagged<SIZE>(dst + (Packs ? packed : spread) * SIZE, Packs ? leading : flags, moved);
                packed += __builtin_popcount(flags);
            }
        }
    });
}
#endif

inline void add_selections(Transfer& transfer) {
#if ENGINE_AVX512 && !defined(ENGINE_EMULATE_AVX512)
    transfer.pack = move_selected<true>, transfer.unpack = move_selected<false>;
#endif
    transfer.count_runs = [](const char* mask, ptrdiff_t n, ptrdiff_t* selected) -> ptrdiff_t {
        uint16_t starts = mask[0] != 0, count = starts;  // a masked box has at most 8192 elements
        for (ptrdiff_t i = 1; i < n; ++i) count += mask[i] != 0, starts += (mask[i] != 0) & (mask[i - 1] == 0);
        *selected = count;
        return starts;
    };
    transfer.list_selected = [](const char* mask, ptrdiff_t n, int* picks) {
        int at = 0;
        for (; at + 8 <= n; at += 8) picks += store_nonzero_positions(read<uint64_t>(mask + at), at, picks);
        for (; at < n; ++at) *picks = at, picks += mask[at] != 0;
    };
    transfer.find_run = [](const char* mask, ptrdiff_t from, ptrdiff_t n, bool selected) -> ptrdiff_t {
        if (!selected) {
            const char* const zero = (const char*)memchr(mask + from, 0, n - from);
            return zero ? zero - mask : n;
        }
        while (from + 8 <= n && read<uint64_t>(mask + from) == 0) from += 8;
        while (from < n && mask[from] == 0) ++from;
        return from;
    };
}

}  // namespace ENGINE_TARGET
}  // namespace vec
