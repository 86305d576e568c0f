"""Hold the kernels of matrix products and factorisations, which matrices.pyx publishes.

parameters  the structs and enums that Python shares
_blocks     finding, loading and storing the matrices of a batch
_fortran    calls of BLAS and LAPACK

_tiles      the kernel of products, a tile at a time
_rows       tiles vectorised along rows, for integers and small matrices
_strips     tiles of large real matrices

_lanes      the kernels for batches of tiny matrices, one in each lane
_groups     moving a group of those into the lanes of vectors and back
_entries    real and complex arithmetic on such vectors, under the same names
_factors    LU and Cholesky on them
_jacobi     symmetric eigenproblems on them
"""
