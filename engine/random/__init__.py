"""The names of `numpy.random`. One that is not a native op resolves to NumPy's own object."""

from engine import _assembly

_assembly.publish(globals(), "random", borrow_from="numpy.random")
