// Which instruction set this translation unit is built for. setup.py defines ENGINE_TARGET and ENGINE_VECTOR_BYTES.
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <type_traits>
#include <utility>

#define ENGINE_AVX2 (ENGINE_VECTOR_BYTES == 32)
#define ENGINE_AVX512 (ENGINE_VECTOR_BYTES == 64)

#if ENGINE_AVX512 && defined(ENGINE_EMULATE_AVX512)
#include "emulation.h"
#elif ENGINE_AVX2 || ENGINE_AVX512
#include <immintrin.h>
#endif

#ifdef ENGINE_SANITIZE  // every inlined copy would be instrumented, which makes the build slow
#define ENGINE_INLINE inline
#define ENGINE_FLATTEN
#else
#define ENGINE_INLINE inline __attribute__((always_inline))
#define ENGINE_FLATTEN __attribute__((flatten))
#endif
#define ENGINE_OUTLINE __attribute__((noinline))
// Opens a function that makes constants. For the sake of its flags, Clang would redo the arithmetic at every use.
#ifdef __clang__
#define ENGINE_FOLDED _Pragma("clang fp exceptions(ignore)")
#else
#define ENGINE_FOLDED
#endif

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the kernels assume a little-endian CPU");

// Each target has a namespace of its own, so that no linker can ever merge two targets' inline functions.
namespace vec {
inline namespace ENGINE_TARGET {

constexpr int REGISTER_BYTES = ENGINE_VECTOR_BYTES;
constexpr bool HAS_FMA =
#if ENGINE_AVX2 || ENGINE_AVX512 || defined(__aarch64__)
    true;
#else
    false;
#endif

template <class T, int Bytes>
struct NativeOf {
    typedef T type __attribute__((vector_size(Bytes)));
};
template <class T, int Bytes = REGISTER_BYTES>
using Native = typename NativeOf<T, Bytes>::type;

template <int Size>
using Signed = std::conditional_t<Size == 1, int8_t,
               std::conditional_t<Size == 2, int16_t, std::conditional_t<Size == 4, int32_t, int64_t>>>;
template <int Size>
using Unsigned = std::make_unsigned_t<Signed<Size>>;

template <class T>
ENGINE_INLINE T read(const void* from) {
    T value;
    memcpy(&value, from, sizeof value);
    return value;
}

template <class T>
ENGINE_INLINE void write(void* to, T value) {
    memcpy(to, &value, sizeof value);
}

}  // namespace ENGINE_TARGET
}  // namespace vec
