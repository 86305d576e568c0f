"""Installs the committed tree as a user would, and runs the suite on it outside the checkout.

The build takes the compiler and the ENGINE_ variables from the environment.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WHEEL_LIMIT_BYTES = 20_000_000
BESIDE_THE_CODE = [
    "py.typed", "__init__.pyi", "aten/__init__.pyi", "fft/__init__.pyi", "linalg/__init__.pyi", "nn/__init__.pyi",
    "random/__init__.pyi", "special/__init__.pyi", "capi.pxd", "capi_typed.pxi",
]  # fmt: skip


def run(*command: str | Path, cwd: Path) -> None:
    if subprocess.run(command, cwd=cwd).returncode:
        sys.exit(f"failed in {cwd}: {' '.join(map(str, command))}")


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
    size = wheel.stat().st_size
    print(f"{wheel.name}: {size / 1e6:.1f} MB", flush=True)
    if size > WHEEL_LIMIT_BYTES:
        sys.exit(f"the wheel is larger than {WHEEL_LIMIT_BYTES / 1e6:.0f} MB")
    return wheel


def oldest_dependencies() -> list[str]:
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    return [re.sub(r">=(.+)", r"==\1.*", requirement) for requirement in declared]


def check(options: argparse.Namespace, work: Path) -> None:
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
    parser.add_argument("kind", choices=["sdist", "wheel", "git"])
    parser.add_argument("--python", default=sys.executable, help="the interpreter to install for")
    parser.add_argument("--oldest", action="store_true", help="the oldest dependencies declared, not the newest")
    parser.add_argument("--keep", type=Path, help="work in this new folder, and keep it")
    parser.epilog = "Other arguments go to pytest."
    options, rest = parser.parse_known_args()
    options.pytest = rest
    if options.keep:
        options.keep.mkdir(parents=True)
        check(options, options.keep.resolve())
    else:
        with tempfile.TemporaryDirectory() as work:
            check(options, Path(work))


if __name__ == "__main__":
    main()
