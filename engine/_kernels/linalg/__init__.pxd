"""Hold the kernels of matrix products and factorisations, which matrices.pyx publishes.

parameters  the structs and enums that Python shares
_blocks     finding, loading and storing the matrices of a batch
_fortran    calls of BLAS and LAPACK

_tiles      the kernel of products, a tile at a time
_dots       tiles of one column, as dot products
_strips     other real and integer tiles, on the kernel of vec/gemm.h
_bools      the kernel for bools times a vector

_lanes      the kernels for batches of tiny matrices, one in each lane
_groups     moving a group of those into the lanes of vectors and back
_entries    real and complex arithmetic on such vectors, under the same names
_factors    LU and Cholesky on them
_jacobi     symmetric eigenproblems on them
"""
