"""The choice of method for a game."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from weakref import WeakKeyDictionary

import numpy as np

from gamedyn.equilibria.nash.bimatrix import enumerate_equilibria
from gamedyn.equilibria.nash.budget import Budget, OutOfWork
from gamedyn.equilibria.nash.paths import lemke_howson_ends, logit_ends
from gamedyn.equilibria.nash.payoffs import check_game, stable_profiles
from gamedyn.equilibria.nash.reduction import Reduction, reduced
from gamedyn.equilibria.nash.result import Findings, NashEquilibria, Piece, assemble, pure_strategy
from gamedyn.equilibria.nash.small_games import small_game_equilibria
from gamedyn.equilibria.nash.subsets import as_piece, distinct, merged
from gamedyn.equilibria.nash.supports import search_supports
from gamedyn.equilibria.nash.zero_sum import looks_opposed, opposed_equilibria
from gamedyn.games.game import Game
from gamedyn.parameters import About, Parameter

WORK = 4e6
PATHS = 24
MAX_SUPPORTS = 4000
MAX_PROBABILITIES_OF_PURE = 200_000
MAX_PROFILES_NOT_WORTH_REDUCING = 64

_USUAL_EFFORT = 1.0
EFFORT = Parameter("effort", float, About(above=0, at_most=1000))
_solved: WeakKeyDictionary[Game, dict[float, NashEquilibria]] = WeakKeyDictionary()


def nash_equilibria(game: Game, effort: float = _USUAL_EFFORT) -> NashEquilibria:
    """The game's Nash equilibria: `.extreme`, `.exact`, `.components`, `.complete` and `.status`.

    `effort` multiplies the cap on work, which at 1 amounts to a few seconds. Work is counted, not timed, so
    the same call always gives the same answer. The result is kept for as long as the game is.
    """
    check_game(game)
    if effort is not _USUAL_EFFORT:  # checking takes as long as solving a small game
        effort = EFFORT.check(effort, "nash_equilibria")
    results = _solved.setdefault(game, {})
    if effort not in results:
        results[effort] = _equilibria(game, effort)
    return results[effort]


def _equilibria(game: Game, effort: float) -> NashEquilibria:
    tiny = math.prod(game.shape) <= MAX_PROFILES_NOT_WORTH_REDUCING
    if tiny and (found := small_game_equilibria(game, effort * WORK)):
        return found
    reduction = reduced(game)
    stays_large = len(reduction.shape) == 2 and math.prod(reduction.shape) > MAX_PROFILES_NOT_WORTH_REDUCING
    if stays_large and not looks_opposed(reduction) and (found := small_game_equilibria(game, effort * WORK)):
        return found
    return assemble(reduction.restored(_solve(reduction, effort)))


def _solve(reduction: Reduction, effort: float) -> Findings:
    shape, work = reduction.shape, effort * WORK
    tables = reduction.tables(reduction.comparable)
    if all((table == table.take([0], k)).all() for k, table in enumerate(tables)):
        return Findings([tuple([pure_strategy(a, n) for a in range(n)] for n in shape)])
    if len(shape) == 1:
        best = np.flatnonzero(tables[0] == tables[0].max()).tolist()
        return Findings([([pure_strategy(a, shape[0]) for a in best],)])
    findings = Findings(doubt="The game is too large to search completely.")
    if len(shape) == 2:
        if opposed := opposed_equilibria(reduction, work):
            return opposed
        if _may_enumerate(shape, effort):
            row, column = reduction.whole
            findings = enumerate_equilibria(row, column, work)
            if not findings.doubt:
                return findings
    elif math.prod(2**n - 1 for n in shape) <= MAX_SUPPORTS * effort:
        findings = search_supports(reduction.whole, Budget(work))
    if findings.doubt:
        findings.pieces += _pure_pieces(tables, findings)
        findings.pieces += _path_ends(reduction, effort, bool(findings.pieces))
    findings.pieces = distinct(findings.pieces)
    if reduction.fits_fractions:
        findings.pieces = merged(findings.pieces, reduction.whole, work / 4)
    if not findings.pieces:
        findings.doubt += " No equilibrium was found within the cap on work; raise effort."
    return findings


def _may_enumerate(shape: tuple[int, ...], effort: float) -> bool:
    """Whether enumeration has a chance: a random game's vertices roughly double with each action."""
    return min(shape) <= 20 + math.log2(effort) and math.prod(shape) <= 5000 * effort


def _pure_pieces(tables: list[np.ndarray], findings: Findings) -> list[Piece]:
    shape, profiles = tables[0].shape, stable_profiles(tables)
    limit = max(MAX_PROBABILITIES_OF_PURE // sum(shape), 1)
    if len(profiles) > limit:
        findings.doubt += f" Only {limit:,} pure equilibria are listed; pure_equilibria gives them all."
    return [
        tuple([pure_strategy(a, n)] for a, n in zip(profile, shape, strict=True))
        for profile in profiles[:limit].tolist()
    ]


def _path_ends(reduction: Reduction, effort: float, have_one: bool) -> Iterator[Piece]:
    """Equilibria at the ends of paths. The first may take far more work than the rest."""
    tables = [table for table, _ in reduction.rounded]
    whole = reduction.whole if reduction.fits_fractions else None
    ration = effort * WORK / 6
    budget = Budget(ration if have_one else 16 * ration)
    ends = logit_ends(tables, budget)
    if len(tables) == 2:
        ends = chain(lemke_howson_ends(tables, budget), ends)
    with suppress(OutOfWork):
        for profile in islice(filter(None, islice(ends, 20 * _paths(effort))), _paths(effort)):
            yield as_piece(profile, whole, Budget(math.inf))
            budget.left = min(budget.left, ration)


def _paths(effort: float) -> int:
    return math.ceil(PATHS * effort)
