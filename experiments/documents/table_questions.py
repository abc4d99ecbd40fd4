"""Generates questions about the cells of tables, and about rows that a table lacks."""

import dataclasses
import random
import re
from collections.abc import Iterator, Sequence

from qa_models.answer import Passage
from qa_models.documents.training_examples import placed
from qa_models.inputs.examples import Example

_FORMS = (
    "what is the {column} for {row}",
    "What is the {column} of the {row}?",
    "{row} {column}",
    "{column} for {row}",
    "what's the {row} {column}",
)
_Row = dict[str, str]


def generate(passages: Sequence[Passage], rng: random.Random) -> Iterator[Example]:
    """Yields examples without end. A column's values are shuffled, so none can be remembered."""
    tables = [(passage, rows) for passage in passages if len(rows := _rows(passage.passage)) > 2]
    while True:
        passage, rows = rng.choice(tables)
        key, *columns = rows[0]
        rows = [dict(row) for row in rows]
        for column in columns:
            for row, other in zip(rows, rng.sample(rows, len(rows)), strict=True):
                row[column], other[column] = other[column], row[column]
        asked, column = rng.choice(rows), rng.choice(columns)
        name = f"{key} {asked[key]}" if len(asked[key]) < 4 else asked[key]
        question = rng.choice(_FORMS).format(column=column.lower(), row=name.lower())
        if rng.random() < 0.25:
            rows = [row for row in rows if row[key] != asked[key]]
        value, asked[column] = asked[column], "\0"
        text = _in_markdown(rows) if rng.random() < 0.3 else _in_lines(rows)
        span = (text.index("\0"), text.index("\0") + len(value)) if "\0" in text else None
        table = dataclasses.replace(passage, passage=text.replace("\0", value))
        yield placed(Example("", question, "", group="tables"), table, span)


def _rows(text: str) -> list[_Row]:
    """Returns the rows that have the same columns as the passage's first one."""
    lines = (re.findall(r"(?:^|; )([^:;]+): ([^;]+)", line) for line in text.splitlines())
    rows = [dict(cells) for cells in lines if len(cells) > 1]
    return [row for row in rows if list(row) == list(rows[0])]


def _in_lines(rows: list[_Row]) -> str:
    return "\n\n".join("; ".join(f"{name}: {cell}" for name, cell in row.items()) for row in rows)


def _in_markdown(rows: list[_Row]) -> str:
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
