"""How many replicates to play at once. The choice changes the speed and never the result."""

import math

from gamedyn.engine.tables import can_shuffle

WIDTHS = (1, 16, 32)  # each is compiled separately, so there are few
NEAR_FLOATS = 1 << 17  # about a core's second-level cache
MAX_BLOCK_FLOATS = 1 << 26


def best_width(replicates: int, threads: int, busy_floats: int, all_floats: int) -> int:
    """The fastest width, given the floats that one replicate touches each round and those that it holds."""

    def cost(width: int) -> float:
        blocks_in_turn = math.ceil(math.ceil(replicates / width) / threads)
        fixed = 10 if busy_floats < 100 else 4  # a round's latency and calls, in lanes' worth of work
        spills = width * busy_floats > NEAR_FLOATS
        return blocks_in_turn * (fixed + width * (1.4 if spills and width > 16 else 1))

    fitting = [width for width in WIDTHS if width == 1 or width * all_floats <= MAX_BLOCK_FLOATS]
    best = min(fitting, key=cost)
    # Without AVX-512, the widest values do not fit in the registers.
    return best if best <= 16 or can_shuffle() else 16
