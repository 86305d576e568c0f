# ---- Matrix products -----------------------------------------------------------------------------------

matmul:
  summary: The matrix product, broadcast over the leading axes.
  signature: >-
    (x1, x2, /, out=None, *, axes=None, axis=None, keepdims=False, casting='same_kind', order='K', dtype=None,
    subok=True, signature=None)
  composite: linalg.products.matmul
  fallback: numpy.matmul
  subok: true

_matmul:
  summary: matmul, unless it is small or has a gufunc's keywords.
  signature: (x1, x2, /)
  meta: linalg.products.matmul_meta
  fallback: numpy.matmul
  dispatch: {CPU: linalg.products.product}

linalg.matmul:
  summary: The matrix product, broadcast over the leading axes.
  signature: (x1, x2, /, *, out=None)
  composite: linalg.products.linalg_matmul
  fallback: numpy.matmul

aten.matmul:
  summary: The matrix product, broadcast over the leading axes.
  signature: (self, other)
  meta: linalg.products.matmul_meta
  dispatch: {CPU: linalg.products.product}

mm:
  summary: The product of two matrices.
  signature: (input, mat2)
  meta: linalg.products.mm_meta
  aten:
    mm: (self, mat2)
  dispatch: {CPU: linalg.products.product}

mv:
  summary: The product of a matrix and a vector.
  signature: (input, vec)
  meta: linalg.products.mv_meta
  aten:
    mv: (self, vec)
  dispatch: {CPU: linalg.products.product}

bmm:
  summary: The products of two batches of matrices.
  signature: (input, mat2)
  meta: linalg.products.bmm_meta
  aten:
    bmm: (self, mat2)
  dispatch: {CPU: linalg.products.product}

aten._bmm:
  summary: bmm, which is always deterministic.
  signature: (self, mat2, *, deterministic=False)
  meta: linalg.products.bmm_meta
  dispatch: {CPU: linalg.products.product}

addmm:
  summary: beta * input + alpha * (mat1 @ mat2). If beta is 0, input is not read.
  signature: (input, mat1, mat2, *, beta=1, alpha=1)
  meta: linalg.products.addmm_meta
  variants: [inplace, method]
  aten:
    addmm: (self, mat1, mat2, *, beta=1, alpha=1)
  dispatch: {CPU: linalg.products.product_sum}

addmv:
  summary: beta * input + alpha * (mat @ vec). If beta is 0, input is not read.
  signature: (input, mat, vec, *, beta=1, alpha=1)
  meta: linalg.products.addmv_meta
  variants: [inplace, method]
  aten:
    addmv: (self, mat, vec, *, beta=1, alpha=1)
  dispatch: {CPU: linalg.products.product_sum}

addr:
  summary: beta * input + alpha * outer(vec1, vec2). If beta is 0, input is not read.
  signature: (input, vec1, vec2, *, beta=1, alpha=1)
  meta: linalg.products.addr_meta
  variants: [inplace, method]
  aten:
    addr: (self, vec1, vec2, *, beta=1, alpha=1)
  dispatch: {CPU: linalg.products.product_sum}

baddbmm:
  summary: beta * input + alpha * (batch1 @ batch2). If beta is 0, input is not read.
  signature: (input, batch1, batch2, *, beta=1, alpha=1)
  meta: linalg.products.baddbmm_meta
  variants: [inplace, method]
  aten:
    baddbmm: (self, batch1, batch2, *, beta=1, alpha=1)
  dispatch: {CPU: linalg.products.product_sum}

addbmm:
  summary: beta * input + alpha * (batch1 @ batch2).sum(0). If beta is 0, input is not read.
  signature: (input, batch1, batch2, *, beta=1, alpha=1)
  meta: linalg.products.addbmm_meta
  variants: [inplace, method]
  aten:
    addbmm: (self, batch1, batch2, *, beta=1, alpha=1)
  dispatch: {CPU: linalg.products.product_sum}

dot:
  summary: The sum of products over the last axis of a and the second last, or only, axis of b.
  signature: (a, b, out=None)
  composite: linalg.tensors.dot
  fallback: numpy.dot
  subok: true

_dot:
  summary: dot, unless it is small.
  signature: (a, b)
  meta: linalg.tensors.dot_meta
  fallback: numpy.dot
  dispatch: {CPU: linalg.tensors.contract}

