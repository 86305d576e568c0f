"""Choose the instruction set, and load its kernel modules on first use."""

import importlib
import os
import warnings

from engine._generated import build


cdef extern from *:
    """
    #if defined(__x86_64__)
    #include <cpuid.h>
    // __builtin_cpu_supports also checks that the operating system saves the wide registers.
    static int engine_has_avx2() {
        unsigned a, b, c, d;
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
               __get_cpuid(1, &a, &b, &c, &d) && (c & bit_F16C);
    }
    static int engine_has_avx512() {
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    }
    #else
    static int engine_has_avx2() { return 0; }
    static int engine_has_avx512() { return 0; }
    #endif
    """
    bint engine_has_avx2()
    bint engine_has_avx512()

cdef tuple TARGETS = ("baseline", "avx2", "avx512")


def supported_targets():
    """Return the targets that were built and that this CPU runs, the best last."""
    runs = {"baseline": True, "avx2": engine_has_avx2()}
    runs["avx512"] = runs["avx2"] and (engine_has_avx512() or build.EMULATES_AVX512)
    return [name for name in build.TARGETS if runs[name]]


def choose_target():
    supported = supported_targets()
    if not supported:
        raise ImportError(f"the engine was built only for {' and '.join(build.TARGETS)}, which this CPU does not run")
    wanted = os.environ.get("ENGINE_CPU_CAPABILITY", "").strip().lower() or supported[len(supported) - 1]
    if wanted not in TARGETS:
        raise ValueError(f"ENGINE_CPU_CAPABILITY must be baseline, avx2 or avx512, not {wanted!r}")
    if wanted in supported:
        return wanted
    best = supported.pop()
    warnings.warn(f"ENGINE_CPU_CAPABILITY={wanted} cannot run here; using {best}", RuntimeWarning)
    return best


cdef str target = choose_target()
cdef const Transfer* loaded_transfer = NULL


def cpu_capability():
    """Return the instruction set that the kernels run on: "baseline", "avx2" or "avx512"."""
    return target


def usable_targets():
    """Return the chosen target and those below it, the best last."""
    return TARGETS[:TARGETS.index(target) + 1]


cdef size_t find_address(str family, str symbol) except 0:
    """Return the address of a kernel. One that a user has compiled has no family, and its symbol is its address."""
    if not family:
        return int(symbol)
    built_for = build.LOWER_TARGETS[target].get(family, target)
    return importlib.import_module(f"engine._generated.{built_for}.{family}").addresses[symbol]


cdef Loop find_loop(str family, str symbol) except NULL:
    return <Loop>find_address(family, symbol)


cdef const Transfer* transfer() except NULL:
    global loaded_transfer
    if loaded_transfer == NULL:
        loaded_transfer = <const Transfer*>find_address("transfer", "transfer")
    return loaded_transfer
