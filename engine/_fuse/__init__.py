"""`engine.fuse`. Imports run downwards in this list.

fused.py       the decorator's object: arguments, the caches, `out=`, `explain` and pickling
tracing.py     runs a function on proxies
tracers.py     the proxies for arrays and scalars
calls.py       decides what becomes of a call on them
recording.py   makes its nodes
stages.py      cuts a graph into steps for given shapes
assembly.py    turns elementwise nodes into one op
chains.py      joins its plain arithmetic
values.py      its instructions
graph.py       the nodes
runner.pyx     finds a call's schedule and runs its steps
program.pyx    the loop that runs other loops, tile by tile
"""
