"""Compute discrete Fourier transforms. SciPy transforms; the engine's threads share out the lines, a chunk at a time.

metas           the checks, and the steps that a call comes to
passes          how a step is cut into chunks, and when a chunk goes through a buffer
_shutdown.pyx   what keeps a daemon thread in a transform from aborting the exit
"""
