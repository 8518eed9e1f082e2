"""Linear filters as PyTorch's depthwise convolutions."""

import warnings

import torch
from torch.nn import functional

from ..work import Call, UnsupportedError, Work
from .images import border, correlation_taps, result_type
from .lines import Lines

warnings.filterwarnings("ignore", "Using padding='same' with even kernel")

PADDINGS = {"edge": "replicate", "mirror": "reflect"}
# Beyond this many terms, a convolution in f64 unfolds its input into gigabytes.
MOST_UNFOLDED_TERMS = 1e8


def along_axis(work: Work) -> Call:
    lines = Lines.of(work)
    if (
        lines.array.dtype.name != "float32"
        and lines.array.size * lines.taps.size > MOST_UNFOLDED_TERMS
    ):
        raise UnsupportedError
    array = torch.from_numpy(lines.array).movedim(lines.axis, -1)
    taps = torch.from_numpy(lines.taps).flip(0).reshape(1, 1, -1)
    padding = lines.taps.size - 1 if lines.mode == "full" else lines.mode

    def call() -> torch.Tensor:
        sums = functional.conv1d(array.reshape(-1, 1, array.shape[-1]), taps, padding=padding)
        return sums.reshape(*array.shape[:-1], -1).movedim(-1, lines.axis)

    return call


def on_images(work: Work) -> Call:
    taps = [torch.from_numpy(each) for each in correlation_taps(work)]
    if len(taps) == 2:
        taps = [taps[0][:, None], taps[1][None, :]]
    images = torch.from_numpy(work.first)
    images = (
        images[None, :, :, None] if images.ndim == 2 else images.reshape(-1, *images.shape[-3:])
    )
    planes, edges = images.permute(0, 3, 1, 2), border(work)
    height, width = taps[0].shape[0], taps[-1].shape[1]
    too_wide = edges == "mirror" and max(height, width) // 2 >= min(planes.shape[2:])
    terms = work.first.size * sum(each.numel() for each in taps)
    too_slow = terms > MOST_UNFOLDED_TERMS * (1 if work.working_float == "float64" else 10)
    if edges == "symmetric" or too_wide or too_slow:
        raise UnsupportedError
    weights = [each.repeat(planes.shape[1], 1, 1, 1) for each in taps]
    widths = (width // 2, (width - 1) // 2, height // 2, (height - 1) // 2)
    result = getattr(torch, result_type(work))

    def call() -> torch.Tensor:
        sums = planes.to(weights[0].dtype)
        if edges != "zero":
            sums = functional.pad(sums, widths, PADDINGS[edges])
        for weight in weights:
            padding = "same" if edges == "zero" else "valid"
            sums = functional.conv2d(sums, weight, padding=padding, groups=len(weight))
        return sums.to(result).permute(0, 2, 3, 1).reshape(work.result_shape)

    return call


def prepare(work: Work) -> Call:
    return along_axis(work) if work.op.endswith("1d") else on_images(work)
