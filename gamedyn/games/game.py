"""A finite game in normal form."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from gamedyn.errors import GamedynError, brief, unknown
from gamedyn.files import PathLike
from gamedyn.games.claims import read_claims
from gamedyn.games.exact import as_fraction, whole_shortfalls
from gamedyn.games.feedback import read_feedback
from gamedyn.games.numerals import blocks_of, map_distinct, number_texts
from gamedyn.games.tables import as_names, as_table, check_size, size_text, subscript
from gamedyn.parameters import whole_number

MAX_WHOLE_LOSS = 2**42
# Looking for the fraction behind a float is slow, and pointless in a table too large for people to read.
MAX_READABLE_VALUES = 2000


def default_players(count: int) -> tuple[str, ...]:
    return ("Row", "Column") if count == 2 else tuple(f"Player {k + 1}" for k in range(count))


def default_actions(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(1, count + 1)))


class Game:
    """K players and a table of shape (K, N1, ..., NK) with each one's payoff at every profile of actions.

    Payoffs may be floats, integers of any size, fractions, or text such as "2/3". Two games are equal when
    their exact payoffs and the names of their players and actions are. `name` is what `load_game` was given,
    and is empty for a game made in Python. `feedback` maps players to their signals under partial monitoring.
    """

    name = ""
    kind: ClassVar[str] = "table"
    changes = False
    """Whether the payoffs depend on the round."""
    lists_actions = True
    """Otherwise some player has too many routes, and its `actions` are the edges that they are made of."""

    def __init__(
        self,
        payoffs: Any,
        players: Iterable[Any] | None = None,
        actions: Iterable[Iterable[Any]] | None = None,
        title: str = "",
        *,
        description: str = "",
        source: str = "",
        tags: Sequence[str] = (),
        claims: Mapping[str, Any] | None = None,
        feedback: Mapping[Any, Any] | None = None,
    ) -> None:
        table = as_table(payoffs, subscript("payoffs"))
        if _has_cells(payoffs, table):
            raise GamedynError(
                f"The payoffs look like a tuple for each cell, such as {brief(payoffs[0][0])}. Give one "
                "whole table for each player: [A, B] in nested lists, or np.moveaxis(cells, -1, 0)."
            )
        if table.ndim < 2 or len(table) != table.ndim - 1:
            raise GamedynError(
                f"Payoffs must have shape (K, N1, ..., NK), one table per player, not {table.shape}. "
                "For two players with matrices A and B, give [A, B]."
            )
        self.shape: tuple[int, ...] = table.shape[1:]
        check_size(self.shape)
        self._given = table if table.dtype == object else None
        self.payoffs = np.add(table.astype(np.float64, copy=False), 0.0, order="C")  # Makes -0.0 into 0.0.
        self.payoffs.flags.writeable = False
        if float(self.payoffs.max()) - float(self.payoffs.min()) == np.inf:
            raise GamedynError("The payoffs differ by more than 1e308, which overflows. Rescale them.")

        count = len(self.shape)
        self.players = default_players(count) if players is None else as_names(players, count, "players")
        self.actions = self._name_actions(actions)
        self._annotate(title, description, source, tags)
        self.claims = read_claims(claims or {}, self.actions)
        self.feedback = read_feedback({} if feedback is None else feedback, self.players, self.shape)

    def _annotate(
        self, title: str, description: str = "", source: str = "", tags: Sequence[str] = ()
    ) -> None:
        self.title, self.description, self.source = (
            str(text or "").strip() for text in (title, description, source)
        )
        self.tags = (tags,) if isinstance(tags, str) else tuple(map(str, tags))

    def _name_actions(self, actions: Any) -> tuple[tuple[str, ...], ...]:
        if actions is None:
            return tuple(map(default_actions, self.shape))
        lists = list(actions) if isinstance(actions, Iterable) else []
        if len(lists) != len(self.shape):
            raise GamedynError(
                f"actions must be {len(self.shape)} lists of names, one per player, not {brief(actions)}."
            )
        return tuple(
            as_names(names, count, f"actions of {brief(player)}")
            for names, count, player in zip(lists, self.shape, self.players, strict=True)
        )

    @classmethod
    def from_losses(cls, losses: Any, *names: Any, **details: Any) -> Self:
        """The game in which each player's payoff is minus its loss."""
        return cls(-as_table(losses, subscript("losses")), *names, **details)

    @classmethod
    def from_function(
        cls, payoffs: Callable[..., Iterable[Any]], actions: Iterable[Iterable[Any] | int], **details: Any
    ) -> Self:
        """The game in which `payoffs(a1, ..., aK)` gives the K payoffs when each player k plays ak.

        `actions` lists each player's actions, which may be any values; a count n stands for 0, ..., n - 1.

        >>> Game.from_function(lambda a, b: (a * (6 - a - b), b * (6 - a - b)), [range(4), range(4)]).shape
        (4, 4)
        """
        try:
            choices: list[Any] = [range(a) if isinstance(a, int | np.integer) else a for a in actions]
            choices = [each if isinstance(each, range) else list(each) for each in choices]
        except TypeError:
            raise GamedynError(f"actions must hold a list for each player, not {brief(actions)}.") from None
        shape = [len(each) for each in choices]
        check_size(shape)
        entries: list[Any] = []
        for profile in itertools.product(*choices):
            result = payoffs(*profile)
            row = list(result) if isinstance(result, Iterable) and not isinstance(result, str) else [result]
            if len(row) != len(shape):
                raise GamedynError(
                    f"The function gave {brief(result)} at {brief(profile)}. Return {len(shape)} payoffs."
                )
            entries += row

        def place(index: tuple[int, ...]) -> str:
            at = np.unravel_index(index[0] // len(shape) if index else 0, shape)
            return f"The payoffs at {brief(tuple(each[i] for each, i in zip(choices, at, strict=True)))}"

        table = as_table(entries, place).reshape(*shape, -1)
        return cls(np.moveaxis(table, -1, 0), actions=choices, **details)

    @property
    def profiles(self) -> int:
        return math.prod(self.shape)

    @property
    def has_table(self) -> bool:
        """Whether `payoffs` exists."""
        return True

    @property
    def has_expected_payoffs(self) -> bool:
        """Whether mixed strategies have one expected payoff, and it can be worked out."""
        return not self.changes

    def player_index(self, player: int | str) -> int:
        """The position of a player given by name, or counted from 0."""
        if not isinstance(player, str):
            return whole_number("player", player, at_most=len(self.shape) - 1)
        if player not in self.players:
            raise unknown("player", player, self.players)
        return self.players.index(player)

    def require_table(self) -> None:
        """Refuse if the game has no `payoffs`."""

    def require_joint(self) -> None:
        """Refuse if the game's joint play cannot be a table."""

    def expanded(self) -> "Game":
        """The same game as a payoff table."""
        return self

    def stored(self) -> "Game":
        """What a file holds of this game."""
        return self

    def structure(self) -> dict[str, Any] | None:
        """What a file holds in place of a payoff table, if anything."""
        return None

    def name_actions(self, player: int, numbers: np.ndarray) -> np.ndarray:
        return np.array(self.actions[player], object)[numbers]

    @cached_property
    def unrounded(self) -> dict[int, Fraction]:
        """The given numbers that their floats do not stand for, by position in the flattened table."""
        if self._given is None:
            return {}
        given = self._given.ravel().tolist()
        exact = {number for number in given if not isinstance(number, float)}
        lost = {number for number in exact if as_fraction(float(number)) != number}
        return {
            i: Fraction(x) for i, x in enumerate(given) if lost and not isinstance(x, float) and x in lost
        }

    @cached_property
    def exact_payoffs(self) -> np.ndarray:
        """The payoffs as an array of `Fraction`."""
        exact = map_distinct(as_fraction, self.payoffs)
        exact.flat[list(self.unrounded)] = list(self.unrounded.values())
        exact.flags.writeable = False
        return exact

    def payoff_texts(self, fractions: bool = True) -> np.ndarray:
        """The payoffs as text that reads back exactly. Without `fractions`, 2/3 is written as its float."""
        return next(self.text_blocks(lambda table: table[None], fractions))[0]

    def text_blocks(
        self, as_rows: Callable[[np.ndarray], np.ndarray], fractions: bool = True
    ) -> Iterator[np.ndarray]:
        """`as_rows(payoff_texts(fractions))`, a few rows at a time."""
        table = self.payoffs
        fractions = fractions and self._has_few_values
        if self.unrounded:
            table = table.astype(object)
            table.flat[list(self.unrounded)] = list(self.unrounded.values())
        return (number_texts(block, fractions) for block in blocks_of(as_rows(table)))

    @cached_property
    def _has_few_values(self) -> bool:
        return len(np.unique(self.payoffs)) <= MAX_READABLE_VALUES

    @cached_property
    def payoff_ranges(self) -> np.ndarray:
        """Each player's highest payoff minus its lowest, or 1 where that is 0."""
        ranges = np.ptp(self.payoffs.reshape(len(self.shape), -1), axis=1)
        return np.where(ranges > 0, ranges, 1.0)

    def whole_losses(self, player: int) -> tuple[np.ndarray, float] | None:
        """The player's shortfall from its best payoff as whole numbers, and the payoff that 1 stands for.

        None if the numbers would be too large for their sums to stay exact in floats.
        """
        table = self.exact_payoffs if self.unrounded else self.payoffs
        values, where = np.unique(table[player].ravel(), return_inverse=True)
        whole = whole_shortfalls(values, MAX_WHOLE_LOSS)
        return None if whole is None else (whole[0][where].reshape(self.shape), float(whole[1]))

    def save(self, path: PathLike, **options: Any) -> None:
        """Write the game in the format of the extension: toml, nfg, gam, csv, npz, tex, md or html."""
        from gamedyn.games.formats import save_game

        save_game(self, path, **options)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Game):
            return NotImplemented
        return (
            (self.players, self.actions) == (other.players, other.actions)
            and np.array_equal(self.payoffs, other.payoffs)
            and self.unrounded == other.unrounded
        )

    def __hash__(self) -> int:
        return hash((self.players, self.shape, self.payoffs.ravel()[:1000].tobytes()))

    def __repr__(self) -> str:
        label = self.title or self.name
        return f"<Game {brief(label) + ' ' if label else ''}{size_text(self.shape)}>"

    def _repr_html_(self) -> str:
        from gamedyn.games.formats.display import preview_html

        return preview_html(self)


def _has_cells(given: Any, table: np.ndarray) -> bool:
    """Whether these are lists of lists of pairs, which in a 2x2 game have the shape of two tables."""
    nested = table.ndim == 3 and table.size > 0 and isinstance(given, list) and isinstance(given[0], list)
    return nested and isinstance(given[0][0], tuple) and table.shape[-1] == 2
