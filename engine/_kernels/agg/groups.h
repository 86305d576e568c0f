// Grouped reductions. A bundle has a table with a row of states for each label, and a last one for what is skipped.
// Its lanes are lines, which share the labels; a bundle of one line has scalar states.
#pragma once
#include "statistics.h"

namespace vec {
inline namespace ENGINE_TARGET {
namespace agg {

// What to do with a bundle's tables, which lie `stride` bytes apart, one for each segment.
struct Tables {
    char* data;
    ptrdiff_t stride;
    bool fills;             // add the bundle's values to the first table
    ptrdiff_t count;        // then merge this many tables,
    ptrdiff_t first, last;  // and store the results for these labels
};

// A table of more bytes misses the caches, so the state of a label that is some steps ahead is fetched early.
constexpr size_t PREFETCHED_TABLE = 1 << 18;
constexpr ptrdiff_t AHEAD = 24;

template <class V>
constexpr int DTYPE_OF = std::is_same_v<V, int64_t> ? INT64 : std::is_same_v<V, uint64_t> ? UINT64 : FLOAT64;

// Returns the address of n rows as `dtype`: in the array if they lie there as in a tile, and else in `tile`.
ENGINE_INLINE const char* rows_of(const Bundle& b, const Strip& strip, ptrdiff_t t, ptrdiff_t n, char* tile,
                                  int dtype) {
    if (b.pitch == 1 && strip.dtype == dtype && !strip.swapped && strip.step_stride == 8)
        return strip.data + (b.start + t) * 8;
    load_tile(b, strip, t, n, tile, dtype);
    return tile;
}

// Returns whether a label is too large.
template <class State, class V>
bool fill_table(const Bundle& b, State* table, char* scratch) {
    const ptrdiff_t across = b.pitch * 8 / sizeof(V);
    const int64_t groups = b.window;
    const bool is_large = groups * sizeof(State) > PREFETCHED_TABLE;
    Bundle line = b;
    line.lanes = line.pitch = 1;
    std::fill_n(table, (groups + 1) * across, State());
    for (ptrdiff_t t = 0; t < b.length; t += b.rows) {
        const ptrdiff_t n = std::min(b.rows, b.length - t);
        const char* const values = rows_of(b, b.values, t, n, scratch, DTYPE_OF<V>);
        const char* const labels = rows_of(line, b.other, t, n, scratch + b.rows * b.pitch * 8, INT64);
        for (ptrdiff_t j = 0; j < n; ++j) {
            const int64_t label = read<int64_t>(labels + 8 * j);
            if (label >= groups) return true;
            if constexpr (std::is_arithmetic_v<V>) {
                if (is_large && j + AHEAD < n)
                    __builtin_prefetch(table + std::min<uint64_t>(read<int64_t>(labels + 8 * (j + AHEAD)), groups), 1);
                // A branch would be mispredicted at each gap. With all bits set, the label is beyond the last row.
                const V x = read<V>(values + 8 * j);
                table[std::min<uint64_t>(label | -int64_t(x != x), groups)].add(x);
            } else if (label >= 0) {
                for (ptrdiff_t v = 0; v < across; ++v)
                    add_present(table[label * across + v], ((const V*)values)[j * across + v]);
            }
        }
    }
    return false;
}

template <class State, class V>
void store_groups(Bundle b, const Tables& tables, V* tile) {
    const ptrdiff_t across = b.pitch * 8 / sizeof(V);
    b.start = 0, b.steps = b.window;
    for (ptrdiff_t t = tables.first; t < tables.last; t += b.rows) {
        const ptrdiff_t n = std::min(b.rows, tables.last - t);
        for (ptrdiff_t i = 0; i < n * across; ++i) {
            const char* const first = tables.data + (t * across + i) * sizeof(State);
            State state = *(const State*)first;
            for (ptrdiff_t k = 1; k < tables.count; ++k) state.merge(*(const State*)(first + k * tables.stride));
            tile[i] = state.result(b.ddof);
        }
        store_tile(b, t, n, tile, DTYPE_OF<V>);
    }
}

template <template <class> class Statistic, class V>
int group_as(const Bundle& b, const Tables& tables, char* scratch) {
    if (tables.fills && fill_table<Statistic<V>, V>(b, (Statistic<V>*)tables.data, scratch)) return 1;
    if (tables.count) store_groups<Statistic<V>>(b, tables, (V*)scratch);
    return 0;
}

// The scratch holds two tiles. Returns 1 if a label is too large.
template <template <class> class Statistic>
int group(const Bundle& b, const Tables& tables, char* scratch) {
    return (b.pitch == 1 ? group_as<Statistic, double> : group_as<Statistic, Doubles>)(b, tables, scratch);
}

// The same for a statistic that keeps integers exact.
template <template <class> class Statistic>
int group_exactly(const Bundle& b, const Tables& tables, char* scratch) {
    if (b.out.dtype > UINT64) return group<Statistic>(b, tables, scratch);
    return (b.out.dtype == UINT64 ? group_as<Statistic, uint64_t> : group_as<Statistic, int64_t>)(b, tables, scratch);
}

}  // namespace agg
}  // namespace ENGINE_TARGET
}  // namespace vec
