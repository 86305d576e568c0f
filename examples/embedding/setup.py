"""There is nothing to link against, and no flag for OpenMP or SIMD."""

from backend import engine_requirement
from Cython.Build import cythonize
from setuptools import setup

import engine
from engine.vec.build import extensions

scalar = cythonize(["robust/losses.pyx", "robust/rbf.pyx"], include_path=[engine.get_include()], language_level=3)
setup(ext_modules=scalar + extensions("robust/formulas.pyx"), install_requires=["numpy", *engine_requirement()])
