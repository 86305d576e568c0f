"""Make the Route of each of NumPy's and SciPy's functions and methods, once, for the hooks and `Tensor` to share."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from engine._accelerate.methods import ADAPTERS
from engine._accelerate.route import Route
from engine._core import registry
from engine._core.operators import METHODS

UFUNC_METHODS = ("reduce", "accumulate", "reduceat", "outer", "at")
MAX_ROUTES = 4096  # a program may make ufuncs without end, as `np.vectorize` does

of_methods = {
    name: Route(f"ndarray.{name}", getattr(np.ndarray, name), functools.partial(registry.get, op), adapter)
    for name, (op, adapter) in ({name: (name, None) for name in METHODS} | ADAPTERS).items()
}
of_functions: dict[Any, Route] = {}
of_ufunc_methods: dict[str, dict[Any, Route]] = {method: {} for method in UFUNC_METHODS}


def _name_of(function: Any) -> str:
    module = getattr(function, "__module__", None) or ""
    prefix = next((f"{part}." for part in ("linalg", "fft", "special") if part in module.split(".")), "")
    return prefix + function.__name__


def _method_of(ufunc: np.ufunc, method: str) -> Any:
    op = registry.for_numpy(ufunc)
    is_served = op is not None and op._spec.kind == "elementwise" and op._spec.fallback.startswith("numpy.")
    return getattr(op, method) if is_served else None


def _keep(routes: dict[Any, Route], key: Any, route: Route) -> Route:
    return routes.setdefault(key, route) if len(routes) < MAX_ROUTES else route


def of_function(function: Any) -> Route:
    find = functools.partial(registry.for_numpy, function)
    return of_functions.get(function) or _keep(of_functions, function, Route(_name_of(function), function, find))


def of_ufunc_method(ufunc: np.ufunc, method: str) -> Route:
    routes, find = of_ufunc_methods[method], functools.partial(_method_of, ufunc, method)
    return routes.get(ufunc) or _keep(routes, ufunc, Route(f"{ufunc.__name__}.{method}", getattr(ufunc, method), find))
