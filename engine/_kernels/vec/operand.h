// How a formula's argument is read from memory, or written to it, one vector at a time.
#pragma once
#include "../abi.h"
#include "division.h"

namespace vec {
inline namespace ENGINE_TARGET {

// The integer that an operand is stored as, where it is not stored as the formula's own lane type.
template <int Code>
using StoredInteger = std::conditional_t<Code == INT8 || Code == INT16 || Code == INT32 || Code == INT64,
                                         Signed<ITEMSIZES[Code]>, Unsigned<ITEMSIZES[Code]>>;

template <int Code, int Lanes, class T>
ENGINE_INLINE void load(Vec<T>& x, const char* from) {
    using S = StoredInteger<Code>;
    if constexpr (sizeof(S) == sizeof(T)) {
        x.r[0] = read<Native<T>>(from);
        x.r[1] = read<Native<T>>(from + REGISTER_BYTES);
    } else {
        T lanes[Lanes];
        constexpr T low = std::numeric_limits<T>::min(), high = std::numeric_limits<T>::max();
        for (int i = 0; i < Lanes; ++i) {
            const S stored = read<S>(from + i * sizeof(S));
            if constexpr (sizeof(S) > sizeof(T)) lanes[i] = stored < low ? low : stored > high ? high : stored;
            else lanes[i] = stored;
        }
        x = read<Vec<T>>(lanes);
    }
}

template <int Code, int Lanes, class T>
ENGINE_INLINE void store(const Vec<T>& x, char* to) {
    using S = StoredInteger<Code>;
    for (int k = 0; k < 2; ++k) {
        char* const half = to + k * sizeof(S) * Lanes / 2;
        if constexpr (sizeof(S) == sizeof(T)) write(half, x.r[k]);
        else write(half, reg::truncate<S>(x.r[k]));
    }
}

template <int Code, int Lanes>
ENGINE_INLINE void load(Mask& m, const char* from) {
    m.r[0] = reg::load_mask<2 * REGISTER_BYTES / Lanes>(from);
    m.r[1] = reg::load_mask<2 * REGISTER_BYTES / Lanes>(from + Lanes / 2);
}

template <int Code, int Lanes>
ENGINE_INLINE void store(const Mask& m, char* to) {
    reg::store_masks<2 * REGISTER_BYTES / Lanes>(to, m.r[0], m.r[1]);
}

// Where all operands are complex, the order of the lanes is free, and the one that is cheapest to shuffle is used.
template <class T>
struct ShuffledComplex : Complex<T> {};

template <int Group, class T>
ENGINE_INLINE void load_parts(Complex<T>& z, const char* from) {
    for (int k = 0; k < 2; ++k) {
        const auto a = read<Native<T>>(from + 2 * k * REGISTER_BYTES);
        const auto b = read<Native<T>>(from + (2 * k + 1) * REGISTER_BYTES);
        z.re.r[k] = reg::deinterleave<0, Group>(a, b);
        z.im.r[k] = reg::deinterleave<1, Group>(a, b);
    }
}

template <int Group, class T>
ENGINE_INLINE void store_parts(const Complex<T>& z, char* to) {
    for (int k = 0; k < 2; ++k) {
        write(to + 2 * k * REGISTER_BYTES, reg::interleave<0, Group>(z.re.r[k], z.im.r[k]));
        write(to + (2 * k + 1) * REGISTER_BYTES, reg::interleave<1, Group>(z.re.r[k], z.im.r[k]));
    }
}

template <int Code, int Lanes, class T>
ENGINE_INLINE void load(Complex<T>& z, const char* from) { load_parts<Lanes / 2>(z, from); }
template <int Code, int Lanes, class T>
ENGINE_INLINE void load(ShuffledComplex<T>& z, const char* from) { load_parts<16 / sizeof(T)>(z, from); }
template <int Code, int Lanes, class T>
ENGINE_INLINE void store(const Complex<T>& z, char* to) { store_parts<Lanes / 2>(z, to); }
template <int Code, int Lanes, class T>
ENGINE_INLINE void store(const ShuffledComplex<T>& z, char* to) { store_parts<16 / sizeof(T)>(z, to); }

// An input. `step` is the distance to its next vector: 0 for a scalar, which lies in memory as one full vector.
template <class V, int Code, int Lanes>
struct Operand {
    static constexpr bool IS_OUTPUT = false;
    const char* at;
    ptrdiff_t step;
    V value;

    ENGINE_INLINE Operand(char* at, ptrdiff_t step) : at(at), step(step) {}
    ENGINE_INLINE V argument() {
        load<Code, Lanes>(value, at);
        return value;
    }
    ENGINE_INLINE void reload() { argument(); }
    ENGINE_INLINE void advance() { at += step; }
};

template <class T, int Code, int Lanes>
struct Operand<Uniform<T>, Code, Lanes> {
    static constexpr bool IS_OUTPUT = false;
    Uniform<T> value;

    ENGINE_INLINE Operand(char* at, ptrdiff_t) : value(read<T>(at)) {}
    ENGINE_INLINE Uniform<T> argument() { return value; }
    ENGINE_INLINE void reload() {}
    ENGINE_INLINE void advance() {}
};

// An output. Its step is known, so the one that it is given only says whether to bypass the cache.
constexpr ptrdiff_t STREAMED = -1;

template <class V, int Code, int Lanes>
struct Operand<V*, Code, Lanes> {
    static constexpr bool IS_OUTPUT = true;
    static constexpr bool CAN_STREAM = REGISTER_BYTES > 16 && !std::is_same_v<V, Mask> &&
                                       sizeof(V) == 2 * REGISTER_BYTES && sizeof(V) == Lanes * ITEMSIZES[Code];
    char* at;
    bool streams;
    V value;

    ENGINE_INLINE Operand(char* at, ptrdiff_t step) : at(at), streams(CAN_STREAM && step == STREAMED) {}
    ENGINE_INLINE V* argument() { return &value; }
    ENGINE_INLINE void reload() {}
    ENGINE_INLINE void advance() {
        if (!streams) {
            store<Code, Lanes>(value, at);
        } else if constexpr (CAN_STREAM) {
            reg::stream(at, (Bits)value.r[0]);
            reg::stream(at + REGISTER_BYTES, (Bits)value.r[1]);
        }
        at += Lanes * ITEMSIZES[Code];
    }
};

}  // namespace ENGINE_TARGET
}  // namespace vec
