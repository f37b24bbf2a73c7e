"""The GPU's peers: CuPy, PyTorch and JAX."""

import os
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

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
cupy, torch, jax = optional("cupy"), optional("torch"), optional("jax")
if torch:
    torch.backends.cudnn.allow_tf32 = False
if jax:
    jax.config.update("jax_enable_x64", True)


def wait(result: Any) -> None:
    if hasattr(result, "block_until_ready"):
        result.block_until_ready()
    elif cupy:
        cupy.cuda.Device().synchronize()
    elif torch:
        torch.cuda.synchronize()


def sum_of_shifts(image: Any, mask: Any) -> Any:
    rows, columns = (int(extent) + 1 for extent in np.subtract(image.shape, mask.shape))
    return sum(mask[i, j] * image[i : i + rows, j : j + columns] for i, j in np.ndindex(mask.shape))


def correlation_peers(image: Any, mask: Any) -> dict[str, Work]:
    peers: dict[str, Work] = {}
    if cupy:
        ndimage = optional("cupyx.scipy.ndimage")
        x, w = cupy.asarray(image), cupy.asarray(mask)
        peers["CuPy"] = lambda: crop_to_valid(ndimage.correlate(x, w, mode="constant"), mask)
    if torch:
        t, k = (torch.from_numpy(array).cuda()[None, None] for array in (image, mask))
        peers["PyTorch"] = lambda: torch.nn.functional.conv2d(t, k)[0, 0]
    if jax and mask.size <= 121:
        peers["JAX"] = partial(jax.jit(sum_of_shifts), jax.device_put(image), jax.device_put(mask))
    return peers


def convolution() -> None:
    for name, image, mask in correlations(8192):
        if cupy:
            copy = partial(cupy.copyto, cupy.empty(image.shape, image.dtype), cupy.asarray(image))
            report("correlation (ms)", name, "copy", milliseconds(copy, wait))
        for peer, work in correlation_peers(image, mask).items():
            check_correlation(work(), image, mask)
            report("correlation (ms)", name, peer, milliseconds(work, wait))


def expression_peers(expression: Any, a: Any, b: Any) -> dict[str, Work]:
    peers: dict[str, Work] = {}
    if cupy:
        x, y = cupy.asarray(a), cupy.asarray(b)
        peers["CuPy"] = partial(expression, cupy, x, y)
        peers["cupy.fuse"] = partial(cupy.fuse(lambda p, q: expression(cupy, p, q)), x, y)
    if torch:
        compiled = torch.compile(partial(expression, torch), dynamic=False)
        peers["torch.compile"] = partial(compiled, torch.tensor(a).cuda(), torch.tensor(b).cuda())
    if jax:
        jitted = jax.jit(partial(expression, jax.numpy))
        peers["JAX"] = partial(jitted, jax.device_put(a), jax.device_put(b))
    return peers


def expressions() -> None:
    for count in (2**27, 10**6):
        a, b = np.random.default_rng(1).random((2, count))
        for label, expression in EXPRESSIONS.items():
            last = expression(np, a, b) if "sum" in label else expression(np, a[-1], b[-1])
            for peer, work in expression_peers(expression, a, b).items():
                np.testing.assert_allclose(float(work().reshape(-1)[-1]), last, rtol=1e-9)
                name = f"{label}, {count} elements"
                report("expression (ms)", name, peer, milliseconds(work, wait))


def bandwidth() -> None:
    for name, rate in bandwidths(cupy, 2**26, wait) if cupy else ():
        report("bandwidth (GB/s)", name, "CuPy", rate)


if __name__ == "__main__":
    {"convolution": convolution, "expressions": expressions, "bandwidth": bandwidth}[sys.argv[1]]()
