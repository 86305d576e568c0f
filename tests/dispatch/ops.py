"""Makes ops for tests, as the generator makes them from ops.yaml."""

from codegen import signatures
from engine._core.schema import OpSpec, Overload
from engine._dispatch.structured_op import StructuredOp


class _Spec(OpSpec):
    def function(self, role):
        return self.functions[role]


def make_op(declaration, *functions, **fields):
    """A composite from one function, or a structured op from a meta and an impl."""
    name, _, rest = declaration.partition("(")
    kind, roles = ("composite", ["composite"]) if len(functions) == 1 else ("structured", ["meta", "impl"])
    spec = _Spec(name, "", kind, 0, 1, functions=dict(zip(roles, functions, strict=True)), **fields)
    return StructuredOp(spec, Overload.from_row(((name,), [p.row for p in signatures.parse(f"({rest}")], False)), None)
