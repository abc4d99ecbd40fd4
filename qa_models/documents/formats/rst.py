"""reStructuredText, with the directives and roles that Sphinx adds to it."""

import dataclasses
import re
from collections.abc import Iterator

from docutils import core, nodes
from docutils.parsers.rst import Directive, directives

from qa_models.documents.blocks import Block
from qa_models.documents.formats import html

_SETTINGS = {
    "_disable_config": True,  # A `docutils.conf` could undo the next two.
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "traceback": True,  # Raise an error, rather than exit.
    "embed_stylesheet": False,
    "doctitle_xform": False,
    "initial_header_level": 1,
}
_STANDARD = {"csv-table", "list-table", "table", "figure", "image", "rubric", "parsed-literal"}
_CODE = {"code", "code-block", "sourcecode", "doctest", "testcode", "math", "productionlist"}
_NOTES = {"caution", "danger", "hint", "important", "note", "seealso", "tip", "warning"}
_NOT_TEXT = re.compile(
    r"contents|toctree|index|meta|raw|highlight|tabularcolumns|test(?:setup|cleanup)"
    r"|(?:literal)?include|(?:current)?module|\w+author"
)
_DIRECTIVE = re.compile(r"^( *\.\. )([\w:-]+)::(?=\s)", re.MULTILINE)
_OPTION = re.compile(r":[\w-]+:(\s|$)")
_ROLE = re.compile(r":(?:\w+:)?[\w-]+:`[~!]?([^`]+?)(?:\s<[^`<]+>)?`")


class _AnyDirective(Directive):
    """Stands in for the directives that docutils lacks, whose text it would drop."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        name, _, argument = self.content[0].partition(" ")
        rest = self.content[1:]
        lines = rest.data.index("") if "" in rest.data else len(rest)
        lead = [argument, *(line.strip() for line in rest[:lines] if not _OPTION.match(line))]
        if _NOT_TEXT.fullmatch(name):
            return []
        if name in _CODE:
            return [nodes.literal_block(text="\n".join(rest[lines:]) or " ".join(lead))]
        body = nodes.definition()
        self.state.nested_parse(rest[lines:], self.content_offset, body)
        text = " ".join(lead).strip()
        if name.startswith(("version", "deprecated")):
            text = f"{name.removeprefix('version').capitalize()} in version {text}"
        elif text and body.children and name not in _NOTES:
            item = nodes.definition_list_item("", nodes.term(text=text), body)
            return [nodes.definition_list("", item)]
        inline, _ = self.state.inline_text(text, self.lineno)
        return [nodes.paragraph("", "", *inline), *body.children]


directives.register_directive("qa-models-any", _AnyDirective)


def read(text: str) -> Iterator[Block]:
    """Yields the blocks of a reStructuredText file. It includes no other file."""
    text = _DIRECTIVE.sub(
        lambda line: line[0] if line[2] in _STANDARD else f"{line[1]}qa-models-any:: {line[2]}",
        text,
    )
    page = core.publish_parts(text, writer="html5", settings_overrides=_SETTINGS)["body"]
    for block in html.read(page):  # docutils leaves a role that it does not know as it was typed.
        terms = tuple(_ROLE.sub(r"\1", term) for term in block.terms)
        yield dataclasses.replace(block, text=_ROLE.sub(r"\1", block.text), terms=terms)
