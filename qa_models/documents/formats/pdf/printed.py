"""What stands on a page. Places are in points, with the text upright and heights rising."""

import bisect
import dataclasses
import re
from collections.abc import Iterable, Sequence

_VALUE = re.compile(r"(?:[A-Z]{3} ?)?\W{0,3}\d[\d.,: ]*(?: ?[^\s,]{1,8}){0,2}")


@dataclasses.dataclass(frozen=True, eq=False)
class Piece:
    """Words on one baseline, `y`, with no wide gap between them: a line, or one cell's part of it.

    Attributes:
        order: Its place in the order of reading, which at first is the order of drawing.
        cut: Whether it lacks the space that its page types at the end of a wrapped line.
        shift: How far its column of text stands to the right of the page's first.
        shade: The colour of the box that it stands on, if any.
    """

    text: str
    left: float
    right: float
    y: float
    size: float
    order: float
    bold: bool = False
    code: bool = False
    cut: bool = False
    shift: float = 0
    shade: int = 0

    @property
    def top(self) -> float:
        return self.y + 0.7 * self.size

    @property
    def bottom(self) -> float:
        return self.y - 0.15 * self.size

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_value(self) -> bool:
        """Whether it is a number, with at most a currency or a unit."""
        return bool(_VALUE.fullmatch(self.text))


@dataclasses.dataclass(frozen=True, order=True)
class Rule:
    """A straight line that stands `at` a height, or at an x, and runs from `start` to `end`."""

    at: float
    start: float
    end: float

    def covers(self, place: float, slack: float = 0) -> bool:
        return self.start - slack <= place <= self.end + slack


@dataclasses.dataclass
class Drawing:
    """A page's rules, the middles of its dots, and the area that its pictures cover.

    Each of its `shades` is a filled box: its bottom left, its top right and its colour.
    """

    across: list[Rule] = dataclasses.field(default_factory=list)
    down: list[Rule] = dataclasses.field(default_factory=list)
    dots: list[complex] = dataclasses.field(default_factory=list)
    shades: list[tuple[complex, complex, int]] = dataclasses.field(default_factory=list)
    pictures: float = 0
    curves: int = 0


@dataclasses.dataclass
class Page:
    """A page.

    Attributes:
        label: The number that the file gives it, if any.
        pictured: The share of it that pictures cover.
        turned: Text that runs in another direction than most, each piece shrunk to its middle.
        asides: Text that is no part of the page's flow, such as a footer or a stamp.
        fault: Why its text cannot be read, as in "damaged".
    """

    label: str = ""
    bottom: float = 0
    top: float = 0
    pictured: float = 0
    drawing: Drawing = dataclasses.field(default_factory=Drawing)
    pieces: list[Piece] = dataclasses.field(default_factory=list)
    turned: list[Piece] = dataclasses.field(default_factory=list)
    asides: list[str] = dataclasses.field(default_factory=list)
    fault: str = ""


Span = tuple[float, float]  # A left edge and a right one.
Box = list[Piece]  # A cell's text. A merged cell is the same list in each place that it covers.


@dataclasses.dataclass(eq=False)
class Table:
    """A table.

    Attributes:
        header_rows: How many rows a rule sets apart as its header, if one does.
        pages: The row with which each later part begins, and the index of that part's page.
    """

    columns: list[Span]
    rows: list[list[Box]]
    ruled: bool = False
    header_rows: int | None = None
    pages: dict[int, int] = dataclasses.field(default_factory=dict)

    @property
    def pieces(self) -> list[Piece]:
        return list(dict.fromkeys(piece for row in self.rows for box in row for piece in box))


def between(rules: Sequence[Rule], low: float, high: float) -> Sequence[Rule]:
    """Returns those of the sorted rules that stand between two places."""
    start, stop = (bisect.bisect(rules, at, key=lambda rule: rule.at) for at in (low, high))
    return rules[start:stop]


def level(piece: Piece, other: Piece) -> bool:
    """Tells whether two pieces stand on one baseline."""
    return abs(piece.y - other.y) < 0.3 * max(piece.size, other.size)


def baselines(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """Returns the pieces of each baseline, from the top down and from left to right."""
    rows: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: -piece.y):
        if not (rows and level(rows[-1][0], piece)):
            rows.append([])
        rows[-1].append(piece)
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def lines(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """Returns the pieces in their order, with those together that follow on along a baseline."""
    rows: list[list[Piece]] = []
    for piece in pieces:
        if not (rows and level(rows[-1][-1], piece) and piece.left > rows[-1][-1].left):
            rows.append([])
        rows[-1].append(piece)
    return rows


def joined(row: Sequence[Piece]) -> Piece:
    """Returns one piece for those of a line, in the type that most of it has."""
    if len(row) == 1:
        return row[0]
    return dataclasses.replace(
        max(row, key=lambda piece: len(piece.text)),
        text=" ".join(piece.text for piece in row),
        left=row[0].left,
        right=row[-1].right,
        order=min(piece.order for piece in row),
        shift=row[0].shift,
        bold=all(piece.bold for piece in row),
        code=all(piece.code for piece in row),
    )
