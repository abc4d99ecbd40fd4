"""How an OpenDocument file sets its text: its styles, and the numbers of its lists."""

from odfdo import Document, Element

from qa_models.documents.formats.prose import numeral, whole

_SWITCHES = {  # Each attribute, with the look that it decides and the values that turn it off.
    "text:display": ("hidden", ("true",)),
    "fo:font-weight": ("bold", ("normal", "100", "200", "300", "400", "500")),
    "style:text-line-through-style": ("struck", ("none",)),
}


def value_of(element: Element | None, name: str) -> str:
    """Returns an attribute, or an empty text."""
    return "" if element is None else element.get_attribute_string(name) or ""


class Styles:
    """The styles that one part of a file may use. Each part has automatic ones of its own."""

    def __init__(self, document: Document, part: str) -> None:
        own = getattr(document, part).get_elements("//office:automatic-styles/*")
        every = [*document.styles.get_elements("//office:styles/*"), *own]
        self._styles = {
            (value_of(s, "style:family") or s.tag, value_of(s, "style:name")): s for s in every
        }
        self._looks: dict[tuple[str, str], dict[str, bool]] = {}
        self.outline = next((s for s in every if s.tag == "text:outline-style"), None)

    def lineage(self, family: str, name: str) -> dict[str, Element]:
        """Returns a style and then those that it is based on, by name."""
        found: dict[str, Element] = {}
        while (family, name) in self._styles and name not in found:
            found[name] = self._styles[family, name]
            name = value_of(found[name], "style:parent-style-name")
        return found

    def looks(self, family: str, name: str) -> dict[str, bool]:
        """Returns which of hidden, bold, raised and struck a style turns on or off."""
        if (family, name) not in self._looks:
            looks = self._looks[family, name] = {}
            for style in reversed(self.lineage(family, name).values()):
                settings = style.get_element("style:text-properties")
                for attribute, (look, off) in _SWITCHES.items():
                    if value := value_of(settings, attribute):
                        looks[look] = value not in off
                if position := value_of(settings, "style:text-position"):
                    looks["raised"] = not position.startswith(("sub", "-", "0"))
        return self._looks[family, name]

    def of_list(self, name: str) -> Element | None:
        """Returns a list's style."""
        return self._styles.get(("text:list-style", name))


class Counter:
    """Counts the items of one list, or the headings."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}  # By level, from 1.

    def next(self, style: Element | None, level: int, start: str = "") -> str:
        """Returns the next item's marker."""
        levels = {
            whole(value_of(e, "text:level")): e
            for e in (style.children if style is not None else ())
        }
        first = {
            at: whole(value_of(levels.get(at), "text:start-value"), 1) for at in range(1, level + 1)
        }
        number = whole(start, self._counts.get(level, first[level] - 1) + 1)
        self._counts = {at: self._counts.get(at, first[at]) for at in first} | {level: number}
        own = levels.get(level)
        if own is None or own.tag.endswith(("bullet", "image")):
            return "-"
        shown = range(max(level - whole(value_of(own, "text:display-levels"), 1), 0) + 1, level + 1)
        forms = {at: value_of(levels.get(at), "style:num-format") for at in shown}
        numbers = ".".join(numeral(self._counts[at], form) for at, form in forms.items() if form)
        return (
            value_of(own, "style:num-prefix") + numbers + value_of(own, "style:num-suffix")
        ).strip()
