"""The peers of the product and norm rows."""

from functools import partial
from typing import Any

import numpy as np

from ..timing import Prepare
from ..work import Call, UnsupportedError, Work

# Up to this many elements, NumPy's einsum is quicker without a search for the best order.
LARGEST_PLAIN_EINSUM = 1024


def choose(work: Work, library: Any) -> Any:
    """The work as a function of its arrays, in the names that all three libraries share."""
    given, linalg = work.arguments, library.linalg
    order = given.get("order", "fro" if work.op == "matrix_norm" else "2")
    kind = order if order in ("fro", "nuc") else float(order)
    offset, exponent = int(given.get("offset", 0)), int(given.get("exponent", 1))
    functions = {
        "conj_matmul": lambda a, b: a.conj() @ b,
        "matmul_add": lambda a, b, c: a @ b + c,
        "tensordot": lambda a, b: library.tensordot(a, b, 1),
        "einsum": partial(library.einsum, given.get("subscripts")),
        "vecdot": partial(linalg.vecdot, axis=work.axis),
        "cross": partial(linalg.cross, axis=work.axis),
        "trace": lambda a: a.diagonal(offset, -2, -1).sum(-1),
        "matrix_power": lambda a: linalg.matrix_power(a, exponent),
        "matrix_norm": partial(linalg.matrix_norm, ord=kind),
        "vector_norm": partial(linalg.vector_norm, ord=kind, axis=work.axis),
    }
    return functions.get(work.op) or getattr(library, work.op)


def prepare_numpy(work: Work) -> Call:
    if work.op == "einsum":
        optimize = work.first.size > LARGEST_PLAIN_EINSUM
        return partial(choose(work, np), *work.arrays, optimize=optimize)
    if work.op == "matmul" and work.reads_into:
        return partial(np.matmul, *work.arrays, out=np.zeros(work.result_shape, work.first.dtype))
    whole = work.op.endswith("norm") and not work.result_shape
    euclidean = "fro" if work.op == "matrix_norm" else "2"
    if whole and work.arguments.get("order", euclidean) == euclidean:
        return partial(np.linalg.norm, work.first)  # this form alone goes to BLAS
    return partial(choose(work, np), *work.arrays)


def prepare_scipy(work: Work) -> Call:
    """BLAS itself accumulates in place. It is column-major, so it gets the transposes."""
    from scipy.linalg import get_blas_funcs

    if work.op != "matmul_add" or not work.reads_into:
        raise UnsupportedError
    a, b, c = work.arrays
    gemm = get_blas_funcs("gemm", (a, b))
    return partial(gemm, 1.0, b.T, a.T, 1.0, c.copy().T, overwrite_c=True)


def prepare_torch(work: Work) -> Call:
    import torch

    tensors = [torch.from_numpy(array) for array in work.arrays]
    batched = work.first.ndim == 3
    if work.op == "matmul_add" and work.reads_into:
        return partial(tensors[2].clone().addmm_, *tensors[:2])
    if work.op == "matmul_add":
        return partial(torch.baddbmm if batched else torch.addmm, tensors[2], *tensors[:2])
    if work.op not in ("matmul", "dot"):
        return partial(choose(work, torch), *tensors)
    multiply = partial(torch.bmm if batched else torch.mm, *tensors)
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
