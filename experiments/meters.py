"""Time and memory, as the benchmarks read them."""

import statistics
import threading
import time
from collections.abc import Callable

import psutil


def median_seconds(call: Callable[[], object], repeats: int) -> float:
    """Returns the median time of a call, after one call that traces and compiles."""
    call()
    return statistics.median(seconds(call) for _ in range(repeats))


def seconds(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def resident_gib() -> float:
    return psutil.Process().memory_info().rss / 2**30


def watch_memory() -> Callable[[], float]:
    """Returns a function that gives this process's most resident GiB from now on.

    It samples, because `ru_maxrss` starts from the parent's peak in a new process.
    """
    peak = resident_gib()

    def watch() -> None:
        nonlocal peak
        while True:
            peak = max(peak, resident_gib())
            time.sleep(0.02)

    threading.Thread(target=watch, daemon=True).start()
    return lambda: peak
