"""Letting a rule that branches run across lanes, by asking about a whole block of replicates.

A kernel may skip work that no replicate needs, or repeat it until none does. The work must leave the other
replicates exactly as they were, by `where`, and must not call `random`, whose count they all share.
"""

from gamedyn.engine.lanes import Frame, Lanes, Vector, where
from gamedyn.engine.primitives import highest
from gamedyn.engine.streams import fork, uniform


def anywhere(condition: Lanes) -> bool:
    """Whether the condition holds for some replicate of the block."""
    return highest(where(condition, 1.0, 0.0)) > 0


def spanned(index: Lanes) -> range:
    """A range that holds every replicate's index. For one replicate, it holds nothing else."""
    return range(int(-highest(-index)), int(highest(index)) + 1)


def copy_where(condition: Lanes, source: Vector, target: Vector) -> None:
    for i in range(len(source)):
        target[i] = where(condition, source[i], target[i])


def draw_of_round(me: Frame, number: int) -> Lanes:
    """That one of the player's private draws in this round, uniform on [0, 1), whichever others it makes."""
    return uniform(fork(me.key, me.t), number)
