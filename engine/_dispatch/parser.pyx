"""Bind a vectorcall's arguments to an op's parameters, from a table that the op's typed signature gives."""

cimport cython
from cpython.object cimport PyObject

import sys

from engine._core.schema import GATHERED, UFUNC_KEYWORDS

cdef dict ROLES = {
    "Array": ARRAY, "Operand": OPERAND, "Arrays": OPERANDS, "Index": INDEX, "Out": OUT, "Generator": OPAQUE,
    "Operands": INDEX, "Terms": TERMS,
}


@cython.final
cdef class Parser:
    def __cinit__(self, str name, tuple parameters):
        """Take the op's name, for errors, and its `schema.Parameter`s."""
        declared = [each for each in parameters if not each.is_variadic]
        everything = declared + list(UFUNC_KEYWORDS) * (len(declared) < len(parameters))
        if len(everything) > MAX_PARAMETERS:
            raise ValueError(f"{name}: an op has at most {MAX_PARAMETERS} parameters")
        self.name, self.count, self.declared = name, len(everything), len(declared)
        self.names = tuple([sys.intern(each.name) for each in everything])
        self.defaults = tuple([each.default for each in everything])
        self.positional = sum([each.takes_position for each in everything])
        self.positional_only = sum([each.kind != GATHERED and not each.takes_keyword for each in everything])
        self.gathered = self.positional - 1 if any([each.kind == GATHERED for each in everything]) else -1
        self.roles = bytes([ROLES.get(each.type, SETTING) for each in everything])
        self.written = bytes([each.is_written for each in everything])
        self.required = bytes([each.is_required for each in everything])
        self.last_required = self.required.rfind(1)

    cdef int position(self, object name) except -2:
        """Return the index of the parameter that may be given by the keyword `name`, or -1."""
        cdef int index
        for index in range(self.positional_only, self.count):
            if self.names[index] is name:
                return index
        return self.names.index(name) if name in self.names[self.positional_only:] else -1

    cdef object bind(self, PyObject** args, Py_ssize_t given, PyObject** keywords, PyObject* names, PyObject** values):
        """Set `values` to borrowed arguments, or null where none is given. Return the unknown keywords, or None.

        `*args` is left to `gather`.
        """
        cdef dict unknown = None
        cdef int index, position
        if self.gathered >= 0:
            given = min(given, self.gathered)
        elif given > self.positional:
            raise TypeError(f"{self.name}() takes at most {self.positional} positional arguments, but got {given}")
        for index in range(self.count):
            values[index] = args[index] if index < given else <PyObject*>NULL
            if <object>values[index] is ... and (<const char*>self.roles)[index] == OUT:
                raise TypeError(f"{self.name}: out=... is allowed only as a keyword argument")
        for index in range(len(<tuple>names) if names else 0):
            name = (<tuple>names)[index]
            position = self.position(name)
            if position < 0 or position == self.gathered:
                unknown = unknown or {}
                unknown[name] = <object>keywords[index]
            elif values[position]:
                raise TypeError(f"{self.name}() got multiple values for argument {name!r}")
            else:
                values[position] = keywords[index]
        for index in range(given, self.last_required + 1):
            if values[index] == NULL and (<const char*>self.required)[index]:
                raise TypeError(f"{self.name}() is missing the required argument {self.names[index]!r}")
        return unknown

    cdef tuple gather(self, PyObject** args, Py_ssize_t given, PyObject** values):
        """Set the value of `*args`, if the op has it, and return that tuple for the caller to keep alive."""
        cdef Py_ssize_t index
        if self.gathered < 0:
            return None
        rest = tuple([<object>args[index] for index in range(self.gathered, given)])
        values[self.gathered] = <PyObject*>rest
        return rest

    cdef int refuse(self, dict unknown) except -1:
        raise TypeError(f"{self.name}() got an unexpected keyword argument {next(iter(unknown))!r}")
