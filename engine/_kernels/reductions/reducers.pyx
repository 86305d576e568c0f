# cython: infer_types=False
"""Publishes one target's reductions and scans, each under the name "<kernel> <dtype of its items>"."""

from engine._kernels.abi cimport BOOL, INT64
from engine._kernels.reducer cimport Reducer
from engine._kernels.reductions._extremes cimport *
from engine._kernels.reductions._log_sums cimport *
from engine._kernels.reductions._moments cimport *
from engine._kernels.reductions._sums cimport *
from engine._kernels.reductions._truths cimport *
from engine._kernels.vec cimport *
from engine._kernels.vec.reduce cimport *


cdef enum:
    MAX_REDUCERS = 160

cdef Reducer table[MAX_REDUCERS]
addresses = {}


cdef Reducer* publish(str kernel, str dtype, Reducer reducer) except NULL:
    cdef Reducer* entry = &table[<Py_ssize_t>len(addresses)]
    if len(addresses) == MAX_REDUCERS:
        raise ImportError("the table of reducers is full")
    entry[0] = reducer
    addresses[f"{kernel} {dtype}"] = <size_t>entry
    return entry


cdef Reducer* find(str name) except NULL:
    return <Reducer*><size_t>addresses[name]


cdef int publish_floats(str kernel, Widths widths) except -1:
    publish(kernel, "float32", widths.float32)
    publish(kernel, "float64", widths.float64)
    return 0


publish("sum", "float64", ENGINE_FINISHED_REDUCER(sum_finish, 2, sum_identity, sum_leaf, sum_merge, EXACT, 0, 1))
publish("mean", "float64", ENGINE_FINISHED_REDUCER(mean_finish, 2, sum_identity, sum_leaf, sum_merge, EXACT, 0, 1))
publish("sum", "float32", ENGINE_FINISHED_REDUCER(
    sum_finish, 2, sum_identity, pairwise_sum_leaf, widened_sum_merge, EXACT, 1, 1
))
publish("mean", "float32", ENGINE_FINISHED_REDUCER(
    mean_finish, 2, sum_identity, widened_sum_leaf, widened_sum_merge, EXACT, 1, 1
))
publish_floats("norm", ENGINE_WIDTHS(norm_finish, 2, sum_identity, squares_leaf, sum_merge, EXACT))
publish_floats("nansum", ENGINE_WIDTHS(sum_finish, 3, nansum_identity, nansum_leaf, nansum_merge, EXACT))
publish_floats("nanmean", ENGINE_WIDTHS(nanmean_finish, 3, nansum_identity, nansum_leaf, nansum_merge, EXACT))
publish_floats("var", ENGINE_WIDTHS(variance_finish, 4, moments_identity, moments_leaf, moments_merge, EXACT))
publish_floats("std", ENGINE_WIDTHS(deviation_finish, 4, moments_identity, moments_leaf, moments_merge, EXACT))
publish_floats(
    "nanvar", ENGINE_WIDTHS(nan_variance_finish, 4, moments_identity, nan_moments_leaf, moments_merge, EXACT)
)
publish_floats(
    "nanstd", ENGINE_WIDTHS(nan_deviation_finish, 4, moments_identity, nan_moments_leaf, moments_merge, EXACT)
)
publish("sum", "complex64", ENGINE_FINISHED_REDUCER(sum_finish, 2, sum_identity, sum_leaf, sum_merge, EXACT, 1, 2))
publish("sum", "complex128", ENGINE_FINISHED_REDUCER(sum_finish, 2, sum_identity, sum_leaf, sum_merge, EXACT, 0, 2))
publish("mean", "complex64", ENGINE_FINISHED_REDUCER(mean_finish, 2, sum_identity, sum_leaf, sum_merge, EXACT, 1, 2))
publish("mean", "complex128", ENGINE_FINISHED_REDUCER(mean_finish, 2, sum_identity, sum_leaf, sum_merge, EXACT, 0, 2))
publish("sum", "uint64", ENGINE_REDUCER(1, zero_identity, wrapping_sum_leaf, wrapping_sum_merge, EXACT))
publish("prod", "float32", ENGINE_REDUCER(1, product_identity[f64], product_leaf[f64], product_merge[f64], EXACT, 1))
publish("prod", "float64", ENGINE_REDUCER(1, product_identity[f64], product_leaf[f64], product_merge[f64], EXACT))
publish("prod", "uint64", ENGINE_REDUCER(1, product_identity[u64], product_leaf[u64], product_merge[u64], EXACT))


cdef int publish_extremes(number* like, str dtype) except -1:
    publish("min", dtype, ENGINE_REDUCER(1, min_identity[number], min_leaf[number], min_merge[number], SILENT))
    publish("max", dtype, ENGINE_REDUCER(1, max_identity[number], max_leaf[number], max_merge[number], SILENT))
    publish(
        "aminmax", dtype, ENGINE_REDUCER(2, bounds_identity[number], bounds_leaf[number], bounds_merge[number], SILENT)
    )
    publish(
        "argmin", dtype, ENGINE_SEARCH(min_identity[number], min_leaf[number], min_merge[number], min_beats[number])
    )
    publish(
        "argmax", dtype, ENGINE_SEARCH(max_identity[number], max_leaf[number], max_merge[number], max_beats[number])
    )
    return 0


