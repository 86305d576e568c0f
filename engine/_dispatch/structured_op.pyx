"""Call a structured or composite op: bind its arguments, find or record its plan, and run that.

See Note [Plans] in _core/plan.pyx.
"""

cimport cython
from cpython.contextvars cimport PyContext_Enter, PyContext_Exit
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS
from libc.stdint cimport uint64_t

from engine._core.plan cimport Plan, current_plan, swap_current_plan
from engine._core.sharing cimport fence
from engine._dispatch cimport profiling
from engine._dispatch.fallback cimport Fallback
from engine._dispatch.parser cimport (
    MAX_PARAMETERS, Parser, PyObject_Vectorcall, PyVectorcall_Call, PyVectorcall_NARGS, engine_enable_vectorcall,
)
from engine._dispatch.plan_cache cimport HAS_LONG_LIST, HAS_SYMBOLS, Key, find, free_key, make_key, store, was_seen
from engine._dispatch.size cimport CALL_WORK, PLAN_WORK, Size

import contextvars
from time import monotonic

import numpy as np

from engine._core.arguments import NoKernel, TooSmall
from engine._core.meta_array import holds_meta
from engine._core.plan import NeedsValues
from engine._dispatch import describe, fallback, overrides, structured

ctypedef object (*Vectorcall)(StructuredOp, PyObject**, size_t, PyObject*)

# A call as it came, and its arguments by parameter. All references are borrowed.
cdef struct Arguments:
    PyObject** args
    Py_ssize_t given
    PyObject* names
    PyObject* values[MAX_PARAMETERS]

# After so many misses in a row, each within so many seconds of the last, a key is recorded only when it comes again.
# Recording doubles the time of an op's Python code; asv_bench/benchmarks/calls.py measures both sides.
cdef Py_ssize_t MAX_MISSES = 64
cdef double MISS_INTERVAL = 1e-3

cdef enum:
    TALLIES = 1024  # keys whose calls `has_earned_plan` adds up
cdef uint64_t tallied_keys[TALLIES]
cdef Py_ssize_t tallied_work[TALLIES]
cdef bint hands_over_small_calls = True
cdef type ndarray = np.ndarray

# A test or a developer sets this to see where, and why, a call cannot be planned.
raise_needs_values = False
# A floating-point error while planning, as in rounding a scalar, is due at every call, so such a call gets no plan.
cdef object RAISING = contextvars.Context()
RAISING.run(np.seterr, divide="raise", over="raise", invalid="raise")


cdef object vectorcall(StructuredOp op, PyObject** args, size_t flagged_count, PyObject* names):
    cdef profiling.Span span
    if not profiling.is_on or profiling.is_within_engine():
        return call_op(op, args, flagged_count, names)
    profiling.begin(&span, True)
    try:
        return call_op(op, args, flagged_count, names)
    finally:
        profiling.end(&span, op._spec.short_name if "__self__" in vars(op) else op._overload.names[0])


cdef inline object call_op(StructuredOp op, PyObject** args, size_t flagged_count, PyObject* names):
    cdef Py_ssize_t size = size_of(op, args, PyVectorcall_NARGS(flagged_count), names)
    if size == 0:
        return PyObject_Vectorcall(op.small_calls.take_plain(), args, flagged_count, names)
    return call_by_plan(op, args, flagged_count, names, size)


