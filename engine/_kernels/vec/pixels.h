// Loads of pixels that are not yet a dense run of floats. nn/_elements.pxd documents each.
#pragma once
#include "access.h"

namespace vec {
inline namespace ENGINE_TARGET {

template <size_t... I>
ENGINE_INLINE Native<uint64_t> evens_then_odds(Native<uint64_t> x, std::index_sequence<I...>) {
    return __builtin_shufflevector(x, x, (2 * I % sizeof...(I) + 2 * I / sizeof...(I))...);
}

// The second register is read one item early, so that it ends with the last item that is wanted.
template <class T, size_t... I>
ENGINE_INLINE Native<T> read_alternate(const char* from, std::index_sequence<I...>) {
    constexpr size_t N = sizeof...(I), GROUP = 16 / sizeof(T), HALF = GROUP / 2;
    const auto a = read<Native<T>>(from), b = read<Native<T>>(from + (N - 1) * sizeof(T));
    if constexpr (REGISTER_BYTES == 64) return __builtin_shufflevector(a, b, (2 * I + (2 * I >= N))...);
    // First within groups of 16 bytes and then across them, which takes one instruction each.
    const auto mixed = (Native<uint64_t>)__builtin_shufflevector(
        a, b, (I / GROUP * GROUP + 2 * (I % HALF) + I % GROUP / HALF * (N + 1))...);
    return (Native<T>)evens_then_odds(mixed, std::make_index_sequence<REGISTER_BYTES / 8>());
}

template <class T>
ENGINE_INLINE Vec<T> load_alternate(Vec<T>, const char* from) {
    using Indices = std::make_index_sequence<Vec<T>::LANES / 2>;
    ENGINE_BOTH(Vec<T>, read_alternate<T>(from + 2 * k * REGISTER_BYTES, Indices()));
}

template <class T>
ENGINE_INLINE Vec<T> load_halves(Vec<T>, const char* from, ptrdiff_t gap, ptrdiff_t stride) {
    using Indices = std::make_index_sequence<Vec<T>::LANES / 2>;
    ENGINE_BOTH(Vec<T>, stride == 2 ? read_alternate<T>(from + 2 * k * gap, Indices())
                                    : read<Native<T>>(from + k * gap));
}

template <class T>
ENGINE_INLINE void store_halves(Vec<T> x, char* to, ptrdiff_t gap) {
    write(to, x.r[0]);
    write(to + gap, x.r[1]);
}

template <class T>
ENGINE_INLINE Native<T> read_bytes(const char* from) {
    constexpr int N = REGISTER_BYTES / sizeof(T);
#ifdef ENGINE_X86
    if constexpr (sizeof(T) == 4) {  // GCC 12 would widen in two steps
        Native<long long, 16> bytes{};
        if constexpr (N == 16) bytes = read<decltype(bytes)>(from);
        else bytes[0] = read<long long>(from);
        return __builtin_convertvector((Native<int32_t>)ENGINE_X86(cvtepu8_epi32)(bytes), Native<T>);
    }
#endif
    const auto whole = __builtin_convertvector(read<Native<uint8_t, N>>(from), Native<int32_t, 4 * N>);
    return __builtin_convertvector(whole, Native<T>);
}

template <class T>
ENGINE_INLINE Vec<T> load_bytes(Vec<T>, const char* from) {
    ENGINE_BOTH(Vec<T>, read_bytes<T>(from + k * Vec<T>::LANES / 2));
}

}  // namespace ENGINE_TARGET
}  // namespace vec
