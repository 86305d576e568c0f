// Finding a word in a cache line. match.pxd documents the primitive.
#pragma once
#include "access.h"

namespace vec {
inline namespace ENGINE_TARGET {

ENGINE_INLINE unsigned matching_words(const int64_t* line, int64_t word) {
#if ENGINE_AVX512
    return _mm512_cmpeq_epi64_mask(read<__m512i>(line), _mm512_set1_epi64(word));
#elif ENGINE_AVX2
    const __m256i wanted = _mm256_set1_epi64x(word);
    const unsigned low = _mm256_movemask_pd((__m256d)_mm256_cmpeq_epi64(read<__m256i>(line), wanted));
    return low | _mm256_movemask_pd((__m256d)_mm256_cmpeq_epi64(read<__m256i>(line + 4), wanted)) << 4;
#else
    unsigned flags = 0;
    for (int i = 7; i >= 0; --i) flags += flags + (line[i] == word);
    return flags;
#endif
}

}  // namespace ENGINE_TARGET
}  // namespace vec
