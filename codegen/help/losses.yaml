setup: |
  >>> guess, truth = np.array([1.0, 5.0]), np.array([2.0, 2.0])
  >>> signs = np.array([1.0, -1.0])
  >>> chances, outcomes = np.array([0.5, 0.75]), np.array([0.0, 1.0])
  >>> scores = np.array([[1.0, 3.0, 2.5], [2.0, 0.0, 0.0]])
  >>> log_chances = np.array([[-1.0, -2.0, -0.7], [-0.5, -3.0, -1.1]])
  >>> classes = np.array([1, 0])
  >>> maps, class_map = log_chances.T.reshape(1, 3, 1, 2), classes.reshape(1, 1, 2)
  >>> class_lists = np.array([[1, 2, -1], [1, -1, -1]])
  >>> _, is_target = aten.multilabel_margin_loss_forward(scores, class_lists, 1)
parameters:
  input self: The predictions.
  target: The true values, in the shape of the predictions.
  reduction: How to combine the losses, "none", "mean" or "sum". ATen's ops number these 0, 1 and 2.
  size_average: An old form of `reduction`, in which False means "sum".
  reduce: An old form of `reduction`, in which False means "none".
  weight: A factor for each loss.
  grad_output: The gradient with respect to the loss. It is one number unless `reduction` is 0.
  delta beta: The difference at which the loss turns from quadratic to linear.
  ignore_index: A target class that adds nothing to the loss or to its gradient.
