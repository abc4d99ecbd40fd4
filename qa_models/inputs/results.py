"""Writing a table of results as CSV, TSV, XLSX or JSON Lines, as its file's extension says."""

import csv
import dataclasses
import datetime
import io
import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from qa_models.errors import InputError
from qa_models.inputs.text import Number

_FORMATS = {".csv": "csv", ".tsv": "tsv", ".xlsx": "xlsx", ".jsonl": "jsonl", ".ndjson": "jsonl"}
# Tables and archives. A file of another format under such a name would pass for a damaged one.
_REFUSED = re.compile(
    r"\.(xl[st][bmx]?|f?ods|numbers|tab|psv|parquet|pq|feather|arrow|ipc|orc|avro|h(df)?5|dbf"
    r"|dta|sav|sas7bdat|rds|pkl|pickle|np[yz]|db|sqlite3?|duckdb|mdb|accdb"
    r"|gz|gzip|bz2|xz|lzma|lz4|zstd?|z|br|zip|7z|rar|tar|t[gx]z|tbz2?)"
)
_FORMULA = re.compile(r"[\t\r]|\s*[-+=@\uff0b\uff0d\uff1d\uff20]")
_SIGNED_NUMBER = re.compile(r"[-+][0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?")


@dataclasses.dataclass(frozen=True)
class Table:
    """Rows under their headings. A row may lack any column."""

    headings: Sequence[str]
    rows: Sequence[Mapping[str, Any]]

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, Any]]) -> "Table":
        """Returns the table that has every column of any of these rows."""
        return cls(list(dict.fromkeys(heading for row in rows for heading in row)), rows)

    def beside(self, added: "Table") -> "Table":
        """Returns this table with more columns. One of its own that clashes gains `input_`."""
        names = {}
        for heading in self.headings:
            name = heading
            while name in added.headings or (name != heading and name in self.headings):
                name = f"input_{name}"
            names[heading] = name
        rows = [
            {names[heading]: value for heading, value in own.items()} | dict(more)
            for own, more in zip(self.rows, added.rows, strict=True)
        ]
        return Table([*names.values(), *added.headings], rows)

    def grid(self) -> Iterator[list[Any]]:
        """Yields the headings and then each row, with lists and objects as their JSON."""
        yield list(self.headings)
        for row in self.rows:
            yield [_flat(row.get(heading)) for heading in self.headings]


def table_format(path: str | Path) -> str | None:
    """Returns "csv", "tsv", "xlsx" or "jsonl", or None for a name that says none of them."""
    return _FORMATS.get(Path(path).suffix.lower())


def check_name(path: str | Path) -> None:
    """Raises `InputError` for a name that promises a format which is not written."""
    suffix = Path(path).suffix.lower()
    if suffix not in _FORMATS and _REFUSED.fullmatch(suffix):
        raise InputError(
            f"Cannot write {path}: {suffix} is not among the formats that are written. Name a "
            ".csv, .tsv, .xlsx, .jsonl or .json file."
        )


def check_fits(path: str | Path, table: Table) -> None:
    """Raises `InputError` if the format of `path` cannot hold the whole table."""
    if table_format(path) == "xlsx":
        from qa_models.inputs import workbooks  # Its library is slow to import.

        workbooks.check_fits(path, table.grid())


def write_table(stream: IO[bytes], format: str, table: Table) -> None:
    """Writes a table in one of the formats that `table_format` gives."""
    if format == "jsonl":
        stream.writelines(f"{_as_json(row, ascii=True)}\n".encode() for row in table.rows)
    elif format == "xlsx":
        from qa_models.inputs import workbooks

        workbooks.write(stream, table.grid())
    else:
        # Without a byte-order mark, Excel takes UTF-8 for its own code page.
        text = io.TextIOWrapper(stream, "utf-8-sig", "backslashreplace", newline="")
        if format == "csv":  # Quoted, so that no text splits where Excel expects semicolons.
            writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        else:
            writer = csv.writer(text, delimiter="\t")
        writer.writerows(map(_defused, cells) for cells in table.grid())
        text.detach()


def _defused(value: Any) -> Any:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(value, str) and _FORMULA.match(value) and not _SIGNED_NUMBER.fullmatch(value):
        return f"'{value}"
    return value


def _flat(value: Any) -> Any:
    if isinstance(value, list | tuple | dict):
        return _as_json(value, ascii=False)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    plain = value is None or isinstance(value, str | int | float | datetime.date | datetime.time)
    return value if plain else str(value)


def _as_json(value: Any, *, ascii: bool) -> str:
    """As `json.dumps`, but a number from the input is written as it came."""
    if isinstance(value, dict):
        pairs = (
            f"{json.dumps(key, ensure_ascii=ascii)}: {_as_json(inner, ascii=ascii)}"
            for key, inner in value.items()
        )
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(_as_json(inner, ascii=ascii) for inner in value)}]"
    if isinstance(value, Number):
        return value
    return json.dumps(_flat(value), ensure_ascii=ascii, default=str)
