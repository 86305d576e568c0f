// Piecewise polynomials, in which each lane takes the piece that its own argument falls in.
//
// Note [Rows, not columns]
// Gathering every coefficient for every lane would cost several times the arithmetic. So each lane reads its own
// row four coefficients at a time, and runs Horner's rule in t^4 on those quads:
//     (q0, q1, q2, q3) = (c0, c1, c2, c3) + t^4 ((c4, c5, c6, c7) + t^4 (...))
// One transposition then turns the lanes' quads into four vectors, and the value is q0 + t (q1 + t (q2 + t q3)).
// That costs about as much as one polynomial of the same length, in whatever order the arguments come.
//
// A short column can be looked up with a permute or two, so a small table is read by columns after all. The
// arithmetic is the same, and so are the bits.
#pragma once
#include <initializer_list>

#include "vec.h"

namespace vec {
inline namespace ENGINE_TARGET {

// Up to this many registers, it is quicker to read a whole table than each lane's row.
constexpr int MAX_PERMUTED_REGISTERS = ENGINE_AVX512 ? 24 : ENGINE_AVX2 ? 8 : 0;

template <class T>
constexpr int in_whole_registers(int count) {
    constexpr int lanes = REGISTER_BYTES / sizeof(T);
    return (count + lanes - 1) / lanes * lanes;
}

template <class T, int Rows, int Terms>
struct Coefficients {
    static_assert(Terms % 4 == 0);
    static constexpr int COLUMN = in_whole_registers<T>(Rows);
    static constexpr bool BY_COLUMNS = sizeof(T[Terms][COLUMN]) <= MAX_PERMUTED_REGISTERS * REGISTER_BYTES;
    alignas(64) T lines[BY_COLUMNS ? Terms : Rows][BY_COLUMNS ? COLUMN : Terms] = {};

    constexpr Coefficients(std::initializer_list<std::initializer_list<T>> rows = {}) {
        for (size_t row = 0; row < rows.size(); ++row)
            for (int term = 0; term < Terms; ++term)
                (BY_COLUMNS ? lines[term][row] : lines[row][term]) = rows.begin()[row].begin()[term];
    }
};

// Each binade of x + offset is cut into 2^splits pieces, so an offset of 0 gives pieces that grow with x and a
// large one gives equal pieces. A row is a polynomial in x - centre. tools/fit/pieces.py lays out the same grids.
template <class T, int Rows, int Terms>
struct Grid {
    T low, offset;
    int splits;
    Coefficients<T, Rows, Terms> rows;
};

// For a function with many zeros. Pieces grow with x until they are 1 wide, and their centres are listed, so
// that a piece near a zero is expanded about it and keeps its relative accuracy.
template <class T, int Rows, int Terms>
struct RootedGrid {
    T low;
    int splits;
    alignas(REGISTER_BYTES) T centres[in_whole_registers<T>(Rows)];
    Coefficients<T, Rows, Terms> rows;
};

template <class For32, class For64>
struct Pieces {
    For32 f32;
    For64 f64;
};

namespace rows {

// A register is made of blocks, each of which holds the coefficients of one lane: a quad, or half of one.
template <class T>
constexpr int BLOCK = sizeof(T) * 4 <= REGISTER_BYTES ? 4 : 2;

template <class Half, size_t... I>
ENGINE_INLINE auto join(Half low, Half high, std::index_sequence<I...>) {
#if ENGINE_AVX512
    if constexpr (sizeof(Half) == 32)  // unlike a shuffle, an insertion from memory can use either vector port
        return (Native<reg::Lane<Half>, 64>)_mm512_insertf64x4(_mm512_castpd256_pd512((__m256d)low), (__m256d)high, 1);
    else
#endif
#if ENGINE_AVX2 || ENGINE_AVX512
    if constexpr (sizeof(Half) == 16) return (Native<float, 32>)_mm256_set_m128(high, low);
    else
#endif
        return __builtin_shufflevector(low, high, I...);
}

// The blocks that start at `column` of rows[0], rows[BLOCK], ...
template <int Bytes = REGISTER_BYTES, class T, int Terms, class Row>
ENGINE_INLINE Native<T, Bytes> load_blocks(const T (*table)[Terms], const Row* rows, int column) {
    if constexpr (Bytes == BLOCK<T> * sizeof(T)) {
        return *(const Native<T, Bytes>*)(table[rows[0]] + column);
    } else {
        constexpr int count = Bytes / sizeof(T);
        return join(load_blocks<Bytes / 2>(table, rows, column),
                    load_blocks<Bytes / 2>(table, rows + count / 2, column), std::make_index_sequence<count>());
    }
}

// The same shuffle in every block. Picks from BLOCK on name the elements of b.
template <int... Picks, class R, size_t... I>
ENGINE_INLINE R shuffle_blocks(R a, R b, std::index_sequence<I...>) {
    constexpr int picks[] = {Picks...}, size = sizeof...(Picks), count = sizeof...(I);
    return __builtin_shufflevector(a, b, (I - I % size + picks[I % size] % size + picks[I % size] / size * count)...);
}
template <int... Picks, class R>
ENGINE_INLINE R shuffle_blocks(R a, R b) {
    return shuffle_blocks<Picks...>(a, b, std::make_index_sequence<reg::COUNT<R>>());
}

template <class R>
ENGINE_INLINE void transpose(R* to, R a, R b) {
    to[0] = shuffle_blocks<0, 2>(a, b), to[1] = shuffle_blocks<1, 3>(a, b);
}

template <class R>
ENGINE_INLINE void transpose(R* to, R a, R b, R c, R d) {
    if constexpr (sizeof(reg::Lane<R>) == 4) {
        const R ab_low = shuffle_blocks<0, 1, 4, 5>(a, b), ab_high = shuffle_blocks<2, 3, 6, 7>(a, b);
        const R cd_low = shuffle_blocks<0, 1, 4, 5>(c, d), cd_high = shuffle_blocks<2, 3, 6, 7>(c, d);
        to[0] = shuffle_blocks<0, 2, 4, 6>(ab_low, cd_low), to[1] = shuffle_blocks<1, 3, 5, 7>(ab_low, cd_low);
        to[2] = shuffle_blocks<0, 2, 4, 6>(ab_high, cd_high), to[3] = shuffle_blocks<1, 3, 5, 7>(ab_high, cd_high);
    } else {
        const R ab_even = shuffle_blocks<0, 4, 2, 6>(a, b), ab_odd = shuffle_blocks<1, 5, 3, 7>(a, b);
        const R cd_even = shuffle_blocks<0, 4, 2, 6>(c, d), cd_odd = shuffle_blocks<1, 5, 3, 7>(c, d);
        to[0] = shuffle_blocks<0, 1, 4, 5>(ab_even, cd_even), to[1] = shuffle_blocks<0, 1, 4, 5>(ab_odd, cd_odd);
        to[2] = shuffle_blocks<2, 3, 6, 7>(ab_even, cd_even), to[3] = shuffle_blocks<2, 3, 6, 7>(ab_odd, cd_odd);
    }
}

// Horner's rule from Column on, for the lanes that come at position At in their own blocks.
template <int At, int Column, class T, int Terms, class Row>
ENGINE_INLINE Native<T> sum_quads(const T (*table)[Terms], const Row* rows, Native<T> fourth) {
    const Native<T> quad = load_blocks(table, rows + At, Column);
    if constexpr (Column + 4 >= Terms) {
        return quad;
    } else {
        const Native<T> higher = sum_quads<At, Column + 4>(table, rows, fourth);
        if constexpr (BLOCK<T> == 4) return reg::fma(higher, shuffle_blocks<At, At, At, At>(fourth, fourth), quad);
        else return reg::fma(higher, shuffle_blocks<At, At>(fourth, fourth), quad);
    }
}

// As sum_quads, but for one coefficient of the quad in all lanes.
template <int Column, class T, int Terms, int Rows, class Row>
ENGINE_INLINE Native<T> sum_columns(const T (&columns)[Terms][Rows], Row row, Native<T> fourth) {
    const Native<T> found = reg::permute<Rows / reg::COUNT<Row>>(columns[Column], row);
    if constexpr (Column + 4 >= Terms) return found;
    else return reg::fma(sum_columns<Column + 4>(columns, row, fourth), fourth, found);
}

// `rows` is a register of row numbers if the table is read by columns, and else points to them.
template <class T, int Rows, int Terms, class Numbers>
ENGINE_INLINE Native<T> evaluate(const Coefficients<T, Rows, Terms>& coefficients, Numbers rows, Native<T> t) {
    const auto& table = coefficients.lines;
    const Native<T> square = t * t, fourth = square * square;
    Native<T> q[4];
    if constexpr (Coefficients<T, Rows, Terms>::BY_COLUMNS) {
        q[0] = sum_columns<0>(table, rows, fourth), q[1] = sum_columns<1>(table, rows, fourth);
        q[2] = sum_columns<2>(table, rows, fourth), q[3] = sum_columns<3>(table, rows, fourth);
    } else if constexpr (BLOCK<T> == 4) {
        transpose(q, sum_quads<0, 0>(table, rows, fourth), sum_quads<1, 0>(table, rows, fourth),
                  sum_quads<2, 0>(table, rows, fourth), sum_quads<3, 0>(table, rows, fourth));
    } else {
        transpose(q, sum_quads<0, 0>(table, rows, fourth), sum_quads<1, 0>(table, rows, fourth));
        transpose(q + 2, sum_quads<0, 2>(table, rows, fourth), sum_quads<1, 2>(table, rows, fourth));
    }
    return reg::fma(reg::fma(reg::fma(q[3], t, q[2]), t, q[1]), t, q[0]);
}

// Row numbers, capped so that no argument leads outside the table. Only a lane's low 32 bits count.
template <int Rows, class Word>
ENGINE_INLINE auto capped(Vec<Word> row) {
    return reinterpret<Signed<sizeof(Word)>>(
        smaller(reinterpret<uint32_t>(row), reinterpret<uint32_t>(Vec<Word>(Rows - 1))));
}

// Row numbers in memory: loading them from there is cheaper than the extractions that the compiler would prefer.
template <class Row>
struct RowNumbers {
    alignas(REGISTER_BYTES) std::make_unsigned_t<Row> at[Vec<Row>::LANES];
    ENGINE_INLINE RowNumbers(Vec<Row> row) {
        for (int k = 0; k < 2; ++k) ((Native<Row>*)at)[k] = row.r[k];
        asm("" : "+m"(at));
    }
};

template <class T, int Rows, int Terms, class Row>
ENGINE_INLINE Vec<T> evaluate(const Coefficients<T, Rows, Terms>& table, Vec<Row> row, Vec<T> t) {
    if constexpr (Coefficients<T, Rows, Terms>::BY_COLUMNS) {
        ENGINE_BOTH(Vec<T>, evaluate(table, row.r[k], t.r[k]));
    } else {
        const RowNumbers<Row> rows = row;
        ENGINE_BOTH(Vec<T>, evaluate(table, rows.at + k * Vec<T>::LANES / 2, t.r[k]));
    }
}

template <class T, int Rows, int Terms>
ENGINE_INLINE Vec<T> evaluate(const Grid<T, Rows, Terms>& grid, Vec<T> x) {
    using Word = Unsigned<sizeof(T)>;
    const int shift = fraction_bits(x) - grid.splits;
    const Word half = Word(1) << (shift - 1), first = __builtin_bit_cast(Word, grid.low + grid.offset);
    const Vec<Word> bits = unsigned_bits(grid.offset ? x + grid.offset : x);
    const Vec<T> centre = reinterpret<T>((bits + half) & Vec<Word>(-2 * half)) - grid.offset;
    return evaluate(grid.rows, capped<Rows>((bits + (half - first)) >> shift), x - centre);
}

template <class T, int Rows, class Row>
ENGINE_INLINE Vec<T> centres(const T (&table)[Rows], Vec<Row> row) {
    if constexpr (ENGINE_AVX512) {
        ENGINE_BOTH(Vec<T>, reg::permute<sizeof table / REGISTER_BYTES>(table, row.r[k]));
    }
    const RowNumbers<Row> rows = row;
    Vec<T> centre;
    for (int k = 0; k < 2; ++k) {
        Native<T> found{};
        for (int i = 0; i < Vec<T>::LANES / 2; ++i) found[i] = table[rows.at[k * Vec<T>::LANES / 2 + i]];
        centre.r[k] = found;
    }
    return centre;
}

template <class T, int Rows, int Terms>
ENGINE_INLINE Vec<T> evaluate(const RootedGrid<T, Rows, Terms>& grid, Vec<T> x) {
    using Word = Unsigned<sizeof(T)>;
    const int shift = fraction_bits(x) - grid.splits;
    const T steady = 1 << grid.splits;
    const Word first = __builtin_bit_cast(Word, grid.low);
    const Word growing = (__builtin_bit_cast(Word, steady) - first) >> shift;
    const Vec<T> rounder = ROUNDER;
    const Vec<Word> low_row = keep(x >= grid.low, (unsigned_bits(x) - first) >> shift);
    const Vec<Word> high_row = unsigned_bits(x + (rounder + (growing - steady))) - unsigned_bits(rounder);
    const auto row = capped<Rows>(select<Word>(x < steady, low_row, high_row));
    return evaluate(grid.rows, row, x - centres(grid.centres, row));
}

}  // namespace rows

template <int N32, int N64>
ENGINE_INLINE const double* entries(const Table<N32, N64>& table) { return table.f64; }

template <class T, class For32, class For64>
ENGINE_INLINE Vec<T> piecewise(Vec<T> x, const Pieces<For32, For64>& pieces) {
    if constexpr (sizeof(T) == 4) return rows::evaluate(pieces.f32, x);
    else return rows::evaluate(pieces.f64, x);
}

}  // namespace ENGINE_TARGET
}  // namespace vec
