"""Branch and bound for the nearest product distribution in a Nash subset.

A cell gives each player a polytope of strategies. Its product distributions lie in the convex hull of its
corners, the products of one vertex each. The distance to that hull bounds the cell from below, the marginals
of the nearest mixture bound it from above, and the two differ by the square of the cell's size.
The cells of all the points are worked on together, as arrays, but no point's search depends on another's.
"""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from gamedyn.equilibria.interrupts import heed
from gamedyn.equilibria.joints import marginals_of, product_of
from gamedyn.equilibria.merging import Merger
from gamedyn.equilibria.projections import Projection, from_l1, hull_weights, length, onto_hull

CLOSE_ENOUGH = 5e-7
CELL_OVERHEAD = {"l1": 100, "linf": 300, "l2": 1000}  # work per cell, beyond one unit per matrix entry
MAX_WORK = 5e7  # on one point
WORK_TIMES_WIDTH = 6e4  # of a bracket, at which its search ends
ENTRIES_AT_ONCE = 2**19
SPLITS_AT_ONCE = 8
CELLS_BEFORE_MERGING = 2000
PATIENCE = 8  # splits without progress, after which only long edges are split
LONG_EDGE = 0.75  # of the longest among the same player's
LAST_RESORT = 1e-6  # the weight of a short edge then, for cells whose mixture uses no long one
MAX_TRIANGULATED = 16  # vertices
MAX_FIRST_CELLS = 64


class Cells(NamedTuple):
    """For each cell: its point, its bound, how to split it, and all the players' vertices in one row."""

    owner: np.ndarray
    lower: np.ndarray
    stalled: np.ndarray  # splits since the bound last rose
    edge: np.ndarray  # (cells, 3): a player and two of its vertices
    share: np.ndarray  # the first vertex's share in the point that splits the edge
    vertices: np.ndarray

    def take(self, which: np.ndarray | slice) -> "Cells":
        return Cells(*(field[which] for field in self))

    @staticmethod
    def join(parts: Sequence["Cells"]) -> "Cells":
        return Cells(*map(np.concatenate, zip(*parts, strict=True)))


def corners_of(vertices: Sequence[np.ndarray]) -> np.ndarray:
    """The joint distribution of each choice of vertices: (..., choices, profiles) from K (..., count, Nk)."""
    corners = vertices[0]
    for own in vertices[1:]:
        corners = corners[..., :, None, :, None] * own[..., None, :, None, :]
        corners = corners.reshape(*corners.shape[:-4], -1, corners.shape[-2] * corners.shape[-1])
    return corners


