"""Turns calls into nodes. Stand-ins are known here only as `StandIn`: tracers.py gives them their behaviour."""

from __future__ import annotations

import functools
import operator
import sys
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from engine import _describe, _dtypes, _trees
from engine._fuse.graph import Errstate, Graph, Kind, Node, Retrace, ancestry, evaluate
from engine._fuse.program import Call
from engine._fuse.stages import broadcast
from engine._meta_array import MetaArray, from_layout

WEAK = (int, float, complex)
_TRACING = "call"  # the mode of every floating-point error while tracing, so that any other shows


class FuseError(TypeError):
    """A fused function does something that cannot be traced."""

    __module__ = "engine"


class StandIn:
    """What a traced function gets for an array or a number."""

    _graph: Graph
    _node: Node


def is_stand_in(value: Any) -> bool:
    return issubclass(type(value), StandIn)


def refuse(graph: Graph, what: str, instead: str) -> FuseError:
    """The error for the innermost line that is neither the engine's nor NumPy's or SciPy's."""
    import linecache

    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in ("engine", "numpy", "scipy"):
        frame = frame.f_back
    path, number = frame.f_code.co_filename, frame.f_lineno
    line = linecache.getline(path, number).strip()
    return FuseError(f"{graph.name}: {path}, line {number}{line and f' (`{line}`)'} {what}. {instead}.")


def tracing_errstate() -> np.errstate:
    def warn(kind: str, _: int) -> None:
        warnings.warn(f"{kind} encountered while tracing", RuntimeWarning, stacklevel=2)

    return np.errstate(all=_TRACING, call=warn)  # type: ignore[arg-type]


def _errstate() -> Errstate:
    return tuple([(name, mode) for name, mode in np.geterr().items() if mode != _TRACING])


def described(kind: Kind, label: str, function: Any, inputs: tuple[Node, ...], example: Any) -> Node:
    """A node whose value is like `example`."""
    if type(example) in WEAK:
        return Node(kind, label, function, inputs, type(example))
    if type(example) is bool or isinstance(example, np.ndarray | np.generic | MetaArray):
        example = np.bool_(example) if type(example) is bool else example
        dtype = example.dtype
        return Node(kind, label, function, inputs, dtype if dtype.isnative else dtype.newbyteorder(), example.shape)
    return Node(kind, label, function, inputs)


def node_of(graph: Graph, value: Any) -> Node:
    if is_stand_in(value):
        if value._graph is not graph or not graph.open:
            raise refuse(graph, "uses a value from another trace", "Pass it as an argument, or return it")
        return value._node
    if isinstance(value, MetaArray):
        raise refuse(graph, "uses a meta array that is no argument", "Pass it as an argument")
    if type(value) not in (*WEAK, np.ndarray) and not isinstance(value, np.generic):
        if isinstance(value, np.ndarray) and not isinstance(value, np.memmap):
            raise refuse(graph, f"uses a {type(value).__name__} that is no argument", "Pass it as an argument")
        value = np.asarray(value)
    is_array = isinstance(value, np.ndarray)
    node = described(Kind.CONSTANT, f"array{value.shape}" if is_array else str(value), None, (), value)
    node.value = value
    return graph.add(node, (id(value),) if is_array else (type(value), repr(value)))


def _example(node: Node) -> Any:
    """A meta array for an array, and else the traced call's value."""
    if node.is_weak or node.dtype is None:
        return node.value
    return from_layout(node.shape, node.dtype)


def rely_on(graph: Graph, node: Node, read: Callable[[Any], Any], label: str, value: Any) -> None:
    """Make the plan hold only for calls in which `read` gives `value` for the node."""

    def check(now: Any) -> None:
        found = read(now)
        if found != value or repr(found) != repr(value):
            raise Retrace

    graph.add(Node(Kind.GUARD, f"check that {value} is the {label} of", check, (node,)), (node, label))


def rely_on_shape(graph: Graph, node: Node) -> None:
    """An elementwise node is never stored for that: its shape follows from those of its inputs."""
    for leaf in ancestry([node], lambda each: each.kind is not Kind.ELEMENTWISE)[1]:
        if leaf.kind is not Kind.CONSTANT and not leaf.is_weak:
            rely_on(graph, leaf, lambda value: getattr(value, "shape", ()), "shape", leaf.shape)


