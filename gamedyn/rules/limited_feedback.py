"""Forecasters that see few outcomes, or only signals (chapter 5)."""

import math
from typing import Annotated, Any

import numpy as np

from gamedyn.engine.lanes import Frame, Lanes, State, Vector, entry, fill, fma, given, random, take, where
from gamedyn.engine.seats import Signals
from gamedyn.errors import GamedynError
from gamedyn.parameters import About
from gamedyn.rules.choices import explore
from gamedyn.rules.exponential import exponential_weights
from gamedyn.rules.rule import Feedback, Rule, Seat
from gamedyn.rules.schedules import TUNING, Tuning, restarts, schedule, tuned_rounds

DEFAULT_QUERY_RATE = 0.1
TOLERANCE = 1e-9  # on L = KH, for losses in [0, 1]
MAX_SIGNAL_ENTRIES = 10**7


class LabelEfficient(Rule):
    """Exponential weights that asks for the outcome with probability epsilon, and then counts each loss
    1 / epsilon times. It learns nothing in other rounds.

    Given `queries` m, it is Theorem 5.1's forecaster for a run of n rounds: epsilon = m / n and
    eta = sqrt(2 m ln N) / n. Otherwise eta = sqrt(epsilon ln N / t), for losses in [0, 1].
    """

    family = "Limited feedback"
    guarantee = "Expected regret for each action sqrt(2 ln N / m) per round, from m queries on average"
    source = "Theorem 5.1"
    examples = ("label-efficient(queries=30)", "label-efficient(epsilon=0.5, eta=0.05)")
    needs_actions = True
    reports = ("queried",)

    queries: Annotated[float | None, About("expected number of queries in the whole run", above=0)] = None
    epsilon: Annotated[
        float | None, About(f"chance of a query; {DEFAULT_QUERY_RATE} by default", above=0, at_most=1)
    ] = None
    eta: Annotated[float | None, About("step size", above=0)] = None

    @property
    def needs_horizon(self) -> bool:
        return self.queries is not None

    def check(self) -> None:
        if self.queries is not None and self.epsilon is not None:
            raise GamedynError("label-efficient: queries sets epsilon. Give only one of the two.")

    def _rate(self, horizon: Any) -> float:
        return min(1.0, self.queries / horizon) if self.queries else self.epsilon or DEFAULT_QUERY_RATE

    def memory(self, seat: Seat) -> dict[str, Any]:
        rate = self._rate(seat.horizon)
        tuning = {"rate": rate, "horizon": seat.horizon or 0, "log_n": math.log(seat.n)}
        return tuning | {"total": State(seat.n), "asking": State(), "queried": State()}

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        tuned = math.sqrt(me.rate * me.log_n * (2 / me.horizon if me.horizon else 1 / me.t))
        exponential_weights(me.total, -where(given(me.eta), me.eta * me.unit, tuned), p)
        me.asking = where(random(me) < me.rate, 1.0, 0.0)
        me.queried += me.asking

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        for i in range(me.n):
            me.total[i] += where(me.asking > 0, loss[i] / me.rate, 0.0)

    def regret_bound(self, n: int, rounds: np.ndarray, unit: float) -> tuple[str, np.ndarray] | None:
        rate, log_n = self._rate(rounds[-1]), math.log(n)
        if n == 1 or not (self.eta or self.queries):
            return "external", unit * 2 * np.sqrt(log_n / (rate * rounds))
        eta = self.eta * unit if self.eta else math.sqrt(2 * rate * log_n / rounds[-1])
        return "external", unit * (log_n / (eta * rounds) + eta / (2 * rate))


