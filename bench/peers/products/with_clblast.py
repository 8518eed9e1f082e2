"""CLBlast's gemm as it is installed, with no tuning, on operands that are on the device already."""

import ctypes
import weakref
from ctypes import byref, c_double, c_float, c_int, c_size_t, c_uint, c_uint64, c_void_p
from functools import cache
from typing import Any

from ..work import Array, Call, UnsupportedError, Work

opencl = ctypes.CDLL("libOpenCL.so.1")
clblast = ctypes.CDLL("libclblast.so.1")

ALL_DEVICES, DEVICE_NAME = 0xFFFFFFFF, 0x102B
READ_WRITE_COPY = 0x21
ROW_MAJOR, NOT_TRANSPOSED = 101, 111
MOST_LISTED = 16


def check(code: int) -> None:
    if code != 0:
        raise RuntimeError(f"OpenCL or CLBlast returned {code}")


def create(function: Any, *arguments: Any) -> c_void_p:
    code = c_int()
    function.restype = c_void_p
    handle = function(*arguments, byref(code))
    check(code.value)
    return c_void_p(handle)


def list_handles(function: Any, *arguments: Any) -> list[c_void_p]:
    handles, count = (c_void_p * MOST_LISTED)(), c_uint()
    function(*arguments, MOST_LISTED, handles, byref(count))
    return [c_void_p(handle) for handle in handles[: count.value]]


@cache
def open_device(name: str) -> tuple[c_void_p, c_void_p]:
    """A context and a queue."""
    text = ctypes.create_string_buffer(1024)
    for platform in list_handles(opencl.clGetPlatformIDs):
        for device in list_handles(opencl.clGetDeviceIDs, platform, c_uint64(ALL_DEVICES)):
            check(opencl.clGetDeviceInfo(device, DEVICE_NAME, c_size_t(len(text)), text, None))
            if text.value.decode().strip() == name.strip():
                context = create(opencl.clCreateContext, None, 1, byref(device), None, None)
                return context, create(opencl.clCreateCommandQueue, context, device, c_uint64(0))
    raise RuntimeError(f"there is no OpenCL device {name}")


class Matrices:
    """A copy of an array on the device."""

    def __init__(self, context: c_void_p, array: Array) -> None:
        self.shape = array.shape
        size, data = c_size_t(array.nbytes), c_void_p(array.ctypes.data)
        self.buffer = create(opencl.clCreateBuffer, context, c_uint64(READ_WRITE_COPY), size, data)
        weakref.finalize(self, opencl.clReleaseMemObject, self.buffer)

    def arguments(self) -> list[Any]:
        """The buffer, its offset, its pitch and, in a batch, the step between matrices."""
        rows, columns = self.shape[-2:]
        steps = [0, columns, rows * columns][: len(self.shape)]
        return [self.buffer, *map(c_size_t, steps)]


def as_scalar(value: int, array: Array) -> Any:
    part: Any = c_float if array.dtype.char in "fF" else c_double
    if array.dtype.kind == "f":
        return part(value)
    fields = [("real", part), ("imaginary", part)]
    return type("Complex", (ctypes.Structure,), {"_fields_": fields})(value, 0)


def prepare(device: str, work: Work) -> Call:
    first = work.first
    if work.op not in ("matmul", "tensordot", "einsum") or work.reads_into:
        raise UnsupportedError
    letter = {"f": "S", "d": "D", "F": "C", "D": "Z"}.get(first.dtype.char)
    if letter is None:
        raise UnsupportedError
    context, queue = open_device(device)
    left, right, result = (Matrices(context, a) for a in (*work.arrays, first @ work.arrays[1]))
    batch = [c_size_t(count) for count in first.shape[:-2]]
    gemm = getattr(clblast, f"CLBlast{letter}gemm{'StridedBatched' if batch else ''}")
    sizes = map(c_size_t, (*result.shape[-2:], first.shape[-1]))
    arguments = [ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, *sizes, as_scalar(1, first)]
    arguments += [*left.arguments(), *right.arguments(), as_scalar(0, first), *result.arguments()]
    arguments += [*batch, byref(queue), None]

    def call() -> tuple[Matrices, ...]:
        check(gemm(*arguments))
        check(opencl.clFinish(queue))
        return result, left, right

    return call
