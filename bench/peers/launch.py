"""The cases of launch.rb, with CuPy's RawKernel and an asynchronous copy to the symbol."""

from pathlib import Path
from typing import Any

import numpy as np
from contest import Work, milliseconds, optional, report

SOURCE = (Path(__file__).parent.parent / "launch.cu").read_text()


def compete(cupy: Any) -> None:
    add = cupy.RawKernel(SOURCE, "add")
    module = cupy.RawModule(code=SOURCE)
    look_up, symbol = module.get_function("look_up"), module.get_global("table")
    sums, step, times = cupy.zeros(32, np.int32), cupy.ones(32, np.int32), np.int32(2)
    tables = [cupy.full(32, value, np.int32) for value in (1, 3)]
    addresses = np.array([table.data.ptr for table in tables], np.uint64)
    first_address = addresses.ctypes.data
    calls = 0

    def launch() -> None:
        nonlocal calls
        calls += 1
        add((1,), (32,), (sums, step, times))

    def rebind() -> None:
        nonlocal calls
        calls += 1
        symbol.copy_from_host_async(first_address + 8 * (calls & 1), 8)

    def rebind_and_launch() -> None:
        rebind()
        look_up((1,), (32,), (sums,))

    def measure(case: str, work: Work) -> None:
        nonlocal calls
        calls = 0
        sums.fill(0)
        time = milliseconds(work, lambda _: cupy.cuda.Device().synchronize())
        report("launch (us)", case, "CuPy", time * 1e3)

    measure("two arrays and an int", launch)
    np.testing.assert_array_equal(sums.get(), 2 * calls)
    measure("rebinding", rebind)
    look_up((1,), (32,), (sums,))
    np.testing.assert_array_equal(sums.get(), 3 if calls % 2 else 1)
    measure("rebinding and launch", rebind_and_launch)
    np.testing.assert_array_equal(sums.get(), 2 * calls + calls % 2)


if __name__ == "__main__" and (peer := optional("cupy")):
    compete(peer)