aten.dot:
  summary: The sum of products of two vectors.
  signature: (self, tensor)
  meta: linalg.products.aten_dot_meta
  dispatch: {CPU: linalg.products.product}

inner:
  summary: The sum of products over the last axes.
  signature: (a, b, /, *, out=None)
  composite: linalg.tensors.inner
  fallback: numpy.inner
  subok: true

_inner:
  summary: inner, unless it is small.
  signature: (a, b, /)
  meta: linalg.tensors.inner_meta
  fallback: numpy.inner
  dispatch: {CPU: linalg.tensors.contract}

aten.inner:
  summary: The sum of products over the last axes.
  signature: (self, other)
  meta: linalg.tensors.inner_meta
  dispatch: {CPU: linalg.tensors.contract}

vdot:
  summary: The sum of conj(a) * b, both flattened.
  signature: (a, b, /, *, out=None)
  composite: linalg.tensors.vdot
  fallback: numpy.vdot
  subok: true

_vdot:
  summary: vdot, unless it is small.
  signature: (a, b, /)
  meta: linalg.tensors.vdot_meta
  fallback: numpy.vdot
  dispatch: {CPU: linalg.tensors.conjugate_dot}

aten.vdot:
  summary: The sum of conj(self) * other, for two vectors.
  signature: (self, other)
  meta: linalg.tensors.aten_vdot_meta
  dispatch: {CPU: linalg.tensors.conjugate_dot}

tensordot:
  summary: The sum of products over pairs of axes.
  signature: (a, b, axes=2)
  meta: linalg.tensors.tensordot_meta
  fallback: numpy.tensordot
  dispatch: {CPU: linalg.tensors.contract}

linalg.tensordot:
  summary: The sum of products over pairs of axes.
  signature: (x1, x2, /, *, axes=2)
  meta: linalg.tensors.tensordot_meta
  fallback: numpy.linalg.tensordot
  dispatch: {CPU: linalg.tensors.contract}

aten.tensordot:
  summary: The sum of products over pairs of axes.
  signature: (self, other, dims_self, dims_other)
  meta: linalg.tensors.aten_tensordot_meta
  dispatch: {CPU: linalg.tensors.contract}

aten._compute_linear_combination:
  summary: For each row of coefficients, the sum of input[j] times its entry j.
  signature: (input, coefficients)
  meta: linalg.tensors.linear_combination_meta
  dispatch: {CPU: linalg.tensors.contract}

outer:
  summary: The products of each element of a with each of b.
  signature: (a, b, out=None)
  meta: linalg.tensors.outer_meta
  fallback: numpy.outer
  dispatch: {CPU: linalg.tensors.outer}

linalg.outer:
  summary: The outer product of two vectors.
  signature: (x1, x2, /)
  meta: linalg.tensors.vector_outer_meta
  fallback: numpy.linalg.outer
  dispatch: {CPU: linalg.tensors.outer}

ger:
  summary: The outer product of two vectors.
  signature: (input, vec2)
  meta: linalg.tensors.vector_outer_meta
  aten:
    ger: (self, vec2)
    outer: (self, vec2)
  dispatch: {CPU: linalg.tensors.outer}

kron:
  summary: The Kronecker product.
  signature: (a, b)
  meta: linalg.tensors.kron_meta
  fallback: numpy.kron
  dispatch: {CPU: linalg.tensors.kron}

aten.kron:
  summary: The Kronecker product.
  signature: (self, other)
  meta: linalg.tensors.kron_meta
  dispatch: {CPU: linalg.tensors.kron}

cross:
  summary: The cross product of vectors along an axis.
  signature: (a, b, axisa=-1, axisb=-1, axisc=-1, axis=None)
  meta: linalg.tensors.cross_meta
  fallback: numpy.cross
  dispatch: {CPU: linalg.tensors.cross}

linalg.cross:
  summary: The cross product of vectors along an axis.
  signature: (x1, x2, /, *, axis=-1)
  meta: linalg.tensors.linalg_cross_meta
  fallback: numpy.linalg.cross
  dispatch: {CPU: linalg.tensors.cross}

aten.cross:
  summary: The cross product along a dimension, by default the first of length 3.
  signature: (self, other, dim=None)
  meta: linalg.tensors.aten_cross_meta
  dispatch: {CPU: linalg.tensors.cross}

aten.hspmm:
  summary: The product of a scipy.sparse matrix and a dense one, as a CSR array or in a dense out.
  signature: (mat1, mat2, *, out=None)
  composite: linalg.sparse.hspmm

