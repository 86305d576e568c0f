"""Reductions and scans as Python sees them: a kernel with the dtypes around it, and the compiled call path."""

cimport cython
cimport numpy as cnp
from cpython.long cimport PyLong_CheckExact
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF

from engine._core.allocator cimport new_array
from engine._core.cpu cimport find_loop, transfer
from engine._core.dtypes cimport dtype_code
from engine._core.fenv cimport take_flags
from engine._iterator cimport Options, hold, release, take_operands
from engine._kernels.abi cimport INT64, ITEMSIZES, UINT64
from engine._kernels.reducer cimport Reducer
from engine._loops.execution cimport check_guard, report_flags
from engine._loops.folds cimport fold_rows_in_turn, make_fold
from engine._loops.for_each cimport NO_MEMORY
from engine._loops.grid cimport Grid, cut_work, order_dimensions, shape_tiles
from engine._loops.operands cimport MAX_DIMS, MAX_OPERANDS, Iter
from engine._loops.reduce cimport SEGMENTS_AT_ONCE, TOO_FEW, Segments, run_grid, run_segments
from engine._loops.resolution cimport LoopTable, Resolution
from engine._loops.strides cimport Shape, broadcast
from engine._parallel.pool cimport thread_count

import numpy as np

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    int PyArray_Pack(cnp.dtype descr, void* item, object value) except -1
    object PyArray_Return(cnp.PyArrayObject*)

cdef enum:
    GRAIN = 65536  # items of a cheap reduction; asv_bench/benchmarks/reductions.py measures it
    KEEPING_GIL = 4096  # items
    SHORTCUT_ITEMS = 1 << 22  # beyond them the Python path's time does not show, and doing the work twice would
    COPIED_ITEMS = 16384  # of a list or an `out`: copying more would take longer than the Python path
    MAX_RECIPES = 64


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

    def run(self, str name, tuple shape, tuple axes, outputs, tuple inputs, op=None, cnp.ndarray starts=None):
        """Fill `outputs`, one per wanted result, and return whether some result had too few items.

        The items are those of the one input or, with `op`, what that elementwise op makes of the inputs, which
        broadcast to `shape`. With `starts`, the one axis is reduced in segments. The caller has checked all of it.
        """
        cdef Grid grid
        cdef Py_ssize_t extents[MAX_DIMS]
        cdef unsigned long long mask = 0
        cdef Segments segments
        cdef Resolution resolution = self.resolution
        cdef Py_ssize_t grain = self.grain
        cdef int index, status
        if 0 in shape or (starts is not None and len(starts) == 0):
            return False
        for index in range(len(shape)):
            extents[index] = shape[index]
        for index in axes:
            mask |= 1ULL << index
        if starts is not None:
            segments = Segments(<Py_ssize_t*>cnp.PyArray_DATA(starts), len(starts), outputs[0].strides[axes[0]])
            outputs = [outputs[0][(slice(None),) * axes[0] + (slice(1),)]]
        grid.it.count = grid.it.masked = 0
        try:
            if op is None:
                take_items(&grid, self, inputs[0])
            else:
                resolution = take_mapped_inputs(&grid, op._table, inputs)
                if resolution is None:
                    raise TypeError(f"{name}: no kernel takes these dtypes")
                map_items_with(&grid, self, resolution)
                grain = min(grain, resolution.grain)
            take_outputs(&grid, self, iter(outputs))
            lay_out(&grid, self, len(shape), extents, mask, starts is not None)
            take_flags()
            with nogil:
                status = run_grid(&grid, grain) if starts is None else run_segments(&grid, &segments, grain)
        finally:
            release(&grid.it)
        conclude(name, status, resolution)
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
    if recipe.reducer.scans and recipe.reducer.input in (INT64, UINT64) and thread_count() == 1:
        grid.blocks = 1  # integer sums are the same however they are cut


@cython.final
cdef class Shortcut:
    """Shortcut(name, choose, full_path, signature)

    The call path of `op(array, axis, out=..., keepdims=...)`, in front of the op's full path. `choose(dtype,
    **options)` gives the recipe that the full path would use, or None; its keyword-only parameters are the other
    keywords that are served here. Whatever is not plain, and any error but a floating-point one, is left to the full
    path.
    """

    cdef str name
    cdef object choose, full_path, default_axis, parameters
    cdef Py_ssize_t most_arguments
    cdef dict options, recipes
    cdef cnp.dtype last_dtype
    cdef ReductionPlan last

    def __cinit__(self, str name, choose, full_path, signature):
        axis = signature.parameters["axis"]
        self.name, self.choose, self.full_path, self.default_axis = name, choose, full_path, axis.default
        self.parameters = signature.parameters
        self.most_arguments = 1 if axis.kind is axis.KEYWORD_ONLY else 2
        self.options, self.recipes = choose.__kwdefaults__ or {}, {}

    def __call__(self, *args, **kwargs):
        result = try_shortcut(self, args, kwargs) if 0 < len(args) <= self.most_arguments else None
        return self.full_path(*args, **kwargs) if result is None else result


