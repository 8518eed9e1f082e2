"""std::sort and CUB, compiled on first use and called through ctypes."""

import ctypes
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from ..work import Array, Call, UnsupportedError, Work

COMMANDS = {
    "std_sort.cpp": "g++ -O3 -march=native -fopenmp -fPIC",
    "cub_sort.cu": "nvcc -O3 -std=c++17 -arch=native -Xcompiler -fPIC",
}


@cache
def library(source: str) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        built = f"{folder}/peer.so"
        path = Path(__file__).with_name(source)
        subprocess.run([*COMMANDS[source].split(), "-shared", path, "-o", built], check=True)
        return ctypes.CDLL(built)


def keys_of(work: Work) -> Array:
    """128-bit keys arrive as pairs of words."""
    return work.first.view("V16")[:, 0] if work.first.ndim == 2 else work.first


def invoke(source: str, name: str, *arguments: Array | int) -> int:
    converted = [
        ctypes.c_int64(each) if isinstance(each, int) else ctypes.c_void_p(each.ctypes.data)
        for each in arguments
    ]
    return int(library(source)[name](*converted))


def prepare_std_sort(work: Work) -> Call:
    if not work.op.startswith("segmented_sort"):
        raise UnsupportedError
    inputs, offsets = [keys_of(work), *work.arrays[1:-1]], work.arrays[-1]
    name = "_".join(["sort", inputs[0].dtype.name, *(str(each.itemsize) for each in inputs[1:])])

    def call() -> list[Array]:
        packed = [np.ascontiguousarray(each) for each in inputs]
        outputs = [np.empty_like(each) for each in packed]
        invoke("std_sort.cpp", name, *outputs, *packed, offsets, len(offsets) - 1)
        return outputs

    return call


def invoke_cub(name: str, *arguments: Array | int) -> None:
    if code := invoke("cub_sort.cu", name, *arguments):
        raise RuntimeError(f"CUDA error {code} in {name}")


def prepare_cub(work: Work) -> Call:
    if work.op != "segmented_sort":
        raise UnsupportedError
    keys, offsets = keys_of(work), work.arrays[1]
    invoke_cub(f"load_{keys.dtype.name}", keys, len(keys), offsets, len(offsets) - 1)

    def call() -> Array:
        invoke_cub("sort_and_wait")
        return keys  # for its shape: the result stays on the device

    return call
