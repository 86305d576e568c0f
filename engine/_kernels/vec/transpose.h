// Transposition in registers, and of a block that is in the cache, where copy.h's prefetches would only cost time.
#pragma once
#include "register.h"

namespace vec {
inline namespace ENGINE_TARGET {

// log2(N) rounds of interleaving row i with row i + N/2.
// Each 16-byte group of a register holds a square of its own, so no shuffle crosses groups.
template <class T, int Groups>
ENGINE_INLINE void transpose_squares(char* dst, ptrdiff_t dst_row, const char* src, ptrdiff_t src_row) {
    constexpr int N = 16 / sizeof(T);
    Native<T, 16 * Groups> rows[N], next[N];
    for (int i = 0; i < N; ++i) {
        const auto low = read<Native<T, 16>>(src + i * src_row);
        if constexpr (Groups == 1) rows[i] = low;
        else rows[i] = reg::pick_lanes<0, 1, 2 * N>(low, read<Native<T, 16>>(src + (i + N) * src_row));
    }
#pragma GCC unroll 4
    for (int round = 1; round < N; round *= 2) {
        for (int i = 0; i < N / 2; ++i) {
            next[2 * i] = reg::interleave<0, N>(rows[i], rows[i + N / 2]);
            next[2 * i + 1] = reg::interleave<1, N>(rows[i], rows[i + N / 2]);
        }
        for (int i = 0; i < N; ++i) rows[i] = next[i];
    }
    for (int i = 0; i < N; ++i) write(dst + i * dst_row, rows[i]);
}

// The last squares overlap those before them.
template <class T, int Groups>
ENGINE_INLINE void transpose_by_squares(char* dst, ptrdiff_t dst_row, const char* src, ptrdiff_t src_row,
                                        ptrdiff_t height, ptrdiff_t width) {
    constexpr ptrdiff_t N = 16 / sizeof(T), TALL = N * Groups;
    for (ptrdiff_t left = 0; left < width; left += N) {
        const ptrdiff_t j = left + N > width ? width - N : left;
        char* const to = dst + j * dst_row;
        const char* const from = src + j * sizeof(T);
        for (ptrdiff_t i = 0; i < height - TALL; i += TALL)
            transpose_squares<T, Groups>(to + i * sizeof(T), dst_row, from + i * src_row, src_row);
        const ptrdiff_t last = height - TALL;
        transpose_squares<T, Groups>(to + last * sizeof(T), dst_row, from + last * src_row, src_row);
    }
}

template <class T>
ENGINE_OUTLINE void transpose_items(char* dst, ptrdiff_t dst_row, const char* src, ptrdiff_t src_row, ptrdiff_t height,
                                    ptrdiff_t width) {
    constexpr int N = 16 / sizeof(T), GROUPS = REGISTER_BYTES > 16 ? 2 : 1;
    if (width >= N && height >= N * GROUPS)
        return transpose_by_squares<T, GROUPS>(dst, dst_row, src, src_row, height, width);
    if (width >= N && height >= N) return transpose_by_squares<T, 1>(dst, dst_row, src, src_row, height, width);
    for (ptrdiff_t i = 0; i < height; ++i)
        for (ptrdiff_t j = 0; j < width; ++j)
            write(dst + j * dst_row + i * sizeof(T), read<T>(src + i * src_row + j * sizeof(T)));
}

// dst[j][i] = src[i][j] for i < height and j < width, for items of 4 or 8 bytes. The steps between rows are in bytes.
ENGINE_INLINE void transpose_block(char* dst, ptrdiff_t dst_row, const char* src, ptrdiff_t src_row, ptrdiff_t height,
                                   ptrdiff_t width, int size) {
    (size == 4 ? transpose_items<float> : transpose_items<double>)(dst, dst_row, src, src_row, height, width);
}

}  // namespace ENGINE_TARGET
}  // namespace vec
