"""The ZIP of XML parts in which an office's programs save a file."""

import functools
import io
import posixpath
import urllib.parse
import zipfile
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

from lxml import etree

from qa_models.documents.blocks import Block, UnreadableError

Node: TypeAlias = Any  # An element of lxml's.
TRUE = "1", "true"  # How an attribute says yes.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # How a locked file begins, and a `.doc`, `.xls` or `.ppt`.
_MAX_XML_BYTES, _MAX_BYTES = 2**26, 2**29  # A tree takes many times as much memory as its XML.


def unzip(data: bytes) -> zipfile.ZipFile:
    """Opens a file, unless it would unpack to too much."""
    if data.startswith(_COMPOUND_FILE):
        raise UnreadableError("it is locked with a password, or is in Office's old format")
    archive = zipfile.ZipFile(io.BytesIO(data))
    parts = archive.infolist()
    if sum(p.file_size for p in parts if p.filename.endswith((".xml", ".rels"))) > _MAX_XML_BYTES:
        raise UnreadableError(f"unpacked, its text is larger than {_MAX_XML_BYTES >> 20} MiB")
    if sum(part.file_size for part in parts) > _MAX_BYTES:
        raise UnreadableError(f"unpacked, it is larger than {_MAX_BYTES >> 20} MiB")
    return archive


def parse(xml: bytes) -> Node:
    """Returns a part's root. Nothing that it names outside itself is fetched."""
    if len(xml) > _MAX_XML_BYTES:
        raise UnreadableError(f"unpacked, its text is larger than {_MAX_XML_BYTES >> 20} MiB")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return etree.fromstring(xml, parser)


class Part:
    """A part of an Office file or, with no name, the file itself."""

    def __init__(self, archive: zipfile.ZipFile, name: str = "") -> None:
        self.archive, self.name = archive, name

    @functools.cached_property
    def links(self) -> dict[str, tuple[str, str]]:
        """The kind and the name of each part that it links to, by the link's id."""
        folder, own = posixpath.split(self.name)
        names = {each.lower(): each for each in self.archive.namelist()}  # Case does not count.
        listing = names.get(posixpath.join(folder, "_rels", f"{own}.rels").lower())
        found = {}
        for link in parse(self.archive.read(listing)) if listing else ():
            target = posixpath.join("/", folder, urllib.parse.unquote(link.get("Target", "")))
            if target := names.get(posixpath.normpath(target).lstrip("/").lower(), ""):
                found[link.get("Id")] = link.get("Type", "").rpartition("/")[2], target
        return found

    @functools.cached_property
    def root(self) -> Node:
        return parse(self.archive.read(self.name))

    def linked(self, kind: str) -> list["Part"]:
        """Returns the parts of one kind, such as "styles", that it links to."""
        return [Part(self.archive, name) for own, name in self.links.values() if own == kind]


def lineage(
    styles: Mapping[Any, Node], name: str | None, base_of: Callable[[Node], str | None]
) -> dict[str, Node]:
    """Returns a style and then those that it is based on, by name."""
    found: dict[str, Node] = {}
    while name and name in styles and name not in found:
        found[name] = styles[name]
        name = base_of(found[name])
    return found


def name_of(node: Node) -> str:
    """Returns an element's name without its namespace, which differs between Office's dialects."""
    return str(node.tag).rpartition("}")[2]


def find(node: Node, path: str) -> Node:
    """Returns the first element on a path of such names, or None."""
    return None if node is None else node.find("{*}" + path.replace("/", "/{*}"))


def value_of(node: Node | None, path: str = "", attribute: str = "val") -> str | None:
    """Returns an attribute of an element, or of the one on a path from it."""
    node = find(node, path) if path else node
    pairs = () if node is None else node.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == attribute), None)


def diagram_texts(root: Node) -> Iterator[Block]:
    """Yields the text in each shape of a drawing or a SmartArt diagram."""
    texts = ("".join(t.text or "" for t in p.iter("{*}t")) for p in root.iter("{*}p"))
    return map(Block, filter(None, texts))
