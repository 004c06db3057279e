"""Solving a matrix game inside a kernel, by the simplex method on memory that the rule declares."""

import math

from gamedyn.engine.blocks import anywhere, copy_where, spanned
from gamedyn.engine.lanes import Frame, Lanes, State, Vector, add_at, fill, fma, normalise, where

NEGLIGIBLE = 1e-11
PIVOTS_PER_ACTION = 50
NONE = -1.0  # in place of a row or a column


def matrix_game_memory(n: int, m: int) -> dict[str, State]:
    """For n actions against m. Write the loss of i against j to `me.game[j * n + i]`, and call `solve`."""
    solution = State(n + m, scratch=True)
    sizes = {"game": m * n, "basic": m, "nonbasic": n, "lead": n + 1, "factors": m + 1}
    return {name: State(size, scratch=True) for name, size in sizes.items()} | {
        "tableau": State(m + 1, n + 1, scratch=True),
        "solution": solution,
        "minimax": solution[:n],
        "counter": solution[n:],
    }


def solve(me: Frame, sign: float, wanted: Lanes, p: Vector) -> None:
    """Where wanted, write a minimax strategy of `sign * me.game` to `p`, and the opponent's to `me.counter`.

    With the losses moved into [1, 2], p is proportional to the x >= 0 that maximises sum(x) subject to
    tableau @ x <= 1, and the opponent's strategy to the duals.
    """
    tableau, n, m, going = me.tableau, len(p), len(me.counter), wanted
    _start(me, sign, n, m)
    for pivots in range(PIVOTS_PER_ACTION * (n + m)):
        # The most negative cost is quick, and Bland's rule, which takes over, cannot cycle.
        column, enters = _entering(tableau[m], me.nonbasic, pivots > 5 * (n + m))
        going = going & (column != NONE)
        if not anywhere(going):
            break
        row, leaves = _leaving(me, max(column, 0.0))
        going = going & (row != NONE)
        _pivot(me, where(going, row, NONE), where(going, column, NONE), enters, leaves)
    fill(me.solution, 0.0)
    for j in range(m):
        add_at(me.solution, me.basic[j], where(me.basic[j] < n, max(tableau[j, n], 0.0), 0.0))
    for i in range(n):
        add_at(me.solution, me.nonbasic[i], where(me.nonbasic[i] >= n, max(tableau[m, i], 0.0), 0.0))
    normalise(me.minimax)
    normalise(me.counter)
    copy_where(wanted, me.minimax, p)


def _start(me: Frame, sign: float, n: int, m: int) -> None:
    tableau, low, high = me.tableau, math.inf, -math.inf
    for k in range(len(me.game)):
        low, high = min(low, me.game[k]), max(high, me.game[k])
    best, scale = low if sign > 0 else high, where(high - low > 1e-300, sign / (high - low), 0.0)
    for j in range(m):
        for i in range(n):
            tableau[j, i] = fma(me.game[j * n + i] - best, scale, 1.0)
        tableau[j, n], me.basic[j] = 1.0, n + j
    for i in range(n):
        tableau[m, i], me.nonbasic[i] = -1.0, i
    tableau[m, n] = 0.0


def _entering(costs: Vector, labels: Vector, by_label: bool) -> tuple[Lanes, Lanes]:
    """A column that would improve the solution, and its label."""
    column, least, label = NONE, math.inf, NONE
    for i in range(len(labels)):
        rank = labels[i] if by_label else costs[i]
        better = (costs[i] < -NEGLIGIBLE) & (rank < least - NEGLIGIBLE)
        column, least = where(better, float(i), column), where(better, rank, least)
        label = where(better, labels[i], label)
    return column, label


def _leaving(me: Frame, column: Lanes) -> tuple[Lanes, Lanes]:
    """The row that first stops the column from growing, and its label. The column is left in `me.factors`."""
    tableau, factors, n = me.tableau, me.factors, len(me.nonbasic)
    for i in spanned(column):
        copy_where(column == i, tableau[:, i], factors)
    row, least, label = NONE, math.inf, math.inf
    for j in range(len(me.basic)):
        ratio = max(tableau[j, n], 0.0) / factors[j]
        tighter = (ratio < least - 1e-14) | ((ratio <= least + 1e-14) & (me.basic[j] < label))
        better = tighter & (factors[j] > 100 * NEGLIGIBLE)
        row, least = where(better, float(j), row), where(better, ratio, least)
        label = where(better, me.basic[j], label)
    return row, label


def _pivot(me: Frame, row: Lanes, column: Lanes, enters: Lanes, leaves: Lanes) -> None:
    """Exchange a basic variable for a nonbasic one. With their row and column emptied, that is the
    subtraction of `factors` times `lead`, and `lead` is 0 for a replicate that has finished."""
    tableau, lead, factors, pivot = me.tableau, me.lead, me.factors, math.inf
    for j in spanned(max(row, 0.0)):
        here = row == j
        for i in range(len(lead)):
            lead[i], tableau[j, i] = where(here, tableau[j, i], lead[i]), where(here, 0.0, tableau[j, i])
        pivot, factors[j] = where(here, factors[j], pivot), where(here, -1.0, factors[j])
        me.basic[j] = where(here, enters, me.basic[j])
    scale, n = 1 / pivot, len(me.nonbasic)
    for i in range(n):
        lead[i] = where(column == i, scale, lead[i] * scale)
        me.nonbasic[i] = where(column == i, leaves, me.nonbasic[i])
    lead[n] *= scale
    for j in range(len(factors)):
        factor = -factors[j]
        for i in range(len(lead)):
            tableau[j, i] = fma(factor, lead[i], where(column == i, 0.0, tableau[j, i]))
