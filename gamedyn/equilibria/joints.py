"""Joint distributions and marginals as users give them, and the names of the equilibrium sets."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gamedyn.errors import GamedynError, brief, unknown
from gamedyn.games.game import Game
from gamedyn.spelling import canonical

SETS = ("hannan", "correlated", "nash", "nash-marginals", "nash-hull")
SUM_TOLERANCE = 1e-6
ROUNDING = 1e-9


def set_name(name: str) -> str:
    """The name as `SETS` spells it."""
    spelt = canonical(name) if isinstance(name, str) else None
    if spelt == "coarse-correlated":
        return "hannan"
    if spelt is None or spelt not in SETS:
        raise unknown("equilibrium set", name, (*SETS, "coarse-correlated"))
    return spelt


def marginals_of(joint: np.ndarray, players: int) -> list[np.ndarray]:
    """Each player's marginal, (..., Nk)."""
    leading, shape = joint.shape[: joint.ndim - players], joint.shape[joint.ndim - players :]
    marginals = []
    for k, n in enumerate(shape):  # summing out each player in turn leaves less to add for the next
        rows = joint.reshape(*leading, n, math.prod(shape[k + 1 :]))
        marginals.append(rows.sum(axis=-1))
        joint = rows.sum(axis=-2)
    return marginals


def product_of(marginals: Sequence[np.ndarray]) -> np.ndarray:
    """The joint play of independent draws from K arrays (..., Nk), flattened to (..., profiles)."""
    joint = marginals[0]
    for own in marginals[1:]:
        joint = joint[..., :, None] * own[..., None, :]
        joint = joint.reshape(*joint.shape[:-2], joint.shape[-2] * joint.shape[-1])
    return joint


def checked_joint(game: Game, joint: Any) -> np.ndarray:
    """Distributions of shape (..., N1, ..., NK), with errors of rounding removed."""
    check_game(game)
    joint, players = as_numbers(joint, "The joint distribution"), len(game.shape)
    if joint.shape[-players:] != game.shape:
        sizes = ", ".join(f"{size} for {name}" for name, size in zip(game.players, game.shape, strict=True))
        raise GamedynError(
            f"The joint distribution has shape {joint.shape}, but the game has shape {game.shape}. "
            f"Give one axis per player, with an entry per action ({sizes}), after any batch axes."
        )

    def profile(actions: Sequence[int]) -> str:
        return ", ".join(f"{game.players[k]} plays {game.actions[k][i]}" for k, i in enumerate(actions))

    return _distributions(joint, players, "The joint distribution", profile)


def checked_marginals(game: Game, play: Any) -> list[np.ndarray]:
    """K arrays (..., Nk), from K such arrays or from joint play."""
    check_game(game)
    if not _lists_marginals(game, play):
        return marginals_of(checked_joint(game, play), len(game.shape))
    marginals = [checked_marginal(game, k, own) for k, own in enumerate(play)]
    if len({own.shape[:-1] for own in marginals}) > 1:
        shapes = ", ".join(str(own.shape) for own in marginals)
        raise GamedynError(f"The marginals have shapes {shapes}. Give them all the same batch axes.")
    return marginals


def check_game(game: Any) -> None:
    if not isinstance(game, Game):
        raise GamedynError(f"{brief(game)} is not a game. Make one with load_game(name) or Game(payoffs).")


def _lists_marginals(game: Game, play: Any) -> bool:
    listed = isinstance(play, list | tuple) or (isinstance(play, np.ndarray) and play.ndim > 1)
    if not listed or len(play) != len(game.shape):
        return False
    try:
        stacked = np.asarray(play, dtype=float)
    except (TypeError, ValueError):
        return True
    if stacked.shape[-len(game.shape) :] != game.shape:
        return stacked.ndim > 1 and set(game.shape) == {stacked.shape[-1]}
    # Both readings have the right shape. The rows of a joint sum to 1/2 or less on average.
    return set(game.shape) == {stacked.shape[-1]} and stacked.sum(axis=-1).mean() > 0.75


def checked_marginal(game: Game, player: int, given: Any) -> np.ndarray:
    name, actions = game.players[player], game.actions[player]
    marginal = as_numbers(given, f"The marginal of {name}")
    if marginal.shape[-1:] != (len(actions),):
        raise GamedynError(
            f"The marginal of {name} has shape {marginal.shape}, but {name} has {len(actions)} actions. "
            "Give a probability for each."
        )
    return _distributions(marginal, 1, f"The marginal of {name}", lambda i: f"it plays {actions[i[0]]}")


def as_numbers(given: Any, subject: str) -> np.ndarray:
    try:
        return np.asarray(given).astype(float, casting="unsafe", copy=False)
    except (TypeError, ValueError, OverflowError):
        raise GamedynError(
            f"{subject} is {brief(given)}, which is not a table of numbers. "
            "Give an array, with rows of equal length."
        ) from None


def _distributions(mass: np.ndarray, axes: int, subject: str, place: Callable[[Any], str]) -> np.ndarray:
    """Check that the last axes hold distributions. `place` words an index into those axes."""
    bad = ~(np.isfinite(mass) & (mass >= -ROUNDING))
    if bad.any():
        index = [int(i) for i in np.unravel_index(bad.argmax(), bad.shape)]
        value = mass[tuple(index)]
        raise GamedynError(
            f"{subject} has {'negative ' * bool(value < 0)}mass {value:g} at {index}, where "
            f"{place(index[-axes:])}. Probabilities must be numbers from 0 to 1."
        )
    mass = np.maximum(mass, 0.0, order="C")
    totals = mass.sum(axis=tuple(range(-axes, 0)), keepdims=True)
    bad = np.abs(totals - 1) > SUM_TOLERANCE
    if bad.any():
        index = [int(i) for i in np.unravel_index(bad.argmax(), bad.shape)]
        which = f" at {index[:-axes]}" if index[:-axes] else ""
        raise GamedynError(
            f"{subject}{which} sums to {totals[tuple(index)]:.9g}, not 1. Divide it by its total."
        )
    return np.divide(mass, totals, out=mass, where=np.abs(totals - 1) > 1e-13)
