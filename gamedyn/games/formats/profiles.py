"""Assembling a payoff table from a list of profiles in any order."""

import itertools
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from gamedyn.errors import GamedynError, brief, unknown
from gamedyn.games.bulk import Names

_PLACE_WORDS = {"row": 1, "rows": 1, "col": 2, "column": 2, "columns": 2, "one": 1, "two": 2, "i": 1, "ii": 2}
_PLAYER_WORDS = ("player", "p", "firm", "agent", "u")


def name_words(name: str) -> list[str]:
    """The words and numbers in a name, in lower case and without a possessive ending."""
    return re.findall(r"[^\W\d_]+|\d{1,9}", re.sub(r"['\u2019]s\b", "", _folded(name)))


def usual_order(players: Sequence[str]) -> list[int]:
    """The positions of the first player, the second and so on. Column follows Row, and Player 2 Player 1."""
    places = []
    for name in players:
        words = [word for word in name_words(name) if word not in _PLAYER_WORDS]
        word = words[0] if len(words) == 1 else ""
        places.append(int(word) if word.isdecimal() else _PLACE_WORDS.get(word, -1))
    order = list(range(len(players)))
    return (
        sorted(order, key=places.__getitem__) if sorted(places) in (order, [k + 1 for k in order]) else order
    )


def _folded(name: str) -> str:
    """A name without the differences of letter case and of how its accents are encoded."""
    return unicodedata.normalize("NFC", name.strip().casefold())


def find_name(name: str, names: Sequence[str], kind: str) -> int:
    """The position of a name, in another letter case if it is not there as written."""
    if name.strip() in names:
        return names.index(name.strip())
    matches = [i for i, known in enumerate(names) if _folded(known) == _folded(name)]
    if len(matches) != 1:
        raise unknown(kind, name, names)
    return matches[0]


def assemble(
    columns: Sequence[Sequence[str] | Names],
    payoffs: np.ndarray,
    place: Callable[[int], str],
    actions: Sequence[Sequence[str]] | None = None,
) -> tuple[np.ndarray, Sequence[Sequence[str]]]:
    """The table and the actions, given each player's column of actions and K columns of payoffs.

    Without `actions`, they come in order of appearance. `place(i)` says where row i stands.
    """
    coded = list(map(Names.of, columns))
    rows = len(coded[0])
    spellings = [list(dict.fromkeys(column.spellings)) for column in coded]
    if actions is None:
        actions = spellings
        if math.prod(map(len, spellings)) > rows:  # Perhaps some names differ only in their letter case.
            actions = [_first_spellings(names) for names in spellings]
    indices = [_indices(*each, place) for each in zip(coded, actions, strict=True)]
    shape = tuple(map(len, actions))

    def profile(index: Iterable[int]) -> str:
        return brief(tuple(names[i] for names, i in zip(actions, index, strict=True)))

    if rows == math.prod(shape):
        positions = np.ravel_multi_index(indices, shape)
        if np.bincount(positions).max() == 1:
            table = np.empty_like(payoffs)
            for own, given in zip(table, payoffs, strict=True):
                own[positions] = given
            return table.reshape(-1, *shape), actions

    order = np.lexsort(indices[::-1])
    ordered = np.array(indices)[:, order]
    repeats = np.flatnonzero((ordered[:, 1:] == ordered[:, :-1]).all(axis=0))
    if repeats.size:
        first, second = order[repeats[0] : repeats[0] + 2]
        raise GamedynError(
            f"{place(second)}: the profile {profile(ordered[:, repeats[0]])} is repeated; it first came at "
            f"{place(first)}. Keep one."
        )
    present = set(zip(*ordered.tolist(), strict=True))
    profiles = enumerate(itertools.product(*map(range, shape)))
    position, missing = next((i, index) for i, index in profiles if index not in present)
    raise GamedynError(
        f"{place(order[min(position, rows - 1)])}: the profile {profile(missing)} is missing near here. "
        "Add it, or correct a misspelt action."
    )


def _first_spellings(names: list[str]) -> list[str]:
    first: dict[str, str] = {}
    for name in names:
        first.setdefault(_folded(name), name)
    return list(first.values())


def _indices(column: Names, names: Sequence[str], place: Callable[[int], str]) -> np.ndarray:
    if column.spellings == list(names):
        return column.codes
    positions = {_folded(name): i for i, name in enumerate(names)} | {n: i for i, n in enumerate(names)}
    found = [positions.get(name if name in positions else _folded(name), -1) for name in column.spellings]
    indices = np.array(found)[column.codes]
    if -1 in found:
        row = int(indices.argmin())
        raise GamedynError(f"{place(row)}: {unknown('action', column[row], names)}")
    return indices
