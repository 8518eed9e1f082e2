"""The peers of the factorisations and solves, at any size."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .timing import Prepare
from .work import Call, UnsupportedError, Work

Functions = dict[str, Callable[..., Any]]

# SciPy loops in Python over the batch of any other op, which for so many matrices cannot win.
SCIPY_BATCHES = ("inv", "solve", "det", "lu")
LONGEST_LOOP = 1024


def rtol_of(work: Work) -> float:
    default = max(work.first.shape[-2:]) * np.finfo(work.first.dtype).eps
    return float(work.arguments.get("rtol", default))


def flag(work: Work, name: str) -> bool:
    return work.arguments.get(name) == "true"


def plain_op(work: Work) -> str:
    return work.op.removesuffix("_ex")


def wants_every_result(work: Work) -> bool:
    return len(work.result_shapes) > 1


def choose(work: Work, special: Functions, linalg: Any) -> Callable[..., Any]:
    """The op's entry in `special`, or else what the module has under NumPy's name."""
    op = plain_op(work)
    if op in special:
        return special[op]
    if op == "qr_r":
        return partial(linalg.qr, mode="r")
    if not hasattr(linalg, op):
        raise UnsupportedError
    triangle = {"UPLO": "U" if flag(work, "upper") else "L"}
    options: dict[str, dict[str, Any]] = {
        "cholesky": {"upper": flag(work, "upper")},
        "qr": {"mode": "complete" if flag(work, "complete") else "reduced"},
        "svd": {"full_matrices": flag(work, "full_matrices")},
        "pinv": {"rtol": rtol_of(work)},
        "matrix_rank": {"rtol": rtol_of(work)},
        "eigh": triangle,
        "eigvalsh": triangle,
    }
    return partial(getattr(linalg, work.op, getattr(linalg, op)), **options.get(op, {}))


def scipy_forms(work: Work, linalg: Any) -> Functions:
    """What SciPy and JAX's copy of it share."""
    qr = partial(linalg.qr, mode="full" if flag(work, "complete") else "economic")
    return {
        "qr": qr,
        "pivoted_qr": partial(qr, pivoting=True),
        "triangular_solve": partial(
            linalg.solve_triangular,
            lower=not flag(work, "upper"),
            unit_diagonal=flag(work, "unit_diagonal"),
        ),
    }


def prepare_numpy(work: Work) -> Call:
    if work.op == "lstsq" and work.first.ndim > 2:
        raise UnsupportedError
    return partial(choose(work, {}, np.linalg), *work.arrays)


def prepare_scipy(work: Work) -> Call:
    from scipy import linalg

    if math.prod(work.first.shape[:-2]) > LONGEST_LOOP and plain_op(work) not in SCIPY_BATCHES:
        raise UnsupportedError
    side, lower = min(work.first.shape[-2:]), not flag(work, "upper")
    special = scipy_forms(work, linalg) | {
        "cholesky": partial(linalg.cholesky, lower=lower),
        "lu_solve": lambda lu, pivots, b, **rest: linalg.lu_solve((lu, pivots), b, **rest),
        "solve": partial(linalg.solve, assume_a="general"),
        "qr_r": lambda a, **rest: linalg.qr(a, mode="r", **rest)[0][..., :side, :],
        "eigh": partial(linalg.eigh, driver="evd", lower=lower),
        "eigvalsh": partial(linalg.eigvalsh, lower=lower),
        "lstsq": partial(
            linalg.lstsq, lapack_driver="gelsd" if wants_every_result(work) else "gelsy"
        ),
    }
    return partial(choose(work, special, linalg), *work.arrays, check_finite=False)


def prepare_torch(work: Work) -> Call:
    import torch

    linalg = torch.linalg
    special: Functions = {
        "triangular_solve": partial(
            linalg.solve_triangular,
            upper=flag(work, "upper"),
            unitriangular=flag(work, "unit_diagonal"),
        ),
        "qr_r": lambda a: linalg.qr(a, mode="r").R,
        # For x alone its quickest, which assumes full rank.
        "lstsq": partial(linalg.lstsq, driver="gelsd" if wants_every_result(work) else "gels"),
    }
    tensors = [torch.from_numpy(array) for array in work.arrays]
    if plain_op(work) == "lu_solve":
        # As its own lu_factor gives them: column-major, with pivots from 1.
        tensors[:2] = tensors[0].mT.contiguous().mT, tensors[1] + 1
    call = partial(choose(work, special, linalg), *tensors)
    return partial(call, out=call()) if work.reads_into else call


def prepare_jax(work: Work) -> Call:
    import jax
    import jax.numpy as jnp
    from jax.scipy import linalg

    from .compiled import compiled

    def batched(function: Callable[..., Any]) -> Callable[..., Any]:
        return jax.vmap(function) if work.first.ndim > 2 else function

    special = scipy_forms(work, linalg) | {
        "lu": batched(linalg.lu),
        "lu_factor": linalg.lu_factor,
        "lu_solve": batched(lambda lu, pivots, b: linalg.lu_solve((lu, pivots), b)),
        "lstsq": batched(lambda a, b: jnp.linalg.lstsq(a, b)[: len(work.result_shapes)]),
    }
    function = choose(work, special, jnp.linalg)
    if plain_op(work) in ("cholesky", "eigh", "eigvalsh"):
        function = partial(function, symmetrize_input=False)
    return compiled(function, *work.arrays)


def peers(threads: int) -> dict[str, Prepare]:
    del threads  # the environment has told each library
    return {
        "PyTorch": prepare_torch,
        "NumPy": prepare_numpy,
        "JAX": prepare_jax,
        "SciPy": prepare_scipy,
    }
