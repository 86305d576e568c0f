# ---- Activations -----------------------------------------------------------------------------------------

aten.relu:
  summary: max(x, 0).
  signature: (self)
  <<: &nn {meta: unary_float, promotion: floating, errstate: silent}
  promotion: common
  dispatch: {CPU: [{dtypes: number, formula: relu}]}

aten.silu:
  summary: x * sigmoid(x).
  signature: (self)
  <<: *nn
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: silu}]}

aten.hardsigmoid:
  summary: clip(x / 6 + 1 / 2, 0, 1).
  signature: (self)
  <<: *nn
  dispatch: {CPU: [{dtypes: float, formula: hardsigmoid}]}

aten.hardswish:
  summary: x * hardsigmoid(x).
  signature: (self)
  <<: *nn
  dispatch: {CPU: [{dtypes: float, formula: hardswish}]}

aten.threshold:
  summary: value where x <= threshold, and x elsewhere.
  signature: (self, threshold, value)
  <<: *nn
  types: T, parameter, parameter -> T
  parameters: 2
  dispatch: {CPU: [{dtypes: float, formula: threshold}]}

nn.relu:
  summary: max(x, 0).
  signature: (input, inplace=False)
  composite: nn.activations.relu

nn.relu6:
  summary: clip(x, 0, 6).
  signature: (input, inplace=False)
  composite: nn.activations.relu6

nn.silu:
  summary: x * sigmoid(x).
  signature: (input, inplace=False)
  composite: nn.activations.silu

nn.hardsigmoid:
  summary: clip(x / 6 + 1 / 2, 0, 1).
  signature: (input, inplace=False)
  composite: nn.activations.hardsigmoid

nn.hardswish:
  summary: x * hardsigmoid(x).
  signature: (input, inplace=False)
  composite: nn.activations.hardswish

nn.sigmoid:
  summary: 1 / (1 + exp(-x)).
  signature: (input)
  composite: nn.activations.sigmoid

nn.tanh:
  summary: The hyperbolic tangent.
  signature: (input)
  composite: nn.activations.tanh

nn.logsigmoid:
  summary: log(sigmoid(x)), accurate in both tails.
  signature: (input)
  composite: nn.activations.logsigmoid

nn.threshold:
  summary: value where x <= threshold, and x elsewhere.
  signature: (input, threshold, value, inplace=False)
  composite: nn.activations.threshold

nn.hardtanh:
  summary: clip(x, min_val, max_val).
  signature: (input, min_val=-1.0, max_val=1.0, inplace=False)
  composite: nn.activations.hardtanh

aten.hardtanh:
  summary: clip(x, min_val, max_val).
  signature: (self, min_val=-1, max_val=1, *, out=None)
  composite: nn.activations.aten_hardtanh
  variants: [inplace]

_hardtanh:
  summary: The kernel of hardtanh.
  signature: (x, low, high, /)
  <<: *nn
  types: T, parameter, parameter -> T
  parameters: 2
  dispatch: {CPU: [{dtypes: float, formula: hardtanh}]}

nn.leaky_relu:
  summary: x where it is positive, and negative_slope * x elsewhere.
  signature: (input, negative_slope=0.01, inplace=False)
  composite: nn.activations.leaky_relu

aten.leaky_relu:
  summary: x where it is positive, and negative_slope * x elsewhere.
  signature: (self, negative_slope=0.01, *, out=None)
  composite: nn.activations.aten_leaky_relu
  variants: [inplace]

_leaky_relu:
  summary: The kernel of leaky_relu.
  signature: (x, slope, /)
  <<: *nn
  types: T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: leaky_relu}]}

nn.elu:
  summary: x where it is positive, and alpha * expm1(x) elsewhere.
  signature: (input, alpha=1.0, inplace=False)
  composite: nn.activations.elu

aten.elu:
  summary: scale * elu(x), with x times input_scale where it is negative.
  signature: (self, alpha=1, scale=1, input_scale=1, *, out=None)
  composite: nn.activations.aten_elu
  variants: [inplace]

_elu:
  summary: The kernel of elu.
  signature: (x, alpha, scale, input_scale, /)
  <<: *nn
  types: T, parameter, parameter, parameter -> T
  parameters: 3
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: elu}]}

nn.gelu:
  summary: x * ndtr(x), or its approximation by tanh.
  signature: (input, approximate='none')
  composite: nn.activations.gelu

aten.gelu:
  summary: x * ndtr(x), or its approximation by tanh.
  signature: (self, *, approximate='none', out=None)
  composite: nn.activations.aten_gelu
  variants: [inplace]

_gelu:
  summary: The kernel of gelu.
  signature: (x, /)
  <<: *nn
  cost: heavy
  dispatch: {CPU: [{dtypes: float, formula: gelu}]}

nn.softplus:
  summary: log1p(exp(beta * x)) / beta, and x where beta * x > threshold.
  signature: (input, beta=1.0, threshold=20.0)
  composite: nn.activations.softplus

aten.softplus:
  summary: log1p(exp(beta * x)) / beta, and x where beta * x > threshold.
  signature: (self, beta=1, threshold=20, *, out=None)
  composite: nn.activations.aten_softplus

_softplus:
  summary: The kernel of softplus.
  signature: (x, beta, threshold, /)
  <<: *nn
  types: T, parameter, parameter -> T
  parameters: 2
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: softplus}]}

nn.softshrink:
  summary: x, moved towards 0 by at most lambd.
  signature: (input, lambd=0.5)
  composite: nn.activations.softshrink

aten.softshrink:
  summary: x, moved towards 0 by at most lambd.
  signature: (self, lambd=0.5, *, out=None)
  composite: nn.activations.aten_softshrink

_softshrink:
  summary: The kernel of softshrink.
  signature: (x, lambd, /)
  <<: *nn
  types: T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: softshrink}]}

nn.glu:
  summary: The first half along dim, times the sigmoid of the second.
  signature: (input, dim=-1)
  composite: nn.activations.glu

aten.glu:
  summary: The first half along dim, times the sigmoid of the second.
  signature: (self, dim=-1, *, out=None)
  composite: nn.activations.aten_glu

_glu:
  summary: The kernel of glu.
  signature: (x, gate, /)
  <<: *nn
  types: T, T -> T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: glu}]}

_gelu_tanh:
  summary: The kernel of gelu's approximation.
  signature: (x, /)
  <<: *nn
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: gelu_tanh}]}

aten._add_relu:
  summary: relu(self + alpha * other).
  signature: (self, other, *, alpha=1, out=None)
  composite: nn.activations.add_relu
  variants: [inplace]

_add_relu:
  summary: The kernel of _add_relu.
  signature: (x, y, alpha, /)
  <<: *nn
  types: T, T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: add_relu}]}

aten.log_sigmoid:
  summary: log(sigmoid(x)), accurate in both tails.
  signature: (self, *, out=None)
  composite: nn.activations.log_sigmoid