aten.sspaddmm:
  summary: beta * self + alpha * hspmm(mat1, mat2), where self is sparse too.
  signature: (self, mat1, mat2, *, beta=1, alpha=1, out=None)
  composite: linalg.sparse.sspaddmm

_sparse_product:
  summary: sspaddmm with a dense result.
  signature: (addend, a, b, beta, alpha, dtype, /)
  meta: linalg.sparse.dense_meta
  dispatch: {CPU: linalg.sparse.dense}

# ---- Linear algebra ------------------------------------------------------------------------------------

linalg.solve:
  summary: The x with a @ x = b.
  signature: (a, b)
  meta: linalg.systems.solve_meta
  fallback: numpy.linalg.solve
  dispatch: {CPU: linalg.systems.solve}

aten.linalg_solve:
  summary: The X with A @ X = B, or with X @ A = B.
  signature: (A, B, *, left=True)
  meta: linalg.systems.aten_solve_meta
  dispatch: {CPU: linalg.systems.solve}

aten.solve:
  summary: The X with A @ X = self, and the LU factors of A.
  signature: (self, A)
  meta: linalg.systems.solve_with_factors_meta
  dispatch: {CPU: linalg.systems.solve_with_factors}

linalg.inv:
  summary: The inverse.
  signature: (a)
  meta: linalg.systems.inv_meta
  aten:
    linalg_inv: (A)
    inverse: (self)
  fallback: numpy.linalg.inv
  dispatch: {CPU: linalg.systems.inv}

linalg.det:
  summary: The determinant.
  signature: (a)
  meta: linalg.systems.det_meta
  fallback: numpy.linalg.det
  dispatch: {CPU: linalg.systems.det}

linalg.slogdet:
  summary: The sign of the determinant, and the logarithm of its magnitude.
  signature: (a)
  meta: linalg.systems.slogdet_meta
  aten:
    linalg_slogdet: (A)
  fallback: numpy.linalg.slogdet
  dispatch: {CPU: linalg.systems.slogdet}

linalg.cholesky:
  summary: The lower L with L L^H = a, or the upper U with U^H U = a. Only that triangle of a is read.
  signature: (a, /, *, upper=False)
  meta: linalg.systems.cholesky_meta
  aten:
    linalg_cholesky: (self, *, upper=False)
    cholesky: (self, upper=False)
  fallback: numpy.linalg.cholesky
  dispatch: {CPU: linalg.systems.cholesky}

aten.cholesky_solve:
  summary: The X with A @ X = self, where input2 is the Cholesky factor of A.
  signature: (self, input2, upper=False)
  meta: linalg.systems.cholesky_solve_meta
  dispatch: {CPU: linalg.systems.cholesky_solve}

aten.cholesky_inverse:
  summary: The inverse of the matrix that has this Cholesky factor.
  signature: (self, upper=False)
  meta: linalg.systems.cholesky_inverse_meta
  dispatch: {CPU: linalg.systems.cholesky_inverse}

aten.triangular_solve:
  summary: The X with A @ X = self, for one triangle of A, and a copy of A.
  signature: (self, A, upper=True, transpose=False, unitriangular=False)
  meta: linalg.systems.triangular_solve_meta
  dispatch: {CPU: linalg.systems.triangular_solve}

aten.lu_solve:
  summary: The X with A @ X = self, from the LU factors of A and its pivots, which count from 1.
  signature: (self, LU_data, LU_pivots)
  meta: linalg.systems.lu_solve_meta
  dispatch: {CPU: linalg.systems.lu_solve}

linalg.tensorinv:
  summary: The inverse under tensordot over `ind` axes.
  signature: (a, ind=2)
  meta: linalg.systems.tensorinv_meta
  aten:
    linalg_tensorinv: (self, ind=2)
  fallback: numpy.linalg.tensorinv
  dispatch: {CPU: linalg.systems.solve_flattened}

linalg.tensorsolve:
  summary: The x whose tensordot with the first argument, over all axes of x, is the second.
  signature: (a, b, axes=None)
  meta: linalg.systems.tensorsolve_meta
  fallback: numpy.linalg.tensorsolve
  dispatch: {CPU: linalg.systems.solve_flattened}

aten.linalg_tensorsolve:
  summary: The x whose tensordot with the first argument, over all axes of x, is the second.
  signature: (self, other, dims=None)
  meta: linalg.systems.tensorsolve_meta
  dispatch: {CPU: linalg.systems.solve_flattened}

