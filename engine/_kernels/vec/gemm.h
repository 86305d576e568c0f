// The one matrix-multiply kernel, under products, `linear` and convolution. gemm.pxd documents its interface.
//
// A band of rows of c, a few registers wide, is summed in registers. Each entry takes its terms in order, so its bits
// do not depend on how the product is cut into bands and strips. Spare rows and lanes repeat real ones, and so raise no
// floating-point flag of their own.
#pragma once
#include "dots.h"

namespace vec {
inline namespace ENGINE_TARGET {

constexpr int BAND = 6;  // rows, whose sums take three quarters of the registers
template <class T>
constexpr int STRIP_REGISTERS = REGISTER_BYTES == 64 && std::is_floating_point_v<T> ? 4 : 2;

struct Product {
    char* c;
    const char *a, *b;
    ptrdiff_t c_down, a_down, a_right, b_down;
    ptrdiff_t m, n, k;
    const char *alpha, *beta;
    const ptrdiff_t *rows, *terms;
};

template <class T>
ENGINE_INLINE ptrdiff_t strip_width(Vec<T>, ptrdiff_t columns) {
    constexpr ptrdiff_t LANES = Vec<T>::LANES / 2, WIDTH = STRIP_REGISTERS<T> * LANES;
    return columns <= WIDTH ? columns : columns <= WIDTH + LANES ? WIDTH - LANES : WIDTH;
}

// The registers of one row of a strip. The last overlaps the one before it. With a Count of 0, the row fills only a
// part of one register.
template <class T, int Count>
struct StripRow {
    using R = Native<T>;
    static constexpr int REGISTERS = Count ? Count : 1, LANES = reg::COUNT<R>;
    ptrdiff_t n;

    ENGINE_INLINE ptrdiff_t offset(int i) const { return i < Count - 1 ? i * REGISTER_BYTES : (n - LANES) * sizeof(T); }
    ENGINE_INLINE R load(const char* row, int i) const {
        if constexpr (Count) return read<R>(row + offset(i));
        if (n < 1 || n >= LANES) __builtin_unreachable();
        if constexpr (REGISTER_BYTES > 16) return load_first(Vec<T>(read<T>(row)), row, n).r[0];
        R x = {};
        for (int lane = 0; lane < LANES; ++lane) x[lane] = read<T>(row + (lane < n ? lane : 0) * sizeof(T));
        return x;
    }
    ENGINE_INLINE void store(R x, char* row, int i) const {
        if constexpr (Count) return write(row + offset(i), x);
        if (n < 1 || n >= LANES) __builtin_unreachable();
        Vec<T> both;
        both.r[0] = both.r[1] = x;
        store_first(both, row, n);
    }
};

#define ENGINE_UNROLLED(i, count) _Pragma("GCC unroll 6") for (int i = 0; i < count; ++i)

// Computes the rows of c from `top` on, of which there are at most Rows.
template <class T, bool Listed, int Count, int Rows>
ENGINE_OUTLINE void multiply_band(const Product& p, ptrdiff_t top) {
    using R = Native<T>;
    constexpr int REGISTERS = StripRow<T, Count>::REGISTERS;
    const StripRow<T, Count> strip{p.n};
    const ptrdiff_t last = p.m - 1 - top, c_down = p.c_down, a_right = p.a_right, b_down = p.b_down, depth = p.k;
    const char *a[Rows], *b = p.b;
    char* c = p.c + top * c_down;
    R sums[Rows][REGISTERS], x[REGISTERS];
    ENGINE_UNROLLED(row, Rows) {
        const ptrdiff_t index = top + (row < last ? row : last);
        a[row] = p.a + (Listed && p.rows ? p.rows[index] : index) * p.a_down;
        ENGINE_UNROLLED(i, REGISTERS) {
            sums[row][i] = R{};
            if (!Listed && i * REGISTER_BYTES % 64 == 0) __builtin_prefetch(c + row * c_down + i * REGISTER_BYTES + 63);
        }
    }
#pragma GCC unroll 2
    for (ptrdiff_t term = 0; term < depth; ++term, b += b_down) {
        const ptrdiff_t at = Listed ? p.terms[term] : term * a_right;
        ENGINE_UNROLLED(i, REGISTERS) x[i] = strip.load(b, i);
        ENGINE_UNROLLED(row, Rows) {
            const R factor = reg::splat(read<T>(a[row] + at));
            ENGINE_UNROLLED(i, REGISTERS) sums[row][i] = plus_times(sums[row][i], factor, x[i]);
        }
    }
    if (p.alpha) {
        const R alpha = reg::splat(read<T>(p.alpha));
        ENGINE_UNROLLED(row, Rows) ENGINE_UNROLLED(i, REGISTERS) sums[row][i] *= alpha;
    }
    if (p.beta) {
        const R beta = reg::splat(read<T>(p.beta));
        ENGINE_UNROLLED(row, Rows) ENGINE_UNROLLED(i, REGISTERS)
            sums[row][i] = plus_times(sums[row][i], strip.load(c + (row < last ? row : last) * c_down, i), beta);
    }
    ENGINE_UNROLLED(row, Rows) ENGINE_UNROLLED(i, REGISTERS)
        strip.store(sums[row][i], c + (row < last ? row : last) * c_down, i);
}

// Every height of a band is compiled anew, so only plain products of floats get all four.
template <class T, bool Listed, int Count = STRIP_REGISTERS<T>>
ENGINE_INLINE void multiply_bands(const Product& p) {
    constexpr ptrdiff_t LANES = Vec<T>::LANES / 2;
    constexpr int ONE = Listed ? BAND : 1, FOUR = Listed ? BAND : 4, TWO = std::is_integral_v<T> || Listed ? FOUR : 2;
    if constexpr (Count > 0)
        if (Count > 1 ? p.n <= (Count - 1) * LANES : p.n < LANES) return multiply_bands<T, Listed, Count - 1>(p);
    for (ptrdiff_t top = 0; top < p.m; top += BAND) {
        if (p.m - top > 4) multiply_band<T, Listed, Count, BAND>(p, top);
        else if (p.m - top > 2) multiply_band<T, Listed, Count, FOUR>(p, top);
        else if (p.m - top > 1) multiply_band<T, Listed, Count, TWO>(p, top);
        else multiply_band<T, Listed, Count, ONE>(p, top);
    }
}

template <class T>
ENGINE_INLINE void multiply_strip(Vec<T>, const Product* p) { multiply_bands<T, false>(*p); }
template <class T>
ENGINE_INLINE void multiply_listed_strip(Vec<T>, const Product* p) { multiply_bands<T, true>(*p); }

}  // namespace ENGINE_TARGET
}  // namespace vec
