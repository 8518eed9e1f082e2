"""The peers of the product and norm rows."""

from functools import partial
from typing import Any

import numpy as np

from ..timing import Prepare
from ..work import Call, UnsupportedError, Work


def choose(work: Work, library: Any) -> Any:
    """The work as a function of its arrays, in the names that all three libraries share."""
    functions = {
        "matmul": library.matmul,
        "conj_matmul": lambda a, b: a.conj() @ b,
        "matmul_add": lambda a, b, c: a @ b + c,
        "tensordot": lambda a, b: library.tensordot(a, b, 1),
        "einsum": lambda a, b: library.einsum(work.arguments["subscripts"], a, b),
        "matrix_norm": library.linalg.norm,
        "vector_norm": lambda a: library.linalg.norm(a, None, work.axis),
    }
    return functions[work.op]


def prepare_numpy(work: Work) -> Call:
    if work.op == "einsum":
        return partial(np.einsum, work.arguments["subscripts"], *work.arrays, optimize=True)
    if work.op == "matmul" and work.reads_into:
        return partial(np.matmul, *work.arrays, out=np.zeros(work.result_shape, work.first.dtype))
    return partial(choose(work, np), *work.arrays)


def prepare_scipy(work: Work) -> Call:
    """BLAS itself accumulates in place. It is column-major, so it gets the transposes."""
    from scipy.linalg import get_blas_funcs

    if work.op != "matmul_add":
        raise UnsupportedError
    a, b, c = work.arrays
    gemm = get_blas_funcs("gemm", (a, b))
    return partial(gemm, 1.0, b.T, a.T, 1.0, c.copy().T, overwrite_c=True)


def prepare_torch(work: Work) -> Call:
    import torch

    tensors = [torch.from_numpy(array) for array in work.arrays]
    if work.op == "matmul_add":
        return partial(tensors[2].clone().addmm_, *tensors[:2])
    if work.op != "matmul":
        return partial(choose(work, torch), *tensors)
    multiply = partial(torch.bmm if work.first.ndim == 3 else torch.mm, *tensors)
    return partial(multiply, out=multiply()) if work.reads_into else multiply


def prepare_jax(work: Work) -> Call:
    import jax.numpy as jnp

    from ..compiled import compiled

    return compiled(choose(work, jnp), *work.arrays)


def peers(threads: int) -> dict[str, Prepare]:
    return {
        "NumPy": prepare_numpy,
        "SciPy": prepare_scipy,
        "PyTorch": prepare_torch,
        "JAX": prepare_jax,
    }


def opencl_peers(device: dict[str, Any]) -> dict[str, Prepare]:
    from .with_clblast import prepare

    return {"CLBlast": partial(prepare, device["name"])}
