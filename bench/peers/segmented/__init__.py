"""The peers of the segmented suites."""

import shutil
from typing import Any

from ..timing import Prepare
from . import native


def peers(threads: int) -> dict[str, Prepare]:
    from . import libraries

    return {
        "NumPy radix": libraries.prepare_numpy_radix,
        "NumPy": libraries.prepare_numpy,
        "std::sort": native.prepare_std_sort,
        "PyTorch": libraries.prepare_torch,
    }


def opencl_peers(device: dict[str, Any]) -> dict[str, Prepare]:
    """CUB runs on CUDA's first device, which CUDA_VISIBLE_DEVICES chooses."""
    is_nvidia = "NVIDIA" in f"{device['name']} {device['driver']}"
    return {"CUB": native.prepare_cub} if is_nvidia and shutil.which("nvcc") else {}
