"""Runs `kiln bench` and the peers in turn, a few rows at a time, and prints Kiln's ratios."""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .timing import Prepare

# Few enough that both sides of a ratio are measured within seconds of each other.
ROWS_PER_TURN = 4
IMAGE_PATTERNS = ["Shrink", "Expand", "Convolve", "Bilateral"]
FAMILIES = {"resize", "convolve", "bilateral", "sort", "matmul", "sum"}

Row = dict[str, Any]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make peers PEERS=", description=__doc__)
    parser.add_argument("patterns", nargs="*", help="rows, as `kiln bench` takes them")
    parser.add_argument("--suite", default="all")
    parser.add_argument("--kiln", default="build/bin/kiln")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--on", default="cpu", help="with opencl[:N], the peer is OpenCV's UMat")
    parser.add_argument("--json", type=Path, help="write every figure here")
    return parser.parse_args()


def level_the_field(threads: int) -> None:
    """Gives every library the same cores. It must come before any of them is imported."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "KILN_THREADS"):
        os.environ[name] = str(threads)
    # These can hold OpenBLAS to an older processor's kernels.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)


def load_peers(threads: int, device: Row) -> "dict[str, Prepare]":
    from . import with_opencv

    with_opencv.use_threads(threads)
    if device["selector"] != "cpu":
        os.environ.setdefault("OPENCV_OPENCL_DEVICE", f":ALL:{device['name']}")
        if with_opencv.umat_device() != device["name"]:
            sys.exit(f"OpenCV's UMat does not run on {device['name']}: see docs/benchmarks.md")
        return {"UMat": with_opencv.prepare_umat}
    from . import with_jax, with_numpy, with_torch

    return {
        "OpenCV": with_opencv.prepare,
        "NumPy": with_numpy.prepare_numpy,
        "PyTorch": with_torch.prepare,
        "JAX": with_jax.prepare,
        "SciPy": with_numpy.prepare_scipy,
    }


def run_kiln(options: argparse.Namespace, *arguments: str) -> str:
    done = subprocess.run(
        [options.kiln, "bench", *arguments], capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        sys.exit(done.stdout + done.stderr)
    return done.stdout


def time_kiln(options: argparse.Namespace, names: list[str]) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.json"
        run_kiln(options, *names, "--on", options.on, "--json", str(path))
        return dict(json.loads(path.read_text()))


def print_row(row: Row, peers: list[str]) -> None:
    times = row["peer_ms"]
    cells = "".join(f"{times[name]:10.4g}" if name in times else f"{'-':>10}" for name in peers)
    ratio = f"{row['ratio']:7.2f}x" if "ratio" in row else f"{'no peer':>8}"
    print(
        f"{row['name']:36}{row['median_ms']:10.4g}{row['limit_share']:6.0%}{cells}{ratio}",
        flush=True,
    )
    for name, error in row["peer_errors"].items():
        print(f"    {name} failed: {error}")


def print_summary(rows: list[Row]) -> None:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        family = row["work"]["op"] if row["work"]["op"] in FAMILIES else "elementwise"
        groups.setdefault(f"{row['suite']}: {family}", []).append(row)
    print(f"\n{'':24}{'rows':>5}{'geometric mean':>16}{'lowest':>9}")
    for name, members in [*groups.items(), ("all", rows)] if rows else []:
        mean = statistics.geometric_mean(row["ratio"] for row in members)
        worst = min(members, key=lambda row: row["ratio"])
        print(f"{name:24}{len(members):5}{mean:15.2f}x{worst['ratio']:8.2f}x  {worst['name']}")


def compare(options: argparse.Namespace, names: list[str]) -> Row:
    import numpy as np

    from .timing import time_peers
    from .work import WorkSource

    np.seterr(all="ignore")
    report = time_kiln(options, names[:1]) | {"rows": []}
    peers = load_peers(options.threads, next(each for each in report["devices"] if each["in_use"]))
    loaded = [name for name in ("numpy", "scipy", "torch", "jax", "cv2") if name in sys.modules]
    report["peers"] = {name: importlib.import_module(name).__version__ for name in loaded}
    print(f"Median ms on {options.threads} threads, beside {report['peers']}\n")
    print(
        f"{'row':36}{'Kiln':>10}{'limit':>6}{''.join(f'{name:>10}' for name in peers)}{'ratio':>8}"
    )
    source = WorkSource()
    for start in range(0, len(names), ROWS_PER_TURN):
        for row in time_kiln(options, names[start : start + ROWS_PER_TURN])["rows"]:
            report["rows"].append(row)
            if row["outcome"] != "timed":
                print(f"{row['name']:36}{row['outcome']}: {row['reason']}")
                continue
            times = time_peers(peers, source.make(row["work"]))
            row.update(peer_ms=times.median_ms, peer_errors=times.errors)
            if times.median_ms:
                row["ratio"] = min(times.median_ms.values()) / row["median_ms"]
            print_row(row, list(peers))
    return report


def main() -> None:
    options = parse_arguments()
    level_the_field(options.threads)
    patterns = options.patterns or ([] if options.on == "cpu" else IMAGE_PATTERNS)
    report = compare(
        options, run_kiln(options, *patterns, "--suite", options.suite, "--list").split()
    )
    print_summary([row for row in report["rows"] if "ratio" in row])
    if options.json:
        options.json.write_text(json.dumps(report, indent=1) + "\n")


if __name__ == "__main__":
    main()
