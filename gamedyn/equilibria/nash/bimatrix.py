"""Every equilibrium of a two-player game, from the vertices of its two best-response polytopes.

The method is that of Avis, Rosenberg, Savani and von Stengel (2010), "Enumeration of Nash equilibria for
two-player games": a pair of vertices is an equilibrium if each action is unplayed or a best response.
Row's actions have the first labels and Column's the rest.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

import numpy as np

from gamedyn.equilibria.nash.budget import Budget, OutOfWork
from gamedyn.equilibria.nash.masks import as_number, flip
from gamedyn.equilibria.nash.result import Findings, Piece, Strategy, normalised, pure_strategy
from gamedyn.equilibria.nash.tableau import Tableau, null_vector
from gamedyn.equilibria.nash.vertices import Vertices
from gamedyn.equilibria.nash.walking import VISITED, Walk, pair_up
from gamedyn.equilibria.nash.warming import Warming
from gamedyn.games.exact import as_fraction

MAX_PAIRS = 10**7

_pair_up = Warming(pair_up)


def best_response_polytope(replies: np.ndarray, budget: Budget) -> Tableau:
    """Weights on a player's actions under which no reply earns the opponent more than a fixed amount.

    `replies[j, i]` is the opponent's whole payoff, at least 0, for answering action i by j.
    """
    lift = max(replies.max(), 1)  # positive payoffs keep the polytope bounded
    return Tableau.of([[*row, 1] for row in (replies + lift).tolist()], budget)


def exact_strategy(replies: np.ndarray, support: list[int], tied: list[int]) -> Strategy:
    """The strategy at a feasible basis, from payoffs in floats. Only the basis's own are made exact."""
    if len(support) == 1:
        return pure_strategy(support[0], replies.shape[1])
    ratios = [as_fraction(replies.item(j, i)).as_integer_ratio() for j in tied for i in support]
    unit = math.lcm(*(denominator for _, denominator in ratios))
    payoffs, size = [numerator * (unit // denominator) for numerator, denominator in ratios], len(support)
    # Every tied reply earns what the first does.
    gaps = [
        [payoffs[start + i] - payoffs[i] for i in range(size)] for start in range(size, size * size, size)
    ]
    weights = dict(zip(support, null_vector(gaps), strict=True))
    return normalised([weights.get(action, 0) for action in range(replies.shape[1])])


def enumerate_equilibria(row: np.ndarray, column: np.ndarray, work: float) -> Findings:
    """The maximal Nash subsets, given each player's whole payoffs. If the work runs out, those among the
    vertices reached, which are the ones with small supports."""
    m, n = row.shape
    if m > n:
        swapped = enumerate_equilibria(column.T, row.T, work)
        return Findings([piece[::-1] for piece in swapped.pieces], swapped.doubt)
    findings = Findings()
    p = best_response_polytope(column.T, Budget(work * 0.5))
    xs, all_xs = _walked(p, list(range(m + n)), m + n)
    # Columns that are a best response at no vertex are never played, and cost a dimension each.
    answered = as_number(np.bitwise_or.reduce(xs.zeros[: xs.counts[VISITED]])) >> m
    played = [j for j in range(n) if answered >> j & 1 or not all_xs]
    labels = [m + j for j in played] + list(range(m))
    q = best_response_polytope(row[:, played], Budget(work * 0.5 + max(p.budget.left, 0)))
    ys, all_ys = _walked(q, labels, m + n)
    unplayed = np.zeros_like(ys.zeros[:1])
    for j in set(range(n)) - set(played):
        flip(unplayed, 0, m + j)
    for masks in ys.keys, ys.zeros:
        masks |= unplayed
    p.budget = q.budget = budget = Budget(work * 0.25 + max(q.budget.left, 0))

    @cache
    def x(vertex: int) -> Strategy:
        budget.spend(20 + 5 * m)
        return normalised(p.vertex(as_number(xs.keys[vertex]))[0])

    @cache
    def y(vertex: int) -> Strategy:
        budget.spend(20 + 5 * n)
        key = as_number(ys.keys[vertex])
        basis = sum((key >> label & 1) << variable for variable, label in enumerate(labels))
        weights = dict(zip(played, q.vertex(basis)[0], strict=True))
        return normalised([weights.get(j, 0) for j in range(n)])

    try:
        for own, other in maximal_bicliques(_pairs(xs, ys, m + n, budget), budget):
            piece: Piece = ([x(vertex) for vertex in own], [y(vertex) for vertex in other])
            budget.spend(30 + (len(own) + len(other)) * (m + n))
            findings.pieces.append(piece)
    except OutOfWork:
        findings.doubt = "There are too many equilibria to list within the cap on work."
    if not (all_xs and all_ys):
        findings.doubt = "The best-response polytopes have too many vertices to visit within the cap on work."
    return findings


def _walked(polytope: Tableau, labels: list[int], count: int) -> tuple[Walk, bool]:
    """The walk over a polytope, and whether it came to its end."""
    vertices, finished = Vertices(polytope, labels, count), False
    with suppress(OutOfWork):
        for _ in vertices.batches():
            pass
        finished = True
    return vertices.walk._replace(tableaux=vertices.walk.tableaux[:1].copy()), finished  # frees the ring


def _pairs(xs: Walk, ys: Walk, labels: int, budget: Budget) -> list[list[int]]:
    """The bases of the equilibria."""
    sizes = [int(walk.counts[VISITED]) for walk in (xs, ys)]
    ties = sum(int((w.zeros[:n] != w.keys[:n]).sum()) for w, n in zip((xs, ys), sizes, strict=True))
    plain_time = 5 * sum(sizes) * xs.keys.shape[1] + 0.2 * ties * max(sizes)
    pairs = np.empty((int(min(sizes[0] * sizes[1], budget.left, MAX_PAIRS)), 2), np.int32)
    count, work = _pair_up(plain_time, xs, ys, labels, float(budget.left), pairs)
    budget.spend(work + 0.5 * count)
    return pairs[:count].tolist()


def maximal_bicliques(pairs: list[list[int]], budget: Budget) -> Iterator[tuple[list[int], list[int]]]:
    """The maximal complete bipartite subgraphs. Their right sides are the intersections of neighbourhoods."""
    partners, backward = defaultdict(set), defaultdict(list)
    for x, y in pairs:
        partners[x].add(y)
        backward[y].append(x)
    sides = list(dict.fromkeys(map(frozenset, partners.values())))
    seen = set(sides)
    for side in sides:  # grows as it is read
        near = {x for y in side for x in backward[y]}
        budget.spend(len(near) * (1 + 0.1 * len(side)))
        shared = {x: side & partners[x] for x in near}
        yield [x for x in near if len(shared[x]) == len(side)], list(side)
        fresh = set(shared.values()) - seen
        seen |= fresh
        sides.extend(fresh)
