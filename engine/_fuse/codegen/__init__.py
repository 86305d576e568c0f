"""Generate machine code for the runs of cheap ops in a stage. docs/internals/generated-loops.md explains the design.

kernels.py     chooses the target, and makes and caches the code of a run for each layout of its operands
launch.pyx     holds code in executable pages, and picks and calls the right variant
formulas.py    writes each cheap op in the operations of `vectors.Builder`
complexes.py   does so for complex numbers, as pairs of vectors
vectors.py     the target-independent form of a loop, and its builder
allocation.py  assigns registers, and spills
selection.py   chooses AVX2 and AVX-512 instructions for the builder's operations
control.py     puts x86-64 loops over columns and rows around the allocated instructions
encoding.py    turns x86-64 instructions into bytes
"""
