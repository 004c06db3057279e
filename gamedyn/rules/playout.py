"""Random playout: draw a future, and choose the decision that leaves both next outcomes equally costly.

The guarantees hold in expectation, against an opponent who knows the past but not this round's draw.
"""

import math
from typing import Annotated, Any

import numpy as np

from gamedyn.engine.blocks import anywhere
from gamedyn.engine.lanes import Counter, Frame, Lanes, State, Vector, exp, fma, log, random, take, where
from gamedyn.engine.sampling import normal
from gamedyn.errors import GamedynError
from gamedyn.parameters import About
from gamedyn.rules.rule import Seat
from gamedyn.rules.two_actions import _TwoActionRule, play_signed, prediction_form, signed_outcome, stake

COINS_PER_DRAW = 50
SIGNS_AT_ONCE = 5
MAX_COIN_ROUNDS = 10**7
MAX_BETA_ROUNDS = 10**5
NARROWEST = 0.25  # a Brownian motion stays this close to 0, wherever it ends, with probability below 1e-6
FAINTEST = 1e-12  # a series of images stops at terms below this
NEGLIGIBLE = 1e-100  # keeps products out of the slow subnormals

Scale = Annotated[float, About("the size of a future step", at_least=0, at_most=1e6)]
PriorLimit = Annotated[float, About("the most imagined rounds of outcome 0", above=0, at_most=1e6)]


def _horizon(name: str, seat: Seat, limit: int, advice: str) -> int:
    assert seat.horizon is not None
    if seat.horizon > limit:
        raise GamedynError(f"{name} plays at most {limit:,} rounds, not {seat.horizon:,}, since {advice}")
    return seat.horizon


def reach(end: Lanes, high: Lanes, low: Lanes, z: float) -> Lanes:
    """The largest size of a sum from some past round to the last, if this round's outcome is z."""
    return max(end - z + high, z - end - low)


def between_reaches(me: Frame, end: Lanes, share: Lanes) -> tuple[Lanes, Lanes]:
    """The point that share of the way from the reach at z = 1 to that at z = -1, and half the whole way."""
    start = reach(end, me.high, me.low, 1.0)
    length = reach(end, me.high, me.low, -1.0) - start
    return fma(share, length, start), length / 2


class _FullHistory(_TwoActionRule, abstract=True):
    """The past enters only through the highest and lowest sums of -z from some round to the present."""

    needs_horizon = True

    def memory(self, seat: Seat) -> dict[str, Any]:
        return {"stake": stake(self.name, seat), "horizon": seat.horizon, "high": State(), "low": State()}

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        if me.t > 1:  # no strategy can bet on the first round
            z = signed_outcome(loss, me.stake)
            me.high, me.low = max(me.high - z, 0.0), min(me.low - z, 0.0)


class CoinPlayout(_FullHistory):
    """Compete with the strategies sum theta_i z_i over the earlier signed outcomes, with sum |theta_i| <= 1.

    For a walk S of steps +-scale over the remaining rounds, the playout is f = (Phi(-1) - Phi(1)) / 2, where
    Phi(z) = max(max |S|, S_end - z + high, z - S_end - low), and high and low are the extreme sums of -z from
    an earlier round to the present.

    It draws only S_end, so a round takes constant time. Given that, the mean of f is the integral of H / 2
    between the values that max(S_end - z + high, z - S_end - low) takes at z = 1 and z = -1, where H is the
    distribution of max |S|. One uniform point stands for the integral, which gives each action the same
    probability as drawing the whole walk would.

    The signed outcome z is action 0's loss less action 1's, scaled to [-1, 1], and action 0 has probability
    (1 + f) / 2. At scale 1, the expected regret on outcomes of +-1 is the minimax regret.
    """

    guarantee = "Expected regret against the full-history class at most 1.26 scale / sqrt t, for scale >= 1"
    examples = ("coin-playout(scale=2)",)

    scale: Scale = 1.0

    def memory(self, seat: Seat) -> dict[str, Any]:
        from scipy.special import gammaln

        advice = "it keeps a number for each. Use brownian-playout."
        horizon = _horizon(self.name, seat, MAX_COIN_ROUNDS, advice)
        return super().memory(seat) | {"log_factorials": gammaln(np.arange(horizon) + 1.0)}

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        me.draws = me.t << 32  # each round has draws of its own, however many the last one took
        tosses, share = float(me.horizon - me.t), random(me)
        heads = count_heads(me, tosses)
        point, half = between_reaches(me, me.scale * (2 * heads - tosses), share)
        barrier = -math.floor(-point / me.scale) if me.scale > 0 else where(point > 0, tosses + 1, 0.0)
        play_signed(p, half * walk_stays_within(me.log_factorials, barrier, heads, tosses) * (me.t > 1))


