import pytest

from engine._dispatch import plan_cache


@pytest.fixture
def fresh_plans():
    """Keep plans that were recorded with a patch apart from those without."""
    plan_cache.clear()
    yield
    plan_cache.clear()
