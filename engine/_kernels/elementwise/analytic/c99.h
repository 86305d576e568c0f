// The C library's complex functions, for the lanes that hold special values: Annex G's tables are theirs.
#pragma once
#include "../../vec/vec.h"

namespace c99 {

using Number = __complex__ double;

extern "C" {
__attribute__((visibility("default"))) Number cexp(Number), clog(Number), csqrt(Number), csinh(Number), ccosh(Number),
    ctanh(Number), casinh(Number), cacos(Number), catanh(Number), cpow(Number, Number);
}

template <class T>
ENGINE_INLINE Number lane(const vec::Vec<T>& re, const vec::Vec<T>& im, int i) {
    Number z;
    __real__ z = vec::lane(re, i), __imag__ z = vec::lane(im, i);
    return z;
}

template <class T, class Function>
ENGINE_OUTLINE __attribute__((cold)) void patch_with(vec::Vec<T>* re, vec::Vec<T>* im, vec::Mask m, Function function) {
    const vec::Vec<T> chosen = vec::keep(m, vec::Vec<T>(1));
    for (int i = 0; i < vec::Vec<T>::LANES; ++i) {
        if (vec::lane(chosen, i) == 0) continue;
        const Number z = function(i);
        vec::set_lane(re, i, __real__ z), vec::set_lane(im, i, __imag__ z);
    }
}

template <class T>
ENGINE_INLINE void patch(vec::Vec<T>* re, vec::Vec<T>* im, vec::Mask m, Number (*function)(Number), vec::Vec<T> x,
                         vec::Vec<T> y) {
    if (vec::any_lane(m)) patch_with(re, im, m, [=](int i) { return function(lane(x, y, i)); });
}

template <class T>
ENGINE_INLINE void patch(vec::Vec<T>* re, vec::Vec<T>* im, vec::Mask m, Number (*function)(Number, Number),
                         vec::Vec<T> a, vec::Vec<T> b, vec::Vec<T> c, vec::Vec<T> d) {
    if (vec::any_lane(m)) patch_with(re, im, m, [=](int i) { return function(lane(a, b, i), lane(c, d, i)); });
}

}  // namespace c99
