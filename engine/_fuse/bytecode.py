"""Read a function's bytecode, to learn what becomes of a value that the recorder hands to it.

Nothing here changes or runs the code. An instruction that this module does not know only makes its answers cautious.
"""

from __future__ import annotations

import dis
import functools
import re
import sys
import types
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from engine._core import registry

OTHER, OPERATOR, CALL, SUBSCRIPT, ASSIGNMENT = range(5)
MAX_CODES = 2048
# From Python 3.14 on, the stack borrows references from variables. Only that version's rules for it are known here.
KNOWS_BORROWING = sys.version_info < (3, 15)

_NAMED_LOADS = {"LOAD_GLOBAL", "LOAD_NAME"}
_ATTRIBUTES = {"LOAD_ATTR", "LOAD_METHOD"}
_OPERATORS = {"BINARY_OP", "COMPARE_OP", "UNARY_NEGATIVE", "UNARY_INVERT", "UNARY_POSITIVE"}
_BUILDS = {"BUILD_TUPLE", "BUILD_SLICE", "BUILD_LIST"}
_LOADS = ("LOAD_FAST", "LOAD_CONST", "LOAD_SMALL_INT", "LOAD_DEREF")
_IDLE = {"NOP", "EXTENDED_ARG", "RESUME"}
_NEVER_CONTINUE = ("RETURN_VALUE", "RETURN_CONST", "RAISE_", "RERAISE", "JUMP_FORWARD", "JUMP_BACKWARD")
_STORES = {"STORE_ATTR", "STORE_GLOBAL", "STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR", "DELETE_ATTR", "DELETE_GLOBAL"}
_JUMPS = frozenset(dis.hasjrel + dis.hasjabs)

# What a proxy cannot stand: it is no ndarray to `type` or to compiled code, and its layout is fixed.
_REVEALING_GLOBALS = {"id", "locals", "vars", "eval", "exec", "globals", "breakpoint"}
_REVEALING_ATTRIBUTES = {"base", "shuffle", "permuted", "setflags", "getrefcount", "_getframe", "currentframe"}
_REVEALING_METHODS = {"resize", "__array_finalize__", "__setstate__"}
_OTHER_TYPES = {"tuple", "list", "dict", "set", "str", "bytes", "bool", "int", "float", "complex", "slice", "range"}
_LAYOUT = {"shape", "dtype", "strides", "writeable"}
_DRAWS = {"random", "standard_normal", "standard_exponential", "standard_gamma"}  # these check the type of `out`


class Step(NamedTuple):
    name: str
    argument: Any
    effect: int  # on the depth of the stack
    offset: int
    is_joined: bool  # a jump leads here


class Site:
    """Describe one instruction. `feeds` says that the recorder gets its result again before any array can change."""

    def __init__(self, facts: Facts, offset: int) -> None:
        self.facts, self.offset = facts, offset
        self.kind, self.feeds = OTHER, False
        self.is_passed = False  # its result is an argument of a call, and so likely a temporary
        self.callee: Any = None  # of a call, if globals lead to it
        self.name: str | None = None  # by which the code calls it
        # The variables whose values the stack has borrowed: for this instruction, and for later ones.
        self.borrowed_operands: tuple[str, ...] = ()
        self.borrowed_below: tuple[str, ...] = ()

    @functools.cached_property
    def dead(self) -> tuple[str, ...]:
        """The local variables whose present values the code will never read again."""
        return tuple(self.facts.variables - self.facts.live_after[self.offset])


class _Entry(NamedTuple):
    """What is known of a value on the interpreter's stack."""

    known: Any = None
    name: str | None = None
    site: Site | None = None  # that made it, as long as nothing has run since that might write into an array
    is_slice: bool = False


_UNKNOWN, _FILLER, _A_TYPE = _Entry(), _Entry(name=""), _Entry(name="type()")