aten.log_sigmoid_forward:
  summary: log_sigmoid, and ATen's buffer exp(-|x|).
  signature: (self)
  composite: nn.activations.log_sigmoid_forward

nn.rrelu:
  summary: leaky_relu with slopes drawn from [lower, upper) in training, and their mean otherwise.
  signature: (input, lower=0.125, upper=0.3333333333333333, training=False, inplace=False, *, rng=None)
  composite: nn.activations.rrelu

aten.rrelu_with_noise:
  summary: rrelu; in training it leaves the slopes in noise. generator is a seed or a NumPy Generator.
  signature: (self, noise, lower=0.125, upper=0.3333333333333333, training=False, generator=None, *, out=None)
  composite: nn.activations.rrelu_with_noise
  variants: [inplace]

_rrelu_slopes:
  summary: The random slopes of rrelu, and 1 where the input is positive.
  signature: (op, input, lower, upper, rng)
  meta: nn.activations.slopes_meta
  dispatch: {CPU: nn.activations.slopes}

nn.softmax:
  summary: exp(x) over its sum along dim.
  signature: (input, dim=None, _stacklevel=3, dtype=None)
  composite: nn.activations.softmax

nn.log_softmax:
  summary: x minus its logsumexp along dim.
  signature: (input, dim=None, _stacklevel=3, dtype=None)
  composite: nn.activations.log_softmax

# ---- Gradients of activations ----------------------------------------------------------------------------

aten.threshold_backward:
  summary: The gradient of the input of threshold, and with a threshold of 0 of relu.
  signature: (grad_output, self, threshold)
  <<: *nn
  types: T, T, parameter -> T
  parameters: 1
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: threshold_backward}]}

aten.hardtanh_backward:
  summary: The gradient of the input of hardtanh.
  signature: (grad_output, self, min_val, max_val)
  <<: *nn
  types: T, T, parameter, parameter -> T
  parameters: 2
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: hardtanh_backward}]}

aten.hardsigmoid_backward:
  summary: The gradient of the input of hardsigmoid.
  signature: (grad_output, self)
  <<: *nn
  types: T, T -> T
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: hardsigmoid_backward}]}

aten.hardswish_backward:
  summary: The gradient of the input of hardswish.
  signature: (grad_output, self)
  <<: *nn
  types: T, T -> T
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: hardswish_backward}]}

aten.softshrink_backward:
  summary: The gradient of the input of softshrink.
  signature: (grad_output, self, lambd)
  <<: *nn
  types: T, T, parameter -> T
  parameters: 1
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: softshrink_backward}]}

aten.silu_backward:
  summary: The gradient of the input of silu.
  signature: (grad_output, self)
  <<: *nn
  types: T, T -> T
  cost: moderate
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: silu_backward}]}

aten.softplus_backward:
  summary: The gradient of the input of softplus.
  signature: (grad_output, self, beta, threshold)
  <<: *nn
  types: T, T, parameter, parameter -> T
  parameters: 2
  cost: moderate
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: softplus_backward}]}

aten.sigmoid_backward:
  summary: The gradient of the input of sigmoid, from its result.
  signature: (grad_output, output)
  <<: *nn
  types: T, T -> T
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: sigmoid_backward}]}

aten.tanh_backward:
  summary: The gradient of the input of tanh, from its result.
  signature: (grad_output, output)
  <<: *nn
  types: T, T -> T
  variants: []
  dispatch: {CPU: [{dtypes: float, formula: tanh_backward}]}

aten.leaky_relu_backward:
  summary: The gradient of the input of leaky_relu.
  signature: (grad_output, self, negative_slope, self_is_result, *, out=None)
  composite: nn.activations.leaky_relu_backward

_leaky_relu_backward:
  summary: The kernel of leaky_relu_backward.
  signature: (gradient, x, slope, /)
  <<: *nn
  types: T, T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: leaky_relu_backward}]}

aten.elu_backward:
  summary: The gradient of the input of elu.
  signature: (grad_output, alpha, scale, input_scale, is_result, self_or_result, *, out=None)
  composite: nn.activations.elu_backward

_elu_backward:
  summary: The kernel of elu_backward.
  signature: (gradient, x, alpha, scale, input_scale, /)
  <<: *nn
  types: T, T, parameter, parameter, parameter -> T
  parameters: 3
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: elu_backward}]}

aten.gelu_backward:
  summary: The gradient of the input of gelu.
  signature: (grad_output, self, *, approximate='none', out=None)
  composite: nn.activations.gelu_backward

_gelu_backward:
  summary: The kernel of gelu_backward.
  signature: (gradient, x, /)
  <<: *nn
  types: T, T -> T
  cost: heavy
  dispatch: {CPU: [{dtypes: float, formula: gelu_backward}]}

aten.logit_backward:
  summary: The gradient of the input of logit.
  signature: (grad_output, self, eps=None, *, out=None)
  composite: nn.activations.logit_backward

_logit_backward:
  summary: The kernel of logit_backward.
  signature: (gradient, x, eps, /)
  <<: *nn
  types: T, T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: logit_backward}]}

_elu_result_backward:
  summary: The kernel of elu_backward that has elu's result.
  signature: (gradient, y, alpha, scale, input_scale, /)
  <<: *nn
  types: T, T, parameter, parameter, parameter -> T
  parameters: 3
  dispatch: {CPU: [{dtypes: float, formula: elu_result_backward}]}

_gelu_tanh_backward:
  summary: The kernel of gelu_backward for the approximation.
  signature: (gradient, x, /)
  <<: *nn
  types: T, T -> T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: gelu_tanh_backward}]}

aten.log_sigmoid_backward:
  summary: The gradient of the input of log_sigmoid. It does not read the buffer.
  signature: (grad_output, self, buffer=None, *, out=None)
  composite: nn.activations.log_sigmoid_backward

_log_sigmoid_backward:
  summary: The kernel of log_sigmoid_backward.
  signature: (gradient, x, /)
  <<: *nn
  types: T, T -> T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: log_sigmoid_backward}]}

aten.rrelu_with_noise_backward:
  summary: The gradient of the input of rrelu_with_noise.
  signature: (grad_output, self, noise, lower, upper, training, self_is_result, *, out=None)
  composite: nn.activations.rrelu_with_noise_backward

aten.glu_backward:
  summary: The gradient of the input of glu.
  signature: (grad_output, self, dim)
  meta: nn.activations.glu_backward
  dispatch: {CPU: nn.activations.glu_backward_impl}

_glu_backward:
  summary: The gradients of both halves of glu's input.
  signature: (gradient, x, gate, /)
  <<: *nn
  types: T, T, T -> T, T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: glu_backward}]}

aten._softmax_backward_data:
  summary: The gradient of the input of softmax, from its result.
  signature: (grad_output, output, dim, input_dtype=None)
  meta: nn.activations.softmax_backward_data
  dispatch: {CPU: nn.activations.softmax_backward_impl}

