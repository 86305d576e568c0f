"""Provide the names of `numpy.fft`. A name that is not a native op resolves to NumPy's own object."""

from engine._dispatch import namespaces

namespaces.publish(globals(), "fft", borrow_from="numpy.fft")