linalg.qr:
  summary: An orthonormal Q and an upper triangular R whose product is the matrix.
  signature: (a, mode='reduced')
  meta: linalg.orthogonal.qr_meta
  fallback: numpy.linalg.qr
  dispatch: {CPU: linalg.orthogonal.qr}

aten.linalg_qr:
  summary: An orthonormal Q and an upper triangular R whose product is the matrix.
  signature: (A, mode='reduced')
  meta: linalg.orthogonal.linalg_qr_meta
  dispatch: {CPU: linalg.orthogonal.qr}

aten.qr:
  summary: Q and R, reduced unless `some` is false.
  signature: (self, some=True)
  meta: linalg.orthogonal.aten_qr_meta
  dispatch: {CPU: linalg.orthogonal.qr}

aten.geqrf:
  summary: R with the Householder reflectors of Q below it, and their factors tau.
  signature: (self)
  meta: linalg.orthogonal.geqrf_meta
  dispatch: {CPU: linalg.orthogonal.geqrf}

aten.linalg_householder_product:
  summary: The first columns of Q, from the results of geqrf.
  signature: (input, tau)
  meta: linalg.orthogonal.householder_product_meta
  dispatch: {CPU: linalg.orthogonal.householder_product}

aten.orgqr:
  summary: The first columns of Q, from the results of geqrf.
  signature: (self, input2)
  meta: linalg.orthogonal.householder_product_meta
  dispatch: {CPU: linalg.orthogonal.householder_product}

aten.ormqr:
  summary: input3 multiplied by Q or Q^H, from the results of geqrf.
  signature: (self, input2, input3, left=True, transpose=False)
  meta: linalg.orthogonal.ormqr_meta
  dispatch: {CPU: linalg.orthogonal.ormqr}

aten.lstsq:
  summary: The least-squares or least-norm X for an A of full rank, above its residuals; and the factors of A.
  signature: (self, A)
  meta: linalg.orthogonal.lstsq_meta
  dispatch: {CPU: linalg.orthogonal.lstsq}

linalg.eigh:
  summary: The ascending eigenvalues and the eigenvectors of a Hermitian matrix, from one triangle.
  signature: (a, UPLO='L')
  meta: linalg.spectra.eigh_meta
  aten:
    linalg_eigh: (self, UPLO='L')
  fallback: numpy.linalg.eigh
  dispatch: {CPU: linalg.spectra.eigh}

linalg.eigvalsh:
  summary: The ascending eigenvalues of a Hermitian matrix, from one triangle.
  signature: (a, UPLO='L')
  meta: linalg.spectra.eigvalsh_meta
  fallback: numpy.linalg.eigvalsh
  dispatch: {CPU: linalg.spectra.eigvalsh}

aten.symeig:
  summary: The eigenvalues of a Hermitian matrix, and its eigenvectors or an empty array.
  signature: (self, eigenvectors=False, upper=True)
  meta: linalg.spectra.symeig_meta
  dispatch: {CPU: linalg.spectra.eigh}

linalg.eig:
  summary: The eigenvalues and the right eigenvectors.
  signature: (a)
  meta: linalg.spectra.eig_meta
  fallback: numpy.linalg.eig
  dispatch: {CPU: linalg.spectra.eig}

linalg.eigvals:
  summary: The eigenvalues.
  signature: (a)
  meta: linalg.spectra.eigvals_meta
  fallback: numpy.linalg.eigvals
  dispatch: {CPU: linalg.spectra.eigvals}

aten.eig:
  summary: The eigenvalues and, if asked for, eigenvectors. Those of a real matrix are split into real parts.
  signature: (self, eigenvectors=False)
  meta: linalg.spectra.aten_eig_meta
  dispatch: {CPU: linalg.spectra.aten_eig}

linalg.svd:
  summary: U, the descending singular values S and Vh, where U @ diag(S) @ Vh is the matrix.
  signature: (a, full_matrices=True, compute_uv=True, hermitian=False)
  meta: linalg.spectra.svd_meta
  fallback: numpy.linalg.svd
  dispatch: {CPU: linalg.spectra.svd}

aten.linalg_svd:
  summary: U, the descending singular values S and Vh, where U @ diag(S) @ Vh is the matrix.
  signature: (A, full_matrices=True, *, driver=None)
  meta: linalg.spectra.linalg_svd_meta
  dispatch: {CPU: linalg.spectra.svd}

