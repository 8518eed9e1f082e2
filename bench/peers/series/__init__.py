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
from scipy import signal

from ..compiled import compiled
from ..timing import Prepare
from ..work import Array, Call, UnsupportedError, Work
from . import along_axis
from .formulas import FORMULAS, WINDOW

FUNCTIONS: dict[str, Callable[..., Any]] = dict(FORMULAS)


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
    if work.op in FUNCTIONS:
        return partial(FUNCTIONS[work.op], np, *work.arrays)
    return along_axis.with_numpy(catalogued(work))


def with_scipy(work: Work) -> Call:
    if work.op.startswith("garch"):
        return partial(garch_by_filter, *work.arrays)
    return along_axis.with_scipy(catalogued(work))


def with_opencv(work: Work) -> Call:
    if work.op == "rolling_squares":
        return lambda: along_axis.full_windows(
            cv2.sqrBoxFilter(work.first, -1, (WINDOW, 1), normalize=False), WINDOW
        )
    return along_axis.with_opencv(catalogued(work))


def with_torch(work: Work) -> Call:
    if work.op in FUNCTIONS and not work.op.endswith("norm"):
        return partial(FUNCTIONS[work.op], torch, *map(torch.from_numpy, work.arrays))
    return along_axis.with_torch(catalogued(work))


def jax_function(work: Work) -> Callable[..., Any]:
    if work.op.startswith("garch"):
        return garch_by_scan
    if work.op == "rolling_squares":
        return lambda r: jax.lax.reduce_window(
            r * r, 0.0, jax.lax.add, (1, WINDOW), (1, 1), "VALID"
        )
    if work.op in FUNCTIONS:
        return partial(FUNCTIONS[work.op], jnp)
    return along_axis.jax_function(work)


def catalogued(work: Work) -> Work:
    if "axis" not in work.arguments:
        raise UnsupportedError
    return work


def peers(threads: int) -> dict[str, Prepare]:
    cv2.setNumThreads(threads)
    return {
        "OpenCV": with_opencv,
        "JAX": lambda work: compiled(jax_function(work), *work.arrays),
        "PyTorch": with_torch,
        "NumPy": with_numpy,
        "SciPy": with_scipy,
    }
