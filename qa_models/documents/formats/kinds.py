"""Which format a file's name stands for, and the reading of its bytes as that format."""

import importlib
from collections.abc import Iterator
from pathlib import PurePath

from qa_models.documents.blocks import Block, Unread, UnreadableError
from qa_models.inputs.text import as_text

# Each names a module beside this one. The first ending that fits wins.
_FORMATS = {
    "rst": (".rst", ".rest", ".rst.txt"),
    "text": (".txt", ".text"),
    "markdown": (".md", ".markdown"),
    "html": (".html", ".htm", ".xhtml"),
    "pdf": (".pdf",),
    "word": (".docx", ".docm"),
    "odt": (".odt",),
    "slides": (".pptx",),
    "excel": (".xlsx", ".xlsm"),
    "delimited": (".csv", ".tsv"),
    "mail": (".eml", ".mht", ".mhtml"),
    "corpus": (".jsonl", ".ndjson"),
}
ENCODED = "pdf", "word", "odt", "slides", "excel", "mail"  # Their bytes are not their text.
_ONLY_LIKE_TEXT = ".rtf", ".svg", ".ps", ".eps", ".fodt"


def format_of(name: str) -> str | None:
    """Returns the format for a file's name, or None. A name such as README is text."""
    name = name[:-3] if name.lower().endswith(".gz") else name
    bare = "text" if name.isupper() and "." not in name else None
    return next((kind for kind, ends in _FORMATS.items() if name.lower().endswith(ends)), bare)


def read(name: str, data: bytes, label: str | None = None) -> Iterator[Block | Unread]:
    """Yields a file's blocks. One of no known format is read as text, if it is text.

    `label` names the encoding of a text, if something outside the file does.
    """
    kind = format_of(name)
    module = kind if kind not in (None, "corpus") else "text"
    reader = importlib.import_module(f"qa_models.documents.formats.{module}")
    if kind in (*ENCODED, "html"):
        return reader.read(data)
    ending = PurePath(name.lower().removesuffix(".gz")).suffix
    unknown = UnreadableError(f"files of its kind ({ending or 'no ending'}) are not read")
    if ending in _ONLY_LIKE_TEXT:
        raise unknown
    try:
        return reader.read(decode(data, label))
    except UnreadableError as error:
        raise error if kind else unknown from None


def read_inner(
    what: str, name: str, data: bytes, label: str | None = None
) -> Iterator[Block | Unread]:
    """Yields the blocks of a file inside another. A fault in it costs only that part."""
    try:
        if format_of(name) is None or name.lower().endswith(".gz"):
            raise UnreadableError("files of its kind are not read")
        for part in read(name, data, label):
            if isinstance(part, Unread):
                yield Unread(f"in {what}, {part.cause}")
            else:
                yield Block(part.text, part.level, part.terms)  # Its pages are not the outer's.
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # Each library has errors of its own.
        yield Unread(f"{what} was not read: {cause_of(error)}")


def decode(data: bytes, label: str | None = None) -> str:
    """Returns the text of UTF-8, UTF-16, Windows-1252, or an older encoding that `label` names."""
    import webencodings  # An install for answering names formats, but lacks this.

    named = webencodings.lookup(label) if label else None
    if named and not named.name.startswith("utf-"):
        return webencodings.decode(data, named)[0]
    if (text := as_text(data)) is None:
        raise UnreadableError("it is not UTF-8, UTF-16 or Windows-1252. Save it as UTF-8")
    if "\0" in text:  # UTF-16 with no byte order mark passes for UTF-8.
        raise UnreadableError("it holds NUL characters, so it is not UTF-8 text. Save it as UTF-8")
    return text


def cause_of(error: Exception) -> str:
    """Says what an error means for the file that was being read."""
    match error:
        case UnreadableError():
            return str(error)
        case MemoryError():
            return "there was too little memory to read it"
        case RecursionError():
            return "it is nested too deeply"
        case UnicodeDecodeError():
            return "it is not UTF-8. Save it as UTF-8"
    return getattr(error, "strerror", None) or f"it is damaged ({str(error).rstrip('.'):.80})"
