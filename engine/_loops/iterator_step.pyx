"""Keep an iterator that was built on placeholders in a plan, and point it at each call's arrays."""

cimport cython
cimport numpy as cnp
from libc.string cimport memcpy

from engine._core.plan cimport Symbol
from engine._loops.execution cimport compute
from engine._loops.operands cimport Operand

cnp.import_array()


cdef inline char* move(void* field, char* saved, size_t size, bint restoring) noexcept:
    memcpy(field if restoring else <void*>saved, <void*>saved if restoring else field, size)
    return saved + size


cdef inline char* move_iterator(Iter* it, char* saved, bint restoring) noexcept:
    """Copy the used parts of an iterator, which are a small share of it, to or from `saved`. Return the copy's end."""
    cdef int dim, index
    saved = move(it, saved, <char*>it.operands - <char*>it, restoring)
    for index in range(it.count + it.masked):
        saved = move(&it.operands[index], saved, sizeof(Operand), restoring)
    for dim in range(it.ndim):
        saved = move(&it.shape[dim], saved, sizeof(Py_ssize_t), restoring)
        saved = move(it.strides[dim], saved, (it.count + it.masked) * sizeof(Py_ssize_t), restoring)
    return saved


cdef class IteratorStep(Step):
    cdef int save(self, Plan plan, Iter* it, list arrays) except -1:
        """Keep a copy of `it`. Its operands are the layouts of the symbols among `arrays`, or else constants."""
        cdef Iter room
        cdef char* saved = <char*>&room
        cdef dict symbols = {id((<Symbol>x).layout): plan.use(x) for x in arrays if isinstance(x, Symbol)}
        cdef int index
        it.meta = False
        self.saved, self.sources = saved[:move_iterator(it, saved, False) - saved], []
        for index in range(it.count + it.masked):
            array = <object>it.operands[index].array if it.operands[index].array else None
            self.sources.append(symbols.get(id(array), array))
        return 0

    cdef void restore(self, Iter* it, list frame) noexcept:
        """Fill `it`, which borrows its arrays and so must not be released."""
        cdef Operand* operand
        cdef Symbol symbol
        cdef int index
        move_iterator(it, self.saved, True)
        for index in range(it.count + it.masked):
            operand, source = &it.operands[index], self.sources[index]
            if isinstance(source, Symbol):
                symbol = <Symbol>source
                operand.data += (<cnp.ndarray>frame[symbol.slot]).data + symbol.offset - symbol.layout.data
            elif source is None and index >= it.outputs:
                operand.data = <char*>operand.scalar


@cython.final
cdef class ForEach(IteratorStep):
    """Run an elementwise op's loop."""

    cdef int run(self, list frame) except -1:
        cdef Iter it
        self.restore(&it, frame)
        return compute(&it, self.resolution, self.resolution.grain, self.name)
