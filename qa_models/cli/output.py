"""Puts results on the screen and into files."""

import contextlib
import logging
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from qa_models import atomic
from qa_models.documents.formats.kinds import format_of
from qa_models.errors import InputError
from qa_models.inputs import results
from qa_models.paths import is_within, user_path

_logger = logging.getLogger(__name__)

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_WEIGHTS = (".keras", ".onnx", ".safetensors", ".npy", ".npz", ".pb")
_BESIDE_WEIGHTS = re.compile(
    r"(config|metrics|examples|vocabulary|vectors|tokenizer|(skimmer-)?calibration)\.json|NOTICE"
)


def printable(text: str) -> str:
    """Spells out control characters, which a terminal would obey. Tabs and new lines stay."""
    return _CONTROLS.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


def check_writable(path: str, source: str, documents: str | None) -> None:
    """Raises `InputError` now, before the slow work, for a file that is not to be written.

    Args:
        path: The output.
        source: The file of questions.
        documents: The folder or file that holds the answers, if any.
    """
    results.check_name(path)
    typed = user_path(path)
    with _failing_clearly(path):
        file = Path(os.path.realpath(typed))  # What `writing` replaces.
        names = typed.parent.resolve() / typed.name, file
        among_documents = any(is_within(name, documents) for name in names if documents)
        if file.is_dir():
            why = "it is a folder"
        elif file.is_file() and any(_is_same(file, other) for other in (source, documents)):
            why = "it is the input"
        elif _standard_stream(typed) is not None or _is_stream(typed):
            return
        elif file.exists() and _is_document(file, among_documents=among_documents):
            why = "it is among the documents" if among_documents else "it is a document"
        elif any(map(_is_part_of_a_model, names)):
            why = "it belongs to a model"
        # Replacing a file asks only its folder for leave. And `os.access` lets root write anything.
        elif file.exists() and not (file.stat().st_mode & 0o222 and os.access(file, os.W_OK)):
            why = "it is read-only"
        else:
            if among_documents and format_of(file.name):
                _logger.warning("%s will be read as one of the documents from now on.", path)
            with atomic.adding_to(file.parent):
                return
    raise InputError(f"Cannot write {path}: {why}. Name another file.")


@contextlib.contextmanager
def writing(path: str) -> Iterator[IO[bytes]]:
    """Opens an output. A file is replaced whole or not at all, and a stream is added to."""
    file = user_path(path)
    with _failing_clearly(path), contextlib.ExitStack() as stack:
        if (descriptor := _standard_stream(file)) is not None:
            sys.stdout.flush()
            yield stack.enter_context(os.fdopen(os.dup(descriptor), "wb"))
        elif _is_stream(file):
            yield stack.enter_context(file.open("ab"))
        else:
            yield stack.enter_context(stack.enter_context(atomic.writing(file)).open("wb"))


def write_table(path: str, table: results.Table) -> None:
    """Writes a table in the format that the name says, or else as JSON Lines."""
    results.check_fits(path, table)
    with writing(path) as stream:
        results.write_table(stream, results.table_format(path) or "jsonl", table)


def _standard_stream(file: Path) -> int | None:
    """Returns 1 or 2 if this is where standard output or standard error goes, by any name."""
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):
            if os.path.samestat(file.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def _is_same(file: Path, other: str | None) -> bool:
    return other is not None and user_path(other).exists() and file.samefile(user_path(other))


def _is_stream(file: Path) -> bool:
    """Tells a pipe, a device or a descriptor that the shell opened. None may be replaced."""
    is_descriptor = file.parent.resolve() == Path("/dev/fd").resolve()
    return is_descriptor or (file.exists() and not file.is_file())


def _is_document(file: Path, *, among_documents: bool) -> bool:
    """Tells a file that cannot be taken for an earlier output, whatever patterns leave it out."""
    if among_documents:
        return file.suffix.lower() != ".json"
    return format_of(file.name) not in (None, "text") and not results.table_format(file)


def _is_part_of_a_model(file: Path) -> bool:
    if file.suffix in _WEIGHTS:
        return file.exists()
    return bool(_BESIDE_WEIGHTS.fullmatch(file.name)) and any(
        other.suffix in _WEIGHTS or other.name == "checkpoints" for other in file.parent.glob("*")
    )


@contextlib.contextmanager
def _failing_clearly(path: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
