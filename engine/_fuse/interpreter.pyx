"""A loop made of other loops. It runs them one after another on a tile small enough to stay in the L1 cache."""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from engine._core.cpu cimport find_loop, transfer
from engine._loops.resolution cimport LoopTable, Resolution
from engine._core.fenv cimport (
    FE_DIVBYZERO, FE_INVALID, FE_OVERFLOW, FE_UNDERFLOW, feclearexcept, feraiseexcept, fetestexcept,
)
from engine._core.allocator cimport allocate_scratch
from engine._iterator cimport Options, release, take_operands
from engine._kernels.abi cimport FLOAT32, ITEMSIZES, READ_AHEAD_STREAMS, Cast, Hints, Loop, Transfer
from engine._kernels.fuse.chain cimport LONGEST_CHAIN, Chain, Link
from engine._loops.buffering cimport LINE
from engine._loops.for_each cimport NO_MEMORY
from engine._loops.operands cimport MAX_OPERANDS, Iter, Operand

from engine._generated.table import GRAIN_BYTES

cnp.import_array()

# asv_bench/benchmarks/fusion.py measures the first three.
cdef enum:
    TILE_BYTES = 4096  # of the widest value
    BUFFERS_BYTES = 24576  # of all buffers together, as long as that leaves a tile of SMALLEST_TILE items
    SMALLEST_TILE = 64
    STACK_BYTES = 32768
    CONSTANT_BYTES = 16
    STATUSES = 1 << 16  # per instruction

# Each works on slots. Those are the outputs, the inputs, the constants and the buffers, numbered in that order.
cdef struct Instruction:
    Loop loop  # null for a cast
    Cast cast
    void* contexts[2]  # the second where the outputs may bypass the cache
    bint takes_hints, may_stream  # a generated loop does, in place of a context
    bint reads_ahead
    int outputs, count
    int ignored  # floating-point flags
    int failure  # for a guard, the status with which it refuses; else what is added to the loop's own
    int slots[MAX_OPERANDS]
    int sizes[MAX_OPERANDS]
    Chain chains[2]  # the contexts of a chain

cdef struct Code:
    const Instruction* instructions
    const Transfer* transfer
    char* constants
    Loop fence
    int length, outputs, operands, first_buffer, slots
    int readers  # instructions that read ahead
    bint streams
    Py_ssize_t tile, buffer_bytes

cdef struct Slot:
    char* data
    Py_ssize_t stride

OPCODES = {  # as the kernels number them
    name: number for number, name in
    enumerate("load store add subtract subtract_from multiply divide divide_into square negate store_last".split())
}
cdef dict FLAGS = {"divide": FE_DIVBYZERO, "over": FE_OVERFLOW, "under": FE_UNDERFLOW, "invalid": FE_INVALID}


cdef inline int execute(
    const Code* code, const Instruction* step, Slot* slots, Py_ssize_t n, bint streams, Hints* hints
) noexcept nogil:
    """What depends on scalars alone is computed for one item, unless it is an output."""
    cdef char* data[MAX_OPERANDS]
    cdef Py_ssize_t strides[MAX_OPERANDS]
    cdef Py_ssize_t varies = 0
    cdef double single[2]
    cdef int index, status = 0, before = 0
    for index in range(step.outputs, step.count):
        data[index], strides[index] = slots[step.slots[index]].data, slots[step.slots[index]].stride
        varies |= strides[index]
    for index in range(step.outputs):
        varies |= step.slots[index] < code.outputs
    for index in range(step.outputs):
        data[index], strides[index] = slots[step.slots[index]].data, step.sizes[index]
        slots[step.slots[index]].stride = step.sizes[index] if varies else 0
    if step.ignored:
        before = fetestexcept(step.ignored)
        feclearexcept(before)
    if step.takes_hints:
        hints.stream = streams and step.may_stream
        status = step.loop(data, strides, n if varies else 1, hints)
    elif step.loop:
        status = step.loop(data, strides, n if varies else 1, step.contexts[streams])
    elif strides[1] or not varies:
        step.cast(data[0], data[1], n if varies else 1)
    else:
        step.cast(<char*>single, data[1], 1)
        code.transfer.copy_2d(data[0], step.sizes[0], 0, <char*>single, 0, 0, n, 1, step.sizes[0])
    if step.ignored:
        index = fetestexcept(step.ignored)
        if index:
            feclearexcept(index)
        if before:
            feraiseexcept(before)
        if step.outputs == 0 and index:
            return step.failure
    return step.failure + min(status & 0x7fffffff, STATUSES - 1) if status else 0