_softmax_backward:
  summary: The elementwise step of the gradient of softmax.
  signature: (gradient, y, total, /)
  <<: *nn
  types: T, T, T -> T
  dispatch: {CPU: [{dtypes: float, formula: softmax_backward}]}

aten._log_softmax_backward_data:
  summary: The gradient of the input of log_softmax, from its result.
  signature: (grad_output, output, dim, input_dtype=None)
  meta: nn.activations.log_softmax_backward_data
  dispatch: {CPU: nn.activations.softmax_backward_impl}

_log_softmax_backward:
  summary: The elementwise step of the gradient of log_softmax.
  signature: (gradient, y, total, /)
  <<: *nn
  types: T, T, T -> T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: log_softmax_backward}]}

# ---- Losses ----------------------------------------------------------------------------------------------

nn.mse_loss:
  summary: The squared differences.
  signature: (input, target, size_average=None, reduce=None, reduction='mean', weight=None)
  composite: nn.losses.mse_loss

aten.mse_loss:
  summary: nn.mse_loss, with reduction 0 for none, 1 for the mean and 2 for the sum.
  signature: (self, target, reduction=1, *, out=None)
  composite: nn.losses.aten_mse_loss

aten.mse_loss_backward:
  summary: The gradient of the input of mse_loss.
  signature: (grad_output, self, target, reduction, *, out=None)
  composite: nn.losses.mse_loss_backward

_mse_loss:
  summary: The terms of mse_loss.
  signature: (x, y, weight, /)
  <<: *nn
  types: T, T, T -> T
  dispatch: {CPU: [{dtypes: float, formula: squared_error}]}

_mse_loss_backward:
  summary: The kernel of mse_loss_backward.
  signature: (gradient, x, y, scale, /)
  <<: *nn
  types: T, T, T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: squared_error_backward}]}

nn.l1_loss:
  summary: The absolute differences.
  signature: (input, target, size_average=None, reduce=None, reduction='mean', weight=None)
  composite: nn.losses.l1_loss

aten.l1_loss:
  summary: nn.l1_loss, with reduction 0 for none, 1 for the mean and 2 for the sum.
  signature: (self, target, reduction=1, *, out=None)
  composite: nn.losses.aten_l1_loss

aten.l1_loss_backward:
  summary: The gradient of the input of l1_loss.
  signature: (grad_output, self, target, reduction, *, out=None)
  composite: nn.losses.l1_loss_backward

_l1_loss:
  summary: The terms of l1_loss.
  signature: (x, y, weight, /)
  <<: *nn
  types: T, T, T -> T
  dispatch: {CPU: [{dtypes: float, formula: absolute_error}]}

_l1_loss_backward:
  summary: The kernel of l1_loss_backward.
  signature: (gradient, x, y, scale, /)
  <<: *nn
  types: T, T, T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: absolute_error_backward}]}

nn.huber_loss:
  summary: Half the squared differences up to delta, and linear beyond.
  signature: (input, target, reduction='mean', delta=1.0, weight=None)
  composite: nn.losses.huber_loss

aten.huber_loss:
  summary: nn.huber_loss, with reduction 0 for none, 1 for the mean and 2 for the sum.
  signature: (self, target, reduction=1, delta=1.0, *, out=None)
  composite: nn.losses.aten_huber_loss

aten.huber_loss_backward:
  summary: The gradient of the input of huber_loss.
  signature: (grad_output, self, target, reduction, delta, *, out=None)
  composite: nn.losses.huber_loss_backward

_huber_loss:
  summary: The terms of huber_loss.
  signature: (x, y, weight, delta, /)
  <<: *nn
  types: T, T, T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: huber}]}

_huber_loss_backward:
  summary: The kernel of huber_loss_backward.
  signature: (gradient, x, y, delta, scale, /)
  <<: *nn
  types: T, T, T, parameter, parameter -> T
  parameters: 2
  dispatch: {CPU: [{dtypes: float, formula: huber_backward}]}

nn.smooth_l1_loss:
  summary: huber_loss over beta.
  signature: (input, target, size_average=None, reduce=None, reduction='mean', beta=1.0)
  composite: nn.losses.smooth_l1_loss

aten.smooth_l1_loss:
  summary: nn.smooth_l1_loss, with reduction 0 for none, 1 for the mean and 2 for the sum.
  signature: (self, target, reduction=1, beta=1.0, *, out=None)
  composite: nn.losses.aten_smooth_l1_loss

aten.smooth_l1_loss_backward:
  summary: The gradient of the input of smooth_l1_loss.
  signature: (grad_output, self, target, reduction, beta, *, out=None)
  composite: nn.losses.smooth_l1_loss_backward

_smooth_l1_loss:
  summary: The terms of smooth_l1_loss.
  signature: (x, y, weight, beta, /)
  <<: *nn
  types: T, T, T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: smooth_absolute_error}]}

_smooth_l1_loss_backward:
  summary: The kernel of smooth_l1_loss_backward.
  signature: (gradient, x, y, beta, scale, /)
  <<: *nn
  types: T, T, T, parameter, parameter -> T
  parameters: 2
  dispatch: {CPU: [{dtypes: float, formula: smooth_absolute_error_backward}]}

nn.soft_margin_loss:
  summary: log1p(exp(-input * target)).
  signature: (input, target, size_average=None, reduce=None, reduction='mean')
  composite: nn.losses.soft_margin_loss

aten.soft_margin_loss:
  summary: nn.soft_margin_loss, with reduction 0 for none, 1 for the mean and 2 for the sum.
  signature: (self, target, reduction=1, *, out=None)
  composite: nn.losses.aten_soft_margin_loss

aten.soft_margin_loss_backward:
  summary: The gradient of the input of soft_margin_loss.
  signature: (grad_output, self, target, reduction, *, out=None)
  composite: nn.losses.soft_margin_loss_backward

_soft_margin_loss:
  summary: The terms of soft_margin_loss.
  signature: (x, y, weight, /)
  <<: *nn
  types: T, T, T -> T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: soft_margin}]}

_soft_margin_loss_backward:
  summary: The kernel of soft_margin_loss_backward.
  signature: (gradient, x, y, scale, /)
  <<: *nn
  types: T, T, T, parameter -> T
  parameters: 1
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: soft_margin_backward}]}

nn.binary_cross_entropy:
  summary: The cross entropy of probabilities, with logarithms no lower than -100.
  signature: (input, target, weight=None, size_average=None, reduce=None, reduction='mean')
  composite: nn.losses.binary_cross_entropy

aten.binary_cross_entropy:
  summary: nn.binary_cross_entropy, with reduction 0 for none, 1 for the mean and 2 for the sum.
  signature: (self, target, weight=None, reduction=1, *, out=None)
  composite: nn.losses.aten_binary_cross_entropy

