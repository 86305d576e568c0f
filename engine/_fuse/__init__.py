"""Implement `engine.fuse`. Imports run downwards in this list.

api.py           the decorator's object: arguments, the caches, `out=`, `explain` and pickling
tracing.py       runs a function on proxies
proxy.py         the proxies for arrays and scalars
calls.py         decides what becomes of a call on proxies
recording.py     makes the nodes of such a call
scheduler.py     cuts a graph into steps for given shapes
lowering.py      turns elementwise nodes into one op, a stage
instructions.py  a stage's instructions, and their runs of cheap ops
codegen/         generates machine code for such a run
runner.pyx       finds a call's schedule and runs its steps
ir.py            the graph and its nodes
interpreter.pyx  the loop that runs other loops, tile by tile
"""
