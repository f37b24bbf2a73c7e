"""Resampling through Skerry's C ABI, beside CuPy on a GPU or SciPy and OpenCV on the CPU.

Usage: cpu | cuda.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from contest import Work, optional
from imaging import ON_GPU, PEER, compete, is_chosen, ndimage, ours, share, xp

SIDE, DEPTH = (8192, 256) if ON_GPU else (2048, 128)
ORDERS = {"nearest": 0, "linear": 1, "cubic": 3}
# The operation, its interpolation, the type, and the image's shape.
CASES = [
    *(("rotation", kind, "f4", (SIDE, SIDE)) for kind in ("linear", "nearest", "cubic")),
    ("rotation", "linear", "u1", (SIDE, SIDE)),
    ("rotation", "linear", "u1", (SIDE // 2, SIDE, 3)),
    ("doubling", "linear", "f4", (SIDE // 2, SIDE // 2)),
    ("doubling", "cubic", "u1", (SIDE // 4, SIDE // 2, 3)),
    ("shrinking", "linear", "f4", (SIDE, SIDE)),
    ("shrinking", "cubic", "u1", (SIDE // 2, SIDE, 3)),
    ("sampling", "linear", "f4", (SIDE // 2, SIDE // 2)),
    ("warp", "linear", "f4", (DEPTH, DEPTH, DEPTH)),
]

cv2: Any = None if ON_GPU else optional("cv2")


def contestants(name: str, order: int, host: np.ndarray) -> Iterator[Work]:
    """Skerry, SciPy or CuPy, and OpenCV if it has the operation. Its cubic is not a spline."""
    image, theirs = share(host), xp.asarray(host)
    rows, columns = host.shape[:2]
    flags = min(order, 2)
    if name == "rotation":
        yield partial(ours.rotate, image, 30, False, order=order, axes=(0, 1))
        yield partial(ndimage.rotate, theirs, 30, reshape=False, order=order)
        turn = cv2.getRotationMatrix2D(((columns - 1) / 2, (rows - 1) / 2), 30, 1)
        yield partial(cv2.warpAffine, host, turn, (columns, rows), flags=flags)
    elif name == "sampling":
        y, x = np.indices(host.shape, "f4")
        points = np.stack((y + 9 * np.sin(x / 50), x + 9 * np.sin(y / 50)))
        yield partial(ours.map_coordinates, image, share(points), order=order)
        yield partial(ndimage.map_coordinates, theirs, xp.asarray(points), order=order)
        yield partial(cv2.remap, host, points[1], points[0], flags)
    elif name == "warp":
        matrix, offset = [[0.9, 0.2, -0.1], [-0.2, 0.9, 0.2], [0.1, -0.2, 0.9]], [3.0, 9.0, 20.0]
        yield partial(ours.affine_transform, image, matrix, offset, order=order)
        yield partial(ndimage.affine_transform, theirs, xp.array(matrix), offset, order=order)
    else:
        scale = 2 if name == "doubling" else 0.3
        shape = round(rows * scale), round(columns * scale)
        yield partial(ours.resize, image, shape, order=order, mode="reflect", axes=(0, 1))
        # A zoom doesn't antialias.
        factors = (scale, scale, 1)[: host.ndim]
        yield partial(ndimage.zoom, theirs, factors, order=order, mode="reflect", grid_mode=True)
        flags = flags if name == "doubling" else cv2.INTER_AREA
        yield partial(cv2.resize, host, shape[::-1], interpolation=flags)


def main() -> None:
    peers = [PEER, *(["OpenCV"] if cv2 else [])]
    noise = np.frombuffer(np.random.default_rng(1).bytes(SIDE * SIDE * 2), "u1")
    for name, kind, dtype, shape in CASES if ndimage else ():
        title = f"{kind} {name} of {np.dtype(dtype)} {'x'.join(map(str, shape))}"
        if is_chosen(title):
            host = noise[: np.prod(shape)].reshape(shape).astype(dtype)
            works = contestants(name, ORDERS[kind], host)
            compete("resampling (ms)", title, next(works), zip(peers, works, strict=False))


if __name__ == "__main__":
    main()
