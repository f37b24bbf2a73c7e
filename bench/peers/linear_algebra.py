"""Linear algebra through Skerry's C ABI, beside CuPy on a GPU or NumPy and SciPy on the CPU.

Usage: cpu | cuda.
"""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from ctypes import byref, c_double, c_int32, c_uint64
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from contest import Work, milliseconds, optional, report

sys.path.append(str(Path(__file__).parents[2] / "tests" / "python"))
from skerry_abi import CPU, CUDA, Array, call, library, upload

LOWER, BY_INDICES = 1, 1
DEFAULT = c_double(-1)
Shape = tuple[int, ...]


def results(name: str, *arguments: Any, wanted: str = "y", checked: int = 0) -> Array:
    """Computes each output marked "y", and gives the one whose value doesn't depend on a sign."""
    handles = [c_uint64() if mark == "y" else None for mark in wanted]
    given = (each.handle if isinstance(each, Array) else each for each in arguments)
    call(name, *given, *(each if each is None else byref(each) for each in handles))
    kept = Array("array_share", handles[checked])
    for handle in handles:
        if handle is not None:
            call("eval", handle)
            library.skr_array_release(handle)
    return kept


# Each takes Skerry's matrices and right-hand sides.
OURS: dict[str, Callable[[Array, Array], Array]] = {
    "solve": lambda a, b: results("solve", a, b, None),
    "inv": lambda a, _: results("inv", a, None),
    "det": lambda a, _: results("det", a),
    "slogdet": lambda a, _: results("slogdet", a, wanted="yy", checked=1),
    "cholesky": lambda a, _: results("cholesky", a, LOWER),
    "solve_triangular": lambda a, b: results("solve_triangular", a, b, None),
    "cho_solve": lambda a, b: results("cho_solve", a, b, c_int32(LOWER)),
    "lu": lambda a, _: results("lu", a, BY_INDICES, wanted="yyy", checked=2),
    "qr": lambda a, _: results("qr", a, 0, wanted="yy", checked=1),
    "svd": lambda a, _: results("svd", a, 0, wanted="yyy", checked=1),
    "svdvals": lambda a, _: results("svd", a, 0, wanted="nyn", checked=1),
    "eigh": lambda a, _: results("eigh", a, c_uint64(0), LOWER, wanted="yy"),
    "eigvalsh": lambda a, _: results("eigh", a, c_uint64(0), LOWER, wanted="yn"),
    "eig": lambda a, _: results("eig", a, wanted="yny"),
    "lstsq": lambda a, b: results("lstsq", a, b, DEFAULT, wanted="yyyy"),
    "pinv": lambda a, _: results("pinv", a, DEFAULT),
    "matrix_rank": lambda a, _: results("matrix_rank", a, DEFAULT),
    "norm": lambda a, _: results("norm", a, None),
}

# Each takes the peer's two modules as well.
THEIRS: dict[str, Callable[[Any, Any, Any, Any], Any]] = {
    "solve": lambda la, _, a, b: la.solve(a, b),
    "slogdet": lambda la, _, a, b: la.slogdet(a)[1],
    "solve_triangular": lambda _, extra, a, b: extra.solve_triangular(a, b),
    "cho_solve": lambda _, extra, a, b: extra.cho_solve((a, True), b),
    "lu": lambda _, extra, a, b: extra.lu(a)[2],
    "qr": lambda la, _, a, b: la.qr(a)[1],
    "svd": lambda la, _, a, b: la.svd(a, full_matrices=False)[1],
    "svdvals": lambda la, _, a, b: la.svd(a, compute_uv=False),
    "eigh": lambda la, _, a, b: la.eigh(a)[0],
    "eig": lambda la, _, a, b: la.eig(a)[0],
    "lstsq": lambda la, _, a, b: la.lstsq(a, b, rcond=None)[0],
}

ELIMINATING = ["solve", "inv", "det", "slogdet", "cholesky", "solve_triangular", "cho_solve", "lu"]
ITERATING = ["svd", "svdvals", "eig", "lstsq", "pinv", "matrix_rank"]
BATCHED = ["solve", "inv", "det", "cholesky", "solve_triangular", "qr", "svd", "eigh"]

