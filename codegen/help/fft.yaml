setup: |
  >>> image = np.array([[1.0, 2.0], [3.0, 4.0]])
  >>> spectrum = np.array([[10.0, -2.0], [-4.0, 0.0]], complex)
parameters:
  n: The length of the signal. The input is cut, or padded with zeros, to fit it.
  s: The length of the signal along each axis of `dim`. The input is cut, or padded with zeros, to fit.
  dim: The axis or axes to transform.
  norm: >-
    Which direction is divided by the length, "backward" (the default) or "forward". With "ortho", both are divided by
    its square root.
  normalization: 0 leaves the sums as they are, 1 divides them by the square root of the length, and 2 by the length.
groups:
  - parameters:
      forward: Whether the exponent is negative, as in `fftn`, or else positive.
    returns: The complex transform.
    examples: |
      >>> aten.fft_fft([1.0, 2.0j])
      array([1.+2.j, 1.-2.j])
      >>> aten.fft_ifft([3 + 2j, 1 + 4j])
      array([2.+3.j, 1.-1.j])
      >>> aten.fft_fftn(image).real
      array([[10., -2.],
             [-4.,  0.]])
      >>> aten.fft_fft2(image).real
      array([[10., -2.],
             [-4.,  0.]])
      >>> aten.fft_ifftn(spectrum).real
      array([[1., 2.],
             [3., 4.]])
      >>> aten.fft_ifft2(spectrum).real
      array([[1., 2.],
             [3., 4.]])
      >>> aten._fft_c2c(spectrum, [0, 1], 2, False).real
      array([[1., 2.],
             [3., 4.]])
  - parameters:
      self: A real signal.
      onesided: Whether to leave out the negative frequencies of the last transformed axis.
    returns: The complex terms of the n // 2 + 1 non-negative frequencies, where n is the last transformed axis' length.
    examples: |
      >>> aten.fft_rfft([1.0, 2.0, 3.0, 4.0])
      array([10.+0.j, -2.+2.j, -2.+0.j])
      >>> aten.fft_ihfft([1.0, 2.0, 3.0, 4.0]).real
      array([ 2.5, -0.5, -0.5])
      >>> aten.fft_rfftn(image).real
      array([[10., -2.],
             [-4.,  0.]])
      >>> aten.fft_rfft2(image).real
      array([[10., -2.],
             [-4.,  0.]])
      >>> aten._fft_r2c(image, [0, 1], 0, True).real
      array([[10., -2.],
             [-4.,  0.]])
  - parameters:
      self: The non-negative half of a Hermitian sequence, with m terms along the last transformed axis.
      last_dim_size: The result's length along the last transformed axis.
    returns: The real transform. By default the last transformed axis has length 2 * (m - 1).
    examples: |
      >>> aten.fft_irfft([10, -2 + 2j, -2])
      array([1., 2., 3., 4.])
      >>> aten.fft_hfft([2.5, -0.5 - 0.5j, -0.5])
      array([1., 2., 3., 4.])
      >>> aten.fft_irfftn(spectrum)
      array([[1., 2.],
             [3., 4.]])
      >>> aten.fft_irfft2(spectrum)
      array([[1., 2.],
             [3., 4.]])
      >>> aten._fft_c2r(spectrum, [0, 1], 2, 2)
      array([[1., 2.],
             [3., 4.]])
