"""Define the constants and the parameter structs that the nn kernels share with engine/_ops/nn."""

cdef enum:
    WIDEST = 128  # bytes in a Vec on the widest target; buffers are padded by as much
    LINE = 64  # bytes in a cache line
    PANEL_ROWS = 6  # BAND of vec/gemm.h; a block wastes no work if its rows are a multiple of it
    BATCH = 16  # source rows that `separable` combines in one pass
    CHUNK = 1024  # values of each array that the moments widen at a time

cdef enum:
    WEIGHTED, MEAN, GREATEST, LOCATED  # how `separable` combines a window

cdef enum:
    ADD, PLACE, FETCH  # what `follow` does

cdef enum:
    BAG_SUM, BAG_MEAN, BAG_MAX  # in the order of ATen's numbers

# Along each axis, tap k at position o meets the element o * stride + k * dilation - padding. Positions are numbered
# in C order over the batch and `extent`.
cdef struct Grid:
    Py_ssize_t extent[3]
    Py_ssize_t kernel[3]
    Py_ssize_t stride[3]
    Py_ssize_t dilation[3]
    Py_ssize_t padding[3]

cdef struct Convolution:
    Grid window, plain  # how positions meet the source, and how they meet the result
    Py_ssize_t dtype, positions, tile
    Py_ssize_t interleaved  # whether the tiles of the source have their channels last
    Py_ssize_t row_block, filter_block, rows, filters  # for GEMM; the last two are those of a group
    Py_ssize_t reach  # where taps are offsets: how many of the window's positions past its own an output reads
    Py_ssize_t steps[3]  # for `by_filters`: the window's positions from one output to the next

cdef struct Unfold:
    Grid grid
    Py_ssize_t planes  # that are done together

cdef struct Separable:
    Py_ssize_t mode, dtype
    Py_ssize_t extent[3]
    Py_ssize_t block, tile, buffer_bytes
    Py_ssize_t per_plane  # whether each plane has its own part of the tables
    Py_ssize_t stride, regular_begin, regular_end  # for `slide`: outputs whose windows are alike, and this far apart

cdef struct Remap:
    Py_ssize_t last, unit  # the `unit` bytes under axis `last`, which is not the first, move together
    Py_ssize_t first[64]  # of each axis, as in IndexMap
    Py_ssize_t count[64]
    Py_ssize_t origin[64]

cdef struct Follow:
    Py_ssize_t mode, block  # the block counts channels

cdef struct IndexRange:
    Py_ssize_t start, stop, has_exempt, exempt

cdef struct Bags:
    Py_ssize_t mode, skipped
    Py_ssize_t narrow_entries  # a bag with more entries is reduced in float64, and any other in float32
    Py_ssize_t by_frequency  # for `invert_bags`

cdef struct Moments:
    Py_ssize_t block  # channels in an item

cdef struct Normalisation:
    Py_ssize_t count  # of values in a channel
    Py_ssize_t has_invstd  # whether the given spread is the inverse deviation, and not the variance
    double eps, momentum

cdef struct Likelihood:
    Py_ssize_t ignored, block  # the block counts targets

cdef struct Margins:
    Py_ssize_t squared
    double margin
