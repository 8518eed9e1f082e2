"""NumPy, and JAX where it spells things alike."""

import math
from functools import partial
from operator import methodcaller
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..compiled import compiled
from ..work import Array, Call, UnsupportedError, Work
from .arguments import (
    Makers,
    copied,
    indexed,
    is_view,
    make,
    number,
    numbers,
    on_axis,
    pad_widths,
    part,
    type_name,
    updated,
)

BORDERS = {"zero": "constant", "mirror": "reflect"}
# From this size on, calloc may only reserve addresses, and leave the work to the first user.
LAZY_BYTES = 1 << 22
PAGE_BYTES = 4096


def views(work: Work, xp: Any, *arrays: Any) -> Makers:
    x, given = arrays[0], partial(number, work)
    return {
        "slice": lambda: indexed(x, part(work)),
        "select": lambda: indexed(x, on_axis(work, given("index"))),
        "flip": lambda: indexed(x, on_axis(work, slice(None, None, -1))),
        "expand_dims": lambda: indexed(x, on_axis(work, None)),
        "reshape": lambda: partial(x.reshape, work.result_shape),
        "transpose": lambda: x.transpose,
        "matrix_transpose": lambda: lambda: x.mT,
        "permute_dims": lambda: partial(x.transpose, numbers(work, "axes")),
        "broadcast_to": lambda: partial(xp.broadcast_to, x, work.result_shape),
        "broadcast_arrays": lambda: partial(xp.broadcast_arrays, *arrays),
        "squeeze": lambda: partial(x.squeeze, work.axis),
        "moveaxis": lambda: partial(xp.moveaxis, x, given("source"), given("destination")),
        "swapaxes": lambda: partial(x.swapaxes, given("first"), given("second")),
        "diagonal": lambda: partial(x.diagonal, given("k"), -2, -1),
        "meshgrid": lambda: partial(xp.meshgrid, *arrays, copy=xp is jnp),
    }


def pad(work: Work, xp: Any, x: Any) -> Call:
    if work.op == "pad_constant":
        return partial(xp.pad, x, pad_widths(work), constant_values=number(work, "value"))
    border = work.arguments["border"]
    return partial(xp.pad, x, pad_widths(work), BORDERS.get(border, border))


def copies(work: Work, xp: Any, *arrays: Any) -> Makers:
    x, given = arrays[0], partial(number, work)
    return {
        "copy": lambda: x.copy,
        "cast": lambda: partial(x.astype, type_name(work)),
        "concatenate": lambda: partial(xp.concatenate, arrays, work.axis),
        "stack": lambda: partial(xp.stack, arrays, work.axis),
        "pad": lambda: pad(work, xp, x),
        "pad_constant": lambda: pad(work, xp, x),
        "roll": lambda: partial(xp.roll, x, given("shift"), work.axis),
        "tile": lambda: partial(xp.tile, x, numbers(work, "repetitions")),
        "repeat": lambda: partial(x.repeat, given("repeats"), work.axis),
        "diff": lambda: partial(xp.diff, x, given("n"), work.axis),
        "zeros_like": lambda: partial(xp.zeros_like, x),
        "ones_like": lambda: partial(xp.ones_like, x),
        "full_like": lambda: partial(xp.full_like, x, given("value")),
        "tril": lambda: partial(xp.tril, x, given("k")),
        "triu": lambda: partial(xp.triu, x, given("k")),
    }


def new_arrays(work: Work, xp: Any) -> Makers:
    shape, dtype, given = work.result_shape, np.dtype(type_name(work)), partial(number, work)
    return {
        "zeros": lambda: partial(xp.zeros, shape, dtype),
        "ones": lambda: partial(xp.ones, shape, dtype),
        "full": lambda: partial(xp.full, shape, given("value"), dtype),
        "arange": lambda: partial(xp.arange, 0, given("stop"), given("step", 1), dtype),
        "linspace": lambda: partial(
            xp.linspace, given("start"), given("stop"), *shape, dtype=dtype
        ),
        "eye": lambda: partial(xp.eye, *shape, given("k"), dtype),
    }


def with_pages(make_array: Call) -> Array:
    result: Array = make_array()
    result.reshape(-1)[:: PAGE_BYTES // result.itemsize] += result.dtype.type(0)
    return result


def numpy_creation(work: Work) -> Call:
    shape, dtype = work.result_shape, np.dtype(type_name(work))
    source: Any = np.random.Generator(np.random.SFC64())
    draws: Makers = {
        "random_uniform": lambda: partial(source.random, shape, dtype),
        "random_normal": lambda: partial(source.standard_normal, shape, dtype),
        "random_integers": lambda: partial(source.integers, 0, number(work, "high"), shape, dtype),
    }
    call = make(new_arrays(work, np) | draws, work)
    is_lazy = work.op in ("zeros", "eye") and math.prod(shape) * dtype.itemsize >= LAZY_BYTES
    return partial(with_pages, call) if is_lazy else call


def numpy_own(work: Work) -> Makers:
    x, k, steps = work.first, number(work, "k"), np.arange(work.first.shape[-1])
    zeros = partial(np.zeros, work.result_shape, x.dtype)
    diagonal = (..., steps + max(-k, 0), steps + max(k, 0))
    return {
        "slice_update": lambda: partial(updated, x.copy, part(work), work.arrays[1]),
        "block_update": lambda: partial(updated, x.copy, part(work), work.arrays[1]),
        "diag_embed": lambda: partial(updated, zeros, diagonal, x),
    }


def windows(work: Work) -> Call:
    whole = partial(sliding_window_view, work.first, number(work, "window"), work.axis)
    index = on_axis(work, slice(None, None, number(work, "step")))
    return lambda: whole()[index]


def prepare_numpy(work: Work) -> Call:
    if not work.arrays:
        return numpy_creation(work)
    if work.reads_into:
        target = np.ones_like(work.first)
        return partial(updated, lambda: target, slice(None), work.first)
    if work.op == "reshape" and not is_view(work):
        # The other order would copy a strided array twice.
        x, shape = work.first, work.result_shape
        return lambda: x.copy().reshape(shape)
    viewers = views(work, np, *work.arrays) | {"sliding_window": partial(windows, work)}
    if work.op in viewers:
        return copied(work, make(viewers, work), methodcaller("copy"))
    return make(copies(work, np, *work.arrays) | numpy_own(work), work)


def jax_creation(work: Work) -> Call:
    if not work.op.startswith("random_"):
        return compiled(make(new_arrays(work, jnp), work))
    name = work.op.removeprefix("random_")
    if name == "integers":
        draw = partial(jax.random.randint, minval=0, maxval=number(work, "high"))
    else:
        draw = getattr(jax.random, name)
    shape, dtype = work.result_shape, type_name(work)
    return compiled(lambda key: draw(key, shape=shape, dtype=dtype), np.zeros(2, np.uint32))


def prepare_jax(work: Work) -> Call:
    if is_view(work) or work.reads_into:
        raise UnsupportedError
    if not work.arrays:
        return jax_creation(work)
    if work.op.endswith("_update"):
        return compiled(lambda x, value: x.at[part(work)].set(value), *work.arrays)
    return compiled(
        lambda *arrays: make(views(work, jnp, *arrays) | copies(work, jnp, *arrays), work)(),
        *work.arrays,
    )
