"""Excel's `.xlsx`: each sheet's tables, with their cells as they are shown."""

import dataclasses
import datetime
import io
import itertools
import re
import warnings
from collections.abc import Iterator
from typing import Any

from lxml import etree
from openpyxl.cell.rich_text import CellRichText
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from qa_models.documents.blocks import Block, Unread
from qa_models.documents.formats import grids, package, prose, sheets
from qa_models.documents.formats.grids import Cell
from qa_models.documents.formats.prose import Run, whole
from qa_models.inputs import workbooks

_MAX_ROWS, _MAX_COLUMNS = 2**20, 2**14  # Excel's.
_DATE_PART = re.compile(r'"([^"]*)"|\\(.)|\[[^\]]*\]|(d+|m+|y+)', re.IGNORECASE)
_DATE_CODES = {"dd": "%d", "ddd": "%a", "dddd": "%A", "mm": "%m", "mmm": "%b", "mmmm": "%B"}


@dataclasses.dataclass
class _Layout:
    """What openpyxl tells only of a sheet that it holds whole. Rows and columns count from 1."""

    merged: dict[tuple[int, int], tuple[int, int]] = dataclasses.field(default_factory=dict)
    hidden_rows: set[int] = dataclasses.field(default_factory=set)
    hidden_columns: set[int] = dataclasses.field(default_factory=set)
    filtered: bool = False


def read(data: bytes) -> Iterator[Block | Unread]:
    """Yields the rows of each sheet that is shown, under its name."""
    archive = package.unzip(data)
    reader = ExcelReader(io.BytesIO(data), read_only=True, data_only=True, rich_text=True)
    with warnings.catch_warnings(action="ignore"):  # Of styles and rules that we do not read.
        reader.read()
    parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
    stale = bool(workbooks.RECALCULATE.search(archive.read(reader.parser.workbook_part_name)))
    for sheet in reader.wb.worksheets:
        name = f'sheet "{sheet.title}"'
        if sheet.sheet_state != "visible":
            yield Unread(f"{name} is hidden")
            continue
        xml = archive.read(parts[sheet.title])
        layout, formulas = _layout(xml), workbooks.uncalculated(xml, stale)
        part = package.Part(archive, parts[sheet.title])
        filters = (table.root.find(".//{*}filterColumn") for table in part.linked("table"))
        if layout.filtered or any(each is not None for each in filters):
            layout.hidden_rows.clear()  # A filter only chooses what to look at for now.
        withheld: list[str] = []
        with warnings.catch_warnings(action="ignore"):
            blocks = list(sheets.rows(_grid(sheet, layout, formulas, withheld)))
        for drawing in part.linked("drawing"):
            blocks += package.diagram_texts(drawing.root)
        if blocks:
            yield Block("" if re.fullmatch(r"Sheet ?\d*", sheet.title) else sheet.title, level=1)
            yield from blocks
        if withheld:
            yield Unread(f"{name} has hidden rows or columns, from cell {withheld[0]}")
        if formulas:
            cause = f"has formulas that were never calculated, from cell {next(iter(formulas))}"
            yield Unread(f"{name} {cause}. Open it and save it again")


def _layout(xml: bytes) -> _Layout:
    layout, row = _Layout(), 0
    names = "{*}row", "{*}col", "{*}mergeCell", "{*}filterColumn"
    for _, node in etree.iterparse(io.BytesIO(xml), tag=names, resolve_entities=False):
        hidden = node.get("hidden") in package.TRUE
        match package.name_of(node):
            case "row":
                row = whole(node.get("r"), row + 1)
                layout.hidden_rows.update([row] * hidden)
            case "col" if hidden:
                last = min(whole(node.get("max")), _MAX_COLUMNS)
                layout.hidden_columns.update(range(max(whole(node.get("min")), 1), last + 1))
            case "mergeCell":
                left, top, right, bottom = range_boundaries(node.get("ref"))
                layout.merged[top, left] = bottom, right
            case "filterColumn":
                layout.filtered = True
        node.clear()
    return layout


def _grid(
    sheet: Any, layout: _Layout, formulas: dict[str, str], withheld: list[str]
) -> Iterator[list[Cell]]:
    """Yields the rows that are shown. The names of hidden cells with text go into `withheld`."""
    sheet.reset_dimensions()  # Some programs state a sheet's size wrongly.
    covered: dict[int, int] = {}  # By column, the last row of a merged cell.
    for top, cells in enumerate(itertools.islice(sheet.iter_rows(), _MAX_ROWS), 1):
        row = []
        for left, cell in enumerate(cells, 1):
            text = "" if cell.value is None or cell.coordinate in formulas else _text(cell)
            if top in layout.hidden_rows or left in layout.hidden_columns:
                withheld += [cell.coordinate] if text else []
            elif covered.get(left, 0) < top:
                row.append(Cell(text, marked=cell.font.b) if text else grids.EMPTY)
                if text and (top, left) in layout.merged:
                    bottom, right = layout.merged[top, left]
                    covered.update(dict.fromkeys(range(left, right + 1), bottom))
                    row[-1].columns = len(set(range(left, right + 1)) - layout.hidden_columns)
                    down = range(top, min(bottom, top + 9999) + 1)
                    row[-1].rows = len(set(down) - layout.hidden_rows)
        if top not in layout.hidden_rows:
            yield row


def _text(cell: Any) -> str:
    value, shown_as = cell.value, cell.number_format
    if isinstance(value, CellRichText):
        fonts = [(str(part), getattr(part, "font", cell.font)) for part in value]
    elif isinstance(value, int | float):
        fonts = [(workbooks.as_shown(value, shown_as, rounds=True) or f"{value:.15g}", cell.font)]
    else:
        fonts = [(value if isinstance(value, str) else _moment(value, shown_as), cell.font)]
    runs = (
        Run(unescape(text), raised=font.vertAlign == "superscript", struck=bool(font.strike))
        for text, font in fonts
    )
    return "" if shown_as == ";;;" else "".join(block.text for block in prose.paragraph(runs))


def _moment(value: datetime.date | datetime.time | datetime.timedelta, shown_as: str) -> str:
    """Spells a date as it is shown if its month is a word. In digits, the year comes first."""
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}".removesuffix(":00")
    form = shown_as.partition(";")[0]
    codes = "".join(part[3] or "" for part in _DATE_PART.finditer(form)).lower()
    clock = f"{value:%H:%M:%S}".removesuffix(":00")
    if "AM/PM" in form.upper():
        clock = f"{value:%I:%M %p}".lstrip("0")
    if isinstance(value, datetime.time) or not re.search(r"d|y|mmm", codes):
        return clock

    def spell(part: re.Match[str]) -> str:
        code = (part[3] or "").lower()
        if code in _DATE_CODES:
            return value.strftime(_DATE_CODES[code])
        numbers = {"d": value.day, "m": value.month, "y": value.year}
        return str(numbers[code[0]]) if code else part[1] or part[2] or ""

    if ":" in form:
        return f"{value:%Y-%m-%d} {clock}"
    return _DATE_PART.sub(spell, form) if "mmm" in codes or "ddd" in codes else f"{value:%Y-%m-%d}"