linalg.svdvals:
  summary: The descending singular values.
  signature: (x, /)
  meta: linalg.spectra.svdvals_meta
  fallback: numpy.linalg.svdvals
  dispatch: {CPU: linalg.spectra.svd}

aten.svd:
  summary: U, S and V, reduced unless `some` is false. Without compute_uv, U and V are zeros.
  signature: (self, some=True, compute_uv=True)
  meta: linalg.spectra.aten_svd_meta
  dispatch: {CPU: linalg.spectra.aten_svd}

linalg.pinv:
  summary: The pseudo-inverse. Singular values up to rcond or rtol times the largest count as 0.
  signature: (a, rcond=None, hermitian=False, *, rtol=1e-15)
  meta: linalg.derived.pinv_meta
  aten:
    linalg_pinv: (self, rcond=None, hermitian=False)
  fallback: numpy.linalg.pinv
  dispatch: {CPU: linalg.derived.pinv}

linalg.matrix_rank:
  summary: The number of singular values above tol, or above rtol times the largest.
  signature: (A, tol=None, hermitian=False, *, rtol=None)
  meta: linalg.derived.matrix_rank_meta
  aten:
    linalg_matrix_rank: (self, tol=None, hermitian=False)
  fallback: numpy.linalg.matrix_rank
  dispatch: {CPU: linalg.derived.matrix_rank}

linalg.matrix_power:
  summary: The matrix to an integer power.
  signature: (a, n)
  meta: linalg.derived.matrix_power_meta
  aten:
    linalg_matrix_power: (self, n)
    matrix_power: (self, n)
  fallback: numpy.linalg.matrix_power
  dispatch: {CPU: linalg.derived.matrix_power}

linalg.norm:
  summary: A vector norm along one axis, a matrix norm over two, or the 2-norm of everything.
  signature: (x, ord=None, axis=None, keepdims=False, *, out=None)
  composite: linalg.norms.norm
  fallback: numpy.linalg.norm

aten.linalg_norm:
  summary: A vector norm along one axis, a matrix norm over two, or the 2-norm of everything.
  signature: (self, ord=None, dim=None, keepdim=False, *, dtype=None, out=None)
  composite: linalg.norms.aten_norm

linalg.matrix_norm:
  summary: A matrix norm over the last two axes.
  signature: (x, /, *, keepdims=False, ord='fro', out=None)
  composite: linalg.norms.matrix_norm
  fallback: numpy.linalg.matrix_norm

aten.nuclear_norm:
  summary: The sum of the singular values.
  signature: (self, dim=None, keepdim=False, *, out=None)
  composite: linalg.norms.nuclear_norm

linalg.cond:
  summary: The condition number in the matrix norm p, by default the 2-norm.
  signature: (x, p=None)
  meta: linalg.norms.cond_meta
  fallback: numpy.linalg.cond
  dispatch: {CPU: linalg.norms.cond}

aten.linalg_cond:
  summary: The condition number in the matrix norm p, by default the 2-norm.
  signature: (self, p=None)
  meta: linalg.norms.aten_cond_meta
  dispatch: {CPU: linalg.norms.cond}

# ---- Fourier transforms --------------------------------------------------------------------------------

fft.fft:
  summary: The discrete Fourier transform, along one axis.
  signature: (a, n=None, axis=-1, norm=None, out=None)
  meta: fourier.fft_meta
  fallback: numpy.fft.fft
  dispatch: {CPU: fourier.transform}

aten.fft_fft:
  summary: The discrete Fourier transform, along one dimension.
  signature: (self, n=None, dim=-1, norm=None)
  meta: fourier.fft_meta
  dispatch: {CPU: fourier.transform}

fft.ifft:
  summary: The inverse of fft, along one axis.
  signature: (a, n=None, axis=-1, norm=None, out=None)
  meta: fourier.ifft_meta
  fallback: numpy.fft.ifft
  dispatch: {CPU: fourier.transform}

aten.fft_ifft:
  summary: The inverse of fft, along one dimension.
  signature: (self, n=None, dim=-1, norm=None)
  meta: fourier.ifft_meta
  dispatch: {CPU: fourier.transform}

fft.rfft:
  summary: The non-negative frequencies of the transform of real input, along one axis.
  signature: (a, n=None, axis=-1, norm=None, out=None)
  meta: fourier.rfft_meta
  fallback: numpy.fft.rfft
  dispatch: {CPU: fourier.transform}

