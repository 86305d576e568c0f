"""Compute matrix products and linear algebra.

The ops:
products        matmul, dot, addmm and their kin
tensors         outer, kron, cross, tensordot, and other products that rearrange axes
einsum          einsum, with its parser in subscripts
vectors         vecdot, matvec, vecmat
diagonals       trace
systems         solve, inv, det, cholesky, and solving with given factors
orthogonal      qr, Householder reflectors, least squares
spectra         eigh, eig, svd
derived         pinv, matrix_rank, matrix_power
norms           matrix norms, cond
sparse          products with scipy.sparse arrays

What they compute with:
operands        the checks that their metas share
contracting     how a sum of products becomes matrix products and fused reductions
multiplying     how a product is cut up, and which kernel takes it
factoring       LU and Cholesky: across the batch, a LAPACK call per matrix, or by panels
batches         kernels over a batch, and the failures that they report
programs        sequences of LAPACK calls, run on each matrix of a batch by _lapack.pyx
blas            the addresses of SciPy's routines, and with _hold.pyx the control of its threads and buffers
_panels.pyx     factoring one large matrix on the engine's threads
"""
