// A vector quicksort and quickselect for elements of 4 or 8 bytes. _quicksort.pxd documents the entry points.
//
// Elements are compared as signed integer keys, which are made in registers and never stored. Each bit pattern has a
// key of its own, so a sort is a permutation whose result the values alone decide, in any floating-point mode.
#pragma once
#include <limits>

#include "network.h"

#if ENGINE_AVX512 && !defined(ENGINE_EMULATE_AVX512)
#define ENGINE_MASK_REGISTERS 1
#else
#define ENGINE_MASK_REGISTERS 0
#endif

namespace vec {
inline namespace ENGINE_TARGET {
namespace quicksort {

using network::unrolled;

// SSE2 has no integer `min`, no comparison of int64 and no variable shuffle, so a register of one lane is faster there.
template <class T>
constexpr int LANES = REGISTER_BYTES > 16 ? REGISTER_BYTES / sizeof(T) : 1;
template <class T>
using Register = Native<T, LANES<T> * sizeof(T)>;

// RowLengths and Sizes in asv_bench/benchmarks/order.py time these.
constexpr int MAX_ROWS = 16;                    // registers in the largest network
constexpr int BATCH = 4;                        // registers that a split reads from one end at a time
constexpr int PREFETCH_BYTES = 2048;            // how far ahead of that it fetches
constexpr int SAMPLE = 64, MIN_SAMPLED = 4096;  // a shorter piece takes its pivot from nine elements
constexpr int COUNTED = 1024, MIN_REPEATS = 16;  // a narrower range is counted if its keys recur so often

// Turns an element's bits into its key, and back.
template <class T>
struct Order {
    T flip, bias;
    template <class X>
    ENGINE_INLINE X flipped(X x) const { return x ^ (x >> (8 * sizeof(T) - 1) & flip); }
    template <class X>
    ENGINE_INLINE X key(X bits) const { return flipped(bits) - bias; }
    template <class X>
    ENGINE_INLINE X bits(X key) const { return flipped(key + bias); }
};

// Flipped floats ascend from -inf through -0.0 and 0.0 to inf, and the bias wraps the negative NaNs round to the end.
template <class T>
ENGINE_INLINE Order<T> order_of(bool is_float, bool is_unsigned) {
    if (is_float) return {std::numeric_limits<T>::max(), (T(1) << (sizeof(T) == 4 ? 23 : 52)) - 1};
    return {0, is_unsigned ? std::numeric_limits<T>::min() : 0};
}

template <class T, size_t... I>
ENGINE_INLINE Register<T> lane_numbers(std::index_sequence<I...>) { return Register<T>{T(I)...}; }

// Sorts at most `Rows` registers of elements, and more than half as many unless `Rows` is 2.
template <int Rows, class T>
ENGINE_OUTLINE ENGINE_FLATTEN void sort_in_registers(T* target, const T* source, int n, Order<T> order) {
    using R = Register<T>;
    constexpr int L = LANES<T>, FULL = Rows > 2 ? Rows / 2 : 0;
    const R padding = R{} + std::numeric_limits<T>::max();
    const R numbers = lane_numbers<T>(std::make_index_sequence<L>());
    R x[Rows];
    unrolled<FULL>([&](auto i) { x[i] = order.key(read<R>(source + i * L)); });
#if ENGINE_MASK_REGISTERS
    const auto present = [&](int row) {
        const reg::Bits left = (reg::Bits)(R{} + T(n - row * L));
        if constexpr (L == 8) return _mm512_cmplt_epi64_mask((reg::Bits)numbers, left);
        else return _mm512_cmplt_epi32_mask((reg::Bits)numbers, left);
    };
    const reg::Bits last = (reg::Bits)order.bits(padding);
    // A masked access is slow if its idle lanes reach a page that is absent, so an empty one stays at the start.
    const auto start = [&](int row) { return row * L & -(row * L < n); };
    unrolled<Rows - FULL>([&](auto i) {
        const T* const from = source + start(FULL + i);
        if constexpr (L == 8) x[FULL + i] = order.key((R)_mm512_mask_loadu_epi64(last, present(FULL + i), from));
        else x[FULL + i] = order.key((R)_mm512_mask_loadu_epi32(last, present(FULL + i), from));
    });
    network::sort(x);
    unrolled<Rows - FULL>([&](auto i) {
        T* const to = target + start(FULL + i);
        if constexpr (L == 8) _mm512_mask_storeu_epi64(to, present(FULL + i), (reg::Bits)order.bits(x[FULL + i]));
        else _mm512_mask_storeu_epi32(to, present(FULL + i), (reg::Bits)order.bits(x[FULL + i]));
    });
#else
    T staged[Rows * L];
    if (Rows == 2 && n < L) {
        write(staged, order.bits(padding));
        for (int i = 0; i < L; ++i)
            if (i < n) staged[i] = read<T>(source + i);
        x[0] = order.key(read<R>(staged)), x[1] = padding;
        network::sort(x);
        write(staged, order.bits(x[0]));
        for (int i = 0; i < L; ++i)
            if (i < n) target[i] = staged[i];
        return;
    }
    // A register that would pass the end is moved back, and the lanes that another register has too are padded.
    const auto start = [&](int row) { return row * L < n - L ? row * L : n - L; };
    unrolled<Rows - FULL>([&](auto i) {
        const R keys = order.key(read<R>(source + start(FULL + i)));
        x[FULL + i] = numbers < T((FULL + i) * L - start(FULL + i)) ? padding : keys;
    });
    network::sort(x);
    unrolled<Rows>([&](auto i) { write(staged + i * L, order.bits(x[i])); });
    unrolled<Rows - FULL>([&](auto i) { write(target + start(FULL + i), read<R>(staged + start(FULL + i))); });
#endif
    unrolled<FULL>([&](auto i) { write(target + i * L, order.bits(x[i])); });
}

template <class T>
ENGINE_INLINE void sort_short(T* target, const T* source, int n, Order<T> order) {
    if (n > 8 * LANES<T>) sort_in_registers<MAX_ROWS>(target, source, n, order);
    else if (n > 4 * LANES<T>) sort_in_registers<8>(target, source, n, order);
    else if (n > 2 * LANES<T>) sort_in_registers<4>(target, source, n, order);
    else if (n) sort_in_registers<2>(target, source, n, order);
}

// For each set of flags, the lanes whose flag is set and then the others. An entry has four bits for each 32-bit part.
template <int Lanes, int Parts>
struct Groupings {
    uint32_t of[1 << Lanes] = {};
    constexpr Groupings() {
        for (int flags = 0; flags < 1 << Lanes; ++flags)
            for (int at = 0, wanted = 1; wanted >= 0; --wanted)
                for (int part = 0; part < Lanes * Parts; ++part)
                    if ((flags >> part / Parts & 1) == wanted) of[flags] |= uint32_t(part) << 4 * at++;
    }
};
template <int Lanes, int Parts>
constexpr Groupings<Lanes, Parts> GROUPINGS;

// Writes the elements whose keys are below a limit from `left` upwards, and the others from `right` downwards.
template <class T>
struct Sides {
    using R = Register<T>;
    static constexpr int L = LANES<T>;
    T *left, *right;
    Order<T> order;
    T limit;

    // Places all but the first `skipped` lanes. It may write a whole register at each side: one that compresses on
    // its way to memory would be exact, but is microcoded on Zen 4.
    ENGINE_INLINE void place(R x, int skipped = 0) {
        const R keys = order.key(x);
#if ENGINE_MASK_REGISTERS || ENGINE_AVX2
        const unsigned wanted = ~0u << skipped;
        const reg::Bits bits = (reg::Bits)x, limits = (reg::Bits)(R{} + limit);
#if ENGINE_AVX2
        const R below = keys < (R)limits;
        const unsigned flags =
            wanted & (L == 4 ? _mm256_movemask_pd((__m256d)below) : _mm256_movemask_ps((__m256)below));
        const auto parts = GROUPINGS<L, 8 / L>.of[flags] >> Native<uint32_t>{0, 4, 8, 12, 16, 20, 24, 28};
        const reg::Bits grouped = _mm256_permutevar8x32_epi32(bits, (reg::Bits)parts);
        const ptrdiff_t count = __builtin_popcount(flags);
        write(left, grouped), write(right - L, grouped);
#else
        const unsigned flags = wanted & (L == 8 ? _mm512_cmplt_epi64_mask((reg::Bits)keys, limits)
                                                : _mm512_cmplt_epi32_mask((reg::Bits)keys, limits));
        const ptrdiff_t count = __builtin_popcount(flags);
        if constexpr (L == 8) {
            const auto lanes = (Native<uint64_t>)_mm512_set1_epi32(GROUPINGS<8, 1>.of[flags]) >>
                               Native<uint64_t>{0, 4, 8, 12, 16, 20, 24, 28};
            const reg::Bits grouped = _mm512_permutexvar_epi64((reg::Bits)lanes, bits);
            write(left, grouped), write(right - L, grouped);
        } else {
            write(left, _mm512_mask_compress_epi32(bits, flags, bits));
            const reg::Bits others = _mm512_mask_compress_epi32(bits, ~flags, bits);
            _mm512_mask_storeu_epi32(right - L + count, 0xffff >> count, others);
        }
#endif
        left += count, right -= L - skipped - count;
#else
        for (int i = skipped; i < L; ++i) {
            const ptrdiff_t count = keys[i] < limit;
            *left = right[-1] = x[i];
            left += count, right += count - 1;
        }
#endif
    }
};

// Moves the elements whose keys are below `limit` to the front, and counts them.
//
// A batch from each end is held in registers, which leaves a gap at each side to write into. The next batch is read at
// the side with the smaller gap, and placed a round later, so that no load has to wait for the one before it.
template <class T>
ENGINE_OUTLINE ENGINE_FLATTEN ptrdiff_t split(T* data, ptrdiff_t n, T limit, Order<T> order) {
    using R = Register<T>;
    constexpr int L = LANES<T>, STRIDE = BATCH * L;
    if (n < 2 * STRIDE) {
        ptrdiff_t count = 0;
        sort_short(data, data, n, order);
        while (count < n && order.key(data[count]) < limit) ++count;
        return count;
    }
    Sides<T> sides{data, data + n, order, limit};
    const T *first = data + STRIDE, *stop = data + n - STRIDE;  // of what is unread
    R held[BATCH], last[BATCH], next[BATCH];
    unrolled<BATCH>([&](auto i) { held[i] = read<R>(data + i * L), last[i] = read<R>(stop + i * L); });
    first += n % L;
    if (L > 1) sides.place(read<R>(first - L), L - n % L);
    for (int odd = n / L % BATCH; odd; --odd, first += L) sides.place(read<R>(first));
    while (first < stop) {
        const ptrdiff_t at_left = -ptrdiff_t(first - sides.left < sides.right - stop);
        stop -= STRIDE & ~at_left;
        const T* const from = stop + ((first - stop) & at_left);
        first += STRIDE & at_left;
        const char* const ahead = (const char*)from + ((2 * PREFETCH_BYTES & at_left) - PREFETCH_BYTES);
        for (size_t at = 0; L > 1 && at < sizeof next; at += 64) __builtin_prefetch(ahead + at);
        unrolled<BATCH>([&](auto i) { next[i] = read<R>(from + i * L); });
        unrolled<BATCH>([&](auto i) { sides.place(held[i]), held[i] = next[i]; });
    }
    unrolled<BATCH>([&](auto i) { sides.place(held[i]); });
    unrolled<BATCH>([&](auto i) { sides.place(last[i]); });
    return sides.left - data;
}

template <class T>
ENGINE_INLINE T least(T a, T b) { return a < b ? a : b; }
template <class T>
ENGINE_INLINE T greatest(T a, T b) { return a > b ? a : b; }
template <class T>
ENGINE_INLINE T middle(T a, T b, T c) { return greatest(least(a, b), least(greatest(a, b), c)); }

template <class T>
struct Range {
    T low, high;
    ENGINE_INLINE Unsigned<sizeof(T)> width() const { return high - low; }
    ENGINE_INLINE bool is_worth_counting(size_t n) const { return width() < least<size_t>(COUNTED, n / MIN_REPEATS); }
};

template <class T>
ENGINE_OUTLINE Range<T> range_of(const T* data, ptrdiff_t n, Order<T> order) {
    using R = Register<T>;
    R lows = order.key(read<R>(data + n - LANES<T>)), highs = lows;
    for (ptrdiff_t i = 0; i < n - LANES<T>; i += LANES<T>) {
        const R keys = order.key(read<R>(data + i));
        lows = reg::min(lows, keys), highs = reg::max(highs, keys);
    }
    Range<T> range{lows[0], highs[0]};
    for (int i = 1; i < LANES<T>; ++i) range = {least<T>(range.low, lows[i]), greatest<T>(range.high, highs[i])};
    return range;
}

template <class T>
ENGINE_OUTLINE void sort_by_counting(T* data, ptrdiff_t n, Range<T> range, Order<T> order) {
    ptrdiff_t counts[COUNTED];
    memset(counts, 0, (range.width() + 1) * sizeof(ptrdiff_t));
    // The mask matters only if another thread writes to the elements.
    for (ptrdiff_t i = 0; i < n; ++i) ++counts[(order.key(data[i]) - range.low) & (COUNTED - 1)];
    for (size_t offset = 0; offset <= range.width(); data += counts[offset++])
        for (ptrdiff_t i = 0; i < counts[offset]; ++i) data[i] = order.bits(T(range.low + offset));
}

// The ascending positions that must get their sorted element. Without a list, all must.
struct Ranks {
    const int64_t *first, *stop;
    ENGINE_INLINE bool are_none() const { return first && first == stop; }
};

// Returns the fraction at which to split a piece: a half, or just beside the ranks if all lie to one side.
ENGINE_INLINE double aim(Ranks ranks, ptrdiff_t start, ptrdiff_t n, int sample) {
    if (!ranks.first) return 0.5;
    const auto margin = [&](double at) { return 2 * __builtin_sqrt(at * (1 - at) / sample) + 1. / sample; };
    const double low = double(ranks.first[0] - start) / n, high = double(ranks.stop[-1] - start) / n;
    return high < 0.5 ? least(high + margin(high), 0.5) : greatest(low - margin(low), 0.5);
}

template <class T>
struct Sorter {
    T* data;
    Order<T> order;

    // Returns the least key of a sample as `low`, and the pivot that it suggests as `high`.
    ENGINE_INLINE Range<T> sample(ptrdiff_t start, ptrdiff_t n, Ranks ranks) const {
        const T* const from = data + start;
        if (n < (ranks.first ? MIN_SAMPLED / 4 : MIN_SAMPLED)) {
            T lows[3], middles[3];
            const ptrdiff_t step = size_t(n) / 9;
            for (int i = 0; i < 3; ++i) {
                const T* const at = from + i * step + step / 2;
                const T a = order.key(at[0]), b = order.key(at[3 * step]), c = order.key(at[6 * step]);
                lows[i] = least(least(a, b), c), middles[i] = middle(a, b, c);
            }
            return {least(least(lows[0], lows[1]), lows[2]), middle(middles[0], middles[1], middles[2])};
        }
        constexpr int SIZE = SAMPLE < MAX_ROWS * LANES<T> ? SAMPLE : MAX_ROWS * LANES<T>;
        const uint64_t step = size_t(n) / SIZE;
        T taken[SIZE];
        // One element of each stretch, at an offset that follows no short period.
        for (unsigned i = 0; i < SIZE; ++i) taken[i] = from[i * step + ((i * 2654435769u >> 16) * step >> 16)];
        sort_short(taken, taken, SIZE, order);
        return {order.key(taken[0]), order.key(taken[int(aim(ranks, start, n, SIZE) * SIZE)])};
    }

    // Arranges a piece whose keys lie within `range`.
    //
    // A split is bad if it leaves over 7/8 of a piece together. After `patience` of those, the range is halved instead,
    // which can happen only once for each bit of a key. So no element is moved more than O(log n) + 64 times.
    void arrange(ptrdiff_t start, ptrdiff_t n, Range<T> range, Ranks ranks, int patience) const {
        while (range.low < range.high && !ranks.are_none()) {
            if (n <= MAX_ROWS * LANES<T>) return sort_short(data + start, data + start, n, order);
            const Range<T> found = sample(start, n, ranks);
            T limit = found.high;
            const bool looks_narrow = !ranks.first && n >= MIN_SAMPLED && found.is_worth_counting(n / 2);
            if (found.low == found.high || looks_narrow || patience <= 0) {  // the exact range is worth a pass
                range = range_of(data + start, n, order);
                if (range.low == range.high) return;
                if (!ranks.first && range.is_worth_counting(n)) return sort_by_counting(data + start, n, range, order);
                if (patience <= 0) limit = range.low + T(range.width() / 2);
                limit += limit < range.high;
            }
            const ptrdiff_t below = split(data + start, n, limit, order), bad = n - n / 8;
            const int64_t* cut = ranks.first;
            while (cut < ranks.stop && *cut < start + below) ++cut;
            if (2 * below < n) {  // the shorter side recurses, which keeps the stack shallow
                arrange(start, below, {range.low, T(limit - 1)}, {ranks.first, cut}, patience);
                start += below, n -= below, range.low = limit, ranks.first = cut;
            } else {
                arrange(start + below, n - below, {limit, range.high}, {cut, ranks.stop}, patience);
                n = below, range.high = limit - 1, ranks.stop = cut;
            }
            patience -= n > bad;
        }
    }
};

template <class T>
ENGINE_INLINE void arrange(T* target, const void* source, ptrdiff_t n, Order<T> order, Ranks ranks, int patience) {
    if (n <= MAX_ROWS * LANES<T>) return sort_short(target, (const T*)source, n, order);
    if (target != source) memcpy(target, source, n * sizeof(T));
    constexpr Range<T> ALL{std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
    Sorter<T>{target, order}.arrange(0, n, ALL, ranks, patience);
}

}  // namespace quicksort
}  // namespace ENGINE_TARGET
}  // namespace vec
