// Turns the formulas of a reduction into a Reducer (see reducer.h). A state is an array of vectors, one per field.
//
//     identity(state)                  the state of no items
//     leaf(state, strip)               the state of a strip: a few vectors, each lane by itself
//     merge(state, later)              takes in another state
//     finish(state, count, parameter)  leaves the results in the first fields; returns the lanes that had too few items
//
// The simple algorithm is: state = identity; for each strip, merge(state, leaf(strip)). Along a row the strips are
// consecutive, and the lanes are merged at the end; across rows a strip goes down the columns. A leaf may add plainly,
// as it is short; a merge that loses nothing then makes the whole at least as accurate as pairwise summation.
#pragma once
#include "../reducer.h"
#include "access.h"

namespace vec {
inline namespace ENGINE_TARGET {

// Vectors in a strip. More rows than this at once are more than the prefetchers and the L1 cache's ways follow.
constexpr int STRIP_ALONG = 16, STRIP_ACROSS = 8;
// A search finds the best value of each such piece of a row, and reads only one piece again for its index.
constexpr ptrdiff_t SEARCHED_BYTES = 16384;
// Rows longer than this may be fetched ahead. The driver cuts them only from arrays that outgrow the cache.
constexpr ptrdiff_t CACHED_ROW_BYTES = 1 << 19, AHEAD_BYTES = 8192;

// Every field but `at` and `count` is a constant wherever a leaf is inlined, or nearly so.
struct Strip {
    const char* at;
    ptrdiff_t step, count;
    ptrdiff_t lanes;  // if not 0, only so many lanes are read, and the others are zero
    bool widened;     // float32 in memory, float64 in the lanes
    bool fetches = false;  // reading an item prefetches the memory AHEAD_BYTES after it
};

// Hides a loop's length from the compiler, which would unroll it. The CPU's prefetcher follows each load instruction
// by itself, and keeps up only with short steps: on Zen 4, unrolled loops and software prefetches both lose a third
// of the memory's speed.
ENGINE_INLINE ptrdiff_t opaque(ptrdiff_t count) {
    asm("" : "+r"(count));
    if (count < 1) __builtin_unreachable();
    return count;
}

// Merging after each short strip leaves too few loads in flight to keep memory busy. On Zen 5, fetching ahead gains a
// sixth there, and loses more in the cache. Zen 4 is left to its own prefetcher, as said above.
ENGINE_INLINE bool should_fetch([[maybe_unused]] ptrdiff_t row_bytes) {
#ifdef ENGINE_BYTE_MASKS
    return row_bytes > CACHED_ROW_BYTES && !__builtin_cpu_is("amdfam19h");
#else
    return false;
#endif
}

template <class T>
ENGINE_INLINE Vec<T> item(Vec<T>, Strip strip, ptrdiff_t index) {
    const char* const from = strip.at + index * strip.step;
    for (int at = 0; strip.fetches && at < int(sizeof(Vec<T>)); at += 64) __builtin_prefetch(from + AHEAD_BYTES + at);
    if constexpr (std::is_same_v<T, double>) {
        if (strip.widened && strip.lanes) return widen_low(load_first(Vec<float>(0), from, strip.lanes));
#ifdef ENGINE_X86
        using Half = Native<float, REGISTER_BYTES / 2>;
        if (strip.widened) { ENGINE_BOTH(Vec<T>, ENGINE_X86(cvtps_pd)(read<Half>(from + k * sizeof(Half)))); }
#else
        if (strip.widened) return widen(read<Native<float>>(from));
#endif
    }
    return strip.lanes ? load_first(Vec<T>(0), from, strip.lanes) : load_like(Vec<T>(0), from);
}

// The pairwise sum of four float32 items, which is widened afterwards. No lane may be left out of the strip.
// AVX-512 takes half registers: NumPy's large arrays start 16 bytes into a cache line, and loads that all span two
// lines stream a tenth slower.
ENGINE_INLINE Vec<double> four_items(Strip strip, ptrdiff_t index) {
    const auto sum = [&](auto like, ptrdiff_t offset) {
        const auto x = [&](int i) { return read<decltype(like)>(strip.at + (index + i) * strip.step + offset); };
        return (x(0) + x(1)) + (x(2) + x(3));
    };
#ifdef ENGINE_BYTE_MASKS
    ENGINE_BOTH(Vec<double>, _mm512_cvtps_pd(sum(Native<float, 32>(), 32 * k)));
#else
    return widen(sum(Native<float>(), 0));
#endif
}

// `number` where x is no NaN, and else `other`.
template <class T>
ENGINE_INLINE Vec<T> unless_nan(Vec<T> x, Like<T> number, Like<T> other) {
    ENGINE_BOTH(Vec<T>, x.r[k] == x.r[k] ? number.r[k] : other.r[k]);
}

// The number of the first lane that is set. There must be one.
template <class T>
ENGINE_INLINE ptrdiff_t first_set(Mask m) {
#if defined(ENGINE_BYTE_MASKS)
    const uint64_t low = _mm512_movepi8_mask(m.r[0]), high = _mm512_movepi8_mask(m.r[1]);
    return (__builtin_ctzll(low ? low : high) + (low ? 0 : REGISTER_BYTES)) / sizeof(T);
#elif ENGINE_AVX2
    const uint64_t low = uint32_t(_mm256_movemask_epi8(m.r[0])), high = uint32_t(_mm256_movemask_epi8(m.r[1]));
    return __builtin_ctzll(low | high << 32) / sizeof(T);
#else
    using Small = Signed<sizeof(T)>;
    return least_of_lanes(select<Small>(m, lane_numbers(Vec<Small>(0)), Vec<T>::LANES - 1)).r[0][0];
#endif
}

template <class T>
ENGINE_INLINE Vec<T> least(Vec<T>) {
    return std::is_floating_point_v<T> ? -std::numeric_limits<T>::infinity() : std::numeric_limits<T>::min();
}
template <class T>
ENGINE_INLINE Vec<T> greatest(Vec<T>) {
    return std::is_floating_point_v<T> ? std::numeric_limits<T>::infinity() : std::numeric_limits<T>::max();
}

template <class T>
constexpr int dtype_of(int parts = 1) {
    if (std::is_floating_point_v<T>) return (parts == 2 ? COMPLEX64 : FLOAT32) + (sizeof(T) == 8);
    return INT8 + 2 * __builtin_ctz(sizeof(T)) + std::is_unsigned_v<T>;
}

// Each lane trades places with the one Distance lanes away.
template <int Distance, class T, size_t... I>
ENGINE_INLINE Vec<T> partners(Vec<T> x, std::index_sequence<I...>) {
    if constexpr (Distance == sizeof...(I)) { ENGINE_BOTH(Vec<T>, x.r[1 - k]); }
    else { ENGINE_BOTH(Vec<T>, __builtin_shufflevector(x.r[k], x.r[k], (I ^ Distance)...)); }
}

// The even or the odd items, of Parts lanes each, of a and then of b.
template <int Odd, int Parts, class T, size_t... I>
ENGINE_INLINE Native<T> alternate(Vec<T> x, std::index_sequence<I...>) {
    return __builtin_shufflevector(x.r[0], x.r[1], (2 * I - I % Parts + Odd * Parts)...);
}
template <int Odd, int Parts, class T>
ENGINE_INLINE Vec<T> alternate(Vec<T> a, Vec<T> b) {
    ENGINE_BOTH(Vec<T>, (alternate<Odd, Parts>(k ? b : a, std::make_index_sequence<Vec<T>::LANES / 2>())));
}

// Puts the floating-point flags back as they were, if Policy says so.
template <Errstate Policy>
struct Flags {
    const int before = Policy == SILENT ? current_flags() : 0;
    ENGINE_INLINE ~Flags() {
        asm volatile("" ::: "memory");
        if (Policy == SILENT) set_flags(before);
    }
};

template <class T>
T lane_type(void (*)(Vec<T>*));

template <int Fields, auto Identity>
struct State {
    using T = decltype(lane_type(Identity));
    static constexpr int LANES = Vec<T>::LANES;
    Vec<T> f[Fields];

    ENGINE_INLINE State() { Identity(f); }
    // Lanes from the n-th on stay as they are.
    ENGINE_INLINE void load(const char* from, ptrdiff_t pitch, ptrdiff_t n = LANES) {
        for (int i = 0; i < Fields; ++i) {
            const Vec<T> loaded = load_like(f[i], from + i * pitch);
            f[i] = n >= LANES ? loaded : select<T>(first_lanes(f[i], n), loaded, f[i]);
        }
    }
    ENGINE_INLINE void store(char* to, ptrdiff_t pitch) const {
        for (int i = 0; i < Fields; ++i) store_to(f[i], to + i * pitch);
    }
    // One state, of Parts lanes, to and from every lane.
    template <int Parts>
    ENGINE_INLINE void spread(const char* from, ptrdiff_t pitch) {
        for (int i = 0; i < Fields; ++i) {
            f[i] = read<T>(from + i * pitch);
            if constexpr (Parts == 2)
                f[i] = select<T>((lane_numbers(Vec<int64_t>(0)) & 1) == 0, f[i], read<T>(from + i * pitch + 8));
        }
    }
    template <int Parts>
    ENGINE_INLINE void extract(char* to, ptrdiff_t pitch) const {
        for (int i = 0; i < Fields; ++i)
            for (int part = 0; part < Parts; ++part) write<T>(to + i * pitch + part * sizeof(T), f[i].r[0][part]);
    }
};

// With Parts = 2 the items are complex, and their parts are reduced apart.
template <int Fields, auto Identity, auto Leaf, auto Merge, Errstate Policy, bool Widened = false, int Parts = 1>
struct Reduction {
    using S = State<Fields, Identity>;
    using T = typename S::T;
    static constexpr int LANES = S::LANES, VECTOR_BYTES = LANES * (Widened ? 4 : sizeof(T));
    // Rows whose lanes are merged together: each merge halves the lanes of two rows at once, so a row costs one merge
    // and not one for each halving. Narrow lanes have no fast shuffles for that.
    static constexpr int GROUP = sizeof(T) < 4 ? 1 : LANES / Parts;
    // Extremes and integers are exact in a strip of any length, and float32 items leave float64 digits to spare.
    static constexpr bool IS_EXACT = Fields == 1 && (Policy == SILENT || std::is_integral_v<T>);
    static constexpr int STRIP = (IS_EXACT || (Widened && Fields == 1) ? 64 : Widened ? 4 : 1) * STRIP_ALONG;

    template <int Distance>
    static ENGINE_INLINE void merge_lanes(S& state) {
        if constexpr (Distance >= Parts) {
            S other;
            for (int i = 0; i < Fields; ++i)
                other.f[i] = partners<Distance>(state.f[i], std::make_index_sequence<LANES / 2>());
            Merge(state.f, other.f);
            merge_lanes<Distance / 2>(state);
        }
    }

    // The states of n > 0 dense lanes' worth of items, each lane by itself.
    static ENGINE_INLINE S of_row(const char* at, ptrdiff_t n) {
        S state, more;
        if (const ptrdiff_t tail = n % LANES) {
            Leaf(more.f, Strip{at + n / LANES * VECTOR_BYTES, 0, 1, tail, Widened});
            for (int i = 0; i < Fields; ++i) state.f[i] = select<T>(first_lanes(more.f[i], tail), more.f[i], state.f[i]);
        }
        const auto take_strips = [&](bool fetches) __attribute__((always_inline)) {
            for (ptrdiff_t left = n / LANES; left > 0; left -= STRIP, at += STRIP * VECTOR_BYTES) {
                Leaf(more.f, Strip{at, VECTOR_BYTES, opaque(left < STRIP ? left : STRIP), 0, Widened, fetches});
                Merge(state.f, more.f);
            }
        };
        if (STRIP == STRIP_ALONG && should_fetch(n * sizeof(T))) take_strips(true);
        else take_strips(false);
        return state;
    }

    // The states of `count` <= GROUP rows, side by side. `next()` gives each row's first address and its lanes.
    template <class Next>
    static ENGINE_INLINE S of_rows(ptrdiff_t count, Next next) {
        S state, other;
        Vec<T> kept[GROUP + 1][Fields];
        for (ptrdiff_t row = 0; row < count; ++row) {
            const auto [at, n] = next();
            state = of_row(at, n);
            for (int i = 0; i < Fields; ++i) kept[row][i] = state.f[i];
        }
        if constexpr (GROUP == 1) {
            merge_lanes<LANES / 2>(state);
        } else {
#pragma GCC unroll 1
            for (int width = GROUP; width > 1; width /= 2, count = (count + 1) / 2) {
#pragma GCC unroll 1
                for (ptrdiff_t row = 0; row < count; row += 2) {
                    for (int i = 0; i < Fields; ++i) {
                        const Vec<T> first = kept[row][i], second = kept[row + (row + 1 < count)][i];
                        state.f[i] = alternate<0, Parts>(first, second), other.f[i] = alternate<1, Parts>(first, second);
                    }
                    Merge(state.f, other.f);
                    for (int i = 0; i < Fields; ++i) kept[row / 2][i] = state.f[i];
                }
            }
        }
        return state;
    }

    static ENGINE_FLATTEN int along(const Reducer*, const Tile* given) {
        const Flags<Policy> flags;
        const Tile tile = *given;
        for (ptrdiff_t row = 0; row < tile.rows;) {
            const ptrdiff_t count = tile.rows - row < GROUP ? tile.rows - row : GROUP;
            char* const slot = tile.states + row * Parts * sizeof(T);
            S state = of_rows(count, [&] {
                const ptrdiff_t length = tile.spans ? tile.spans[2 * row + 1] : tile.cols;
                const ptrdiff_t offset = tile.spans ? tile.spans[2 * row] : row * tile.row_stride;
                return ++row, std::pair(tile.items + offset, length * Parts);
            });
            if (!tile.fresh) {
                S before;
                before.load(slot, tile.pitch, count * Parts);
                Merge(state.f, before.f);
            }
            for (int i = 0; i < Fields; ++i) store_first(state.f[i], slot + i * tile.pitch, count * Parts);
        }
        return 0;
    }

    static ENGINE_FLATTEN int across(const Reducer*, const Tile* given) {
        const Flags<Policy> flags;
        const Tile tile = *given;
        // A strip's rows lie far apart, so that each of its streams through memory runs on into the next strip.
        const ptrdiff_t strips = (tile.rows - 1) / STRIP_ACROSS + 1, step = strips * tile.row_stride;
        const ptrdiff_t fewest = tile.rows / strips, longer = tile.rows % strips;
        for (ptrdiff_t row = 0; row < strips; ++row) {
            const ptrdiff_t count = fewest + (row < longer);
            if (count < 1 || count > STRIP_ACROSS) __builtin_unreachable();
            const char* at = tile.items + row * tile.row_stride;
            char* slot = tile.states;
            ptrdiff_t left = tile.cols * Parts;
            const auto take = [&](ptrdiff_t rows, ptrdiff_t lanes) __attribute__((always_inline)) {
                S state, before;
                Leaf(state.f, Strip{at, step, rows, lanes, Widened});
                if (row || !tile.fresh) {
                    before.load(slot, tile.pitch);
                    Merge(state.f, before.f);
                }
                state.store(slot, tile.pitch);
                left -= LANES, at += VECTOR_BYTES, slot += sizeof(Vec<T>);
            };
            // A constant count gives each row its own load instruction, for the prefetcher to follow. Only the
            // simplest kernels are quick enough to wait for memory.
            if (Fields == 1 && count == STRIP_ACROSS)
                while (left >= LANES) take(STRIP_ACROSS, 0);
            while (left >= LANES) take(count, 0);
            if (left > 0) take(count, left);
        }
        return 0;
    }

    static ENGINE_FLATTEN int merge(const Reducer*, char* states, const char* later, ptrdiff_t pitch, ptrdiff_t n) {
        const Flags<Policy> flags;
        for (n *= Parts; n > 0; n -= LANES, states += sizeof(Vec<T>), later += sizeof(Vec<T>)) {
            S state, more;
            state.load(states, pitch, n), more.load(later, pitch, n);
            Merge(state.f, more.f);
            state.store(states, pitch);
        }
        return 0;
    }

    template <auto Finish, Errstate FinishPolicy>
    static ENGINE_FLATTEN int finish(char* states, ptrdiff_t pitch, ptrdiff_t n, double count, double parameter) {
        const Flags<FinishPolicy> flags;
        Mask too_few{};
        for (n *= Parts; n > 0; n -= LANES, states += sizeof(Vec<T>)) {
            S state;
            state.load(states, pitch, n);
            const Mask found = Finish(state.f, count, parameter);
            too_few = too_few | (n >= LANES ? found : found & first_lanes(state.f[0], n));
            state.store(states, pitch);
        }
        return any_lane(too_few);
    }

    static Reducer reducer() {
        const int input = Widened ? dtype_of<float>(Parts) : dtype_of<T>(Parts);
        Reducer made = {along, across, merge, nullptr, Fields, input, {dtype_of<T>(Parts), dtype_of<T>(Parts)}};
        made.along_spans = along;
        return made;
    }
};

// The best item and its index, which is the lowest among equals. Leaf and Merge find the best value, and
// Beats(a, b) says where a is strictly better than b.
template <auto Identity, auto Leaf, auto Merge, auto Beats>
struct Search {
    using R = Reduction<1, Identity, Leaf, Merge, SILENT>;
    using T = typename R::T;
    using V = Vec<T>;
    using Small = Signed<sizeof(T)>;
    static constexpr int LANES = V::LANES;
    static constexpr ptrdiff_t PIECE = SEARCHED_BYTES / sizeof(T);

    static ENGINE_INLINE ptrdiff_t piece_length(const Tile& tile, ptrdiff_t start) {
        return tile.cols - start < PIECE ? tile.cols - start : PIECE;
    }

    // The place of the first item that equals `best`, or of the last if another thread has just overwritten that.
    static ENGINE_INLINE ptrdiff_t find(V best, const char* at, ptrdiff_t n) {
        const auto search = [&](auto matches) {
            ptrdiff_t i = 0;
            for (; i + LANES < n; i += LANES)
                if (const Mask found = matches(load_like(best, at + i * sizeof(T))); any_lane(found))
                    return i + first_set<T>(found);
            const Mask found = matches(load_first(best, at + i * sizeof(T), n - i));
            return i + first_set<T>(found | ~first_lanes(best, n - i - 1));
        };
        if (best.r[0][0] != best.r[0][0]) return search([](V x) { return x != x; });
        return search([&](V x) { return x == best; });
    }

    // Takes in a row whose best value lies in the piece at `start`. That is searched again, in the cache, only if
    // the value can be the new best.
    static ENGINE_INLINE void conclude(const Tile& tile, ptrdiff_t row, V best, ptrdiff_t start) {
        T& value = ((T*)tile.states)[row];
        ptrdiff_t& index = ((ptrdiff_t*)(tile.states + tile.pitch))[row];
        const char* const at = tile.items + row * tile.row_stride;
        const bool wins = tile.fresh || any_lane(Beats(best, value));
        if (!wins && (index < tile.first || any_lane(Beats(value, best)))) return;
        const ptrdiff_t place = start + find(best, at + start * sizeof(T), piece_length(tile, start));
        if (wins || tile.first + place * tile.step < index)
            value = read<T>(at + place * sizeof(T)), index = tile.first + place * tile.step;
    }

    static ENGINE_FLATTEN int along(const Reducer*, const Tile* given) {
        const Flags<SILENT> flags;
        const Tile tile = *given;
        struct Piece {
            ptrdiff_t row = 0, start = 0;
            void advance(ptrdiff_t cols) {
                if ((start += PIECE) >= cols) ++row, start = 0;
            }
        } read_next, judged_next;
        V best = 0;
        ptrdiff_t best_start = 0;
        for (ptrdiff_t left = tile.rows * ((tile.cols - 1) / PIECE + 1); left > 0; left -= R::GROUP) {
            const ptrdiff_t count = left < R::GROUP ? left : R::GROUP;
            const Lanes<T> found = R::of_rows(count, [&] {
                const auto [row, start] = read_next;
                read_next.advance(tile.cols);
                return std::pair(tile.items + row * tile.row_stride + start * sizeof(T), piece_length(tile, start));
            }).f[0];
            for (ptrdiff_t i = 0; i < count; ++i) {
                const auto [row, start] = judged_next;
                if (!start || any_lane(Beats(found.at[i], best))) best = found.at[i], best_start = start;
                judged_next.advance(tile.cols);
                if (!judged_next.start) conclude(tile, row, best, best_start);
            }
        }
        return 0;
    }

    template <class Index>
    static ENGINE_INLINE void take(char* values, ptrdiff_t* indices, V best, Index index_of) {
        const V before = load_like(best, values);
        const Mask wins = Beats(best, before), loses = Beats(before, best);
        if (all_lanes(loses)) return;
        const Lanes<Small> verdicts = select<Small>(wins, 1, select<Small>(loses, -1, 0));
        Lanes<Small> taken = Vec<Small>(0);
        for (int i = 0; i < LANES; ++i) {
            const ptrdiff_t index = index_of(i);
            taken.at[i] = (verdicts.at[i] > 0) | ((verdicts.at[i] == 0) & (index < indices[i]));
            indices[i] = taken.at[i] ? index : indices[i];
        }
        store_to(select<T>(Vec<Small>(taken) != 0, best, before), values);
    }

    static ENGINE_FLATTEN int across(const Reducer*, const Tile* given) {
        const Flags<SILENT> flags;
        const Tile tile = *given;
        for (ptrdiff_t row = 0; row < tile.rows; row += STRIP_ACROSS) {
            const ptrdiff_t count = tile.rows - row < STRIP_ACROSS ? tile.rows - row : STRIP_ACROSS;
            for (ptrdiff_t col = 0; col < tile.cols; col += LANES) {
                const ptrdiff_t lanes = tile.cols - col >= LANES ? 0 : tile.cols - col;
                const Strip strip{tile.items + row * tile.row_stride + col * sizeof(T), tile.row_stride, count, lanes};
                V best = item(V(0), strip, 0);
                Vec<Small> places = 0, place = 0;
                for (ptrdiff_t i = 1; i < count; ++i) {
                    const V x = item(best, strip, i);
                    const Mask wins = Beats(x, best);
                    place = place + 1;
                    best = select<T>(wins, x, best), places = select<Small>(wins, place, places);
                }
                const Lanes<Small> found = places;
                const auto index_of = [&](int i) { return tile.first + (row + found.at[i]) * tile.step; };
                ptrdiff_t* const indices = (ptrdiff_t*)(tile.states + tile.pitch) + col;
                if (row || !tile.fresh) {
                    take(tile.states + col * sizeof(T), indices, best, index_of);
                } else {
                    store_to(best, tile.states + col * sizeof(T));
                    for (int i = 0; i < LANES; ++i) indices[i] = index_of(i);
                }
            }
        }
        return 0;
    }

    static int merge(const Reducer*, char* states, const char* later, ptrdiff_t pitch, ptrdiff_t n) {
        const Flags<SILENT> flags;
        T* const values = (T*)states;
        ptrdiff_t* const indices = (ptrdiff_t*)(states + pitch);
        for (ptrdiff_t i = 0; i < n; ++i) {
            const T value = ((const T*)later)[i];
            const ptrdiff_t index = ((const ptrdiff_t*)(later + pitch))[i];
            if (any_lane(Beats(value, values[i])) || (index < indices[i] && !any_lane(Beats(values[i], value))))
                values[i] = value, indices[i] = index;
        }
        return 0;
    }

    static Reducer reducer() { return {along, across, merge, nullptr, 2, dtype_of<T>(), {dtype_of<T>(), INT64}, true}; }
};

// step(state, item, index) takes in one item and returns what the scan emits. A second result is the second field.
template <int Fields, auto Identity, auto Step, Errstate Policy, bool Widened, bool Indexed>
struct Scan {
    using S = State<Fields, Identity>;
    using T = typename S::T;
    using Stored = std::conditional_t<Widened, float, T>;
    static_assert(sizeof(T) == 8);

    static ENGINE_INLINE Vec<T> index_at(const Tile& tile, ptrdiff_t i) {
        return reinterpret<T>(Vec<int64_t>(tile.first + i));
    }

    // Each item waits for the one before it, so one lane does as well as all.
    static ENGINE_FLATTEN int along(const Reducer*, const Tile* given) {
        const Flags<Policy> flags;
        const Tile tile = *given;
        for (ptrdiff_t row = 0; row < tile.rows; ++row) {
            const char* const at = tile.items + row * tile.row_stride;
            char* const to = tile.emitted[0] + row * tile.emitted_strides[0];
            S state;
            if (!tile.fresh) state.template spread<1>(tile.states + row * sizeof(T), tile.pitch);
            for (ptrdiff_t i = 0; i < tile.cols; ++i) {
                const Vec<T> result = Step(state.f, T(read<Stored>(at + i * sizeof(Stored))), index_at(tile, i));
                write<Stored>(to + i * sizeof(Stored), result.r[0][0]);
                if (Indexed && tile.emitted[1])
                    write<T>(tile.emitted[1] + row * tile.emitted_strides[1] + i * 8, state.f[Fields - 1].r[0][0]);
                for (int field = 0; field < Fields; ++field) state.f[field].r[1] = state.f[field].r[0];
            }
            state.template extract<1>(tile.states + row * sizeof(T), tile.pitch);
        }
        return 0;
    }

    static ENGINE_INLINE void step_at(const Tile& tile, ptrdiff_t row, ptrdiff_t col, ptrdiff_t n) {
        const Strip strip{tile.items + col * sizeof(Stored), tile.row_stride, 1, n < S::LANES ? n : 0, Widened};
        char* const to = tile.emitted[0] + row * tile.emitted_strides[0] + col * sizeof(Stored);
        S state;
        if (row || !tile.fresh) state.load(tile.states + col * sizeof(T), tile.pitch);
        const Vec<T> result = Step(state.f, item(state.f[0], strip, row), index_at(tile, row));
        state.store(tile.states + col * sizeof(T), tile.pitch);
        if constexpr (Widened) store_first(narrow(result, result), to, n);
        else store_first(result, to, n);
        if (Indexed && tile.emitted[1])
            store_first(state.f[Fields - 1], tile.emitted[1] + row * tile.emitted_strides[1] + col * 8, n);
    }

    static ENGINE_FLATTEN int across(const Reducer*, const Tile* given) {
        const Flags<Policy> flags;
        const Tile tile = *given;
        const ptrdiff_t whole = tile.cols - tile.cols % S::LANES;
        for (ptrdiff_t row = 0; row < tile.rows; ++row) {
            for (ptrdiff_t col = 0; col < whole; col += S::LANES) step_at(tile, row, col, S::LANES);
            if (whole < tile.cols) step_at(tile, row, whole, tile.cols - whole);
        }
        return 0;
    }

    static Reducer reducer() {
        return {along, across, nullptr, nullptr, Fields, dtype_of<Stored>(), {dtype_of<Stored>(), INT64}, Indexed, true};
    }
};

}  // namespace ENGINE_TARGET
}  // namespace vec

// Cython cannot spell a function as a template argument.
#define ENGINE_REDUCER(...) (vec::Reduction<__VA_ARGS__>::reducer())
#define ENGINE_FINISH(Finish, Policy, ...) (vec::Reduction<__VA_ARGS__>::finish<Finish, Policy>)
#define ENGINE_SEARCH(...) (vec::Search<__VA_ARGS__>::reducer())
#define ENGINE_SCAN(...) (vec::Scan<__VA_ARGS__>::reducer())
