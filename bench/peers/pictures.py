"""Writes the pictures that convolution_cases.txt names to a folder, as .npy files of f32."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from contest import optional

SIDE = 2048


def drawn() -> dict[str, Any]:
    random = np.random.default_rng(3)
    shape = (SIDE, SIDE)
    # A sky of 1 to 2, and one star in 10,000 pixels, of 10 to a million.
    stars = (random.random(shape) < 1e-4) * 10 ** random.uniform(1, 6, shape)
    # Twelve discs of noise, which cover about 2% of it.
    y, x = np.indices(shape)
    covered = np.zeros(shape, bool)
    for row, column, radius in random.uniform((0, 0, 10), (SIDE, SIDE, 80), (12, 3)):
        covered |= np.hypot(y - row, x - column) < radius
    return {
        "stars": 1 + random.random(shape) + stars,
        "binary": random.random(shape) < 0.5,
        "empty": covered * random.random(shape),
    }


def photographs() -> dict[str, Any]:
    cv2 = optional("cv2")
    folder = Path(__file__).parents[2] / "examples/data"
    names = ("camera", "coffee") if cv2 else ()
    return {name: cv2.imread(str(folder / f"{name}.png"), cv2.IMREAD_GRAYSCALE) for name in names}


if __name__ == "__main__":
    for name, picture in (drawn() | photographs()).items():
        np.save(Path(sys.argv[1]) / name, picture.astype(np.float32))