def _pick(op: Any, keywords: dict[str, Any], port: int, *inputs: Any) -> Any:
    result = op(*inputs, **keywords)
    return result[port] if op.nout > 1 else result


def elementwise(graph: Graph, op: Any, inputs: Any, keywords: dict[str, Any]) -> list[Node] | None:
    """A node per output, or None if the call cannot be part of a stage."""
    errstate = _errstate()
    if keywords.keys() - {"dtype", "signature", "casting"} or any(mode != "ignore" for _, mode in errstate):
        return None
    operands = tuple([node_of(graph, value) for value in inputs])
    if all(node.is_weak for node in operands):
        return None
    if not all(node.is_weak or _dtypes.has_casts(node.dtype) for node in operands):
        return None
    key = op, operands, repr(keywords), errstate
    if graph.find((key, 0)) is None:
        # The value of a scalar argument must not steer the plan.
        examples = [
            node.dtype(1) if node.is_weak and node.kind is not Kind.CONSTANT else _example(node) for node in operands
        ]
        call = Call(op, examples, keywords.get("dtype"), keywords.get("signature"), keywords.get("casting"))
        if call.dtypes is None:
            return None
        shape = broadcast([node.shape for node in operands])
        if any(node.shape not in ((), shape) for node in operands):
            op(*examples, **keywords)  # it refuses shapes that do not fit
        for port in range(op.nout):
            function = functools.partial(_pick, op, keywords, port)
            node = Node(Kind.ELEMENTWISE, op.__name__, function, operands, call.dtypes[port], shape)
            node.call, node.port, node.errstate = call, port, errstate
            graph.add(node, (key, port))
    return [found for port in range(op.nout) if (found := graph.find((key, port)))]


def reduction(graph: Graph, op: Any, args: Any, kwargs: dict[str, Any]) -> Node | None:
    """For an op with a compiled call path, called with no more than an axis and keepdims."""
    if len(op._spec.functions) < 3 or _errstate():
        return None
    parameters = op.__signature__.parameters
    source, *_ = (bound := _binder(op)(*args, **kwargs)).values()
    others = [name for name in [*bound][1:] if name not in ("axis", "keepdims")]
    if not is_stand_in(source) or any(bound[name] is not parameters[name].default for name in others):
        return None
    node = node_of(graph, source)
    recipe = op._spec.function(2)(node.dtype) if _dtypes.has_casts(node.dtype) else None
    if recipe is None or recipe.scans or not node.shape:
        return None
    axis, keepdims = bound["axis"], bool(bound.get("keepdims")) and bound["keepdims"] is not np._NoValue
    if axis is not None:
        axis = tuple(map(operator.index, axis)) if isinstance(axis, tuple | list) else operator.index(axis)
    function = functools.partial(op, axis=axis, keepdims=keepdims)
    made = described(Kind.REDUCTION, op.__name__, function, (node,), function(_example(node)))
    made.call = op, axis, keepdims
    return graph.add(made, (node, *made.call))


@functools.cache
def _binder(op: Any) -> Callable[..., dict[str, Any]]:
    return _describe.binder(op.__name__, op.__signature__)


def opaque(
    graph: Graph, label: str, function: Callable[..., Any], args: Any, kwargs: dict[str, Any], takes_meta: bool
) -> tuple[Node, Any]:
    """The node of any call, and an example of its result. Unless a meta call tells, the real one is made for that."""
    leaves: list[Any] = []
    outline = _trees.flatten((tuple(args), kwargs), is_stand_in, leaves)
    inputs = tuple([node_of(graph, leaf) for leaf in leaves])
    flat = len(leaves) == len(args) and all(map(is_stand_in, args)) and not kwargs
    call = function if flat else functools.partial(_trees.call_with, function, outline)
    is_known = all(node.dtype is None or node.is_weak or node.kind is Kind.CALL for node in inputs) and all(
        hasattr(node, "value") and not isinstance(node.value, np.ndarray) for node in inputs
    )
    example = None
    if takes_meta and not is_known:
        try:
            example = call(*map(_example, inputs))
        except (AttributeError, TypeError, ValueError):
            example = None
    if computed := example is None:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):  # the plan's run will warn
            example = call(*evaluate([*inputs], {}))
    node = described(Kind.CALL, label, call, inputs, example)
    node.errstate = _errstate()
    if computed:
        node.value = example
    return graph.add(node), example
