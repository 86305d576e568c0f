// The inner loop of a matrix product. It is in C++ for the pragma: unrolled by hand, GCC keeps a sum in memory.
#pragma once
#include "access.h"

namespace vec {
inline namespace ENGINE_TARGET {

constexpr int BAND = 6;  // rows. With two registers each, they leave four of sixteen for the operands.

// sums[row] = the sum over k of band[row][k] * strip[k]. The rows of the band are `pitch` bytes apart.
template <class T>
ENGINE_INLINE void sum_band(Vec<T>* sums, const char* band, ptrdiff_t pitch, const Vec<T>* strip, ptrdiff_t depth) {
    for (int row = 0; row < BAND; ++row) sums[row] = full_like<T>(*strip, 0);
#pragma GCC unroll 4
    for (ptrdiff_t k = 0; k < depth; ++k)
        for (int row = 0; row < BAND; ++row)
            sums[row] = fma<T>(spread_like<T>(strip[k], band + row * pitch + k * sizeof(T)), strip[k], sums[row]);
}

}  // namespace ENGINE_TARGET
}  // namespace vec
