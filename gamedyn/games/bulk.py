"""Reading many plain decimals at once. Anything less plain is left to `numerals.parse_number`."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

# Floats hold every whole number below this.
WHOLE_LIMIT = 2**53
# Shorter text is read one number at a time before pyarrow could be imported.
MIN_BYTES = 20_000

_TINY = [(e, re.compile(e + rb"-\d{3}")) for e in (b"e", b"E")]


@dataclass
class Names:
    """A column of cells: its spellings in order of appearance, and the position of each row's among them."""

    spellings: list[Any]
    codes: np.ndarray

    @classmethod
    def of(cls, column: "Names | Sequence[Any]") -> "Names":
        if isinstance(column, Names):
            return column
        codes = {name: i for i, name in enumerate(dict.fromkeys(column))}
        return cls(list(codes), np.fromiter(map(codes.__getitem__, column), np.intp, len(column)))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> Any:
        return self.spellings[self.codes[row]]


class Columns(NamedTuple):
    numbers: np.ndarray
    """(columns, rows)"""
    names: list[Names]


def worth_scanning(length: int) -> bool:
    return length >= MIN_BYTES


def scan_rows(data: bytes, width: int, count: int, delimiter: str = ",") -> np.ndarray | None:
    """The (width, count) numbers in so many lines, or None unless they are many and plain."""
    columns = scan_columns(data, width, range(width), delimiter=delimiter)
    return columns.numbers if columns and columns.numbers.shape[1] == count else None


def scan_columns(
    data: bytes,
    width: int,
    numbers: Sequence[int],
    names: Sequence[int] = (),
    delimiter: str = ",",
    part: slice = slice(0, None),
    skip_empty_lines: bool = False,
) -> Columns | None:
    """The columns at these positions in a part of some CSV. Semicolons mean decimal commas.

    None unless the text is long, every row is whole, and no number overflows, underflows or loses a unit.
    """
    if not worth_scanning(len(data)) or not delimiter.isascii():
        return None
    if data.startswith(codecs.BOM_UTF8, part.start):  # pyarrow would skip it.
        return None
    if numbers and _may_underflow(data, part.start):
        return None
    import pyarrow
    from pyarrow import csv

    text = pyarrow.dictionary(pyarrow.int32(), pyarrow.string())
    types = {str(i): pyarrow.float64() for i in numbers} | {str(i): text for i in names}
    try:
        table = csv.read_csv(
            pyarrow.py_buffer(memoryview(data)[part]),
            csv.ReadOptions(column_names=list(map(str, range(width))), use_threads=False),
            csv.ParseOptions(
                delimiter=delimiter, quote_char='"' if names else False, ignore_empty_lines=skip_empty_lines
            ),
            csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                null_values=[],
                decimal_point="," if delimiter == ";" else ".",
            ),
        )
    except pyarrow.ArrowInvalid:
        return None
    if not table.num_rows:
        return None
    # Unlike to_numpy, from_dlpack does not import pandas.
    found = np.empty((len(numbers), table.num_rows))
    for i, row in zip(numbers, found, strict=True):
        np.concatenate(list(map(np.from_dlpack, table[str(i)].chunks)), out=row)
    if not -WHOLE_LIMIT < found.min(initial=0) <= found.max(initial=0) < WHOLE_LIMIT:
        return None
    coded = (table[str(i)].combine_chunks() for i in names)
    return Columns(found, [Names(x.dictionary.to_pylist(), np.from_dlpack(x.indices)) for x in coded])


def _may_underflow(data: bytes, start: int) -> bool:
    return b"0" * 200 in data or any(data.find(e, start) >= 0 and tiny.search(data) for e, tiny in _TINY)
