"""Two-player games of pure conflict, whose equilibria are the pairs of optimal strategies."""

import numpy as np

from gamedyn.equilibria.nash.bimatrix import best_response_polytope
from gamedyn.equilibria.nash.budget import Budget, OutOfWork
from gamedyn.equilibria.nash.minimax import is_only_solution, minimax
from gamedyn.equilibria.nash.paths import largest_regret
from gamedyn.equilibria.nash.payoffs import ROUNDING
from gamedyn.equilibria.nash.reduction import MAX_PAYOFFS_MADE_EXACT, Reduction
from gamedyn.equilibria.nash.result import Findings, Strategy, normalised
from gamedyn.equilibria.nash.tableau import Tableau
from gamedyn.equilibria.nash.value import MAX_PROFILES_SOLVED_EXACTLY
from gamedyn.equilibria.nash.vertices import Vertices

MAX_VERTICES_OF_PARTIAL_FACE = 30
MAX_PROFILES_LEFT_TO_ENUMERATION = 200
MAX_REGRET = 1e-8


def looks_opposed(reduction: Reduction) -> bool:
    """Whether the two players' payoffs are opposite up to shift, scale and rounding."""
    (table, _), (other, _) = reduction.rounded
    return bool(np.ptp(table + other) <= _rounding(reduction))


def _rounding(reduction: Reduction) -> float:
    return 2 * (sum(error for _, error in reduction.rounded) + ROUNDING)


def opposed_equilibria(reduction: Reduction, work: float) -> Findings | None:
    """The equilibria of a game that `looks_opposed`; else None."""
    if not looks_opposed(reduction):
        return None
    (table, error), (other, _) = reduction.rounded
    budget, opposed = Budget(work), _exactly_opposed(reduction)
    if opposed and table.size <= MAX_PROFILES_SOLVED_EXACTLY and (faces := _optimal_faces(reduction, budget)):
        return faces
    if not opposed and table.size <= MAX_PROFILES_LEFT_TO_ENUMERATION:
        return None
    strategies = minimax(table)
    if strategies is None or largest_regret([table, other], list(strategies)) > MAX_REGRET:
        return None
    findings = Findings([tuple([tuple(strategy.tolist())] for strategy in strategies)])
    if is_only_solution(table, error, *strategies, mismatch=0 if opposed else 2 * _rounding(reduction)):
        return findings
    findings.doubt = "Linear programming found one equilibrium, but could not prove that it is the only one."
    return (opposed and reduction.fits_fractions and _optimal_faces(reduction, budget)) or findings


def _exactly_opposed(reduction: Reduction) -> bool:
    """Whether that is known: a large table of arbitrary floats takes too long to read as fractions."""
    first, second = reduction.tables(reduction.game.payoffs)
    if not reduction.game.unrounded:
        if (first == -second).all():
            return True
        if not reduction.fits_fractions and len(np.unique(first)) > MAX_PAYOFFS_MADE_EXACT:
            return False
    first, second = reduction.whole
    return bool((first + second == first.max()).all())


def _optimal_faces(reduction: Reduction, budget: Budget) -> Findings | None:
    """Both players' polytopes of optimal strategies in fractions; None if even one each is too much work."""
    row, column = reduction.whole
    try:
        optima = [best_response_polytope(replies, budget).with_largest_sum() for replies in (column.T, row)]
    except OutOfWork:
        return None
    (xs, all_xs), (ys, all_ys) = (_face(optimum, max(budget.left, 0) / 2) for optimum in optima)
    doubt = "The optimal strategies have too many vertices to list within the cap on work."
    return Findings([(xs, ys)], "" if all_xs and all_ys else doubt)


def _face(optimum: Tableau, work: float) -> tuple[list[Strategy], bool]:
    """The vertices reached from an optimum through columns that cost nothing, and whether that is all."""
    *rows, costs = optimum.rows
    count = len(optimum.nonbasic)
    free = [j for j in range(count) if not costs[j]]
    face = Tableau.of([[row[j] for j in (*free, -1)] for row in rows], Budget(work), optimum.scale)

    def strategy(z: list[int], scale: int) -> Strategy:
        weights = {optimum.nonbasic[j]: entry * optimum.scale for j, entry in zip(free, z, strict=True)}
        for variable, row in zip(optimum.basic, face.rows, strict=True):
            if variable < count:
                weights[variable] = row[-1] * scale - sum(a * b for a, b in zip(row, z, strict=False))
        return normalised([weights.get(action, 0) for action in range(count)])

    found = {0: strategy([0] * len(free), 1)}
    if free:
        try:
            for vertex, basis in Vertices(face):
                if vertex not in found:
                    face.budget.spend(count * (4 + 0.1 * len(free)))
                    found[vertex] = strategy(*face.vertex(basis))
        except OutOfWork:
            return list(dict.fromkeys(found.values()))[:MAX_VERTICES_OF_PARTIAL_FACE], False
    return list(dict.fromkeys(found.values())), True
