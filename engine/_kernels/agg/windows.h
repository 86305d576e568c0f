// Moving windows and running states over the lanes of a bundle.
//
// A line is cut into blocks as long as the window, as van Herk, Gil and Werman do. The window that ends at row j of a
// block is the rows after j of the block before, merged with the rows up to j of its own. That is two additions and one
// merge per value for any window. Segments start at blocks, so no result depends on how the lines are cut.
#pragma once
#include "statistics.h"

namespace vec {
inline namespace ENGINE_TARGET {
namespace agg {

// Replaces n rows of `old` by the results for those of `now`, which lie one window later. `suffix` has the rest of the
// block after `old`, and `prefix` the start of the block before `now`, which it then gains.
template <class State>
ENGINE_OUTLINE void slide_rows(const Bundle& b, Doubles* old, const Doubles* now, ptrdiff_t n, const State& suffix,
                               State& prefix, State* suffixes) {
    const ptrdiff_t across = b.pitch / LANES;
    const double least = b.least, ddof = b.ddof;
    State state = suffix;
    for (ptrdiff_t j = n - 1; j >= 0; --j) suffixes[j] = state, add_present(state, old[j * across]);
    state = prefix;
    for (ptrdiff_t j = 0; j < n; ++j) {
        add_present(state, now[j * across]);
        State whole = suffixes[j];
        whole.merge(state);
        old[j * across] = pick(whole.n >= least, whole.result(ddof), QUIET_NAN);
    }
    prefix = state;
}

// Calls `advance(t, n)` when the tile holds a window of earlier rows and then n rows from t on, and stores its first n.
template <class Advance>
ENGINE_INLINE void for_overlapping_tiles(const Bundle& b, Doubles* tile, Advance advance) {
    const ptrdiff_t across = b.pitch / LANES;
    load_tile(b, b.values, -b.window, b.window, tile);
    for (ptrdiff_t t = 0; t < b.length; t += b.rows) {
        const ptrdiff_t n = std::min(b.rows, b.length - t);
        if (t) std::copy_n(tile + b.rows * across, b.window * across, tile);
        load_tile(b, b.values, t, n, tile + b.window * across);
        advance(t, n);
        store_tile(b, t, n, tile);
    }
}

// For a window that fits a tile, whose rows are then a multiple of it.
template <class State>
void slide_short(const Bundle& b, Doubles* tile, State* suffixes) {
    const ptrdiff_t across = b.pitch / LANES, window = b.window;
    for_overlapping_tiles(b, tile, [&](ptrdiff_t, ptrdiff_t n) {
        for (ptrdiff_t row = 0; row < n; row += window)
            for (ptrdiff_t v = 0; v * LANES < b.lanes; ++v) {
                Doubles* const old = tile + row * across + v;
                const ptrdiff_t count = std::min(window, n - row);
                State suffix, prefix;
                for (ptrdiff_t j = window - 1; j >= count; --j) add_present(suffix, old[j * across]);
                slide_rows(b, old, old + window * across, count, suffix, prefix, suffixes);
            }
    });
}

// For a longer window, in a bundle of one vector. A first pass keeps one suffix per tile, so that little is stored.
template <class State>
void slide_long(const Bundle& b, Doubles* old, State* suffixes) {
    Doubles* const now = old + b.rows;
    State* const checkpoints = suffixes + b.rows;
    for (ptrdiff_t block = 0; block < b.length; block += b.window) {
        State suffix, prefix;
        for (ptrdiff_t tile = (b.window - 1) / b.rows; tile > 0; --tile) {
            const ptrdiff_t n = std::min(b.rows, b.window - tile * b.rows);
            checkpoints[tile] = suffix;
            load_tile(b, b.values, block - b.window + tile * b.rows, n, old);
            for (ptrdiff_t j = n - 1; j >= 0; --j) add_present(suffix, old[j]);
        }
        checkpoints[0] = suffix;
        for (ptrdiff_t row = 0; row < b.window && block + row < b.length; row += b.rows) {
            const ptrdiff_t n = std::min(b.rows, b.window - row);
            load_tile(b, b.values, block + row - b.window, n, old);
            load_tile(b, b.values, block + row, n, now);
            slide_rows(b, old, now, n, checkpoints[row / b.rows], prefix, suffixes);
            store_tile(b, block + row, n, old);
        }
    }
}

// The scratch holds two tiles, and a state for each row of a tile and for each tile of a window.
template <template <class> class Statistic>
void slide(const Bundle& b, char* scratch) {
    using State = Statistic<Doubles>;
    State* const states = (State*)(scratch + 2 * b.rows * b.pitch * sizeof(double));
    (b.window <= b.rows ? slide_short<State> : slide_long<State>)(b, (Doubles*)scratch, states);
}

// A running state takes a step and gives its result. It can also follow an earlier state, as if it had started there.
struct ExpMean {
    Doubles sum = 0, count = 0, weight = 0, decay = 1;
    ENGINE_INLINE Doubles step(Doubles x, Doubles alpha, double least) {
        const Doubles kept = 1 - alpha;
        const Mask present = x == x;
        sum = sum * kept + keep(present, x), count = count * kept + keep(present, Doubles(1));
        weight = weight * kept + keep(present, alpha);
        decay = keep(decay > 0x1p-1000, decay) * kept;  // a subnormal would stay one, and slow every step
        return pick(weight >= least, sum / count, QUIET_NAN);
    }
    ENGINE_INLINE void follow(const ExpMean& earlier) {
        sum = sum + earlier.sum * pick(abs(earlier.sum) < INF, decay, 1), count = count + earlier.count * decay;
        weight = weight + earlier.weight * decay;
    }
};

struct Fill {
    Doubles value = QUIET_NAN, age = 0;
    ENGINE_INLINE Doubles step(Doubles x, Doubles, double limit) {
        value = pick(x == x, x, value), age = pick(x == x, 0, age + 1);
        return pick(age <= limit, value, QUIET_NAN);
    }
    ENGINE_INLINE void follow(const Fill& earlier) {
        age = pick(value == value, age, age + earlier.age), value = pick(value == value, value, earlier.value);
    }
};

// The carries of a lane are the fields of its state. Those of the next lane lie `stride` numbers further.
template <class State>
ENGINE_INLINE void load_carries(State* states, const double* carries, ptrdiff_t stride, ptrdiff_t lanes) {
    for (ptrdiff_t l = 0; l < lanes; ++l)
        for (int i = 0; i < FIELDS<State>; ++i)
            set_lane((Doubles*)&states[l / LANES] + i, l % LANES, carries[l * stride + i]);
}

template <class State>
ENGINE_INLINE void store_carries(const State* states, double* carries, ptrdiff_t stride, ptrdiff_t lanes) {
    for (ptrdiff_t l = 0; l < lanes; ++l)
        for (int i = 0; i < FIELDS<State>; ++i)
            carries[l * stride + i] = lane(((const Doubles*)&states[l / LANES])[i], l % LANES);
}

// Without an output, this leaves each lane's last state in the carries. With one, it starts from any carries.
template <class State>
void scan(const Bundle& b, char* scratch, double* carries, ptrdiff_t stride) {
    const ptrdiff_t across = b.pitch / LANES;
    Doubles *const tile = (Doubles*)scratch, *const alphas = tile + b.rows * across;
    State* const states = (State*)(alphas + b.rows * across);
    const Doubles alpha = b.alpha;
    const double least = b.least;
    const bool varies = b.other.data;
    std::fill_n(states, across, State());
    if (carries && b.out.data) load_carries(states, carries, stride, b.lanes);
    for (ptrdiff_t t = 0; t < b.length; t += b.rows) {
        const ptrdiff_t n = std::min(b.rows, b.length - t);
        load_tile(b, b.values, t, n, tile);
        if (varies) load_tile(b, b.other, t, n, alphas);
        for (ptrdiff_t v = 0; v * LANES < b.lanes; ++v) {
            State state = states[v];
            for (ptrdiff_t i = v; i < n * across; i += across)
                tile[i] = state.step(tile[i], varies ? alphas[i] : alpha, least);
            states[v] = state;
        }
        if (b.out.data) store_tile(b, t, n, tile);
    }
    if (!b.out.data) store_carries(states, carries, stride, b.lanes);
}

// Replaces the last state of each of a line's segments by the state in which that segment starts.
template <class State>
void link_segments(double* carries, ptrdiff_t stride, ptrdiff_t segments) {
    State before, own;
    for (ptrdiff_t i = 0; i < segments; ++i) {
        load_carries(&own, carries + i * stride, 0, 1);
        store_carries(&before, carries + i * stride, 0, 1);
        own.follow(before);
        before = own;
    }
}

}  // namespace agg
}  // namespace ENGINE_TARGET
}  // namespace vec
