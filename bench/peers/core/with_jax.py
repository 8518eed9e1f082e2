"""JAX on the CPU, compiled with jit."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.scipy import special

from ..compiled import compiled
from ..work import Call, Work
from .expressions import EXPRESSIONS

FUNCTIONS = EXPRESSIONS | {
    "sub": jnp.subtract,
    "mul": jnp.multiply,
    "div": lax.div,
    "rem": lax.rem,
    "erf": lax.erf,
    "erfc": lax.erfc,
    "lgamma": lax.lgamma,
    "tgamma": special.gamma,
}


def windows(image: Any, radius: int, border: str) -> dict[tuple[int, int], Any]:
    """The image shifted by each offset of a square window."""
    padded = jnp.pad(image, [(radius, radius)] * 2 + [(0, 0)] * (image.ndim - 2), border)
    height, width = image.shape[:2]
    side = range(2 * radius + 1)
    return {
        (y - radius, x - radius): padded[y : y + height, x : x + width] for y in side for x in side
    }


def convolve(image: Any, taps: Any) -> Any:
    radius = taps.shape[0] // 2
    shifted = windows(image, radius, "constant")
    return sum(taps[radius - y, radius - x] * pixels for (y, x), pixels in shifted.items())


def bilateral(
    image: Any, radius: int, sigma_space: float, sigma_range: float, border: str = "edge"
) -> Any:
    total: Any = 0
    weights: Any = 0
    for (y, x), pixels in windows(image, radius, border).items():
        distance = ((pixels - image) ** 2).sum(axis=tuple(range(2, image.ndim)), keepdims=True)
        weight = jnp.exp(-(x * x + y * y) / (2 * sigma_space**2) - distance / (2 * sigma_range**2))
        total, weights = total + weight * pixels, weights + weight
    return total / weights


def choose(work: Work) -> Callable[..., Any]:
    working = work.working_float
    if work.op == "sort":
        return lambda keys: jnp.sort(keys, stable=False, descending=work.descending)
    if work.op == "sum":
        return lambda values: values.sum(axis=work.axis)
    if work.op == "resize":
        method = work.arguments["method"]
        return lambda x: jax.image.resize(x, work.result_shape, method, False).astype(x.dtype)
    if work.op == "convolve":
        return lambda x, taps: convolve(x.astype(working), taps).astype(x.dtype)
    if work.op == "bilateral":
        return lambda x: bilateral(x.astype(working), *work.bilateral).astype(x.dtype)
    function = FUNCTIONS.get(work.op) or getattr(jnp, work.op)
    constants = [work.first.dtype.type(constant) for constant in work.constants]
    return lambda *arrays: function(*arrays, *constants)


def prepare(work: Work) -> Call:
    return compiled(choose(work), *work.arrays)
