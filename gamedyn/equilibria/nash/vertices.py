"""Every vertex of a polytope, exactly, at close to the speed of floating point.

The walk pivots in floats that carry a bound on their error. Where the bounds do not settle a ratio test, that
basis is redone in whole numbers.
"""

from collections import deque
from collections.abc import Iterator

import numpy as np

from gamedyn.equilibria.nash import walking
from gamedyn.equilibria.nash.bounded import UNDERFLOW
from gamedyn.equilibria.nash.masks import as_number, flip, words_for
from gamedyn.equilibria.nash.payoffs import ROUNDING
from gamedyn.equilibria.nash.tableau import Tableau
from gamedyn.equilibria.nash.walking import CLOSED, FOUND, INDEXED, KEPT, VISITED
from gamedyn.equilibria.nash.warming import Warming

BASES_PER_CALL = 256

_advance = Warming(walking.advance)


class Vertices:
    """The search for a polytope's vertices. Its variables have `labels`, out of `count`; by default, their
    own numbers."""

    def __init__(self, first: Tableau, labels: list[int] | None = None, count: int = 0) -> None:
        labels = labels or list(range(len(first.basic) + len(first.nonbasic)))
        self._first, self._exact = first, deque([(0, first)])
        self.walk = walking.blank_walk(
            len(first.basic), np.array(labels), words_for(count or len(labels)), 64, 4
        )
        self.walk.tableaux[0], self.walk.scales[0] = _rounded(first)
        walking.begin(self.walk)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        """The zeros and the key of each basis. A degenerate vertex may come more than once."""
        for bases in self.batches():
            for basis in bases:
                yield as_number(self.walk.zeros[basis]), as_number(self.walk.keys[basis])

    def batches(self) -> Iterator[range]:
        """Walk on while the budget lasts, giving the numbers of the bases visited."""
        counts, budget, settled = self.walk.counts, self._first.budget, False
        plain_time = walking.plain_time_per_basis(len(self._first.basic), len(self._first.nonbasic))
        while counts[VISITED] < counts[FOUND]:
            visited, found = int(counts[VISITED]), int(counts[FOUND])
            # Where floats have just failed they are likely to again, and the call to end at once.
            size = min(found - visited, 4 if settled else BASES_PER_CALL)
            status = _advance(size * plain_time, self.walk, visited + size, settled)
            yield range(visited, counts[VISITED])
            budget.left -= 10 + (counts[FOUND] - found) * walking.work_per_basis(self.walk)
            counts[CLOSED] = budget.left < 0  # the bases already found are paid for
            if settled := status == walking.IN_DOUBT:
                self._redo()
            elif status == walking.NO_ROOM_FOR_BASES:
                self._add_room_for_bases()
            elif status == walking.NO_ROOM_FOR_TABLEAUX:
                self._add_room_for_tableaux()
        budget.spend(0)

    def _add_room_for_bases(self) -> None:
        names, self.walk.counts[INDEXED] = ["keys", "zeros", "steps", "lookup"], 0
        self.walk = self.walk._replace(
            **{name: np.concatenate([getattr(self.walk, name)] * 2) for name in names}
        )

    def _add_room_for_tableaux(self) -> None:
        """Double the ring. A slot's count stays the same, and its place is that count modulo the length."""
        slots = len(self.walk.scales)
        lap, split = divmod(int(self.walk.counts[KEPT]), slots)
        for name in "tableaux", "scales", "variables":
            old = getattr(self.walk, name)
            new = np.empty((2, *old.shape), old.dtype)
            new[lap % 2, :split], new[1 - lap % 2, split:] = old[:split], old[split:]
            self.walk = self.walk._replace(**{name: new.reshape(2 * slots, *old.shape[1:])})

    def _redo(self) -> None:
        """Replace the basis in hand by the rounding of its exact tableau, and settle it in whole numbers."""
        walk, exact = self.walk, self._exact
        basis, slot = walk.counts[VISITED], walk.counts[KEPT] % len(walk.scales)
        parent, _, r, c = walk.steps[basis].tolist()
        while basis and exact and exact[0][0] < parent:
            exact.popleft()
        if basis and exact and exact[0][0] == parent:
            tableau = exact[0][1].pivot(r, c)
        else:
            tableau = self._first.at(walk.variables[slot, : len(walk.leaving)].tolist())
        exact.append((basis, tableau))
        self._first.budget.spend(10 + 0.25 * walk.tableaux[slot].size)
        walk.tableaux[slot], walk.scales[slot] = _rounded(tableau)
        walk.variables[slot] = tableau.nonbasic + tableau.basic
        walk.leaving[:] = [tableau.leaving_row(c) for c in range(len(walk.leaving))]
        walk.zeros[basis] = walk.keys[basis]
        for variable, row in zip(tableau.basic, tableau.rows, strict=True):
            if not row[-1]:
                flip(walk.zeros, basis, walk.labels[variable])


def _rounded(tableau: Tableau) -> tuple[np.ndarray, float]:
    try:
        values = np.array([[entry / tableau.scale for entry in row] for row in tableau.rows])
    except OverflowError:  # no comparison with NaN is certain, so the walk goes on exactly
        values = np.full((len(tableau.rows), len(tableau.rows[0])), np.nan)
    scale = float(tableau.scale) if tableau.scale < 2**53 else np.inf
    return np.array([values, ROUNDING * abs(values) + UNDERFLOW]), scale
