"""Send a call of a NumPy function to the engine's op where that gives the same result sooner, and else to NumPy.

`accelerate`, `Tensor` and `fuse` all decide here. Which library gets a call follows from the call alone, and never
from timing, so a program that repeats a call gets the same bits. NumPy is called with no frame in between, and so its
errors, warnings and tracebacks are its own.
"""

cimport cython
cimport numpy as cnp
from cpython.contextvars cimport get_value
from cpython.ref cimport Py_INCREF

from engine._core.overlap cimport may_overlap_itself
from engine._core.plan cimport current_plan
from engine._core.sharing cimport Section, fence, shared_item
from engine._core.substitution cimport Substitution, current
from engine._dispatch cimport profiling
from engine._dispatch.size cimport PLAN_WORK

import functools
import inspect
import sys

import numpy as np

from engine._core import compat
from engine._core.arguments import TooSmall
from engine._core.schema import UFUNC_KEYWORDS
from engine._core.substitution import HandOver
from engine._dispatch import fallback
from engine._generated.table import GRAIN_BYTES

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    """
    #define engine_is_numpy_number(value) \
        (PyArray_CheckAnyScalarExact(value) && (PyArray_IsScalar(value, Number) || PyArray_IsScalar(value, Bool)))
    """
    bint is_numpy_number "engine_is_numpy_number"(object)
    void* PyDataType_METADATA(cnp.dtype)
    PyObject* raw_vectorcall "PyObject_Vectorcall"(PyObject* function, PyObject** args, size_t count, PyObject* names)
    object PyObject_Vectorcall(object function, PyObject** args, size_t count, PyObject* names)
    long PyLong_AsLongAndOverflow(object, int* overflow)

cdef enum:
    PRIVATE_FLAGS = -65536  # NumPy's, such as "warn on write"
    MAX_LISTED = 4096  # items of a list; NumPy spends the time of a longer one on converting it
    REPEATS = 16  # of a small call, after which a plan for it is likely to pay
    # What `kinds_in` finds among the arguments.
    FOREIGN = 1
    OTHER_DTYPE = 2
    COMPLEX = 4
    SINGLE = 8
    DOUBLE = 16
    WIDE_INTEGER = 32
    NARROW = 64

# The fewest elements from which an op gains, by its cost; asv_bench/benchmarks/accelerate.py measures them. Those of a
# structured op allow for a loop whose shapes keep changing, in which no plan is used twice.
ELEMENTWISE_SIZES = {GRAIN_BYTES["cheap"]: 16384, GRAIN_BYTES["moderate"]: 512, GRAIN_BYTES["heavy"]: 512}
STRUCTURED_SIZES = {GRAIN_BYTES["cheap"]: 65536, GRAIN_BYTES["moderate"]: 16384, GRAIN_BYTES["heavy"]: 8192}
COPY_SIZE = 32768
# Memory bounds cheap ufuncs and copies, so those need some bytes too. A plain copy gains only once threads share it.
cdef Py_ssize_t CHEAP_UFUNC_BYTES = 1 << 16, COPY_BYTES = 1 << 19
cdef Py_ssize_t RULE_SIZE = 2048  # for an elementwise op behind a rule, whose checks take microseconds

# The keywords that NumPy's functions and methods take through `**kwargs`.
cdef frozenset UFUNC_NAMES = frozenset([each.name for each in UFUNC_KEYWORDS])
cdef frozenset COMMON_NAMES = UFUNC_NAMES | {"axis", "keepdims", "initial", "ddof", "mean", "min", "max"}
cdef object no_value = compat.NO_VALUE, errstate_variable = compat.errstate_variable()
cdef list last_errstate = [(None, True)]  # with whether it ignores underflow


@cython.final
cdef class Refusal:
    """Say why NumPy gets a call."""

    cdef str reason

    def __cinit__(self, str reason):
        self.reason = reason


cdef Refusal TOO_SMALL = Refusal(TooSmall.reason), NO_KERNEL = Refusal(fallback.NO_KERNEL)
cdef Refusal FOREIGN_OPERAND = Refusal(fallback.FOREIGN_ARRAY), NO_OP = Refusal("the engine has no such op")
cdef Refusal OPTIONS = Refusal("the engine would read the arguments otherwise")
cdef Refusal SELF_OVERLAP = Refusal("an output overlaps itself")
cdef Refusal ERRSTATE = Refusal("an errstate asks for errors that the engine does not report")
cdef Refusal REFUSED = Refusal("the engine refuses the arguments"), NESTED = Refusal("the engine has called it")


