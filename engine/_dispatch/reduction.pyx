"""Run a reduction or scan kernel on arrays, now or as a step of a plan."""

cimport cython
cimport numpy as cnp
from cpython.long cimport PyLong_CheckExact
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF
from libc.string cimport memcpy

from engine._core.allocator cimport new_array
from engine._core.cpu cimport find_loop, transfer
from engine._core.dtypes cimport dtype_code
from engine._core.fenv cimport take_flags
from engine._core.plan cimport Plan, Step, Symbol
from engine._core.planning cimport new_value, plan_among
from engine._iterator cimport Options, hold, release, take_operands
from engine._kernels.abi cimport INT64, ITEMSIZES, UINT64
from engine._kernels.reducer cimport Reducer
from engine._loops.execution cimport check_guard, report_flags
from engine._loops.folds cimport fold_rows_in_turn, make_fold
from engine._loops.for_each cimport NO_MEMORY
from engine._loops.grid cimport Grid, cut_work, order_dimensions, shape_tiles
from engine._loops.operands cimport MAX_DIMS, MAX_OPERANDS, Iter, Operand
from engine._loops.reduce cimport SEGMENTS_AT_ONCE, TOO_FEW, Segments, run_grid, run_segments
from engine._loops.resolution cimport LoopTable, Resolution
from engine._loops.strides cimport Shape, broadcast
from engine._parallel.pool cimport thread_count

import math

import numpy as np

from engine._core.plan import NeedsValues

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    int PyArray_Pack(cnp.dtype descr, void* item, object value) except -1
    object PyArray_Return(cnp.PyArrayObject*)

cdef enum:
    GRAIN = 65536  # items of a cheap reduction; asv_bench/benchmarks/reductions.py measures it
    KEEPING_GIL = 4096  # items


@cython.final
cdef class ReductionPlan:
    """ReductionPlan(kernel, item, results, parameter=0, cost=1)

    Items are cast to the dtype `item` and given to the kernel, such as "sum float32". `results` has a dtype, or None
    if it is not wanted, for each result of the kernel up to the last wanted one.
    """

    def __cinit__(self, str kernel, cnp.dtype item not None, tuple results, double parameter=0, Py_ssize_t cost=1):
        if kernel is not None:
            self.reducer = (<const Reducer*>find_loop("reducers", kernel))[0]
        self.item, self.item_code, self.results = item, dtype_code(item), results
        self.parameter, self.grain = parameter, GRAIN // cost

    @staticmethod
    def fold(op, cnp.dtype item not None, bint reorderable, bint scans, initial=None):
        """The recipe that folds with a binary op's loop for (item, item) -> item, or None if it has none."""
        cdef LoopTable table = op._table
        cdef Resolution resolution = table.resolve((item, item), (None, None, item), "safe")
        cdef ReductionPlan recipe = ReductionPlan(None, item, (item,))
        if resolution is None or resolution.dtypes != (item, item, item):
            return None
        make_fold(&recipe.reducer, resolution.loop, resolution.context, resolution.compute[0], reorderable, scans)
        recipe.grain, recipe.resolution = resolution.grain, resolution
        if resolution.loop_at and not (reorderable or scans):
            fold_rows_in_turn(&recipe.reducer, resolution.loop_at)
        if initial is not None:
            PyArray_Pack(np.dtype(resolution.spec.computes[0]), recipe.initial, initial)
            recipe.reducer.initial = <char*>recipe.initial
        return recipe

    @property
    def scans(self):
        return self.reducer.scans

    def run(self, str name, tuple shape, tuple axes, outputs, tuple inputs, op=None, starts=None):
        """Fill `outputs`, one per wanted result, and return whether some result had too few items.

        The items are those of the one input or, with `op`, what that elementwise op makes of the inputs, which
        broadcast to `shape`. With `starts`, the one axis is reduced in segments. The caller has checked all of it.
        """
        cdef Grid grid
        cdef Py_ssize_t extents[MAX_DIMS]
        cdef unsigned long long mask = 0
        cdef Plan plan = plan_among((*outputs, *inputs))
        cdef Reduce step = Reduce.__new__(Reduce)
        cdef int index
        step.name, step.how, step.resolution, step.grain, step.starts = name, self, self.resolution, self.grain, starts
        if 0 in shape or (starts is not None and len(starts) == 0):
            return False
        for index in range(len(shape)):
            extents[index] = shape[index]
        for index in axes:
            mask |= 1ULL << index
        step.keeps_gil = math.prod(shape) <= KEEPING_GIL
        if starts is not None:
            step.segments = Segments(NULL, len(starts), outputs[0].strides[axes[0]])
            outputs = [outputs[0][(slice(None),) * axes[0] + (slice(1),)]]
        if plan is not None:
            if not all([isinstance(output, Symbol) for output in outputs]):
                raise NeedsValues(f"{name} writes into an array that is no placeholder")
            inputs, step.starts = tuple([plan.capture(each) for each in inputs]), plan.capture(starts)
        grid.it.count = grid.it.masked = 0
        try:
            if op is None:
                take_items(&grid, self, inputs[0])
            else:
                step.resolution = take_mapped_inputs(&grid, op._table, inputs)
                if step.resolution is None:
                    raise TypeError(f"{name}: no kernel takes these dtypes")
                map_items_with(&grid, self, step.resolution)
                step.grain = min(step.grain, step.resolution.grain)
            take_outputs(&grid, self, iter(outputs))
            lay_out(&grid, self, len(shape), extents, mask, starts is not None)
            return step.start(&grid, None) if plan is None else step.record(plan, &grid, [*outputs, *inputs])
        finally:
            release(&grid.it)


