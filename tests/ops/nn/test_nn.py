"""What every neural-network op must pass, on the random cases of tests/nn."""

import contextlib
import functools
import inspect
import os
import warnings
import zlib

import ml_dtypes
import numpy as np
import pytest

import engine
from engine._ops.nn import (
    checks,
    class_losses,
    convolution,
    normalisation,
    padding,
    separable,
    taps,
    tiling,
    unpooling,
)
from tests.checks import as_tuple, assert_same, flags_of
from tests.nn import layers, spatial
from tests.nn.case import Call
from tests.nn.layouts import channels_last
from tests.samples import BFLOAT16, LAYOUTS

# More make a longer search: ENGINE_NN_CASES=300 pytest tests/ops/nn/test_nn.py
CASES = int(os.environ.get("ENGINE_NN_CASES", 9))

every_maker = pytest.mark.parametrize("make", spatial.MAKERS + layers.MAKERS, ids=lambda make: make.__name__)


@functools.cache
def cases_of(make):
    rng = np.random.default_rng(zlib.crc32(make.__name__.encode()))
    return [make(rng, index % 3 + 1) for index in range(CASES)]


def calls_of(make, rng, share=1):
    return [call for case in cases_of(make)[: CASES // share] for call in case.calls(rng)]


def assert_near(got, want, call, tolerance=1e-12):
    """Sums cancel, so the error is measured against the largest value."""
    for ours, theirs in zip(got, want, strict=True):
        ours, theirs = np.asarray(ours).astype(float), np.asarray(theirs).astype(float)
        assert ours.shape == theirs.shape, call
        error = float(abs(ours - theirs).max(initial=0) / abs(theirs).max(initial=1))
        assert error <= tolerance, call


@pytest.mark.per_target
@every_maker
def test_values_match_the_definition(make):
    for case in cases_of(make):
        assert_near(case.call(), as_tuple(case.expected), case.call)
        for call in case.overloads:
            assert_near(call()[:1], as_tuple(case.expected)[:1], call)


@pytest.mark.per_target
@every_maker
def test_gradients_match_finite_differences(make, rng):
    for case in cases_of(make):
        gradient = np.asarray(rng.normal(size=np.shape(as_tuple(case.expected)[0])))
        for call in (backward(gradient) for backward in case.backwards):
            for position, got in zip(case.inputs, call(), strict=True):
                direction, ends = rng.normal(size=case.call.args[position].shape), []
                for step in (1e-7, -1e-7):
                    moved = [x + step * direction if i == position else x for i, x in enumerate(case.call.args)]
                    ends.append(Call(case.call.name, *moved, **case.call.kwargs)()[0])
                assert got.shape == direction.shape, call
                slope = (gradient * (ends[0] - ends[1])).sum() / 2e-7
                assert (got * direction).sum() == pytest.approx(slope, rel=1e-5, abs=1e-5), call


@pytest.mark.per_target
@every_maker
def test_any_layout_gives_the_same_values(make, rng):
    moves = [functools.partial(channels_last, axis=axis) for axis in (0, 1)] + list(LAYOUTS.values())
    for call in calls_of(make, rng, 3):
        for dtype in (np.float64, np.float32):
            typed = call.map(lambda x, dtype=dtype: x.astype(dtype), floats_only=True)
            want, tolerance = typed(), 50 * np.finfo(dtype).eps
            for move in moves:
                got = typed.map(lambda x, move=move: move(x) if x.ndim else x).run()
                assert [x.dtype for x in got] == [x.dtype for x in want], call
                assert_near(got, want, call, tolerance)
            mixed = typed.map(lambda x: moves[rng.integers(len(moves))](x) if x.ndim else x)
            assert_near(mixed.run(), want, call, tolerance)


@pytest.mark.per_target
@every_maker
@pytest.mark.parametrize("dtype", [np.dtype("f4"), np.dtype("f2"), BFLOAT16], ids=str)
def test_narrow_floats_keep_their_dtype_and_round_once(make, dtype, rng):
    tolerance = 4e-6 + 0.5 * float(ml_dtypes.finfo(dtype).eps)
    for call in calls_of(make, rng, 3):
        narrow = call.map(lambda x: x.astype(dtype), floats_only=True)
        want = narrow.map(lambda x: x.astype(float), floats_only=True)()
        for got in (narrow(), narrow.map(channels_last).run()):
            assert got[0].dtype == dtype, call
            assert_near(got, want, call, tolerance)


@every_maker
def test_meta_call_describes_the_real_result(make, rng):
    for plain in calls_of(make, rng, 3):
        for call in (plain.map(np.copy), plain.map(channels_last)):
            described, real = call.map(engine.meta.like).run(), call.run()
            assert all(isinstance(x, engine.meta.MetaArray) for x in described), call
            assert [(x.shape, x.dtype) for x in described] == [(x.shape, x.dtype) for x in real], call
            assert all(x.strides == y.strides for x, y in zip(described, real, strict=True) if y.size), call


@every_maker
def test_out_is_filled_and_returned(make, rng):
    for call in calls_of(make, rng, 3):
        if "out" in inspect.signature(call.op).parameters:
            want = call()
            for layout in ("dense", "fortran", "every second"):
                outs = tuple(LAYOUTS[layout](np.full_like(x, 7)) if np.ndim(x) else np.array(x * 0 + 7) for x in want)
                got = call(out=outs if len(outs) > 1 else outs[0])
                assert all(ours is given for ours, given in zip(got, outs, strict=True)), call
                assert_near(outs, want, call)


@every_maker
def test_a_wrong_shape_is_refused_or_harmless(make, rng):
    """Each array in turn loses an element, an axis or everything. That may be a valid call, but never a crash."""
    changes = [lambda x: x[..., 1:], lambda x: x[1:], lambda x: x[:0], lambda x: x[..., :0], lambda x: x[None], np.sum]
    for call in calls_of(make, rng, 3):
        for position in (i for i, x in enumerate(call.args) if isinstance(x, np.ndarray) and x.ndim):
            for change in changes:
                args = [change(x) if i == position else x for i, x in enumerate(call.args)]
                changed = Call(call.name, *args, **call.kwargs)
                with warnings.catch_warnings(action="ignore", category=UserWarning):
                    try:
                        shapes = [x.shape for x in changed()]
                    except (ValueError, IndexError, TypeError) as error:
                        stem = call.name.rpartition(".")[2].strip("_")[:3]
                        assert stem in str(error).partition(":")[0], changed
                    else:
                        assert shapes == [x.shape for x in changed.map(engine.meta.like).run()], changed


@every_maker
def test_infinities_and_overflow_are_silent(make, rng):
    for call in calls_of(make, rng, 3):
        for pool in (np.float32([3e38]), np.float32([np.inf, -np.inf, 3e38, 0])):
            wild = call.map(lambda x, pool=pool: rng.choice(pool, x.shape), floats_only=True)
            with contextlib.suppress(ValueError):  # probabilities and samples have a range
                assert flags_of(wild) == set(), wild


def torch_function(torch, call):
    """None for what PyTorch lacks on the CPU, or computes in another way on purpose; docs/nn.md lists those."""
    namespace, name = call.name.split(".")
    module = torch.nn.functional if namespace == "nn" else torch.ops.aten
    if name in ("batch_norm_elemt", "linear_backward", "hardsigmoid_backward") or name.endswith("backward_data"):
        return None
    if call.kwargs.get("antialias") and as_tuple(call())[0].shape[-1] == 1:
        return None
    if namespace == "aten" and "conv" in name and call.args[0].ndim < call.args[1 + name.endswith("backward")].ndim:
        return None
    function = getattr(module, name, None)
    return function if namespace == "nn" or hasattr(function, "default") or name == "_add_relu" else None


@every_maker
def test_pytorch_agrees(make, rng):
    torch = pytest.importorskip("torch")
    for call in calls_of(make, rng):
        if function := torch_function(torch, call):
            theirs = call.map(lambda x: torch.from_numpy(x.copy()))
            want = [x.numpy() for x in as_tuple(function(*theirs.args, **theirs.kwargs))]
            compared = 1 if "embedding_bag" in call.name else None  # PyTorch fills the others only for autograd
            assert_near(call()[:compared], want[:compared], call, 1e-10)


@pytest.fixture
def tiny_thresholds(monkeypatch):
    """Small cases then take many tiles, parts and threads, and the paths for long sums and large planes."""
    limits = {
        checks: {"GRAIN": 1, "LONG_SUM": 3, "EXACT_IN_FLOAT32": 20},
        separable: {"_TILE": 1, "_LARGEST_BUFFER": 200},
        tiling: {"_POSITIONS": 10, "_ROWS": 7, "_FILTERS": 4, "_SMALLEST_PART": 1, "_DIRECT_TILE_BYTES": 1},
        class_losses: {"_TARGET_BLOCK": 3},
        unpooling: {"_CHANNEL_BLOCK": 4},
        normalisation: {"_CHANNEL_BLOCK": 11},
        convolution: {"_FEW_ROWS": 0},
        padding: {"_CACHED_PADDING": 2},
        taps: {"_CACHED_ROWS": 600},
    }
    limits[tiling] |= {"_DIRECT_SCRATCH_BYTES": 8 << 10, "_POSITIONS_PER_FILTER": 0}
    for module, values in limits.items():
        for name, value in values.items():
            monkeypatch.setattr(module, name, value)
    tiling.forward.cache_clear()
    yield
    tiling.forward.cache_clear()


@pytest.mark.per_target
@every_maker
def test_tiles_and_threads_change_nothing(make, rng, request):
    calls = [call.map(np.copy) for call in calls_of(make, rng, 3)]
    calls += [call.map(channels_last) for call in calls]
    calls += [call.map(lambda x: x.astype("f4"), floats_only=True) for call in calls]
    copied = [call.map(lambda x: x.copy("K")) for call in calls]
    wanted = [call.run() for call in copied]
    request.getfixturevalue("tiny_thresholds")
    for call, want in zip(calls, wanted, strict=True):
        results = []
        for count in (1, 2, 3):
            with engine.threads(count):
                results.append(call.map(lambda x: x.copy("K")).run())
        assert_near(results[0], want, call, 50 * np.finfo(want[0].dtype).eps)
        assert_same(results[1], results[0])
        assert_same(results[2], results[0])
