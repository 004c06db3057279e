"""CSV files as spreadsheets save them and as people type them.

`Sheet` reads them. `sheet_bytes` writes text so that a spreadsheet keeps it as text.
"""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, islice, takewhile
from typing import Any, Self

import numpy as np

from gamedyn.errors import GamedynError, brief
from gamedyn.files import PathLike
from gamedyn.games.bulk import Columns, scan_columns, scan_rows, worth_scanning
from gamedyn.games.formats.source import decode, read_bytes
from gamedyn.games.numerals import parse_numbers

# In order of preference: a comma is the likeliest to stand inside a cell.
DELIMITERS = "\t;,"
SAMPLE_LINES = 200
SAMPLE_CHARACTERS = 200_000

_DECLARATION = re.compile(r'"?sep=([^\r\n"])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_CURRENCY = "$\u00a3\u00a5\u20ac"
# Text that a spreadsheet would take for a formula, a truth value, a date or a differently written number.
_CONVERTED = re.compile(
    r"'*+(?:[-=+@\uff0b\uff0d\uff1d\uff20].*|sep=.*|true|false"
    r"|(?!(?:0|[1-9]\d{0,10})(?:\.\d{0,3}[1-9])?\Z)"
    rf"[({_CURRENCY}.]*+\d[-+\d/:.,%e)]*(?: [\d/:]+)?(?: ?(?:[%{_CURRENCY}]|[ap]m))?"
    rf"|\d\d?[- ]{_MONTH}(?:[- ]\d+)?|{_MONTH}[- ]?\d+(?:,? \d+)?)",
    re.IGNORECASE | re.DOTALL,
)
_NEEDS_QUOTES = re.compile(f'[{DELIMITERS}"\r\n]')
_OPEN, _CLOSE = {True: rb"[(\[]?", False: b""}, bytes.maketrans(b"([", b")]")
_EITHER_MARK = re.compile(r"[-+\u2212]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = {
    ".": re.compile(r"[-+\u2212]?[1-9]\d{0,2}(?:[, \xa0\u202f]\d{3})+(?:\.\d*)?"),
    ",": re.compile(r"[-+\u2212]?[1-9]\d{0,2}(?:[. \xa0\u202f]\d{3})+(?:,\d*)?"),
}
_HAS_MARK = re.compile(r"[-+\u2212]?\d*([.,])\d+(?:[eE][-+]?\d+)?")
_DECIMAL_COMMA = re.compile(r"[-+\u2212]?(?:\d+,\d*|,\d+)(?:[eE][-+]?\d+)?")


class Sheet:
    """The rows of a CSV file. Iterating gives `(line, cells)` for each row that is not empty.

    Cells have no spaces around them, and a row has no empty cells at its end. Rows above a header, such as a
    title, are left for the caller, who knows what a header looks like.
    """

    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        text, self._data = decode(data, name), data.removeprefix(codecs.BOM_UTF8)
        if "\0" in text:
            raise GamedynError(f'{name} is not UTF-8 text. Save it as "CSV UTF-8".')
        if declared := _DECLARATION.match(text):
            self._data, self.delimiter = self._data.removeprefix(declared[0].encode()), declared[1]
        else:
            self.delimiter = _find_delimiter(text)

    @classmethod
    def open(cls, path: PathLike) -> Self:
        return cls(read_bytes(path), str(path))

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        data = self._data
        if b'"' in data and re.search(b'" ', data):  # The csv module objects to spaces after a closing quote.
            starts = re.escape(self.delimiter) + r"\r\n"
            data = re.sub(rf'(?<![^{starts}]) *+("(?:[^"]++|"")*+") *', r"\1", data.decode()).encode()
        padded = b" " in data or b'"' in data or (b"\t" in data and self.delimiter != "\t")
        padded, guarded = padded or not data.isascii(), b"'" in data
        # Unlike StringIO, this expands only what is read, and some callers want just the first rows.
        lines = io.TextIOWrapper(io.BytesIO(data), "utf-8", newline="")
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        line = 1
        try:
            for cells in reader:
                if padded:
                    cells = list(map(str.strip, cells))
                if guarded:
                    cells = list(map(_unguarded, cells))
                while cells and not cells[-1]:
                    cells.pop()
                if cells:
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise self.error(line, f"this row cannot be read ({error}). Check its quotes.") from None

    def columns(
        self, after_line: int, width: int, numbers: Sequence[int], names: Sequence[int]
    ) -> Columns | None:
        """Some columns of all that follows a line, if there are many plain rows, one on each line."""
        part = self._below(after_line)
        columns = part and scan_columns(self._data, width, numbers, names, self.delimiter, part)
        if not (part and columns and all(_clean(column.spellings) for column in columns.names)):
            return None
        # A cell that was not read may span lines.
        unread = len(numbers) + len(names) < width and b'"' in self._data
        lines = self._data.count(b"\n", part.start, part.stop) + 1 if unread else columns.numbers.shape[1]
        return columns if lines == columns.numbers.shape[1] else None

    def table(self, after_line: int, width: int, pairs: bool) -> tuple[list[str], np.ndarray] | None:
        """The names that start the rows under a line, and the (1 or 2, rows, width) numbers that follow.

        None unless there are many plain rows, one on each line, and their cells are all written alike.
        """
        data, part, delimiter = self._data, self._below(after_line), self.delimiter.encode()
        if not part or len(delimiter) > 1 or (pairs and delimiter == b";"):
            return None
        start = re.compile(rb'(?:"([^"]*)"|([^"%s]*))%s("?%s)' % (*[re.escape(delimiter)] * 2, _OPEN[pairs]))
        names, cells = [], []
        for row in islice(io.BytesIO(data), after_line, None):
            if not (row := row.rstrip(b"\r\n")):
                names.append("")
                continue
            first = b"\r" not in row and start.match(row)
            if not first or not row.endswith(end := first[3][::-1].translate(_CLOSE)):
                return None
            if pairs and delimiter == b"," and b'"' not in end:  # Its comma splits the pair.
                return None
            listed, between = row[first.end() : len(row) - len(end)], end + delimiter + first[3]
            cells.append(own := listed.replace(between, b"\n"))
            count = (len(listed) - len(own)) // (len(between) - 1) if end else own.count(b"\n")
            # Outside brackets, 1,5 may be one number.
            if count != width - 1 or (pairs and end in b'"' and own.count(b", ") != width):
                return None
            names.append((first[1] or first[2] or b"").decode())
        if not _clean(names := names[: len(cells)]):
            return None
        mark = ";" if delimiter == b";" else ","
        numbers = scan_rows(b"\n".join(cells), 1 + pairs, len(names) * width, mark)
        return None if numbers is None else (names, numbers.reshape(-1, len(names), width))

    def _below(self, line: int) -> slice | None:
        """Where the rows under this line are, if they are worth scanning."""
        above = re.compile(rb"(?:[^\r\n]*+\r?\n){%d}" % line).match(self._data)
        if not above or not worth_scanning(len(self._data)):
            return None
        tail = self._data[-SAMPLE_LINES:]
        return slice(above.end(), len(self._data) - len(tail) + len(tail.rstrip(b"\r\n")))

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def error(self, line: int, message: str) -> GamedynError:
        """The error, to be raised, for something wrong on this line."""
        return GamedynError(f"{self.place(line)}: {message}")

    def numbers(self, cells: Sequence[str], line_of: Callable[[int], int]) -> np.ndarray:
        """The cells as numbers, with a decimal point or comma. `line_of(i)` is the line of cell i.

        Give all of a file's numbers at once: whether 1,234 is a thousand depends on the others. The array
        holds floats, or objects if there are fractions or huge integers.
        """
        joined = "".join(cells)
        marks = ", \xa0\u202f." if self.delimiter == ";" else ", \xa0\u202f"
        if any(mark in joined for mark in marks):
            distinct = list(dict.fromkeys(cells))
            mark = self._decimal_mark(distinct, lambda cell: line_of(cells.index(cell)))
            standard = {cell: _with_point(cell, mark) for cell in distinct}
            cells = [standard[cell] for cell in cells]
        return parse_numbers(cells, lambda index: self.place(line_of(index)))

    def _decimal_mark(self, cells: list[str], line_of: Callable[[str], int]) -> str:
        shown: dict[str, str] = {}
        doubtful = None
        for cell in cells:
            if _EITHER_MARK.fullmatch(cell):
                if cell[-4] != ("," if self.delimiter == ";" else "."):
                    doubtful = doubtful or cell
            elif plain := _HAS_MARK.fullmatch(cell):
                shown.setdefault(plain[1], cell)
            elif len(marks := [mark for mark in ".," if _GROUPED[mark].fullmatch(cell)]) == 1:
                shown.setdefault(marks[0], cell)
        if len(shown) == 2:
            first, second = shown.values()
            raise self.error(
                line_of(second),
                f"{brief(second)} has another decimal mark than {brief(first)} on line {line_of(first)}. "
                "Use one mark throughout.",
            )
        if doubtful and not shown:
            raise self.error(
                line_of(doubtful),
                f"{brief(doubtful)} could be a decimal or thousands. Write {doubtful}0 for the one, or "
                f"{doubtful[:-4]}{doubtful[-3:]} for the other.",
            )
        return next(iter(shown), "," if self.delimiter == ";" else ".")


def _clean(names: list[str]) -> bool:
    """Make scanned cells what iterating would give, unless one is empty or needs a closer look."""
    joined = "".join(names)
    names[:] = map(str.strip, names)
    if "'" in joined:
        names[:] = map(_unguarded, names)
    return all(names) and not any(mark in joined for mark in '"\r\n')


def _unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _CONVERTED.fullmatch(cell) else cell


def _with_point(cell: str, mark: str) -> str:
    if _GROUPED[mark].fullmatch(cell):
        return re.sub(rf"[^-+\u2212\d{mark}]", "", cell).replace(",", ".")
    return cell.replace(",", ".") if mark == "," and _DECIMAL_COMMA.fullmatch(cell) else cell


def _find_delimiter(text: str) -> str:
    """The delimiter that splits the longest run of rows evenly. A decimal comma leaves out the header."""
    lines = re.compile(r"[^\r\n]+[\r\n]?").finditer(text)
    first = takewhile(lambda line: line.start() < SAMPLE_CHARACTERS, islice(lines, SAMPLE_LINES))
    sample = "".join(line[0] for line in first)
    rows = [row.rstrip() for row in re.split("[\r\n]", re.sub(r'"[^"]*"', "x", sample))]
    rows = [row for row in rows if row.strip(DELIMITERS + " ")]

    def longest_run(delimiter: str) -> int:
        runs = groupby(row.count(delimiter) for row in rows)
        return max((len(list(run)) for count, run in runs if count), default=0)

    best = max(DELIMITERS, key=longest_run)
    return best if longest_run(best) else ","


@lru_cache(maxsize=4096)
def _text_cell(text: str) -> str:
    text = text.strip()
    if _CONVERTED.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def cell_text(value: Any) -> str:
    """A value as `sheet_bytes` writes it."""
    if isinstance(value, str):
        return _text_cell(value)
    return "" if value is None or value != value else str(value)


def sheet_bytes(rows: Iterable[Iterable[Any]]) -> bytes:
    """Rows as CSV. Numbers stay numbers, None and NaN are empty, and strings stay text.

    Text that a spreadsheet would run or convert gets a leading apostrophe, which `Sheet` takes off again.
    """
    return lines_bytes(map(sheet_line, rows))


def sheet_line(row: Iterable[Any]) -> str:
    return ",".join(map(cell_text, row)) + "\n"


def lines_bytes(lines: Iterable[str]) -> bytes:
    buffer = io.BytesIO()
    buffer.writelines(line.encode(errors="backslashreplace") for line in lines)
    data = buffer.getvalue()
    return data if data.isascii() else codecs.BOM_UTF8 + data  # Excel reads UTF-8 only after this mark.
