// The statistics of windows and groups, for a number or a vector V. Each adds a value that is not NaN, merges a later
// state, and gives its result. None ever subtracts a value, so one that is outside a window leaves no trace in it.
#pragma once
#include "tiles.h"

namespace vec {
inline namespace ENGINE_TARGET {
namespace agg {

template <class T>
ENGINE_INLINE T pick(bool condition, T yes, T no) { return condition ? yes : no; }
ENGINE_INLINE Doubles pick(Mask condition, Doubles yes, Doubles no) { return select<double>(condition, yes, no); }
ENGINE_INLINE double root(double x) { return __builtin_sqrt(x); }
ENGINE_INLINE Doubles root(Doubles x) { return sqrt(x); }

template <class V>
struct Count {
    V n = 0;
    ENGINE_INLINE void add(V) { n = n + 1; }
    ENGINE_INLINE void merge(const Count& later) { n = n + later.n; }
    ENGINE_INLINE V result(double) const { return n; }
};

template <class V>
struct Total {
    V sum = 0;
    ENGINE_INLINE void add(V x) { sum = sum + x; }
    ENGINE_INLINE void merge(const Total& later) { sum = sum + later.sum; }
    ENGINE_INLINE V result(double) const { return sum; }
};

template <class V, bool Divides>
struct CountedTotal {
    V n = 0, sum = 0;
    ENGINE_INLINE void add(V x) { n = n + 1, sum = sum + x; }
    ENGINE_INLINE void merge(const CountedTotal& later) { n = n + later.n, sum = sum + later.sum; }
    ENGINE_INLINE V result(double) const { return Divides ? sum / n : sum; }
};

template <class V, bool Greatest>
struct Extreme {
    static ENGINE_INLINE V worst() {
        if constexpr (!std::is_integral_v<V>) return Greatest ? -INF : INF;
        else return Greatest ? std::numeric_limits<V>::min() : std::numeric_limits<V>::max();
    }
    static ENGINE_INLINE V better(V a, V b) {
        if constexpr (std::is_arithmetic_v<V>) return Greatest ? std::max(a, b) : std::min(a, b);
        else return Greatest ? larger(a, b) : smaller(a, b);
    }
    V n = 0, best = worst();
    ENGINE_INLINE void add(V x) { n = n + 1, best = better(best, x); }
    ENGINE_INLINE void merge(const Extreme& later) { n = n + later.n, best = better(best, later.best); }
    ENGINE_INLINE V result(double) const {
        if constexpr (std::is_integral_v<V>) return n ? best : 0;
        else return pick(n > 0, best, V(QUIET_NAN));
    }
};

template <bool Root, class V>
ENGINE_INLINE V spread(V squares, V n, double ddof) {
    const V variance = pick(n > std::max(ddof, 0.), pick(squares < 0, V(0), squares) / (n - ddof), V(QUIET_NAN));
    return Root ? root(variance) : variance;
}

// Sums of the distances from the first value, and of their squares, which take no division per value. That value is
// within sqrt(n) deviations of the mean, so cancellation costs a factor of n at most, whatever the data's offset.
template <class V, bool Root>
struct ShiftedMoments {
    V n = 0, origin = 0, sum = 0, squares = 0;
    ENGINE_INLINE void add(V x) {
        origin = pick(n > 0, origin, x);
        const V distance = x - origin;
        n = n + 1, sum = sum + distance, squares = squares + distance * distance;
    }
    ENGINE_INLINE void merge(const ShiftedMoments& later) {
        origin = pick(n > 0, origin, later.origin);
        const V gap = pick(later.n > 0, later.origin - origin, V(0)), moved = later.sum + later.n * gap;
        n = n + later.n, sum = sum + moved, squares = squares + (later.squares + gap * (later.sum + moved));
    }
    ENGINE_INLINE V result(double ddof) const { return spread<Root>(squares - sum * (sum / n), n, ddof); }
};

// Welford's update and Chan's merge, since a group may be too large for that factor.
template <class V, bool Root>
struct Moments {
    V n = 0, mean = 0, squares = 0;
    ENGINE_INLINE void add(V x) {
        const V gap = x - mean;
        n = n + 1, mean = mean + gap * (1 / n), squares = squares + gap * (x - mean);
    }
    ENGINE_INLINE void merge(const Moments& later) {
        const V gap = later.mean - mean, step = gap * pick(later.n > 0, later.n / (n + later.n), V(0));
        squares = squares + later.squares + n * step * gap, mean = mean + step, n = n + later.n;
    }
    ENGINE_INLINE V result(double ddof) const { return spread<Root>(squares, n, ddof); }
};

template <class V> using Sum = CountedTotal<V, false>;
template <class V> using Mean = CountedTotal<V, true>;
template <class V> using Min = Extreme<V, false>;
template <class V> using Max = Extreme<V, true>;
template <class V> using WindowVar = ShiftedMoments<V, false>;
template <class V> using WindowStd = ShiftedMoments<V, true>;
template <class V> using GroupVar = Moments<V, false>;
template <class V> using GroupStd = Moments<V, true>;

template <class State>
constexpr int FIELDS = sizeof(State) / sizeof(Doubles);

// Adds the lanes of x that are not NaN.
template <class State>
ENGINE_INLINE void add_present(State& state, Doubles x) {
    State added = state;
    added.add(x);
#pragma GCC unroll 4
    for (int i = 0; i < FIELDS<State>; ++i)
        ((Doubles*)&state)[i] = pick(x == x, ((Doubles*)&added)[i], ((Doubles*)&state)[i]);
}

}  // namespace agg
}  // namespace ENGINE_TARGET
}  // namespace vec
