"""Timing and checking that the CPU's and the GPU's peers share."""

import importlib
import math
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

Work = Callable[[], Any]


def optional(name: str) -> Any:
    """The module, or None with a note if it isn't installed."""
    try:
        return importlib.import_module(name)
    except ImportError:
        print(f"skipping the peer {name}: it isn't installed", file=sys.stderr)
        return None


def milliseconds(work: Work, wait: Callable[[Any], object]) -> float:
    """The median of seven warm batches of about 20 ms each, as for Skerry."""

    def batch(calls: int) -> float:
        wait(None)
        start = time.perf_counter()
        for _ in range(calls):
            result = work()
        wait(result)
        return (time.perf_counter() - start) / calls

    batch(2)
    calls = math.ceil(0.02 / batch(2))
    return statistics.median(batch(calls) for _ in range(7)) * 1e3


def report(table: str, case: str, contestant: str, value: float) -> None:
    print(table, case, contestant, value, sep="\t", flush=True)


def correlations(side: int) -> Iterator[tuple[str, Any, Any]]:
    """Each case's name, image and mask."""
    lines = (Path(__file__).parents[1] / "convolution_cases.txt").read_text().splitlines()
    random = np.random.default_rng(1)
    for label, dtype in (("f64", np.float64), ("f32", np.float32)):
        whole = random.random((side, side)).astype(dtype)
        for trim, rows, columns in (map(int, line.split()) for line in lines if line[0] != "#"):
            width = side - trim
            name = f"{label} {width}^2 by {rows}x{columns}"
            mask = random.random((rows, columns)).astype(dtype)
            yield name, np.ascontiguousarray(whole[:width, :width]), mask


def check_correlation(result: Any, image: Any, mask: Any) -> None:
    """Checks two corners of a valid correlation."""
    rows, columns = mask.shape
    expected = [(image[:rows, :columns] * mask).sum(), (image[-rows:, -columns:] * mask).sum()]
    np.testing.assert_allclose([float(result[0, 0]), float(result[-1, -1])], expected, rtol=1e-4)


def crop_to_valid(same: Any, mask: Any) -> Any:
    """The valid part of a same-sized result whose mask was anchored at its middle."""
    top, left = (extent // 2 for extent in mask.shape)
    rows, columns = np.subtract(same.shape, mask.shape) + 1
    return same[top : top + rows, left : left + columns]


# Each takes the array module and two arrays.
EXPRESSIONS: dict[str, Callable[[Any, Any, Any], Any]] = {
    "(a+b)**2.0": lambda xp, a, b: (a + b) ** 2.0,
    "exp(-(a-b)**2/2)*sqrt(a)+sin(b)*0.5": lambda xp, a, b: (
        xp.exp(-((a - b) ** 2) / 2) * xp.sqrt(a) + xp.sin(b) * 0.5
    ),
    "sum((a-b)**2)": lambda xp, a, b: xp.sum((a - b) ** 2),
}


def bandwidths(xp: Any, count: int, wait: Callable[[Any], object]) -> Iterator[tuple[str, float]]:
    """Each case of bandwidth.rb and its rate in GB/s, for NumPy or a module like it."""
    side = math.isqrt(count)
    for label, dtype in (("f64", np.float64), ("f32", np.float32)):
        flat = xp.random.random(count).astype(dtype)
        for rows in (count // 4, count // 32, side, 32, 4):
            a = flat.reshape(rows, -1)
            row, column = a[0].copy(), a[:, :1].copy()
            cases: dict[str, tuple[Work, int]] = {
                "copy": (a.copy, a.nbytes),
                "row sums": (partial(a.sum, axis=1), column.nbytes),
                "column sums": (partial(a.sum, axis=0), row.nbytes),
                "plus a row": (partial(xp.add, a, row), a.nbytes + row.nbytes),
                "plus a column": (partial(xp.add, a, column), a.nbytes + column.nbytes),
                "transposed copy": (a.T.copy, a.nbytes),
            }
            for name, (work, other_bytes) in cases.items():
                rate = (a.nbytes + other_bytes) / milliseconds(work, wait) / 1e6
                yield f"{label} {rows}x{a.shape[1]} {name}", rate
