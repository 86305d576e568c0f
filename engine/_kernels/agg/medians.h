// Moving medians: of short windows in sorted vectors, and of long ones in two heaps.
#pragma once
#include "windows.h"

namespace vec {
inline namespace ENGINE_TARGET {
namespace agg {

ENGINE_INLINE double midpoint(double low, double high) {
    const double sum = low + high;
    return std::abs(sum) < INF ? sum / 2 : low / 2 + high / 2;
}

// Each lane keeps its window sorted, with infinity for NaN. One pass with no branch drops a value and inserts another.
// The bundle is one vector wide, and the scratch holds two tiles and a window.
inline void sorted_medians(const Bundle& b, char* scratch) {
    const ptrdiff_t window = b.window;
    Doubles *const tile = (Doubles*)scratch, *const sorted = tile + 2 * b.rows, count = 0;
    std::fill_n(sorted, window + 1, Doubles(INF));
    const auto exchange = [&](Doubles old, Doubles now) {
        count = count + keep(now == now, Doubles(1)) - keep(old == old, Doubles(1));
        old = pick(old == old, old, INF), now = pick(now == now, now, INF);
        Doubles below = -INF;
        for (ptrdiff_t j = 0; j < window; ++j) {
            const Doubles kept = pick(sorted[j] < old, sorted[j], sorted[j + 1]);
            sorted[j] = larger(below, smaller(kept, now)), below = kept;
        }
    };
    for_overlapping_tiles(b, tile, [&](ptrdiff_t t, ptrdiff_t n) {
        for (ptrdiff_t j = 0; !t && j < window; ++j) exchange(QUIET_NAN, tile[j]);
        for (ptrdiff_t j = 0; j < n; ++j) {
            exchange(tile[j], tile[j + window]);
            for (int l = 0; l < b.lanes; ++l) {
                const size_t present = std::max(ptrdiff_t(lane(count, l)), ptrdiff_t(1));
                set_lane(tile + j, l, midpoint(lane(sorted[(present - 1) / 2], l), lane(sorted[present / 2], l)));
            }
            tile[j] = pick(count >= std::max(b.least, 1.), tile[j], QUIET_NAN);
        }
    });
}

// The lower half of a window, negated, and the upper half, each in a heap with its least key on top.
class Halves {
    struct Entry {
        double key;
        ptrdiff_t slot;  // the value's step, modulo the window
    };
    Entry* heaps[2];
    ptrdiff_t sizes[2] = {0, 0};
    ptrdiff_t* places;  // for each slot, twice its index plus its heap, or -1 for NaN

    void put(int side, ptrdiff_t i, Entry entry) { heaps[side][i] = entry, places[entry.slot] = 2 * i + side; }
    // Puts an entry in the hole at i, or as far above or below it as the order demands.
    void settle(int side, ptrdiff_t i, Entry entry) {
        const Entry* const heap = heaps[side];
        for (; i && entry.key < heap[(i - 1) / 2].key; i = (i - 1) / 2) put(side, i, heap[(i - 1) / 2]);
        for (ptrdiff_t child; (child = 2 * i + 1) < sizes[side]; i = child) {
            child += heap[child + (child + 1 < sizes[side])].key < heap[child].key;
            if (!(heap[child].key < entry.key)) break;
            put(side, i, heap[child]);
        }
        put(side, i, entry);
    }
    void remove(int side, ptrdiff_t i) {
        if (i < --sizes[side]) settle(side, i, heaps[side][sizes[side]]);
    }
    Entry negated_top(int side) const { return {-heaps[side][0].key, heaps[side][0].slot}; }

  public:
    // Takes room for 3 * window + 4 numbers.
    Halves(char* room, ptrdiff_t window) {
        heaps[0] = (Entry*)room, heaps[1] = heaps[0] + window / 2 + 1;
        places = (ptrdiff_t*)(heaps[1] + window / 2 + 1);
        std::fill_n(places, window, -1);
    }
    void replace(ptrdiff_t slot, double x) {
        const ptrdiff_t place = places[slot];
        const int side = place < 0 ? sizes[0] > sizes[1] : place & 1;
        if (x == x) {
            settle(side, place < 0 ? sizes[side]++ : place / 2, {side ? x : -x, slot});
            if (sizes[1] && -heaps[0][0].key > heaps[1][0].key) {
                const Entry low = negated_top(0), high = negated_top(1);
                settle(0, 0, high), settle(1, 0, low);
            }
        } else if (place >= 0) {
            remove(side, place / 2), places[slot] = -1;
            if (sizes[0] < sizes[1] || sizes[0] > sizes[1] + 1) {
                const Entry moved = negated_top(!side);
                remove(!side, 0), settle(side, sizes[side]++, moved);
            }
        }
    }
    double median(double least) const {
        if (!sizes[0] || sizes[0] + sizes[1] < least) return QUIET_NAN;
        return sizes[0] > sizes[1] ? -heaps[0][0].key : midpoint(-heaps[0][0].key, heaps[1][0].key);
    }
};

// The bundle has one lane, and the scratch holds a tile and the heaps.
inline void heap_medians(const Bundle& b, char* scratch) {
    double* const tile = (double*)scratch;
    Halves halves((char*)(tile + b.rows), b.window);
    ptrdiff_t slot = 0;
    for (ptrdiff_t t = b.start ? -b.window : 0, n; t < b.length; t += n) {
        n = std::min(b.rows, t < 0 ? -t : b.length - t);
        load_tile(b, b.values, t, n, tile);
        for (ptrdiff_t j = 0; j < n; ++j, slot = slot + 1 < b.window ? slot + 1 : 0)
            halves.replace(slot, tile[j]), tile[j] = halves.median(b.least);
        if (t >= 0) store_tile(b, t, n, tile);
    }
}

}  // namespace agg
}  // namespace ENGINE_TARGET
}  // namespace vec
