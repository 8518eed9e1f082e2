"""The peers of the linear and bilateral filters."""

from functools import partial
from typing import Any

import cv2

from ..timing import Prepare
from . import images


def peers(threads: int) -> dict[str, Prepare]:
    from . import lines, with_jax, with_torch

    cv2.setNumThreads(threads)
    return {
        "OpenCV": images.opencv,
        "OpenCV filter2D": lines.opencv,
        "NumPy": lines.numpy,
        "SciPy overlap-add": partial(lines.transformed, threads, "oaconvolve"),
        "SciPy fftconvolve": partial(lines.transformed, threads, "fftconvolve"),
        "SciPy correlate1d": lines.ndimage_lines,
        "PyTorch": with_torch.prepare,
        "JAX": with_jax.prepare,
        "SciPy": images.scipy_filter,
    }


def opencl_peers(device: dict[str, Any]) -> dict[str, Prepare]:
    from .. import core

    return dict.fromkeys(core.opencl_peers(device), images.umat)
