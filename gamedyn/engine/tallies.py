"""Running sums of play, which the analyzers read at checkpoints. Each call stands for `span` rounds."""

import math

from gamedyn.engine.lanes import Frame, Lanes, add_at, add_to_entry, dot, fma, play, smallest, where
from gamedyn.engine.primitives import pick
from gamedyn.engine.tables import joint_index

FEW_PROFILES = 9
BASE = 32
MAX_DIGITS = 10  # in that base, which a float holds exactly


def count_profile(me: Frame) -> None:
    profile = joint_index(me.actions, me.strides)
    if len(me.counts) <= FEW_PROFILES:  # with no store to a computed place, a fused round stays in registers
        add_to_entry(me.counts, profile, me.span)
    else:
        add_at(me.counts, profile, me.span)


def count_profile_in_digits(me: Frame) -> None:
    """Count a few profiles as the digits of one float, and move them to `counts` before one can overflow.

    That is a shuffle and an addition for all lanes together, where `add_at` takes each lane in turn.
    """
    me.digits += pick(me.places, joint_index(me.actions, me.strides))
    if me.round % (BASE - 1) == 0 or me.round == me.until:
        for c in range(len(me.counts) - 1, -1, -1):
            digit = math.floor(me.digits * (1 / me.places[c]))
            me.counts[c] += digit
            me.digits -= digit * me.places[c]


def add_outer_product(me: Frame) -> None:
    for i in range(len(me.first)):
        weight = me.first[i] * me.span
        for j in range(len(me.second)):
            me.sums[i, j] = fma(weight, me.second[j], me.sums[i, j])


def add_round(me: Frame) -> None:
    """All that marginals, payoffs and external regret need of a round."""
    me.own_total += dot(me.strategy, me.losses)
    for i in range(len(me.strategy)):
        me.played[i] += me.strategy[i]
        me.totals[i] += me.losses[i]


def mark_action(me: Frame) -> None:
    play(me.marks, me.action)


def add_to_row(me: Frame, row: int, weight: Lanes) -> None:
    """A row of `sums` has each action's loss, and then the weight."""
    n = len(me.losses)
    for j in range(n):
        me.sums[row * (n + 1) + j] = fma(weight, me.losses[j], me.sums[row * (n + 1) + j])
    me.sums[row * (n + 1) + n] += weight


def add_to_rows_by_strategy(me: Frame) -> None:
    for i in range(len(me.losses)):
        add_to_row(me, i, me.strategy[i])


def add_to_rows_by_action(me: Frame) -> None:
    for i in range(len(me.losses)):
        add_to_row(me, i, where(me.action == i, 1.0, 0.0))


def add_to_own_row(me: Frame) -> None:
    n = len(me.losses)
    for j in range(n):
        add_at(me.sums[j:], me.action * (n + 1), me.losses[j])
    add_at(me.sums[n:], me.action * (n + 1), 1.0)


def add_weighted_strategy(me: Frame) -> None:
    """Weigh round t by t ** power, for a power of 0, 1 or 2."""
    span, middle = float(me.span), me.round - (me.span - 1) / 2
    weight = span * (1.0, middle, middle**2 + (span**2 - 1) / 12)[me.power]
    for i in range(len(me.strategy)):
        me.sums[i] = fma(weight, me.strategy[i], me.sums[i])


def check_incentive(me: Frame) -> None:
    """Clear `content` if the player could gain more than epsilon against the others' strategies."""
    gain = (dot(me.strategy, me.losses) - smallest(me.losses)) * me.unit
    me.content *= gain <= me.epsilon


def count_content_rounds(me: Frame) -> None:
    me.rounds += me.content * me.span
    me.content = 1.0
