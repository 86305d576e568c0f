"""Hold the kernels of convolution and polynomials, which series.pyx publishes."""
