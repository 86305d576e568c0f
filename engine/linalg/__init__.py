"""The names of `numpy.linalg`. One that is not a native op resolves to NumPy's own object."""

from engine import _assembly

_assembly.publish(globals(), "linalg", borrow_from="numpy.linalg")
