"""Reductions and scans as Python sees them: a kernel with the dtypes around it, and the compiled call path."""

cimport cython
cimport numpy as cnp
from cpython.long cimport PyLong_CheckExact
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF

from engine._dispatch cimport LoopTable, Resolution, find_loop, transfer
from engine._dtypes cimport dtype_code
from engine._execution cimport report_flags
from engine._fenv cimport take_flags
from engine._folds cimport make_fold
from engine._grid cimport Grid, cut_work, order_dimensions, shape_tiles
from engine._iterator cimport Options, hold, release, take_operands
from engine._kernels.abi cimport ITEMSIZES
from engine._kernels.reducer cimport Reducer
from engine._layout cimport MAX_DIMS, MAX_OPERANDS, Iter
from engine._memory cimport new_array
from engine._reduction cimport TOO_FEW, Segments, run_grid, run_segments
from engine._walker cimport NO_MEMORY

import numpy as np

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    int PyArray_Pack(cnp.dtype descr, void* item, object value) except -1
    object PyArray_Return(cnp.PyArrayObject*)

cdef enum:
    GRAIN = 65536  # items of a cheap reduction; asv_bench/benchmarks/reductions.py measures it
    KEEPING_GIL = 4096  # items
    SHORTCUT_ITEMS = 65536  # beyond them, the time of the Python path does not show


@cython.final
cdef class Recipe:
    """Recipe(kernel, item, results, parameter=0, cost=1)

    Items are cast to the dtype `item` and given to the kernel, such as "sum float32". `results` has a dtype, or None
    if it is not wanted, for each result of the kernel up to the last wanted one.
    """

    cdef Reducer reducer
    cdef int item_code
    cdef double parameter
    cdef Py_ssize_t grain
    cdef double initial[2]
    cdef object keep_alive
    cdef readonly cnp.dtype item
    cdef readonly tuple results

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
        cdef Recipe recipe = Recipe(None, item, (item,))
        if resolution is None or resolution.dtypes != (item, item, item):
            return None
        make_fold(&recipe.reducer, resolution.loop, resolution.context, resolution.compute[0], reorderable, scans)
        recipe.grain, recipe.keep_alive = resolution.grain, (op, resolution)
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
                resolution = take_mapped_items(&grid, self, op._table, inputs)
                grain = min(grain, resolution.grain)
            take_outputs(&grid, self, iter(outputs))
            lay_out(&grid, self, len(shape), extents, mask, starts is not None)
            take_flags()
            with nogil:
                status = run_grid(&grid, grain) if starts is None else run_segments(&grid, &segments, grain)
        finally:
            release(&grid.it)
        if status == NO_MEMORY:
            raise MemoryError(f"{name}: no memory is left for the reduction's buffers")
        if status > 0:
            raise RuntimeError(f"{name}: the loop failed with status {status}")
        report_flags(name)
        return status == TOO_FEW


cdef int take_items(Grid* grid, Recipe recipe, object array) except -1:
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
    if it.operands[it.outputs].stored == recipe.reducer.input and cnp.PyArray_CanCastSafely(
        cnp.PyArray_TYPE(<cnp.ndarray>array), recipe.item.type_num
    ):
        it.operands[it.outputs].nominal = recipe.reducer.input  # there and back would change nothing
    return 0


cdef Resolution take_mapped_items(Grid* grid, Recipe recipe, LoopTable table, tuple inputs):
    cdef Iter* it = &grid.it
    cdef PyObject* operands[MAX_OPERANDS]
    cdef Options options = Options(NULL, NULL, NULL, NULL, NULL)
    cdef int index, outputs = len(recipe.results)
    if table.nout != 1 or len(inputs) != table.nin or outputs + table.nin > MAX_OPERANDS:
        raise ValueError(f"{table.name}: cannot make the items of a reduction from {len(inputs)} inputs")
    operands[0] = NULL
    for index in range(table.nin):
        operands[1 + index] = <PyObject*>inputs[index]
    cdef Resolution resolution = take_operands(it, table, &operands[1], operands, &options)
    if resolution is None:
        raise TypeError(f"{table.name}: no kernel takes these dtypes")
    grid.loop, grid.context, grid.mapped = resolution.loop, resolution.context, it.operands[0]
    grid.mapped.stored, grid.mapped.itemsize = recipe.reducer.input, ITEMSIZES[recipe.reducer.input]
    if grid.mapped.nominal == grid.mapped.compute:  # else both of the walker's casts are taken
        grid.mapped.nominal = recipe.item_code
    for index in range(it.count if outputs == 2 else 0, 0, -1):
        it.operands[index] = it.operands[index - 1]
        if it.operands[index].array == NULL:
            it.operands[index].data = <char*>it.operands[index].scalar
    it.outputs, it.count = outputs, outputs + table.nin
    return resolution


