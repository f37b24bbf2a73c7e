"""Arrays to exchange, and a comparison that misses no bit."""

import numpy as np

SHAPES = [(), (0,), (1,), (7,), (3, 0, 2), (1, 5), (3, 4), (2, 3, 4)]


def sample(dtype: np.dtype, shape: tuple[int, ...]) -> np.ndarray:
    """Random bits, so that floats include NaNs and subnormals."""
    count = int(np.prod(shape))
    most = 2 if dtype.kind == "b" else 256
    data = np.random.default_rng(count).integers(most, size=count * dtype.itemsize, dtype="u1")
    return data.view(dtype).reshape(shape)


def assert_same(got: np.ndarray, wanted: np.ndarray) -> None:
    if (got.dtype, got.shape, got.tobytes()) != (wanted.dtype, wanted.shape, wanted.tobytes()):
        raise AssertionError(f"got {got.shape} {got!r}, not {wanted.shape} {wanted!r}")
