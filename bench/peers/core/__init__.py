"""The peers of the six core families."""

import os
import sys
from typing import Any

import cv2

from ..timing import Prepare
from . import with_opencv


def peers(threads: int) -> dict[str, Prepare]:
    from . import with_jax, with_numpy, with_torch

    cv2.setNumThreads(threads)
    return {
        "OpenCV": with_opencv.prepare,
        "NumPy radix": with_numpy.prepare_radix_sort,
        "NumPy": with_numpy.prepare_numpy,
        "PyTorch": with_torch.prepare,
        "JAX": with_jax.prepare,
        "SciPy": with_numpy.prepare_scipy,
    }


def opencl_peers(device: dict[str, Any]) -> dict[str, Prepare]:
    os.environ.setdefault("OPENCV_OPENCL_DEVICE", f":ALL:{device['name']}")
    if with_opencv.umat_device() != device["name"]:
        sys.exit(f"OpenCV's UMat does not run on {device['name']}: see docs/benchmarks.md")
    return {"UMat": with_opencv.prepare_umat}
