"""Checksummed downloads and their preparation by TFDS, made once for all runs in a data folder."""

import contextlib
import dataclasses
import hashlib
import logging
import os
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import filelock
import requests
import urllib3
from tqdm import tqdm

from qa_models.errors import InputError, root_cause

_logger = logging.getLogger(__name__)

_CONNECT_SECONDS = 5
_SILENCE_SECONDS = 30
_PAUSES = (1, 4)  # Seconds before each retry.
_BUSY = (408, 429, 500, 502, 503, 504)
_NO_CONNECTION = (urllib3.exceptions.NewConnectionError, urllib3.exceptions.ConnectTimeoutError)


@dataclasses.dataclass(frozen=True)
class Download:
    """A published file: its official address, its size in bytes and its SHA-256."""

    url: str
    size: int
    sha256: str

    @property
    def name(self) -> str:
        """The file's name."""
        return self.url.rpartition("/")[2]

    def is_at(self, path: Path) -> bool:
        """Tells whether `path` holds this very file."""
        if not path.is_file() or path.stat().st_size != self.size:
            return False
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256


class Unreachable(Exception):
    """No connection to the host can be made. One that answers badly is an `InputError`."""


class _Transient(Exception):
    """A failure that the next try may not meet."""


def prepare(
    make_builder: Callable[[Path, Sequence[Path]], Any], downloads: Sequence[Download], folder: Path
) -> Any:
    """Returns a prepared TFDS builder. What is on disk already takes no network call.

    Args:
        make_builder: Takes the TFDS folder, and the files to prepare from.
        downloads: Those files. TFDS's own downloader has no timeout, so it is not used.
        folder: The data set's own folder within the TFDS folder.
    """
    tfds_folder = folder.parent
    # TFDS moves a finished folder into place. Its `is_prepared` warns of one that is not there.
    if folder.is_dir() and (builder := make_builder(tfds_folder, [])).data_path.exists():
        return builder
    try:
        (tfds_folder / "downloads").mkdir(parents=True, exist_ok=True)
        # TFDS prints its progress to standard output, which is for results.
        with filelock.FileLock(tfds_folder / ".lock"), contextlib.redirect_stdout(sys.stderr):
            files = [fetch(download, tfds_folder / "downloads") for download in downloads]
            import tensorflow_datasets as tfds  # Slow to import, and most runs never get here.

            builder = make_builder(tfds_folder, files)
            config = tfds.download.DownloadConfig(try_download_gcs=False)
            builder.download_and_prepare(download_config=config)
    except OSError as error:
        raise InputError(root_cause(error)) from None
    return builder


def fetch(download: Download, folder: Path) -> Path:
    """Returns the file in `folder`, which it downloads unless it is there under any name.

    Raises:
        Unreachable: The first try made no connection.
        InputError: Anything else went wrong, and still did after two retries where those may help.
    """
    if found := next(filter(download.is_at, [*folder.glob("*"), *folder.glob("*/*")]), None):
        return found
    url, path = _mirrored(download), folder / download.name
    for tries, pause in enumerate((*_PAUSES, None), 1):
        try:
            _transfer(url, path, download.size)
            break
        except (_Transient, Unreachable) as error:
            if tries == 1 and isinstance(error, Unreachable):
                raise
            if pause is None:
                raise InputError(f"{error}, on the last of {tries} tries") from None
            _logger.info("Trying again, as %s.", error)
            time.sleep(pause)
    if not download.is_at(path):  # Checked at every use, so a partial file does no harm.
        raise InputError(f"the file that came from {url} has the wrong checksum")
    return path


def _mirrored(download: Download) -> str:
    mirror = os.environ.get("QA_MODELS_MIRROR")
    if mirror and not mirror.lower().startswith(("http://", "https://")):
        raise InputError(f"$QA_MODELS_MIRROR is {mirror}, which is not an http or https address")
    return f"{mirror.rstrip('/')}/{download.name}" if mirror else download.url


def _transfer(url: str, path: Path, size: int) -> None:
    timeout = _CONNECT_SECONDS, _SILENCE_SECONDS
    try:
        with requests.get(url, stream=True, timeout=timeout) as response:
            if not response.ok:
                failure = _Transient if response.status_code in _BUSY else InputError
                raise failure(f"{url} gave HTTP {response.status_code} {response.reason}")
            _logger.info("Downloading %s into %s.", url, path.parent)
            with path.open("wb") as file, tqdm(total=size, unit="B", unit_scale=True) as progress:
                for chunk in response.iter_content(2**16):
                    progress.update(file.write(chunk))
                    if file.tell() > size:  # It is the wrong file, and may have no end.
                        return
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise _explained(error, url) from None


def _explained(error: Exception, url: str) -> Exception:
    """Returns the error to raise for a failed request, with its real cause."""
    cause = root_cause(error)
    if isinstance(error, requests.exceptions.ProxyError):
        return InputError(f"the proxy did not connect to {url} ({cause})")
    if isinstance(error, requests.exceptions.SSLError):
        return InputError(f"no secure connection to {url} could be made ({cause})")
    reason = getattr(error.args[0], "reason", error.args[0]) if error.args else None
    if isinstance(reason, _NO_CONNECTION):
        # With a SOCKS proxy, urllib3 gives this error whether the proxy or the host failed.
        if requests.utils.select_proxy(url, requests.utils.get_environ_proxies(url)):
            return InputError(f"the proxy did not connect to {url} ({cause})")
        return Unreachable(f"{url} cannot be reached ({cause})")
    if isinstance(reason, urllib3.exceptions.ReadTimeoutError):
        return _Transient(f"{url} was silent for {_SILENCE_SECONDS} seconds")
    if isinstance(error, requests.ConnectionError | requests.exceptions.ChunkedEncodingError):
        return _Transient(f"the transfer from {url} was cut off")
    return InputError(cause)
