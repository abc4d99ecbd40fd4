"""Reading a user's file as lines or as JSON, within the limits on size and nesting."""

import contextlib
import gzip
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import charset_normalizer

from qa_models import shallow_json
from qa_models.errors import InputError
from qa_models.paths import user_path

MAX_FILE_BYTES = 2**30

_CHUNK_BYTES = 2**16
_LINE = re.compile(r".+\n?|\n")
_SAVE_AS_UTF_8 = 'Save the file as UTF-8 text. In Excel, choose "CSV UTF-8".'
# zipfile raises RuntimeError for a password or for a compression method that it lacks.
_DAMAGED = EOFError, zlib.error, zipfile.BadZipFile, RuntimeError


class Number(str):
    """A number in JSON, as it was written. An id or an answer such as 1.50 is text."""

    __slots__ = ()


def as_text(data: bytes) -> str | None:
    """Returns bytes as text with no byte-order mark, if they are UTF-8, UTF-16 or Windows-1252."""
    # By default, a file that mentions "charset=windows-1252" would be taken at its word.
    fits = charset_normalizer.from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp1252"], preemptive_behaviour=False, threshold=0.5
    )
    # Its `best()` takes some UTF-8 for Windows-1252, in which nearly any bytes are text.
    found = min(fits, key=lambda fit: fit.encoding == "cp1252", default=None)
    return None if found is None else str(found)


def decode(data: bytes, name: str | Path) -> str:
    """Returns a whole file as text, with its line ends as they are."""
    if (text := as_text(data)) is None:
        raise InputError(f"{name} is not UTF-8, UTF-16 or Windows-1252. {_SAVE_AS_UTF_8}")
    return text


def read_lines(path: str | Path, max_bytes: int = MAX_FILE_BYTES) -> Iterator[str]:
    """Yields the lines of a text file, or of the one in a `.gz` or `.zip`, ended by line feeds.

    Raises:
        InputError: The file cannot be read, is too large unpacked, or is not text.
    """
    text = decode(b"".join(read_chunks(path, max_bytes)), path)
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}, line {line}: this holds a NUL character. {_SAVE_AS_UTF_8}")
    yield from (line[0] for line in _LINE.finditer(text))


def read_chunks(path: str | Path, max_bytes: int, member: str | None = None) -> Iterator[bytes]:
    """Yields a file's bytes, some whole lines at a time. `member` names a file in a `.zip`."""
    with open_file(path, max_bytes) as file, _unpacked(path, file, member) as stream:
        size = 0
        while chunk := stream.read(_CHUNK_BYTES) + stream.readline(max_bytes):
            size += len(chunk)
            check_size(path, size, max_bytes)
            yield chunk


@contextlib.contextmanager
def open_file(path: str | Path, max_bytes: int = MAX_FILE_BYTES) -> Iterator[IO[bytes]]:
    """Opens a file as it is. A failure to read or unpack it becomes an `InputError`."""
    try:
        check_size(path, user_path(path).stat().st_size, max_bytes)
        with user_path(path).open("rb") as file:
            yield file
    except (OSError, *_DAMAGED) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {cause}.") from None


def check_size(path: str | Path, size: int, max_bytes: int = MAX_FILE_BYTES) -> None:
    """Raises `InputError` once the bytes that came out of a file are too many."""
    if size > max_bytes:
        raise InputError(
            f"{path} holds more than the limit of {max_bytes:,} bytes. Split it into parts."
        )


def list_members(path: str | Path) -> list[str]:
    """Returns the files in a `.zip`, without the hidden ones that macOS adds."""
    with open_file(path, max_bytes=2**63) as file, zipfile.ZipFile(file) as archive:
        names = [info.filename for info in archive.infolist() if not info.is_dir()]
    return [name for name in names if not Path(name).name.startswith(".")]


def _unpacked(
    path: str | Path, file: IO[bytes], member: str | None
) -> IO[bytes] | io.BufferedIOBase:
    suffix = Path(path).suffix.lower()
    if suffix == ".gz":
        return gzip.GzipFile(fileobj=file)
    if suffix != ".zip":
        return file
    members = [member] if member else list_members(path)
    if len(members) != 1:
        raise InputError(f"{path} holds {len(members)} files. Unpack it, and name one of them.")
    return zipfile.ZipFile(file).open(members[0])


def parse_json(text: str, path: str | Path, first_line: int = 1) -> Any:
    """Parses JSON that begins on `first_line` of `path`. A key given twice is an error."""
    place = str(path) if first_line == 1 else f"{path}, line {first_line}"
    try:
        return shallow_json.loads(
            text.rstrip(), object_pairs_hook=_without_repeats, parse_int=Number, parse_float=Number
        )
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(
            f"{path}, line {line}, column {error.colno}: this is not valid JSON ({error.msg})."
        ) from None
    except ValueError as error:  # Too many levels, or a key given twice.
        raise InputError(f"{place}: {error}.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in pairs:
        if key in result:
            raise ValueError(f"one object has the key {key!r:.80} twice")
        result[key] = value
    return result