class Search:
    """The search of one subset. It improves the upper bounds and nearest points in `found` as it goes."""

    def __init__(
        self,
        vertices: Sequence[np.ndarray],
        points: np.ndarray,
        norm: str,
        found: Projection,
        region: np.ndarray | None = None,
    ) -> None:
        """`region` holds the least and the most of each probability, if only those members matter."""
        self.vertices, self.points, self.norm, self.found, self.region = vertices, points, norm, found, region
        pieces = [_simplices(own) for own in vertices]
        if math.prod(map(len, pieces)) > MAX_FIRST_CELLS:
            pieces = [[own] for own in vertices]
        self.first = np.array([np.concatenate(cell, axis=None) for cell in product(*pieces)])
        self.shapes = [own[0].shape for own in pieces]
        self.entries = math.prod(count * actions for count, actions in self.shapes)
        self.cell_work, self.work = self.entries + CELL_OVERHEAD[norm], np.zeros(len(points))

    def run(self, which: np.ndarray, effort: float, most: float = np.inf) -> np.ndarray:
        """Lower bounds for the points `which`. The narrower a bracket gets, the more work it is worth."""
        lower = np.full(len(self.points), np.inf)
        merge_at = np.full(len(lower), CELLS_BEFORE_MERGING * self.cell_work if self.norm == "l1" else np.inf)
        owner = np.repeat(which, len(self.first))
        cells = self._bound(
            owner, np.zeros(len(owner)), np.zeros(len(owner)), self._shrunk_first_cells(which)
        )
        while True:
            heed()
            settled = cells.lower >= self.found.upper[cells.owner] - CLOSE_ENOUGH
            width = np.full(len(lower), WORK_TIMES_WIDTH / MAX_WORK)
            np.maximum.at(width, cells.owner, self.found.upper[cells.owner] - cells.lower)
            settled |= (self.work >= np.minimum(effort * WORK_TIMES_WIDTH / width, most))[cells.owner]
            np.minimum.at(lower, cells.owner[settled], cells.lower[settled])
            if settled.all():
                return np.minimum(lower, self.found.upper)[which]
            cells = cells.take(~settled)
            if len(due := np.unique(cells.owner[(self.work >= merge_at)[cells.owner]])):
                for point, lenient in product(due, (True, False)):
                    own = (cells.owner == point) & (cells.lower < self.found.upper[point] - CLOSE_ENOUGH)
                    if own.any():
                        bound = self._merged_bound(point, cells.vertices[own], lenient)
                        cells.lower[own] = np.maximum(cells.lower[own], bound)
                merge_at[due] = 2 * self.work[due]
                continue
            chosen = self._most_promising(cells)
            cells = Cells.join([cells.take(~chosen), self._split(cells.take(chosen))])

    def _merged_bound(self, point: int, rows: np.ndarray, lenient: bool) -> np.ndarray:
        """Lower bounds on one point's cells, from the problem in which actions that err alike are one."""
        shape = [actions for _, actions in self.shapes]
        if np.isnan(self.found.nearest[point]).any():
            return np.zeros(len(rows))
        merger = Merger(self.points[point].reshape(shape), self.found.nearest[point].reshape(shape), lenient)
        if merger.joint.size == math.prod(shape):
            return np.zeros(len(rows))
        cells = merger.merged(self._by_player(rows))
        least, most = _extent(cells)
        # Far from the face, merging may lose much. The few cells there are left to be split.
        centre = np.hstack(merger.merged(merger.strategies))
        reach = np.maximum(most - centre, centre - least).max(axis=1)
        near = reach <= 1.5 * np.median(reach)
        region = np.array([least[near].min(axis=0), most[near].max(axis=0)])
        vertices = [np.unique(own, axis=0) for own in merger.merged(self.vertices)]
        merged = merger.joint.reshape(1, -1)
        found = Projection.unknown(merged)._replace(upper=self.found.upper[[point]])
        search = Search(vertices, merged, self.norm, found, region)
        lower = search.run(
            np.zeros(1, int), np.inf, min(self.work[point] / 4, CELLS_BEFORE_MERGING * self.cell_work)
        )
        self.work[point] += search.work[0]
        if not np.isnan(found.nearest).any():
            pairs = zip(self.vertices, merger.unmerged(found.nearest[0]), strict=True)
            member = product_of([onto_hull(hull, own[None], "l1").nearest for hull, own in pairs])
            self.found.offer(np.array([point]), length(member - self.points[point], "l1"), member)
        return lower[0] * near

    def _shrunk_first_cells(self, which: np.ndarray) -> np.ndarray:
        """Each point's first cells, less the parts too far from its marginals to hold a nearer member."""
        cells = np.tile(self.first, (len(which), 1))
        shape = [actions for _, actions in self.shapes]
        marginals = marginals_of(self.points[which].reshape(-1, *shape), len(shape))
        reach = self.found.upper[which, None, None] / from_l1(np.ones(1), math.prod(shape), self.norm)
        for first, own, marginal in zip(
            self._by_player(self.first), self._by_player(cells), marginals, strict=True
        ):
            if (np.linalg.matrix_rank(first, tol=1e-6) == first.shape[1]).all():
                to_weights = np.linalg.pinv(first)
                least = np.einsum("pi,civ->pcv", marginal, to_weights) - reach / 2 * np.ptp(
                    to_weights, axis=1
                )
                least = np.maximum(least, 0).reshape(len(own), 1, -1)
                total = least.sum(axis=2, keepdims=True)  # past 1, the cell holds nothing nearer
                own[:] = (least @ own + np.maximum(1 - total, 0) * own) / np.maximum(total, 1)
        return cells

    def _most_promising(self, cells: Cells) -> np.ndarray:
        """Each point's lowest cells: a quarter of them, and a few more."""
        order = np.lexsort((cells.lower, cells.owner))
        owner = cells.owner[order]
        rank = np.arange(len(order)) - np.searchsorted(owner, owner)
        chosen = np.empty(len(order), dtype=bool)
        chosen[order] = rank <= np.bincount(owner)[owner] * 0.25 + SPLITS_AT_ONCE
        return chosen

    def _by_player(self, rows: np.ndarray) -> list[np.ndarray]:
        """Views (cells, count, Nk) of each player's vertices."""
        ends = np.cumsum([count * actions for count, actions in self.shapes])
        return [
            rows[:, end - math.prod(shape) : end].reshape(len(rows), *shape)
            for end, shape in zip(ends, self.shapes, strict=True)
        ]

    def _split(self, cells: Cells) -> Cells:
        halves = np.tile(cells.vertices, (2, 1))
        for k, own in enumerate(self._by_player(halves)):
            which = np.flatnonzero(cells.edge[:, 0] == k)
            (a, b), share = cells.edge[which, 1:].T, cells.share[which, None]
            between = share * own[which, a] + (1 - share) * own[which, b]
            own[which, a] = own[which + len(cells.owner), b] = between
        return self._bound(
            np.tile(cells.owner, 2), np.tile(cells.lower, 2), np.tile(cells.stalled, 2), halves
        )

    def _bound(
        self, owner: np.ndarray, inherited: np.ndarray, stalled: np.ndarray, rows: np.ndarray
    ) -> Cells:
        step = max(1, ENTRIES_AT_ONCE // self.entries)
        if len(owner) > step:
            parts = [slice(start, start + step) for start in range(0, len(owner), step)]
            return Cells.join(
                [self._bound(owner[part], inherited[part], stalled[part], rows[part]) for part in parts]
            )
        np.add.at(self.work, owner, self.cell_work)
        vertices, points = self._by_player(rows), self.points[owner]
        weights, lower = hull_weights(corners_of(vertices), points, self.norm)
        weights = weights.reshape(-1, *(count for count, _ in self.shapes))
        tables = [
            np.moveaxis(weights, 1 + k, 1).reshape(*own.shape[:2], -1) for k, own in enumerate(vertices)
        ]
        masses = [table.sum(axis=2) for table in tables]
        strategies = [np.einsum("cv,cvi->ci", *pair) for pair in zip(masses, vertices, strict=True)]
        member = product_of(strategies)
        upper = length(member - points, self.norm)
        if self.region is not None:
            upper[self._outside([own[:, None] for own in strategies])] = np.inf
            lower[self._outside(vertices)] = np.inf
        self.found.offer(owner, upper, member)
        stalled = np.where(lower - inherited > 0.01 * (self.found.upper[owner] - inherited), 0, stalled + 1)
        split = _worst_edges(vertices, tables, masses, stuck=stalled >= PATIENCE)
        return Cells(owner, np.maximum(lower, inherited), stalled, *split, rows)

    def _outside(self, vertices: list[np.ndarray]) -> np.ndarray:
        """Which cells surely miss the region."""
        assert self.region is not None
        least, most = _extent(vertices)
        return ((most < self.region[0] - 1e-12) | (least > self.region[1] + 1e-12)).any(axis=1)


def _extent(vertices: Sequence[np.ndarray]) -> list[np.ndarray]:
    """The least and the most of every probability in each cell."""
    return [np.hstack([end(own, axis=1) for own in vertices]) for end in (np.min, np.max)]


def _worst_edges(
    vertices: list[np.ndarray], tables: list[np.ndarray], masses: list[np.ndarray], stuck: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """In each cell, the long edge between whose ends the mixture most changes what the others play."""
    cells = np.arange(len(tables[0]))
    worst, edge, share = np.full(len(cells), -1.0), np.zeros((len(cells), 3), dtype=int), np.zeros(len(cells))
    for k, (own, table, mass) in enumerate(zip(vertices, tables, masses, strict=True)):
        if own.shape[1] == 1:
            continue
        others = table @ corners_of(vertices[:k] + vertices[k + 1 :])
        a, b = np.triu_indices(own.shape[1], 1)
        dependence = length(mass[:, b, None] * others[:, a] - mass[:, a, None] * others[:, b], "l1")
        # Splitting short edges cuts cells into slivers, and the bounds stop improving.
        lengths = length(own[:, a] - own[:, b], "l2")
        short = lengths < LONG_EDGE * stuck[:, None] * lengths.max(axis=1, keepdims=True)
        scores = dependence * lengths**3 * np.where(short, LAST_RESORT, 1)
        best = scores.argmax(axis=1)
        a, b, worse = a[best], b[best], scores[cells, best] > worst
        worst[worse] = scores[cells, best][worse]
        edge[worse] = np.column_stack([np.full(len(cells), k), a, b])[worse]
        share[worse] = (mass[cells, a] / np.maximum(mass[cells, a] + mass[cells, b], 1e-300))[worse]
    return edge, np.clip(share, 0.3, 0.7)


def _simplices(vertices: np.ndarray) -> list[np.ndarray]:
    """Simplices that cover the hull, so that the halves of a cell do not overlap; or the hull itself."""
    if not 3 < len(vertices) <= MAX_TRIANGULATED:
        return [vertices]
    coordinates, spreads, _ = np.linalg.svd(vertices - vertices.mean(axis=0), full_matrices=False)
    dimension = int((spreads > 1e-12).sum())
    if dimension < 2 or len(vertices) == dimension + 1:
        return [vertices]
    from scipy.spatial import Delaunay, QhullError

    try:
        triangulation = Delaunay(coordinates[:, :dimension])
    except QhullError:
        return [vertices]
    return [vertices] if len(triangulation.coplanar) else list(vertices[triangulation.simplices])
