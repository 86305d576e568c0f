"""Find an elementwise op's loop for given dtypes, and cache the answer."""

cimport cython

from engine._core.cpu cimport find_loop
from engine._core.dtypes cimport code_named
from engine._kernels.abi cimport ITEMSIZES, Hints

from engine._core import promotion

cdef Hints streaming
streaming.stream = True


@cython.final
cdef class Resolution:
    """Hold a loop, and the dtypes of its operands."""

    def __cinit__(self, op, loop, tuple operands):
        cdef int index, widest = 1
        names = loop.dtypes[op.nin:] + loop.dtypes[:op.nin]
        computes = loop.computes[op.nin:] + loop.computes[:op.nin]
        self.spec, self.only_casts = loop, op.promotion == "cast"
        self.dtypes = tuple([promotion.dtype_named(name) for name in names])
        # NumPy rounds a scalar to a reduced float first. An op of the engine's own keeps its float32 digits.
        self.scalar_dtypes = self.dtypes if op.fallback else tuple([promotion.dtype_named(name) for name in computes])
        for index in range(len(names)):
            self.nominal[index] = code_named(names[index])
            self.compute[index] = code_named(computes[index])
            widest = max(widest, ITEMSIZES[self.compute[index]])
        if "tests_floats" in op.tags and self.dtypes[op.nout].kind in "iu":  # the loop only fills bools
            widest = 1
        self.grain = max(1, op.grain_bytes // widest)
        self.small_size, self.silent = self.grain // GRAINS_KEEPING_GIL, loop.silent
        for operand, dtype in zip(operands, self.dtypes[op.nout:]):
            to_real = promotion.category(dtype) in (promotion.INTEGER, promotion.FLOAT)
            self.discards_imaginary |= to_real and promotion.category(operand) == promotion.COMPLEX
        if loop.symbol:
            self.loop = find_loop(loop.family, loop.symbol)
            self.streaming_context, self.takes_hints = &streaming, loop.owner is None
        if loop.owner is not None:
            address, context, streaming_context = loop.owner.addresses
            self.loop, self.context = <Loop><size_t>address, <void*><size_t>context
            self.streaming_context = <void*><size_t>streaming_context
        if loop.has_at:
            self.loop_at = find_loop(loop.family, f"{loop.symbol}_at")
        if loop.guard_error:
            self.guard = find_loop(loop.family, f"{loop.symbol}_guard")

    cdef object error(self, str name, int status):
        """Return the exception for a status that the loop has returned."""
        return self.spec.owner.error(name, status)


@cython.final
cdef class LoopTable:
    """Hold an op's loops and the resolutions found so far. All overloads of an op share one table."""

    def __cinit__(self, spec):
        self.spec = spec
        self.name = spec.short_name
        self.nin = spec.nin
        self.nout = spec.nout
        self.resolutions = {}

    cdef Resolution resolve(self, tuple operands, tuple fixed, str casting):
        """Return the resolution that `promotion.resolve` chooses. The caller caches it in `resolutions`."""
        own = getattr(self.spec, "resolve", None)
        loop = own(operands, fixed, casting) if own else promotion.resolve(self.spec, operands, fixed, casting)
        return None if loop is None else Resolution(self.spec, loop, operands)
