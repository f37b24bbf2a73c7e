"""The GPU's peers: CuPy, PyTorch, JAX and NPP."""

import os
import sys
from functools import partial
from typing import Any

import numpy as np
from contest import EXPRESSIONS, Work, bandwidths, milliseconds, optional, pickings, report
from correlation import compete
from gpu_correlation import PEERS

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


def convolution() -> None:
    # Short batches, because there are some two hundred of these timings.
    compete(PEERS, on_gpu=True, time_of=partial(milliseconds, wait=wait, span=0.006))


def expression_peers(expression: Any, a: Any, b: Any) -> dict[str, Work]:
    peers: dict[str, Work] = {}
    if cupy:
        x, y = cupy.asarray(a), cupy.asarray(b)
        peers["CuPy"] = partial(expression, cupy, x, y)
        fused = cupy.fuse(kernel_name="fused")(lambda p, q: expression(cupy, p, q))
        peers["cupy.fuse"] = partial(fused, x, y)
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
                name = f"{label}, {count} elements"
                try:
                    np.testing.assert_allclose(float(work().reshape(-1)[-1]), last, rtol=1e-9)
                    report("expression (ms)", name, peer, milliseconds(work, wait))
                except Exception as error:
                    print(f"skipping {peer} on {name}: {error!r:.300}", file=sys.stderr)


def bandwidth() -> None:
    for name, rate in bandwidths(cupy, 2**26, wait) if cupy else ():
        report("bandwidth (GB/s)", name, "CuPy", rate)


def picking() -> None:
    for name, time in pickings(cupy, 2**26, 10**6, wait) if cupy else ():
        report("picking (ms)", name, "CuPy", time)


if __name__ == "__main__":
    suites = (convolution, expressions, bandwidth, picking)
    {suite.__name__: suite for suite in suites}[sys.argv[1]]()
