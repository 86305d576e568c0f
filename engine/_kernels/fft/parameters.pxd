cdef enum:
    TILE_POINTS = 64  # of each line, that are put in order and stored at a time
    MAX_STAGES = 24

cdef enum Domains:
    COMPLEX_TO_COMPLEX, REAL_TO_COMPLEX, COMPLEX_TO_REAL

cdef struct Transform:
    Py_ssize_t domains
    Py_ssize_t points  # of the complex transform that is computed: the length, or half of it if one side is real
    Py_ssize_t reads  # elements of a source line, which is cut to as many or filled up with zeros
    Py_ssize_t lines
    Py_ssize_t inverse  # whether the exponent is positive; between complex lines, the table of positions sees to that
    double scale
    Py_ssize_t radices[MAX_STAGES]  # whose product is `points`
