"""Find what a fused function can reach, through the names that its code uses, before it is given any proxy.

The search starts at the function and its arguments, and follows globals, closures, attributes and containers. It
finds the user's code, in which proxies may appear; a second way to an argument's memory, along which a write would go
unseen; and compiled callees, which may insist on a real ndarray.
"""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyTypeObject

from engine._core.overlap cimport bounds_overlap
from engine._core.sharing cimport Section

import collections
import functools
import itertools
import sys
import types

import numpy as np

from engine._dispatch.profiling import is_library
from engine._fuse import bytecode

cnp.import_array()


cdef extern from "Python.h":
    object PyObject_GenericGetDict(object value, void* context)

cdef enum:
    MAX_OBJECTS = 3000
    MAX_ITEMS = 64  # at each end of a container

cdef frozenset ATOMS = frozenset([type(None), bool, int, float, complex, str, bytes, slice, range, type(...), np.ufunc])
# The compiled functions of these take a proxy as they take any other object, or convert it.
cdef frozenset TOLERANT = sys.stdlib_module_names | {"numpy", "engine", "ml_dtypes"}
cdef frozenset THREADED = frozenset(["threading", "_thread", "concurrent", "multiprocessing", "joblib", "queue"])
cdef dict known_facts = bytecode.known
cdef object Function = types.FunctionType, Module = types.ModuleType, Method = types.MethodType
cdef object Member = types.MemberDescriptorType, partial = functools.partial, Dispatcher = type(np.sum)


cdef str package_of(name):
    return (<str>name).partition(".")[0] if type(name) is str else ""


cdef list ends_of(container):
    """Return the first and the last values in a container."""
    cdef Section section
    section.enter(container)
    items = dict.values(container) if issubclass(type(container), dict) else container
    cdef list found = [*itertools.islice(items, MAX_ITEMS)]
    if len(container) > MAX_ITEMS and not issubclass(type(container), (set, frozenset)):
        found += itertools.islice(reversed(items), MAX_ITEMS)
    return found


