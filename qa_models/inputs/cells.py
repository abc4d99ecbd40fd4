"""What one cell holds: text, a mark, or answers in any of the shapes that tools give them."""

import ast
import contextlib
import datetime
import decimal
import itertools
import math
import re
from typing import Any

from qa_models import shallow_json
from qa_models.inputs.examples import Reference
from qa_models.inputs.rows import Unusable
from qa_models.inputs.text import Number

_OFFSET = re.compile(r"(\d{1,9})(\.0*)?")  # A column with gaps comes out of pandas as 12.0.
_MARKS = dict.fromkeys(("true", "yes", "y", "x", "1", "1.0"), True) | dict.fromkeys(
    ("false", "no", "n", "0", "0.0"), False
)
_AROUND_ANSWERS = ("result", "value")  # Label Studio's levels between an annotation and its span.
_SURELY_PRINTED = re.compile(r"""\[\s*['"{]|\{\s*['"](text|answer_start)""")
_PRINTED_PART = re.compile(
    r"""
      (?P<value>  '(?:[^'\\]|\\.)*+' | "(?:[^"\\]|\\.)*+" | [\d\]}] ) (?P<gap>\s++(?=['"{\d-]))?
    | , \s*+ dtype=[^)]*+  |  \b(?:array|np\.\w++)(?=\()
    """,
    re.VERBOSE,
)
# The longest first, as a spreadsheet fills in the day or the year that was not typed.
_DATE_SPELLINGS = (
    *("{d.day} {d:%B %Y}", "{d:%B} {d.day}, {d:%Y}", "{d:%B} {d.day} {d:%Y}"),
    *("{d.day} {d:%b %Y}", "{d:%b} {d.day}, {d:%Y}", "{d:%Y-%m-%d}", "{d:%d.%m.%Y}"),
    *("{d:%d/%m/%Y}", "{d:%m/%d/%Y}", "{d.day}/{d.month}/{d:%Y}", "{d.month}/{d.day}/{d:%Y}"),
    *("{d:%B %Y}", "{d.day} {d:%B}", "{d:%B} {d.day}"),
)
_TIME_SPELLINGS = ("{d:%H:%M:%S}", "{d:%H:%M}", "{d.hour}:{d:%M}")


class FailedFormula(str):
    """A workbook's formula that has no result, or the error that it gave, such as #REF!."""

    __slots__ = ()


def field_name(heading: str) -> str:
    """Returns a column's or key's name in one spelling: " Answer Start" gives "answer_start"."""
    return "_".join(heading.lower().replace("\ufeff", "").replace("-", " ").split())


def as_text(value: Any, name: str) -> str:
    """Returns text or a number as text, and a gap as "". `name` is the field's, for the fault."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return ""
    if isinstance(value, FailedFormula):
        raise Unusable(
            f"the {name} is a formula that failed or was never calculated (open the workbook in "
            "Excel, and save it)"
        )
    if isinstance(value, bool) or not isinstance(value, str | int | float | decimal.Decimal):
        raise Unusable(f"the {name} is not text")
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def as_mark(value: Any) -> bool | None:
    """Returns what an `is_impossible` cell says, or None if it is blank."""
    text = str(value) if isinstance(value, bool) else as_text(value, "is_impossible")
    text = text.strip().lower()
    if text and text not in _MARKS:
        raise Unusable("is_impossible is neither true nor false")
    return _MARKS.get(text)


def reference(text: str, start: str) -> Reference:
    """Returns an answer as written. A start that is no offset becomes -1, to be aligned."""
    if not start.strip():
        return Reference(text.strip())
    offset = _OFFSET.fullmatch(start.strip())
    return Reference(text.strip(), int(offset[1]) if offset else -1)


def as_answers(value: Any, starts: Any, context: str) -> list[Reference]:
    """Returns the answers in a cell. Only an empty list gives none: a gap gives a blank answer.

    The cell holds a text, `{"text", "answer_start"}` of texts or of lists, a list of either,
    Label Studio's annotations, or any of those printed as text.
    """
    # An answer such as "[1]" may stand in its passage just so.
    if not (isinstance(value, str) and _is_bracketed(value) and value.strip() in context):
        value = _unprinted(value)
    items = _listed(value)
    for key in _AROUND_ANSWERS:
        items = [inner for item in items for inner in _inside(item, key)]
    references = []
    for item, start in zip(items, _padded(_unprinted(starts)), strict=False):
        if isinstance(item, dict):
            fields = {field_name(str(key)): value for key, value in item.items()}
            item, start = fields.get("text"), fields.get("answer_start", fields.get("start"))
        for text, own_start in zip(_listed(item), _padded(start), strict=False):
            references.append(reference(_answer_text(text, context), _start_text(own_start)))
    return references


def _inside(item: Any, key: str) -> list[Any]:
    if not isinstance(item, dict) or key not in item or "text" in item:
        return [item]
    return [None] if item.get("was_cancelled") else _listed(item[key]) or [None]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _padded(starts: Any) -> itertools.chain[Any]:
    return itertools.chain(_listed(starts), itertools.repeat(None))


def _start_text(start: Any) -> str:
    try:
        return as_text(start, "answer_start")
    except Unusable:  # A start is only a hint.
        return "?"


def _answer_text(value: Any, context: str) -> str:
    """A spreadsheet keeps a typed date's value and drops its wording, which the passage has."""
    if not isinstance(value, datetime.date | datetime.time):
        return as_text(value, "answer")
    for spelling in _DATE_SPELLINGS if isinstance(value, datetime.date) else _TIME_SPELLINGS:
        text = spelling.format(d=value)
        if re.search(rf"\b{re.escape(text)}\b", context):
            return text
    raise Unusable(
        "the answer is stored as a date or time (format the cell as text, and type it again)"
    )


def _is_bracketed(text: str) -> bool:
    return text.lstrip().startswith(("[", "{"))


def _unprinted(value: Any) -> Any:
    """Returns the list or object that JSON, Python or NumPy printed, and anything else as it is."""
    if not isinstance(value, str) or not _is_bracketed(value):
        return value
    text = value.strip()
    with contextlib.suppress(ValueError):
        return shallow_json.loads(text, parse_int=Number, parse_float=Number)
    try:  # Python's parser counts its own depth, and gives up with one of the last two errors.
        return ast.literal_eval(_PRINTED_PART.sub(_as_python, text))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        if _SURELY_PRINTED.match(text):
            raise Unusable("the answer is a printed list or object that cannot be read") from None
        return value


def _as_python(part: re.Match[str]) -> str:
    """Drops NumPy's `array` and `dtype`, and adds the commas that it leaves out of `['a' 'b']`."""
    return (part["value"] or "") + (", " if part["gap"] else "")
