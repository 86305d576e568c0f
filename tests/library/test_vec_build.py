"""The manual's formulas with setuptools and Meson, the choice of a build, and what must not change."""

import hashlib
import platform
import re
import shutil
import sys
from pathlib import Path

import pytest

import engine
from engine._core.cpu import supported_targets
from engine.vec import _compiling
from tests.conftest import ROOT
from tests.library.building import run_in
from tests.test_docs import blocks

PAGE = ROOT / "docs/guide/formulas.md"
LOADED = "import potentials; print([line.split('/')[-1] for line in open('/proc/self/maps') if '/_potentials' in line])"


def write_manual_s_files(folder):
    names = ["potentials.pyx", "means.pyx", "setup.py", "use.py", "meson.build"]
    texts = [text for language in ("cython", "py", "meson") for text in blocks(PAGE, language)]
    for name, text in zip(names, texts, strict=True):
        (folder / name).write_text(text)


def builds_loaded(folder, target, **options):
    return {*re.findall(r"_potentials_(\w+)", run_in(folder, "-c", LOADED, ENGINE_CPU_CAPABILITY=target, **options))}


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_manual_s_formula_runs_the_best_build_that_it_has(tmp_path):
    write_manual_s_files(tmp_path)
    targets = supported_targets()
    run_in(tmp_path, "setup.py", "build_ext", "--inplace", ENGINE_TARGETS=",".join(targets))
    run_in(tmp_path, "use.py")
    assert [builds_loaded(tmp_path, target) for target in targets] == [{target} for target in targets]
    for lower in [*targets[:-1][::-1], None]:
        sorted(tmp_path.glob("_potentials_*"), key=lambda path: targets.index(path.name.split(".")[0][12:]))[
            -1
        ].unlink()
        if lower:
            assert builds_loaded(tmp_path, targets[-1]) == {lower}
    assert "ImportError: potentials was built for no instruction set" in run_in(tmp_path, "use.py", succeeds=False)


def test_the_manual_s_reducer_in_a_package(tmp_path):
    (package := tmp_path / "package").mkdir()
    write_manual_s_files(package)
    (package / "__init__.py").touch()
    (tmp_path / "setup.py").write_text((package / "setup.py").read_text().replace("potentials.pyx", "package/m*.pyx"))
    run_in(tmp_path, "setup.py", "build_ext", "--inplace", ENGINE_TARGETS=engine.cpu_capability())
    program = "from package import means; print(means.__name__, means.geometric_mean([[1, 100], [2, 8]], 1).round(9))"
    assert run_in(tmp_path, "-c", program).strip() == "package.means [10.  4.]"


@pytest.mark.skipif(platform.machine() != "x86_64" or not shutil.which("ninja"), reason="needs x86-64 and Ninja")
def test_the_manual_s_meson_build(tmp_path):
    pytest.importorskip("mesonbuild")
    write_manual_s_files(tmp_path)
    for command in (["setup", "built"], ["compile", "-C", "built", "-j", "1"]):
        run_in(tmp_path, "-m", "mesonbuild.mesonmain", *command)
    run_in(tmp_path / "built", "../use.py")
    assert builds_loaded(tmp_path / "built", engine.cpu_capability()) == {engine.cpu_capability()}


def test_meson_gets_the_flags_that_decide_results():
    (text,) = blocks(PAGE, "meson")
    flags = {flag for flag in _compiling.FLAGS if flag.startswith("-f")} - {"-fvisibility=hidden"}  # Meson adds that
    assert {*re.findall(r"'(-[fm][\w=-]+)'", text)} == flags.union(*[more for _, more in _compiling.TARGETS.values()])


def test_a_wrong_formula_is_refused_by_the_compiler(tmp_path):
    write_manual_s_files(tmp_path)
    source = tmp_path / "potentials.pyx"
    source.write_text(source.read_text().replace("real width", "double width").replace("-width * ", ""))
    printed = run_in(tmp_path, "setup.py", "build_ext", succeeds=False, ENGINE_TARGETS=engine.cpu_capability())
    assert "a formula takes vectors of one type" in printed


def test_released_names_only_grow():
    """Add new names to the file, and use them in vec_probe.pyx. Never remove one."""
    text = re.sub(r'""".*?"""|#[^\n]*', "", (ROOT / "engine/vec/__init__.pxd").read_text(), flags=re.DOTALL)
    cimported = re.findall(r"\w+", " ".join(re.findall(r"cimport (\([^)]*\)|.*)", text)))
    declared = [line.strip() for line in re.sub(r' "\w+"', "", text).splitlines() if re.match(r" +\w.*\)$", line)]
    assert {*cimported, *declared} == {*Path(__file__).with_name("vec_released.txt").read_text().splitlines()}
    probe = Path(__file__).with_name("vec_probe.pyx").read_text()
    assert {*cimported} - {*re.findall(r"\w+", probe)} == {"Vec"}


def test_a_change_of_the_kernels_layout_raises_its_version():
    """If this fails, raise ENGINE_KERNEL_ABI, unless old modules still work, and then put in the new digest."""
    text = "".join((ROOT / "engine" / name).read_text() for name in ("_kernels/abi.h", "_kernels/reducer.h"))
    text = (
        re.sub(r"struct Transfer \{.*?\n\};", "", text, flags=re.DOTALL) + (ROOT / "engine/vec/exported.h").read_text()
    )
    assert hashlib.sha256(re.sub(r"//.*|\s", "", text).encode()).hexdigest()[:12] == "f5b690b5960e"
