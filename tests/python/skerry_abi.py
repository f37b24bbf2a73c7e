"""The part of Skerry's C ABI that these tests need, with Python's DLPack protocol on it."""

import ctypes
import os
from ctypes import byref, c_char_p, c_int32, c_int64, c_uint64, c_void_p, py_object
from typing import Any

import numpy as np

TYPES = [
    np.dtype(code)
    for code in ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "c8", "c16"]
]
DEFAULT, CPU, CUDA = 0, 1, 2
ERROR_TYPE, ERROR_FILE = 4, 15
NO_HAND_OVER = -1
OP_COPY, OP_ADD = 0, 1

library = ctypes.CDLL(os.environ["SKERRY_LIBRARY"])
library.skr_last_error.restype = c_char_p

# A capsule keeps a pointer to its name, so these must last.
FRESH, USED = b"dltensor_versioned", b"used_dltensor_versioned"
new_capsule = ctypes.PYFUNCTYPE(py_object, c_void_p, c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
open_capsule = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
rename_capsule = ctypes.PYFUNCTYPE(ctypes.c_int, py_object, c_char_p)(
    ("PyCapsule_SetName", ctypes.pythonapi)
)


class Error(Exception):
    def __init__(self, status: int) -> None:
        super().__init__(library.skr_last_error().decode())
        self.status = status


def call(name: str, *arguments: Any) -> None:
    if status := getattr(library, "skr_" + name)(*arguments):
        raise Error(status)


def handle_from(name: str, *arguments: Any) -> c_uint64:
    handle = c_uint64()
    call(name, *arguments, byref(handle))
    return handle


def live_bytes() -> int:
    stats = (c_int64 * 6)(48)
    call("stats_get", stats)
    return stats[3]


class Info(ctypes.Structure):
    _fields_ = [
        ("size", c_int64),
        *((name, c_int32) for name in ("dtype", "rank", "device", "writable")),
        ("count", c_int64),
        ("shape", c_int64 * 32),
        ("strides", c_int64 * 32),
    ]


class Stream:
    """A new stream on GPU 0, which is current until it is released."""

    def __init__(self) -> None:
        self.handle = handle_from("stream_create", CUDA)
        call("stream_set_current", self.handle)
        info = (c_int64 * 4)(32)
        call("stream_describe", self.handle, info)
        self.native = info[2]

    def release(self) -> None:
        call("stream_release", self.handle)


class Array:
    def __init__(self, maker: str, *arguments: Any) -> None:
        self.handle = None
        self.handle = handle_from(maker, *arguments)
        self.info = Info(ctypes.sizeof(Info))
        call("array_describe", self.handle, byref(self.info))
        self.shape = tuple(self.info.shape[: self.info.rank])
        self.dtype = TYPES[self.info.dtype]
        self.exports_writable = bool(self.info.writable)

    def __del__(self, release: Any = library.skr_array_release) -> None:
        if self.handle is not None:
            release(self.handle)

    def __add__(self, other: "Array") -> "Array":
        return Array("apply", OP_ADD, 2, (c_uint64 * 2)(self.handle, other.handle), self.info.dtype)

    def transpose(self) -> "Array":
        return Array("array_transpose", self.handle, 0, None)

    def evaluate(self) -> "Array":
        call("eval", self.handle)
        return self

    def assign(self, source: "Array") -> None:
        call("assign", self.handle, source.handle)

    def save(self, path: os.PathLike[str]) -> None:
        call("npy_save", os.fsencode(path), self.handle)

    def download(self) -> np.ndarray:
        values = np.empty(self.shape, self.dtype)
        call("array_download", self.handle, c_void_p(values.ctypes.data), c_int64(values.nbytes))
        return values

    def address(self) -> int | None:
        data = c_void_p()
        call("borrow_release", handle_from("array_borrow", self.handle, 0, byref(data)))
        return data.value

    def __dlpack_device__(self) -> tuple[int, int]:
        return (1, 0) if self.info.device == CPU else (2, self.info.device - CUDA)

    def __dlpack__(self, *, stream: int | None = None, **_: Any) -> Any:
        """The capsule has no destructor, since every test consumes it."""
        tensor = c_void_p()
        call("dlpack_export", self.handle, self.exports_writable, c_void_p(stream), byref(tensor))
        return new_capsule(tensor, FRESH, None)


def upload(values: np.ndarray, device: int = DEFAULT) -> Array:
    dense = np.array(values, order="C")
    dtype, shape = TYPES.index(dense.dtype), (c_int64 * dense.ndim)(*dense.shape)
    return Array("array_upload", dtype, dense.ndim, shape, c_void_p(dense.ctypes.data), device)


def full(count: int, value: float, device: int) -> Array:
    float32 = TYPES.index(np.dtype("f4"))
    return Array(
        "array_full", float32, 1, byref(c_int64(count)), byref(ctypes.c_float(value)), device
    )


def load(path: os.PathLike[str]) -> Array:
    return Array("npy_load", os.fsencode(path), DEFAULT)


def from_capsule(capsule: Any, ready_on: int | None = None) -> Array:
    array = Array("dlpack_import", c_void_p(open_capsule(capsule, FRESH)), c_void_p(ready_on))
    rename_capsule(capsule, USED)
    return array


def from_dlpack(producer: Any, stream: int | None = None) -> Array:
    return from_capsule(producer.__dlpack__(stream=stream, max_version=(1, 0)), stream)
