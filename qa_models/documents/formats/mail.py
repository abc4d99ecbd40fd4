"""A saved email with its attachments, or a page that was saved in the same form."""

import email
import email.policy
import re
from collections.abc import Iterator
from email.message import EmailMessage
from typing import cast

from qa_models.documents.blocks import Block, Unread
from qa_models.documents.formats import html, kinds, text

_FIELDS = "From", "To", "Cc", "Date"


def read(data: bytes) -> Iterator[Block | Unread]:
    """Yields the subject as a heading, who wrote to whom and when, the text and the attachments."""
    data = data.removeprefix(b"\xef\xbb\xbf")
    return _message(email.message_from_bytes(data, policy=email.policy.default), level=1)


def _message(message: EmailMessage, level: int) -> Iterator[Block | Unread]:
    subject = Block(" ".join(str(message["Subject"] or "").split()), level)
    yield subject
    yield from (Block(f"{name}: {message[name]}") for name in _FIELDS if message[name])
    for part in _parts(message):
        if part.get_content_type() == "message/rfc822":
            yield from _message(part.get_content(), level + 1)
            continue
        charset = part.get_content_charset()
        if (name := part.get_filename()) or part.get_content_maintype() != "text":
            name = name or part.get_content_type()
            yield Block(name if kinds.format_of(name) else "", level + 1)
            inner = kinds.read_inner(f"its attachment {name}", name, _bytes(part), charset)
        elif part.get_content_subtype() == "html":
            inner = html.read(_text(part) if charset else _bytes(part))
        else:
            inner = text.read(re.sub(r"(?m)^>[> ]*", "", _text(part)))  # Marks of a quoted reply.
        for block in inner:
            if isinstance(block, Block) and block.level:
                block = Block(block.text, level + 1 + block.level)
            yield block


def _parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """Yields one form of the text, and the attachments. Pictures in the text are left out."""
    if part.get_content_type() == "multipart/alternative":
        forms = cast("list[EmailMessage]", list(part.iter_parts()))
        # The last is the richest, and the one that is shown. An invitation comes after it.
        texts = [form for form in forms if form.get_content_subtype() != "calendar"]
        yield from _parts(texts[-1]) if texts else ()
    elif part.get_content_maintype() == "multipart":
        parts = cast("list[EmailMessage]", list(part.iter_parts()))
        related = part.get_content_subtype() == "related"  # The rest are the first one's pictures.
        for inner in (p for p in parts if not related or p is parts[0] or p.is_attachment()):
            yield from _parts(inner)
    elif not part.get_content_subtype().endswith("-signature"):
        yield part


def _bytes(part: EmailMessage) -> bytes:
    return cast("bytes", part.get_payload(decode=True) or b"")


def _text(part: EmailMessage) -> str:
    content = kinds.decode(_bytes(part), part.get_content_charset())
    if part.get_param("format") == "flowed":  # A space ends each line that was wrapped.
        glue = "" if part.get_param("delsp") == "yes" else " "
        content = re.sub(r" \r?\n(?:>+ ?)?", glue, content)
    return content
