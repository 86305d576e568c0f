// The AVX-512 intrinsics, emulated by SIMDe, so that a CPU without them can test that target. It is for tests only.
#pragma once
#include <immintrin.h>

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

// Those that SIMDe 0.7 lacks, from their 256-bit forms.
template <class Half>
inline simde__m512i engine_join(Half low, Half high) {
    const Half halves[] = {low, high};
    return simde_mm512_loadu_si512(halves);
}
#define ENGINE_HALF(x, i) simde_mm512_extracti64x4_epi64(x, i)
#undef _mm512_cvtepu8_epi32
#undef _mm512_cvtepu8_epi64
#undef _mm512_cvtps_pd
#undef _mm512_mulhi_epu16
#define _mm512_cvtepu8_epi32(x) engine_join(_mm256_cvtepu8_epi32(x), _mm256_cvtepu8_epi32(_mm_srli_si128(x, 8)))
#define _mm512_cvtepu8_epi64(x) engine_join(_mm256_cvtepu8_epi64(x), _mm256_cvtepu8_epi64(_mm_srli_si128(x, 4)))
#define _mm512_cvtps_pd(x) \
    (simde__m512d) engine_join(_mm256_cvtps_pd(_mm256_castps256_ps128(x)), _mm256_cvtps_pd(_mm256_extractf128_ps(x, 1)))
#define _mm512_mulhi_epu16(a, b)                                          \
    engine_join(_mm256_mulhi_epu16(ENGINE_HALF(a, 0), ENGINE_HALF(b, 0)), \
                _mm256_mulhi_epu16(ENGINE_HALF(a, 1), ENGINE_HALF(b, 1)))
