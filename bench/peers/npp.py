"""NPP's filters on CuPy's arrays, through ctypes."""

import ctypes
import os
from ctypes import byref, c_int, c_size_t, c_uint, c_void_p
from functools import cache
from typing import Any

from contest import Work

# Spare rows above and below an image, which the filter reads at the edges.
MARGIN = 64
# A grid has at most 65,535 blocks down, so a tall stack of images takes several calls.
ROWS_PER_CALL = 60_000


class Pair(ctypes.Structure):
    """NppiSize and NppiPoint."""

    _fields_ = (("x", c_int), ("y", c_int))


class StreamContext(ctypes.Structure):
    _fields_ = (
        ("stream", c_void_p),
        ("device", c_int),
        ("multiprocessors", c_int),
        ("threads_per_multiprocessor", c_int),
        ("threads_per_block", c_int),
        ("shared_bytes_per_block", c_size_t),
        ("major", c_int),
        ("minor", c_int),
        ("stream_flags", c_uint),
        ("reserved", c_int),
    )


@cache
def library() -> ctypes.CDLL:
    toolkit = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    failures = []
    for version in (13, 12):
        for folder in ("", f"{toolkit}/lib64/"):
            try:
                ctypes.CDLL(f"{folder}libnppc.so.{version}")
                return ctypes.CDLL(f"{folder}libnppif.so.{version}")
            except OSError as error:
                failures.append(str(error))
    raise OSError("; ".join(failures))


def default_stream(cupy: Any) -> StreamContext:
    device = cupy.cuda.Device()
    limits = ("MultiProcessorCount", "MaxThreadsPerMultiProcessor", "MaxThreadsPerBlock")
    values = [device.attributes[name] for name in (*limits, "MaxSharedMemoryPerBlock")]
    return StreamContext(None, device.id, *values, *divmod(int(device.compute_capability), 10))


def upload(cupy: Any, image: Any) -> Any:
    """The image, as a view into an array with margins."""
    width = image.shape[-1]
    whole = cupy.zeros((image.size // width + 2 * MARGIN, width), image.dtype)
    inner = whole[MARGIN:-MARGIN].reshape(image.shape)
    inner[...] = cupy.asarray(image)
    return inner


def filtering(cupy: Any, image: Any, mask: Any) -> Work:
    """Convolves an uploaded image or batch as one tall image, so only its valid part is right.

    Filtering whole rows keeps both pointers aligned, as NPP's fastest kernels prefer.
    """
    function = library()[f"nppiFilter_{image.itemsize * 8}f_C1R_Ctx"]
    function.argtypes = [*(c_void_p, c_int) * 2, Pair, c_void_p, Pair, Pair, StreamContext]
    out = cupy.zeros(image.shape, image.dtype)
    width = image.shape[-1]
    height, step = image.size // width, width * image.itemsize
    size = Pair(mask.shape[1], mask.shape[0])
    anchor = Pair(size.x // 2, size.y // 2)
    context = default_stream(cupy)

    def work() -> Any:
        for top in range(0, height, ROWS_PER_CALL):
            source, target = image.data.ptr + top * step, out.data.ptr + top * step
            part = Pair(width, min(ROWS_PER_CALL, height - top))
            status = function(
                source, step, target, step, part, mask.data.ptr, size, anchor, context
            )
            if status < 0:
                raise RuntimeError(f"nppiFilter returned {status}")
        return out

    return work


def picture_filter(cupy: Any, name: str, picture: Any, side: int, sigma: float) -> Work:
    """A median, a minimum or a Gaussian of a grey or colour picture. Its edges aren't right."""
    rows, columns = picture.shape[:2]
    image = upload(cupy, picture.reshape(rows, -1))
    out = cupy.zeros_like(image)
    kind = f"{'8u' if image.itemsize == 1 else '32f'}_C{image.shape[1] // columns}R_Ctx"
    whole, window, anchor = Pair(columns, rows), Pair(side, side), Pair(side // 2, side // 2)
    context, step = default_stream(cupy), image.strides[0]
    rest: tuple[Any, ...] = (window, anchor)
    held = None
    if name == "median":
        size = c_uint()
        library()[f"nppiFilterMedianGetBufferSize_{kind}"](whole, window, byref(size), context)
        held = cupy.empty(max(size.value, 1), "u1")
        rest += (c_void_p(held.data.ptr),)
    elif name == "Gaussian":
        bell = cupy.exp(-((cupy.arange(side, dtype="f4") - side // 2) ** 2) / (2 * sigma**2))
        held = bell / bell.sum()
        rest = (side, c_void_p(held.data.ptr))
    stem = {"median": "Median", "minimum": "Min", "Gaussian": "GaussAdvanced"}[name]
    function = library()[f"nppiFilter{stem}_{kind}"]

    def work() -> Any:
        source, target = c_void_p(image.data.ptr), c_void_p(out.data.ptr)
        if (status := function(source, step, target, step, whole, *rest, context)) < 0:
            raise RuntimeError(f"nppiFilter{stem} returned {status}")
        return out, held

    return work
