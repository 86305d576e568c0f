"""A chain of plain float arithmetic, which one loop runs with its running value in registers."""

cdef enum:
    LONGEST_CHAIN = 32
    CHAIN_OPERANDS = 32

# Each combines the running value with one of the loop's operands, or works on that value alone.
cdef enum Opcode:
    LOAD, STORE, ADD, SUBTRACT, SUBTRACT_FROM, MULTIPLY, DIVIDE, DIVIDE_INTO, SQUARE, NEGATE, STORE_LAST

cdef struct Link:
    # 1 << opcode: tests of bits stay conditional branches, which virtual machines predict better than a jump table.
    unsigned short bit
    unsigned short operand

# The context of the loop. No output may overlap an input.
cdef struct Chain:
    int length, outputs, operands
    bint streams  # STORE_LAST, after which nothing reads the output, may bypass the cache
    Link links[LONGEST_CHAIN]
