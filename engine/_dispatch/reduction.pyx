"""Run a reduction or scan kernel on arrays, now or as a step of a plan."""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from libc.string cimport memcpy

from engine._core cimport substitution
from engine._core.cpu cimport find_loop, transfer
from engine._core.dtypes cimport dtype_code
from engine._core.fenv cimport FE_INVALID, FE_OVERFLOW, FE_UNDERFLOW, feraiseexcept, take_flags
from engine._core.plan cimport Plan, Symbol
from engine._core.planning cimport new_value, plan_among
from engine._iterator cimport Options, hold, release, take_operands
from engine._kernels.abi cimport INT64, ITEMSIZES, UINT64
from engine._kernels.reducer cimport Reducer
from engine._loops.execution cimport check_guard, report_flags
from engine._loops.folds cimport along_in_turn, fold_across, fold_along, fold_merge, scan_along
from engine._loops.for_each cimport NO_MEMORY
from engine._loops.grid cimport Grid, cut_work, order_dimensions, shape_tiles
from engine._loops.iterator_step cimport IteratorStep
from engine._loops.operands cimport MAX_DIMS, MAX_OPERANDS, Iter
from engine._loops.reduce cimport SEGMENTS_AT_ONCE, TOO_FEW, Segments, run_grid
from engine._loops.resolution cimport LoopTable, Resolution
from engine._parallel.pool cimport thread_count

import math

import numpy as np

from engine._core.plan import NeedsValues
from engine._core.substitution import HandOver

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    int PyArray_Pack(cnp.dtype descr, void* item, object value) except -1

cdef enum:
    GRAIN = 65536  # elements of a cheap reduction; asv_bench/benchmarks/reductions.py measures it
    KEEPING_GIL = 4096  # elements

TOO_FEW_ELEMENTS, SUSPECT = 1, 2  # the bits of the status that `ReductionPlan.run` returns


@cython.final
cdef class ReductionPlan:
    """Pair a kernel, named by its module and symbol, with the dtype `element` that its input is cast to.

    `results` has a dtype, or None if it is not wanted, for each result of the kernel up to the last wanted one.
    """

    def __cinit__(self, tuple kernel, cnp.dtype element not None, tuple results, Py_ssize_t cost=1):
        if kernel is not None:
            self.reducer = (<const Reducer*>find_loop(kernel[0], kernel[1]))[0]
        self.element_code, self.results, self.grain = dtype_code(element), results, GRAIN // cost
        self.scans = self.reducer.scans

    @staticmethod
    def fold(op, cnp.dtype element not None, bint commutative, bint scans, initial=None, tuple scaled=None):
        """Return the plan that folds with a binary op's loop for `element`, or None if it has no such loop."""
        cdef Resolution resolution = (<LoopTable?>op._table).resolve((element, element), (None, None, element), "safe")
        cdef ReductionPlan plan = ReductionPlan(None, element, (element,))
        cdef Reducer* reducer = &plan.reducer
        if resolution is None or resolution.dtypes != (element, element, element):
            return None
        plan.grain, plan.resolution = resolution.grain, resolution
        plan.scans, plan.is_guarded = scans, resolution.guard != NULL
        reducer.loop, reducer.context, reducer.guard = resolution.loop, resolution.context, resolution.guard
        reducer.across, reducer.fields, reducer.scans = fold_across, 1, scans
        reducer.input = reducer.results[0] = resolution.compute[0]
        if commutative:
            reducer.along, reducer.merge = scan_along if scans else fold_along, fold_merge
        elif resolution.loop_at and not (scans or resolution.guard):
            reducer.along, reducer.loop_at = along_in_turn, resolution.loop_at
        if initial is not None:
            PyArray_Pack(np.dtype(resolution.spec.computes[0]), plan.initial, initial)
            reducer.initial = <char*>plan.initial
        if scaled is not None:
            reducer.scaled = <const Reducer*>find_loop(scaled[0], scaled[1])
        return plan

    def run(
        self, str name, tuple shape, tuple axes, outputs, tuple inputs, op=None, *, double parameter=0, suspect=(),
        starts=None,
    ):
        """Fill `outputs`, one per wanted result, and return a status. The caller has checked the arguments.

        The elements are those of the one input or, with `op`, what that elementwise op makes of the inputs, which
        broadcast to `shape`. `parameter` goes to the kernel's finish. If a flag named in `suspect` is raised, no flag
        is reported, and the status says so. With `starts`, the one axis is reduced in segments.
        """
        cdef Grid grid
        cdef Py_ssize_t extents[MAX_DIMS]
        cdef unsigned long long mask = 0
        cdef Plan plan = plan_among((*outputs, *inputs))
        cdef Reduce step = Reduce.__new__(Reduce)
        cdef int index
        if 0 in shape or 0 in outputs[0].shape:
            return 0
        step.name, step.how, step.resolution, step.grain, step.starts = name, self, self.resolution, self.grain, starts
        step.suspect = FE_OVERFLOW * ("overflow" in suspect) | FE_UNDERFLOW * ("underflow" in suspect)
        step.keeps_gil = math.prod(shape) * (1 if starts is None else outputs[0].shape[axes[0]]) <= KEEPING_GIL
        for index in range(len(shape)):
            extents[index] = shape[index]
        for index in axes:
            mask |= 1ULL << index
        if starts is not None:
            step.segments = Segments(NULL, outputs[0].shape[axes[0]], outputs[0].strides[axes[0]])
            outputs = [outputs[0][(slice(None),) * axes[0] + (slice(1),)]]
        if plan is not None:
            if not all([isinstance(output, Symbol) for output in outputs]):
                raise NeedsValues(f"{name} writes into an array that is no placeholder")
            inputs, step.starts = tuple([plan.capture(each) for each in inputs]), plan.capture(starts)
        grid.it.count = grid.it.masked = 0
        try:
            if op is None:
                take_elements(&grid, self, inputs[0])
            else:
                step.resolution = take_mapped_inputs(&grid, self, op._table, inputs)
                step.grain = min(step.grain, step.resolution.grain)
            for index, output in zip([at for at, dtype in enumerate(self.results) if dtype is not None], outputs):
                hold(&grid.it, &grid.it.operands[index], output)
            grid.reducer, grid.parameter, grid.it.size = &self.reducer, parameter, 1
            grid.ordered = starts is not None or self.reducer.scans or self.reducer.merge == NULL
            order_dimensions(&grid, len(shape), extents, mask)
            shape_tiles(&grid, 1 if starts is None else SEGMENTS_AT_ONCE)
            cut_work(&grid)
            return step.start(&grid, None) if plan is None else step.record(plan, &grid, outputs, inputs)
        finally:
            release(&grid.it)


