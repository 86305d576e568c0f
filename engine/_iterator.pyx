"""Build the iterator from a call's operands, and expose it to Python as `TensorIteratorBase`.

Building is a list of steps, and nothing is written before the last has passed: take the operands, resolve their
dtypes, pack Python scalars, check the outputs, copy inputs that overlap them, and lay out the dimensions.
"""

cimport numpy as cnp
from cpython.complex cimport PyComplex_CheckExact
from cpython.float cimport PyFloat_AS_DOUBLE, PyFloat_CheckExact
from cpython.long cimport PyLong_CheckExact
from cpython.ref cimport Py_INCREF, Py_XDECREF

from engine._core.cpu cimport transfer
from engine._core.dtypes cimport NO_KERNEL, WEAK_COMPLEX, WEAK_FLOAT, WEAK_INT, dtype_code
from engine._core.meta_array cimport MetaArray, wrap
from engine._core.overlap cimport compact_copy, is_same_view, may_overlap, may_overlap_itself
from engine._core.plan cimport current_plan
from engine._core.planning cimport ArraySymbol
from engine._core.sharing cimport fence
from engine._kernels.abi cimport BOOL, COMPLEX32, COMPLEX128, FLOAT64, ITEMSIZES
from engine._loops.buffering cimport choose_path
from engine._loops.execution cimport compute, compute_in_python
from engine._loops.operands cimport MAX_OPERANDS, Operand
from engine._loops.strides cimport can_use_32bit_indexing, lay_out, split

import warnings

import numpy as np

from engine._core import arguments, promotion, registry

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    bint PyArray_CanCastTypeTo(cnp.dtype source, cnp.dtype target, cnp.NPY_CASTING casting)
    int PyArray_Pack(cnp.dtype descr, void* item, object value) except -1
    int PyArray_FailUnlessWriteable(cnp.ndarray array, const char* name) except -1
    cnp.PyArray_Descr* descr_of "PyArray_DESCR"(cnp.ndarray array)

cdef enum:
    KEY_BITS = 5
    MAX_KEYED_INPUTS = 12

cdef tuple WEAK_TYPES = (int, float, complex)
cdef tuple PATH_NAMES = ("contiguous", "rows", "buffered", "gathered", "tiled", "masked")
cdef dict CASTING_CODES = {
    "no": cnp.NPY_NO_CASTING, "equiv": cnp.NPY_EQUIV_CASTING, "safe": cnp.NPY_SAFE_CASTING,
    "same_kind": cnp.NPY_SAME_KIND_CASTING, "unsafe": cnp.NPY_UNSAFE_CASTING,
}
cdef object BOOL_DTYPE = np.dtype(bool), UNSAFE = "unsafe"


cdef inline bint is_described(object value) noexcept:
    return type(value) is MetaArray or isinstance(value, ArraySymbol)


cdef int hold(Iter* it, Operand* operand, object array) except -1:
    """Make `operand` refer to an ndarray, a meta array or a placeholder."""
    if type(array) is MetaArray:
        it.meta = True
        array = (<MetaArray>array).layout
    elif isinstance(array, ArraySymbol):
        it.meta = True
        array = (<ArraySymbol>array).layout
    elif not cnp.PyArray_Check(array):
        raise TypeError(f"an operand must be an ndarray, not {type(array).__name__}")
    Py_INCREF(array)
    Py_XDECREF(operand.array)
    operand.array = <PyObject*>array
    operand.data = cnp.PyArray_BYTES(<cnp.ndarray>array)
    operand.itemsize = cnp.PyArray_ITEMSIZE(<cnp.ndarray>array)
    operand.swapped = cnp.PyArray_ISBYTESWAPPED(<cnp.ndarray>array)
    operand.stored = dtype_code(dtype_of(operand))
    return 0


cdef inline cnp.dtype dtype_of(const Operand* operand):
    return <cnp.dtype>descr_of(<cnp.ndarray>operand.array)


