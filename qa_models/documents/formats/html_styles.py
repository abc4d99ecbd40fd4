"""What a page's own CSS says of its text: whether it is hidden, struck, bold and so on."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import tinycss2
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

# Each property, with the look that it decides and the values that turn it on.
_PROPERTIES = {
    "display": ("absent", "none"),
    "mso-hide": ("absent", "all"),
    "visibility": ("invisible", "hidden|collapse"),
    "font-size": ("invisible", r"0+[a-z%]*$"),
    "text-decoration": ("struck", ".*line-through"),
    "text-decoration-line": ("struck", ".*line-through"),
    "vertical-align": ("raised", "super"),
    "float": ("apart", "left|right"),
    "font-weight": ("bold", "bold|[6-9]00"),
}
# Values of `display` that part an element from the next, or its children from one another.
_LAYOUTS = {"block": "apart", "table-cell": "apart", "flex": "spread", "grid": "spread"}
_WEIGHTY = "#", r"[.:\[]", r"(?:^|[ >+~])\w"  # In a selector: ids, classes and then tags.
_Rank = tuple[int, ...]
_Setting = tuple[bool, str, bool]  # Whether it is `!important`, a look, and whether that is on.


def looks(tree: LexborHTMLParser) -> dict[int, dict[str, bool]]:
    """Returns the looks that are turned on or off for each element, by its `mem_id`."""
    found: list[tuple[_Rank, str, bool, list[int]]] = []
    for sheet in tree.css("style:not([media=print], noscript *)"):
        rules = tinycss2.parse_stylesheet(sheet.text(), skip_comments=True)
        for selector, settings in _rules(rules, conditional=False):
            try:
                nodes = [node.mem_id for node in tree.css(selector)]
            except SelectolaxError:  # A browser, too, passes over a selector that it does not know.
                continue
            weight = [len(re.findall(mark, selector)) for mark in _WEIGHTY]
            found += [((urgent, 0, *weight), look, on, nodes) for urgent, look, on in settings]
    for node in tree.css("[style]"):
        settings = _settings(node.attributes["style"] or "")
        found += [((urgent, 1), look, on, [node.mem_id]) for urgent, look, on in settings]
    result: dict[int, dict[str, bool]] = {}
    for _, look, on, nodes in sorted(found, key=lambda setting: setting[0]):
        for mem_id in nodes:
            result.setdefault(mem_id, {})[look] = on
    return result


def _rules(rules: Iterable[Any], conditional: bool) -> Iterator[tuple[str, list[_Setting]]]:
    """Yields selectors with their settings. Text that some screens show is not hidden."""
    for rule in rules:
        if rule.type == "qualified-rule":
            if settings := [s for s in _settings(rule.content) if not (conditional and s[2])]:
                for selector in re.split(r",(?![^(]{0,200}\))", tinycss2.serialize(rule.prelude)):
                    yield selector.strip(), settings
        elif getattr(rule, "lower_at_keyword", "") in ("media", "layer") and rule.content:
            medium = tinycss2.serialize(rule.prelude).strip().lower()
            if medium != "print":
                inner = tinycss2.parse_rule_list(rule.content, skip_comments=True)
                yield from _rules(inner, conditional or "(" in medium)


def _settings(declarations: Any) -> list[_Setting]:
    settings = []
    for each in tinycss2.parse_blocks_contents(declarations, skip_comments=True):
        if each.type == "declaration" and each.lower_name in _PROPERTIES:
            look, values = _PROPERTIES[each.lower_name]
            value = tinycss2.serialize(each.value).strip().lower()
            settings.append((each.important, look, bool(re.match(values, value))))
            if each.lower_name == "display" and value in _LAYOUTS:
                settings.append((each.important, _LAYOUTS[value], True))
    return settings