def _steps(code: types.CodeType) -> Iterator[Step]:
    for each in dis.get_instructions(code):
        effect = dis.stack_effect(each.opcode, each.arg, jump=False)
        if parts := len(each.argval) if "FAST" in each.opname and type(each.argval) is tuple else 0:
            for verb, name in zip(
                re.findall("LOAD_FAST(?:_BORROW)?|STORE_FAST", each.opname), each.argval, strict=True
            ):
                yield Step(verb, name, -1 if verb == "STORE_FAST" else 1, each.offset, each.is_jump_target)
        argument = each.argval
        if each.opname == "KW_NAMES":
            argument = code.co_consts[each.arg]  # type: ignore[index]
        elif each.opname in ("BINARY_OP", "CALL_INTRINSIC_1") or each.opcode in _JUMPS:
            argument = each.argval if each.opcode in _JUMPS else each.argrepr
        if not parts:
            name = f"JUMPING {each.opname}" if each.opcode in _JUMPS else each.opname
            yield Step(name, argument, effect, each.offset, each.is_jump_target)


@functools.lru_cache(MAX_CODES)
def read_arguments(op: Any) -> int:
    """Return how many positional arguments a call of an op may have if it is to write into none. It may be -1."""
    places = [sys.maxsize]
    for place, each in enumerate(op._overload.parameters):
        if each.type == "Out" or each.name == "overwrite_input":
            places += [place] * each.takes_position
        elif each.is_written:
            return -1
    return min(places)


def _only_reads(callee: Any, count: int, keywords: Any) -> bool:
    """Return whether a call is one that the recorder takes, and that changes no array."""
    if "out" in keywords or callee is abs:
        return callee is abs
    is_numpy_s = type(callee) in (np.ufunc, type(np.sum))
    op = registry.for_numpy(callee) if is_numpy_s else callee if hasattr(type(callee), "_overload") else None
    if callee is np.roll or op is None:
        return callee is np.roll
    is_recorded = "pointwise" in op._spec.tags or "reducer" in op._spec.functions
    return is_recorded and count - len(keywords) <= read_arguments(op)


