"""The peers of the elementwise rows. Where a library would return a view, it copies it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import jax
import jax.numpy as jnp
import numpy as np
import torch
from jax import lax
from scipy import special
from torch.nn import functional

from .compiled import compiled
from .layout.arguments import type_name
from .timing import Prepare
from .work import Call, UnsupportedError, Work

Functions = dict[str, Callable[..., Any]]


def numpy_chain(a: Any, b: Any) -> Any:
    result = np.log1p(a)
    return np.multiply(np.exp(result, out=result), b, out=result)


def numpy_rsqrt(x: Any) -> Any:
    result = np.sqrt(x)
    return np.reciprocal(result, out=result)


def numpy_complex(a: Any, b: Any) -> Any:
    result = np.empty(a.shape, np.result_type(a, 1j))
    result.real, result.imag = a, b
    return result


def numpy_fdim(a: Any, b: Any) -> Any:
    result = a - b
    return np.maximum(result, 0, out=result)


def numpy_gelu_tanh(x: Any) -> Any:
    return 0.5 * x * (1 + np.tanh(0.7978845608028654 * (x + 0.044715 * x * x * x)))


NUMPY: Functions = {
    "copy": lambda x: np.array(x, order="C"),
    "real": lambda x: np.array(x.real),
    "imag": lambda x: np.array(x.imag),
    "complex": numpy_complex,
    "fdim": numpy_fdim,
    "fma": lambda a, b, c: a * b + c,
    "relu": lambda x: np.maximum(x, 0),
    "erfc": special.erfc,
    "tgamma": special.gamma,
    "lgamma": special.gammaln,
    "gelu_tanh": numpy_gelu_tanh,
    "neg": np.negative,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "rem": np.fmod,
    "clamp": np.clip,
    "rsqrt": numpy_rsqrt,
    "chain": numpy_chain,
    "erf": special.erf,
    "sigmoid": special.expit,
    "silu": lambda x: x * special.expit(x),
    "softplus": special.softplus,
    "gelu": lambda x: x * special.ndtr(x),
}


def division_mode(x: Any) -> str | None:
    return None if x.is_floating_point() or x.is_complex() else "trunc"


# torch.conj only sets a flag, and leaves the work to whatever reads the result.
TORCH: Functions = {
    "copy": partial(torch.clone, memory_format=torch.contiguous_format),
    "real": lambda x: x.real.clone(),
    "imag": lambda x: x.imag.clone(),
    "round": lambda x: (
        torch.view_as_complex(torch.view_as_real(x).round()) if x.is_complex() else x.round()
    ),
    "equal": torch.eq,
    "mod": torch.remainder,
    "div": lambda a, b, **out: torch.div(a, b, rounding_mode=division_mode(a), **out),
    "bitwise_invert": torch.bitwise_not,
    "fdim": lambda a, b: (a - b).relu_(),
    "fma": lambda a, b, c: torch.addcmul(c, a, b),
    "conj": torch.conj_physical,
    "rem": torch.fmod,
    "chain": lambda a, b: torch.log1p(a).exp_().mul_(b),
    "silu": functional.silu,
    "softplus": functional.softplus,
    "gelu": functional.gelu,
    "gelu_tanh": partial(functional.gelu, approximate="tanh"),
}

JAX: Functions = {
    "neg": lax.neg,
    "sub": jnp.subtract,
    "mul": jnp.multiply,
    "div": lambda a, b: lax.div(*jnp.broadcast_arrays(a, jnp.asarray(b, a.dtype))),
    "rem": jnp.fmod,
    "complex": lambda a, b: lax.complex(*jnp.broadcast_arrays(a, jnp.asarray(b, a.dtype))),
    "fdim": lambda a, b: jnp.maximum(a - b, 0),
    "fma": lambda a, b, c: a * b + c,
    "relu": jax.nn.relu,
    "erfc": lax.erfc,
    "tgamma": jax.scipy.special.gamma,
    "lgamma": lax.lgamma,
    "rsqrt": lax.rsqrt,
    "erf": lax.erf,
    "clamp": jnp.clip,
    "chain": lambda a, b: jnp.exp(jnp.log1p(a)) * b,
    "sigmoid": jax.nn.sigmoid,
    "silu": jax.nn.silu,
    "softplus": jax.nn.softplus,
    "gelu": partial(jax.nn.gelu, approximate=False),
    "gelu_tanh": partial(jax.nn.gelu, approximate=True),
}

OPENCV: Functions = {
    "add": cv2.add,
    "sub": cv2.subtract,
    "mul": cv2.multiply,
    "div": cv2.divide,
    "minimum": cv2.min,
    "maximum": cv2.max,
    "sqrt": cv2.sqrt,
    "exp": cv2.exp,
    "log": cv2.log,
}


# PyTorch's other functions take a number only as a tensor.
TORCH_TAKES_NUMBERS = {"add", "sub", "mul", "div", "true_divide", "pow", "where"}


def prepare_numpy(work: Work) -> Call:
    if work.op == "cast":
        return partial(work.first.astype, np.dtype(type_name(work)))
    function = NUMPY.get(work.op) or getattr(np, work.op)
    if work.op == "div" and work.first.dtype.kind in "iu":
        function = np.floor_divide
    if work.reads_into:
        return partial(function, *work.arrays, out=np.ones_like(work.first))
    return partial(function, *work.arrays, *work.constants)


def prepare_torch(work: Work) -> Call:
    tensors = [torch.from_numpy(array) for array in work.arrays]
    if work.op == "cast":
        return partial(tensors[0].to, getattr(torch, type_name(work)))
    function = TORCH.get(work.op) or getattr(torch, work.op, None)
    if function is None:
        raise UnsupportedError
    if work.reads_into:
        return partial(function, *tensors, out=torch.ones_like(tensors[0]))
    numbers = [
        number if work.op in TORCH_TAKES_NUMBERS else torch.tensor(number, dtype=tensors[-1].dtype)
        for number in work.constants
    ]
    return partial(function, *tensors, *numbers)


def prepare_jax(work: Work) -> Call:
    if work.reads_into:
        raise UnsupportedError
    if work.op == "cast":
        return compiled(lambda x: x.astype(np.dtype(type_name(work))), work.first)
    function = JAX.get(work.op) or getattr(jnp, work.op)
    return compiled(lambda *arrays: function(*arrays, *work.constants), *work.arrays)


def prepare_opencv(work: Work) -> Call:
    """It saturates integers, and has neither views nor broadcasting."""
    whole = all(each.shape == work.first.shape and each.flags.c_contiguous for each in work.arrays)
    if work.op not in OPENCV or not work.is_float or work.first.itemsize < 4 or not whole:
        raise UnsupportedError
    rows = [array.reshape(1, -1) for array in work.arrays]
    target = np.ones_like(rows[0]) if work.reads_into else None
    operands = [*rows, *map(float, work.constants)]
    return lambda: OPENCV[work.op](*operands, dst=target).reshape(work.result_shape)


def peers(threads: int) -> dict[str, Prepare]:
    cv2.setNumThreads(threads)
    return {
        "PyTorch": prepare_torch,
        "JAX": prepare_jax,
        "NumPy": prepare_numpy,
        "OpenCV": prepare_opencv,
    }
