"""Calls of JAX on the CPU, compiled with jit."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

from .work import Array, Call

jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_enable_x64", True)


def as_stored(array: Array) -> tuple[Array, Callable[[Any], Any]]:
    """JAX has no views, so it gets the memory as it lies, and takes the view inside jit."""
    if array.flags.c_contiguous:
        return array, lambda stored: stored
    if array.ndim > 1 and array.swapaxes(-1, -2).flags.c_contiguous:
        return array.swapaxes(-1, -2), lambda stored: stored.swapaxes(-1, -2)
    if array.strides[-1] == 2 * array.itemsize:
        return array.repeat(2, axis=-1), lambda stored: stored[..., ::2]
    return array, lambda stored: stored


def compiled(function: Callable[..., Any], *inputs: Array) -> Call:
    parts = [as_stored(array) for array in inputs]
    jitted = jax.jit(
        lambda *stored: function(
            *(view(each) for each, (_, view) in zip(stored, parts, strict=True))
        )
    )
    arrays = [jnp.array(array).block_until_ready() for array, _ in parts]
    if isinstance(jitted(*arrays), jax.Array):
        return lambda: jitted(*arrays).block_until_ready()
    return lambda: jax.block_until_ready(jitted(*arrays))  # type: ignore[no-untyped-call,unused-ignore]
