"""Letting a rule that branches run across lanes, by asking about a whole block of replicates.

A kernel may skip work that no replicate needs, or repeat it until none does. The work must leave the other
replicates exactly as they were, by `where`, and must not call `random`, whose count they all share.
"""

from functools import cached_property
from typing import Any

from gamedyn.engine.lanes import Frame, Lanes, Vector, where
from gamedyn.engine.streams import fork, uniform


class _Highest:
    """The largest value that any replicate of the block has."""

    __name__ = "highest"

    def __call__(self, x: Lanes) -> float:
        return float(x)

    @cached_property
    def _numba_type_(self) -> Any:
        """numba asks for this when it first compiles a use, so nothing imports it sooner."""
        from numba.core.registry import cpu_target

        from gamedyn.engine import lowering

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            [x], width = values, lowering.width_of(*signature.args)
            while width := width // 2:
                low, high = (lowering.shuffled(builder, x, x, range(k, k + width)) for k in (0, width))
                x = builder.select(builder.fcmp_ordered(">", high, low), high, low)
            return x if x.type == lowering.F64 else builder.extract_element(x, lowering.I32(0))

        def highest() -> None: ...

        def typer(x: Any) -> Any:
            return lowering.FLOAT(lowering.lanes_of(lowering.FLOAT, lowering.width_of(x)))

        lowering.register(highest, 1, typer, emit)
        cpu_target.target_context.refresh()
        return cpu_target.typing_context.resolve_value_type(highest)


highest = _Highest()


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
