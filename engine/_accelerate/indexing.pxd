cimport numpy as cnp
from cpython.object cimport PyObject

from engine._accelerate.route cimport Route

ctypedef PyObject* (*Subscript)(PyObject* array, PyObject* index) noexcept
ctypedef int (*Assignment)(PyObject* array, PyObject* index, PyObject* value) noexcept

cdef bint has_index_array(object index) noexcept
cdef bint is_left_to_numpy(cnp.ndarray array, object index, Py_ssize_t min_size) noexcept
cdef PyObject* get_item(cnp.ndarray array, object index, Subscript original, Py_ssize_t min_size) noexcept
cdef int set_item(cnp.ndarray array, object index, object value, Assignment original, Py_ssize_t min_size) noexcept