cdef inline int take_input(Iter* it, Operand* operand, object value, bint alone) except -1:
    if cnp.PyArray_CheckExact(value) or is_described(value):
        hold(it, operand, value)
    elif PyFloat_CheckExact(value):
        operand.stored = WEAK_FLOAT
    elif PyLong_CheckExact(value) and not alone:  # with nothing to adapt to, its size decides its dtype
        operand.stored = WEAK_INT
    elif PyComplex_CheckExact(value):
        operand.stored = WEAK_COMPLEX
    else:
        hold(it, operand, cnp.PyArray_FROM_OF(value, cnp.NPY_ARRAY_ENSUREARRAY))
    return 0


cdef int take_output(Iter* it, Operand* operand, object value, str name) except -1:
    if not cnp.PyArray_Check(value) and not is_described(value):
        raise TypeError(f"{name}: out must be an ndarray, not {type(value).__name__}")
    hold(it, operand, value)
    if not cnp.PyArray_ISWRITEABLE(<cnp.ndarray>operand.array):
        raise ValueError(f"{name}: output array is read-only")
    return PyArray_FailUnlessWriteable(<cnp.ndarray>operand.array, "output array")  # it has warnings to give too


cdef int take_mask(Iter* it, object where, str name) except -1:
    cdef Operand* mask = &it.operands[it.count]
    it.masked = True
    mask.array = NULL
    if not cnp.PyArray_Check(where) and not is_described(where):
        where = np.asarray(where, BOOL_DTYPE)
    hold(it, mask, where)
    if mask.stored != BOOL:
        raise TypeError(f"{name}: where must hold bools, not {dtype_of(mask)}")
    mask.nominal = mask.compute = BOOL
    return 0


cdef tuple input_types(const Iter* it):
    return tuple([
        dtype_of(&it.operands[index]) if it.operands[index].array else WEAK_TYPES[it.operands[index].stored - WEAK_INT]
        for index in range(it.outputs, it.count)
    ])


cdef Resolution resolve(const Iter* it, LoopTable table, const Options* options, str casting):
    """Return the loop and dtypes for the operands, or None if the op's fallback has to take these dtypes."""
    cdef long long packed = 0
    cdef bint native = True, packs = table.nin <= MAX_KEYED_INPUTS
    cdef bint plain = not (options.dtype or options.signature or options.casting)
    cdef char codes[MAX_OPERANDS]
    cdef int index
    for index in range(it.outputs, it.count):
        codes[index] = it.operands[index].stored
        native &= it.operands[index].stored != NO_KERNEL
        packs &= not (it.operands[index].array != NULL and it.operands[index].swapped and casting == "no")
        packed = packed << KEY_BITS | it.operands[index].stored
    packs &= native
    cdef PyObject* last = table.last
    if packs and plain and last and packed == (<Resolution>last).key:
        return <Resolution>last

    dtype, signature = optional(options.dtype), optional(options.signature)
    if not native:
        fixed = arguments.fixed_dtypes(table.spec, dtype, signature)
        promotion.refuse_or_delegate(table.spec, input_types(it), fixed, casting)
        return None
    if packs and plain:
        key = packed
    elif plain:
        key = codes[it.outputs:it.count]
    elif packs and signature is None and (dtype is None or isinstance(dtype, (cnp.dtype, type, str))):
        key = (packed, dtype, casting)
    else:
        key = (input_types(it), arguments.fixed_dtypes(table.spec, dtype, signature), casting)
    found = table.resolutions.get(key, table)
    if found is table:
        fixed = arguments.fixed_dtypes(table.spec, dtype, signature)
        found = table.resolutions.setdefault(key, table.resolve(input_types(it), fixed, casting))
    if packs and plain and found is not None:
        (<Resolution>found).key = packed
        fence()
        table.last = <PyObject*>found
    return found


cdef inline object optional(PyObject* value):
    return <object>value if value else None


