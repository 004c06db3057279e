"""Numbers as text. Whole numbers and fractions are read exactly; a decimal is read as a float."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from gamedyn.errors import GamedynError, brief
from gamedyn.games.bulk import WHOLE_LIMIT, scan_columns, scan_rows
from gamedyn.games.exact import as_fraction

Number = float | int | Fraction

MAX_DIGITS = 1000
BLOCK = 1 << 14  # numbers to write at once; as Python objects they take ten times the room of their text

_DECIMAL = re.compile(r"[-+]?(\d+(?:\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_ONE_A_LINE = bytes.maketrans(b" \t", b"\n\n")
_FRACTION = re.compile(r"([-+]?\d+) ?/ ?(\d+)", re.ASCII)


def parse_number(text: str) -> Number:
    """The number written as `3`, `-0.25`, `1e-3` or `2/3`."""
    plain = text.strip().replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-")
    if len(plain) > MAX_DIGITS:
        raise GamedynError(f"{brief(text)} is longer than {MAX_DIGITS} characters. Round it.")
    if fraction := _FRACTION.fullmatch(plain):
        if not int(fraction[2]):
            raise GamedynError(f"{brief(text)} divides by zero. Write a finite number.")
        return in_range(Fraction(int(fraction[1]), int(fraction[2])))
    decimal = _DECIMAL.fullmatch(plain)
    if not decimal:
        raise GamedynError(f"{brief(text)} is not a finite number. Write it like 3, -0.25, 1e-3 or 2/3.")
    number = float(plain)
    if math.isinf(number) or (number == 0 and decimal[1].strip("0.")):
        raise _out_of_range(brief(text))
    return int(plain) if abs(number) >= WHOLE_LIMIT and plain.lstrip("+-").isdigit() else number


def parse_numbers(texts: Sequence[str], place: Callable[[int], str]) -> np.ndarray:
    """The numbers as floats, or as objects if some must stay exact. `place(i)` says where text i stands."""
    lines = "\n".join(texts).encode(errors="replace")
    if (scanned := scan_rows(lines, 1, len(texts))) is not None:
        return scanned[0]
    parsed: dict[str, Number] = {}
    for text in dict.fromkeys(texts):
        try:
            parsed[text] = parse_number(text)
        except GamedynError as error:
            raise GamedynError(f"{place(texts.index(text))}: {error}") from None
    exact = any(not isinstance(x, float) and as_fraction(float(x)) != x for x in parsed.values())
    if not exact:
        parsed = {text: float(number) for text, number in parsed.items()}
    return np.fromiter(map(parsed.__getitem__, texts), object if exact else float, len(texts))


def scan_numbers(data: bytes) -> np.ndarray | None:
    """The numbers between white space, or None unless they are many and plain."""
    columns = scan_columns(data.translate(_ONE_A_LINE), 1, [0], skip_empty_lines=True)
    return columns.numbers[0] if columns else None


def in_range(number: int | Fraction) -> int | Fraction:
    """The number, unless a float would make it infinite or zero."""
    try:
        if float(number) or not number:
            return number
    except OverflowError:
        pass
    exponent = math.log10(abs(number.numerator)) - math.log10(number.denominator)
    raise _out_of_range(f"A number near 1e{exponent:.0f}")


def number_text(number: Number, fractions: bool = True) -> str:
    """Text that reads back as the same number. With `fractions`, the float 2/3 is written that way."""
    if not isinstance(number, float):
        return str(number)
    if number.is_integer() and abs(number) < WHOLE_LIMIT:
        return str(int(number))
    decimal = repr(float(number)).replace("e+", "e")  # Gambit refuses the plus sign.
    if fractions and len(decimal) > 13 and len(fraction := str(as_fraction(number))) < len(decimal):
        return fraction
    return decimal


def map_distinct(function: Callable[[Any], Any], table: np.ndarray) -> np.ndarray:
    """The function's result for each entry, as objects. Equal floats share one call."""
    if table.dtype == object:
        return np.frompyfunc(function, 1, 1)(table)
    values, where = np.unique(table.ravel(), return_inverse=True)
    return np.fromiter(map(function, values.tolist()), object, len(values))[where].reshape(table.shape)


def number_texts(table: np.ndarray, fractions: bool) -> np.ndarray:
    """`number_text` of each entry. For most floats that is `repr`, which is three times as quick."""
    if fractions or table.dtype == object or (whole := table == np.rint(table)).all():
        return map_distinct(partial(number_text, fractions=fractions), table)
    texts = np.fromiter(map(repr, table.ravel().tolist()), object, table.size).reshape(table.shape)
    texts[whole] = map_distinct(number_text, table[whole])
    return texts


def blocks_of(rows: np.ndarray) -> Iterator[np.ndarray]:
    """A few rows at a time."""
    step = max(1, BLOCK // rows[0].size)
    return (rows[first : first + step] for first in range(0, len(rows), step))


def text_lines(blocks: Iterable[np.ndarray]) -> str:
    """Rows of text, each as a line with spaces between its entries."""
    return "".join((" ".join(["%s"] * x.shape[1]) + "\n") * len(x) % tuple(x.flat) for x in blocks)


def narrowed(table: np.ndarray) -> np.ndarray:
    """The floats as integers if they all are, so that they print without a point."""
    whole = (np.rint(table) == table).all() and np.abs(table).max() < WHOLE_LIMIT
    return table.astype(np.int64) if whole else table


def _out_of_range(number: str) -> GamedynError:
    return GamedynError(f"{number} is out of range. Rescale the payoffs to sizes between 1e-308 and 1e308.")
