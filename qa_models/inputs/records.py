"""Questions as records: JSON, JSON Lines and Parquet, flat or nested as in SQuAD."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from qa_models.errors import InputError
from qa_models.inputs.columns import field_of, make_record_row
from qa_models.inputs.rows import Needs, Row, name_some
from qa_models.inputs.text import check_size, open_file, parse_json

# The keys under which a record holds further records, and what to call it and each of those.
_NESTINGS = {
    "paragraphs": ("article", "paragraph"),  # SQuAD
    "qas": ("paragraph", "question"),  # SQuAD, MRQA, simpletransformers
    "data": ("task", "record"),  # Label Studio, where it is one object
}
_INHERITED = (None, "context", "title", "source")  # A paragraph's id is not that of its questions.
_PARQUET_BATCH_ROWS = 256


def read_rows(path: str | Path, lines: Iterator[str], needs: Needs) -> Iterator[Row]:
    """Yields a row for each question of a JSON or JSON Lines file."""
    for place, item in _items(path, lines):
        yield from _rows(path, place, item, {}, needs)


def read_parquet_rows(path: str | Path, needs: Needs) -> Iterator[Row]:
    """Yields a row for each question of a Parquet file."""
    for number, item in enumerate(_parquet_items(path), 1):
        yield from _rows(path, f"row {number}", item, {}, needs)


def _items(path: str | Path, lines: Iterator[str]) -> Iterator[tuple[str, Any]]:
    """Yields the outermost records, each with its place."""
    lines, ahead = itertools.tee(lines)
    first = list(itertools.islice(itertools.filterfalse(str.isspace, ahead), 2))
    del ahead  # Else `tee` would keep every line for it.
    if len(first) == 2 and first[0].rstrip().endswith("}") and first[1].lstrip().startswith("{"):
        for number, line in enumerate(lines, 1):
            if not line.isspace():
                item = parse_json(line, path, number)
                if not (isinstance(item, dict) and list(item) == ["header"]):  # MRQA's first line.
                    yield f"line {number}", item
    elif first:
        for number, item in enumerate(_top_list(path, parse_json("".join(lines), path)), 1):
            noun = "article" if isinstance(item, dict) and "paragraphs" in item else "item"
            yield f"{noun} {number}", item


def _top_list(path: str | Path, document: Any) -> list[Any]:
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    questions = [value for key, value in document.items() if field_of(key) == "question"]
    if questions and all(isinstance(column, dict) for column in document.values()):
        # pandas' default: an object for each column, from a row's index to its cell.
        return [{key: column.get(i) for key, column in document.items()} for i in questions[0]]
    if not questions and isinstance(document.get("data"), list) and "columns" not in document:
        return document["data"]
    if questions or (_nesting(document) and "columns" not in document):
        return [document]
    raise InputError(
        f'{path} has neither a question nor a list "data" of them at the top, only the keys '
        f"{name_some([f'{key!r:.40}' for key in document])}. From pandas, write it with "
        'orient="records".'
    )


def _rows(
    path: str | Path, place: str, item: Any, around: dict[str, Any], needs: Needs
) -> Iterator[Row]:
    """Yields the rows in an item. Each also gets the columns of the records `around` it."""
    if not isinstance(item, dict):
        yield Row(place=place, columns={"record": item}, fault="the record is not a JSON object")
        return
    if not (key := _nesting(item)):
        yield make_record_row(place, around | item, needs)
        return
    outer, inner = _NESTINGS[key]
    own = {name: value for name, value in item.items() if name != key}
    if key == "data" and isinstance(item[key], dict):
        yield from _rows(path, place, item[key], around | own, needs)
        return
    if not isinstance(item[key], list):
        raise InputError(f'{path} is not in SQuAD\'s format: there is no list "{key}" at {place}.')
    around = around | {
        name if field_of(name) in _INHERITED else f"{outer}.{name}": value
        for name, value in own.items()
    }
    for number, child in enumerate(item[key], 1):
        yield from _rows(path, f"{place}, {inner} {number}", child, around, needs)


def _nesting(record: dict[str, Any]) -> str | None:
    """Returns the key under which a record holds its questions, unless it is one itself."""
    key = next(filter(record.__contains__, _NESTINGS), None)
    if key == "data" and not isinstance(record[key], dict | list):
        return None
    return key if key and "question" not in map(field_of, record) else None


def _parquet_items(path: str | Path) -> Iterator[dict[str, Any]]:
    try:
        import pyarrow.parquet  # Large, so an install for answering leaves it out.
    except ImportError:
        raise InputError(f"{path} is Parquet, which needs: pip install pyarrow") from None

    with open_file(path) as file:
        try:
            table = pyarrow.parquet.ParquetFile(file)
            groups = map(table.metadata.row_group, range(table.num_row_groups))
            check_size(path, sum(group.total_byte_size for group in groups))
            size = 0  # The sizes above count a repeated text once.
            for batch in table.iter_batches(_PARQUET_BATCH_ROWS):
                size += batch.nbytes
                check_size(path, size)
                columns = map(_python_values, batch.columns)
                for cells in zip(*columns, strict=True):
                    yield dict(zip(batch.schema.names, cells, strict=True))
        except InputError:
            raise
        except (pyarrow.ArrowException, ValueError, OverflowError) as error:
            raise InputError(f"Cannot read {path} as Parquet: {error}") from None


def _python_values(column: Any) -> list[Any]:
    """Returns a column's cells. Python has no nanoseconds or year 10000, so such times are text."""
    import pyarrow as pa

    def timeless(kind: Any) -> Any:
        if pa.types.is_struct(kind):
            return pa.struct([field.with_type(timeless(field.type)) for field in kind])
        if pa.types.is_list(kind) or pa.types.is_large_list(kind):
            return pa.list_(timeless(kind.value_type))
        return pa.string() if pa.types.is_temporal(kind) else kind

    try:
        return column.to_pylist()
    except (ValueError, OverflowError):
        return column.cast(timeless(column.type)).to_pylist()
