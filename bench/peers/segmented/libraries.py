"""NumPy and PyTorch."""

from functools import partial
from itertools import pairwise
from typing import Literal

import numpy as np
import torch

from ..work import Array, Call, UnsupportedError, Work

# A Python loop over shorter segments takes many times as long as std::sort.
SHORTEST_MEAN_LENGTH = 32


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


def top_k(keys: Array, k: int) -> tuple[Array, Array]:
    places = np.argpartition(keys, -k)[..., -k:]
    order = np.argsort(np.take_along_axis(keys, places, -1))[..., ::-1]
    places = np.take_along_axis(places, order, -1)
    return np.take_along_axis(keys, places, -1), places


def prepare_numpy(work: Work) -> Call:
    """reduceat gives an element, not the identity, for an empty segment."""
    keys = work.first
    if work.op == "segmented_sort":
        return sort_each(work, None)
    if work.op == "top_k":
        return partial(top_k, keys, int(work.arguments["k"]))
    if work.op in ("segmented_sum", "segmented_max"):
        starts = np.minimum(work.arrays[1][:-1], len(keys) - 1).astype(np.intp)
        combine = np.add if work.op == "segmented_sum" else np.maximum
        return partial(combine.reduceat, keys, starts)
    calls: dict[str, Call] = {
        "argsort": partial(np.argsort, keys, kind="stable"),
        "median": partial(np.median, keys, axis=-1),
        "unique": partial(np.unique_all, keys),
        "unique_values": partial(np.unique, keys),
    }
    if work.op not in calls:
        raise UnsupportedError
    return calls[work.op]


def prepare_numpy_radix(work: Work) -> Call:
    """For keys of one or two bytes, NumPy's stable sort is a radix sort."""
    if work.op != "segmented_sort" or work.first.itemsize > 2:
        raise UnsupportedError
    return sort_each(work, "stable")


def prepare_torch(work: Work) -> Call:
    """Its median is the lower of two middle keys, and its unique has no first indices."""
    if work.op.startswith("segmented_sort") or (work.op == "segmented_sum" and not work.is_float):
        raise UnsupportedError
    keys = torch.from_numpy(work.first)
    if work.op.startswith("segmented_"):
        offsets = torch.from_numpy(work.arrays[1])
        return partial(torch.segment_reduce, keys, work.op[-3:], offsets=offsets, unsafe=True)
    calls: dict[str, Call] = {
        "argsort": partial(torch.argsort, keys, stable=True),
        "top_k": lambda: torch.topk(keys, int(work.arguments["k"])),
        "median": partial(torch.median, keys, dim=-1),
        "unique": partial(torch.unique, keys, return_inverse=True, return_counts=True),
        "unique_values": partial(torch.unique, keys),
    }
    return calls[work.op]
