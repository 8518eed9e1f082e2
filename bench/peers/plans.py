"""The peers of the 20-op graphs."""

from functools import partial
from typing import Any

import torch

from .compiled import compiled
from .timing import Prepare

ROUNDS = 5


def chain(a: Any, b: Any) -> Any:
    x = a
    for _ in range(ROUNDS):
        x = abs(x * b + a) - b
    return x


def stages(a: Any, b: Any) -> Any:
    x = a
    for _ in range(ROUNDS):
        mixed = x * b + a
        x = mixed / mixed.max()
    return x


GRAPHS = {"chain": chain, "stages": stages}


def peers(_threads: int) -> dict[str, Prepare]:
    return {
        "JAX": lambda work: compiled(GRAPHS[work.op], *work.arrays),
        "NumPy": lambda work: partial(GRAPHS[work.op], *work.arrays),
        "PyTorch": lambda work: partial(GRAPHS[work.op], *map(torch.from_numpy, work.arrays)),
    }
