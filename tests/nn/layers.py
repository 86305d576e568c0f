"""Random cases of the activations, the losses and the layers that do not slide. `turn` goes round 1, 2 and 3."""

import numpy as np
from scipy import special

from tests.calls import Call
from tests.nn.case import Case, flip, ints, pick

REDUCTIONS = ("none", "mean", "sum")


def _values(rng, turn):
    return 3 * rng.normal(size=(*ints(rng, 1, 4, turn - 1), pick(rng, 2, 10, 38)))


def _softplus(x):
    return np.where(x > 2.5, x, np.logaddexp(0, 2 * x) / 2)


def _cubic(x):
    return np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)


# By name: the parameters, the definition, and the arguments of the backward op after the gradient.
ACTIVATIONS = {
    "relu": ((), lambda x: np.maximum(x, 0), lambda x, y: ("threshold", x, 0)),
    "relu6": ((), lambda x: np.clip(x, 0, 6), lambda x, y: ("hardtanh", x, 0, 6)),
    "threshold": ((0.5, -2.0), lambda x: np.where(x <= 0.5, -2, x), lambda x, y: ("threshold", x, 0.5)),
    "hardtanh": ((-0.5, 2.0), lambda x: np.clip(x, -0.5, 2), lambda x, y: ("hardtanh", x, -0.5, 2.0)),
    "hardsigmoid": ((), lambda x: np.clip(x + 3, 0, 6) / 6, lambda x, y: ("hardsigmoid", x)),
    "hardswish": ((), lambda x: x * np.clip(x + 3, 0, 6) / 6, lambda x, y: ("hardswish", x)),
    "leaky_relu": ((0.25,), lambda x: np.where(x > 0, x, x / 4), lambda x, y: ("leaky_relu", x, 0.25, False)),
    "softshrink": ((0.75,), lambda x: x - np.clip(x, -0.75, 0.75), lambda x, y: ("softshrink", x, 0.75)),
    "elu": ((1.5,), lambda x: np.where(x > 0, x, 1.5 * np.expm1(x)), lambda x, y: ("elu", 1.5, 1, 1, False, x)),
    "silu": ((), lambda x: x * special.expit(x), lambda x, y: ("silu", x)),
    "gelu": ((), lambda x: x * special.ndtr(x), lambda x, y: ("gelu", x)),
    "sigmoid": ((), special.expit, lambda x, y: ("sigmoid", y)),
    "tanh": ((), np.tanh, lambda x, y: ("tanh", y)),
    "logsigmoid": ((), special.log_expit, lambda x, y: ("log_sigmoid", x, np.exp(-abs(x)))),
    "softplus": ((2.0, 5.0), _softplus, lambda x, y: ("softplus", x, 2.0, 5.0)),
}  # fmt: skip


def _activation(name):
    parameters, definition, backward = ACTIVATIONS[name]

    def make(rng, turn):
        x = _values(rng, turn)
        other, *given = backward(x, definition(x))
        overloads = {"relu6": [], "logsigmoid": ["log_sigmoid", "log_sigmoid_forward"]}.get(name, [name])
        return Case(
            Call(f"nn.{name}", x, *parameters),
            definition(x),
            [Call(f"aten.{each}", x, *parameters) for each in overloads],
            [lambda g: Call(f"aten.{other}_backward", g, *given)],
        )

    make.__name__ = name
    return make


def gelu_tanh(rng, turn):
    x, how = _values(rng, turn), {"approximate": "tanh"}
    backward = [lambda g: Call("aten.gelu_backward", g, x, **how)]
    return Case(Call("nn.gelu", x, **how), x * (1 + np.tanh(_cubic(x))) / 2, [Call("aten.gelu", x, **how)], backward)


def scaled_elu(rng, turn):
    x = _values(rng, turn)
    y = 0.75 * np.where(x > 0, x, 1.5 * np.expm1(x / 2))
    backwards = [lambda g, a=a: Call("aten.elu_backward", g, 1.5, 0.75, 0.5, a is y, a) for a in (x, y)]
    return Case(Call("aten.elu", x, 1.5, 0.75, 0.5), y, [], backwards)


def add_relu(rng, turn):
    x = _values(rng, turn)
    other = rng.normal(size=x.shape)
    return Case(Call("aten._add_relu", x, other, alpha=2), np.maximum(x + 2 * other, 0))


