"""The peers of the Fourier transforms and of large convolutions."""

from functools import partial
from typing import Any

import cv2
import numpy as np
import pyfftw
import scipy.fft
import scipy.signal
import torch

from .core import with_opencv
from .timing import Prepare
from .work import Array, Call, UnsupportedError, Work

FFTW_PLANNING_SECONDS = 0.5
# Below this many values, FFTW is faster on one thread.
FFTW_THREADED_VALUES = 1 << 14


def options_of(work: Work, axis: str = "axis", axes: str = "axes") -> dict[str, Any]:
    """The row's arguments, with a library's names for one axis and for several."""
    if work.op == "convolve":
        raise UnsupportedError
    readers: dict[str, tuple[str, Any]] = {
        "axis": (axis, int),
        "axes": (axes, lambda text: tuple(map(int, text.split(",")))),
        "norm": ("norm", str),
        "n": ("n", int),
        "d": ("d", float),
    }
    given = work.arguments
    return {name: read(given[key]) for key, (name, read) in readers.items() if key in given}


def scipy_convolution(threads: int, method: str, work: Work) -> Call:
    if work.op != "convolve":
        raise UnsupportedError
    image, taps = work.arrays
    taps = taps.reshape(taps.shape + (1,) * (image.ndim - 2))
    convolve = getattr(scipy.signal, method)

    def call() -> Array:
        with scipy.fft.set_workers(threads):
            sums = convolve(image.astype(taps.dtype, copy=False), taps, "same", axes=(0, 1))
        return np.asarray(sums if work.is_float else np.rint(sums).astype(image.dtype))

    return call


def numpy_transform(work: Work) -> Call:
    options = options_of(work)
    if work.arguments.get("dtype") == "f32":
        raise UnsupportedError
    return partial(getattr(np.fft, work.op), *work.arrays, **options)


def scipy_transform(threads: int, work: Work) -> Call:
    options = options_of(work)
    if work.op.endswith(("shift", "freq")):  # these are NumPy's
        raise UnsupportedError
    return partial(getattr(scipy.fft, work.op), work.first, workers=threads, **options)


def frequency_type(work: Work, library: Any) -> dict[str, Any]:
    given = work.arguments.get("dtype")
    return {"dtype": getattr(library, f"float{given[1:]}")} if given else {}


def torch_transform(work: Work) -> Call:
    options = options_of(work, "dim", "dim") | frequency_type(work, torch)
    call = partial(getattr(torch.fft, work.op), *map(torch.from_numpy, work.arrays), **options)
    return (lambda: call().resolve_conj()) if work.op == "ihfft" else call


def jax_transform(work: Work) -> Call:
    import jax.numpy as jnp

    from .compiled import compiled

    options = options_of(work) | frequency_type(work, jnp)
    return compiled(partial(getattr(jnp.fft, work.op), **options), *work.arrays)


def opencv_convolution(work: Work) -> Call:
    if work.op != "convolve":
        raise UnsupportedError
    return with_opencv.prepare(work)


def fftw_transform(threads: int, work: Work) -> Call:
    """Runs a plan on its own aligned arrays, with no allocation and no scaling."""
    if not work.name.startswith("FFT_"):
        raise UnsupportedError
    axes = options_of(work).get("axes", (-2, -1) if "2" in work.op else (-1,))
    numbers = np.result_type(work.first, np.complex64)
    from_real, to_real = work.op.startswith("r"), work.op.startswith("ir")
    source = pyfftw.empty_aligned(work.first.shape, work.first.dtype if from_real else numbers)
    target = pyfftw.empty_aligned(work.result_shape, work.first.real.dtype if to_real else numbers)
    plan = pyfftw.FFTW(
        source,
        target,
        axes=axes,
        direction="FFTW_BACKWARD" if work.op.startswith("i") else "FFTW_FORWARD",
        flags=("FFTW_MEASURE",),
        threads=threads if source.size >= FFTW_THREADED_VALUES else 1,
        planning_timelimit=FFTW_PLANNING_SECONDS,
    )
    source[...] = work.first

    def call() -> Array:
        if to_real and len(axes) > 1:  # such a plan overwrites its input
            source[...] = work.first
        plan.execute()
        return np.asarray(target)

    return call


def peers(threads: int) -> dict[str, Prepare]:
    cv2.setNumThreads(threads)
    return {
        "PyTorch": torch_transform,
        "SciPy": partial(scipy_transform, threads),
        "JAX": jax_transform,
        "NumPy": numpy_transform,
        "OpenCV": opencv_convolution,
        "SciPy overlap-add": partial(scipy_convolution, threads, "oaconvolve"),
        "SciPy fftconvolve": partial(scipy_convolution, threads, "fftconvolve"),
        "(FFTW)": partial(fftw_transform, threads),
    }
