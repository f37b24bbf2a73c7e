"""The CPU's peers: OpenCV, SciPy, NumPy and NumExpr."""

import os
import sys
from functools import partial
from typing import Any

import numpy as np
from contest import EXPRESSIONS, Work, bandwidths, milliseconds, optional, pickings, report
from correlation import Case, Peer, compete, copying


def time_of(work: Work) -> float:
    return milliseconds(work, lambda _: None)


def opencv(cv2: Any, case: Case) -> Work | None:
    out = np.empty_like(case.image)
    if case.work == "gaussian":
        return partial(cv2.GaussianBlur, case.image, case.mask.shape, case.sigma, dst=out)
    planes = [array.reshape(-1, *out.shape[-2:]) for array in (case.image, out)]

    def work() -> Any:
        for image, target in zip(*planes, strict=True):
            cv2.filter2D(image, -1, case.mask, dst=target)
        return out

    return work if case.work == "valid" else None


def scipy_fft(function: str, signal: Any, case: Case) -> Work | None:
    # With a small mask it is many times slower than OpenCV.
    if case.work != "valid" or case.mask.size < 11 * 11:
        return None

    def work() -> Any:
        with optional("scipy.fft").set_workers(len(os.sched_getaffinity(0))):
            return getattr(signal, function)(case.image, case.broadcast_mask, "valid", (-2, -1))

    return work


def convolution() -> None:
    peers = [
        Peer(
            "NumPy", "numpy", lambda _, case: copying(case.image) if case.work == "copy" else None
        ),
        Peer("OpenCV", "cv2", opencv),
        Peer("SciPy FFT", "scipy.signal", partial(scipy_fft, "fftconvolve")),
        Peer("SciPy OA", "scipy.signal", partial(scipy_fft, "oaconvolve")),
    ]
    compete(peers, on_gpu=False, time_of=time_of)


def expressions() -> None:
    numexpr = optional("numexpr")
    a, b = np.random.default_rng(1).random((2, 2**24))
    for label, expression in EXPRESSIONS.items():
        name = f"{label}, {a.size} elements"
        report("expression (ms)", name, "NumPy", time_of(partial(expression, np, a, b)))
        if numexpr:
            work = partial(numexpr.evaluate, label, {"a": a, "b": b})
            np.testing.assert_allclose(work(), expression(np, a, b), rtol=1e-9)
            report("expression (ms)", name, "NumExpr", time_of(work))


def bandwidth() -> None:
    for name, rate in bandwidths(np, 2**22, lambda _: None):
        report("bandwidth (GB/s)", name, "NumPy", rate)


def picking() -> None:
    for name, time in pickings(np, 2**20, 10**5, lambda _: None):
        report("picking (ms)", name, "NumPy", time)


if __name__ == "__main__":
    suites = (convolution, expressions, bandwidth, picking)
    {suite.__name__: suite for suite in suites}[sys.argv[1]]()
