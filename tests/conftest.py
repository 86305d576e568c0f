import os
import subprocess
import sys
import textwrap
import zlib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

pytest.register_assert_rewrite("tests.as_numpy")

from engine._dispatch import structured_op  # noqa: E402
from tests import old_oracles  # noqa: E402

ROOT = Path(__file__).resolve().parent.parent
SANITIZED = os.environ.get("ENGINE_SANITIZE") == "1"
HAS_SOURCES = (ROOT / "engine" / "__init__.py").exists()  # not where an installed engine is tested

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=300)
settings.load_profile("seeded")
structured_op.hand_over_small_calls(False)  # or NumPy would get most samples of the ops that have a `size`


def pytest_collection_modifyitems(items):
    for item in items:
        if reason := old_oracles.difference_for(item.name):
            item.add_marker(pytest.mark.xfail(reason=reason))


@pytest.fixture
def rng(request):
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture
def no_floating_point_errors():
    with np.errstate(all="ignore"):
        yield


@pytest.fixture
def run_python():
    """Run a program in a new interpreter, with more environment variables, and return what it printed."""

    def run(program, **environment):
        command = [sys.executable, "-c", textwrap.dedent(program)]
        inherited = {key: value for key, value in os.environ.items() if not key.endswith("_NUM_THREADS")}
        done = subprocess.run(
            command, env=inherited | environment, cwd=ROOT, capture_output=True, text=True, timeout=90
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run
