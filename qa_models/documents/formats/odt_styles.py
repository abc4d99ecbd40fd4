"""How an OpenDocument file sets its text: its styles, and the numbers of its lists."""

import collections
import re

from qa_models.documents.formats.package import Node, find, lineage, value_of
from qa_models.documents.formats.prose import numeral, whole

_SWITCHES = {  # Each attribute, with the look that it decides and the values that turn it off.
    "display": ("hidden", ("true",)),
    "font-weight": ("bold", ("normal", "100", "200", "300", "400", "500")),
    "text-line-through-style": ("struck", ("none",)),
}


def tag_of(node: Node) -> str:
    """Returns an element's name after the last word of its namespace, as in "text:p"."""
    return re.sub(r"^\{.*:([\w-]+):[\d.]+\}", r"\1:", str(node.tag))


def attribute_of(node: Node | None, name: str) -> str:
    """Returns an attribute by its name alone, such as "level", or an empty text."""
    return value_of(node, attribute=name) or ""


class Styles:
    """The styles that one part of a file may use. Each part has automatic ones of its own."""

    def __init__(self, common: Node, part: Node) -> None:
        every = [*common.iterfind("{*}styles/*"), *part.iterfind("{*}automatic-styles/*")]
        self._families: dict[str, dict[str, Node]] = collections.defaultdict(dict)
        for style in every:
            family = attribute_of(style, "family") or tag_of(style)
            self._families[family][attribute_of(style, "name")] = style
        self._looks: dict[tuple[str, str], dict[str, bool]] = {}
        self.outline = next((s for s in every if tag_of(s) == "text:outline-style"), None)

    def lineage(self, family: str, name: str) -> dict[str, Node]:
        """Returns a style and then those that it is based on, by name."""
        return lineage(self._families[family], name, lambda s: attribute_of(s, "parent-style-name"))

    def looks(self, family: str, name: str) -> dict[str, bool]:
        """Returns which of hidden, bold, raised and struck a style turns on or off."""
        if (family, name) not in self._looks:
            looks = self._looks[family, name] = {}
            for style in reversed(self.lineage(family, name).values()):
                settings = find(style, "text-properties")
                for attribute, (look, off) in _SWITCHES.items():
                    if value := attribute_of(settings, attribute):
                        looks[look] = value not in off
                if position := attribute_of(settings, "text-position"):
                    looks["raised"] = not position.startswith(("sub", "-", "0"))
        return self._looks[family, name]

    def shade(self, family: str, node: Node) -> str:
        """Returns the colour behind a cell or a row."""
        style = self._families[family].get(attribute_of(node, "style-name"))
        return attribute_of(find(style, f"{family}-properties"), "background-color")

    def of_list(self, name: str) -> Node | None:
        """Returns a list's style."""
        return self._families["text:list-style"].get(name)


class Counter:
    """Counts the items of one list, or the headings."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}  # By level, from 1.

    def next(self, style: Node | None, level: int, start: str = "") -> str:
        """Returns the next item's marker."""
        levels = {} if style is None else {whole(attribute_of(e, "level")): e for e in style}
        places = range(1, level + 1)
        first = {at: whole(attribute_of(levels.get(at), "start-value"), 1) for at in places}
        number = whole(start, self._counts.get(level, first[level] - 1) + 1)
        self._counts = {at: self._counts.get(at, first[at]) for at in first} | {level: number}
        own = levels.get(level)
        if own is None or tag_of(own).endswith(("bullet", "image")):
            return "-"
        shown = places[max(level - whole(attribute_of(own, "display-levels"), 1), 0) :]
        forms = {at: attribute_of(levels.get(at), "num-format") for at in shown}
        numbers = ".".join(numeral(self._counts[at], form) for at, form in forms.items() if form)
        before, after = attribute_of(own, "num-prefix"), attribute_of(own, "num-suffix")
        return f"{before}{numbers}{after}".strip()