@cython.final
cdef class Reach:
    """Reach(function, others, arrays)

    Search from `function` and the `others` among its arguments. `arrays` are those that would get proxies.
    """

    def __cinit__(self, function, others, list arrays):
        self.codes, self.obstacle, self.has_stores = {}, "", False
        self.arrays, self.seen, self.names, self.holders, self.pending = arrays, {}, set(), [], [*others, function]
        self.package = ""
        while self.pending:
            while self.pending:
                self.visit(self.pending.pop())
            for place, (attributes, count) in enumerate(self.holders):
                if count < len(self.names):
                    self.holders[place] = attributes, len(self.names)
                    for name in self.names:
                        if (found := attributes.get(name)) is not None:
                            self.pending.append(found)
        self.arrays = self.seen = self.holders = self.pending = None

    cdef int visit(self, value) except -1:
        kind = type(value)
        if value is None or kind in ATOMS or kind is Dispatcher or value is np:
            return 0
        address = <size_t><void*>value
        if address in self.seen:
            return 0
        self.seen[address] = value
        if len(self.seen) > MAX_OBJECTS:
            self.obstacle, self.pending, self.holders = "it reaches too many objects to be searched", [], []
        elif cnp.PyArray_Check(value):
            for array in self.arrays:
                if bounds_overlap(<cnp.ndarray>array, <cnp.ndarray>value):
                    self.obstacle = "it reaches an argument's memory in a second way"
        elif kind is Function:
            self.visit_function(value)
        elif issubclass(kind, Module):
            if not self.note_library(value.__name__):
                self.holders.append((value.__dict__, 0))
        elif issubclass(kind, type):
            self.visit_class(value)
        elif kind is Method:
            self.pending += [value.__func__, value.__self__]
        elif kind is partial:
            self.pending += [value.func, value.args, value.keywords]
        elif kind is property:
            self.pending += [value.fget, value.fset]
        elif kind is staticmethod or kind is classmethod:
            self.pending.append(value.__func__)
        elif kind is functools.cached_property:
            self.pending.append(value.func)
        else:
            self.visit_instance(value)
        return 0

    cdef bint note_library(self, module_name) except -1:
        """Note that the function uses a module, and return whether that needs no search."""
        package = package_of(module_name)
        if package in THREADED:
            self.obstacle = f"it uses `{package}`"
        return package in TOLERANT or (package == "scipy" and module_name.startswith("scipy.special"))

    cdef bint is_user_s(self, function) except -1:
        package = package_of(function.__globals__.get("__name__"))
        if not self.codes and package != "scipy" and package not in TOLERANT:
            self.package = package  # the fused function's own, which may be installed
        return package == self.package != "" or not is_library(function.__code__.co_filename)

    cdef int visit_function(self, function) except -1:
        if not self.is_user_s(function):
            self.note_library(function.__module__)
            self.pending.append(function.__dict__.get("__wrapped__"))
            return 0
        self.add_code(function.__code__, function.__globals__)
        self.pending += [function.__defaults__, function.__kwdefaults__]
        for cell in function.__closure__ or ():
            try:
                self.pending.append(cell.cell_contents)
            except ValueError:  # it is empty
                pass
        return 0

    cdef int add_code(self, code, namespace) except -1:
        facts = known_facts.get(id(code)) or bytecode.facts_of(code, namespace)
        self.codes[id(code)] = facts
        self.obstacle = self.obstacle or facts.obstacle
        self.has_stores |= facts.has_stores
        self.catches_warnings |= facts.catches_warnings
        self.names.update(facts.attributes)
        for name in facts.globals:
            self.pending.append(namespace.get(name))
        for name in facts.imports:
            self.pending.append(sys.modules.get(name))
        for nested in facts.nested:
            self.add_code(nested, namespace)
        return 0

    cdef int visit_class(self, kind) except -1:
        for base in kind.__mro__:
            if base.__module__ == "builtins" or self.note_library(base.__module__):
                continue
            attributes = base.__dict__
            self.holders.append((attributes, 0))
            self.pending.append(attributes.get("__call__"))
            for name, value in attributes.items():  # the user's operators and other special methods run unnamed
                if type(value) is Function and (<str>name).startswith("__") and self.is_user_s(value):
                    self.pending.append(value)
        return 0

    cdef int visit_instance(self, value) except -1:
        kind = type(value)
        if issubclass(kind, (list, tuple, dict, set, frozenset, collections.deque)):
            try:
                self.pending += ends_of(value)
            except RuntimeError:
                self.obstacle = f"another thread is changing a {kind.__name__} that it reaches"
            if kind.__module__ == "builtins":
                return 0
        elif cnp.PyArray_IsAnyScalar(value) or issubclass(kind, np.dtype) or hasattr(kind, "_overload"):
            return 0
        elif kind.__module__ == "builtins" or kind.__name__.endswith("cython_function_or_method"):
            return self.visit_compiled(value) if callable(value) else 0
        elif kind.__module__ == "fortran" or kind.__name__ == "fortran":
            self.obstacle = "it calls a Fortran routine"
        attributes = attributes_of(value)
        self.holders.append((attributes, 0))
        self.pending += [kind, attributes.get("__wrapped__")]
        return 0

    cdef int visit_compiled(self, function) except -1:
        owner = getattr(function, "__objclass__", None)
        self.pending.append(getattr(function, "__self__", None))
        module = getattr(function if owner is None else owner, "__module__", None)
        module = module or type(getattr(function, "__self__", None)).__module__
        if not self.note_library(module):
            self.obstacle = f"it calls the compiled `{getattr(function, '__qualname__', module)}`"
        return 0


cdef object attributes_of(value):
    """Return an object's own attributes by name, without running a property or any other code of its."""
    kind = type(value)
    attributes = PyObject_GenericGetDict(value, NULL) if (<PyTypeObject*>kind).tp_dictoffset else {}
    if not hasattr(kind, "__slots__"):
        return attributes
    slots = [name for base in kind.__mro__ for name, each in base.__dict__.items() if type(each) is Member]
    return {**{name: getattr(value, name, None) for name in slots}, **attributes}
