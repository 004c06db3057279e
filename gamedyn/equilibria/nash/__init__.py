"""Nash equilibria: all of them where that can be proved, and a plain statement where it cannot."""

from gamedyn.equilibria.nash.payoffs import pure_equilibria
from gamedyn.equilibria.nash.result import Component, NashEquilibria
from gamedyn.equilibria.nash.solver import nash_equilibria
from gamedyn.equilibria.nash.value import ZeroSumSolution, is_constant_sum, solve_zero_sum

__all__ = [
    "Component",
    "NashEquilibria",
    "ZeroSumSolution",
    "is_constant_sum",
    "nash_equilibria",
    "pure_equilibria",
    "solve_zero_sum",
]
