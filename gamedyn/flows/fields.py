"""The velocity of a flow at many points: the data of a phase portrait."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from gamedyn.entry_points import machine_code
from gamedyn.flows import kernels
from gamedyn.flows.system import System
from gamedyn.flows.trajectories import require_room
from gamedyn.games.game import Game
from gamedyn.parameters import whole_number


@dataclass(frozen=True)
class VectorField:
    """For each population, its shares and their velocity, as arrays of shape (points, actions)."""

    points: tuple[np.ndarray, ...]
    velocities: tuple[np.ndarray, ...]

    @property
    def speeds(self) -> np.ndarray:
        return np.linalg.norm(np.concatenate(self.velocities, axis=-1), axis=-1)


def vector_field(
    game: Game,
    dynamics: str | Sequence[str] = "replicator",
    at: Any = None,
    resolution: int = 16,
    symmetric: bool = False,
) -> VectorField:
    """dx/dt at the strategies `at`, which are given as `integrate` takes its starts.

    By default the points are all those whose shares are multiples of 1 / `resolution`.
    """
    system = System(game, dynamics, symmetric)
    points = _grid(system, resolution) if at is None else system.shares(at, "at")
    states, velocities, scratch = system.state(points), np.empty_like(points), system.scratch()
    evaluate = machine_code(kernels.state_velocity, scratch, system.tables, scratch, scratch)
    for index in np.ndindex(points.shape[:-1]):
        evaluate(states[index], system.tables, scratch, velocities[index])
    velocities *= np.where(system.logarithmic, points, 1)
    return VectorField(system.split(points), system.split(velocities))


def _grid(system: System, resolution: int) -> np.ndarray:
    resolution = whole_number("resolution", resolution, at_least=1, at_most=10**6)
    counts = [math.comb(resolution + size - 1, size - 1) for size in system.sizes]
    require_room(math.prod(counts) * system.length, "Lower the resolution, or give the points with at=.")
    choices = np.indices(counts).reshape(len(counts), -1)
    return np.hstack([_simplex(n, resolution)[rows] for n, rows in zip(system.sizes, choices, strict=True)])


def _simplex(size: int, resolution: int) -> np.ndarray:
    """Every way to share `resolution` units among `size` actions, as dividers placed among the units."""
    places = resolution + size - 1
    dividers = np.array(list(combinations(range(places), size - 1)))
    return (np.diff(dividers, prepend=-1, append=places) - 1) / resolution