groups:
  - returns: &loss A NumPy scalar, or without a reduction the array of losses.
    examples: |
      >>> nn.mse_loss(guess, truth)
      np.float64(5.0)
      >>> aten.mse_loss(guess, truth, 0)
      array([1., 9.])
      >>> nn.l1_loss(guess, truth)
      np.float64(2.0)
      >>> aten.l1_loss(guess, truth, 0)
      array([1., 3.])
      >>> nn.huber_loss(guess, truth, reduction="none", delta=2.0)
      array([0.5, 4. ])
      >>> aten.huber_loss(guess, truth, 0, 2.0)
      array([0.5, 4. ])
      >>> nn.smooth_l1_loss(guess, truth, reduction="none", beta=2.0)
      array([0.25, 2.  ])
      >>> aten.smooth_l1_loss(guess, truth, 0, 2.0)
      array([0.25, 2.  ])
  - returns: &gradient The gradient with respect to the predictions, in their shape.
    examples: |
      >>> aten.mse_loss_backward(1.0, guess, truth, 1)
      array([-1.,  3.])
      >>> aten.l1_loss_backward(1.0, guess, truth, 1)
      array([-0.5,  0.5])
      >>> aten.huber_loss_backward(1.0, guess, truth, 2, 2.0)
      array([-1.,  2.])
      >>> aten.smooth_l1_loss_backward(1.0, guess, truth, 2, 2.0)
      array([-0.5,  1. ])
  - parameters: &signs
      target: 1 or -1 for each prediction.
    returns: *loss
    examples: |
      >>> nn.soft_margin_loss(guess, signs).round(4)
      np.float64(2.66)
      >>> aten.soft_margin_loss(guess, signs, 0).round(4)
      array([0.3133, 5.0067])
  - parameters: *signs
    returns: *gradient
    examples: |
      >>> aten.soft_margin_loss_backward(1.0, guess, signs, 2).round(4)
      array([-0.2689,  0.9933])
  - parameters: &binary
      input self: The predicted probabilities, from 0 to 1.
      target: The true probabilities, usually 0 or 1, in the same shape.
    returns: *loss
    examples: |
      >>> nn.binary_cross_entropy(chances, outcomes).round(4)
      np.float64(0.4904)
      >>> aten.binary_cross_entropy(chances, outcomes, reduction=0).round(4)
      array([0.6931, 0.2877])
  - parameters: *binary
    returns: *gradient
    examples: |
      >>> aten.binary_cross_entropy_backward(1.0, chances, outcomes, reduction=2).round(4)
      array([ 2.    , -1.3333])
  - parameters:
      input: The predicted log-odds.
      target: The true probabilities, usually 0 or 1, in the same shape.
      pos_weight: A factor for the loss of the positive outcome, which broadcasts against `target`.
    returns: *loss
    examples: |
      >>> nn.binary_cross_entropy_with_logits([0.0, -100.0], outcomes, reduction="none").round(4)
      array([  0.6931, 100.    ])
  - parameters: &classes
      input self: Log-probabilities, with the classes along axis 1, or along the only axis.
      target: The true classes, as integers in the input's shape without the axis of classes.
      weight: A factor for each class, or None.
      total_weight: The second result of the forward op.
    returns: *loss
    examples: |
      >>> nn.nll_loss(log_chances, classes)
      np.float64(1.25)
      >>> aten.nll_loss(log_chances, classes, reduction=0)
      array([2. , 0.5])
      >>> aten.nll_loss2d(maps, class_map)
      np.float64(1.25)
  - parameters: *classes
    returns: A tuple of the loss, and the total weight that the backward op needs.
    examples: |
      >>> aten.nll_loss_forward(log_chances, classes, None, 1, -100)
      (np.float64(1.25), np.float64(2.0))
      >>> aten.nll_loss2d_forward(maps, class_map, None, 1, -100)
      (np.float64(1.25), np.float64(2.0))
  - parameters: *classes
    returns: *gradient
    examples: |
      >>> aten.nll_loss_backward(1.0, log_chances, classes, None, 1, -100, 2.0)
      array([[ 0. , -0.5,  0. ],
             [-0.5,  0. ,  0. ]])
      >>> aten.nll_loss2d_backward(1.0, maps, class_map, None, 1, -100, 2.0).squeeze()
      array([[ 0. , -0.5],
             [-0.5,  0. ],
             [ 0. ,  0. ]])
  - parameters:
      input: Unnormalised scores, with the classes along axis 1, or along the only axis.
      target: Integer classes in the input's shape without that axis, or probabilities in the input's shape.
      weight: A factor for each class.
      label_smoothing: The share of the target, from 0 to 1, that is spread evenly over all classes.
    returns: *loss
    examples: |
      >>> nn.cross_entropy(scores, classes).round(4)
      np.float64(0.3973)
  - parameters: &margin
      input self: Scores (N, C) or (C).
      target: The true class of each row.
      p: The power of each term, 1 or 2.
      margin: By how much the true class's score should exceed each other score.
      weight: A factor for each true class.
    returns: *loss
    examples: |
      >>> nn.multi_margin_loss(scores, classes, reduction="none").round(4)
      array([0.1667, 0.    ])
      >>> aten.multi_margin_loss(scores, classes, reduction=0).round(4)
      array([0.1667, 0.    ])
  - parameters: *margin
    returns: *gradient
    examples: |
      >>> aten.multi_margin_loss_backward(3.0, scores, classes, 1, 1.0, reduction=2)
      array([[ 0., -1.,  1.],
             [ 0.,  0.,  0.]])
  - parameters: &lists
      input self: Scores (N, C) or (C).
      target: Integers in the same shape. Each row lists its true classes, up to the first -1.
      is_target: The second result of the forward op.
    returns: *loss
    examples: |
      >>> nn.multilabel_margin_loss(scores, class_lists, reduction="none").round(4)
      array([0.    , 1.3333])
      >>> aten.multilabel_margin_loss(scores, class_lists, 0).round(4)
      array([0.    , 1.3333])
  - parameters: *lists
    returns: A tuple of the loss, and an array in the input's shape that the backward op needs.
    examples: |
      >>> aten.multilabel_margin_loss_forward(scores, class_lists, 1)[1]
      array([[0., 1., 1.],
             [0., 1., 0.]])
  - parameters: *lists
    returns: *gradient
    examples: |
      >>> aten.multilabel_margin_loss_backward(3.0, scores, class_lists, 2, is_target)
      array([[ 0.,  0.,  0.],
             [ 1., -2.,  1.]])
