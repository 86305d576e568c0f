"""A loop made of other loops. It runs them one after another on a tile small enough to stay in the cache.

A generated loop is one such instruction. The instructions that it stands for follow it, and run only if it declines.
"""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from engine._core.allocator cimport allocate_scratch
from engine._core.cpu cimport transfer
from engine._core.fenv cimport (
    FE_DIVBYZERO, FE_INVALID, FE_OVERFLOW, FE_UNDERFLOW, feclearexcept, feraiseexcept, fetestexcept,
)
from engine._fuse.codegen.launch cimport Launcher, Variant, Variants, launch
from engine._iterator cimport Options, release, take_operands
from engine._kernels.abi cimport ITEMSIZES, READ_AHEAD_STREAMS, Cast, Hints, Loop, Transfer
from engine._loops.buffering cimport LINE
from engine._loops.for_each cimport NO_MEMORY, Block, BlockLoop, run_as_block
from engine._loops.operands cimport MAX_OPERANDS, Iter, Operand
from engine._loops.resolution cimport LoopTable, Resolution

from engine._generated.table import GRAIN_BYTES

cnp.import_array()


cdef extern from * nogil:
    """
    #ifdef __x86_64__
    #define engine_end_streaming() __builtin_ia32_sfence()
    #else
    #define engine_end_streaming()
    #endif
    """
    void end_streaming "engine_end_streaming"()  # orders the stores that have bypassed the cache

# asv_bench/benchmarks/fusion.py measures the first three.
cdef enum:
    TILE_BYTES = 8192  # of the widest value; starting an instruction costs as much as computing 1 KiB
    BUFFERS_BYTES = 49152  # of all buffers together, as long as that leaves a tile of SMALLEST_TILE items
    SMALLEST_TILE = 64
    STACK_BYTES = 2048  # more scratch memory comes from the heap
    CONSTANT_BYTES = 16
    STATUSES = 1 << 16  # per instruction
    MAX_INSTRUCTIONS = (1 << 15) - 1  # whose statuses fit an int

# Each works on slots. Those are the outputs, the inputs, the constants and the buffers, numbered in that order.
cdef struct Instruction:
    # One of these three is set.
    Loop loop
    Cast cast
    Variants* generated
    int parts  # the instructions after a generated loop that it stands for
    void* contexts[2]  # the second where the outputs may bypass the cache
    bint takes_hints  # a compiled formula does, in place of a context
    bint reads_ahead
    unsigned final  # a bit for each of its outputs that is one of the program's, and is not read again
    int outputs, count
    int ignored  # floating-point flags
    int failure  # for a guard, the status with which it refuses; else what is added to the loop's own
    int slots[MAX_OPERANDS]
    int sizes[MAX_OPERANDS]

cdef struct Code:
    BlockLoop loop
    const Instruction* instructions
    const Transfer* transfer
    char* constants
    int length, outputs, operands, first_buffer, slots
    int readers  # instructions that read ahead
    int widest
    bint streams
    bint is_one_loop  # the first instruction is a generated loop that does everything
    unsigned read_later[MAX_OPERANDS]  # for each output, a bit for each input that is read after it is written
    Py_ssize_t tile
    # For `loop.fold`: the generated loop that does it, if there is one, and else the loop that combines two rows.
    Variants* folding
    Loop combine

cdef struct Slot:
    char* data
    Py_ssize_t stride, row_stride

cdef dict FLAGS = {"divide": FE_DIVBYZERO, "over": FE_OVERFLOW, "under": FE_UNDERFLOW, "invalid": FE_INVALID}


cdef inline int call_by_rows(
    const Code* code, const Instruction* step, Block* block, bint streams, Hints* hints
) noexcept nogil:
    cdef double single[2]
    cdef Py_ssize_t row, n = block.columns
    cdef int index, status = 0, size = step.sizes[0]
    hints.stream = streams and step.final == (1ULL << step.outputs) - 1
    for row in range(block.rows):
        for index in range(step.count if row else 0):
            block.data[index] += block.row_strides[index]
        if step.loop:
            status = step.loop(block.data, block.strides, n, hints if step.takes_hints else step.contexts[hints.stream])
        elif block.strides[1] or n == 1:
            step.cast(block.data[0], block.data[1], n)
        else:
            step.cast(<char*>single, block.data[1], 1)
            code.transfer.copy_2d(block.data[0], size, 0, <char*>single, 0, 0, n, 1, size)
        if status:
            return step.failure + min(status & 0x7fffffff, STATUSES - 1)
    return 0


