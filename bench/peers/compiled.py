"""Calls of JAX on the CPU, compiled with jit."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

from .work import Array, Call

jax.config.update("jax_platforms", "cpu")
jax.config.update("jax_enable_x64", True)


def compiled(function: Callable[..., Any], *inputs: Array) -> Call:
    jitted = jax.jit(function)
    arrays = [jnp.array(array).block_until_ready() for array in inputs]
    if isinstance(jitted(*arrays), jax.Array):
        return lambda: jitted(*arrays).block_until_ready()
    return lambda: jax.block_until_ready(jitted(*arrays))  # type: ignore[no-untyped-call,unused-ignore]
