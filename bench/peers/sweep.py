"""The peer's side of the sweep, and the twin of sweep/side.rb. Usage: sweep.py numpy|cupy."""

import importlib
import json
import math
import os
import pickle
import re
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

xp: Any = importlib.import_module(sys.argv[1])
ON_GPU = xp is not np
SAMPLES = 500
TYPES = {
    name: np.dtype("bool" if name == "bit" else f"{name[0]}{int(name[1:]) // 8}")
    for name in ("f32", "f64", "i8", "i16", "i32", "i64", "u8", "u64", "bit")
} | {"cf32": np.dtype("c8"), "cf64": np.dtype("c16")}


def binary(array: Any) -> Any:
    """A copy of the bytes on the host."""
    return np.frombuffer(array.get() if ON_GPU else array.tobytes(), np.uint8)


def repeat_each(array: Any, counts: Any) -> Any:
    """CuPy's own would launch a kernel for each count."""
    if not ON_GPU:
        return array.repeat(counts)
    ends = xp.cumsum(counts)
    return array[xp.searchsorted(ends, xp.arange(int(ends[-1])), side="right")]


def running(extreme: Any, array: Any, axis: int) -> Any:
    """CuPy has no running extremes."""
    return xp.cumsum(array, axis) if ON_GPU else extreme.accumulate(array, axis)


def insert(array: Any, places: Any, values: Any) -> Any:
    """NumPy's way, since CuPy has none."""
    order = xp.argsort(places, **NAMES["stable"])
    targets = places[order] + xp.arange(places.size)
    result = xp.empty(array.size + places.size, array.dtype)
    old = xp.ones(result.size, bool)
    old[targets] = False
    result[targets] = values[order]
    result[old] = array
    return result


# The names that a case may use, beside its operands and the array module's own.
NAMES: dict[str, Any] = {
    **TYPES,
    "binary": binary,
    "dup": lambda array: array.copy(),
    "frombuffer": np.frombuffer,
    "insert": insert,
    "path": f"{os.environ['BENCH_FOLDER']}/{os.getpid()}.npy",
    "pickle": pickle,
    "repeat_each": repeat_each,
    "running": running,
    "windows": lambda array, length: xp.lib.stride_tricks.sliding_window_view(array, length),
    # CuPy's sorts are all stable.
    "stable": {} if ON_GPU else {"kind": "stable"},
}


def noise(seed: int, shape: list[int]) -> Any:
    word = np.uint64
    bits = (xp.arange(math.prod(shape), dtype=word) + word(seed << 32)) * word(0x1E3779B97F4A7C15)
    bits = (bits ^ (bits >> word(31))) * word(0x3F58476D1CE4E5B9)
    return ((bits >> word(11)).astype(np.float64) * (0.998 / 2**53) + 0.001).reshape(shape)


