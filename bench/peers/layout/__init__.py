"""The peers of views, copies, joins and new arrays.

Unless a row's name says that it is a view, every peer returns a new packed array, as Kiln does.
Arguments are read before the clock starts.
"""

import cv2

from ..timing import Prepare
from . import with_numpy, with_opencv, with_torch


def peers(threads: int) -> dict[str, Prepare]:
    cv2.setNumThreads(threads)
    return {
        "OpenCV": with_opencv.prepare,
        "PyTorch": with_torch.prepare,
        "JAX": with_numpy.prepare_jax,
        "NumPy": with_numpy.prepare_numpy,
    }
