"""How small regret against a class can be kept, in predicting binary outcomes with probabilities."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, Literal

import numpy as np

from gamedyn.errors import GamedynError
from gamedyn.parameters import Parameter, whole_number
from gamedyn.rules.opponents import Fixed, Scripted
from gamedyn.rules.rule import Rule
from gamedyn.strategies import sequences
from gamedyn.strategies.base import StrategyClass
from gamedyn.strategies.sequences import Counting, Scoring, affordable_samples, can_list, least_losses

Loss = Literal["absolute", "linear"]

MAX_ROUNDS = 10**7
MAX_SAMPLES = 16_384  # by default
MARGIN = 4  # standard errors
MAX_EXPERT_MOVES = 2 * 10**6
MAX_EXPERT_ROUNDS = 200  # each is a level of recursion


@dataclass(frozen=True)
class Bracket:
    """`lower` and `upper` enclose a total over all the rounds. Where `standard_error` is not 0, `lower` is a
    sample's mean less four of them, so it holds with high probability."""

    lower: float
    upper: float
    standard_error: float = 0.0

    @property
    def exact(self) -> bool:
        return self.lower == self.upper

    @property
    def value(self) -> float:
        if not self.exact:
            raise GamedynError(
                f"The value is only known to lie between {self.lower:.6g} and {self.upper:.6g}. "
                "Use .lower and .upper, or fewer rounds."
            )
        return self.lower


def minimax_regret(
    strategies: Any, rounds: float, loss: Loss = "absolute", samples: int | None = None, seed: int = 0
) -> Bracket:
    """The least total regret against the class that any forecaster can guarantee (sections 1.10 and 7.2).

    It is exact up to 20 rounds. Past that, the lower end is the regret on fair coins, which no forecaster can
    predict, and the upper end is a forecaster's guarantee.

    Args:
        strategies: A class, its spelling, or a list of rules and functions.
        rounds: The horizon.
        loss: "absolute" is |p - y| on outcomes of 0 and 1. "linear" is f z on outcomes of -1 and 1, which
            doubles every value.
        samples: How many random sequences to draw for a lower end.
        seed: Their seed.
    """
    strategies, rounds, factor, samples, seed = _checked(strategies, rounds, loss, samples, seed)
    upper = min(strategies.minimax_bound(rounds), rounds / 2)
    if (value := strategies.known_minimax(rounds)) is not None:
        return _bracket(factor, value, value)
    if can_list(strategies, rounds, rounds):
        value = max(float(_values_to_go(strategies, rounds)[0]), 0.0)  # only rounding takes it below
        return _bracket(factor, value, value if strategies.exact else upper)
    gains = rounds / 2 - least_losses(strategies, rounds, samples, Fixed(), sequences.as_played, seed)
    return _sampled(factor, gains, upper)


def minimax_forecaster(strategies: Any, rounds: int) -> list[np.ndarray]:
    """The forecaster of section 7.2, which achieves the minimax regret.

    `forecaster[t][y1, ..., yt]` is its probability of outcome 1 after those t outcomes.
    """
    strategies, rounds, *_ = _checked(strategies, rounds, "absolute", None, 0)
    strategies.minimax_bound(rounds)  # refuses a class that does not read outcomes alone
    if not can_list(strategies, rounds, rounds):
        raise GamedynError(
            f"The minimax forecaster needs all 2^{rounds} sequences, too many for {strategies}. Give at most "
            f"{sequences.MAX_BITS} rounds, and fewer for a large class or for Python functions."
        )
    values = _values_to_go(strategies, rounds)[1:]
    return [np.clip((after[..., 1] - after[..., 0] + 1) / 2, 0, 1) for after in values]


