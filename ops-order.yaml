# ---- Sorting and partitioning ----------------------------------------------------------------------------

sort:
  summary: A sorted copy, with NaN last. Every kind is stable.
  signature: (a, axis=-1, kind=None, order=None, *, stable=None)
  direct: order.direct.sort
  meta: order.sorting.sort_meta
  dispatch: {CPU: order.sorting.sort}
  fallback: numpy.sort

argsort:
  summary: The indices that would sort the array. Every kind is stable.
  signature: (a, axis=-1, kind=None, order=None, *, stable=None)
  direct: order.direct.argsort
  meta: order.sorting.argsort_meta
  dispatch: {CPU: order.sorting.argsort}
  fallback: numpy.argsort

aten.sort:
  summary: The sorted values and their indices. It is always stable.
  signature: (self, dim=-1, descending=False, *, stable=None)
  meta: order.sorting.aten_sort_meta
  dispatch: {CPU: order.sorting.aten_sort}

msort:
  summary: A copy sorted along the first axis.
  signature: (x, *, out=None)
  composite: order.sorting.msort
  aten:
    msort: (self, *, out=None)

partition:
  summary: A copy with each kth element in its sorted place, none greater before it and none less after it.
  signature: (a, kth, axis=-1, kind='introselect', order=None)
  direct: order.direct.partition
  meta: order.sorting.partition_meta
  dispatch: {CPU: order.sorting.partition}
  fallback: numpy.partition

argpartition:
  summary: The indices that would partition the array.
  signature: (a, kth, axis=-1, kind='introselect', order=None)
  direct: order.direct.argpartition
  meta: order.sorting.argpartition_meta
  dispatch: {CPU: order.sorting.argpartition}
  fallback: numpy.argpartition

# ---- Order statistics ------------------------------------------------------------------------------------

topk:
  summary: The k largest or smallest values along an axis, best first, and their indices.
  signature: (x, k, dim=None, largest=True, sorted=True, *, axis=None)
  meta: order.selection.topk_meta
  dispatch: {CPU: order.selection.topk}
  aten:
    topk: (self, k, dim=-1, largest=True, sorted=True)

kthvalue:
  summary: The k-th smallest value along an axis, counted from 1, and its index.
  signature: (x, k, dim=None, keepdim=None, *, axis=None, keepdims=None)
  meta: order.selection.kthvalue_meta
  dispatch: {CPU: order.selection.pick_one}
  aten:
    kthvalue: (self, k, dim=-1, keepdim=False)

mode:
  summary: The least of the most frequent values along an axis, and its last index.
  signature: (x, dim=None, keepdim=None, *, axis=None, keepdims=None)
  meta: order.selection.mode_meta
  dispatch: {CPU: order.selection.pick_one}
  aten:
    mode: (self, dim=-1, keepdim=False)
    _mode: (self, dim=-1, keepdim=False)

_lower_median:
  summary: The lower middle value along an axis, and its index.
  signature: (x, dim, keepdim, skip_nan)
  meta: order.selection.lower_median_meta
  dispatch: {CPU: order.selection.pick_one}

aten.median:
  summary: The lower middle value; along an axis, also its index.
  signature: (self, dim=None, keepdim=False, *, out=None)
  composite: order.selection.aten_median

aten.nanmedian:
  summary: The lower middle value of those that are not NaN; along an axis, also its index.
  signature: (self, dim=None, keepdim=False, *, out=None)
  composite: order.selection.aten_nanmedian

median:
  summary: The middle value, or the mean of the middle two.
  signature: (a, axis=None, out=None, overwrite_input=False, keepdims=False)
  meta: order.quantiles.median_meta
  dispatch: {CPU: order.quantiles.quantile}
  fallback: numpy.median

