"""Kernels for the walk over a polytope's bases, breadth first, and for pairing two polytopes' vertices.

Each variable has a label. A basis's *key* holds the labels of its nonbasic variables, and its *zeros*, which
name the vertex, those of all that are 0 there. A degenerate vertex may have several bases.
"""

from typing import NamedTuple

import numpy as np

from gamedyn.equilibria.nash.bounded import (
    DOUBT,
    ERROR,
    VALUE,
    clear_leaving_row,
    close_leaving_row,
    invert_bounds,
    pivot,
    sign,
)
from gamedyn.equilibria.nash.masks import WORD, alike, clear, flip, has, slot_for

VISITED, FOUND, KEPT, INDEXED, CLOSED = range(5)
PARENT, SLOT, ROW, COLUMN = range(4)
PAUSED, IN_DOUBT, NO_ROOM_FOR_BASES, NO_ROOM_FOR_TABLEAUX = range(4)


class Walk(NamedTuple):
    """A walk's memory. Bases are numbered as they are found, and visited in that order."""

    labels: np.ndarray
    # Bases VISITED and FOUND, tableaux KEPT so far, whether the keys are INDEXED, and whether it is CLOSED to
    # new bases.
    counts: np.ndarray
    # For each basis:
    keys: np.ndarray
    zeros: np.ndarray  # until it is visited, the labels by which it leads back to bases that have been
    steps: np.ndarray  # its PARENT, the count of that one's SLOT, and the pivot's ROW and COLUMN
    lookup: np.ndarray  # a hash table of the keys
    # A ring of slots for the basis in hand and those with children to visit:
    tableaux: np.ndarray
    scales: np.ndarray
    variables: np.ndarray  # the columns', then the rows'
    # For the basis in hand:
    leaving: np.ndarray  # the row that blocks each column, or -1 if it leads back
    inverses: np.ndarray


def blank_walk(rows: int, labels: np.ndarray, words: int, bases: int, slots: int) -> Walk:
    """Room for these numbers of bases and slots, which are powers of 2. The first tableau goes in slot 0."""
    columns = len(labels) - rows
    keys, zeros = np.empty((2, bases, words), np.int64)
    return Walk(
        labels=labels,
        counts=np.zeros(5, np.int64),
        keys=keys,
        zeros=zeros,
        steps=np.empty((bases, 4), np.int32),
        lookup=np.empty(2 * bases, np.int32),
        tableaux=np.empty((slots, 2, rows, columns + 1)),
        scales=np.empty(slots),
        variables=np.empty((slots, columns + rows), np.int32),
        leaving=np.empty(columns, np.int64),
        inverses=np.empty((rows, 3)),
    )


def work_per_basis(walk: Walk) -> float:
    _, _, rows, width = walk.tableaux.shape
    return 0.03 * rows * width + 0.05 * width * walk.keys.shape[1]


def plain_time_per_basis(rows: int, columns: int) -> float:
    return 20 + 7 * columns + 1.8 * rows * (columns + 1)


def begin(walk: Walk) -> None:
    for word in range(walk.keys.shape[1]):
        walk.keys[0, word] = walk.zeros[0, word] = 0
    for variable in range(len(walk.labels)):
        walk.variables[0, variable] = variable
        if variable < len(walk.leaving):
            flip(walk.keys, 0, walk.labels[variable])
    walk.counts[VISITED] = walk.counts[INDEXED] = walk.counts[KEPT] = walk.steps[0, SLOT] = 0
    walk.counts[FOUND] = 1


def advance(walk: Walk, stop: int, settled: bool) -> int:
    """Visit the bases before `stop`, and say why it ends. A basis that is IN_DOUBT stays in hand, for the
    caller to write its zeros and leaving rows and call again with `settled`."""
    counts, steps, slots = walk.counts, walk.steps, len(walk.scales)
    if not counts[INDEXED]:
        clear(walk.lookup)
        for basis in range(counts[FOUND]):
            walk.lookup[slot_for(walk.lookup, walk.keys, basis)] = basis
        counts[INDEXED] = 1
    while counts[VISITED] < min(stop, counts[FOUND]):
        basis, slot = counts[VISITED], counts[KEPT] & slots - 1
        if counts[FOUND] + len(walk.leaving) >= len(steps):
            return NO_ROOM_FOR_BASES
        if counts[KEPT] - steps[basis, SLOT] >= slots:
            return NO_ROOM_FOR_TABLEAUX
        if not settled:
            if basis:
                _step(walk, steps[basis, SLOT] & slots - 1, steps[basis, ROW], steps[basis, COLUMN], slot)
            if not _settle(walk, basis, slot):
                return IN_DOUBT
        if not counts[CLOSED]:
            _find_neighbours(walk, basis, slot)
        counts[VISITED], settled = basis + 1, False
    return PAUSED


