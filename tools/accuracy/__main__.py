"""`python -m tools.accuracy` measures every function on every target that this CPU runs.

It fails if a bound is broken. With --write it puts the figures in docs/reference/accuracy.md.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from engine._core.cpu import supported_targets
from tools.accuracy.measure import DTYPES, FULL, QUICK, Case, Worst, worst_error

FAMILIES = ("elementary", "special")
ROOT = Path(__file__).resolve().parents[2]


def cases_of(family: str, text: str) -> list[Case]:
    return [case for case in importlib.import_module(f"tools.accuracy.{family}").CASES if text in case.name]


def measure_on(target: str, family: str, options: argparse.Namespace) -> dict[str, Any]:
    """The target is chosen at import, so each gets a process."""
    command = [
        sys.executable,
        "-m",
        "tools.accuracy",
        family,
        "--json",
        f"-k={options.k}",
        *["--quick"] * options.quick,
    ]
    environment = os.environ | {"ENGINE_CPU_CAPABILITY": target, "ENGINE_NUM_THREADS": "1"}
    return json.loads(subprocess.run(command, env=environment, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout)


def tabulate(cases: list[Case], results: dict[str, dict[str, Any]]) -> str:
    """Where the bound yields to SciPy's error, that is shown in its place, and * marks that some point needed it."""
    beside = "SciPy" if any(case.or_peer for case in cases) else "bound"
    columns = [f"{dtype} {column}" for dtype in DTYPES for column in (beside, *results)]
    rows = [["Function", *columns], ["---"] * (len(columns) + 1)]
    for case in cases:
        rows.append([f"`{case.name}`"])
        for dtype, bound in zip(DTYPES, case.bounds, strict=True):
            worsts = [Worst(*found[case.name][dtype]) for found in results.values()]
            rows[-1].append(f"{max(w.peer_ulp for w in worsts):.3g}" if case.or_peer else f"{bound:g}")
            rows[-1] += [f"{worst.ulp:.2f}{'*' * bool(worst.excused)}" for worst in worsts]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=" ".join(FAMILIES))
    parser.add_argument("-k", default="", help="only functions whose name holds this text")
    parser.add_argument("--quick", action="store_true", help="as few points as the tests take")
    parser.add_argument("--write", action="store_true", help="rewrite the tables in docs/reference/accuracy.md")
    parser.add_argument("--json", action="store_true", help="print the raw figures of the current target")
    options = parser.parse_args()
    if options.write and (options.quick or options.k):
        parser.error("--write needs the full measurement")
    effort, broken = QUICK if options.quick else FULL, []
    for family in options.families or FAMILIES:
        cases = cases_of(family, options.k)
        if options.json:
            print(json.dumps({c.name: {dtype: worst_error(c, dtype, effort) for dtype in DTYPES} for c in cases}))
            continue
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            jobs = {target: pool.submit(measure_on, target, family, options) for target in supported_targets()}
        results = {target: job.result() for target, job in jobs.items()}
        table = tabulate(cases, {target: found for target, found in results.items() if target != "avx512"})  # as avx2
        print(table)
        broken += [
            f"{case.name} {dtype} on {target}: {found[case.name][dtype][0]:.3g} ULP at {found[case.name][dtype][1]}"
            for target, found in results.items()
            for case in cases
            for dtype, bound in zip(DTYPES, case.bounds, strict=True)
            if found[case.name][dtype][0] >= bound
        ]
        if options.write:
            page = ROOT / "docs/reference/accuracy.md"
            between = re.compile(rf"(?<=<!-- {family} -->\n).*?(?=<!-- end -->)", re.DOTALL)
            page.write_text(between.sub(table, page.read_text(encoding="utf-8")), encoding="utf-8")
    print(*broken, sep="\n")
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
