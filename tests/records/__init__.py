"""One record per op, a file per family. tests/ops/test_ops.py runs every generic test on each.

A file's TESTED_APART names the ops that those tests do not fit, and that have tests of their own.
"""

import importlib
import pkgutil

_MODULES = [importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__)]
RECORDS = [record for module in _MODULES for record in getattr(module, "RECORDS", [])]
TESTED_APART = {name for module in _MODULES for name in getattr(module, "TESTED_APART", ())}
