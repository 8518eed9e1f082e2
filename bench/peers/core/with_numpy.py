"""NumPy and SciPy."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import ndimage, special

from ..work import Call, UnsupportedError, Work
from .expressions import EXPRESSIONS

NAMES = {"sub": "subtract", "mul": "multiply", "rem": "fmod", "pow": "power"} | {
    f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")
}
SPECIAL = {"erf": "erf", "erfc": "erfc", "tgamma": "gamma", "lgamma": "gammaln", "cbrt": "cbrt"}


def resize_nearest(work: Work) -> Call:
    image, (height, width) = work.first, work.size
    if image.shape[:2] == (2 * height, 2 * width):
        return lambda: image[1::2, 1::2].copy()
    rows = (2 * np.arange(height) + 1) * image.shape[0] // (2 * height)
    columns = (2 * np.arange(width) + 1) * image.shape[1] // (2 * width)
    return lambda: image.take(columns, axis=1).take(rows, axis=0)


def sort(work: Work, stable: bool) -> Call:
    step = -1 if work.descending else 1
    return lambda: np.sort(work.first, kind="stable" if stable else None)[..., ::step]


def prepare_radix_sort(work: Work) -> Call:
    """For narrow keys, NumPy's stable sort is a radix sort, which can be far faster."""
    if work.op != "sort" or work.first.itemsize > 2:
        raise UnsupportedError
    return sort(work, stable=True)


def prepare_numpy(work: Work) -> Call:
    if work.op == "sort":
        return sort(work, stable=False)
    if work.op == "sum":
        return partial(work.first.sum, axis=work.axis)
    if work.op == "resize" and not work.linear:
        return resize_nearest(work)
    names = NAMES | {"div": "divide" if work.is_float else "floor_divide"}
    function: Callable[..., Any] | None = getattr(np, names.get(work.op, work.op), None)
    if work.op in EXPRESSIONS:
        function = EXPRESSIONS[work.op]
    elif not isinstance(function, np.ufunc):
        raise UnsupportedError
    return partial(function, *work.arrays, *work.constants)


def prepare_scipy(work: Work) -> Call:
    image = work.first
    if work.op in SPECIAL:
        return partial(getattr(special, SPECIAL[work.op]), image)
    if work.op == "convolve":
        taps = work.arrays[1].reshape(work.arrays[1].shape + (1,) * (image.ndim - 2))
        return partial(ndimage.convolve, image, taps, mode="constant")
    if work.op == "resize":
        factors = [new / old for new, old in zip(work.result_shape, image.shape, strict=True)]
        order = int(work.linear)
        return partial(ndimage.zoom, image, factors, order=order, mode="nearest", grid_mode=True)
    raise UnsupportedError
