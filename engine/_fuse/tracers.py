"""The stand-ins that a function is traced with, and what becomes of each thing that is done to them."""

from __future__ import annotations

import contextlib
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from engine import _registry, _trees
from engine._fuse import recording
from engine._fuse.graph import Graph, Kind, Node, evaluate
from engine._fuse.recording import WEAK, FuseError, StandIn, is_stand_in, node_of, refuse
from engine._interop.operators import METHODS, add_operators
from engine._meta_array import MetaArray, from_layout
from engine._registry import ops

# NumPy's functions that read no values.
_OF_DTYPES = {np.ndim, np.result_type, np.iscomplexobj, np.isrealobj, np.can_cast, np.common_type}
_OF_SHAPES = {np.shape, np.size}
# NumPy's functions and ndarray's methods that write into their first argument.
_WRITING = {"copyto", "put", "putmask", "place", "put_along_axis", "fill_diagonal", "fill", "resize", "setfield"}
_REDUCTIONS = {"add": "sum", "multiply": "prod", "minimum": "min", "maximum": "max"}
_FILLERS = {np.zeros_like: 0, np.empty_like: 0, np.ones_like: 1}
_VIEWS = ("transpose", "reshape", "ravel", "flatten", "swapaxes", "view", "diagonal", "repeat", "trace", "choose")


def stand_in(graph: Graph, node: Node, is_scalar: bool = False) -> Any:
    made: Any = TracedScalar() if is_scalar or node.is_weak else Traced(from_layout(node.shape, node.dtype))
    made._graph, made._node = graph, node
    return made


def _stand_ins(graph: Graph, node: Node, example: Any, of_scalars: bool) -> Any:
    """For the result of a call, which may be several."""
    if node.dtype is not None:
        if node.is_weak and not of_scalars:  # it depends on arrays' values, so nothing may branch on it
            node = graph.add(recording.described(Kind.CALL, "asarray", np.asarray, (node,), np.asarray(example)))
        return stand_in(graph, node, of_scalars and type(example) is bool)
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
        parts.append(_stand_ins(graph, item, part, of_scalars))
    return getattr(type(example), "_make", type(example))(parts)


def _stand_ins_among(args: Any, kwargs: dict[str, Any]) -> list[Any]:
    found: list[Any] = []
    _trees.flatten((tuple(args), kwargs), is_stand_in, found)
    return found


@contextlib.contextmanager
def _noting_errors(graph: Graph) -> Iterator[None]:
    try:
        yield
    except Exception:
        graph.is_general = False
        raise


def record_call(label: str, function: Any, args: Any, kwargs: dict[str, Any], takes_meta: bool = False) -> Any:
    """Any call, as a stage of its own. An array that it gives may be a view of one that it got."""
    given = _stand_ins_among(args, kwargs)
    graph = given[0]._graph
    with _noting_errors(graph):
        node, example, values = recording.opaque(graph, label, function, args, kwargs, takes_meta)
    result = _stand_ins(graph, node, example, all(type(each) is TracedScalar for each in given))
    for made in _stand_ins_among([result], {}):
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
    return not hasattr(function, "_spec") or function.__name__ in ("real", "imag", "diag", "diff")


def _check_writable(target: Any, graph: Graph) -> None:
    if type(target) is not Traced:
        raise refuse(graph, "writes into an array from outside the trace", "Write `y = y + x` in place of `y += x`")
    if target._is_argument:
        instead = "Bind a new name, as in `y = x + 1` or `y = np.where(mask, 0, x)`, and give the fused function `out=`"
        raise refuse(graph, "writes into an argument", instead)
    if target._is_shared:
        raise refuse(graph, "writes into a view, or into an array that has one", "Write `y = y + x` for `y += x`")


def _assigned(array: np.ndarray, index: Any, value: Any) -> np.ndarray:
    array = np.array(array)
    array[index] = value
    return array


def _written(function: Any, args: Any, kwargs: dict[str, Any], out: tuple[Any, ...]) -> Any:
    copies = tuple(None if array is None else np.array(array) for array in out)
    return function(*args, **kwargs, out=copies if len(copies) > 1 else copies[0])


