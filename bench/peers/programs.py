"""The programs of program_set.rb in plain CuPy or NumPy.

Usage: programs.py cuda|cpu FILE, where FILE has the sizes and checksums from programs.rb.
"""

import itertools
import math
import statistics
import sys
from pathlib import Path
from typing import Any

from contest import milliseconds, optional, report

INNER = slice(1, -1)


class ProgramSet:
    def __init__(self, xp: Any, special: Any, side: int) -> None:
        self.xp, self.special = xp, special
        counts = xp.arange(side * side, dtype=xp.float64).reshape(side, side)
        turns = [(counts + 1) * step for step in (0.6180339887, 0.4142135623)]
        self.a, self.b = (x - xp.floor(x) for x in turns)
        self.points = self.a.reshape(-1, 4)[: side * side // 32].copy()
        self.centres = self.b.ravel()[:32].reshape(8, 4)

    def heat(self) -> float:
        u = self.a.copy()
        for _ in range(10):
            around = u[:-2, INNER] + u[2:, INNER] + u[INNER, :-2] + u[INNER, 2:]
            u[INNER, INNER] = 0.2 * around + 0.2 * u[INNER, INNER]
        return float((u * self.b).sum())

    def life(self) -> float:
        grid = (self.a < self.b).astype(self.xp.int32)
        shifts = list(itertools.product((slice(None, -2), INNER, slice(2, None)), repeat=2))
        for _ in range(5):
            first, *others = (grid[shift] for shift in shifts)
            block = sum(others, first)
            grid[INNER, INNER] = (block == 3) | ((block == 4) & (grid[INNER, INNER] == 1))
        return float(grid.sum())

    def logistic(self) -> float:
        growth = 2.5 + self.a
        x = self.b
        for _ in range(20):
            x = growth * x * (1 - x)
        return float(x.sum())

    def mandelbrot(self) -> float:
        x = real = self.a * 3 - 2
        y = imaginary = self.b * 2 - 1
        counts = self.xp.zeros(self.a.shape, self.xp.int32)
        for _ in range(8):
            x, y = x * x - y * y + real, 2 * x * y + imaginary
            counts = counts + (x * x + y * y < 4).astype(self.xp.int32)
        return float(counts.sum())

    def nearest(self) -> float:
        offsets = self.points[:, None, :] - self.centres[None, :, :]
        return float(self.xp.sqrt((offsets**2).sum(axis=2)).min(axis=1).sum())

    def softmax(self) -> float:
        scores = self.a * 10
        weights = self.xp.exp(scores - scores.max(axis=1, keepdims=True))
        return float((weights / weights.sum(axis=1, keepdims=True) * self.b).sum())

    def standardize(self) -> float:
        scores = (self.a - self.a.mean(axis=0)) / self.a.std(axis=0, ddof=1)
        return float(abs(scores).max(axis=0).sum())

    def options(self) -> float:
        xp = self.xp
        spot = 80 + 40 * self.a
        years = 0.25 + self.b
        spread = 0.2 * xp.sqrt(years)
        d = (xp.log(spot / 100) + 0.07 * years) / spread
        prices = spot * self.normal(d) - 100 * xp.exp(-0.05 * years) * self.normal(d - spread)
        return float(prices.sum())

    def haversine(self) -> float:
        xp = self.xp
        latitude = (self.a - 0.5) * 3
        longitude = self.b * 6
        h = xp.sin((latitude - 0.9) / 2) ** 2 + 0.62 * xp.cos(latitude) * xp.sin(longitude / 2) ** 2
        return float((12742 * xp.arcsin(xp.sqrt(h))).sum())

    def normal(self, x: Any) -> Any:
        return 0.5 * (1 + self.special.erf(x * math.sqrt(0.5)))


def compete(device: str, checksums: Path) -> None:
    peer, prefix = ("CuPy", "cupyx.") if device == "cuda" else ("NumPy", "")
    xp, special = optional(peer.lower()), optional(f"{prefix}scipy.special")
    if not xp or not special:
        return
    rows = [line.split() for line in checksums.read_text().splitlines()]
    side = int(rows[0][1])
    programs = ProgramSet(xp, special, side)
    times = {}
    for name, _, expected in rows:
        run = getattr(programs, name)
        if not math.isclose(actual := run(), float(expected), rel_tol=1e-9):
            sys.exit(f"{name}: Skerry gives {expected} and {peer} {actual}")
        times[name] = milliseconds(run, lambda _: None)  # returning a float has waited
    times["geometric mean"] = statistics.geometric_mean(times.values())
    for name, time in times.items():
        report(f"program, {side**2} elements (ms)", name, peer, time)


if __name__ == "__main__":
    compete(sys.argv[1], Path(sys.argv[2]))
