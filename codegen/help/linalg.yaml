setup: |
  >>> a = np.array([[1.0, 2.0], [3.0, 4.0]])
  >>> v = np.array([1.0, 2.0])
  >>> batch = np.stack([a, np.eye(2)])
  >>> lower = np.array([[2.0, 0.0], [1.0, 1.0]])
  >>> column = np.array([[2.0], [3.0]])
  >>> tall = np.array([[3.0, 0.0], [4.0, 5.0], [0.0, 4.0]])
  >>> reflectors, tau = aten.geqrf(tall)
  >>> from scipy import sparse
parameters:
  self A: A matrix, or a batch of matrices in the last two axes.
  beta: The factor for the array that is added.
  alpha: The factor for the product.
groups:
  - parameters:
      self: The left factor, a vector, a matrix or a batch of matrices.
      other: The right factor, likewise.
    returns: The product. Two vectors give a NumPy scalar.
    examples: |
      >>> aten.matmul(a, v)
      array([ 5., 11.])
  - parameters:
      input: A matrix (n, k).
      mat2: A matrix (k, m).
      vec: A vector (k).
    returns: The product, (n, m) for a matrix and (n) for a vector.
    examples: |
      >>> engine.mm(a, a)
      array([[ 7., 10.],
             [15., 22.]])
      >>> engine.mv(a, v)
      array([ 5., 11.])
  - parameters:
      input self: A batch of matrices (b, n, k).
      mat2: A batch of matrices (b, k, m).
      deterministic: Accepted, and without effect.
    returns: The products (b, n, m).
    examples: |
      >>> engine.bmm(batch, batch)[0]
      array([[ 7., 10.],
             [15., 22.]])
      >>> aten._bmm(batch, batch)[0]
      array([[ 7., 10.],
             [15., 22.]])
  - parameters:
      input: The array to add, which broadcasts to the result's shape.
      mat1 mat: A matrix (n, k).
      mat2: A matrix (k, m).
      vec: A vector (k).
      vec1: A vector (n).
      vec2: A vector (m).
      batch1: A batch of matrices (b, n, k).
      batch2: A batch of matrices (b, k, m).
    returns: The sum, in the shape of the product.
    examples: |
      >>> engine.addmm(np.ones((2, 2)), a, a, beta=10)
      array([[17., 20.],
             [25., 32.]])
      >>> engine.addmv(v, a, v, alpha=2)
      array([11., 24.])
      >>> engine.addr(a, v, v)
      array([[2., 4.],
             [5., 8.]])
      >>> engine.baddbmm(batch, batch, batch)[1]
      array([[2., 0.],
             [0., 2.]])
      >>> engine.addbmm(np.zeros((2, 2)), batch, batch)
      array([[ 8., 10.],
             [15., 23.]])
  - parameters:
      self: A vector.
      tensor other: A vector of the same length.
    returns: A NumPy scalar.
    examples: |
      >>> aten.dot(v, v)
      np.float64(5.0)
      >>> aten.vdot([1j, 2], [1j, 2])
      np.complex128(5+0j)
  - parameters:
      self: The first factor.
      other: The second factor.
      dims_self: The axes of `self` to sum over.
      dims_other: The axes of `other` that they pair with, in the same order.
    returns: An array with the remaining axes of `self`, and then those of `other`.
    examples: |
      >>> aten.inner(a, v)
      array([ 5., 11.])
      >>> aten.tensordot(a, a, [0], [0])
      array([[10., 14.],
             [14., 20.]])
  - parameters:
      input: The terms (n, ...).
      coefficients: A matrix (m, n).
    returns: The combinations (m, ...).
    examples: |
      >>> aten._compute_linear_combination(a, np.array([[1.0, 1.0], [1.0, -1.0]]))
      array([[ 4.,  6.],
             [-2., -2.]])
  - parameters:
      input: A vector (n).
      vec2: A vector (m).
    returns: The matrix (n, m) of all products.
    examples: |
      >>> engine.ger(v, v)
      array([[1., 2.],
             [2., 4.]])
  - parameters:
      self: The array whose elements scale the blocks.
      other: The block.
    returns: An array whose shape is the product of the two shapes, axis by axis.
    examples: |
      >>> aten.kron([1, 10], [1, 2, 3])
      array([ 1,  2,  3, 10, 20, 30])
  - parameters:
      self: The first vectors.
      other: The second vectors.
      dim: The axis of the vectors' three components.
    returns: The cross products, along the same axis.
    examples: |
      >>> aten.cross([1, 0, 0], [0, 1, 0])
      array([0, 0, 1])
  - parameters:
      self: The scipy.sparse matrix to add.
      mat1: A scipy.sparse matrix (n, k).
      mat2: A dense matrix (k, m).
      out: A dense array to write the result into.
    returns: A `scipy.sparse.csr_array` (n, m), or `out` if that is given.
    examples: |
      >>> aten.hspmm(sparse.csr_array(lower), a).toarray()
      array([[2., 4.],
             [4., 6.]])
      >>> aten.sspaddmm(sparse.csr_array(a), sparse.csr_array(lower), a).toarray()
      array([[ 3.,  6.],
             [ 7., 10.]])
  - parameters:
      B: The right-hand sides, as a matrix or a vector, or a batch of those.
      left: Whether `A` stands to the left of the unknown.
    returns: The solution X. A singular matrix raises `numpy.linalg.LinAlgError`.
    examples: |
      >>> aten.linalg_solve(lower, [2.0, 3.0])
      array([1., 2.])
  - parameters:
      self: The right-hand sides (..., n, k).
      A: Square matrices (..., n, n).
      upper: Whether to read the upper triangle of `A`, or else the lower.
      transpose: Whether to solve with the transpose of `A`.
      unitriangular: Whether to take the diagonal of `A` as all ones.
    returns: A tuple of X, and the second array that the summary names.
    examples: |
      >>> aten.solve(column, lower)[0]
      array([[1.],
             [2.]])
      >>> aten.triangular_solve(column, lower, upper=False)[0]
      array([[1.],
             [2.]])
  - parameters:
      self: The right-hand sides (..., n, k).
      input2: The Cholesky factors (..., n, n).
      upper: Whether the factor is the upper triangular one, or else the lower.
      LU_data: L below the diagonal and U from the diagonal up, as (..., n, n).
      LU_pivots: The row that each row was swapped with, counted from 1, as (..., n).
    returns: The solution X, as (..., n, k).
    examples: |
      >>> aten.cholesky_solve(column, lower)
      array([[-0.5],
             [ 2. ]])
      >>> aten.lu_solve(column, [[2.0, 0.0], [0.5, 1.0]], [1, 2])
      array([[1.],
             [2.]])
  - parameters:
      self: The Cholesky factors (..., n, n).
      upper: Whether the factor is the upper triangular one, or else the lower.
    returns: The inverses (..., n, n).
    examples: |
      >>> aten.cholesky_inverse(lower)
      array([[ 0.5, -0.5],
             [-0.5,  1. ]])
  - parameters:
      self: The coefficients, with the axes of `other` and then those of x.
      other: The right-hand side.
      dims: Axes of `self` to move to the end first.
    returns: The solution x.
    examples: |
      >>> aten.linalg_tensorsolve(2 * np.eye(4).reshape(4, 2, 2), [2.0, 4.0, 6.0, 8.0])
      array([[1., 2.],
             [3., 4.]])
  - parameters:
      mode: With k = min(m, n), "reduced" gives Q as (m, k), "complete" gives it as (m, m), and "r" leaves it empty.
      some: Whether Q has only min(m, n) columns, or else m.
    returns: The named tuple `(Q, R)`, for matrices (m, n).
    examples: |
      >>> aten.linalg_qr(tall).R
      array([[-5., -4.],
             [ 0., -5.]])
      >>> aten.qr(tall, some=False).Q.shape
      (3, 3)
  - returns: A tuple of an array in the input's shape (..., m, n), and tau as (..., min(m, n)).
    examples: |
      >>> aten.geqrf(tall)[1]
      array([1.6, 1.6])
  - parameters:
      input self: The reflectors, which are the first result of `geqrf`.
      tau input2: Their factors, which are its second result.
    returns: Matrices with orthonormal columns, in the shape of the reflectors.
    examples: |
      >>> aten.linalg_householder_product(reflectors, tau)[:2, 0].round(4)
      array([-0.6, -0.8])
      >>> aten.orgqr(reflectors, tau)[:2, 0].round(4)
      array([-0.6, -0.8])
  - parameters:
      self: The reflectors, which are the first result of `geqrf`.
      input2: Their factors, which are its second result.
      input3: The matrices to multiply.
      left: Whether Q stands to the left of `input3`.
      transpose: Whether to use the conjugate transpose of Q.
    returns: The product, in the shape of `input3`.
    examples: |
      >>> aten.ormqr(reflectors, tau, tall, transpose=True)[0]
      array([-5., -4.])
  - parameters:
      self: The right-hand sides (m, k).
      A: A matrix (m, n).
    returns: A tuple of an array (max(m, n), k), whose first n rows are X, and the factors of `A`.
    examples: |
      >>> aten.lstsq(tall @ column, tall)[0][:2]
      array([[2.],
             [3.]])
  - parameters:
      eigenvectors: Whether to compute the eigenvectors.
      upper: Whether to read the upper triangle, or else the lower.
    returns: The named tuple `(eigenvalues, eigenvectors)`. The values ascend, and the vectors are columns.
    examples: |
      >>> aten.symeig([[2.0, 1.0], [1.0, 2.0]]).eigenvalues
      array([1., 3.])
  - parameters:
      self: A square matrix.
      eigenvectors: Whether to compute the eigenvectors.
    returns: >-
      The named tuple `(eigenvalues, eigenvectors)`. For a real matrix, each row of the values is a real and an
      imaginary part, and two columns of the vectors hold those parts for a conjugate pair.
    examples: |
      >>> aten.eig([[1.0, -2.0], [2.0, 1.0]]).eigenvalues.round(4)
      array([[ 1.,  2.],
             [ 1., -2.]])
  - parameters:
      full_matrices: Whether U and Vh are square, or else have only min(m, n) singular vectors.
      driver: None. In PyTorch it chooses a routine on a GPU.
    returns: The named tuple `(U, S, Vh)`, for matrices (m, n).
    examples: |
      >>> aten.linalg_svd(np.diag([2.0, -3.0])).S
      array([3., 2.])
  - parameters:
      some: Whether U and V have only min(m, n) columns, or else are square.
      compute_uv: Whether to compute U and V.
    returns: The tuple (U, S, V), for matrices (m, n). Unlike NumPy's third result, V is not transposed.
    examples: |
      >>> aten.svd(np.diag([2.0, -3.0]))[1]
      array([3., 2.])
  - parameters:
      self: The input.
      ord: The order of the norm, as in `numpy.linalg.norm`.
      dim: One axis for vector norms, or two for matrix norms.
    returns: The norms, or a NumPy scalar if no axis is left.
    examples: |
      >>> aten.linalg_norm(a, 1, 1)
      array([3., 7.])
  - parameters:
      dim: The two axes of the matrices.
      p: The order of the matrix norm, as in `numpy.linalg.cond`.
    returns: One number for each matrix, or a NumPy scalar for one matrix.
    examples: |
      >>> aten.nuclear_norm(np.diag([2.0, -3.0]))
      np.float64(5.0)
      >>> aten.linalg_cond(np.diag([1.0, 4.0]))
      np.float64(4.0)
