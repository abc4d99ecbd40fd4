"""reStructuredText, with the directives and roles that Sphinx adds to it."""

import re
from collections.abc import Iterator

from docutils import core, nodes, transforms
from docutils.parsers.rst import Directive, directives
from docutils.readers import standalone

from qa_models.documents.blocks import Block, Unread
from qa_models.documents.formats import html

_ANY = "qa-models-any"
_LONGEST_LINE = 100_000
_SETTINGS = {
    "_disable_config": True,  # A `docutils.conf` could undo the next two.
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "traceback": True,  # Raise an error, rather than exit.
    "embed_stylesheet": False,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "line_length_limit": 10 * _LONGEST_LINE,
    "initial_header_level": 1,
}
_STANDARD = {"csv-table", "list-table", "table", "figure", "image", "rubric", "parsed-literal"}
_CODE = {"code", "code-block", "sourcecode", "doctest", "testcode", "math", "productionlist"}
_NOTES = {"hint", "important", "note", "seealso", "tip"}
_WARNINGS = {"caution", "danger", "warning"}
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
        elif name in _WARNINGS:
            text = f"{name.capitalize()}: {text}"
        elif text and body.children and name not in _NOTES:
            item = nodes.definition_list_item("", nodes.term(text=text), body)
            return [nodes.definition_list("", item)]
        inline, _ = self.state.inline_text(text, self.lineno)
        return [nodes.paragraph("", "", *inline), *body.children]


directives.register_directive(_ANY, _AnyDirective)


class _AsTyped(transforms.Transform):
    """Gives back the text of what docutils did not understand, and of what we renamed."""

    default_priority = 800  # Before its messages are removed.

    def apply(self) -> None:
        for message in list(self.document.findall(nodes.system_message)):
            # A table or a directive that it gave up on.
            source = message.next_node(nodes.literal_block)
            if source and message["level"] > 2 and message.parent:
                message.parent.insert(message.parent.index(message), source.deepcopy())
        for image in list(self.document.findall(nodes.image)):  # The writer may open its file.
            image.replace_self(nodes.inline())
        for text in list(self.document.findall(nodes.Text)):
            typed = re.sub(rf"{_ANY}:: ([\w:-]+)", r"\1::", text)
            if isinstance(text.parent, nodes.problematic | nodes.term):  # A role that it lacks.
                typed = _ROLE.sub(r"\1", typed)
            if typed != text:
                text.parent.replace(text, nodes.Text(typed))


class _Reader(standalone.Reader):
    def get_transforms(self) -> list[type[transforms.Transform]]:
        return [*super().get_transforms(), _AsTyped]


def read(text: str) -> Iterator[Block | Unread]:
    """Yields the blocks of a reStructuredText file. It includes no other file."""
    lines = text.splitlines()
    for number, line in enumerate(lines):
        if len(line) > _LONGEST_LINE:  # Its markup takes time by the square of its length.
            lines[number] = ""
            yield Unread(f"line {number + 1} is longer than {_LONGEST_LINE:,} characters")
    text = _DIRECTIVE.sub(
        lambda line: line[0] if line[2] in _STANDARD else f"{line[1]}{_ANY}:: {line[2]}",
        "\n".join([*lines, ""]),
    )
    parts = core.publish_parts(text, reader=_Reader(), writer="html5", settings_overrides=_SETTINGS)
    yield from html.read(parts["body"])
