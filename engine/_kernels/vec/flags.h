// The floating-point status flags, which np.errstate reports.
#pragma once
#include <fenv.h>

#include "target.h"

namespace vec {
inline namespace ENGINE_TARGET {

constexpr int REPORTED_FLAGS = FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW | FE_INVALID;

#if ENGINE_AVX2 || ENGINE_AVX512
// On x86 the FE_ constants are the bits of MXCSR, which is several times quicker to reach than <fenv.h> is.
ENGINE_INLINE int current_flags() { return __builtin_ia32_stmxcsr() & REPORTED_FLAGS; }
ENGINE_INLINE void set_flags(int flags) {
    const unsigned state = __builtin_ia32_stmxcsr();
    if ((int)(state & REPORTED_FLAGS) != flags) __builtin_ia32_ldmxcsr((state & ~REPORTED_FLAGS) | flags);
}
#else
ENGINE_INLINE int current_flags() { return fetestexcept(REPORTED_FLAGS); }
ENGINE_INLINE void set_flags(int flags) {
    const int raised = current_flags();
    if (raised & ~flags) feclearexcept(raised & ~flags);
    if (flags & ~raised) feraiseexcept(flags & ~raised);
}
#endif

ENGINE_OUTLINE inline void raise_flags(int flags) { set_flags(current_flags() | flags); }

}  // namespace ENGINE_TARGET
}  // namespace vec
