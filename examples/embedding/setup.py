"""There is nothing to link against, and no flag for OpenMP or SIMD."""

from Cython.Build import cythonize
from setuptools import setup

import engine

setup(ext_modules=cythonize("robust/*.pyx", include_path=[engine.get_include()], language_level=3))