def rrelu(rng, turn):
    x = _values(rng, turn)
    noise = np.where(x > 0, 1, 0.375)
    overloads = [Call("aten.rrelu_with_noise", x, noise, 0.25, 0.5)]
    backwards = [
        lambda g, t=t: Call("aten.rrelu_with_noise_backward", g, x, noise, 0.25, 0.5, t, False) for t in (False, True)
    ]
    return Case(Call("nn.rrelu", x, 0.25, 0.5), x * noise, overloads, backwards)


def logit(rng, turn):
    p, eps = special.expit(_values(rng, turn) / 3), pick(rng, None, 0.25)
    expected = special.logit(p.clip(eps or 0, 1 - (eps or 0)))
    return Case(Call("aten.logit", p, eps), expected, [], [lambda g: Call("aten.logit_backward", g, p, eps)])


def glu(rng, turn):
    dim = pick(rng, 0, -1)
    x = np.moveaxis(_values(rng, turn), -1, dim)
    first, second = np.split(x, 2, dim)
    backward = [lambda g: Call("aten.glu_backward", g, x, dim)]
    return Case(Call("nn.glu", x, dim), first * special.expit(second), [Call("aten.glu", x, dim)], backward)


def softmax(rng, turn):
    x, dim, name = _values(rng, turn), pick(rng, 0, -1), ("softmax", "log_softmax")[turn % 2]
    y = getattr(special, name)(x, dim)
    return Case(Call(f"nn.{name}", x, dim), y, [], [lambda g: Call(f"aten._{name}_backward_data", g, y, dim, None)])


def _reduced(terms, reduction, count=None):
    return terms if reduction == "none" else terms.sum() / ((count or terms.size) if reduction == "mean" else 1)


# By name: the keywords and the terms.
LOSSES = {
    "mse_loss": ({}, lambda x, y: (x - y) ** 2),
    "l1_loss": ({}, lambda x, y: abs(x - y)),
    "huber_loss": ({"delta": 1.5}, lambda x, y: special.huber(1.5, x - y)),
    "smooth_l1_loss": ({"beta": 1.5}, lambda x, y: special.huber(1.5, x - y) / 1.5),
    "soft_margin_loss": ({}, lambda x, y: np.logaddexp(0, -x * y)),
}


def _loss(name):
    keywords, terms = LOSSES[name]

    def make(rng, turn):
        x, reduction = _values(rng, pick(rng, 1, 3)), REDUCTIONS[turn - 1]
        y = rng.normal(size=x.shape)
        return Case(
            Call(f"nn.{name}", x, y, reduction=reduction, **keywords),
            _reduced(terms(x, y), reduction),
            [Call(f"aten.{name}", x, y, turn - 1, **keywords)],
            [lambda g: Call(f"aten.{name}_backward", g, x, y, turn - 1, **keywords)],
        )

    make.__name__ = name
    return make


def weighted_loss(rng, turn):
    x, name, reduction = _values(rng, 2), ("mse_loss", "l1_loss", "huber_loss")[turn - 1], pick(rng, *REDUCTIONS)
    (keywords, terms), y, weight = LOSSES[name], rng.normal(size=x.shape), rng.uniform(0.5, 2, x.shape)
    expected = _reduced(terms(x, y) * weight, reduction, None if keywords else weight.sum())
    return Case(Call(f"nn.{name}", x, y, reduction=reduction, weight=weight, **keywords), expected)


def binary_cross_entropy(rng, turn):
    p, name, reduction = special.expit(_values(rng, 2) / 3), "binary_cross_entropy", REDUCTIONS[turn - 1]
    y, weight = rng.random(p.shape), pick(rng, None, rng.random(p.shape[-1]))
    terms = -(y * np.log(p) + (1 - y) * np.log1p(-p)) * (1 if weight is None else weight)
    return Case(
        Call(f"nn.{name}", p, y, weight, reduction=reduction),
        _reduced(terms, reduction),
        [Call(f"aten.{name}", p, y, weight, turn - 1)],
        [lambda g: Call(f"aten.{name}_backward", g, p, y, weight, turn - 1)],
    )


def logit_entropy(rng, turn):
    x, reduction = _values(rng, 2), REDUCTIONS[turn - 1]
    y, weight, positive = rng.random(x.shape), rng.random(x.shape), rng.uniform(0, 3, x.shape[-1])
    terms = -weight * (positive * y * special.log_expit(x) + (1 - y) * special.log_expit(-x))
    call = Call("nn.binary_cross_entropy_with_logits", x, y, weight, reduction=reduction, pos_weight=positive)
    return Case(call, _reduced(terms, reduction))


