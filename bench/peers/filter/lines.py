"""Convolution along one axis in NumPy, SciPy and OpenCV."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import cv2
import numpy as np
import scipy.fft
import scipy.ndimage
import scipy.signal

from ..work import Array, Call, UnsupportedError, Work

# Direct sums of more terms than this would take seconds, and cannot win.
MOST_DIRECT_TERMS = 2e9


@dataclass(frozen=True)
class Lines:
    array: Array
    taps: Array  # of a convolution
    axis: int
    mode: str

    @classmethod
    def of(cls, work: Work, direct: bool = True) -> "Lines":
        if not work.op.endswith("1d"):
            raise UnsupportedError
        array, taps = work.arrays
        if direct and array.size * taps.size > MOST_DIRECT_TERMS:
            raise UnsupportedError
        axis = int(work.arguments.get("axis", -1)) % array.ndim
        flipped = taps if work.op == "convolve1d" else taps[::-1].conj().copy()
        return cls(array, flipped, axis, work.arguments.get("mode", "full"))

    def padded(self) -> Array:
        """The array whose `same` result is the full one."""
        if self.mode != "full":
            return self.array
        widths = [(0, 0)] * self.array.ndim
        widths[self.axis] = ((self.taps.size - 1) // 2, self.taps.size // 2)
        return np.pad(self.array, widths)

    def cropped(self, same: Array) -> Array:
        if self.mode != "valid":
            return same
        end = same.shape[self.axis] - (self.taps.size - 1) // 2
        return same[(slice(None),) * self.axis + (slice(self.taps.size // 2, end),)]


def numpy(work: Work) -> Call:
    lines = Lines.of(work)
    if lines.array.ndim > 1:
        raise UnsupportedError
    mode: Any = lines.mode
    return partial(np.convolve, lines.array, lines.taps, mode)


def transformed(threads: int, method: str, work: Work) -> Call:
    lines = Lines.of(work, direct=False)
    taps = lines.taps.reshape([-1 if i == lines.axis else 1 for i in range(lines.array.ndim)])

    def call() -> Any:
        with scipy.fft.set_workers(threads):
            return getattr(scipy.signal, method)(lines.array, taps, lines.mode, axes=lines.axis)

    return call


def ndimage_lines(work: Work) -> Call:
    lines = Lines.of(work)
    convolve = partial(scipy.ndimage.convolve1d, axis=lines.axis, mode="constant")
    return lambda: lines.cropped(convolve(lines.padded(), lines.taps))


def opencv(work: Work) -> Call:
    """As rows or as columns of one matrix."""
    lines = Lines.of(work, direct=False)
    as_rows = lines.axis == lines.array.ndim - 1
    if not work.is_float or not (as_rows or lines.axis == 0):
        raise UnsupportedError
    taps = lines.taps[::-1].reshape((1, -1) if as_rows else (-1, 1)).copy()

    def call() -> Array:
        array = lines.padded()
        matrix = array.reshape((-1, array.shape[-1]) if as_rows else (len(array), -1))
        same = cv2.filter2D(matrix, -1, taps, borderType=cv2.BORDER_CONSTANT)
        return lines.cropped(same.reshape(array.shape))

    return call
