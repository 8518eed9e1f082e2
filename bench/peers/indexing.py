"""The peers of indexing, searching and histograms. Like Kiln, each returns a new array."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cv2
import jax.numpy as jnp
import numpy as np
import torch
from jax import lax

from .compiled import compiled
from .layout.arguments import on_axis
from .timing import Prepare
from .work import Call, UnsupportedError, Work

Forms = dict[str, Callable[..., Any]]

# JAX's isin compares every pair, which is hopeless beyond this many.
MOST_PAIRS = 1 << 28


def changed(copy: Any, change: Callable[..., Any], *arguments: Any) -> Any:
    change(copy, *arguments)
    return copy


def assigned(copy: Any, index: Any, values: Any) -> Any:
    copy[index] = values
    return copy


def window(starts: Any, shape: tuple[int, ...]) -> tuple[slice, ...]:
    return tuple([slice(at, at + size) for at, size in zip(starts.tolist(), shape, strict=True)])


def bins_of(work: Work) -> tuple[int, Any]:
    given = work.arguments
    limits = (float(given["low"]), float(given["high"])) if "low" in given else None
    return int(given.get("bins", 0)), limits


def spread_mask(work: Work) -> Any:
    """The index that lines a mask of the first axes up with its array."""
    return (..., *[None] * (work.first.ndim - work.arrays[:2][-1].ndim))


def shared_forms(library: Any, work: Work) -> Forms:
    """What NumPy and JAX spell alike."""
    along = ["take_along_axis", "nanargmin", "nanargmax", "count_nonzero"]
    axis, spread, (bins, limits) = work.axis, spread_mask(work), bins_of(work)
    return {
        **{name: partial(getattr(library, name), axis=axis) for name in along},
        "take": lambda x, at: x.take(at, axis),
        "argmin": lambda x: x.argmin(axis),
        "argmax": lambda x: x.argmax(axis),
        "searchsorted": lambda table, x: table.searchsorted(x),
        "digitize": library.digitize,
        "isin": library.isin,
        "gather_nd": lambda x, at: x[at[:, 0], at[:, 1]],
        "masked_assign": lambda x, mask, value: library.where(mask[spread], value, x),
        "histogram": lambda x, w=None: library.histogram(x, bins, limits, weights=w),
        "histogram_edges": lambda x, edges, w=None: library.histogram(x, edges, weights=w),
    }


def numpy_forms(work: Work) -> Forms:
    shape, axis, before = work.result_shape, work.axis, (slice(None),) * (work.axis or 0)
    own: Forms = {
        "scatter": lambda x, at, v: assigned(x.copy(), (*before, at), v),
        "scatter_add": lambda x, at, v: changed(x.copy(), np.add.at, (*before, at), v),
        "put_along_axis": lambda x, at, v: changed(x.copy(), np.put_along_axis, at, v, axis),
        "scatter_nd": lambda x, at, v: assigned(x.copy(), (at[:, 0], at[:, 1]), v),
        "scatter_add_nd": lambda x, at, v: changed(x.copy(), np.add.at, (at[:, 0], at[:, 1]), v),
        "dynamic_slice": lambda x, at: x[window(at, shape)].copy(),
        "dynamic_update_slice": lambda x, v, at: assigned(x.copy(), window(at, v.shape), v),
        "masked_select": lambda x, mask: x.compress(mask.ravel(), 0 if mask.ndim == 1 else None),
        "compress": lambda mask, x: x.compress(mask, axis),
        "repeat_each": lambda x, counts: x.repeat(counts, axis),
        "flatnonzero": lambda x: x.ravel().nonzero()[0],
        # The tuple's arrays are the rows of one, which this reaches without a copy.
        "nonzero": lambda x: x.nonzero()[0].base.T,
        "argwhere": np.argwhere,
        "bincount": lambda x, *w: np.bincount(x.ravel(), *[each.ravel() for each in w]),
    }
    return shared_forms(np, work) | own


def torch_histogram(work: Work) -> Callable[..., Any]:
    """Its samples must be floats, of the weights' type if there are any."""
    bins, limits = bins_of(work)
    if work.op == "histogram" and len(work.arrays) == 1:
        dtype, limits = getattr(torch, work.working_float), limits or (0, 0)
        return lambda x: torch.histc(x.to(dtype), bins, *limits)
    if work.op == "histogram":
        return lambda x, w: tuple(torch.histogram(x.to(w.dtype), bins, range=limits, weight=w))
    dtype = getattr(torch, work.arrays[2].dtype.name if work.arrays[2:] else work.working_float)
    return lambda x, edges, w=None: tuple(torch.histogram(x.to(dtype), edges.to(dtype), weight=w))