aten.binary_cross_entropy_backward:
  summary: The gradient of the input of binary_cross_entropy.
  signature: (grad_output, self, target, weight=None, reduction=1, *, out=None)
  composite: nn.losses.binary_cross_entropy_backward

_binary_cross_entropy:
  summary: The terms of binary_cross_entropy.
  signature: (x, y, weight, /)
  <<: *nn
  types: T, T, T -> T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: binary_entropy}]}

_binary_cross_entropy_backward:
  summary: The kernel of binary_cross_entropy_backward.
  signature: (gradient, x, y, weight, scale, /)
  <<: *nn
  types: T, T, T, T, parameter -> T
  parameters: 1
  dispatch: {CPU: [{dtypes: float, formula: binary_entropy_backward}]}

nn.binary_cross_entropy_with_logits:
  summary: binary_cross_entropy of sigmoid(input), accurate for any input.
  signature: (input, target, weight=None, size_average=None, reduce=None, reduction='mean', pos_weight=None)
  composite: nn.losses.binary_cross_entropy_with_logits

_binary_cross_entropy_with_logits:
  summary: The terms of binary_cross_entropy_with_logits.
  signature: (x, y, weight, pos_weight, /)
  <<: *nn
  types: T, T, T, T -> T
  cost: moderate
  dispatch: {CPU: [{dtypes: float, formula: logit_entropy}]}

nn.nll_loss:
  summary: Minus the log-probability of each target class; the mean divides by their weights.
  signature: (input, target, weight=None, size_average=None, ignore_index=-100, reduce=None, reduction='mean')
  meta: nn.class_losses.nll_loss
  dispatch: {CPU: nn.class_losses.likelihood_impl}

nn.cross_entropy:
  summary: nll_loss of log_softmax. Targets are classes, or probabilities in the input's shape.
  signature: >-
    (input, target, weight=None, size_average=None, ignore_index=-100, reduce=None, reduction='mean',
    label_smoothing=0.0)
  meta: nn.class_losses.cross_entropy
  dispatch: {CPU: nn.class_losses.cross_entropy_impl}

aten.nll_loss:
  summary: nn.nll_loss of an input (C) or (N, C).
  signature: (self, target, weight=None, reduction=1, ignore_index=-100)
  meta: nn.class_losses.aten_nll_loss
  dispatch: {CPU: nn.class_losses.likelihood_impl}

aten.nll_loss_forward:
  summary: nll_loss, and the total weight of the targets.
  signature: (self, target, weight, reduction, ignore_index)
  meta: nn.class_losses.nll_loss_forward
  dispatch: {CPU: nn.class_losses.likelihood_impl}

aten.nll_loss_backward:
  summary: The gradient of the input of nll_loss.
  signature: (grad_output, self, target, weight, reduction, ignore_index, total_weight)
  meta: nn.class_losses.nll_loss_backward
  dispatch: {CPU: nn.class_losses.likelihood_backward_impl}

aten.nll_loss2d:
  summary: nn.nll_loss of an input (N, C, H, W).
  signature: (self, target, weight=None, reduction=1, ignore_index=-100)
  meta: nn.class_losses.nll_loss2d
  dispatch: {CPU: nn.class_losses.likelihood_impl}

aten.nll_loss2d_forward:
  summary: nll_loss2d, and the total weight of the targets.
  signature: (self, target, weight, reduction, ignore_index)
  meta: nn.class_losses.nll_loss2d_forward
  dispatch: {CPU: nn.class_losses.likelihood_impl}

aten.nll_loss2d_backward:
  summary: The gradient of the input of nll_loss2d.
  signature: (grad_output, self, target, weight, reduction, ignore_index, total_weight)
  meta: nn.class_losses.nll_loss2d_backward
  dispatch: {CPU: nn.class_losses.likelihood_backward_impl}

nn.multi_margin_loss:
  summary: The hinge loss of each row's target class against every other class.
  signature: (input, target, p=1, margin=1.0, weight=None, size_average=None, reduce=None, reduction='mean')
  meta: nn.class_losses.multi_margin_loss
  dispatch: {CPU: nn.class_losses.margin_impl}

aten.multi_margin_loss:
  summary: nn.multi_margin_loss, with ATen's reduction.
  signature: (self, target, p=1, margin=1, weight=None, reduction=1)
  meta: nn.class_losses.aten_multi_margin_loss
  dispatch: {CPU: nn.class_losses.margin_impl}

aten.multi_margin_loss_backward:
  summary: The gradient of the input of multi_margin_loss.
  signature: (grad_output, self, target, p, margin, weight=None, reduction=1)
  meta: nn.class_losses.multi_margin_loss_backward
  dispatch: {CPU: nn.class_losses.margin_backward_impl}

nn.multilabel_margin_loss:
  summary: The hinge loss of each row's targets, which end at the first -1, against the other classes.
  signature: (input, target, size_average=None, reduce=None, reduction='mean')
  meta: nn.class_losses.multilabel_margin_loss
  dispatch: {CPU: nn.class_losses.margin_impl}

aten.multilabel_margin_loss:
  summary: nn.multilabel_margin_loss, with ATen's reduction.
  signature: (self, target, reduction=1)
  meta: nn.class_losses.aten_multilabel_margin_loss
  dispatch: {CPU: nn.class_losses.margin_impl}

aten.multilabel_margin_loss_forward:
  summary: multilabel_margin_loss, and 1 for each class that is a target.
  signature: (self, target, reduction)
  meta: nn.class_losses.multilabel_margin_loss_forward
  dispatch: {CPU: nn.class_losses.margin_impl}

aten.multilabel_margin_loss_backward:
  summary: The gradient of the input of multilabel_margin_loss.
  signature: (grad_output, self, target, reduction, is_target)
  meta: nn.class_losses.multilabel_margin_loss_backward
  dispatch: {CPU: nn.class_losses.margin_backward_impl}

# ---- Pooling ---------------------------------------------------------------------------------------------

nn.max_pool1d:
  summary: The greatest value of each window and, if asked, its flat index in the plane.
  signature: (input, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False, return_indices=False)
  meta: nn.pooling.max_pool1d
  dispatch: {CPU: nn.separable.impl}

aten.max_pool1d_with_indices:
  summary: nn.max_pool1d with its indices.
  signature: (self, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False)
  meta: nn.pooling.max_pool1d_with_indices
  dispatch: {CPU: nn.separable.impl}

aten.max_pool1d_with_indices_backward:
  summary: The gradient of the input of max_pool1d.
  signature: (grad_output, self, kernel_size, stride, padding, dilation, ceil_mode, indices)
  meta: nn.unpooling.max_pool1d_with_indices_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.max_pool2d:
  summary: The greatest value of each window and, if asked, its flat index in the plane.
  signature: (input, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False, return_indices=False)
  meta: nn.pooling.max_pool2d
  dispatch: {CPU: nn.separable.impl}

