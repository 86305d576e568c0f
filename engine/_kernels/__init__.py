"""The kernels. They know pointers, byte strides and counts, and nothing above them.

abi.h          the loop type, and what else the iterator and the kernels agree on
vec/           Vec[T] and its primitives; the driver that makes a formula a loop; casts and copies
reducer.h      the same for reductions and scans; task.pxd for other kernels; chain.pxd for chains of arithmetic
*.pyx          modules that publish kernels by address; each is compiled once per target
<family>/      inline functions in .pxd files; the elementwise formulas of a folder make one module per target
"""
