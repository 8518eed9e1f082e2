"""The bilateral filter in JAX, for the colours that OpenCV does not take."""

from typing import Any

import jax
import jax.numpy as jnp

from ..compiled import compiled
from ..core.with_jax import bilateral
from ..work import Call, UnsupportedError, Work
from .images import border, opencv_takes

PADDINGS = {"edge": "edge", "zero": "constant", "mirror": "reflect", "symmetric": "symmetric"}


def prepare(work: Work) -> Call:
    if opencv_takes(work):
        raise UnsupportedError
    radius = work.bilateral[0]

    def smooth(image: Any) -> Any:
        widths = [(radius, radius), (radius, radius), (0, 0)]
        padded = jnp.pad(image.astype(work.working_float), widths, PADDINGS[border(work)])
        means = bilateral(padded, *work.bilateral)
        return means[radius:-radius, radius:-radius].astype(image.dtype)

    return compiled(jax.vmap(smooth) if work.first.ndim == 4 else smooth, work.first)