quantile:
  summary: The quantiles q, from 0 to 1.
  signature: (a, q, axis=None, out=None, overwrite_input=False, method='linear', keepdims=False, *, weights=None)
  meta: order.quantiles.quantile_meta
  dispatch: {CPU: order.quantiles.quantile}
  fallback: numpy.quantile

percentile:
  summary: The percentiles q, from 0 to 100.
  signature: (a, q, axis=None, out=None, overwrite_input=False, method='linear', keepdims=False, *, weights=None)
  meta: order.quantiles.percentile_meta
  dispatch: {CPU: order.quantiles.quantile}
  fallback: numpy.percentile

aten.quantile:
  summary: The quantiles q, from 0 to 1.
  signature: (self, q, dim=None, keepdim=False, *, interpolation='linear', out=None)
  composite: order.quantiles.aten_quantile

nanmedian:
  summary: The middle value, or the mean of the middle two, ignoring NaN.
  signature: (a, axis=None, out=None, overwrite_input=False, keepdims=False)
  meta: order.quantiles.nanmedian_meta
  dispatch: {CPU: order.quantiles.quantile}
  fallback: numpy.nanmedian

nanquantile:
  summary: The quantiles q, from 0 to 1, ignoring NaN.
  signature: (a, q, axis=None, out=None, overwrite_input=False, method='linear', keepdims=False, *, weights=None)
  meta: order.quantiles.nanquantile_meta
  dispatch: {CPU: order.quantiles.quantile}
  fallback: numpy.nanquantile

nanpercentile:
  summary: The percentiles q, from 0 to 100, ignoring NaN.
  signature: (a, q, axis=None, out=None, overwrite_input=False, method='linear', keepdims=False, *, weights=None)
  meta: order.quantiles.nanpercentile_meta
  dispatch: {CPU: order.quantiles.quantile}
  fallback: numpy.nanpercentile

aten.nanquantile:
  summary: The quantiles q, from 0 to 1, ignoring NaN.
  signature: (self, q, dim=None, keepdim=False, *, interpolation='linear', out=None)
  composite: order.quantiles.aten_nanquantile

# ---- Searching and counting ------------------------------------------------------------------------------

searchsorted:
  summary: Where each value would go in a sorted 1-D array.
  signature: (a, v, side='left', sorter=None)
  direct: order.direct.searchsorted
  meta: order.searching.searchsorted_meta
  dispatch: {CPU: order.searching.search}
  fallback: numpy.searchsorted

aten.searchsorted:
  summary: Where each value would go in one sorted sequence, or in that of its own row.
  signature: (sorted_sequence, self, *, out_int32=False, right=False, side=None, sorter=None)
  meta: order.searching.aten_searchsorted_meta
  dispatch: {CPU: order.searching.search}

bucketize:
  summary: The bucket of each value. With right, a bucket includes its left boundary.
  signature: (x, boundaries, *, out_int32=False, right=False)
  meta: order.searching.bucketize_meta
  dispatch: {CPU: order.searching.search}
  aten:
    bucketize: (self, boundaries, *, out_int32=False, right=False)

digitize:
  summary: The bin of each value. With right, a bin includes its right edge.
  signature: (x, bins, right=False)
  direct: order.direct.digitize
  meta: order.searching.digitize_meta
  dispatch: {CPU: order.searching.digitize}
  fallback: numpy.digitize

bincount:
  summary: How often each non-negative integer occurs, or the sum of its weights.
  signature: (x, /, weights=None, minlength=0)
  direct: order.direct.bincount
  meta: order.counting.bincount_meta
  dispatch: {CPU: order.counting.bincount}
  fallback: numpy.bincount

histogram:
  summary: The count, weight or density of the values in each bin, and the edges of the bins.
  signature: (a, bins=10, range=None, density=None, weights=None)
  meta: order.counting.histogram_meta
  dispatch: {CPU: order.counting.histogram}
  fallback: numpy.histogram