cdef inline int kind_of_dtype(cnp.dtype dtype) noexcept:
    cdef int number = dtype.type_num
    if not cnp.PyArray_ISNBO(dtype.byteorder) or PyDataType_METADATA(dtype):
        return OTHER_DTYPE
    if number == cnp.NPY_DOUBLE or number == cnp.NPY_FLOAT:
        return DOUBLE if number == cnp.NPY_DOUBLE else SINGLE
    if number == cnp.NPY_CDOUBLE or number == cnp.NPY_CFLOAT:
        return COMPLEX
    if number <= cnp.NPY_ULONG or number == cnp.NPY_FLOAT16:  # the engine would turn longlong into long
        return WIDE_INTEGER if cnp.NPY_INT <= number <= cnp.NPY_ULONG else NARROW
    return OTHER_DTYPE


cdef int kinds_in(object value, int depth) except -1:
    kind = type(value)
    if cnp.PyArray_CheckExact(value):
        return kind_of_dtype((<cnp.ndarray>value).descr) | FOREIGN * (
            cnp.PyArray_FLAGS(<cnp.ndarray>value) & PRIVATE_FLAGS != 0
        )
    if kind is float or kind is int or kind is bool or kind is str or kind is slice or kind is complex:
        return COMPLEX * (kind is complex)
    if value is None or value is ... or value is no_value or value is int or value is float or value is bool:
        return 0
    if is_numpy_number(value):
        return kind_of_dtype(cnp.PyArray_DescrFromScalar(value))
    if isinstance(value, cnp.dtype) or value is complex or (kind is type and issubclass(value, np.generic)):
        return kind_of_dtype(np.dtype(value))
    if (kind is not tuple and kind is not list) or depth == 3 or len(value) > MAX_LISTED:
        return FOREIGN
    cdef int kinds = 0
    for item in value:
        kinds |= kinds_in(item, depth + 1)
    return kinds


cdef bint is_plain_array(object value) noexcept:
    """Return whether `value` is an ndarray itself, of a dtype that the engine treats just as NumPy does."""
    return cnp.PyArray_CheckExact(value) and not kinds_in(value, 0) & (FOREIGN | OTHER_DTYPE)


cdef inline Py_ssize_t size_of(object value) noexcept:
    """Return an array's size, or -1 for a scalar. A list of arrays counts as its first few, as each has a cost."""
    cdef Py_ssize_t dim, size = 1
    cdef Section section
    if type(value) is list:
        section.enter(value)
    if (type(value) is list or type(value) is tuple) and len(value):
        size, value = min(len(value), 4), (<list>value)[0] if type(value) is list else (<tuple>value)[0]
    if not cnp.PyArray_CheckExact(value) or (<cnp.ndarray>value).ndim == 0:
        return -1
    for dim in range((<cnp.ndarray>value).ndim):
        size *= (<cnp.ndarray>value).shape[dim]
    return size


cdef inline Py_ssize_t count_of(const Call* call) noexcept:
    return call.given + (len(<tuple>call.names) if call.names else 0)


cdef Py_ssize_t broadcast_size(const Call* call) noexcept:
    cdef double size = 1
    cdef Py_ssize_t index, back = 1, length = 1
    while length:
        size, length = size * length, 0
        for index in range(call.given):
            value = <object>call.args[index]
            if cnp.PyArray_CheckExact(value) and back <= (<cnp.ndarray>value).ndim:
                length = max(length, (<cnp.ndarray>value).shape[(<cnp.ndarray>value).ndim - back])
        back += 1
    return <Py_ssize_t>min(size, 1e18)


cdef inline Py_ssize_t work_of(const Call* call, bint broadcasts) noexcept:
    cdef Py_ssize_t index, size, largest = -1
    cdef bint has_axes = False
    if call.size >= 0:
        return call.size
    for index in range(count_of(call)):
        size = size_of(<object>call.args[index])
        if size > 1 and cnp.PyArray_CheckExact(<object>call.args[index]):
            has_axes |= (<cnp.ndarray>call.args[index]).ndim > 1
        largest = max(largest, size)
    return max(largest, broadcast_size(call)) if broadcasts and has_axes and call.given > 1 else largest


cdef bint overlaps_itself(object out) except -1:
    """Return whether an `out` argument has elements that share memory, so that the order of the writes would show."""
    if type(out) is tuple:
        return any([overlaps_itself(each) for each in <tuple>out])
    return cnp.PyArray_Check(out) and may_overlap_itself(<cnp.ndarray>out)


