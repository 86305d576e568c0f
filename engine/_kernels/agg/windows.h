// Moving windows and running states over the lanes of a bundle.
//
// A line is cut into blocks as long as the window, as van Herk, Gil and Werman do. The window that ends at row j of a
// block is the rows after j of the block before, merged with the rows up to j of its own. That is two additions and one
// merge per value for any window. Segments start at blocks, so no result depends on how the lines are cut.
//
// Blocks of a long window would be too few for the lanes and the threads. Its lines are cut into short pieces instead.
// All windows that end in a piece share a middle, to which each adds a suffix of the rows one window earlier, and a
// prefix of the piece. The middles are windows over the pieces' totals, and are found by the method above.
#pragma once
#include "statistics.h"

namespace vec {
inline namespace ENGINE_TARGET {
namespace agg {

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

// Replaces n rows of `old` by the results for those of `now`, which lie one window later and after `between`.
template <class State>
ENGINE_OUTLINE void slide_rows(const Bundle& b, Doubles* old, const Doubles* now, ptrdiff_t n, const State& between,
                               State* suffixes) {
    const ptrdiff_t across = b.pitch / LANES;
    const double least = b.least, ddof = b.ddof;
    State state = between;
    for (ptrdiff_t j = n - 1; j >= 0; --j) suffixes[j] = state, add_present(state, old[j * across]);
    state = State();
    for (ptrdiff_t j = 0; j < n; ++j) {
        add_present(state, now[j * across]);
        State whole = suffixes[j];
        whole.merge(state);
        old[j * across] = pick(whole.n >= least, whole.result(ddof), QUIET_NAN);
    }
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
                State between;
                for (ptrdiff_t j = window - 1; j >= count; --j) add_present(between, old[j * across]);
                slide_rows(b, old, old + window * across, count, between, suffixes);
            }
    });
}

// The carries of a piece are two states: that of all its rows, and that of its last rows, as many as the window has
// beyond whole pieces.
template <class State>
void total_pieces(const Bundle& b, Doubles* tile, double* carries, ptrdiff_t stride) {
    const ptrdiff_t across = b.pitch / LANES, cut = b.rows - b.window % b.rows;
    load_tile(b, b.values, 0, b.rows, tile);
    for (ptrdiff_t v = 0; v * LANES < b.lanes; ++v, carries += LANES * stride) {
        const ptrdiff_t lanes = std::min(LANES, b.lanes - v * LANES);
        State head, tail;
        for (ptrdiff_t j = 0; j < cut; ++j) add_present(head, tile[j * across + v]);
        for (ptrdiff_t j = cut; j < b.rows; ++j) add_present(tail, tile[j * across + v]);
        head.merge(tail);
        const State both[2] = {head, tail};
        for (int i = 0; i < 2; ++i) store_carries(both + i, carries + i * FIELDS<State>, stride, lanes);
    }
}

// Replaces the total of each of a line's pieces by its middle. A window holds `block` whole pieces.
template <template <class> class Statistic>
void link_pieces(double* carries, ptrdiff_t stride, ptrdiff_t pieces, ptrdiff_t block) {
    using State = Statistic<double>;
    const auto total = [&](ptrdiff_t i) -> State& { return *(State*)(carries + i * stride); };
    const auto tail = [&](ptrdiff_t i) -> State& { return (&total(i))[1]; };
    for (ptrdiff_t first = 0; first < pieces; first += block) {
        const ptrdiff_t last = std::min(first + block, pieces);
        State suffix, prefix;
        for (ptrdiff_t i = last - 1; i >= first; --i) tail(i).merge(suffix), suffix.merge(total(i));
        for (ptrdiff_t i = first; i < last; ++i) {
            State middle = first ? tail(i - block) : State();
            middle.merge(prefix), prefix.merge(total(i));
            total(i) = middle;
        }
    }
}

template <class State>
void slide_pieces(const Bundle& b, Doubles* old, State* suffixes, const double* carries, ptrdiff_t stride) {
    Doubles* const now = old + b.rows * b.pitch / LANES;
    load_tile(b, b.values, -b.window, b.rows, old);
    load_tile(b, b.values, 0, b.rows, now);
    for (ptrdiff_t v = 0; v * LANES < b.lanes; ++v, carries += LANES * stride) {
        State middle;
        load_carries(&middle, carries, stride, std::min(LANES, b.lanes - v * LANES));
        slide_rows(b, old + v, now + v, b.rows, middle, suffixes);
    }
    store_tile(b, 0, b.rows, old);
}

// The scratch holds two tiles, and a state for each row of a tile. With carries, a segment is a piece and one tile.
template <template <class> class Statistic>
void slide(const Bundle& b, char* scratch, double* carries, ptrdiff_t stride) {
    using State = Statistic<Doubles>;
    State* const states = (State*)(scratch + 2 * b.rows * b.pitch * sizeof(double));
    if (!carries) slide_short(b, (Doubles*)scratch, states);
    else if (b.out.data) slide_pieces(b, (Doubles*)scratch, states, carries, stride);
    else total_pieces<State>(b, (Doubles*)scratch, carries, stride);
}

// A running state takes a step and gives its result. It can also follow an earlier state, as if it had started there.
//
// The sums of this one stay as they are in a gap, whose decay is kept `pending`. Otherwise both would underflow in a
// long gap, and lose their ratio. They are settled at each value, and where an alpha of 1 wipes them out.
struct ExpMean {
    Doubles sum = 0, count = 0, weight = 0, decay = 1, pending = 1;
    // A factor that became subnormal might stay so, and slow every step.
    ENGINE_INLINE void start_tile() {
        for (Doubles* factor : {&decay, &pending}) *factor = keep(~(abs(*factor) < 0x1p-880), *factor);
    }
    ENGINE_INLINE Doubles step(Doubles x, Doubles alpha, double least) {
        const Mask present = x == x, settles = present | (alpha == 1);
        const Doubles kept = pending * (1 - alpha), factor = pick(settles, kept, 1);
        sum = sum * factor + keep(present, x), count = count * factor + keep(present, Doubles(1));
        weight = weight * factor + keep(present, alpha);
        decay = decay * factor, pending = pick(settles, 1, kept);
        return pick(weight * pending >= least, sum / count, QUIET_NAN);
    }
    ENGINE_INLINE void follow(const ExpMean& earlier) {
        const Mask is_gap = (count == 0) & (decay == 1);
        const Doubles factor = pick(is_gap, 1, earlier.pending * decay);
        sum = sum + earlier.sum * pick(abs(earlier.sum) < INF, factor, 1), count = count + earlier.count * factor;
        weight = weight + earlier.weight * factor, pending = pick(is_gap, earlier.pending * pending, pending);
    }
};

struct Fill {
    Doubles value = QUIET_NAN, age = 0;
    ENGINE_INLINE void start_tile() {}
    ENGINE_INLINE Doubles step(Doubles x, Doubles, double limit) {
        value = pick(x == x, x, value), age = pick(x == x, 0, age + 1);
        return pick(age <= limit, value, QUIET_NAN);
    }
    ENGINE_INLINE void follow(const Fill& earlier) {
        age = pick(value == value, age, age + earlier.age), value = pick(value == value, value, earlier.value);
    }
};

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
            state.start_tile();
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
