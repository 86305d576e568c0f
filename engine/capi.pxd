"""The engine for other Cython code: `from engine.capi cimport ...`, and call `import_engine()` once.

Nothing is linked: Cython finds these functions when your module is imported. Released declarations never change;
new ones raise API_VERSION.

Operands come outputs first, and strides are in bytes. A `noexcept nogil` function that returns an int returns a status:
0, one of those below, or a loop's own. `check` turns it into an exception.
"""

cdef enum:
    API_VERSION = 3
    NO_MEMORY = -1
    BAD_ARGUMENT = -2  # a null handle or pointer, a negative count, or a grain below 1
    BAD_VALUE = -3  # such as a negative integer exponent
    NO_ITEMS = -4  # for a reduction that has no identity

cdef struct KernelHandle
cdef struct ReductionHandle
cdef struct IteratorState
ctypedef const KernelHandle* Kernel
ctypedef const ReductionHandle* Reduction
ctypedef const IteratorState* IteratorHandle

# Computes n elements of aligned operands, and returns 0 or a status from 1 to 65535. A stride is the item size or,
# for an input, 0. An output may be the very same memory as an input. Any byte but 0 is a true bool.
ctypedef int (*Loop)(char** data, const Py_ssize_t* strides, Py_ssize_t n, void* context) noexcept nogil
ctypedef int (*RangeBody)(void* context, Py_ssize_t begin, Py_ssize_t end) noexcept nogil
ctypedef int (*PartBody)(void* context, IteratorHandle part) noexcept nogil

cdef int require_version(int version) except -1
cdef int check(int status) except -1


cdef inline int import_engine() except -1:
    """Raise ImportError if the installed engine is older than the one that this module was built with."""
    return require_version(API_VERSION)


# ---- Kernels on raw memory. `op` is a name or an op. A handle lasts for ever, and any thread may use it.

cdef Kernel find_kernel(object op, object dtypes) except NULL  # one dtype for all inputs, or a tuple of each one's
cdef tuple kernel_dtypes(Kernel kernel)
# On the calling thread, with any strides. An output may be an input, but may not overlap one otherwise.
cdef int run_kernel(Kernel kernel, char** data, const Py_ssize_t* strides, Py_ssize_t n) noexcept nogil

cdef Reduction find_reduction(object op, object dtype) except NULL
cdef object reduction_dtype(Reduction reduction)  # of the result
cdef int run_reduction(
    Reduction reduction, const void* items, Py_ssize_t stride, Py_ssize_t n, void* result
) noexcept nogil

# ---- The iterator, as an `engine.TensorIteratorBase`, which keeps the operands alive.

cdef object build_iterator(object preset, tuple inputs, object out, object dtype)  # the last two may be None
# Runs the loop on the engine's threads, without the GIL. It raises for a status, and honours np.errstate.
cdef int for_each(object iterator, Loop loop, void* context, Py_ssize_t grain) except -1
cdef int iterator_ndim(object iterator) except -1
cdef Py_ssize_t iterator_size(object iterator) except -1
cdef Py_ssize_t iterator_length(object iterator, int dim) except -1  # dimension 0 is the innermost
cdef Py_ssize_t iterator_stride(object iterator, int operand, int dim) except? -1
cdef char* iterator_data(object iterator, int operand) except? NULL
cdef object iterator_dtype(object iterator, int operand)  # as the loop sees it
cdef int iterator_fits_32bit(object iterator) except -1
cdef list iterator_split_32bit(object iterator)
cdef object iterator_output(object iterator, int index)

# ---- The iterator without the GIL. A handle lasts as long as its object, and any thread may use it. For a bad
# argument, a query gives BAD_ARGUMENT, but a stride is 0 and a pointer is null.

cdef IteratorHandle iterator_handle(object iterator) except NULL
cdef int handle_operands(IteratorHandle handle) noexcept nogil
cdef int handle_outputs(IteratorHandle handle) noexcept nogil
cdef int handle_ndim(IteratorHandle handle) noexcept nogil
cdef Py_ssize_t handle_size(IteratorHandle handle) noexcept nogil
cdef Py_ssize_t handle_length(IteratorHandle handle, int dim) noexcept nogil
cdef Py_ssize_t handle_stride(IteratorHandle handle, int operand, int dim) noexcept nogil
cdef int handle_itemsize(IteratorHandle handle, int operand) noexcept nogil  # in memory
cdef char* handle_data(IteratorHandle handle, int operand) noexcept nogil  # null for meta arrays too
cdef int handle_fits_32bit(IteratorHandle handle) noexcept nogil
# Calls the body with one part after another, until it returns a status. A part lasts for that call.
cdef int handle_split_32bit(IteratorHandle handle, PartBody body, void* context) noexcept nogil
# As `for_each`, but it adds the loop's floating-point errors to `errors[0]`, unless that pointer is null.
cdef int handle_for_each(IteratorHandle handle, Loop loop, void* context, Py_ssize_t grain, int* errors) noexcept nogil
cdef int report_errors(str name, int errors) except -1  # warns or raises, as np.errstate asks

# ---- Threads. A call from inside a body, or from inside an OpenMP region, runs on its own thread.

cdef int parallel_for(Py_ssize_t begin, Py_ssize_t end, Py_ssize_t grain, RangeBody body, void* context) noexcept nogil
cdef int thread_count() noexcept nogil

# ---- Loops for `engine.register_op`. A context must outlive the op.

cdef object wrap_loop(Loop loop, void* context)
cdef object wrap_unary_f32(float (*function)(float) noexcept nogil)
cdef object wrap_unary_f64(double (*function)(double) noexcept nogil)
cdef object wrap_binary_f32(float (*function)(float, float) noexcept nogil)
cdef object wrap_binary_f64(double (*function)(double, double) noexcept nogil)

# ---- The elementwise ops on contiguous floats, inputs first, as in `exp_f64(source, target, n)`.

include "capi_typed.pxi"
