"""DLPack between Skerry and NumPy."""

import itertools
import os
import subprocess
import sys
import unittest
import weakref

import numpy as np
import skerry_abi as skerry
from samples import SHAPES, assert_same, sample


class DLPackWithNumPy(unittest.TestCase):
    def test_every_type_and_shape_crosses_both_ways_in_place(self) -> None:
        for dtype, shape in itertools.product(skerry.TYPES, SHAPES):
            with self.subTest((dtype, shape)):
                values = sample(dtype, shape)
                imported = skerry.from_dlpack(values)
                assert_same(imported.download(), values)
                own = skerry.upload(values, skerry.CPU).transpose()
                exported = np.from_dlpack(own)
                assert_same(exported, values.T)
                if values.size > 0:
                    self.assertEqual(imported.address(), values.ctypes.data)
                    self.assertEqual(exported.ctypes.data, own.address())

    def test_views_keep_their_strides_there_and_back(self) -> None:
        base = np.arange(60.0).reshape(3, 4, 5)
        repeated = np.broadcast_to(base[0, 0], (4, 5))
        for view in (base.T, base[::-1, 1:, ::-2], base[:, 2], repeated):
            with self.subTest(view.strides):
                array = skerry.from_dlpack(view)
                assert_same((array + array).download(), view + view)
                back = np.from_dlpack(array)
                self.assertEqual((back.ctypes.data, back.strides), (view.ctypes.data, view.strides))

    def test_each_sees_the_others_writes_but_earlier_results_do_not(self) -> None:
        values = np.ones(4, "f4")
        own = skerry.upload(values, skerry.CPU)
        earlier = own + own
        for array, shared in ((skerry.from_dlpack(values), values), (own, np.from_dlpack(own))):
            doubled = array + array
            shared[:] = 5
            self.assertEqual(array.download().tolist(), [5] * 4)
            array.assign(skerry.full(4, 7, skerry.CPU))
            self.assertEqual(shared.tolist(), [7] * 4)
            self.assertEqual(doubled.download().tolist(), [2] * 4)
        self.assertEqual(earlier.download().tolist(), [2] * 4)

    def test_read_only_crosses_both_ways(self) -> None:
        values = np.ones(4, "f4")
        values.flags.writeable = False
        array = skerry.from_dlpack(values)
        with self.assertRaisesRegex(skerry.Error, "read-only"):
            array.assign(skerry.full(4, 7, skerry.CPU))
        self.assertFalse(np.from_dlpack(array).flags.writeable)

    def test_an_import_keeps_numpys_array_until_its_last_view_goes(self) -> None:
        values = np.arange(6).reshape(2, 3).copy()
        alive = weakref.ref(values)
        view = skerry.from_dlpack(values).transpose()
        del values
        self.assertIsNotNone(alive())
        del view
        self.assertIsNone(alive())

    def test_an_export_keeps_skerrys_memory_until_numpy_lets_go(self) -> None:
        before = skerry.live_bytes()
        values = np.from_dlpack(skerry.full(1000, 3, skerry.CPU))
        skerry.full(1000, 4, skerry.CPU).evaluate()
        self.assertEqual(set(values), {3})
        self.assertGreater(skerry.live_bytes(), before)
        del values
        self.assertEqual(skerry.live_bytes(), before)

    def test_a_refused_tensor_is_still_numpys_to_delete(self) -> None:
        values = np.zeros(3, "f2")
        alive = weakref.ref(values)
        with self.assertRaisesRegex(skerry.Error, "no type like") as caught:
            skerry.from_dlpack(values)
        self.assertEqual(caught.exception.status, skerry.ERROR_TYPE)
        del values, caught
        self.assertIsNone(alive())

    def test_python_exits_cleanly_with_tensors_alive(self) -> None:
        script = (
            "import numpy as np, skerry_abi as s;"
            "a = np.from_dlpack(s.full(9, 1, s.CPU));"
            "b = s.from_dlpack(a); c = np.from_dlpack(b)"
        )
        done = subprocess.run(
            [sys.executable, "-Bc", script], cwd=os.path.dirname(__file__), capture_output=True
        )
        self.assertEqual((done.returncode, done.stderr), (0, b""))