def _step(walk: Walk, parent: int, r: int, c: int, slot: int) -> None:
    variables, row = walk.variables, len(walk.leaving) + r
    walk.scales[slot] = pivot(walk.tableaux[parent], walk.scales[parent], r, c, walk.tableaux[slot])
    for place in range(variables.shape[1]):
        variables[slot, place] = variables[parent, place]
    variables[slot, c], variables[slot, row] = variables[parent, row], variables[parent, c]


def _settle(walk: Walk, basis: int, slot: int) -> bool:
    """Write the leaving rows and the zeros, if floats prove them."""
    tableau, scale, variables = walk.tableaux[slot], walk.scales[slot], walk.variables[slot]
    columns, simple = len(walk.leaving), invert_bounds(tableau, walk.inverses)
    for c in range(columns):
        r = -1
        if not has(walk.zeros, basis, walk.labels[variables[c]]):
            if simple:
                r = clear_leaving_row(tableau, walk.inverses, c)
            if r < 0:
                r = close_leaving_row(tableau, scale, variables, c)
            if r < 0:
                return False
        walk.leaving[c] = r
    for word in range(walk.keys.shape[1]):
        walk.zeros[basis, word] = walk.keys[basis, word]
    for i in range(0 if simple else tableau.shape[1]):
        level = sign(tableau[VALUE, i, columns], tableau[ERROR, i, columns], scale)
        if level == DOUBT:
            return False
        if level == 0:
            flip(walk.zeros, basis, walk.labels[variables[columns + i]])
    return True


def _find_neighbours(walk: Walk, basis: int, slot: int) -> None:
    keys, steps, columns, new = walk.keys, walk.steps, len(walk.leaving), walk.counts[FOUND]
    for c in range(columns):
        r = walk.leaving[c]
        if r >= 0:
            left = walk.labels[walk.variables[slot, columns + r]]
            word = 0
            while word < keys.shape[1]:
                keys[new, word], walk.zeros[new, word] = keys[basis, word], 0
                word += 1
            flip(keys, new, walk.labels[walk.variables[slot, c]])
            flip(keys, new, left)
            entry = slot_for(walk.lookup, keys, new)
            if walk.lookup[entry] < 0:
                steps[new, PARENT], steps[new, SLOT] = basis, walk.counts[KEPT]
                steps[new, ROW], steps[new, COLUMN] = r, c
                walk.lookup[entry] = new
                new += 1
            if walk.lookup[entry] > basis:
                flip(walk.zeros, walk.lookup[entry], left)
    walk.counts[KEPT] += new > walk.counts[FOUND]
    walk.counts[FOUND] = new


def _list_vertices(walk: Walk) -> tuple[int, int]:
    """End a walk: index it by zeros, and list in its steps a basis for each vertex but the origin.

    Returns how many there are, and how many of them, which come first, are degenerate.
    """
    listed, count, degenerate = walk.steps, 0, 0
    clear(walk.lookup)
    for basis in range(1, walk.counts[VISITED]):
        entry = slot_for(walk.lookup, walk.zeros, basis)
        if walk.lookup[entry] < 0:
            walk.lookup[entry] = listed[count, 0] = basis
            if not alike(walk.zeros, basis, walk.keys, basis):
                listed[count, 0], listed[degenerate, 0] = listed[degenerate, 0], basis
                degenerate += 1
            count += 1
    return count, degenerate


def pair_up(p: Walk, q: Walk, labels: int, work: float, pairs: np.ndarray) -> tuple[int, float]:
    """Write the pairs of bases whose vertices have every label between them. Returns their number and the
    work done, or no pairs and infinity if they would need more room or more work than there is."""
    (xs, degenerate_xs), (ys, degenerate_ys) = _list_vertices(p), _list_vertices(q)
    count, wanted, words = 0, q.counts[VISITED], p.zeros.shape[1]
    cost = 0.002 * words * (degenerate_xs * ys + degenerate_ys * xs)
    if cost > work:
        return 0, np.inf
    for position in range(xs):
        x = p.steps[position, 0]
        for word in range(words):
            q.zeros[wanted, word] = ~p.zeros[x, word] & (1 << min(labels - word * WORD, WORD)) - 1
        # Only a vertex with more zeros than its dimension can meet more than its exact complement.
        simple = position >= degenerate_xs
        rivals = degenerate_ys if simple else ys
        complement = q.lookup[slot_for(q.lookup, q.zeros, wanted)] if simple else -1
        for rival in range(rivals + (complement >= 0)):
            y, word = q.steps[rival, 0] if rival < rivals else complement, 0
            while word < words and not q.zeros[wanted, word] & ~q.zeros[y, word]:
                word += 1
            if word == words:
                if count == len(pairs):
                    return 0, np.inf
                pairs[count, 0], pairs[count, 1] = x, y
                count += 1
    return count, cost
