"""The kernels. They know pointers, byte strides and counts, and nothing above them.

abi.h          the loop type, and what else the iterator and the kernels agree on
vec/           Vec[T] and its primitives; the driver that makes a formula a loop; casts and copies
transfer.pyx   the module that publishes those casts and copies
<family>/      formulas, as inline functions in .pxd files; each folder is compiled to one module per target
"""
