"""Filters of signals, pictures and volumes through Skerry's C ABI, beside CuPy and NPP on a GPU, or
SciPy and OpenCV on the CPU.

Usage: cpu | cuda. A CPU takes a sixteenth of each large image. Each of Skerry's results is checked
against SciPy's in a corner.
"""

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import npp
import numpy as np
from contest import Work, optional
from imaging import ON_GPU, PEER, compete, is_chosen, ndimage, on_host, ours, share, xp

Shape = tuple[int, ...]
SIGNAL, PICTURE, COLOUR, VOLUME = (
    ((1 << 26,), (8192, 8192), (4096, 8192, 3), (512, 512, 512))
    if ON_GPU
    else ((1 << 22,), (2048, 2048), (1024, 2048, 3), (200, 200, 200))
)
SMALL = (2048, 2048) if ON_GPU else (1024, 1024)
SIGMA, BELL = 2, 17

# The filter, the type, the image's shape, and the window's sides along its first axes.
CASES: list[tuple[str, str, Shape, Shape]] = [
    *(("correlation", "f4", SIGNAL, (n,)) for n in (15, 255, 4095)),
    ("correlation", "f4", (1_000_001,), (1_000_001,)),
    *(("correlation", "f4", VOLUME, (n, n, n)) for n in (3, 7)),
    ("Gaussian", "f4", VOLUME, (BELL,) * 3),
    ("Gaussian", "u1", COLOUR, (BELL,) * 2),
    *(("median", code, PICTURE, (n, n)) for code in ("u1", "f4") for n in (3, 5, 7)),
    *(("median", code, SMALL, (n, n)) for n in (15, 63) for code in ("u1", "f4")),
    ("median", "u1", COLOUR, (3, 3)),
    ("median", "f4", VOLUME, (3, 3, 3)),
    *(("minimum", "f4", PICTURE, (n, n)) for n in (3, 15, 63, 255)),
    ("minimum", "u1", PICTURE, (15, 15)),
]

signal = optional("cupyx.scipy.signal" if ON_GPU else "scipy.signal")
host_ndimage = optional("scipy.ndimage")
cv2: Any = None if ON_GPU else optional("cv2")


def by_skerry(name: str, image: Any, mask: Any) -> Work:
    given = share(image)
    if name == "correlation":
        return partial(ours.slide, "correlate", given, share(mask), mode="nearest")
    if name == "Gaussian":
        return partial(ours.gaussian_filter, given, (SIGMA,) * mask.ndim, "nearest", image.dtype)
    return partial(ours.picked, name, given, mask.shape, "nearest")


def by_ndimage(module: Any, name: str, image: Any, mask: Any) -> Any:
    others = image.ndim - mask.ndim
    if name == "correlation":
        return module.correlate(image, mask, mode="nearest")
    size = (
        (SIGMA,) * mask.ndim + (0,) * others if name == "Gaussian" else mask.shape + (1,) * others
    )
    return getattr(module, f"{name.lower()}_filter")(image, size, mode="nearest")


def is_right(name: str, image: Any, mask: Any, result: Any) -> bool:
    """The last output, which needs only the image's last corner."""
    corner = on_host(image[tuple(slice(-1 - side // 2, None) for side in mask.shape)]).astype(float)
    last = (-1,) * mask.ndim
    found = on_host(xp.from_dlpack(result.evaluate())[last])
    if name == "correlation":
        window = np.pad(corner, [(0, side // 2) for side in mask.shape], "edge")
        return bool(np.isclose(found, np.sum(window * on_host(mask)), rtol=1e-5))
    expected = by_ndimage(host_ndimage, name, corner, mask)[last]
    return np.allclose(found, expected, rtol=0, atol=0.501 if name == "Gaussian" else 0)


def by_opencv(name: str, image: Any, mask: Any) -> Work | None:
    side = mask.shape[0]
    if mask.ndim == 3 or side > 4095:
        return None
    if name == "correlation":
        return partial(cv2.filter2D, image[None], -1, mask[None])
    if name == "Gaussian":
        return partial(cv2.GaussianBlur, image, mask.shape, SIGMA)
    if name == "minimum":
        return partial(cv2.erode, image, np.ones(mask.shape, "u1"))
    return partial(cv2.medianBlur, image, side) if image.dtype == "u1" or side <= 5 else None


def peers(name: str, image: Any, mask: Any) -> Iterator[tuple[str, Work | None]]:
    """Each takes its fastest function, and none that would run for minutes."""
    if name == "correlation" and mask.size > 200:
        convolve = signal.oaconvolve if mask.ndim == 1 else signal.fftconvolve
        yield f"{PEER} FFT", partial(convolve, image, mask, "same")
    if name == "minimum" or mask.size <= (343 if name != "Gaussian" else BELL**3):
        yield PEER, partial(by_ndimage, ndimage, name, image, mask)
    if cv2:
        yield "OpenCV", by_opencv(name, image, mask)
    if ON_GPU and mask.ndim == 2 and mask.size <= BELL**2:
        yield "NPP", npp.picture_filter(xp, name, image, mask.shape[0], SIGMA)


def main() -> None:
    for name, code, shape, sides in CASES if ndimage and host_ndimage else ():
        sizes = ("x".join(map(str, each)) for each in (shape, sides))
        title = "{} of {} {}, over {}".format(name, np.dtype(code), *sizes)
        if is_chosen(title):
            random = xp.random.default_rng(1)
            image = (random.random(shape, dtype="f4") * 256).astype(code)
            mask = random.random(sides, dtype="f4")
            work = by_skerry(name, image, mask)
            if not is_right(name, image, mask, work()):
                sys.exit(f"{title} gives a wrong result")
            compete("filters (ms)", title, work, peers(name, image, mask))


if __name__ == "__main__":
    main()
