"""The peers of the tensor suite's elementwise rows."""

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
from .timing import Prepare
from .work import Call, UnsupportedError, Work

Functions = dict[str, Callable[..., Any]]


def numpy_chain(a: Any, b: Any) -> Any:
    result = np.log1p(a)
    return np.multiply(np.exp(result, out=result), b, out=result)


def numpy_rsqrt(x: Any) -> Any:
    result = np.sqrt(x)
    return np.reciprocal(result, out=result)


NUMPY: Functions = {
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

# torch.conj only sets a flag, and leaves the work to whatever reads the result.
TORCH: Functions = {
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
    "sub": lax.sub,
    "mul": lax.mul,
    "div": lax.div,
    "rem": lax.rem,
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


def prepare_numpy(work: Work) -> Call:
    function = NUMPY.get(work.op) or getattr(np, work.op, None)
    if function is None:
        raise UnsupportedError
    if work.reads_into:
        return partial(function, *work.arrays, out=np.ones_like(work.first))
    return partial(function, *work.arrays)


def prepare_torch(work: Work) -> Call:
    function = TORCH.get(work.op) or getattr(torch, work.op)
    tensors = [torch.from_numpy(array) for array in work.arrays]
    if work.reads_into:
        return partial(function, *tensors, out=torch.ones_like(tensors[0]))
    return partial(function, *tensors)


def prepare_jax(work: Work) -> Call:
    if work.reads_into:
        raise UnsupportedError
    return compiled(JAX.get(work.op) or getattr(jnp, work.op), *work.arrays)


def prepare_opencv(work: Work) -> Call:
    if work.op not in OPENCV or not work.is_float:
        raise UnsupportedError
    rows = [array.reshape(1, -1) for array in work.arrays]
    target = np.ones_like(rows[0]) if work.reads_into else None
    return lambda: OPENCV[work.op](*rows, dst=target).reshape(work.result_shape)


def peers(threads: int) -> dict[str, Prepare]:
    cv2.setNumThreads(threads)
    return {
        "PyTorch": prepare_torch,
        "JAX": prepare_jax,
        "NumPy": prepare_numpy,
        "OpenCV": prepare_opencv,
    }
