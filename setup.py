"""Generate the kernel modules from ops.yaml, and compile each once per instruction set that it gains from.

ENGINE_OPENMP=0           builds without OpenMP, as a compiler that lacks it does
ENGINE_TARGETS=avx2       builds only these targets; the default is all that the architecture has
ENGINE_TARGETS=native     builds only the best target that this CPU runs, as `make demo` does
ENGINE_EMULATE_AVX512=1   builds the AVX-512 target from AVX2 instructions, to test it on a CPU without AVX-512
ENGINE_SANITIZE=1         builds with ASan and UBSan, as `make sanitize` does in a copy of the tree
"""

from __future__ import annotations

import compileall
import gc
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import Cython
import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.modified import newer_group

ROOT = Path(__file__).resolve().parent
sys.path.insert(0, str(ROOT))

from codegen.emit import generate, render, write_if_changed  # noqa: E402
from codegen.schema import SchemaError  # noqa: E402
from codegen.targets import TARGETS, compiling, of_module  # noqa: E402

GENERATED = Path("engine/_generated")
# Cython's support code, such as its function type, is compiled once into this module. It lacks typed memoryviews,
# which the engine does not use and every import would pay for.
RUNTIME = "engine._generated.cython_runtime"
JOBS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
# The flags with which to compile and to link. Apple's compiler has no driver option for OpenMP, and no library.
OPENMP_FLAGS = [(["-fopenmp"], ["-fopenmp"]), (["-Xpreprocessor", "-fopenmp"], ["-lomp"])]
USERS_FLAGS = [("CPPFLAGS", "CXXFLAGS"), ("LDFLAGS",)]
MACROS: list[tuple[str, str | None]] = [
    ("NPY_NO_DEPRECATED_API", "NPY_2_0_API_VERSION"),
    ("NPY_TARGET_VERSION", "NPY_2_0_API_VERSION"),
]
COMMON_HEADERS = """
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <utility>
#ifndef ENGINE_TARGET
#include <complex>
#elif defined(__AVX2__)
#include <immintrin.h>
#endif
"""
MIN_SHARING_HEADERS = 4
DIRECTIVES = {
    "language_level": 3, "cdivision": True, "wraparound": False, "auto_pickle": False,
    "emit_code_comments": False, "boundscheck": False, "freethreading_compatible": True,
}  # fmt: skip


def find_kernels(generated: list[str]) -> dict[Path, tuple[str, ...]]:
    """Return the source of each kernel module, with the targets that it gains from."""
    paths = [GENERATED / f"{name}.pyx" for name in generated] + sorted(Path("engine/_kernels").glob("*/*.pyx"))
    stems = [path.stem for path in paths]
    if clashing := [str(path) for path in paths if stems.count(path.stem) > 1]:
        sys.exit(f"error: kernel modules must have different names: {', '.join(clashing)}")
    return {path: of_module(path) for path in paths}


def built_for(target: str, gains_from: tuple[str, ...]) -> str:
    """Return the target of the module that serves `target`. It is the same in every build, so builds share work."""
    return target if target in gains_from else gains_from[-1]


def openmp_flags() -> tuple[list[str], list[str]]:
    """Return the flags to compile and to link with OpenMP. The probe gets the user's flags, as the modules do."""
    before, after = (shlex.split(" ".join(os.environ.get(name, "") for name in names)) for names in USERS_FLAGS)
    if sys.platform == "darwin":  # libomp must exist for each architecture
        before += [word for name in sorted(compiling.architectures()) for word in ("-arch", name)]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.cpp")
        source.write_text("#include <omp.h>\nint main() { return omp_in_parallel(); }\n")
        for flags, link_flags in OPENMP_FLAGS * (os.environ.get("ENGINE_OPENMP") != "0"):
            command = [*compiling.COMPILER, *before, *flags, str(source), "-o", f"{folder}/probe", *after, *link_flags]
            if subprocess.run(command, capture_output=True).returncode == 0:
                return flags, link_flags
    print("warning: building without OpenMP; the engine will run on one thread", file=sys.stderr)
    return [], []


def module_name(path: Path) -> str:
    return ".".join(path.with_suffix("").parts)


def translate(paths: list[Path]) -> dict[str, str]:
    """Run Cython where needed, and return the C++ file of each module and of the runtime, the largest first."""
    gc.set_threshold(100_000)  # collecting as often as usual takes a sixth of Cython's time
    modules = cythonize(
        [Extension(module_name(path), [str(path)], language="c++") for path in paths]
        + [Extension(RUNTIME, [f"{RUNTIME.replace('.', '/')}.cpp"])],
        build_dir="build/cython",
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=RUNTIME,
        shared_utility_features_disabled=["MemoryView"],
        nthreads=JOBS if sys.platform == "linux" else 0,  # elsewhere the workers would run this file again
    )
    modules.sort(key=lambda module: -os.path.getsize(module.sources[0]))
    return {module.name: module.sources[0] for module in modules}