class Operands(dict[str, Any]):
    """Those of one type and layout, made when first used."""

    def __init__(self, label: str, shape: list[int], view: str | None) -> None:
        t, n = TYPES[label], math.prod(shape)
        super().__init__(NAMES, t=t, n=n, shape=tuple(shape))
        *rest, last = shape

        def units(seed: int, extents: list[int]) -> Any:
            real = noise(seed, extents)
            return real + 1j * noise(seed + 100, extents) if t.kind == "c" else real

        def values(seed: int, extents: list[int]) -> Any:
            unit = units(seed, extents)
            if t.kind == "b":
                return unit < 0.5
            return (unit if t.kind in "fc" else unit * 100 + 1).astype(t)

        def wide() -> Any:
            unit = units(3, shape)
            if t.kind in "fc":
                return ((unit - (0.5 + 0.5j if t.kind == "c" else 0.5)) * 200).astype(t)
            return (unit * 2.0**40).astype(np.int64).astype(t)

        def indices(seed: int, count: int) -> Any:
            return (noise(seed, [count]) * count).astype(np.int64)

        views: dict[str | None, Callable[[], Any]] = {
            None: lambda: values(1, shape),
            "T": lambda: values(1, shape[::-1]).T,
            "step": lambda: values(1, [*rest, last * 2])[..., ::2],
            "inner": lambda: values(1, [*rest, last + 2])[..., 1:-1],
            "back": lambda: xp.flip(values(1, shape)),
        }
        self.makers: dict[str, Callable[[], Any]] = {
            "a": views[view],
            "b": lambda: values(2, shape),
            "w": wide,
            "z": lambda: xp.where(noise(4, shape) < 0.1, t.type("nan"), self["a"]),
            "m": lambda: noise(5, shape) < 0.5,
            "rare": lambda: noise(5, shape) < 0.01,
            "up": lambda: xp.sort(self["w"].ravel()),
            "few": lambda: xp.floor(noise(6, shape) * 4).astype(t),
            "i": lambda: indices(7, n),
            "k": lambda: indices(8, shape[0]),
            "k1": lambda: indices(9, shape[1]),
            "once": lambda: xp.arange(n, dtype=np.int64) * 2654435761 % n,
            "row": lambda: self["b"][0].copy(),
            "col": lambda: self["b"][:, :1].copy(),
            "dominant": lambda: self["a"] + xp.eye(last, dtype=t) * last,
            "positive": lambda: self["dominant"] + self["dominant"].swapaxes(-2, -1).conj(),
            "weights": lambda: self["b"].astype(np.float64),
            "bytes": lambda: binary(
                xp.packbits(self["a"], bitorder="little") if t.kind == "b" else self["a"]
            ).tobytes(),
            "list": lambda: self["a"].tolist(),
            "f3": lambda: values(10, [3, 3]),
            "f7": lambda: values(10, [7, 7]),
            "f31": lambda: values(10, [31, 31]),
            "rng": lambda: xp.random.default_rng(1),
        }

    def __missing__(self, name: str) -> Any:
        if name in self.makers:
            self[name] = self.makers[name]()
        elif name in {"fft", "ndimage", "scipy_linalg", "signal", "special"}:
            package = "cupyx.scipy" if ON_GPU else "scipy"
            self[name] = importlib.import_module(f"{package}.{name.removeprefix('scipy_')}")
        elif hasattr(xp, name):
            self[name] = getattr(xp, name)
        else:
            raise KeyError(name)
        return self[name]

    def compile(self, code: str, axis: int | None) -> Callable[[], Any]:
        self["ax"] = axis
        scope: dict[str, Any] = {}
        for name in re.findall(r"(?<![.\w])[a-z]\w*", code):
            try:
                scope[name] = self["b"].copy() if name == "c" else self[name]
            except KeyError:
                continue
        *statements, value = code.split("; ")
        exec(f"def work(): {'; '.join(['global c', *statements, f'return {value}'])}", scope)
        return scope["work"]


def several(result: Any) -> list[Any]:
    """The results. As from Skerry, a lone number comes back to the host."""
    parts = result if isinstance(result, tuple) else (result,)
    return [part.item() if getattr(part, "ndim", None) == 0 else part for part in parts]


def milliseconds(work: Callable[[], Any]) -> float:
    def batch(calls: int) -> float:
        wait()
        start = time.perf_counter()
        for _ in range(calls):
            several(work())
        wait()
        return (time.perf_counter() - start) / calls

    wait = xp.cuda.Device().synchronize if ON_GPU else lambda: None
    if (once := batch(1)) > 0.05:
        return once * 1e3
    return min(batch(math.ceil(0.003 / once)) for _ in range(3)) * 1e3


def answer(operands: Operands, row: dict[str, Any]) -> dict[str, Any]:
    work = operands.compile(row["python"], row["ax"])
    parts = [(p if hasattr(p, "ravel") else np.array(p)).ravel() for p in several(work())]
    picked = [x + 0 for part in parts for x in part[:: part.size // SAMPLES | 1].tolist()]
    sample = [y for x in picked for y in ((x.real, x.imag) if isinstance(x, complex) else (x,))]
    size = sum(part.size for part in parts)
    del parts
    return {"size": size, "sample": sample, "ms": milliseconds(work) if row["timed"] else None}


def serve() -> None:
    warnings.simplefilter("ignore")
    # Whatever a library prints must not be taken for an answer.
    answers, sys.stdout = sys.stdout, sys.stderr
    key, operands = None, None
    for line in sys.stdin:
        row = json.loads(line)
        try:
            if operands is None or key != (row["type"], row["shape"], row["view"]):
                key = (row["type"], row["shape"], row["view"])
                if operands:
                    operands.clear()
                operands = Operands(*key)
            reply = json.dumps(answer(operands, row))
        except Exception as error:
            reply = json.dumps({"error": f"{type(error).__name__}: {error}"})
        print(reply, file=answers, flush=True)


if __name__ == "__main__":
    serve()