cdef inline int pack_scalar(Operand* operand, object value, cnp.dtype descr) except -1:
    operand.nominal = dtype_code(descr)
    if operand.stored == WEAK_FLOAT and operand.nominal == FLOAT64:
        operand.scalar[0] = PyFloat_AS_DOUBLE(value)
    elif operand.stored == WEAK_INT and operand.nominal == BOOL:  # by way of int64, as in NumPy
        (<char*>operand.scalar)[0] = <long long>value != 0
    elif operand.stored == WEAK_COMPLEX and BOOL < operand.nominal < COMPLEX32:  # `build` has warned
        PyArray_Pack(descr, operand.scalar, value.real)
    else:
        PyArray_Pack(descr, operand.scalar, value)
    operand.data, operand.stored, operand.swapped = <char*>operand.scalar, operand.nominal, False
    operand.itemsize = ITEMSIZES[operand.stored]
    return 0


cdef bint check_output(Iter* it, int index, LoopTable table, Resolution resolution, str casting) except -1:
    """Raise if the result may not be cast to this output. Return False if only the fallback can do that cast."""
    cdef const Operand* operand = &it.operands[index]
    if not PyArray_CanCastTypeTo(<cnp.dtype>resolution.dtypes[index], dtype_of(operand), CASTING_CODES[casting]):
        dtypes = resolution.dtypes[it.outputs:] + resolution.dtypes[:it.outputs]
        promotion.refuse_output(table.spec, index, dtypes, dtype_of(operand), casting)
    if operand.stored != operand.nominal and (
        operand.stored == NO_KERNEL or it.transfer.cast[operand.nominal][operand.stored] == NULL
    ):
        if not table.spec.fallback:
            raise TypeError(f"{table.name}: no kernel writes to an output of dtype {dtype_of(operand)}")
        return False
    if COMPLEX32 <= operand.nominal <= COMPLEX128 and BOOL < operand.stored < COMPLEX32:
        warn_of_imaginary_part()
    return True


cdef warn_of_imaginary_part():
    if current_plan() is None:  # else the recorded call warns
        warnings.warn(arguments.DISCARDS_IMAGINARY, np.exceptions.ComplexWarning)


cdef int separate_operands(Iter* it, int index) except -1:
    """Copy the inputs that overlap this output, so that writing it cannot change what is still to be read."""
    cdef cnp.ndarray other, out = <cnp.ndarray>it.operands[index].array
    cdef bint tangled = may_overlap_itself(out)
    cdef int position
    it.serial |= tangled
    for position in range(index + 1, it.count + it.masked):
        if it.operands[position].array == NULL:
            continue
        other = <cnp.ndarray>it.operands[position].array
        if position < it.outputs:
            it.serial |= may_overlap(out, other)
        elif position < it.count and not tangled and is_same_view(out, other):
            if may_overlap_itself(other):  # its items are wider than the output's
                hold(it, &it.operands[position], compact_copy(other))
        elif may_overlap(out, other):
            hold(it, &it.operands[position], compact_copy(other))
    return 0


cdef void release(Iter* it) noexcept:
    cdef int index
    for index in range(it.count + it.masked):
        Py_XDECREF(it.operands[index].array)
    it.count = it.masked = 0


cdef Resolution build(Iter* it, LoopTable table, PyObject** inputs, PyObject** outs, const Options* options):
    """Fill `it` and return its resolution, or None if the fallback must take the call. The caller releases `it`."""
    cdef Resolution resolution = take_operands(it, table, inputs, outs, options)
    cdef char order = arguments.order(table.name, <object>options.order) if options.order else <char>b"K"
    cdef int index
    if resolution is None:
        return None
    for index in range(0 if it.meta else it.outputs):
        if outs[index]:
            separate_operands(it, index)
    lay_out(it, table.name, resolution.dtypes, order)
    return resolution


