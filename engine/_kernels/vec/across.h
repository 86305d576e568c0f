// For kernels whose lanes are separate problems, such as the matrices of a batch. across.pxd documents each.
#pragma once
#include "access.h"

namespace vec {
inline namespace ENGINE_TARGET {

// The CPU's prefetcher does not follow a walk across matrices. In a contiguous batch a register's matrices fill n
// registers of memory, so step i fetches its share of a later such stretch.
ENGINE_INLINE void fetch_later_matrices(const char* first, ptrdiff_t i, ptrdiff_t n) {
    constexpr ptrdiff_t AHEAD_BYTES = 4096;
    __builtin_prefetch(first + AHEAD_BYTES + (n + i) * REGISTER_BYTES);
}

template <class T, size_t... I>
ENGINE_INLINE void gather_register(char* to, char* const* from, const ptrdiff_t* offsets, ptrdiff_t n,
                                   std::index_sequence<I...>) {
    const char* const at[] = {from[I]...};
    for (ptrdiff_t i = 0; i < n; ++i) {
        fetch_later_matrices(at[0], i, n);
        write(to + i * sizeof(Vec<T>), Native<T>{read<T>(at[I] + offsets[i])...});
    }
}

template <class T, size_t... I>
ENGINE_INLINE void scatter_register(const char* from, char* const* to, const ptrdiff_t* offsets, ptrdiff_t n,
                                    std::index_sequence<I...>) {
    char* const at[] = {to[I]...};
    for (ptrdiff_t i = 0; i < n; ++i) {
        fetch_later_matrices(at[0], i, n);
        const ptrdiff_t offset = offsets[i];
        const auto x = read<Native<T>>(from + i * sizeof(Vec<T>));
        (write<T>(at[I] + offset, x[I]), ...);
    }
}

// A register at a time, so that its lanes' addresses stay in general registers.
template <class T>
ENGINE_OUTLINE void gather_across(Vec<T>* to, char* const* from, const ptrdiff_t* offsets, ptrdiff_t n) {
    constexpr int HALF = Vec<T>::LANES / 2;
    for (int k = 0; k < 2; ++k)
        gather_register<T>((char*)&to->r[k], from + k * HALF, offsets, n, std::make_index_sequence<HALF>());
}

template <class T>
ENGINE_OUTLINE void scatter_across(const Vec<T>* from, char* const* to, const ptrdiff_t* offsets, ptrdiff_t n) {
    constexpr int HALF = Vec<T>::LANES / 2;
    for (int k = 0; k < 2; ++k)
        scatter_register<T>((const char*)&from->r[k], to + k * HALF, offsets, n, std::make_index_sequence<HALF>());
}

template <class T>
ENGINE_INLINE Vec<T> multiply_add(Vec<T> a, Vec<T> b, Vec<T> c) {
    if constexpr (std::is_floating_point_v<T>) return fma<T>(a, b, c);
    else return a * b + c;
}

ENGINE_INLINE Vec<uint64_t> multiply_halves(Vec<uint64_t> a, Vec<uint64_t> b) {
    ENGINE_BOTH(Vec<uint64_t>, reg::multiply_halves(a.r[k], b.r[k]));
}

}  // namespace ENGINE_TARGET
}  // namespace vec
