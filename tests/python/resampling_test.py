"""Resampling against scipy.ndimage, on both photographs."""

import itertools

import numpy as np
import skerry_ndimage as ours
from photographs import PhotographTest
from scipy import ndimage
from skerry_abi import upload

RULES = [
    {"order": order, "mode": mode, "cval": 9}
    for order, mode in itertools.product(ours.ORDERS, ours.MODES)
]


class ResamplingTest(PhotographTest):
    def assert_agrees(self, result: ours.Array, expected: np.ndarray, rule: object) -> None:
        """Bytes are summed in f32, so a value very near a half may round the other way."""
        found = result.download()
        self.assertEqual((found.dtype, found.shape), (expected.dtype, expected.shape), rule)
        errors = np.abs(found.astype(float) - expected)
        self.assertLessEqual(errors.max(), {"B": 1, "f": 3e-4, "d": 1e-9}[found.dtype.char], rule)
        self.assertLess(np.mean(errors > 0.5), 1e-3, rule)

    def test_rotations_agree(self) -> None:
        """Odd extents keep the centre from lying halfway between pixels."""
        for image in (self.camera[1:, 1:].astype("f4"), self.coffee[1:, 1:]):
            for turn, rule in enumerate(RULES):
                angle, reshape = 31 + 47 * turn, turn % 2 == 0
                found = ours.rotate(upload(image), angle, reshape, axes=(0, 1), **rule)
                expected = ndimage.rotate(image, angle, reshape=reshape, **rule)
                self.assert_agrees(found, expected, rule)

    def test_resizes_agree_with_a_zoom_of_the_grid(self) -> None:
        for image, shape in (
            (self.camera.astype("f8"), (700, 301)),
            (self.coffee[:99], (198, 713)),
        ):
            factors = np.array([*shape, 3][: image.ndim]) / image.shape
            for rule in RULES:
                found = ours.resize(upload(image), shape, antialias=False, axes=(0, 1), **rule)
                theirs = rule | {"mode": rule["mode"].replace("constant", "grid-constant")}
                planes = [
                    ndimage.zoom(plane, factors[:2], grid_mode=True, **theirs)
                    for plane in np.atleast_3d(image).transpose(2, 0, 1)
                ]
                self.assert_agrees(found, np.dstack(planes).squeeze(), rule)

    def test_warps_of_a_volume_agree(self) -> None:
        volume = self.camera[:192].reshape(32, 48, 64).astype("f4")
        matrix, offset = np.array([[15, 3, -1], [-5, 17, 2], [1, 6, 13]]) / 16, [-2.5, 4.25, 1]
        for rule in RULES:
            found = ours.affine_transform(upload(volume), matrix, offset, **rule)
            expected = ndimage.affine_transform(volume, matrix, offset, **rule)
            self.assert_agrees(found, expected, rule)

    def test_samples_agree_far_outside_and_at_halves(self) -> None:
        image = self.camera[100:140, 200:250].astype("f8")
        points = np.random.default_rng(1).integers(-600, 700, (2, 300, 300)) / 4
        for rule in RULES:
            found = ours.map_coordinates(upload(image), upload(points), **rule)
            expected = ndimage.map_coordinates(image, points, **rule)
            # Both fit this spline to a margin of 12 elements, beyond which it isn't quite flat.
            has_margin = (rule["order"], rule["mode"]) == (3, "nearest")
            self.assert_same(found, expected, 1e-5 if has_margin else 1e-9)
