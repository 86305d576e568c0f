"""Draws docs/reference/speed.svg from the newest asv results of `headline.Headline`. `make chart` runs both."""

from __future__ import annotations

import ast
import json
import math
import sys
from pathlib import Path

import matplotlib.pyplot as plt

ROOT = Path(__file__).resolve().parent.parent
BENCHMARK = "headline.Headline.time_call"
PEERS = {"numpy": ("NumPy and SciPy", "#4477aa"), "torch": ("PyTorch", "#ee7733")}


def newest_times() -> dict[str, dict[str, float]]:
    """Seconds, by case and library."""
    for path in sorted((ROOT / "asv_bench/results").glob("*/*-*.json"), key=lambda path: -path.stat().st_mtime):
        run = json.loads(path.read_text())
        if BENCHMARK in run["results"]:
            row = dict(zip(run["result_columns"], run["results"][BENCHMARK], strict=False))
            cases, libraries = ([*map(ast.literal_eval, values)] for values in row["params"])
            times = iter(row["result"])
            return {case: {library: next(times) or math.nan for library in libraries} for case in cases}
    sys.exit(f"there are no results of {BENCHMARK}; run `make chart`")


def main() -> None:
    times = newest_times()
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "engine", "font.size": 9})
    figure, axes = plt.subplots(figsize=(7, 5.2), layout="constrained")
    for offset, (library, (label, colour)) in zip((-0.2, 0.2), PEERS.items(), strict=True):
        ratios = [row[library] / row["engine"] for row in times.values()]
        places = [number + offset for number in range(len(times))]
        bars = axes.barh(places, [ratio - 1 for ratio in ratios], 0.4, left=1, color=colour, label=label)
        axes.bar_label(bars, [f"{ratio:.2g}" for ratio in ratios], padding=2, fontsize=7)
    axes.set_xscale("log")
    axes.set_xticks([0.1, 0.3, 1, 3, 10, 30], ["0.1", "0.3", "1", "3", "10", "30"])
    axes.set_yticks(range(len(times)), [*times])
    axes.invert_yaxis()
    axes.axvline(1, color="black", linewidth=0.8)
    axes.margins(x=0.06)
    axes.set_xlabel("Their time over the engine's; left of 1, the engine is slower")
    axes.legend(loc="lower right")
    figure.savefig(ROOT / "docs/reference/speed.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
