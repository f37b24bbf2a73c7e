"""The CPU's peers: OpenCV, SciPy, NumPy and NumExpr."""

import sys
from functools import partial
from typing import Any

import numpy as np
from contest import (
    EXPRESSIONS,
    Work,
    bandwidths,
    check_correlation,
    correlations,
    crop_to_valid,
    milliseconds,
    optional,
    report,
)


def time_of(work: Work) -> float:
    return milliseconds(work, lambda _: None)


def convolution() -> None:
    cv2, signal = optional("cv2"), optional("scipy.signal")

    def opencv(image: Any, mask: Any, out: Any) -> Any:
        return crop_to_valid(cv2.filter2D(image, -1, mask, dst=out), mask)

    for name, image, mask in correlations(4096):
        out = np.empty_like(image)
        report("correlation (ms)", name, "copy", time_of(partial(np.copyto, out, image)))
        peers: dict[str, Work] = {}
        if cv2:
            peers["OpenCV"] = partial(opencv, image, mask, out)
        if signal and min(mask.shape) >= 11:  # below that it is many times slower than OpenCV
            peers["SciPy"] = partial(signal.oaconvolve, image, mask[::-1, ::-1], mode="valid")
        for peer, work in peers.items():
            check_correlation(work(), image, mask)
            report("correlation (ms)", name, peer, time_of(work))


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


if __name__ == "__main__":
    {"convolution": convolution, "expressions": expressions, "bandwidth": bandwidth}[sys.argv[1]]()
