"""The peers of the Fourier transforms and of large convolutions."""

from functools import partial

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


def axes_option(work: Work, name: str) -> dict[str, tuple[int, ...]]:
    if work.op == "convolve":
        raise UnsupportedError
    given = work.arguments.get("axes")
    return {name: tuple(map(int, given.split(",")))} if given else {}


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


def scipy_transform(threads: int, work: Work) -> Call:
    axes = axes_option(work, "axes")
    return partial(getattr(scipy.fft, work.op), work.first, workers=threads, **axes)


def torch_transform(work: Work) -> Call:
    axes = axes_option(work, "dim")
    return partial(getattr(torch.fft, work.op), torch.from_numpy(work.first), **axes)


def opencv_convolution(work: Work) -> Call:
    if work.op != "convolve":
        raise UnsupportedError
    return with_opencv.prepare(work)


def fftw_transform(threads: int, work: Work) -> Call:
    """Runs a plan on its own aligned arrays, with no allocation and no scaling."""
    axes = axes_option(work, "axes").get("axes", (-2, -1) if "2" in work.op else (-1,))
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
        "OpenCV": opencv_convolution,
        "SciPy overlap-add": partial(scipy_convolution, threads, "oaconvolve"),
        "SciPy fftconvolve": partial(scipy_convolution, threads, "fftconvolve"),
        "(FFTW)": partial(fftw_transform, threads),
    }
