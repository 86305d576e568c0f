"""Hold a run of another project's tests to a strict list of expected failures."""

from __future__ import annotations

import pytest


class Expectations:
    """A pytest plugin. `reasons` has the ends of the names of the tests that must fail, with or without parameters.

    Those in `unsteady` may pass too.
    """

    def __init__(self, reasons: dict[str, str], unsteady: dict[str, str] | None = None) -> None:
        self.reasons, self.unsteady = reasons, unsteady or {}

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        # This test counts all references to a dtype, and so fails on NumPy too, as other tests' garbage comes and goes.
        items[:] = [item for item in items if item.name != "test_dtype_reference_leaks"]
        for item in items:
            for name, reason in (self.reasons | self.unsteady).items():
                if item.nodeid.endswith(f"::{name}") or f"::{name}[" in item.nodeid:
                    item.add_marker(pytest.mark.xfail(reason=reason, strict=name in self.reasons))