class PartialMonitoring(Rule):
    """Exponential weights on losses estimated from signals: with L = KH, the signal h after action I counts
    k(i, I) h / p_I against each action i, and p_i = (1 - gamma) w_i / W + gamma / N.

    H is the game's feedback matrix, or L itself if the game has none. Where H is not numbers, or its numbers
    allow no K, the signals are encoded afresh. By default eta = (ln N / (N t))^(2/3) / C and
    gamma = C (N^2 ln N / t)^(1/3), with C = (k* sqrt(e - 2))^(2/3), for losses in [0, 1].
    """

    family = "Limited feedback"
    guarantee = "Expected regret for each action 3 C (N^2 ln N / n)^(1/3) per round, tuned for n rounds"
    source = "Theorem 5.5"
    examples = ("partial-monitoring(tuning=fixed)", "partial-monitoring(eta=0.01, gamma=0.2)")
    plays = "games whose losses are linear in their signals"
    feedback = Feedback.PARTIAL_MONITORING
    needs_actions = True
    reports = ("k_star",)

    eta: Annotated[float | None, About("step size", above=0)] = None
    gamma: Annotated[float | None, About("share of uniform exploration", above=0, at_most=1)] = None
    tuning: Annotated[Tuning, About(TUNING)] = "time-varying"

    @property
    def needs_horizon(self) -> bool:
        return self.tuning == "fixed"

    def memory(self, seat: Seat) -> dict[str, Any]:
        assert seat.signals is not None
        estimates = loss_estimates(seat.signals)
        k_star = max(1.0, float(np.abs(estimates).max()))
        return schedule(self.tuning, seat) | {
            "estimates": estimates.reshape(seat.n, -1),
            "symbols": estimates.shape[-1],
            "c": (k_star * math.sqrt(math.e - 2)) ** (2 / 3),
            "k_star": State(fill=k_star),
            "log_n": math.log(seat.n),
            "total": State(seat.n),
        }

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        if restarts(me):
            fill(me.total, 0.0)
        root = (me.log_n / (me.n * tuned_rounds(me))) ** (1 / 3)
        gamma = me.gamma if given(me.gamma) else min(1.0, me.c * me.n * root)
        tuned = min(root * root / me.c, gamma / (me.n * me.k_star))
        exponential_weights(me.total, -where(given(me.eta), me.eta * me.unit, tuned), p)
        explore(p, gamma)

    @staticmethod
    def learn(me: Frame, signal: Lanes) -> None:
        weight, seen = 1 / entry(me.strategy, me.action), me.action * me.symbols + signal
        for i in range(me.n):
            me.total[i] = fma(take(me.estimates[i], seen), weight, me.total[i])


def loss_estimates(signals: Signals) -> np.ndarray:
    """At [i, a, s], k(i, a) h for the signal s after action a: over all a, these add up to the loss of i."""
    (outcomes, n), symbols = signals.table.shape, len(signals.values)
    if max(n, outcomes) * n * symbols > MAX_SIGNAL_ENTRIES:
        raise GamedynError(
            f"partial-monitoring: {symbols:,} signals are too many for {n:,} actions. Use fewer, or use exp3 "
            "where the signal is the loss."
        )
    numbers = _as_numbers(signals.values)
    if numbers is not None and (k := _solve(numbers[signals.matrix], signals.table)) is not None:
        return k.T[:, :, None] * numbers
    # A column for each action and signal covers every encoding of the signals at once.
    indicators = (signals.matrix[:, :, None] == np.arange(symbols)).reshape(outcomes, -1)
    if (k := _solve(indicators.astype(float), signals.table)) is None:
        raise GamedynError(
            "partial-monitoring: no matrix K has L = KH for this game's losses L and feedback matrix H, "
            "however the signals are encoded, so the losses cannot be estimated. Make the signals tell more "
            "outcomes apart, or choose a rule with more feedback."
        )
    return k.T.reshape(n, n, symbols)


def _as_numbers(values: np.ndarray) -> np.ndarray | None:
    try:
        numbers = values.astype(float)
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None


def _solve(signals: np.ndarray, losses: np.ndarray) -> np.ndarray | None:
    """The smallest solution of signals @ k = losses, if there is one."""
    k = np.linalg.lstsq(signals, losses, rcond=TOLERANCE)[0]
    return k if np.abs(signals @ k - losses).max() <= TOLERANCE else None