aten.max_pool2d_with_indices:
  summary: nn.max_pool2d with its indices.
  signature: (self, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False)
  meta: nn.pooling.max_pool2d_with_indices
  dispatch: {CPU: nn.separable.impl}

aten.max_pool2d_with_indices_backward:
  summary: The gradient of the input of max_pool2d.
  signature: (grad_output, self, kernel_size, stride, padding, dilation, ceil_mode, indices)
  meta: nn.unpooling.max_pool2d_with_indices_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.max_pool3d:
  summary: The greatest value of each window and, if asked, its flat index in the plane.
  signature: (input, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False, return_indices=False)
  meta: nn.pooling.max_pool3d
  dispatch: {CPU: nn.separable.impl}

aten.max_pool3d_with_indices:
  summary: nn.max_pool3d with its indices.
  signature: (self, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False)
  meta: nn.pooling.max_pool3d_with_indices
  dispatch: {CPU: nn.separable.impl}

aten.max_pool3d_with_indices_backward:
  summary: The gradient of the input of max_pool3d.
  signature: (grad_output, self, kernel_size, stride, padding, dilation, ceil_mode, indices)
  meta: nn.unpooling.max_pool3d_with_indices_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.avg_pool1d:
  summary: The mean of each window.
  signature: (input, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True)
  meta: nn.pooling.avg_pool1d
  dispatch: {CPU: nn.separable.impl}
  aten:
    avg_pool1d: (self, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True)

aten.avg_pool1d_backward:
  summary: The gradient of the input of avg_pool1d.
  signature: (grad_output, self, kernel_size, stride, padding, ceil_mode, count_include_pad)
  meta: nn.pooling.avg_pool1d_backward
  dispatch: {CPU: nn.separable.impl}

nn.avg_pool2d:
  summary: The mean of each window.
  signature: >-
    (input, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True, divisor_override=None)
  meta: nn.pooling.avg_pool2d
  dispatch: {CPU: nn.separable.impl}
  aten:
    avg_pool2d: >-
      (self, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True, divisor_override=None)

aten.avg_pool2d_backward:
  summary: The gradient of the input of avg_pool2d.
  signature: (grad_output, self, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)
  meta: nn.pooling.avg_pool2d_backward
  dispatch: {CPU: nn.separable.impl}

nn.avg_pool3d:
  summary: The mean of each window.
  signature: >-
    (input, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True, divisor_override=None)
  meta: nn.pooling.avg_pool3d
  dispatch: {CPU: nn.separable.impl}
  aten:
    avg_pool3d: >-
      (self, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True, divisor_override=None)

aten.avg_pool3d_backward:
  summary: The gradient of the input of avg_pool3d.
  signature: (grad_output, self, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)
  meta: nn.pooling.avg_pool3d_backward
  dispatch: {CPU: nn.separable.impl}

nn.adaptive_max_pool1d:
  summary: The greatest values of windows that cover the input evenly. A size of None keeps the input's.
  signature: (input, output_size, return_indices=False)
  meta: nn.pooling.adaptive_max_pool1d
  dispatch: {CPU: nn.separable.impl}

aten.adaptive_max_pool1d:
  summary: nn.adaptive_max_pool1d with its indices.
  signature: (self, output_size)
  meta: nn.pooling.aten_adaptive_max_pool1d
  dispatch: {CPU: nn.separable.impl}

aten.adaptive_max_pool1d_backward:
  summary: The gradient of the input of adaptive_max_pool1d.
  signature: (grad_output, self, indices)
  meta: nn.unpooling.adaptive_max_pool1d_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.adaptive_max_pool2d:
  summary: The greatest values of windows that cover the input evenly. A size of None keeps the input's.
  signature: (input, output_size, return_indices=False)
  meta: nn.pooling.adaptive_max_pool2d
  dispatch: {CPU: nn.separable.impl}

aten.adaptive_max_pool2d:
  summary: nn.adaptive_max_pool2d with its indices.
  signature: (self, output_size)
  meta: nn.pooling.aten_adaptive_max_pool2d
  dispatch: {CPU: nn.separable.impl}

aten.adaptive_max_pool2d_backward:
  summary: The gradient of the input of adaptive_max_pool2d.
  signature: (grad_output, self, indices)
  meta: nn.unpooling.adaptive_max_pool2d_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.adaptive_max_pool3d:
  summary: The greatest values of windows that cover the input evenly. A size of None keeps the input's.
  signature: (input, output_size, return_indices=False)
  meta: nn.pooling.adaptive_max_pool3d
  dispatch: {CPU: nn.separable.impl}

aten.adaptive_max_pool3d:
  summary: nn.adaptive_max_pool3d with its indices.
  signature: (self, output_size)
  meta: nn.pooling.aten_adaptive_max_pool3d
  dispatch: {CPU: nn.separable.impl}

aten.adaptive_max_pool3d_backward:
  summary: The gradient of the input of adaptive_max_pool3d.
  signature: (grad_output, self, indices)
  meta: nn.unpooling.adaptive_max_pool3d_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.adaptive_avg_pool1d:
  summary: The means of windows that cover the input evenly. A size of None keeps the input's.
  signature: (input, output_size)
  meta: nn.pooling.adaptive_avg_pool1d
  dispatch: {CPU: nn.separable.impl}
  aten:
    adaptive_avg_pool1d: (self, output_size)

aten.adaptive_avg_pool1d_backward:
  summary: The gradient of the input of adaptive_avg_pool1d.
  signature: (grad_output, self)
  meta: nn.pooling.adaptive_avg_pool1d_backward
  dispatch: {CPU: nn.separable.impl}

nn.adaptive_avg_pool2d:
  summary: The means of windows that cover the input evenly. A size of None keeps the input's.
  signature: (input, output_size)
  meta: nn.pooling.adaptive_avg_pool2d
  dispatch: {CPU: nn.separable.impl}
  aten:
    adaptive_avg_pool2d: (self, output_size)

aten.adaptive_avg_pool2d_backward:
  summary: The gradient of the input of adaptive_avg_pool2d.
  signature: (grad_output, self)
  meta: nn.pooling.adaptive_avg_pool2d_backward
  dispatch: {CPU: nn.separable.impl}
  aliases: [aten._adaptive_avg_pool2d_backward]

nn.adaptive_avg_pool3d:
  summary: The means of windows that cover the input evenly. A size of None keeps the input's.
  signature: (input, output_size)
  meta: nn.pooling.adaptive_avg_pool3d
  dispatch: {CPU: nn.separable.impl}
  aten:
    adaptive_avg_pool3d: (self, output_size)

aten.adaptive_avg_pool3d_backward:
  summary: The gradient of the input of adaptive_avg_pool3d.
  signature: (grad_output, self)
  meta: nn.pooling.adaptive_avg_pool3d_backward
  dispatch: {CPU: nn.separable.impl}
  aliases: [aten._adaptive_avg_pool3d_backward]

