# What a parameter means, unless an op's family or its own group says otherwise. A key may hold several names.
self input x a: The input.
out: The array to write the result into, or a tuple of arrays if there are several results. It is never resized.
dim: The axis to work along. A negative one counts from the last.
axis: Another name for `dim`. Give at most one of the two.
keepdim: Whether the reduced axes stay in the result, with length 1.
keepdims: Another name for `keepdim`.
dtype: The dtype to compute in and to return. By default it follows from the input's.
grad_output grad_out grad: The gradient with respect to the forward op's result, in that result's shape.
output_mask: One bool for each gradient, which says whether to compute it.
inplace: Whether to write the result into the input, and return that.
rng: A seed or a `numpy.random.Generator`. By default the key is drawn from NumPy's global generator.
generator: A seed or a `numpy.random.Generator`, like `rng` in the other random ops.
