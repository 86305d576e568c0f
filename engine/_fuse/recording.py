"""Turn calls into nodes. Proxies are known here only as `Proxy`: proxy.py gives them their behaviour."""

from __future__ import annotations

import contextlib
import functools
import operator
import sys
import warnings
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np

from engine._core import dtypes, silence, trees
from engine._core.arguments import as_array, broadcast_shapes, given, native
from engine._core.meta_array import MetaArray, from_layout
from engine._core.registry import ops
from engine._fuse.interpreter import Call
from engine._fuse.ir import Errstate, Graph, Kind, Node, Retrace, ancestry, evaluate
from engine._fuse.scheduler import broadcast

WEAK = (int, float, complex)
_SNAPSHOT_BYTES = 1 << 18
_TRACING = "call"  # the mode of every floating-point error while tracing, so that any other shows


class FuseError(TypeError):
    """A fused function does something that cannot be traced."""

    __module__ = "engine"


class UpdatesState(FuseError):
    """Make a function run unfused, as it calls an op that updates an argument, such as `batch_norm` in training."""


class Proxy:
    """Stand for an array or a number while a function is traced."""

    _graph: Graph
    _node: Node


def is_proxy(value: Any) -> bool:
    return issubclass(type(value), Proxy)


def refuse(graph: Graph, what: str, instead: str) -> FuseError:
    """Return a FuseError that names the innermost line outside the engine, NumPy and SciPy."""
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
    """Return a node with the dtype and shape of `example`."""
    if type(example) in WEAK:
        return Node(kind, label, function, inputs, type(example))
    if type(example) is bool or isinstance(example, np.ndarray | np.generic | MetaArray):
        example = np.bool_(example) if type(example) is bool else example
        return Node(kind, label, function, inputs, native(example.dtype), example.shape)
    return Node(kind, label, function, inputs)


def copy_of(node: Node) -> Node:
    return Node(Kind.CALL, "copy", lambda array: ops.astype(array, array.dtype), (node,), node.dtype, node.shape)


def node_of(graph: Graph, value: Any) -> Node:
    if is_proxy(value):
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
    if not is_array:
        return graph.add(node, (type(value), repr(value)))
    fingerprint = _fingerprint(value)
    node = graph.add(node, (id(value), fingerprint))
    if node not in graph.snapshots:
        graph.snapshots[node] = value.copy() if value.nbytes <= _SNAPSHOT_BYTES else None, fingerprint
    return node


def _fingerprint(array: np.ndarray) -> Any:
    if array.nbytes <= _SNAPSHOT_BYTES:
        return array.shape, array.tobytes()
    if array.flags.forc and not array.dtype.hasobject:
        return zlib.crc32(array.ravel("K").view(np.uint8))  # type: ignore[arg-type]
    with np.errstate(all="ignore"):
        return repr(ops.nansum(array)) if dtypes.has_casts(array.dtype) else None


def settle_constants(graph: Graph) -> None:
    """Freeze each constant array that the function changed after using it. The others are read at each call."""
    for node, (snapshot, fingerprint) in graph.snapshots.items():
        if _fingerprint(node.value) != fingerprint:
            if snapshot is None:
                raise refuse(graph, "changes a large array after it has used it", "Make a new array instead")
            node.value = snapshot


def _example(node: Node) -> Any:
    """Return a meta array for an array's node, and the traced call's value for any other."""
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


def _shaping(node: Node) -> list[Node]:
    """Return the nodes whose shapes broadcast to this one's, so that checking it stores no elementwise node."""
    return [leaf for leaf in ancestry([node], lambda each: each.kind is not Kind.ELEMENTWISE)[1] if not leaf.is_weak]


def _shape(value: Any) -> Any:
    return getattr(value, "shape", ())


def rely_on_shape(graph: Graph, node: Node) -> None:
    for leaf in _shaping(node):
        if leaf.kind is not Kind.CONSTANT:
            rely_on(graph, leaf, _shape, "shape", leaf.shape)


def rely_on_same_shape(graph: Graph, first: Node, second: Node) -> None:
    mine, theirs = ([leaf for leaf in _shaping(node) if leaf.shape] for node in (first, second))

    def check(*values: Any) -> None:
        shapes = [*map(_shape, values)]
        if broadcast([(), *shapes[: len(mine)]]) != broadcast([(), *shapes[len(mine) :]]):
            raise Retrace

    if mine != theirs:
        graph.add(Node(Kind.GUARD, "check the shapes of", check, (*mine, *theirs)))


def is_of_scalars(node: Node) -> bool:
    """Return whether a node follows from numbers alone, be they Python's or NumPy's."""
    leaves = ancestry([node], lambda each: each.kind in (Kind.ARGUMENT, Kind.CONSTANT))[1]
    return not node.shape and not any(isinstance(leaf.value, np.ndarray | MetaArray) for leaf in leaves)


def writes_into(op: Any, args: Any, kwargs: dict[str, Any]) -> list[Any]:
    """Return the arguments that a call writes into. `Written` says that it may; a meta call tells whether it does."""
    names = [each.name for each in op._overload.parameters if each.is_written and each.type != "Out"]
    targets = [x for x in map(op._bind(*args, **kwargs).get, names) if hasattr(x, "ndim")] if names else []
    leaves: list[Any] = []
    outline = trees.flatten((tuple(args), kwargs), lambda x: is_proxy(x) or any(x is y for y in targets), leaves)

    def call(writeable: bool) -> None:
        values = [_example(x._node) if is_proxy(x) else as_array(x) for x in leaves]
        metas = [from_layout(x.shape, x.dtype, x.strides, writeable) if hasattr(x, "ndim") else x for x in values]
        trees.call_with(op, outline, *metas)

    try:
        if targets:
            call(False)
    except ValueError:
        call(True)  # it raises again if the call has another fault
        return targets
    return []


