# Linear layers, norms, embeddings, dropout and attention.
setup: |
  >>> x = np.array([[1.0, 3.0], [5.0, 11.0]])
  >>> ones, gradient = np.ones(2), np.eye(2)
  >>> table = np.array([[1.0, 2.0], [10.0, 20.0], [100.0, 200.0]])
  >>> indices, offsets = np.array([0, 1, 2]), np.array([0, 2])
  >>> _, offset2bag, bag_size, maxima = aten._embedding_bag(table, indices, offsets)
  >>> _, batch_mean, batch_invstd = aten.native_batch_norm(x, ones, None, None, None, True, 0.1, 1e-5)
  >>> _, layer_mean, layer_rstd = aten.native_layer_norm(x, [2], ones, None, 1e-5)
  >>> _, group_mean, group_rstd = aten.native_group_norm(x, ones, None, 2, 2, 1, 1, 1e-5)
  >>> _, rstd = aten._fused_rms_norm(x, [2], ones, None)
  >>> mask = [True, True, False]
parameters:
  eps: What is added to the variance before its square root is taken.
  running_mean: Each channel's mean so far, which training updates in place. In training it may be None.
  running_var: Each channel's variance so far, likewise.
  training train: Whether to use the batch's own statistics, or else the running ones.
  momentum: The share of the batch's statistics in the updated running ones.
  normalized_shape: The lengths of the last axes, which are normalised together.
  mean save_mean: The means that the forward op returned.
  rstd save_invstd: The inverse deviations that the forward op returned.
  max_norm: If given, each used row of `weight` with a greater norm is first scaled down to it, in place.
  norm_type: The order of that norm.
  sparse: Accepted, and without effect, since there is no autograd.
  scale_grad_by_freq: Whether the backward op divides each row's gradient by how often the row is used.
