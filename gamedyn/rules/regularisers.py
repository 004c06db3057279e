"""Regularisers on the simplex. Each has a kernel that finds the p which maximises <score, p> - R(p)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gamedyn.engine.blocks import anywhere
from gamedyn.engine.lanes import Frame, Lanes, State, Vector, fma, largest, normalise, softmax, where
from gamedyn.engine.memory import Step, step

FEW_ACTIONS = 4  # up to here, trying every level is quicker than searching for the right one


def entropic(me: Frame) -> None:
    softmax(me.point)


def euclidean(me: Frame) -> None:
    project(me.point)


def project(x: Vector) -> None:
    """Move x to the nearest point of the simplex, by cutting it off at the highest of the levels that its top
    groups ask for. Michelot's search for that drops the entries below the level until it stops rising."""
    level = -1.0
    recentre(x)
    if len(x) <= FEW_ACTIONS:
        for i in range(len(x)):
            level = max(level, _level(x, x[i]))
    else:
        lower = -math.inf
        while anywhere(level > lower):
            lower, level = level, max(level, _level(x, level))
    for i in range(len(x)):
        x[i] = max(x[i] - level, 0.0)


def recentre(x: Vector) -> None:
    """Scores matter only up to a constant. Keeping the largest at 0 keeps their precision."""
    top = largest(x)
    for i in range(len(x)):
        x[i] -= top


def _level(x: Vector, least: Lanes) -> Lanes:
    """The level over which the scores from `least` up have a total excess of 1."""
    mass, count = -1.0, 0.0
    for i in range(len(x)):
        mass += where(x[i] >= least, x[i], 0.0)
        count += where(x[i] >= least, 1.0, 0.0)
    return mass / count


def tsallis(me: Frame) -> None:
    _inverse_power(me.point, True, me.iterations)


def log_barrier(me: Frame) -> None:
    _inverse_power(me.point, False, me.iterations)


def _inverse_power(x: Vector, squared: bool, iterations: int) -> None:
    """p_i = (level - x_i)^-k for k = 1 or 2, at the level that makes them sum to 1.

    The sum to the power -1/k is concave in the level and nearly linear, so Newton's method climbs to the
    root from below in a few steps.
    """
    level = 1.0
    recentre(x)
    for _ in range(iterations):
        mass, slope = 0.0, 0.0
        for i in range(len(x)):
            inverse = 1 / (level - x[i])
            p = inverse * inverse if squared else inverse
            mass += p
            slope = fma(p, inverse, slope)
        level += mass * ((math.sqrt(mass) if squared else mass) - 1) / slope
    for i in range(len(x)):
        x[i] = 1 / ((level - x[i]) * (level - x[i]) if squared else level - x[i])
    normalise(x)


@dataclass(frozen=True)
class Regulariser:
    """With steps that never grow, following the leader has regret at most `depth / eta_T` plus the sum of
    `curvature * eta_t * spread_t^2`, where the spread is the round's largest loss minus its least."""

    kernel: Callable[[Frame], None]
    gradient: Callable[[np.ndarray], np.ndarray]
    depth: Callable[[int], float]  # the largest value of R less the smallest
    curvature: Callable[[int], float]

    def mirror(self, point: State) -> Step:
        """A step that replaces the scores in `point` by their strategy."""
        return step(self.kernel, point=point, iterations=3 + math.ceil(math.log2(point.size) / 2))

    def scores(self, strategy: State) -> State:
        """State that starts at the scores of a strategy. An action that it leaves out may score -inf."""
        return strategy.map(np.errstate(divide="ignore")(self.gradient))


REGULARISERS = {
    # sum of p ln p
    "entropic": Regulariser(entropic, lambda p: np.log(p), math.log, lambda n: 1 / 8),
    # sum of p^2 / 2
    "euclidean": Regulariser(euclidean, lambda p: p, lambda n: 1 / 2, lambda n: n / 8),
    # -2 sum of sqrt p
    "tsallis": Regulariser(
        tsallis, lambda p: -1 / np.sqrt(p), lambda n: 2 * math.sqrt(n) - 2, lambda n: 1 / 4
    ),
    # -sum of ln p. It is unbounded, and within 1 / T of the boundary its depth is N ln T.
    "log-barrier": Regulariser(log_barrier, lambda p: -1 / p, float, lambda n: 1 / 8),
}
