"""OpenCV, on the CPU and through UMat on an OpenCL device."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

from ..opencv_calls import on_device
from ..work import Call, UnsupportedError, Work

# OpenCV saturates integer arithmetic, which is other work, so those are for floats only.
FLOAT_MAPS = {
    "add": cv2.add,
    "sub": cv2.subtract,
    "mul": cv2.multiply,
    "div": cv2.divide,
    "exp": cv2.exp,
    "log": cv2.log,
    "sqrt": cv2.sqrt,
    "hypot": cv2.magnitude,
}
EXTREMES = {"minimum": cv2.min, "maximum": cv2.max}


def image_function(work: Work) -> tuple[Callable[[Any], Any], bool]:
    """The function for an image op, and whether it takes the image's own type."""
    dtype = work.first.dtype.name
    filters = dtype not in ("int32", "int64")
    if work.op == "resize":
        method = cv2.INTER_LINEAR if work.linear else cv2.INTER_NEAREST
        function = partial(cv2.resize, dsize=work.size[::-1], interpolation=method)
        return function, filters or (dtype == "int32" and not work.linear)
    if work.op == "convolve":
        taps = work.arrays[1][::-1, ::-1].copy()
        return partial(
            cv2.filter2D, ddepth=-1, kernel=taps, borderType=cv2.BORDER_CONSTANT
        ), filters
    if work.op == "bilateral":
        radius, space, value = work.bilateral
        return (
            lambda image: cv2.bilateralFilter(
                image, 2 * radius + 1, value, space, borderType=cv2.BORDER_REPLICATE
            ),
            dtype in ("uint8", "float32"),
        )
    raise UnsupportedError


def prepare(work: Work) -> Call:
    maps: dict[str, Callable[..., Any]] = EXTREMES | (FLOAT_MAPS if work.is_float else {})
    if work.op in maps and work.first.dtype != np.int64:
        matrices = [array.reshape(1, -1) for array in work.arrays]
        constants = [float(constant) for constant in work.constants]
        return lambda: maps[work.op](*matrices, *constants).reshape(-1)
    function, takes_type = image_function(work)
    image = work.first
    if takes_type:
        return partial(function, image)
    working = "float32" if work.op == "bilateral" else work.working_float
    return lambda: function(image.astype(working)).astype(image.dtype)


def umat_device() -> str:
    """The device that UMat runs on, or an empty name if it would run on the CPU path."""
    cv2.ocl.setUseOpenCL(True)
    return str(cv2.ocl.Device.getDefault().name()) if cv2.ocl.useOpenCL() else ""


def prepare_umat(work: Work) -> Call:
    function, takes_type = image_function(work)
    # For any other type, OpenCV's bilateral filter leaves the device and runs on the host.
    if not takes_type or (work.op == "bilateral" and work.first.dtype != np.uint8):
        raise UnsupportedError
    return on_device(function, work.first)