cdef inline void gather_block(
    const Code* code, const Instruction* step, Slot* slots, Block* block, Py_ssize_t columns, Py_ssize_t rows
) noexcept nogil:
    """Collect an instruction's operands, and lay out its buffers. Rows that follow each other in memory become one.

    What is the same in every column or in every row is computed for one, unless it is an output.
    """
    cdef Py_ssize_t varies = 0, differs = 0
    cdef bint continues = rows > 1
    cdef Slot* slot
    cdef int index
    for index in range(step.outputs, step.count):
        slot = &slots[step.slots[index]]
        block.data[index], block.strides[index], block.row_strides[index] = slot.data, slot.stride, slot.row_stride
        varies, differs = varies | slot.stride, differs | slot.row_stride
    for index in range(step.outputs):
        if step.slots[index] < code.outputs:
            varies = differs = True
    block.columns, block.rows = columns if varies else 1, rows if differs else 1
    for index in range(step.outputs):
        slot = &slots[step.slots[index]]
        if step.slots[index] >= code.outputs:
            slot.stride = step.sizes[index] if varies else 0
            slot.row_stride = step.sizes[index] * block.columns if differs and rows > 1 else 0
        block.data[index], block.row_strides[index] = slot.data, slot.row_stride
        block.strides[index] = step.sizes[index]
    for index in range(step.count if continues else 0):
        continues &= block.row_strides[index] == block.strides[index] * block.columns
    if continues:
        block.columns, block.rows = block.columns * block.rows, 1


cdef int run_tile(
    const Code* code, Slot* slots, Py_ssize_t columns, Py_ssize_t rows, bint streams, const char** ahead, int left
) noexcept nogil:
    """Run all instructions. The costly ones fetch from the first `left` addresses of `ahead` as they go."""
    cdef const Instruction* step = code.instructions
    cdef const Variant* variant
    cdef Block block
    cdef Hints hints
    cdef int index, raised, before = 0, status = 0, readers = code.readers
    hints.caller_fences = True
    while step < code.instructions + code.length and not status:
        gather_block(code, step, slots, &block, columns, rows)
        if step.ignored:
            before = fetestexcept(step.ignored)
            feclearexcept(before)
        if step.generated:
            variant = launch(step.generated, &block, step.final if streams else 0)
            for index in range(step.outputs if variant else 0):
                if variant.uniform >> index & 1 and step.slots[index] >= code.outputs:
                    slots[step.slots[index]].stride = 0
        else:
            variant = NULL
            hints.ahead[0] = NULL
            if left and step.reads_ahead and readers:
                left = share_streams(&hints, ahead, left, readers)
                readers -= 1
            status = call_by_rows(code, step, &block, streams, &hints)
        if step.ignored:
            raised = fetestexcept(step.ignored)
            if raised:
                feclearexcept(raised)
            if before:
                feraiseexcept(before)
            if step.outputs == 0 and raised:
                return step.failure
        step += 1 + (step.parts if variant else 0)
    return status


