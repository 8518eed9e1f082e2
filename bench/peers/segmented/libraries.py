"""NumPy and PyTorch."""

import math
from functools import partial
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import torch

from ..work import Array, Call, UnsupportedError, Work

# A Python loop over shorter segments takes many times as long as std::sort.
SHORTEST_MEAN_LENGTH = 32
# NumPy skips NaNs in a Python loop over lines, which is hopeless for more than these.
MOST_LOOPED_LINES = 2000

COMBINERS: dict[str, Any] = {
    "sum": np.add,
    "prod": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
}


def sort_each(work: Work, kind: Literal["stable"] | None) -> Call:
    keys, offsets = work.arrays
    if keys.ndim > 1 or len(keys) < SHORTEST_MEAN_LENGTH * len(offsets):
        raise UnsupportedError
    segments = [slice(*ends) for ends in pairwise(offsets.tolist())]

    def call() -> Array:
        result = keys.copy()
        for segment in segments:
            result[segment].sort(kind=kind)
        return result

    return call


def is_descending(work: Work) -> bool:
    return work.arguments.get("descending") == "true"


def top_k(keys: Array, k: int, axis: int) -> tuple[Array, Array]:
    keys = keys.swapaxes(axis, -1)
    places = np.argpartition(keys, -k)[..., -k:]
    order = np.argsort(np.take_along_axis(keys, places, -1))[..., ::-1]
    places = np.take_along_axis(places, order, -1)
    return np.take_along_axis(keys, places, -1).swapaxes(axis, -1), places.swapaxes(axis, -1)


def numpy_sort(work: Work, kind: Literal["stable"] | None) -> Call:
    """A descending result is a reversed view."""
    keys, axis = work.first, work.axis or 0
    sort = np.sort if work.op == "sort" else np.ndarray.argsort
    ascend: Call = partial(sort, keys, axis, kind)
    order = (lambda: np.flip(ascend(), axis)) if is_descending(work) else ascend

    def by_key() -> list[Array]:
        places = order()
        return [np.take_along_axis(each, places, axis) for each in work.arrays]

    return by_key if work.op == "sort_by_key" else order


def quantile_arguments(work: Work) -> list[Any]:
    return [float(work.arguments["q"]), work.axis] if "q" in work.arguments else [work.axis]


def prepare_numpy(work: Work) -> Call:
    """reduceat gives an element, not the identity, for an empty segment."""
    keys = work.first
    if work.op == "segmented_sort":
        return sort_each(work, None)
    if work.op in ("sort", "argsort", "sort_by_key"):
        return numpy_sort(work, None if work.op == "sort" else "stable")
    if work.op == "top_k":
        return partial(top_k, keys, int(work.arguments["k"]), work.axis or 0)
    if work.op.startswith("unique"):
        return partial(np.unique_all if work.op == "unique" else np.unique, keys)
    if combine := COMBINERS.get(work.op.removeprefix("segmented_")):
        starts = np.minimum(work.arrays[1][:-1], len(keys) - 1).astype(np.intp)
        return partial(combine.reduceat, keys, starts)
    loops = work.op == "nanquantile" and math.prod(work.result_shape) > MOST_LOOPED_LINES
    if loops or work.op == "segmented_sort_by_key":
        raise UnsupportedError
    return partial(getattr(np, work.op), keys, *quantile_arguments(work))


def prepare_numpy_radix(work: Work) -> Call:
    """For keys of one or two bytes, NumPy's stable sort is a radix sort."""
    if work.op not in ("sort", "segmented_sort") or work.first.itemsize > 2:
        raise UnsupportedError
    return (numpy_sort if work.op == "sort" else sort_each)(work, "stable")


def torch_sort(work: Work, keys: torch.Tensor) -> Call:
    axis = work.axis or 0
    sort = partial(keys.sort, dim=axis, descending=is_descending(work), stable=work.op != "sort")
    if work.op != "sort_by_key":
        return sort
    values = torch.from_numpy(work.arrays[1])

    def by_key() -> tuple[torch.Tensor, torch.Tensor]:
        ordered, places = sort()
        return ordered, values.gather(axis, places)

    return by_key


def prepare_torch(work: Work) -> Call:
    """Its median is the lower of two middle keys, and its unique has no first indices."""
    needs_floats = work.op.startswith("segmented_") or work.op.endswith("quantile")
    if work.op.startswith("segmented_sort") or (needs_floats and not work.is_float):
        raise UnsupportedError
    keys = torch.from_numpy(work.first)
    if work.op.startswith("segmented_"):
        offsets, combine = torch.from_numpy(work.arrays[1]), work.op.removeprefix("segmented_")
        return partial(torch.segment_reduce, keys, combine, offsets=offsets, unsafe=True)
    if "sort" in work.op:
        return torch_sort(work, keys)
    if work.op == "top_k":
        return partial(keys.topk, int(work.arguments["k"]), work.axis or 0)
    if work.op.startswith("unique"):
        every = work.op == "unique"
        return partial(torch.unique, keys, return_inverse=every, return_counts=every)
    given = [each for each in quantile_arguments(work) if each is not None]
    return partial(getattr(torch, work.op), keys, *given)
