"""One record per op, a file per family. tests/test_ops.py runs every generic test on each."""

import importlib
import pkgutil

RECORDS = [
    record
    for module in pkgutil.iter_modules(__path__)
    for record in getattr(importlib.import_module(f"{__name__}.{module.name}"), "RECORDS", [])
]
