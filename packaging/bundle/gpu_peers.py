"""Times PyTorch, CuPy and CUB on the rows of a `kiln bench` result, on whichever of them is here.

Inputs are random, with each row's types and shapes, and stay on the GPU. A sample is one call and
the wait for it, as Kiln's is. The output is rewritten after each row.
"""

import argparse
import ctypes
import importlib
import json
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

Call = Callable[[], Any]
Row = dict[str, Any]
Prepare = Callable[[Row], Call]

SAMPLES = 7
RENAMED = {"sub": "subtract", "mul": "multiply", "div": "divide", "rem": "fmod", "mod": "remainder"}
TYPE_KINDS = {"u": "uint", "i": "int", "f": "float", "c": "complex"}


def type_name(given: Row) -> str:
    return str(TYPE_KINDS[given["dtype"][0]] + given["dtype"][1:])


def array_call(library: Any, work: Row, arrays: list[Any]) -> Call:
    """What PyTorch and CuPy spell alike."""
    op, arguments = work["op"], work["arguments"]
    if op == "matmul":
        return partial(library.matmul, arrays[0], arrays[-1])
    if op in ("sum", "cumsum"):
        axis = int(arguments.get("axis", 0))
        return partial(getattr(library, op), arrays[0], axis)
    if op in ("fft", "fft2"):
        return partial(getattr(library.fft, op), arrays[0])
    if op == "sort":
        return partial(library.sort, arrays[0])
    constants = [work["constant"]] if "constant" in work else []
    if not work["elementwise"] or op == "equal":
        raise LookupError(op)
    return partial(getattr(library, RENAMED.get(op) or op), *arrays, *constants)


def waiting(call: Call, wait: Call) -> Call:
    return lambda: (call(), wait())


def torch_peer(torch: Any, device: str, work: Row) -> Call:
    arrays = [
        (
            100 * torch.rand(each["shape"], device=device) + 1
            if each["dtype"][0] in "iu"
            else torch.rand(each["shape"], device=device)
        ).to(getattr(torch, type_name(each)))
        for each in work["inputs"]
    ]
    functional, arguments = torch.nn.functional, work["arguments"]
    call: Call
    if work["op"] == "resize":
        size = (int(arguments["height"]), int(arguments["width"]))
        mode = "bilinear" if arguments["method"] == "linear" else "nearest-exact"
        call = partial(functional.interpolate, arrays[0][None, None], size, mode=mode)
    elif work["op"] == "convolve":
        call = partial(functional.conv2d, *(each[None, None] for each in arrays), padding="same")
    else:
        call = array_call(torch, work, arrays)
    return waiting(call, torch.cuda.synchronize) if device == "cuda" else call


def cupy_peer(cupy: Any, work: Row) -> Call:
    arrays = [
        (
            cupy.random.rand(*each["shape"]) * (100 if each["dtype"][0] in "iu" else 1)
            + (each["dtype"][0] in "iu")
        ).astype(type_name(each))
        for each in work["inputs"]
    ]
    images = importlib.import_module("cupyx.scipy.ndimage")
    filters: dict[str, Call] = {
        "convolve": lambda: images.convolve(*arrays, mode="constant"),
        "erode": lambda: images.minimum_filter(arrays[0], size=arrays[1].shape),
        "median_filter": lambda: images.median_filter(arrays[0], size=5),
    }
    call = filters.get(work["op"]) or array_call(cupy, work, arrays)
    return waiting(call, cupy.cuda.Device().synchronize)


def cub_peer(cub: ctypes.CDLL, numpy: Any, work: Row) -> Call:
    if work["op"] != "sort":
        raise LookupError(work["op"])
    name, count = type_name(work["inputs"][0]), work["inputs"][0]["shape"][0]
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


def load_torch(device: str) -> Prepare:
    torch = importlib.import_module("torch")
    torch.zeros(1, device=device)
    return partial(torch_peer, torch, device)


def load_cupy() -> Prepare:
    cupy = importlib.import_module("cupy")
    cupy.zeros(1)
    return partial(cupy_peer, cupy)


def load_cub() -> Prepare:
    compiler = shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
    source = str(Path(__file__).with_name("cub_sort.cu"))
    with tempfile.TemporaryDirectory() as folder:
        flags = ["-O3", "-std=c++17", "-arch=native", "-Xcompiler", "-fPIC", "-shared"]
        subprocess.run([compiler, *flags, source, "-o", f"{folder}/cub.so"], check=True)
        return partial(cub_peer, ctypes.CDLL(f"{folder}/cub.so"), importlib.import_module("numpy"))


def median_ms(call: Call) -> float:
    samples = []
    for _ in range(1 + SAMPLES):
        start = time.perf_counter()
        call()
        samples.append(1e3 * (time.perf_counter() - start))
    return statistics.median(samples[1:])


def time_peer(name: str, prepare: Prepare, rows: list[Row], save: Call) -> None:
    ratios = []
    for row in rows:
        try:
            work = row["work"] | {"elementwise": row["group"] == "elementwise"}
            median = row["peer_ms"][name] = median_ms(prepare(work))
        except (LookupError, AttributeError):
            continue
        except Exception as error:  # each library has its own kinds; they are all reported
            print(f"{row['name']:40} {name} failed: {str(error).splitlines()[0]}")
            continue
        ratios.append(median / row["median_ms"])
        print(f"{row['name']:40} {name:8}{median:10.4f} ms{ratios[-1]:8.2f}x", flush=True)
        save()
    if ratios:
        print(f"{name}: Kiln is {statistics.geometric_mean(ratios):.2f}x over {len(ratios)} rows")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--device", default="cuda", help="PyTorch's")
    options = parser.parse_args()
    rows = [
        row | {"peer_ms": {}}
        for row in json.loads(options.result.read_text())["rows"]
        if row["outcome"] == "timed"
    ]

    def save() -> None:
        figures = {row["name"]: {"Kiln": row["median_ms"], **row["peer_ms"]} for row in rows}
        options.output.write_text(json.dumps(figures, indent=1) + "\n")

    loaders: dict[str, Callable[[], Prepare]] = {
        "PyTorch": partial(load_torch, options.device),
        "CuPy": load_cupy,
        "CUB": load_cub,
    }
    for name, load in loaders.items():
        try:
            prepare = load()
        except Exception as error:  # a missing module, compiler or GPU
            print(f"{name} is not timed: {str(error).splitlines()[0]}")
            continue
        time_peer(name, prepare, rows, save)


if __name__ == "__main__":
    main()
