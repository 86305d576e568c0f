setup: |
  >>> line = np.array([[[1.0, 3.0, 4.0, 2.0]]])
  >>> image = np.arange(8.0).reshape(1, 1, 2, 4)
  >>> volume = np.arange(8.0).reshape(1, 1, 2, 2, 2)
  >>> line_peaks, line_indices = nn.max_pool1d(line, 2, return_indices=True)
  >>> image_peaks, image_indices = nn.max_pool2d(image, 2, return_indices=True)
  >>> volume_peaks, volume_indices = nn.max_pool3d(volume, 2, return_indices=True)
  >>> square, cube = np.arange(9.0).reshape(1, 1, 3, 3), np.arange(27.0).reshape(1, 1, 3, 3, 3)
  >>> square_peaks, square_indices = nn.fractional_max_pool2d(square, 2, 1, return_indices=True, rng=7)
  >>> cube_peaks, cube_indices = nn.fractional_max_pool3d(cube, 2, 1, return_indices=True, rng=7)
parameters:
  input self: An array (N, C, ...) or (C, ...), with as many further axes as the op's name says.
  kernel_size: The size of a window, as one number or one for each pooled axis.
  stride: The step between windows, by default `kernel_size`.
  padding: How many elements to add at both ends of each pooled axis, at most half a window.
  dilation: The step between the elements of a window.
  ceil_mode: Whether to keep a last window that hangs over the end.
  return_indices: Whether to return the positions of the maxima too.
  count_include_pad: Whether padding counts in the divisor of a mean.
  divisor_override: What to divide each sum by, in place of its window's size.
  output_size: The result's length along the pooled axes, as one number or one for each.
  output_ratio: The result's share of the input's length, between 0 and 1. Give it or `output_size`.
  random_samples _random_samples: Numbers in [0, 1) that place the windows, as (N, C, number of pooled axes).
  indices: The positions of the maxima, as the pooling op returned them. Each is a flat index within its channel.