cdef object call_by_plan(StructuredOp op, PyObject** args, size_t flagged_count, PyObject* names, Py_ssize_t size):
    cdef Arguments call
    cdef Key key
    cdef list frame = []
    call.args, call.given, call.names = args, PyVectorcall_NARGS(flagged_count), names
    unknown = op.parser.bind(args, call.given, args + call.given, names, call.values)
    _alive = op.parser.gather(args, call.given, call.values)
    cdef void* outer = swap_current_plan(NULL)
    try:
        make_key(&key, op, op.parser, call.values, frame, None)
        if key.finds & HAS_SYMBOLS or (outer and op.is_random):
            swap_current_plan(outer)
            return record_within(op, &call, unknown)
        if key.finds & HAS_LONG_LIST and op.has_fallback and unknown is None and not holds_meta(unpack(&call)[0]):
            return hand_over(op, &call, TooSmall.reason)
        if key.finds and size < PLAN_WORK:
            return PyObject_Vectorcall(op.small_calls.take(), args, call.given, names)
        if key.finds or unknown is not None or not op.has_plans:
            return call_in_python(op, &call, unknown, key.finds)
        action = find(&key)
        if action is not None:
            op.misses = 0
        elif size < PLAN_WORK and not has_earned_plan(&key, size):
            action = op.small_calls
        elif should_back_off(op) and not was_seen(&key):
            return call_in_python(op, &call, None, False)
        else:
            free_key(&key)
            frame = []
            action = record(op, &call, &key, frame)
        if type(action) is str and size < PLAN_WORK:
            action = op.small_calls
        if type(action) is Fallback:
            # NumPy's search for overrides also refuses some first arguments that are no arrays.
            is_plain = call.given and type(<object>args[0]) is ndarray
            function = (<Fallback>action).take_plain() if is_plain else (<Fallback>action).take()
            return PyObject_Vectorcall(function, args, call.given, names)
        if type(action) is not Plan:
            return call_in_python(op, &call, None, False)
        try:
            return (<Plan>action).run(frame)
        except NoKernel as error:
            reason = reason_for(op, error)
        return hand_over(op, &call, reason)
    finally:
        free_key(&key)
        swap_current_plan(outer)


def hand_over_small_calls(bint is_on):
    """Say whether NumPy takes the small calls of the ops that have a `size`. Tests turn it off to reach kernels."""
    global hands_over_small_calls
    hands_over_small_calls = is_on


cdef inline Py_ssize_t size_of(StructuredOp op, PyObject** args, Py_ssize_t given, PyObject* names) except -1:
    """Return the op's estimate of a call's elements, or PLAN_WORK if the call must not go to NumPy for its size."""
    if not (op.has_size and hands_over_small_calls) or (op.size is None and op._load_size() is None):
        return PLAN_WORK
    fence()
    cdef Py_ssize_t size = op.size.of_call(args, given, names)
    return PLAN_WORK if size < 0 else size


cdef bint has_earned_plan(const Key* key, Py_ssize_t size) noexcept:
    """Add a call to its key's tally, and return whether that is full. A race costs only time."""
    cdef size_t slot = (key.hash >> 32) % TALLIES
    cdef Py_ssize_t work = size + CALL_WORK + (tallied_work[slot] if tallied_keys[slot] == key.hash else 0)
    tallied_keys[slot], tallied_work[slot] = key.hash, 0 if work >= PLAN_WORK else work
    return work >= PLAN_WORK


cdef bint should_back_off(StructuredOp op) except -1:
    """Count a miss, and return whether a loop keeps bringing new keys, whose plans would never be used again."""
    cdef double now = monotonic()
    op.misses = op.misses + 1 if now - op.last_miss < MISS_INTERVAL else 1
    op.last_miss = now
    return op.misses > MAX_MISSES


