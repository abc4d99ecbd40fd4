"""Keeps a collection up to date, on a thread of its own."""

import contextlib
import logging
import threading
import time
from collections.abc import Iterator

from qa_models.documents.collection import Documents

_logger = logging.getLogger(__name__)

PAUSE_SECONDS = 1.0  # Between two looks at the folder, at least.
_RETRY_SECONDS = 10.0
_IDLE_SHARE = 10  # It pauses for this many times as long as a look takes.


class Watcher:
    """Looks at the folder again and again, since a network drive sends no word of a change.

    Attributes:
        checked_at: When the last refresh that worked began, in seconds since 1970.
        problem: What to tell clients, while refreshes fail.
    """

    def __init__(self, documents: Documents) -> None:
        self._documents = documents
        self._woken = threading.Event()
        self.checked_at = time.time()
        self.problem: str | None = None

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Watches meanwhile. A refresh that is under way does not hold up the end."""
        stopped = threading.Event()
        threading.Thread(target=self._watch, args=[stopped], name="watcher", daemon=True).start()
        try:
            yield
        finally:
            stopped.set()
            self._woken.set()

    def wake(self) -> None:
        """Cuts the pause short."""
        if not self.problem:
            self._woken.set()

    def _watch(self, stopped: threading.Event) -> None:
        while not stopped.is_set():
            began, before = time.time(), self._documents.snapshot
            try:
                self._documents.refresh()
            except Exception as error:  # Such as a full disk, which may pass.
                if not (self.problem or stopped.is_set()):
                    _logger.error("The index is not up to date. %s", error)
                self.problem = "The index cannot be kept up to date. The server's log says why."
                pause = _RETRY_SECONDS
            else:
                self.checked_at, self.problem = began, None
                only_looked = self._documents.snapshot is before
                pause = max(PAUSE_SECONDS, only_looked * _IDLE_SHARE * (time.time() - began))
            self._woken.wait(pause)
            self._woken.clear()
