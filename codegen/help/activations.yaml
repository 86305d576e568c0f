setup: |
  >>> x = np.array([-2.0, -1.0, 0.0, 1.0, 2.0])
  >>> ones = np.ones(5)
  >>> pair = np.array([3.0, 0.0])
parameters:
  threshold: The value at or below which an element is replaced.
  value: What replaces those elements.
  min_val: The lower limit.
  max_val: The upper limit.
  negative_slope: The factor for negative elements.
  alpha: The magnitude that the result approaches for very negative elements.
  scale: A factor for the whole result.
  input_scale: A factor for negative elements, applied before the exponential.
  approximate: Either "none" for the exact function, or "tanh".
  beta: How sharp the bend at 0 is.
  lambd: The distance to move by, which must not be negative.
  lower: The least slope for negative elements.
  upper: The greatest slope for negative elements.
  training: Whether to draw a slope for each element, or else to use the mean of `lower` and `upper`.
  noise: An array in the input's shape, which holds each element's slope after the forward op in training.
groups:
  - returns: The activation of each element, in the input's shape.
    examples: |
      >>> nn.relu(x)
      array([0., 0., 0., 1., 2.])
      >>> aten.relu(x)
      array([0., 0., 0., 1., 2.])
      >>> nn.relu6(4 * x)
      array([0., 0., 0., 4., 6.])
      >>> nn.silu(x).round(4)
      array([-0.2384, -0.2689,  0.    ,  0.7311,  1.7616])
      >>> aten.silu(x).round(4)
      array([-0.2384, -0.2689,  0.    ,  0.7311,  1.7616])
      >>> nn.hardsigmoid(x).round(4)
      array([0.1667, 0.3333, 0.5   , 0.6667, 0.8333])
      >>> aten.hardsigmoid(x).round(4)
      array([0.1667, 0.3333, 0.5   , 0.6667, 0.8333])
      >>> nn.hardswish(x).round(4)
      array([-0.3333, -0.3333,  0.    ,  0.6667,  1.6667])
      >>> aten.hardswish(x).round(4)
      array([-0.3333, -0.3333,  0.    ,  0.6667,  1.6667])
      >>> nn.sigmoid(x).round(4)
      array([0.1192, 0.2689, 0.5   , 0.7311, 0.8808])
      >>> nn.tanh(x).round(4)
      array([-0.964 , -0.7616,  0.    ,  0.7616,  0.964 ])
      >>> nn.logsigmoid(x).round(4)
      array([-2.1269, -1.3133, -0.6931, -0.3133, -0.1269])
      >>> aten.log_sigmoid(x).round(4)
      array([-2.1269, -1.3133, -0.6931, -0.3133, -0.1269])
      >>> nn.threshold(x, 0.0, 9.0)
      array([9., 9., 9., 1., 2.])
      >>> aten.threshold(x, 0.0, 9.0)
      array([9., 9., 9., 1., 2.])
      >>> nn.hardtanh(x)
      array([-1., -1.,  0.,  1.,  1.])
      >>> aten.hardtanh(x, -0.5, 1.5)
      array([-0.5, -0.5,  0. ,  1. ,  1.5])
      >>> nn.leaky_relu(x, 0.5)
      array([-1. , -0.5,  0. ,  1. ,  2. ])
      >>> aten.leaky_relu(x, 0.5)
      array([-1. , -0.5,  0. ,  1. ,  2. ])
      >>> nn.elu(x).round(4)
      array([-0.8647, -0.6321,  0.    ,  1.    ,  2.    ])
      >>> aten.elu(x, scale=2).round(4)
      array([-1.7293, -1.2642,  0.    ,  2.    ,  4.    ])
      >>> nn.gelu(x).round(4)
      array([-0.0455, -0.1587,  0.    ,  0.8413,  1.9545])
      >>> aten.gelu(x, approximate="tanh").round(4)
      array([-0.0454, -0.1588,  0.    ,  0.8412,  1.9546])
      >>> nn.softshrink(x, 1.5)
      array([-0.5,  0. ,  0. ,  0. ,  0.5])
      >>> aten.softshrink(x, 1.5)
      array([-0.5,  0. ,  0. ,  0. ,  0.5])
      >>> nn.rrelu(x, 0.25, 0.75)
      array([-1. , -0.5,  0. ,  1. ,  2. ])
      >>> aten.rrelu_with_noise(x, np.empty(5), 0.25, 0.75)
      array([-1. , -0.5,  0. ,  1. ,  2. ])
  - parameters: &softplus
      threshold: The value of beta * x above which the function is taken to be linear.
    returns: The activation of each element, in the input's shape.
    examples: |
      >>> nn.softplus(x).round(4)
      array([0.1269, 0.3133, 0.6931, 1.3133, 2.1269])
      >>> aten.softplus(x, beta=2).round(4)
      array([0.0091, 0.0635, 0.3466, 1.0635, 2.0091])
  - parameters:
      other: The array to add, which broadcasts against the input.
      alpha: A factor for `other`.
    returns: The activation of each sum.
    examples: |
      >>> aten._add_relu(x, ones, alpha=2)
      array([0., 1., 2., 3., 4.])
  - returns: A tuple of the activations and the buffer, both in the input's shape.
    examples: |
      >>> aten.log_sigmoid_forward(x)[0].round(4)
      array([-2.1269, -1.3133, -0.6931, -0.3133, -0.1269])
  - parameters:
      dim: The axis to halve, whose length is even.
    returns: The gated values, with half the input's length along the axis.
    examples: |
      >>> nn.glu(pair)
      array([1.5])
      >>> aten.glu(pair)
      array([1.5])
  - parameters:
      dim: The axis along which the probabilities sum to 1.
      _stacklevel: Accepted for PyTorch's signature, and without effect.
    returns: The probabilities, or their logarithms, in the input's shape.
    examples: |
      >>> nn.softmax([0.0, np.log(3)], dim=0)
      array([0.25, 0.75])
      >>> nn.log_softmax([0.0, 0.0], dim=0).round(4)
      array([-0.6931, -0.6931])
  - parameters:
      self: The forward op's input.
      output: The forward op's result.
      self_or_result: The forward op's input, or its result if `is_result` is true.
      self_is_result: Whether `self` is the forward op's result instead, as after a call in place.
      is_result: Whether `self_or_result` is the forward op's result.
      eps: The `eps` that `logit` was given.
      buffer: Accepted for ATen's signature, and not read.
      dim: The axis that the forward op worked along.
      input_dtype: The dtype of the forward op's input, which the gradient gets.
    returns: &gradient The gradient with respect to the forward op's input, in that input's shape.
    examples: |
      >>> aten.threshold_backward(ones, x, 0)
      array([0., 0., 0., 1., 1.])
      >>> aten.hardtanh_backward(ones, x, -0.5, 1.5)
      array([0., 0., 1., 1., 0.])
      >>> aten.hardsigmoid_backward(ones, x).round(4)
      array([0.1667, 0.1667, 0.1667, 0.1667, 0.1667])
      >>> aten.hardswish_backward(ones, x).round(4)
      array([-0.1667,  0.1667,  0.5   ,  0.8333,  1.1667])
      >>> aten.softshrink_backward(ones, x, 1.5)
      array([1., 0., 0., 0., 1.])
      >>> aten.silu_backward(ones, x).round(4)
      array([-0.0908,  0.0723,  0.5   ,  0.9277,  1.0908])
      >>> aten.sigmoid_backward(ones, nn.sigmoid(x)).round(4)
      array([0.105 , 0.1966, 0.25  , 0.1966, 0.105 ])
      >>> aten.tanh_backward(ones, nn.tanh(x)).round(4)
      array([0.0707, 0.42  , 1.    , 0.42  , 0.0707])
      >>> aten.leaky_relu_backward(ones, x, 0.5, False)
      array([0.5, 0.5, 0.5, 1. , 1. ])
      >>> aten.elu_backward(ones, 1, 1, 1, False, x).round(4)
      array([0.1353, 0.3679, 1.    , 1.    , 1.    ])
      >>> aten.gelu_backward(ones, x).round(4)
      array([-0.0852, -0.0833,  0.5   ,  1.0833,  1.0852])
      >>> aten.logit_backward([1.0, 1.0], [0.5, 0.2]).round(4)
      array([4.  , 6.25])
      >>> aten.log_sigmoid_backward(ones, x).round(4)
      array([0.8808, 0.7311, 0.5   , 0.2689, 0.1192])
      >>> aten.rrelu_with_noise_backward(ones, x, ones, 0.25, 0.75, False, False)
      array([0.5, 0.5, 0.5, 1. , 1. ])
      >>> aten.glu_backward([1.0], pair, 0)
      array([0.5 , 0.75])
      >>> aten._softmax_backward_data([1.0, 0.0], [0.25, 0.75], 0)
      array([ 0.1875, -0.1875])
      >>> aten._log_softmax_backward_data([1.0, 0.0], np.log([0.25, 0.75]), 0)
      array([ 0.75, -0.75])
  - parameters: *softplus
    returns: *gradient
    examples: |
      >>> aten.softplus_backward(ones, x, 1, 20).round(4)
      array([0.1192, 0.2689, 0.5   , 0.7311, 0.8808])
