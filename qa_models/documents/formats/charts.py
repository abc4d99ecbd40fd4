"""The charts and diagrams of Word and PowerPoint."""

import collections
from collections.abc import Iterator

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel

from qa_models.documents.blocks import Block
from qa_models.documents.formats import package, tables
from qa_models.documents.formats.package import Node, find
from qa_models.inputs import workbooks


def _chart(chart: Node) -> Iterator[Block]:
    """Yields a chart's titles, and a row for each category with each series' value."""
    yield from package.diagram_texts(chart)
    names: list[str] = []
    rows: dict[tuple[str, str], dict[int, str]] = collections.defaultdict(dict)
    for series in chart.iter("{*}ser"):
        categories = _points(find(series, "cat")) or _points(find(series, "xVal"))
        values = _points(find(series, "val")) or _points(find(series, "yVal"))
        for index, value in values.items():
            rows[index, categories.get(index, "")][len(names)] = value
        names.append(" ".join(_points(find(series, "tx")).values()))
    grid = (
        [name, *(row.get(at, "") for at in range(len(names)))] for (_, name), row in rows.items()
    )
    yield from tables.rows([["", *names], *grid], header_rows=int(any(names)))


def _points(holder: Node | None) -> dict[str, str]:
    """Returns the values that the file keeps beside a reference to its workbook, by index."""
    points: dict[str, str] = {}
    for point in () if holder is None else holder.iter("{*}pt"):
        text = point.findtext("{*}v", "")
        if (shown_as := point.getparent().findtext("{*}formatCode")) and text[-1:].isdigit():
            number = float(text)
            text = workbooks.as_shown(number, shown_as, rounds=True) or f"{number:.15g}"
            if is_date_format(shown_as):
                text = str(from_excel(number)).removesuffix(" 00:00:00")
        points.setdefault(point.get("idx"), text)
    return points


READERS = {"chart": _chart, "diagramData": package.diagram_texts}  # By the kind of a part's link.
