"""Random cases of the ops that work on images."""

import math

import numpy as np

from tests.calls import Call
from tests.nn import references
from tests.nn.case import Case, flip, image, ints, pick, some_sizes


def _window(rng, rank, dilated):
    kernel, stride = ints(rng, 1, 4, rank), ints(rng, 1, 3, rank)
    padding, dilation = ints(rng, 0, np.floor_divide(kernel, 2), rank), ints(rng, 1, 1 + dilated, rank)
    x, ceil_mode = image(rng, some_sizes(rng, rank, np.multiply(kernel, dilation))), flip(rng)
    axes = zip(x.shape[-rank:], kernel, stride, padding, dilation, strict=True)
    return x, (kernel, stride, padding, dilation, ceil_mode), [references.sliding_windows(*a, ceil_mode) for a in axes]


def max_pool(rng, rank):
    x, window, windows = _window(rng, rank, True)
    name, (values, indices) = f"max_pool{rank}d", references.max_pool(x, windows)
    return Case(
        Call(f"aten.{name}_with_indices", x, *window),
        (values, indices),
        [Call(f"nn.{name}", x, *window), Call(f"nn.{name}", x, *window, return_indices=True)],
        [lambda g: Call(f"aten.{name}_with_indices_backward", g, x, *window, indices)],
    )


def avg_pool(rng, rank):
    x, (kernel, stride, padding, _, ceil_mode), windows = _window(rng, rank, False)
    counting = (flip(rng), pick(rng, None, None, 5))[: min(rank, 2)]
    options, name = (kernel, stride, padding, ceil_mode, *counting), f"avg_pool{rank}d"
    return Case(
        Call(f"nn.{name}", x, *options),
        references.avg_pool(x, windows, *counting),
        [Call(f"aten.{name}", x, *options)],
        [lambda g: Call(f"aten.{name}_backward", g, x, *options)],
    )


def _adaptive(rng, rank):
    x, lengths = image(rng, some_sizes(rng, rank)), some_sizes(rng, rank)
    return x, lengths, list(map(references.adaptive_windows, x.shape[-rank:], lengths))


def adaptive_max_pool(rng, rank):
    (x, lengths, windows), name = _adaptive(rng, rank), f"adaptive_max_pool{rank}d"
    values, indices = references.max_pool(x, windows)
    backward = [lambda g: Call(f"aten.{name}_backward", g, x, indices)]
    return Case(Call(f"aten.{name}", x, lengths), (values, indices), [Call(f"nn.{name}", x, lengths)], backward)


def adaptive_avg_pool(rng, rank):
    (x, lengths, windows), name = _adaptive(rng, rank), f"adaptive_avg_pool{rank}d"
    backward = [lambda g: Call(f"aten.{'_' * (rank > 1)}{name}_backward", g, x)]
    overloads = [Call(f"aten.{name}", x, lengths)]
    return Case(Call(f"nn.{name}", x, lengths), references.avg_pool(x, windows), overloads, backward)


def fractional_max_pool(rng, rank):
    rank, kernel = max(rank, 2), ints(rng, 1, 3, max(rank, 2))
    x, name = image(rng, some_sizes(rng, rank, 5), pick(rng, 1, 3), True), f"fractional_max_pool{rank}d"
    lengths = ints(rng, 1, np.subtract(x.shape[2:], kernel), rank)
    samples = (2 * rng.integers(0, 32, (*x.shape[:2], rank)) + 1) / 64  # exact in every dtype
    values, indices = np.empty((*x.shape[:2], *lengths)), np.empty((*x.shape[:2], *lengths), np.int64)
    for plane in np.ndindex(x.shape[:2]):
        windows = []
        for size, k, n, u in zip(x.shape[2:], kernel, lengths, samples[plane][:: 2 * rank - 5], strict=True):
            step = (size - k) / max(n - 1, 1)
            starts = [int((o + u) * step) - int(u * step) for o in range(n - 1)] + [size - k]
            windows.append([range(start, start + k) for start in starts])
        values[plane], indices[plane] = references.max_pool(x[plane], windows)
    return Case(
        Call(f"aten.{name}", x, kernel, lengths, samples),
        (values, indices),
        [Call(f"nn.{name}", x, kernel, lengths, _random_samples=samples)],
        [lambda g: Call(f"aten.{name}_backward", g, x, kernel, lengths, indices)],
    )