histc:
  summary: The counts in equal bins from min to max, or over the values' own range if those are equal.
  signature: (x, bins=100, min=0, max=0)
  meta: order.counting.histc_meta
  dispatch: {CPU: order.counting.histc}
  aten:
    histc: (self, bins=100, min=0, max=0)

# ---- Moving data by index or by mask ---------------------------------------------------------------------

take:
  summary: The elements at the given indices of an axis, or of the flattened array.
  signature: (a, indices, axis=None, out=None, mode='raise')
  direct: order.direct.take
  meta: order.indexing.take_meta
  dispatch: {CPU: order.indexing.take}
  fallback: numpy.take

aten.take:
  summary: The elements at the given indices of the flattened array.
  signature: (self, index)
  meta: order.indexing.aten_take_meta
  dispatch: {CPU: order.indexing.take}

index_select:
  summary: The slices at the given indices of an axis.
  signature: (x, dim=None, index=None, *, axis=None)
  direct: order.direct.index_select
  meta: order.indexing.index_select_meta
  dispatch: {CPU: order.indexing.take}
  aten:
    index_select: (self, dim, index)

take_along_axis:
  summary: From each row along an axis, the elements at that row's indices.
  signature: (arr, indices, axis=-1)
  direct: order.direct.take_along_axis
  meta: order.indexing.take_along_axis_meta
  dispatch: {CPU: order.indexing.take_along}
  fallback: numpy.take_along_axis

aten.take_along_dim:
  summary: From each row along an axis, the elements at that row's indices.
  signature: (self, indices, dim=None)
  meta: order.indexing.take_along_dim_meta
  dispatch: {CPU: order.indexing.take_along}

gather:
  summary: Like take_along_axis, but the result has the shape of the index, which does not broadcast.
  signature: (x, dim=None, index=None, *, sparse_grad=False, axis=None)
  direct: order.direct.gather
  meta: order.indexing.gather_meta
  dispatch: {CPU: order.indexing.take_along}
  aten:
    gather: (self, dim, index, *, sparse_grad=False)

nonzero:
  summary: The indices of the elements that are not zero, as an array per axis.
  signature: (a)
  direct: order.direct.nonzero
  meta: order.masks.nonzero_meta
  dispatch: {CPU: order.masks.nonzero}
  fallback: numpy.nonzero

flatnonzero:
  summary: The indices in the flattened array of the elements that are not zero.
  signature: (a)
  direct: order.direct.flatnonzero
  meta: order.masks.flatnonzero_meta
  dispatch: {CPU: order.masks.nonzero}
  fallback: numpy.flatnonzero

argwhere:
  summary: The indices of the elements that are not zero, as a row per element.
  signature: (a)
  direct: order.direct.argwhere
  meta: order.masks.argwhere_meta
  dispatch: {CPU: order.masks.argwhere}
  fallback: numpy.argwhere

aten.nonzero:
  summary: The indices of the elements that are not zero, as a row per element.
  signature: (self)
  meta: order.masks.aten_nonzero_meta
  dispatch: {CPU: order.masks.argwhere}

masked_select:
  summary: The elements where the mask is true, in C order. The two arrays broadcast.
  signature: (x, mask)
  direct: order.direct.masked_select
  meta: order.masks.masked_select_meta
  dispatch: {CPU: order.masks.masked_select}
  aten:
    masked_select: (self, mask)

# ---- Joining arrays, and parts of one --------------------------------------------------------------------

_join:
  summary: What concatenate and the stack family come down to.
  signature: (op, pieces, axis, dtype, casting)
  meta: order.joining.join_meta
  dispatch: {CPU: order.joining.join}

concatenate:
  summary: The arrays joined along an axis that they have.
  signature: (arrays, /, axis=0, out=None, *, dtype=None, casting='same_kind')
  direct: order.direct.concatenate
  composite: order.joining.concatenate
  aliases: [concat]
  fallback: numpy.concatenate