cdef bint ignores_underflow() except -1:
    errstate = None if errstate_variable is None else get_value(errstate_variable)
    cdef tuple last = <tuple>shared_item(last_errstate, 0)
    if errstate is None or errstate is not last[0]:
        last = last_errstate[0] = errstate, np.geterr()["under"] == "ignore"
    return last[1]


cdef bint scipy_reports_errors() except -1:
    actions = sys.modules["scipy.special"].geterr()
    actions.pop("memory", None)  # SciPy raises that one by default, for its own allocations
    return {*actions.values()} != {"ignore"}


cdef PyObject* call_function(const Call* call) noexcept:
    """Serve as a Call's `original` where its `function` is a callable object."""
    return raw_vectorcall(<PyObject*>call.function, call.args, call.given, call.names)


cdef PyObject* attempted(Route route, const Call* call, Py_ssize_t min_size) except NULL:
    result = route.attempt(call, min_size)
    Py_INCREF(result)
    return <PyObject*>result


cdef extern from "Python.h":
    """
    #define engine_without_check(function, ...) function(__VA_ARGS__)
    """
    # It returns null with the exception set, which the caller hands on as it is.
    PyObject* attempted_or_null "engine_without_check"(
        PyObject* (*function)(Route, const Call*, Py_ssize_t) except NULL, Route, const Call*, Py_ssize_t
    )
    void Py_DecRef(PyObject*)


cdef inline bint is_loaded(Route route) noexcept:
    cdef bint answer = route.is_loaded
    fence()
    return answer


cdef inline bint is_refusal(PyObject* result) noexcept:
    return result != NULL and type(<object>result) is Refusal


