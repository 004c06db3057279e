"""What the solvers return."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np

from gamedyn.errors import GamedynError

MAX_CORNERS = 1_100_000
PROVED = "These are proved to be all the equilibria."
_NEVER, _ALWAYS = Fraction(0), Fraction(1)

Strategy = tuple[Any, ...]  # probabilities: all Fractions if the strategy is exact, else floats
Piece = tuple[Sequence[Strategy], ...]  # each player's vertices; every choice of one each is an equilibrium
Profile = tuple[np.ndarray, ...]


@dataclass
class Findings:
    """A solver's pieces of the Nash set, and the reason, if any, why they may not be all of it."""

    pieces: list[Piece] = field(default_factory=list)
    doubt: str = ""


@dataclass(frozen=True, eq=False)
class Component:
    """A Nash subset: the product of the convex hulls of each player's `vertices`, of shape (count, Nk)."""

    vertices: tuple[np.ndarray, ...]
    _fractions: Callable[[], Piece] | None = field(default=None, repr=False)

    @cached_property
    def exact(self) -> tuple[np.ndarray, ...] | None:
        """The vertices as `Fraction`, or None if they are only known in floating point."""
        return self._fractions and tuple(frozen(np.array(own, object)) for own in self._fractions())

    @property
    def is_point(self) -> bool:
        """Whether it is a single equilibrium."""
        return all(len(own) == 1 for own in self.vertices)


@dataclass(frozen=True, eq=False, repr=False)
class NashEquilibria:
    """The equilibria found. If `complete`, the union of `components` is proved to be the whole Nash set;
    if not, `status` says why."""

    components: tuple[Component, ...]
    complete: bool
    status: str

    @cached_property
    def extreme(self) -> list[Profile]:
        """The corners of the components, once each: a mixed strategy in floats for every player."""
        return [
            tuple(own[i] for own, i in zip(component.vertices, corner, strict=True))
            for component, corner in self._corners
        ]

    @cached_property
    def exact(self) -> list[Profile | None]:
        """`extreme` as arrays of `Fraction`, with None for an equilibrium known only in floating point."""
        return [
            component.exact and tuple(own[i] for own, i in zip(component.exact, corner, strict=True))
            for component, corner in self._corners
        ]

    @cached_property
    def _corners(self) -> list[tuple[Component, tuple[int, ...]]]:
        if (count := self.corner_count) > MAX_CORNERS:
            raise GamedynError(
                f"The Nash subsets have {count:,} corners, and at most {MAX_CORNERS:,} can be listed. "
                "Read .components, which holds each player's vertices apart."
            )
        corners: dict[tuple[int, ...], tuple[Component, tuple[int, ...]]] = {}
        names: dict[Strategy, int] = {}  # fractions are slow to hash, so each vertex is hashed once
        for component in self.components:
            rows = [
                [names.setdefault(tuple(row), len(names)) for row in own.tolist()]
                for own in component.exact or component.vertices
            ]
            places = product(*(range(len(own)) for own in rows))
            for profile, corner in zip(product(*rows), places, strict=True):
                corners.setdefault(profile, (component, corner))
        return list(corners.values())

    @property
    def corner_count(self) -> int:
        """The components' corners, counting a shared one each time: at least `len(extreme)`."""
        return sum(math.prod(map(len, component.vertices)) for component in self.components)

    def __repr__(self) -> str:
        return f"<NashEquilibria: {len(self.components)} Nash subsets. {self.status}>"


def pure_strategy(action: int, count: int) -> Strategy:
    return (_NEVER,) * action + (_ALWAYS,) + (_NEVER,) * (count - action - 1)


def normalised(weights: Sequence[int]) -> Strategy:
    """Whole weights as exact probabilities."""
    total = sum(weights)
    return tuple(Fraction(weight, total) if weight else _NEVER for weight in weights)


def whole_weights(strategy: Strategy) -> tuple[int, ...]:
    """Exact probabilities as whole weights."""
    total = math.lcm(*(p.denominator for p in strategy))
    return tuple(p.numerator * (total // p.denominator) for p in strategy)


def is_exact(piece: Piece) -> bool:
    return all(isinstance(strategies[0][0], Fraction) for strategies in piece)


def assemble(findings: Findings) -> NashEquilibria:
    """The result that users see, with the smallest supports first."""
    components = sorted(map(_component, findings.pieces), key=position)
    return NashEquilibria(tuple(components), not findings.doubt, findings.doubt or PROVED)


def _component(piece: Piece) -> Component:
    rounded = [np.array(strategies, dtype=np.float64) for strategies in piece]
    orders = list(map(vertex_order, rounded))
    vertices = tuple(frozen(own[order]) for own, order in zip(rounded, orders, strict=True))
    exact = [[own[i] for i in order] for own, order in zip(piece, orders, strict=True)]
    return Component(vertices, partial(tuple, exact) if is_exact(piece) else None)


def vertex_order(vertices: np.ndarray) -> list[int]:
    return np.lexsort(-vertices.T[::-1]).tolist() if len(vertices) > 1 else [0]


def frozen(array: np.ndarray) -> np.ndarray:
    """The array made read-only, since every caller shares the cached result."""
    array.setflags(write=False)
    return array


def position(component: Component) -> tuple[int, list[list[float]]]:
    first = [own[0] for own in component.vertices]
    return sum(int(np.count_nonzero(row)) for row in first), [(-row).tolist() for row in first]