def max_unpool(rng, rank):
    x, kernel, name = image(rng, some_sizes(rng, rank)), ints(rng, 1, 2, rank), f"max_unpool{rank}d"
    sizes, planes = tuple(np.multiply(x.shape[-rank:], kernel).tolist()), x.shape[:-rank]
    expected = np.zeros((*planes, math.prod(sizes)))
    indices = rng.random(expected.shape).argsort()[..., : math.prod(x.shape[-rank:])]
    np.put_along_axis(expected, indices, x.reshape(indices.shape), -1)
    indices = indices.reshape(x.shape)
    given = (x, indices, sizes, *((kernel, (0, 0, 0)) if rank == 3 else ()))
    return Case(
        Call(f"nn.{name}", x, indices, kernel),
        expected.reshape(*planes, *sizes),
        [Call(f"aten.{name}", *given)] if rank > 1 else [],
        [lambda g: Call(f"aten.{name}_backward", g, *given)] if rank > 1 else [],
    )


def _padded(rng, rank, mode):
    x = image(rng, some_sizes(rng, rank))
    crop = -((np.repeat(x.shape[: -rank - 1 : -1], 2) - 1) // 3)
    most = np.repeat(x.shape[: -rank - 1 : -1], 2) + {"reflect": -1, "circular": crop}.get(mode, 3)
    return x, ints(rng, crop, most, 2 * rank)


def constant_pad(rng, rank):
    x, amounts = _padded(rng, rank, "constant")
    amounts += pick(rng, (), (1, 0), (0, 0))
    return Case(
        Call("nn.pad", x, amounts, value=1.5),
        references.pad(x, amounts, "constant", 1.5),
        [Call("aten.constant_pad_nd", x, amounts, 1.5)],
        [lambda g: Call("aten.constant_pad_nd", g, [-amount for amount in amounts])],
    )


def circular_pad(rng, rank):
    x, amounts = _padded(rng, rank, "circular")
    return Case(Call("nn.pad", x, amounts, "circular"), references.pad(x, amounts, "circular"))


def _edge_pad(rng, rank, mode, name):
    x, amounts = _padded(rng, rank, mode)
    backward = [lambda g: Call(f"{name}_backward", g, x, amounts)]
    return Case(Call("nn.pad", x, amounts, mode), references.pad(x, amounts, mode), [Call(name, x, amounts)], backward)


def reflection_pad(rng, rank):
    return _edge_pad(rng, rank, "reflect", f"aten.reflection_pad{rank}d")


def replication_pad(rng, rank):
    return _edge_pad(rng, rank, "replicate", f"aten.replication_pad{rank}d")


def _interpolation(rng, rank, mode, antialias=False):
    x = image(rng, some_sizes(rng, rank, 3), batched=True)
    factors = [pick(rng, 0.4, 0.75, 1.0, 1.7, 2.0, 3.4) for _ in range(rank)] if flip(rng) else [None] * rank
    lengths = [int(n * f) for n, f in zip(x.shape[2:], factors, strict=True)] if factors[0] else some_sizes(rng, rank)
    corners = (flip(rng) and not antialias,) if "linear" in mode or mode == "bicubic" else ()
    options = (None, factors, mode, *corners) if factors[0] else (lengths, None, mode, *corners)
    keywords, name = {"antialias": True} if antialias else {}, f"aten.upsample_{mode}{rank}d"
    case = Case(
        Call("nn.interpolate", x, *options, **keywords),
        references.interpolate(x, lengths, factors, mode, *corners, **keywords),
        backwards=[lambda g: Call("nn.interpolate_backward", g, x, *options, **keywords)],
    )
    if not antialias and mode not in ("area", "nearest-exact"):
        case.overloads = [Call(name, x, lengths, *corners, *factors)]
        case.backwards += [lambda g: Call(f"{name}_backward", g, lengths, x.shape, *corners, *factors)]
    return case


def nearest(rng, rank):
    return _interpolation(rng, rank, "nearest")


def linear_interpolation(rng, rank):
    return _interpolation(rng, rank, ("linear", "bilinear", "trilinear")[rank - 1])


def bicubic(rng, rank):
    return _interpolation(rng, 2, "bicubic")


def antialiased(rng, rank):
    return _interpolation(rng, 2, ("bilinear", "bicubic", "lanczos")[rank - 1], antialias=True)


def other_interpolation(rng, rank):
    return _interpolation(rng, rank, pick(rng, "area", "nearest-exact"))


def _sliding(rng, rank):
    kernel, stride, padding, dilation = (ints(rng, *bounds, rank) for bounds in ((1, 4), (1, 3), (0, 3), (1, 2)))
    return some_sizes(rng, rank, np.multiply(kernel, dilation)), kernel, stride, padding, dilation


def _patches(rng):
    sizes, kernel, stride, padding, dilation = _sliding(rng, 2)
    x = image(rng, sizes)
    columns = references.patches(x, kernel, stride, padding, dilation)
    return x, columns, (*x.shape[:-3], -1, math.prod(columns.shape[-2:])), (kernel, dilation, padding, stride)


def unfold(rng, rank):
    x, columns, shape, window = _patches(rng)
    backward = [lambda g: Call("aten.im2col_backward", g, x.shape[-2:], *window)]
    return Case(Call("nn.unfold", x, *window), columns.reshape(shape), [Call("aten.im2col", x, *window)], backward)


def fold(rng, rank):
    x, columns, shape, (kernel, dilation, padding, stride) = _patches(rng)
    columns = rng.normal(size=columns.shape)
    given = (columns.reshape(shape), x.shape[-2:], kernel, dilation, padding, stride)
    return Case(
        Call("nn.fold", *given),
        references.overlap_add(columns, x.shape[-2:], kernel, stride, padding, dilation),
        [Call("aten.col2im", *given)],
        [lambda g: Call("aten.col2im_backward", g, *given[2:])],
    )


def _convolution(rng, rank, transposed, groups, channels, filters, dilated=True):
    sizes, kernel, stride, padding, dilation = _sliding(rng, rank)
    dilation, x = dilation if dilated else (1,) * rank, image(rng, sizes, groups * channels, pick(rng, None, True))
    w = rng.normal(size=(groups * channels, filters, *kernel) if transposed else (groups * filters, channels, *kernel))
    bias, extra = (
        rng.normal(size=groups * filters),
        ints(rng, 0, np.maximum(stride, dilation) * transposed - transposed, rank),
    )
    if transposed:
        padding = tuple(min(p, (n - 1) // 2) for p, n in zip(padding, sizes, strict=True))
        options = (stride, padding, extra, groups, dilation)
    else:
        options = (stride, padding, dilation, groups)
    general, name = (stride, padding, dilation, transposed, extra, groups), "conv_transpose" if transposed else "conv"
    case = Case(Call(f"nn.{name}{rank}d", x, w, bias, *options), getattr(references, name)(x, w, bias, *options))
    case.inputs = (0, 1, 2)
    case.backwards = [lambda g: Call("aten.convolution_backward", g, x, w, bias.shape, *general, [True] * 3)]
    case.overloads = [Call("aten.convolution", x, w, bias, *general)]
    older = (x, w, kernel, bias, stride, padding)
    if transposed and groups == 1 and rank > 1:
        case.overloads += [Call(f"aten.slow_conv_transpose{rank}d", *older, extra, dilation)]
    elif not (transposed or dilated) and rank > 1:
        name = "aten.thnn_conv2d" if rank == 2 else "aten.slow_conv3d"
        case.overloads += [Call(name, *older), Call(f"{name}_forward", *older)]
    elif not transposed and channels == 1 and rank == 2:
        case.overloads += [Call(f"aten.thnn_conv_depthwise2d{end}", *older, dilation) for end in ("", "_forward")]
    return case


def conv(rng, rank):
    return _convolution(rng, rank, False, 1, pick(rng, 1, 3, 9), pick(rng, 2, 5, 10), dilated=False)


def conv_transpose(rng, rank):
    return _convolution(rng, rank, True, 1, pick(rng, 1, 3, 9), pick(rng, 2, 5, 10))


def grouped_conv(rng, rank):
    return _convolution(rng, rank, flip(rng), pick(rng, 2, 3), pick(rng, 2, 8), pick(rng, 1, 3, 9))


def depthwise_conv(rng, rank):
    return _convolution(rng, rank, False, pick(rng, 1, 3, 9, 35), 1, pick(rng, 1, 1, 2, 5))


MAKERS = [
    max_pool, avg_pool, adaptive_max_pool, adaptive_avg_pool, fractional_max_pool, max_unpool, constant_pad,
    circular_pad, reflection_pad, replication_pad, nearest, linear_interpolation, bicubic, antialiased,
    other_interpolation, unfold, fold, conv, conv_transpose, grouped_conv, depthwise_conv,
]  # fmt: skip
