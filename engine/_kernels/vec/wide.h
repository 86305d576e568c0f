// Runs a float64 formula on vectors of either type, out of line, so that both types share one copy of it.
#pragma once
#include "vec.h"

namespace vec {
inline namespace ENGINE_TARGET {

template <int Half, class Argument>
ENGINE_INLINE auto widened(Argument argument) {
    if constexpr (std::is_same_v<Argument, Vec<float>>) return widen(argument.r[Half]);
    else return argument;
}

template <auto Function, class T, class... More>
ENGINE_INLINE Vec<T> in_float64(Vec<T> x, More... more) {
    if constexpr (sizeof(T) == 8) {
        return out_of_line<Function>(x, more...);
    } else {
        return narrow(out_of_line<Function>(widened<0>(x), widened<0>(more)...),
                      out_of_line<Function>(widened<1>(x), widened<1>(more)...));
    }
}
#define ENGINE_IN_FLOAT64(x, function, ...) vec::in_float64<function>(x, ##__VA_ARGS__)

}  // namespace ENGINE_TARGET
}  // namespace vec
