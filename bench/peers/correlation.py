"""Runs peers over the cases of convolution_cases.txt, and checks their results."""

import math
import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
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

    @cached_property
    def largest_sum(self) -> float:
        return float(self.image.max() * np.abs(self.mask).sum())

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
            # A peer's FFT spreads the error of the brightest values over the whole image.
            if not math.isclose(actual, expected, abs_tol=tolerance * self.largest_sum):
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
def image_of(shape: tuple[int, ...], label: str, picture: Path | None) -> Any:
    dtype = np.float64 if label == "f64" else np.float32
    if picture is None:
        return np.random.default_rng(1).random(shape, dtype)
    tile = np.load(picture)
    tiled = np.tile(tile, -(np.array(shape) // -np.array(tile.shape)))
    return tiled[: shape[0], : shape[1]].astype(dtype, order="C")


def mask_of(rows: int, columns: int, kind: str, sigma: float) -> Any:
    if kind == "gaussian":
        bell = np.exp(-(((np.arange(rows) - rows // 2) / sigma) ** 2) / 2)
        return np.outer(bell, bell) / bell.sum() ** 2
    if kind in ("copy", "ones"):
        return np.ones((rows, columns))
    mask = np.random.default_rng(2).random((rows, columns))
    return (mask + mask[::-1, ::-1]) / 2 - (mask.mean() if kind == "zero-mean" else 0)


def cases(on_gpu: bool) -> Iterator[Case]:
    side = 8192 if on_gpu else 4096
    sizes = {"large": f"{side}x{side}", "odd": f"{side - 1}x{side - 1}"}
    lines = (Path(__file__).parents[1] / "convolution_cases.txt").read_text().splitlines()
    for label in ("f64", "f32"):
        for size, shape, work, *data in (line.split() for line in lines if line[0] != "#"):
            size = sizes.get(size, size)
            name = " ".join([label, size, *([] if work == "copy" else ["by", shape]), work, *data])
            rows, columns = (1, 1) if work == "copy" else map(int, shape.split("x"))
            picture = Path(os.environ["BENCH_PICTURES"], f"{data[0]}.npy") if data else None
            if (
                work in ("copy", "valid", "gaussian")
                and (picture is None or picture.exists())
                and re.search(os.environ.get("BENCH_CASES", ""), name)
            ):
                image = image_of(tuple(map(int, size.split("x"))), label, picture)
                sigma = rows // 2 / 4
                mask = mask_of(rows, columns, data[1] if data[1:] else work, sigma)
                yield Case(name, work, image, mask.astype(image.dtype), sigma)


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
