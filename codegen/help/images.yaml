# Padding, resampling, patches and convolution.
setup: |
  >>> line = np.array([[[1.0, 2.0, 4.0]]])
  >>> image = np.array([[[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]]])
  >>> volume = np.arange(8.0).reshape(1, 1, 2, 2, 2)
  >>> box = np.ones((1, 1, 2, 2))
  >>> patches = nn.unfold(image, 2)
parameters:
  input self: An array (N, C, ...), with a batch, channels and the spatial axes.
  kernel_size: The size of a window, as one number or one for each spatial axis.
  stride: The step between windows.
  padding: How many zeros to add at both ends of each spatial axis.
  dilation: The step between the elements of a window.
  bias: A number to add to each channel of the result, or None.
  groups: Into how many groups the channels and the filters are split. A filter sees only its own group's channels.
  output_padding: How much to lengthen each spatial axis of a transposed convolution's result, at its end.
  weight: The filters, as (filters, channels / groups, *kernel).
  output_size: The result's length along each spatial axis.
  align_corners: Whether the centres of the corner pixels coincide, or else their outer edges.
  scales scales_d scales_h scales_w: The factor that maps coordinates along this axis. By default the sizes give it.
groups:
  - parameters:
      input self: The array to pad.
      pad: The amounts before and after the last axis, then those of the axis before it, and so on. A negative one crops.
      mode: One of "constant", "reflect", "replicate" and "circular".
      value: The constant to pad with, by default 0.
    returns: The padded copy.
    examples: |
      >>> nn.pad(line, (2, 1), mode="reflect")
      array([[[4., 2., 1., 2., 4., 2.]]])
      >>> aten.constant_pad_nd(line, (1, -1), 9)
      array([[[9., 1., 2.]]])
  - parameters: &pads
      padding: The amounts before and after the last axis, then those of the axis before it, and so on.
    returns: The padded copy.
    examples: |
      >>> aten.reflection_pad1d(line, (2, 1))
      array([[[4., 2., 1., 2., 4., 2.]]])
      >>> aten.reflection_pad2d(image, (1, 0, 0, 1)).squeeze()
      array([[2., 1., 2., 3.],
             [5., 4., 5., 6.],
             [2., 1., 2., 3.]])
      >>> aten.reflection_pad3d(volume, (1, 0, 0, 0, 0, 0))[0, 0, 0]
      array([[1., 0., 1.],
             [3., 2., 3.]])
      >>> aten.replication_pad1d(line, (2, 1))
      array([[[1., 1., 1., 2., 4., 4.]]])
      >>> aten.replication_pad2d(image, (1, 0, 0, 1)).squeeze()
      array([[1., 1., 2., 3.],
             [4., 4., 5., 6.],
             [4., 4., 5., 6.]])
      >>> aten.replication_pad3d(volume, (1, 0, 0, 0, 0, 0))[0, 0, 0]
      array([[0., 0., 1.],
             [2., 2., 3.]])
  - parameters: *pads
    returns: &gradient The gradient with respect to the forward op's input, in that input's shape.
    examples: |
      >>> aten.reflection_pad1d_backward(np.ones((1, 1, 6)), line, (2, 1))
      array([[[1., 3., 2.]]])
      >>> aten.reflection_pad2d_backward(np.ones((1, 1, 3, 4)), image, (1, 0, 0, 1)).squeeze()
      array([[2., 4., 2.],
             [1., 2., 1.]])
      >>> aten.reflection_pad3d_backward(np.ones((1, 1, 2, 2, 3)), volume, (1, 0, 0, 0, 0, 0))[0, 0, 0]
      array([[1., 2.],
             [1., 2.]])
      >>> aten.replication_pad1d_backward(np.ones((1, 1, 6)), line, (2, 1))
      array([[[3., 1., 2.]]])
      >>> aten.replication_pad2d_backward(np.ones((1, 1, 3, 4)), image, (1, 0, 0, 1)).squeeze()
      array([[2., 1., 1.],
             [4., 2., 2.]])
      >>> aten.replication_pad3d_backward(np.ones((1, 1, 2, 2, 3)), volume, (1, 0, 0, 0, 0, 0))[0, 0, 0]
      array([[2., 1.],
             [2., 1.]])
  - parameters: &interpolate
      size: The result's length along the spatial axes, as one number or one for each.
      scale_factor: The factor for those lengths. Give it or `size`.
      mode: One of "nearest", "nearest-exact", "linear", "bilinear", "trilinear", "bicubic", "lanczos" and "area".
      recompute_scale_factor: Whether coordinates follow the ratio of the rounded sizes, instead of `scale_factor`.
      antialias: Whether to widen the filter when shrinking, so that every input pixel counts.
    returns: &resampled The resampled array, with the input's batch and channels.
    examples: |
      >>> nn.interpolate(line, size=5, mode="linear", align_corners=True)
      array([[[1. , 1.5, 2. , 3. , 4. ]]])
  - parameters: *interpolate
    returns: *gradient
    examples: |
      >>> nn.interpolate_backward(np.ones((1, 1, 5)), line, size=5, mode="linear", align_corners=True)
      array([[[1.5, 2. , 1.5]]])
  - returns: *resampled
    examples: |
      >>> aten.upsample_nearest1d(line, [6])
      array([[[1., 1., 2., 2., 4., 4.]]])
      >>> aten.upsample_nearest2d(image, [2, 6]).squeeze()
      array([[1., 1., 2., 2., 3., 3.],
             [4., 4., 5., 5., 6., 6.]])
      >>> aten.upsample_nearest3d(volume, [1, 2, 4]).squeeze()
      array([[0., 0., 1., 1.],
             [2., 2., 3., 3.]])
      >>> aten.upsample_linear1d(line, [5], True)
      array([[[1. , 1.5, 2. , 3. , 4. ]]])
      >>> aten.upsample_bilinear2d(image, [3, 3], True).squeeze()
      array([[1. , 2. , 3. ],
             [2.5, 3.5, 4.5],
             [4. , 5. , 6. ]])
      >>> aten.upsample_bicubic2d(image, [3, 3], True).squeeze()
      array([[1. , 2. , 3. ],
             [2.5, 3.5, 4.5],
             [4. , 5. , 6. ]])
      >>> aten.upsample_trilinear3d(volume, [1, 2, 3], True).squeeze()
      array([[0. , 0.5, 1. ],
             [2. , 2.5, 3. ]])
  - parameters:
      output_size: The length of the forward op's result along each spatial axis.
      input_size: The whole shape of the forward op's input.
    returns: *gradient
    examples: |
      >>> aten.upsample_nearest1d_backward(np.ones((1, 1, 6)), [6], line.shape)
      array([[[2., 2., 2.]]])
      >>> aten.upsample_nearest2d_backward(np.ones((1, 1, 2, 6)), [2, 6], image.shape).squeeze()
      array([[2., 2., 2.],
             [2., 2., 2.]])
      >>> aten.upsample_nearest3d_backward(np.ones((1, 1, 2, 2, 4)), [2, 2, 4], volume.shape)[0, 0, -1]
      array([[2., 2.],
             [2., 2.]])
      >>> aten.upsample_linear1d_backward(np.ones((1, 1, 5)), [5], line.shape, True)
      array([[[1.5, 2. , 1.5]]])
      >>> aten.upsample_bilinear2d_backward(np.ones((1, 1, 3, 3)), [3, 3], image.shape, True).squeeze()
      array([[1.5, 1.5, 1.5],
             [1.5, 1.5, 1.5]])
      >>> aten.upsample_bicubic2d_backward(np.ones((1, 1, 3, 3)), [3, 3], image.shape, True).squeeze()
      array([[1.5, 1.5, 1.5],
             [1.5, 1.5, 1.5]])
      >>> aten.upsample_trilinear3d_backward(np.ones((1, 1, 2, 2, 3)), [2, 2, 3], volume.shape, True)[0, 0, -1]
      array([[1.5, 1.5],
             [1.5, 1.5]])
  - parameters:
      input self: Images (N, C, H, W) or (C, H, W).
    returns: An array (N, C * the size of a window, the number of windows), without N for one image.
    examples: |
      >>> nn.unfold(image, 2).squeeze()
      array([[1., 2.],
             [2., 3.],
             [4., 5.],
             [5., 6.]])
      >>> aten.im2col(image, [2, 2], [1, 1], [0, 0], [1, 1]).squeeze()
      array([[1., 2.],
             [2., 3.],
             [4., 5.],
             [5., 6.]])
      >>> aten.col2im_backward(image, [2, 2], [1, 1], [0, 0], [1, 1]).squeeze()
      array([[1., 2.],
             [2., 3.],
             [4., 5.],
             [5., 6.]])
  - parameters:
      input self: Patches as `unfold` gives them, (N, C * the size of a window, the number of windows).
      output_size input_size: The height and the width of the images.
    returns: Images (N, C, H, W), without N for the patches of one image.
    examples: |
      >>> nn.fold(patches, (2, 3), 2).squeeze()
      array([[ 1.,  4.,  3.],
             [ 4., 10.,  6.]])
      >>> aten.col2im(patches, [2, 3], [2, 2], [1, 1], [0, 0], [1, 1]).squeeze()
      array([[ 1.,  4.,  3.],
             [ 4., 10.,  6.]])
      >>> aten.im2col_backward(np.ones_like(patches), [2, 3], [2, 2], [1, 1], [0, 0], [1, 1]).squeeze()
      array([[1., 2., 1.],
             [1., 2., 1.]])
  - parameters:
      padding: How many zeros to add at both ends of each spatial axis; "valid" for none; or "same" to keep the size.
    returns: &filtered An array (N, filters, ...), with an element for each position of the filters.
    examples: |
      >>> nn.conv1d(line, np.array([[[-1.0, 1.0]]]))
      array([[[1., 2.]]])
      >>> nn.conv2d(image, box)
      array([[[[12., 16.]]]])
      >>> nn.conv3d(volume, np.ones((1, 1, 1, 2, 2))).ravel()
      array([ 6., 22.])
  - parameters: &any
      weight: The filters, as (filters, channels / groups, *kernel), or if transposed (channels, filters / groups, *kernel).
      transposed: Whether it is a transposed convolution.
      bias_sizes: The shape of the bias, or None.
    returns: *filtered
    examples: |
      >>> aten.convolution(image, box, None, [1, 1], [0, 0], [1, 1], False, [0, 0], 1)
      array([[[[12., 16.]]]])
  - parameters: *any
    returns: A tuple of the gradients with respect to the input, the weight and the bias.
    examples: |
      >>> aten.convolution_backward(np.ones((1, 1, 1, 2)), image, box, [1], 1, 0, 1, False, 0, 1, [True] * 3)[1].squeeze()
      array([[ 3.,  5.],
             [ 9., 11.]])
  - parameters: &fixed
      weight: The filters, as (filters, channels, *kernel).
      kernel_size: The spatial shape of `weight`.
    returns: *filtered
    examples: |
      >>> aten.thnn_conv2d(image, box, [2, 2])
      array([[[[12., 16.]]]])
      >>> aten.slow_conv3d(volume, np.ones((1, 1, 1, 2, 2)), [1, 2, 2]).ravel()
      array([ 6., 22.])
  - parameters: *fixed
    returns: A tuple of the result of `thnn_conv2d` and two empty arrays.
    examples: |
      >>> aten.thnn_conv2d_forward(image, box, [2, 2], None, [1, 1], [0, 0])[0]
      array([[[[12., 16.]]]])
  - parameters:
      weight: The filters, as (a multiple of the channels, 1, *kernel).
      kernel_size: The spatial shape of `weight`.
    returns: *filtered
    examples: |
      >>> aten.thnn_conv_depthwise2d(image, box, [2, 2])
      array([[[[12., 16.]]]])
  - parameters:
      weight: The filters, as (channels, filters / groups, *kernel).
      kernel_size: The spatial shape of `weight`.
      stride: The step in the result between the contributions of neighbouring input elements.
      padding: How much to cut from both ends of each spatial axis of the result.
    returns: An array (N, filters, ...), in which each input element has added its multiple of the filters.
    examples: |
      >>> nn.conv_transpose1d(line, np.array([[[1.0, 10.0]]]), stride=2)
      array([[[ 1., 10.,  2., 20.,  4., 40.]]])
      >>> nn.conv_transpose2d(image, box).squeeze()
      array([[ 1.,  3.,  5.,  3.],
             [ 5., 12., 16.,  9.],
             [ 4.,  9., 11.,  6.]])
      >>> nn.conv_transpose3d(volume, np.ones((1, 1, 2, 2, 2)), stride=2).shape
      (1, 1, 4, 4, 4)
      >>> aten.slow_conv_transpose2d(image, box, [2, 2]).squeeze()
      array([[ 1.,  3.,  5.,  3.],
             [ 5., 12., 16.,  9.],
             [ 4.,  9., 11.,  6.]])
      >>> aten.slow_conv_transpose3d(volume, np.ones((1, 1, 2, 2, 2)), [2, 2, 2]).shape
      (1, 1, 3, 3, 3)
