// Turns a formula into a Loop (see abi.h).
//
// A formula is compiled once, into a body that computes whole vectors. Scalars, tails and short calls are the
// business of `run`, which all formulas share and which feeds that same body. So no element can round
// differently for its position, and a formula costs one instantiation.
#pragma once
#include "flags.h"
#include "operand.h"

namespace vec {
inline namespace ENGINE_TARGET {

// Note [Floating-point flags]
// Lanes that a select discards still raise flags, so only a plain formula can leave the CPU's flags as they fall
// (EXACT). For the others they are put back, and either stay so (SILENT) or follow from the values: a NaN from
// inputs that hold none is invalid; an infinity from finite inputs is a division by zero at a POLE, and under
// DERIVED it is one where an input is zero and an overflow elsewhere. DECAYING is DERIVED for a formula whose
// real result is zero or subnormal, from finite inputs that are not zero, only by underflow. A real formula
// may name the Ordinary inputs, for which it has no error: it tests for them anyway, and the compiler shares that
// test.
enum Errstate { EXACT, SILENT, DERIVED, POLE, DECAYING };

constexpr int MAX_KERNEL_OPERANDS = 8;
constexpr int MIN_ALIGNED_VECTORS = 128;  // fewer gain less from being aligned than the extra call costs
constexpr int MAX_VECTOR_BYTES = 4 * REGISTER_BYTES;  // complex values, or int64 beside float32

struct Kernel {
    // Returns the derived flags.
    int (*body)(char* const* data, const ptrdiff_t* steps, ptrdiff_t vectors, const char* const* ahead);
    Errstate errstate;
    int lanes, outputs, operands;
    int itemsizes[MAX_KERNEL_OPERANDS];
};

struct Classes {
    Mask nan, infinite, zero;
    ENGINE_INLINE void add(Classes other) {
        nan = nan | other.nan, infinite = infinite | other.infinite, zero = zero | other.zero;
    }
};

template <class T>
ENGINE_INLINE Classes classify(Vec<T> x) {
    if constexpr (std::is_floating_point_v<T>) return {x != x, abs(x) == INF, x == 0};
    else return {};
}
template <class T>
ENGINE_INLINE Classes classify(Complex<T> z) {
    const Classes re = classify(z.re), im = classify(z.im);
    return {re.nan | im.nan, re.infinite | im.infinite, re.zero & im.zero};
}
ENGINE_INLINE Classes classify(Mask) { return {}; }

// Zero bits if all lanes are finite, and else a NaN. Adding the registers saves work; if that overflows, it costs time.
template <class T>
ENGINE_INLINE Bits unless_finite(Vec<T> x) {
    if constexpr (!std::is_floating_point_v<T>) return Bits{};
    const Native<T> both = x.r[0] + x.r[1];
    return (Bits)(both - both);
}
template <class T>
ENGINE_INLINE Bits unless_finite(Complex<T> z) { return unless_finite(z.re + z.im); }
ENGINE_INLINE Bits unless_finite(Mask) { return Bits{}; }

template <class T>
ENGINE_INLINE Mask is_tiny(Vec<T> x) { return abs(x) < SMALLEST_NORMAL; }
template <class Other>
ENGINE_INLINE Mask is_tiny(Other) { return {}; }

template <class... Operands>
ENGINE_INLINE Mask tiny_results(const Operands&... operands) {
    return ((Operands::IS_OUTPUT ? is_tiny(operands.value) : Mask{}) | ...);
}

template <Errstate Policy, class... Operands>
ENGINE_INLINE int derive_flags(Operands&... operands) {
    Bits suspect = ((Operands::IS_OUTPUT ? unless_finite(operands.value) : Bits{}) | ...);
    if constexpr (Policy == DECAYING) {
        const Mask tiny = tiny_results(operands...);
        suspect |= tiny.r[0] | tiny.r[1];
    }
    if (__builtin_expect(!reg::any(suspect), 1)) return 0;
    asm volatile("" ::: "memory");  // read the inputs again, rather than hold them in registers all along
    Classes in{}, out{};
    (operands.reload(), ...);
    ((Operands::IS_OUTPUT ? out : in).add(classify(operands.value)), ...);
    const Mask blown = out.infinite & ~(in.infinite | in.nan), pole = Policy == POLE ? blown : blown & in.zero;
    const bool underflows = Policy == DECAYING && any_lane(tiny_results(operands...) & ~(in.infinite | in.zero));
    return any_lane(out.nan & ~in.nan) * FE_INVALID | any_lane(pole) * FE_DIVBYZERO |
           any_lane(blown & ~pole) * FE_OVERFLOW | underflows * FE_UNDERFLOW;
}

template <class... Operands>
ENGINE_INLINE bool is_ordinary(std::nullptr_t, const Operands&...) { return false; }
template <class... V, class Output, class... Inputs>
ENGINE_INLINE bool is_ordinary(Mask (*ordinary)(V...), const Output&, const Inputs&... inputs) {
    return all_lanes(ordinary(inputs.value...));
}

template <auto Formula, Errstate Policy, auto Ordinary, class... Operands>
ENGINE_INLINE int sweep(ptrdiff_t vectors, const char* const* ahead, Operands... operands) {
    int flags = 0;
    ptrdiff_t fetched = 0;
    do {
        // Spread among the arithmetic, these wait for memory at no cost. In a burst they would stall.
        if (Policy != EXACT && ahead) {
            for (int i = 0; i < READ_AHEAD_STREAMS; ++i)
                for (int line = 0; line < 2 * REGISTER_BYTES; line += 64)
                    __builtin_prefetch(ahead[i] + fetched + line, 0, 2);
            fetched += 2 * REGISTER_BYTES;
        }
        Formula(operands.argument()...);
        if constexpr (Policy >= DERIVED)
            if (!is_ordinary(Ordinary, operands...)) flags |= derive_flags<Policy>(operands...);
        (operands.advance(), ...);
    } while (--vectors);
    return flags;
}

template <class T>
ENGINE_INLINE void fill_vector(char* to, const char* item) {
    const Native<T> filler = reg::splat(read<T>(item));
    for (int at = 0; at < MAX_VECTOR_BYTES; at += REGISTER_BYTES) write(to + at, filler);
}

ENGINE_INLINE void fill_vector(char* to, const char* item, int size) {
    switch (size) {
        case 1: return fill_vector<int8_t>(to, item);
        case 2: return fill_vector<int16_t>(to, item);
        case 4: return fill_vector<int32_t>(to, item);
        case 8: return fill_vector<int64_t>(to, item);
        default:
            for (int at = 0; at < MAX_VECTOR_BYTES; at += 16) memcpy(to + at, item, 16);
    }
}

// Registers that span two cache lines move at half the speed, and NumPy's large arrays start 16 bytes into one. This
// is the number of elements after which all the widest operands lie well, or 0 if there is none or the call is short.
ENGINE_INLINE ptrdiff_t misaligned_head(const Kernel& kernel, char* const* data, const ptrdiff_t* strides,
                                        ptrdiff_t n) {
    if (n < MIN_ALIGNED_VECTORS * kernel.lanes) return 0;
    ptrdiff_t widest = 0, bytes = 0;
    for (int i = 0; i < kernel.operands; ++i) {
        const ptrdiff_t own = -(uintptr_t)data[i] % REGISTER_BYTES;
        if (strides[i] > widest) widest = strides[i], bytes = own;
        else if (strides[i] == widest && own != bytes) bytes = 0;
    }
    return widest && bytes % widest == 0 ? bytes / widest : 0;
}

// The last, partial vector is computed first and stored last, so an output may be one of the inputs. It overlaps
// the vector before it or, if there is none, is padded with its own first element: no lane holds a foreign value.
ENGINE_OUTLINE inline int run(const Kernel& kernel, char* const* data, const ptrdiff_t* strides, ptrdiff_t n,
                              const Hints* hints) {
    if (n <= 0) return 0;
    char* aligned[MAX_KERNEL_OPERANDS];
    if (const ptrdiff_t head = misaligned_head(kernel, data, strides, n)) {
        run(kernel, data, strides, head, nullptr);
        for (int i = 0; i < kernel.operands; ++i) aligned[i] = data[i] + head * strides[i];
        data = aligned, n -= head;
    }
    const bool stream = hints && hints->stream;
    alignas(REGISTER_BYTES) char pads[MAX_KERNEL_OPERANDS][MAX_VECTOR_BYTES];
    char *start[MAX_KERNEL_OPERANDS], *last[MAX_KERNEL_OPERANDS];
    ptrdiff_t steps[MAX_KERNEL_OPERANDS];
    const ptrdiff_t lanes = kernel.lanes, vectors = n >> __builtin_ctz(kernel.lanes), tail = n & (lanes - 1);
    for (int i = 0; i < kernel.operands; ++i) {
        const int size = kernel.itemsizes[i];
        start[i] = data[i], last[i] = pads[i], steps[i] = lanes * size;
        if (i < kernel.outputs) continue;
        if (strides[i] == 0) {
            fill_vector(pads[i], data[i], size);
            start[i] = pads[i], steps[i] = 0;
        } else if (vectors) {
            last[i] = data[i] + (n - lanes) * size;
        } else {
            fill_vector(pads[i], data[i], size);
            memcpy(pads[i], data[i], n * size);
        }
    }
    const int before = kernel.errstate == EXACT ? 0 : current_flags();
    int flags = tail ? kernel.body(last, steps, 1, nullptr) : 0;
    for (int i = 0; stream && i < kernel.outputs; ++i)
        if ((uintptr_t)data[i] % 16 == 0) steps[i] = STREAMED;
    if (vectors) flags |= kernel.body(start, steps, vectors, hints && hints->ahead[0] ? hints->ahead : nullptr);
    if (stream && !hints->caller_fences) reg::end_streaming();
    for (int i = 0; tail && i < kernel.outputs; ++i) {
        const int size = kernel.itemsizes[i];
        memcpy(data[i] + (n - tail) * size, pads[i] + (vectors ? lanes - tail : 0) * size, tail * size);
    }
    if (kernel.errstate != EXACT) set_flags(before | flags);
    return 0;
}

template <class Function>
struct Signature;

// Codes are the operands' DTypes in memory, outputs first.
template <class... Arguments>
struct Signature<void (*)(Arguments...)> {
    template <auto Formula, Errstate Policy, auto Ordinary, int Lanes, int... Codes, size_t... I>
    static ENGINE_INLINE int unpack(char* const* data, const ptrdiff_t* steps, ptrdiff_t vectors,
                                    const char* const* ahead, std::index_sequence<I...>) {
        return sweep<Formula, Policy, Ordinary>(vectors, ahead, Operand<Arguments, Codes, Lanes>(data[I], steps[I])...);
    }

    template <auto Formula, Errstate Policy, auto Ordinary, int Lanes, int... Codes>
    static __attribute__((flatten)) int body(char* const* data, const ptrdiff_t* steps, ptrdiff_t vectors,
                                             const char* const* ahead) {
        return unpack<Formula, Policy, Ordinary, Lanes, Codes...>(data, steps, vectors, ahead,
                                                                  std::index_sequence_for<Arguments...>());
    }

    static constexpr int OUTPUTS = (std::is_pointer_v<Arguments> + ...);
};

template <auto Formula, Errstate Policy, auto Ordinary, int LaneBytes, int... Codes>
int loop(char* const* data, const ptrdiff_t* strides, ptrdiff_t n, void* context) {
    using S = Signature<decltype(Formula)>;
    constexpr int lanes = 2 * REGISTER_BYTES / LaneBytes;
    static_assert(sizeof...(Codes) <= MAX_KERNEL_OPERANDS && ((lanes * ITEMSIZES[Codes] <= MAX_VECTOR_BYTES) && ...));
    static constexpr Kernel kernel = {&S::template body<Formula, Policy, Ordinary, lanes, Codes...>, Policy, lanes,
                                      S::OUTPUTS, sizeof...(Codes), {ITEMSIZES[Codes]...}};
    return run(kernel, data, strides, n, (const Hints*)context);
}

// The loop of `op.at` for a binary formula: data[0] holds byte offsets from `base`, data[1] second arguments.
template <auto Formula, Errstate Policy, class T>
__attribute__((flatten)) int loop_at(void (*)(Vec<T>*, Vec<T>, Vec<T>), char* const* data, const ptrdiff_t* strides,
                                     ptrdiff_t n, char* base) {
    static_assert(Policy <= SILENT);
    const int before = current_flags();
    const char *offset = data[0], *value = data[1];
    const ptrdiff_t offset_step = strides[0], value_step = strides[1];
    for (; n; --n, offset += offset_step, value += value_step) {
        char* const target = base + read<ptrdiff_t>(offset);
        Vec<T> result;
        Formula(&result, read<T>(target), read<T>(value));
        write<T>(target, result.r[0][0]);
    }
    asm volatile("" ::: "memory");
    if (Policy == SILENT) set_flags(before);
    return 0;
}

template <auto Formula, Errstate Policy>
int loop_at(char* const* data, const ptrdiff_t* strides, ptrdiff_t n, void* base) {
    return loop_at<Formula, Policy>(Formula, data, strides, n, (char*)base);
}

template <class T>
ENGINE_INLINE bool holds(Mask (*condition)(Vec<T>), const char* scalar) {
    const int before = current_flags();
    const volatile bool result = all_lanes(condition(read<T>(scalar)));
    set_flags(before);
    return result;
}

// Runs Special where the last of Operands operands is a scalar that meets Condition, and General elsewhere.
template <int Operands, auto Condition, Loop Special, Loop General>
int loop_by_scalar(char* const* data, const ptrdiff_t* strides, ptrdiff_t n, void* context) {
    const bool special = n > 0 && strides[Operands - 1] == 0 && holds(Condition, data[Operands - 1]);
    return (special ? Special : General)(data, strides, n, context);
}

}  // namespace ENGINE_TARGET
}  // namespace vec

// Cython cannot spell a function as a template argument.
#define ENGINE_LOOP(...) (&vec::loop<__VA_ARGS__>)
#define ENGINE_LOOP_AT(...) ((Loop) & vec::loop_at<__VA_ARGS__>)
#define ENGINE_LOOP_BY_SCALAR(...) (&vec::loop_by_scalar<__VA_ARGS__>)
