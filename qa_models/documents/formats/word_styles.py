"""How a Word file sets its text: its styles, and the numbers of its lists."""

import collections
import re
from collections.abc import Iterable

from qa_models.documents.formats.package import TRUE, Node, find, lineage, name_of, value_of
from qa_models.documents.formats.prose import numeral, whole

Settings = dict[str, Node]  # Elements such as `w:b` and `w:numId`, by name.


def is_on(settings: Settings, name: str) -> bool:
    """Tells whether a switch is there, and not turned off."""
    return name in settings and value_of(settings[name]) not in ("0", "false", "off")


def settings_of(holder: Node | None) -> Settings:
    """Returns what a `w:rPr`, `w:pPr` or the like sets."""
    if holder is None:
        return {}
    return {name_of(node): node for node in (*holder, *holder.iterfind("{*}numPr/*"))}


class Styles:
    """A file's styles, each with what it inherits."""

    def __init__(self, root: Node | None) -> None:
        styles: Iterable[Node] = () if root is None else root.iterfind("{*}style")
        self._styles = {value_of(style, attribute="styleId"): style for style in styles}
        usual = (name for name, style in self._styles.items() if _is_default(style))
        self.default = next(usual, None)  # Of a paragraph that names none.
        self._known: dict[tuple[str | None, str], Settings] = {}

    def _lineage(self, style: str | None) -> Iterable[Node]:
        return lineage(self._styles, style, lambda node: value_of(node, "basedOn")).values()

    def name(self, style: str | None) -> str:
        """Returns a style's name in small letters. Word's own are in English everywhere."""
        return (value_of(self._styles.get(style), "name") or style or "").lower()

    def settings(self, style: str | None, holder: str) -> Settings:
        """Returns what a style sets for runs (`rPr`) or for paragraphs (`pPr`)."""
        if (style, holder) not in self._known:
            layers = [settings_of(find(each, holder)) for each in self._lineage(style)]
            self._known[style, holder] = dict(collections.ChainMap(*layers))
        return self._known[style, holder]

    def marks(self, table: Node, part: str, bit: int) -> bool:
        """Tells whether a table's style sets its `firstRow` or `firstCol` apart."""
        look = find(table, "tblPr/tblLook")
        switch = value_of(look, attribute=part.replace("Col", "Column"))
        bits = int(value_of(look) or "04A0", 16)
        styles = self._lineage(value_of(table, "tblPr/tblStyle"))
        return (switch in TRUE if switch else bool(bits & bit)) and any(
            find(rule, "rPr/*") is not None or find(rule, "tcPr/shd") is not None
            for style in styles
            for rule in style.iterfind("{*}tblStylePr")
            if value_of(rule, attribute="type") == part
        )


class Numbering:
    """Counts the items of a file's lists, as Word does when it shows them."""

    def __init__(self, root: Node | None) -> None:
        def by_id(name: str) -> dict[str | None, Node]:
            nodes = () if root is None else root.iterfind(f"{{*}}{name}")
            return {value_of(node, attribute=f"{name}Id"): node for node in nodes}

        self._lists, self._schemes = by_id("num"), by_id("abstractNum")
        self._by_style = {value_of(node, "styleLink"): node for node in self._schemes.values()}
        self._counts: dict[Node, dict[int, int]] = collections.defaultdict(dict)
        self._begun: set[tuple[Node, int]] = set()

    def next(self, settings: Settings, style: str | None) -> tuple[str, tuple[int, int]] | None:
        """Returns a paragraph's marker, with its indent and its level, or None if it is no item."""
        own = self._lists.get(value_of(settings.get("numId")))
        scheme: Node = self._schemes.get(value_of(own, "abstractNumId"))
        if own is None or scheme is None:
            return None
        if linked := value_of(scheme, "numStyleLink"):
            scheme = self._by_style.get(linked, scheme)
        levels = _by_level([*scheme.iterfind("{*}lvl"), *own.iterfind("{*}lvlOverride/{*}lvl")])
        styled = (
            at for at, level in levels.items() if style and value_of(level, "pStyle") == style
        )
        at = whole(value_of(settings.get("ilvl")), next(styled, 0))
        if at not in levels:
            return None
        starts = {at: whole(value_of(level, "start")) for at, level in levels.items()}
        counts = self._counts[scheme]  # Lists of one scheme count on, unless one starts again.
        restart = value_of(_by_level(own.iterfind("{*}lvlOverride")).get(at), "startOverride")
        if restart is not None:
            starts[at] = whole(restart)
            if (own, at) not in self._begun:
                counts.pop(at, None)
        self._begun.add((own, at))
        counts[at] = counts.get(at, starts[at] - 1) + 1
        for other, level in levels.items():
            if other < at:
                counts.setdefault(other, starts[other])
            elif other > at < whole(value_of(level, "lvlRestart"), other):
                counts.pop(other, None)

        def spell(place: re.Match[str]) -> str:
            shown = int(place[1]) - 1
            plain = find(levels[at], "isLgl") is not None
            kind = "" if plain else value_of(levels.get(shown), "numFmt") or ""
            return numeral(counts.get(shown, 1), kind) * (kind != "none")

        marker = re.sub(r"%(\d)", spell, value_of(levels[at], "lvlText") or "").strip()
        indent = indent_of(settings) or indent_of(settings_of(find(levels[at], "pPr")))
        return "-" if value_of(levels[at], "numFmt") == "bullet" else marker, (at, indent)


def indent_of(settings: Settings) -> int:
    """Returns a paragraph's left indent, in twentieths of a point."""
    indent = settings.get("ind")
    return whole(value_of(indent, attribute="left") or value_of(indent, attribute="start"))


def _is_default(style: Node) -> bool:
    return value_of(style, "", "type") == "paragraph" and value_of(style, "", "default") in TRUE


def _by_level(nodes: Iterable[Node]) -> dict[int, Node]:
    return {whole(value_of(node, attribute="ilvl")): node for node in nodes}
