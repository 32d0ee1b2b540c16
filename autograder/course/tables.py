"""Tables as spreadsheets save them."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from autograder.course.lms_headers import in_english
from autograder.kit.errors import UserError
from autograder.kit.files import decode_text

MAX_TABLE_MB = 50
_HEADER_WITHIN = 30
# Added to the text. An open quotation mark swallows it, as it would swallow every row in silence.
_LAST_LINE = "\N{END OF TEXT}"
_TOTALS = re.compile(r"(sub|grand|eind)?(totaa?ls?|aantal|average|gemiddelde?)(students|studenten)?")


@dataclass(frozen=True)
class Table:
    name: str
    header: list[str]
    # What each column is called in English, where the file is an LMS's in another language.
    titles: list[str]
    # By row number in the file. Each is as long as the header, and none is empty.
    rows: dict[int, list[str]]
    delimiter: str

    def column(self, *names: str) -> int | None:
        """Return the first of these that is there. An exact title wins over one that differs in case or punctuation."""
        for name in names:
            for spelling in (str, str.casefold, key_of):
                found = [index for index, title in enumerate(self.titles) if spelling(title) == spelling(name)]
                if len(found) > 1 and any(len({row[index] for index in found}) > 1 for row in self.rows.values()):
                    columns = " and ".join(f"{index + 1} (`{self.header[index]}`)" for index in found)
                    raise UserError(f"{self.name}: the columns {columns} could each be `{name}`. Rename one.")
                if found:
                    return found[0]
        return None


def key_of(text: str) -> str:
    """For comparing what people type: without letter case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text).casefold())


def read_bytes(path: Path, limit_mb: int = MAX_TABLE_MB) -> bytes:
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    if path.stat().st_size > limit_mb * 2**20:
        raise UserError(f"{path.name} is larger than {limit_mb} MB.")
    return path.read_bytes()


def read_text(path: Path, limit_mb: int = MAX_TABLE_MB) -> str:
    return _decode(path.name, read_bytes(path, limit_mb))


def read_table(path: Path, is_header: Callable[[list[str]], bool], wanted: str) -> Table:
    return parse_table(path.name, read_bytes(path), is_header, wanted)


def parse_table(name: str, content: bytes, is_header: Callable[[list[str]], bool], wanted: str) -> Table:
    """The header is an early row whose keys `is_header` accepts, under any usual separator or on any sheet."""
    is_workbook = content.startswith(b"PK\x03\x04")
    if is_workbook:
        readings = [(",", iter(sheet)) for sheet in _sheets(name, content)]
    else:
        text = _decode(name, content)
        readings = [(delimiter, _rows(name, text, delimiter)) for delimiter in ",;\t|"]
    starts = [list(islice(rows, _HEADER_WITHIN)) for _, rows in readings]
    headers = [
        (-sum(map(bool, row)), index, reading)
        for reading, start in enumerate(starts)
        for index, row in enumerate(start)
        if is_header([key_of(cell) for cell in in_english(row, _row_after(start, index))])
    ]
    if not headers:
        raise UserError(f"{name} has no header row with {wanted}.")
    if is_workbook and len({reading for _, _, reading in headers}) > 1:
        raise UserError(f"{name} has more than one sheet with {wanted}. Save the one that you mean as CSV.")
    # The first with several cells decides the separator. Under another, a line in a quoted cell can pass for one.
    reading = min(headers, key=lambda found: (found[0] == -1, found[1], found[0]))[2]
    _, position, _ = min(found for found in headers if found[2] == reading)
    delimiter, rest = readings[reading]
    lines = [*starts[reading], *rest]
    if not is_workbook and lines.pop() != [_LAST_LINE]:
        raise UserError(f"{name}, row {len(lines) + 1}: a quotation mark is left open.")
    header, rows = lines[position], {}
    for number, row in enumerate(lines[position + 1 :], position + 2):
        if any(row[len(header) :]) and not is_workbook:
            raise UserError(f"{name}, row {number} has more cells than the header. Put `{delimiter}` in quotes.")
        if any(row[: len(header)]) and row != header and not _is_total(row):
            rows[number] = (row + [""] * len(header))[: len(header)]
    return Table(name, header, in_english(header, _row_after(lines, position)), rows, delimiter)


def _row_after(rows: list[list[str]], index: int) -> list[str]:
    return next(filter(any, islice(rows, index + 1, None)), [])


def _is_total(row: list[str]) -> bool:
    """A word such as Total, and otherwise only numbers."""
    letters = "".join(filter(str.isalpha, "".join(row)[:1000]))
    return bool(_TOTALS.fullmatch(letters.casefold()))


def _decode(name: str, content: bytes) -> str:
    text = decode_text(content)
    if text is None:
        raise UserError(f"{name} is not a text file. Save it as plain text (for a table: as CSV).")
    return text


def _rows(name: str, text: str, delimiter: str) -> Iterator[list[str]]:
    try:
        for row in csv.reader(io.StringIO(f"{text}\n{_LAST_LINE}"), delimiter=delimiter, skipinitialspace=True):
            yield [cell.strip() for cell in row]
    except csv.Error as error:
        raise UserError(f"{name} cannot be read as a table ({error}). Is a quotation mark left open?") from None


def _sheets(name: str, content: bytes) -> list[list[list[str]]]:
    import openpyxl

    sheets = []
    try:
        with warnings.catch_warnings(action="ignore"):
            book: Any = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            for sheet in book.worksheets:
                # Some programs state a size that is too small, which would drop rows.
                sheet.reset_dimensions()
                if sheet.sheet_state == "visible":
                    sheets.append([[_shown(cell) for cell in row] for row in sheet.iter_rows()])
    except Exception:  # openpyxl passes on whatever its zip and XML readers raise.
        raise UserError(f"{name} is not a readable .xlsx file. Save it again (for a table: as CSV).") from None
    return sheets


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int | float) and "%" in cell.number_format:  # 85% is stored as 0.85.
        return f"{100 * value:g}%"
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        if abs(value) >= 10**15:  # A spreadsheet keeps 15 digits.
            return f"{value:E}"
        # The format 00000000 is how a spreadsheet keeps a number's leading zeros.
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return "" if value is None else str(value).strip()
