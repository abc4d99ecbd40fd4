"""Excel workbooks: questions in, and a table of results out."""

import collections
import contextlib
import datetime
import html
import itertools
import math
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import column_index_from_string
from openpyxl.utils.escape import unescape

from qa_models.errors import InputError
from qa_models.inputs import tables
from qa_models.inputs.cells import FailedFormula
from qa_models.inputs.rows import Needs, Row, name_some
from qa_models.inputs.text import Number, check_size, open_file

_MAX_ROWS, _MAX_COLUMNS, _MAX_CELL_CHARACTERS = 1_048_576, 16_384, 32_767  # Excel's limits.
_MAX_DIGITS = 15
_NOT_IN_XML = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
# In a number format: plain text that is quoted or escaped, a currency, colours and padding.
_FORMAT_MARKUP = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].')
_FORMULA = re.compile(rb'<c\b[^>]*?\br="(\w+)"([^>]*)><f\b[^>]*>([^<]*)(?:</f>)?(?:<v>([^<]*))?')
RECALCULATE = re.compile(rb'fullCalcOnLoad="(1|true)"')
_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]+)(\d+):[A-Z]+(\d+)""")
_PLAIN_FORMAT = re.compile(r"([^#0?]*)([#0,]*0)(?:\.(0+))?(?!,)([^#0?]*)")


class _Shown(str):
    """A cell as Excel shows it, such as 50% for 0.5, which is also how it was typed."""

    value: float | bool
    number_format: str


def read_rows(path: str | Path, needs: Needs) -> Iterator[Row]:
    """Yields the rows of the one visible sheet that has a header of questions."""
    with open_file(path) as file:
        with _reading(path):
            reader = ExcelReader(file, read_only=True, data_only=True)
            check_size(path, sum(info.file_size for info in reader.archive.infolist()))
            reader.read()
            parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
            stale = bool(RECALCULATE.search(reader.archive.read(reader.parser.workbook_part_name)))
            sheets = {}
            for sheet in reader.wb.worksheets:
                if sheet.sheet_state == "visible":
                    xml = reader.archive.read(parts[sheet.title])
                    sheets[sheet.title] = _grid(path, sheet, _merged(xml), uncalculated(xml, stale))
        found, passed = {}, []
        for title, grid in sheets.items():
            for place, cells in itertools.islice(grid, tables.HEADER_LINES):
                if tables.is_header(headings := list(map(str, cells)), needs):
                    found[title] = itertools.chain([(place, headings)], grid)
                    break
                passed.append(headings)
        if not found:
            raise tables.no_header(path, passed, needs)
        if len(found) > 1:
            raise InputError(
                f"{path} has questions on several sheets: {name_some(list(map(repr, found)))}. "
                "Put them on one, or hide the others."
            )
        (rows,) = found.values()
        yield from tables.rows_under_header(path, rows, needs, may_spill=False)


def check_fits(path: str | Path, rows: Iterable[Sequence[Any]]) -> None:
    """Raises `InputError` for a table that a sheet would cut short. The header is its first row."""
    for number, cells in enumerate(rows, 1):
        longest = max((len(_escaped(cell)) for cell in cells if isinstance(cell, str)), default=0)
        for size, limit, unit in (
            (number, _MAX_ROWS, "rows"),
            (len(cells), _MAX_COLUMNS, "columns"),
            (longest, _MAX_CELL_CHARACTERS, "characters in a cell"),
        ):
            if size > limit:
                raise InputError(
                    f"Cannot write {path}: row {number:,} passes Excel's limit of {limit:,} "
                    f"{unit}. Name a .csv or .jsonl file."
                )


def write(stream: IO[bytes], rows: Iterable[Sequence[Any]]) -> None:
    """Writes one sheet, a row at a time. Text stays text, even where it begins with `=`."""
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Results")
    sheet.freeze_panes = "A2"
    for cells in rows:
        sheet.append([_cell(sheet, value) for value in cells])
    book.save(stream)


@contextlib.contextmanager
def _reading(path: str | Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # Of styles and rules that we do not read.
            yield
    except InputError:
        raise
    except Exception as error:  # A damaged workbook raises all kinds.
        raise InputError(
            f"Cannot read {path} as an Excel workbook ({error}). Save it again as .xlsx, with no "
            'password, or as "CSV UTF-8".'
        ) from None


def _merged(xml: bytes) -> dict[int, dict[int, int]]:
    """Returns the last row of each merged cell, by its first row and its column's index.

    openpyxl tells this only of a sheet that it holds whole in memory.
    """
    merged: dict[int, dict[int, int]] = collections.defaultdict(dict)
    for letters, first, last in _MERGED.findall(xml):
        merged[int(first)][column_index_from_string(letters.decode()) - 1] = int(last)
    return merged


def uncalculated(xml: bytes, stale: bool) -> dict[str, str]:
    """Returns the formulas that were never calculated, by their cells' names.

    A script stores no result for one, or stores 0 and marks the workbook as `stale`.
    """
    return {
        name.decode(): FailedFormula(f"={html.unescape(formula.decode())}")
        for name, attributes, formula, result in _FORMULA.findall(xml)
        if (not result and b't="str"' not in attributes) or (stale and result == b"0")
    }


def _grid(
    path: str | Path, sheet: Any, merged: dict[int, dict[int, int]], formulas: dict[str, str]
) -> Iterator[tuple[str, list[Any]]]:
    """Yields each row's place and cells. A passage merged down its questions is in each row."""
    sheet.reset_dimensions()  # Some programs state a sheet's size wrongly.
    rows, size = sheet.iter_rows(), 0
    above: dict[int, tuple[int, Any]] = {}  # By column, a merged cell's last row and its value.
    for number in range(1, _MAX_ROWS + 1):
        with _reading(path):
            if (row := next(rows, None)) is None:
                return
            cells = [formulas.get(getattr(cell, "coordinate", "")) or _value(cell) for cell in row]
        if any(cell != "" for cell in cells):
            above = {column: held for column, held in above.items() if held[0] >= number}
            cells += [""] * (max(above, default=-1) + 1 - len(cells))
            for column, (_, value) in above.items():
                cells[column] = value
            starting = merged.get(number, {}).items()
            above |= {column: (last, cells[column]) for column, last in starting if cells[column:]}
        size += sum(len(cell) for cell in cells if isinstance(cell, str))
        check_size(path, size)  # The file holds a repeated text once.
        yield f"row {number}", cells