aten.fft_rfft:
  summary: The non-negative frequencies of the transform of real input, along one dimension.
  signature: (self, n=None, dim=-1, norm=None)
  meta: fourier.rfft_meta
  dispatch: {CPU: fourier.transform}

fft.irfft:
  summary: The inverse of rfft, along one axis.
  signature: (a, n=None, axis=-1, norm=None, out=None)
  meta: fourier.irfft_meta
  fallback: numpy.fft.irfft
  dispatch: {CPU: fourier.transform}

aten.fft_irfft:
  summary: The inverse of rfft, along one dimension.
  signature: (self, n=None, dim=-1, norm=None)
  meta: fourier.irfft_meta
  dispatch: {CPU: fourier.transform}

fft.hfft:
  summary: The real transform of half a Hermitian signal, along one axis.
  signature: (a, n=None, axis=-1, norm=None, out=None)
  meta: fourier.hfft_meta
  fallback: numpy.fft.hfft
  dispatch: {CPU: fourier.transform}

aten.fft_hfft:
  summary: The real transform of half a Hermitian signal, along one dimension.
  signature: (self, n=None, dim=-1, norm=None)
  meta: fourier.hfft_meta
  dispatch: {CPU: fourier.transform}

fft.ihfft:
  summary: The inverse of hfft, along one axis.
  signature: (a, n=None, axis=-1, norm=None, out=None)
  meta: fourier.ihfft_meta
  fallback: numpy.fft.ihfft
  dispatch: {CPU: fourier.transform}

aten.fft_ihfft:
  summary: The inverse of hfft, along one dimension.
  signature: (self, n=None, dim=-1, norm=None)
  meta: fourier.ihfft_meta
  dispatch: {CPU: fourier.transform}

fft.fft2:
  summary: The discrete Fourier transform, along two axes.
  signature: (a, s=None, axes=(-2, -1), norm=None, out=None)
  meta: fourier.fftn_meta
  fallback: numpy.fft.fft2
  dispatch: {CPU: fourier.transform}

fft.fftn:
  summary: The discrete Fourier transform, along several axes.
  signature: (a, s=None, axes=None, norm=None, out=None)
  meta: fourier.fftn_meta
  fallback: numpy.fft.fftn
  dispatch: {CPU: fourier.transform}

aten.fft_fftn:
  summary: The discrete Fourier transform, along several dimensions.
  signature: (self, s=None, dim=None, norm=None)
  meta: fourier.aten_fftn_meta
  dispatch: {CPU: fourier.transform}

aten.fft_fft2:
  summary: The discrete Fourier transform, along two dimensions.
  signature: (self, s=None, dim=(-2, -1), norm=None)
  meta: fourier.aten_fftn_meta
  dispatch: {CPU: fourier.transform}

fft.ifft2:
  summary: The inverse of fft2, along two axes.
  signature: (a, s=None, axes=(-2, -1), norm=None, out=None)
  meta: fourier.ifftn_meta
  fallback: numpy.fft.ifft2
  dispatch: {CPU: fourier.transform}

fft.ifftn:
  summary: The inverse of fftn, along several axes.
  signature: (a, s=None, axes=None, norm=None, out=None)
  meta: fourier.ifftn_meta
  fallback: numpy.fft.ifftn
  dispatch: {CPU: fourier.transform}

aten.fft_ifftn:
  summary: The inverse of fftn, along several dimensions.
  signature: (self, s=None, dim=None, norm=None)
  meta: fourier.aten_ifftn_meta
  dispatch: {CPU: fourier.transform}

aten.fft_ifft2:
  summary: The inverse of fft2, along two dimensions.
  signature: (self, s=None, dim=(-2, -1), norm=None)
  meta: fourier.aten_ifftn_meta
  dispatch: {CPU: fourier.transform}

fft.rfft2:
  summary: The non-negative frequencies of the transform of real input, along two axes.
  signature: (a, s=None, axes=(-2, -1), norm=None, out=None)
  meta: fourier.rfftn_meta
  fallback: numpy.fft.rfft2
  dispatch: {CPU: fourier.transform}

fft.rfftn:
  summary: The non-negative frequencies of the transform of real input, along several axes.
  signature: (a, s=None, axes=None, norm=None, out=None)
  meta: fourier.rfftn_meta
  fallback: numpy.fft.rfftn
  dispatch: {CPU: fourier.transform}

