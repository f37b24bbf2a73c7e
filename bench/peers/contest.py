"""Timing and checking that the CPU's and the GPU's peers share."""

import importlib
import math
import os
import re
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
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


def milliseconds(work: Work, wait: Callable[[Any], object], span: float = 0.02) -> float:
    """The median of seven warm batches of about `span` seconds each, by default as for Skerry.

    Work that outlasts a batch is timed three times.
    """

    def batch(calls: int) -> float:
        wait(None)
        start = time.perf_counter()
        for _ in range(calls):
            result = work()
        wait(result)
        return (time.perf_counter() - start) / calls

    batch(1)
    if (once := batch(1)) > span:
        return statistics.median((once, batch(1), batch(1))) * 1e3
    calls = math.ceil(span / batch(2))
    return statistics.median(batch(calls) for _ in range(7)) * 1e3


def report(table: str, case: str, contestant: str, value: float) -> None:
    print(table, case, contestant, value, sep="\t", flush=True)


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


def pickings(
    xp: Any, count: int, batch: int, wait: Callable[[Any], object]
) -> Iterator[tuple[str, float]]:
    """Each case of picking.rb and its time, for NumPy or a module like it."""
    a = xp.random.random(count).astype(np.float32)
    indices = xp.random.randint(0, count, count)
    numbers = xp.random.randint(0, 256, count, dtype=np.int32)
    edges = xp.linspace(0, 1, 1000, dtype=np.float32)
    left, right = xp.random.random((2, batch, 4, 4))

    def scatter_add() -> Any:
        totals = xp.zeros_like(a)
        xp.add.at(totals, indices, a)
        return totals

    cases: dict[str, Work] = {
        "sort": partial(xp.sort, a),
        "sort of sorted keys": partial(xp.sort, xp.sort(a)),
        "sort of equal keys": partial(xp.sort, xp.ones_like(a)),
        "sort of rows of 8": partial(xp.sort, a.reshape(-1, 8)),
        "sort of rows of 1024": partial(xp.sort, a.reshape(-1, 1024)),
        "sort indices": partial(xp.argsort, a, kind="stable"),
        "median": partial(xp.median, a),
        "median of rows of 1024": partial(xp.median, a.reshape(-1, 1024), axis=1),
        "quartiles": partial(xp.percentile, a, [25, 50, 75]),
        "bincount, 256 bins": partial(xp.bincount, numbers),
        "weighted bincount, 256 bins": partial(xp.bincount, numbers, a),
        "histogram, 256 bins": lambda: xp.histogram(a, 256, (0, 1))[0],
        "random scatter-add": scatter_add,
        "unique of 256 values": partial(xp.unique, numbers),
        "searchsorted in 1000": partial(xp.searchsorted, edges, a),
        "running sum": a.cumsum,
        "where": lambda: xp.flatnonzero(a > 0.5),
        "random gather": lambda: a[indices],
        "products of 4 x 4 f64": partial(xp.matmul, left, right),
    }
    if xp is np:  # CuPy has none
        cases["running maximum"] = partial(np.maximum.accumulate, a)
    for name, work in cases.items():
        if re.search(os.environ.get("BENCH_CASES", ""), name):
            yield name, milliseconds(work, wait)