cdef inline int share_streams(Hints* hints, const char** streams, int left, int readers) noexcept nogil:
    """Gives a loop its share of the first `left` streams, and returns how many are then left.

    The costly loops fetch the next tile of each operand as they go. Else waiting for memory and computing would take
    turns.
    """
    cdef int index, share = min((left + readers - 1) // readers, <int>READ_AHEAD_STREAMS)
    for index in range(READ_AHEAD_STREAMS):
        hints.ahead[index] = streams[left - 1 - min(index, share - 1)]
    return left - share


cdef inline bint overwrites_inputs(const Code* code, const Block* block) noexcept nogil:
    """Return whether an output is an input that is still needed when that output is written."""
    cdef int output, index
    for output in range(code.outputs):
        for index in range(code.outputs, code.operands if code.read_later[output] else 0):
            if block.data[output] == block.data[index] and code.read_later[output] >> index & 1:
                return True
    return False


cdef int run_tiles(const Code* code, const Block* block, char* scratch, Py_ssize_t buffer_bytes) noexcept nogil:
    """Cut a block into tiles: pieces of about equal length of a long row, or several short rows."""
    cdef char* buffers = scratch + (-<size_t>scratch & (LINE - 1))
    cdef char* spare = buffers + (code.slots - code.first_buffer) * buffer_bytes
    cdef Slot* slots = <Slot*>(spare + code.outputs * buffer_bytes)
    cdef Py_ssize_t columns, rows, column = 0, row = 0, width = block.columns, height = 1, step
    cdef const char* ahead[MAX_OPERANDS]
    cdef char* data
    cdef int index, status, streams
    cdef bint delays = overwrites_inputs(code, block), is_large = block.columns * block.rows >= code.tile
    if width > code.tile:
        width = ((width - 1) // ((width - 1) // code.tile + 1) + <int>SMALLEST_TILE) & -<int>SMALLEST_TILE
    elif block.rows > 1:
        height = code.tile // width
    for index in range(code.operands, code.first_buffer):
        slots[index] = Slot(code.constants + (index - code.operands) * CONSTANT_BYTES, 0, 0)
    for index in range(code.first_buffer, code.slots):
        slots[index].data = buffers + (index - code.first_buffer) * buffer_bytes
    while row < block.rows:
        columns, rows, streams = min(width, block.columns - column), min(height, block.rows - row), 0
        for index in range(code.operands):
            data = block.data[index] + column * block.strides[index] + row * block.row_strides[index]
            slots[index] = Slot(data, block.strides[index], block.row_strides[index] if rows > 1 else 0)
            step = rows * block.row_strides[index] if columns == block.columns else 0
            ahead[streams] = data + (step or columns * block.strides[index])
            streams += is_large and block.strides[index] != 0 and not (code.streams and index < code.outputs)
        for index in range(code.outputs if delays else 0):
            slots[index].data, slots[index].row_stride = spare + index * buffer_bytes, columns * block.strides[index]
        status = run_tile(code, slots, columns, rows, code.streams and not delays, ahead, streams)
        if status:
            return status
        for index in range(code.outputs if delays else 0):
            step = block.strides[index]
            code.transfer.copy_2d(
                block.data[index] + column * step + row * block.row_strides[index], step, block.row_strides[index],
                slots[index].data, step, slots[index].row_stride, columns, rows, step,
            )
        column += columns
        if column == block.columns:
            column, row = 0, row + rows
    return 0


cdef bint run_one_loop(const Code* code, Variants* variants, const Block* block) noexcept nogil:
    """Compute a block with a generated loop that has the first instruction's operands. Return whether it did."""
    cdef const Instruction* step = code.instructions
    cdef Block own
    cdef int index, slot
    own.columns, own.rows = block.columns, block.rows
    for index in range(step.count):
        slot = step.slots[index]
        own.data[index], own.strides[index] = block.data[slot], block.strides[slot]
        own.row_strides[index] = block.row_strides[slot]
    return launch(variants, &own, step.final if code.streams else 0) != NULL


cdef int run_block(const BlockLoop* loop, const Block* block) noexcept nogil:
    cdef const Code* code = <const Code*>loop
    cdef char stack[STACK_BYTES]
    if code.is_one_loop and run_one_loop(code, code.instructions.generated, block):
        return 0
    cdef Py_ssize_t buffer_bytes = (min(code.tile, block.columns * block.rows) * code.widest + LINE - 1) & -<int>LINE
    cdef size_t size = LINE + (code.slots - code.first_buffer + code.outputs) * buffer_bytes + code.slots * sizeof(Slot)
    cdef char* memory = &stack[0] if size <= STACK_BYTES else allocate_scratch(size)
    cdef int status = run_tiles(code, block, memory, buffer_bytes) if memory else NO_MEMORY
    if memory != stack:
        free(memory)
    return status


cdef int fold_block(const BlockLoop* loop, const Block* block) noexcept nogil:
    """Combine a block's rows from the first on. Without generated code, they are computed into a buffer first."""
    cdef const Code* code = <const Code*>loop
    if code.folding and run_one_loop(code, code.folding, block):
        return 0
    cdef Py_ssize_t row, done = 0, size = block.strides[0], pitch = min(code.tile, block.columns) * size
    cdef char* memory = allocate_scratch(block.rows * pitch)
    cdef char* data[3]
    cdef Py_ssize_t strides[3]
    cdef Block part = block[0]
    cdef int index, status = 0 if memory else <int>NO_MEMORY
    strides[0] = strides[1] = strides[2] = size
    part.data[0], part.row_strides[0] = memory, pitch
    while done < block.columns and not status:
        part.columns = min(code.tile, block.columns - done)
        status = run_block(loop, &part)
        data[0] = data[1] = <char*>memcpy(block.data[0] + done * size, memory, part.columns * size)
        for row in range(1, block.rows):
            data[2] = memory + row * pitch
            code.combine(data, strides, part.columns, NULL)
        for index in range(1, code.operands):
            part.data[index] += part.columns * part.strides[index]
        done += part.columns
    free(memory)
    return status


cdef int stream_block(const BlockLoop* loop, const Block* block) noexcept nogil:
    """Run a block in three parts, because only whole and aligned vectors can bypass the cache."""
    cdef const Code* code = <const Code*>loop
    cdef Py_ssize_t head = min(<Py_ssize_t>(-<size_t>block.data[0] & (LINE - 1)) // block.strides[0], block.columns)
    cdef Py_ssize_t lengths[3]
    cdef Block part = block[0]
    cdef int number, index, status = 0
    lengths[0], lengths[1] = head, (block.columns - head) & -<int>SMALLEST_TILE
    lengths[2] = block.columns - head - lengths[1]
    for number in range(3):
        part.columns = lengths[number]
        if part.columns and not status:
            status = run_block(loop, &part)
        for index in range(code.operands):
            part.data[index] += part.columns * part.strides[index]
    end_streaming()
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
    cdef readonly bint only_casts, is_built_in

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
        self.is_built_in = self.resolution.spec.owner is None

    def error(self, int status):
        return self.resolution.error(self.op.__name__, status)


@cython.final
cdef class Program:
    """Program(instructions, outputs, inputs, constants, buffers, registers)

    An instruction is (what, slots, dtypes, outputs, ignored, parts): a Call, "cast" or a Launcher; its operands' slots
    and DTypes, outputs first; the number of outputs, which is 0 for a Call's guard; the names of the floating-point
    errors that it keeps quiet; and the number of instructions after a Launcher that it stands for. `constants` holds
    bytes. After the buffers come `registers` more, which only such parts use.
    """

    cdef Code codes[2]  # the second for outputs that may bypass the cache
    cdef readonly list instructions
    cdef readonly Launcher folding

    def __cinit__(self, list instructions, int outputs, int inputs, list constants, int buffers, int registers):
        if outputs + inputs > MAX_OPERANDS:
            raise ValueError(f"fuse: a stage has at most {MAX_OPERANDS} operands, not {outputs + inputs}")
        if len(instructions) > MAX_INSTRUCTIONS:
            raise ValueError(f"fuse: a stage has at most {MAX_INSTRUCTIONS} instructions, not {len(instructions)}")
        cdef Code* code = &self.codes[0]
        cdef Instruction* steps = <Instruction*>calloc(len(instructions), sizeof(Instruction))
        cdef int index
        code.instructions, code.constants = steps, <char*>calloc(len(constants) + 1, CONSTANT_BYTES)
        if steps == NULL or code.constants == NULL:
            raise MemoryError("fuse: no memory is left for a plan")
        self.instructions, code.transfer = instructions, transfer()
        code.length, code.outputs, code.operands = len(instructions), outputs, outputs + inputs
        code.first_buffer = code.operands + len(constants)
        code.slots = code.first_buffer + buffers + registers
        for index, value in enumerate(constants):
            memcpy(code.constants + index * CONSTANT_BYTES, <const char*>value, len(value))
        for index, row in enumerate(instructions):
            assemble(&steps[index], row)
            steps[index].failure = (index + 1) * STATUSES
        trace_operands(code, steps)
        survey(code)
        code.tile = min(<int>TILE_BYTES, BUFFERS_BYTES // (buffers + outputs)) // code.widest // SMALLEST_TILE
        code.tile = max(code.tile, 1) * SMALLEST_TILE
        code.loop.run, code.loop.operands = run_block, code.operands
        self.codes[1] = code[0]
        self.codes[1].streams, self.codes[1].loop.run = True, stream_block

    def fold_with(self, Call combine not None, int strip, Launcher launcher):
        """Let a reduction fold `strip` rows at a time with a binary op, and with `launcher` if that is not None."""
        cdef Code* code = &self.codes[0]
        code.loop.fold, code.loop.strip, code.combine = fold_block, strip, combine.resolution.loop
        if launcher is not None and code.is_one_loop:
            self.folding, code.folding = launcher, &launcher.variants

    def __dealloc__(self):
        free(<void*>self.codes[0].instructions)
        free(self.codes[0].constants)

    @property
    def addresses(self):
        """Of the loop, its context, and its context for outputs that may bypass the cache."""
        return <size_t>run_as_block, <size_t>&self.codes[0], <size_t>&self.codes[1]

    @property
    def tile(self):
        return self.codes[0].tile

    @property
    def buffer_bytes(self):
        return self.codes[0].tile * self.codes[0].widest

    def error(self, name, status):
        """The exception for a status of the loop: that of the op which failed."""
        index, status = divmod(status, STATUSES)
        call = self.instructions[index - 1][0]
        return call.error(status) if status else ValueError(f"{call.op.__name__}: {call.guard_error}")


cdef int assemble(Instruction* step, tuple row) except -1:
    cdef Resolution resolution
    cdef int index
    what, slots, dtypes, step.outputs, ignored, step.parts = row
    step.count, step.ignored = len(slots), sum([FLAGS[name] for name in ignored])
    for index in range(step.count):
        step.slots[index], step.sizes[index] = slots[index], ITEMSIZES[<int>dtypes[index]]
    if step.parts:
        step.generated = &(<Launcher?>what).variants
    elif what == "cast":
        step.cast = transfer().cast[<int>dtypes[1]][<int>dtypes[0]]
        if step.cast == NULL:
            raise TypeError("fuse: the engine has no cast between these dtypes")
    elif step.outputs == 0:
        step.loop, step.ignored = (<Call?>what).resolution.guard, FE_INVALID
    else:
        resolution = (<Call?>what).resolution
        step.loop, step.takes_hints = resolution.loop, what.is_built_in
        step.contexts[0], step.contexts[1] = resolution.context, resolution.streaming_context
        step.reads_ahead = step.takes_hints and what.op._spec.grain_bytes < GRAIN_BYTES["cheap"]
    return 0


cdef void trace_operands(Code* code, Instruction* steps) noexcept:
    """Go backwards through the instructions, and note which operands are read after each output is written."""
    cdef Instruction* step
    cdef unsigned read = 0, later, reads
    cdef int index, position, part
    for position in reversed(range(code.length)):
        step, reads = &steps[position], 0
        for index in range(step.outputs, step.count):
            reads |= (1U << step.slots[index]) if step.slots[index] < code.operands else 0
        # A loop may write over its own input, and a cast may not.
        later = read | reads if step.cast else read
        for index in range(step.outputs):
            if step.slots[index] < code.outputs:
                code.read_later[step.slots[index]] |= 0 if step.generated else later  # as its parts have noted
                step.final |= (not read >> step.slots[index] & 1) << index
        for part in range(position + 1, position + 1 + step.parts):
            steps[part].reads_ahead = False
        read |= reads


cdef void survey(Code* code) noexcept:
    """Find the widest item, the instructions that read ahead, and the shortest row that is worth taking in place."""
    cdef const Instruction* step
    cdef bint calls_by_rows = False
    cdef int index, position, next_whole = 0, lanes = 0
    for position in range(code.length):
        step = &code.instructions[position]
        code.readers += step.reads_ahead
        for index in range(step.count):
            code.widest = max(code.widest, step.sizes[index])
            calls_by_rows |= position == next_whole and not step.generated and step.slots[index] < code.operands
        if position == next_whole:
            next_whole += 1 + step.parts
            lanes = max(lanes, step.generated.lanes if step.generated else 0)
    code.loop.min_columns = 0 if calls_by_rows else lanes
    step = code.instructions
    code.is_one_loop = step.generated != NULL and step.parts + 1 == code.length and step.outputs == code.outputs
    code.is_one_loop &= not step.ignored
