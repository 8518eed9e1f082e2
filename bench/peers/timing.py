"""Times the peers on one piece of work, as `kiln bench` times Kiln."""

import math
import os
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field

from .work import Call, UnsupportedError, Work

Prepare = Callable[[Work], Call]

SHORTEST_SAMPLE = 200e-6
# A peer this many times behind the best cannot win by noise, so one sample of it is enough.
HOPELESS = 3
# Long enough for one library's spinning threads to sleep before the next is timed.
SETTLE_SECONDS = 0.03


@dataclass(frozen=True)
class Effort:
    fewest_samples: int
    seconds: float


FULL, QUICK = Effort(7, 0.25), Effort(3, 0.02)


@dataclass
class PeerTimes:
    median_ms: dict[str, float] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)

    @property
    def best_ms(self) -> float:
        counted = [median for name, median in self.median_ms.items() if not name.startswith("(")]
        return min(counted, default=math.inf)


def time_batch(call: Call, calls: int) -> float:
    start = time.perf_counter()
    for _ in range(calls):
        call()
    return (time.perf_counter() - start) / calls


def median_seconds(call: Call, best: float, effort: Effort) -> float:
    calls = 1
    while (each := time_batch(call, calls)) * calls < SHORTEST_SAMPLE:
        calls *= 2
    if each > HOPELESS * best and each * effort.fewest_samples > effort.seconds:
        return each
    samples: list[float] = []
    end = time.perf_counter() + effort.seconds
    while len(samples) < effort.fewest_samples or time.perf_counter() < end:
        samples.append(time_batch(call, calls))
    return statistics.median(samples)


def warm_up(call: Call, work: Work) -> None:
    result = call()
    if isinstance(result, tuple | list):
        result = result[0]
    shape = tuple((result if hasattr(result, "shape") else result.get()).shape)
    if shape != work.result_shape:
        raise ValueError(f"its result has shape {shape}, not {work.result_shape}")


@contextmanager
def threads_apart() -> Iterator[None]:
    """Keeps the other threads off the caller's core.

    Linux can leave an OpenMP worker there, and each of the two then spins through a time slice for
    the other: 8 ms a call. Kiln's workers move themselves, so PyTorch's are moved for it.
    """
    cores = os.sched_getaffinity(0)
    own = {min(cores)}

    def allow(callers: set[int], others: set[int]) -> None:
        for thread in map(int, os.listdir("/proc/self/task")):
            with suppress(ProcessLookupError):
                os.sched_setaffinity(thread, callers if thread == os.getpid() else others)

    allow(own, cores - own or cores)
    try:
        yield
    finally:
        allow(cores, cores)


def time_peers(peers: dict[str, Prepare], work: Work, effort: Effort) -> PeerTimes:
    times = PeerTimes()
    for name, prepare in peers.items():
        try:
            call = prepare(work)
            time.sleep(SETTLE_SECONDS)
            warm_up(call, work)
        except UnsupportedError:
            continue
        except Exception as error:  # each library has its own kinds; they are all reported
            times.errors[name] = str(error).strip().splitlines()[0]
            continue
        with threads_apart() if name.startswith("PyTorch") else nullcontext():
            times.median_ms[name] = 1e3 * median_seconds(call, times.best_ms / 1e3, effort)
    return times
