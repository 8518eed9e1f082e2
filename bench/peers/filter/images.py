"""Image filters in OpenCV and SciPy."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

from ..opencv_calls import BORDERS, on_device, on_each_image
from ..work import Array, Call, UnsupportedError, Work

SCIPY_MODES = {"edge": "nearest", "zero": "constant", "mirror": "mirror", "symmetric": "reflect"}
DEPTHS = {"int16": cv2.CV_16S, "float32": cv2.CV_32F, "float64": cv2.CV_64F}
# A window this large is quicker by transforms, which scipy.ndimage lacks.
MOST_SCIPY_TAPS = 50


def border(work: Work) -> str:
    return work.arguments.get("border", "edge")


def number(work: Work, name: str, default: int) -> int:
    return int(work.arguments.get(name, default))


def result_type(work: Work) -> str:
    if work.op != "sobel":
        return str(work.first.dtype.name)
    is_short = work.first.itemsize == 1 and number(work, "size", 3) <= 5
    return "int16" if is_short else work.working_float


def gaussian(work: Work) -> tuple[int, float]:
    """The side and the sigma."""
    sigma = float(work.arguments["sigma"])
    return 2 * number(work, "radius", int(4 * sigma + 0.5)) + 1, sigma


def sobel(work: Work) -> tuple[int, int, int]:
    """The orders along x and y, and the size."""
    along_x = work.arguments.get("direction", "x") == "x"
    return int(along_x), int(not along_x), number(work, "size", 3)


def correlation_taps(work: Work) -> list[Array]:
    """A matrix, or the vertical and the horizontal taps."""
    taps: list[Any] = [np.flip(each) if "convolve" in work.op else each for each in work.arrays[1:]]
    if work.op == "gaussian_filter":
        taps = [cv2.getGaussianKernel(*gaussian(work)).ravel()] * 2
    elif work.op == "sobel":
        taps = [each.ravel() for each in reversed(cv2.getDerivKernels(*sobel(work)))]
    elif work.op == "box_filter":
        sides = number(work, "height", 3), number(work, "width", 3)
        taps = [np.full(side, 1 / side) for side in sides]
    elif work.op.endswith("1d") or not taps:
        raise UnsupportedError
    return [np.ascontiguousarray(each, work.working_float) for each in taps]


def opencv_function(work: Work) -> Callable[..., Any]:
    edges = BORDERS[border(work)]
    if work.op == "bilateral":
        radius, space, value = work.bilateral
        return partial(
            cv2.bilateralFilter,
            d=2 * radius + 1,
            sigmaColor=value,
            sigmaSpace=space,
            borderType=edges,
        )
    taps = correlation_taps(work)
    if work.op == "gaussian_filter":
        side, sigma = gaussian(work)
        return partial(cv2.GaussianBlur, ksize=(side, side), sigmaX=sigma, borderType=edges)
    if work.op == "box_filter":
        return partial(cv2.blur, ksize=(taps[1].size, taps[0].size), borderType=edges)
    if work.op == "sobel":
        dx, dy, size = sobel(work)
        depth = DEPTHS[result_type(work)]
        return partial(cv2.Sobel, ddepth=depth, dx=dx, dy=dy, ksize=size, borderType=edges)
    if len(taps) == 1:
        return partial(cv2.filter2D, ddepth=-1, kernel=taps[0], borderType=edges)
    return partial(cv2.sepFilter2D, ddepth=-1, kernelX=taps[1], kernelY=taps[0], borderType=edges)


def opencv_takes(work: Work) -> bool:
    return work.op != "bilateral" or work.first.ndim == 2 or work.first.shape[-1] in (1, 3)


def opencv(work: Work) -> Call:
    function, images = opencv_function(work), work.first
    if not opencv_takes(work):
        raise UnsupportedError
    filter_all = partial(on_each_image, function, images.shape)
    if work.op == "bilateral" and images.dtype not in (np.uint8, np.float32):
        return lambda: filter_all(np.float32, images.astype(np.float32)).astype(images.dtype)
    return partial(filter_all, result_type(work), images)


def umat(work: Work) -> Call:
    if work.first.ndim > 3 or (work.op == "bilateral" and work.first.dtype != np.uint8):
        raise UnsupportedError
    return on_device(opencv_function(work), work.first)


def scipy_filter(work: Work) -> Call:
    from scipy import ndimage

    taps, image, mode = correlation_taps(work), work.first, SCIPY_MODES[border(work)]
    rows = int(image.ndim == 4)
    if len(taps) == 1:
        if taps[0].size > MOST_SCIPY_TAPS:
            raise UnsupportedError
        return partial(ndimage.correlate, image, taps[0], mode=mode, axes=(rows, rows + 1))
    if work.op == "box_filter":
        sides = [each.size for each in taps]
        return partial(ndimage.uniform_filter, image, sides, mode=mode, axes=(rows, rows + 1))
    working, result = work.working_float, result_type(work)
    return lambda: ndimage.correlate1d(
        ndimage.correlate1d(image, taps[0], rows, working, mode), taps[1], rows + 1, result, mode
    )