nn.fractional_max_pool2d:
  summary: The greatest values of windows at random, nearly even, steps.
  signature: >-
    (input, kernel_size, output_size=None, output_ratio=None, return_indices=False, _random_samples=None, *, rng=None)
  meta: nn.pooling.fractional_max_pool2d
  dispatch: {CPU: nn.pooling.fractional}

aten.fractional_max_pool2d:
  summary: nn.fractional_max_pool2d with its indices; random_samples is (N, C, 2).
  signature: (self, kernel_size, output_size, random_samples)
  meta: nn.pooling.aten_fractional_max_pool2d
  dispatch: {CPU: nn.pooling.fractional}

aten.fractional_max_pool2d_backward:
  summary: The gradient of the input of fractional_max_pool2d.
  signature: (grad_output, self, kernel_size, output_size, indices)
  meta: nn.unpooling.fractional_max_pool2d_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.fractional_max_pool3d:
  summary: The greatest values of windows at random, nearly even, steps.
  signature: >-
    (input, kernel_size, output_size=None, output_ratio=None, return_indices=False, _random_samples=None, *, rng=None)
  meta: nn.pooling.fractional_max_pool3d
  dispatch: {CPU: nn.pooling.fractional}

aten.fractional_max_pool3d:
  summary: nn.fractional_max_pool3d with its indices; random_samples is (N, C, 3).
  signature: (self, kernel_size, output_size, random_samples)
  meta: nn.pooling.aten_fractional_max_pool3d
  dispatch: {CPU: nn.pooling.fractional}

aten.fractional_max_pool3d_backward:
  summary: The gradient of the input of fractional_max_pool3d.
  signature: (grad_output, self, kernel_size, output_size, indices)
  meta: nn.unpooling.fractional_max_pool3d_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.max_unpool1d:
  summary: Zeros, with each value at its index. Of values that share an index, the last stays.
  signature: (input, indices, kernel_size, stride=None, padding=0, output_size=None)
  meta: nn.unpooling.max_unpool1d
  dispatch: {CPU: nn.unpooling.impl}

nn.max_unpool2d:
  summary: Zeros, with each value at its index. Of values that share an index, the last stays.
  signature: (input, indices, kernel_size, stride=None, padding=0, output_size=None)
  meta: nn.unpooling.max_unpool2d
  dispatch: {CPU: nn.unpooling.impl}

aten.max_unpool2d:
  summary: nn.max_unpool2d to a given size.
  signature: (self, indices, output_size)
  meta: nn.unpooling.aten_max_unpool2d
  dispatch: {CPU: nn.unpooling.impl}

aten.max_unpool2d_backward:
  summary: The gradient of the input of max_unpool2d.
  signature: (grad_output, self, indices, output_size)
  meta: nn.unpooling.max_unpool2d_backward
  dispatch: {CPU: nn.unpooling.impl}

nn.max_unpool3d:
  summary: Zeros, with each value at its index. Of values that share an index, the last stays.
  signature: (input, indices, kernel_size, stride=None, padding=0, output_size=None)
  meta: nn.unpooling.max_unpool3d
  dispatch: {CPU: nn.unpooling.impl}

aten.max_unpool3d:
  summary: nn.max_unpool3d to a given size.
  signature: (self, indices, output_size, stride, padding)
  meta: nn.unpooling.aten_max_unpool3d
  dispatch: {CPU: nn.unpooling.impl}

aten.max_unpool3d_backward:
  summary: The gradient of the input of max_unpool3d.
  signature: (grad_output, self, indices, output_size, stride, padding)
  meta: nn.unpooling.max_unpool3d_backward
  dispatch: {CPU: nn.unpooling.impl}

# ---- Padding, resampling and patches ---------------------------------------------------------------------

nn.pad:
  summary: Pads or crops the last axes; pad has a pair of amounts for each, from the last axis back.
  signature: (input, pad, mode='constant', value=None)
  meta: nn.padding.pad_meta
  dispatch: {CPU: nn.padding.impl}

aten.constant_pad_nd:
  summary: nn.pad with a constant. With the amounts negated it is its own gradient.
  signature: (self, pad, value=0)
  meta: nn.padding.constant_pad_nd
  dispatch: {CPU: nn.padding.impl}

aten.reflection_pad1d:
  summary: nn.pad in mode 'reflect'.
  signature: (self, padding)
  meta: nn.padding.reflection_pad1d
  dispatch: {CPU: nn.padding.impl}

aten.reflection_pad1d_backward:
  summary: The gradient of the input of reflection_pad1d.
  signature: (grad_output, self, padding)
  meta: nn.padding.reflection_pad1d_backward
  dispatch: {CPU: nn.separable.impl}

aten.reflection_pad2d:
  summary: nn.pad in mode 'reflect'.
  signature: (self, padding)
  meta: nn.padding.reflection_pad2d
  dispatch: {CPU: nn.padding.impl}

aten.reflection_pad2d_backward:
  summary: The gradient of the input of reflection_pad2d.
  signature: (grad_output, self, padding)
  meta: nn.padding.reflection_pad2d_backward
  dispatch: {CPU: nn.separable.impl}

aten.reflection_pad3d:
  summary: nn.pad in mode 'reflect'.
  signature: (self, padding)
  meta: nn.padding.reflection_pad3d
  dispatch: {CPU: nn.padding.impl}

aten.reflection_pad3d_backward:
  summary: The gradient of the input of reflection_pad3d.
  signature: (grad_output, self, padding)
  meta: nn.padding.reflection_pad3d_backward
  dispatch: {CPU: nn.separable.impl}

aten.replication_pad1d:
  summary: nn.pad in mode 'replicate'.
  signature: (self, padding)
  meta: nn.padding.replication_pad1d
  dispatch: {CPU: nn.padding.impl}

aten.replication_pad1d_backward:
  summary: The gradient of the input of replication_pad1d.
  signature: (grad_output, self, padding)
  meta: nn.padding.replication_pad1d_backward
  dispatch: {CPU: nn.separable.impl}

aten.replication_pad2d:
  summary: nn.pad in mode 'replicate'.
  signature: (self, padding)
  meta: nn.padding.replication_pad2d
  dispatch: {CPU: nn.padding.impl}

aten.replication_pad2d_backward:
  summary: The gradient of the input of replication_pad2d.
  signature: (grad_output, self, padding)
  meta: nn.padding.replication_pad2d_backward
  dispatch: {CPU: nn.separable.impl}

aten.replication_pad3d:
  summary: nn.pad in mode 'replicate'.
  signature: (self, padding)
  meta: nn.padding.replication_pad3d
  dispatch: {CPU: nn.padding.impl}

aten.replication_pad3d_backward:
  summary: The gradient of the input of replication_pad3d.
  signature: (grad_output, self, padding)
  meta: nn.padding.replication_pad3d_backward
  dispatch: {CPU: nn.separable.impl}