class Facts:
    """Hold what is known of one code object."""

    def __init__(self, code: types.CodeType, namespace: Mapping[str, Any]) -> None:
        self.code, self._steps = code, [*_steps(code)]
        self.globals = tuple({step.argument for step in self._steps if step.name in _NAMED_LOADS})
        self.imports = tuple({step.argument for step in self._steps if step.name == "IMPORT_NAME"})
        strings = [each for each in code.co_consts if type(each) is str]
        self.attributes = frozenset(code.co_names).union(filter(str.isidentifier, strings))  # for `getattr` too
        constants = [*code.co_consts, *[step.argument for step in self._steps if step.name == "LOAD_SMALL_INT"]]
        self.literals = frozenset(id(each) for each in constants if type(each) in (int, float))
        self.nested = tuple(each for each in code.co_consts if type(each) is types.CodeType)
        # A library such as numexpr may look up a variable that a string names.
        self.variables = {*code.co_varnames} - {*code.co_cellvars} - {*re.findall(r"\w+", " ".join(strings))}
        self.has_stores = any(
            step.name in _STORES or (step.name == "STORE_DEREF" and step.argument in code.co_freevars)
            for step in self._steps
        )
        self.catches = any(step.name == "PUSH_EXC_INFO" for step in self._steps)
        is_named = any(name.endswith(("Warning", "Exception")) for name in self.globals)
        self.catches_warnings = is_named and any(step.name == "CHECK_EXC_MATCH" for step in self._steps)
        self.works_in_place = False  # it has an operator such as `+=`, or gives a call `out`
        self.obstacle = next(filter(None, map(self._obstacle_in, self._steps, self._steps[1:])), "")
        if "out" in strings and _DRAWS & {*code.co_names}:
            self.obstacle = self.obstacle or "it may give a draw an `out`"
        self.sites = [Site(self, 0)] * (len(code.co_code) // 2)  # by half the offset
        self._open_types = 0  # uses of `type` whose results may tell a proxy from an ndarray
        self._follow_stack(namespace)
        self._follow_borrowing()
        self.obstacle = self.obstacle or ("it uses `type`" if self._open_types else "")

    @staticmethod
    def _obstacle_in(step: Step, following: Step) -> str:
        if step.name in _NAMED_LOADS and step.argument in _REVEALING_GLOBALS:
            return f"it uses `{step.argument}`"
        if step.name in _ATTRIBUTES and step.argument in _REVEALING_ATTRIBUTES | _REVEALING_METHODS:
            return f"it uses `.{step.argument}`"
        if step.argument == "ndarray" and step.name != "LOAD_CONST" and following.name in _ATTRIBUTES:
            return f"it calls `ndarray.{following.argument}` through the class"
        return f"it sets `.{step.argument}`" if step.name == "STORE_ATTR" and step.argument in _LAYOUT else ""

    def _follow_stack(self, namespace: Mapping[str, Any]) -> None:
        """Make the sites, by running the steps on a stack of what is known."""
        stack: list[_Entry] = []
        keywords: Any = ()
        owed, start, previous = 0, None, None  # Python 3.11 splits a call in two instructions
        for step, end in zip(
            self._steps, [*[each.offset for each in self._steps[1:]], len(self.code.co_code)], strict=True
        ):
            site, first = Site(self, step.offset), step.offset if start is None else start
            self.sites[first // 2 : max(end // 2, first // 2 + 1)] = [site] * max((end - first) // 2, 1)
            stack = [] if step.is_joined else stack
            if step.name == "KW_NAMES":
                keywords = step.argument
            elif step.name == "PRECALL":
                owed, start = step.effect, step.offset
            elif step.name in ("CALL", "CALL_KW"):
                keywords = previous.argument if step.name == "CALL_KW" and previous else keywords
                self._call(site, stack, 1 - step.effect - owed, step.argument, keywords)
                keywords, owed, start = (), 0, None
            elif step.name not in _IDLE:
                self._apply(site, stack, step, namespace)
            previous = step

    def _follow_borrowing(self) -> None:
        """Note at each site which variables the stack has borrowed. Python borrows only between one jump and the next.

        An unknown instruction may leave a name in its result's slot, which only keeps that variable alive for longer.
        """
        depth, names = 0, dict[int, str]()  # by slot
        for step in self._steps:
            site, top, depth = self.sites[step.offset // 2], depth - 1, depth + step.effect
            if step.name == "LOAD_FAST_BORROW":
                names[top + 1] = step.argument
            elif step.name == "COPY" and top + 1 - step.argument in names:
                names[top + 1] = names[top + 1 - step.argument]
            elif step.name == "SWAP":
                other = top + 1 - step.argument
                names = {{top: other, other: top}.get(slot, slot): name for slot, name in names.items()}
            elif names:
                first = top if step.name in _ATTRIBUTES else depth - (site.kind in (OPERATOR, CALL, SUBSCRIPT))
                site.borrowed_operands = tuple(name for slot, name in names.items() if slot >= first)
                names = {slot: name for slot, name in names.items() if slot < first}
                site.borrowed_below = tuple(names.values())

    def _call(self, site: Site, stack: list[_Entry], taken: int, count: int, keywords: Any) -> None:
        entries = _pop(stack, taken)
        callee = entries[1] if entries[0] is _FILLER else entries[0]
        site.kind, site.callee, site.name = CALL, callee.known, callee.name
        for made in filter(None, [entry.site for entry in entries]):
            made.is_passed = True
        self.works_in_place |= "out" in keywords or (type(callee.known) is np.ufunc and count > callee.known.nin)
        if "out" in keywords and callee.name in _DRAWS:
            self.obstacle = self.obstacle or f"it gives `{callee.name}` an `out`"
        is_method = callee.site is not None and "out" not in keywords and count <= 1 + len(keywords)
        if is_method or _only_reads(callee.known, count, keywords):
            _feed(entries)
        else:
            _forget_sites(stack)
        stack.append(_A_TYPE if callee.name == "type" and count == 1 else _Entry(site=site))

    def _apply(self, site: Site, stack: list[_Entry], step: Step, namespace: Mapping[str, Any]) -> None:
        name, argument, effect = step[:3]
        self._open_types += (name in _NAMED_LOADS and argument == "type") - _is_harmless_type_test(stack, step)
        if name in _NAMED_LOADS:
            known = namespace.get(argument, abs if argument == "abs" else None)
            stack += [*[_FILLER] * (effect - 1), _Entry(known, argument)]
        elif name.startswith(_LOADS) or name == "PUSH_NULL":
            parts = argument if type(argument) is tuple else (argument,)
            is_slice = name == "LOAD_CONST" and any(part is ... or type(part) is slice for part in parts)
            stack.append(_FILLER if name == "PUSH_NULL" else _Entry(is_slice=is_slice))
        elif name in _ATTRIBUTES:
            (owner,) = _pop(stack, 1)
            known = vars(owner.known).get(argument) if isinstance(owner.known, types.ModuleType) else None
            if argument == "reduce" and hasattr(type(owner.known), "_overload"):
                known = getattr(owner.known, argument, None)
            is_recorded = argument == "astype" or _only_reads(vars(np).get(argument), 1, ())
            stack += [_Entry(known, argument, owner.site if is_recorded else None), *[_FILLER] * effect]
        elif name in _BUILDS:
            items = _pop(stack, 1 - effect)
            label = "tuple" if items and {each.name for each in items} <= _OTHER_TYPES else None  # as a test of types
            stack.append(_Entry(name=label, is_slice=any(each.is_slice for each in items) or "SLICE" in name))
        elif name in ("BINARY_SUBSCR", "BINARY_SLICE") or (name, argument) == ("BINARY_OP", "[]"):
            _pop(stack, 1 - effect)
            site.kind = SUBSCRIPT
            stack.append(_Entry(site=site))
        elif name in _OPERATORS:
            _feed(_pop(stack, 1 - effect))
            site.kind = OPERATOR
            if name == "BINARY_OP" and argument.endswith("="):
                self.works_in_place = True
                _forget_sites(stack)
            stack.append(_Entry(site=site))
        else:
            if name in ("STORE_SUBSCR", "STORE_SLICE"):
                value, _, index, *_ = _pop(stack, -effect)
                site.kind = ASSIGNMENT
                _feed([value] if index.is_slice or name == "STORE_SLICE" else [])  # a dict or a list would keep it
            stack.clear()

    @functools.cached_property
    def live_after(self) -> dict[int, frozenset[str]]:
        """For each offset, the variables that may be read after that instruction, or after it has raised."""
        steps, handlers = self._steps, dis.Bytecode(self.code).exception_entries  # type: ignore[attr-defined]
        places = {step.offset: place for place, step in reversed([*enumerate(steps)])}
        before, after = [frozenset[str]()] * (len(steps) + 1), dict[int, frozenset[str]]()
        is_changed = True
        while is_changed:
            is_changed = False
            for place, step in reversed([*enumerate(steps)]):
                live = frozenset() if step.name.split()[-1].startswith(_NEVER_CONTINUE) else before[place + 1]
                live |= before[places[step.argument]] if step.name.startswith("JUMPING") else frozenset()
                caught = [before[places[each.target]] for each in handlers if each.start <= step.offset < each.end]
                after[step.offset] = live.union(*caught)
                if step.name in ("STORE_FAST", "DELETE_FAST"):
                    live -= {step.argument}
                elif "FAST" in step.name:
                    live |= {step.argument}
                live = live.union(*caught)
                is_changed, before[place] = is_changed or live != before[place], live
        return after


def _is_harmless_type_test(stack: list[_Entry], step: Step) -> bool:
    """Return whether a step takes the name of a `type(x)`, or compares it with types that no array has."""
    if step.name in _ATTRIBUTES:
        return bool(stack) and stack[-1] is _A_TYPE and step.argument == "__name__"
    is_test = step.name in ("IS_OP", "COMPARE_OP", "CONTAINS_OP") and len(stack) > 1
    return is_test and stack[-2] is _A_TYPE and stack[-1].name in _OTHER_TYPES


def _pop(stack: list[_Entry], count: int) -> list[_Entry]:
    return [stack.pop() if stack else _UNKNOWN for _ in range(count)][::-1]


def _feed(entries: list[_Entry]) -> None:
    for entry in entries:
        if entry.site is not None:
            entry.site.feeds = True


def _forget_sites(stack: list[_Entry]) -> None:
    stack[:] = [entry if entry.site is None else entry._replace(site=None) for entry in stack]


known: dict[int, Facts] = {}  # by the code object's id. Each keeps its code alive.


def facts_of(code: types.CodeType, namespace: Mapping[str, Any]) -> Facts:
    """Return the facts of a code object, whose globals are `namespace`."""
    if (facts := known.get(id(code))) is None:
        if len(known) >= MAX_CODES:
            known.clear()
        facts = known[id(code)] = Facts(code, namespace)
    return facts
