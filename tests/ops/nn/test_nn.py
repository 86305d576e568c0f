"""The layers on many tiles and threads. tests/ops/test_ops.py has the other tests of their records."""

import numpy as np
import pytest

import engine
from engine._dispatch import plan_cache
from engine._ops.nn import (
    checks,
    class_losses,
    normalisation,
    separable,
    taps,
    tiling,
    unpooling,
)
from tests.checks import assert_same
from tests.nn.layouts import channels_last
from tests.records import nn, over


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
@over(nn.RECORDS)
def test_tiles_and_threads_change_nothing(record, request):
    calls = [call.map(layout) for call in record.calls() for layout in (np.copy, channels_last)]
    wanted = [call() for call in calls]
    request.getfixturevalue("tiny_thresholds")
    request.addfinalizer(plan_cache.clear)  # a plan keeps the thresholds under which it was made
    plan_cache.clear()
    for call, want in zip(calls, wanted, strict=True):
        results = []
        for count in (1, 2, 3):
            with engine.threads(count):
                results.append(call())
        record.agreement.layouts(results[0], want)
        assert_same(results[1], results[0])
        assert_same(results[2], results[0])
