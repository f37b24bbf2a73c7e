"""What the benchmarks of filters, regions and resampling share. Each is given a device."""

import importlib
import os
import re
import sys
from collections.abc import Iterable
from ctypes import byref
from pathlib import Path
from typing import Any

import numpy as np
from contest import Work, milliseconds, optional, report

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "tests" / "python"))
abi: Any = importlib.import_module("skerry_abi")
ours: Any = importlib.import_module("skerry_ndimage")

ON_GPU = sys.argv[1] == "cuda"
PEER = "CuPy" if ON_GPU else "SciPy"
xp: Any = optional("cupy") if ON_GPU else np
ndimage = optional("cupyx.scipy.ndimage" if ON_GPU else "scipy.ndimage")


def on_host(values: Any) -> np.ndarray:
    return np.asarray(values.get() if hasattr(values, "get") else values)


def wait(_: Any = None) -> None:
    abi.call("synchronize")
    if ON_GPU:
        xp.cuda.Device().synchronize()


def share(values: Any) -> Any:
    """A copy that Skerry owns."""
    if isinstance(values, np.ndarray):
        return abi.upload(values, abi.CUDA if ON_GPU else abi.CPU)
    wait()
    lent = abi.from_dlpack(values)
    copy = abi.Array("apply", abi.OP_COPY, 1, byref(lent.handle), lent.info.dtype).evaluate()
    wait()
    return copy


def is_chosen(name: str, among: str = "BENCH_CASES") -> bool:
    return re.search(os.environ.get(among, ""), name) is not None


def compete(table: str, title: str, work: Work, peers: Iterable[tuple[str, Work | None]]) -> None:
    report(table, title, "Skerry", milliseconds(lambda: work().evaluate(), wait))
    for peer, theirs in peers:
        if theirs and is_chosen(peer, "BENCH_CONTESTANTS"):
            report(table, title, peer, milliseconds(theirs, wait))
