"""The integers of the kernel of _tiles.pxd. `Plan` in engine/_ops/linalg/multiplying.py describes them."""

cdef enum:
    BLAS, ROWS, DOTS, STRIPS  # the methods

cdef struct Plan:
    Py_ssize_t dtype, method, tile_rows, tile_cols, tiles_across, tiles, depth, parts, conjugate, symmetric
    Py_ssize_t gemm, gemv, syrk
