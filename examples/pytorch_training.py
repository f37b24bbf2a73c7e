#!/usr/bin/env python3
"""Train one model on PyTorch's allocator and on Skerry's, and check that the losses are equal.

Exits with 77 where there is no PyTorch or no GPU.
"""

import argparse
import ctypes
import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import torch

SKIPPED = 77
STEPS = 100


class Stats(ctypes.Structure):
    """skr_stats."""

    _fields_ = tuple(
        (name, ctypes.c_int64)
        for name in ("size", "kernels", "compiles", "live_bytes", "peak_bytes", "reserved_bytes")
    )


class MemoryInfo(ctypes.Structure):
    """skr_memory_info."""

    _fields_ = (
        ("size", ctypes.c_int64),
        ("base", ctypes.c_void_p),
        ("bytes", ctypes.c_int64),
        ("stream_id", ctypes.c_uint64),
        ("native_stream", ctypes.c_void_p),
        ("kind", ctypes.c_int32),
        ("device", ctypes.c_int32),
    )


def expect(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"not so: {claim}")
    print(f"ok: {claim}", file=sys.stderr)


def train(device: str) -> tuple[list[float], list["torch.Tensor"]]:
    """Return the losses and the parameters. Batches vary in size, so blocks split and merge."""
    import torch
    from torch import nn

    torch.manual_seed(1)
    torch.use_deterministic_algorithms(True)
    layers = nn.Linear(64, 512), nn.ReLU(), nn.Linear(512, 512), nn.ReLU(), nn.Linear(512, 1)
    model = nn.Sequential(*layers).to(device)
    optimizer = torch.optim.Adam(model.parameters(), lr=1e-3)
    losses = []
    for step in range(STEPS):
        inputs = torch.randn(256 + step * 397 % 2048, 64, device=device)
        loss = nn.functional.mse_loss(model(inputs), inputs.sin().sum(dim=1, keepdim=True))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.detach())
    return torch.stack(losses).tolist(), list(model.parameters())


def train_on_skerry(library: Path) -> list[float]:
    import torch

    allocator = torch.cuda.memory.CUDAPluggableAllocator(
        str(library), "skr_torch_allocate", "skr_torch_free"
    )
    torch.cuda.memory.change_current_allocator(allocator)

    refusal = ""
    try:
        torch.empty(1 << 50, dtype=torch.uint8, device="cuda")
    except RuntimeError as error:
        refusal = str(error)
    expect("out of memory. Skerry" in refusal, f"a petabyte raises RuntimeError ({refusal})")

    losses, parameters = train("cuda")

    # The adapter links libskerry, so the C ABI can be reached through it.
    skerry = ctypes.CDLL(str(library))
    info = MemoryInfo(size=ctypes.sizeof(MemoryInfo))
    known = [
        skerry.skr_memory_describe(ctypes.c_void_p(tensor.data_ptr()), ctypes.byref(info)) == 0
        for tensor in parameters
    ]
    expect(all(known), f"Skerry's registry knows all {len(known)} parameter tensors")
    stats = Stats(size=ctypes.sizeof(Stats))
    expect(
        skerry.skr_stats_get(ctypes.byref(stats)) == 0 and stats.peak_bytes > stats.live_bytes,
        f"Skerry got blocks back: {stats.live_bytes} bytes are live, {stats.peak_bytes} at most",
    )
    return losses


def run_child(allocator: str, library: Path) -> None:
    import torch

    if not torch.cuda.is_available():
        print("This example needs a GPU that PyTorch can use.", file=sys.stderr)
        sys.exit(SKIPPED)
    print(json.dumps(train_on_skerry(library) if allocator == "skerry" else train("cuda")[0]))


def losses_in_child(allocator: str, library: Path) -> list[float]:
    """A process can't change its allocator once it has used one."""
    child = subprocess.run(
        [sys.executable, __file__, "--allocator", allocator, str(library)],
        env={**os.environ, "CUBLAS_WORKSPACE_CONFIG": ":4096:8"},  # for repeatable products
        stdout=subprocess.PIPE,
        check=False,
    )
    if child.returncode == SKIPPED:
        sys.exit(SKIPPED)
    if child.returncode != 0:
        sys.exit(f"training on the {allocator} allocator ended with status {child.returncode}")
    return [float(loss) for loss in json.loads(child.stdout)]


def main() -> None:
    build = Path(os.environ.get("SKERRY_BUILD") or Path(__file__).resolve().parents[1] / "build")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "library",
        nargs="?",
        type=Path,
        default=build / "lib" / "libskerry_torch.so",
        help="the adapter (default: %(default)s)",
    )
    parser.add_argument("--allocator", choices=("pytorch", "skerry"), help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    library = arguments.library.resolve()
    if not library.is_file():
        sys.exit(f"{library} doesn't exist: run make first, or give the adapter's path")
    if importlib.util.find_spec("torch") is None:
        print("This example needs PyTorch.", file=sys.stderr)
        sys.exit(SKIPPED)
    if arguments.allocator:
        run_child(arguments.allocator, library)
        return

    own = losses_in_child("pytorch", library)
    pooled = losses_in_child("skerry", library)
    expect(own[-1] < own[0] / 2, f"the model learns: its loss falls from {own[0]} to {own[-1]}")
    expect(pooled == own, f"all {len(own)} losses are exactly the same on both allocators")


if __name__ == "__main__":
    main()
