"""Files that NumPy writes, and that it reads."""

import io
import itertools
import pickle
import tempfile
import unittest
from pathlib import Path

import numpy as np
import skerry_abi as skerry
from samples import SHAPES, assert_same, sample


class NpyFiles(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.path = Path(folder.name) / "array.npy"

    def assert_refused(self, cause: str) -> None:
        with self.assertRaisesRegex(skerry.Error, cause) as caught:
            skerry.load(self.path)
        self.assertEqual(caught.exception.status, skerry.ERROR_FILE)

    def test_every_type_shape_order_byte_order_and_version_loads(self) -> None:
        for case in itertools.product(skerry.TYPES, SHAPES, "CF", "<>", (1, 2, 3)):
            dtype, shape, order, byte_order, version = case
            with self.subTest(case):
                values = sample(dtype, shape)
                stored = values.astype(dtype.newbyteorder(byte_order), order=order)
                with self.path.open("wb") as file:
                    np.lib.format.write_array(file, stored, (version, 0))
                assert_same(skerry.load(self.path).download(), values)

    def test_numpy_reads_every_type_and_shape_in_the_order_it_has(self) -> None:
        for dtype, shape in itertools.product(skerry.TYPES, SHAPES):
            with self.subTest((dtype, shape)):
                values = sample(dtype, shape)
                array = skerry.upload(values)
                array.save(self.path)
                assert_same(np.load(self.path), values)
                array.transpose().save(self.path)
                assert_same(np.load(self.path), values.T)
                self.assertTrue(np.load(self.path).flags.f_contiguous)

    def test_the_most_axes_cross_both_ways(self) -> None:
        values = sample(np.dtype("i2"), (2,) * 10 + (1,) * 22)
        np.save(self.path, values)
        skerry.load(self.path).save(self.path)
        assert_same(np.load(self.path, mmap_mode="r"), values)
        np.save(self.path, values[None])
        self.assert_refused("more axes than the limit of 32")

    def test_an_array_of_many_pieces_crosses_both_ways(self) -> None:
        values = sample(np.dtype("i4"), (1501, 2003))
        np.save(self.path, values.astype(">i4"))
        array = skerry.load(self.path)
        assert_same(array.download(), values)
        (array + array).save(self.path)
        assert_same(np.load(self.path), values + values)

    def test_the_first_of_several_arrays_in_a_file_loads(self) -> None:
        with self.path.open("wb") as file:
            np.save(file, np.arange(3))
            np.save(file, np.ones(5))
        assert_same(skerry.load(self.path).download(), np.arange(3))

    def test_other_types_are_refused_by_name(self) -> None:
        for dtype in ("<f2", "<c32", "<f16", "<U3", "|S3", "<M8", "|V4"):
            with self.subTest(dtype):
                np.save(self.path, np.zeros(2, dtype))
                self.assert_refused(f"{dtype[1:]}' is not supported")
        np.save(self.path, np.zeros(2, [("x", "f4")]))
        self.assert_refused("structured")

    def test_pickles_and_archives_are_refused(self) -> None:
        np.save(self.path, np.array([{}, None]))
        self.assert_refused("pickled")
        self.path.write_bytes(pickle.dumps(np.arange(3)))
        self.assert_refused("pickled")
        archive = io.BytesIO()
        np.savez(archive, np.arange(3))
        self.path.write_bytes(archive.getvalue())
        self.assert_refused("npz")
