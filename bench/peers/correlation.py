"""Runs peers over the cases of convolution_cases.txt, and checks their results."""

import math
import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from contest import Work, optional, report


@dataclass
class Case:
    name: str
    work: str
    image: Any
    # It is the same when flipped, so peers that convolve agree with those that correlate.
    mask: Any
    sigma: float

    @property
    def broadcast_mask(self) -> Any:
        """The mask with the image's rank."""
        return self.mask.reshape((1,) * (self.image.ndim - 2) + self.mask.shape)

    def check(self, result: Any) -> None:
        """Checks the first, middle and last valid outputs of a valid or a same-sized result."""
        window = self.broadcast_mask.shape
        spare = np.subtract(self.image.shape, window)
        margin = np.subtract(tuple(result.shape), spare + 1) // 2
        for corner in (spare * 0, spare // 2, spare):
            covered = self.image[tuple(map(slice, corner, corner + window))]
            expected = (covered.astype(np.float64) * self.mask).sum()
            actual = float(result[tuple((corner + margin).tolist())])
            tolerance = 1e-4 if self.image.dtype == np.float32 else 1e-10
            if not math.isclose(actual, expected, rel_tol=tolerance):
                raise ValueError(f"the output at {corner} is {actual}, not {expected}")


@dataclass
class Peer:
    name: str
    module: str
    # Takes the module. Gives None for a case that the peer can't do, or is hopeless at.
    prepare: Callable[[Any, Case], Work | None]


def copying(image: Any) -> Work:
    target = image.copy()

    def work() -> Any:
        target[...] = image
        return target

    return work


@cache
def image_of(shape: tuple[int, ...], label: str) -> Any:
    return np.random.default_rng(1).random(shape, np.float64 if label == "f64" else np.float32)


def mask_of(rows: int, columns: int, work: str, sigma: float) -> Any:
    if work == "gaussian":
        bell = np.exp(-(((np.arange(rows) - rows // 2) / sigma) ** 2) / 2)
        return np.outer(bell, bell) / bell.sum() ** 2
    mask = np.random.default_rng(2).random((rows, columns))
    return np.ones((1, 1)) if work == "copy" else (mask + mask[::-1, ::-1]) / 2


def cases(on_gpu: bool) -> Iterator[Case]:
    side = 8192 if on_gpu else 4096
    sizes = {"large": f"{side}x{side}", "odd": f"{side - 1}x{side - 1}"}
    lines = (Path(__file__).parents[1] / "convolution_cases.txt").read_text().splitlines()
    for label in ("f64", "f32"):
        for size, shape, work in (line.split() for line in lines if not line.startswith("#")):
            size = sizes.get(size, size)
            name = f"{label} {size} copy" if work == "copy" else f"{label} {size} by {shape} {work}"
            rows, columns = (1, 1) if work == "copy" else map(int, shape.split("x"))
            if (
                work in ("copy", "valid", "gaussian")
                and (on_gpu or rows * columns <= 63 * 63)
                and re.search(os.environ.get("BENCH_CASES", ""), name)
            ):
                image = image_of(tuple(map(int, size.split("x"))), label)
                sigma = rows // 2 / 4
                mask = mask_of(rows, columns, work, sigma).astype(image.dtype)
                yield Case(name, work, image, mask, sigma)


def compete(peers: list[Peer], on_gpu: bool, time_of: Callable[[Work], float]) -> None:
    """Times one peer after another. A failure costs only that peer's row."""
    for peer in peers:
        module = optional(peer.module)
        for case in cases(on_gpu) if module else ():
            try:
                if work := peer.prepare(module, case):
                    case.check(work())
                    report("correlation (ms)", case.name, peer.name, time_of(work))
            except Exception as error:
                print(f"skipping {peer.name} on {case.name}: {error!r:.300}", file=sys.stderr)