def _value(cell: Any) -> Any:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        return FailedFormula(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date()  # Excel stores a date as its midnight.
    if isinstance(value, str):
        return unescape(value).replace("\r\n", "\n").replace("\r", "\n")
    if not isinstance(value, int | float) or not (text := as_shown(value, cell.number_format)):
        return value
    shown = _Shown(text)
    shown.value, shown.number_format = value, cell.number_format
    return shown


def as_shown(value: float, number_format: str, *, rounds: bool = False) -> str | None:
    """Spells a number with a plain format: zeros, thousands, decimals, a currency, a percentage.

    Returns None for any other format, and, unless it `rounds`, for one that hides some digits.
    """
    if isinstance(value, bool):
        return str(value).upper()
    section = number_format.partition(";")[0]
    if not (plain := _PLAIN_FORMAT.fullmatch(_FORMAT_MARKUP.sub(r"\1\2\3", section))):
        return None
    before, whole, decimals, after = plain.groups("")
    number = abs(value) * (100 if "%" in _FORMAT_MARKUP.sub("", section) else 1)
    if not math.isclose(number, round(number, len(decimals)), rel_tol=1e-13):
        if not rounds:
            return None
        number *= 1 + 1e-15  # Excel rounds a half up.
    width = whole.count("0") + (len(decimals) + 1 if decimals else 0)
    digits = f"{number:0{width}{',' * (',' in whole)}.{len(decimals)}f}"
    return f"{'-' * (value < 0)}{before}{digits}{after}".strip()


def _cell(sheet: Any, value: Any) -> Any:
    if isinstance(value, _Shown):
        cell = WriteOnlyCell(sheet, value.value)
        cell.number_format = value.number_format
        return cell
    if isinstance(value, Number | int) and not isinstance(value, bool):
        text = str(value)  # Excel would round a long id, and show 1.50 as 1.5.
        value = float(text) if f"{float(text):.{_MAX_DIGITS}g}" == text else text
    elif isinstance(value, datetime.datetime | datetime.time) and value.tzinfo:
        value = value.isoformat()  # Excel has no time zones.
    if not isinstance(value, str):
        return value
    cell = WriteOnlyCell(sheet, _escaped(value))
    cell.data_type = "s"
    return cell


def _escaped(text: str) -> str:
    """Spells the characters that XML cannot hold as Excel does: `_x000C_`."""
    return _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