def _classified(rng, ndim):
    """Scores, targets of which class 1 is to be ignored, weights or None, and each target's weights by class."""
    classes, axis = pick(rng, 3, 11), min(ndim - 1, 1)
    x = rng.normal(size=classes if ndim == 1 else (*ints(rng, 1, 5, 1), classes, *ints(rng, 1, 4, ndim - 2)))
    targets, weight = rng.integers(0, classes, x.shape[:axis] + x.shape[axis + 1 :]), rng.uniform(0.5, 2, classes)
    targets.flat[0], weight = 2, pick(rng, None, weight)
    chosen = (targets[..., None] == np.arange(classes)) & (targets[..., None] != 1)
    return x, axis, targets, weight, chosen, np.ones(classes) if weight is None else weight


def _likelihood(rng, turn, ndim, name):
    (x, axis, targets, weight, chosen, weights), reduction = _classified(rng, ndim), REDUCTIONS[turn - 1]
    total, given = np.array((chosen * weights).sum()), (x, targets, weight, turn - 1, 1)
    return Case(
        Call("nn.nll_loss", x, targets, weight, ignore_index=1, reduction=reduction),
        _reduced(-(np.moveaxis(x, axis, -1) * chosen * weights).sum(-1), reduction, total),
        [Call(name, *given), Call(f"{name}_forward", *given)],
        [lambda g: Call(f"{name}_backward", g, *given, total)],
    )


def nll_loss(rng, turn):
    return _likelihood(rng, turn, pick(rng, 1, 2, 2), "aten.nll_loss")


def nll_loss2d(rng, turn):
    return _likelihood(rng, turn, 4, "aten.nll_loss2d")


def _cross_entropy(rng, turn, by_class):
    x, axis, targets, weight, chosen, weights = _classified(rng, pick(rng, 1, 2, 3, 5))
    keywords = {"reduction": REDUCTIONS[turn - 1], "label_smoothing": pick(rng, 0.0, 0.25)}
    shares = chosen if by_class else rng.dirichlet(weights, targets.shape)
    mixed = shares + keywords["label_smoothing"] * (shares.mean(-1, keepdims=True) - shares)
    terms = -(special.log_softmax(np.moveaxis(x, axis, -1), -1) * mixed * weights).sum(-1)
    expected = _reduced(terms, keywords["reduction"], (chosen * weights).sum() if by_class else None)
    targets, keywords = (
        (targets, keywords | {"ignore_index": 1}) if by_class else (np.moveaxis(shares, -1, axis), keywords)
    )
    return Case(Call("nn.cross_entropy", x, targets, weight, **keywords), expected)


def cross_entropy(rng, turn):
    return _cross_entropy(rng, turn, True)


def soft_cross_entropy(rng, turn):
    return _cross_entropy(rng, turn, False)


def multi_margin_loss(rng, turn):
    (x, _, targets, weight, _, weights), p = _classified(rng, pick(rng, 1, 2, 2)), pick(rng, 1, 2)
    hinges = np.maximum(0.75 - np.take_along_axis(x, targets[..., None], -1) + x, 0) ** p
    terms, given = (hinges.sum(-1) - 0.75**p) * weights[targets] / x.shape[-1], (x, targets, p, 0.75, weight)
    return Case(
        Call("nn.multi_margin_loss", *given, reduction=REDUCTIONS[turn - 1]),
        _reduced(terms, REDUCTIONS[turn - 1]),
        [Call("aten.multi_margin_loss", *given, turn - 1)],
        [lambda g: Call("aten.multi_margin_loss_backward", g, *given, turn - 1)],
    )


def multilabel_margin_loss(rng, turn):
    x, name = _values(rng, pick(rng, 1, 2, 2)) / 3, "multilabel_margin_loss"
    targets = np.where(rng.random(x.shape) < 0.25, -1, rng.integers(0, x.shape[-1], x.shape))
    terms, marks = np.zeros(x.shape[:-1]), np.zeros(x.shape)
    for row in np.ndindex(terms.shape):
        labels = targets[row][np.cumprod(targets[row] >= 0) == 1]
        marks[row][labels] = 1
        terms[row] = np.maximum(1 - x[row][labels, None] + x[row][marks[row] == 0], 0).sum() / x.shape[-1]
    return Case(
        Call(f"aten.{name}_forward", x, targets, turn - 1),
        (_reduced(terms, REDUCTIONS[turn - 1]), marks),
        [Call(f"nn.{name}", x, targets, reduction=REDUCTIONS[turn - 1]), Call(f"aten.{name}", x, targets, turn - 1)],
        [lambda g: Call(f"aten.{name}_backward", g, x, targets, turn - 1, marks)],
    )