# The operations, the type, and the shapes on a GPU and on the CPU.
CASES: list[tuple[list[str], str, Shape, Shape]] = [
    ([*ELIMINATING, "qr", "eigh", "eigvalsh", "norm"], "f8", (4096, 4096), (1000, 1000)),
    (ITERATING, "f8", (1024, 1024), (400, 400)),
    (["solve", "cholesky", "eigh", "norm"], "f4", (4096, 4096), (1000, 1000)),
    (["solve", "eigh"], "c16", (2048, 2048), (500, 500)),
    (["solve", "inv", "qr", "svd", "eigh", "lstsq", "norm"], "f8", (100, 100), (100, 100)),
    (["solve", "inv", "eigh", "norm"], "f8", (3, 3), (3, 3)),
    (["qr", "svd", "lstsq"], "f8", (1_000_000, 16), (100_000, 16)),
    (["solve", "inv", "det", "cholesky"], "f8", (1_000_000, 4, 4), (100_000, 4, 4)),
    (["solve"], "f4", (1_000_000, 4, 4), (100_000, 4, 4)),
    (["qr", "svd", "eigh"], "f8", (10_000, 3, 3), (10_000, 3, 3)),
    (BATCHED, "f8", (10_000, 8, 8), (5000, 8, 8)),
    (["solve", "eigh"], "c16", (10_000, 8, 8), (2000, 8, 8)),
    (BATCHED, "f8", (4000, 16, 16), (2000, 16, 16)),
    (["eigh"], "f8", (2000, 24, 24), (1000, 24, 24)),
    (BATCHED, "f8", (1000, 32, 32), (500, 32, 32)),
    (BATCHED, "f8", (200, 64, 64), (100, 64, 64)),
]


class Contest:
    def __init__(self, device: str) -> None:
        self.on_gpu = device == "cuda"
        self.xp = optional("cupy") if self.on_gpu else np
        self.extra = optional("cupyx.scipy.linalg" if self.on_gpu else "scipy.linalg")

    def wait(self, _: Any = None) -> None:
        call("synchronize")
        if self.on_gpu:
            self.xp.cuda.Device().synchronize()

    def timed(self, work: Work) -> float:
        """Each side has an OpenBLAS of its own, whose threads spin for a while after a call."""
        time.sleep(0 if self.on_gpu else 0.3)
        return milliseconds(work, self.wait)

    def noise(self, shape: Shape, dtype: str) -> Any:
        parts = self.xp.random.default_rng(1).standard_normal((2, *shape))
        return (parts[0] + 1j * parts[1] if dtype[0] == "c" else parts[0]).astype(dtype)

    def operands(self, name: str, dtype: str, shape: Shape) -> tuple[Any, Any]:
        a = self.noise(shape, dtype)
        if name in ("cholesky", "solve_triangular", "cho_solve"):
            a = a @ a.conj().swapaxes(-1, -2) / shape[-1] + self.xp.eye(shape[-1], dtype=dtype)
        elif name == "det":
            a *= (np.e / shape[-1]) ** 0.5
        return a, self.noise((*shape[:-1], 1), dtype)

    def on_host(self, values: Any) -> np.ndarray:
        return np.asarray(values.get() if self.on_gpu else values)

    def check(self, title: str, ours: Array, theirs: Any) -> None:
        """Only in bulk, since a batch of random matrices has some that are nearly singular."""
        found, expected = (np.abs(each).ravel() for each in (ours.download(), self.on_host(theirs)))
        if title.startswith("eig "):
            found, expected = np.sort(found), np.sort(expected)
        bound = 1e-2 if found.dtype == np.float32 else 1e-8
        if not np.mean(np.abs(found - expected) <= bound * (expected + expected.mean())) > 0.99:
            sys.exit(f"{title} gives a wrong result")

    def run(self, title: str, name: str, dtype: str, shape: Shape) -> None:
        a, b = self.operands(name, dtype, shape)
        ours = partial(
            OURS[name], *(upload(self.on_host(x), CUDA if self.on_gpu else CPU) for x in (a, b))
        )
        plain = lambda la, _, a, b: getattr(la, name)(a)  # noqa: E731
        theirs = partial(THEIRS.get(name, plain), self.xp.linalg, self.extra, a, b)
        report("linear algebra (ms)", title, "Skerry", self.timed(ours))
        try:
            expected = theirs()
        except (AttributeError, NotImplementedError, ValueError):
            return  # the peer lacks it, or lacks it for batches
        self.check(title, ours(), expected)
        peer = "CuPy" if self.on_gpu else "NumPy"
        report("linear algebra (ms)", title, peer, self.timed(theirs))

    def cases(self) -> Iterator[tuple[str, str, str, Shape]]:
        for names, dtype, *shapes in CASES:
            shape = shapes[0 if self.on_gpu else 1]
            kind = {"f4": "f32", "f8": "f64", "c16": "cf64"}[dtype]
            for name in names:
                yield f"{name} of {kind} {'x'.join(map(str, shape))}", name, dtype, shape


if __name__ == "__main__":
    contest = Contest(sys.argv[1])
    for case in contest.cases() if contest.xp else ():
        if re.search(os.environ.get("BENCH_CASES", ""), case[0]):
            contest.run(*case)
