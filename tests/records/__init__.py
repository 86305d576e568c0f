"""The records of all ops, in modules that mirror engine/_ops. tests/ops/test_*.py run each generic test on them."""

import importlib
import pkgutil

import pytest

_MODULES = [importlib.import_module(module.name) for module in pkgutil.walk_packages(__path__, f"{__name__}.")]
RECORDS = [record for module in _MODULES for record in getattr(module, "RECORDS", [])]


def over(records):
    """Run a test on each record. Where a record knows that the test fails, it must fail."""

    def decorate(test):
        def parameter(record):
            reason = record.known.get(test.__name__.removeprefix("test_"))
            return pytest.param(record, marks=[pytest.mark.xfail(reason=reason, strict=True)] if reason else [])

        return pytest.mark.parametrize("record", [*map(parameter, records)], ids=str)(test)

    return decorate
