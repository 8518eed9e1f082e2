"""The peers of the rank filters. OpenCV's median always repeats the edge, whatever the row asks."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

from .opencv_calls import on_device, on_each_image
from .timing import Prepare
from .work import Array, Call, UnsupportedError, Work

# OpenCV's name and SciPy's.
OPERATIONS = {
    "erode": (cv2.MORPH_ERODE, "grey_erosion"),
    "dilate": (cv2.MORPH_DILATE, "grey_dilation"),
    "opening": (cv2.MORPH_OPEN, "grey_opening"),
    "closing": (cv2.MORPH_CLOSE, "grey_closing"),
}
# For max pooling, which finds a least value as the greatest of the negated ones.
SIGNS = {"erode": [-1], "dilate": [1], "opening": [-1, 1], "closing": [1, -1]}
MODES = {"edge": "nearest", "zero": "constant", "mirror": "mirror"}
# Visiting more pixels of windows than this takes seconds, so it is left out where OpenCV competes.
MOST_VISITS = 5e7


def mask_of(work: Work) -> Array:
    if work.constants:
        return np.ones(2 * work.constants, np.uint8)
    return np.asarray(work.arrays[1] != 0, np.uint8)


def opencv_function(work: Work) -> tuple[Callable[..., Any], str]:
    """The function, and the type that it needs."""
    dtype = "uint8" if work.first.dtype == bool else work.first.dtype.name
    if work.op != "median_filter":
        function = partial(cv2.morphologyEx, op=OPERATIONS[work.op][0], kernel=mask_of(work))
        return function, "float64" if dtype == "int32" else dtype
    side, width = work.size
    if side != width or side % 2 == 0 or (side > 5 and dtype != "uint8"):
        raise UnsupportedError
    return partial(cv2.medianBlur, ksize=side), "float32" if dtype == "float64" else dtype


def opencv(work: Work) -> Call:
    function, dtype = opencv_function(work)
    images = work.first.view(np.uint8) if work.first.dtype == bool else work.first
    filter_all = partial(on_each_image, function, images.shape, dtype)
    if images.dtype == dtype:
        return partial(filter_all, images)
    return lambda: filter_all(images.astype(dtype)).astype(images.dtype)


def leaves_device(work: Work) -> bool:
    """Whether UMat runs on the host. Each item of its 16 x 16 loads at most two pixels."""
    if work.op == "median_filter":
        return work.size[0] > 5
    rows, columns = mask_of(work).shape
    return bool((15 + rows) * (15 + columns) > 2 * 16 * 16)


def umat(work: Work) -> Call:
    function, dtype = opencv_function(work)
    if work.first.dtype != dtype or work.first.ndim > 3 or leaves_device(work):
        raise UnsupportedError
    return on_device(function, work.first)


def refuse_if_hopeless(work: Work, window: int) -> None:
    try:
        opencv_function(work)
    except UnsupportedError:
        return
    if work.first.size * window > MOST_VISITS:
        raise UnsupportedError


def scipy_filter(work: Work) -> Call:
    from scipy import ndimage

    image = work.first
    axes = (1, 2) if image.ndim == 4 else (0, 1)
    if work.op == "median_filter":
        refuse_if_hopeless(work, work.size[0] * work.size[1])
        mode = MODES[work.arguments["border"]]
        return partial(ndimage.median_filter, image, work.size, mode=mode, axes=axes)
    mask = mask_of(work)
    refuse_if_hopeless(work, 6 if mask.all() else int(mask.sum()))
    return partial(getattr(ndimage, OPERATIONS[work.op][1]), image, footprint=mask, axes=axes)


def pooling(work: Work) -> Call:
    """PyTorch has only rectangles, which it pools one axis at a time."""
    import torch

    if work.op not in SIGNS or work.first.dtype.name in ("bool", "uint16"):
        raise UnsupportedError
    mask = mask_of(work)
    rows, columns = mask.shape
    if not mask.all() or rows % 2 == 0 or columns % 2 == 0:
        raise UnsupportedError
    refuse_if_hopeless(work, (rows + columns) // 2)
    shape = work.first.shape
    batch = torch.from_numpy(work.first).reshape(shape if len(shape) == 4 else (1, *shape[:2], -1))
    negate = torch.neg if work.is_float else torch.bitwise_not

    def call() -> Any:
        planes = batch.permute(0, 3, 1, 2)
        for sign in SIGNS[work.op]:
            planes = negate(planes) if sign < 0 else planes
            planes = torch.max_pool2d(planes, (rows, 1), 1, (rows // 2, 0))
            planes = torch.max_pool2d(planes, (1, columns), 1, (0, columns // 2))
            planes = negate(planes) if sign < 0 else planes
        return planes.permute(0, 2, 3, 1).reshape(shape)

    return call


def peers(threads: int) -> dict[str, Prepare]:
    cv2.setNumThreads(threads)
    return {"OpenCV": opencv, "PyTorch": pooling, "SciPy": scipy_filter}


def opencl_peers(device: dict[str, Any]) -> dict[str, Prepare]:
    from . import core

    return dict.fromkeys(core.opencl_peers(device), umat)
