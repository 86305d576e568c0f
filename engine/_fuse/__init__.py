"""Implement `engine.fuse`; docs/internals/recording.md explains it. Imports run downwards in this list.

api.py           the decorator's object: converting arguments, `out=`, `explain` and pickling
lists.py         a list of numbers that also acts as an array
runner.pyx       one call: opens a window, watches NumPy's calls, and closes it
replay.pyx       replays a pure formula's stages; purity.py proves that it may
observers.py     follow a call for `strict`, `explain`, meta arrays and Dask
proxy.pyx        the type of the proxies
calls.pyx        decides whether a call is recorded, makes a view, or runs at once
lending.pyx      gives arrays to other code, and turns proxies into ndarrays
selections.pyx   records assignments, masks and gathers
recording.pyx    records elementwise calls, rolls and reductions
addressing.pyx   moves views and rolls onto the arrays that a node reads
scheduler.pyx    chooses what is computed together and what is stored
launching.pyx    calls stages on boxes and strips
frames.pyx       where the program stands; reach.pyx and bytecode.py find that out
graph.pyx        nodes, buffers and windows
rows.py          the deferred ops that are not elementwise
stages.py        resolves kernels, and compiles each structure once
lowering.py      turns the nodes of ir.py into one op, a stage
instructions.py  a stage's instructions, and their runs of cheap ops
codegen/         generates machine code for such a run
interpreter.pyx  the loop that runs other loops, tile by tile
"""
