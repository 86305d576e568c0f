// Turns a user's formulas into the Loop or Reducer of a built-in op, and wraps that for registration.
#pragma once
#ifndef ENGINE_TARGET
#error "engine.vec needs the flags of a target: build this module with engine.vec.build.extensions"
#endif
#include <Python.h>

#include <tuple>

#include "../_kernels/vec/loop.h"
#include "../_kernels/vec/reduce.h"
#include "exported.h"

namespace vec {
inline namespace ENGINE_TARGET {

#define ENGINE_IN_PLACE(op) \
    template <class T>      \
    ENGINE_INLINE Vec<T>& operator op##=(Vec<T>& a, Like<T> b) { return a = a op b; }
ENGINE_IN_PLACE(+) ENGINE_IN_PLACE(-) ENGINE_IN_PLACE(*) ENGINE_IN_PLACE(/)
#undef ENGINE_IN_PLACE
ENGINE_INLINE Mask& operator&=(Mask& a, Mask b) { return a = a & b; }
ENGINE_INLINE Mask& operator|=(Mask& a, Mask b) { return a = a | b; }
ENGINE_INLINE Mask& operator^=(Mask& a, Mask b) { return a = a ^ b; }

template <auto Formula, Errstate Policy, class Function = decltype(Formula)>
struct UserFormula {
    static_assert(sizeof(Function) == 0, "a formula is a cdef function whose first argument is f32 or f64");
};

// A formula takes its inputs, and then pointers to any further results. A Loop has all its results first.
template <auto Formula, Errstate Policy, class Result, class T, class... More>
struct UserFormula<Formula, Policy, Result (*)(Vec<T>, More...)> {
    template <class V>
    static constexpr bool IS_RESULT = std::is_same_v<V, Vec<T>*> || std::is_same_v<V, Mask*>;
    template <class V>
    static constexpr int CODE = std::is_same_v<V, Mask*> ? BOOL : dtype_of<T>();
    template <size_t I>
    using Argument = std::tuple_element_t<I, std::tuple<Vec<T>, More...>>;
    static constexpr size_t INPUTS = (1 + ... + std::is_same_v<More, Vec<T>>), POINTERS = (0 + ... + IS_RESULT<More>);
    static_assert(std::is_floating_point_v<T> && IS_RESULT<Result*> && INPUTS + POINTERS == 1 + sizeof...(More),
                  "a formula takes vectors of one type, f32 or f64, and gives vectors of that type or Masks");
    static_assert(1 + INPUTS + POINTERS <= MAX_KERNEL_OPERANDS, "a formula has at most 8 inputs and results");

    template <class Inputs, class Pointers>
    struct Reordered;
    template <size_t... I, size_t... P>
    struct Reordered<std::index_sequence<I...>, std::index_sequence<P...>> {
        static_assert((IS_RESULT<Argument<INPUTS + P>> && ...), "the pointers to a formula's results come last");
        static ENGINE_INLINE void call(Result* result, Argument<INPUTS + P>... more, Argument<I>... inputs) {
            *result = Formula(inputs..., more...);
        }
        static ExportedLoop exported() {
            constexpr auto letter = [](int code) { return code == BOOL ? '?' : code == FLOAT32 ? 'f' : 'd'; };
            const Loop made = loop<call, Policy, nullptr, sizeof(T), CODE<Result*>, CODE<Argument<INPUTS + P>>...,
                                   CODE<Argument<I>>...>;
            return {ENGINE_KERNEL_ABI, made, {letter(CODE<Argument<I>>)..., '-', '>', letter(CODE<Result*>),
                                              letter(CODE<Argument<INPUTS + P>>)...}};
        }
    };

    static bool add_to(PyObject* loops) {
        static ExportedLoop made =
            Reordered<std::make_index_sequence<INPUTS>, std::make_index_sequence<POINTERS>>::exported();
        PyObject* const capsule = PyCapsule_New(&made, ENGINE_LOOP_CAPSULE, nullptr);
        const bool is_added = capsule && PyDict_SetItemString(loops, made.types, capsule) == 0;
        Py_XDECREF(capsule);
        return is_added;
    }
};

template <Errstate Policy, auto... Formulas>
PyObject* export_loops() {
    PyObject* loops = PyDict_New();
    if (loops && !(UserFormula<Formulas, Policy>::add_to(loops) && ...)) Py_CLEAR(loops);
    return loops;
}

// The state has one more field than the user's: the number of elements, or NaN once one of them is not finite. So
// the floating-point errors can follow from the values, as in Note [Floating-point flags] in loop.h.
template <int Fields, void (*Identity)(Vec<double>*), void (*Step)(Vec<double>*, Vec<double>),
          void (*Merge)(Vec<double>*, Vec<double>*), Vec<double> (*Finish)(Vec<double>*, double)>
struct UserReducer {
    static_assert(1 <= Fields && Fields <= ENGINE_MAX_FIELDS, "a reducer's state has 1 to 8 fields");
    using V = Vec<double>;

    static ENGINE_INLINE void identity(V* state) {
        for (int i = 0; i <= Fields; ++i) state[i] = 0;
        Identity(state);
    }
    static ENGINE_INLINE void leaf(V* state, Strip strip) {
        identity(state);
        state[Fields] = strip.count;
        for (ptrdiff_t i = 0; i < strip.count; ++i) {
            const V x = item(V(0), strip, i);
            Step(state, x);
            state[Fields] = fma(x, 0, state[Fields]);
        }
    }
    static ENGINE_INLINE void merge(V* state, V* other) {
        Merge(state, other);
        state[Fields] += other[Fields];
    }
    static ENGINE_INLINE Mask finish(V* state, double count, double) {
        const int before = current_flags();
        asm volatile("" : : "r"(state) : "memory");  // keeps the arithmetic between the two uses of the flags
        const Mask finite = state[Fields] > 0;
        const V result = state[0] = Finish(state, count);
        volatile int flags = any_lane(finite & (result != result)) * FE_INVALID |
                             any_lane(finite & (abs(result) == INF)) * FE_OVERFLOW;
        asm volatile("" : : "r"(state) : "memory");
        set_flags(before | flags);
        return {};
    }

    template <bool Widened>
    static void describe(ExportedReducer& made) {
        using Kernels = Reduction<Fields + 1, identity, leaf, merge, SILENT, Widened>;
        made.whole[!Widened] = made.partial[!Widened] = Kernels::reducer();
        made.whole[!Widened].finish = Kernels::template finish<finish, EXACT>;
    }

    static PyObject* exported() {
        static ExportedReducer made = {ENGINE_KERNEL_ABI};
        V state[Fields + 1];
        describe<true>(made), describe<false>(made), identity(state);
        for (int i = 0; i <= Fields; ++i) made.identity[i] = lane(state[i], 0);
        return PyCapsule_New(&made, ENGINE_REDUCER_CAPSULE, nullptr);
    }
};

}  // namespace ENGINE_TARGET
}  // namespace vec

// Cython cannot spell a function as a template argument.
#define ENGINE_EXPORT_LOOPS(...) (vec::export_loops<vec::DERIVED, __VA_ARGS__>())
#define ENGINE_EXPORT_SILENT_LOOPS(...) (vec::export_loops<vec::SILENT, __VA_ARGS__>())
#define ENGINE_EXPORT_REDUCER(...) (vec::UserReducer<__VA_ARGS__>::exported())
