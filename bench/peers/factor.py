"""The peers of the factorisations and solves, at any size."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .timing import Prepare
from .work import Call, UnsupportedError, Work

Functions = dict[str, Callable[..., Any]]


def rtol_of(work: Work) -> float:
    default = max(work.first.shape[-2:]) * np.finfo(work.first.dtype).eps
    return float(work.arguments.get("rtol", default))


def is_full(work: Work) -> bool:
    return work.arguments.get("full_matrices") == "true"


def choose(work: Work, special: Functions, linalg: Any) -> Callable[..., Any]:
    """The op's entry in `special`, or else what the module has under NumPy's name."""
    if work.op in special:
        return special[work.op]
    if work.op == "qr_r":
        return partial(linalg.qr, mode="r")
    if not hasattr(linalg, work.op):
        raise UnsupportedError
    options: dict[str, dict[str, Any]] = {
        "svd": {"full_matrices": is_full(work)},
        "pinv": {"rtol": rtol_of(work)},
    }
    return partial(getattr(linalg, work.op), **options.get(work.op, {}))


def prepare_numpy(work: Work) -> Call:
    return partial(choose(work, {}, np.linalg), *work.arrays)


def prepare_scipy(work: Work) -> Call:
    from scipy import linalg

    side = min(work.first.shape[-2:])
    special: Functions = {
        "cholesky": partial(linalg.cholesky, lower=True),
        "lu_solve": lambda lu, pivots, b, **rest: linalg.lu_solve((lu, pivots), b, **rest),
        "solve": partial(linalg.solve, assume_a="general"),
        "triangular_solve": partial(linalg.solve_triangular, lower=True),
        "qr": partial(linalg.qr, mode="economic"),
        "qr_r": lambda a, **rest: linalg.qr(a, mode="r", **rest)[0][..., :side, :],
        "pivoted_qr": partial(linalg.qr, mode="economic", pivoting=True),
        "eigh": partial(linalg.eigh, driver="evd"),
        "lstsq": partial(linalg.lstsq, lapack_driver="gelsy"),
    }
    return partial(choose(work, special, linalg), *work.arrays, check_finite=False)


def prepare_torch(work: Work) -> Call:
    import torch

    linalg = torch.linalg
    special: Functions = {
        "triangular_solve": partial(linalg.solve_triangular, upper=False),
        "qr_r": lambda a: linalg.qr(a, mode="r").R,
        # Its quickest, which assumes full rank.
        "lstsq": partial(linalg.lstsq, driver="gels"),
    }
    tensors = [torch.from_numpy(array) for array in work.arrays]
    if work.op == "lu_solve":
        # As its own lu_factor gives them: column-major, with pivots from 1.
        tensors[:2] = tensors[0].mT.contiguous().mT, tensors[1] + 1
    call = partial(choose(work, special, linalg), *tensors)
    return partial(call, out=call()) if work.reads_into else call


def prepare_jax(work: Work) -> Call:
    import jax.numpy as jnp
    from jax.scipy import linalg

    from .compiled import compiled

    def batched(function: Callable[..., Any], signature: str) -> Any:
        return jnp.vectorize(function, signature=signature)  # type: ignore[no-untyped-call,unused-ignore]

    special: Functions = {
        "cholesky": partial(jnp.linalg.cholesky, symmetrize_input=False),
        "lu": batched(linalg.lu, "(m,n)->(m,m),(m,k),(k,n)"),
        "lu_factor": linalg.lu_factor,
        "lu_solve": batched(
            lambda lu, pivots, b: linalg.lu_solve((lu, pivots), b), "(n,n),(n),(n,r)->(n,r)"
        ),
        "triangular_solve": partial(linalg.solve_triangular, lower=True),
        "pivoted_qr": partial(linalg.qr, mode="economic", pivoting=True),
        "eigh": partial(jnp.linalg.eigh, symmetrize_input=False),
        "eigvalsh": partial(jnp.linalg.eigvalsh, symmetrize_input=False),
        "lstsq": lambda a, b: jnp.linalg.lstsq(a, b)[0],
    }
    return compiled(choose(work, special, jnp.linalg), *work.arrays)


def peers(threads: int) -> dict[str, Prepare]:
    del threads  # the environment has told each library
    return {
        "PyTorch": prepare_torch,
        "NumPy": prepare_numpy,
        "JAX": prepare_jax,
        "SciPy": prepare_scipy,
    }
