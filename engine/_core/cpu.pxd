from engine._kernels.abi cimport Loop, Transfer


cdef const Transfer* transfer() except NULL
cdef Loop find_loop(str family, str symbol) except NULL
