"""Labels, holes, distances and measures against SciPy. A colour photograph is the volume."""

import numpy as np
import skerry_ndimage as ours
from photographs import PhotographTest
from scipy import ndimage
from skerry_abi import upload


class RegionsTest(PhotographTest):
    def test_labels_are_numbered_alike(self) -> None:
        for mask in (self.camera > 120, self.coffee > 120):
            for connectivity in range(1, mask.ndim + 1):
                neighbours = ndimage.generate_binary_structure(mask.ndim, connectivity)
                expected, count = ndimage.label(mask, neighbours)
                labels, found = ours.label(upload(mask), connectivity)
                self.assertEqual(found, count)
                self.assert_same(labels, expected)

    def test_holes_and_distances_agree(self) -> None:
        for mask in (self.camera > 120, self.coffee > 20, self.coffee[..., 0] > 120):
            given, sampling = upload(mask), (1.5, 0.7, 3)[: mask.ndim]
            self.assert_same(ours.fill_holes(given), ndimage.binary_fill_holes(mask))
            self.assert_same(ours.distance_transform(given), ndimage.distance_transform_edt(mask))
            expected = ndimage.distance_transform_edt(mask, sampling)
            self.assert_same(ours.distance_transform(given, sampling), expected, 1e-12)

    def test_measures_agree(self) -> None:
        for image in (self.camera.astype(float), self.coffee.astype(float)):
            theirs, count = ndimage.label(image > 120)
            index = np.arange(1, count + 1)
            labels, values = upload(theirs), upload(image)
            self.assert_same(ours.measure("area", labels, count), np.bincount(theirs.ravel())[1:])
            for name in ("sum", "mean", "minimum", "maximum"):
                expected = np.asarray(getattr(ndimage, name)(image, theirs, index))
                self.assert_same(ours.measure(name, labels, count, values), expected, 1e-12)
            centres = np.array(ndimage.center_of_mass(image, theirs, index))
            self.assert_same(ours.measure("centroid", labels, count, values), centres, 1e-10)
            boxes = [[(s.start, s.stop) for s in box] for box in ndimage.find_objects(theirs)]
            self.assert_same(ours.measure("box", labels, count), np.array(boxes).swapaxes(1, 2))
