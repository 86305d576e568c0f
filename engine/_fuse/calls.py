"""Record a call that has proxies among its arguments: choose its nodes, and make proxies for its results."""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from engine._core import trees
from engine._core.meta_array import MetaArray
from engine._core.registry import ops
from engine._core.schema import GATHERED
from engine._fuse import recording
from engine._fuse.ir import Graph, Kind, Node
from engine._fuse.recording import FuseError, is_proxy, refuse


def _is_traced_array(value: Any) -> bool:
    return is_proxy(value) and issubclass(type(value), MetaArray)


def _proxies_for(graph: Graph, node: Node, example: Any, of_scalars: bool) -> Any:
    """Return a proxy for a call's result, or a tuple or list of proxies for several results."""
    if node.dtype is not None:
        if node.is_weak and not of_scalars:  # it depends on arrays' values, so nothing may branch on it
            node = graph.add(recording.described(Kind.CALL, "asarray", np.asarray, (node,), np.asarray(example)))
        return graph.make_proxy(graph, node, of_scalars and type(example) is bool)
    if not isinstance(example, tuple | list):
        raise refuse(
            graph, f"gets a {type(example).__name__} from {node.label}", "Call that outside the fused function"
        )
    recording.rely_on(graph, node, len, "length", len(example))
    parts = []
    for index, part in enumerate(example):
        item = graph.add(recording.described(Kind.CALL, f"item {index} of", operator.itemgetter(index), (node,), part))
        if hasattr(node, "value"):
            item.value = part
        parts.append(_proxies_for(graph, item, part, of_scalars))
    return getattr(type(example), "_make", type(example))(parts)


@contextlib.contextmanager
def _noting_errors(graph: Graph) -> Iterator[None]:
    try:
        yield
    except Exception:
        graph.is_general = False
        raise


def record_call(label: str, function: Any, args: Any, kwargs: dict[str, Any], takes_meta: bool = False) -> Any:
    """Record any call as a stage of its own. An array that it gives may be a view of one that it got."""
    given = trees.leaves((args, kwargs), is_proxy)
    graph = given[0]._graph
    with _noting_errors(graph):
        node, example, values = recording.opaque(graph, label, function, args, kwargs, takes_meta)
    result = _proxies_for(graph, node, example, not any(map(_is_traced_array, given)))
    for made in trees.leaves(result, is_proxy):
        viewed = [each for each, value in zip(node.inputs, values, strict=True) if _is_view(made, value, function)]
        if any(each.kind is Kind.CONSTANT for each in viewed):  # the caller must not get to change the plan's own
            made._node = graph.add(recording.copy_of(made._node))
        elif viewed:
            for each in [made, *(each for each in given if each._node in viewed)]:
                each._is_shared = True
    return result


def _is_view(made: Any, source: Any, function: Any) -> bool:
    if not (made._node.shape and isinstance(source, np.ndarray | MetaArray)):
        return False
    if isinstance(value := getattr(made._node, "value", None), np.ndarray):
        return isinstance(source, np.ndarray) and np.may_share_memory(value, source)
    return not hasattr(function, "_spec") or any(each.effect == "Viewed" for each in function._overload.parameters)


def check_writable(target: Any, graph: Graph) -> None:
    if not _is_traced_array(target):
        raise refuse(graph, "writes into an array from outside the trace", "Write `y = y + x` in place of `y += x`")
    if target._is_argument:
        instead = "Bind a new name, as in `y = x + 1` or `y = np.where(mask, 0, x)`, and give the fused function `out=`"
        raise refuse(graph, "writes into an argument", instead)
    if target._is_shared:
        raise refuse(graph, "writes into a view, or into an array that has one", "Write `y = y + x` for `y += x`")


def _written(function: Any, args: Any, kwargs: dict[str, Any], out: tuple[Any, ...]) -> Any:
    copies = tuple(None if array is None else np.array(array) for array in out)
    return function(*args, **kwargs, out=copies if len(copies) > 1 else copies[0])