nn.interpolate:
  summary: Resamples the axes after the batch and the channels.
  signature: >-
    (input, size=None, scale_factor=None, mode='nearest', align_corners=None, recompute_scale_factor=None,
    antialias=False)
  meta: nn.resampling.interpolate
  dispatch: {CPU: nn.resampling.impl}

nn.interpolate_backward:
  summary: The gradient of the input of interpolate, in any mode.
  signature: >-
    (grad_output, input, size=None, scale_factor=None, mode='nearest', align_corners=None, recompute_scale_factor=None,
    antialias=False)
  meta: nn.resampling.interpolate_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_nearest1d:
  summary: nn.interpolate in mode 'nearest'.
  signature: (self, output_size, scales=None)
  meta: nn.resampling.upsample_nearest1d
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_nearest1d_backward:
  summary: The gradient of the input of upsample_nearest1d.
  signature: (grad_output, output_size, input_size, scales=None)
  meta: nn.resampling.upsample_nearest1d_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_nearest2d:
  summary: nn.interpolate in mode 'nearest'.
  signature: (self, output_size, scales_h=None, scales_w=None)
  meta: nn.resampling.upsample_nearest2d
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_nearest2d_backward:
  summary: The gradient of the input of upsample_nearest2d.
  signature: (grad_output, output_size, input_size, scales_h=None, scales_w=None)
  meta: nn.resampling.upsample_nearest2d_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_nearest3d:
  summary: nn.interpolate in mode 'nearest'.
  signature: (self, output_size, scales_d=None, scales_h=None, scales_w=None)
  meta: nn.resampling.upsample_nearest3d
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_nearest3d_backward:
  summary: The gradient of the input of upsample_nearest3d.
  signature: (grad_output, output_size, input_size, scales_d=None, scales_h=None, scales_w=None)
  meta: nn.resampling.upsample_nearest3d_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_linear1d:
  summary: nn.interpolate in mode 'linear'.
  signature: (self, output_size, align_corners, scales=None)
  meta: nn.resampling.upsample_linear1d
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_linear1d_backward:
  summary: The gradient of the input of upsample_linear1d.
  signature: (grad_output, output_size, input_size, align_corners, scales=None)
  meta: nn.resampling.upsample_linear1d_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_bilinear2d:
  summary: nn.interpolate in mode 'bilinear'.
  signature: (self, output_size, align_corners, scales_h=None, scales_w=None)
  meta: nn.resampling.upsample_bilinear2d
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_bilinear2d_backward:
  summary: The gradient of the input of upsample_bilinear2d.
  signature: (grad_output, output_size, input_size, align_corners, scales_h=None, scales_w=None)
  meta: nn.resampling.upsample_bilinear2d_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_bicubic2d:
  summary: nn.interpolate in mode 'bicubic'.
  signature: (self, output_size, align_corners, scales_h=None, scales_w=None)
  meta: nn.resampling.upsample_bicubic2d
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_bicubic2d_backward:
  summary: The gradient of the input of upsample_bicubic2d.
  signature: (grad_output, output_size, input_size, align_corners, scales_h=None, scales_w=None)
  meta: nn.resampling.upsample_bicubic2d_backward
  dispatch: {CPU: nn.separable.impl}

aten.upsample_trilinear3d:
  summary: nn.interpolate in mode 'trilinear'.
  signature: (self, output_size, align_corners, scales_d=None, scales_h=None, scales_w=None)
  meta: nn.resampling.upsample_trilinear3d
  dispatch: {CPU: nn.resampling.impl}

aten.upsample_trilinear3d_backward:
  summary: The gradient of the input of upsample_trilinear3d.
  signature: (grad_output, output_size, input_size, align_corners, scales_d=None, scales_h=None, scales_w=None)
  meta: nn.resampling.upsample_trilinear3d_backward
  dispatch: {CPU: nn.separable.impl}

nn.unfold:
  summary: The patches of each image, as the columns of a matrix.
  signature: (input, kernel_size, dilation=1, padding=0, stride=1)
  meta: nn.patches.unfold
  dispatch: {CPU: nn.patches.unfold_impl}

aten.im2col:
  summary: nn.unfold.
  signature: (self, kernel_size, dilation, padding, stride)
  meta: nn.patches.im2col
  dispatch: {CPU: nn.patches.unfold_impl}

aten.col2im_backward:
  summary: The gradient of the input of col2im.
  signature: (grad_output, kernel_size, dilation, padding, stride)
  meta: nn.patches.col2im_backward
  dispatch: {CPU: nn.patches.unfold_impl}

nn.fold:
  summary: Images that are the sums of overlapping patches; the adjoint of unfold.
  signature: (input, output_size, kernel_size, dilation=1, padding=0, stride=1)
  meta: nn.patches.fold
  dispatch: {CPU: nn.patches.fold_impl}

aten.col2im:
  summary: nn.fold.
  signature: (self, output_size, kernel_size, dilation, padding, stride)
  meta: nn.patches.col2im
  dispatch: {CPU: nn.patches.fold_impl}

aten.im2col_backward:
  summary: The gradient of the input of im2col.
  signature: (grad_output, input_size, kernel_size, dilation, padding, stride)
  meta: nn.patches.im2col_backward
  dispatch: {CPU: nn.patches.fold_impl}

# ---- Layers ----------------------------------------------------------------------------------------------

nn.conv1d:
  summary: Cross-correlation with weight (filters, channels / groups, *kernel). padding may be 'same' or 'valid'.
  signature: (input, weight, bias=None, stride=1, padding=0, dilation=1, groups=1)
  meta: nn.convolution.conv1d
  dispatch: {CPU: nn.convolution.impl}

nn.conv2d:
  summary: Cross-correlation with weight (filters, channels / groups, *kernel). padding may be 'same' or 'valid'.
  signature: (input, weight, bias=None, stride=1, padding=0, dilation=1, groups=1)
  meta: nn.convolution.conv2d
  dispatch: {CPU: nn.convolution.impl}

nn.conv3d:
  summary: Cross-correlation with weight (filters, channels / groups, *kernel). padding may be 'same' or 'valid'.
  signature: (input, weight, bias=None, stride=1, padding=0, dilation=1, groups=1)
  meta: nn.convolution.conv3d
  dispatch: {CPU: nn.convolution.impl}

nn.conv_transpose1d:
  summary: The adjoint of conv1d, with weight (channels, filters / groups, *kernel).
  signature: (input, weight, bias=None, stride=1, padding=0, output_padding=0, groups=1, dilation=1)
  meta: nn.convolution.conv_transpose1d
  dispatch: {CPU: nn.convolution.impl}

nn.conv_transpose2d:
  summary: The adjoint of conv2d, with weight (channels, filters / groups, *kernel).
  signature: (input, weight, bias=None, stride=1, padding=0, output_padding=0, groups=1, dilation=1)
  meta: nn.convolution.conv_transpose2d
  dispatch: {CPU: nn.convolution.impl}