stack:
  summary: The arrays joined along a new axis.
  signature: (arrays, axis=0, out=None, *, dtype=None, casting='same_kind')
  direct: order.direct.stack
  composite: order.joining.stack
  fallback: numpy.stack

hstack:
  summary: The arrays joined along the second axis, or along the only one.
  signature: (tup, *, dtype=None, casting='same_kind')
  direct: order.direct.hstack
  composite: order.joining.hstack
  fallback: numpy.hstack

vstack:
  summary: The arrays joined along the first axis, with vectors as rows.
  signature: (tup, *, dtype=None, casting='same_kind')
  direct: order.direct.vstack
  composite: order.joining.vstack
  fallback: numpy.vstack

dstack:
  summary: The arrays joined along the third axis.
  signature: (tup)
  direct: order.direct.dstack
  composite: order.joining.dstack
  fallback: numpy.dstack

column_stack:
  summary: The arrays joined along the second axis, with vectors as columns.
  signature: (tup)
  direct: order.direct.column_stack
  composite: order.joining.column_stack
  fallback: numpy.column_stack

aten.cat:
  summary: The arrays joined along an axis that they have.
  signature: (tensors, dim=0, *, out=None)
  composite: order.joining.aten_cat
  aliases: [aten._cat]

aten.stack:
  summary: The arrays joined along a new axis.
  signature: (tensors, dim=0, *, out=None)
  composite: order.joining.aten_stack
  aliases: [aten._stack]

aten.hstack:
  summary: The arrays joined along the second axis, or along the only one.
  signature: (tensors, *, out=None)
  composite: order.joining.aten_hstack

aten.vstack:
  summary: The arrays joined along the first axis, with vectors as rows.
  signature: (tensors, *, out=None)
  composite: order.joining.aten_vstack
  aliases: [aten.row_stack]

aten.dstack:
  summary: The arrays joined along the third axis.
  signature: (tensors, *, out=None)
  composite: order.joining.aten_dstack

aten.column_stack:
  summary: The arrays joined along the second axis, with vectors as columns.
  signature: (tensors, *, out=None)
  composite: order.joining.aten_column_stack

tril:
  summary: A copy with zeros above the k-th diagonal of the last two axes.
  signature: (m, k=0)
  direct: order.direct.tril
  meta: order.parts.tril_meta
  dispatch: {CPU: order.parts.triangle}
  fallback: numpy.tril

triu:
  summary: A copy with zeros below the k-th diagonal of the last two axes.
  signature: (m, k=0)
  direct: order.direct.triu
  meta: order.parts.triu_meta
  dispatch: {CPU: order.parts.triangle}
  fallback: numpy.triu

aten.tril:
  summary: A copy with zeros above a diagonal of the last two axes.
  signature: (self, diagonal=0)
  meta: order.parts.tril_meta
  dispatch: {CPU: order.parts.triangle}
  variants: [inplace]

aten.triu:
  summary: A copy with zeros below a diagonal of the last two axes.
  signature: (self, diagonal=0)
  meta: order.parts.triu_meta
  dispatch: {CPU: order.parts.triangle}
  variants: [inplace]

diag:
  summary: A read-only view of the k-th diagonal of a matrix, or a matrix with a vector on it.
  signature: (v, k=0)
  direct: order.direct.diag
  composite: order.parts.diag
  fallback: numpy.diag

_diag:
  summary: A copy of a diagonal of a matrix, or a matrix with a vector on it.
  signature: (v, diagonal=0)
  meta: order.parts.diag_meta
  dispatch: {CPU: order.parts.fill_diag}
  aten:
    diag: (self, diagonal=0)

narrow_copy:
  summary: A copy of length items of an axis, from start on.
  signature: (x, dim=None, start=None, length=None, *, axis=None)
  meta: order.parts.narrow_copy_meta
  dispatch: {CPU: order.parts.narrow_copy}
  aten:
    narrow_copy: (self, dim, start, length)
