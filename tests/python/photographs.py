"""The two photographs, for tests that compare with SciPy."""

import unittest
from pathlib import Path

import numpy as np
from PIL import Image
from skerry_abi import Array

DATA = Path(__file__).parents[2] / "examples/data"


class PhotographTest(unittest.TestCase):
    camera, coffee = (np.asarray(Image.open(DATA / f"{name}.png")) for name in ("camera", "coffee"))

    def assert_same(self, result: Array, expected: np.ndarray, within: float = 0) -> None:
        found = result.download()
        self.assertEqual((found.dtype, found.shape), (expected.dtype, expected.shape))
        np.testing.assert_allclose(found.astype(float), expected, rtol=0, atol=within)
