"""Run some asv benchmarks, and write from their results the performance page, its chart and the README's figures.

`make figures` runs it. With `--reuse` it measures nothing, and takes the results that asv has for this commit.
"""

from __future__ import annotations

import argparse
import ast
import importlib.metadata
import itertools
import json
import math
import platform
import re
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

import jinja2

import engine
from asv_bench.benchmarks.programs import PROGRAMS

ROOT = Path(__file__).resolve().parent.parent
# By the name that the page's template uses: a benchmark, and a pattern for the parameters that are measured.
BENCHMARKS = {
    "programs": ("programs.Program.time_program", ""),
    "peaks": ("programs.Program.peakmem_program", r"\('(numpy|accelerate|fuse)'"),
    "libraries": ("accelerate.ThirdParty.time_call", ""),
    "ops": ("headline.Headline.time_call", ""),
    "small_calls": ("calls.EightElements.time_call", r"\('(engine|numpy)'"),
    "new_shapes": ("calls.NewShapes.time_loop", ""),
    "formulas": ("fusion.Formula.time_call", r".*, (8|4194304)\)"),
    "updates": ("fusion.Update.time_call", r".*, (256|2048)\)"),
    "morse": ("embedding.Morse.time_million", ""),
    "beside": ("embedding.BesideBuiltIn.time_call", r".*'float64', 1000000"),
    "kernel_calls": ("embedding.KernelCall.time_million_calls", ""),
    "importing": ("calls.timeraw_import_after_numpy", ""),
    "first_product": ("accelerate.timeraw_first_product", ""),
    "first_fused": ("fusion.track_first_call", ""),
}
ROUNDS = 3  # minutes apart, since a shared machine has slow spells that outlast one benchmark
WAYS = {"accelerate": "#4477aa", "fuse": "#ee7733"}
Results = dict[str, dict[Any, float]]


def measure(commit: str) -> None:
    asv = [sys.executable, "-m", "asv"]
    chosen = [f"--bench={re.escape(name)}{parameters}" for name, parameters in BENCHMARKS.values()]
    run = ["run", "--python=same", f"--set-commit-hash={commit}", f"--attribute=rounds={ROUNDS}", "--record-samples"]
    for command in (["machine", "--yes"], [*run, *chosen]):
        subprocess.run([*asv, *command], cwd=ROOT / "asv_bench", check=True)


def read(run: dict[str, Any]) -> Results:
    """Return each benchmark's best samples by their parameters. A skipped one, such as a missing peer's, is NaN."""
    results = {}
    for key, (name, _) in BENCHMARKS.items():
        row = dict(zip(run["result_columns"], run["results"][name], strict=False))
        cases = itertools.product(*[map(ast.literal_eval, values) for values in row["params"]])
        samples = row.get("samples") or [[value] for value in row["result"]]  # only times have samples
        results[key] = {case: min(each or [0]) or math.nan for case, each in zip(cases, samples, strict=True)}
    return results


def two_digits(value: float) -> str:
    return "" if math.isnan(value) else f"{float(f'{value:.2g}'):,g}"


def duration(seconds: float) -> str:
    scale, unit = next(
        ((10**n, unit) for n, unit in ((0, "s"), (3, "ms"), (6, "µs")) if seconds * 10**n >= 1), (1e9, "ns")
    )
    return "" if math.isnan(seconds) else f"{two_digits(seconds * scale)} {unit}"


def speed_ups(results: Results, way: str) -> list[float]:
    return [results["programs"]["numpy", name] / results["programs"][way, name] for name in PROGRAMS]


def draw_chart(results: Results, machine: str) -> None:
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "engine", "font.size": 9})
    figure, axes = plt.subplots(figsize=(7, 3.2), layout="constrained")
    for offset, (way, colour) in zip((-0.2, 0.2), WAYS.items(), strict=True):
        ratios, places = speed_ups(results, way), [number + offset for number in range(len(PROGRAMS))]
        bars = axes.barh(places, [ratio - 1 for ratio in ratios], 0.4, left=1, color=colour, label=way)
        axes.bar_label(bars, [*map(two_digits, ratios)], padding=2, fontsize=7)
    axes.set_xscale("log")
    axes.set_xticks([0.5, 1, 2, 5, 10, 20], ["0.5", "1", "2", "5", "10", "20"])
    axes.minorticks_off()
    axes.set_yticks(range(len(PROGRAMS)), [name.replace("_", " ") for name in PROGRAMS])
    axes.invert_yaxis()
    axes.axvline(1, color="black", linewidth=0.8)
    axes.margins(x=0.06)
    axes.set_xlabel(f"Speed-up over NumPy; left of 1, the engine is slower\n{machine}")
    axes.legend(loc="lower right")
    figure.savefig(ROOT / "docs/reference/speed.svg", metadata={"Date": None})


def render(template: str, results: Results, **values: Any) -> str:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")), undefined=jinja2.StrictUndefined,
        trim_blocks=True, keep_trailing_newline=True,
    )  # fmt: skip
    pages.filters.update(two_digits=two_digits, duration=duration, mean=statistics.geometric_mean)
    pages.filters["values_of"] = lambda table, place: [*dict.fromkeys(case[place] for case in table)]
    purposes = {name: str(function.__doc__).rstrip(".") for name, (function, _) in PROGRAMS.items()}
    gains = {way: speed_ups(results, way) for way in (*WAYS, "tensor")}
    return pages.get_template(f"{template}.md.jinja").render(**results, purposes=purposes, gains=gains, **values)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reuse", action="store_true", help="measure nothing")
    parser.add_argument("--cpu", help="the CPU's name, where a virtual machine hides its model")
    options = parser.parse_args()
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    if not options.reuse:
        measure(commit)
    if not (paths := [*ROOT.glob(f"asv_bench/results/*/{commit[:8]}-*.json")]):
        sys.exit("asv has no results for this commit")
    run = json.loads(max(paths, key=lambda path: path.stat().st_mtime).read_text())
    results, target = read(run), engine.cpu_capability().upper().replace("512", "-512")
    machine = f"{run['params']['num_cpu']} cores of an {options.cpu or run['params']['cpu']} with {target}"
    versions = {name: importlib.metadata.version(name).partition("+")[0] for name in ("numpy", "scipy", "torch")}
    page = render("performance", results, machine=machine, versions=versions, python=platform.python_version())
    (ROOT / "docs/reference/performance.md").write_text(page)
    readme, headline = ROOT / "README.md", render("headline", results, machine=machine)
    readme.write_text(re.sub(r"(?s)(?<=<!-- figures -->\n).*(?=<!-- end -->)", lambda _: headline, readme.read_text()))
    draw_chart(results, machine)


if __name__ == "__main__":
    main()
