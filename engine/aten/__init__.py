"""Provide the ops under the names and signatures of `torch.ops.aten`. Promotion, `out=` and errors are NumPy's."""

from engine._dispatch import namespaces

namespaces.publish(globals(), "aten")
