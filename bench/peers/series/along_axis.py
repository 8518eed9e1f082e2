"""The peers of catalog ops that work along an axis, in any rank."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import jax
import jax.numpy as jnp
import numpy as np
import torch
from jax import lax
from scipy import ndimage, special
from torch.nn import functional

from ..work import Call, UnsupportedError, Work
from .formulas import EPSILON

Function = Callable[..., Any]

NUMPY_SCANS: dict[str, Function] = {
    "cummin": np.minimum.accumulate,
    "cummax": np.maximum.accumulate,
}


def axis_of(work: Work) -> int | None:
    return None if work.arguments["axis"] == "all" else work.axis


def part(x: Any, axis: int, start: int | None, stop: int | None) -> Any:
    return x[(slice(None),) * (axis % x.ndim) + (slice(start, stop),)]


def rolling_by_totals(xp: Any, work: Work) -> Function:
    """By differences of a running sum, whose error grows along the series, unlike Kiln's."""
    axis, window = int(work.arguments["axis"]), int(work.arguments["window"])

    def sums(x: Any) -> Any:
        totals = xp.cumsum(x, axis)
        later = part(totals, axis, window, None) - part(totals, axis, None, -window)
        return xp.concatenate([part(totals, axis, window - 1, window), later], axis)

    def variances(x: Any) -> Any:
        return sums(x * x) / window - (sums(x) / window) ** 2

    functions: dict[str, Function] = {
        "rolling_sum": sums,
        "rolling_mean": lambda x: sums(x) / window,
        "rolling_var": variances,
        "rolling_std": lambda x: xp.sqrt(variances(x)),
    }
    if work.op not in functions:
        raise UnsupportedError
    return functions[work.op]


def full_windows(filtered: Any, window: int, axis: int = -1) -> Any:
    """The part of a centred filter's result where the window lies inside."""
    return part(filtered, axis, window // 2, filtered.shape[axis] - (window - 1) // 2)


def with_numpy(work: Work) -> Call:
    if work.op.startswith("rolling"):
        return partial(rolling_by_totals(np, work), work.first)
    function = NUMPY_SCANS.get(work.op) or getattr(np, work.op, None)
    if function is None:
        raise UnsupportedError
    return partial(function, work.first, axis=axis_of(work))


def with_scipy(work: Work) -> Call:
    x, axis = work.first, axis_of(work)
    if work.op.endswith(("softmax", "logsumexp")):
        function = getattr(special, work.op.removeprefix("masked_"))
        if work.op.startswith("masked"):
            return lambda: function(np.where(work.arrays[1], x, -np.inf), axis=axis)
        return partial(function, x, axis=axis)
    filters = {
        "rolling_min": ndimage.minimum_filter1d,
        "rolling_max": ndimage.maximum_filter1d,
        "rolling_mean": ndimage.uniform_filter1d,
    }
    if work.op not in filters or axis is None:
        raise UnsupportedError
    window = int(work.arguments["window"])
    return lambda: full_windows(filters[work.op](x, window, axis), window, axis)


def with_opencv(work: Work) -> Call:
    x, axis = work.first, axis_of(work)
    if "window" not in work.arguments or axis is None or x.ndim != 2:
        raise UnsupportedError
    if x.dtype in (np.int32, np.int64) or (work.op == "rolling_sum" and not work.is_float):
        raise UnsupportedError
    window = int(work.arguments["window"])
    size = (window, 1) if axis else (1, window)
    mask = np.ones(size[::-1], np.uint8)
    filters: dict[str, Call] = {
        "rolling_sum": lambda: cv2.boxFilter(x, -1, size, normalize=False),
        "rolling_mean": lambda: cv2.blur(x, size),
        "rolling_var": lambda: cv2.sqrBoxFilter(x, -1, size) - cv2.blur(x, size) ** 2,
        "rolling_std": lambda: np.sqrt(filters["rolling_var"]()),
        "rolling_min": lambda: cv2.erode(x, mask),
        "rolling_max": lambda: cv2.dilate(x, mask),
    }
    return lambda: full_windows(filters[work.op](), window, axis)


def torch_function(work: Work) -> Function:
    axis, op = axis_of(work), work.op
    if op.endswith("softmax"):
        softmax = getattr(torch, op.removeprefix("masked_"))
        if op.startswith("masked"):
            return lambda x, mask: softmax(torch.where(mask, x, -math.inf), axis)
        return partial(softmax, dim=axis)
    if op.endswith("norm"):
        norm = getattr(functional, op)
        return lambda x, *others: norm(x, x.shape[-1:], *others, eps=EPSILON)
    if op in ("rolling_min", "rolling_max"):
        window, extreme = int(work.arguments["window"]), getattr(torch, f"a{op[-3:]}")
        return lambda x: extreme(x.unfold(axis, window, 1), -1)
    if op.startswith("rolling"):
        return rolling_by_totals(torch, work)
    function = getattr(torch, {"min": "amin", "max": "amax"}.get(op, op), None)
    if function is None:
        raise UnsupportedError
    if op in ("mean", "var", "std") and not work.is_float:
        return lambda x: function(x.double(), axis)
    if axis is None:
        return partial(function, dim=[*range(work.first.ndim)]) if op == "logsumexp" else function
    return partial(function, dim=axis)


def with_torch(work: Work) -> Call:
    return partial(torch_function(work), *map(torch.from_numpy, work.arrays))


def recur(axis: int, a: Any, b: Any) -> Any:
    def step(h: Any, terms: Any) -> Any:
        h = terms[0] * h + terms[1]
        return h, h

    a, b = jnp.moveaxis(a, axis, 0), jnp.moveaxis(b, axis, 0)
    return jnp.moveaxis(lax.scan(step, jnp.zeros_like(a[0]), (a, b))[1], 0, axis)


def jax_function(work: Work) -> Function:
    axis, op, x = axis_of(work), work.op, work.first
    if op.endswith(("softmax", "logsumexp")):
        function = getattr(jax.nn, op.removeprefix("masked_"))
        return lambda x, mask=None: function(x, axis=axis, where=mask)
    if op in ("rolling_min", "rolling_max"):
        size = [int(work.arguments["window"]) if i == axis else 1 for i in range(x.ndim)]
        lowest, highest = (-np.inf, np.inf) if work.is_float else integer_range(x.dtype)
        start, combine = (highest, lax.min) if op == "rolling_min" else (lowest, lax.max)
        return lambda v: lax.reduce_window(
            v, np.array(start, x.dtype), combine, size, [1] * x.ndim, "VALID"
        )
    if op.startswith("rolling"):
        return rolling_by_totals(jnp, work)
    if op == "recurrence":
        return partial(recur, int(work.arguments["axis"]))
    return partial(getattr(lax if op in ("cummin", "cummax") else jnp, op), axis=axis)


def integer_range(dtype: np.dtype[Any]) -> tuple[int, int]:
    return np.iinfo(dtype).min, np.iinfo(dtype).max