cdef object record(StructuredOp op, const Arguments* call, Key* key, list frame):
    """Run the op's Python code on placeholders. Cache and return its plan, its fallback, or why it has no plan."""
    cdef Plan plan = Plan()
    cdef PyObject* values[MAX_PARAMETERS]
    cdef list symbols = make_key(key, op, op.parser, <PyObject**>call.values, frame, plan)
    cdef int index, taken = 0
    if key.finds:
        return "another thread changed an argument"
    for index in range(op.parser.count):
        values[index] = <PyObject*>symbols[taken] if call.values[index] else <PyObject*>NULL
        taken += call.values[index] != NULL
    context = RAISING.copy()
    PyContext_Enter(context)
    swap_current_plan(<void*>plan)
    try:
        plan.finish(run_function(op, values, None))
        action = plan
    except (NeedsValues, FloatingPointError) as error:
        if raise_needs_values:
            raise
        action = str(error)
    except NoKernel as error:
        action = fallback.fallback_for(op._spec, reason_for(op, error))
        if len(keywords_to_hand_over(op, call)) < len(unpack(call)[1]):
            action = "a keyword must be kept from the fallback"
    finally:
        swap_current_plan(NULL)
        PyContext_Exit(context)
    store(key, action, plan.nbytes if action is plan else 0, (op, symbols))
    return action


cdef object record_within(StructuredOp op, const Arguments* call, dict unknown):
    """Add the op's steps to the plan of the op that calls it."""
    if current_plan() is None or unknown is not None or not op.has_plans:
        raise NeedsValues(f"{op.parser.name} cannot be planned")
    try:
        return run_function(op, <PyObject**>call.values, None)
    except NoKernel as error:
        if not op.has_fallback:
            raise
        raise NeedsValues(f"{op.parser.name} falls back: {error}") from None


cdef object call_in_python(StructuredOp op, const Arguments* call, dict unknown, bint may_be_foreign):
    args, kwargs = unpack(call)
    if may_be_foreign and (result := op.call_foreign(op, args, kwargs)) is not NotImplemented:
        return result
    cdef bint may_fall_back = op.has_fallback and not holds_meta((args, tuple(kwargs.values())))
    if unknown is not None and op.parser.declared == op.parser.count:
        if not (may_fall_back and overrides.fallback_takes(op._spec, kwargs)):
            op.parser.refuse(unknown)
        return hand_over(op, call, fallback.UNKNOWN_KEYWORD)
    try:
        return run_function(op, <PyObject**>call.values, unknown)
    except NoKernel as error:
        if not may_fall_back:
            raise
        reason = reason_for(op, error)
    return hand_over(op, call, reason)


cdef str reason_for(StructuredOp op, error):
    """Return the reason under which a refused call goes to the fallback, or raise the refusal if there is none."""
    if not op.has_fallback:
        raise
    return error.reason


cdef object hand_over(StructuredOp op, const Arguments* call, str reason):
    return fallback.fallback_for(op._spec, reason)(*unpack(call)[0], **keywords_to_hand_over(op, call))


cdef dict keywords_to_hand_over(StructuredOp op, const Arguments* call):
    """Return the call's keywords without those that are left at None, such as an `out` that the fallback lacks."""
    unset = [name for name, default in zip(op.parser.names, op.parser.defaults) if default is None]
    return {name: value for name, value in unpack(call)[1].items() if value is not None or name not in unset}


cdef tuple unpack(const Arguments* call):
    cdef Py_ssize_t index
    names = <tuple>call.names if call.names else ()
    args = tuple([<object>call.args[index] for index in range(call.given)])
    return args, {name: <object>call.args[call.given + index] for index, name in enumerate(names)}


cdef list with_defaults(Parser parser, PyObject** values):
    return [<object>values[index] if values[index] else parser.defaults[index] for index in range(parser.declared)]


cdef object run_function(StructuredOp op, PyObject** values, dict unknown):
    """Call the op's Python function with a value for each parameter, and with the `**keywords` that are given."""
    cdef Parser parser = op.parser
    cdef int index
    if op.function is None:
        function = structured.function_of(op._spec, op._overload, op._functional)
        with cython.critical_section(op):
            if op.function is None:
                op.function = function
    if parser.declared == parser.count:
        return op.function(*with_defaults(parser, values))
    keywords = {
        parser.names[index]: <object>values[index] for index in range(parser.declared, parser.count) if values[index]
    }
    return op.function(*with_defaults(parser, values), **keywords, **(unknown or {}))