def _with_out(function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """An intermediate value may be written to: its stand-in then stands for the new value."""
    kwargs = dict(kwargs)
    out = kwargs.pop("out")
    targets = out if type(out) is tuple else (out,)
    graph = _stand_ins_among(args, {**kwargs, "out": out})[0]._graph
    for target in targets:
        if target is not None:
            _check_writable(target, graph)
    results = None
    if len(targets) == 1 and hasattr(function, "nin") and "where" not in kwargs and _stand_ins_among(args, {}):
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
    """The composite's own calls, if they all fuse and it has relied on no shape or value; else None."""
    length, given = len(graph.nodes), _stand_ins_among(args, kwargs)
    shared, was_general = [each._is_shared for each in given], graph.is_general
    try:
        result = op._spec.function(0)(*args, **kwargs)
    except FuseError as error:
        if "writes into" in str(error):
            raise
        result = None
    except Exception:  # the call as a whole will raise it again, if it is the caller's fault
        result = None
    fusing = all(node.kind in (Kind.ELEMENTWISE, Kind.REDUCTION, Kind.CONSTANT) for node in graph.nodes[length:])
    if type(result) is Traced and (fusing or any(result is each for each in given)):
        return result
    graph.forget_from(length)
    graph.is_general = was_general
    for each, was in zip(given, shared, strict=True):
        each._is_shared = was
    return None


def record_op(op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    graph = ([*filter(is_stand_in, args)] or _stand_ins_among(args, kwargs))[0]._graph
    with _noting_errors(graph):
        return _record_op(graph, op, args, kwargs)


def _record_op(graph: Graph, op: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    kwargs = {key: value for key, value in kwargs.items() if key != "subok" and not (key == "out" and value is ...)}
    if op._spec.kind != "elementwise" and "out" in (names := [*op.__signature__.parameters])[: len(args)]:
        place = names.index("out")
        args, kwargs = args[:place], {**dict(zip(names[place:], args[place:], strict=False)), **kwargs}
    out = kwargs.pop("out", None)
    if out is not None and (type(out) is not tuple or any(each is not None for each in out)):
        return _with_out(op, args, {**kwargs, "out": out})
    if op._spec.name == "copyto":
        raise refuse(graph, f"calls {op.__name__}, which writes into an array", "Make a new array with `np.where`")
    if op._spec.kind == "elementwise":
        if op._meta and (dtype := op._meta(*args)) is not None and not kwargs.keys() & {"dtype", "signature"}:
            kwargs["dtype"] = dtype
        nested = any(type(x) in (list, tuple) and _stand_ins_among(x, {}) for x in args)
        if not nested and (nodes := recording.elementwise(graph, op, args, kwargs)):
            results = tuple([stand_in(graph, node) for node in nodes])
            return results if op.nout > 1 else results[0]
    elif op._spec.kind == "composite":
        if (result := _through_composite(graph, op, args, kwargs)) is not None:
            return result
    elif node := recording.reduction(graph, op, args, kwargs):
        return stand_in(graph, node)
    return record_call(op.__name__, op, args, kwargs, takes_meta=True)


class _Overriding(StandIn):
    _is_argument = False
    _is_shared = False  # it may be a view, or have one
    _engine_rank = -1  # before every container
    _engine_call = staticmethod(record_op)
    __array_priority__ = 1e6

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        op = _registry.for_numpy(ufunc)
        if method == "at":
            raise refuse(self._graph, "writes into an array with `at`", "Do that outside the fused function")
        if op is not None and method == "__call__":
            return op(*inputs, **kwargs)
        if op is not None and method == "reduce" and op.__name__ in _REDUCTIONS and len(inputs) == 1:
            return getattr(ops, _REDUCTIONS[op.__name__])(*inputs, **{"axis": 0, **kwargs})
        if method == "outer" and hasattr(op or ufunc, "_spec") and type(inputs[0]) is Traced:
            return (op or ufunc)(inputs[0][(..., *[None] * np.ndim(inputs[1]))], inputs[1], **kwargs)
        function = getattr(op if hasattr(op, method) else ufunc, method)
        if "out" in kwargs:
            return _with_out(function, inputs, kwargs)
        return record_call(f"{ufunc.__name__}.{method}".removesuffix(".__call__"), function, inputs, kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        if function in _OF_SHAPES or function in _OF_DTYPES:
            return function(*(_hollow(value, function in _OF_SHAPES) for value in args), **kwargs)
        if function.__name__ in _WRITING:
            raise refuse(self._graph, f"calls {function.__name__}, which writes into an array", "Use `np.where`")
        if (op := _registry.for_numpy(function)) is not None:
            return op(*args, **kwargs)
        if kwargs.get("out") is not None:
            return _with_out(function, args, kwargs)
        if function in _FILLERS and len(args) == 1 and type(args[0]) is Traced and kwargs.keys() <= {"dtype"}:
            dtype = np.dtype(args[0].dtype if kwargs.get("dtype") is None else kwargs["dtype"])
            return ops.where(ops.equal(*args, *args), *[np.array(_FILLERS[function], dtype)] * 2)
        if function is np.squeeze:
            _hollow(args[0], True)
        return record_call(function.__name__, function, args, kwargs)


def _hollow(value: Any, reads_shape: bool) -> Any:
    if type(value) is TracedScalar:
        return value._node.value
    if type(value) is Traced:
        return np.broadcast_to(np.empty((), value.dtype), value.shape if reads_shape else value._node.shape)
    return value


def _reads_values(what: str, instead: str, read: Any = None) -> Callable[..., Any]:
    """With `read`, a value that follows from scalar arguments may be read, and then keys the plan."""

    def method(self: Traced, *args: Any, **kwargs: Any) -> Any:
        if read is None or not recording.is_of_scalars(self._node):
            raise refuse(self._graph, what, instead)
        value = read(*evaluate([self._node], {}))
        recording.rely_on(self._graph, self._node, read, read.__name__, value)
        return value

    return method


def _takes_a_value(read: Any = None) -> Callable[..., Any]:
    instead = "Keep it an array, and use `np.sqrt` and its kin for those of `math`"
    return _reads_values("takes a Python value out of an array", instead, read)


def _in_place(operation: Callable[..., Any]) -> Callable[..., Any]:
    """Eagerly, a result without dimensions is a NumPy scalar, and `s += 1` binds a new one."""

    def method(self: Traced, other: Any) -> Any:
        is_array = self.ndim or (self._is_argument and not isinstance(self._node.value, np.generic))
        return operation(self, other) if is_array else NotImplemented

    return method


class Traced(_Overriding, MetaArray):
    """An array. As a meta array, it passes through the ops that only call other ops."""

    __hash__ = None  # type: ignore[assignment]

    @property
    def shape(self) -> tuple[int, ...]:
        recording.rely_on_shape(self._graph, self._node)
        return self._node.shape

    size = property(lambda self: math.prod(self.shape))
    nbytes = property(lambda self: self.size * self.itemsize)
    strides = property(_reads_values("reads strides, which a plan does not fix", "Read the shape"))

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("len() of unsized object")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return iter([self[index] for index in range(len(self))])

    def __getitem__(self, index: Any) -> Any:
        return record_call("index", operator.getitem, (self, index), {}, takes_meta=True)

    def __setitem__(self, index: Any, value: Any) -> None:
        _check_writable(self, self._graph)
        self._node = record_call("assign", _assigned, (self, index, value), {})._node

    def _attribute(self, name: str) -> Any:
        return record_call(name, operator.attrgetter(name), (self,), {}, takes_meta=True)

    T = property(lambda self: self._attribute("T"))
    mT = property(lambda self: self._attribute("mT"))
    real = property(lambda self: self._attribute("real") if self.dtype.kind == "c" else self)
    imag = property(lambda self: self._attribute("imag"))

    def astype(
        self, dtype: Any, order: str = "K", casting: Any = "unsafe", subok: bool = True, copy: bool = True
    ) -> Any:
        if not np.can_cast(self.dtype, dtype, casting):
            raise TypeError(f"astype: cannot cast from {self.dtype} to {np.dtype(dtype)} under the rule {casting!r}")
        return ops.astype(self, dtype, copy=copy)

    def conj(self) -> Any:
        return ops.conjugate(self) if self.dtype.kind == "c" else self

    conjugate = conj

    def __round__(self, digits: int) -> Any:
        return ops.round(self, digits)

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            raise refuse(self._graph, f"sets an array's `{name}`", "Make a new array instead")
        object.__setattr__(self, name, value)

    def copy(self, order: str = "K") -> Any:
        return ops.astype(self, self.dtype)

    def squeeze(self, axis: Any = None) -> Any:
        return np.squeeze(self, axis)

    __bool__ = _reads_values(
        "branches on an array's values, which a trace does not have",
        "Write `np.where(condition, a, b)` for `if`, `&` and `|` for `and` and `or`, and `np.maximum` for `max`",
        bool,
    )
    __float__, __int__, __complex__ = map(_takes_a_value, (float, int, complex))
    __index__, item = _takes_a_value(operator.index), _takes_a_value(np.generic.item)
    __contains__ = tolist = _takes_a_value()
    __array__ = _reads_values(
        "converts a traced array to an ndarray",
        "Leave out `np.asarray`, and use the engine's version of a SciPy function",
    )
    fill = sort = partition = put = resize = _reads_values(
        "writes into an array", "Make a new one, as with `np.sort(x)` or `np.where`"
    )

    def __repr__(self) -> str:
        return f"<traced array of {self.dtype} with {self.ndim} dimensions>"


def _call_method(name: str, array: Any, *args: Any, **kwargs: Any) -> Any:
    return getattr(array, name)(*args, **kwargs)


def _view_method(name: str) -> Callable[..., Any]:
    return lambda self, *args, **kwargs: record_call(name, _call_method, (name, self, *args), kwargs, takes_meta=True)


def _op_method(name: str) -> Callable[..., Any]:
    return lambda self, *args, **kwargs: getattr(ops, name)(self, *args, **kwargs)


add_operators(Traced, _in_place)
for _name in _VIEWS:
    setattr(Traced, _name, _view_method(_name))
for _name in METHODS:
    setattr(Traced, _name, _op_method(_name))


class TracedScalar(_Overriding):
    """A Python number that comes from the arguments. Arithmetic on it is Python's, and is done at each call."""

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """For `isinstance(value, float)`."""
        return type(self._node.value)

    def _read(self, read: Callable[[Any], Any], label: str) -> Any:
        value = read(self._node.value)
        recording.rely_on(self._graph, self._node, read, label, value)
        return value

    def __bool__(self) -> bool:
        return self._read(bool, "truth")

    def __index__(self) -> int:
        return self._read(operator.index, "index")

    def __int__(self) -> int:
        return self._read(int, "int")

    def __float__(self) -> float:
        return self._read(float, "float")

    def __complex__(self) -> complex:
        return self._read(complex, "complex")

    def __hash__(self) -> int:
        return hash(self._read(lambda value: value, "value"))

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.array(self._read(lambda value: value, "value"), dtype)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(self._node.value, name):
            raise AttributeError(f"{type(self._node.value).__name__!r} object has no attribute {name!r}")
        return getattr(self._read(lambda value: value, "value"), name)

    def __repr__(self) -> str:
        return f"<traced {type(self._node.value).__name__}>"


def _scalar_operator(function: Any, reflected: bool) -> Callable[..., Any]:
    def method(self: TracedScalar, *others: Any) -> Any:
        if any(type(other) not in (*WEAK, bool, TracedScalar) for other in others):
            if not isinstance(others[0], np.ndarray | np.generic):
                return NotImplemented
            others = (stand_in(self._graph, node_of(self._graph, others[0])),)
            return function(*others, self) if reflected else function(self, *others)
        return record_call(function.__name__, function, (*others, self) if reflected else (self, *others), {})

    return method


for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lshift", "rshift", "and", "or", "xor"):
    setattr(TracedScalar, f"__{_name}__", _scalar_operator(getattr(operator, f"__{_name}__"), False))
    setattr(TracedScalar, f"__r{_name}__", _scalar_operator(getattr(operator, f"__{_name}__"), True))
for _name in ("lt", "le", "gt", "ge", "eq", "ne", "neg", "pos", "abs", "invert"):
    setattr(TracedScalar, f"__{_name}__", _scalar_operator(getattr(operator, f"__{_name}__"), False))
for _function in (divmod, round, math.floor, math.ceil, math.trunc):
    setattr(TracedScalar, f"__{_function.__name__}__", _scalar_operator(_function, False))