cdef inline char* move(void* field, char* saved, size_t size, bint restoring) noexcept:
    memcpy(field if restoring else <void*>saved, <void*>saved if restoring else field, size)
    return saved + size


cdef char* move_grid(Grid* grid, char* saved, bint restoring) noexcept:
    """Copy the used parts of a grid, which are a small share of it, to or from `saved`. Return the end of the copy."""
    cdef Iter* it = &grid.it
    cdef int dim
    saved = move(it, saved, <char*>it.operands - <char*>it, restoring)
    saved = move(it.operands, saved, it.count * sizeof(Operand), restoring)
    saved = move(it.shape, saved, it.ndim * sizeof(Py_ssize_t), restoring)
    for dim in range(it.ndim):
        saved = move(it.strides[dim], saved, it.count * sizeof(Py_ssize_t), restoring)
    return move(it + 1, saved, sizeof(Grid) - sizeof(Iter), restoring)


@cython.final
cdef class Reduce(Step):
    """Run a grid that was laid out on placeholders, with each operand's address moved to its array in the frame."""

    cdef str name
    cdef ReductionPlan how
    cdef Resolution resolution
    cdef Py_ssize_t grain
    cdef bint keeps_gil
    cdef object starts
    cdef Segments segments
    cdef bytes saved
    cdef list sources  # for each operand: its symbol, its constant array, or None

    cdef object record(self, Plan plan, Grid* grid, list arrays):
        cdef Grid room
        cdef char* saved = <char*>&room
        cdef dict symbols = {id((<Symbol>x).layout): plan.use(x) for x in arrays if isinstance(x, Symbol)}
        cdef int index
        self.saved, self.sources = saved[:move_grid(grid, saved, False) - saved], []
        for index in range(grid.it.count):
            array = <object>grid.it.operands[index].array if grid.it.operands[index].array else None
            self.sources.append(symbols.get(id(array), array))
        too_few = new_value(plan)
        plan.add(self, len(self.saved))
        return too_few

    cdef int run(self, list frame) except -1:
        cdef Grid grid
        cdef Operand* operand
        cdef Symbol symbol
        cdef int index
        move_grid(&grid, self.saved, True)
        for index in range(grid.it.count):
            operand, source = &grid.it.operands[index], self.sources[index]
            if isinstance(source, Symbol):
                symbol = <Symbol>source
                operand.data = (<cnp.ndarray>frame[symbol.slot]).data + symbol.offset + (operand.data - symbol.layout.data)
            elif source is None and index >= grid.it.outputs:
                operand.data = <char*>operand.scalar
        frame.append(self.start(&grid, frame))
        return 0

    cdef bint start(self, Grid* grid, list frame) except -1:
        cdef Segments segments = self.segments
        cdef int status
        if grid.reducer.scans and grid.reducer.input in (INT64, UINT64) and thread_count() == 1:
            grid.blocks = 1  # integer sums are the same however they are cut
        take_flags()
        if self.starts is not None:
            starts = (<Symbol>self.starts).value_in(frame) if isinstance(self.starts, Symbol) else self.starts
            segments.starts = <Py_ssize_t*>cnp.PyArray_DATA(<cnp.ndarray?>starts)
            with nogil:
                status = run_segments(grid, &segments, self.grain)
        elif self.keeps_gil:
            status = run_grid(grid, self.grain)
        else:
            with nogil:
                status = run_grid(grid, self.grain)
        conclude(self.name, status, self.resolution)
        return status == TOO_FEW


