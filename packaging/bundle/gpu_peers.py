"""Times PyTorch, CuPy and CUB on the rows of a `kiln bench` result, on whichever of them is here.

Inputs are random, with each row's types and shapes, and stay on the GPU. A sample is one call and
the wait for it, as Kiln's is. The output is rewritten after each row.
"""

import argparse
import ctypes
import importlib
import json
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from gpu_calls import Call, cub_call, cupy_call, torch_call

Row = dict[str, Any]
Prepare = Callable[[Row], Call]

FEWEST_SAMPLES, ROW_SECONDS = 3, 0.02  # as in `kiln bench --quick`


def load_torch(device: str) -> Prepare:
    torch = importlib.import_module("torch")
    torch.zeros(1, device=device)
    return partial(torch_call, torch, device)


def load_cupy() -> Prepare:
    cupy = importlib.import_module("cupy")
    cupy.zeros(1)
    return partial(cupy_call, cupy)


def load_cub(path: Path) -> Prepare:
    return partial(cub_call, ctypes.CDLL(str(path.absolute())), importlib.import_module("numpy"))


def median_ms(call: Call) -> float:
    call()
    samples: list[float] = []
    end = time.perf_counter() + ROW_SECONDS
    while len(samples) < FEWEST_SAMPLES or time.perf_counter() < end:
        start = time.perf_counter()
        call()
        samples.append(1e3 * (time.perf_counter() - start))
    return statistics.median(samples)


def time_peer(name: str, prepare: Prepare, rows: list[Row], save: Call) -> None:
    for row in rows:
        try:
            work = row["work"] | {"elementwise": row["group"] == "elementwise"}
            median = row["peer_ms"][name] = median_ms(prepare(work))
        except (LookupError, AttributeError):
            continue
        except Exception as error:  # each library has its own kinds; they are all reported
            print(f"{row['name']:40} {name} failed: {str(error).splitlines()[0]}")
            continue
        ratio = median / row["median_ms"]
        print(f"{row['name']:40} {name:8}{median:10.4f} ms{ratio:8.2f}x", flush=True)
        save()


def print_summary(rows: list[Row]) -> None:
    groups: dict[str, list[tuple[float, str]]] = {}
    for row in rows:
        if row["peer_ms"]:
            entry = (min(row["peer_ms"].values()) / row["median_ms"], row["name"])
            groups.setdefault(f"{row['suite']}: {row['group']}", []).append(entry)
    everything = [entry for members in groups.values() for entry in members]
    print("\nThe fastest peer's time over Kiln's: rows, geometric mean and lowest")
    for name, members in [*groups.items(), ("all", everything)] if groups else []:
        mean, (lowest, worst) = statistics.geometric_mean(each for each, _ in members), min(members)
        print(f"{name:36}{len(members):5}{mean:8.2f}x{lowest:8.2f}x  {worst}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--device", default="cuda", help="PyTorch's")
    parser.add_argument("--cub", type=Path, default="cub.so", help="built from cub_sort.cu")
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
        "CUB": partial(load_cub, options.cub),
        "CuPy": load_cupy,  # last, since it compiles a kernel for most rows
    }
    for name, load in loaders.items():
        try:
            prepare = load()
        except Exception as error:  # a missing module, compiler or GPU
            print(f"{name} is not timed: {str(error).splitlines()[0]}")
            continue
        time_peer(name, prepare, rows, save)
    print_summary(rows)


if __name__ == "__main__":
    main()
