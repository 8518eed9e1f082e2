"""The peers of resizing, warps and colour conversion."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import numpy as np

from . import core
from .opencv_calls import BORDERS, on_device, on_each_image
from .timing import Prepare
from .work import Call, UnsupportedError, Work

METHODS = {
    "nearest": cv2.INTER_NEAREST,
    "linear": cv2.INTER_LINEAR,
    "cubic": cv2.INTER_CUBIC,
    "area": cv2.INTER_AREA,
}
# OpenCV's YCrCb is the same work in another order.
SPACES = {"grey": "GRAY", "ycbcr": "YCrCb", "nv12": "YUV", "yuyv": "YUV"}
CAMERAS = {"nv12": "_NV12", "yuyv": "_YUYV"}


def sides(shape: tuple[int, ...]) -> tuple[int, int]:
    """The width and the height."""
    return (shape[2], shape[1]) if len(shape) == 4 else (shape[1], shape[0])


def inverse_matrix(work: Work) -> Any:
    if work.op == "warp_affine":
        return np.array(work.arguments["matrix"].split(","), float).reshape(2, 3)
    source, target = (
        (np.array(sides(each)) - 1) / 2 for each in (work.first.shape, work.result_shape)
    )
    matrix = cv2.getRotationMatrix2D(target.tolist(), -float(work.arguments["degrees"]), 1)
    matrix[:, 2] += source - target
    return matrix


def opencv_function(work: Work) -> Callable[..., Any]:
    given = work.arguments
    if work.op == "convert_colour":
        source, target = (SPACES.get(given[key], given[key].upper()) for key in ("from", "to"))
        code = getattr(cv2, f"COLOR_{source}2{target}{CAMERAS.get(given['from'], '')}")
        return partial(cv2.cvtColor, code=code)
    size, method = sides(work.result_shape), METHODS[given["method"]]
    if work.op == "resize":
        return partial(cv2.resize, dsize=size, interpolation=method)
    return partial(
        cv2.warpAffine,
        M=inverse_matrix(work),
        dsize=size,
        flags=method | cv2.WARP_INVERSE_MAP,
        borderMode=BORDERS[given.get("border", "zero")],
    )


def opencv_input(work: Work) -> Any:
    """Only nearest sampling meets the wide integers, and it can move them as floats."""
    floats = {"int32": "float32", "int64": "float64"}
    return work.first.view(floats.get(work.first.dtype.name, work.first.dtype))


def prepare_opencv(work: Work) -> Call:
    function, image = opencv_function(work), opencv_input(work)
    if image.ndim < 4:
        return partial(function, image)
    return partial(on_each_image, function, work.result_shape, image.dtype, image)


def prepare_torch(work: Work) -> Call:
    import torch

    modes = {"nearest": "nearest-exact", "linear": "bilinear", "cubic": "bicubic"}
    if (
        work.op != "resize"
        or work.arguments["method"] not in modes
        or work.first.dtype.itemsize == 2
    ):
        raise UnsupportedError
    width, height = sides(work.first.shape)
    images = work.first.shape[0] if work.first.ndim == 4 else 1
    planes = torch.from_numpy(work.first).reshape(images, height, width, -1).permute(0, 3, 1, 2)
    resize = partial(
        torch.nn.functional.interpolate, size=work.size, mode=modes[work.arguments["method"]]
    )
    return lambda: resize(planes).permute(0, 2, 3, 1).reshape(work.result_shape)


def prepare_umat(work: Work) -> Call:
    if work.first.ndim == 4:
        raise UnsupportedError
    return on_device(opencv_function(work), opencv_input(work))


def peers(threads: int) -> dict[str, Prepare]:
    cv2.setNumThreads(threads)
    return {"OpenCV": prepare_opencv, "PyTorch": prepare_torch}


def opencl_peers(device: dict[str, Any]) -> dict[str, Prepare]:
    return core.opencl_peers(device) | {"UMat": prepare_umat}