def torch_forms(work: Work) -> Forms:
    if work.op.startswith("histogram"):
        return {work.op: torch_histogram(work)}
    axis, shape, spread = work.axis, work.result_shape, spread_mask(work)
    before, flat = (slice(None),) * (axis or 0), work.first.ndim == 1
    return {
        "take": lambda x, at: x.index_select(axis, at),
        "take_along_axis": lambda x, at: x.gather(axis, at),
        "gather_nd": lambda x, at: x[at[:, 0], at[:, 1]],
        "scatter": lambda x, at, v: (
            x.scatter(0, at, v) if flat else x.index_copy(axis, at.long(), v)
        ),
        "scatter_add": lambda x, at, v: (
            x.scatter_add(0, at, v) if flat else x.index_add(axis, at, v)
        ),
        "put_along_axis": lambda x, at, v: x.scatter(axis, at, v),
        "scatter_nd": lambda x, at, v: x.index_put(at.unbind(1), v),
        "scatter_add_nd": lambda x, at, v: x.index_put(at.unbind(1), v, accumulate=True),
        "dynamic_slice": lambda x, at: x[window(at, shape)].clone(),
        "dynamic_update_slice": lambda x, v, at: assigned(x.clone(), window(at, v.shape), v),
        "masked_select": lambda x, mask: x.masked_select(mask) if x.ndim == mask.ndim else x[mask],
        "masked_assign": lambda x, mask, value: torch.where(mask[spread], value, x),
        "compress": lambda mask, x: x[(*before, mask)],
        "repeat_each": partial(torch.repeat_interleave, dim=axis),
        "argmin": partial(torch.argmin, dim=axis),
        "argmax": partial(torch.argmax, dim=axis),
        "count_nonzero": partial(torch.count_nonzero, dim=axis),
        "flatnonzero": lambda x: x.ravel().nonzero()[:, 0],
        "nonzero": lambda x: x.nonzero().T,
        "argwhere": torch.argwhere,
        "searchsorted": lambda table, x: torch.searchsorted(table, x.contiguous()),
        "digitize": lambda x, edges: torch.bucketize(x.contiguous(), edges, right=True),
        "isin": torch.isin,
        "bincount": lambda x, *w: torch.bincount(x.ravel(), *[each.ravel() for each in w]),
    }


def jax_forms(work: Work) -> Forms:
    """Compiled code needs static shapes, so it is told those that depend on the data."""
    shape, axis = work.result_shape, work.axis or 0
    if work.op == "isin" and work.first.size * work.arrays[1].size > MOST_PAIRS:
        return {"isin": partial(jnp.isin, method="binary_search")}
    return shared_forms(jnp, work) | {
        "scatter": lambda x, at, v: x.at[on_axis(work, at)].set(v),
        "scatter_add": lambda x, at, v: x.at[on_axis(work, at)].add(v),
        "put_along_axis": partial(jnp.put_along_axis, axis=axis, inplace=False),
        "scatter_nd": lambda x, at, v: x.at[at[:, 0], at[:, 1]].set(v),
        "scatter_add_nd": lambda x, at, v: x.at[at[:, 0], at[:, 1]].add(v),
        "dynamic_slice": lambda x, at: lax.dynamic_slice(x, at, shape),
        "dynamic_update_slice": lax.dynamic_update_slice,
        "repeat_each": lambda x, n: jnp.repeat(x, n, axis, total_repeat_length=shape[axis]),
        "bincount": lambda x, *w: jnp.bincount(x.ravel(), *map(jnp.ravel, w), length=shape[0]),
    }


def form_of(forms: Forms, work: Work) -> Callable[..., Any]:
    if work.op not in forms:
        raise UnsupportedError
    return forms[work.op]


def prepare_opencv(work: Work) -> Call:
    x = work.first.view(np.uint8) if work.first.dtype == bool else work.first
    if not x.flags.c_contiguous or len(work.arrays) > 1 or x.dtype == np.int64:
        raise UnsupportedError
    image = x if x.ndim == 2 else x.reshape(1, -1)
    if work.op == "count_nonzero" and work.axis is None:
        return lambda: np.int64(cv2.countNonZero(image))
    bins, limits = bins_of(work)
    if not limits or x.dtype.name not in ("uint8", "float32"):
        raise UnsupportedError
    return lambda: cv2.calcHist([image], [0], None, [bins], limits).ravel()


def peers(threads: int) -> dict[str, Prepare]:
    cv2.setNumThreads(threads)
    return {
        "OpenCV": prepare_opencv,
        "NumPy": lambda work: partial(form_of(numpy_forms(work), work), *work.arrays),
        "PyTorch": lambda work: partial(
            form_of(torch_forms(work), work), *map(torch.from_numpy, work.arrays)
        ),
        "JAX": lambda work: compiled(form_of(jax_forms(work), work), *work.arrays),
    }
