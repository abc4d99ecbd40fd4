"""Runs jobs in one process a core. Small recurrent steps make poor use of a second core."""

import concurrent.futures
import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


def cores() -> list[int]:
    """Returns the cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def run_all(
    function: Callable[[Job], Result], jobs: Sequence[Job], workers: int, cores_each: int = 1
) -> Iterator[tuple[Job, Result]]:
    """Starts the jobs in order and yields each as it ends. A worker imports TensorFlow once."""
    context = multiprocessing.get_context("spawn")
    free, available = context.SimpleQueue(), cores()
    for worker in range(workers):
        places = range(worker * cores_each, (worker + 1) * cores_each)
        free.put({available[place % len(available)] for place in places})
    waiting = list(reversed(jobs))
    running: dict[concurrent.futures.Future[Result], Job] = {}
    with concurrent.futures.ProcessPoolExecutor(workers, context, _settle, (free,)) as pool:
        while waiting or running:
            # Nothing is queued ahead, so that Ctrl-C or an error starts no further job.
            while waiting and len(running) < workers:
                job = waiting.pop()
                running[pool.submit(function, job)] = job
            done, _ = concurrent.futures.wait(running, return_when="FIRST_COMPLETED")
            for future in done:
                yield running.pop(future), future.result()


def _settle(free: Any) -> None:
    own = free.get()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, own)
    threads = str(len(own))
    os.environ.update(
        TF_NUM_INTRAOP_THREADS=threads, TF_NUM_INTEROP_THREADS=threads, TQDM_DISABLE="1"
    )
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker that outlived a killed parent would hold its run's lock, and then wait for ever."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
