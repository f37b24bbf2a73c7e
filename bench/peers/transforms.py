"""FFTs through Skerry's C ABI, beside CuPy on a GPU or SciPy on the CPU.

Usage: transforms.py cpu | cuda | first_runs. The last is for a GPU with an empty cache.
"""

import ctypes
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from ctypes import byref, c_int32, c_int64, c_uint64, c_void_p
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from contest import milliseconds, optional, report

sys.path.append(str(Path(__file__).parents[2] / "tests" / "python"))
from skerry_abi import TYPES, Array, call, from_dlpack, upload

KINDS = ["fft", "ifft", "rfft", "irfft"]
OP_COPY, OP_MULTIPLY, OP_ABS, OP_SQUARE = 0, 3, 8, 9
Shape = tuple[int, ...]

# The kind, the real type, the input's shape on a GPU, and the axes.
CASES: list[tuple[str, str, Shape, Shape]] = [
    ("fft", "f4", (8192, 8192), (0, 1)),
    ("ifft", "f4", (8192, 8192), (0, 1)),
    ("rfft", "f4", (8192, 8192), (0, 1)),
    ("irfft", "f4", (8192, 4097), (0, 1)),
    ("fft", "f8", (4096, 4096), (0, 1)),
    ("fft", "f4", (4099, 4099), (0, 1)),
    ("fft", "f4", (64, 1024, 1024), (1, 2)),
    ("rfft", "f4", (16, 1080, 1920), (1, 2)),
    ("fft", "f4", (256, 256, 256), (0, 1, 2)),
    ("rfft", "f4", (512, 512, 512), (0, 1, 2)),
    *(("fft", "f4", (2**25 // n, n), (1,)) for n in (8, 64, 1000, 1009, 1024, 4096, 16384, 2**20)),
    *(("fft", "f8", (2**24 // n, n), (1,)) for n in (1024, 4096)),
    *(("rfft", "f4", (2**26 // n, n), (1,)) for n in (400, 1009, 1024)),
    ("irfft", "f4", (65536, 513), (1,)),
    *(("fft", "f4", (n, 2**25 // n), (0,)) for n in (256, 2048, 8192)),
    ("fft", "f4", (16, 1024), (1,)),
]
# A CPU also takes these, as they are.
CPU_CASES: list[tuple[str, str, Shape, Shape]] = [
    *(("fft", "f8", (n,), (0,)) for n in (512, 4096, 10**6, 1_000_003, 2**24)),
    ("rfft", "f8", (2**22,), (0,)),
    ("rfft", "f8", (1024, 1125), (1,)),
]


class Options(ctypes.Structure):
    _fields_ = [
        ("size", c_int64),
        *((name, c_void_p) for name in ("axes", "lengths")),
        *((name, c_int32) for name in ("axis_count", "norm")),
    ]


def transform(kind: str, array: Array, axes: Shape) -> Array:
    listed = (c_int64 * len(axes))(*axes)
    options = Options(ctypes.sizeof(Options), ctypes.addressof(listed), None, len(axes))
    return Array("fft", KINDS.index(kind), array.handle, byref(options))


def apply(op: int, *operands: Array) -> Array:
    handles = (c_uint64 * len(operands))(*(each.handle for each in operands))
    return Array("apply", op, len(operands), handles, TYPES.index(operands[0].dtype))


def power_spectra(frames: Array) -> Array:
    return apply(OP_SQUARE, apply(OP_ABS, transform("rfft", frames, (1,))))


def first_runs() -> None:
    """Each case runs once, after the compiles that the one before it started."""
    cases: list[tuple[str, int, Callable[[Array], Array]]] = [
        ("the first FFT", 1024, power_spectra),
        ("an FFT of a new length", 400, power_spectra),
        ("a new 2-D FFT", 1000, lambda rows: transform("fft", rows, (0, 1))),
        ("the first FFT by cuFFT", 1009, lambda rows: transform("fft", rows, (1,))),
        ("a new length for cuFFT", 1013, lambda rows: transform("fft", rows, (1,))),
    ]
    for name, length, work in cases:
        rows = upload(np.ones((1024, length), "f4")).evaluate()
        call("finish_tuning")
        start = time.perf_counter()
        work(rows).evaluate()
        call("synchronize")
        report("first runs (ms)", name, "1024^2", (time.perf_counter() - start) * 1e3)


class Contest:
    def __init__(self, device: str) -> None:
        self.on_gpu = device == "cuda"
        self.peer = "CuPy" if self.on_gpu else "SciPy"
        self.xp = optional("cupy") if self.on_gpu else np
        self.fft = optional("cupy.fft" if self.on_gpu else "scipy.fft")
        self.options = {} if self.on_gpu else {"workers": len(os.sched_getaffinity(0))}

    def wait(self, _: Any = None) -> None:
        call("synchronize")
        if self.on_gpu:
            self.xp.cuda.Device().synchronize()

    def copied(self, values: Any) -> Array:
        """Work on imported memory isn't lazy, so Skerry has its own."""
        self.wait()
        return apply(OP_COPY, from_dlpack(values)).evaluate()

    def noise(self, shape: Shape, real: str, is_complex: bool = False) -> tuple[Any, Array]:
        parts = self.xp.random.default_rng(1).standard_normal((*shape, 1 + is_complex), dtype=real)
        values = parts.view(np.result_type(real, "c8") if is_complex else real)[..., 0]
        values = values.copy()  # CuPy would copy a view at each call
        return values, self.copied(values)

    def sized(self, shape: Shape, axes: Shape) -> Shape:
        """A CPU takes a sixteenth of the batch, or a quarter of each side."""
        if self.on_gpu or np.prod(shape) < 2**20:
            return shape
        if batch := [axis for axis in range(len(shape)) if axis not in axes]:
            return tuple(n // 16 if axis == batch[0] else n for axis, n in enumerate(shape))
        return tuple(n // 4 + n % 2 for n in shape)

    def plain(self, kind: str, real: str, shape: Shape, axes: Shape) -> tuple[Any, Any]:
        theirs, ours = self.noise(shape, real, kind != "rfft")
        if kind == "irfft":  # CuPy's result is defined only for the spectrum of something real
            signal = self.fft.irfftn(theirs, axes=axes)
            theirs = self.fft.rfftn(signal, axes=axes).copy()
            ours = self.copied(theirs)
        # For one axis, CuPy's fftn takes a pass more than its fft.
        name, along = (kind, {"axis": axes[0]}) if len(axes) == 1 else (kind + "n", {"axes": axes})
        peer = partial(getattr(self.fft, name), theirs, **along, **self.options)
        return partial(transform, kind, ours, axes), peer

    def spectrogram(self, shape: Shape) -> tuple[Any, Any]:
        (frames, our_frames), (taper, our_taper) = (self.noise(s, "f4") for s in (shape, shape[1:]))

        def ours() -> Array:
            return power_spectra(apply(OP_MULTIPLY, our_frames, our_taper))

        return ours, lambda: abs(self.fft.rfft(frames * taper, **self.options)) ** 2

    def cases(self) -> Iterator[tuple[str, Callable[[], tuple[Any, Any]]]]:
        for rows, length in ((65536, 1024), (163840, 400)):
            shape = self.sized((rows, length), (1,))
            yield f"spectrogram of f32 {shape[0]}x{length}", partial(self.spectrogram, shape)
        cases = [(kind, real, self.sized(full, axes), axes) for kind, real, full, axes in CASES]
        for kind, real, shape, axes in cases + ([] if self.on_gpu else CPU_CASES):
            name = f"{kind} in f{8 * int(real[1])} of {'x'.join(map(str, shape))}, axes {[*axes]}"
            yield name, partial(self.plain, kind, real, shape, axes)

    def check(self, name: str, ours: Array, theirs: Any) -> None:
        self.wait(ours.evaluate())
        error = self.xp.linalg.norm((self.xp.from_dlpack(ours) - theirs).ravel())
        if not error <= 30 * np.finfo(theirs.dtype).eps * self.xp.linalg.norm(theirs.ravel()):
            sys.exit(f"{name} gives a wrong result")

    def run(self, name: str, ours: Callable[[], Array], theirs: Callable[[], Any]) -> None:
        self.check(name, ours(), theirs())
        report("FFTs (ms)", name, "Skerry", milliseconds(lambda: ours().evaluate(), self.wait))
        report("FFTs (ms)", name, self.peer, milliseconds(theirs, self.wait))


def compete(device: str) -> None:
    contest = Contest(device)
    for title, prepare in contest.cases() if contest.fft else ():
        if re.search(os.environ.get("BENCH_CASES", ""), title):
            contest.run(title, *prepare())


if __name__ == "__main__":
    if sys.argv[1] == "first_runs":
        first_runs()
    else:
        compete(sys.argv[1])
