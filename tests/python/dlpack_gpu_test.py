"""DLPack between Skerry and both CuPy and PyTorch, each on a stream of its own.

A stalled stream holds back the work that must come first, so a missing wait gives a wrong value.
"""

import functools
import itertools
import os
import unittest
from collections.abc import Callable
from typing import Any

import numpy as np
import skerry_abi as skerry
from samples import SHAPES, assert_same, sample

COUNT = 1 << 18
STALL_CYCLES = 400_000_000
# Memory that is reused never holds the right value by chance.
fresh_values = itertools.count(1)


def setUpModule() -> None:
    global cupy, torch
    try:
        skerry.call("device_find", b"cuda", skerry.byref(skerry.c_int32()))
        import cupy
        import torch
    except (skerry.Error, ImportError) as error:
        if os.environ.get("SKERRY_DEVICE", "").startswith("cuda"):
            raise
        raise unittest.SkipTest(f"needs a GPU, CuPy and PyTorch: {error}") from None


def rehearsed(case: Callable[[Any, int], None]) -> Callable[[Any], None]:
    """Runs a case twice. Loading a kernel or mapping memory can wait for the whole GPU, which would
    hide a missing wait, so the first run does all that and only the second stalls."""

    @functools.wraps(case)
    def both_runs(self: "Cases") -> None:
        for self.stalls in (False, True):
            case(self, next(fresh_values))
            torch.cuda.synchronize()
            skerry.call("synchronize")

    return both_runs


class Cases:
    """A subclass enters its library's stream, and gives the few calls that differ."""

    their_stream: int
    stalls: bool

    def setUp(self) -> None:
        self.ours = skerry.Stream()
        self.addCleanup(self.ours.release)
        self.addCleanup(torch.cuda.synchronize)

    def stall(self, stream: int) -> None:
        self.stalled = torch.cuda.ExternalStream(stream)
        with torch.cuda.stream(self.stalled):
            torch.cuda._sleep(STALL_CYCLES if self.stalls else 1)

    def note_whether_still_stalled(self) -> None:
        self.waited = self.stalls and self.stalled.query()

    def assert_all(self, values: np.ndarray, wanted: int) -> None:
        self.assertEqual(np.unique(values).tolist(), [wanted])
        self.assertFalse(self.waited, "the values are right, but the host waited for the stall")

    def zeros(self) -> Any:
        tensor = self.to_gpu(np.zeros(COUNT, "f4"))
        torch.cuda.synchronize()
        return tensor

    def double_a_late_tensor(self, value: int, asked_for: int, ready_on: int) -> np.ndarray:
        tensor = self.zeros()
        self.stall(self.their_stream)
        tensor += value
        capsule = tensor.__dlpack__(stream=asked_for, max_version=(1, 0))
        array = skerry.from_capsule(capsule, ready_on)
        doubled = (array + array).evaluate()
        self.note_whether_still_stalled()
        return doubled.download()

    def test_every_type_and_shape_crosses_both_ways_in_place(self) -> None:
        cases = [(dtype, (3, 4)) for dtype in skerry.TYPES]
        for dtype, shape in cases + [(np.dtype("i4"), shape) for shape in SHAPES]:
            values = sample(dtype, shape)
            with self.subTest(("import", dtype, shape)):
                tensor = self.to_gpu(values)
                array = skerry.from_dlpack(tensor, self.ours.native)
                assert_same(array.download(), values)
                if values.size > 0:
                    self.assertEqual(array.address(), self.address_of(tensor))
            with self.subTest(("export", dtype, shape)):
                array = skerry.upload(values, skerry.CUDA)
                tensor = self.from_dlpack(array)
                assert_same(self.to_host(tensor), values)
                if values.size > 0:
                    self.assertEqual(self.address_of(tensor), array.address())

    def test_views_cross_both_ways(self) -> None:
        values = sample(np.dtype("i4"), (5, 7))
        array = skerry.from_dlpack(self.to_gpu(values).T[1::2, 2:], self.ours.native)
        assert_same(array.download(), values.T[1::2, 2:])
        assert_same(self.to_host(self.from_dlpack(array.transpose())), values[2:, 1::2])

    @rehearsed
    def test_import_when_the_producer_hands_over(self, value: int) -> None:
        ours = self.ours.native
        self.assert_all(self.double_a_late_tensor(value, ours, ours), 2 * value)

    @rehearsed
    def test_import_when_skerry_hands_over(self, value: int) -> None:
        doubled = self.double_a_late_tensor(value, skerry.NO_HAND_OVER, self.their_stream)
        self.assert_all(doubled, 2 * value)

    @rehearsed
    def test_import_by_way_of_the_legacy_stream(self, value: int) -> None:
        self.assert_all(self.double_a_late_tensor(value, 1, 1), 2 * value)

    @rehearsed
    def test_import_without_a_hand_over_reads_too_soon(self, value: int) -> None:
        """Which shows that the stall would expose a missing one."""
        doubled = self.double_a_late_tensor(value, skerry.NO_HAND_OVER, skerry.NO_HAND_OVER)
        if self.stalls:
            self.assert_all(doubled, 0)

    @rehearsed
    def test_export_makes_the_consumer_wait(self, value: int) -> None:
        self.stall(self.ours.native)
        tensor = self.from_dlpack(skerry.full(COUNT, value, skerry.CUDA))
        doubled = tensor + tensor
        self.note_whether_still_stalled()
        self.assert_all(self.to_host(doubled), 2 * value)

    @rehearsed
    def test_imported_memory_is_not_given_back_while_skerry_reads_it(self, value: int) -> None:
        tensor = self.zeros()
        tensor += value
        torch.cuda.synchronize()
        held = self.bytes_in_use()
        array = skerry.from_dlpack(tensor, self.ours.native)
        self.stall(self.ours.native)
        doubled = (array + array).evaluate()
        del array, tensor
        held_after_release = self.bytes_in_use()
        self.note_whether_still_stalled()
        self.assert_all(doubled.download(), 2 * value)
        if self.stalls:
            self.assertEqual(held_after_release, held)
        skerry.call("synchronize")
        self.assertLess(self.bytes_in_use(), held)

    @rehearsed
    def test_exported_memory_is_not_reused_while_the_consumer_reads_it(self, value: int) -> None:
        before = skerry.live_bytes()
        tensor = self.from_dlpack(skerry.full(COUNT, value, skerry.CUDA))
        self.stall(self.their_stream)
        doubled = tensor + tensor
        del tensor
        usurpers = [skerry.full(COUNT, -1, skerry.CUDA).evaluate() for _ in range(4)]
        self.note_whether_still_stalled()
        self.assert_all(self.to_host(doubled), 2 * value)
        del usurpers
        self.assertEqual(skerry.live_bytes(), before)

    @rehearsed
    def test_skerry_waits_for_the_consumers_writes_once_it_lets_go(self, value: int) -> None:
        array = skerry.full(COUNT, 0, skerry.CUDA)
        tensor = self.from_dlpack(array)
        self.stall(self.their_stream)
        tensor += value
        del tensor
        doubled = (array + array).evaluate()
        self.note_whether_still_stalled()
        self.assert_all(doubled.download(), 2 * value)


