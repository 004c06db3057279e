"""What every reader needs: a file's bytes, its text, and places in it for messages."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np

from gamedyn.errors import GamedynError
from gamedyn.files import PathLike
from gamedyn.games.numerals import parse_numbers, scan_numbers


def read_bytes(path: PathLike) -> bytes:
    try:
        return Path(path).expanduser().read_bytes()
    except (OSError, ValueError, RuntimeError) as error:
        raise GamedynError(
            f"Cannot read {path}: {getattr(error, 'strerror', error)}. Check the path."
        ) from None


def decode(data: bytes, name: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise GamedynError(
            f'{name}, line {line}: this is not UTF-8 text. Save the file as UTF-8 ("CSV UTF-8" in Excel).'
        ) from None


@contextmanager
def at(place: object) -> Iterator[None]:
    """Start the message of any GamedynError raised inside with this place."""
    try:
        yield
    except GamedynError as error:
        raise GamedynError(f"{place}: {error}") from None


class Source:
    """A file's text, with its name for messages."""

    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        self.text = decode(data, name)
        if "\r" in self.text:
            self.text = self.text.replace("\r\n", "\n").replace("\r", "\n")

    def place(self, offset: int) -> str:
        line = self.text.count("\n", 0, offset) + 1
        return f"{self.name}, line {line}"

    def word_place(self, start: int, index: int) -> str:
        """The place of the index-th word after `start`, or of the end of the text."""
        word = next(islice(re.compile(r"\S+").finditer(self.text, start), index, None), None)
        return self.place(word.start() if word else len(self.text.rstrip()))

    def numbers(self, start: int, count: int, what: str) -> np.ndarray:
        """Exactly `count` numbers, from `start` to the end of the text."""
        numbers = scan_numbers(self.text[start:].encode())
        if numbers is None:
            numbers = parse_numbers(self.text[start:].split(), lambda index: self.word_place(start, index))
        if len(numbers) != count:
            remedy = "Is it cut short?" if len(numbers) < count else "Check the numbers of actions."
            raise GamedynError(
                f"{self.word_place(start, count)}: the game needs {count:,} {what}, but the file has "
                f"{len(numbers):,}. {remedy}"
            )
        return numbers
