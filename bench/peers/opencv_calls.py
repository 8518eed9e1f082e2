"""What the families share in calling OpenCV."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from .work import Array, Call

BORDERS = {
    "edge": cv2.BORDER_REPLICATE,
    "zero": cv2.BORDER_CONSTANT,
    "mirror": cv2.BORDER_REFLECT_101,
    "symmetric": cv2.BORDER_REFLECT,
    "wrap": cv2.BORDER_WRAP,
}


def on_each_image(
    function: Callable[..., Any], shape: tuple[int, ...], dtype: Any, images: Array
) -> Any:
    """OpenCV has no batches, so it writes each image's result into a batch of this form."""
    if images.ndim < 4:
        return function(images)
    results = np.empty(shape, dtype)
    for image, result in zip(images, results, strict=True):
        function(image, dst=result)
    return results


def on_device(function: Callable[[Any], Any], image: Array) -> Call:
    """Uploads the image once. Each call waits for the device."""
    upload: Callable[[Any], Any] = cv2.UMat
    resident = upload(image)

    def call() -> Any:
        result = function(resident)
        cv2.ocl.finish()
        return result

    return call
