"""Skerry's filters, regions and resampling, with much the arguments of scipy.ndimage."""

import ctypes
from collections.abc import Sequence
from ctypes import addressof, byref, c_double, c_int32, c_int64, c_uint64, c_void_p
from typing import Any

import numpy as np
from skerry_abi import TYPES, Array, call

MODES = ["constant", "grid-wrap", "reflect", "nearest", "mirror"]
EXTENTS = ["full", "same", "valid"]
ORDERS = [3, 1, 0]
MORPHOLOGY = ["erosion", "dilation", "opening", "closing"]
MEASURES = ["area", "sum", "mean", "minimum", "maximum", "centroid", "box"]
FILTERED_TYPE = -1


def structure(**fields: Any) -> Any:
    """Makes a C structure of its size and then `fields`, from the latter's values."""

    class Structure(ctypes.Structure):
        _fields_ = (("size", c_int64), *fields.items())

    return lambda *values: byref(Structure(ctypes.sizeof(Structure), *values))


convolve_options = structure(
    into=c_uint64, mode=c_int32, boundary=c_int32, fill=c_double, method=c_int32, reserved=c_int32
)
footprint = structure(count=c_int32, reserved=c_int32, axes=c_void_p, sides=c_void_p, mask=c_uint64)
resample_options = structure(
    axes=c_void_p, interpolation=c_int32, has_dtype=c_int32, dtype=c_int32, reserved=c_int32
)


def packed(kind: Any, values: Sequence[Any]) -> Any:
    return (kind * len(values))(*values)


def slide(
    name: str, image: Array, mask: Array, extent: str = "same", mode: str = "constant"
) -> Array:
    """`name` is correlate or convolve, over the first axes. `extent` is scipy.signal's mode."""
    axes = packed(c_int64, range(len(mask.shape)))
    options = convolve_options(0, EXTENTS.index(extent), MODES.index(mode))
    return Array(name, image.handle, mask.handle, len(axes), axes, options)


def smoothed(name: str, image: Array, count: int, sizes: Any, mode: str, output: Any) -> Array:
    dtype = FILTERED_TYPE if output is None else TYPES.index(np.dtype(output))
    axes = packed(c_int64, range(count))
    rules = MODES.index(mode), c_double(0), dtype
    return Array(f"{name}_filter_axes", image.handle, count, axes, *sizes, *rules)


def gaussian_filter(
    image: Array, sigmas: Sequence[float], mode: str = "reflect", output: Any = None
) -> Array:
    """Over as many of the first axes as there are sigmas, and likewise below."""
    return smoothed("gaussian", image, len(sigmas), (packed(c_double, sigmas), None), mode, output)


def uniform_filter(
    image: Array, sides: Sequence[int], mode: str = "reflect", output: Any = None
) -> Array:
    return smoothed("box", image, len(sides), (packed(c_int64, sides),), mode, output)


def sobel(image: Array, axis: int, mode: str = "reflect") -> Array:
    return smoothed("sobel", image, len(image.shape), (c_int64(axis),), mode, None)


def picked(name: str, image: Array, window: Any, mode: str = "reflect", amount: int = 1) -> Array:
    """A rank filter, or one of MORPHOLOGY.

    `window` is a box's sides, an Array, or None for a cross. `amount` is a percentile or a number
    of iterations.
    """
    is_mask = isinstance(window, Array)
    axes = packed(c_int64, range(len(window.shape if is_mask else window or image.shape)))
    sides = None if is_mask or window is None else packed(c_int64, window)
    shape = footprint(
        len(axes), 0, addressof(axes), sides and addressof(sides), window.handle if is_mask else 0
    )
    rules = MODES.index(mode), c_double(0), image.info.dtype
    if name in MORPHOLOGY:
        return Array("morph", MORPHOLOGY.index(name), image.handle, shape, c_int64(amount), *rules)
    percent = [c_double(amount)] if name == "percentile" else []
    return Array(f"{name}_filter", image.handle, *percent, shape, *rules)


def label(mask: Array, connectivity: int = 1) -> tuple[Array, int]:
    handle, count = c_uint64(), c_int64()
    call("label", mask.handle, connectivity, byref(handle), byref(count))
    labels = Array("array_share", handle)
    call("array_release", handle)
    return labels, count.value


def fill_holes(mask: Array) -> Array:
    return Array("fill_holes", mask.handle, 1)


def distance_transform(mask: Array, sampling: Sequence[float] = (), output: str = "f8") -> Array:
    spacings, dtype = packed(c_double, sampling), TYPES.index(np.dtype(output))
    return Array("distance_transform", mask.handle, len(sampling), spacings, dtype)


def measure(name: str, labels: Array, count: int, values: Array | None = None) -> Array:
    given = values.handle if values else c_uint64()
    return Array("measure_labels", MEASURES.index(name), labels.handle, c_int64(count), given)


def resampled(
    name: str,
    *arguments: Any,
    order: int = 3,
    mode: str = "constant",
    cval: float = 0,
    axes: Sequence[int] = (),
) -> Array:
    listed = packed(c_int64, axes)
    options = resample_options(addressof(listed) if axes else None, ORDERS.index(order))
    return Array(name, *arguments, MODES.index(mode), c_double(cval), options)


def resize(image: Array, shape: Sequence[int], antialias: bool = True, **options: Any) -> Array:
    extents = packed(c_int64, shape)
    return resampled("resize", image.handle, len(shape), extents, antialias, **options)


def rotate(image: Array, angle: float, reshape: bool = True, **options: Any) -> Array:
    return resampled("rotate", image.handle, c_double(angle), reshape, **options)


def affine_transform(image: Array, matrix: Any, offset: Sequence[float], **options: Any) -> Array:
    lists = packed(c_double, [x for row in matrix for x in row]), packed(c_double, offset)
    return resampled("affine_transform", image.handle, len(offset), *lists, None, **options)


def map_coordinates(image: Array, coordinates: Array, **options: Any) -> Array:
    return resampled("map_coordinates", image.handle, coordinates.handle, **options)
