// Dot products of several pairs of rows at once. dots.pxd documents each.
//
// Each pair is first summed into one register. Adding neighbouring lanes of two such registers gives one register with
// half as many lanes for each, so a tree of these leaves a lane per pair, at about three instructions a pair.
#pragma once
#include "across.h"

namespace vec {
inline namespace ENGINE_TARGET {

struct RowPairs {
    const char *x, *y;
    ptrdiff_t x_step, y_step, length;
};

// `multiply_add` on one register.
template <class R>
ENGINE_INLINE R plus_times(R sum, R x, R y) {
    if constexpr (std::is_floating_point_v<reg::Lane<R>>) return reg::fma(x, y, sum);
    else return sum + x * y;
}

template <class R, size_t... I>
ENGINE_INLINE R swap_neighbours(R x, std::index_sequence<I...>) { return __builtin_shufflevector(x, x, (I ^ 1)...); }
template <class T>
ENGINE_INLINE Vec<T> swap_parts(Vec<T> x) {
    ENGINE_BOTH(Vec<T>, swap_neighbours(x.r[k], std::make_index_sequence<Vec<T>::LANES / 2>()));
}

// The sums of neighbouring items of Parts lanes: those of a, and then those of b.
template <int Parts, class R, size_t... I>
ENGINE_INLINE R add_neighbours(R a, R b, std::index_sequence<I...>) {
    return __builtin_shufflevector(a, b, (2 * I - I % Parts)...) +
           __builtin_shufflevector(a, b, (2 * I - I % Parts + Parts)...);
}

// From sums of (xr yr, xi yi) and of (xr yi, xi yr), those of the real and the imaginary part.
template <class R, size_t... I>
ENGINE_INLINE R join_parts(R same, R crossed, bool conjugate, std::index_sequence<I...>) {
    constexpr int N = sizeof...(I);
    const R first = __builtin_shufflevector(same, crossed, (I % 2 ? N + I - 1 : I)...);
    const R second = __builtin_shufflevector(same, crossed, (I % 2 ? N + I : I + 1)...);
    const R signs = {reg::Lane<R>(I % 2 ? 1 : -1)...};
    return first + second * (conjugate ? -signs : signs);
}

// The partial sums of one pair of rows of n lanes.
template <int Parts, class T>
ENGINE_INLINE Native<T> partial_sums(const char* x, const char* y, ptrdiff_t n, bool conjugate) {
    constexpr int LANES = Vec<T>::LANES, STEP = sizeof(Vec<T>);
    const Vec<T> zero = 0;
    Vec<T> same[2] = {zero, zero}, crossed[2] = {zero, zero};
    const auto take = [&](int chain, Vec<T> a, Vec<T> b) {
#ifdef ENGINE_BYTE_MASKS  // GCC 12 would load each factor again for its second use, across two cache lines
        if constexpr (Parts == 2) asm("" : "+v"(a.r[0]), "+v"(a.r[1]), "+v"(b.r[0]), "+v"(b.r[1]));
#endif
        same[chain] = multiply_add(a, b, same[chain]);
        if constexpr (Parts == 2) crossed[chain] = multiply_add(a, swap_parts(b), crossed[chain]);
    };
    if (n >= 2 * LANES) {
        for (; n >= 2 * LANES; n -= 2 * LANES, x += 2 * STEP, y += 2 * STEP)
            for (int i = 0; i < 2; ++i) take(i, load_like(zero, x + i * STEP), load_like(zero, y + i * STEP));
        same[0] = same[0] + same[1], crossed[0] = crossed[0] + crossed[1];
    }
    if (n >= LANES) take(0, load_like(zero, x), load_like(zero, y)), n -= LANES, x += STEP, y += STEP;
    if (n >= LANES) __builtin_unreachable();
    if (n) take(0, load_first(zero, x, n), load_first(zero, y, n));
    const auto halved = [](Vec<T> v) { return v.r[0] + v.r[1]; };
    if constexpr (Parts == 1) return halved(same[0]);
    else return join_parts(halved(same[0]), halved(crossed[0]), conjugate, std::make_index_sequence<LANES / 2>());
}

// The tree of sums over Count registers.
template <int Count, class R>
ENGINE_INLINE R add_up(const R* sums) {
    if constexpr (Count == 1) return *sums;
    else return add_neighbours<1>(add_up<Count / 2>(sums), add_up<Count / 2>(sums + Count / 2),
                                  std::make_index_sequence<reg::COUNT<R>>());
}

// The tree of sums of Count real pairs, which advance side by side. With SharedY, y is read once for all.
template <int Count, bool SharedY, class T>
ENGINE_INLINE Native<T> sums_abreast(RowPairs pairs) {
    constexpr int LANES = Vec<T>::LANES / 2;
    Native<T> sums[Count] = {};
    const auto take = [&](ptrdiff_t n) __attribute__((always_inline)) {
        if (n > LANES) __builtin_unreachable();
        const auto load = [&](const char* at) {
            return n < LANES ? load_first(Vec<T>(0), at, n).r[0] : read<Native<T>>(at);
        };
#pragma GCC unroll 8
        for (int i = 0; i < Count; ++i)
            sums[i] = plus_times(sums[i], load(pairs.x + i * pairs.x_step),
                                 load(pairs.y + (SharedY ? 0 : i * pairs.y_step)));
        pairs.x += REGISTER_BYTES, pairs.y += REGISTER_BYTES;
    };
#pragma GCC unroll 1
    for (size_t left = size_t(pairs.length) / LANES; left; --left) take(LANES);
    if (const ptrdiff_t rest = size_t(pairs.length) % LANES) take(rest);
    return add_up<Count>(sums);
}

// The dot products of as many real pairs as a register has lanes.
template <bool SharedY, class T>
ENGINE_INLINE Native<T> full_group(RowPairs pairs) {
    constexpr int LANES = Vec<T>::LANES / 2, ABREAST = LANES < 8 ? LANES : 8;  // more would spill their addresses
    Native<T> sums[LANES / ABREAST];
#pragma GCC unroll 2
    for (int i = 0; i < LANES / ABREAST; ++i, pairs.x += ABREAST * pairs.x_step, pairs.y += ABREAST * pairs.y_step)
        sums[i] = sums_abreast<ABREAST, SharedY, T>(pairs);
    return add_up<LANES / ABREAST>(sums);
}

template <int Parts, class T>
ENGINE_INLINE Vec<T> dots(RowPairs pairs, ptrdiff_t count, bool conjugate) {
    constexpr int LANES = Vec<T>::LANES / 2, GROUP = LANES / Parts;
    if (Parts == 1 && count == GROUP) {
        const Native<T> totals = pairs.y_step ? full_group<false, T>(pairs) : full_group<true, T>(pairs);
        ENGINE_BOTH(Vec<T>, totals);
    }
    Native<T> sums[GROUP + 1];
#pragma GCC unroll 1
    for (ptrdiff_t i = 0; i < count; ++i, pairs.x += pairs.x_step, pairs.y += pairs.y_step)
        sums[i] = partial_sums<Parts, T>(pairs.x, pairs.y, pairs.length * Parts, conjugate);
#pragma GCC unroll 4
    for (int width = GROUP; width > 1; width /= 2) {
        if (count % 2) sums[count] = sums[count - 1];
        count = (count + 1) / 2;
        for (ptrdiff_t i = 0; i < count; ++i)
            sums[i] = add_neighbours<Parts>(sums[2 * i], sums[2 * i + 1], std::make_index_sequence<LANES>());
    }
    ENGINE_BOTH(Vec<T>, sums[0 * k]);
}

template <class T>
ENGINE_INLINE Vec<T> real_dots(Vec<T>, RowPairs pairs, ptrdiff_t count) { return dots<1, T>(pairs, count, false); }
template <class T>
ENGINE_INLINE Vec<T> complex_dots(Vec<T>, RowPairs pairs, ptrdiff_t count, bool conjugate) {
    return dots<2, T>(pairs, count, conjugate);
}

// One scalar load per item is all that strided rows need; copying them together first would double that.
template <class T>
ENGINE_INLINE Vec<T> strided_dot(Vec<T>, RowPairs items) {
    constexpr int CHAINS = 8;
    T sums[CHAINS] = {};
    const auto take = [&](T& sum) {
        sum += read<T>(items.x) * read<T>(items.y);
        items.x += items.x_step, items.y += items.y_step;
    };
    for (; items.length >= CHAINS; items.length -= CHAINS)
        for (T& sum : sums) take(sum);
    for (; items.length; --items.length) take(sums[0]);
    return ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
}

template <class T>
ENGINE_INLINE Vec<T> strided_complex_dot(Vec<T>, RowPairs items, bool conjugate) {
    constexpr int CHAINS = 4;
    using Pair = Native<T, 16>;  // a complex64 leaves the upper lanes zero
    const auto load = [](const char* from) {
        if constexpr (sizeof(T) == 8) return read<Pair>(from);
        else return (Pair)Native<uint64_t, 16>{read<uint64_t>(from), 0};
    };
    constexpr auto lanes = std::make_index_sequence<16 / sizeof(T)>();
    Pair same[CHAINS] = {}, crossed[CHAINS] = {};
    const auto take = [&](int chain) {
        const Pair x = load(items.x), y = load(items.y);
        same[chain] += x * y, crossed[chain] += x * swap_neighbours(y, lanes);
        items.x += items.x_step, items.y += items.y_step;
    };
    for (; items.length >= CHAINS; items.length -= CHAINS)
        for (int chain = 0; chain < CHAINS; ++chain) take(chain);
    for (; items.length; --items.length) take(0);
    const auto total = [](const Pair* sums) { return (sums[0] + sums[1]) + (sums[2] + sums[3]); };
    const Pair sum = join_parts(total(same), total(crossed), conjugate, lanes);
    Lanes<T> result = Vec<T>(0);
    result.at[0] = sum[0], result.at[1] = sum[1];
    return result;
}

}  // namespace ENGINE_TARGET
}  // namespace vec
