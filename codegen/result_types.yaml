# The result types of the ops, for the stubs. An op that is not listed returns one array, or an array for each output.
#
# `A` is the array type that the inputs lead to. A result that may be a scalar or an array is Any, as in NumPy's stubs.
# Each of the `cases` gives a type to the calls whose parameters fit `when`, where a key may hold several names; an op
# that has none of them skips the case. `returns` is for all other calls, and `twin` borrows NumPy's whole signature.

- ops: >-
    sum nansum prod nanprod min max nanmin nanmax mean nanmean var std nanvar nanstd ptp median nanmedian
    linalg.vector_norm linalg.norm logsumexp aten.sum aten.nansum aten.prod aten.mean aten.var aten.std aten.norm
    aten.linalg_vector_norm aten.linalg_norm
  cases:
    - &keepdims {when: {keepdims: "Literal[True]"}, returns: A}
    - &keepdim {when: {keepdim: "Literal[True]"}, returns: A}
    - when: {a x self: "NDArray[t.Floating]", axis dim dtype out: None, keepdims keepdim: "Literal[False] | None"}
      returns: t.Floating
  returns: Any
- ops: >-
    linalg.matrix_norm aten.amin aten.amax aten.frobenius_norm aten.nuclear_norm quantile nanquantile percentile
    nanpercentile aten.quantile aten.nanquantile
  cases: [*keepdims, *keepdim]
  returns: Any
- ops: any all aten.any aten.all
  cases: [*keepdims, *keepdim, {when: &whole {axis dim out: None, keepdims keepdim: "Literal[False]"}, returns: np.bool}]
  returns: Any
- ops: argmin argmax nanargmin nanargmax count_nonzero aten.argmin aten.argmax
  cases: [*keepdims, *keepdim, {when: *whole, returns: np.intp}]
  returns: Any
- ops: >-
    matmul linalg.matmul aten.matmul dot inner aten.inner vdot aten.dot aten.vdot vecdot linalg.vecdot einsum trace
    linalg.trace linalg.multi_dot linalg.det linalg.matrix_rank linalg.cond aten.linalg_cond trapezoid gradient average
    special.logsumexp aten.hspmm aten.sspaddmm
  returns: Any
- ops: >-
    nn.mse_loss nn.l1_loss nn.huber_loss nn.smooth_l1_loss nn.soft_margin_loss nn.binary_cross_entropy
    nn.binary_cross_entropy_with_logits nn.nll_loss nn.cross_entropy nn.multi_margin_loss nn.multilabel_margin_loss
    aten.mse_loss aten.l1_loss aten.huber_loss aten.smooth_l1_loss aten.soft_margin_loss aten.binary_cross_entropy
    aten.nll_loss aten.nll_loss2d aten.multi_margin_loss aten.multilabel_margin_loss
  returns: Any
- ops: random.normal random.uniform random.bernoulli
  cases: [{when: {size: "t.Shape"}, returns: A}]
  returns: Any
- ops: aten.normal take aten.take searchsorted aten.searchsorted bucketize digitize interp polyval
  returns: A | Any  # a scalar among the later arguments gives a scalar
- ops: where
  cases: [{when: {x y: None}, returns: "tuple[A, ...]"}]
  returns: A
- ops: linspace
  cases: [{when: {retstep: "Literal[True]"}, returns: "tuple[A, Any]"}, {when: {retstep: "Literal[False]"}, returns: A}]
  returns: Any
- ops: >-
    nn.max_pool1d nn.max_pool2d nn.max_pool3d nn.adaptive_max_pool1d nn.adaptive_max_pool2d nn.adaptive_max_pool3d
    nn.fractional_max_pool2d nn.fractional_max_pool3d
  cases:
    - {when: {return_indices: "Literal[True]"}, returns: "tuple[A, A]"}
    - {when: {return_indices: "Literal[False]"}, returns: A}
  returns: Any

- {ops: allclose array_equal, returns: bool}
- {ops: copyto putmask put_along_axis, returns: None}
- ops: ones arange unique unique_all unique_counts unique_inverse intersect1d
  returns: twin

- {ops: topk cummin cummax aten.sort, returns: "ValuesAndIndices[A]"}
- {ops: kthvalue mode, returns: "ValuesAndIndices[Any]"}
- {ops: aminmax, returns: "Bounds[Any]"}
- ops: aten.median aten.nanmedian
  cases: [&along {when: {dim: int}, returns: "ValuesAndIndices[Any]"}]
  returns: Any
- ops: aten.min aten.max
  cases: [*along, {when: {other: int}, returns: "ValuesAndIndices[Any]"}]
  returns: Any
- {ops: linalg.eig linalg.eigh aten.eig aten.symeig, returns: "t.EigResult[A]"}
- {ops: linalg.slogdet, returns: t.SlogdetResult}
- {ops: aten.linalg_qr aten.qr, returns: "t.QRResult[A]"}
- ops: linalg.qr
  cases:
    - {when: {mode: "Literal['reduced', 'complete']"}, returns: "t.QRResult[A]"}
    - {when: {mode: "Literal['r']"}, returns: A}
  returns: Any
- {ops: aten.linalg_svd, returns: "t.SVDResult[A]"}
- ops: linalg.svd
  cases:
    - {when: {compute_uv: "Literal[True]"}, returns: "t.SVDResult[A]"}
    - {when: {compute_uv: "Literal[False]"}, returns: A}
  returns: Any

- {ops: nonzero, returns: "tuple[A, ...]"}
- {ops: histogramdd, returns: "tuple[A, list[A]]"}
- {ops: linalg.lstsq, returns: "tuple[A, A, Any, A]"}
- {ops: aten._embedding_bag, returns: "tuple[A, A, A, A]"}
- {ops: aten.nll_loss_forward aten.nll_loss2d_forward, returns: "tuple[Any, Any]"}
- {ops: aten.multilabel_margin_loss_forward, returns: "tuple[Any, A]"}
- ops: >-
    histogram aten.solve aten.triangular_solve aten.geqrf aten.lstsq aten.log_sigmoid_forward aten._fused_rms_norm
    aten.max_pool1d_with_indices aten.max_pool2d_with_indices aten.max_pool3d_with_indices aten.adaptive_max_pool1d
    aten.adaptive_max_pool2d aten.adaptive_max_pool3d aten.fractional_max_pool2d aten.fractional_max_pool3d
  returns: tuple[A, A]
- ops: histogram2d aten.svd aten.thnn_conv2d_forward aten.native_batch_norm aten.native_layer_norm aten.native_group_norm
  returns: tuple[A, A, A]
# A gradient that `output_mask` leaves out is None.
- {ops: aten._fused_rms_norm_backward, returns: "tuple[A | Any, A | Any]"}
- ops: >-
    aten.convolution_backward aten.linear_backward aten.native_batch_norm_backward aten.native_layer_norm_backward
    aten.native_group_norm_backward
  returns: tuple[A | Any, A | Any, A | Any]
- ops: pad
  cases: [{when: {mode: t.Function}, returns: A}]
  returns: A
