"""How PyTorch, CuPy and CUB each do a row's work. A LookupError means that one has no way to."""

import ctypes
import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

from expressions import EXPRESSIONS
from formulas import EPSILON, FORMULAS

Call = Callable[[], Any]
Work = dict[str, Any]

RENAMED = {"sub": "subtract", "mul": "multiply", "div": "divide", "rem": "fmod", "mod": "remainder"}
TYPE_KINDS = {"u": "uint", "i": "int", "f": "float", "c": "complex"}
LINALG = ("cholesky", "det", "eigh", "eigvalsh", "inv", "lu", "qr", "solve", "svd", "svdvals")


def type_name(given: Work) -> str:
    return str(TYPE_KINDS[given["dtype"][0]] + given["dtype"][1:])


def shaped_like(given: Work, units: Any) -> Any:
    """Turns numbers in [0, 1) into the kind of input that the row has."""
    fill = given["name"].split("-")[0]
    if fill in ("gram", "definite", "hermitian"):
        columns = (0 * units + 1).cumsum(-1)
        return (
            units @ units.swapaxes(-1, -2) + (columns == columns.swapaxes(-1, -2)) * columns.max()
        )
    if given["dtype"][0] in "iu":
        return 100 * units + 1
    return 2 * units - 1 if fill in ("signed", "general") else units


def shared_call(library: Any, work: Work, arrays: list[Any]) -> Call:
    """What PyTorch and CuPy spell alike."""
    op, arguments = work["op"], work["arguments"]
    axis = int(arguments.get("axis", 0))
    if op in ("sum", "cumsum"):
        return partial(getattr(library, op), arrays[0], axis)
    if op in EXPRESSIONS and (op != "matmul" or len(arrays) == 1):
        return partial(EXPRESSIONS[op], *arrays)
    if op in FORMULAS:
        return partial(FORMULAS[op], library, *arrays)
    if op in LINALG:
        return partial(getattr(library.linalg, op), *arrays)
    if op in ("fft", "fft2"):
        return partial(getattr(library.fft, op), arrays[0])
    if op == "sort":
        return partial(library.sort, arrays[0])
    if op == "matmul" or work["elementwise"]:
        constants = [work["constant"]] if "constant" in work else []
        name = "eq" if op == "equal" and hasattr(library, "eq") else RENAMED.get(op) or op
        return partial(getattr(library, name), *arrays, *constants)
    raise LookupError(op)


def waiting(call: Call, wait: Call) -> Call:
    return lambda: (call(), wait())


def torch_call(torch: Any, device: str, work: Work) -> Call:
    arrays = [
        shaped_like(each, torch.rand(each["shape"], device=device)).to(
            getattr(torch, type_name(each))
        )
        for each in work["inputs"]
    ]
    functional, arguments = torch.nn.functional, work["arguments"]

    def on_image(function: Callable[[Any], Any]) -> Any:
        """Its image functions take floats alone."""
        image = arrays[0]
        wide = torch.float32 if image.element_size() <= 2 else torch.float64
        working = image.dtype if image.is_floating_point() else wide
        return function(image[None, None].to(working)).to(image.dtype)

    def resize(image: Any) -> Any:
        mode = "bilinear" if arguments["method"] == "linear" else "nearest-exact"
        return functional.interpolate(image, work["outputs"][0]["shape"], mode=mode)

    def convolve(image: Any) -> Any:
        return functional.conv2d(image, arrays[1][None, None].to(image.dtype), padding="same")

    def dilate(image: Any) -> Any:
        """As dear as erosion, for which it has no function."""
        return functional.max_pool2d(image, work["constant"], 1, work["constant"] // 2)

    own: dict[str, Call] = {
        "resize": partial(on_image, resize),
        "convolve": partial(on_image, convolve),
        "erode": partial(on_image, dilate),
        "copy": lambda: arrays[0].clone(),
        "transpose": lambda: arrays[0].T.contiguous(),
        "softmax": lambda: arrays[0].softmax(int(arguments["axis"])),
        "layer_norm": lambda: functional.layer_norm(
            arrays[0], arrays[1].shape, *arrays[1:], EPSILON
        ),
        "rms_norm": lambda: functional.rms_norm(arrays[0], arrays[1].shape, arrays[1], EPSILON),
        "histogram": lambda: torch.histc(arrays[0], int(arguments["bins"]), 0, 1),
    }
    call = own.get(work["op"]) or shared_call(torch, work, arrays)
    return waiting(call, torch.cuda.synchronize) if device == "cuda" else call


def cupy_call(cupy: Any, work: Work) -> Call:
    arrays = [
        shaped_like(each, cupy.random.rand(*each["shape"])).astype(type_name(each))
        for each in work["inputs"]
    ]
    images, arguments = importlib.import_module("cupyx.scipy.ndimage"), work["arguments"]
    own: dict[str, Call] = {
        "convolve": lambda: images.convolve(*arrays, mode="constant"),
        "erode": lambda: images.minimum_filter(arrays[0], size=work["constant"]),
        "median_filter": lambda: images.median_filter(arrays[0], size=int(arguments["height"])),
        "rotate": lambda: images.rotate(
            arrays[0], float(arguments["degrees"]), reshape=False, order=0
        ),
        "copy": lambda: arrays[0].copy(),
        "transpose": lambda: cupy.ascontiguousarray(arrays[0].T),
    }
    call = own.get(work["op"]) or shared_call(cupy, work, arrays)
    return waiting(call, cupy.cuda.Device().synchronize)


def cub_call(cub: ctypes.CDLL, numpy: Any, work: Work) -> Call:
    if work["op"] != "sort" or len(work["inputs"][0]["shape"]) > 1:
        raise LookupError(work["op"])
    name, count = type_name(work["inputs"][0]), work["inputs"][0]["shape"][0]
    name = name.removeprefix("u")  # signed keys cost it the same
    random = numpy.random.default_rng(1)
    keys = (
        random.random(count, name)
        if name[0] == "f"
        else numpy.frombuffer(random.bytes(8 * count), name)
    )

    def checked(code: int) -> None:
        if code:
            raise RuntimeError(f"CUDA error {code}")

    checked(
        cub[f"load_{name}"](
            ctypes.c_void_p(keys.ctypes.data), ctypes.c_int64(count), None, ctypes.c_int64(0)
        )
    )
    return lambda: checked(cub.sort_and_wait())
