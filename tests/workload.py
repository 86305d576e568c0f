"""A call or two of every family, for the stress tests. It imports little, as fresh processes load it."""

import hashlib

import numpy as np

import engine


@engine.fuse
def standardised(x, y):
    z = np.exp(-x * y)
    return (z - z.mean(-1, keepdims=True)) / np.sqrt(np.sum(z * z, -1, keepdims=True))


def calls(side):
    """By name, a function and its arguments. With a side of 320, they are large enough for threads."""
    rng = np.random.default_rng(side)
    x, y = rng.random((2, side, side))
    places, images = rng.integers(0, side, side), x.astype("f4").reshape(2, 4, side // 4, side // 2)
    definite = x + x.T + 2 * side * np.eye(side)
    return {
        "add": (engine.add, x, y.T.astype("f4")),
        "gammaln": (engine.special.gammaln, x),
        "power": (engine.power, places, places % 3),
        "sum": (engine.sum, x, 0),
        "var": (engine.var, x),
        "cumsum": (engine.cumsum, x, 1),
        "reduceat": (engine.maximum.reduceat, x, places[:4]),
        "softmax": (engine.softmax, x, -1),
        "argsort": (engine.argsort, x),
        "median": (engine.median, x, 0),
        "take": (engine.take, x, places, 1),
        "nonzero": (engine.nonzero, x > 0.5),
        "concatenate": (engine.concatenate, [x, y], 1),
        "matmul": (engine.matmul, x, y),
        "solve": (engine.linalg.solve, definite, y),
        "cholesky": (engine.linalg.cholesky, definite),
        "svd": (engine.linalg.svdvals, x.reshape(-1, 8, 8)[:200]),
        "fft": (engine.fft.rfft2, x),
        "normal": (lambda mean: engine.random.normal(mean, 1.0, rng=7), x),
        "conv2d": (engine.nn.conv2d, images, y.ravel()[:16].astype("f4").reshape(1, 4, 2, 2)),
        "max_pool2d": (engine.nn.max_pool2d, images, 2),
        "batch_norm": (engine.nn.batch_norm, x, y[0], y[1]),
        "embedding_bag": (engine.nn.embedding_bag, places.reshape(2, -1), x),
        "fused": (standardised, x, y),
    }


def digest(result):
    return hashlib.sha1(np.asarray(result).tobytes()).hexdigest()


def digests(side=320, first=0):
    """Of every result, as the same bits are due on any number of threads. The calls start with number `first`."""
    work = [*calls(side).items()]
    return {name: digest(function(*args)) for name, (function, *args) in work[first:] + work[:first]}
