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
import platform
import re
import shlex
import subprocess
import sys
import sysconfig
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
from codegen.targets import of_module  # noqa: E402

GENERATED = Path("engine/_generated")
# Cython's support code, such as its function type, is compiled once into this module. It lacks typed memoryviews,
# which the engine does not use and every import would pay for.
RUNTIME = "engine._generated.cython_runtime"
JOBS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
COMPILER = shlex.split(os.environ.get("CXX") or sysconfig.get_config_var("CXX") or "c++")
EMULATE_AVX512 = os.environ.get("ENGINE_EMULATE_AVX512") == "1"
SANITIZE = os.environ.get("ENGINE_SANITIZE") == "1"

# Results must not depend on what the optimiser contracts or assumes, so there is no -ffast-math or -march=native.
FLAGS = [
    "-std=c++17", "-g0", "-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off", "-fno-math-errno", "-ftrapping-math",
    "-fvisibility=hidden", "-Wno-psabi", "-Wno-unused-function", "-Wno-sign-compare",
    "-Wno-uninitialized",  # GCC 12 warns of its own AVX-512 intrinsics
]  # fmt: skip
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow"] * SANITIZE
SANITIZED = [
    "-O1", "-g1", "-DENGINE_SANITIZE", *SANITIZERS,
    # These keep the build short. A null or wild pointer faults when it is used.
    "-fno-sanitize=null,vptr,object-size,pointer-overflow", "-fno-sanitize-address-use-after-scope",
]  # fmt: skip
OPTIMISATION = SANITIZED if SANITIZE else ["-O3"]
LIGHT_OPTIMISATION = SANITIZED if SANITIZE else ["-O2"]  # outside the kernels no loop needs vectorising
AVX2_FLAGS = ["-mavx2", "-mfma", "-mf16c"]
AVX512_FLAGS = [] if EMULATE_AVX512 else ["-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl"]
# Bytes in a register, and the flags that allow the instructions.
TARGETS = {"baseline": (16, []), "avx2": (32, AVX2_FLAGS), "avx512": (64, AVX2_FLAGS + AVX512_FLAGS)}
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
# A module's initialisation is long and runs once, so it is not worth optimising.
STUB = """// {command}
#ifndef __clang__
#define CYTHON_SMALL_CODE __attribute__((cold, optimize("O0")))
#endif
#define CYTHON_COMPRESS_STRINGS 0
#include "{source}"
"""
DIRECTIVES = {
    "language_level": 3, "cdivision": True, "wraparound": False, "auto_pickle": False,
    "emit_code_comments": False, "boundscheck": False, "freethreading_compatible": True,
}  # fmt: skip


def native_target(possible: list[str]) -> str:
    """Return the best target whose instructions the compiler finds on this CPU."""
    command = [*COMPILER, "-march=native", "-dM", "-E", "-x", "c++", os.devnull]
    macros = subprocess.run(command, capture_output=True, text=True).stdout.lower()
    return [name for name in possible if all(f"__{flag[2:]}__" in macros for flag in TARGETS[name][1])][-1]


def chosen_targets() -> list[str]:
    possible = list(TARGETS) if platform.machine().lower() in ("x86_64", "amd64") else ["baseline"]
    wanted = os.environ.get("ENGINE_TARGETS", "").replace(",", " ").split() or possible
    wanted = [native_target(possible) if name == "native" else name for name in wanted]
    if unknown := set(wanted) - set(possible):
        sys.exit(f"ENGINE_TARGETS: cannot build {', '.join(sorted(unknown))} here, only {', '.join(possible)}")
    return [target for target in possible if target in wanted]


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


def openmp_flags() -> list[str]:
    if os.environ.get("ENGINE_OPENMP") != "0":
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "probe.cpp")
            source.write_text("#include <omp.h>\nint main() { return omp_in_parallel(); }\n")
            command = [*COMPILER, "-fopenmp", str(source), "-o", str(source.with_suffix(""))]
            if subprocess.run(command, capture_output=True).returncode == 0:
                return ["-fopenmp"]
    print("warning: building without OpenMP; the engine will run on one thread", file=sys.stderr)
    return []


def headers_of(source: str) -> list[str]:
    """Return the project's headers that a C++ file includes, at any depth."""
    found: set[Path] = set()
    pending = [Path(source)]
    while pending:
        path = pending.pop()
        for name in re.findall(r'^#include "(.+)"', path.read_text(encoding="utf-8"), re.MULTILINE):
            header = Path(name if name.startswith("engine/") else os.path.normpath(path.parent / name))
            if header.is_file() and header not in found:
                found.add(header)
                pending.append(header)
    return sorted(map(str, found))


def compile_through_stub(name: str, source: str, flags: list[str], link_flags: list[str]) -> Extension:
    """Return an extension whose source is a stub that includes `source`.

    Extensions that shared a source would overwrite each other's objects. The flags in the stub make a change of flags
    a change of source.
    """
    stub = Path("build/stubs", f"{name}.cpp")
    write_if_changed(stub, STUB.format(command=" ".join(COMPILER + flags), source=source))
    return Extension(
        name,
        [str(stub)],
        depends=[source, *headers_of(source)],
        include_dirs=[".", numpy.get_include()],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_2_0_API_VERSION"), ("NPY_TARGET_VERSION", "NPY_2_0_API_VERSION")],
        extra_compile_args=FLAGS + flags,
        extra_link_args=link_flags + SANITIZERS,
        language="c++",
    )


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
        if name not in gains:
            openmp = openmp_flags() if name == "engine._parallel.pool" else []
            last.append(compile_through_stub(name, source, LIGHT_OPTIMISATION + openmp, openmp))
            continue
        for target in sorted({built_for(target, gains[name]) for target in targets}):
            width, flags = TARGETS[target]
            flags = [*OPTIMISATION, *flags, f"-DENGINE_TARGET={target}", f"-DENGINE_VECTOR_BYTES={width}"]
            flags += ["-DENGINE_EMULATE_AVX512"] * (EMULATE_AVX512 and target == "avx512")
            write_if_changed(GENERATED / target / "__init__.py", "")
            first.append(compile_through_stub(f"engine._generated.{target}.{Path(source).stem}", source, flags, []))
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
        groups = [modules for modules in stale.values() if len(modules) >= MIN_SHARING_HEADERS]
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
    targets = chosen_targets()
    lower_targets = {
        target: {path.stem: built_for(target, gains) for path, gains in kernels.items() if target not in gains}
        for target in targets
    }
    compiler = subprocess.run([*COMPILER, "--version"], capture_output=True, text=True).stdout.partition("\n")[0]
    version = re.findall(r'^version = "(.+)"', (ROOT / "pyproject.toml").read_text(), re.MULTILINE)[0]
    facts = {"version": version, "compiler": compiler, "cython": Cython.__version__, "numpy": numpy.__version__}
    text = render("build.py", targets=(*targets,), lower_targets=lower_targets, emulates_avx512=EMULATE_AVX512, **facts)
    write_if_changed(GENERATED / "build.py", text)
    setup(ext_modules=extensions(kernels, targets), cmdclass={"build_ext": ParallelBuild})


if __name__ == "__main__":
    main()
