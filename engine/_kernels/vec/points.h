// A Vec as a point: one complex number of each of several lines, with the real parts in its first register and the
// imaginary parts in its second. points.pxd documents each primitive.
#pragma once
#include "access.h"

namespace vec {
inline namespace ENGINE_TARGET {

template <class T>
ENGINE_INLINE Vec<T> times_minus_i(Vec<T> z) { ENGINE_BOTH(Vec<T>, k ? -z.r[0] : z.r[1]); }
template <class T>
ENGINE_INLINE Vec<T> conjugate(Vec<T> z) { ENGINE_BOTH(Vec<T>, k ? -z.r[1] : z.r[0]); }
template <class T>
ENGINE_INLINE Vec<T> real_part(Vec<T> z) { ENGINE_BOTH(Vec<T>, k ? Native<T>{} : z.r[0]); }

template <class T>
ENGINE_INLINE Vec<T> load_point(Vec<T> like, const char* from) {
    const Vec<T> pairs = load_like(like, from);
    ENGINE_BOTH(Vec<T>, (reg::deinterleave<k, Vec<T>::LANES / 2>(pairs.r[0], pairs.r[1])));
}

template <class T>
ENGINE_INLINE void store_point(Vec<T> z, char* to) {
    write(to, reg::interleave<0, Vec<T>::LANES / 2>(z.r[0], z.r[1]));
    write(to + REGISTER_BYTES, reg::interleave<1, Vec<T>::LANES / 2>(z.r[0], z.r[1]));
}

// The even (Odd 0) or odd blocks of Block lanes, from a and b in turn.
template <int Odd, int Block, class R, size_t... I>
ENGINE_INLINE R alternate_blocks(R a, R b, std::index_sequence<I...>) {
    return __builtin_shufflevector(a, b, ((I & ~Block) + Odd * Block + (I & Block ? reg::COUNT<R> : 0))...);
}

// Swaps the off-diagonal blocks of every square of twice Block lanes, for ever smaller blocks.
template <int Block, class R, int N>
ENGINE_INLINE void transpose_registers(R (&rows)[N]) {
#pragma GCC unroll 16
    for (int i = 0; i < N; ++i) {
        if (i & Block) continue;
        const R a = rows[i], b = rows[i | Block];
        rows[i] = alternate_blocks<0, Block>(a, b, std::make_index_sequence<N>());
        rows[i | Block] = alternate_blocks<1, Block>(a, b, std::make_index_sequence<N>());
    }
    if constexpr (Block > 1) transpose_registers<Block / 2>(rows);
}

// The last square overlaps the one before it.
template <bool ToLines, class T>
ENGINE_OUTLINE void transpose_lines(Vec<T>* points, char* const* lines, ptrdiff_t offset, ptrdiff_t count) {
    constexpr int N = Vec<T>::LANES / 2, AHEAD_BYTES = 512;
    Native<T>* const registers = (Native<T>*)points;
    for (ptrdiff_t j = 0; count < N && j < count; ++j) {
        for (int i = 0; i < N; ++i) {
            void *const number = lines[i] + offset + j * sizeof(T), *const lane = (T*)(registers + j) + i;
            memcpy(ToLines ? number : lane, ToLines ? lane : number, sizeof(T));
        }
    }
    for (ptrdiff_t next = 0; count >= N && next < count; next += N) {
        const ptrdiff_t j = next + N > count ? count - N : next, at = offset + j * sizeof(T);
        Native<T> rows[N];
#pragma GCC unroll 16
        for (int i = 0; i < N; ++i) {
            rows[i] = ToLines ? registers[j + i] : read<Native<T>>(lines[i] + at);
            __builtin_prefetch(lines[i] + at + AHEAD_BYTES, 0, 2);
        }
        transpose_registers<N / 2>(rows);
#pragma GCC unroll 16
        for (int i = 0; i < N; ++i) write(ToLines ? (void*)(lines[i] + at) : registers + j + i, rows[i]);
    }
}

template <class T>
ENGINE_INLINE void gather_lines(Vec<T>* points, char* const* lines, ptrdiff_t offset, ptrdiff_t count) {
    transpose_lines<false>(points, lines, offset, count);
}
template <class T>
ENGINE_INLINE void scatter_lines(Vec<T>* points, char* const* lines, ptrdiff_t offset, ptrdiff_t count) {
    transpose_lines<true>(points, lines, offset, count);
}

}  // namespace ENGINE_TARGET
}  // namespace vec
