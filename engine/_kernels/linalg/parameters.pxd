"""Declare what the Python code of linear algebra tells its kernels, and what their statuses mean."""

cdef enum:  # the methods that multiply a tile
    BLAS, DOTS, PAIRS, STRIPS  # PAIRS multiplies each row of a by its own column of b, into one column
    BLOCK_DEPTH = 256  # of the blocks of a large tile, so that their packing stays in the cache; strips take no more
    FEW_ROWS = 12  # of a tile; so few bands do not repay packing b
    BOOL_ROWS = 1024  # in an item of a product of bools with a vector

cdef struct Tiling:
    Py_ssize_t dtype, method  # the dtype is the one to compute in
    Py_ssize_t tile_rows, tile_cols, tiles_across
    Py_ssize_t tiles  # the work items for one matrix
    Py_ssize_t depth  # how much of the inner dimension is multiplied at a time
    Py_ssize_t parts  # shares of the inner dimension, each with a result of its own
    Py_ssize_t conjugate  # whether to conjugate a, for DOTS and PAIRS
    Py_ssize_t symmetric  # b is the transpose of a, so the upper half of the result is computed and mirrored
    Py_ssize_t logical  # the result is of bools, so a tile is finished once no entry of it is 0
    Py_ssize_t ahead  # if not 0, DOTS fetches the rows of a so many bytes before it reads them
    size_t gemm, gemv, syrk

cdef struct Batch:
    Py_ssize_t dtype, count  # the dtype is the one to compute in
    Py_ssize_t stops  # whether a matrix that fails ends the run

cdef enum:  # A run that stops has the status CAUSES * index + cause. An index above LAST_INDEX is given as that.
    NOT_FINITE = 1, REFUSED, GIVES_NAN, CAUSES
    LAST_INDEX = (1 << 29) - 1

cdef struct Panels:
    Py_ssize_t width
    size_t factor, gemm, trsm, trsv, laswp, herk

cdef enum:  # what the threads of one factorisation share: these, and then the number of finished jobs on each panel
    NEXT_TICKET, FAILED, PROGRESS

cdef enum:  # for programs of LAPACK calls
    LOAD, STORE, CALL
    MAX_ARGUMENTS = 16
    INFO_OFFSET = 0, CAUSE_OFFSET = 4  # in the scratch space, where a routine reports that it has failed

cdef enum:  # which values that are not finite make a matrix fail; the others make its results NaN
    NONE_FAILS, NAN_FAILS, ANY_FAILS

cdef struct Instruction:
    Py_ssize_t kind
    Py_ssize_t array, dtype, leading  # for LOAD and STORE: the array's position, and how its copy is laid out
    size_t routine  # for CALL
    Py_ssize_t offsets[MAX_ARGUMENTS]  # in the scratch space: of the routine's arguments, or of the copy
