"""Read and assign by an advanced index, as NumPy does. See Note [Subscripts] in _kernels/indexing/_subscripts.pxd.

This is compiled and keeps no plan, because masks and index arrays have new sizes at each turn of a loop. A call that
it does not take raises NoKernel before anything is written.
"""

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.slice cimport PySlice_GetIndicesEx
from cpython.ref cimport Py_INCREF
from libc.stdint cimport int64_t

from engine._core.allocator cimport new_array
from engine._core.dtypes cimport dtype_code
from engine._core.overlap cimport compact_copy, is_same_view, may_overlap, may_overlap_itself
from engine._dispatch.launch cimport launch_now
from engine._kernels.indexing.parameters cimport (
    CHECK, GATHER, MAX_INDICES, MAX_POSITIONS, SCATTER, Indexed, PositionAxis, Selection, SliceAxis, Subscript,
)
from engine._parallel.pool cimport thread_count

import numpy as np

from engine._core.arguments import NoKernel
from engine._core.registry import ops
from engine._dispatch.launch import kernel
from engine._ops.indexing.selected import select

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    object PyArray_FromAny(object, cnp.dtype, int, int, int, void*)
    Py_ssize_t PyArray_CountNonzero(cnp.ndarray) except -1

cdef enum:  # asv_bench/benchmarks/copies.py times these
    GRAIN_BYTES = 1 << 19  # the least that a thread moves, with LOOKUP_BYTES more for each index
    LOOKUP_BYTES = 24
    COUNT_GRAIN_BYTES = 1 << 18  # the least of a mask that a thread counts
    BLOCK_BYTES = 1 << 18  # the most that a work item moves
    MAX_PIECE_BYTES = 1024  # a longer contiguous slice is cut into tiles,
    TILE_BYTES = 8192  # of this size
    CACHED_BYTES = 1 << 20  # positions that reach further are prefetched, and ordered writes to them are shared
    MAX_PARTS = 8  # each part reads all the indices
    LINE_BYTES = 64

cdef size_t COUNT = kernel("moves", "count_selected"), MOVE = kernel("moves", "move_subscript")
cdef type integer = np.integer


cdef int refuse(str reason) except -1:
    raise NoKernel(f"indexing: no kernel takes {reason}")


cdef cnp.ndarray packed(cnp.ndarray array, cnp.dtype dtype):
    """Return a copy in C order, of `dtype`."""
    if not cnp.PyArray_EquivTypes(array.descr, dtype) and (dtype_code(array.descr) < 0 or dtype_code(dtype) < 0):
        refuse(f"a cast from {array.descr} to {dtype}")
    if dtype_code(dtype) < 0:
        return cnp.PyArray_NewCopy(array, cnp.NPY_CORDER)
    made = new_array(dtype, array.ndim, <Py_ssize_t*>array.shape, NULL, cnp.PyArray_SIZE(array) * dtype.itemsize)
    ops._copyto(array, out=made, casting="unsafe")
    return made


cdef inline Py_ssize_t broadcast_stride(cnp.ndarray array, int dim, int ndim) noexcept:
    """Return an array's stride along axis `dim` of the `ndim` that it is broadcast to."""
    dim -= ndim - array.ndim
    return array.strides[dim] if dim >= 0 and array.shape[dim] != 1 else 0


cdef object index_part(object part):
    """Return an item of an index as None, Ellipsis, a slice, an int, or an array of bools or integers."""
    if part is None or part is ... or type(part) is slice or type(part) is int:
        return part
    if isinstance(part, integer):
        return part.__index__()
    if type(part) is list:
        part = cnp.PyArray_FROM_O(part)
    if not cnp.PyArray_CheckExact(part) or (<cnp.ndarray>part).descr.kind not in b"biu":
        refuse(f"this {type(part).__name__} as an index")
    if (<cnp.ndarray>part).ndim:
        return part
    return refuse("a 0-d mask") if is_mask(part) else part.__index__()