@cython.final
cdef class Route:
    """Route(name, function, find, adapter=None)

    Stand for NumPy's `function`. `find()` returns its op or None, at the first call. An `adapter` takes
    the op and then the arguments, for a function whose parameters are not the op's.
    """

    def __cinit__(self, str name, function, find, adapter=None):
        self.name, self.function, self.find, self.adapter = name, function, find, adapter

    cdef PyObject* call(self, const Call* call, Py_ssize_t min_size) noexcept:
        """Return a new reference to the result, or null with an exception set."""
        if profiling.is_on and not profiling.is_within_engine():
            return self.call_profiled(call, min_size)
        if is_loaded(self) and not self.gains_when_small and (
            self.work_in(call) < (self.min_size if min_size == AUTOMATIC else min_size)
        ):
            return call.original(call)
        cdef PyObject* result = attempted_or_null(attempted, self, call, min_size)
        if not is_refusal(result):
            return result
        Py_DecRef(result)
        return call.original(call)

    cdef Py_ssize_t work_in(self, const Call* call) noexcept:
        """Return about how many elements a call works on."""
        if self.size is not None and call.size < 0:
            return self.size.of_call(call.args, call.given, call.names)
        if not self.is_lookup or call.given < 2:
            return work_of(call, self.is_elementwise)
        table = <object>call.args[0]
        cdef double size = 0, longest = 1
        cdef int dim, place
        for place in range(1, min(call.given, 3)):
            size = max(size, size_of(<object>call.args[place]))
        if self.picks_slices and count_of(call) > 2 and cnp.PyArray_CheckExact(table):  # an axis may be given
            for dim in range((<cnp.ndarray>table).ndim):
                longest = max(longest, (<cnp.ndarray>table).shape[dim])
            size *= max(size_of(table), 1) / longest
        return <Py_ssize_t>min(size, 1e18)

    cdef PyObject* call_profiled(self, const Call* call, Py_ssize_t min_size) noexcept:
        cdef profiling.Span span
        profiling.begin(&span, True)
        cdef PyObject* result = attempted_or_null(attempted, self, call, min_size)
        if is_refusal(result):
            profiling.leave_engine((<Refusal>result).reason)
            Py_DecRef(result)
            result = call.original(call)
        profiling.end(&span, self.name)
        return result

    cdef object attempt(self, const Call* call, Py_ssize_t min_size):
        """Return the op's result, or a Refusal."""
        cdef Substitution* state = current()
        cdef int kinds = 0
        if state.is_running or current_plan() is not None:
            return NESTED
        state[0] = Substitution(True, False, False)
        try:
            refusal = self.refusal(call, min_size, &kinds)
            if refusal is not None:
                return refusal
            state.refuses_flags = self.refuses_flags
            run = self.run_complex if kinds & COMPLEX else self.run
            return PyObject_Vectorcall(run, call.args, call.given, call.names)
        except Exception as error:
            if state.has_reported:
                raise
            return Refusal(str(error)) if type(error) is HandOver else REFUSED
        finally:
            state[0] = Substitution(False, False, False)

    cdef object refusal(self, const Call* call, Py_ssize_t min_size, int* kinds):
        """Return why the op must not get the call, or None."""
        cdef Py_ssize_t index
        if not self.has_op():
            return NO_OP
        cdef Py_ssize_t size = self.work_in(call)
        cdef bint is_small = size < (self.min_size if min_size == AUTOMATIC else min_size)
        if self.min_bytes and min_size == AUTOMATIC and not is_small and cnp.PyArray_Check(<object>call.args[0]):
            is_small = size < self.min_bytes // max(cnp.PyArray_ITEMSIZE(<cnp.ndarray>call.args[0]), 1)
        # An op with a `size` makes no plan below PLAN_WORK unless the call recurs, so asking it would only cost time.
        cdef bint must_recur = self.gains_when_small if is_small else self.size is not None and size < PLAN_WORK
        must_recur &= size > 0 and min_size == AUTOMATIC
        cdef bint recurs = must_recur and self.is_repeated(call)
        is_small |= must_recur and not recurs
        for index in range(0 if is_small and not (recurs or profiling.is_on) else count_of(call)):
            kinds[0] |= kinds_in(<object>call.args[index], 0)
        if kinds[0] & (FOREIGN | OTHER_DTYPE):
            return FOREIGN_OPERAND if kinds[0] & FOREIGN else NO_KERNEL
        if is_small and (not recurs or kinds[0] & COMPLEX):
            return TOO_SMALL
        # SciPy has loops for few dtypes, and promotes the others in its own way.
        if self.is_scipy_s and kinds[0] != SINGLE and kinds[0] & ~(DOUBLE | WIDE_INTEGER):
            return NO_KERNEL
        if self.keywords is None:
            self.read_signature()
        fence()
        if call.given > self.positional:
            return OPTIONS
        if self.axis_place < call.given and type(<object>call.args[self.axis_place]) is list:
            return OPTIONS
        for index in range(self.out_place, call.given):
            if overlaps_itself(<object>call.args[index]):
                return SELF_OVERLAP
        for index, name in enumerate(<tuple>call.names if call.names else ()):
            value = <object>call.args[call.given + index]
            if name == "out" and overlaps_itself(value):
                return SELF_OVERLAP
            if name not in self.keywords or (type(value) is list and name == "axis"):
                return OPTIONS
            if value is ... and not (self.is_ufunc and compat.TAKES_ELLIPSIS_AS_OUT):
                return OPTIONS
            if value is None and (name == "initial" or (name == "out" and self.is_ufunc and self.function.nout > 1)):
                return OPTIONS
        return ERRSTATE if not ignores_underflow() or (self.is_scipy_s and scipy_reports_errors()) else None

    cdef object run_for(self, const Call* call):
        """Return the op behind its rule, or None if a call with such arguments must go to NumPy at any size."""
        cdef int kinds = 0
        return None if self.refusal(call, 0, &kinds) is not None else self.run_complex if kinds & COMPLEX else self.run

    @property
    def is_adapted(self):
        return self.adapter is not None

    cdef bint is_repeated(self, const Call* call) noexcept:
        """Count a small call by its sizes and integers, and return whether it has come often enough for a plan."""
        cdef size_t key = 0
        cdef int overflow, index
        for index in range(count_of(call)):
            value = <object>call.args[index]
            key += PyLong_AsLongAndOverflow(value, &overflow) if type(value) is int else size_of(value)
            key *= 0x9e3779b97f4a7c15ULL
        index = key >> 61
        if self.recent_keys[index] == key:
            self.repeats[index] = min(self.repeats[index] + 1, 2 * <int>REPEATS)
            return self.repeats[index] >= REPEATS
        self.repeats[index] -= 1
        if self.repeats[index] <= 0:
            self.recent_keys[index], self.repeats[index] = key, 1
        return False

    cdef bint has_op(self) except -1:
        if not is_loaded(self):
            self.load()
        return self.op is not None

    cdef int load(self) except -1:
        """Find the op and its thresholds. Several threads may do so at once, so a field gets only its final value."""
        op = self.find()
        if op is None or "random" in op._spec.tags:
            self.min_size = sys.maxsize
            fence()
            self.is_loaded = True
            return 0
        spec = op._spec
        self.is_elementwise, self.is_scipy_s = "pointwise" in spec.tags, spec.fallback.startswith("scipy.")
        self.is_ufunc, self.is_exact = isinstance(self.function, np.ufunc), "exact" in spec.tags
        self.has_loop = spec.kind == "elementwise" and spec.promotion != "cast"
        sizes = ELEMENTWISE_SIZES if spec.kind == "elementwise" else STRUCTURED_SIZES
        min_size = COPY_SIZE if spec.promotion == "cast" else sizes[spec.grain_bytes]
        self.min_size = max(min_size, RULE_SIZE) if "as_numpy" in spec.functions else min_size
        if spec.promotion == "cast" or spec.name == "copyto":
            self.min_bytes = COPY_BYTES
        elif self.is_ufunc and spec.grain_bytes == GRAIN_BYTES["cheap"]:
            self.min_bytes = CHEAP_UFUNC_BYTES
        self.is_lookup, self.picks_slices = "lookup" in spec.tags, "selection" in spec.tags
        writes_input = any([each.is_written and each.type != "Out" for each in op._overload.parameters])
        self.refuses_flags = not (self.is_elementwise or writes_input)
        # An exact op has NumPy's bits for real operands, so either library may take a small call that recurs.
        is_python = inspect.isfunction(inspect.unwrap(self.function))
        self.gains_when_small = "exact" in spec.tags and is_python and "as_numpy" not in spec.functions
        size = op._load_size() if "size" in spec.functions and self.adapter is None else None
        run = with_rule(op, "as_numpy", self.adapter)
        run_complex = with_rule(op, "as_numpy_complex", self.adapter, run)
        with cython.critical_section(self):
            if not self.is_loaded:
                self.op, self.size, self.run, self.run_complex = op, size, run, run_complex
                fence()
                self.is_loaded = True
        return 0

    cdef int read_signature(self) except -1:
        """Find the arguments that the installed function and the op both take, and take in the same places."""
        ours = [each.name for each in self.op._overload.parameters if each.takes_position]
        theirs = None if self.is_ufunc else parameters_of(self.function)
        self.axis_place = ours.index("axis") if "axis" in ours else sys.maxsize
        self.out_place = self.function.nin if self.is_ufunc else ours.index("out") if "out" in ours else sys.maxsize
        positional, keywords = len(ours), COMMON_NAMES
        if self.adapter is not None:  # its own signature decides
            positional, keywords = sys.maxsize, frozenset(inspect.signature(self.adapter).parameters)
        elif self.is_ufunc:
            positional = self.function.nargs
            keywords = UFUNC_NAMES | ({"axes", "axis", "keepdims"} if self.function.signature else set())
        elif theirs is not None:
            positional = 0
            for name, other in zip(ours, theirs):
                if other.kind > other.POSITIONAL_OR_KEYWORD or not (
                    other.name == name or other.kind == other.POSITIONAL_ONLY or name.endswith(f"_{other.name}")
                ):
                    break
                positional += 1
            if any([each.kind == each.VAR_POSITIONAL for each in theirs]):
                positional = sys.maxsize
            keywords = {each.name for each in theirs if each.kind != each.POSITIONAL_ONLY}
            keywords |= COMMON_NAMES if any([each.kind == each.VAR_KEYWORD for each in theirs]) else set()
        elif self.is_elementwise:
            positional, keywords = getattr(self.op, "nin", 1), ()
        if inspect.ismethoddescriptor(self.function) and self.adapter is None and "reduction" in self.op._spec.tags:
            positional = min(positional, 2)  # `any` and `all` have a dtype there that no signature shows
        if "initial" in ours:  # None has another meaning there
            positional = min(positional, ours.index("initial"))
        self.positional, keywords = positional, frozenset(keywords)
        with cython.critical_section(self):
            if self.keywords is None:
                self.keywords = keywords
        return 0


cdef object with_rule(op, str role, adapter, default=None):
    """Return the callable that gets a call's arguments: the op, behind its rule for `role` and behind the adapter."""
    if compat.has_old_results(op._spec.fallback, role == "as_numpy_complex"):
        from engine._ops.differences import never

        op = functools.partial(never, op)
    elif role in op._spec.functions:
        op = functools.partial(op._spec.function(role), op)
    elif default is not None:
        return default
    return op if adapter is None else functools.partial(adapter, op)


cdef list parameters_of(function):
    try:
        return [*inspect.signature(function).parameters.values()]
    except ValueError:  # before NumPy 2.4, compiled functions have none
        return None