cdef ReductionPlan recipe_for(Shortcut shortcut, cnp.dtype descr, dict options):
    if descr is shortcut.last_dtype and options is None:
        return shortcut.last
    code = dtype_code(descr)
    key = code if options is None else (code, *options.items())
    if code < 0:
        return None
    found = shortcut.recipes.get(key, shortcut)
    if found is shortcut:
        if len(shortcut.recipes) > MAX_RECIPES:
            shortcut.recipes.clear()
        found = shortcut.recipes[key] = shortcut.choose(np.dtype((<object>descr).type), **(options or {}))
    if options is None:
        shortcut.last, shortcut.last_dtype = found, descr
    return found


cdef inline bint find_axes(object axis, int ndim, unsigned long long* axes) except -1:
    """Set a bit for each axis; False if `axis` is not plainly valid."""
    axes[0] = -1 if axis is None else 0
    for each in () if axis is None else axis if type(axis) is tuple else (axis,):
        if not (PyLong_CheckExact(each) and -ndim <= each < ndim) or axes[0] >> <int>(each % ndim) & 1:
            return False
        axes[0] |= 1ULL << <int>(each % ndim)
    return True


cdef bint is_flat_list(object value):
    if type(value) is not list or len(<list>value) > COPIED_ITEMS:
        return False
    for item in <list>value:
        if type(item) is not float and type(item) is not int:
            return False
    return True


cdef object try_shortcut(Shortcut shortcut, tuple args, dict kwargs):
    cdef dict options = None
    cdef unsigned long long axes
    cdef cnp.ndarray array, out = None
    if cnp.PyArray_CheckExact(args[0]):
        array = <cnp.ndarray>args[0]
    elif is_flat_list(args[0]):
        array = cnp.PyArray_FROM_O(args[0])
    else:
        return None
    axis, keepdims = args[1] if len(args) == 2 else shortcut.default_axis, None
    for name, value in kwargs.items():
        if name == "axis" and len(args) == 1:
            axis = value
        elif name == "keepdims" and type(value) is bool:
            keepdims = value
        elif name == "out" and cnp.PyArray_CheckExact(value) and name in shortcut.parameters:
            out = <cnp.ndarray>value
        elif name in shortcut.options and (type(value) in (int, float, str, type) or isinstance(value, cnp.dtype)):
            options = options or {}
            options[name] = value
        elif value is not None or name not in ("dtype", "out") or name not in shortcut.parameters:
            return None
    cdef int ndim = cnp.PyArray_NDIM(array)
    if ndim == 0 or not 0 < cnp.PyArray_SIZE(array) <= SHORTCUT_ITEMS or not find_axes(axis, ndim, &axes):
        return None
    cdef ReductionPlan recipe = recipe_for(shortcut, array.descr, options)
    if recipe is None:
        return None
    if type(axis) is tuple and (recipe.reducer.indexed or recipe.reducer.scans):
        return None
    if recipe.reducer.scans and (keepdims is not None or (axis is None and shortcut.default_axis is not None)):
        return None
    if recipe.reducer.merge == NULL and not recipe.reducer.scans and type(axis) is not int:
        return None
    if recipe.reducer.scans and axis is None and ndim > 1:
        if not cnp.PyArray_IS_C_CONTIGUOUS(array):
            return None
        array = cnp.PyArray_Ravel(array, cnp.NPY_CORDER)
    return run_plainly(shortcut.name, recipe, array, axes, keepdims is True, out)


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


cdef inline bint can_receive(cnp.ndarray out, cnp.ndarray result) noexcept:
    """In another dtype, `out` would have a say in the one that is computed in."""
    return (
        out.descr is result.descr and cnp.PyArray_SAMESHAPE(out, result) and cnp.PyArray_SIZE(out) <= COPIED_ITEMS
        and cnp.PyArray_ISWRITEABLE(out)
    )


cdef object run_plainly(
    str name, ReductionPlan recipe, cnp.ndarray array, unsigned long long axes, bint keepdims, cnp.ndarray out
):
    """The one result, or None if it needs a layout of its own or has too few items."""
    cdef Shape shape
    cdef Grid grid
    cdef int dim, status
    shape.ndim = cnp.PyArray_NDIM(array)
    for dim in range(shape.ndim):
        shape.extents[dim] = cnp.PyArray_DIM(array, dim)
    grid.it.count = grid.it.masked = 0
    try:
        take_items(&grid, recipe, array)
        result = new_result(&grid, recipe, &shape, axes, keepdims)
        if out is not None:
            if not can_receive(out, <cnp.ndarray>result):
                return None
        elif cnp.PyArray_NDIM(<cnp.ndarray>result) > 1 and not cnp.PyArray_IS_C_CONTIGUOUS(array):
            return None
        take_flags()
        if cnp.PyArray_SIZE(array) <= KEEPING_GIL:
            status = run_grid(&grid, recipe.grain)
        else:
            with nogil:
                status = run_grid(&grid, recipe.grain)
    finally:
        release(&grid.it)
    if status:
        return None
    report_flags(name)
    if out is None:
        return scalar_or_array(result)
    cnp.PyArray_CopyInto(out, <cnp.ndarray>result)
    return out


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
