"""Makes batches in other processes. Importing this does not import TensorFlow.

They are not `multiprocessing`'s, which either fork a process that has threads, or run the user's
script again from its first line.
"""

import contextlib
import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
from collections.abc import Callable
from typing import Any

from qa_models.training.batches import Batch

_logger = logging.getLogger(__name__)

_LOST = OSError, EOFError, ValueError, pickle.UnpicklingError  # What a dead worker's pipes raise.


class Workers:
    """Gives `make(step)` from whichever process is free, to any number of threads.

    Once a worker has failed, its share is made here. The batches are the same either way.
    """

    def __init__(self, make: Callable[[int], Batch], count: int) -> None:
        self._make, self._closed = make, False
        content = pickle.dumps(make, pickle.HIGHEST_PROTOCOL) if count else b""
        self._processes = [_start() for _ in range(count)]
        self._free: queue.SimpleQueue[subprocess.Popen | None] = queue.SimpleQueue()
        for process in self._processes:
            self._free.put(process if self._ask(process, content) else None)
        if not count:
            self._free.put(None)

    def __call__(self, step: int) -> Batch:
        process = self._free.get()
        try:
            if process and (batch := self._ask(process, pickle.dumps(step))):
                return batch
            process = None
            return self._make(step)
        finally:
            self._free.put(process)

    def close(self) -> None:
        """Ends the processes."""
        self._closed = True
        for process in self._processes:
            with contextlib.suppress(OSError), process:
                process.kill()

    def _ask(self, process: Any, message: bytes) -> Any:
        """Returns a worker's reply, or None if it has gone."""
        try:
            process.stdin.write(message)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except _LOST:
            if not self._closed:
                _logger.warning(
                    "A process that made batches has ended, so training goes on without it. If "
                    "memory is short, lower --feed_workers."
                )
            return None


def _start() -> subprocess.Popen:
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    command = sys.executable, "-P", "-m", __name__
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)


def _serve() -> None:
    """Takes `make`, and then answers each step with its batch, until the run closes the pipe."""
    for number in signal.SIGINT, signal.SIGTERM:  # The run still has its step to end.
        signal.signal(number, signal.SIG_IGN)
    requests, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr

    def reply(value: object) -> None:
        pickle.dump(value, replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()

    with contextlib.suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        make = pickle.load(requests)
        reply(True)
        while True:
            reply(make(pickle.load(requests)))
    os._exit(0)  # Python would try to flush a broken pipe again, aloud.


if __name__ == "__main__":
    _serve()
