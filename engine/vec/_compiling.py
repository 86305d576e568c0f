"""Compile one C++ file once per instruction set, for the engine's own build and for its users'.

setup.py loads this file before the engine is built, so it imports nothing from the engine. The environment variables
are described in docs/internals/architecture.md.
"""

from __future__ import annotations

import copy
import os
import platform
import re
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

from setuptools import Extension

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
AVX2_FLAGS = ["-mavx2", "-mfma", "-mf16c"]
AVX512_FLAGS = [] if EMULATE_AVX512 else ["-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl"]
# Bytes in a register, and the flags that allow the instructions.
TARGETS = {"baseline": (16, []), "avx2": (32, AVX2_FLAGS), "avx512": (64, AVX2_FLAGS + AVX512_FLAGS)}
# A module's initialisation is long and runs once, so it is not worth optimising.
STUB = """// {command}
#ifndef __clang__
#define CYTHON_SMALL_CODE __attribute__((cold, optimize("O0")))
#endif
#define CYTHON_COMPRESS_STRINGS 0
#include "{source}"
"""


def architectures() -> set[str]:
    """Return the architectures that are compiled for. Apple's compiler takes several at once, as `-arch` flags."""
    own = os.environ.get("CXXFLAGS", sysconfig.get_config_var("CFLAGS"))  # setuptools takes one or the other
    flags = os.environ.get("ARCHFLAGS") or f"{shlex.join(COMPILER)} {own} {os.environ.get('CPPFLAGS', '')}"
    return {*re.findall(r"(?:^|\s)-arch\s+(\S+)", flags)} or {platform.machine().lower()}


def _native_target(possible: list[str]) -> str:
    """Return the best target whose instructions the compiler finds on this CPU."""
    command = [*COMPILER, "-march=native", "-dM", "-E", "-x", "c++", os.devnull]
    macros = subprocess.run(command, capture_output=True, text=True).stdout.lower()
    return [name for name in possible if all(f"__{flag[2:]}__" in macros for flag in TARGETS[name][1])][-1]


def chosen_targets() -> list[str]:
    """Return the targets to build: those that `ENGINE_TARGETS` names, or all that the architecture has."""
    possible = list(TARGETS) if architectures() <= {"x86_64", "amd64"} else ["baseline"]
    wanted = os.environ.get("ENGINE_TARGETS", "").replace(",", " ").split() or possible
    wanted = [_native_target(possible) if name == "native" else name for name in wanted]
    if unknown := set(wanted) - set(possible):
        sys.exit(f"ENGINE_TARGETS: cannot build {', '.join(sorted(unknown))} here, only {', '.join(possible)}")
    return [target for target in possible if target in wanted]


def optimisation(level: int) -> list[str]:
    return SANITIZED if SANITIZE else [f"-O{level}"]


def target_flags(target: str) -> list[str]:
    """Return what a kernel module is compiled with for a target, beside FLAGS."""
    width, flags = TARGETS[target]
    emulation = ["-DENGINE_EMULATE_AVX512"] * (EMULATE_AVX512 and target == "avx512")
    return [*optimisation(3), *flags, f"-DENGINE_TARGET={target}", f"-DENGINE_VECTOR_BYTES={width}", *emulation]


def write_if_changed(path: Path, text: str) -> None:
    """Write a file, but leave its date alone if it has this text, so that nothing is rebuilt for it."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def _headers_of(source: str, folders: list[str]) -> list[str]:
    """Return the headers in quotes that a C++ file includes, at any depth, from its own folder or from `folders`."""
    found: set[str] = set()
    pending = [source]
    while pending:
        path = Path(pending.pop())
        for name in re.findall(r'^#include "(.+)"', path.read_text(encoding="utf-8", errors="replace"), re.MULTILINE):
            places = [os.path.normpath(Path(folder, name)) for folder in (str(path.parent), *folders)]
            if (header := next(filter(os.path.isfile, places), None)) and header not in found:
                found.add(header)
                pending.append(header)
    return sorted(found)


def variant(module: Extension, name: str, flags: list[str], engine_folder: str = os.curdir) -> Extension:
    """Return an extension `name` that compiles the translated `module` with more flags, through a stub.

    Extensions that shared a source would overwrite each other's objects. The flags in the stub make a change of flags
    a change of source.
    """
    made, stubs = copy.copy(module), []
    made.depends = [*module.depends]
    for number, source in enumerate(map(str, module.sources)):
        if not source.endswith((".cpp", ".cc", ".cxx")):
            raise ValueError(f"{module.name}: each source is compiled as C++ for each target, and {source} is not C++")
        stubs.append(Path("build/stubs", f"{name}{f'.{number}' * bool(number)}.cpp"))
        write_if_changed(stubs[-1], STUB.format(command=" ".join(COMPILER + flags), source=source))
        made.depends += [source, *_headers_of(source, [engine_folder])]
    made.name, made.sources, made.language = name, [*map(str, stubs)], "c++"
    made.include_dirs = [*dict.fromkeys([os.curdir, engine_folder, *module.include_dirs])]
    made.extra_compile_args = [*FLAGS, *flags, *module.extra_compile_args]
    made.extra_link_args = [*module.extra_link_args, *SANITIZERS]
    return made
