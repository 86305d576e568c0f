"""Publish the kernels of convolution and polynomials."""

from engine._kernels.statistics._correlation cimport correlate
from engine._kernels.statistics._horner cimport horner
from engine._kernels.statistics.parameters cimport BLOCK_VECTORS
from engine._kernels.vec cimport f64

addresses = {
    "correlate": <size_t>&correlate, "horner": <size_t>&horner, "block_bytes": <int>BLOCK_VECTORS * sizeof(f64),
}
