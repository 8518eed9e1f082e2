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
from .timing import Prepare
from .work import Call, UnsupportedError, Work

Forms = dict[str, Callable[..., Any]]


def changed(copy: Any, change: Callable[[Any], Any]) -> Any:
    change(copy)
    return copy


def bins_of(work: Work) -> dict[str, Any]:
    given = work.arguments
    limits = (float(given["low"]), float(given["high"])) if "low" in given else None
    return {"bins": int(given["bins"]), "range": limits}


def shared_forms(library: Any, work: Work) -> Forms:
    """What NumPy and JAX spell alike."""
    along = ["take", "take_along_axis", "argmin", "argmax", "nanargmin", "nanargmax"]
    plain = ["count_nonzero", "searchsorted", "digitize", "isin"]
    return {
        **{name: partial(getattr(library, name), axis=work.axis) for name in along},
        **{name: getattr(library, name) for name in plain},
        "gather_nd": lambda x, at: x[at[:, 0], at[:, 1]],
        "masked_assign": lambda x, mask, value: library.where(mask, value, x),
        "histogram": lambda x: library.histogram(x, **bins_of(work)),
        "histogram_edges": lambda x, edges, w: library.histogram(x, edges, weights=w),
    }


def numpy_forms(work: Work) -> Forms:
    size = work.result_shape[0] if work.result_shape else 0
    own: Forms = {
        "count_nonzero": lambda x: np.int64(np.count_nonzero(x)),
        "scatter": lambda x, at, v: changed(x.copy(), lambda y: y.__setitem__(at, v)),
        "scatter_add": lambda x, at, v: changed(x.copy(), lambda y: np.add.at(y, at, v)),
        "put_along_axis": lambda x, at, v: changed(
            x.copy(), lambda y: np.put_along_axis(y, at, v, work.axis)
        ),
        "scatter_nd": lambda x, at, v: changed(x.copy(), lambda y: y.__setitem__(tuple(at.T), v)),
        "scatter_add_nd": lambda x, at, v: changed(
            x.copy(), lambda y: np.add.at(y, tuple(at.T), v)
        ),
        "dynamic_slice": lambda x, at: x[at[0] : at[0] + size].copy(),
        "dynamic_update_slice": lambda x, v, at: np.concatenate(
            [x[: at[0]], v, x[at[0] + len(v) :]]
        ),
        "masked_select": lambda x, mask: np.compress(mask, x),
        "compress": partial(np.compress, axis=work.axis),
        "repeat_each": np.repeat,
        "flatnonzero": np.flatnonzero,
        # The tuple's arrays are the rows of one, which this reaches without a copy.
        "nonzero": lambda x: np.nonzero(x)[0].base.T,  # type: ignore[union-attr,unused-ignore]
        "argwhere": np.argwhere,
        "bincount": np.bincount,
    }
    return shared_forms(np, work) | own


def torch_forms(work: Work) -> Forms:
    axis, size = work.axis, work.result_shape[0] if work.result_shape else 0
    limits = bins_of(work)["range"] or (0, 0) if work.op == "histogram" else ()
    return {
        "take": lambda x, at: x.index_select(0, at),
        "take_along_axis": lambda x, at: x.gather(axis, at),
        "gather_nd": lambda x, at: x[at[:, 0], at[:, 1]],
        "scatter": lambda x, at, v: x.scatter(0, at, v),
        "scatter_add": lambda x, at, v: (
            x.scatter_add(0, at, v) if x.ndim == 1 else x.index_add(0, at, v)
        ),
        "put_along_axis": lambda x, at, v: x.scatter(axis, at, v),
        "scatter_nd": lambda x, at, v: x.index_put(at.unbind(1), v),
        "scatter_add_nd": lambda x, at, v: x.index_put(at.unbind(1), v, accumulate=True),
        "dynamic_slice": lambda x, at: x.narrow_copy(0, int(at), size),
        "dynamic_update_slice": lambda x, v, at: x.slice_scatter(v, 0, int(at), int(at) + len(v)),
        "masked_select": torch.masked_select,
        "masked_assign": lambda x, mask, value: torch.where(mask, value, x),
        "compress": lambda mask, x: x[mask],
        "repeat_each": torch.repeat_interleave,
        "argmin": partial(torch.argmin, dim=axis),
        "argmax": partial(torch.argmax, dim=axis),
        "count_nonzero": torch.count_nonzero,
        "flatnonzero": lambda x: x.nonzero()[:, 0],
        "nonzero": lambda x: x.nonzero().T,
        "argwhere": torch.argwhere,
        "searchsorted": torch.searchsorted,
        "digitize": partial(torch.bucketize, right=True),
        "isin": torch.isin,
        "histogram": lambda x: torch.histc(x.float(), size, *limits),
        "histogram_edges": lambda x, edges, w: tuple(torch.histogram(x, edges, weight=w)),
        "bincount": torch.bincount,
    }


def jax_forms(work: Work) -> Forms:
    """Compiled code needs static shapes, so it is told those that depend on the data."""
    shape = work.result_shape
    return shared_forms(jnp, work) | {
        "scatter": lambda x, at, v: x.at[at].set(v),
        "scatter_add": lambda x, at, v: x.at[at].add(v),
        "put_along_axis": partial(jnp.put_along_axis, axis=work.axis, inplace=False),
        "scatter_nd": lambda x, at, v: x.at[at[:, 0], at[:, 1]].set(v),
        "scatter_add_nd": lambda x, at, v: x.at[at[:, 0], at[:, 1]].add(v),
        "dynamic_slice": lambda x, at: lax.dynamic_slice(x, at, shape),
        "dynamic_update_slice": lax.dynamic_update_slice,
        "repeat_each": lambda x, counts: jnp.repeat(x, counts, total_repeat_length=shape[0]),
        "bincount": lambda x, *w: jnp.bincount(x, *w, length=shape[0]),
    }


def form_of(forms: Forms, work: Work) -> Callable[..., Any]:
    if work.op not in forms:
        raise UnsupportedError
    return forms[work.op]


def prepare_opencv(work: Work) -> Call:
    if work.op == "count_nonzero":
        image = (work.first if work.is_float else work.first.view(np.uint8)).reshape(1, -1)
        return lambda: np.int64(cv2.countNonZero(image))
    if work.op != "histogram" or "low" not in work.arguments:
        raise UnsupportedError
    given = bins_of(work)
    return lambda: cv2.calcHist([work.first], [0], None, [given["bins"]], given["range"]).ravel()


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