class DLPackWithCuPy(Cases, unittest.TestCase):
    def setUp(self) -> None:
        super().setUp()
        stream = cupy.cuda.Stream(non_blocking=True)
        stream.__enter__()
        self.addCleanup(stream.__exit__, None, None, None)
        self.their_stream = stream.ptr

    def to_gpu(self, values: np.ndarray) -> Any:
        return cupy.asarray(values)

    def to_host(self, tensor: Any) -> np.ndarray:
        return tensor.get()

    def from_dlpack(self, array: skerry.Array) -> Any:
        return cupy.from_dlpack(array)

    def address_of(self, tensor: Any) -> int:
        return tensor.data.ptr

    def bytes_in_use(self) -> int:
        return cupy.get_default_memory_pool().used_bytes()

    def test_negative_strides_cross_both_ways(self) -> None:
        values = sample(np.dtype("i4"), (5, 7))
        array = skerry.from_dlpack(self.to_gpu(values)[::-1, ::-2], self.ours.native)
        assert_same(array.download(), values[::-1, ::-2])
        assert_same(self.to_host(self.from_dlpack(array)), values[::-1, ::-2])

    def test_managed_memory_is_used_on_the_gpu(self) -> None:
        tensor = cupy.ndarray((COUNT,), "f4", cupy.cuda.malloc_managed(4 * COUNT))
        tensor.fill(3)
        array = skerry.from_dlpack(tensor, self.ours.native)
        self.assertEqual((array.info.device, array.address()), (skerry.CUDA, tensor.data.ptr))
        assert_same((array + array).download(), np.full(COUNT, 6, "f4"))


class DLPackWithPyTorch(Cases, unittest.TestCase):
    def setUp(self) -> None:
        super().setUp()
        self.addCleanup(torch.cuda.set_stream, torch.cuda.current_stream())
        stream = torch.cuda.Stream()
        torch.cuda.set_stream(stream)
        self.their_stream = stream.cuda_stream

    def to_gpu(self, values: np.ndarray) -> Any:
        return torch.from_numpy(values).cuda()

    def to_host(self, tensor: Any) -> np.ndarray:
        return tensor.cpu().numpy()

    def from_dlpack(self, array: skerry.Array) -> Any:
        return torch.from_dlpack(array)

    def address_of(self, tensor: Any) -> int:
        return tensor.data_ptr()

    def bytes_in_use(self) -> int:
        return torch.cuda.memory_allocated()

    def test_pinned_memory_is_used_on_the_cpu(self) -> None:
        tensor = torch.arange(9).pin_memory()
        array = skerry.from_dlpack(tensor)
        self.assertEqual((array.info.device, array.address()), (skerry.CPU, tensor.data_ptr()))
        assert_same(array.download(), np.arange(9))
