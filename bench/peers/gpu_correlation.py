"""How each of the GPU's peers does a case of convolution_cases.txt."""

from collections.abc import Callable
from functools import partial
from typing import Any

import npp
import numpy as np
from contest import Work, optional
from correlation import Case, Peer, copying

# Counts of weights, beyond which a peer is far behind another one.
MOST_DIRECT = 127
MOST_NPP = 31 * 31
FEWEST_FFT = 9 * 9


class Resident:
    """Keeps the latest image on the GPU, since the cases of one image come together."""

    def __init__(self) -> None:
        self.key: tuple[str, int] | None = None
        self.array: Any = None

    def get(self, owner: str, case: Case, upload: Callable[[Any], Any]) -> Any:
        if self.key != (owner, id(case.image)):
            self.array = upload(case.image)
            self.key = (owner, id(case.image))
        return self.array


resident = Resident()


def cupy_direct(ndimage: Any, case: Case) -> Work | None:
    if case.work == "valid" and case.mask.size > MOST_DIRECT:
        return None
    cupy = optional("cupy")
    image = resident.get("cupy", case, cupy.asarray)
    if case.work == "copy":
        return copying(image)
    if case.work == "gaussian":
        return partial(ndimage.gaussian_filter, image, case.sigma)
    mask = cupy.asarray(case.broadcast_mask)
    return partial(ndimage.correlate, image, mask, output=cupy.empty_like(image), mode="constant")


def cupy_fft(function: str, signal: Any, case: Case) -> Work | None:
    if case.work != "valid" or case.mask.size < FEWEST_FFT:
        return None
    cupy = optional("cupy")
    image, mask = resident.get("cupy", case, cupy.asarray), cupy.asarray(case.broadcast_mask)
    axes = (image.ndim - 2, image.ndim - 1)
    return partial(getattr(signal, function), image, mask, mode="valid", axes=axes)


def pytorch(torch: Any, case: Case) -> Work | None:
    if case.work != "valid" or case.mask.size > MOST_DIRECT:
        return None
    image = resident.get("torch", case, lambda array: torch.from_numpy(array).cuda())
    planes = image.reshape(-1, 1, *image.shape[-2:])
    mask = torch.from_numpy(case.mask).cuda()[None, None]
    channel = (slice(None) if image.ndim == 3 else 0, 0)
    return lambda: torch.nn.functional.conv2d(planes, mask)[channel]


def sum_of_shifts(image: Any, mask: Any) -> Any:
    rows, columns = (int(extent) + 1 for extent in np.subtract(image.shape[-2:], mask.shape))
    return sum(
        mask[i, j] * image[..., i : i + rows, j : j + columns] for i, j in np.ndindex(mask.shape)
    )


def jitted(jax: Any, case: Case) -> Work | None:
    if case.work != "valid" or case.mask.size > 11 * 11:
        return None
    image = resident.get("jax", case, jax.device_put)
    return partial(jax.jit(sum_of_shifts), image, jax.device_put(case.mask))


def nppi(cupy: Any, case: Case) -> Work | None:
    if case.work != "valid" or case.mask.size > MOST_NPP:
        return None
    image = resident.get("npp", case, partial(npp.upload, cupy))
    return npp.filtering(cupy, image, cupy.asarray(case.mask))


# NPP is last because it is called through raw pointers, and a fault would end the CUDA context.
PEERS = [
    Peer("CuPy direct", "cupyx.scipy.ndimage", cupy_direct),
    Peer("CuPy FFT", "cupyx.scipy.signal", partial(cupy_fft, "fftconvolve")),
    Peer("CuPy OA", "cupyx.scipy.signal", partial(cupy_fft, "oaconvolve")),
    Peer("PyTorch", "torch", pytorch),
    Peer("JAX", "jax", jitted),
    Peer("NPP", "cupy", nppi),
]
