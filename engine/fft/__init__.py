"""The names of `numpy.fft`. One that is not a native op resolves to NumPy's own object."""

from engine import _assembly

_assembly.publish(globals(), "fft", borrow_from="numpy.fft")
