"""Checking tables of numbers and lists of names as users give them."""

import math
import numbers
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from gamedyn.errors import GamedynError, brief
from gamedyn.games.numerals import WHOLE_LIMIT, Number, in_range, parse_number, parse_numbers

MAX_PLAYERS = 24
MAX_STRUCTURED_PLAYERS = 1_000_000
MAX_PAYOFFS = 100_000_000
SMALL_TABLE = 4096  # up to this many profiles, a game of any kind is played through its table

# Names the entry at an index, for a message.
Place = Callable[[tuple[int, ...]], str]


def check_players(players: int) -> None:
    if not 1 <= players <= MAX_PLAYERS:
        raise GamedynError(f"A payoff table has 1 to {MAX_PLAYERS} players, not {brief(players)}.")


def check_size(shape: Sequence[int]) -> int:
    """The number of payoffs in a game with these numbers of actions. Too large a game is refused."""
    check_players(len(shape))
    if min(shape) < 1:
        raise GamedynError(
            f"Player {list(shape).index(min(shape)) + 1} has no actions. Give it at least one."
        )
    size = len(shape) * math.prod(shape)
    if size > MAX_PAYOFFS:
        raise GamedynError(
            f"A game of size {brief(size_text(shape))} has {Decimal(size):.2e} payoffs, and the limit is "
            f"{MAX_PAYOFFS:,}. Use fewer players or actions."
        )
    return size


def size_text(shape: Sequence[int]) -> str:
    sizes = list(map(str, shape))
    return "x".join(sizes if len(sizes) <= MAX_PLAYERS else [*sizes[:3], "...", sizes[-1]])


def subscript(name: str) -> Place:
    """Names entries as Python does: `payoffs[0][2]`."""
    return lambda index: name + "".join(f"[{i}]" for i in index)


def as_table(given: Any, place: Place) -> np.ndarray:
    """Nested lists of finite numbers as an array of floats, or of objects if some must stay exact."""
    try:
        table = np.asarray(given)
    except ValueError:
        raise _ragged(given, place) from None

    def place_of(flat: int) -> str:
        return place(tuple(map(int, np.unravel_index(flat, table.shape))))

    if table.dtype.kind == "U":
        return parse_numbers(table.ravel().tolist(), place_of).reshape(table.shape)
    if table.dtype.kind in "biuf":
        floats = table.astype(np.float64, copy=False)
        largest = max(floats.max(initial=0), -floats.min(initial=0))
        given_as_floats = isinstance(given, np.ndarray) and table.dtype.kind == "f"
        if largest < WHOLE_LIMIT or (given_as_floats and math.isfinite(largest)):
            return floats
    entries = np.array(given, dtype=object).ravel()
    for flat, entry in enumerate(entries):
        try:
            entries[flat] = as_number(entry)
        except GamedynError as error:
            raise GamedynError(f"{place_of(flat)}: {error}") from None
    return entries.reshape(table.shape)


def as_number(given: Any) -> Number:
    """A finite float, int or Fraction from any kind of real number, or from its text."""
    if isinstance(given, float) and math.isfinite(given):
        return float(given)
    if isinstance(given, Fraction):
        return in_range(given)
    if isinstance(given, numbers.Integral):
        return in_range(int(given))
    if isinstance(given, numbers.Rational):
        return in_range(Fraction(int(given.numerator), int(given.denominator)))
    if isinstance(given, Decimal):
        parse_number(str(given))  # Refuses a huge exponent before it is expanded.
        return Fraction(given)
    if isinstance(given, numbers.Real) and math.isfinite(given):
        return float(given)
    return parse_number(str(given))


def as_names(given: Any, count: int, what: str) -> tuple[str, ...]:
    """`count` different names, without spaces around them. `what` says whose they are."""
    if isinstance(given, str | bytes | set | frozenset) or not isinstance(given, Iterable):
        raise GamedynError(f"The {what} must be a list of {count} names, not {brief(given)}.")
    names = tuple(str(name).strip() for name in given)
    if len(names) != count:
        raise GamedynError(f"The {what} need {count} names to match the payoffs, not {len(names)}.")
    if "" in names:
        raise GamedynError(f"Name {names.index('') + 1} of the {what} is empty. Fill it in.")
    if len(set(names)) < count:
        repeated = Counter(names).most_common(1)[0][0]
        raise GamedynError(f"The name {brief(repeated)} is repeated among the {what}. Rename one.")
    return names


def _ragged(given: Any, place: Place) -> GamedynError:
    def length(entry: Any) -> int | None:
        nested = isinstance(entry, list | tuple) or np.ndim(entry) > 0
        return len(entry) if nested else None

    def describe(count: int | None) -> str:
        return "a single number" if count is None else f"a list of {count}"

    level: list[tuple[tuple[int, ...], Any]] = [((), given)]
    for _ in range(MAX_PLAYERS + 2):
        lengths = [length(entry) for _, entry in level]
        usual = Counter(lengths).most_common(1)[0][0]
        for (index, _), count in zip(level, lengths, strict=True):
            if count != usual:
                return GamedynError(
                    f"{place(index)}: found {describe(count)} where others at this level are "
                    f"{describe(usual)}. Make the table rectangular."
                )
        if not usual:
            break
        level = [((*index, i), item) for index, entry in level for i, item in enumerate(entry)]
    return GamedynError(f"{place(())} is not a table of numbers. Give nested lists, one level per player.")
