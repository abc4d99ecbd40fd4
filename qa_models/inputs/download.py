"""A checksummed download through TFDS, which runs that share a data folder make only once."""

import contextlib
import logging
import queue
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import filelock
import requests

from qa_models.errors import InputError

_logger = logging.getLogger(__name__)

_HOST_SECONDS = 5


class Unreachable(Exception):
    """The host gives no answer at all. One that answers badly is an `InputError`."""


def prepare(make_builder: Callable[[Path], Any], tfds_folder: Path, url: str) -> Any:
    """Returns a prepared TFDS builder. One that was prepared before takes no network call."""
    if tfds_folder.is_dir() and (builder := make_builder(tfds_folder)).is_prepared():
        return builder
    _reach(url)
    import tensorflow_datasets as tfds  # Slow to import, and most runs never get here.

    _logger.info("Downloading from %s into %s.", url.rpartition("/")[0], tfds_folder)
    try:
        tfds_folder.mkdir(parents=True, exist_ok=True)
        # TFDS prints its progress to standard output, which is for results.
        with filelock.FileLock(tfds_folder / ".lock"), contextlib.redirect_stdout(sys.stderr):
            builder = make_builder(tfds_folder)  # Anew, as the run before may have prepared it.
            builder.download_and_prepare(
                download_config=tfds.download.DownloadConfig(
                    try_download_gcs=False, force_checksums_validation=True
                )
            )
    except tfds.core.download.download_manager.NonMatchingChecksumError:
        raise InputError("the file that came has the wrong checksum") from None
    except requests.exceptions.ChunkedEncodingError:
        raise InputError("the transfer was cut off") from None
    except (tfds.download.DownloadError, OSError) as error:  # Those of `requests` are OSErrors.
        raise InputError(str(error).rstrip(".")) from None
    return builder


def _reach(url: str) -> None:
    """Raises unless the host answers in time. TFDS by itself would retry for minutes."""
    outcome: queue.SimpleQueue[Exception | None] = queue.SimpleQueue()

    def ask() -> None:
        try:
            requests.head(url, timeout=_HOST_SECONDS)
            outcome.put(None)
        except (OSError, ValueError) as error:
            outcome.put(error)

    # A thread, as the timeout covers neither looking up the name nor trying each of its addresses.
    threading.Thread(target=ask, daemon=True).start()
    try:
        error = outcome.get(timeout=_HOST_SECONDS)
    except queue.Empty:
        error = TimeoutError()
    if isinstance(error, ValueError):
        raise InputError(f"{url} is not an http or https address")
    if error:
        raise Unreachable(f"{url} cannot be reached")