groups:
  - returns: The maxima, or with `return_indices` a tuple of them and their int64 flat indices within each channel.
    examples: |
      >>> nn.max_pool1d(line, 2)
      array([[[3., 4.]]])
      >>> nn.max_pool2d(image, 2)
      array([[[[5., 7.]]]])
      >>> nn.max_pool3d(volume, (1, 2, 2)).ravel()
      array([3., 7.])
      >>> nn.adaptive_max_pool1d(line, 2)
      array([[[3., 4.]]])
      >>> nn.adaptive_max_pool2d(image, (1, 2))
      array([[[[5., 7.]]]])
      >>> nn.adaptive_max_pool3d(volume, (2, 1, 1)).ravel()
      array([3., 7.])
      >>> nn.fractional_max_pool2d(square, 2, output_size=2, rng=7).squeeze()
      array([[4., 5.],
             [7., 8.]])
      >>> nn.fractional_max_pool3d(cube, 2, output_size=1, rng=7)
      array([[[[[26.]]]]])
  - returns: A tuple of the maxima and their int64 flat indices within each channel.
    examples: |
      >>> aten.max_pool1d_with_indices(line, 2)
      (array([[[3., 4.]]]), array([[[1, 2]]]))
      >>> aten.max_pool2d_with_indices(image, 2)
      (array([[[[5., 7.]]]]), array([[[[5, 7]]]]))
      >>> aten.max_pool3d_with_indices(volume, 2)
      (array([[[[[7.]]]]]), array([[[[[7]]]]]))
      >>> aten.adaptive_max_pool1d(line, 2)
      (array([[[3., 4.]]]), array([[[1, 2]]]))
      >>> aten.adaptive_max_pool2d(image, (1, 2))
      (array([[[[5., 7.]]]]), array([[[[5, 7]]]]))
      >>> aten.adaptive_max_pool3d(volume, 1)
      (array([[[[[7.]]]]]), array([[[[[7]]]]]))
      >>> aten.fractional_max_pool2d(square, 2, 1, np.zeros((1, 1, 2)))
      (array([[[[8.]]]]), array([[[[8]]]]))
      >>> aten.fractional_max_pool3d(cube, 2, 1, np.zeros((1, 1, 3)))
      (array([[[[[26.]]]]]), array([[[[[26]]]]]))
  - returns: The means, with the input's batch and channels, and an element for each window.
    examples: |
      >>> nn.avg_pool1d(line, 2)
      array([[[2., 3.]]])
      >>> nn.avg_pool2d(image, 2)
      array([[[[2.5, 4.5]]]])
      >>> nn.avg_pool3d(volume, (1, 2, 2)).ravel()
      array([1.5, 5.5])
      >>> nn.adaptive_avg_pool1d(line, 2)
      array([[[2., 3.]]])
      >>> nn.adaptive_avg_pool2d(image, (1, 2))
      array([[[[2.5, 4.5]]]])
      >>> nn.adaptive_avg_pool3d(volume, (2, 1, 1)).ravel()
      array([1.5, 5.5])
  - parameters:
      self: The forward op's input.
    returns: &gradient The gradient with respect to the forward op's input, in that input's shape.
    examples: |
      >>> aten.max_pool1d_with_indices_backward(np.ones_like(line_peaks), line, 2, 2, 0, 1, False, line_indices)
      array([[[0., 1., 1., 0.]]])
      >>> aten.max_pool2d_with_indices_backward(np.ones_like(image_peaks), image, 2, 2, 0, 1, False, image_indices).squeeze()
      array([[0., 0., 0., 0.],
             [0., 1., 0., 1.]])
      >>> aten.max_pool3d_with_indices_backward(np.ones_like(volume_peaks), volume, 2, 2, 0, 1, False, volume_indices)[0, 0, -1]
      array([[0., 0.],
             [0., 1.]])
      >>> aten.adaptive_max_pool1d_backward(np.ones_like(line_peaks), line, line_indices)
      array([[[0., 1., 1., 0.]]])
      >>> aten.adaptive_max_pool2d_backward(np.ones_like(image_peaks), image, image_indices).squeeze()
      array([[0., 0., 0., 0.],
             [0., 1., 0., 1.]])
      >>> aten.adaptive_max_pool3d_backward(np.ones_like(volume_peaks), volume, volume_indices)[0, 0, -1]
      array([[0., 0.],
             [0., 1.]])
      >>> aten.fractional_max_pool2d_backward(np.ones_like(square_peaks), square, 2, 1, square_indices).squeeze()
      array([[0., 0., 0.],
             [0., 0., 0.],
             [0., 0., 1.]])
      >>> aten.fractional_max_pool3d_backward(np.ones_like(cube_peaks), cube, 2, 1, cube_indices)[0, 0, -1]
      array([[0., 0., 0.],
             [0., 0., 0.],
             [0., 0., 1.]])
      >>> aten.avg_pool1d_backward(np.ones((1, 1, 2)), line, 2, 2, 0, False, True)
      array([[[0.5, 0.5, 0.5, 0.5]]])
      >>> aten.avg_pool2d_backward(np.ones((1, 1, 1, 2)), image, 2, 2, 0, False, True, None).squeeze()
      array([[0.25, 0.25, 0.25, 0.25],
             [0.25, 0.25, 0.25, 0.25]])
      >>> aten.avg_pool3d_backward(np.ones((1, 1, 1, 1, 1)), volume, 2, 2, 0, False, True, None)[0, 0, -1]
      array([[0.125, 0.125],
             [0.125, 0.125]])
      >>> aten.adaptive_avg_pool1d_backward(np.ones((1, 1, 2)), line)
      array([[[0.5, 0.5, 0.5, 0.5]]])
      >>> aten.adaptive_avg_pool2d_backward(np.ones((1, 1, 1, 2)), image).squeeze()
      array([[0.25, 0.25, 0.25, 0.25],
             [0.25, 0.25, 0.25, 0.25]])
      >>> aten.adaptive_avg_pool3d_backward(np.ones((1, 1, 1, 1, 1)), volume)[0, 0, -1]
      array([[0.125, 0.125],
             [0.125, 0.125]])
  - parameters: &unpool
      input self: The maxima, as the pooling op returned them.
      output_size: The length of the unpooled axes. In `nn` it follows from the other parameters by default.
    returns: An array in the shape of the pooling op's input.
    examples: |
      >>> nn.max_unpool1d(line_peaks, line_indices, 2)
      array([[[0., 3., 4., 0.]]])
      >>> nn.max_unpool2d(image_peaks, image_indices, 2).squeeze()
      array([[0., 0., 0., 0.],
             [0., 5., 0., 7.]])
      >>> nn.max_unpool3d(volume_peaks, volume_indices, 2)[0, 0, -1]
      array([[0., 0.],
             [0., 7.]])
      >>> aten.max_unpool2d(image_peaks, image_indices, (2, 4)).squeeze()
      array([[0., 0., 0., 0.],
             [0., 5., 0., 7.]])
      >>> aten.max_unpool3d(volume_peaks, volume_indices, (2, 2, 2), (2, 2, 2), (0, 0, 0))[0, 0, -1]
      array([[0., 0.],
             [0., 7.]])
  - parameters: *unpool
    returns: *gradient
    examples: |
      >>> aten.max_unpool2d_backward(10 * image, image_peaks, image_indices, (2, 4))
      array([[[[50., 70.]]]])
      >>> aten.max_unpool3d_backward(10 * volume, volume_peaks, volume_indices, (2, 2, 2), (2, 2, 2), (0, 0, 0))
      array([[[[[70.]]]]])
