"""Declare the types for calling BLAS and LAPACK by address. Fortran takes every argument as a pointer."""

ctypedef const void* P
ctypedef void (*Routine5)(P, P, P, P, P) noexcept nogil
ctypedef void (*Routine6)(P, P, P, P, P, P) noexcept nogil
ctypedef void (*Routine7)(P, P, P, P, P, P, P) noexcept nogil
ctypedef void (*Routine8)(P, P, P, P, P, P, P, P) noexcept nogil
ctypedef void (*Routine10)(P, P, P, P, P, P, P, P, P, P) noexcept nogil
ctypedef void (*Routine11)(P, P, P, P, P, P, P, P, P, P, P) noexcept nogil
ctypedef void (*Routine13)(P, P, P, P, P, P, P, P, P, P, P, P, P) noexcept nogil
# In every C calling convention the caller removes the arguments, so a routine may be given more than it takes.
ctypedef void (*AnyRoutine)(P, P, P, P, P, P, P, P, P, P, P, P, P, P, P, P) noexcept nogil