cdef inline int share_streams(Hints* hints, const char** streams, int left, int readers) noexcept nogil:
    """Gives a loop its share of the first `left` streams, and returns how many are then left.

    The costly loops fetch the next tile of each operand as they go. Else waiting for memory and computing would take
    turns.
    """
    cdef int index, share = min((left + readers - 1) // readers, <int>READ_AHEAD_STREAMS)
    for index in range(READ_AHEAD_STREAMS):
        hints.ahead[index] = streams[left - 1 - min(index, share - 1)]
    return left - share


cdef int run_tiles(
    const Code* code, char* const* data, const Py_ssize_t* strides, Py_ssize_t n, char* scratch
) noexcept nogil:
    cdef char* buffers = scratch + (-<size_t>scratch & (LINE - 1))
    cdef char* spare = buffers + (code.slots - code.first_buffer) * code.buffer_bytes
    cdef Slot* slots = <Slot*>(spare + code.outputs * code.buffer_bytes)
    cdef Py_ssize_t count, start = 0
    cdef const char* ahead[MAX_OPERANDS]
    cdef Hints hints
    cdef int index, other, status, streams, readers
    cdef bint aliased = False
    hints.caller_fences = True
    for index in range(code.operands, code.first_buffer):
        slots[index] = Slot(code.constants + (index - code.operands) * CONSTANT_BYTES, 0)
    for index in range(code.first_buffer, code.slots):
        slots[index].data = buffers + (index - code.first_buffer) * code.buffer_bytes
    for index in range(code.outputs):
        for other in range(code.outputs, code.operands):
            aliased |= data[index] == data[other]
    while start < n:
        count = min(code.tile, n - start)
        streams, readers = 0, code.readers
        for index in range(code.operands):
            slots[index] = Slot(data[index] + start * strides[index], strides[index])
            ahead[streams] = slots[index].data + count * strides[index]
            streams += count == code.tile and strides[index] != 0 and not (code.streams and index < code.outputs)
        for index in range(code.outputs if aliased else 0):  # an input may still be needed when an output is ready
            slots[index].data = spare + index * code.buffer_bytes
        for index in range(code.length):
            hints.ahead[0] = NULL
            if streams and code.instructions[index].reads_ahead:
                streams = share_streams(&hints, ahead, streams, readers)
                readers -= 1
            status = execute(code, &code.instructions[index], slots, count, code.streams and not aliased, &hints)
            if status:
                return status
        for index in range(code.outputs if aliased else 0):
            memcpy(data[index] + start * strides[index], slots[index].data, count * slots[index].stride)
        start += count
    if code.streams:
        code.fence(NULL, NULL, 0, NULL)
    return 0


cdef int run_program(char* const* data, const Py_ssize_t* strides, Py_ssize_t n, void* context) noexcept nogil:
    cdef const Code* code = <const Code*>context
    cdef char stack[STACK_BYTES]
    cdef size_t size = LINE + (code.slots - code.first_buffer + code.outputs) * code.buffer_bytes
    size += code.slots * sizeof(Slot)
    if size <= STACK_BYTES:
        return run_tiles(code, data, strides, n, stack)
    cdef char* memory = allocate_scratch(size)
    cdef int status = run_tiles(code, data, strides, n, memory) if memory else NO_MEMORY
    free(memory)
    return status


@cython.final
cdef class Call:
    """Call(op, inputs, dtype, signature, casting)

    How an elementwise op would take these inputs, of which the arrays are meta arrays. For each operand, outputs
    first, `chains` has the DTypes in memory, after promotion, and in the loop. `packed` has the bytes of each input
    that is a Python scalar. If no kernel takes the inputs, `dtypes` is None.
    """

    cdef Resolution resolution
    cdef readonly object op, dtypes, guard_error
    cdef readonly list chains, packed
    cdef readonly Py_ssize_t grain
    cdef readonly bint only_casts

    def __cinit__(self, op, list inputs, dtype, signature, casting):
        cdef LoopTable table = op._table
        cdef PyObject* operands[MAX_OPERANDS]
        cdef Options options = Options(NULL, NULL, NULL, NULL, NULL)
        cdef const Operand* operand
        cdef Iter it
        cdef int index
        options.dtype = <PyObject*>NULL if dtype is None else <PyObject*>dtype
        options.signature = <PyObject*>NULL if signature is None else <PyObject*>signature
        options.casting = <PyObject*>NULL if casting is None else <PyObject*>casting
        for index in range(table.nout + table.nin):
            operands[index] = <PyObject*>NULL if index < table.nout else <PyObject*>inputs[index - table.nout]
        self.op, self.chains, self.packed = op, [], []
        try:
            self.resolution = take_operands(&it, table, &operands[table.nout], operands, &options)
            if self.resolution is None:
                return
            for index in range(it.count):
                operand = &it.operands[index]
                self.chains.append((operand.stored, operand.nominal, operand.compute))
                if index >= it.outputs:
                    is_scalar = type(inputs[index - it.outputs]) in (int, float, complex)
                    self.packed.append(operand.data[:operand.itemsize] if is_scalar else None)
        finally:
            release(&it)
        self.dtypes, self.grain = self.resolution.dtypes, self.resolution.grain
        self.only_casts, self.guard_error = self.resolution.only_casts, self.resolution.spec.guard_error

    def error(self, int status):
        return self.resolution.error(self.op.__name__, status)


@cython.final
cdef class Program:
    """Program(instructions, outputs, inputs, constants, buffers)

    An instruction is (what, slots, dtypes, ignored, last): a Call, "cast", a chain's links, or a Call with no
    output among the slots for its guard; its operands' slots and DTypes, outputs first; the names of the
    floating-point errors that it keeps quiet; and whether it writes only outputs that nothing reads afterwards.
    `constants` holds bytes.
    """

    cdef Code codes[2]  # the second for outputs that may bypass the cache
    cdef list instructions

    def __cinit__(self, list instructions, int outputs, int inputs, list constants, int buffers):
        cdef Code* code = &self.codes[0]
        cdef Instruction* steps = <Instruction*>calloc(len(instructions), sizeof(Instruction))
        cdef int index, widest = 1
        code.instructions, code.constants = steps, <char*>calloc(len(constants) + 1, CONSTANT_BYTES)
        if steps == NULL or code.constants == NULL:
            raise MemoryError("fuse: no memory is left for a plan")
        self.instructions, code.transfer, code.fence = instructions, transfer(), find_loop("chains", "fence")
        for index, value in enumerate(constants):
            memcpy(code.constants + index * CONSTANT_BYTES, <const char*>value, len(value))
        for index, (what, slots, dtypes, ignored, last) in enumerate(instructions):
            assemble(&steps[index], what, slots, dtypes, last)
            steps[index].ignored |= sum([FLAGS[name] for name in ignored])
            code.readers += steps[index].reads_ahead
            steps[index].failure = (index + 1) * STATUSES
            widest = max(widest, max([ITEMSIZES[<int>dtype] for dtype in dtypes]))
        code.length, code.outputs, code.operands = len(instructions), outputs, outputs + inputs
        code.first_buffer = code.operands + len(constants)
        code.slots = code.first_buffer + buffers
        code.tile = min(<int>TILE_BYTES, BUFFERS_BYTES // (buffers + outputs)) // widest // SMALLEST_TILE
        code.tile = max(code.tile, 1) * SMALLEST_TILE
        code.buffer_bytes = code.tile * widest
        self.codes[1] = code[0]
        self.codes[1].streams = True

    def __dealloc__(self):
        free(<void*>self.codes[0].instructions)
        free(self.codes[0].constants)

    @property
    def addresses(self):
        """Of the loop, its context, and its context for outputs that may bypass the cache."""
        return <size_t>run_program, <size_t>&self.codes[0], <size_t>&self.codes[1]

    @property
    def tile(self):
        return self.codes[0].tile

    @property
    def buffer_bytes(self):
        return self.codes[0].buffer_bytes

    def error(self, name, status):
        """The exception for a status of the loop: that of the op which failed."""
        index, status = divmod(status, STATUSES)
        call = self.instructions[index - 1][0]
        return call.error(status) if status else ValueError(f"{call.op.__name__}: {call.guard_error}")


cdef int assemble(Instruction* step, what, tuple slots, tuple dtypes, bint last) except -1:
    cdef Resolution resolution
    step.count = len(slots)
    for index in range(step.count):
        step.slots[index], step.sizes[index] = slots[index], ITEMSIZES[<int>dtypes[index]]
    if what == "cast":
        step.outputs, step.cast = 1, transfer().cast[<int>dtypes[1]][<int>dtypes[0]]
        if step.cast == NULL:
            raise TypeError("fuse: the engine has no cast between these dtypes")
        return 0
    if type(what) is list:
        return assemble_chain(step, what, dtypes[0])
    resolution = (<Call?>what).resolution
    if step.count == 1:
        step.loop, step.ignored = resolution.guard, FE_INVALID
    else:
        step.loop, step.outputs = resolution.loop, what.op.nout
        step.contexts[0] = resolution.context
        step.contexts[1] = resolution.streaming_context if last else resolution.context
        step.takes_hints, step.may_stream = resolution.spec.owner is None, last
        step.reads_ahead = step.takes_hints and what.op._spec.grain_bytes < GRAIN_BYTES["cheap"]
    return 0


cdef int assemble_chain(Instruction* step, list links, int dtype) except -1:
    cdef Chain* chain = &step.chains[0]
    if len(links) > LONGEST_CHAIN:
        raise ValueError("fuse: the chain is too long")
    for opcode, operand in links:
        chain.links[chain.length] = Link(1 << opcode, operand)
        chain.length += 1
        step.outputs += opcode in (OPCODES["store"], OPCODES["store_last"])
    chain.outputs, chain.operands = step.outputs, step.count
    step.chains[1] = chain[0]
    step.chains[1].streams = True
    step.loop = find_loop("chains", "float32" if dtype == FLOAT32 else "float64")
    step.contexts[0], step.contexts[1] = chain, &step.chains[1]
    return 0
