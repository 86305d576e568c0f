"""Build modules as a user does, in a folder of their own."""

import os
import subprocess
import sys

from tests.conftest import ROOT


def environment_for(folder, **more):
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(folder), str(ROOT)]), **more}


def run_in(folder, *arguments, succeeds=True, **environment):
    """Run Python with the engine of this checkout, and return what it printed."""
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment_for(folder, **environment), capture_output=True,
        text=True,
    )  # fmt: skip
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout + done.stderr
