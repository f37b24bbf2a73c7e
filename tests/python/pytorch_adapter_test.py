"""The PyTorch adapter, switched on as the manual shows.

A process can't change its allocator once it has used one, so the cases run in a child.
"""

import ctypes
import importlib.util
import os
import subprocess
import sys
import unittest
from pathlib import Path

import skerry_abi as skerry

COUNT = 1 << 18
STALL_CYCLES = 400_000_000


class InAChild(unittest.TestCase):
    def test_every_case_passes(self) -> None:
        try:
            skerry.call("device_find", b"cuda", ctypes.byref(ctypes.c_int32()))
        except skerry.Error as error:
            self.skipTest(f"needs a GPU: {error}")
        if importlib.util.find_spec("torch") is None:
            self.skipTest("needs PyTorch")
        child = subprocess.run(
            [sys.executable, "-B", __file__], capture_output=True, text=True, check=False
        )
        self.assertEqual(child.returncode, 0, child.stderr)
        self.assertNotIn("skr_torch_free", child.stderr)


def live_and_reserved() -> tuple[int, int]:
    stats = (ctypes.c_int64 * 6)(48)
    skerry.call("stats_get", stats)
    return stats[3], stats[5]


class Cases:
    def read_late(self, value: int, record: bool) -> float:
        """What a stalled stream reads of a tensor that has been dropped and perhaps reused."""
        torch.cuda.synchronize()
        side = torch.cuda.Stream()
        total = torch.zeros(COUNT, device="cuda")
        tensor = torch.full((COUNT,), float(value), device="cuda")
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            torch.cuda._sleep(STALL_CYCLES)
            total += tensor
        if record:
            tensor[5:].record_stream(side)
        del tensor
        others = [torch.full((COUNT,), -1.0, device="cuda") for _ in range(3)]
        torch.cuda.current_stream().synchronize()
        self.was_stalled = not side.query()
        side.synchronize()
        del others
        return total.min().item()

    def test_a_recorded_tensor_is_not_reused_early(self) -> None:
        self.read_late(1, record=True)  # loading kernels and mapping memory may wait for the GPU
        self.assertEqual(self.read_late(2, record=True), 2)
        self.assertTrue(self.was_stalled)
        self.assertEqual(self.read_late(3, record=False), -1)

    def test_recorded_tensors_are_freed_in_the_end(self) -> None:
        side = torch.cuda.Stream()
        torch.cuda.empty_cache()
        before, _ = live_and_reserved()
        for _ in range(100):
            torch.empty(COUNT, device="cuda").record_stream(side)
        side.synchronize()
        torch.empty(1, device="cuda")
        self.assertEqual(live_and_reserved()[0], before)

    def test_running_out_of_memory_waits_for_recorded_tensors(self) -> None:
        side = torch.cuda.Stream()
        torch.cuda.empty_cache()
        skerry.call("setting_set", b"memory_limit", b"%d" % (live_and_reserved()[1] + (300 << 20)))
        self.addCleanup(skerry.call, "setting_set", b"memory_limit", b"")
        for _ in range(3):
            tensor = torch.empty(200 << 20, dtype=torch.uint8, device="cuda")
            with torch.cuda.stream(side):
                torch.cuda._sleep(STALL_CYCLES // 4)
            tensor.record_stream(side)
            del tensor
        self.assertFalse(side.query())

    def test_empty_cache_returns_memory(self) -> None:
        torch.empty(1 << 30, dtype=torch.uint8, device="cuda")
        _, before = live_and_reserved()
        torch.cuda.empty_cache()
        self.assertLessEqual(live_and_reserved()[1], before - (1 << 30))

    def test_cudnn_can_search_for_its_fastest_convolution(self) -> None:
        images = torch.randint(4, (8, 16, 32, 32)).float()
        masks = torch.randint(4, (16, 16, 3, 3)).float()
        with torch.backends.cudnn.flags(enabled=True, benchmark=True):
            result = torch.nn.functional.conv2d(images.cuda(), masks.cuda())
        torch.testing.assert_close(result.cpu().round(), torch.nn.functional.conv2d(images, masks))


if __name__ == "__main__":
    import torch

    adapter = Path(os.environ["SKERRY_LIBRARY"]).with_name("libskerry_torch.so")
    torch.cuda.memory.change_current_allocator(
        torch.cuda.memory.CUDAPluggableAllocator(
            str(adapter), "skr_torch_allocate", "skr_torch_free"
        )
    )

    class OnTheAdapter(Cases, unittest.TestCase):
        pass

    unittest.main(defaultTest="OnTheAdapter")