cdef int take_outputs(Grid* grid, Recipe recipe, object arrays) except -1:
    cdef int index
    for index in range(grid.it.outputs):
        if recipe.results[index] is not None:
            hold(&grid.it, &grid.it.operands[index], next(arrays))
    return 0


cdef inline void lay_out(
    Grid* grid, Recipe recipe, int ndim, const Py_ssize_t* shape, unsigned long long axes, bint segmented
) noexcept:
    grid.reducer, grid.parameter = &recipe.reducer, recipe.parameter
    grid.ordered = segmented or recipe.reducer.scans or recipe.reducer.merge == NULL
    order_dimensions(grid, ndim, shape, axes)
    shape_tiles(grid)
    cut_work(grid)


@cython.final
cdef class Shortcut:
    """The call path of `op(array, axis, keepdims=...)` on a small array, in front of the op's full path.

    `choose(dtype)` gives the recipe that the full path would use, or None. Whatever is not plain, errors and
    warnings included, is left to the full path, so this holds no rule of its own.
    """

    cdef object choose, full_path
    cdef dict recipes
    cdef cnp.dtype last_dtype
    cdef Recipe last

    def __cinit__(self, choose, full_path):
        self.choose, self.full_path, self.recipes = choose, full_path, {}

    def __call__(self, *args, **kwargs):
        result = try_shortcut(self, args, kwargs) if 0 < len(args) < 3 and cnp.PyArray_CheckExact(args[0]) else None
        return self.full_path(*args, **kwargs) if result is None else result


cdef Recipe recipe_for(Shortcut shortcut, cnp.dtype descr):
    if descr is not shortcut.last_dtype:
        code = dtype_code(descr)
        if code < 0:
            return None
        if code not in shortcut.recipes:
            shortcut.recipes[code] = shortcut.choose(np.dtype((<object>descr).type))
        shortcut.last, shortcut.last_dtype = shortcut.recipes[code], descr
    return shortcut.last


cdef object try_shortcut(Shortcut shortcut, tuple args, dict kwargs):
    cdef cnp.ndarray array = <cnp.ndarray>args[0]
    cdef const Py_ssize_t* shape = <Py_ssize_t*>cnp.PyArray_DIMS(array)
    cdef Py_ssize_t extents[MAX_DIMS]
    cdef Py_ssize_t size = cnp.PyArray_SIZE(array), understood = 0
    cdef unsigned long long axes = -1
    cdef int dim, status, ndim = cnp.PyArray_NDIM(array), result_ndim = 0
    cdef Grid grid
    axis, keepdims = args[1] if len(args) == 2 else None, False
    if len(kwargs):
        if len(args) == 1 and "axis" in kwargs:
            axis, understood = kwargs["axis"], 1
        if "keepdims" in kwargs:
            keepdims, understood = kwargs["keepdims"], understood + 1
    if understood != len(kwargs) or type(keepdims) is not bool or ndim == 0 or not 0 < size <= SHORTCUT_ITEMS:
        return None
    if axis is not None:
        if not PyLong_CheckExact(axis) or not -ndim <= axis < ndim:
            return None
        axes = 1ULL << <int>(axis % ndim)
    cdef Recipe recipe = recipe_for(shortcut, array.descr)
    if recipe is None or (recipe.reducer.scans and ("keepdims" in kwargs or (axis is None and ndim > 1))):
        return None
    for dim in range(ndim):
        if recipe.reducer.scans or not (axes >> dim & 1) or keepdims is True:
            extents[result_ndim] = shape[dim] if recipe.reducer.scans or not (axes >> dim & 1) else 1
            result_ndim += 1
    if result_ndim > 1 and not cnp.PyArray_IS_C_CONTIGUOUS(array):  # the result would follow its order
        return None

    cdef int wanted = len(recipe.results) - 1
    result = new_array(<cnp.dtype>recipe.results[wanted], result_ndim, extents, NULL, 0)
    grid.it.count = grid.it.masked = 0
    try:
        take_items(&grid, recipe, array)
        hold(&grid.it, &grid.it.operands[wanted], result)
        lay_out(&grid, recipe, ndim, shape, axes, False)
        if size <= KEEPING_GIL:
            status = run_grid(&grid, recipe.grain)
        else:
            with nogil:
                status = run_grid(&grid, recipe.grain)
    finally:
        release(&grid.it)
    if take_flags() or status:  # the full path tells old flags from new
        return None
    Py_INCREF(result)
    return PyArray_Return(<cnp.PyArrayObject*>result)
