"""Writers of small PDF and Word files, and a reader and an embedder that can be followed by eye."""

import io
import re
import types
import zipfile

import numpy as np
import pytest

from qa_models import Answer, Documents
from qa_models.documents import files
from qa_models.documents.blocks import Unread
from tests.fakes import ReadsHits

RULE = "_"  # Alone, it is drawn as TeX draws it.
FONTS = {"body": "Helvetica", "bold": "Helvetica-Bold", "code": "Courier"}


def pdf(pages, trailer="", page="", catalog="", others=()):
    """Each page is a list of `(x, y, text)`, which may go on with a size and a font, or operators.

    `trailer`, `page` and `catalog` are more entries. `others` are objects, numbered from 100.
    """

    def show(x, y, text, size=10, font="body"):
        if text == RULE:
            return f"{x} {y} 3 0.4 re f\n"
        escaped = re.sub(r"([()\\])", r"\\\1", text)
        return f"BT /{font} {size} Tf {x} {y} Td ({escaped}) Tj ET\n"

    fonts = "".join(
        f"/{name} <</Type/Font/Subtype/Type1/BaseFont/{font}/Encoding/WinAnsiEncoding>>"
        for name, font in FONTS.items()
    )
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
    ]
    for lines in pages:
        content = "".join(f"{line}\n" if isinstance(line, str) else show(*line) for line in lines)
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects) + 2} 0 R"
            f"/Resources<</Font<<{fonts}>>>>{page}>>",
            f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
        ]
    numbered = [*enumerate(objects, 1), *enumerate(others, 100)]
    body = "".join(f"{n} 0 obj\n{item}\nendobj\n" for n, item in numbered)
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF".encode("cp1252")


def docx(body, **parts):
    """`body` is the XML inside `w:body`. Each part is linked by its name, and is XML or bytes."""
    spaces = 'xmlns:w="word" xmlns:r="links" xmlns:m="math" xmlns:mc="compatibility"'
    parts["styles"] = parts.get("styles", "") + "".join(
        f'<w:style w:type="paragraph" w:styleId="{id_}"><w:name w:val="{name}"/></w:style>'
        for id_, name in (("Heading1", "heading 1"), ("TOC1", "toc 1"))
    )
    links = "".join(f'<Link Id="{name}" Type="x/{name}" Target="{name}.xml"/>' for name in parts)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/_rels/document.xml.rels", f"<Links>{links}</Links>")
        for name, part in (parts | {"document": f"<w:body>{body}</w:body>"}).items():
            root = "w:hdr" if name.startswith("header") else f"w:{name}"
            whole = part if isinstance(part, bytes) else f"<{root} {spaces}>{part}</{root}>"
            archive.writestr(f"word/{name}.xml", whole)
    return data.getvalue()


class NumberReader(ReadsHits):
    """Answers with a passage's numbers. The first scores the share of the question that it has."""

    dataset = "squad"
    thresholds = types.MappingProxyType({"auto": 0.01, "strict": 0.4})

    def __init__(self, skimmer=None):
        self.skimmer, self.seen = skimmer, []

    def _rank(self, pairs, top_k):
        self.seen += [context for _, context in pairs]
        return [self._answers(*pair)[:top_k] for pair in pairs]

    def _answers(self, question, context):
        words = re.findall(r"\w{5,}", question.lower())
        share = sum(word in context.lower() for word in words) / max(len(words), 1)
        numbers = list(re.finditer(r"\d+", context))
        found = [Answer(n[0], 0.9 * share**8 / (i + 1), *n.span()) for i, n in enumerate(numbers)]
        return found or [Answer(context[0], 0.0, 0, 1)]

    def _explain(self, question, context):
        raise NotImplementedError


class TopicEmbedder:
    """Knows three topics, each by a few words."""

    TOPICS = ("car", "automobile"), ("dog", "hound"), ("pump",)

    def __init__(self):
        self.seen = []

    def embed(self, texts):
        self.seen += texts
        counts = [[sum(w in text for w in topic) for topic in self.TOPICS] for text in texts]
        vectors = np.column_stack([counts, np.full(len(texts), 0.1)]).astype(np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.fixture
def make():
    """Gives this file's writers and stand-ins."""
    return types.SimpleNamespace(pdf=pdf, docx=docx, reader=NumberReader, embedder=TopicEmbedder)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "manuals").mkdir()
    return tmp_path / "manuals"


@pytest.fixture
def write(folder):
    """Writes files into the folder, from a dict of names to text or bytes."""

    def write(contents):
        for name, content in contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)

    return write


@pytest.fixture
def read(folder, write):
    """Writes one file, and gives its passages and its unread parts."""

    def read(name, content):
        write({name: content})
        return list(files.read_passages(folder / name))

    return read


@pytest.fixture
def texts(read):
    """Writes one file, and gives the texts of its passages."""
    return lambda *file: [part.passage for part in read(*file) if not isinstance(part, Unread)]


@pytest.fixture
def lines(texts):
    """Writes one file, and gives the lines of all its passages."""
    return lambda *file: [line for text in texts(*file) for line in text.split("\n") if line]


@pytest.fixture
def unread(read):
    """Writes one file, and gives the causes of its unread parts."""
    return lambda *file: [part.cause for part in read(*file) if isinstance(part, Unread)]


@pytest.fixture
def index(folder, tmp_path):
    """Opens the folder, as a new process would."""

    def index(**options):
        options = {"search": "auto" if "embedder" in options else "words"} | options
        return Documents(folder, NumberReader(), tmp_path / "indexes", **options)

    return index
