"""Labels, holes, distances and measures through Skerry's C ABI, beside CuPy on a GPU, or SciPy and
OpenCV on the CPU. Each of Skerry's results is checked against the ndimage peer's.

Usage: cpu | cuda.
"""

import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from contest import Work, optional
from imaging import ON_GPU, PEER, ROOT, compete, is_chosen, ndimage, on_host, ours, share, xp

SIDE, VOLUME_SIDE = (8192, 384) if ON_GPU else (2048, 160)

cv2 = optional("cv2")


class Case(NamedTuple):
    skerry: Work
    theirs: Work
    opencv: Work | None = None


def photograph(name: str) -> Any:
    """Its brighter half, tiled."""
    grey = cv2.imread(str(ROOT / "examples/data" / f"{name}.png"), cv2.IMREAD_GRAYSCALE)
    bright = xp.asarray(grey > np.median(grey))
    return xp.tile(bright, [-(-SIDE // extent) for extent in grey.shape])[:SIDE, :SIDE].copy()


def spiral() -> Any:
    y, x = xp.arange(SIDE, dtype="i4")[:, None], xp.arange(SIDE, dtype="i4")
    ring = xp.minimum(xp.minimum(x, SIDE - 1 - x), xp.minimum(y, SIDE - 1 - y))
    return (ring % 2 == 0) != ((x == ring) & (y == ring + 1))


def noise(*shape: int) -> Any:
    return xp.random.default_rng(1).random(shape, dtype="f4")


MASKS: dict[str, Work] = {
    "noise": lambda: noise(SIDE, SIDE) < 0.5,
    "camera": partial(photograph, "camera"),
    "spiral": spiral,
    "checkerboard": lambda: (xp.arange(SIDE) % 2 == 0)[:, None] == (xp.arange(SIDE) % 2 == 0),
    "few points": lambda: noise(SIDE, SIDE) > 1e-4,
    "volume": lambda: noise(*[VOLUME_SIDE] * 3) < 0.3,
    "volume of points": lambda: noise(*[VOLUME_SIDE] * 3) > 1e-4,
}


@cache
def mask_of(name: str) -> tuple[Any, Any]:
    mask = MASKS[name]()
    return mask, share(mask)


def labelling(connectivity: int, mask: Any, given: Any) -> Case:
    structure = on_host(ndimage.generate_binary_structure(mask.ndim, connectivity))
    return Case(
        lambda: ours.label(given, connectivity)[0],
        lambda: ndimage.label(mask, structure)[0],
        lambda: cv2.connectedComponents(mask.view("u1"), connectivity=4 * connectivity),
    )


def holes(mask: Any, given: Any) -> Case:
    return Case(partial(ours.fill_holes, given), partial(ndimage.binary_fill_holes, mask))


def distances(dtype: str, spacings: list[float], mask: Any, given: Any) -> Case:
    by_opencv = partial(cv2.distanceTransform, mask.view("u1"), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return Case(
        partial(ours.distance_transform, given, spacings, dtype),
        partial(ndimage.distance_transform_edt, mask, spacings or None),
        by_opencv if dtype == "f4" else None,
    )


def measuring(measure: str, dtype: str, mask: Any, given: Any) -> Case:
    labels, count = ours.label(given)
    theirs = xp.asarray(labels.download())
    index = xp.arange(1, count + 1)
    values = (noise(*mask.shape) * 255).astype(dtype)

    def by_label(function: Any, start: float, weights: Any) -> Any:
        totals = xp.full(count + 1, start, weights.dtype)
        function.at(totals, theirs, weights)
        return totals[1:]

    def sums(weights: Any = None) -> Any:
        return xp.bincount(theirs.ravel(), weights if weights is None else weights.ravel())[1:]

    peers: dict[str, Work] = {
        "area": sums,
        "sum": partial(sums, values.astype("f8")),
        "centroid": partial(ndimage.center_of_mass, mask, theirs, index),
    }
    if ON_GPU:  # where ndimage would take the labels one at a time
        places = xp.indices(mask.shape, "f8")
        peers["centroid"] = lambda: xp.stack([sums(each) for each in places], 1) / sums()[:, None]
        peers["maximum"] = partial(by_label, xp.maximum, 0, values)
    return Case(
        partial(ours.measure, measure, labels, count, share(values) if dtype != "?" else None),
        peers.get(measure) or partial(getattr(ndimage, measure), values, theirs, index),
    )


def cases() -> Iterator[tuple[str, str, Callable[[Any, Any], Case]]]:
    for name in ("noise", "camera", "spiral", "checkerboard", "volume"):
        for connectivity in (1, 3 if name == "volume" else 2):
            yield f"label, connectivity {connectivity}", name, partial(labelling, connectivity)
    for name in ("noise", "camera", "few points", "volume of points"):
        yield "distances in f32", name, partial(distances, "f4", [])
    yield "distances in f64", "camera", partial(distances, "f8", [])
    yield "distances with sampling", "camera", partial(distances, "f8", [1.5, 0.7])
    yield "fill holes", "camera", holes
    for measure in ("area", "centroid"):
        yield measure, "camera", partial(measuring, measure, "?")
    for measure in ("sum", "maximum"):
        yield f"{measure} of f32", "camera", partial(measuring, measure, "f4")


def run(title: str, case: Case, is_flat: bool) -> None:
    if is_chosen(PEER, "BENCH_CONTESTANTS"):
        found = xp.from_dlpack(case.skerry().evaluate())
        tolerance = {"f": 1e-7 if found.itemsize == 4 or ON_GPU else 1e-12}.get(found.dtype.kind, 0)
        if not xp.allclose(found, xp.asarray(case.theirs()), tolerance, 0):
            sys.exit(f"{title} gives a wrong result")
    opencv = case.opencv if is_flat and not ON_GPU else None
    compete("regions (ms)", title, case.skerry, [(PEER, case.theirs), ("OpenCV", opencv)])


if __name__ == "__main__":
    for work, picture, prepare in cases() if ndimage and cv2 else ():
        if is_chosen(f"{work}, {picture}"):
            operands = mask_of(picture)
            run(f"{work}, {picture}", prepare(*operands), operands[0].ndim == 2)