def log_ways(log_factorials: Vector, heads: Lanes, tosses: float) -> Lanes:
    """ln C(tosses, heads) - ln(tosses!)."""
    h = min(max(heads, 0.0), tosses)
    return where(h == heads, -take(log_factorials, h) - take(log_factorials, tosses - h), -math.inf)


def count_heads(me: Frame, tosses: float) -> Lanes:
    """A fair binomial draw, by rejection from a slightly wider Gaussian, rounded.

    At d from the middle, C(n, heads) is at most exp(-2 (d^2 - 1/4) / (n + 1)) times its peak.
    """
    slack, heads = 1 / math.sqrt(tosses + 1), -1.0
    spread = math.sqrt((tosses + 1) * (1 + slack)) / 2
    ceiling = log_ways(me.log_factorials, tosses // 2, tosses) + slack * (1 + slack) / 2
    while anywhere(heads < 0):
        z = normal(me)
        offer = math.floor(fma(spread, z, (tosses + 1) / 2)) + 0.0  # a float at every width
        accepted = log(1 - random(me)) <= log_ways(me.log_factorials, offer, tosses) + z * z / 2 - ceiling
        heads = where((heads < 0) & accepted, offer, heads)
    return heads


def walk_stays_within(log_factorials: Vector, barrier: Lanes, heads: Lanes, tosses: float) -> Lanes:
    """The probability that |S| stays below a whole number m, for a fair walk S with h heads in n tosses.

    By reflection it is the sum of (-1)^k C(n, h + k m) / C(n, h) over all whole k.
    """
    possible = barrier > max(abs(2 * heads - tosses), NARROWEST * math.sqrt(tosses))
    direct, k, sign = log_ways(log_factorials, heads, tosses), 0, 1.0
    probability = images = where(possible, 1.0, 0.0)
    while anywhere(images > FAINTEST):
        k, sign = k + 1, -sign
        up = exp(log_ways(log_factorials, heads + k * barrier, tosses) - direct)
        down = exp(log_ways(log_factorials, heads - k * barrier, tosses) - direct)
        images = where(images > FAINTEST, up + down, 0.0)
        probability = fma(sign, images, probability)
    return probability


def stays_within(level: Lanes, end: Lanes) -> Lanes:
    """The probability that |B| stays below the level on [0, 1], for a Brownian motion B with this end.

    By the method of images it is 1 + sum_k (-1)^k (exp(-2km(km - end)) + exp(-2km(km + end))) at level m.
    """
    m = max(level, max(abs(end), NARROWEST))
    decay, sign = max(exp(-4 * m * m), NEGLIGIBLE), 1.0
    up = up_ratio = max(exp(-2 * m * (m - end)), NEGLIGIBLE)
    down = down_ratio = max(exp(-2 * m * (m + end)), NEGLIGIBLE)
    probability = images = where(level < m, 0.0, 1.0)
    while anywhere(images > FAINTEST):
        images, sign = where(images > FAINTEST, up + down, 0.0), -sign
        probability = fma(sign, images, probability)
        up_ratio, down_ratio = max(up_ratio * decay, NEGLIGIBLE), max(down_ratio * decay, NEGLIGIBLE)
        up, down = max(up * up_ratio, NEGLIGIBLE), max(down * down_ratio, NEGLIGIBLE)
    return probability


class BrownianPlayout(_FullHistory):
    """`coin-playout` with a Brownian motion for the walk, whose end is scale sqrt(rounds left) N(0, 1).

    Its rounds are cheaper and its runs may be of any length, for a quarter more regret in the worst case.
    """

    guarantee = (
        "Expected regret against the full-history class at most 1.26 scale / sqrt t, for scale >= 1.25"
    )
    examples = ("brownian-playout(scale=2.5066)",)

    scale: Scale = math.sqrt(math.pi / 2)

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        spread, end = me.scale * math.sqrt(me.horizon - me.t), normal(me)
        point, half = between_reaches(me, spread * end, random(me))
        within = stays_within(point / spread, end) if spread > 0 else where(point >= 0, 1.0, 0.0)
        play_signed(p, half * within * (me.t > 1))


def prior_memory(rounds: int, points: int, zeros: tuple[float, ...]) -> dict[str, Any]:
    """The fields of a grid of Beta priors, which imagine a ones and b zeros before the first round.

    It has `points` geometric values of a and one near each extreme, for each b in `zeros` and one near 0.
    """
    ones = [1e-6, *np.geomspace(0.1, 30 * rounds, points), 1e12]
    a, b = np.meshgrid(ones, sorted({min(1e-6, *zeros), *zeros}))
    return {"imagined_ones": a.ravel(), "imagined": (a + b).ravel(), "ones": State(), "total": State(a.size)}


class BetaPlayout(_TwoActionRule):
    """Compete with the strategies that play the reply to outcome 1 with probability (S + a) / (m + a + b),
    after S ones in m rounds, for a > 0 and 0 < b <= limit. These are the modes of Beta posteriors.

    Each round it draws signs e_s for the later rounds s, and on a grid of priors finds
    Phi(z) = max [sum_s e_s (s - 1) / (s - 1 + a + b) - the prior's loss so far and on outcome z]. It plays
    p = (w_1 + Phi(1) - Phi(0)) / (w_0 + w_1), where w_z is the cost of the wrong reply to z, scaled to at
    most 1. With a added to the numerators s - 1, the noise would cancel between priors, and regret would be
    linear.
    """

    guarantee = "Expected regret against its grid of priors at most sqrt(2 / (pi t)) + O(limit ln t / t)"
    examples = ("beta-playout(limit=1)",)
    plays = "2x2 games with no weakly dominant action"
    needs_horizon = True

    limit: PriorLimit = 4.0

    def sign_weights(self, before: np.ndarray, ones: np.ndarray, imagined: np.ndarray) -> np.ndarray:
        """The weight of the sign that follows `before` rounds, for priors with a = ones, a + b = imagined."""
        return before / (before + imagined)

    def memory(self, seat: Seat) -> dict[str, Any]:
        reply, stakes = prediction_form(self.name, seat)
        advice = "each draws all the remaining ones. Play fewer rounds, or use markov."
        horizon = _horizon(self.name, seat, MAX_BETA_ROUNDS, advice)
        priors = prior_memory(horizon, 24, (self.limit / 4, self.limit))
        weights = self.sign_weights(np.arange(horizon)[:, None], priors["imagined_ones"], priors["imagined"])
        return priors | {
            "reply": reply,
            "stake": float(stakes.max()),
            "stakes": stakes / stakes.max(),
            "horizon": horizon,
            "weights": np.pad(weights, [(0, SIGNS_AT_ONCE), (0, 0)]),
            "priors": Counter(priors["total"].size),  # fusing would unroll a constant, and lose SIMD
            "lead": State(priors["total"].size, scratch=True),
        }

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        lead, v, coins = me.lead, me.weights, 0.0 * me.ones
        for g in range(len(lead)):
            lead[g] = -me.total[g]
        for s in range(me.t, me.horizon, SIGNS_AT_ONCE):  # several to a pass, which spares loads and stores
            coins = random(me) if (s - me.t) % COINS_PER_DRAW == 0 else coins
            e0, coins = _next_sign(coins)
            e1, coins = _next_sign(coins)
            e2, coins = _next_sign(coins)
            e3, coins = _next_sign(coins)
            e4, coins = _next_sign(coins)
            for g in range(me.priors):
                part = fma(e2, v[s + 2, g], fma(e1, v[s + 1, g], fma(e0, v[s, g], lead[g])))
                lead[g] = fma(e4, v[s + 4, g], fma(e3, v[s + 3, g], part))
        if_zero = if_one = -math.inf
        for g in range(len(lead)):
            estimate = (me.ones + me.imagined_ones[g]) / (me.t - 1 + me.imagined[g])
            if_zero = max(if_zero, lead[g] - me.stakes[0] * estimate)
            if_one = max(if_one, lead[g] - me.stakes[1] * (1 - estimate))
        decision = (me.stakes[1] + if_one - if_zero) / (me.stakes[0] + me.stakes[1])
        p[me.reply] = min(max(decision, 0.0), 1.0)
        p[1 - me.reply] = 1 - p[me.reply]

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        charge_priors(me, (loss[me.reply] - loss[1 - me.reply]) / me.stake)


def _next_sign(coins: Lanes) -> tuple[Lanes, Lanes]:
    """The first binary digit of a number in [0, 1) as a sign, and the number that the others make."""
    digit = where(coins < 0.5, 0.0, 1.0)
    return 2 * digit - 1, 2 * coins - digit


def charge_priors(me: Frame, margin: Lanes) -> None:
    """Count round `me.t`, in which the reply to outcome 1 lost `margin` more than the other action."""
    total, ones, before = me.total, me.ones, me.t - 1.0
    for g in range(len(total)):
        total[g] = fma(margin, (ones + me.imagined_ones[g]) / (before + me.imagined[g]), total[g])
    me.ones += me.others