def rademacher_complexity(
    strategies: Any, rounds: float, loss: Loss = "absolute", samples: int | None = None, seed: int = 0
) -> Bracket:
    """The sequential Rademacher complexity sup_w E sup_pi sum_t e_t pi_t(w_1, ..., w_(t-1)), where the e_t
    are fair signs and the outcome w_t may depend on those up to e_t. Minimax regret is at most twice it.

    It is exact up to 10 rounds, and further for Markov strategies. Past that, the lower end comes from the
    best of a few simple w, chosen on one sample and measured on another. The arguments are those of
    `minimax_regret`; with the linear loss, strategies take values in [-1, 1] instead of [0, 1].
    """
    strategies, rounds, factor, samples, seed = _checked(strategies, rounds, loss, samples, seed)
    upper = min(strategies.rademacher_bound(rounds), rounds / 2)
    if (value := strategies.known_rademacher(rounds)) is not None:
        return _bracket(factor, value, value)
    # With e = 2y - 1, sum e pi is the number of ones in y less the absolute loss on y.
    if can_list(strategies, rounds, 2 * rounds - 1):
        losses = least_losses(strategies, rounds, 2 ** (2 * rounds - 1), Counting(), sequences.higher_digits)
        values = (rounds / 2 - losses).reshape(2, 2 ** (rounds - 1), -1).mean(axis=0)
        # The latest sign indexes the rows' halves, and the latest outcome the columns'.
        while len(values) > 1:
            values = values.reshape(2, len(values) // 2, 2, -1).max(axis=2).mean(axis=0)
        return _bracket(factor, values.item(), values.item() if strategies.exact else upper)

    def gains(tree: tuple[Rule, Scoring], count: int, seed: int) -> np.ndarray:
        return rounds / 2 - least_losses(strategies, rounds, count, *tree, seed)

    scripts = [Fixed(), *(Scripted.from_spelling(f"scripted(actions={w})") for w in ([0], [1], [0, 1]))]
    trees: list[tuple[Rule, Scoring]] = [(script, sequences.fresh_coins) for script in scripts]
    trees += [(Fixed(), sequences.as_played), (Fixed(), sequences.reversed_outcomes)]
    best = max(trees, key=lambda tree: gains(tree, max(samples // 4, 1), 2 * seed).mean())
    return _sampled(factor, gains(best, samples, 2 * seed + 1), upper)


def minimax_regret_of_experts(experts: int, rounds: float) -> Bracket:
    """Section 1.10's minimax regret under absolute loss against the worst class of that many experts.

    It is exact for a few experts and rounds. Otherwise the lower end is the regret against experts who toss
    coins, and the upper end is the guarantee of exponential weights.
    """
    n, rounds = whole_number("experts", experts, 1, 10**15), whole_number("rounds", rounds, 1, MAX_ROUNDS)
    if max(n, rounds) <= MAX_EXPERT_ROUNDS and 2**n * math.comb(rounds + n, n) <= MAX_EXPERT_MOVES:
        value = _against_any_advice(n, rounds)
        return Bracket(value, value)
    from scipy.stats import binom

    with np.errstate(divide="ignore"):
        least = np.exp(n * np.log1p(-binom.cdf(np.arange(rounds), rounds, 0.5))).sum()
    upper = min(math.sqrt(rounds * math.log(n) / 2), rounds / 2)
    return Bracket(min(max(float(rounds / 2 - least), 0.0), upper), upper)


def _against_any_advice(experts: int, rounds: int) -> float:
    """The value is convex in the advice, so the worst advice is 0 or 1, and only the experts' lags matter."""

    def shifted(left: int, losses: list[int]) -> float:
        least = min(losses)
        return value(left, tuple(sorted(min(loss - least, left) for loss in losses))) - least

    @cache
    def value(left: int, lags: tuple[int, ...]) -> float:
        if not left:
            return 0.0
        tied, worst = Counter(lags), -math.inf
        for ones in product(*(range(count + 1) for count in tied.values())):
            advice = [i < k for k, count in zip(ones, tied.values(), strict=True) for i in range(count)]
            after = [
                shifted(left - 1, [x + (f != y) for x, f in zip(lags, advice, strict=True)]) for y in (0, 1)
            ]
            worst = max(worst, (1 + sum(after)) / 2, *after)
        return worst

    return value(rounds, (0,) * experts)


def _values_to_go(strategies: StrategyClass, rounds: int) -> list[np.ndarray]:
    """Equation 7.1: A_t for t from 0 to `rounds`, each indexed by the first t outcomes."""
    losses = least_losses(strategies, rounds, 2**rounds, Counting(), sequences.as_played)
    values = [-losses.reshape((2,) * rounds).T]
    for _ in range(rounds):
        zero, one = values[0][..., 0], values[0][..., 1]
        values.insert(0, np.maximum((zero + one + 1) / 2, np.maximum(zero, one)))
    return values


def _checked(
    strategies: Any, rounds: Any, loss: Any, samples: Any, seed: Any
) -> tuple[StrategyClass, int, int, int, int]:
    rounds = whole_number("rounds", rounds, 1, MAX_ROUNDS)
    factor = 2 if Parameter("loss", Loss).check(loss) == "linear" else 1
    strategies = StrategyClass.from_spelling(strategies)
    if samples is None:
        samples = max(min(affordable_samples(strategies, rounds), MAX_SAMPLES), 64)
    samples = whole_number("samples", samples, 16, 10**7)
    return strategies, rounds, factor, samples, whole_number("seed", seed)


def _bracket(factor: int, lower: float, upper: float, error: float = 0.0) -> Bracket:
    return Bracket(factor * float(lower), factor * float(upper), factor * float(error))


def _sampled(factor: int, gains: np.ndarray, upper: float) -> Bracket:
    error = gains.std(ddof=1) / math.sqrt(len(gains))
    return _bracket(factor, min(max(gains.mean() - MARGIN * error, 0.0), upper), upper, error)