def linear(rng, turn):
    x = _values(rng, turn)
    w = rng.normal(size=(pick(rng, 1, 5, 20), x.shape[-1]))
    bias, backward = rng.normal(size=len(w)), [lambda g: Call("aten.linear_backward", x, g, w, [True] * 3)]
    return Case(Call("nn.linear", x, w, bias), x @ w.T + bias, [], backward, (0, 1, 2))


def batch_norm(rng, turn):
    channels, training = pick(rng, 1, 3, 19, 70), flip(rng)
    x = rng.normal(2, 3, (*ints(rng, 4, 6, 1), channels, *ints(rng, 1, 6, turn - 1)))
    weight, bias, *running = rng.uniform(0.5, 2, (4, channels))
    rows = np.moveaxis(x, 1, -1).reshape(-1, channels)
    mean, variance = (rows.mean(0), rows.var(0)) if training else running
    invstd = (variance + 0.125) ** -0.5
    y = np.moveaxis((np.moveaxis(x, 1, -1) - mean) * invstd * weight + bias, -1, 1)
    saved = (mean, invstd) if training else (np.empty(0), np.empty(0))
    return Case(
        Call("aten.native_batch_norm", x, weight, bias, *running, training, 0.25, 0.125),
        (y, *saved),
        [
            Call("nn.batch_norm", x, *running, weight, bias, training, 0.25, 0.125),
            Call("aten.batch_norm_elemt", x, weight, bias, mean, invstd, 0.125),
        ],
        [
            lambda g: Call(
                "aten.native_batch_norm_backward", g, x, weight, *running, *saved, training, 0.125, [True] * 3
            )
        ],
        (0, 1, 2),
    )


def _bags(rng, mode, weighted):
    table, sizes = rng.normal(size=(9, pick(rng, 1, 5, 16, 37))), ints(rng, 0, 7, 5)
    indices, starts, skipped = rng.integers(0, 9, sum(sizes)), np.cumsum((0, *sizes)), pick(rng, -1, 4)
    weights, has_end = rng.normal(size=len(indices)) if weighted else None, flip(rng)
    rows, bag_of = table[indices] * (weights[:, None] if weighted else 1), np.repeat(np.arange(5), sizes)
    expected, counts, winners = np.zeros((5, table.shape[1])), np.zeros(5, int), np.zeros((5, table.shape[1]), int)
    for bag in range(5):
        if len(used := np.flatnonzero((bag_of == bag) & (indices != skipped))):
            expected[bag], counts[bag] = getattr(np, mode)(rows[used], 0), len(used)
            winners[bag] = indices[used[rows[used].argmax(0)]]
    offsets, number = starts if has_end else starts[:-1], ("sum", "mean", "max").index(mode)
    keywords = {"mode": mode, "per_sample_weights": weights, "include_last_offset": has_end}
    case = Case(
        Call("aten._embedding_bag", table, indices, offsets, False, number, False, weights, has_end, skipped),
        (expected, bag_of, counts, winners if mode == "max" else np.zeros(5, int)),
        [Call("nn.embedding_bag", indices, table, offsets, **keywords, padding_idx=None if skipped < 0 else -5)],
        [
            lambda g: Call(
                "aten._embedding_bag_dense_backward",
                g,
                indices,
                bag_of,
                counts,
                winners,
                9,
                False,
                number,
                weights,
                skipped,
            )
        ],
    )
    return case, lambda g: Call(
        "aten._embedding_bag_per_sample_weights_backward", g, table, indices, offsets, bag_of, 0, skipped
    )


def embedding_bag(rng, turn):
    return _bags(rng, ("sum", "mean", "max")[turn - 1], False)[0]


def weighted_embedding_bag(rng, turn):
    case, of_weights = _bags(rng, "sum", True)
    if turn > 1:
        case.backwards, case.inputs = [of_weights], (6,)
    return case


MAKERS = [
    *map(_activation, ACTIVATIONS), gelu_tanh, scaled_elu, add_relu, rrelu, logit, glu, softmax, *map(_loss, LOSSES),
    weighted_loss, binary_cross_entropy, logit_entropy, nll_loss, nll_loss2d, cross_entropy, soft_cross_entropy,
    multi_margin_loss, multilabel_margin_loss, linear, batch_norm, embedding_bag, weighted_embedding_bag,
]  # fmt: skip
