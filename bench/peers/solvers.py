"""Times the solvers' peers: CuPy and JAX on a GPU, and NumPy on the CPU.

Usage: solvers.py cuda|cpu FILE, where FILE has the cases and checksums from solvers.rb.
On the CPU, JAX runs only if BENCH_CONTESTANTS names it.
"""

import json
import math
import os
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from contest import milliseconds, optional, report
from solver_set import Fields, JaxSolverSet, SolverSet


@dataclass
class Peer:
    name: str
    solvers: SolverSet
    wait: Callable[[Any], object]
    # Makes inputs and checksums. It is CuPy for JAX on a GPU, which would compile for each shape.
    xp: Any
    to_peer: Callable[[Any], Any] = lambda array: array

    def noise(self, shape: list[int]) -> Any:
        turns = (self.xp.arange(math.prod(shape), dtype=np.float64) + 1) * 0.6180339887
        turns -= self.xp.floor(turns)
        turns = turns * turns * 1009
        return (turns - self.xp.floor(turns)).reshape(shape)

    def checksum(self, fields: Fields) -> float:
        self.wait(fields)
        squares = (self.xp.asarray(field).astype(np.float64) ** 2 for field in fields)
        return sum(float((square * self.noise(square.shape)).sum()) for square in squares)


def peers(device: str) -> Iterator[Peer]:
    wanted = os.environ.get("BENCH_CONTESTANTS", "")
    on_gpu = device == "cuda"
    name, prefix = ("CuPy", "cupyx.") if on_gpu else ("NumPy", "")
    xp = optional(name.lower())

    def synchronize(_: Any) -> None:
        if on_gpu and xp:
            xp.cuda.Device().synchronize()

    if xp and re.search(wanted, name):
        yield Peer(name, SolverSet(xp, optional(f"{prefix}scipy.ndimage")), synchronize, xp)
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    if (on_gpu or wanted) and re.search(wanted, "JAX") and (jax := optional("jax")):
        jax.config.update("jax_enable_x64", True)

        def to_jax(array: Any) -> Any:
            synchronize(array)
            return jax.block_until_ready(jax.numpy.array(array))

        yield Peer("JAX", JaxSolverSet(jax), jax.block_until_ready, xp or np, to_jax)


def compete(peer: Peer, case: dict[str, Any]) -> None:
    filters = case["program"] in {"corner_response", "sharpen"}
    if filters and peer.name != "JAX" and not peer.solvers.ndimage:
        return
    dtype = np.float32 if case["type"] == "f32" else np.float64
    noise = peer.to_peer(peer.noise(case["shape"]).astype(dtype))
    run = partial(peer.solvers.prepare(case["program"], case["steps"]), noise)
    found = peer.checksum(run())
    if case["checksum"] is None:
        case["checksum"] = found
    if not math.isclose(found, case["checksum"], rel_tol=case["tolerance"]):
        sys.exit(f"{case['name']}: {peer.name} gives {found}, not {case['checksum']}")
    report(case["table"], case["name"], peer.name, milliseconds(run, peer.wait, span=0.005))


if __name__ == "__main__":
    cases = json.loads(Path(sys.argv[2]).read_text())
    for contestant in peers(sys.argv[1]) if cases else ():
        for entry in cases:
            compete(contestant, entry)