aten.fft_rfftn:
  summary: The non-negative frequencies of the transform of real input, along several dimensions.
  signature: (self, s=None, dim=None, norm=None)
  meta: fourier.aten_rfftn_meta
  dispatch: {CPU: fourier.transform}

aten.fft_rfft2:
  summary: The non-negative frequencies of the transform of real input, along two dimensions.
  signature: (self, s=None, dim=(-2, -1), norm=None)
  meta: fourier.aten_rfftn_meta
  dispatch: {CPU: fourier.transform}

fft.irfft2:
  summary: The inverse of rfft2, along two axes.
  signature: (a, s=None, axes=(-2, -1), norm=None, out=None)
  meta: fourier.irfftn_meta
  fallback: numpy.fft.irfft2
  dispatch: {CPU: fourier.transform}

fft.irfftn:
  summary: The inverse of rfftn, along several axes.
  signature: (a, s=None, axes=None, norm=None, out=None)
  meta: fourier.irfftn_meta
  fallback: numpy.fft.irfftn
  dispatch: {CPU: fourier.transform}

aten.fft_irfftn:
  summary: The inverse of rfftn, along several dimensions.
  signature: (self, s=None, dim=None, norm=None)
  meta: fourier.aten_irfftn_meta
  dispatch: {CPU: fourier.transform}

aten.fft_irfft2:
  summary: The inverse of rfft2, along two dimensions.
  signature: (self, s=None, dim=(-2, -1), norm=None)
  meta: fourier.aten_irfftn_meta
  dispatch: {CPU: fourier.transform}

aten._fft_c2c:
  summary: fftn or ifftn, divided by 1, the root of the length or the length for normalization 0, 1 or 2.
  signature: (self, dim, normalization, forward)
  meta: fourier.c2c_meta
  dispatch: {CPU: fourier.transform}

aten._fft_r2c:
  summary: rfftn, or fftn of real input unless onesided. The normalization is that of _fft_c2c.
  signature: (self, dim, normalization, onesided)
  meta: fourier.r2c_meta
  dispatch: {CPU: fourier.transform}

aten._fft_c2r:
  summary: irfftn. The normalization is that of _fft_c2c.
  signature: (self, dim, normalization, last_dim_size)
  meta: fourier.c2r_meta
  dispatch: {CPU: fourier.transform}

# ---- Random draws --------------------------------------------------------------------------------------

random.normal:
  summary: Draws from normal distributions. rng is a seed or a NumPy Generator.
  signature: (loc=0.0, scale=1.0, size=None, *, rng=None, dtype=None, out=None)
  composite: sampling.normal

_normal:
  summary: random.normal, unless it is a few numbers from NumPy's global generator.
  signature: (loc, scale, size, dtype, rng, /)
  meta: sampling.normal_meta
  dispatch: {CPU: sampling.fill_normal}

aten.normal:
  summary: Draws from normal distributions, in the dtype of their parameters.
  signature: (mean, std=1.0, size=None, *, generator=None, rng=None)
  meta: sampling.aten_normal_meta
  dispatch: {CPU: sampling.fill_normal}

random.uniform:
  summary: Draws from [low, high). rng is a seed or a NumPy Generator.
  signature: (low=0.0, high=1.0, size=None, *, rng=None, dtype=None, out=None)
  composite: sampling.uniform

_uniform:
  summary: random.uniform, unless it is a few numbers from NumPy's global generator.
  signature: (low, high, size, dtype, rng, /)
  meta: sampling.uniform_meta
  dispatch: {CPU: sampling.fill_uniform}

random.bernoulli:
  summary: True with probability p. rng is a seed or a NumPy Generator.
  signature: (p=0.5, size=None, *, rng=None, dtype=None)
  meta: sampling.bernoulli_meta
  dispatch: {CPU: sampling.fill_bernoulli}

aten.bernoulli:
  summary: 1 with the probability that self or else p gives, in the shape and dtype of self.
  signature: (self, p=None, *, generator=None, rng=None)
  meta: sampling.aten_bernoulli_meta
  dispatch: {CPU: sampling.fill_bernoulli}

aten.multinomial:
  summary: For each row of weights, the indices of categories drawn in proportion to them.
  signature: (self, num_samples, replacement=False, *, generator=None, rng=None)
  meta: sampling.multinomial_meta
  dispatch: {CPU: sampling.multinomial}
