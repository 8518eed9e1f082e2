"""The peers of the reductions, normalisations, scans and the series suite."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import jax
import jax.numpy as jnp
import numpy as np
import torch
from scipy import ndimage, signal, special
from torch.nn import functional

from ..compiled import compiled
from ..timing import Prepare
from ..work import Array, Call, UnsupportedError, Work
from .formulas import EPSILON, FORMULAS, WINDOW

REDUCTIONS = {"sum", "prod", "min", "max", "mean", "nanmean", "var", "cumsum"}
FUNCTIONS: dict[str, Callable[..., Any]] = dict(FORMULAS)


def axis_of(work: Work) -> int | None:
    return None if work.arguments["axis"] == "all" else work.axis


def like_numpy(xp: Any, work: Work) -> Callable[..., Any]:
    if work.op in FUNCTIONS:
        return partial(FUNCTIONS[work.op], xp)
    if work.op in REDUCTIONS:
        return partial(getattr(xp, work.op), axis=axis_of(work))
    raise UnsupportedError


def full_windows(filtered: Any, window: int) -> Any:
    """The part of a centred filter's result where the window lies inside."""
    return filtered[:, window // 2 : filtered.shape[1] - (window - 1) // 2]


def garch_by_filter(returns: Array, parameters: Array) -> Array:
    squares = returns * returns
    first = squares.mean(-1, keepdims=True)
    losses = []
    for omega, alpha, beta in parameters:
        news = np.concatenate([first, omega + alpha * squares[:, :-1]], -1)
        h = signal.lfilter(np.ones(1, beta.dtype), np.array([1, -beta], beta.dtype), news)
        losses.append((np.log(h) + squares / h).sum(-1))
    return np.asarray(0.5 * (np.stack(losses, -1) + returns.shape[1] * math.log(2 * math.pi)))


def garch_by_scan(returns: Any, parameters: Any) -> Any:
    squares = returns * returns
    omega, alpha, beta = parameters.T

    def step(state: Any, square: Any) -> Any:
        h, total = state
        return (omega + alpha * square + beta * h, total + jnp.log(h) + square / h), None

    first = jnp.broadcast_to(squares.mean(-1)[:, None], (len(returns), len(parameters)))
    (_, total), _ = jax.lax.scan(step, (first, jnp.zeros_like(first)), squares.T[..., None])
    return 0.5 * (total + returns.shape[1] * math.log(2 * math.pi))


def with_numpy(work: Work) -> Call:
    return partial(like_numpy(np, work), *work.arrays)


def with_scipy(work: Work) -> Call:
    x = work.first
    if work.op.startswith("garch"):
        return partial(garch_by_filter, *work.arrays)
    if work.op.endswith("softmax"):
        function = getattr(special, work.op.removeprefix("masked_"))
        if work.op.startswith("masked"):
            return lambda: function(np.where(work.arrays[1], x, -np.inf), axis=-1)
        return partial(function, x, axis=-1)
    if work.op == "rolling_max":
        window = int(work.arguments["window"])
        return lambda: full_windows(ndimage.maximum_filter1d(x, window), window)
    raise UnsupportedError


def with_opencv(work: Work) -> Call:
    x = work.first
    if work.op == "rolling_squares":
        return lambda: full_windows(cv2.sqrBoxFilter(x, -1, (WINDOW, 1), normalize=False), WINDOW)
    if work.op == "rolling_var":
        size = (int(work.arguments["window"]), 1)
        return lambda: full_windows(cv2.sqrBoxFilter(x, -1, size) - cv2.blur(x, size) ** 2, size[0])
    raise UnsupportedError


def with_torch(work: Work) -> Call:
    x, *others = (torch.from_numpy(array) for array in work.arrays)
    if work.op.endswith("softmax"):
        function = getattr(torch, work.op.removeprefix("masked_"))
        if others:
            return lambda: function(torch.where(others[0], x, -math.inf), -1)
        return partial(function, x, -1)
    if work.op.endswith("norm"):
        return partial(getattr(functional, work.op), x, x.shape[1:], *others, eps=EPSILON)
    if work.op in REDUCTIONS:
        function = getattr(torch, {"min": "amin", "max": "amax"}.get(work.op, work.op))
        return partial(function, x) if axis_of(work) is None else partial(function, x, work.axis)
    return partial(like_numpy(torch, work), x, *others)


def jax_function(work: Work) -> Callable[..., Any]:
    if work.op.startswith("garch"):
        return garch_by_scan
    if work.op.endswith("softmax"):
        function = getattr(jax.nn, work.op.removeprefix("masked_"))
        return lambda x, mask=None: function(x, where=mask)
    if work.op == "rolling_squares":
        return lambda r: jax.lax.reduce_window(
            r * r, 0.0, jax.lax.add, (1, WINDOW), (1, 1), "VALID"
        )
    return like_numpy(jnp, work)


def peers(threads: int) -> dict[str, Prepare]:
    cv2.setNumThreads(threads)
    return {
        "OpenCV": with_opencv,
        "JAX": lambda work: compiled(jax_function(work), *work.arrays),
        "PyTorch": with_torch,
        "NumPy": with_numpy,
        "SciPy": with_scipy,
    }
