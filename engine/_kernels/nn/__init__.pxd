"""Hold the kernels of the nn ops that are not elementwise: each .pyx is a module, and each _*.pxd a shared part."""