cdef inline bint is_mask(object part) noexcept:
    return cnp.PyArray_CheckExact(part) and (<cnp.ndarray>part).descr.type_num == cnp.NPY_BOOL


@cython.final
@cython.no_gc
cdef class Move:
    """Hold one call's subscript while it is parsed, laid out and run."""

    cdef Subscript plan
    cdef cnp.ndarray array, mask  # the mask is set only if no other array is in the index
    cdef str name  # of the op
    cdef list indices
    cdef bytes totals
    cdef Py_ssize_t positions, slice_size
    cdef int ndim, place  # the number of the positions' axes, and where they stand among the result's
    cdef Py_ssize_t shape[64]  # of the positions
    cdef int order[64]  # those axes, from the innermost on

    cdef int parse(self, str name, object array, object index) except -1:
        if not cnp.PyArray_CheckExact(array):
            refuse(f"a {type(array).__name__}")
        self.name, self.array, self.indices, self.place, self.slice_size = name, array, [], -1, 1
        if dtype_code(self.array.descr) < 0 and self.array.descr.kind not in b"fcmMSU" or not self.array.descr.itemsize:
            refuse(str(self.array.descr))
        cdef list parts = [index_part(part) for part in (<tuple>index if type(index) is tuple else (index,))]
        cdef int used = 0, arrays = 0, ellipses = 0, dim = 0
        cdef bint follows = False
        cdef Py_ssize_t start, stop, step, length, n
        for part in parts:
            used += (<cnp.ndarray>part).ndim if is_mask(part) else part is not None and part is not ...
            arrays += cnp.PyArray_CheckExact(part)
            ellipses += part is ...
        if not arrays or ellipses > 1 or used > self.array.ndim or len(parts) > 64:
            refuse("this index")
        cdef int ndim = self.array.ndim
        cdef Indexed axes[64]  # a copy, as a slice's bounds may run code that reshapes the array
        for n in range(ndim):
            axes[n] = Indexed(self.array.shape[n], self.array.strides[n])
        if not ellipses:
            parts.append(...)
        for part in parts:
            if type(part) is int or cnp.PyArray_CheckExact(part):
                # The positions' axes replace integers and arrays that are neighbours, and else come first.
                self.place = self.plan.slice_ndim if self.place < 0 else self.place if follows else 0
            follows = type(part) is int or cnp.PyArray_CheckExact(part)
            if part is None:
                self.add_slice(1, 0)
            elif part is ...:
                for n in range(dim, dim + ndim - used):
                    self.add_slice(axes[n].n, axes[n].stride)
                dim += ndim - used
            elif dim + ((<cnp.ndarray>part).ndim if is_mask(part) else 1) > ndim:
                refuse("a mask that was reshaped during the call")
            elif type(part) is slice:
                PySlice_GetIndicesEx(part, axes[dim].n, &start, &stop, &step, &length)
                self.add_slice(length, axes[dim].stride * step)
                self.plan.start, dim = self.plan.start + start * axes[dim].stride, dim + 1
            elif type(part) is int:
                if not -axes[dim].n <= part < axes[dim].n:
                    raise IndexError(f"{name}: index {part} is out of bounds for axis {dim} with size {axes[dim].n}")
                start = part
                self.plan.start += (start + axes[dim].n if start < 0 else start) * axes[dim].stride
                dim += 1
            elif is_mask(part):
                dim += self.add_mask(part, &axes[dim], arrays == 1)
            else:
                self.add_indices(part, axes[dim])
                dim += 1
        return 0

    cdef int add_slice(self, Py_ssize_t length, Py_ssize_t stride) except -1:
        if not length or self.plan.slice_ndim == 63:
            refuse("an empty slice, or so many")
        self.plan.slices[self.plan.slice_ndim] = SliceAxis(length, stride, 0)
        self.plan.slice_ndim, self.slice_size = self.plan.slice_ndim + 1, self.slice_size * length
        return 0

    cdef int add_indices(self, cnp.ndarray indices, Indexed axis) except -1:
        if self.plan.count == MAX_INDICES:
            refuse("so many index arrays")
        self.plan.indexed[self.plan.count] = axis
        self.plan.count += 1
        self.indices.append(indices)
        return 0

    cdef int add_mask(self, cnp.ndarray mask, const Indexed* axes, bint is_alone) except -1:
        """Add a mask over `axes`, and return how many they are. Beside other arrays it stands for its `nonzero`."""
        cdef int dim, ndim = mask.ndim
        cdef PositionAxis axis
        shape = (<object>mask).shape
        for dim in range(ndim):
            if mask.shape[dim] != axes[dim].n or not axes[dim].n:
                refuse(f"a mask of shape {shape} here")
        if not is_alone:
            mask = mask if cnp.PyArray_IS_C_CONTIGUOUS(mask) else packed(mask, mask.descr)
            for dim, indices in enumerate(select(self.name, mask, shape, None, None)):
                self.add_indices(indices, axes[dim])
            return ndim
        self.mask, self.ndim, self.plan.size = mask, 1, cnp.PyArray_SIZE(mask)
        for dim in reversed(range(ndim)):
            axis.length, axis.strides[0] = axes[dim].n, axes[dim].stride
            self.add_position_axis(&axis, 1)
        return ndim

    cdef void add_position_axis(self, const PositionAxis* axis, int count) noexcept:
        """Add the next axis outwards, as part of the last one if all `count` strides allow it."""
        cdef PositionAxis* last = &self.plan.axes[max(self.plan.ndim - 1, 0)]
        cdef bint merges = self.plan.ndim > 0
        cdef int k
        for k in range(count):
            merges &= axis.strides[k] == last.length * last.strides[k]
        if merges:
            last.length *= axis.length
        elif axis.length != 1:
            self.plan.axes[self.plan.ndim] = axis[0]
            self.plan.ndim += 1

    cdef int broadcast(self) except -1:
        """Find the positions' shape from the index arrays, and put its axes in C order."""
        cdef cnp.ndarray indices
        cdef int dim
        cdef Py_ssize_t length
        for indices in self.indices:
            self.ndim = max(self.ndim, indices.ndim)
        if self.ndim + self.plan.slice_ndim > 64:
            refuse("a result of more than 64 dimensions")
        cdef double size = self.slice_size * <double>self.array.descr.itemsize
        self.positions = 1
        for dim in range(self.ndim):
            self.shape[dim], self.order[dim] = 1, self.ndim - 1 - dim
            for indices in self.indices:
                length = indices.shape[dim - self.ndim + indices.ndim] if dim >= self.ndim - indices.ndim else 1
                if not length or (length != 1 and self.shape[dim] != 1 and self.shape[dim] != length):
                    refuse("index arrays that are empty or do not broadcast")
                self.shape[dim] = max(self.shape[dim], length)
            self.positions, size = self.positions * self.shape[dim], size * self.shape[dim]
        if size > 2. ** 60:
            refuse("so large a result")
        return 0

    cdef bint follow_indices(self) except -1:
        """Order the positions' axes as NumPy's iterator does, and return whether that is not C order.

        An axis moves inwards past another if every index array that varies along both has the smaller stride in it.
        """
        cdef cnp.ndarray indices
        cdef int start, place, earlier, axis, votes, objections
        cdef Py_ssize_t own, other
        cdef bint moved = False
        for start in range(1, self.ndim):
            axis, place = self.order[start], start
            for earlier in reversed(range(start)):
                votes = objections = 0
                for indices in self.indices:
                    own = abs(broadcast_stride(indices, axis, self.ndim))
                    other = abs(broadcast_stride(indices, self.order[earlier], self.ndim))
                    votes, objections = votes + (0 < own < other), objections + (0 < other <= own)
                if objections:
                    break
                place = earlier if votes else place
            for earlier in reversed(range(place, start)):
                self.order[earlier + 1] = self.order[earlier]
            self.order[place], moved = axis, moved or place != start
        return moved

    cdef int lay_out_positions(self) except -1:
        cdef PositionAxis axis
        cdef cnp.ndarray indices
        cdef int dim, k
        for dim in range(self.ndim):
            axis.length = self.shape[self.order[dim]]
            for k, indices in enumerate(self.indices):
                axis.strides[k] = broadcast_stride(indices, self.order[dim], self.ndim)
                if axis.strides[k] and indices.shape[self.order[dim] - self.ndim + indices.ndim] != axis.length:
                    refuse("an index that was reshaped during the call")
            self.add_position_axis(&axis, self.plan.count)
        self.plan.size = self.positions
        return 0

    cdef void sort_slices(self, int* order) noexcept:
        """List the slice's axes from the innermost in the indexed array on. Of equal strides, the later is inner."""
        cdef int dim, place
        for dim in range(self.plan.slice_ndim):
            place = dim
            while place and abs(self.plan.slices[order[place - 1]].array) >= abs(self.plan.slices[dim].array):
                order[place], place = order[place - 1], place - 1
            order[place] = dim

    cdef void cut_slice(self) noexcept:
        """Merge the slice's axes, whose strides in the values are set, and choose the piece and the tile."""
        cdef Subscript* plan = &self.plan
        cdef SliceAxis merged[64]
        cdef SliceAxis axis
        cdef int order[64]
        cdef int dim, n = 0, first
        self.sort_slices(order)
        for dim in range(plan.slice_ndim):
            axis = plan.slices[order[dim]]
            if n and axis.array == merged[n - 1].length * merged[n - 1].array and (
                axis.values == merged[n - 1].length * merged[n - 1].values
            ):
                merged[n - 1].length *= axis.length
            elif axis.length != 1:
                merged[n], n = axis, n + 1
        plan.width = self.array.descr.itemsize
        first = n and merged[0].array == merged[0].values == plan.width <= MAX_PIECE_BYTES // merged[0].length
        plan.width *= merged[0].length if first else 1
        plan.slices[0], plan.slice_ndim, plan.tiles = SliceAxis(1, 0, 0), max(n - first, 1), 1
        for dim in range(first, n):
            plan.slices[dim - first] = merged[dim]
            plan.tiles *= merged[dim].length if dim > first else 1
        axis = plan.slices[0]
        if abs(axis.array) <= LINE_BYTES or abs(axis.array) < self.reach(NULL) or (
            cnp.PyArray_NBYTES(self.array) <= BLOCK_BYTES
        ):
            plan.tile = <int>TILE_BYTES // plan.width
        elif abs(axis.values) > LINE_BYTES or not axis.values:  # positions are closer together on both sides
            plan.tile = 1
        else:  # the move transposes, so a tile is a few cache lines of the values
            plan.tile = min(2 * <int>LINE_BYTES // plan.width, 16)
        plan.tile = max(1, min(plan.tile, axis.length))
        plan.tiles *= (axis.length + plan.tile - 1) // plan.tile
        plan.columns = max(1, min(<int>MAX_POSITIONS, <int>BLOCK_BYTES // (plan.width * plan.tile)))

    cdef Py_ssize_t reach(self, Py_ssize_t* low) noexcept:
        """Return the distance between the least and the greatest offset of a position, and give the least."""
        cdef Py_ssize_t k, span, total = 0
        for k in range(self.plan.count or self.plan.ndim):
            if self.plan.count:
                span = (self.plan.indexed[k].n - 1) * self.plan.indexed[k].stride
            else:
                span = (self.plan.axes[k].length - 1) * self.plan.axes[k].strides[0]
            total += abs(span)
            if low:
                low[0] += min(span, 0)
        return total

    cdef int count_mask(self) except -1:
        """Count the positions that the mask selects, by blocks. The slice must have been cut."""
        cdef Selection selection
        cdef Py_ssize_t blocks = (self.plan.size + self.plan.columns - 1) // self.plan.columns, i, n = 0
        self.totals = PyBytes_FromStringAndSize(NULL, 8 * (blocks + 1))
        cdef int64_t* totals = <int64_t*><char*>self.totals
        selection.totals, selection.size, selection.block = <size_t>totals, self.plan.size, self.plan.columns
        launch_now(self.name, COUNT, blocks, <int>COUNT_GRAIN_BYTES // selection.block, (self.mask,), &selection)
        for i in range(blocks):
            totals[i], n = n, n + totals[i]
        totals[blocks] = self.positions = self.shape[0] = n
        self.plan.totals = <size_t>totals
        return 0

    cdef int run(self, int mode, cnp.ndarray values) except -1:
        cdef Subscript* plan = &self.plan
        cdef Py_ssize_t reach = self.reach(&plan.low), dim, width, height, grain, tiles = plan.tiles
        for dim in range(plan.ndim, 2):
            plan.axes[dim].length = 1
        plan.ndim, width, height = max(plan.ndim, 2), plan.axes[0].length, plan.axes[1].length
        if plan.count:
            plan.rows, plan.columns = max(1, min(plan.columns // width, height)), min(plan.columns, width)
            plan.blocks = (width + plan.columns - 1) // plan.columns * ((height + plan.rows - 1) // plan.rows)
            plan.blocks *= plan.size // (width * height)
        else:
            plan.rows, plan.blocks = 1, (plan.size + plan.columns - 1) // plan.columns
        cdef Py_ssize_t lookup = <int>LOOKUP_BYTES if plan.count else 1, block = plan.rows * plan.columns
        cdef Py_ssize_t cost = plan.width * plan.tile + lookup
        cdef tuple arrays = (self.array, values, *self.indices) if plan.count else (self.array, values, self.mask)
        if mode == SCATTER and plan.count:
            plan.mode, plan.tiles = CHECK, 1
            self.launch(plan.blocks, <int>GRAIN_BYTES // (8 * plan.count * block), arrays)
        plan.mode, plan.tiles, plan.far = mode, tiles, plan.count and reach > CACHED_BYTES
        # Repeated writes of one value may race, but if they are many, threads would fight over their cache lines.
        if mode == GATHER or not plan.count or (plan.far and not plan.pitch and reach >= plan.size * plan.width // 2):
            return self.launch(plan.blocks * tiles, <int>GRAIN_BYTES // (cost * block), arrays)
        plan.parts, grain = 1, <int>GRAIN_BYTES // cost // plan.size
        if plan.far and not grain:
            plan.parts = max(1, min(thread_count() // tiles, <int>MAX_PARTS))
        plan.share = reach // plan.parts + 1
        # Each call of the kernel reads all the indices, so there is one call for each thread.
        return self.launch(tiles * plan.parts, max(grain, tiles * plan.parts // thread_count()), arrays)

    cdef int launch(self, Py_ssize_t items, Py_ssize_t grain, tuple arrays) except -1:
        if not launch_now(self.name, MOVE, items, grain, arrays, &self.plan):
            return 0
        if self.plan.count:
            raise IndexError(f"{self.name}: an index is out of bounds for shape {(<object>self.array).shape}")
        raise RuntimeError(f"{self.name}: the mask was changed during the call")

    cdef inline int result_axis(self, int slice_axis) noexcept:
        return slice_axis + (self.ndim if slice_axis >= self.place else 0)

    cdef object gather(self, bint is_lone_array):
        """Return a new array of the selected elements. As in NumPy, its positions lie outside its slices in memory."""
        cdef Py_ssize_t shape[64]
        cdef Py_ssize_t strides[64]
        cdef int order[64]
        cdef int dim, slice_ndim = self.plan.slice_ndim
        cdef Py_ssize_t step = self.array.descr.itemsize
        cdef cnp.ndarray first
        if self.mask is None:
            self.broadcast()
            first = self.indices[0]
            if is_lone_array and cnp.PyArray_ISFARRAY_RO(first) and first.descr.type_num == cnp.NPY_INTP and (
                not cnp.PyArray_IS_C_CONTIGUOUS(first)
            ):
                for dim in range(self.ndim):
                    self.order[dim] = dim
            elif self.slice_size == 1:
                self.follow_indices()
            self.lay_out_positions()
        elif not cnp.PyArray_IS_C_CONTIGUOUS(self.mask):
            self.mask = packed(self.mask, self.mask.descr)
        self.sort_slices(order)
        for dim in order[:slice_ndim]:
            shape[self.result_axis(dim)] = self.plan.slices[dim].length
            strides[self.result_axis(dim)] = self.plan.slices[dim].values = step
            step *= self.plan.slices[dim].length
        self.plan.pitch = step
        self.cut_slice()
        if self.mask is not None:
            self.count_mask()
        for dim in self.order[:self.ndim]:
            shape[self.place + dim], strides[self.place + dim] = self.shape[dim], step
            step *= self.shape[dim]
        if not step and slice_ndim:
            refuse("a mask that selects no slice")
        made = new_array(self.array.descr, self.ndim + slice_ndim, shape, &strides[0] if step else NULL, step)
        if step:
            self.run(GATHER, made)
        return made

    cdef int check_write_order(self) except -1:
        """Refuse index arrays that NumPy would not walk in C order, as another of repeated writes would then win."""
        cdef cnp.ndarray indices
        cdef int dim
        cdef bint advances
        if self.follow_indices():
            refuse("index arrays that are not in C order")
        for dim in range(self.ndim if self.ndim + self.plan.count > 2 else 0):
            advances = self.shape[dim] == 1
            for indices in self.indices:
                advances |= broadcast_stride(indices, dim, self.ndim) > 0
            if not advances:
                refuse("index arrays that are all reversed or broadcast")
        return 0

    cdef int set_value_strides(self, cnp.ndarray values) except -1:
        """Broadcast the values. Return whether they have one stride from each position to the next, which is set."""
        cdef int ndim = self.ndim + self.plan.slice_ndim, dim, axis
        cdef Py_ssize_t length, stride, passed = 1
        cdef bint is_even = True
        for dim in range(values.ndim):
            axis, length = dim + ndim - values.ndim, values.shape[dim]
            if length == 1 or (self.mask is not None and axis == self.place):  # a mask is counted later
                continue
            if axis < 0 or length != (
                self.plan.slices[axis].length if axis < self.place
                else self.shape[axis - self.place] if axis < self.place + self.ndim
                else self.plan.slices[axis - self.ndim].length
            ):
                refuse(f"values of shape {(<object>values).shape} here")
        for dim in range(self.plan.slice_ndim):
            self.plan.slices[dim].values = broadcast_stride(values, self.result_axis(dim), ndim)
        for dim in reversed(range(self.ndim)):
            stride = broadcast_stride(values, self.place + dim, ndim)
            if passed == 1:
                self.plan.pitch = stride
            is_even &= self.shape[dim] == 1 or stride == passed * self.plan.pitch
            passed *= self.shape[dim]
        return is_even

    cdef cnp.ndarray spread(self, cnp.ndarray values):
        """Return a copy of the values in C order, which is broadcast along the positions' axes."""
        shape = [1] * (self.ndim + self.plan.slice_ndim - values.ndim) + list((<object>values).shape)
        cdef int first = len(shape) - self.ndim - self.plan.slice_ndim + self.place, dim
        for dim in range(self.ndim):
            shape[first + dim] = self.shape[dim]
        return packed(np.broadcast_to(values, shape), values.descr)

    cdef int scatter(self, object value) except -1:
        cdef cnp.ndarray array = self.array, values, indices
        cdef bint is_whole_mask = self.mask is not None and not self.plan.slice_ndim
        cdef int k, axis
        if cnp.PyArray_FLAGS(array) & (cnp.NPY_ARRAY_WRITEABLE | -65536) != cnp.NPY_ARRAY_WRITEABLE:
            refuse("an array that is read-only, or warns of writes")
        if may_overlap_itself(array):
            refuse("an array that overlaps itself")
        values = as_values(value, array.descr)
        if is_whole_mask and values.ndim > 1:
            refuse("values of several dimensions under a mask of the whole array")
        # Under such a mask NumPy makes no copy of what overlaps the array, so its result follows from its own loop.
        if may_overlap(values, array):
            values = refuse("values that overlap a masked array") if is_whole_mask else compact_copy(values)
        if self.mask is None:
            self.broadcast()
            if cnp.PyArray_SIZE(values) > 1:
                self.check_write_order()
            for k, indices in enumerate(self.indices):
                self.indices[k] = compact_copy(indices) if may_overlap(indices, array) else indices
            self.lay_out_positions()
        elif may_overlap(self.mask, array):
            if is_whole_mask and not is_same_view(self.mask, array):
                refuse("a mask that overlaps the array")
            self.mask = packed(self.mask, self.mask.descr)
        elif not cnp.PyArray_IS_C_CONTIGUOUS(self.mask):
            self.mask = packed(self.mask, self.mask.descr)
        if not cnp.PyArray_EquivTypes(values.descr, array.descr):
            values = packed(values, array.descr)
        if not self.set_value_strides(values) and self.mask is None:
            values = self.spread(values)
            self.set_value_strides(values)
        axis = self.place + values.ndim - 1 - self.plan.slice_ndim
        cdef Py_ssize_t given = values.shape[axis] if axis >= 0 and self.mask is not None else 1
        self.cut_slice()
        if given != 1:
            self.count_mask()
            if given != self.positions:
                refuse(f"{given} values for a mask that selects {self.positions}")
        return self.run(SCATTER, values) if given else 0


cdef cnp.ndarray as_values(object value, cnp.dtype dtype):
    """Return what is assigned as an array. A scalar gets `dtype` by NumPy's own rules and with its errors."""
    if cnp.PyArray_CheckExact(value):
        if (<cnp.ndarray>value).descr.kind == b"c" and dtype.kind != b"c":
            refuse("complex values for a real array")
        return value
    if not (type(value) in (float, int, bool, complex) or isinstance(value, np.generic)):
        refuse(f"a {type(value).__name__} as values")
    Py_INCREF(dtype)
    return PyArray_FromAny(value, dtype, 0, 0, cnp.NPY_ARRAY_FORCECAST, NULL)


def getitem(a, index):
    """Return `a[index]`, for an index with a mask or an array of integers in it."""
    cdef Move move = Move.__new__(Move)
    move.parse("getitem", a, index)
    return move.gather(move.array.ndim == 1 and (type(index) is not tuple or len(<tuple>index) == 1))


def setitem(a, index, value, str name="setitem"):
    """Do `a[index] = value`, for an index with a mask or an array of integers in it."""
    cdef Move move = Move.__new__(Move)
    move.parse(name, a, index)
    move.scatter(value)


def compress(str name, cnp.ndarray a, int axis, cnp.ndarray mask):
    """Return a tuple of one array in C order, with the slices along `axis` that a contiguous mask of bools selects."""
    cdef Move move = Move.__new__(Move)
    cdef Py_ssize_t shape[64]
    cdef Py_ssize_t size = a.descr.itemsize
    cdef int dim
    if a.ndim == 1 and a.shape[0]:
        move.parse(name, a, mask)
        return (move.gather(True),)
    for dim in range(a.ndim):
        shape[dim] = PyArray_CountNonzero(mask) if dim == axis else a.shape[dim]
        size *= shape[dim]
    made = new_array(a.descr, a.ndim, shape, NULL, size)
    if size:
        move.parse(name, a, (slice(None),) * axis + (mask,))
        move.set_value_strides(made)
        move.cut_slice()
        move.count_mask()
        if move.positions != shape[axis]:
            raise RuntimeError(f"{name}: the mask was changed during the call")
        move.run(GATHER, made)
    return (made,)
