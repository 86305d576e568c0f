from typing import Any

VIEWS: frozenset[Any]
LIKE: frozenset[Any]
