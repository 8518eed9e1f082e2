"""PyTorch, in eager mode."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch.nn import functional

from ..work import Call, UnsupportedError, Work
from .expressions import EXPRESSIONS

NAMES = {"rem": "fmod", "mod": "remainder", "equal": "eq"}


def on_image(work: Work, function: Callable[[Any], Any], dtype: Any) -> Call:
    """Runs an N x C x H x W function on a view of the image, converted if need be."""
    image = torch.from_numpy(work.first)
    planes = image.reshape(1, *image.shape[:2], -1).permute(0, 3, 1, 2)
    return lambda: (
        function(planes.to(dtype)).to(image.dtype).permute(0, 2, 3, 1).reshape(work.result_shape)
    )


def resize(work: Work) -> Call:
    mode = "bilinear" if work.linear else "nearest-exact"
    dtype = torch.uint8 if work.first.dtype == "uint8" else getattr(torch, work.working_float)
    return on_image(work, partial(functional.interpolate, size=work.size, mode=mode), dtype)


def convolve(work: Work) -> Call:
    channels = work.first.shape[2] if work.first.ndim == 3 else 1
    taps = torch.from_numpy(work.arrays[1]).flip(0, 1).repeat(channels, 1, 1, 1)
    function = partial(functional.conv2d, weight=taps, padding="same", groups=channels)
    return on_image(work, function, taps.dtype)


def prepare(work: Work) -> Call:
    tensors = [torch.from_numpy(array) for array in work.arrays]
    if work.op in ("resize", "convolve"):
        return resize(work) if work.op == "resize" else convolve(work)
    if work.op == "sort":
        return lambda: torch.sort(tensors[0], descending=work.descending).values
    if work.op == "sum":
        return partial(tensors[0].sum, dim=work.axis)
    function = EXPRESSIONS.get(work.op) or getattr(torch, NAMES.get(work.op, work.op), None)
    if function is None or work.op == "bilateral":
        raise UnsupportedError
    if work.op == "div" and not work.is_float:
        function = partial(function, rounding_mode="trunc")
    return partial(function, *tensors, *work.constants)
