"""Install the committed tree as a user would, and run the suite on it outside the checkout.

The build takes the compiler and the ENGINE_ variables from the environment. The kind `numpy` builds nothing: it tests
the engine that Python already imports with each minor version of NumPy.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WHEEL_LIMIT_BYTES = 20_000_000
HOOK_TESTS = ["tests/accelerate", "tests/fuse"]
BESIDE_THE_CODE = [
    "py.typed", "__init__.pyi", "aten/__init__.pyi", "fft/__init__.pyi", "linalg/__init__.pyi", "nn/__init__.pyi",
    "random/__init__.pyi", "special/__init__.pyi", "capi.pxd", "capi_typed.pxi",
]  # fmt: skip


def run(*command: str | Path, cwd: Path) -> None:
    if subprocess.run(command, cwd=cwd).returncode:
        sys.exit(f"failed in {cwd}: {' '.join(map(str, command))}")


def repaired(wheel: Path, python: Path, work: Path) -> Path:
    """Return the wheel as cibuildwheel would publish it, with its own copy of libgomp."""
    run(python, "-m", "pip", "install", "--quiet", "auditwheel", "patchelf", cwd=work)
    path = f"PATH={python.parent}{os.pathsep}{os.environ['PATH']}"
    run("env", path, "auditwheel", "repair", "--wheel-dir", "repaired", wheel, cwd=work)
    (wheel,) = work.glob("repaired/*.whl")
    return wheel


def distribution(kind: str, python: Path, work: Path) -> str | Path:
    """What to give to `pip install`. The wheel is built from the sdist."""
    if kind == "git":
        return f"git+{ROOT.as_uri()}"
    run("git", "clone", "--quiet", ROOT, "clone", cwd=work)
    run(python, "-m", "build", "--quiet", "--sdist", "--outdir", work, "clone", cwd=work)
    (sdist,) = work.glob("*.tar.gz")
    if kind == "sdist":
        return sdist
    run(python, "-m", "pip", "wheel", "--quiet", "--no-deps", sdist, cwd=work)
    (wheel,) = work.glob("*.whl")
    wheel = repaired(wheel, python, work) if kind == "manylinux" else wheel
    size = wheel.stat().st_size
    print(f"{wheel.name}: {size / 1e6:.1f} MB", flush=True)
    if size > WHEEL_LIMIT_BYTES:
        sys.exit(f"the wheel is larger than {WHEEL_LIMIT_BYTES / 1e6:.0f} MB")
    return wheel


def oldest_dependencies() -> list[str]:
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    return [re.sub(r">=(.+)", r"==\1.*", requirement) for requirement in declared]


def numpy_minors(python: str) -> list[str]:
    """Return each supported minor version of NumPy that has a wheel for this Python, the oldest first."""
    command = [python, "-m", "pip", "index", "versions", "--json", "--only-binary=:all:", "numpy"]
    versions = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["versions"]
    (oldest,) = [pin.removeprefix("numpy==") for pin in oldest_dependencies() if pin.startswith("numpy==")]
    first, *found = [tuple(map(int, version.split(".")[:2])) for version in (oldest, *versions)]
    return [f"{major}.{minor}" for major, minor in sorted({*found}) if (major, minor) >= first]


def check_each_numpy(options: argparse.Namespace, work: Path) -> None:
    """Put each NumPy, with the newest SciPy and ml_dtypes that accept it, ahead of those that are installed."""
    failed = []
    for minor in options.numpy or numpy_minors(options.python):
        install = (options.python, "-m", "pip", "install", "--quiet", "--only-binary=:all:", "--no-compile")
        folder = work / minor / "site-packages"  # by that name `fuse` tells a library from the user's code
        run(*install, "--target", folder, f"numpy=={minor}.*", "scipy", "ml_dtypes", cwd=work)
        path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
        python = ("env", f"PYTHONPATH={path}", options.python)
        run(*python, "-m", "engine", "info", cwd=Path.cwd())
        if subprocess.run([*python, "-m", "pytest", "-q", *(options.pytest or HOOK_TESTS)]).returncode:
            failed.append(minor)
    if failed:
        sys.exit(f"failed with NumPy {', '.join(failed)}")


def check_install(options: argparse.Namespace, work: Path) -> None:
    run(options.python, "-m", "venv", "venv", cwd=work)
    python, suite = work / "venv/bin/python", work / "suite"
    install = (python, "-m", "pip", "install", "--quiet")
    run(*install, "pip>=25.1", "build", cwd=work)
    run("git", "clone", "--quiet", ROOT, suite, cwd=work)
    (suite / "engine/__init__.py").unlink()  # some tests read the sources, but none may import them
    pins = oldest_dependencies() if options.oldest else []
    run(*install, distribution(options.kind, python, work), *pins, "--group", "build", "--group", "test", cwd=suite)
    (package,) = work.glob("venv/lib/*/site-packages/engine")
    if missing := [name for name in BESIDE_THE_CODE if not (package / name).is_file()]:
        sys.exit(f"not installed: {', '.join(missing)}")
    run(python, "-m", "engine", "info", cwd=suite)
    run(python, "-m", "pytest", "-q", *options.pytest, cwd=suite)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.packages", description=__doc__)
    parser.add_argument("kind", choices=["sdist", "wheel", "manylinux", "git", "numpy"])
    parser.add_argument("--python", default=sys.executable, help="the interpreter to install for")
    parser.add_argument("--oldest", action="store_true", help="the oldest dependencies declared, not the newest")
    parser.add_argument("--numpy", action="append", metavar="2.N", help="for the kind `numpy`: only this version")
    parser.add_argument("--keep", type=Path, help="work in this new folder, and keep it")
    parser.epilog = "Other arguments go to pytest."
    options, rest = parser.parse_known_args()
    options.pytest = rest
    check = check_each_numpy if options.kind == "numpy" else check_install
    if options.keep:
        options.keep.mkdir(parents=True)
        check(options, options.keep.resolve())
    else:
        with tempfile.TemporaryDirectory() as work:
            check(options, Path(work))


if __name__ == "__main__":
    main()
