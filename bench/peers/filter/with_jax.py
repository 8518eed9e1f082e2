"""The bilateral filter in JAX, for the colours that OpenCV does not take."""

from typing import Any

import jax

from ..compiled import compiled
from ..core.with_jax import bilateral
from ..work import Call, UnsupportedError, Work
from .images import border, opencv_takes

PADDINGS = {"edge": "edge", "zero": "constant", "mirror": "reflect", "symmetric": "symmetric"}


def prepare(work: Work) -> Call:
    if opencv_takes(work):
        raise UnsupportedError

    def smooth(image: Any) -> Any:
        means = bilateral(image.astype(work.working_float), *work.bilateral, PADDINGS[border(work)])
        return means.astype(image.dtype)

    return compiled(jax.vmap(smooth) if work.first.ndim == 4 else smooth, work.first)
