cimport numpy as cnp


cdef class Symbol:
    cdef Py_ssize_t plan  # the serial number of the plan that it belongs to
    cdef Py_ssize_t slot  # in the frame
    # For an array: an ndarray of its layout, whose data pointer leads nowhere. It must never reach Python code.
    cdef cnp.ndarray layout
    cdef Py_ssize_t offset  # in bytes, from the start of the array in the slot
    cdef bint whole  # it stands for the very object in the slot, and not for a view of it
    cdef type origin  # the type of the object that it stands for: ndarray, a scalar type, list or tuple

    cdef object value_in(self, list frame)


cdef class Step:
    cdef int ignored  # floating-point flags that it does not report
    cdef list frees  # slots that no later step uses

    cdef int run(self, list frame) except -1


cdef class Plan:
    cdef Py_ssize_t serial, nbytes
    cdef list steps, last_uses
    cdef object result
    cdef int ignored  # while recording: the flags that new steps do not report
    # What the cache key says of the arguments' memory: the slots that are written and overlap another argument, and
    # for each slot the first of its neighbours that starts at the same address.
    cdef set overlapping
    cdef list starts

    cdef Symbol new_slot(self, Symbol symbol)
    cdef Symbol use(self, Symbol symbol)
    cdef object capture(self, object value, bint is_result=*)
    cdef int add(self, Step step, Py_ssize_t nbytes=*) except -1
    cdef int add_call(self, function, args, dict keywords, results, condition=*) except -1
    cdef int finish(self, object result) except -1
    cdef object run(self, list frame)


cdef Plan current_plan()
cdef void* swap_current_plan(void* plan) noexcept
cdef int ignored_flags() noexcept