cdef int publish_real(real* like, str dtype) except -1:
    cdef Reducer lowest = ENGINE_FINISHED_REDUCER(
        nan_finish[real], 1, nan_identity[real], nanmin_leaf[real], nanmin_merge[real], SILENT, 0, 1
    )
    publish_extremes(like, dtype)
    publish("nanmin", dtype, lowest)
    publish("nanmax", dtype, ENGINE_REDUCER(
        1, nan_identity[real], nanmax_leaf[real], nanmax_merge[real], SILENT
    )).finish = lowest.finish
    publish("nanargmin", dtype, ENGINE_SEARCH(
        nan_identity[real], nanmin_leaf[real], nanmin_merge[real], nanmin_beats[real]
    )).finish = lowest.finish
    publish("nanargmax", dtype, ENGINE_SEARCH(
        nan_identity[real], nanmax_leaf[real], nanmax_merge[real], nanmax_beats[real]
    )).finish = lowest.finish
    publish("logsumexp", dtype, ENGINE_FINISHED_REDUCER(
        log_sum_finish[real], 3, log_sum_identity[real], log_sum_leaf[real], log_sum_merge[real], SILENT, 0, 1
    ))
    publish("softmax", dtype, ENGINE_FINISHED_REDUCER(
        softmax_finish[real], 3, log_sum_identity[real], log_sum_leaf[real], log_sum_merge[real], SILENT, 0, 1
    ))
    publish("log_softmax", dtype, ENGINE_FINISHED_REDUCER(
        log_softmax_finish[real], 3, log_sum_identity[real], log_sum_leaf[real], log_sum_merge[real], SILENT, 0, 1
    ))
    return 0


publish_extremes(<i8*>NULL, "int8")
publish_extremes(<u8*>NULL, "uint8")
publish_extremes(<i16*>NULL, "int16")
publish_extremes(<u16*>NULL, "uint16")
publish_extremes(<i32*>NULL, "int32")
publish_extremes(<u32*>NULL, "uint32")
publish_extremes(<i64*>NULL, "int64")
publish_extremes(<u64*>NULL, "uint64")
publish_real(<f32*>NULL, "float32")
publish_real(<f64*>NULL, "float64")


# Bools use the kernels of uint8, and stop at the first item that settles the result.
cdef Reducer* on_bools
for kernel in ("min", "max", "argmin", "argmax"):
    on_bools = publish(kernel, "bool", find(f"{kernel} uint8")[0])
    on_bools.context, on_bools.decides = find(f"{kernel} uint8"), True
    on_bools.along = until_true if kernel.endswith("max") else until_false
    if kernel != "argmax":  # only there could a true byte other than 1 beat another; the cast to uint8 evens them
        on_bools.input = BOOL

on_bools = publish("count", "bool", find("sum uint64")[0])
on_bools.along, on_bools.across, on_bools.input = count_along, count_across, BOOL
on_bools.results[0] = INT64

# A scan uses no finish, and the mean's leaf rounds nothing to float32.
publish("cumsum", "float32", ENGINE_SCAN(2, sum_identity, widened_sum_step, EXACT, 1, 0)).totals = find("mean float32")
publish("cumsum", "float64", ENGINE_SCAN(2, sum_identity, sum_step, EXACT, 0, 0)).totals = publish(
    "exact sum", "float64", ENGINE_REDUCER(2, sum_identity, exact_sum_leaf, sum_merge, EXACT)
)
publish("cumsum", "uint64", ENGINE_SCAN(1, zero_identity, wrapping_sum_step, EXACT, 0, 0)).totals = find("sum uint64")
publish("cumprod", "float32", ENGINE_SCAN(1, product_identity[f64], product_step[f64], EXACT, 1, 0))
publish("cumprod", "float64", ENGINE_SCAN(1, product_identity[f64], product_step[f64], EXACT, 0, 0))
publish("cumprod", "uint64", ENGINE_SCAN(1, product_identity[u64], product_step[u64], EXACT, 0, 0))
publish("logcumsumexp", "float64", ENGINE_SCAN(3, log_sum_identity[f64], log_sum_step, SILENT, 0, 0)).totals = find(
    "logsumexp float64"
)
publish("nancummin", "float64", ENGINE_SCAN(1, nan_identity[f64], nanmin_step, SILENT, 0, 0))
publish("nancummax", "float64", ENGINE_SCAN(1, nan_identity[f64], nanmax_step, SILENT, 0, 0))
publish("cummin", "float32", ENGINE_SCAN(2, running_min_identity[f64], min_step[f64], SILENT, 1, 1))
publish("cummax", "float32", ENGINE_SCAN(2, running_max_identity[f64], max_step[f64], SILENT, 1, 1))
publish("cummin", "float64", ENGINE_SCAN(2, running_min_identity[f64], min_step[f64], SILENT, 0, 1))
publish("cummax", "float64", ENGINE_SCAN(2, running_max_identity[f64], max_step[f64], SILENT, 0, 1))
publish("cummin", "int64", ENGINE_SCAN(2, running_min_identity[i64], min_step[i64], SILENT, 0, 1))
publish("cummax", "int64", ENGINE_SCAN(2, running_max_identity[i64], max_step[i64], SILENT, 0, 1))
publish("cummin", "uint64", ENGINE_SCAN(2, running_min_identity[u64], min_step[u64], SILENT, 0, 1))
publish("cummax", "uint64", ENGINE_SCAN(2, running_max_identity[u64], max_step[u64], SILENT, 0, 1))

# Sums and products wrap, so the signed and the unsigned ones have the same bits.
cdef Reducer* signed_twin
for kernel in ("sum", "prod", "cumsum", "cumprod"):
    signed_twin = publish(kernel, "int64", find(f"{kernel} uint64")[0])
    signed_twin.input = signed_twin.results[0] = INT64