cdef int take_items(Grid* grid, ReductionPlan recipe, object array) except -1:
    cdef Iter* it = &grid.it
    cdef int index
    it.transfer = transfer()
    grid.loop = NULL
    it.outputs, it.count, it.masked = len(recipe.results), len(recipe.results) + 1, False
    for index in range(it.count):
        it.operands[index].array = NULL
        it.operands[index].data = NULL
    hold(it, &it.operands[it.outputs], array)
    it.operands[it.outputs].nominal = recipe.item_code
    return 0


cdef Resolution take_mapped_inputs(Grid* grid, LoopTable table, tuple inputs):
    """None if no kernel takes them."""
    cdef PyObject* operands[MAX_OPERANDS]
    cdef Options options = Options(NULL, NULL, NULL, NULL, NULL)
    cdef int index
    if table.nout != 1 or len(inputs) != table.nin or table.nin + 2 > MAX_OPERANDS:
        raise ValueError(f"{table.name}: cannot make the items of a reduction from {len(inputs)} inputs")
    operands[0] = NULL
    for index in range(table.nin):
        operands[1 + index] = <PyObject*>inputs[index]
    return take_operands(&grid.it, table, &operands[1], operands, &options)


cdef void map_items_with(Grid* grid, ReductionPlan recipe, Resolution resolution) noexcept:
    cdef Iter* it = &grid.it
    cdef int index, outputs = len(recipe.results)
    grid.loop, grid.context, grid.mapped = resolution.loop, resolution.context, it.operands[0]
    grid.mapped.stored, grid.mapped.itemsize = recipe.reducer.input, ITEMSIZES[recipe.reducer.input]
    if grid.mapped.nominal == grid.mapped.compute:  # else both of the walker's casts are taken
        grid.mapped.nominal = recipe.item_code
    for index in range(it.count if outputs == 2 else 0, 0, -1):
        it.operands[index] = it.operands[index - 1]
        if it.operands[index].array == NULL:
            it.operands[index].data = <char*>it.operands[index].scalar
    it.operands[0].data = NULL  # the mark of an output that is not wanted
    it.outputs, it.count = outputs, it.count - 1 + outputs


cdef int conclude(str name, int status, Resolution resolution) except -1:
    """Raise for a status other than TOO_FEW, and report floating-point errors."""
    if status == NO_MEMORY:
        raise MemoryError(f"{name}: no memory is left for the reduction's buffers")
    if status > 0:
        raise resolution.error(name, status)
    return report_flags(name)


cdef int take_outputs(Grid* grid, ReductionPlan recipe, object arrays) except -1:
    cdef int index
    for index in range(grid.it.outputs):
        if recipe.results[index] is not None:
            hold(&grid.it, &grid.it.operands[index], next(arrays))
    return 0


