"""Word's `.docx`."""

import io
import zipfile
from collections.abc import Iterator

import mammoth

from qa_models.documents.blocks import Block, UnreadableError
from qa_models.documents.formats import html

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # How a locked `.docx` begins, and an old `.doc`.
_MAX_XML_BYTES = 2**26  # Its tree takes many times as much memory.
_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Heading 1'] => h2:fresh
p[style-name='Heading 2'] => h3:fresh
p[style-name='Heading 3'] => h4:fresh
p[style-name='Heading 4'] => h5:fresh
p[style-name='Heading 5'] => h6:fresh
p[style-name^='toc '] => !
p[style-name='HTML Preformatted'] => pre:separator('\\n')
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='Code'] => pre:separator('\\n')
"""


def read(data: bytes) -> Iterator[Block]:
    """Yields the blocks of a Word file, with its tracked changes accepted."""
    if data.startswith(_COMPOUND_FILE):
        raise UnreadableError("it is locked with a password, or is in Word's old format")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = [part for part in archive.infolist() if "/media/" not in part.filename]
    if sum(part.file_size for part in parts) > _MAX_XML_BYTES:
        raise UnreadableError(f"unpacked, its text is larger than {_MAX_XML_BYTES >> 20} MiB")
    page = mammoth.convert_to_html(io.BytesIO(data), style_map=_STYLES, convert_image=lambda _: [])
    return html.read(page.value)