cdef object bound(StructuredOp op, tuple args, dict kwargs, PyObject** values):
    """Bind arguments that come as a tuple and a dict. Return the object that keeps them alive."""
    everything, names = args + tuple(kwargs.values()), tuple(kwargs)
    cdef PyObject** items = PySequence_Fast_ITEMS(everything)
    unknown = op.parser.bind(items, len(args), items + len(args), <PyObject*>names, values)
    if unknown is not None:
        op.parser.refuse(unknown)
    return everything, op.parser.gather(items, len(args), values)


@cython.final
cdef class StructuredOp:
    # One overload of an op that is not elementwise. `functional` is the op's own overload, if this is another.
    __doc__ = describe.Docstring()

    cdef Vectorcall call
    cdef Parser parser
    cdef object function, call_foreign
    cdef Size size
    cdef Fallback small_calls
    cdef bint has_fallback, has_plans, has_size, is_random
    cdef Py_ssize_t misses
    cdef double last_miss
    cdef readonly object _spec, _overload, _functional
    cdef Py_ssize_t identity_key  # shared by the op's aliases, which a pickle may name in its place
    cdef dict __dict__
    cdef object __weakref__

    def __cinit__(self, spec, overload, StructuredOp functional, call_foreign=overrides.call_with_foreign_arrays):
        self.call, self._spec, self._overload, self._functional = vectorcall, spec, overload, functional
        self.parser = Parser(overload.names[0].rpartition(".")[2].lstrip("_"), overload.parameters)
        self.has_plans, self.is_random = spec.has_plans, "random" in spec.tags
        self.has_fallback, self.call_foreign = bool(spec.fallback) and functional is None, call_foreign
        self.has_size = self.has_fallback and "size" in spec.functions
        self.identity_key = id(functional if overload.is_alias and functional is not None else self)
        vars(self).update(describe.attributes(spec, overload))

    def __call__(self, *args, **kwargs):
        return PyVectorcall_Call(self, args, kwargs)

    def _bind(self, *args, **kwargs):
        """Return the value of every parameter in a call, by name."""
        cdef PyObject* values[MAX_PARAMETERS]
        _alive = bound(self, args, kwargs, values)
        return dict(zip(self.parser.names, with_defaults(self.parser, values)))

    def _load_size(self):
        """Return the op's estimate of a call's size, or None if it has none."""
        if self.has_size and self.size is None:
            small_calls = fallback.fallback_for(self._spec, TooSmall.reason)
            size = self._spec.function("size")(self.parser)
            with cython.critical_section(self):
                if self.small_calls is None:
                    self.small_calls = small_calls
                    fence()
                    self.size, self.has_size = size, size is not None
        return self.size

    def _run_python(self, *args, **kwargs):
        """Run the op's Python code on the arguments as they are, with no plan, no override and no fallback."""
        cdef PyObject* values[MAX_PARAMETERS]
        _alive = bound(self, args, kwargs, values)
        return run_function(self, values, None)

    @property
    def __signature__(self):
        own = describe.signature(self._overload.parameters)
        return describe.as_ufunc_s(self._spec, own) if self._overload.is_alias else own

    def __getattr__(self, name):
        return describe.ufunc_attribute(self._spec, name)

    def __eq__(self, other):
        return type(other) is StructuredOp and self.identity_key == (<StructuredOp>other).identity_key

    def __hash__(self):
        return self.identity_key

    def __reduce__(self):
        return (getattr, (self.__self__, self.__name__)) if "__self__" in vars(self) else self.__qualname__

    def __repr__(self):
        return f"<engine op {self._overload.names[0]!r}>"


cdef Py_ssize_t vectorcall_offset():
    cdef StructuredOp example = <StructuredOp>StructuredOp  # never read: only the address of its field is taken
    return <char*>&example.call - <char*><PyObject*>example


engine_enable_vectorcall(StructuredOp, vectorcall_offset())
