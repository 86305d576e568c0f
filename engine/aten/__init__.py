"""The ops under the names and signatures of `torch.ops.aten`. Promotion, `out=` and errors are NumPy's."""

from engine import _assembly

_assembly.publish(globals(), "aten")
