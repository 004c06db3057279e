"""Exact pivoting in whole numbers, whose divisions leave no remainder (Edmonds 1967, Bareiss 1968)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from gamedyn.equilibria.nash.budget import Budget


@dataclass
class Tableau:
    """The equations `scale * basic[i] + sum(rows[i][j] * nonbasic[j]) = rows[i][-1]` in variables >= 0.

    The first columns are variables 0 to n - 1 and the first rows' slacks follow them. A row beyond those of
    `basic` is an objective, which is carried along.
    """

    rows: list[list[int]]
    basic: list[int]
    nonbasic: list[int]
    scale: int
    budget: Budget

    @classmethod
    def of(cls, rows: list[list[int]], budget: Budget, scale: int = 1) -> Self:
        """The polytope {z >= 0: row[:-1] @ z <= row[-1] for every row}, at its vertex z = 0."""
        n = len(rows[0]) - 1
        return cls(rows, list(range(n, n + len(rows))), list(range(n)), scale, budget)

    def pivot(self, r: int, c: int) -> "Tableau":
        """The tableau in which the variables of row r and column c have changed places."""
        lead, scale = self.rows[r], self.scale
        if lead[c] < 0:
            lead, sign = [-entry for entry in lead], -1
        else:
            sign = 1
        p = lead[c]
        digits = p.bit_length() / 300
        self.budget.spend(3 + len(self.rows) * (1 + len(lead) * (0.12 + 0.5 * digits + 0.3 * digits**2)))
        rows = []
        for i, row in enumerate(self.rows):
            factor = row[c]
            if i == r:
                new = list(lead)
                new[c] = sign * scale
            else:
                new = [(a * p - factor * b) // scale for a, b in zip(row, lead, strict=True)]
                new[c] = -sign * factor
            rows.append(new)
        basic, nonbasic = list(self.basic), list(self.nonbasic)
        basic[r], nonbasic[c] = nonbasic[c], basic[r]
        return Tableau(rows, basic, nonbasic, p, self.budget)

    def leaving_row(self, c: int) -> int:
        """The row that first blocks column c. Ties are broken lexicographically, as if the bounds were
        raised by e, e^2, ..., which makes the polytope simple and loses none of its vertices."""
        rows = self.rows
        tied = [i for i in range(len(self.basic)) if rows[i][c] > 0]
        tied = self._least(tied, -1, c)
        slack = len(self.nonbasic)
        while len(tied) > 1:
            if slack in self.nonbasic:
                tied = self._least(tied, self.nonbasic.index(slack), c)
            else:
                tied = [i for i in tied if self.basic[i] != slack]
            slack += 1
        return tied[0]

    def _least(self, among: list[int], top: int, bottom: int) -> list[int]:
        """The rows with the least ratio of two columns."""
        least, best = among[:1], self.rows[among[0]]
        for i in among[1:]:
            row = self.rows[i]
            excess = row[top] * best[bottom] - best[top] * row[bottom]
            if excess < 0:
                least, best = [i], row
            elif excess == 0:
                least.append(i)
        return least

    def at(self, nonbasic: Sequence[int]) -> "Tableau":
        """The tableau of the basis that leaves out these variables."""
        tableau, out = self, set(nonbasic)
        for c, variable in enumerate(self.nonbasic):
            if variable not in out:
                r = next(i for i, basic in enumerate(tableau.basic) if basic in out and tableau.rows[i][c])
                tableau = tableau.pivot(r, c)
        return tableau

    def vertex(self, zeros: int) -> tuple[list[int], int]:
        """Numerators and denominator of z at the basis that leaves out the variables in this bit mask.

        It is asked of a first tableau, and solves only the square system that the basis needs.
        """
        support = [j for j in self.nonbasic if not zeros >> j & 1]
        tight = [row for row, slack in zip(self.rows, self.basic, strict=True) if zeros >> slack & 1]
        z = [0] * len(self.nonbasic)
        if not support:
            return z, 1
        square = Tableau.of([[row[j] for j in (*support, -1)] for row in tight], self.budget, self.scale)
        solved = square.at(square.basic)
        for variable, row in zip(solved.basic, solved.rows, strict=True):
            z[support[variable]] = row[-1]
        return z, solved.scale

    def point(self) -> list[int]:
        """The numerators of z at this basis, over `scale`."""
        values = {variable: row[-1] for variable, row in zip(self.basic, self.rows, strict=False)}
        return [values.get(variable, 0) for variable in range(len(self.nonbasic))]

    def with_largest_sum(self) -> "Tableau":
        return self.maximising([1] * len(self.nonbasic))

    def maximising(self, gains: Sequence[int]) -> "Tableau":
        """A tableau that maximises `gains @ z`; its last row holds the reduced costs and that maximum."""
        rows, count = self.rows[: len(self.basic)], len(gains)
        objective = [-gains[v] * self.scale if v < count else 0 for v in self.nonbasic] + [0]
        for v, row in zip(self.basic, rows, strict=True):
            if v < count:
                objective = [cost + gains[v] * entry for cost, entry in zip(objective, row, strict=True)]
        tableau = Tableau([*rows, objective], self.basic, self.nonbasic, self.scale, self.budget)
        while (steepest := min(tableau.rows[-1][:-1])) < 0:
            c = tableau.rows[-1].index(steepest)
            tableau = tableau.pivot(tableau.leaving_row(c), c)
        return tableau


def null_vector(rows: list[list[int]]) -> list[int]:
    """A whole solution of `rows @ z = 0`, not 0, for independent rows that are one fewer than the columns."""
    columns = len(rows) + 1
    tableau = Tableau(
        rows, list(range(columns, columns + len(rows))), list(range(columns)), 1, Budget(math.inf)
    )
    for r in range(len(rows)):
        row, nonbasic = tableau.rows[r], tableau.nonbasic
        tableau = tableau.pivot(r, next(c for c in range(columns) if row[c] and nonbasic[c] < columns))
    free, z = tableau.nonbasic.index(min(tableau.nonbasic)), [tableau.scale] * columns
    for variable, row in zip(tableau.basic, tableau.rows, strict=True):
        z[variable] = -row[free]
    return z
