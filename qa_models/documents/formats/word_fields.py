"""What Word shows in place of what it stores: the results of fields, and symbols."""

import re

from qa_models.documents.formats import prose
from qa_models.documents.formats.package import Node, find, name_of, value_of
from qa_models.documents.formats.prose import whole
from qa_models.documents.formats.word_styles import is_on, settings_of

_PAGE_FIELD = re.compile(r"(?i)\s*(?:page|numpages|sectionpages)\b")
# In these fonts, a letter's code shows another character.
_SYMBOLS = {
    "Symbol": str.maketrans(
        "abdelmpqrstwDSW\xa3\xb3\xb4\xb8\xb9\xbb\xae\xb7",
        "αβδελμπθρστωΔΣΩ≤≥×÷≠≈→•",  # noqa: RUF001
    ),
    "Wingdings": str.maketrans("\xfc\xfb\xfe\xfdxo\xa8q\xe0\xe8\xa7", "✓✗☑☒☒☐☐☐→→•"),
}


class Fields:
    """Follows the fields of a text, each of which has a code and then a result."""

    def __init__(self) -> None:
        self._codes: list[str] = []  # Of each open field, until its result begins.

    @property
    def in_result(self) -> bool:
        """Whether text at this point is shown: it is in no field's code."""
        return not any(self._codes[-1:])

    def follow(self, node: Node) -> str:
        """Takes a `w:fldChar` or a `w:instrText`. Returns what is shown that no result holds."""
        step, code = value_of(node, attribute="fldCharType"), "".join(self._codes[-1:])
        if step == "begin":
            self._codes.append(" ")
            return _filled_in(find(node, "ffData"))
        if step == "end":
            del self._codes[-1:]
            return prose.PAGE_NUMBER if is_page_number(code, node) else ""
        if code and step is None:
            self._codes[-1] = (code + (node.text or ""))[:100]
        # The result of a field inside another's code is not shown, and nor is a page's number.
        elif code and not (any(self._codes[-2:-1]) or is_page_number(code, node)):
            self._codes[-1] = ""
        return ""


def is_page_number(code: str, node: Node) -> bool:
    """Tells a field that numbers the pages in a header or a footer."""
    return bool(_PAGE_FIELD.match(code)) and name_of(node.getroottree().getroot()) in ("hdr", "ftr")


def _filled_in(form_field: Node | None) -> str:
    """Returns a box as it is ticked, or the entry that was chosen from a list."""
    if box := settings_of(find(form_field, "checkBox")):
        return "\u2612" if is_on(box, "checked" if "checked" in box else "default") else "\u2610"
    choices = find(form_field, "ddList")
    entries = [] if choices is None else choices.findall("{*}listEntry")
    chosen = whole(value_of(choices, "result") or value_of(choices, "default"))
    return "".join(value_of(entry) or "" for entry in entries[chosen : chosen + 1])


def in_font(text: str, font: str | None) -> str:
    """Returns the characters that a font shows for a text."""
    if font not in _SYMBOLS:
        return text
    letters = re.sub(r"[\uf020-\uf0ff]", lambda private: chr(ord(private[0]) - 0xF000), text)
    return letters.translate(_SYMBOLS[font])
