"""Tables as an Excel workbook."""

from __future__ import annotations

import io
import re
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

from autograder.kit.errors import printable
from autograder.reports.legible import legible

_MAX_TITLE = 31
_MAX_WIDTH = 50


def workbook(sheets: Mapping[str, Sequence[Sequence[str | float | None]]]) -> bytes:
    """Each sheet's first row is its header. Text stays text, even if it looks like a number or a formula."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book, bold = Workbook(write_only=True), Font(bold=True)

    def text_cell(sheet: Any, text: str, is_header: bool) -> Any:
        cell = WriteOnlyCell(sheet, legible(text))
        cell.data_type, cell.number_format = "s", "@"
        if is_header:
            cell.font = bold
        return cell

    for name, rows in sheets.items():
        sheet = book.create_sheet(_title(name, book.sheetnames))
        sheet.freeze_panes = "B2"
        for number, column in enumerate(zip_longest(*rows), 1):
            width = max((len(value) for value in column if isinstance(value, str)), default=0)
            sheet.column_dimensions[get_column_letter(number)].width = min(max(width + 2, 9), _MAX_WIDTH)
        for index, row in enumerate(rows):
            sheet.append([text_cell(sheet, value, not index) if isinstance(value, str) else value for value in row])
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def _title(name: str, taken: list[str]) -> str:
    """As Excel allows it: short, without some signs, and different from the others in more than letter case."""
    plain = re.sub(r"[\\/*?:\[\]]", "_", printable(name)).strip("'") or "Sheet"
    endings = ["", *(f" ({number})" for number in range(2, len(taken) + 2))]
    titles = (plain[: _MAX_TITLE - len(ending)] + ending for ending in endings)
    return next(title for title in titles if title.casefold() not in map(str.casefold, taken))
