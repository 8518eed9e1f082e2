"""PyTorch."""

from functools import partial
from operator import methodcaller

import torch

from ..work import Call, UnsupportedError, Work
from .arguments import (
    Makers,
    copied,
    indexed,
    is_view,
    make,
    number,
    numbers,
    pad_widths,
    part,
    type_name,
    updated,
)

BORDERS = {"zero": "constant", "mirror": "reflect", "edge": "replicate", "wrap": "circular"}


def creation(work: Work) -> Call:
    shape, given = work.result_shape, partial(number, work)
    if given("k"):
        raise UnsupportedError
    name, *arguments = {
        "full": ("full", shape, given("value")),
        "arange": ("arange", 0, given("stop"), given("step", 1)),
        "linspace": ("linspace", given("start"), given("stop"), *shape),
        "eye": ("eye", *shape),
        "random_uniform": ("rand", shape),
        "random_normal": ("randn", shape),
        "random_integers": ("randint", given("high"), shape),
    }.get(work.op, (work.op, shape))
    return partial(getattr(torch, str(name)), *arguments, dtype=getattr(torch, type_name(work)))


def views(work: Work, *tensors: torch.Tensor) -> Makers:
    x, given = tensors[0], partial(number, work)
    return {
        "slice": lambda: indexed(x, part(work)),
        "select": lambda: partial(x.select, given("axis"), given("index")),
        "expand_dims": lambda: partial(x.unsqueeze, given("axis")),
        "reshape": lambda: partial(x.reshape, work.result_shape),
        "transpose": lambda: x.t if x.ndim == 2 else partial(x.permute, *range(x.ndim)[::-1]),
        "matrix_transpose": lambda: lambda: x.mT,
        "permute_dims": lambda: partial(x.permute, numbers(work, "axes")),
        "broadcast_to": lambda: partial(x.expand, work.result_shape),
        "broadcast_arrays": lambda: partial(torch.broadcast_tensors, *tensors),
        "squeeze": lambda: partial(x.squeeze, given("axis")),
        "moveaxis": lambda: partial(x.movedim, given("source"), given("destination")),
        "swapaxes": lambda: partial(x.transpose, given("first"), given("second")),
        "diagonal": lambda: partial(x.diagonal, given("k"), -2, -1),
        "sliding_window": lambda: partial(x.unfold, given("axis"), given("window"), given("step")),
        "meshgrid": lambda: partial(torch.meshgrid, *tensors, indexing="xy"),
    }


def pad(work: Work, x: torch.Tensor) -> Call:
    mode = BORDERS.get(work.arguments.get("border", "zero"))
    widths = [width for pair in reversed(pad_widths(work)) for width in pair]
    if mode == "constant":
        return partial(torch.constant_pad_nd, x, widths, number(work, "value"))
    if not mode or x.dtype == torch.bool:
        raise UnsupportedError
    batch = x[None]
    return lambda: torch.nn.functional.pad(batch, widths, mode)[0]


def copies(work: Work, *tensors: torch.Tensor) -> Makers:
    x, given = tensors[0], partial(number, work)
    return {
        "copy": lambda: x.clone,
        "cast": lambda: partial(x.to, getattr(torch, type_name(work))),
        "concatenate": lambda: partial(torch.cat, tensors, given("axis")),
        "stack": lambda: partial(torch.stack, tensors, given("axis")),
        "slice_update": lambda: partial(updated, x.clone, part(work), tensors[1]),
        "block_update": lambda: partial(updated, x.clone, part(work), tensors[1]),
        "pad": lambda: pad(work, x),
        "pad_constant": lambda: pad(work, x),
        "flip": lambda: partial(x.flip, given("axis")),
        "roll": lambda: partial(x.roll, given("shift"), given("axis")),
        "tile": lambda: partial(x.tile, numbers(work, "repetitions")),
        "repeat": lambda: partial(x.repeat_interleave, given("repeats"), work.axis),
        "diff": lambda: partial(x.diff, given("n"), given("axis")),
        "zeros_like": lambda: partial(torch.zeros_like, x),
        "ones_like": lambda: partial(torch.ones_like, x),
        "full_like": lambda: partial(torch.full_like, x, given("value")),
        "tril": lambda: partial(x.tril, given("k")),
        "triu": lambda: partial(x.triu, given("k")),
        "diag_embed": lambda: partial(x.diag_embed, given("k")),
    }


def prepare(work: Work) -> Call:
    if not work.arrays:
        return creation(work)
    tensors = [torch.from_numpy(array) for array in work.arrays]
    if work.reads_into:
        return partial(torch.ones_like(tensors[0]).copy_, tensors[0])
    clone = methodcaller("clone", memory_format=torch.contiguous_format)
    if work.op == "reshape" and not is_view(work):
        # The other order would copy a strided array twice.
        x, shape = tensors[0], work.result_shape
        return lambda: clone(x).view(shape)
    if work.op in (viewers := views(work, *tensors)):
        return copied(work, make(viewers, work), clone)
    return make(copies(work, *tensors), work)