nn.conv_transpose3d:
  summary: The adjoint of conv3d, with weight (channels, filters / groups, *kernel).
  signature: (input, weight, bias=None, stride=1, padding=0, output_padding=0, groups=1, dilation=1)
  meta: nn.convolution.conv_transpose3d
  dispatch: {CPU: nn.convolution.impl}

aten.convolution:
  summary: Any convolution of one to three dimensions.
  signature: (input, weight, bias, stride, padding, dilation, transposed, output_padding, groups)
  meta: nn.convolution.convolution
  dispatch: {CPU: nn.convolution.impl}

aten.convolution_backward:
  summary: The gradients of the input, the weight and the bias; None where output_mask is false.
  signature: >-
    (grad_output, input, weight, bias_sizes, stride, padding, dilation, transposed, output_padding, groups, output_mask)
  meta: nn.convolution.convolution_backward
  dispatch: {CPU: nn.convolution.backward}

aten.thnn_conv2d:
  summary: nn.conv2d without groups or dilation.
  signature: (self, weight, kernel_size, bias=None, stride=1, padding=0)
  meta: nn.convolution.thnn_conv2d
  dispatch: {CPU: nn.convolution.impl}

aten.thnn_conv2d_forward:
  summary: thnn_conv2d, and two empty buffers.
  signature: (self, weight, kernel_size, bias, stride, padding)
  meta: nn.convolution.thnn_conv2d_forward
  dispatch: {CPU: nn.convolution.with_buffers}

aten.slow_conv3d:
  summary: nn.conv3d without groups or dilation.
  signature: (self, weight, kernel_size, bias=None, stride=1, padding=0)
  meta: nn.convolution.slow_conv3d
  dispatch: {CPU: nn.convolution.impl}
  aliases: [aten.slow_conv3d_forward]

aten.slow_conv_transpose2d:
  summary: nn.conv_transpose2d without groups.
  signature: (self, weight, kernel_size, bias=None, stride=1, padding=0, output_padding=0, dilation=1)
  meta: nn.convolution.slow_conv_transpose2d
  dispatch: {CPU: nn.convolution.impl}

aten.slow_conv_transpose3d:
  summary: nn.conv_transpose3d without groups.
  signature: (self, weight, kernel_size, bias=None, stride=1, padding=0, output_padding=0, dilation=1)
  meta: nn.convolution.slow_conv_transpose3d
  dispatch: {CPU: nn.convolution.impl}

aten.thnn_conv_depthwise2d:
  summary: nn.conv2d with a group per channel.
  signature: (self, weight, kernel_size, bias=None, stride=1, padding=0, dilation=1)
  meta: nn.convolution.thnn_conv_depthwise2d
  dispatch: {CPU: nn.convolution.impl}
  aliases: [aten.thnn_conv_depthwise2d_forward]

nn.linear:
  summary: input @ weight.T + bias.
  signature: (input, weight, bias=None)
  meta: nn.convolution.linear
  dispatch: {CPU: nn.convolution.linear_impl}
  aliases: [aten.linear]

aten.linear_backward:
  summary: The gradients of the input, the weight and the bias; None where output_mask is false.
  signature: (self, grad_output, weight, output_mask)
  meta: nn.convolution.linear_backward
  dispatch: {CPU: nn.convolution.linear_backward_impl}

nn.batch_norm:
  summary: Normalises each channel. Training uses the batch's statistics, and updates the running ones in place.
  signature: (input, running_mean, running_var, weight=None, bias=None, training=False, momentum=0.1, eps=1e-05)
  meta: nn.normalisation.batch_norm
  dispatch: {CPU: nn.normalisation.impl}

aten.native_batch_norm:
  summary: nn.batch_norm, with the batch's mean and inverse deviation; those are empty outside training.
  signature: (input, weight, bias, running_mean, running_var, training, momentum, eps)
  meta: nn.normalisation.native_batch_norm
  dispatch: {CPU: nn.normalisation.impl}

aten.native_batch_norm_backward:
  summary: The gradients of the input, the weight and the bias; None where output_mask is false.
  signature: (grad_out, input, weight, running_mean, running_var, save_mean, save_invstd, train, eps, output_mask)
  meta: nn.normalisation.native_batch_norm_backward
  dispatch: {CPU: nn.normalisation.backward}

aten.batch_norm_elemt:
  summary: (input - mean) * invstd * weight + bias, by channel. As in ATen, eps is not used.
  signature: (input, weight, bias, mean, invstd, eps)
  meta: nn.normalisation.batch_norm_elemt
  dispatch: {CPU: nn.normalisation.elemt_impl}

_normalise:
  summary: The elementwise step of batch_norm.
  signature: (x, mean, scale, bias, /)
  <<: *nn
  types: T, parameter, parameter, parameter -> T
  parameters: 3
  dispatch: {CPU: [{dtypes: float, formula: normalise}]}

_normalise_backward:
  summary: The elementwise step of batch_norm's gradient.
  signature: (gradient, x, mean, mean_gradient, slope, scale, /)
  <<: *nn
  types: T, T, parameter, parameter, parameter, parameter -> T
  parameters: 4
  dispatch: {CPU: [{dtypes: float, formula: normalise_backward}]}

nn.embedding_bag:
  summary: The sum, mean or maximum of the rows of weight that each bag names.
  signature: >-
    (input, weight, offsets=None, max_norm=None, norm_type=2, scale_grad_by_freq=False, mode='mean', sparse=False,
    per_sample_weights=None, include_last_offset=False, padding_idx=None)
  meta: nn.embedding.embedding_bag
  dispatch: {CPU: nn.embedding.impl}

aten._embedding_bag:
  summary: nn.embedding_bag, with each index's bag, the bags' sizes, and the rows of the maxima.
  signature: >-
    (weight, indices, offsets, scale_grad_by_freq=False, mode=0, sparse=False, per_sample_weights=None,
    include_last_offset=False, padding_idx=-1)
  meta: nn.embedding.aten_embedding_bag
  dispatch: {CPU: nn.embedding.impl}

aten._embedding_bag_dense_backward:
  summary: The gradient of the weight of _embedding_bag.
  signature: >-
    (grad, indices, offset2bag, bag_size, maximum_indices, num_weights, scale_grad_by_freq, mode, per_sample_weights,
    padding_idx=-1)
  meta: nn.embedding.dense_backward
  dispatch: {CPU: nn.embedding.dense_backward_impl}

aten._embedding_bag_per_sample_weights_backward:
  summary: The gradient of the per_sample_weights of _embedding_bag.
  signature: (grad, weight, indices, offsets, offset2bag, mode, padding_idx=-1)
  meta: nn.embedding.weights_backward
  dispatch: {CPU: nn.embedding.weights_backward_impl}
