"""Sparing tomllib the long tables of numbers, which it takes forty times as long as pyarrow to step over.

It is shown a stand-in with as many lines for each. Whatever is not plainly valid is left for it to read.
"""

import json
import re
import secrets
import tomllib
from collections.abc import Collection
from functools import partial
from typing import Any

import numpy as np

from gamedyn.games.bulk import scan_rows, worth_scanning
from gamedyn.spelling import canonical

WINDOW = 1 << 17  # bytes that stay in the processor's cache

_OPENING = re.compile(r"=[ \t]*+(?:(''')|(?=\[\s*+\[))")
_BLOCK = re.compile(r"[-+./0-9e \n]*+(?=''')")
_LISTS = re.compile(r"[-+.0-9eE,\[\] \t\n]*+")
_TRAILING_COMMA = re.compile(rb",\s*+\]")
_ONE_A_LINE = bytes.maketrans(b",\n\t", b"\n  ")

# Decimals are left as text, so that they are read and checked as in every other format.
_loads = partial(tomllib.loads, parse_float=lambda decimal: decimal.replace("_", ""))


def load(text: str, tables: Collection[str] = ()) -> dict[str, Any]:
    """The document. Long lists of numbers at or just under the keys `tables` may come as arrays."""
    shown, hidden, end, stop = [], {}, 0, 0
    while worth_scanning(len(text)) and (opening := _OPENING.search(text, stop)):
        start = stop = opening.end()
        run = (_BLOCK if opening[1] else _LISTS).match(text, start)
        if not run or not worth_scanning(run.end() - start) or _may_be_comment(text, start):
            continue
        # The run may reach into the next key or [heading].
        stop = run.end() if opening[1] else max(start, text.rfind("]", start, run.end()) + 1)
        own = text[start:stop]
        value = own.removeprefix("\n") if opening[1] else _scan_lists(own.encode())
        if value is not None:
            mark = str(secrets.randbits(63))
            stand_in = mark + "\n" * own.count("\n")
            shown += [text[end:start], stand_in if opening[1] else f"[{stand_in}]"]
            hidden[stand_in if opening[1] else int(mark)], end = (value, start, stop), stop
    if not hidden:
        return _loads(text)

    def restored(value: Any, keys: tuple[str, ...]) -> Any:
        if isinstance(value, dict):
            return {key: restored(item, (*keys, key)) for key, item in value.items()}
        if isinstance(value, str) and value in hidden:
            return hidden.pop(value)[0]
        if not isinstance(value, list):
            return value
        if len(value) == 1 and isinstance(value[0], int) and value[0] in hidden:
            array, start, stop = hidden.pop(value[0])
            wanted = len(keys) <= 2 and canonical(keys[0]) in tables
            return array if wanted else _loads("x = " + text[start:stop])["x"]
        return [restored(item, (*keys, "", "")) for item in value]

    document = restored(_loads("".join([*shown, text[end:]])), ())
    return _loads(text) if hidden else document  # A stand-in left over was not a value of its own.


def _may_be_comment(text: str, offset: int) -> bool:
    return "#" in text[text.rfind("\n", 0, offset) + 1 : offset]


def _scan_lists(data: bytes) -> np.ndarray | None:
    """Nested lists as an array, if they are rectangular and hold only numbers as TOML writes them."""
    outline, rows = [], []
    for piece in data.split(b"]"):
        between, bracket, row = piece.rpartition(b"[")
        outline.append(between + b"null" if bracket else piece + b"]")
        if bracket:
            rows.append(row.rstrip().removesuffix(b","))
    try:
        # With null for each row, and without trailing commas, the rest is JSON.
        outer = np.array(json.loads(_TRAILING_COMMA.sub(b"]", b"".join(outline)[:-1])))
    except (ValueError, RecursionError):
        return None
    widths = {row.count(b",") + 1 for row in rows}
    if outer.size != len(rows) or len(widths) != 1:
        return None
    lines = b",".join([b"  " + rows[0], *rows[1:], b""]).translate(_ONE_A_LINE)
    strict = all(_strictly_written(lines[i : i + WINDOW + 3]) for i in range(0, len(lines), WINDOW))
    numbers = scan_rows(lines, 1, len(rows) * max(widths)) if strict else None
    return None if numbers is None else numbers.reshape(*outer.shape, -1)


def _strictly_written(window: bytes) -> bool:
    """TOML has no .5, 5. or 05, which keeps it from reading 1,050 as two numbers.

    The first two characters and the last are only context.
    """
    codes = np.frombuffer(window, np.uint8)
    digits = (codes >= ord("0")) & (codes <= ord("9"))
    if ((codes[2:-1] == ord(".")) > (digits[1:-2] & digits[3:])).any():
        return False
    # Signs and white space come before the point in ASCII. An exponent may start with 0.
    padded = (codes[2:-1] == ord("0")) & digits[3:] & (codes[1:-2] < ord("."))
    return all(window[i : i + 2].lower() in (b"e-", b"e+") for i in np.flatnonzero(padded).tolist())
