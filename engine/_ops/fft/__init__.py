"""Compute discrete Fourier transforms, with the engine's kernel or with SciPy's, on the engine's threads.

metas           the checks, and the steps that a call comes to
steps           what a step is
passes          the order of the steps, and how one is cut into chunks for SciPy
lanes           which steps the engine's kernel takes, and its tables
_shutdown.pyx   what keeps a daemon thread in SciPy's transform from aborting the exit
"""