cdef inline bint is_weak(object value) noexcept:
    """Return whether `value` is the placeholder of a Python scalar."""
    return isinstance(value, Symbol) and (<Symbol>value).origin in (int, float, complex)


@cython.final
cdef class Reduce(IteratorStep):
    """Run a grid that was laid out on placeholders."""

    cdef ReductionPlan how
    cdef Py_ssize_t grain
    cdef bint keeps_gil
    cdef int suspect  # flags
    cdef object starts
    cdef Segments segments
    cdef bytes geometry  # the grid's fields after its iterator
    cdef list weak  # for each Python scalar among the arguments: its operand, its slot, and the dtype to round it to

    cdef object record(self, Plan plan, Grid* grid, outputs, tuple inputs):
        self.save(plan, &grid.it, [*outputs, *inputs])
        self.geometry = (<char*>grid)[sizeof(Iter):sizeof(Grid)]
        self.weak = [
            (grid.it.outputs + index, (<Symbol>value).slot, self.resolution.scalar_dtypes[1 + index])
            for index, value in enumerate(inputs)
            if is_weak(value) and self.sources[grid.it.outputs + index] is None
        ]
        status = new_value(plan)
        plan.add(self, len(self.saved) + len(self.geometry))
        return status

    cdef int run(self, list frame) except -1:
        cdef Grid grid
        self.restore(&grid.it, frame)
        memcpy(<char*>&grid + sizeof(Iter), <char*>self.geometry, sizeof(Grid) - sizeof(Iter))
        for index, slot, dtype in self.weak:
            PyArray_Pack(dtype, grid.it.operands[<int>index].scalar, frame[slot].item())
        frame.append(self.start(&grid, frame))
        return 0

    cdef object start(self, Grid* grid, list frame):
        cdef Segments segments = self.segments
        cdef const Segments* pieces = <Segments*>NULL if self.starts is None else &segments
        cdef int status, flags
        if grid.reducer.scans and grid.reducer.input in (INT64, UINT64) and thread_count() == 1:
            grid.blocks = 1  # integer sums are the same however they are cut
        if grid.loop and self.resolution.guard:
            check_guard(&grid.it, self.resolution, self.name)
        if self.starts is not None:
            starts = (<Symbol>self.starts).value_in(frame) if isinstance(self.starts, Symbol) else self.starts
            segments.starts = <Py_ssize_t*><char*>starts
        take_flags()
        if self.keeps_gil:
            status = run_grid(grid, self.grain, pieces)
        else:
            with nogil:
                status = run_grid(grid, self.grain, pieces)
        flags = take_flags()
        if status == NO_MEMORY:
            raise MemoryError(f"{self.name}: no memory is left for the reduction's buffers")
        if status > 0:
            return self.failure(status)
        if grid.reducer.guard and flags & FE_INVALID:
            raise ValueError(f"{self.name}: {self.how.resolution.spec.guard_error}")
        outcome = TOO_FEW_ELEMENTS if status == TOO_FEW else 0
        if flags & self.suspect:
            if substitution.current().refuses_flags:
                raise HandOver("a result leaves its dtype's range on the way")
            return outcome | SUSPECT
        if flags:
            feraiseexcept(flags)
            report_flags(self.name)
        return outcome

    cdef object failure(self, int status):
        """Raise for a loop's status. If the fold or the elements' op may have returned it, ask for the two in turn."""
        cdef Resolution own = self.resolution, fold = self.how.resolution
        if fold is not None and fold is not own and fold.spec.owner is not None:
            if own.spec.owner is not None:
                return SUSPECT
            own = fold
        raise own.error(self.name, status)


