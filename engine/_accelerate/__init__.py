"""Run unchanged NumPy code on the engine. Imports run downwards in this list.

api.py        `accelerate`, and the other ways to turn it on
profile.py    `profile` and its report
tensor.py     `Tensor`, with its compiled methods in subclass.pyx and its reuse of operands in temporaries.pyx
targets.py    finds what to hook in NumPy and SciPy
hooks.pyx     swaps the pointers
routes.py     has the Route of each function and method
indexing.pyx  routes indexing and assignment
methods.pyx   adapts ndarray's methods to ops
route.pyx     decides between the engine and NumPy for one call
"""
