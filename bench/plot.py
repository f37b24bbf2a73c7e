"""Draws time against mask size from the rows that `bench/run --save FILE convolution` wrote."""

import argparse
import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from matplotlib import pyplot, ticker

CASE = re.compile(r"(f32|f64) (8192|4096)x\2 (?:copy|by (\d+)x\3 valid)")
TICKS = (3, 5, 7, 11, 15, 21, 31, 63, 127)
# Colours that stay apart for colour-blind readers, each with a marker of its own.
STYLES = {
    "Skerry": ("#0072b2", "o"),
    "NPP": ("#009e73", "s"),
    "CuPy": ("#d55e00", "^"),
    "PyTorch": ("#cc79a7", "D"),
    "JAX": ("#e69f00", "v"),
    "OpenCV": ("#009e73", "s"),
    "SciPy": ("#d55e00", "^"),
}


@dataclass
class Panel:
    copy: float = math.inf
    # For each library and mask size, the time of its fastest function.
    times: dict[str, dict[int, float]] = field(default_factory=lambda: defaultdict(dict))


def read_panels(path: Path) -> dict[str, Panel]:
    """A panel for each type. A later row replaces an earlier one of its case and contestant."""
    rows = (line.split("\t") for line in path.read_text().splitlines())
    latest = {(row[1], row[2]): float(row[3]) for row in rows if len(row) == 4}
    panels: dict[str, Panel] = defaultdict(Panel)
    for (case, contestant), time in latest.items():
        if match := CASE.fullmatch(case):
            label, side, size = match.groups()
            panel = panels[f"{label}, {side} × {side}"]
            if size:
                times = panel.times[contestant.split()[0]]
                times[int(size)] = min(time, times.get(int(size), math.inf))
            else:
                panel.copy = min(panel.copy, time)
    return {title: panel for title, panel in sorted(panels.items()) if panel.times}


def draw(axes: Any, title: str, panel: Panel) -> None:
    for library, times in panel.times.items():
        colour, marker = STYLES.get(library, ("grey", "x"))
        width = 2.4 if library == "Skerry" else 1.2
        points = zip(*sorted(times.items()), strict=True)
        axes.loglog(*points, label=library, color=colour, marker=marker, markersize=4, lw=width)
    if panel.copy < math.inf:
        axes.axhline(panel.copy, color="#555555", linestyle="--", lw=1, label="copying the image")
    largest = max(max(times) for times in panel.times.values())
    axes.set(title=title, xlabel="side of the mask")
    axes.xaxis.set_major_locator(ticker.FixedLocator([size for size in TICKS if size <= largest]))
    axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    axes.minorticks_off()
    axes.grid(color="#e5e5e5")
    axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path)
    parser.add_argument("--title", default="", help="the hardware, for instance")
    parser.add_argument("--output", default=Path(__file__).parents[1] / "docs/convolution.svg")
    arguments = parser.parse_args()
    try:
        panels = read_panels(arguments.rows)
    except (OSError, ValueError) as error:
        parser.error(f"can't read rows from {arguments.rows}: {error}")
    if not panels:
        parser.error(f"{arguments.rows} has no timings of square masks on the large image")

    # The salt, and the missing date below, make the same rows give the same file.
    pyplot.rcParams.update({"svg.hashsalt": "skerry", "svg.fonttype": "none"})
    figure, grid = pyplot.subplots(
        1, len(panels), figsize=(9, 4.2), sharey=True, squeeze=False, layout="constrained"
    )
    legend = {}
    for axes, (title, panel) in zip(grid[0], panels.items(), strict=True):
        draw(axes, title, panel)
        legend.update({line.get_label(): line for line in axes.lines})
    grid[0][0].set_ylabel("time of a valid correlation (ms)")
    figure.legend(handles=legend.values(), loc="outside lower center", ncols=6, frameon=False)
    figure.suptitle(arguments.title)
    figure.savefig(arguments.output, metadata={"Date": None})


if __name__ == "__main__":
    main()
