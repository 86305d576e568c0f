"""Random cases of the layers of a transformer. `turn` goes round 1, 2 and 3."""

import numpy as np

from tests.calls import Call
from tests.nn.case import Case, flip, ints, pick

EPS = 0.125


def standardised(x, axes, is_centred=True, eps=EPS):
    """Return the normalised values, the means and the inverse deviations."""
    mean = x.mean(axes, keepdims=True) * is_centred
    rstd = 1 / np.sqrt(((x - mean) ** 2).mean(axes, keepdims=True) + eps)
    return (x - mean) * rstd, mean, rstd


def attended(q, k, v, attn_mask=None, is_causal=False, scale=None, enable_gqa=False, factors=1):
    """Return attention by its definition, in float64. `factors` are those of dropout."""
    q, k, v = (x.astype(float) for x in (q, k, v))
    if enable_gqa:
        k, v = (x.repeat(q.shape[-3] // x.shape[-3], -3) for x in (k, v))
    scores = q @ k.swapaxes(-1, -2) * (q.shape[-1] ** -0.5 if scale is None else scale)
    if attn_mask is not None:
        scores = np.where(attn_mask, scores, -np.inf) if attn_mask.dtype == bool else scores + attn_mask
    if is_causal:
        scores = np.where(np.tri(*scores.shape[-2:], dtype=bool), scores, -np.inf)
    weights = np.exp(scores - scores.max(-1, keepdims=True, initial=-1e300))
    return (weights / np.maximum(weights.sum(-1, keepdims=True), 1) * factors) @ v


def _samples(rng, turn):
    shape = (*ints(rng, 1, 3, turn // 3), pick(rng, 1, 5, 32, 45))
    x = rng.normal(1, 2, (*ints(rng, 1, 3, turn - 1), *shape))
    return x, shape, tuple(range(-len(shape), 0)), rng.normal(size=shape)


def layer_norm(rng, turn):
    x, shape, axes, weight = _samples(rng, turn)
    bias, (unit, *saved) = rng.normal(size=shape), standardised(x, axes)
    return Case(
        Call("aten.native_layer_norm", x, shape, weight, bias, EPS),
        (unit * weight + bias, *saved),
        [Call("nn.layer_norm", x, shape, weight, bias, EPS)],
        [lambda g: Call("aten.native_layer_norm_backward", g, x, shape, *saved, weight, bias, [True] * 3)],
        (0, 2, 3),
    )


def rms_norm(rng, turn):
    x, shape, axes, weight = _samples(rng, turn)
    unit, _, rstd = standardised(x, axes, False)
    return Case(
        Call("aten._fused_rms_norm", x, shape, weight, EPS),
        (unit * weight, rstd),
        [Call("nn.rms_norm", x, shape, weight, EPS)],
        [lambda g: Call("aten._fused_rms_norm_backward", g, x, shape, rstd, weight, [True] * 2)],
        (0, 2),
    )


def group_norm(rng, turn):
    samples, groups, width = ints(rng, 2, 3, 3)
    x = rng.normal(1, 2, (samples, groups * width, *[(), (37,), (2, 3)][turn - 1]))
    weight, bias = rng.normal(size=(2, groups * width))
    unit, mean, rstd = standardised(x.reshape(samples, groups, -1), 2)
    saved, sizes = (mean[..., 0], rstd[..., 0]), (*x.shape[:2], x[0, 0].size, groups)
    return Case(
        Call("aten.native_group_norm", x, weight, bias, *sizes, EPS),
        ((unit.reshape(sizes[:3]) * weight[:, None] + bias[:, None]).reshape(x.shape), *saved),
        [Call("nn.group_norm", x, groups, weight, bias, EPS)],
        [lambda g: Call("aten.native_group_norm_backward", g, x, *saved, weight, *sizes, [True] * 3)],
        (0, 1, 2),
    )


def normalize(rng, turn):
    x, p, dim = rng.normal(size=ints(rng, 2, 9, turn)), pick(rng, 1, 2, 3.5, np.inf), pick(rng, 0, -1)
    return Case(Call("nn.normalize", x, p, dim, 1.5), x / np.maximum(np.linalg.norm(x, p, dim, True), 1.5))


def embedding(rng, turn):
    table, indices = rng.normal(size=(9, pick(rng, 1, 5, 37))), rng.integers(0, 9, ints(rng, 1, 4, turn))
    return Case(Call("nn.embedding", indices, table, pick(rng, None, -2)), table[indices])


def dropout(rng, turn):
    x = rng.normal(size=ints(rng, 1, 5, turn))
    return Case(Call("nn.dropout", x, *pick(rng, (0.0, True), (0.5, False))), x)


def attention(rng, turn):
    queries, keys, width = (13, 2, 19)[turn - 1], pick(rng, 3, 35), pick(rng, 3, 20)
    q, k = rng.normal(size=(2, 4, queries, width)), rng.normal(size=(2, 4 // pick(rng, 1, 2), keys, width))
    v = rng.normal(size=(*k.shape[:-1], pick(rng, 1, 9)))
    options = {"enable_gqa": k.shape[1] < 4, "scale": pick(rng, None, 0.25), "is_causal": turn == 1}
    if turn > 1:
        mask = rng.normal(size=(2, 1, queries, keys))
        options["attn_mask"] = mask > -0.5 if flip(rng) else mask
    return Case(Call("nn.scaled_dot_product_attention", q, k, v, **options), attended(q, k, v, **options))


MAKERS = [layer_norm, rms_norm, group_norm, normalize, embedding, dropout, attention]
