"""Passes arrays between NumPy and the library named, through DLPack and .npy."""

import ctypes
import gc
import sys
import weakref
from ctypes import c_char_p, c_int, c_uint64, c_void_p, py_object

import numpy as np

kiln = ctypes.CDLL(sys.argv[1])


def declare(function, result, *arguments):
    function.restype, function.argtypes = result, arguments
    return function


begin = declare(kiln.kiln_begin, c_void_p, c_void_p)
end = declare(kiln.kiln_end, c_int, c_void_p)
from_dlpack = declare(kiln.kiln_from_dlpack, c_uint64, c_void_p, c_void_p)
to_dlpack = declare(kiln.kiln_to_dlpack, c_void_p, c_void_p, c_uint64)
add = declare(kiln.kiln_add, c_uint64, c_void_p, c_uint64, c_uint64)
load_npy = declare(kiln.kiln_load_npy, c_uint64, c_void_p, c_char_p)
save_npy = declare(kiln.kiln_save_npy, c_int, c_void_p, c_uint64, c_char_p)
open_capsule = declare(ctypes.pythonapi.PyCapsule_GetPointer, c_void_p, py_object, c_char_p)
rename_capsule = declare(ctypes.pythonapi.PyCapsule_SetName, c_int, py_object, c_char_p)
new_capsule = declare(ctypes.pythonapi.PyCapsule_New, py_object, c_void_p, c_char_p, c_void_p)
UNUSED, USED = b"dltensor", b"used_dltensor"


class Exported:
    def __init__(self, scope, array):
        self.tensor = to_dlpack(scope, array)

    def __dlpack__(self, **_):
        return new_capsule(self.tensor, UNUSED, None)

    def __dlpack_device__(self):
        return 1, 0


def give(scope, array):
    capsule = array.__dlpack__()
    tensor = open_capsule(capsule, UNUSED)
    rename_capsule(capsule, USED)
    return from_dlpack(scope, tensor)


context = c_void_p()
assert kiln.kiln_open(None, ctypes.byref(context)) == 0
for dtype in ["int8", "uint16", "int64", "float16", "float32", "float64", "complex64"]:
    whole = np.arange(60).astype(dtype)
    alive = weakref.ref(whole)
    view = whole.reshape(6, 10)[1:, ::-3].T
    expected = view.copy()
    scope = begin(context)
    given = give(scope, view)
    same = np.from_dlpack(Exported(scope, given))
    doubled = np.from_dlpack(Exported(scope, add(scope, given, given)))
    np.save("theirs.npy", np.asfortranarray(view))
    save_npy(scope, add(scope, load_npy(scope, b"theirs.npy"), given), b"ours.npy")
    assert end(scope) == 0
    assert same.ctypes.data == view.ctypes.data and same.strides == view.strides
    assert np.array_equal(doubled, 2 * expected) and doubled.dtype == dtype
    assert np.array_equal(np.load("ours.npy"), doubled)
    del whole, view
    assert alive() is not None and np.array_equal(same, expected)
    del same
    gc.collect()
    assert alive() is None
kiln.kiln_close(context)
assert np.array_equal(doubled, 2 * expected)
print("NumPy agrees")
