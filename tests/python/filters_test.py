"""Correlations, filters and morphology against SciPy, on both photographs."""

import itertools

import numpy as np
import skerry_ndimage as ours
from photographs import PhotographTest
from scipy import ndimage, signal
from skerry_abi import upload

DISC = np.hypot(*np.ogrid[-3:4, -3:3]) <= 3


class FiltersTest(PhotographTest):
    def test_correlations_agree_in_every_mode(self) -> None:
        random = np.random.default_rng(1)
        for image, shape in (
            (self.camera.ravel(), (4000,)),
            (self.camera, (6, 9)),
            (self.coffee, (4, 5, 2)),
        ):
            mask = random.integers(-9, 10, shape).astype(float)
            for name, extent in itertools.product(("correlate", "convolve"), ours.EXTENTS):
                expected = getattr(signal, name)(image.astype(float), mask, extent, "fft").round()
                self.assert_same(ours.slide(name, upload(image), upload(mask), extent), expected)

    def test_linear_filters_agree(self) -> None:
        for image, mode in itertools.product((self.camera, self.coffee), ours.MODES):
            given, floats = upload(image), image.astype("f4")
            blurred = ndimage.gaussian_filter(floats, (2, 0.7), mode=mode, axes=(0, 1))
            self.assert_same(ours.gaussian_filter(given, (2, 0.7), mode), blurred, 2e-4)
            rounded = ours.gaussian_filter(given, (2, 0.7), mode, "u1").download()
            self.assertLess(np.abs(rounded - blurred).max(), 0.5002)
            means = ndimage.uniform_filter(floats, (4, 7), mode=mode, axes=(0, 1))
            self.assert_same(ours.uniform_filter(given, (4, 7), mode), means, 2e-4)
            self.assert_same(ours.sobel(given, 1, mode), ndimage.sobel(floats, 1, mode=mode))

    def test_rank_filters_agree(self) -> None:
        images = (self.camera.astype("f4"), self.coffee)
        windows = ((3, 3), (4, 7), (2, 2), (1, 5), (11, 12))
        for image, (sides, mode) in itertools.product(
            images, zip(windows, ours.MODES, strict=True)
        ):
            rule = {"size": sides, "mode": mode, "axes": (0, 1)}
            for name in ("median", "minimum", "maximum"):
                expected = getattr(ndimage, f"{name}_filter")(image, **rule)
                self.assert_same(ours.picked(name, upload(image), sides, mode), expected)
        for image in images:
            expected = ndimage.percentile_filter(image, 20, footprint=DISC, axes=(0, 1))
            found = ours.picked("percentile", upload(image), upload(DISC), amount=20)
            self.assert_same(found, expected)

    def test_morphology_agrees(self) -> None:
        for image, name in itertools.product((self.camera, self.coffee), ours.MORPHOLOGY):
            grey, binary = (getattr(ndimage, f"{kind}_{name}") for kind in ("grey", "binary"))
            disc = DISC.reshape(DISC.shape + (1,) * (image.ndim - 2))
            given, mask = upload(image), upload(image > 100)
            self.assert_same(ours.picked(name, given, upload(disc)), grey(image, footprint=disc))
            self.assert_same(ours.picked(name, given, (6, 3)), grey(image, (6, 3, 1)[: image.ndim]))
            found = ours.picked(name, mask, upload(disc), "constant")
            self.assert_same(found, binary(image > 100, disc))
            found = ours.picked(name, mask, None, "constant", 2)
            self.assert_same(found, binary(image > 100, iterations=2))