cdef Resolution take_operands(Iter* it, LoopTable table, PyObject** inputs, PyObject** outs, const Options* options):
    """Do the steps of `build` that do not look at shapes."""
    cdef Operand* operand
    cdef int index
    it.outputs, it.count = table.nout, table.nout + table.nin
    it.masked = it.meta = it.serial = False
    for index in range(it.count):
        it.operands[index].array = NULL
    it.transfer = transfer()
    casting = <object>options.casting if options.casting else "same_kind"
    if options.casting and not (type(casting) is str and casting in CASTING_CODES):
        casting = arguments.casting(table.name, casting)

    for index in range(table.nin):
        take_input(it, &it.operands[it.outputs + index], <object>inputs[index], table.nin == 1)
    for index in range(it.outputs):
        if outs[index]:
            take_output(it, &it.operands[index], <object>outs[index], table.name)
    if options.where:
        take_mask(it, <object>options.where, table.name)

    cdef Resolution resolution = resolve(it, table, options, casting)
    if resolution is None:
        return None
    if resolution.discards_imaginary:
        warn_of_imaginary_part()
    for index in range(it.count):
        operand = &it.operands[index]
        operand.nominal, operand.compute = resolution.nominal[index], resolution.compute[index]
        if operand.array:
            if index < it.outputs and (operand.stored != operand.nominal or operand.swapped):
                if not check_output(it, index, table, resolution, casting):
                    return None
        elif index < it.outputs:
            operand.stored, operand.itemsize, operand.swapped = operand.nominal, ITEMSIZES[operand.nominal], False
        else:
            try:
                pack_scalar(operand, <object>inputs[index - it.outputs], <cnp.dtype>resolution.scalar_dtypes[index])
            except OverflowError as error:
                return rebuild_in_range(it, table, inputs, outs, options, resolution.dtypes[index], error)
    return resolution


cdef Resolution rebuild_in_range(
    Iter* it, LoopTable table, PyObject** inputs, PyObject** outs, const Options* options, dtype, error
):
    """Handle a Python int that the loop's dtype cannot hold, for the ops that allow one, as in `uint8 < 300`."""
    cdef PyObject* pointers[MAX_OPERANDS]
    replaced = promotion.replace_large_integers(
        table.spec, [<object>inputs[index] for index in range(table.nin)], dtype
    )
    if replaced is None:
        raise OverflowError(f"{table.name}: {error}") from None
    for index in range(table.nin):
        pointers[index] = <PyObject*>replaced[index]
    release(it)
    cdef Options relaxed = options[0]
    relaxed.casting = <PyObject*>UNSAFE  # the operands as given have passed the caller's rule
    return take_operands(it, table, pointers, outs, &relaxed)


cdef object output_at(const Iter* it, int index):
    array = <object>it.operands[index].array
    return wrap(<cnp.ndarray>array) if it.meta else array


def describe_outputs(str name, list inputs, tuple outs, tuple dtypes, order):
    """Return an elementwise call's results as meta arrays of the given dtypes, which need no kernel."""
    cdef Iter it
    cdef int index
    it.outputs, it.count, it.masked, it.meta, it.serial = len(outs), len(outs) + len(inputs), False, True, False
    for index in range(it.count):
        it.operands[index].array = NULL
    try:
        for index in range(it.count):
            if index >= it.outputs:
                take_input(&it, &it.operands[index], inputs[index - it.outputs], False)
            elif outs[index] is None:
                it.operands[index].itemsize = dtypes[index].itemsize
            else:
                take_output(&it, &it.operands[index], outs[index], name)
        lay_out(&it, name, dtypes, arguments.order(name, order))
        return [output_at(&it, index) for index in range(it.outputs)]
    finally:
        release(&it)


