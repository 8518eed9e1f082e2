"""OpenCV, for the matrices and pictures that it has types for."""

from functools import partial

import cv2

from ..opencv_calls import BORDERS
from ..work import Call, UnsupportedError, Work
from .arguments import is_view, number, numbers, pad_widths

TYPES = ("uint8", "int16", "int32", "float32", "float64")
CHANNELS = range(2, 5)


def matrix_call(work: Work) -> Call:
    x = work.first
    if work.op in ("transpose", "matrix_transpose", "swapaxes", "moveaxis"):
        return partial(cv2.transpose, x)
    if work.op == "tile":
        return partial(cv2.repeat, x, *numbers(work, "repetitions"))
    if work.op == "concatenate":
        return partial(cv2.hconcat if work.axis else cv2.vconcat, work.arrays)
    if work.op == "stack" and work.axis == 2:
        return partial(cv2.merge, work.arrays)
    if work.op in ("pad", "pad_constant"):
        (top, bottom), (left, right) = pad_widths(work)
        border, value = BORDERS[work.arguments.get("border", "zero")], number(work, "value")
        return partial(cv2.copyMakeBorder, x, top, bottom, left, right, border, value=[value])
    raise UnsupportedError


def prepare(work: Work) -> Call:
    if not work.arrays or is_view(work) or work.first.dtype.name not in TYPES:
        raise UnsupportedError
    x = work.first
    is_picture = x.ndim == 2 or (x.ndim == 3 and x.shape[2] in CHANNELS)
    if work.op == "flip" and is_picture and work.axis in (0, 1):
        return partial(cv2.flip, x, number(work, "axis"))
    if work.op == "permute_dims" and numbers(work, "axes") == (1, 2, 0) and len(x) in CHANNELS:
        return partial(cv2.merge, list(x))
    if x.ndim != 2:
        raise UnsupportedError
    return matrix_call(work)
