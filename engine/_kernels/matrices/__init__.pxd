"""What the kernels of matrix products and factorisations share. None of it is an elementwise formula.

_blocks     finding, loading and storing the matrices of a batch
_fortran    calls of BLAS and LAPACK
_plan       how a product is cut up
_rows       products vectorised along rows, for integers and small matrices
_strips     products of large real matrices
_groups     moving a group of tiny matrices into the lanes of vectors and back
_entries    real and complex arithmetic on such vectors, under the same names
_factors    LU and Cholesky on them
_jacobi     symmetric eigenproblems on them
"""
