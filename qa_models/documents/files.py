"""Reads one file, of whichever format its name says."""

import contextlib
import gzip
import io
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

from qa_models.answer import Passage
from qa_models.documents import libraries, passages
from qa_models.documents.blocks import Block, Unread, UnreadableError, tidy
from qa_models.documents.formats import corpus, kinds
from qa_models.documents.formats.kinds import format_of

_LOG = logging.getLogger(__name__)
MAX_BYTES = 2**28  # Once unpacked. A corpus is read a line at a time, so it may be of any size.
_CHUNK_BYTES = 2**16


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
    return tidy("\n\n".join(filter(None, texts)))


def _blocks(path: Path, stream: IO[bytes]) -> Iterator[Block | Unread]:
    data = io.BytesIO()  # To ask for the limit at once would reserve all of it.
    while data.write(stream.read(_CHUNK_BYTES)):
        if data.tell() > MAX_BYTES:
            raise UnreadableError(f"it is larger than the limit of {MAX_BYTES >> 20} MiB, unpacked")
    return kinds.read(path.name, data.getvalue())


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    """Opens and unpacks a file, and turns whatever goes wrong with it into `UnreadableError`."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield cast("IO[bytes]", stream)
    except (UnreadableError, ImportError):
        raise
    except Exception as error:  # Each library has its own, and one file must not stop all.
        raise UnreadableError(kinds.cause_of(error)) from error