cdef inline void lay_out(
    Grid* grid, ReductionPlan recipe, int ndim, const Py_ssize_t* shape, unsigned long long axes, bint segmented
) noexcept:
    grid.reducer, grid.parameter = &recipe.reducer, recipe.parameter
    grid.ordered = segmented or recipe.reducer.scans or recipe.reducer.merge == NULL
    order_dimensions(grid, ndim, shape, axes)
    shape_tiles(grid, SEGMENTS_AT_ONCE if segmented else 1)
    cut_work(grid)


cdef inline bint find_axes(object axis, int ndim, unsigned long long* axes) except -1:
    """Set a bit for each axis; False if `axis` is not plainly valid."""
    axes[0] = -1 if axis is None else 0
    for each in () if axis is None else axis if type(axis) is tuple else (axis,):
        if not (PyLong_CheckExact(each) and -ndim <= each < ndim) or axes[0] >> <int>(each % ndim) & 1:
            return False
        axes[0] |= 1ULL << <int>(each % ndim)
    return True


cdef object new_result(Grid* grid, ReductionPlan recipe, const Shape* shape, unsigned long long axes, bint keepdims):
    """Give the grid its last output, in C order, and lay it out."""
    cdef Py_ssize_t extents[MAX_DIMS]
    cdef int dim, ndim = 0, wanted = len(recipe.results) - 1
    cdef Py_ssize_t size = cnp.PyDataType_ELSIZE(<cnp.dtype>recipe.results[wanted])
    cdef bint kept
    for dim in range(shape.ndim):
        kept = recipe.reducer.scans or not axes >> dim & 1
        extents[ndim] = shape.extents[dim] if kept else 1
        size *= extents[ndim]
        ndim += kept or keepdims
    result = new_array(<cnp.dtype>recipe.results[wanted], ndim, extents, NULL, size)
    hold(&grid.it, &grid.it.operands[wanted], result)
    lay_out(grid, recipe, shape.ndim, shape.extents, axes, False)
    return result


cdef inline object scalar_or_array(object result):
    Py_INCREF(result)
    return PyArray_Return(<cnp.PyArrayObject*>result)


@cython.final
cdef class MappedReduction:
    """MappedReduction(op, choose, axis, keepdims, otherwise)

    Called with the inputs of the elementwise `op`, it reduces that one's result by the recipe `choose(dtype)`, into
    an array in C order. Whatever is not plain is left to `otherwise(*inputs)`.
    """

    cdef LoopTable table
    cdef object choose, axis, otherwise
    cdef bint keepdims
    cdef dict recipes

    def __cinit__(self, op, choose, axis, bint keepdims, otherwise):
        self.table, self.choose, self.axis, self.keepdims = op._table, choose, axis, keepdims
        self.otherwise, self.recipes = otherwise, {}

    def __call__(self, *inputs):
        cdef Grid grid
        grid.it.count = grid.it.masked = 0
        try:
            result = self.reduce(&grid, inputs)
        finally:
            release(&grid.it)
        return self.otherwise(*inputs) if result is None else result

    cdef object reduce(self, Grid* grid, tuple inputs):
        cdef Resolution resolution = take_mapped_inputs(grid, self.table, inputs)
        cdef unsigned long long axes
        cdef Shape shape
        cdef int status
        if resolution is None or grid.it.meta:
            return None
        if resolution not in self.recipes:
            self.recipes[resolution] = self.choose(resolution.dtypes[0])
        cdef ReductionPlan recipe = self.recipes[resolution]
        broadcast(&grid.it, &shape, self.table.name)
        if recipe is None or grid.it.size == 0 or not find_axes(self.axis, shape.ndim, &axes):
            return None
        map_items_with(grid, recipe, resolution)
        result = new_result(grid, recipe, &shape, axes, self.keepdims)
        if resolution.guard:
            check_guard(&grid.it, resolution, self.table.name)
        cdef Py_ssize_t grain = min(recipe.grain, resolution.grain)
        take_flags()
        if grid.it.size <= resolution.small_size:
            status = run_grid(grid, grain)
        else:
            with nogil:
                status = run_grid(grid, grain)
        if status == TOO_FEW:
            return None
        conclude(self.table.name, status, resolution)
        return scalar_or_array(result)
