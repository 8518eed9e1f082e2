"""The peers of views, copies, joins and random numbers.

Unless a row's name says that it is a view, every peer returns a new packed array, as Kiln does.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .timing import Prepare
from .work import Call, UnsupportedError, Work

Function = Callable[..., Any]

BORDERS = {"zero": "constant", "mirror": "reflect"}
DTYPES = {"f32": "float32", "f64": "float64", "i32": "int32", "i64": "int64"}


def numbers(work: Work, name: str) -> tuple[int, ...]:
    return tuple(int(each) for each in work.arguments[name].split(","))


def number(work: Work, name: str) -> int:
    return numbers(work, name)[0]


def part(work: Work) -> slice:
    step = int(work.arguments.get("step", 1))
    return slice(number(work, "start"), number(work, "stop"), step)


def is_view(work: Work) -> bool:
    return "_view_" in work.name


def numpy_view(work: Work, xp: Any, x: Any) -> Call | None:
    """With nothing around the call, whose time is all that a view row has."""
    if work.op == "slice":
        index = part(work)
        return lambda: x[index]
    if work.op == "flip":
        return partial(xp.flip, x, work.axis)
    if work.op == "permute_dims":
        return partial(x.transpose, numbers(work, "axes"))
    views: dict[str, Call] = {
        "transpose": x.transpose,
        "reshape": partial(x.reshape, work.result_shape),
        "broadcast_to": partial(xp.broadcast_to, x, work.result_shape),
        "diagonal": partial(x.diagonal, 0, -2, -1),
    }
    return views.get(work.op)


def numpy_function(work: Work, xp: Any) -> Function:
    """The ops that NumPy and JAX spell alike."""
    functions: dict[str, Function] = {
        "concatenate": lambda *arrays: xp.concatenate(arrays, work.axis),
        "stack": lambda *arrays: xp.stack(arrays, work.axis),
        "pad": lambda x: xp.pad(x, numbers(work, "widths"), BORDERS[work.arguments["border"]]),
        "roll": lambda x: xp.roll(x, number(work, "shift"), work.axis),
        "tile": lambda x: xp.tile(x, numbers(work, "repetitions")),
        "repeat": lambda x: xp.repeat(x, number(work, "repeats")),
        "cast": lambda x: x.astype(DTYPES[work.arguments["dtype"]]),
        "arange": lambda: xp.arange(work.result_shape[0]),
        "diag_embed": xp.diag,
        "tril": xp.tril,
        "triu": xp.triu,
    }
    if work.op not in functions:
        raise UnsupportedError
    return functions[work.op]


def updated(copy: Any, index: slice, value: Any) -> Any:
    copy[index] = value
    return copy


def prepare_numpy(work: Work) -> Call:
    if work.op.startswith("random_"):
        source, dtype = np.random.Generator(np.random.SFC64()), DTYPES[work.arguments["dtype"]]
        name = {"random_uniform": "random", "random_normal": "standard_normal"}.get(work.op)
        draw = getattr(source, name) if name else partial(source.integers, number(work, "high"))
        return partial(draw, size=work.result_shape, dtype=dtype)
    if work.reads_into:
        return partial(updated, np.ones_like(work.first), slice(None), work.first)
    if work.op == "slice_update":
        return lambda: updated(work.first.copy(), part(work), work.arrays[1])
    if work.arrays and (view := numpy_view(work, np, work.first)):
        return view if is_view(work) else lambda: view().copy()
    return partial(numpy_function(work, np), *work.arrays)


def prepare_jax(work: Work) -> Call:
    import jax
    import jax.numpy as jnp

    from .compiled import compiled

    if is_view(work) or work.reads_into:
        raise UnsupportedError
    if work.op.startswith("random_"):
        shape, dtype = work.result_shape, DTYPES[work.arguments["dtype"]]
        name = work.op.removeprefix("random_")
        if name == "integers":
            draw = partial(jax.random.randint, minval=0, maxval=number(work, "high"))
        else:
            draw = getattr(jax.random, name)
        key = np.zeros(2, np.uint32)
        return compiled(lambda key: draw(key, shape=shape, dtype=dtype), key)
    if work.op == "slice_update":
        return compiled(lambda x, value: x.at[part(work)].set(value), *work.arrays)

    def function(*arrays: Any) -> Any:
        view = numpy_view(work, jnp, arrays[0]) if arrays else None
        return view() if view else numpy_function(work, jnp)(*arrays)

    return compiled(function, *work.arrays)


def torch_creation(work: Work, torch: Any) -> Call:
    shape, dtype = work.result_shape, getattr(torch, DTYPES[work.arguments["dtype"]])
    if work.op == "random_integers":
        return partial(torch.randint, number(work, "high"), shape, dtype=dtype)
    name = {"random_uniform": "rand", "random_normal": "randn", "arange": "arange"}[work.op]
    return partial(getattr(torch, name), *shape, dtype=dtype)


def torch_pad(work: Work, torch: Any, x: Any) -> Any:
    widths, mode = numbers(work, "widths") * x.ndim, BORDERS[work.arguments["border"]]
    return torch.nn.functional.pad(x[None], widths, mode)[0]


def prepare_torch(work: Work) -> Call:
    import torch

    if not work.arrays:
        return torch_creation(work, torch)
    tensors = [torch.from_numpy(array) for array in work.arrays]
    x = tensors[0]
    if work.reads_into:
        return partial(torch.ones_like(x).copy_, x)
    views: dict[str, Call | None] = {
        "slice": numpy_view(work, torch, x),
        "reshape": partial(x.view, work.result_shape),
        "broadcast_to": partial(x.expand, work.result_shape),
        "transpose": x.t,
        "permute_dims": lambda: x.permute(numbers(work, "axes")),
        "diagonal": partial(x.diagonal, 0, -2, -1),
    }
    if view := views.get(work.op):
        packed = torch.contiguous_format
        return view if is_view(work) else lambda: view().clone(memory_format=packed)
    calls: dict[str, Call] = {
        "concatenate": lambda: torch.cat(tensors, number(work, "axis")),
        "stack": lambda: torch.stack(tensors, number(work, "axis")),
        "slice_update": lambda: updated(x.clone(), part(work), tensors[1]),
        "pad": partial(torch_pad, work, torch, x),
        "flip": lambda: x.flip(number(work, "axis")),
        "roll": lambda: x.roll(number(work, "shift"), number(work, "axis")),
        "tile": lambda: x.tile(numbers(work, "repetitions")),
        "repeat": lambda: x.repeat_interleave(number(work, "repeats")),
        "cast": x.float,
    }
    return calls.get(work.op) or partial(getattr(torch, work.op), x)


def prepare_opencv(work: Work) -> Call:
    import cv2

    if work.op == "transpose" and not is_view(work):
        return partial(cv2.transpose, work.first)
    if work.op == "flip" and work.axis == 1:
        return partial(cv2.flip, work.first, 1)
    if work.op == "pad" and work.arguments["border"] == "mirror":
        width = number(work, "widths")
        border = cv2.BORDER_REFLECT_101
        return partial(cv2.copyMakeBorder, work.first, width, width, width, width, border)
    if work.op == "permute_dims" and numbers(work, "axes") == (1, 2, 0):
        return partial(cv2.merge, list(work.first))
    if work.op == "tile":
        return partial(cv2.repeat, work.first, *numbers(work, "repetitions"))
    raise UnsupportedError


def peers(threads: int) -> dict[str, Prepare]:
    import cv2

    cv2.setNumThreads(threads)
    return {
        "OpenCV": prepare_opencv,
        "PyTorch": prepare_torch,
        "JAX": prepare_jax,
        "NumPy": prepare_numpy,
    }
