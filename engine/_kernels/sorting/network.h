// A sorting network over 2 to 16 registers of signed integers.
//
// Note [Bits of a position]
// Each bit of an element's position in the sorted order is a bit of either its register's number or its lane's. Two
// positions that differ in a bit of the first kind are compared by a `min` and a `max` of whole registers. So the
// registers start with the low bits, and each column is sorted by Batcher's odd-even merges without a shuffle. Bitonic
// merges join the columns. When one needs a bit that the lanes hold, that bit changes places with the register bit that
// is needed last, at one shuffle per register. The compiler works out this schedule.
#pragma once
#include "../vec/register.h"

namespace vec {
inline namespace ENGINE_TARGET {
namespace network {

constexpr int bits_of(int power_of_two) { return __builtin_ctz(power_of_two); }

template <class Body, int... I>
ENGINE_INLINE void unrolled(Body body, std::integer_sequence<int, I...>) {
    (body(std::integral_constant<int, I>()), ...);
}
// Calls `body` with each number below N, as a constant.
template <int N, class Body>
ENGINE_INLINE void unrolled(Body body) { unrolled(body, std::make_integer_sequence<int, N>()); }

template <int Rows>
struct ColumnSort {
    int low[Rows * 4] = {}, high[Rows * 4] = {}, count = 0;
    constexpr ColumnSort() {
        for (int run = 1; run < Rows; run *= 2)
            for (int gap = run; gap; gap /= 2)
                for (int start = gap % run; start + gap < Rows; start += 2 * gap)
                    for (int i = start; i < start + gap; ++i)
                        if (i / (2 * run) == (i + gap) / (2 * run)) low[count] = i, high[count++] = i + gap;
    }
};

struct Step {
    bool exchanges;  // it exchanges the bit `row` with the bit `lanes`, or else it compares
    int row;         // the bit in which the numbers of two paired registers differ
    int rows, lanes;  // the other bits in which compared positions differ: a merge starts by mirroring one half
};

template <int Rows, int Lanes>
struct Merges {
    static constexpr int ROW_BITS = bits_of(Rows), LANE_BITS = bits_of(Lanes), BITS = ROW_BITS + LANE_BITS;
    Step steps[64] = {};
    int count = 0;
    int held[BITS] = {};  // for each bit of a register's number, and then of a lane's, that of a position

    constexpr Merges() {
        for (int bit = 0; bit < BITS; ++bit) held[bit] = bit;
        for (int top = ROW_BITS; top < BITS; ++top)
            for (int bit = top; bit >= 0; --bit) {
                if (place_of(bit) >= ROW_BITS) exchange(needed_last(top, bit), place_of(bit));
                int mirrored = 0;
                for (int below = 0; bit == top && below < top; ++below) mirrored |= 1 << place_of(below);
                steps[count++] = {false, 1 << place_of(bit), mirrored % Rows, mirrored / Rows};
            }
        for (int row = 0; row < ROW_BITS; ++row)  // memory wants the low bits in the lanes
            for (int lane = ROW_BITS; lane < BITS; ++lane)
                if (held[row] < LANE_BITS && held[lane] >= LANE_BITS) exchange(row, lane);
    }
    constexpr int place_of(int bit) const {
        int place = 0;
        while (held[place] != bit) ++place;
        return place;
    }
    constexpr int needed_last(int top, int bit) const {
        int best = 0, longest = 0;
        for (int row = 0; row < ROW_BITS; ++row) {
            const int wait = bit - held[row] + (held[row] > bit ? top + 2 : 0);
            if (wait > longest) best = row, longest = wait;
        }
        return best;
    }
    constexpr void exchange(int row, int lane) {
        steps[count++] = {true, 1 << row, 0, 1 << (lane - ROW_BITS)};
        const int bit = held[row];
        held[row] = held[lane], held[lane] = bit;
    }
    // The register of a sorted position, plus `Rows` times its lane.
    constexpr int home_of(int position) const {
        int home = 0;
        for (int place = 0; place < BITS; ++place) home |= (position >> held[place] & 1) << place;
        return home;
    }
};

template <int Rows>
constexpr ColumnSort<Rows> COLUMN_SORT;
template <int Rows, int Lanes>
constexpr Merges<Rows, Lanes> MERGES;

template <class R>
ENGINE_INLINE void order_pair(R& low, R& high) {
    const R a = low, b = high;
    if constexpr (ENGINE_AVX2 && sizeof(reg::Lane<R>) == 8) {  // it has no `min` for these
        const R difference = (a ^ b) & (a > b);
        low = a ^ difference, high = b ^ difference;
    } else {
        low = reg::min(a, b), high = reg::max(a, b);
    }
}

template <int Mask, class R, size_t... I>
ENGINE_INLINE R mirrored(R x, std::index_sequence<I...>) { return __builtin_shufflevector(x, x, (I ^ Mask)...); }

// The lanes of a and b whose number has the bit `Bit` equal to `Value`. That bit then says which they came from.
template <int Bit, int Value, class R, size_t... I>
ENGINE_INLINE R exchanged(R a, R b, std::index_sequence<I...>) {
    return __builtin_shufflevector(a, b, ((I & ~Bit) + Value + (I & Bit ? sizeof...(I) : 0))...);
}

template <int Rows, class R, size_t... I>
ENGINE_INLINE R in_memory_order(R x, std::index_sequence<I...>) {
    return __builtin_shufflevector(x, x, (MERGES<Rows, sizeof...(I)>.home_of(I) / Rows)...);
}

// Sorts all lanes of all registers, as if they lay one after another.
template <int Rows, class R>
ENGINE_INLINE void sort(R (&x)[Rows]) {
    constexpr int LANES = reg::COUNT<R>;
    using Lanes = std::make_index_sequence<LANES>;
    R y[Rows];
    unrolled<COLUMN_SORT<Rows>.count>([&](auto i) {
        order_pair(x[COLUMN_SORT<Rows>.low[i]], x[COLUMN_SORT<Rows>.high[i]]);
    });
    unrolled<MERGES<Rows, LANES>.count>([&](auto number) {
        constexpr Step step = MERGES<Rows, LANES>.steps[number];
#pragma GCC unroll 16
        for (int low = 0; low < Rows; ++low) {
            const int high = low | step.row;
            if (low == high) continue;
            if constexpr (step.exchanges) {
                y[low] = exchanged<step.lanes, 0>(x[low], x[high], Lanes());
                y[high] = exchanged<step.lanes, step.lanes>(x[low], x[high], Lanes());
            } else {
                y[low] = x[low], y[high] = mirrored<step.lanes>(x[high ^ step.rows], Lanes());
                order_pair(y[low], y[high]);
            }
        }
#pragma GCC unroll 16
        for (int row = 0; row < Rows; ++row) x[row] = y[row];
    });
    unrolled<Rows>([&](auto row) {
        constexpr int home = MERGES<Rows, LANES>.home_of(row * LANES);
        y[row] = in_memory_order<Rows>(x[home], Lanes());
    });
    unrolled<Rows>([&](auto row) { x[row] = y[row]; });
}

}  // namespace network
}  // namespace ENGINE_TARGET
}  // namespace vec
