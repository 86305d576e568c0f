"""Define the proxies that a function is traced with. They have the operators and methods of arrays and numbers."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from engine._core import registry
from engine._core.meta_array import MetaArray, from_layout
from engine._core.operators import METHODS, add_operators
from engine._core.registry import ops
from engine._fuse import recording
from engine._fuse.calls import check_writable, record_call, record_op, with_out
from engine._fuse.ir import Graph, Node, evaluate
from engine._fuse.recording import WEAK, Proxy, node_of, refuse

# NumPy's functions that read no values.
_OF_DTYPES = {np.ndim, np.result_type, np.iscomplexobj, np.isrealobj, np.can_cast, np.common_type}
_OF_SHAPES = {np.shape, np.size}
# NumPy's functions that write into their first argument, and have no op to say so.
_WRITING = {np.put, np.putmask, np.place, np.put_along_axis, np.fill_diagonal}
# For a binary op's name, the reduction that is its `reduce`.
_REDUCTIONS = {op._spec.merge: op for op in map(registry.lookup, METHODS) if op._spec.merge}
_FILLERS = {np.zeros_like: 0, np.empty_like: 0, np.ones_like: 1}
_VIEWS = ("transpose", "reshape", "ravel", "flatten", "swapaxes", "view", "diagonal", "repeat", "trace", "choose")


def make_proxy(graph: Graph, node: Node, is_scalar: bool = False) -> Any:
    made: Any = TracedScalar() if is_scalar or node.is_weak else Traced(from_layout(node.shape, node.dtype))
    made._graph, made._node = graph, node
    return made


class _Overriding(Proxy):
    _is_argument = False
    _is_shared = False  # it may be a view, or have one
    _engine_rank = -1  # before every container
    _engine_call = staticmethod(record_op)
    __array_priority__ = 1e6

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        op = registry.for_numpy(ufunc)
        if method == "at":
            raise refuse(self._graph, "writes into an array with `at`", "Do that outside the fused function")
        if op is not None and method == "__call__":
            return op(*inputs, **kwargs)
        reduction = _REDUCTIONS.get(op._spec.name) if op is not None and method == "reduce" else None
        if reduction and len(inputs) == 1 and kwargs.keys() <= reduction.__signature__.parameters.keys():
            return reduction(*inputs, **{"axis": 0, **kwargs})
        if method == "outer" and hasattr(op or ufunc, "_spec") and type(inputs[0]) is Traced:
            return (op or ufunc)(inputs[0][(..., *[None] * np.ndim(inputs[1]))], inputs[1], **kwargs)
        function = getattr(op if hasattr(op, method) else ufunc, method)
        if "out" in kwargs:
            return with_out(function, inputs, kwargs)
        return record_call(f"{ufunc.__name__}.{method}".removesuffix(".__call__"), function, inputs, kwargs)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        if function in _OF_SHAPES or function in _OF_DTYPES:
            return function(*(_hollow(value, function in _OF_SHAPES) for value in args), **kwargs)
        if function in _WRITING:
            raise refuse(self._graph, f"calls {function.__name__}, which writes into an array", "Use `np.where`")
        if (op := registry.for_numpy(function)) is not None:
            return op(*args, **kwargs)
        if kwargs.get("out") is not None:
            return with_out(function, args, kwargs)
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
    """Return a method that refuses. With `read`, it reads a value that follows from scalars, and guards it."""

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


def _assigned(array: np.ndarray, index: Any, value: Any) -> np.ndarray:
    array = np.array(array)
    array[index] = value
    return array


def _in_place(operation: Callable[..., Any]) -> Callable[..., Any]:
    """Limit an in-place operator to arrays. A 0-d result is a NumPy scalar, for which `s += 1` binds a new one."""

    def method(self: Traced, other: Any) -> Any:
        is_array = self.ndim or (self._is_argument and not isinstance(self._node.value, np.generic))
        return operation(self, other) if is_array else NotImplemented

    return method


class Traced(_Overriding, MetaArray):
    """Stand for an array. As a meta array, it passes through the ops that only call other ops."""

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
        check_writable(self, self._graph)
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
    fill = sort = partition = put = resize = setfield = _reads_values(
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
    """Stand for a Python number among the arguments. Arithmetic on it is Python's, and is done at each call."""

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """Return the number's type, so that `isinstance(value, float)` holds."""
        return type(self._node.value)

    def _read(self, read: Callable[[Any], Any], label: str) -> Any:
        value = read(self._node.value)
        recording.rely_on(self._graph, self._node, read, label, value)
        return value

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


def _scalar_conversion(read: Callable[[Any], Any]) -> Callable[..., Any]:
    return lambda self: self._read(read, read.__name__)


def _scalar_operator(function: Any, reflected: bool) -> Callable[..., Any]:
    def method(self: TracedScalar, *others: Any) -> Any:
        if any(type(other) not in (*WEAK, bool, TracedScalar) for other in others):
            if not isinstance(others[0], np.ndarray | np.generic):
                return NotImplemented
            others = (make_proxy(self._graph, node_of(self._graph, others[0])),)
            return function(*others, self) if reflected else function(self, *others)
        return record_call(function.__name__, function, (*others, self) if reflected else (self, *others), {})

    return method


for _read in (bool, operator.index, int, float, complex):
    setattr(TracedScalar, f"__{_read.__name__}__", _scalar_conversion(_read))
for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lshift", "rshift", "and", "or", "xor"):
    setattr(TracedScalar, f"__{_name}__", _scalar_operator(getattr(operator, f"__{_name}__"), False))
    setattr(TracedScalar, f"__r{_name}__", _scalar_operator(getattr(operator, f"__{_name}__"), True))
for _name in ("lt", "le", "gt", "ge", "eq", "ne", "neg", "pos", "abs", "invert"):
    setattr(TracedScalar, f"__{_name}__", _scalar_operator(getattr(operator, f"__{_name}__"), False))
for _function in (divmod, round, math.floor, math.ceil, math.trunc):
    setattr(TracedScalar, f"__{_function.__name__}__", _scalar_operator(_function, False))