def with_out(function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """Record a call with `out=`. That must be an intermediate result, whose proxy then stands for the new value."""
    kwargs = dict(kwargs)
    out = kwargs.pop("out")
    targets = out if type(out) is tuple else (out,)
    graph = trees.leaves((args, kwargs, out), is_proxy)[0]._graph
    for target in targets:
        if target is not None:
            check_writable(target, graph)
    results = None
    if len(targets) == 1 and hasattr(function, "nin") and "where" not in kwargs and trees.leaves(args, is_proxy):
        result, old = function(*args, **kwargs), targets[0]._node
        if result._node.shape == old.shape and np.can_cast(result.dtype, old.dtype, kwargs.get("casting", "same_kind")):
            recording.rely_on_same_shape(graph, old, result._node)
            results = ops.astype(result, old.dtype, copy=False)
    if results is None:
        results = record_call(function.__name__, _written, (function, tuple(args), kwargs, targets), {})
    results = [*results] if len(targets) > 1 else [results]
    for index, target in enumerate(targets):
        if target is not None:
            target._node, results[index] = results[index]._node, target
    return results[0] if len(results) == 1 else tuple(results)


def _through_composite(graph: Graph, op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """Record a composite's own calls and return its result, or return None if they do not all fuse."""
    length, given = len(graph.nodes), trees.leaves((args, kwargs), is_proxy)
    shared, was_general = [each._is_shared for each in given], graph.is_general
    try:
        result = op._run_python(*args, **kwargs)
    except FuseError as error:
        if "writes into" in str(error):
            raise
        result = None
    except Exception:  # the call as a whole will raise it again, if it is the caller's fault
        result = None
    fusing = all(node.kind in (Kind.ELEMENTWISE, Kind.REDUCTION, Kind.CONSTANT) for node in graph.nodes[length:])
    if _is_traced_array(result) and (fusing or any(result is each for each in given)):
        return result
    graph.forget_from(length)
    graph.is_general = was_general
    for each, was in zip(given, shared, strict=True):
        each._is_shared = was
    return None


def record_op(op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    graph = ([*filter(is_proxy, args)] or trees.leaves((args, kwargs), is_proxy))[0]._graph
    with _noting_errors(graph):
        return _record_op(graph, op, args, kwargs)


def _record_op(graph: Graph, op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    kwargs = {key: value for key, value in kwargs.items() if key != "subok" and not (key == "out" and value is ...)}
    names = [each.name for each in op._overload.parameters]
    gathers = any(each.kind == GATHERED for each in op._overload.parameters)
    if op._spec.kind != "elementwise" and not gathers and "out" in names[: len(args)]:
        place = names.index("out")
        args, kwargs = args[:place], {**dict(zip(names[place:], args[place:], strict=False)), **kwargs}
    out = kwargs.pop("out", None)
    has_out = out is not None and (type(out) is not tuple or any(each is not None for each in out))
    graph.ops.add(op)
    if targets := recording.writes_into(op, args, kwargs):
        # The graph has no order of writes. All it can do is rebind an intermediate result, as `out=` does.
        if op._spec.kind == "structured" or "random" in op._spec.tags:
            raise recording.UpdatesState(f"{graph.name}: {op.__name__} writes into an array, so nothing is fused")
        for target in targets:
            check_writable(target, graph)
        if has_out or (result := _through_composite(graph, op, args, kwargs)) is None:
            instead = "Make a new array, as `np.where` does, or call it outside the fused function"
            raise refuse(graph, f"calls {op.__name__}, which writes into an array", instead)
        return result
    if has_out:
        return with_out(op, args, {**kwargs, "out": out})
    if op._spec.kind == "elementwise":
        if op._meta and (dtype := op._meta(*args)) is not None and not kwargs.keys() & {"dtype", "signature"}:
            kwargs["dtype"] = dtype
        nested = any(type(x) in (list, tuple) and trees.leaves(x, is_proxy) for x in args)
        if not nested and (nodes := recording.elementwise(graph, op, args, kwargs)):
            results = tuple([graph.make_proxy(graph, node) for node in nodes])
            return results if op.nout > 1 else results[0]
    elif op._spec.kind == "composite":
        if (result := _through_composite(graph, op, args, kwargs)) is not None:
            return result
    elif node := recording.reduction(graph, op, args, kwargs):
        return graph.make_proxy(graph, node)
    return record_call(op.__name__, op, args, kwargs, takes_meta=True)
