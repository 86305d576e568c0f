"""`engine.fuse`. Imports run downwards in this list.

fused.py       the decorator's object: arguments, the caches, `out=`, `explain` and pickling
tracers.py     the stand-ins for arrays and scalars that a function is traced with
recording.py   turns a call on such stand-ins into nodes
stages.py      cuts a graph into steps for given shapes
assembly.py    turns elementwise nodes into one op
chains.py      joins its plain arithmetic
values.py      its instructions
graph.py       the nodes
runner.pyx     finds a call's schedule and runs its steps
program.pyx    the loop that runs other loops, tile by tile
"""