groups:
  - parameters: &linear
      input self: The samples (..., in_features).
      weight: A matrix (out_features, in_features).
      bias: A vector (out_features) to add.
    returns: An array (..., out_features).
    examples: |
      >>> nn.linear(x, np.array([[1.0, 1.0]]), np.array([0.5]))
      array([[ 4.5],
             [16.5]])
  - parameters: *linear
    returns: &three A tuple of the gradients with respect to the input, the weight and the bias.
    examples: |
      >>> aten.linear_backward(x, np.ones((2, 1)), np.array([[1.0, 1.0]]), mask)[1]
      array([[ 6., 14.]])
  - parameters: &channels
      input: An array (N, C, ...).
      weight: A factor for each channel, or None.
      bias: A number to add to each channel, or None.
      num_groups group: The number of groups, which must divide C.
      N: The size of the batch.
      C: The number of channels.
      HxW: The number of elements in one channel of one sample.
    returns: &normalised The normalised array, in the input's shape.
    examples: |
      >>> nn.batch_norm(x, None, None, training=True).round(4)
      array([[-1., -1.],
             [ 1.,  1.]])
      >>> nn.group_norm(x, 1).round(4)
      array([[-1.,  1.],
             [-1.,  1.]])
  - parameters: *channels
    returns: &saved A tuple of the normalised array, the means and the inverse deviations.
    examples: |
      >>> aten.native_batch_norm(x, None, None, None, None, True, 0.1, 1e-5)[1]
      array([3., 7.])
      >>> aten.native_group_norm(x, None, None, 2, 2, 1, 1, 1e-5)[1]
      array([[2.],
             [8.]])
  - parameters: *channels
    returns: *three
    examples: |
      >>> aten.native_batch_norm_backward(gradient, x, ones, None, None, batch_mean, batch_invstd, True, 1e-5, mask)[1].round(4)
      array([-1.,  1.])
      >>> aten.native_group_norm_backward(gradient, x, group_mean, group_rstd, ones, 2, 2, 1, 1, mask)[1].round(4)
      array([-1.,  1.])
  - parameters:
      <<: *channels
      mean: Each channel's mean.
      invstd: The inverse of each channel's standard deviation.
      eps: Accepted, and without effect.
    returns: *normalised
    examples: |
      >>> aten.batch_norm_elemt(x, None, None, np.array([3.0, 7.0]), np.array([0.5, 0.25]), 0.0)
      array([[-1., -1.],
             [ 1.,  1.]])
  - parameters: &samples
      weight: Factors in `normalized_shape`, or None.
      bias: Numbers to add, in `normalized_shape`, or None.
    returns: *normalised
    examples: |
      >>> nn.layer_norm(x, [2]).round(4)
      array([[-1.,  1.],
             [-1.,  1.]])
  - parameters: *samples
    returns: *saved
    examples: |
      >>> aten.native_layer_norm(x, [2], None, None, 1e-5)[1]
      array([[2.],
             [8.]])
  - parameters: *samples
    returns: *three
    examples: |
      >>> aten.native_layer_norm_backward(gradient, x, [2], layer_mean, layer_rstd, ones, None, mask)[1].round(4)
      array([-1.,  1.])
  - parameters: &rms
      <<: *samples
      eps: What is added to the mean square before its root is taken. None means machine epsilon.
      rstd: The inverse root mean squares that the forward op returned.
    returns: *normalised
    examples: |
      >>> nn.rms_norm(np.array([1.0, 7.0]), [2]).round(4)
      array([0.2, 1.4])
  - parameters: *rms
    returns: A tuple of the normalised array and the inverse root mean squares.
    examples: |
      >>> aten._fused_rms_norm(np.array([1.0, 7.0]), [2], None, None)[1]
      array([0.2])
  - parameters: *rms
    returns: A tuple of the gradients with respect to the input and the weight.
    examples: |
      >>> aten._fused_rms_norm_backward(gradient, x, [2], rstd, ones, [True, True])[1].round(4)
      array([0.4472, 1.2875])
  - parameters:
      p: The order of the norm.
      dim: The axis or axes that the norm is taken over.
      eps: The least divisor.
    returns: *normalised
    examples: |
      >>> nn.normalize(np.array([[3.0, 4.0]]))
      array([[0.6, 0.8]])
  - parameters:
      input: Integer indices, in any shape.
      weight: The table (rows, features).
      padding_idx: The row that gets no gradient in PyTorch. It has no effect on the result.
      scale_grad_by_freq: Accepted, and without effect, since there is no autograd.
    returns: The rows, in the shape of the indices with an axis of features added.
    examples: |
      >>> nn.embedding(np.array([2, 0]), table)
      array([[100., 200.],
             [  1.,   2.]])
  - parameters:
      input: A vector of integer indices that `offsets` cuts into bags, or a matrix with a bag in each row.
      weight: The table (rows, features).
      offsets: Where each bag starts in the vector of indices.
      mode: One of "sum", "mean" and "max".
      per_sample_weights: A factor for each index. It needs the mode of sums.
      include_last_offset: Whether `offsets` has one more entry, at which the last bag ends.
      padding_idx: A row that is left out of every bag.
    returns: An array (bags, features). An empty bag gives zeros.
    examples: |
      >>> nn.embedding_bag(indices, table, offsets, mode="sum")
      array([[ 11.,  22.],
             [100., 200.]])
  - parameters: &bags
      weight: The table (rows, features).
      indices: A vector of integer indices into the table.
      offsets: Where each bag starts in `indices`.
      mode: 0 for sums, 1 for means and 2 for maxima.
      per_sample_weights: A factor for each index, or None. It needs the mode of sums.
      include_last_offset: Whether `offsets` has one more entry, at which the last bag ends.
      padding_idx: A row that is left out of every bag, or -1 for none.
      offset2bag: The second result of the forward op.
      bag_size: The third result of the forward op.
      maximum_indices: The fourth result of the forward op.
      num_weights: The number of rows in the table.
    returns: A tuple of the result (bags, features), `offset2bag`, `bag_size` and `maximum_indices`.
    examples: |
      >>> aten._embedding_bag(table, indices, offsets)[:3]
      (array([[ 11.,  22.],
             [100., 200.]]), array([0, 0, 1]), array([2, 1]))
  - parameters: *bags
    returns: The gradient with respect to the table, in its shape.
    examples: |
      >>> aten._embedding_bag_dense_backward(gradient, indices, offset2bag, bag_size, maxima, 3, False, 0, None)
      array([[1., 0.],
             [1., 0.],
             [0., 1.]])
  - parameters: *bags
    returns: A vector with the gradient for each index's factor.
    examples: |
      >>> aten._embedding_bag_per_sample_weights_backward(gradient, table, indices, offsets, offset2bag, 0)
      array([  1.,  10., 200.])
  - parameters:
      tensor: Integer labels, from 0 up.
      num_classes: The length of the new axis, or -1 for one more than the largest label.
    returns: An int64 array, in the shape of the labels with an axis of classes added.
    examples: |
      >>> nn.one_hot(np.array([2, 0]))
      array([[0, 0, 1],
             [1, 0, 0]])
  - parameters:
      p: The probability that an element is zeroed.
      training: Whether to drop elements at all.
    returns: An array in the input's shape, whose expected value is the input.
    examples: |
      >>> nn.dropout(np.ones(6), 0.5, rng=7)
      array([2., 2., 2., 0., 0., 2.])
  - parameters:
      query: The queries (..., heads, L, E).
      key: The keys (..., heads, S, E).
      value: The values (..., heads, S, V).
      attn_mask: Bools, or floats to add to the scores, that broadcast to (..., heads, L, S).
      dropout_p: The probability that a weight is dropped.
      is_causal: Whether query i sees only the keys up to i.
      scale: The factor for the scores, by default 1 / sqrt(E).
      enable_gqa: Whether the keys and values may have fewer heads, each shared by a group of the queries' heads.
    returns: An array (..., heads, L, V). A query that sees no key gives zeros.
    examples: |
      >>> nn.scaled_dot_product_attention(np.zeros((2, 2)), x, x, is_causal=True)
      array([[1., 3.],
             [3., 7.]])
