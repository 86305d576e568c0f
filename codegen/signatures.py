"""Parameter lists, as ops.yaml writes them: Python syntax with literal defaults."""

from __future__ import annotations

import ast
from dataclasses import dataclass, replace

from codegen.errors import SchemaError, require

POSITIONAL, EITHER, KEYWORD = range(3)


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: int
    default: str | None = None


Signature = tuple[Parameter, ...]

UFUNC_KEYWORDS = tuple(
    Parameter(name, KEYWORD, repr(default))
    for name, default in [
        ("where", True), ("casting", "same_kind"), ("order", "K"), ("dtype", None), ("subok", True),
        ("signature", None),
    ]
)  # fmt: skip


def parse(text: object) -> Signature:
    try:
        compile(f"def f{text}: pass", "signature", "exec")  # unlike parsing, this finds repeated names
        function = ast.parse(f"def f{text}: pass").body[0]
        assert isinstance(function, ast.FunctionDef)
        arguments = function.args
        groups = {POSITIONAL: arguments.posonlyargs, EITHER: arguments.args, KEYWORD: arguments.kwonlyargs}
        missing = len(arguments.posonlyargs) + len(arguments.args) - len(arguments.defaults)
        nodes = [*[None] * missing, *arguments.defaults, *arguments.kw_defaults]
        defaults = [None if node is None else repr(ast.literal_eval(node)) for node in nodes]
    except (SyntaxError, ValueError):
        raise SchemaError(f"{text!r} is not a parameter list with literal defaults") from None
    require(not arguments.vararg and not arguments.kwarg, f"{text!r} must name all of its parameters")
    named = [(argument.arg, kind) for kind, group in groups.items() for argument in group]
    return tuple(Parameter(name, kind, default) for (name, kind), default in zip(named, defaults, strict=True))


def with_out(signature: Signature, positional: bool) -> Signature:
    if any(parameter.name == "out" for parameter in signature):
        return signature
    out = Parameter("out", EITHER if positional else KEYWORD, "None")
    return tuple(sorted([*signature, out], key=lambda parameter: parameter.kind))


def without_out(signature: Signature) -> Signature:
    """What follows `out` can then be given by keyword only, as it would otherwise change its position."""
    names = [parameter.name for parameter in signature]
    if "out" not in names:
        return signature
    position = names.index("out")
    return (*signature[:position], *(replace(parameter, kind=KEYWORD) for parameter in signature[position + 1 :]))


def render(signature: Signature, annotations: dict[str, str] | None = None) -> str:
    """The parameter list. With `annotations`, a parameter that they do not name is annotated as Any."""
    parts = []
    for index, parameter in enumerate(signature):
        if parameter.kind == KEYWORD and (index == 0 or signature[index - 1].kind != KEYWORD):
            parts.append("*")
        text, equals = parameter.name, "="
        if annotations is not None:
            text, equals = f"{text}: {annotations.get(text, 'Any')}", " = "
        parts.append(text if parameter.default is None else f"{text}{equals}{parameter.default}")
        if parameter.kind == POSITIONAL and all(later.kind != POSITIONAL for later in signature[index + 1 :]):
            parts.append("/")
    return f"({', '.join(parts)})"