cdef int take_elements(Grid* grid, ReductionPlan plan, object array) except -1:
    cdef Iter* it = &grid.it
    cdef int index
    it.transfer = transfer()
    grid.loop = NULL
    it.outputs, it.count = len(plan.results), len(plan.results) + 1
    for index in range(it.count):
        it.operands[index].array = NULL
        it.operands[index].data = NULL
    hold(it, &it.operands[it.outputs], array)
    it.operands[it.outputs].nominal = plan.element_code
    return 0


cdef Resolution take_mapped_inputs(Grid* grid, ReductionPlan plan, LoopTable table, tuple inputs):
    """Make the grid compute its elements with the op's loop for `inputs`, and return that loop's resolution."""
    cdef PyObject* operands[MAX_OPERANDS]
    cdef Options options = Options(NULL, NULL, NULL, NULL, NULL)
    cdef Iter* it = &grid.it
    cdef int index, outputs = len(plan.results)
    if table.nout != 1 or len(inputs) != table.nin or table.nin + 2 > MAX_OPERANDS:
        raise ValueError(f"{table.name}: cannot make the elements of a reduction from {len(inputs)} inputs")
    cdef list examples = [(<Symbol>each).origin(1) if is_weak(each) else each for each in inputs]
    operands[0] = NULL
    for index in range(table.nin):
        operands[1 + index] = <PyObject*>examples[index]
    cdef Resolution resolution = take_operands(it, table, &operands[1], operands, &options)
    if resolution is None:
        raise TypeError(f"{table.name}: no kernel takes these dtypes")
    grid.loop, grid.context, grid.mapped = resolution.loop, resolution.context, it.operands[0]
    grid.mapped.stored, grid.mapped.itemsize = plan.reducer.input, ITEMSIZES[plan.reducer.input]
    if grid.mapped.nominal == grid.mapped.compute:  # else both of the casts of `for_each` are taken
        grid.mapped.nominal = plan.element_code
    for index in range(it.count if outputs == 2 else 0, 0, -1):
        it.operands[index] = it.operands[index - 1]
        if it.operands[index].array == NULL:
            it.operands[index].data = <char*>it.operands[index].scalar
    it.operands[0].data = NULL  # the mark of an output that is not wanted
    it.outputs, it.count = outputs, it.count - 1 + outputs
    return resolution


def checked_starts(str name, cnp.ndarray indices not None, Py_ssize_t length):
    """Return the starts of segments as bytes, which no other thread can change once they are checked."""
    if indices.descr.type_num != cnp.NPY_INTP or not cnp.PyArray_ISCARRAY_RO(indices):
        indices = cnp.PyArray_FROM_OTF(indices, cnp.NPY_INTP, cnp.NPY_ARRAY_CARRAY | cnp.NPY_ARRAY_FORCECAST)
    cdef bytes starts = indices.data[:cnp.PyArray_NBYTES(indices)]
    cdef const Py_ssize_t* copied = <const Py_ssize_t*><char*>starts
    cdef Py_ssize_t index
    for index in range(len(starts) // 8):
        if not 0 <= copied[index] < length:
            raise IndexError(f"{name}: index {copied[index]} is out of bounds [0, {length})")
    return starts