def _pick(op: Any, keywords: dict[str, Any], port: int, *inputs: Any) -> Any:
    result = op(*inputs, **keywords)
    return result[port] if op.nout > 1 else result


def elementwise(graph: Graph, op: Any, inputs: Any, keywords: dict[str, Any]) -> list[Node] | None:
    """Return a node per output of an elementwise call, or None if the call cannot be part of a stage."""
    errstate = _errstate()
    if keywords.keys() - {"dtype", "signature", "casting"} or any(mode != "ignore" for _, mode in errstate):
        return None
    operands = tuple([node_of(graph, value) for value in inputs])
    if all(node.is_weak for node in operands):
        return None
    if not all(node.is_weak or dtypes.has_casts(node.dtype) for node in operands):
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
        shape = broadcast_shapes(op.__name__, *[node.shape for node in operands])
        for port in range(op.nout):
            function = functools.partial(_pick, op, keywords, port)
            node = Node(Kind.ELEMENTWISE, op.__name__, function, operands, call.dtypes[port], shape)
            node.call, node.port, node.errstate = call, port, errstate
            graph.add(node, (key, port))
    return [found for port in range(op.nout) if (found := graph.find((key, port)))]


def reduction(graph: Graph, op: Any, args: Any, kwargs: dict[str, Any]) -> Node | None:
    """Return the node of a reduction that can read straight from a stage, or None if the call is of another kind."""
    if "reducer" not in op._spec.functions or _errstate():
        return None
    parameters = op.__signature__.parameters
    source, *_ = (bound := op._bind(*args, **kwargs)).values()
    others = [name for name in [*bound][1:] if name not in ("axis", "keepdims", "dtype")]
    if not is_proxy(source) or any(bound[name] is not parameters[name].default for name in others):
        return None
    if (dtype := bound.get("dtype")) is not None:
        # A cast comes first only in a plain fold or mean: NaN is skipped, and distances are taken, before it.
        if op._spec.merge in ("", "var", "std") or "skips_nan" in op._spec.tags:
            return None
        source = ops.astype(source, dtype, copy=False)
    node = node_of(graph, source)
    plan = op._spec.function("reducer")(node.dtype) if dtypes.has_casts(node.dtype) else None
    if plan is None or plan.scans or not node.shape or (dtype is not None and plan.results != (node.dtype,)):
        return None
    axis, keepdims = bound["axis"], bool(given(bound.get("keepdims")))
    if axis is not None:
        axis = tuple(map(operator.index, axis)) if isinstance(axis, tuple | list) else operator.index(axis)
    function = functools.partial(op, axis=axis, keepdims=keepdims)
    made = described(Kind.REDUCTION, op.__name__, function, (node,), function(_example(node)))
    made.call = op, axis, keepdims
    return graph.add(made, (node, *made.call))


def _kind_of(value: Any) -> Any:
    return (value.dtype, value.ndim) if hasattr(value, "dtype") else type(value)


def _like_the_trace(function: Callable[..., Any], kind: Any, retraces: Any, *values: Any) -> Any:
    """Call `function`, and retrace if the result's type differs from the trace's, as that of `2 ** n` may."""
    try:
        result = function(*values)
    except retraces:  # the function may catch it
        raise Retrace from None
    if _kind_of(result) != kind:
        raise Retrace
    return result


def _read_only(value: Any) -> Any:
    if type(value) is np.ndarray:
        value = value.view()
        value.flags.writeable = False
    return value


def opaque(
    graph: Graph, label: str, function: Callable[..., Any], args: Any, kwargs: dict[str, Any], takes_meta: bool
) -> tuple[Node, Any, list[Any]]:
    """Return the node of any call, an example of its result, and the inputs that gave that.

    Unless a meta call tells, the real one is made for it, on arrays that it cannot write to.
    """
    leaves: list[Any] = []
    outline = trees.flatten((tuple(args), kwargs), lambda x: is_proxy(x) or type(x) is np.ndarray, leaves)
    inputs = tuple([node_of(graph, leaf) for leaf in leaves])
    flat = len(leaves) == len(args) and all(x is y for x, y in zip(args, leaves, strict=True)) and not kwargs
    call = function if flat else functools.partial(trees.call_with, function, outline)
    of_numbers = all(type(getattr(node, "value", None)) in (*WEAK, bool) for node in inputs)
    example, values = None, [node.value if node.kind is Kind.CONSTANT else _example(node) for node in inputs]
    if takes_meta and not of_numbers:
        with contextlib.suppress(AttributeError, TypeError, ValueError):
            example = call(*values)
    if computed := example is None:
        with np.errstate(all="ignore"), silence.ignored():  # the plan's run will warn
            values = [*map(_read_only, evaluate([*inputs], {}))]
            example = call(*values)
        call = functools.partial(_like_the_trace, call, _kind_of(example), ArithmeticError if of_numbers else ())
    node = described(Kind.CALL, label, call, inputs, example)
    node.errstate = _errstate()
    if computed:
        node.value = example
    return graph.add(node), example, values