cdef class TensorIteratorBase:
    """TensorIteratorBase(op, *inputs, out=None, where=True, dtype=None, casting="same_kind", order="K")

    Build the iterator of an elementwise call, but do not run it. `op` is an elementwise op or the name of a preset
    such as "binary_float". Operands are listed outputs first, and dimensions from the innermost on.
    """

    def __cinit__(self, op, *inputs, out=None, where=True, dtype=None, casting="same_kind", order="K"):
        cdef PyObject* operands[MAX_OPERANDS]
        cdef Options options = Options(NULL, <PyObject*>dtype, NULL, <PyObject*>casting, <PyObject*>order)
        if where is not True:
            options.where = <PyObject*>where
        if type(op) is TensorIteratorBase:
            self.whole, self.is_part = op, True
            self.it, self.table, self.resolution = self.whole.it, self.whole.table, self.whole.resolution
            return
        if isinstance(op, str) and not hasattr(registry.ops, f"_preset_{op}"):
            raise ValueError(f"TensorIteratorBase: unknown preset {op!r}")
        table = getattr(registry.lookup(f"_preset_{op}") if isinstance(op, str) else op, "_table", None)
        if not isinstance(table, LoopTable):
            raise TypeError(f"TensorIteratorBase: {op!r} is not an elementwise op")
        self.table = table
        if len(inputs) != self.table.nin:
            raise TypeError(f"{self.table.name} takes {self.table.nin} inputs, not {len(inputs)}")
        values = arguments.outputs(self.table.spec, out) + inputs
        for index, value in enumerate(values):
            operands[index] = <PyObject*>NULL if value is None and index < self.table.nout else <PyObject*>value
        self.resolution = build(&self.it, self.table, &operands[self.table.nout], operands, &options)
        if self.resolution is None:
            raise TypeError(f"{self.table.name}: no kernel takes these dtypes; a call hands them to its fallback")

    def __dealloc__(self):
        if not self.is_part:
            release(&self.it)

    @property
    def shape(self):
        """Return the lengths of the dimensions, after reordering and coalescing."""
        return tuple([self.it.shape[dim] for dim in range(self.it.ndim)])

    @property
    def ndim(self):
        return self.it.ndim

    @property
    def size(self):
        return self.it.size

    @property
    def strides(self):
        """Return each operand's byte strides along `shape`."""
        return tuple([
            tuple([self.it.strides[dim][index] for dim in range(self.it.ndim)]) for index in range(self.it.count)
        ])

    @property
    def dtypes(self):
        """Return each operand's dtype after promotion."""
        return self.resolution.dtypes

    @property
    def path(self):
        """Return how the loop is fed: "contiguous", "rows", "buffered", "gathered", "tiled" or "masked"."""
        return PATH_NAMES[<int>choose_path(&self.it)]

    @property
    def outputs(self):
        return tuple([output_at(&self.it, index) for index in range(self.it.outputs)])

    def for_each(self, function=None, grain=None):
        """Fill the outputs with the op's kernel or, run by run, with `function(*inputs)`.

        Threads get at least `grain` elements each.
        """
        cdef Py_ssize_t elements = self.resolution.grain if grain is None else grain
        if elements < 1:
            raise ValueError(f"for_each: grain must be at least 1, not {grain}")
        if self.it.meta:
            raise TypeError("for_each: meta arrays have no data to compute with")
        if function is not None:
            compute_in_python(&self.it, self.resolution, elements, function)
        elif self.resolution.loop == NULL:
            raise TypeError("for_each: a preset has no kernel of its own, so it needs a function")
        else:
            compute(&self.it, self.resolution, elements, self.table.name)

    def serial_for_each(self, function=None):
        """Fill the outputs as `for_each` does, on the calling thread alone."""
        self.for_each(function, max(self.it.size, 1))

    def can_use_32bit_indexing(self, Py_ssize_t limit=2147483647):
        """Return whether the number of elements and every byte offset within an operand are at most `limit`."""
        return can_use_32bit_indexing(&self.it, limit)

    def with_32bit_indexing(self, Py_ssize_t limit=2147483647):
        """Split this iterator into several that together cover it, each of which can use 32-bit indexing."""
        cdef TensorIteratorBase first, second
        if limit < 1:
            raise ValueError(f"with_32bit_indexing: limit must be at least 1, not {limit}")
        parts, pending = [], [TensorIteratorBase(self)]
        while pending:
            first = pending.pop()
            if can_use_32bit_indexing(&first.it, limit):
                parts.append(first)
            else:
                second = TensorIteratorBase(self)
                split(&first.it, &second.it)
                pending += [second, first]
        return parts

    def __repr__(self):
        return f"<TensorIteratorBase of {self.table.name}: shape {self.shape}, {self.path}>"
