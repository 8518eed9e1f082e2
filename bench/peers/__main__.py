"""Runs `kiln bench` and the peers in turn, a few rows at a time, and prints Kiln's ratios.

A row's family names a module here. Its `peers(threads)` gives the peers by name, and its
`opencl_peers(device)`, if it has one, those on an OpenCL device. A name in parentheses is timed and
shown, but is not a peer.
"""

import argparse
import importlib
import json
import math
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
LIBRARIES = ["numpy", "scipy", "torch", "jax", "cv2", "pyfftw"]

Row = dict[str, Any]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make peers PEERS=", description=__doc__)
    parser.add_argument("patterns", nargs="*", help="rows, as `kiln bench` takes them")
    parser.add_argument("--suite", default="all")
    parser.add_argument("--seed", default="1", help="of the sweep")
    parser.add_argument("--quick", action="store_true", help="fewer samples on both sides")
    parser.add_argument("--also", action="append", default=[], choices=["trip", "replay"])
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


def load_peers(family: str, threads: int, device: Row) -> "dict[str, Prepare]":
    module = importlib.import_module(f".{family}", __package__)
    if device["selector"] == "cpu":
        return dict(module.peers(threads))
    return dict(module.opencl_peers(device)) if hasattr(module, "opencl_peers") else {}


def run_kiln(options: argparse.Namespace, *arguments: str) -> str:
    done = subprocess.run(
        [options.kiln, "bench", "--seed", options.seed, *["--quick"] * options.quick, *arguments],
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        sys.exit(done.stdout + done.stderr)
    return done.stdout


def time_kiln(options: argparse.Namespace, names: list[str], folder: Path) -> Row:
    path = folder / "rows.json"
    modes = [f"--{mode}" for mode in options.also]
    run_kiln(
        options, *names, *modes, "--on", options.on, "--json", str(path), "--inputs", str(folder)
    )
    return dict(json.loads(path.read_text()))


def print_row(row: Row) -> None:
    times = sorted(row["peer_ms"].items(), key=lambda entry: entry[1])
    cells = ", ".join(f"{name} {median:.4g}" for name, median in times)
    ratio = f"{row['ratio']:7.2f}x" if "ratio" in row else f"{'no peer':>8}"
    print(
        f"{row['name']:44}{row['median_ms']:10.4g}{row['limit_share']:6.0%}{ratio}  {cells}",
        flush=True,
    )
    for name, error in row["peer_errors"].items():
        print(f"    {name} failed: {error}")


def print_summary(rows: list[Row]) -> None:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(f"{row['suite']}: {row['group']}", []).append(row)
    print(f"\n{'':36}{'rows':>5}{'geometric mean':>16}{'lowest':>9}")
    for name, members in [*groups.items(), ("all", rows)] if rows else []:
        mean = statistics.geometric_mean(row["ratio"] for row in members)
        worst = min(members, key=lambda row: row["ratio"])
        print(f"{name:36}{len(members):5}{mean:15.2f}x{worst['ratio']:8.2f}x  {worst['name']}")


def compare(options: argparse.Namespace, names: list[str], folder: Path) -> Row:
    import numpy as np

    from .timing import FULL, QUICK, time_peers
    from .work import WorkSource

    np.seterr(all="ignore")
    print(f"Median ms on {options.threads} threads\n")
    print(f"{'row':44}{'Kiln':>10}{'limit':>6}{'ratio':>8}  peers")
    source = WorkSource(folder)
    report: Row = {"rows": []}
    for start in range(0, len(names), ROWS_PER_TURN):
        turn = time_kiln(options, names[start : start + ROWS_PER_TURN], folder)
        report = turn | {"rows": report["rows"] + turn["rows"]}
        device = next(each for each in turn["devices"] if each["in_use"])
        for row in turn["rows"]:
            if row["outcome"] != "timed":
                print(f"{row['name']:44}{row['outcome']}: {row['reason']}")
                continue
            peers = load_peers(row["family"], options.threads, device)
            times = time_peers(peers, source.make(row), QUICK if options.quick else FULL)
            row.update(peer_ms=times.median_ms, peer_errors=times.errors)
            if math.isfinite(times.best_ms):
                row["ratio"] = times.best_ms / row["median_ms"]
            print_row(row)
        source.delete_old_files()
    loaded = [name for name in LIBRARIES if name in sys.modules]
    report["peers"] = {name: sys.modules[name].__version__ for name in loaded}
    print(f"\nVersions: {report['peers']}")
    return report


def main() -> None:
    options = parse_arguments()
    level_the_field(options.threads)
    chosen = options.patterns or options.on == "cpu" or options.suite != "all"
    patterns = options.patterns if chosen else IMAGE_PATTERNS
    names = run_kiln(options, *patterns, "--suite", options.suite, "--list").split()
    with tempfile.TemporaryDirectory() as folder:
        report = compare(options, names, Path(folder))
    print_summary([row for row in report["rows"] if "ratio" in row])
    if options.json:
        options.json.write_text(json.dumps(report, indent=1) + "\n")


if __name__ == "__main__":
    main()
