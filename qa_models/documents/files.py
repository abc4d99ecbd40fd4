"""Reads one file, of whichever format its name says."""

import contextlib
import gzip
import importlib
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

from qa_models.answer import Passage
from qa_models.documents import libraries, passages
from qa_models.documents.blocks import Block, Unread, UnreadableError, tidy
from qa_models.documents.formats import corpus

_LOG = logging.getLogger(__name__)
MAX_BYTES = 2**28  # Once unpacked. A corpus is read a line at a time, so it may be of any size.
# Each names a module in `formats`. The first ending that fits wins.
_FORMATS = {
    "rst": (".rst", ".rest", ".rst.txt"),
    "text": (".txt", ".text"),
    "markdown": (".md", ".markdown"),
    "html": (".html", ".htm", ".xhtml"),
    "pdf": (".pdf",),
    "word": (".docx",),
    "corpus": (".jsonl", ".ndjson"),
}
_BINARY = "html", "pdf", "word"


def format_of(name: str) -> str | None:
    """Returns the format for a file's name, or None. A name such as README is text."""
    name = name[:-3] if name.lower().endswith(".gz") else name
    plain = "text" if name.isupper() and "." not in name else None
    return next((kind for kind, ends in _FORMATS.items() if name.lower().endswith(ends)), plain)


def read_passages(path: Path) -> Iterator[Passage | Unread]:
    """Yields a file's passages, and each part of it that could not be read.

    Raises:
        UnreadableError: With the cause. From a corpus, it may come after some passages.
    """
    with _opened(path) as stream:
        if format_of(path.name) == "corpus":
            yield from corpus.read(stream)
        else:
            yield from passages.pack(_blocks(path, stream))


def read_text(path: Path) -> str:
    """Returns a whole file as one text, with a blank line between its paragraphs."""
    libraries.require()
    texts: list[str] = []
    terms: tuple[str, ...] = ()
    with _opened(path) as stream:
        for block in _blocks(path, stream):
            if isinstance(block, Unread):
                _LOG.warning("In %s, %s.", path, block.cause)
                continue
            texts.append("\n".join([*(t for t in block.terms if t not in terms), block.text]))
            terms = block.terms
    return tidy("\n\n".join(texts))


def _blocks(path: Path, stream: IO[bytes]) -> Iterator[Block | Unread]:
    data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise UnreadableError(f"it is larger than the limit of {MAX_BYTES >> 20} MiB, unpacked")
    kind = format_of(path.name) or "text"
    reader = importlib.import_module(f"qa_models.documents.formats.{kind}")
    if kind in _BINARY:
        return reader.read(data)
    if b"\0" in data:  # UTF-16 without a byte order mark would pass for UTF-8.
        raise UnicodeError
    return reader.read(data.decode("utf-8-sig"))


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    """Opens and unpacks a file, and turns whatever goes wrong with it into `UnreadableError`."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield cast("IO[bytes]", stream)
    except (UnreadableError, ImportError):
        raise
    except UnicodeError:
        raise UnreadableError("it is not UTF-8. Save it as UTF-8") from None
    except (
        Exception
    ) as error:  # Each library has errors of its own, and one file must not stop all.
        cause = getattr(error, "strerror", None) or f"it is damaged ({str(error).rstrip('.'):.80})"
        raise UnreadableError(cause) from error
