"""The random steps of a round: drawing actions, who revises, and noise."""

import math

from gamedyn.engine.lanes import (
    Frame,
    Lanes,
    Vector,
    call,
    entry,
    fma,
    log,
    polynomial,
    random,
    take,
    where,
)
from gamedyn.engine.loop import call_each
from gamedyn.engine.streams import uniform

SINE_TERMS = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(10, -1, -1))


def sample(p: Vector, u: Lanes) -> Lanes:
    """The action in whose share of [0, 1) the number u falls."""
    action = 0.0
    for i in range(len(p) - 1):
        action = where(u >= p[i], i + 1.0, action)
        u -= p[i]
    return action


def draw_action(me: Frame) -> None:
    me.action = sample(me.strategy, uniform(me.key, me.round))


def reveal_loss(me: Frame) -> None:
    me.loss = entry(me.losses, me.action)


def reveal_signal(me: Frame) -> None:
    me.signal = take(me.matrix, me.others * me.n + me.action)


def normal(me: Frame) -> Lanes:
    """A standard Gaussian draw, by the method of Box and Muller."""
    radius, angle = math.sqrt(-2 * log(1 - random(me))), math.pi * (random(me) - 0.5)
    return radius * angle * polynomial(SINE_TERMS, angle * angle)


def add_noise(me: Frame) -> None:
    for i in range(len(me.losses)):
        me.seen[i] = fma(me.deviation / me.unit, normal(me), me.losses[i])


def revise_in_order(me: Frame) -> None:
    """After the first round, the players take turns to revise, and the others keep their actions."""
    if me.round == 1:
        call_each(me.turns)
    else:
        call(me.turns[(me.round - 2) % len(me.turns)])


def revise_at_random(me: Frame) -> None:
    if me.round == 1:
        call_each(me.turns)
    else:
        call(me.turns[int(uniform(me.key, me.round) * len(me.turns))])


def rest(me: Frame) -> None:
    """Stands in a list of steps that would otherwise be empty."""
