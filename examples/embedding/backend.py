"""Be setuptools' build backend, with the engine as one more requirement.

The engine is on no package index, so pip must get it by a direct reference and never by its bare name.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from setuptools.build_meta import *  # noqa: F403


def engine_requirement() -> list[str]:
    """Return the reference to `ENGINE_URL`, or else to the checkout around this example, or else nothing."""
    checkout = Path(__file__).resolve().parent.parent.parent
    url = os.environ.get("ENGINE_URL") or ((checkout / "ops.yaml").exists() and checkout.as_uri())
    return [f"ndarray-engine @ {url}"] if url else []


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    if not engine_requirement():
        raise SystemExit("robust: set ENGINE_URL to the engine's wheel or repository, such as file:///wheels/x.whl")
    return engine_requirement()


get_requires_for_build_editable = get_requires_for_build_sdist = get_requires_for_build_wheel