def extensions(kernels: dict[Path, tuple[str, ...]], targets: list[str]) -> list[Extension]:
    """Return the extensions, the slow ones to compile first, so that no core waits long for the last."""
    others = sorted(path for path in Path("engine").rglob("*.pyx") if path.parts[1] not in ("_generated", "_kernels"))
    gains = {module_name(path): gains_from for path, gains_from in kernels.items()}
    first, last = [], []
    for name, source in translate([*kernels, *others]).items():
        module = Extension(name, [source], include_dirs=[numpy.get_include()], define_macros=MACROS)
        if name not in gains:
            openmp, module.extra_link_args = openmp_flags() if name == "engine._parallel.pool" else ([], [])
            last.append(compiling.variant(module, name, compiling.optimisation(2) + openmp))  # no loop needs -O3
            continue
        for target in sorted({built_for(target, gains[name]) for target in targets}):
            write_if_changed(GENERATED / target / "__init__.py", "")
            for_target = f"engine._generated.{target}.{Path(source).stem}"
            first.append(compiling.variant(module, for_target, compiling.target_flags(target)))
    return first + last


def remove_stale_modules(root: Path, made: list[str]) -> None:
    """Remove what an earlier build left under `root`: an import could find it in place of today's module.

    A kernel module stays for the targets that this build leaves out, so that a later build need not make it again.
    """

    def any_target(name: str) -> str:
        return re.sub(rf"\._generated\.({'|'.join(TARGETS)})\.", "._generated.*.", name)

    wanted = set(map(any_target, made))
    for path in root.glob("engine/**/*.so"):
        if any_target(".".join(path.relative_to(root).with_name(path.name.partition(".")[0]).parts)) not in wanted:
            path.unlink()
    for path in root.glob("engine/**/*.py"):
        if not path.relative_to(root).exists():
            path.unlink()


class ParallelBuild(build_ext):
    def finalize_options(self) -> None:
        super().finalize_options()
        self.parallel = self.parallel or JOBS

    def build_extensions(self) -> None:
        """Precompile the headers that modules share: reading them takes longer than compiling a small module."""
        stale = defaultdict(list)
        for module in self.extensions:
            if newer_group([*module.sources, *module.depends], self.get_ext_fullpath(module.name), "newer"):
                stale[tuple(module.extra_compile_args)].append(module)
        can_share = len(compiling.architectures()) == 1  # a precompiled header serves one architecture
        groups = [modules for modules in stale.values() if can_share and len(modules) >= MIN_SHARING_HEADERS]
        with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(JOBS) as pool:
            headers = [Path(folder, f"common{number}.cpp") for number in range(len(groups))]
            list(pool.map(self.share_headers, groups, headers))
            super().build_extensions()

    def share_headers(self, modules: list[Extension], header: Path) -> None:
        first = modules[0]
        header.write_text(COMMON_HEADERS)
        (compiled,) = self.compiler.compile(
            [str(header)],
            output_dir=str(header.parent),
            macros=[*first.define_macros],
            extra_preargs=["-x", "c++-header"],
            extra_postargs=first.extra_compile_args,
        )
        os.rename(compiled, f"{header}.gch")
        for module in modules:
            module.extra_compile_args = [*module.extra_compile_args, "-include", str(header)]

    def run(self) -> None:
        for root in (self.build_lib, os.curdir) if self.inplace else (self.build_lib,):
            remove_stale_modules(Path(root), [module.name for module in self.extensions])
        super().run()
        # As an installer would. Where Python may not write bytecode, each import would compile the op table.
        if self.inplace:
            compileall.compile_dir("engine", quiet=1)


def main() -> None:
    try:
        kernels = find_kernels(generate(ROOT))
    except SchemaError as error:
        sys.exit(f"error: {error}")
    targets = compiling.chosen_targets()
    lower_targets = {
        target: {path.stem: built_for(target, gains) for path, gains in kernels.items() if target not in gains}
        for target in targets
    }
    compiler = subprocess.check_output([*compiling.COMPILER, "--version"], text=True).partition("\n")[0]
    version = re.findall(r'^version = "(.+)"', (ROOT / "pyproject.toml").read_text(), re.MULTILINE)[0]
    facts = {"version": version, "compiler": compiler, "cython": Cython.__version__, "numpy": numpy.__version__}
    emulates = compiling.EMULATE_AVX512
    text = render("build.py", targets=(*targets,), lower_targets=lower_targets, emulates_avx512=emulates, **facts)
    write_if_changed(GENERATED / "build.py", text)
    setup(ext_modules=extensions(kernels, targets), cmdclass={"build_ext": ParallelBuild})


if __name__ == "__main__":
    main()
