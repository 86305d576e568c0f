"""Parse and render parameter lists as ops.yaml writes them: Python's syntax, with types and literal defaults."""

from __future__ import annotations

import ast
from dataclasses import dataclass, replace
from typing import Any

from codegen.errors import SchemaError, choice, require

POSITIONAL, EITHER, GATHERED, KEYWORD, VARIADIC = range(5)  # numbered as in `inspect`

# docs/internals/adding-an-op.md says what each type and effect means.
GATHERED_TYPES = ("Operands", "Terms")
ARRAY_TYPES = ("Array", "Operand", "Arrays", "Index", "Out", *GATHERED_TYPES)
TYPES = (*ARRAY_TYPES, "Generator", "Axis", "Axes", "Ints", "DType", "Scalar", "int", "float", "bool", "str", "Any")
EFFECTS = ("Written", "Viewed")


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: int
    default: str | None = None
    type: str = ""
    effect: str = ""

    @property
    def row(self) -> tuple[Any, ...]:
        """Return the fields of engine._core.schema.Parameter."""
        default = [] if self.default is None else [ast.literal_eval(self.default)]
        return self.name, self.kind, self.type, self.effect, *default


Signature = tuple[Parameter, ...]


def _typed(argument: ast.arg, kind: int, default: str | None) -> Parameter:
    text, effect = ast.unparse(argument.annotation) if argument.annotation else "", ""
    if argument.arg == "out":
        require(not text, "`out` takes no type: it is always Written[Out]")
        text = "Written[Out]"
    if text.endswith("]"):
        effect, _, text = text[:-1].partition("[")
        choice(effect, EFFECTS, "effect")
        choice(text, ARRAY_TYPES, "type for an effect")
    require(
        (kind == GATHERED) == (text in GATHERED_TYPES),
        f"`{argument.arg}`: *args, and no other parameter, must have the type {' or '.join(GATHERED_TYPES)}",
    )
    return Parameter(argument.arg, kind, default, text and choice(text, TYPES, "parameter type"), effect)


def parse(text: object) -> Signature:
    try:
        compile(f"def f{text}: pass", "signature", "exec")  # unlike parsing, this finds repeated names
        function = ast.parse(f"def f{text}: pass").body[0]
        assert isinstance(function, ast.FunctionDef)
        arguments = function.args
        rest = [arguments.vararg] if arguments.vararg else []
        groups = {POSITIONAL: arguments.posonlyargs, EITHER: arguments.args}
        groups |= {GATHERED: rest, KEYWORD: arguments.kwonlyargs}
        missing = len(arguments.posonlyargs) + len(arguments.args) - len(arguments.defaults)
        nodes = [*[None] * missing, *arguments.defaults, *[None] * len(rest), *arguments.kw_defaults]
        defaults = [None if node is None else repr(ast.literal_eval(node)).replace("Ellipsis", "...") for node in nodes]
    except (SyntaxError, ValueError):
        raise SchemaError(f"{text!r} is not a parameter list with literal defaults") from None
    named = [(argument, kind) for kind, group in groups.items() for argument in group]
    parameters = [_typed(*pair, default) for pair, default in zip(named, defaults, strict=True)]
    return (*parameters, *([Parameter(arguments.kwarg.arg, VARIADIC, type="Any")] if arguments.kwarg else []))


UFUNC_KEYWORDS = parse(
    "(*, where: Operand = True, casting: str = 'same_kind', order: str = 'K', dtype: DType = None, "
    "subok: bool = True, signature: Any = None)"
)


def with_out(signature: Signature, positional: bool) -> Signature:
    if any(parameter.name == "out" for parameter in signature):
        return signature
    out = Parameter("out", EITHER if positional else KEYWORD, "None", "Out", "Written")
    return tuple(sorted([*signature, out], key=lambda parameter: parameter.kind))


def without_out(signature: Signature) -> Signature:
    """Return the in-place signature. What follows `out` becomes keyword-only, as it would change its position."""
    signature = (replace(signature[0], effect="Written"), *signature[1:])
    names = [parameter.name for parameter in signature]
    if "out" not in names:
        return signature
    position = names.index("out")
    return (*signature[:position], *(replace(parameter, kind=KEYWORD) for parameter in signature[position + 1 :]))


def render(signature: Signature, annotations: dict[str, str] | None = None) -> str:
    """Return the parameter list without the schema's types. With `annotations`, those not named there become Any."""
    parts = []
    for index, parameter in enumerate(signature):
        if parameter.kind == KEYWORD and (index == 0 or signature[index - 1].kind < GATHERED):
            parts.append("*")
        text, equals = {GATHERED: "*", VARIADIC: "**"}.get(parameter.kind, "") + parameter.name, "="
        if annotations is not None:
            text, equals = f"{text}: {annotations.get(parameter.name, 'Any')}", " = "
        parts.append(text if parameter.default is None else f"{text}{equals}{parameter.default}")
        if parameter.kind == POSITIONAL and all(later.kind != POSITIONAL for later in signature[index + 1 :]):
            parts.append("/")
    return f"({', '.join(parts)})"
