"""Holds Ctrl-C and SIGTERM back until the run is in a state that can be saved."""

import contextlib
import logging
import signal
import threading
from collections.abc import Iterator
from types import FrameType

_logger = logging.getLogger(__name__)


class Stop(BaseException):
    """Unwinds a run that was asked to stop."""


class Signals:
    """A context in which a signal is only noted.

    A `Stop` leaves it as `KeyboardInterrupt` after Ctrl-C, and as `SystemExit` otherwise.
    """

    def __init__(self) -> None:
        self._received: int | None = None
        self._at_once = False
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> "Signals":
        if threading.current_thread() is threading.main_thread():  # No other gets signals.
            for number in (signal.SIGINT, signal.SIGTERM):
                self._cleanup.callback(signal.signal, number, signal.signal(number, self._note))
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._cleanup.close()
        if kind is Stop or (kind is None and self.received):
            _logger.warning("Stopped and saved. Run the same command to resume.")
            if self._received == signal.SIGINT:
                raise KeyboardInterrupt from None
            raise SystemExit(128 + signal.SIGTERM) from None

    @property
    def received(self) -> bool:
        """Whether a signal has come."""
        return self._received is not None

    @contextlib.contextmanager
    def at_once(self) -> Iterator[None]:
        """Lets a signal raise `Stop` in the middle of long work that changes nothing."""
        self._at_once = True
        try:
            if self.received:
                raise Stop
            yield
        finally:
            self._at_once = False

    def _note(self, number: int, _: FrameType | None) -> None:
        self._received = number
        if self._at_once:
            self._at_once = False
            raise Stop
