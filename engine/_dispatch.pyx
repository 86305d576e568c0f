"""Chooses the instruction set, loads its kernel modules on first use, and finds an op's loop for given dtypes."""

cimport cython

from engine._dtypes cimport code_named
from engine._kernels.abi cimport ITEMSIZES, Hints

import importlib
import os
import warnings

from engine import _promotion
from engine._generated import build

cdef Hints streaming
streaming.stream = True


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


def supported_targets():
    """The targets that were built and that this CPU runs, the best last."""
    runs = {"baseline": True, "avx2": engine_has_avx2()}
    runs["avx512"] = runs["avx2"] and (engine_has_avx512() or build.EMULATES_AVX512)
    return [name for name in build.TARGETS if runs[name]]


def choose_target():
    supported = supported_targets()
    if not supported:
        raise ImportError(f"the engine was built only for {' and '.join(build.TARGETS)}, which this CPU does not run")
    wanted = os.environ.get("ENGINE_CPU_CAPABILITY", "").strip().lower() or supported[len(supported) - 1]
    if wanted not in ("baseline", "avx2", "avx512"):
        raise ValueError(f"ENGINE_CPU_CAPABILITY must be baseline, avx2 or avx512, not {wanted!r}")
    if wanted in supported:
        return wanted
    best = supported.pop()
    warnings.warn(f"ENGINE_CPU_CAPABILITY={wanted} cannot run here; using {best}", RuntimeWarning)
    return best


cdef str target = choose_target()
cdef const Transfer* loaded_transfer = NULL


def cpu_capability():
    """The instruction set that the kernels run on: "baseline", "avx2" or "avx512"."""
    return target


cdef size_t find_address(str family, str symbol) except 0:
    return importlib.import_module(f"engine._generated.{target}.{family}").addresses[symbol]


cdef Loop find_loop(str family, str symbol) except NULL:
    return <Loop>find_address(family, symbol)


cdef const Transfer* transfer() except NULL:
    global loaded_transfer
    if loaded_transfer == NULL:
        loaded_transfer = <const Transfer*>find_address("transfer", "transfer")
    return loaded_transfer


@cython.final
cdef class Resolution:
    """A loop and the dtypes around it."""

    def __cinit__(self, op, loop, tuple operands):
        cdef int index, widest = 1
        names = loop.dtypes[op.nin:] + loop.dtypes[:op.nin]
        computes = loop.computes[op.nin:] + loop.computes[:op.nin]
        self.spec, self.only_casts = loop, op.promotion == "cast"
        self.dtypes = tuple([_promotion.dtype_named(name) for name in names])
        # NumPy rounds a scalar to a reduced float first. An op of the engine's own keeps its float32 digits.
        self.scalar_dtypes = self.dtypes if op.fallback else tuple([_promotion.dtype_named(name) for name in computes])
        for index in range(len(names)):
            self.nominal[index] = code_named(names[index])
            self.compute[index] = code_named(computes[index])
            widest = max(widest, ITEMSIZES[self.compute[index]])
        self.grain = max(1, op.grain_bytes // widest)
        self.small_size, self.silent = self.grain // GRAINS_KEEPING_GIL, loop.silent
        for operand, dtype in zip(operands, self.dtypes[op.nout:]):
            to_real = _promotion.category(dtype) in (_promotion.INTEGER, _promotion.FLOAT)
            self.discards_imaginary |= to_real and _promotion.category(operand) == _promotion.COMPLEX
        if loop.symbol:
            self.loop = find_loop(loop.family, loop.symbol)
            self.streaming_context = &streaming
        if loop.owner is not None:
            address, context, streaming_context = loop.owner.addresses
            self.loop, self.context = <Loop><size_t>address, <void*><size_t>context
            self.streaming_context = <void*><size_t>streaming_context
        if loop.has_at:
            self.loop_at = find_loop(loop.family, f"{loop.symbol}_at")
        if loop.guard_error:
            self.guard = find_loop(loop.family, f"{loop.symbol}_guard")

    cdef object error(self, str name, int status):
        """The exception for a status that the loop has returned."""
        return self.spec.owner.error(name, status)


@cython.final
cdef class LoopTable:
    """An op's loops, with the resolutions found so far. All spellings of an op share one."""

    def __cinit__(self, spec):
        self.spec = spec
        self.name = spec.short_name
        self.nin = spec.nin
        self.nout = spec.nout
        self.resolutions = {}
        self.last_key = -1

    cdef Resolution resolve(self, tuple operands, tuple fixed, str casting):
        """See `_promotion.resolve`. The caller keeps the answer in `resolutions`."""
        own = getattr(self.spec, "resolve", None)
        loop = own(operands, fixed, casting) if own else _promotion.resolve(self.spec, operands, fixed, casting)
        return None if loop is None else Resolution(self.spec, loop, operands)
