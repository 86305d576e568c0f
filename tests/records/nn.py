"""Neural-network layers. Each random case of tests/nn has calls of several ops, which are sorted here by op."""

import collections
import os
import zlib

import numpy as np

from tests.calls import Call, find_op
from tests.nn import layers, spatial, transformer
from tests.records.record import Agreement, Record, within
from tests.samples import INTEGERS, WIDE_FLOATS

# More make a longer search: ENGINE_NN_CASES=300 pytest tests/ops/test_ops.py -k "nn. or aten."
CASES = int(os.environ.get("ENGINE_NN_CASES", 9))
AGREEMENT = Agreement(
    reference=within(error=1e-12, floor=1),
    layouts=within(50, floor=1),
    out=within(50, floor=1),
    torch=within(error=1e-10, floor=1),
)
_BOUNDED = {"binary_cross_entropy": ("input", "self", "target"), "fractional": ("random_samples", "_random_samples")}


def _calls_of_cases():
    for make in spatial.MAKERS + layers.MAKERS + transformer.MAKERS:
        rng, gradients = (np.random.default_rng(zlib.crc32(make.__name__.encode()) + n) for n in (0, 1))
        for index in range(CASES):
            for call in make(rng, index % 3 + 1).calls(gradients):
                call.is_extra = index >= CASES // 3
                yield call


def _calls_with_effects():
    """Yield the calls that write into an argument or draw numbers, beyond those that the cases have."""
    rng = np.random.default_rng(0)
    x, table, images = 3 * rng.normal(size=(3, 10)), rng.normal(size=(9, 5)), rng.normal(size=(2, 3, 7, 6, 8))
    for name, (parameters, definition, _) in layers.ACTIVATIONS.items():
        if any(each.name == "inplace" for each in find_op(f"nn.{name}")._overload.parameters):
            call = Call(f"nn.{name}", x, *parameters, inplace=True)
            call.expected = (definition(x),)
            yield call
    indices = rng.integers(0, 9, (4, 1))
    norms = np.linalg.norm(table, axis=1, keepdims=True)
    rows = np.where(norms > 1, table / (norms + 1e-7), table)[indices]
    call = Call("nn.embedding_bag", indices, table, max_norm=1.0, mode="sum")
    call.expected = (rows.sum(1),)
    yield call
    call = Call("nn.embedding", indices, table, max_norm=1.0)
    call.expected = (rows,)
    yield call
    yield Call("nn.rrelu", x, training=True, inplace=True, rng=rng)
    yield Call("aten.rrelu_with_noise", x, np.zeros_like(x), training=True, generator=rng)
    yield Call("nn.fractional_max_pool2d", images[:, :, 0], 2, (3, 4), rng=rng)
    yield Call("nn.fractional_max_pool3d", images, 2, (3, 3, 4), rng=rng)
    yield Call("nn.dropout", x, 0.25, rng=rng)
    yield Call("nn.dropout", x, inplace=True, rng=rng)
    yield Call("nn.scaled_dot_product_attention", table, table, table, dropout_p=0.25, rng=rng)


def _record(name, calls):
    calls[0].is_extra &= not all(call.is_extra for call in calls)

    def sample(rng, dtype):
        if dtype == np.float64:
            return calls
        return [call.map(lambda x: x.astype(dtype), floats_only=True) for call in calls if not call.is_extra]

    bounded = next((names for stem, names in _BOUNDED.items() if stem in name and "logits" not in name), ())
    return Record(name, WIDE_FLOATS, sample=sample, agreement=AGREEMENT, is_layer=True, bounded=bounded)


def _records():
    by_op = collections.defaultdict(list)
    for call in (*_calls_of_cases(), *_calls_with_effects()):
        by_op[call.name].append(call)
    return [_record(name, calls) for name, calls in by_op.items()]


def _one_hot(labels, num_classes=-1):
    return np.eye(labels.max() + 1 if num_classes < 0 else num_classes, dtype=np.int64)[labels]


def _labels(rng, dtype):
    labels = rng.integers(0, 5, (3, 4)).astype(dtype)
    return [Call("nn.one_hot", labels), Call("nn.one_hot", labels, 7), Call("nn.one_hot", labels[0, 0, ...], 5)]


RECORDS = [*_records(), Record("nn.one_hot", INTEGERS, _one_hot, sample=_labels)]
