"""What is worth keeping of joint play when its table is not: marginals, payoffs and regrets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from gamedyn.cores import single_threaded_blas
from gamedyn.equilibria.joints import marginals_of
from gamedyn.equilibria.regrets import KINDS, conditional_on, regrets_of_swaps, relative_payoffs, swap_gains
from gamedyn.games.game import Game

BLOCK_FLOATS = 1 << 18  # a block and its products stay in the processor's cache


@dataclass(frozen=True)
class Summary:
    """Arrays whose first two axes are the replicates and the checkpoints."""

    marginals: list[np.ndarray]
    average_payoffs: np.ndarray
    regrets: dict[str, np.ndarray]

    @classmethod
    def empty(
        cls, shape: Sequence[int], replicates: int, checkpoints: int, kinds: Sequence[str] = KINDS
    ) -> "Summary":
        def table(columns: int) -> np.ndarray:
            return np.empty((replicates, checkpoints, columns))

        return cls([table(n) for n in shape], table(len(shape)), {kind: table(len(shape)) for kind in kinds})

    @staticmethod
    def floats(shape: Sequence[int]) -> int:
        """Its size for one replicate at one checkpoint."""
        return sum(shape) + (1 + len(KINDS)) * len(shape)

    @single_threaded_blas()
    def fill(self, game: Game, joint: np.ndarray, relative: Sequence[np.ndarray] = ()) -> None:
        """Summarise joint play, a block of points at a time. Repeated calls can share `relative_tables`."""
        relative = relative or relative_tables(game)
        players, (replicates, checkpoints) = len(game.shape), joint.shape[:2]
        points = max(1, BLOCK_FLOATS // max(math.prod(game.shape), sum(n * n for n in game.shape)))
        rows, columns = max(1, points // checkpoints), min(points, checkpoints)
        for row, column in product(range(0, replicates, rows), range(0, checkpoints, columns)):
            part = slice(row, row + rows), slice(column, column + columns)
            block = np.ascontiguousarray(joint[part])
            # A product for each point keeps its result independent of the others in the block.
            payoffs = block.reshape(*block.shape[:2], 1, -1) @ game.payoffs.reshape(players, -1).T
            conditional = conditional_on(relative, block)
            self.at(*part).put(marginals_of(block, players), payoffs[:, :, 0], conditional)

    def followed_by(self, later: "Summary") -> "Summary":
        return Summary(
            [np.hstack(pair) for pair in zip(self.marginals, later.marginals, strict=True)],
            np.hstack([self.average_payoffs, later.average_payoffs]),
            {kind: np.hstack([self.regrets[kind], regret]) for kind, regret in later.regrets.items()},
        )

    def at(self, replicates: slice, checkpoints: slice) -> "Summary":
        """A view of some positions."""
        return Summary(
            [marginal[replicates, checkpoints] for marginal in self.marginals],
            self.average_payoffs[replicates, checkpoints],
            {kind: regret[replicates, checkpoints] for kind, regret in self.regrets.items()},
        )

    def put(self, marginals: list[np.ndarray], payoffs: np.ndarray, conditional: list[np.ndarray]) -> None:
        for mine, marginal in zip(self.marginals, marginals, strict=True):
            mine[...] = marginal
        self.average_payoffs[...] = payoffs
        gains = [swap_gains(own) for own in conditional]
        for kind, regret in self.regrets.items():
            regret[...] = regrets_of_swaps(gains, kind)


def relative_tables(game: Game) -> list[np.ndarray]:
    return [relative_payoffs(game, k) for k in range(len(game.shape))]
