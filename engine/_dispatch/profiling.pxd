cdef struct Span:
    long long start, outer_nested
    void* outer_reason
    bint outer_is_engine

cdef bint is_on  # whether a profile is open

cdef bint is_within_engine() noexcept
cdef void begin(Span* span, bint is_engine) noexcept
cdef void leave_engine(str reason) noexcept
cdef void note_fallback(str reason) noexcept
cdef void end(const Span* span, str name) noexcept
